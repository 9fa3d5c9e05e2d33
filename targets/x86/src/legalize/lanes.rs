//! Moving scalars into and out of vectors.
//!
//! Only the first lane of 32 or 64 bits can be reached directly, and any lane of 16.

use lanewright_isel::{Builder, Op};
use lanewright_mir::{Operand, VirtReg};

use super::{I8, I16, I32, V4I32, V8I16};
use crate::inst::{PEXTRWRRI, PINSRWRRI};

fn constant_lane(b: &Builder, index: VirtReg, count: u32) -> Option<u32> {
    u32::try_from(b.function.constant_value(index)?).ok().filter(|&lane| lane < count)
}

pub(super) fn extract(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let [vector, index] = op.take();
    let count = op.b.count().min;
    let lane = constant_lane(b, index, count)?;
    Some(match op.a.lane_bits() {
        8 => {
            let words = b.bitcast(V8I16, vector);
            let word = b.extract(words, lane / 2);
            let byte = b.lshr(word, lane % 2 * 8);
            b.trunc(I8, byte)
        }
        16 => {
            let word = b.value(PEXTRWRRI, I16, [vector.into(), Operand::imm(lane as i32)]);
            b.bitcast(op.a, word)
        }
        _ if lane == 0 => op.outputs[0],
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
    Some(match op.b.lane_bits() {
        8 | 16 if starts => {
            let bits = b.as_int(element);
            let wide = b.anyext(I32, bits);
            let seeded = b.first_lane(V4I32, wide);
            b.bitcast(op.a, seeded)
        }
        8 => {
            let words = b.bitcast(V8I16, vector);
            let (old, new) = (b.extract(words, lane / 2), b.zext(I16, element));
            let (kept, new) = (b.and(old, 0xff00 >> (lane % 2 * 8)), b.shl(new, lane % 2 * 8));
            let word = b.or(kept, new);
            let words = b.insert(words, word, lane / 2);
            b.bitcast(op.a, words)
        }
        16 => {
            let word = b.as_int(element);
            b.value(PINSRWRRI, op.a, [vector.into(), word.into(), Operand::imm(lane as i32)])
        }
        _ if starts => op.outputs[0],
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

/// Bytes are paired into words, and wide lanes are interleaved. Words are inserted one by one.
pub(super) fn build(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    match op.b.lane_bits() {
        8 => {
            let words = b.build_lanes(8, |b, word| {
                let [low, high] = [0, 1].map(|byte| op.inputs[word as usize * 2 + byte]);
                if b.is_undefined(high) { b.anyext(I16, low) } else { b.merge(low, high) }
            });
            Some(b.bitcast(op.a, words))
        }
        16 => None,
        _ => {
            let count = op.inputs.len() as i32;
            let seed = |&lane: &VirtReg| {
                if b.is_undefined(lane) { b.undefined(op.a) } else { b.first_lane(op.a, lane) }
            };
            let mut vectors: Vec<VirtReg> = op.inputs.iter().map(seed).collect();
            while vectors.len() > 1 {
                let filled = count / vectors.len() as i32;
                let lane = |to: i32| {
                    if to < filled {
                        to
                    } else if to < filled * 2 {
                        count + to - filled
                    } else {
                        -1
                    }
                };
                vectors = vectors
                    .chunks(2)
                    .map(|pair| b.shuffle(pair[0], pair[1], (0..count).map(lane)))
                    .collect();
            }
            Some(vectors[0])
        }
    }
}
