//! Operations that move lanes: building, inserting, extracting and shuffling.

use lanewright_mir::opcode::*;
use lanewright_mir::{MemAccess, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::smallvec;

use super::TypeStep;
use super::shuffle::gather;
use crate::{Builder, Op, Result, Results};

/// For a vector that no register holds and whose lanes need no promotion.
pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let vector = if op.opcode == G_EXTRACT_VECTOR_ELT { op.b } else { op.a };
    let step = b.context.legality.step(vector)?;
    let lane = op.inputs.last().and_then(|&index| b.function.constant_value(index));
    let lane =
        lane.and_then(|lane| u32::try_from(lane).ok()).filter(|&lane| lane < vector.count().min);
    let half = vector.count().min / 2;
    let result = match (op.opcode, step, lane) {
        (G_SHUFFLE_VECTOR, ..) => {
            return Ok(shuffle_by_registers(b, op).or_else(|| by_lanes(b, op)));
        }
        (G_SPLAT_VECTOR, TypeStep::Widen(long), _) => {
            let long = b.splat(long, op.inputs[0]);
            b.resize(vector.count(), long)
        }
        (G_SPLAT_VECTOR, TypeStep::Halve, _) => {
            let half = b.splat(vector.halved(), op.inputs[0]);
            b.merge(half, half)
        }
        (G_BUILD_VECTOR, TypeStep::Widen(long), _) => {
            let undefined = b.undefined(op.b);
            let lane =
                |_: &mut Builder, lane: u32| *op.inputs.get(lane as usize).unwrap_or(&undefined);
            let long = b.build_lanes(long.count().min, lane);
            b.resize(vector.count(), long)
        }
        (G_BUILD_VECTOR, TypeStep::Halve, _) => {
            let (low, high) = op.inputs.split_at(half as usize);
            let (low, high) = (b.build_vector(low), b.build_vector(high));
            b.merge(low, high)
        }
        (G_EXTRACT_VECTOR_ELT, TypeStep::Widen(long), Some(lane)) => {
            let long = b.resize(long.count(), op.inputs[0]);
            b.extract(long, lane)
        }
        (G_INSERT_VECTOR_ELT, TypeStep::Scalarize, _) => b.build_vector(&[op.inputs[1]]),
        (G_INSERT_VECTOR_ELT, TypeStep::Widen(long), Some(lane)) => {
            let long = b.resize(long.count(), op.inputs[0]);
            let long = b.insert(long, op.inputs[1], lane);
            b.resize(vector.count(), long)
        }
        (G_INSERT_VECTOR_ELT, TypeStep::Halve, Some(lane)) if !vector.is_scalable() => {
            let mut halves = b.unmerge(op.inputs[0]);
            let changed = &mut halves[(lane / half) as usize];
            *changed = b.insert(*changed, op.inputs[1], lane % half);
            b.merge(halves[0], halves[1])
        }
        _ => return Ok(by_lanes(b, op)),
    };
    Ok(Some(smallvec![result]))
}

/// The last resort, for fixed vectors: shuffles, single lanes, or the stack.
pub(super) fn by_lanes(b: &mut Builder, op: &Op) -> Option<Results> {
    let count = op.a.count().fixed().filter(|_| !op.b.is_scalable())?;
    let (first, lanes) = (op.inputs[0], count as i32);
    let result = match op.opcode {
        G_MERGE_VALUES => b.shuffle(first, op.inputs[1], 0..lanes),
        G_UNMERGE_VALUES => {
            return Some(smallvec![
                b.resize(op.a.count(), first),
                b.permute(first, lanes..lanes * 2)
            ]);
        }
        G_SPLAT_VECTOR if count > 1 => {
            let seed = b.first_lane(op.a, first);
            b.permute(seed, (0..lanes).map(|_| 0))
        }
        G_SPLAT_VECTOR => b.build_vector(&[first]),
        G_BUILD_VECTOR => {
            let mut vector = b.undefined(op.a);
            for (&element, lane) in op.inputs.iter().zip(0..) {
                if !b.is_undefined(element) {
                    vector = b.insert(vector, element, lane);
                }
            }
            vector
        }
        G_SHUFFLE_VECTOR => {
            b.remark(op.opcode, op.a, "no sequence of instructions is known for this mask");
            let (width, mut mask) = (op.b.count().min, op.immediates());
            b.build_lanes(count, |b, _| {
                match mask.next().and_then(|lane| u32::try_from(lane).ok()) {
                    Some(lane) => b.extract(op.inputs[(lane / width) as usize], lane % width),
                    None => b.undefined(op.a.element()),
                }
            })
        }
        // The lanes of a mask have no addresses, so they become bytes first.
        G_EXTRACT_VECTOR_ELT if op.b.lane_bits() == 1 => {
            let bytes = b.zext(op.b.with_element(Type::I8), first);
            let byte = b.value(op.opcode, Type::I8, [bytes.into(), op.inputs[1].into()]);
            b.trunc(op.a, byte)
        }
        G_INSERT_VECTOR_ELT if op.a.lane_bits() == 1 => {
            let ty = op.a.with_element(Type::I8);
            let (bytes, byte) = (b.zext(ty, first), b.zext(Type::I8, op.inputs[1]));
            let bytes = b.value(op.opcode, ty, [bytes.into(), byte.into(), op.inputs[2].into()]);
            b.trunc(op.a, bytes)
        }
        G_EXTRACT_VECTOR_ELT => {
            let (_, _, lane, memory) = spill_for_lane(b, first, op.inputs[1]);
            b.load(lane, memory)
        }
        G_INSERT_VECTOR_ELT => {
            let (address, whole, lane, memory) = spill_for_lane(b, first, op.inputs[2]);
            b.store(op.inputs[1], lane, memory);
            b.load_part(op.a, address, 0, whole)
        }
        _ => return None,
    };
    Some(smallvec![result])
}

/// Stores `vector`, and gives its address and access and then those of the lane `index`. An index
/// out of range gives poison, not undefined behaviour, so it must stay inside the copy.
fn spill_for_lane(
    b: &mut Builder,
    vector: VirtReg,
    index: VirtReg,
) -> (VirtReg, MemAccess, VirtReg, MemAccess) {
    let ty = b.type_of(vector);
    let (lanes, stride) = (ty.count().min.next_power_of_two(), ty.lane_bits() / 8);
    let padded = b.resize(ElementCount::of(lanes), vector);
    let (address, whole) = b.spill(padded);
    let index = b.and(index, lanes - 1);
    let offset = match stride.is_power_of_two() {
        true => b.shl(index, stride.ilog2()),
        false => b.mul(index, stride),
    };
    (address, whole, b.ptr_add(address, offset), whole.part(ty.element(), stride.into()))
}

/// Builds each register of the result from the registers of the sources that it draws on.
fn shuffle_by_registers(b: &mut Builder, op: &Op) -> Option<Results> {
    let (count, source_count) = (op.a.count().fixed()?, op.b.count().fixed()?);
    let longest = op.a.with_count(ElementCount::of(count.max(source_count).max(2)));
    let register = b.context.legality.registers(longest).ok()?.0;
    let width = Some(register.count().min).filter(|_| register.is_vector())?;

    let mut pieces = Vec::new();
    for source in op.take::<2>() {
        let padded =
            b.resize(ElementCount::of(source_count.next_power_of_two().max(width)), source);
        cut(b, padded, register, &mut pieces);
    }
    let (first_end, second_start) = (source_count as i32, pieces.len() as i32 / 2 * width as i32);
    let locate = |lane: i32| match lane {
        _ if lane < 0 || b.is_undefined(op.inputs[(lane / first_end) as usize]) => -1,
        _ if lane < first_end => lane,
        _ => lane - first_end + second_start,
    };
    let mut mask: Vec<i32> = op.immediates().map(locate).collect();
    mask.resize(count.next_power_of_two().max(width) as usize, -1);

    let parts: Vec<VirtReg> =
        mask.chunks(width as usize).map(|mask| gather(b, &pieces, mask)).collect();
    let whole = b.merge_all(parts);
    Some(smallvec![b.resize(op.a.count(), whole)])
}

fn cut(b: &mut Builder, vector: VirtReg, register: Type, pieces: &mut Vec<VirtReg>) {
    if b.type_of(vector) == register {
        return pieces.push(vector);
    }
    b.unmerge(vector).into_iter().for_each(|half| cut(b, half, register, pieces));
}
