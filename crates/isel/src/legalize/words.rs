//! Adds and compares very wide integers word by word.
//!
//! Halving would compute each carry again at every level, and would work on all the words that
//! rounding the width up to a power of two adds.

use lanewright_mir::IntPredicate::{self, Eq, Ne, Ult};
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Type, VirtReg};

use crate::{Builder, Op};

/// Up to this many words, halving gives code that is as short.
const MOST_HALVED: u32 = 4;

/// `ty` is the integer of `op` that no register holds.
pub(super) fn rewrite(b: &mut Builder, op: &Op, ty: Type) -> Option<VirtReg> {
    let word = b.context.legality.widest_int();
    if !ty.is_int() || ty.lane_bits() <= MOST_HALVED * word.lane_bits() {
        return None;
    }
    match op.opcode {
        G_ADD | G_SUB => {
            let [x, y] = op.take().map(|value| split(b, value, word));
            let mut words = ripple(b, op.opcode, &x, &y);
            let padding = b.undefined(word);
            words.resize(words.len().next_power_of_two(), padding);
            let whole = b.merge_all(words);
            Some(b.trunc(ty, whole))
        }
        G_ICMP if !matches!(op.operands[1].int_predicate(), Eq | Ne) => {
            // With the last word's undefined bits shifted out, its order is the value's.
            let unused = ty.lane_bits().wrapping_neg() % word.lane_bits();
            let [x, y] = op.take().map(|value| {
                let mut words = split(b, value, word);
                let last = words.len() - 1;
                words[last] = b.shl(words[last], unused);
                words
            });
            Some(compare(b, op.operands[1].int_predicate(), &x, &y))
        }
        _ => None,
    }
}

/// The words that hold any bits of `value`, the lowest first.
fn split(b: &mut Builder, value: VirtReg, word: Type) -> Vec<VirtReg> {
    let bits = b.type_of(value).lane_bits();
    let mut parts = vec![b.fit(G_ANYEXT, Type::int(bits.next_power_of_two()), value)];
    while b.type_of(parts[0]) != word {
        parts = parts.into_iter().flat_map(|part| b.unmerge(part)).collect();
        parts.truncate(bits.div_ceil(b.type_of(parts[0]).lane_bits()) as usize);
    }
    parts
}

fn ripple(b: &mut Builder, opcode: Opcode, x: &[VirtReg], y: &[VirtReg]) -> Vec<VirtReg> {
    let step = |b: &mut Builder, x, y| {
        let result = b.binary(opcode, x, y);
        (result, b.icmp(Ult, if opcode == G_ADD { result } else { x }, y))
    };
    let (lowest, mut carry) = step(b, x[0], y[0]);
    let mut words = vec![lowest];
    for (&x, &y) in x.iter().zip(y).skip(1) {
        let incoming = b.zext(b.type_of(x), carry);
        let (partial, first) = step(b, x, y);
        let (word, second) = step(b, partial, incoming);
        carry = b.or(first, second);
        words.push(word);
    }
    words
}

/// Each word overrules those below it, unless it is the same on both sides.
fn compare(b: &mut Builder, predicate: IntPredicate, x: &[VirtReg], y: &[VirtReg]) -> VirtReg {
    let mut outcome = b.icmp(predicate.unsigned(), x[0], y[0]);
    for at in 1..x.len() {
        let own = if at + 1 == x.len() { predicate } else { predicate.unsigned() };
        let (by_word, tied) = (b.icmp(own, x[at], y[at]), b.icmp(Eq, x[at], y[at]));
        outcome = b.select(tied, outcome, by_word);
    }
    outcome
}
