//! Lanes of 64-bit integers, which no core register holds and which NEON cannot compare or multiply.

use lanewright_arm_family::neon::arithmetic::doubleword_product;
use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Type, VirtReg};

use super::{LOWER, ROWS};
use crate::inst;

const DOUBLES: Type = Type::F64.times(2);

/// A lane goes in and out as a `double`.
pub(super) fn move_lanes(b: &mut Builder, op: &Op) -> VirtReg {
    let first = op.inputs[0];
    let moved = match op.opcode {
        G_EXTRACT_VECTOR_ELT => {
            let vector = b.bitcast(DOUBLES, first);
            b.value(op.opcode, Type::F64, [vector.into(), op.inputs[1].into()])
        }
        G_INSERT_VECTOR_ELT => {
            let (vector, lane) = (b.bitcast(DOUBLES, first), b.bitcast(Type::F64, op.inputs[1]));
            b.value(op.opcode, DOUBLES, [vector.into(), lane.into(), op.inputs[2].into()])
        }
        G_SPLAT_VECTOR => {
            let lane = b.bitcast(Type::F64, first);
            b.splat(DOUBLES, lane)
        }
        _ => b.build_lanes(2, |b, lane| b.bitcast(Type::F64, op.inputs[lane as usize])),
    };
    b.bitcast(op.a, moved)
}

pub(super) fn multiply(b: &mut Builder, op: &Op) -> VirtReg {
    let [term, x, y] = doubleword_product(b, op, &ROWS);
    b.value(inst::VMLALU_2S, op.a, [term.into(), x.into(), LOWER, y.into(), LOWER])
}

/// Both words of a lane must be equal.
fn equal(b: &mut Builder, ty: Type, x: VirtReg, y: VirtReg) -> VirtReg {
    let words = b.value(inst::VCEQ_4S, ty, [x.into(), y.into()]);
    let swapped = b.value(inst::VREV64_4S, ty, [words.into()]);
    b.and(words, swapped)
}

/// A difference that saturates keeps its sign, and without a sign it stops at zero.
pub(super) fn compare(b: &mut Builder, op: &Op) -> VirtReg {
    use IntPredicate::*;
    let ([mut x, mut y], mut predicate) = (op.take(), op.operands[1].int_predicate());
    if matches!(predicate, Sgt | Sle | Ult | Uge) {
        (x, y, predicate) = (y, x, predicate.swapped());
    }
    let holds = match predicate {
        Eq | Ne => equal(b, op.a, x, y),
        Slt | Sge if b.uniform_value(y) == Some(0) => b.sign_fill(x),
        Slt | Sge => {
            let difference = b.binary(G_SSUBSAT, x, y);
            b.sign_fill(difference)
        }
        _ => {
            let (excess, zero) = (b.binary(G_USUBSAT, x, y), b.constant(op.a, 0));
            equal(b, op.a, excess, zero)
        }
    };
    if matches!(predicate, Ne | Sge | Ugt) { b.not(holds) } else { holds }
}
