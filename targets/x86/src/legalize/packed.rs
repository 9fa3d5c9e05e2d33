//! Vector arithmetic and comparisons for which SSE2 has no single instruction.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, IntPredicate, Operand, VirtReg};

use super::{I32, V2F64, V2I64, V4F32, V4I32, V8I16, V16I8};
use crate::inst::*;

/// The full products of the low halves of 64-bit lanes.
fn multiply_halves(b: &mut Builder, x: VirtReg, y: VirtReg) -> VirtReg {
    b.value(PMULUDQRR, V2I64, [x.into(), y.into()])
}

pub(super) fn multiply(b: &mut Builder, op: &Op) -> VirtReg {
    let [x, y] = op.take().map(|value| b.bitcast(V2I64, value));
    let low = multiply_halves(b, x, y);
    let (x_high, y_high) = (b.lshr(x, 32), b.lshr(y, 32));
    if op.a == V4I32 {
        let high = multiply_halves(b, x_high, y_high);
        let [even, odd] = [low, high].map(|products| b.bitcast(V4I32, products));
        return b.shuffle(even, odd, [0, 4, 2, 6]);
    }
    let (first, second) = (multiply_halves(b, x_high, y), multiply_halves(b, x, y_high));
    let crossed = b.add(first, second);
    let crossed = b.shl(crossed, 32);
    b.add(low, crossed)
}

/// A shift of all lanes by one constant. Other counts differ by lane, which SSE2 cannot do.
pub(super) fn shift(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (x, count) = (op.inputs[0], b.uniform_value(op.inputs[1])? as u32);
    let opcode = match (op.opcode, op.a) {
        (G_ASHR, V16I8 | V2I64) => {
            // Flipping the sign bit where it lands and subtracting it there extends it.
            let (shifted, sign) =
                (b.lshr(x, count), b.single_bit(op.a, op.a.lane_bits() - 1 - count));
            return Some(b.apply_sign(shifted, sign));
        }
        (_, V16I8) => {
            let words = b.bitcast(V8I16, x);
            let shifted = b.binary(op.opcode, words, count);
            let bytes = b.bitcast(V16I8, shifted);
            return Some(
                b.and(bytes, if op.opcode == G_SHL { 0xff << count } else { 0xff >> count }),
            );
        }
        (G_SHL, V8I16) => PSLLWRI,
        (G_SHL, V4I32) => PSLLDRI,
        (G_SHL, _) => PSLLQRI,
        (G_LSHR, V8I16) => PSRLWRI,
        (G_LSHR, V4I32) => PSRLDRI,
        (G_LSHR, _) => PSRLQRI,
        (_, V8I16) => PSRAWRI,
        _ => PSRADRI,
    };
    Some(b.value(opcode, op.a, [x.into(), Operand::imm(count as i32)]))
}

/// Every predicate is "equal" or "signed greater", with operands or result adjusted.
pub(super) fn compare_integers(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use IntPredicate::*;
    let (predicate, mut inputs) = (op.operands[1].int_predicate(), op.take::<2>());
    if matches!(predicate, Slt | Ult | Sge | Uge) {
        inputs.reverse();
    }
    if matches!(predicate, Ult | Ule | Ugt | Uge) {
        let sign = b.sign_bit(op.a);
        inputs = inputs.map(|value| {
            let bits = b.as_int(value);
            b.xor(bits, sign)
        });
    }
    let [x, y] = inputs.map(Operand::from);
    let holds = match (matches!(predicate, Eq | Ne), op.b.without_pointers()) {
        (true, V16I8) => b.value(PCMPEQBRR, op.a, [x, y]),
        (true, V8I16) => b.value(PCMPEQWRR, op.a, [x, y]),
        (true, V4I32) => b.value(PCMPEQDRR, op.a, [x, y]),
        (false, V16I8) => b.value(PCMPGTBRR, op.a, [x, y]),
        (false, V8I16) => b.value(PCMPGTWRR, op.a, [x, y]),
        (false, V4I32) => b.value(PCMPGTDRR, op.a, [x, y]),
        (equality, _) => compare_quadwords(b, equality, inputs),
    };
    Some(if matches!(predicate, Ne | Sge | Uge | Sle | Ule) { b.not(holds) } else { holds })
}

/// Compares the 32-bit halves, the low ones as unsigned numbers, and combines the answers.
fn compare_quadwords(b: &mut Builder, equality: bool, inputs: [VirtReg; 2]) -> VirtReg {
    let low_signs = b.constant(V2I64, if equality { 0 } else { 1 << 31 });
    let [x, y] = inputs.map(|value| {
        let bits = b.as_int(value);
        Operand::from(b.xor(bits, low_signs))
    });
    let equal = b.value(PCMPEQDRR, I32.times(4), [x, y]);
    let holds = if equality {
        let other_half = b.permute(equal, [1, 0, 3, 2]);
        b.and(equal, other_half)
    } else {
        let greater = b.value(PCMPGTDRR, V4I32, [x, y]);
        let (by_low, by_high) =
            (b.permute(greater, [0, 0, 2, 2]), b.permute(greater, [1, 1, 3, 3]));
        let tied = b.permute(equal, [1, 1, 3, 3]);
        let by_low = b.and(tied, by_low);
        b.or(by_high, by_low)
    };
    b.bitcast(V2I64, holds)
}

pub(super) fn compare_floats(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    use FloatPredicate::*;
    let opcode = match op.b {
        V4F32 => CMPPSRRI,
        V2F64 => CMPPDRRI,
        _ => return None,
    };
    let mut compare = |predicate: FloatPredicate| {
        let ([mut x, mut y], mut predicate) = (op.take(), predicate);
        if matches!(predicate, Ogt | Oge | Ult | Ule) {
            (predicate, x, y) = (predicate.swapped(), y, x);
        }
        let code = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]
            .iter()
            .position(|&known| known == predicate)?;
        Some(b.value(opcode, op.a, [x.into(), y.into(), Operand::imm(code as i32)]))
    };
    let (join, [first, second]) = match op.operands[1].float_predicate() {
        One => (G_AND, [Une, Ord]),
        Ueq => (G_OR, [Oeq, Uno]),
        predicate => return compare(predicate),
    };
    let (first, second) = (compare(first)?, compare(second)?);
    Some(b.binary(join, first, second))
}
