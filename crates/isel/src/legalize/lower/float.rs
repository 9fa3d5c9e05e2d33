//! Floating-point operations that only look at signs, order and classes.

use lanewright_mir::FloatPredicate::*;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, IntPredicate, Operand, Type, VirtReg};

use super::layout::Layout;
use crate::{Builder, Op};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let result = match op.opcode {
        G_FNEG | G_FABS | G_FCOPYSIGN => change_sign(b, op),
        G_FMULADD => {
            let product = b.binary(G_FMUL, op.inputs[0], op.inputs[1]);
            b.binary(G_FADD, product, op.inputs[2])
        }
        // These two may give either zero. The inner selection is one instruction on some targets.
        G_FMINNUM | G_FMAXNUM => {
            let [x, y] = op.take();
            let better = b.fcmp(if op.opcode == G_FMINNUM { Olt } else { Ogt }, y, x);
            let best = b.select(better, y, x);
            if op.flags.contains(InstFlags::NNAN) {
                return Some(best);
            }
            let is_nan = b.fcmp(Uno, x, x);
            b.select(is_nan, y, best)
        }
        G_FMINIMUMNUM => extreme(b, op, true, false),
        G_FMAXIMUMNUM => extreme(b, op, false, false),
        G_FMINIMUM => extreme(b, op, true, true),
        G_FMAXIMUM => extreme(b, op, false, true),
        G_IS_FPCLASS => classify(b, op),
        _ => return None,
    };
    let is_extreme = matches!(op.opcode, G_FMINNUM | G_FMAXNUM | G_FMINIMUM | G_FMAXIMUM);
    let is_strict = op.flags.contains(InstFlags::STRICT);
    Some(if is_extreme && is_strict { unless_signalling(b, op, result) } else { result })
}

/// IEEE 754 gives a quiet NaN if an operand is a signalling one, which only strict code relies on.
fn unless_signalling(b: &mut Builder, op: &Op, result: VirtReg) -> VirtReg {
    let (layout, truth) = (Layout::of(op.a), op.a.with_element(Type::I1));
    let [first, second] =
        op.take().map(|x| b.value(G_IS_FPCLASS, truth, [x.into(), Operand::imm(1)]));
    let (signals, nan) =
        (b.or(first, second), b.unsigned(op.a, layout.infinity() | layout.quiet_bit()));
    b.select(signals, nan, result)
}

fn change_sign(b: &mut Builder, op: &Op) -> VirtReg {
    let ty = op.a.as_int();
    let (bits, sign) = (b.as_int(op.inputs[0]), b.sign_bit(ty));
    let magnitude = b.low_bits(ty, ty.lane_bits() - 1);
    let changed = match op.opcode {
        G_FNEG => b.xor(bits, sign),
        G_FABS => b.and(bits, magnitude),
        _ => {
            let other = b.as_int(op.inputs[1]);
            let (kept, taken) = (b.and(bits, magnitude), b.and(other, sign));
            b.or(kept, taken)
        }
    };
    b.bitcast(op.a, changed)
}

/// The lesser or the greater, with minus zero below zero. Of a NaN and a number, `nan_wins`
/// says which is the result.
fn extreme(b: &mut Builder, op: &Op, least: bool, nan_wins: bool) -> VirtReg {
    let [x, y] = op.take();
    let mut first = b.fcmp(if least { Olt } else { Ogt }, x, y);
    if !op.flags.contains(InstFlags::NSZ) {
        let (equal, bits) = (b.fcmp(Oeq, x, y), b.as_int(x));
        let on_its_side =
            b.icmp(if least { IntPredicate::Slt } else { IntPredicate::Sge }, bits, 0);
        let better_zero = b.and(equal, on_its_side);
        first = b.or(first, better_zero);
    }
    if !op.flags.contains(InstFlags::NNAN) {
        let decisive = if nan_wins { x } else { y };
        let is_nan = b.fcmp(Uno, decisive, decisive);
        first = b.or(first, is_nan);
    }
    b.select(first, x, y)
}

/// Each class is a range of bit patterns, so the test is a few unsigned comparisons.
fn classify(b: &mut Builder, op: &Op) -> VirtReg {
    let layout = Layout::of(op.b);
    let (infinity, sign) = (layout.infinity(), layout.sign_bit());
    let wanted = op.operands[2].small_imm();
    // From zero upwards: where a class starts, and its bit for positive and for negative numbers.
    let classes = [
        (0, [6, 5]),
        (1, [7, 4]),
        (layout.with_field(1), [8, 3]),
        (infinity, [9, 2]),
        (infinity + 1, [0, 0]),
        (infinity | layout.quiet_bit(), [1, 1]),
    ];
    let symmetric =
        classes.iter().all(|(_, [plus, minus])| wanted >> plus & 1 == wanted >> minus & 1);
    let mut bits = b.as_int(op.inputs[0]);
    let ty = b.type_of(bits);
    if symmetric {
        let magnitude = b.unsigned(ty, sign - 1);
        bits = b.and(bits, magnitude);
    }
    let mut result = b.constant(op.a, 0);
    for (side, offset) in [0, sign].into_iter().enumerate().take(if symmetric { 1 } else { 2 }) {
        let is_wanted = |class: &(u128, [i32; 2])| wanted >> class.1[side] & 1 != 0;
        let runs: Vec<_> =
            classes.chunk_by(|x, y| is_wanted(x) == is_wanted(y)).map(|run| run[0]).collect();
        for (index, run) in runs.iter().enumerate().filter(|(_, run)| is_wanted(run)) {
            let end = runs.get(index + 1).map_or(sign, |next| next.0);
            let (start, length) = (b.unsigned(ty, offset + run.0), b.unsigned(ty, end - run.0));
            let distance = b.sub(bits, start);
            let inside = b.icmp(IntPredicate::Ult, distance, length);
            result = b.or(result, inside);
        }
    }
    result
}
