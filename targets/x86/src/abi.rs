//! The System V calling convention (psABI section 3.2.3), as LLVM IR's types meet it.
//!
//! The front end has already classified C's aggregates. What is left is to hand out registers in
//! order, and to put the rest on the stack.

use lanewright_isel::call::{
    Abi, Entry, Part, Pinned, Place, Purpose, Usage, callee_pops, place_in_lists,
    refuse_convention, take_register,
};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{CallingConv, Features, PhysReg, Type, UnitSetId, Unsupported, VirtReg};
use lanewright_support::Align;

use crate::cpu::AVX512;
use crate::reg::*;
use crate::{MACHINE, SEGMENT_FS, X86, feature, inst, unit_set, variadic, x87};

pub(crate) const GENERAL_ARGUMENTS: [PhysReg; 6] = [RDI, RSI, RDX, RCX, R8, R9];
pub(crate) const FLOAT_ARGUMENTS: [PhysReg; 8] = [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
/// Only Swift uses the last.
const GENERAL_RESULTS: [PhysReg; 4] = [RAX, RDX, RCX, R8];

const SLOT: Align = Align::covering(8);
const STACK: Align = Align::covering(16);

pub(crate) fn is_general(ty: Type) -> bool {
    !ty.is_float() && !ty.is_vector()
}

/// AVX-512F alone would pass 512 bits in one register, but it is only used with VL, BW and DQ.
fn refuse_long_vector(features: Features, ty: Type) -> Result<()> {
    if features.has(feature::AVX512F)
        && !features.has(AVX512)
        && ty.is_vector()
        && ty.min_bits() > 256
    {
        return Err(Unsupported::new(format_args!("passing {ty} with only part of AVX-512")));
    }
    Ok(())
}

/// The vector argument registers, as wide as `ty`.
fn vector_registers(ty: Type) -> &'static [PhysReg; 8] {
    match ty.min_bits() {
        512 => &[ZMM0, ZMM1, ZMM2, ZMM3, ZMM4, ZMM5, ZMM6, ZMM7],
        256 => &[YMM0, YMM1, YMM2, YMM3, YMM4, YMM5, YMM6, YMM7],
        _ => &FLOAT_ARGUMENTS,
    }
}

fn haskell_registers(ty: Type) -> &'static [PhysReg] {
    match ty {
        Type::F80 => &[],
        _ if is_general(ty) => &[R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15],
        _ => &vector_registers(ty)[1..7],
    }
}

/// A register that holds no argument and that no caller relies on.
pub(crate) fn scratch_register(convention: CallingConv) -> PhysReg {
    match convention {
        CallingConv::PreserveNone => R10,
        CallingConv::Cold => RAX,
        _ => R11,
    }
}

fn is_swift(convention: CallingConv) -> bool {
    matches!(convention, CallingConv::Swift | CallingConv::SwiftTail)
}

fn on_stack(usage: &mut Usage, size: u32, align: Align) -> Place {
    usage.stack_align = usage.stack_align.max(align.max(SLOT));
    usage.push(size.next_multiple_of(8), align.max(SLOT))
}

impl Abi for X86 {
    fn place_arguments(
        &self,
        convention: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<Usage> {
        use CallingConv::*;
        let general = match convention {
            C | Fast | Cold | X86_64SysV | PreserveMost | PreserveAll | Tail | Swift
            | SwiftTail => &GENERAL_ARGUMENTS[..],
            PreserveNone => &[R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX],
            Ghc => return place_in_lists(&MACHINE.registers, parts, haskell_registers),
            _ => return refuse_convention(convention),
        };
        let mut usage = Usage::default();
        // An `i128` is never split between registers and the stack. In an aggregate it is two words.
        let mut pair_on_stack = false;
        for part in parts {
            refuse_long_vector(features, part.whole.ty)?;
            let starts_pair =
                part.whole.ty == Type::I128 && part.index == 0 && !part.whole.is_member;
            pair_on_stack = match part.index {
                0 => starts_pair && usize::from(usage.general_registers) + 2 > general.len(),
                _ => pair_on_stack,
            };
            let register = match part.whole.purpose {
                Purpose::ByValue(size, align) => Some(on_stack(&mut usage, size.max(1), align)),
                Purpose::Nest => Some(Place::Register(R10)),
                Purpose::SwiftSelf => Some(Place::Register(R13)),
                Purpose::SwiftError => Some(Place::Register(R12)),
                Purpose::SwiftAsync => Some(Place::Register(R14)),
                Purpose::ResultAddress if is_swift(convention) => Some(Place::Register(RAX)),
                _ if pair_on_stack || part.ty == Type::F80 => None,
                _ if is_general(part.ty) => take_register(general, &mut usage.general_registers),
                // The save area of a variadic function has room for 128 bits of each register.
                _ if part.whole.unnamed && part.ty.min_bits() > 128 => None,
                _ => take_register(vector_registers(part.ty), &mut usage.float_registers),
            };
            let align = if starts_pair { STACK } else { part.ty.natural_align() };
            part.place = match register {
                Some(place) => place,
                None => on_stack(&mut usage, part.ty.natural_align().bytes() as u32, align),
            };
        }
        if callee_pops(convention) {
            // LLVM aligns them together with the return address, and the caller's area likewise.
            usage.stack_size = (usage.stack_size + 8).next_multiple_of(16) - 8;
        }
        Ok(usage)
    }

    fn place_results(
        &self,
        convention: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<bool> {
        let (mut general, mut float, mut extended) = (0, 0, 0);
        let (integers, scalars, quads) = match convention {
            _ if is_swift(convention) => (4, 4, 4),
            CallingConv::Fast | CallingConv::Tail => (3, 3, 2),
            _ => (3, 2, 2),
        };
        for part in parts {
            refuse_long_vector(features, part.whole.ty)?;
            let place = match part.ty {
                // The psABI stops at two scalars. Beyond that, these are the places that LLVM uses.
                Type::F32 | Type::F64 if float < scalars => {
                    take_register(&FLOAT_ARGUMENTS, &mut float)
                }
                Type::F128 => take_register(&FLOAT_ARGUMENTS[..quads], &mut float),
                Type::F32 | Type::F64 | Type::F80 => {
                    take_register(&[X87; 2], &mut extended).map(|_| Place::Special)
                }
                ty if is_general(ty) => take_register(&GENERAL_RESULTS[..integers], &mut general),
                ty => take_register(&vector_registers(ty)[..4], &mut float),
            };
            let Some(place) = place else { return Ok(false) };
            part.place = place;
        }
        Ok(true)
    }

    fn clobbers(&self, convention: CallingConv, features: Features) -> UnitSetId {
        match convention {
            // LLVM's functions of this convention keep at most 256 bits of a vector register.
            CallingConv::PreserveAll if features.has(AVX512) => unit_set::CLOBBERED_MOST,
            CallingConv::PreserveMost => unit_set::CLOBBERED_MOST,
            CallingConv::PreserveAll => unit_set::CLOBBERED_ALL,
            CallingConv::PreserveNone => unit_set::CLOBBERED_NONE,
            CallingConv::Ghc => unit_set::CLOBBERED_GHC,
            CallingConv::SwiftTail => unit_set::CLOBBERED_SWIFT_TAIL,
            _ => unit_set::CLOBBERED_C,
        }
    }

    /// These keep more than a caller counts on: LLVM's cold functions keep only 128 bits of each
    /// vector register.
    fn scratch_registers(&self, convention: CallingConv, features: Features) -> UnitSetId {
        match convention {
            CallingConv::Cold => unit_set::CLOBBERED_COLD,
            CallingConv::PreserveAll => unit_set::CLOBBERED_ALL,
            _ => self.clobbers(convention, features),
        }
    }

    fn all_registers(&self) -> UnitSetId {
        unit_set::CLOBBERED_NONE
    }

    fn extended_type(&self) -> Type {
        Type::I32
    }

    /// A caller that is given no result counts on `rax` under the conventions that preserve it.
    fn result_address_register(&self, convention: CallingConv) -> Option<PhysReg> {
        let is_kept = matches!(convention, CallingConv::PreserveMost | CallingConv::PreserveAll);
        (!is_swift(convention) && !is_kept).then_some(RAX)
    }

    fn tail_call_register(&self, convention: CallingConv) -> PhysReg {
        scratch_register(convention)
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [RAX, RDX]
    }

    fn push_result(&self, b: &mut Builder, value: VirtReg) {
        let slot = x87::new_slot(b);
        x87::push(b, slot, value);
    }

    fn pop_result(&self, b: &mut Builder, ty: Type) -> VirtReg {
        let slot = x87::new_slot(b);
        x87::pop(b, slot, ty)
    }

    fn variadic_extras(&self, b: &mut Builder, usage: Usage) -> Pinned {
        [(EAX, b.constant(Type::I32, usage.float_registers.into()))].into_iter().collect()
    }

    fn variadic_registers(&self, b: &mut Builder, usage: Usage) -> Pinned {
        variadic::registers(b, usage)
    }

    fn save_variadic_registers(&self, b: &mut Builder, entry: &Entry) -> VirtReg {
        variadic::save_registers(b, entry)
    }

    fn va_start(&self, b: &mut Builder, list: VirtReg, entry: &Entry) {
        variadic::start(b, list, entry);
    }

    fn va_arg(&self, b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
        variadic::next(b, list, ty)
    }

    fn va_list_size(&self) -> u64 {
        variadic::LIST_SIZE
    }

    fn stack_align(&self) -> Align {
        STACK
    }

    fn frame_record(&self) -> (i64, i64) {
        (0, 8)
    }

    fn long_jump(&self, b: &mut Builder, frame: VirtReg, stack: VirtReg, address: VirtReg) {
        b.emit_target(inst::MOV64RR, &[RBP.into(), frame.into()]);
        b.emit_target(inst::MOV64RR, &[RSP.into(), stack.into()]);
        b.emit_target(inst::LONG_JUMP, &[address.into()]);
    }

    fn thread_stack_guard(&self, b: &mut Builder) -> Option<(VirtReg, u8)> {
        let has_threads = b.context.module.triple.contains("linux");
        has_threads.then(|| (b.constant(b.pointer_type(), 0x28), SEGMENT_FS as u8))
    }

    fn long_double(&self) -> Type {
        Type::F80
    }
}
