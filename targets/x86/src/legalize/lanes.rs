//! Moving scalars and halves into and out of vectors.
//!
//! Only the low 128 bits of a register can be reached by lane. There, SSE2 reaches the first lane
//! of 32 or 64 bits and any lane of 16, and SSE4.1 any lane at all.

use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::{Operand, VirtReg};

use super::{F32, I1, I8, I16, I32, I64, filling};
use crate::feature::SSE4_1;
use crate::inst::*;

fn constant_lane(b: &Builder, index: VirtReg, count: u32) -> Option<u32> {
    u32::try_from(b.function.constant_value(index)?).ok().filter(|&lane| lane < count)
}

pub(super) fn halves(b: &mut Builder, op: &Op) -> Results {
    let (row, position) = match op.b.min_bits() {
        512 => (VEXTRACTF64X4RRI_Z, 1),
        256 => (VEXTRACTF128RRI_Y, 1),
        _ => (KSHIFTRQRI, op.a.count().min as i32),
    };
    [
        b.resize(op.a.count(), op.inputs[0]),
        b.value(row, op.a, [op.inputs[0].into(), Operand::imm(position)]),
    ]
    .into()
}

pub(super) fn splat_mask(b: &mut Builder, op: &Op) -> VirtReg {
    let bits = b.sext(I64, op.inputs[0]);
    let mask = b.bitcast(I1.times(64), bits);
    b.resize(op.a.count(), mask)
}

pub(super) fn extract(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [vector, index] = op.take();
    let count = op.b.count().min;
    if op.a == I1 {
        let mask = b.resize(I1.times(64).count(), vector);
        let bits = b.bitcast(I64, mask);
        let shifted = b.lshr(bits, index);
        return Some(b.trunc(I1, shifted));
    }
    let lane = constant_lane(b, index, count)?;
    let by =
        |b: &mut Builder, row, ty| b.value(row, ty, [vector.into(), Operand::imm(lane as i32)]);
    Some(match (op.a.lane_bits(), b.has(SSE4_1) && !op.a.is_float()) {
        _ if op.b.min_bits() > 128 => {
            let half = b.unmerge(vector)[(lane * 2 / count) as usize];
            b.extract(half, lane % (count / 2))
        }
        (32 | 64, _) if lane == 0 => op.outputs[0],
        (8, true) => by(b, PEXTRBRRI, op.a),
        (32, true) => by(b, PEXTRDRRI, op.a),
        (64, true) => by(b, PEXTRQRRI, op.a),
        (8, _) => {
            let words = b.bitcast(filling(op.b, I16), vector);
            let word = b.extract(words, lane / 2);
            let byte = b.lshr(word, lane % 2 * 8);
            b.trunc(I8, byte)
        }
        (16, _) => {
            let word = by(b, PEXTRWRRI, I16);
            b.bitcast(op.a, word)
        }
        _ => {
            let moved =
                b.permute(vector, (0..count).map(|to| if to == 0 { lane as i32 } else { -1 }));
            b.extract(moved, 0)
        }
    })
}

pub(super) fn insert(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [vector, element, index] = op.take();
    let count = op.a.count().min;
    let lane = constant_lane(b, index, count)?;
    let starts = lane == 0 && b.is_undefined(vector);
    let by = |b: &mut Builder, row, element: VirtReg, at: u32| {
        b.value(row, op.a, [vector.into(), element.into(), Operand::imm(at as i32)])
    };
    Some(match (op.b.lane_bits(), b.has(SSE4_1)) {
        _ if op.a.min_bits() > 128 => {
            let mut halves = b.unmerge(vector);
            let half = &mut halves[(lane * 2 / count) as usize];
            *half = b.insert(*half, element, lane % (count / 2));
            if starts { b.resize(op.a.count(), halves[0]) } else { b.merge(halves[0], halves[1]) }
        }
        (32 | 64, _) if starts => op.outputs[0],
        _ if starts => {
            let bits = b.as_int(element);
            let wide = b.anyext(I32, bits);
            let seeded = b.first_lane(I32.times(4), wide);
            b.bitcast(op.a, seeded)
        }
        (16, _) => {
            let word = b.as_int(element);
            by(b, PINSRWRRI, word, lane)
        }
        (_, true) if op.b == F32 => by(b, INSERTPSRRI, element, lane << 4),
        (bits, true) if !op.b.is_float() => {
            let row = match bits {
                8 => PINSRBRRI,
                32 => PINSRDRRI,
                _ => PINSRQRRI,
            };
            by(b, row, element, lane)
        }
        (8, _) => {
            let words = b.bitcast(filling(op.a, I16), vector);
            let (old, new) = (b.extract(words, lane / 2), b.zext(I16, element));
            let (kept, new) = (b.and(old, 0xff00 >> (lane % 2 * 8)), b.shl(new, lane % 2 * 8));
            let word = b.or(kept, new);
            let words = b.insert(words, word, lane / 2);
            b.bitcast(op.a, words)
        }
        _ => {
            let seeded = b.first_lane(op.a, element);
            b.shuffle(
                vector,
                seeded,
                (0..count).map(|to| if to == lane { count } else { to } as i32),
            )
        }
    })
}

/// Before SSE4.1, bytes are paired into words and wide lanes are interleaved. `None` has the lanes
/// inserted one by one.
pub(super) fn build(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let ty = op.a;
    if ty.min_bits() > 128 {
        let (low, high) = op.inputs.split_at(op.inputs.len() / 2);
        let (low, high) = (b.build_vector(low), b.build_vector(high));
        return Some(if b.is_undefined(high) {
            b.resize(ty.count(), low)
        } else {
            b.merge(low, high)
        });
    } else if b.has(SSE4_1) || op.b.lane_bits() == 16 {
        return None;
    } else if op.b == I8 {
        let words = b.build_lanes(8, |b, word| {
            let [low, high] = [0, 1].map(|byte| op.inputs[word as usize * 2 + byte]);
            if b.is_undefined(high) { b.anyext(I16, low) } else { b.merge(low, high) }
        });
        return Some(b.bitcast(ty, words));
    }
    let count = op.inputs.len() as i32;
    let seed = |&lane: &VirtReg| {
        if b.is_undefined(lane) { b.undefined(ty) } else { b.first_lane(ty, lane) }
    };
    let mut vectors: Vec<VirtReg> = op.inputs.iter().map(seed).collect();
    while vectors.len() > 1 {
        let filled = count / vectors.len() as i32;
        let lane = |to: i32| match to / filled {
            0 => to,
            1 => count + to - filled,
            _ => -1,
        };
        vectors = vectors
            .chunks(2)
            .map(|pair| b.shuffle(pair[0], pair[1], (0..count).map(lane)))
            .collect();
    }
    Some(vectors[0])
}
