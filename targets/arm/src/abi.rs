//! The Procedure Call Standard for the Arm Architecture with VFP, as LLVM IR's types meet it.
//!
//! A variadic function follows the base standard, in which floats and vectors travel as integers.

use lanewright_isel::call::{
    Abi, Part, Pinned, Place, Purpose, Usage, callee_pops, place_in_lists, refuse_convention,
};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{CallingConv, Features, PhysReg, Type, UnitSetId, Unsupported, VirtReg};
use lanewright_support::Align;

use crate::reg::*;
use crate::{Arm, MACHINE, feature, inst, unit_set};

pub(crate) const STACK: Align = Align::covering(8);
const WORD: Align = Align::covering(4);
const CORE: [PhysReg; 4] = [R0, R1, R2, R3];

fn is_core(ty: Type) -> bool {
    !ty.is_float() && !ty.is_vector()
}

/// The alignment among the arguments. LLVM pads only for one of exactly eight, and `fp128` has more.
fn argument_align(ty: Type) -> Align {
    if ty == Type::F128 { WORD } else { ty.natural_align().clamp(WORD, STACK) }
}

/// Hands out the places of one call.
#[derive(Default)]
struct Places {
    usage: Usage,
    /// One bit for each of s0 to s15 that is taken. A smaller value may fill a gap.
    singles: u32,
}

impl Places {
    fn push(&mut self, size: u32, align: Align) -> Place {
        self.usage.push(size.next_multiple_of(4), align)
    }

    /// Consecutive registers for all of `block`, or none from now on.
    fn take_vfp(&mut self, block: &mut [Part]) -> bool {
        let singles = block[0].ty.min_bits().div_ceil(32);
        let length = singles * block.len() as u32;
        let mut starts = (0..17u32.saturating_sub(length)).step_by(singles as usize);
        let Some(start) = starts.find(|start| self.singles >> start & ((1 << length) - 1) == 0)
        else {
            self.singles = !0;
            return false;
        };
        self.singles |= ((1 << length) - 1) << start;
        let first = [S0, D0, Q0][singles.ilog2() as usize].0 + (start / singles) as u16;
        block
            .iter_mut()
            .zip(first..)
            .for_each(|(part, number)| part.place = Place::Register(PhysReg(number)));
        true
    }

    /// The first core register for something of `words` words, and how many it gets. If it must be
    /// `contiguous` in memory, it may go on on the stack only if nothing is there yet.
    fn take_core(&mut self, words: u32, align: Align, contiguous: bool) -> (usize, usize) {
        let first = self.usage.general_registers.next_multiple_of(align.bytes() as u8 / 4);
        let left = 4 - u32::from(first);
        let may_split = !contiguous || self.usage.stack_size == 0;
        let count = if words <= left || may_split { words.min(left) } else { 0 };
        self.usage.general_registers = if count < words { 4 } else { first + count as u8 };
        (first.into(), count as usize)
    }

    fn place(&mut self, block: &mut [Part]) {
        let Part { ty, whole, index, .. } = block[0];
        // Of a vector that is cut up, only a first word or a block has the alignment of the whole.
        let aligned = if index == 0 && (is_core(ty) || block.len() > 1) { whole.ty } else { ty };
        let aligned = if whole.original == Type::F128 { Type::F128 } else { aligned };
        let mut align = whole.stack_align.unwrap_or(argument_align(aligned)).clamp(WORD, STACK);
        let mut count = 0;
        if is_core(ty) {
            let first;
            let contiguous = whole.ty.is_vector() || whole.array_leaves > 0 && whole.ty.is_int();
            (first, count) = self.take_core(block.len() as u32, align, contiguous);
            align = if count > 0 { WORD } else { align };
            block
                .iter_mut()
                .zip(&CORE[first..first + count])
                .for_each(|(part, &r)| part.place = Place::Register(r));
        } else if self.take_vfp(block) {
            return;
        }
        for part in &mut block[count..] {
            part.place =
                self.push(part.ty.store_size().fixed as u32, std::mem::replace(&mut align, WORD));
        }
    }

    fn place_object(&mut self, size: u32, align: Align) -> Place {
        let align = align.clamp(WORD, STACK);
        match self.take_core(size.div_ceil(4), align, true) {
            (_, 0) => self.push(size, align),
            (first, count) => {
                self.push(size.saturating_sub(4 * count as u32), WORD);
                Place::Split { first: CORE[first], count: count as u8, below: 4 - first as u8 }
            }
        }
    }
}

/// How many parts from the first on are placed as one: the words of an integer or of an array,
/// the members of a homogeneous aggregate, or the lanes of a vector of 64 or 128 bits.
fn block_length(parts: &[Part]) -> usize {
    let Part { ty, whole, count, .. } = parts[0];
    let length = ((whole.array_leaves + whole.struct_leaves) * count) as usize;
    let is_uniform =
        parts.get(..length).is_some_and(|all| all.iter().all(|part| part.whole.ty == whole.ty));
    match is_core(ty) {
        true if is_uniform && whole.array_leaves > 0 => length,
        true if !whole.ty.is_vector() => count as usize,
        false if is_uniform && (1..=4).contains(&length) => length,
        _ if whole.ty.is_vector() && matches!(whole.ty.min_bits(), 64 | 128) => count as usize,
        _ => 1,
    }
}

fn haskell_registers(ty: Type) -> &'static [PhysReg] {
    match ty.min_bits() {
        _ if is_core(ty) => &[R4, R5, R6, R7, R8, R9, R10, R11],
        ..=32 => &[S16, S17, S18, S19, S20, S21, S22, S23],
        33..=64 => &[D8, D9, D10, D11],
        _ => &[Q4, Q5],
    }
}

impl Abi for Arm {
    fn place_arguments(
        &self,
        convention: CallingConv,
        _: Features,
        mut parts: &mut [Part],
    ) -> Result<Usage> {
        use CallingConv::*;
        match convention {
            C | Fast | Cold | ArmAapcs | ArmAapcsVfp | PreserveMost | PreserveAll => {}
            Tail | Swift | SwiftTail => {}
            Ghc => return place_in_lists(&MACHINE.registers, parts, haskell_registers),
            _ => return refuse_convention(convention),
        }
        let mut places = Places::default();
        while !parts.is_empty() {
            let block;
            (block, parts) = parts.split_at_mut(block_length(parts));
            match block[0].whole.purpose {
                Purpose::Value | Purpose::ResultAddress | Purpose::SwiftAsync => {
                    places.place(block)
                }
                Purpose::Nest => block[0].place = Place::Register(R12),
                Purpose::SwiftSelf => block[0].place = Place::Register(R10),
                Purpose::SwiftError => block[0].place = Place::Register(R8),
                Purpose::ByValue(..) if callee_pops(convention) => {
                    return Err(Unsupported::new(
                        "an object passed by value to a callee that pops it",
                    ));
                }
                Purpose::ByValue(size, align) => block[0].place = places.place_object(size, align),
            }
        }
        if callee_pops(convention) {
            places.usage.stack_size = STACK.round_up(places.usage.stack_size.into()) as u32;
        }
        Ok(places.usage)
    }

    fn place_results(
        &self,
        _: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<bool> {
        // Among results, only what comes from a VFP register starts at an even core register.
        for Part { whole, .. } in parts.iter_mut() {
            let is_vector = whole.original.is_vector() && features.has(feature::NEON);
            if whole.original != Type::F64 && !is_vector {
                whole.stack_align = Some(WORD);
            }
        }
        let mut places = Places::default();
        parts
            .chunk_by_mut(|_, next| next.index > 0 && is_core(next.ty))
            .for_each(|block| places.place(block));
        Ok(places.usage.stack_size == 0)
    }

    fn passes_only_integers(&self, convention: CallingConv, variadic: bool) -> bool {
        use CallingConv::{ArmAapcs, PreserveAll, PreserveMost};
        variadic || matches!(convention, ArmAapcs | PreserveMost | PreserveAll)
    }

    fn clobbers(&self, convention: CallingConv, _: Features) -> UnitSetId {
        match convention {
            CallingConv::Ghc => unit_set::CLOBBERED_GHC,
            CallingConv::SwiftTail => unit_set::CLOBBERED_SWIFT_TAIL,
            _ => unit_set::CLOBBERED_C,
        }
    }

    fn all_registers(&self) -> UnitSetId {
        unit_set::CLOBBERED_ALL
    }

    fn extended_type(&self) -> Type {
        Type::I32
    }

    fn tail_call_register(&self, _: CallingConv) -> PhysReg {
        R12
    }

    /// `r12` is also the static chain.
    fn spare_tail_call_registers(&self, _: CallingConv) -> &'static [PhysReg] {
        &CORE
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [R0, R1]
    }

    /// C++ finds the exception by itself there.
    fn end_of_cleanup(&self, personality: &[u8]) -> Option<&'static str> {
        (personality == b"__gxx_personality_v0").then_some("__cxa_end_cleanup")
    }

    fn variadic_registers(&self, b: &mut Builder, usage: Usage) -> Pinned {
        b.words_in(&CORE[usage.general_registers.into()..])
    }

    fn va_arg(&self, b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
        b.next_in_place(list, ty, argument_align(ty))
    }

    fn va_list_size(&self) -> u64 {
        4
    }

    fn stack_align(&self) -> Align {
        STACK
    }

    fn frame_record(&self) -> (i64, i64) {
        (0, 4)
    }

    fn long_jump(&self, b: &mut Builder, frame: VirtReg, stack: VirtReg, address: VirtReg) {
        b.emit_target(inst::LONG_JUMP, &[address.into(), frame.into(), stack.into()]);
    }

    fn long_double(&self) -> Type {
        Type::F64
    }
}
