//! The integer and hardware floating-point calling conventions of the psABI, as LLVM IR's types
//! meet them.
//!
//! The front end has already flattened C's aggregates. What is left is to hand out registers in
//! order, and to put the rest on the stack.

use lanewright_isel::call::{
    Abi, Part, Pinned, Place, Purpose, Usage, place_in_lists, refuse_convention, take_register,
};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{CallingConv, Features, PhysReg, Type, UnitSetId, Unsupported, VirtReg};
use lanewright_support::Align;

use crate::reg::*;
use crate::vector::abi::place_vectors;
use crate::{MACHINE, RiscV, XLEN, XLEN_BYTES, XLEN_INT, feature, inst, unit_set};

pub(crate) const GENERAL_ARGUMENTS: [PhysReg; 8] = [A0, A1, A2, A3, A4, A5, A6, A7];
const FLOAT_ARGUMENTS: [PhysReg; 8] = [FA0, FA1, FA2, FA3, FA4, FA5, FA6, FA7];
/// How many scalars a result can have, of both kinds together.
const RESULTS: usize = 2;

pub(crate) const STACK: Align = Align::covering(16);

/// Whether the ABI passes `ty` in a floating-point register while there is one.
fn is_hard_float(features: Features, ty: Type) -> bool {
    let wanted = if ty.lane_bits() > 32 { feature::ABI_DOUBLE } else { feature::ABI_SINGLE };
    !ty.is_vector() && ty.is_float() && features.has(wanted)
}

/// Without Zfhmin, LLVM passes the lanes of a vector of `half` as integers.
fn soften_lane(features: Features, part: &mut Part) {
    if part.ty == Type::HALF && part.whole.ty.is_vector() && !features.has(feature::ZFHMIN) {
        part.ty = Type::I16;
    }
}

fn place_argument(features: Features, part: &mut Part, usage: &mut Usage) -> Place {
    let whole = part.whole;
    if whole.purpose == Purpose::Nest {
        return Place::Register(T2);
    }
    if part.ty.is_vector() && part.place != Place::Special {
        return part.place;
    }
    soften_lane(features, part);
    if is_hard_float(features, part.ty)
        && !whole.unnamed
        && let Some(place) = take_register(&FLOAT_ARGUMENTS, &mut usage.float_registers)
    {
        return place;
    }
    let is_float = part.ty.is_float();
    let has_register = usize::from(usage.general_registers) < GENERAL_ARGUMENTS.len();
    if part.ty.is_vector() && !whole.ty.is_scalable() && !has_register {
        let ty = part.stored_type();
        return usage.push(ty.store_size().fixed as u32, ty.element().natural_align());
    }
    part.by_reference = part.ty.is_vector()
        || matches!(whole.purpose, Purpose::ByValue(..))
        || part.count > 2 && !is_float;
    if part.by_reference && part.index > 0 && !part.ty.is_vector() {
        return Place::Special;
    } else if is_float && !part.ty.is_vector() {
        part.ty = part.ty.as_int();
    }
    // A scalar of two registers is aligned to its size on the stack, and `va_arg` sees the
    // registers as part of that.
    let starts_pair = part.index == 0
        && part.count == 2
        && !(part.by_reference || is_float)
        && whole.ty.min_bits() > XLEN;
    if starts_pair && whole.unnamed {
        usage.general_registers = usage.general_registers.next_multiple_of(2);
    }
    let align = if starts_pair { STACK } else { XLEN_INT.natural_align() };
    take_register(&GENERAL_ARGUMENTS, &mut usage.general_registers)
        .unwrap_or_else(|| usage.push(XLEN_BYTES, align))
}

fn haskell_registers(ty: Type) -> &'static [PhysReg] {
    match ty {
        Type::F32 => &[FS0, FS1, FS2, FS3, FS4, FS5],
        Type::F64 => &[FS6, FS7, FS8, FS9, FS10, FS11],
        _ if ty.is_vector() || ty.is_float() => &[],
        _ => &[S1, S2, S3, S4, S5, S6, S7, S8, S9, S10, S11],
    }
}

impl Abi for RiscV {
    fn place_arguments(
        &self,
        convention: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<Usage> {
        use CallingConv::{C, Cold, Fast, Ghc, PreserveMost, RiscvVector};
        match convention {
            C | Fast | Cold | PreserveMost | RiscvVector => {}
            Ghc => return place_in_lists(&MACHINE.registers, parts, haskell_registers),
            _ => return refuse_convention(convention),
        }
        if parts.iter().any(|part| part.whole.purpose == Purpose::SwiftError) {
            return Err(Unsupported::new("a swifterror argument"));
        }
        if features.has(feature::ZVE32X) {
            place_vectors(features, parts);
        }
        let mut usage = Usage::default();
        let mut has_copy = false;
        for part in parts {
            // One address serves all the remaining groups of a vector, yet as in LLVM each takes
            // up a place. The fields of a tuple take none.
            let follows = has_copy && part.position().0 > 0;
            let place = match part.whole.field {
                Some(_) if follows => Place::Special,
                _ => place_argument(features, part, &mut usage),
            };
            part.place = if follows { Place::Special } else { place };
            part.by_reference |= follows;
            has_copy = part.by_reference;
        }
        usage.stack_size = usage.stack_size.next_multiple_of(XLEN_BYTES);
        Ok(usage)
    }

    fn place_results(
        &self,
        _: CallingConv,
        features: Features,
        parts: &mut [Part],
    ) -> Result<bool> {
        if features.has(feature::ZVE32X) && !place_vectors(features, parts) {
            return Ok(false);
        }
        let is_fixed = !parts.iter().any(|part| part.whole.ty.is_scalable());
        if is_fixed && parts.iter().skip(RESULTS).any(|part| !part.ty.is_vector()) {
            return Ok(false);
        }
        let (mut general, mut float) = (0, 0);
        for part in parts.iter_mut().filter(|part| !part.ty.is_vector()) {
            soften_lane(features, part);
            let place = if is_hard_float(features, part.ty) {
                take_register(&FLOAT_ARGUMENTS[..RESULTS], &mut float)
            } else {
                part.ty = if part.ty.is_float() { part.ty.as_int() } else { part.ty };
                take_register(&GENERAL_ARGUMENTS[..RESULTS], &mut general)
            };
            let Some(place) = place else { return Ok(false) };
            part.place = place;
        }
        Ok(true)
    }

    fn clobbers(&self, convention: CallingConv, features: Features) -> UnitSetId {
        match (features.has(feature::ABI_SINGLE), convention == CallingConv::RiscvVector) {
            _ if convention == CallingConv::PreserveMost => unit_set::CLOBBERED_MOST,
            _ if convention == CallingConv::Ghc => unit_set::CLOBBERED_ALL,
            (true, false) => unit_set::CLOBBERED_HARD,
            (false, false) => unit_set::CLOBBERED_SOFT,
            (true, true) => unit_set::CLOBBERED_HARD_VECTOR,
            (false, true) => unit_set::CLOBBERED_SOFT_VECTOR,
        }
    }

    fn all_registers(&self) -> UnitSetId {
        unit_set::CLOBBERED_ALL
    }

    fn extended_type(&self) -> Type {
        XLEN_INT
    }

    fn tail_call_register(&self, _: CallingConv) -> PhysReg {
        T1
    }

    fn exception_registers(&self) -> [PhysReg; 2] {
        [A0, A1]
    }

    fn variadic_registers(&self, b: &mut Builder, usage: Usage) -> Pinned {
        b.words_in(&GENERAL_ARGUMENTS[usage.general_registers.into()..])
    }

    fn va_list_size(&self) -> u64 {
        XLEN_BYTES.into()
    }

    fn stack_align(&self) -> Align {
        STACK
    }

    fn frame_record(&self) -> (i64, i64) {
        (-2 * i64::from(XLEN_BYTES), -i64::from(XLEN_BYTES))
    }

    fn long_jump(&self, b: &mut Builder, frame: VirtReg, stack: VirtReg, address: VirtReg) {
        b.emit_target(inst::LONG_JUMP, &[address.into(), frame.into(), stack.into()]);
    }

    fn long_double(&self) -> Type {
        Type::F128
    }
}
