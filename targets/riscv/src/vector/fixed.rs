//! What only fixed vectors have, in terms of the operations that scalable ones use.

use lanewright_isel::legalize::{Legality, MaskedAccess};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, Type, VirtReg};
use smallvec::smallvec;

use super::setting::widest_element;
use crate::feature;

pub(super) fn add_rules(rules: &mut Legality, features: Features, fixed: &[Type]) {
    let (masks, data): (Vec<Type>, Vec<Type>) = fixed.iter().partition(|ty| ty.lane_bits() == 1);
    rules.of([G_MERGE_VALUES, G_UNMERGE_VALUES, G_SHUFFLE_VECTOR]).custom_for(fixed);
    rules.of([G_SPLAT_VECTOR, G_BUILD_VECTOR, G_INSERT_VECTOR_ELT]).custom_for(&masks);
    rules.of([G_EXTRACT_VECTOR_ELT]).custom_if(move |_, vector| masks.contains(&vector));
    rules.of([G_MASKED_LOAD, G_MASKED_STORE]).custom_for(&data);
    if features.has(feature::ZVE64X) {
        rules.of([G_GATHER, G_SCATTER]).custom_for(&data);
    }
    // A vector that is no wider than an element moves to and from a general register as one.
    for &ty in fixed.iter().filter(|ty| (8..=widest_element(features)).contains(&ty.min_bits())) {
        let whole = Type::int(ty.min_bits());
        rules.of([G_BITCAST]).legal_for_pairs(&[ty], &[whole]).legal_for_pairs(&[whole], &[ty]);
    }
}

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<Results> {
    let as_bytes = |b: &mut Builder, mask| b.anyext(b.type_of(mask).with_element(Type::I8), mask);
    let bytes = match op.opcode {
        G_MERGE_VALUES => return Some(smallvec![b.join_by_slide(op.a, op.take())]),
        G_UNMERGE_VALUES => return Some(b.split_by_slide(op.inputs[0]).into()),
        G_SHUFFLE_VECTOR if op.a != op.b => return None,
        G_SHUFFLE_VECTOR if op.a.lane_bits() > 1 => return Some(smallvec![shuffle(b, op)]),
        G_SHUFFLE_VECTOR => {
            let [x, y] = op.take().map(|mask| as_bytes(b, mask));
            b.shuffle(x, y, op.immediates())
        }
        G_SPLAT_VECTOR => {
            let lane = as_bytes(b, op.inputs[0]);
            b.splat(op.a.with_element(Type::I8), lane)
        }
        G_BUILD_VECTOR => {
            b.build_lanes(op.a.count().min, |b, lane| as_bytes(b, op.inputs[lane as usize]))
        }
        G_INSERT_VECTOR_ELT => {
            let [vector, lane] = op.take().map(|mask| as_bytes(b, mask));
            b.value(op.opcode, b.type_of(vector), [vector.into(), lane.into(), op.inputs[2].into()])
        }
        G_EXTRACT_VECTOR_ELT => {
            let vector = as_bytes(b, op.inputs[0]);
            b.value(op.opcode, Type::I8, [vector.into(), op.inputs[1].into()])
        }
        _ => return Some(masked_access(b, MaskedAccess::of(op))),
    };
    Some(smallvec![b.trunc(op.a, bytes)])
}

fn masked_access(b: &mut Builder, access: MaskedAccess) -> Results {
    let loaded = access.emit_with_length(b).map(|loaded| match b.is_undefined(access.data) {
        true => loaded,
        false => b.select(access.mask, loaded, access.data),
    });
    loaded.into_iter().collect()
}

/// Moves the lanes of each source into place, and merges the two.
fn shuffle(b: &mut Builder, op: &Op) -> VirtReg {
    let count = op.a.count().min as i32;
    let lanes: Vec<i32> = op.immediates().collect();
    let moved = [0, 1].map(|side| {
        let own = |&lane: &i32| (lane >= 0 && lane / count == side).then_some(lane % count);
        let source = Some(op.inputs[side as usize]).filter(|&source| !b.is_undefined(source))?;
        permute(b, source, &lanes.iter().map(own).collect::<Vec<_>>())
    });
    match moved {
        [Some(first), Some(second)] => {
            let from_second = b.build_lanes(count as u32, |b, lane| {
                b.constant(Type::I1, (lanes[lane as usize] >= count).into())
            });
            b.select(from_second, second, first)
        }
        [first, second] => first.or(second).unwrap_or_else(|| b.undefined(op.a)),
    }
}

/// `None` if no lane is wanted.
fn permute(b: &mut Builder, source: VirtReg, lanes: &[Option<i32>]) -> Option<VirtReg> {
    let ty = b.type_of(source);
    let mut distances = lanes.iter().zip(0..).filter_map(|(from, to)| Some((*from)? - to));
    let distance = distances.next()?;
    if distances.all(|other| other == distance) {
        let amount = b.index(distance.abs().into());
        if distance >= 0 {
            return Some(b.slide_down(source, amount));
        }
        let (below, end) = (b.undefined(ty), b.whole_length());
        return Some(b.slide_up(below, source, [amount, end]));
    }
    let index = ty.element().as_int();
    let indices = b.build_lanes(ty.count().min, |b, lane| {
        b.constant(index, lanes[lane as usize].unwrap_or(0).into())
    });
    Some(b.value(G_PERMUTE, ty, [source.into(), indices.into()]))
}
