//! The numbers that bitcode gives to operators, flags, alignments and orderings.

use lanewright_ir::{
    AtomicOrdering, BinaryOp, CastOp, FloatPredicate, InstFlags, IntPredicate, RmwOp, SyncScope,
};
use lanewright_support::Align;

use super::Result;

/// Zero is none; otherwise the logarithm plus one.
#[inline(always)]
pub fn alignment(number: u64) -> Result<Option<Align>> {
    match number {
        0 => Ok(None),
        1..=33 => Ok(Some(Align::from_log2(number as u8 - 1))),
        _ => Err("alignment is too large"),
    }
}

/// Integer and floating-point operators share numbers.
#[inline]
pub fn binary(number: u64, on_floats: bool) -> Result<BinaryOp> {
    Ok(match (on_floats, number) {
        (false, 0..=12) => BinaryOp::ALL[number as usize],
        (true, 0) => BinaryOp::FAdd,
        (true, 1) => BinaryOp::FSub,
        (true, 2) => BinaryOp::FMul,
        (true, 4) => BinaryOp::FDiv,
        (true, 6) => BinaryOp::FRem,
        _ => return Err("unknown binary operator"),
    })
}

#[inline]
pub fn binary_flags(op: BinaryOp, bits: u64) -> InstFlags {
    use BinaryOp::*;
    match op {
        Add | Sub | Mul | Shl => wrap_flags(bits),
        UDiv | SDiv | LShr | AShr => flag_if(bits & 1, InstFlags::EXACT),
        Or => flag_if(bits & 1, InstFlags::DISJOINT),
        URem | SRem | And | Xor => InstFlags::empty(),
        FAdd | FSub | FMul | FDiv | FRem => fast_math_flags(bits),
    }
}

#[inline]
pub fn cast(number: u64) -> Result<CastOp> {
    const PTR_TO_ADDR: u64 = 13;
    match number {
        PTR_TO_ADDR => Ok(CastOp::PtrToInt),
        _ => CastOp::ALL.get(number as usize).copied().ok_or("unknown cast"),
    }
}

#[inline]
pub fn cast_flags(op: CastOp, bits: u64) -> InstFlags {
    match op {
        CastOp::Trunc => wrap_flags(bits),
        CastOp::ZExt | CastOp::UiToFp => flag_if(bits & 1, InstFlags::NON_NEGATIVE),
        CastOp::FpTrunc | CastOp::FpExt => fast_math_flags(bits),
        _ => InstFlags::empty(),
    }
}

#[inline]
pub fn gep_flags(bits: u64) -> InstFlags {
    flag_if(bits & 1, InstFlags::IN_BOUNDS)
        | flag_if(bits & 3, InstFlags::NSW)
        | flag_if(bits & 4, InstFlags::NUW)
}

/// Bit 0 is the old flag for all of them, bits 1 to 6 are where `InstFlags` has them, and bit 7
/// allows reassociation.
#[inline]
pub fn fast_math_flags(bits: u64) -> InstFlags {
    InstFlags::from_bits_retain(bits as u16 & 0x7e)
        | flag_if(bits & 0x80, InstFlags::REASSOC)
        | flag_if(bits & 1, InstFlags::FAST)
}

#[inline]
fn wrap_flags(bits: u64) -> InstFlags {
    flag_if(bits & 1, InstFlags::NUW) | flag_if(bits & 2, InstFlags::NSW)
}

#[inline(always)]
pub fn flag_if(bits: u64, flag: InstFlags) -> InstFlags {
    if bits != 0 { flag } else { InstFlags::empty() }
}

pub enum Predicate {
    Int(IntPredicate),
    Float(FloatPredicate),
}

#[inline]
pub fn predicate(number: u64) -> Result<Predicate> {
    match number as usize {
        number @ 0..16 => Ok(Predicate::Float(FloatPredicate::ALL[number])),
        number @ 32..42 => Ok(Predicate::Int(IntPredicate::ALL[number - 32])),
        _ => Err("unknown predicate"),
    }
}

pub fn ordering(number: u64) -> Result<AtomicOrdering> {
    AtomicOrdering::ALL.get(number as usize).copied().ok_or("unknown atomic ordering")
}

pub fn scope(number: u64) -> SyncScope {
    if number == 0 { SyncScope::SingleThread } else { SyncScope::System }
}

pub fn rmw(number: u64) -> Result<RmwOp> {
    RmwOp::ALL.get(number as usize).copied().ok_or("unknown atomicrmw operation")
}
