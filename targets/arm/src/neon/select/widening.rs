//! Operations that extend their own operands, each from either half of a register.

use lanewright_arm_family::neon::filling;
use lanewright_arm_family::neon::widening::{Kind, Narrow, Widening};
use lanewright_arm_family::sibling;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::G_SMUL_HALVES;
use lanewright_mir::{InstId, Operand, Type};
use smallvec::SmallVec;

use super::half;
use crate::inst::*;
use crate::neon::{LOWER, for_lanes};

/// The rows of one family: how far an unsigned one is from its signed twin.
const FAMILY: u32 = 3;

pub(crate) fn widening(s: &mut Selector, root: InstId) -> bool {
    let Some(Widening { kind, signed, wide, narrow, count }) = Widening::of(s, root) else {
        return false;
    };
    let first = match kind {
        Kind::Add => VADDLS_8B,
        Kind::Subtract => VSUBLS_8B,
        Kind::AddToWide => VADDWS_8B,
        Kind::SubtractFromWide => VSUBWS_8B,
        Kind::Multiply => VMULLS_8B,
        Kind::MultiplyAdd => VMLALS_8B,
        Kind::MultiplySubtract => VMLSLS_8B,
        Kind::AbsoluteDifference => VABDLS_8B,
        Kind::ShiftLeft => VSHLLS_8B,
    };
    let result = s.operand(root, 0);
    let ty = filling(64, Type::int(s.type_of(result).lane_bits() / 2));
    let halves = narrow.into_iter().flat_map(|each| match each {
        Narrow::Register(register) => half(s, register),
        Narrow::Constant(number) => [s.b.constant(ty, number).into(), LOWER],
    });
    let operands: SmallVec<[Operand; 6]> =
        [result].into_iter().chain(wide).chain(halves).chain(count).collect();
    s.emit(for_lanes(sibling(first, if signed { 0 } else { FAMILY }), ty), &operands);
    true
}

pub(crate) fn multiply_low_words(s: &mut Selector, root: InstId) -> bool {
    let row = if s.opcode(root) == G_SMUL_HALVES { VMULLS_2S } else { VMULLU_2S };
    let factors = [1, 2].map(|at| s.operand(root, at));
    let [x, y] = factors.map(|factor| s.b.value(VMOVN_2S, Type::I32.times(2), [factor]).into());
    s.emit(row, &[s.operand(root, 0), x, LOWER, y, LOWER]);
    true
}
