//! The Procedure Call Standard for the Arm 64-bit Architecture, as LLVM IR's types meet it.
//!
//! The front end has already classified C's aggregates: one that may go in registers is an array,
//! which gets consecutive registers or none.

use lanewright_isel::call::{
    Abi, Entry, Part, Pinned, Place, Purpose, Usage, callee_pops, place_in_lists, refuse_convention,
};
use lanewright_isel::{Builder, Requests, Result};
use lanewright_mir::opcode::G_ZEXT;
use lanewright_mir::{CallingConv, Features, PhysReg, Type, UnitSetId, Unsupported, VirtReg};
use lanewright_support::Align;

use crate::reg::*;
use crate::{AArch64, MACHINE, feature, inst, sve, unit_set, variadic};

/// How many registers of either kind carry arguments, and results.
pub(crate) const REGISTERS: u8 = 8;

pub(crate) const STACK: Align = Align::covering(16);
const SLOT: Align = Align::covering(8);

pub(crate) fn is_general(ty: Type) -> bool {
    !ty.is_float() && !ty.is_vector()
}

/// The argument register of this number for a value of `ty`.
pub(crate) fn register(ty: Type, number: u8) -> PhysReg {
    let first = match ty.min_bits() {
        _ if is_general(ty) => X0,
        ..=64 => D0,
        _ => Q0,
    };
    PhysReg(first.0 + u16::from(number))
}

/// A truth value is a whole byte, and a lane of 64 bits travels as a vector even on its own.
fn adjust(part: &mut Part) {
    let whole = part.whole.ty;
    if whole == Type::I1 {
        part.whole.extension.get_or_insert(G_ZEXT);
    } else if whole.is_vector() && whole.lane_bits() == 64 && is_general(part.ty) {
        part.ty = Type::F64;
    }
}

/// The next register for `ty`, if `needed` of them are left. If not, none is used again.
fn take(usage: &mut Usage, ty: Type, needed: u32) -> Option<Place> {
    let used =
        if is_general(ty) { &mut usage.general_registers } else { &mut usage.float_registers };
    if u32::from(*used) + needed > REGISTERS.into() {
        *used = REGISTERS;
        return None;
    }
    *used += 1;
    Some(Place::Register(register(ty, *used - 1)))
}

/// How many parts from the first on stay together, in registers or side by side on the stack.
fn block_length(parts: &[Part]) -> usize {
    let first = parts[0];
    // LLVM places each part of a vector of pointers on its own.
    if first.ty.is_scalable() && !first.ty.is_pointer() {
        return (first.whole.array_leaves.max(1) * first.count) as usize;
    }
    let length = (first.whole.array_leaves * first.count) as usize;
    let kind = |ty: Type| if is_general(ty) { Type::int(ty.lane_bits()) } else { ty };
    let is_uniform =
        |block: &[Part]| block.iter().all(|part| kind(part.whole.ty) == kind(first.whole.ty));
    let is_whole_registers = !is_general(first.ty) || first.ty.lane_bits() == 64;
    if is_whole_registers && parts.get(..length).is_some_and(is_uniform) {
        length.max(1)
    } else {
        1
    }
}

/// For the copy of a scalable `part`. LLVM aligns the first of several addresses like a pair.
fn place_address(part: Part, usage: &mut Usage) -> Place {
    let starts_pair = part.ty.is_pointer() && part.count > 1 && part.index == 0;
    usage.general_registers = usage.general_registers.next_multiple_of(1 + u8::from(starts_pair));
    let align = if starts_pair { STACK } else { SLOT };
    take(usage, Type::I64, 1).unwrap_or_else(|| usage.push(8, align))
}

fn place_block(block: &mut [Part], usage: &mut Usage) {
    let Part { ty, whole, index, count, .. } = block[0];
    // An integer of several registers starts at an even one, but an array of them does not.
    let starts_pair = ty == Type::I64 && count > 1 && index == 0;
    if starts_pair && block.len() == 1 {
        usage.general_registers = usage.general_registers.next_multiple_of(2);
    }
    let natural = if starts_pair { STACK } else { ty.natural_align() };
    let asked = whole.stack_align.filter(|_| whole.array_leaves > 0);
    let mut align = asked.unwrap_or(natural).clamp(SLOT, STACK);
    let length = block.len() as u32;
    for (part, needed) in block.iter_mut().zip((1..=length).rev()) {
        part.place = take(usage, ty, needed).unwrap_or_else(|| {
            usage.push(ty.store_size().fixed as u32, std::mem::replace(&mut align, Align::ONE))
        });
    }
    usage.stack_size = SLOT.round_up(usage.stack_size.into()) as u32;
}

/// Refuses a function that may run in SME's streaming mode, or that has a say in its storage.
pub(crate) fn refuse_matrix_state(requests: Requests) -> Result<()> {
    const ATTRIBUTES: &str = "\
        aarch64_pstate_sm_enabled aarch64_pstate_sm_compatible aarch64_pstate_sm_body \
        aarch64_new_za aarch64_in_za aarch64_out_za aarch64_inout_za aarch64_preserves_za \
        aarch64_new_zt0 aarch64_in_zt0 aarch64_out_zt0 aarch64_inout_zt0 aarch64_preserves_zt0 \
        aarch64_za_state_agnostic aarch64_pstate_za_new aarch64_pstate_za_shared";
    match ATTRIBUTES.split(' ').find(|name| requests.attribute(name).is_some()) {
        Some(name) => Err(Unsupported::new(format_args!("the attribute \"{name}\""))),
        None => Ok(()),
    }
}

fn haskell_registers(ty: Type) -> &'static [PhysReg] {
    match ty.min_bits() {
        _ if ty.is_scalable() => &[],
        _ if is_general(ty) => &[X19, X20, X21, X22, X23, X24, X25, X26, X27, X28],
        ..=32 => &[D8, D9, D10, D11],
        33..=64 => &[D12, D13, D14, D15],
        _ => &[Q4, Q5],
    }
}

/// For `preserve_none`, which hands out nearly all general registers, one at a time.
fn place_many(parts: &mut [Part]) -> Result<Usage> {
    let numbers = (20..=28).chain(0..=7).chain(10..=14).chain([9, 15]);
    let mut general = numbers.map(|number| Place::Register(PhysReg(X0.0 + number)));
    let mut usage = Usage::default();
    for part in parts {
        if part.ty.is_scalable()
            || !matches!(part.whole.purpose, Purpose::Value | Purpose::ResultAddress)
        {
            return Err(Unsupported::new("a scalable or special argument with preserve_nonecc"));
        }
        let place = if is_general(part.ty) { general.next() } else { take(&mut usage, part.ty, 1) };
        let size = SLOT.round_up(part.ty.store_size().fixed as u64);
        part.place = place.unwrap_or_else(|| usage.push(size as u32, Align::covering(size)));
    }
    Ok(usage)
}

impl Abi for AArch64 {
    fn place_arguments(
        &self,
        convention: CallingConv,
        features: Features,
        mut parts: &mut [Part],
    ) -> Result<Usage> {
        use CallingConv::*;
        parts.iter_mut().for_each(adjust);
        match convention {
            C | Fast | Cold | PreserveMost | PreserveAll | AArch64Vector => {}
            Tail | Swift | SwiftTail => {}
            AArch64SveVector if features.has(feature::SVE) => {}
            PreserveNone => return place_many(parts),
            Ghc => return place_in_lists(&MACHINE.registers, parts, haskell_registers),
            _ => return refuse_convention(convention),
        }
        let mut usage = Usage::default();
        while !parts.is_empty() {
            let block;
            (block, parts) = parts.split_at_mut(block_length(parts));
            match block[0].whole.purpose {
                Purpose::Value if block[0].ty.is_scalable() => {
                    if !sve::abi::place_argument(block, &mut usage)? {
                        block[0].place = place_address(block[0], &mut usage);
                    }
                }
                Purpose::Value => place_block(block, &mut usage),
                // LLVM follows this rule of Windows on every system.
                Purpose::ResultAddress
                    if block[0].whole.in_register && usage.general_registers < 2 =>
                {
                    place_block(block, &mut usage)
                }
                Purpose::ResultAddress => block[0].place = Place::Register(X8),
                Purpose::Nest => block[0].place = Place::Register(X15),
                Purpose::SwiftSelf => block[0].place = Place::Register(X20),
                Purpose::SwiftError => block[0].place = Place::Register(X21),
                Purpose::SwiftAsync => block[0].place = Place::Register(X22),
                Purpose::ByValue(size, align) => {
                    usage.stack_align = usage.stack_align.max(align);
                    let size = SLOT.round_up(size.max(1).into()) as u32;
                    block[0].place = usage.push(size, align.max(SLOT));
                }
            }
        }
        if callee_pops(convention) {
            usage.stack_size = STACK.round_up(usage.stack_size.into()) as u32;
        }
        Ok(usage)
    }

    fn place_results(&self, _: CallingConv, _: Features, parts: &mut [Part]) -> Result<bool> {
        let mut usage = Usage::default();
        for part in parts {
            adjust(part);
            if part.ty.is_scalable() {
                if !sve::abi::take_registers(std::slice::from_mut(part), &mut usage) {
                    return Ok(false);
                }
                continue;
            }
            let Some(place) = take(&mut usage, part.ty, 1) else { return Ok(false) };
            part.place = place;
        }
        Ok(true)
    }

    fn scalable_convention(&self, declared: CallingConv) -> CallingConv {
        match declared {
            CallingConv::C | CallingConv::Fast => CallingConv::AArch64SveVector,
            other => other,
        }
    }

    fn clobbers(&self, convention: CallingConv, features: Features) -> UnitSetId {
        // These keep only the low 128 bits of a scalable register.
        let relied_on = match convention {
            CallingConv::PreserveAll if features.has(feature::SVE) => CallingConv::PreserveMost,
            CallingConv::AArch64Vector if features.has(feature::SVE) => CallingConv::C,
            _ => convention,
        };
        self.scratch_registers(relied_on, features)
    }

    fn scratch_registers(&self, convention: CallingConv, _: Features) -> UnitSetId {
        match convention {
            CallingConv::PreserveMost => unit_set::CLOBBERED_MOST,
            CallingConv::PreserveAll => unit_set::CLOBBERED_FEW,
            CallingConv::PreserveNone | CallingConv::Ghc => unit_set::CLOBBERED_ALL,
            CallingConv::SwiftTail => unit_set::CLOBBERED_SWIFT_TAIL,
            CallingConv::AArch64Vector => unit_set::CLOBBERED_VECTOR,
            CallingConv::AArch64SveVector => unit_set::CLOBBERED_SVE,
            _ => unit_set::CLOBBERED_C,
        }
    }

    fn all_registers(&self) -> UnitSetId {
        unit_set::CLOBBERED_ALL
    }

    fn extended_type(&self) -> Type {
        Type::I32
    }

    /// A `bti c` accepts a jump only through x16 or x17.
    fn tail_call_register(&self, _: CallingConv) -> PhysReg {
        X17
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [X0, X1]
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

    fn plain_return_address(&self, b: &mut Builder, saved: VirtReg) -> VirtReg {
        b.value(inst::STRIP_SIGNATURE, b.pointer_type(), [saved.into()])
    }

    fn long_jump(&self, b: &mut Builder, frame: VirtReg, stack: VirtReg, address: VirtReg) {
        b.emit_target(inst::LONG_JUMP, &[address.into(), frame.into(), stack.into()]);
    }

    fn long_double(&self) -> Type {
        Type::F128
    }
}
