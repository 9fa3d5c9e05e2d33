//! Products and quotients of integers too wide for the runtime library, one bit at a time.
//!
//! The loops keep their state on the stack, so that they need no phis of illegal types.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, VirtReg};

use crate::{Builder, Op};

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if op.a.is_vector() || op.a.lane_bits() <= b.context.legality.widest_int().lane_bits() * 2 {
        return None;
    }
    Some(match op.opcode {
        G_MUL => multiply(b, op.take()),
        G_UDIV => divide(b, op.take())[0],
        G_UREM => divide(b, op.take())[1],
        G_SDIV | G_SREM => {
            let inputs: [VirtReg; 2] = op.take();
            let signs = inputs.map(|value| b.sign_fill(value));
            let magnitudes = [0, 1].map(|index| b.apply_sign(inputs[index], signs[index]));
            let [quotient, remainder] = divide(b, magnitudes);
            if op.opcode == G_SREM {
                return Some(b.apply_sign(remainder, signs[0]));
            }
            let sign = b.xor(signs[0], signs[1]);
            b.apply_sign(quotient, sign)
        }
        _ => return None,
    })
}

/// Applies `round` to the state once for each bit of its type.
fn for_each_bit(
    b: &mut Builder,
    initial: [VirtReg; 2],
    round: impl FnOnce(&mut Builder, [VirtReg; 2]) -> [VirtReg; 2],
) -> [VirtReg; 2] {
    let places = initial.map(|value| b.spill(value));
    b.repeat_times(b.type_of(initial[0]).lane_bits(), |b| {
        let state = places.map(|(address, memory)| b.load(address, memory));
        for (value, (address, memory)) in round(b, state).into_iter().zip(places) {
            b.store(value, address, memory);
        }
    });
    places.map(|(address, memory)| b.load(address, memory))
}

fn multiply(b: &mut Builder, [x, y]: [VirtReg; 2]) -> VirtReg {
    let zero = b.constant(b.type_of(x), 0);
    for_each_bit(b, [zero, y], |b, [product, rest]| {
        let (doubled, bit) = (b.shl(product, 1), b.sign_fill(rest));
        let addend = b.and(x, bit);
        [b.add(doubled, addend), b.shl(rest, 1)]
    })[0]
}

/// The quotient and the remainder. The dividend's bits leave at the top of the first as the
/// quotient's enter at the bottom.
fn divide(b: &mut Builder, [dividend, divisor]: [VirtReg; 2]) -> [VirtReg; 2] {
    let ty = b.type_of(dividend);
    let zero = b.constant(ty, 0);
    for_each_bit(b, [dividend, zero], |b, [quotient, remainder]| {
        let remainder = b.ternary(G_FSHL, remainder, quotient, 1);
        let fits = b.icmp(IntPredicate::Uge, remainder, divisor);
        let (reduced, shifted, bit) =
            (b.sub(remainder, divisor), b.shl(quotient, 1), b.zext(ty, fits));
        [b.or(shifted, bit), b.select(fits, reduced, remainder)]
    })
}
