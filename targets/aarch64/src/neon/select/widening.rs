//! Operations that extend their own operands, from the lower or the upper half of a register.

use lanewright_arm_family::neon::widening::{Kind, Narrow, Widening};
use lanewright_arm_family::sibling;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand, Type};

use crate::inst;
use crate::neon::{arranged, arranged_from_halves, filling};

/// The rows of one family: how far an unsigned one is from its signed twin.
const FAMILY: u32 = 6;

/// The half of a register that an instruction reads. A constant is in either.
#[derive(Clone, Copy)]
enum Half {
    Lower(Operand),
    /// The whole register, and a copy of that half.
    Upper(Operand, Operand),
    Constant(i64),
}

/// Where the 64 bits of `value` can be read without being moved.
fn half(s: &Selector, value: Operand) -> Half {
    let inst = s.nearby_definition(value.virt());
    match inst.map(|inst| (s.opcode(inst), s.b.function.operands_of(inst))) {
        Some((inst::LANE_D, &[_, whole, lane])) if lane == Operand::imm(1) => {
            Half::Upper(whole, value)
        }
        Some((G_RESIZE_VECTOR, &[_, whole])) if !s.type_of(whole).is_scalable() => {
            Half::Lower(whole)
        }
        _ => Half::Lower(value),
    }
}

/// Selects `root` as a row of the signed family `first` or of its twin, which takes `wide`
/// operands, then `halves`, then `more`.
fn emit(
    s: &mut Selector,
    root: InstId,
    (first, signed): (Opcode, bool),
    wide: Option<Operand>,
    halves: &[Half],
    more: Option<Operand>,
) -> bool {
    let result = s.operand(root, 0);
    let is_upper = halves.iter().all(|half| !matches!(half, Half::Lower(_)));
    let lane = Type::int(s.type_of(result).lane_bits() / 2);
    let ty = filling(if is_upper { 128 } else { 64 }, lane);
    let halves = halves.iter().map(|&half| match half {
        Half::Upper(whole, _) if is_upper => whole,
        Half::Lower(register) | Half::Upper(_, register) => register,
        Half::Constant(number) => s.b.constant(ty, number).into(),
    });
    let operands: smallvec::SmallVec<[Operand; 4]> =
        [result].into_iter().chain(wide).chain(halves).chain(more).collect();
    s.emit(arranged(sibling(first, if signed { 0 } else { FAMILY }), ty), &operands);
    true
}

pub(crate) fn lengthen(s: &mut Selector, root: InstId) -> bool {
    let (opcode, source) = (s.opcode(root), half(s, s.operand(root, 1)));
    if opcode != G_FPEXT {
        return emit(
            s,
            root,
            (inst::SSHLL_8B, opcode == G_SEXT),
            None,
            &[source],
            Some(Operand::imm(0)),
        );
    }
    let ty = s.type_of(s.operand(root, 1));
    let (ty, source) = match source {
        Half::Upper(whole, _) => (filling(128, ty), whole),
        Half::Lower(register) => (ty, register),
        Half::Constant(_) => unreachable!("only an integer is narrowed"),
    };
    s.emit(arranged_from_halves(inst::FCVTL_4H, ty), &[s.operand(root, 0), source]);
    true
}

pub(crate) fn widening(s: &mut Selector, root: InstId) -> bool {
    let Some(Widening { kind, signed, wide, narrow, count }) = Widening::of(s, root) else {
        return false;
    };
    let first = match kind {
        Kind::Add => inst::SADDL_8B,
        Kind::Subtract => inst::SSUBL_8B,
        Kind::AddToWide => inst::SADDW_8B,
        Kind::SubtractFromWide => inst::SSUBW_8B,
        Kind::Multiply => inst::SMULL_8B,
        Kind::MultiplyAdd => inst::SMLAL_8B,
        Kind::MultiplySubtract => inst::SMLSL_8B,
        Kind::AbsoluteDifference => inst::SABDL_8B,
        Kind::ShiftLeft => inst::SSHLL_8B,
    };
    let halves = narrow.into_iter().map(|each| match each {
        Narrow::Register(register) => half(s, register),
        Narrow::Constant(number) => Half::Constant(number),
    });
    let halves: smallvec::SmallVec<[Half; 2]> = halves.collect();
    emit(s, root, (first, signed), wide, &halves, count)
}
