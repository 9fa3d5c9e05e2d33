//! Operations that are not lane-wise, on scalable vectors or with an explicit length.
//!
//! Nothing here counts lanes at compile time. A widened operation gets the length of the original,
//! so padding is never stored or reduced. A halved one shares its length between the halves. Lanes
//! that would have to cross between halves go through the stack.

use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Opcode, Type, Unsupported, VirtReg};
use lanewright_support::{ByteSize, ElementCount};
use smallvec::{SmallVec, smallvec};

use super::{Action, TypeStep};
use crate::{Active, Builder, Op, Result, Results};

type Inputs = SmallVec<[VirtReg; 4]>;

#[inline]
pub(super) fn concerns(op: &Op) -> bool {
    op.opcode.is_length_agnostic()
        || (op.a.is_scalable() || op.b.is_scalable())
            && !op.opcode.is_lanewise()
            && !op.opcode.is_masked_access()
            && op.opcode != G_IMPLICIT_DEF
}

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let legality = b.context.legality;
    let ty = if op.a.is_vector() { op.a } else { op.b };
    if !ty.is_vector() {
        return Ok((op.opcode == G_VECTOR_LENGTH).then(|| vector_length(b, op)));
    } else if op.opcode == G_BITCAST && op.a.count() == op.b.count() {
        return super::vector::rewrite(b, op);
    } else if op.memory.ordering.is_atomic() {
        return Ok(None);
    }
    let mut steps = SmallVec::<[TypeStep; 2]>::new();
    for ty in [op.a, op.b].into_iter().filter(|ty| ty.is_vector()) {
        steps.push(legality.step(ty)?);
    }
    let moves_lanes = op.memory.ty == Type::NONE
        && !matches!(
            op.opcode,
            G_BITCAST | G_COUNT_ACTIVE | G_FIRST_ACTIVE | G_LANE_MASK | G_REVERSE
        );

    Ok(match (op.opcode, steps[0]) {
        (G_INTERLEAVE, _) if is_unused(b, op.outputs[0]) => Some(smallvec![b.undefined(op.a)]),
        (_, TypeStep::Promote(wide)) if moves_lanes => Some(in_lanes_of(b, op, wide.element())),
        _ if steps
            .iter()
            .any(|step| matches!(step, TypeStep::Promote(_) | TypeStep::Scalarize)) =>
        {
            None
        }
        _ if moves_lanes && ty.element() == Type::I1 => Some(in_lanes_of(b, op, Type::I8)),

        (G_LOAD | G_STORE, _) => {
            let opcode = if op.opcode == G_LOAD { G_VP_LOAD } else { G_VP_STORE };
            let all = b.all_lanes(ty);
            Some(b.access_lanes(opcode, ty, &op.inputs, all, op.memory))
        }
        (G_BITCAST, TypeStep::Halve) if steps[1] == TypeStep::Halve => {
            Some(super::vector::halve(b, op))
        }
        (G_BITCAST, _) => {
            let (address, memory) = b.spill_vector(op.inputs[0], ByteSize::ZERO);
            Some(smallvec![b.load_part(op.a, address, 0, memory)])
        }
        (G_INTERLEAVE, _) => interleave(b, op),
        (G_MERGE_VALUES, _) => Some(smallvec![b.join_by_slide(op.a, op.take())]),
        (G_UNMERGE_VALUES, _) => Some(b.split_by_slide(op.inputs[0]).into()),
        (G_RESIZE_VECTOR, _) => None,
        (_, TypeStep::Widen(long)) => Some(widen(b, op, ty.count(), long.count())),
        _ if steps.contains(&TypeStep::Halve)
            || legality.action(op.opcode, op.a, op.b) == Some(Action::Halve) =>
        {
            halve(b, op, ty)
        }
        _ => lower(b, op, ty)?,
    })
}

/// For an operation on register types that the target has no instruction for.
fn lower(b: &mut Builder, op: &Op, ty: Type) -> Result<Option<Results>> {
    let [ref inputs @ .., mask, length] = op.inputs[..] else { return Ok(None) };
    let active = Active { mask, length };
    Ok(match (op.opcode, op.opcode.segment_fields()) {
        _ if !ty.is_scalable() => None,
        (G_VP_STRIDED_LOAD | G_VP_STRIDED_STORE, _) => {
            let (mut inputs, lanes) = (Inputs::from(inputs), ty.with_element(b.index_type()));
            let stride = inputs.last_mut().expect("a stride");
            let (steps, strides) = (b.value(G_STEP_VECTOR, lanes, []), b.splat(lanes, *stride));
            *stride = b.mul(steps, strides);
            let opcode = if op.outputs.is_empty() { G_VP_SCATTER } else { G_VP_GATHER };
            Some(b.access_lanes(opcode, ty, &inputs, active, op.memory))
        }
        (_, Some(fields)) => Some(match b.context.legality.widest_vector(ty) {
            Some(long) if b.context.legality.ends_legal(op.opcode, long) => {
                widen(b, op, ty.count(), long.count())
            }
            _ => by_fields(b, op, fields, inputs, active),
        }),
        (opcode, _) => {
            // `llvm.vector.reduce.fminimum` and its like rely on minus zero being below zero.
            let step = match opcode.reduction_step() {
                Some(G_FMINNUM) => G_FMINIMUMNUM,
                Some(G_FMAXNUM) => G_FMAXIMUMNUM,
                Some(step) => step,
                None => return Ok(None),
            };
            Some(smallvec![b.reduce_in_a_loop(step, op.take(), active)?])
        }
    })
}

/// An access to segments as a strided one for each field.
fn by_fields(
    b: &mut Builder,
    op: &Op,
    fields: usize,
    inputs: &[VirtReg],
    active: Active,
) -> Results {
    let (size, (&base, stored)) =
        (op.a.element().store_size().fixed, inputs.split_last().expect("an address"));
    let opcode = if stored.is_empty() { G_VP_STRIDED_LOAD } else { G_VP_STRIDED_STORE };
    let access = |field: usize| {
        let place = [b.offset(base, size * field as i64), b.index(size * fields as i64)];
        let inputs: Inputs = stored.get(field).copied().into_iter().chain(place).collect();
        b.access_lanes(opcode, op.a, &inputs, active, op.memory)
    };
    (0..fields).flat_map(access).collect()
}

pub(super) fn vscale(b: &mut Builder, op: &Op) -> Result<Results> {
    if !b.context.legality.supports(G_VSCALE_TIMES, b.index_type()) {
        return Err(Unsupported::new("llvm.vscale without scalable vectors"));
    }
    let vscale = b.lane_count(ElementCount::scalable(1));
    Ok(smallvec![b.fit(G_ZEXT, op.a, vscale)])
}

/// The plain answer, which a target's own need not be.
fn vector_length(b: &mut Builder, op: &Op) -> Results {
    let most = b.lane_count(ElementCount::scalable(op.operands[2].small_imm() as u32));
    smallvec![b.binary(G_UMIN, op.inputs[0], most)]
}

/// The selector drops dead code, but not the stores that a rewrite of it would leave.
fn is_unused(b: &Builder, value: VirtReg) -> bool {
    !b.function.operands.iter().any(|operand| operand.as_use() == Some(value))
}

fn interleave(b: &mut Builder, op: &Op) -> Option<Results> {
    let opcode = Opcode::segment_store(op.inputs.len())?;
    let ((address, memory), all) = (b.vector_temporary(op.a, ByteSize::ZERO), b.all_lanes(op.b));
    b.access_lanes(opcode, op.b, &[&op.inputs[..], &[address]].concat(), all, memory);
    Some(smallvec![b.load(address, memory)])
}

/// Does `op` on wider integers.
fn in_lanes_of(b: &mut Builder, op: &Op, lane: Type) -> Results {
    let extension = match op.opcode {
        G_REDUCE_SMIN | G_REDUCE_SMAX => G_SEXT,
        G_REDUCE_UMIN | G_REDUCE_UMAX => G_ZEXT,
        _ => G_ANYEXT,
    };
    let data = match op.opcode {
        G_INTERLEAVE => op.inputs.len(),
        G_EXTRACT_VECTOR_ELT | G_SLIDE_DOWN | G_PERMUTE | G_COMPRESS => 1,
        _ => 2,
    };
    let mut inputs = op.inputs.clone();
    for input in inputs.iter_mut().take(data) {
        *input = b.cast(extension, b.type_of(*input).with_element(lane), *input);
    }

    let results = b.repeat(op, &inputs, |ty| ty.with_element(lane));
    results.into_iter().map(|result| b.trunc(op.a, result)).collect()
}

fn widen(b: &mut Builder, op: &Op, own: ElementCount, long: ElementCount) -> Results {
    let resize = |b: &mut Builder, count, value| {
        if b.type_of(value).is_vector() { b.resize(count, value) } else { value }
    };
    let mut inputs: Inputs = op.inputs.iter().map(|&input| resize(b, long, input)).collect();
    if let Some(length) = inputs.last_mut().filter(|_| op.opcode.has_length()) {
        *length = b.counted(*length, own);
    }
    let results = b.repeat(op, &inputs, |ty| if ty.is_vector() { ty.with_count(long) } else { ty });
    results.into_iter().map(|result| resize(b, own, result)).collect()
}

fn halve(b: &mut Builder, op: &Op, ty: Type) -> Option<Results> {
    match op.opcode {
        G_SLIDE_UP | G_SLIDE_DOWN | G_INSERT_VECTOR_ELT | G_EXTRACT_VECTOR_ELT => {
            return Some(smallvec![through_memory(b, op, ty)]);
        }
        G_PERMUTE | G_COUNT_BEFORE => return None,
        _ => {}
    }
    let half = ty.halved();
    let unmerge =
        |&input: &VirtReg| if b.type_of(input).is_vector() { b.unmerge(input) } else { [input; 2] };
    let (mut low, mut high): (Inputs, Inputs) =
        op.inputs.iter().map(unmerge).map(|[low, high]| (low, high)).unzip();
    let (lanes, last) = (b.lane_count(half.count()), op.inputs.len().saturating_sub(1));
    if op.opcode.has_length() && !b.is_whole_length(low[last]) {
        low[last] = b.binary(G_UMIN, low[last], lanes);
        high[last] = b.sub(high[last], low[last]);
    }
    if op.memory.ty != Type::NONE && !matches!(op.opcode, G_VP_GATHER | G_VP_SCATTER) {
        let address = op.inputs.iter().position(|&input| !b.type_of(input).is_vector())?;
        let bytes = match op.opcode {
            G_VP_STRIDED_LOAD | G_VP_STRIDED_STORE => b.mul(lanes, op.inputs[address + 1]),
            _ => {
                let vectors = (op.outputs.len() + address) as u32;
                b.lane_count(half.count().with_min(half.min_bits() / 8 * vectors))
            }
        };
        high[address] = b.ptr_add(high[address], bytes);
    }

    match op.opcode {
        G_LANE_MASK => high[0] = b.binary(G_UADDSAT, high[0], lanes),
        G_REVERSE => std::mem::swap(&mut low, &mut high),
        _ => {}
    }

    let result_type = |ty: Type| if ty.is_vector() { ty.halved() } else { ty };
    let first = b.repeat(op, &low, result_type);
    if op.opcode.is_reduction() {
        high[0] = first[0];
    }
    let second = b.repeat(op, &high, result_type);
    let result = match op.opcode {
        _ if op.opcode.is_reduction() => second[0],
        G_COUNT_ACTIVE => b.add(first[0], second[0]),
        G_FIRST_ACTIVE => {
            let (none, beyond) = (b.sign_fill(second[0]), b.add(second[0], lanes));
            let (beyond, found) = (b.or(beyond, none), b.icmp(IntPredicate::Sge, first[0], 0));
            b.select(found, first[0], beyond)
        }
        G_STEP_VECTOR => {
            let start = b.fit(G_ZEXT, ty.element(), lanes);
            let start = b.splat(half, start);
            let upper = b.add(first[0], start);
            b.merge(first[0], upper)
        }
        G_COMPRESS => {
            let active = b.lanes_under(low[1]);
            let span = [b.inspect_lanes(G_COUNT_ACTIVE, active), active.length];
            let packed = b.resize(ty.count(), first[0]);
            b.slide_up(packed, second[0], span)
        }
        _ => return Some(first.into_iter().zip(second).map(|(x, y)| b.merge(x, y)).collect()),
    };
    Some(smallvec![result])
}

/// A position out of range gives poison, not undefined behaviour, so it must stay inside the copy.
fn through_memory(b: &mut Builder, op: &Op, ty: Type) -> VirtReg {
    let extra = if op.opcode == G_SLIDE_DOWN { ty.store_size() } else { ByteSize::ZERO };
    let (base, whole) = b.spill_vector(op.inputs[0], extra);
    let lanes = b.lane_count(ty.count());
    let position =
        op.inputs[if matches!(op.opcode, G_SLIDE_UP | G_INSERT_VECTOR_ELT) { 2 } else { 1 }];
    let limit = if op.opcode.is_length_agnostic() { lanes } else { b.sub(lanes, 1) };
    let position = b.binary(G_UMIN, position, limit);
    let address = b.lane_address(base, ty, position);
    match op.opcode {
        G_SLIDE_DOWN | G_EXTRACT_VECTOR_ELT => return b.load_part(op.a, address, 0, whole),
        G_INSERT_VECTOR_ELT => b.store_part(op.inputs[1], address, 0, whole),
        _ => {
            let end = b.binary(G_UMIN, op.inputs[3], lanes);
            let active = Active { length: b.binary(G_USUBSAT, end, position), ..b.all_lanes(ty) };
            b.access_lanes(G_VP_STORE, ty, &[op.inputs[1], address], active, whole);
        }
    }
    b.load(base, whole)
}
