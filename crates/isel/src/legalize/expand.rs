//! Does an operation on an integer that is too wide for a register by operations on its halves.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Opcode, VirtReg};
use smallvec::smallvec;

use crate::{Builder, Op, Results};

/// Beyond this width a product is a loop: its straight-line code would grow faster than the
/// square of the width.
pub(super) const MAX_UNROLLED_PRODUCT: u32 = 1024;

/// From this width on, a shift by a variable count goes through memory, which takes linear code.
const MIN_SHIFT_IN_MEMORY: u32 = 512;

type Pair = [VirtReg; 2];

/// `None` if the operation is better lowered at its full width, or needs the runtime library.
pub(super) fn expand(b: &mut Builder, op: &Op) -> Option<Results> {
    let pair = |b: &mut Builder, position: usize| b.unmerge(op.inputs[position]);
    let [low, high] = match op.opcode {
        G_AND | G_OR | G_XOR => {
            let (x, y) = (pair(b, 0), pair(b, 1));
            [0, 1].map(|half| b.binary(op.opcode, x[half], y[half]))
        }
        G_FREEZE => pair(b, 0).map(|half| b.unary(G_FREEZE, half)),
        G_SELECT => {
            let (x, y) = (pair(b, 1), pair(b, 2));
            [0, 1].map(|half| b.select(op.inputs[0], x[half], y[half]))
        }
        G_ADD | G_SUB => {
            let (x, y) = (pair(b, 0), pair(b, 1));
            add_or_subtract(b, op.opcode, x, y)
        }
        G_MUL if op.a.lane_bits() <= MAX_UNROLLED_PRODUCT => {
            let (x, y) = (pair(b, 0), pair(b, 1));
            multiply(b, x, y)
        }
        G_SHL | G_LSHR | G_ASHR
            if op.a.lane_bits() >= MIN_SHIFT_IN_MEMORY && !b.floats(op.inputs[1]) =>
        {
            return Some(smallvec![shift_in_memory(b, op)]);
        }
        G_SHL | G_LSHR | G_ASHR => {
            let (value, [count, _]) = (pair(b, 0), pair(b, 1));
            shift(b, op.opcode, value, count, b.uniform_value(op.inputs[1]))
        }
        G_BSWAP | G_BITREVERSE => {
            let [low, high] = pair(b, 0);
            [high, low].map(|half| b.unary(op.opcode, half))
        }
        G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF | G_CTPOP => {
            let value = pair(b, 0);
            [count_bits(b, op.opcode, value), b.constant(op.a.halved(), 0)]
        }
        G_ICMP => {
            let (x, y) = (pair(b, 0), pair(b, 1));
            let bound = b.uniform_value(op.inputs[1]);
            return Some(smallvec![compare(b, op.operands[1].int_predicate(), x, y, bound)]);
        }
        _ => return None,
    };
    Some(smallvec![b.merge(low, high)])
}

fn add_or_subtract(b: &mut Builder, opcode: Opcode, x: Pair, y: Pair) -> Pair {
    let [low, high] = [0, 1].map(|half| b.binary(opcode, x[half], y[half]));
    let carry = b.icmp(IntPredicate::Ult, if opcode == G_ADD { low } else { x[0] }, y[0]);
    let carry = b.zext(b.type_of(low), carry);
    [low, b.binary(opcode, high, carry)]
}

fn multiply(b: &mut Builder, x: Pair, y: Pair) -> Pair {
    let low = b.mul(x[0], y[0]);
    let carried = b.binary(G_UMULH, x[0], y[0]);
    let crossed = [b.mul(x[0], y[1]), b.mul(x[1], y[0])];
    [low, crossed.into_iter().fold(carried, |sum, product| b.add(sum, product))]
}

fn shift(
    b: &mut Builder,
    opcode: Opcode,
    [low, high]: Pair,
    count: VirtReg,
    known: Option<i64>,
) -> Pair {
    let half = b.type_of(low);
    let width = half.lane_bits();
    let within = match known {
        Some(count) => b.constant(half, count % i64::from(width)),
        None => b.and(count, width - 1),
    };
    // The half that bits leave, and what is left of it when they all have.
    let leaving = b.binary(opcode, if opcode == G_SHL { low } else { high }, within);
    let emptied = if opcode == G_ASHR { b.sign_fill(high) } else { b.constant(half, 0) };
    let funnel = if opcode == G_SHL { G_FSHL } else { G_FSHR };
    let mut result = match known {
        Some(count) if count >= width.into() => [emptied, leaving],
        Some(_) => [leaving, b.ternary(funnel, high, low, within)],
        None => {
            let entering = b.ternary(funnel, high, low, within);
            let far = b.and(count, width);
            let far = b.icmp(IntPredicate::Ne, far, 0);
            [b.select(far, emptied, leaving), b.select(far, leaving, entering)]
        }
    };
    if opcode != G_SHL {
        result.reverse();
    }
    result
}

/// Stores the value beside what is shifted in, reads whole words from further along, and shifts
/// those by what is left of the count.
fn shift_in_memory(b: &mut Builder, op: &Op) -> VirtReg {
    let ([value, count], word) = (op.take(), b.index_type());
    let (size, word_size) = (op.a.store_size().fixed, word.store_size().fixed);
    let fill = if op.opcode == G_ASHR { b.sign_fill(value) } else { b.constant(op.a, 0) };
    let both = if op.opcode == G_SHL { b.merge(fill, value) } else { b.merge(value, fill) };
    let (base, memory) = b.spill(both);

    let count = b.trunc(word, count);
    let bytes = b.lshr(count, 3);
    let whole_words = b.and(bytes, size - word_size);
    let offset =
        if op.opcode == G_SHL { b.sub_from(size - word_size, whole_words) } else { whole_words };
    let (start, memory) = (b.ptr_add(base, offset), memory.part(word, word_size));
    let words: Vec<VirtReg> = (0..=size / word_size)
        .map(|index| b.load_part(word, start, index * word_size, memory))
        .collect();
    let funnel = if op.opcode == G_SHL { G_FSHL } else { G_FSHR };
    let shifted = words.windows(2).map(|pair| b.ternary(funnel, pair[1], pair[0], count)).collect();
    b.merge_all(shifted)
}

fn count_bits(b: &mut Builder, opcode: Opcode, [low, high]: Pair) -> VirtReg {
    let (first, second, nonzero) = match opcode {
        G_CTPOP => {
            let [low, high] = [low, high].map(|half| b.unary(G_CTPOP, half));
            return b.add(low, high);
        }
        G_CTLZ | G_CTLZ_ZERO_UNDEF => (high, low, G_CTLZ_ZERO_UNDEF),
        _ => (low, high, G_CTTZ_ZERO_UNDEF),
    };
    let (near, far) = (b.unary(nonzero, first), b.unary(opcode, second));
    let far = b.add(far, b.type_of(low).lane_bits());
    let empty = b.icmp(IntPredicate::Eq, first, 0);
    b.select(empty, far, near)
}

fn compare(
    b: &mut Builder,
    predicate: IntPredicate,
    x: Pair,
    y: Pair,
    bound: Option<i64>,
) -> VirtReg {
    use IntPredicate::*;
    match (predicate, bound) {
        (Eq | Ne, _) => {
            let [low, high] = [0, 1].map(|half| b.xor(x[half], y[half]));
            let difference = b.or(low, high);
            return b.icmp(predicate, difference, 0);
        }
        (Slt | Sge, Some(0)) | (Sgt | Sle, Some(-1)) => return b.icmp(predicate, x[1], y[1]),
        _ => {}
    }
    let (by_low, by_high) =
        (b.icmp(predicate.unsigned(), x[0], y[0]), b.icmp(predicate, x[1], y[1]));
    let tied = b.icmp(Eq, x[1], y[1]);
    b.select(tied, by_low, by_high)
}
