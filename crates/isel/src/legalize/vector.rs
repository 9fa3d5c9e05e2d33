//! Lane-wise operations on vectors that no register holds: widen, halve or scalarize them.
//!
//! Widening and halving go through `ElementCount`, so a scalable vector stays scalable. Padding
//! lanes are never computed one by one, so they cannot trap.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, IntPredicate, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::{SmallVec, smallvec};

use super::{Action, TypeStep, lanes, lower, promote};
use crate::{Builder, Op, Result, Results};

pub(super) const NO_INSTRUCTION: &str = "the target has no instruction for it on such lanes";

type Inputs = SmallVec<[VirtReg; 4]>;

pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let legality = b.context.legality;
    let mut steps = SmallVec::<[(Type, TypeStep); 2]>::new();
    for ty in [op.a, op.b].into_iter().filter(|ty| ty.is_vector()) {
        steps.push((ty, legality.step(ty)?));
    }
    if let Some((narrow, wide)) = steps.iter().rev().find_map(|&(ty, step)| match step {
        TypeStep::Promote(wide) => Some((ty, wide)),
        _ => None,
    }) {
        let results = promote::promote(b, op, narrow, wide).or_else(|| lower::lower(b, op));
        return Ok(results.or_else(|| scalarize(b, op, NO_INSTRUCTION)));
    }
    if !op.opcode.is_lanewise() && op.opcode != G_BITCAST {
        return lanes::rewrite(b, op);
    }
    let count = op.a.count();
    let has = |wanted: TypeStep| steps.iter().any(|&(_, step)| step == wanted);
    // The operand with the widest lanes fills a register first.
    let &(widest, step) = steps.iter().max_by_key(|(ty, _)| ty.lane_bits()).expect("a vector");
    Ok(if has(TypeStep::Scalarize) {
        scalarize(b, op, "")
    } else if legality.widest_vector(widest).is_none() {
        scalarize(b, op, "no vector register holds such lanes")
    } else if ends_scalarized(b, op)? {
        scalarize(b, op, NO_INSTRUCTION)
    } else if !count.min.is_power_of_two() {
        Some(widen(b, op, count.with_min(count.min.next_power_of_two())))
    } else if let Some(result) = change_lane_width(b, op) {
        Some(smallvec![result])
    } else if has(TypeStep::Halve) {
        Some(halve(b, op))
    } else if let TypeStep::Widen(long) = step {
        Some(widen(b, op, long.count()))
    } else {
        lower::lower(b, op).or_else(|| scalarize(b, op, NO_INSTRUCTION))
    })
}

/// Whether the operation would be done lane by lane once its operands are in registers, or must
/// not see padding. Scalarizing it now then spares the padding lanes.
fn ends_scalarized(b: &Builder, op: &Op) -> Result<bool> {
    let legality = b.context.legality;
    if op.b.is_vector() && op.b.lane_bits() != op.a.lane_bits() {
        return Ok(false);
    }
    let register = |ty: Type| if ty.is_vector() { Ok(legality.registers(ty)?.0) } else { Ok(ty) };
    let (a, second) = (register(op.a)?, register(op.b)?);
    let padded = matches!(legality.step(op.a)?, TypeStep::Widen(_));
    Ok(!a.is_vector()
        || match legality.action(op.opcode, a, second) {
            None | Some(Action::Scalarize | Action::Libcall) => true,
            Some(Action::Legal) => false,
            Some(_) => padded && matches!(op.opcode, G_SDIV | G_UDIV | G_SREM | G_UREM),
        })
}

/// Whether `op` must raise only its own exceptions, and its registers would have further lanes.
pub(super) fn may_raise_in_padding(b: &Builder, op: &Op) -> bool {
    let is_padded = |ty: Type| {
        let Ok((part, parts)) = b.context.legality.registers(ty) else { return false };
        let lanes = ty.count().min as usize;
        !lanes.is_power_of_two() || part.count().min as usize * parts > lanes
    };
    op.flags.contains(InstFlags::STRICT)
        && op.a.is_vector()
        && op.opcode.is_lanewise()
        && (op.a.is_float() || op.b.is_float())
        && !matches!(op.opcode, G_SELECT | G_FNEG | G_FABS | G_FCOPYSIGN | G_IS_FPCLASS | G_BITCAST)
        && [op.a, op.b].into_iter().any(|ty| ty.is_vector() && ty.lane_bits() > 1 && is_padded(ty))
}

fn widen(b: &mut Builder, op: &Op, count: ElementCount) -> Results {
    let resize = |&input: &VirtReg| {
        if b.type_of(input).is_vector() { b.resize(count, input) } else { input }
    };
    let inputs: Inputs = op.inputs.iter().map(resize).collect();
    b.flags = op.flags;
    let results = b.repeat(op, &inputs, |ty| ty.with_count(count));
    results.into_iter().map(|result| b.resize(op.a.count(), result)).collect()
}

pub(super) fn halve(b: &mut Builder, op: &Op) -> Results {
    let unmerge =
        |&input: &VirtReg| if b.type_of(input).is_vector() { b.unmerge(input) } else { [input; 2] };
    let pairs: SmallVec<[[VirtReg; 2]; 4]> = op.inputs.iter().map(unmerge).collect();
    b.flags = op.flags;
    let [low, high] = [0, 1].map(|half| {
        b.repeat(op, &pairs.iter().map(|pair| pair[half]).collect::<Inputs>(), Type::halved)
    });
    low.into_iter().zip(high).map(|(low, high)| b.merge(low, high)).collect()
}

/// Does the operation lane by lane. A scalable vector has no lanes to count, so it takes a loop.
pub(super) fn scalarize(b: &mut Builder, op: &Op, reason: &str) -> Option<Results> {
    if !op.opcode.is_lanewise() && op.opcode != G_BITCAST {
        return None;
    }
    let count = op.a.count().fixed();
    if count != Some(1) {
        b.remark(op.opcode, if op.b.lane_bits() > op.a.lane_bits() { op.b } else { op.a }, reason);
    }
    let Some(count) = count else {
        let types: SmallVec<[Type; 2]> = op.outputs.iter().map(|&out| b.type_of(out)).collect();
        return b.map_lanes(&op.inputs, &types, |b, lanes| Ok(on_lane(b, op, lanes.into()))).ok();
    };
    let mut columns: SmallVec<[Vec<VirtReg>; 2]> = smallvec![Vec::new(); op.outputs.len()];
    for lane in 0..count {
        let extract = |&input: &VirtReg| {
            if b.type_of(input).is_vector() { b.extract(input, lane) } else { input }
        };
        let inputs = op.inputs.iter().map(extract).collect();
        columns.iter_mut().zip(on_lane(b, op, inputs)).for_each(|(column, lane)| column.push(lane));
    }
    Some(columns.iter().map(|column| b.build_vector(column)).collect())
}

impl Builder<'_> {
    /// Does `op` lane by lane, for a `reason` that only the target knows.
    pub fn scalarize(&mut self, op: &Op, reason: &str) -> Option<Results> {
        scalarize(self, op, reason)
    }
}

fn on_lane(b: &mut Builder, op: &Op, mut inputs: Inputs) -> Results {
    b.flags = op.flags;
    if op.opcode == G_SELECT {
        inputs[0] = b.trunc(Type::I1, inputs[0]);
    }
    if matches!(op.opcode, G_ICMP | G_FCMP) {
        let holds = b.repeat(op, &inputs, |_| Type::I1)[0];
        return smallvec![b.sext(op.a.element(), holds)];
    }
    b.repeat(op, &inputs, Type::element)
}

/// Extends or truncates integer lanes by one factor of two, as a shuffle of the narrower lanes.
pub(super) fn change_lane_width(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    if !matches!(op.opcode, G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT) {
        return None;
    }
    let count = op.a.count().fixed().filter(|count| count * 2 <= Type::MAX_LANES)? as i32;
    let legality = b.context.legality;
    if op.a.lane_bits().min(op.b.lane_bits()) < 8 {
        return None;
    }
    legality.widest_vector(op.a).and(legality.widest_vector(op.b))?;
    let (source, bits) = (op.inputs[0], op.b.lane_bits());
    let next = if op.opcode == G_TRUNC {
        let narrow = b.bitcast(Type::int(bits / 2).times(count as u32 * 2), source);
        b.permute(narrow, (0..count).map(|lane| lane * 2))
    } else {
        let upper = match op.opcode {
            G_ZEXT => b.constant(op.b, 0),
            G_SEXT if op.flags.contains(InstFlags::EXACT) => source,
            G_SEXT => {
                let zero = b.constant(op.b, 0);
                let negative = b.icmp(IntPredicate::Sgt, zero, source);
                b.sext(op.b, negative)
            }
            _ => b.undefined(op.b),
        };
        let pairs = b.shuffle(source, upper, (0..count).flat_map(|lane| [lane, count + lane]));
        b.bitcast(op.b.with_element(Type::int(bits * 2)), pairs)
    };
    b.flags = op.flags;
    Some(b.cast(op.opcode, op.a, next))
}
