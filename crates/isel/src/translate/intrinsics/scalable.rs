//! Intrinsics that rearrange or reduce vectors whose lanes cannot be counted at compile time.

use lanewright_ir::Intrinsic::*;
use lanewright_ir::{Value, VpOp};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Opcode, Operand, Type, VirtReg};
use lanewright_support::{ByteSize, ElementCount};

use super::predicated::reduction_opcode;
use super::vector::{partial_sums, repeated_opcode};
use super::{IntrinsicCall, Translated, Translation, one};
use crate::builder::{Operands, addressable};
use crate::legalize::{Action, TypeStep};
use crate::{Active, Builder, Result};

impl Translation<'_, '_> {
    /// An explicit vector length as an index.
    pub(super) fn length(&mut self, length: Value) -> Result<VirtReg> {
        let narrow = self.value(length)?;
        Ok(as_length(&mut self.b, narrow))
    }

    /// The mask and the length that end the arguments of an `llvm.vp.*` call.
    pub(super) fn explicit_lanes(&mut self, call: &IntrinsicCall) -> Result<Active> {
        let [.., mask, length] = *call.arguments else { unreachable!("a verified signature") };
        Ok(Active { mask: self.value(mask)?, length: self.length(length)? })
    }

    pub(super) fn vector_length(&mut self, call: &IntrinsicCall) -> Translated {
        let (mut left, lanes) = (self.value(call.arguments[0])?, self.immediate(call, 1));
        let (ty, index) = (self.b.type_of(left), self.b.index_type());
        if ty.lane_bits() > index.lane_bits() {
            let most = self.b.low_bits(ty, index.lane_bits());
            left = self.b.binary(G_UMIN, left, most);
        }
        let left = match self.ir.int(call.arguments[0]).filter(|&it| it <= u32::MAX.into()) {
            Some(known) => self.b.index(known as i64),
            None => self.b.fit(G_ZEXT, index, left),
        };
        let length = match self.immediate(call, 2) {
            _ if !(1..=Type::MAX_LANES.into()).contains(&lanes) => return Ok(None),
            0 => self.b.binary(G_UMIN, left, lanes),
            _ => {
                let operands = [left.into(), Operand::imm(lanes as i32)];
                self.b.value(G_VECTOR_LENGTH, self.b.index_type(), operands)
            }
        };
        one(self.b.fit(G_ZEXT, call.results[0].0, length))
    }

    /// A reduction in one generic instruction, if `call` is one that has such a form.
    fn whole_reduction(&mut self, call: &IntrinsicCall) -> Translated {
        let (opcode, is_predicated) = match call.intrinsic {
            Vp(op) => (reduction_opcode(op), true),
            other => (repeated_opcode(other), false),
        };
        let Some(opcode) = opcode else { return Ok(None) };
        let has_start = is_predicated || matches!(opcode, G_FADD | G_FMUL);
        let vector = self.value(call.arguments[usize::from(has_start)])?;
        let ty = self.b.type_of(vector);
        let active = if is_predicated { self.explicit_lanes(call)? } else { self.b.all_lanes(ty) };
        let start = match opcode {
            _ if has_start => self.value(call.arguments[0])?,
            G_ADD | G_XOR | G_OR | G_UMAX => self.b.constant(ty.element(), 0),
            G_AND | G_UMIN => self.b.constant(ty.element(), -1),
            G_MUL => self.b.constant(ty.element(), 1),
            _ => self.b.extract(vector, 0),
        };
        match reduce(&mut self.b, opcode, [start, vector], active) {
            None if ty.is_scalable() => {
                one(self.b.reduce_in_a_loop(opcode, [start, vector], active)?)
            }
            total => total.map_or(Ok(None), one),
        }
    }

    /// Whether the target takes a length with every vector that `call` mentions.
    pub(super) fn has_lengths(&mut self, call: &IntrinsicCall) -> Result<bool> {
        let legality = self.b.context.legality;
        let takes = |ty| legality.action(G_VP_LOAD, ty, Type::NONE) == Some(Action::Legal);
        let mut types: Vec<Type> = call.results.iter().map(|result| result.0).collect();
        for &argument in call.arguments {
            let ty = self.ir.type_of(argument);
            if self.ir.types().lanes(ty).is_some() {
                types.push(self.ty(ty)?);
            }
        }
        Ok(types.into_iter().filter(|ty| ty.is_vector()).all(takes))
    }

    /// The accesses and reductions that are one generic instruction, even on fixed vectors.
    pub(super) fn in_one_operation(&mut self, call: &IntrinsicCall) -> Translated {
        match self.lengthwise_memory(call)? {
            None => self.whole_reduction(call),
            results => Ok(results),
        }
    }

    pub(super) fn scalable_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        if let Some(results) = self.in_one_operation(call)? {
            return Ok(Some(results));
        }
        let (Some(&(ty, _)), arguments) = (call.results.first(), call.arguments) else {
            return Ok(None);
        };
        one(match call.intrinsic {
            StepVector => self.b.value(G_STEP_VECTOR, ty, []),
            GetActiveLaneMask => {
                let bounds = self.values(arguments)?;
                lanes_before_end(&mut self.b, ty, bounds)
            }
            VectorReverse | Vp(VpOp::Reverse) => {
                let (vector, length) = (self.value(arguments[0])?, self.length_at(call, 2, ty)?);
                reverse_any_lanes(&mut self.b, vector, length, call.intrinsic == VectorReverse)
            }
            VectorSplice | VectorSpliceLeft | VectorSpliceRight | Vp(VpOp::Splice) => {
                self.splice_by_slides(call, ty)?
            }
            VectorExtract | VectorInsert => {
                let vector = self.value(arguments[0])?;
                let inserts = call.intrinsic == VectorInsert;
                let part = inserts.then(|| self.value(arguments[1])).transpose()?;
                match u32::try_from(self.immediate(call, arguments.len() - 1)) {
                    Ok(start @ ..=Type::MAX_LANES) => {
                        subvector(&mut self.b, ty, vector, part, start)
                    }
                    _ => return Ok(None),
                }
            }
            VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5
            | VectorInterleave6 | VectorInterleave7 | VectorInterleave8 => {
                let result = self.b.register(ty);
                let mut operands = Operands::from_elem(Operand::def(result), 1);
                for &argument in arguments {
                    operands.push(self.value(argument)?.into());
                }
                self.b.emit(G_INTERLEAVE, &operands);
                result
            }
            CttzElts | Vp(VpOp::CttzElts) => self.first_nonzero_lane(call, ty)?,
            VectorCompress => {
                let ([vector, mask, rest], b) = (self.values(arguments)?, &mut self.b);
                let packed = b.value(G_COMPRESS, ty, [vector.into(), mask.into()]);
                keep_packed(b, packed, mask, rest)
            }
            VectorExtractLastActive => {
                let [vector, mask, otherwise] = self.values(arguments)?;
                last_active(&mut self.b, vector, mask, otherwise)
            }
            VectorPartialReduceAdd | VectorPartialReduceFAdd => {
                let [sums, terms] = self.values(arguments)?;
                partial_sums(&mut self.b, sums, terms)
            }
            Vp(VpOp::Merge) => {
                let ([mask, on, off], pivot) =
                    (self.values(arguments)?, self.length(arguments[3])?);
                let length = at_most_all(&mut self.b, pivot, ty.count());
                self.b.merge_lanes(Active { mask, length }, on, off)
            }
            Vp(op) if reduction_opcode(op).is_none() => return self.predicated(op, call),
            _ => return Ok(None),
        })
    }

    fn splice_by_slides(&mut self, call: &IntrinsicCall, ty: Type) -> Result<VirtReg> {
        let ([x, y], offset) = (self.values(call.arguments)?, self.immediate(call, 2));
        let (first, second) = (self.length_at(call, 4, ty)?, self.length_at(call, 5, ty)?);
        let b = &mut self.b;
        let offset = if call.intrinsic == VectorSpliceRight { -offset } else { offset };
        let (start, kept) = match offset {
            0 if call.intrinsic == VectorSpliceRight => return Ok(y),
            0.. => (b.index(offset), b.sub(first, offset)),
            _ => (b.add(first, offset), b.index(-offset)),
        };
        let rest = b.slide_down(x, start);
        let end = if call.arguments.len() > 3 { second } else { b.whole_length() };
        Ok(b.slide_up(rest, y, [kept, end]))
    }

    /// Its number, or the length if there is none.
    fn first_nonzero_lane(&mut self, call: &IntrinsicCall, ty: Type) -> Result<VirtReg> {
        let vector = self.value(call.arguments[0])?;
        let shape = self.b.type_of(vector);
        let mut active = match call.intrinsic {
            CttzElts => self.b.all_lanes(shape),
            _ => self.explicit_lanes(call)?,
        };
        let b = &mut self.b;
        let set = nonzero(b, vector);
        active.mask = b.and(set, active.mask);
        let first = b.inspect_lanes(G_FIRST_ACTIVE, active);
        let length = b.counted(active.length, shape.count());
        let first = b.binary(G_UMIN, first, length);
        Ok(b.fit(G_ZEXT, ty, first))
    }

    /// The length at `position` among the arguments or, without one, the lanes of `ty`.
    fn length_at(&mut self, call: &IntrinsicCall, position: usize, ty: Type) -> Result<VirtReg> {
        match call.arguments.get(position) {
            Some(&length) => self.length(length),
            None => Ok(self.b.lane_count(ty.count())),
        }
    }
}

/// The result of `G_VECTOR_LENGTH` is used as it is, so that the target can see where it is from.
pub(in crate::translate) fn computed_length(b: &Builder, narrow: VirtReg) -> Option<VirtReg> {
    match b.function.definition(narrow) {
        (G_TRUNC, &[_, wide])
            if b.function.definition(wide.virt()).0 == G_VECTOR_LENGTH
                && b.type_of(narrow) == Type::I32 =>
        {
            Some(wide.virt())
        }
        _ => None,
    }
}

pub(super) fn as_length(b: &mut Builder, narrow: VirtReg) -> VirtReg {
    match (computed_length(b, narrow), b.uniform_value(narrow)) {
        (Some(wide), _) => wide,
        (_, Some(known)) => b.index((known as u32).into()),
        _ => b.zext(b.index_type(), narrow),
    }
}

/// The `pivot` of a merge as a length, which may not exceed the `count` of lanes.
fn at_most_all(b: &mut Builder, pivot: VirtReg, count: ElementCount) -> VirtReg {
    let is_inside = match b.function.definition(pivot) {
        (G_VECTOR_LENGTH, &[_, _, lanes]) => lanes.small_imm() as u32 <= count.min,
        _ => b.uniform_value(pivot).is_some_and(|known| known as u64 <= u64::from(count.min)),
    };
    if is_inside {
        return pivot;
    }
    let lanes = b.lane_count(count);
    b.binary(G_UMIN, pivot, lanes)
}

/// The mask `ty` of the lanes whose numbers, counted from `base`, are below `end`.
fn lanes_before_end(b: &mut Builder, ty: Type, [base, end]: [VirtReg; 2]) -> VirtReg {
    let index = b.index_type();
    if b.type_of(base).lane_bits() <= index.lane_bits()
        && b.context.legality.ends_legal(G_LANE_MASK, ty)
    {
        let [base, end] = [base, end].map(|bound| b.zext(index, bound));
        return b.lane_mask(ty, base, end);
    }
    let left = b.binary(G_USUBSAT, end, base);
    let lane = Type::int(b.type_of(left).lane_bits().max(32));
    let (left, lanes) = (b.zext(lane, left), ty.with_element(lane));
    let (left, steps) = (b.splat(lanes, left), b.value(G_STEP_VECTOR, lanes, []));
    b.icmp(IntPredicate::Ult, steps, left)
}

fn last_active(b: &mut Builder, vector: VirtReg, mask: VirtReg, otherwise: VirtReg) -> VirtReg {
    let (lanes, active) = (b.type_of(mask).with_element(Type::I32), b.lanes_under(mask));
    let inputs = [b.constant(Type::I32, -1), b.value(G_STEP_VECTOR, lanes, [])];
    let last = b.reduce_lanes(G_REDUCE_SMAX, inputs, active);
    let (any, last) = (b.icmp(IntPredicate::Sge, last, 0), b.zext(b.index_type(), last));
    let lane = b.value(G_EXTRACT_VECTOR_ELT, b.type_of(otherwise), [vector.into(), last.into()]);
    b.select(any, lane, otherwise)
}

fn nonzero(b: &mut Builder, vector: VirtReg) -> VirtReg {
    if b.type_of(vector).element() == Type::I1 {
        vector
    } else {
        b.icmp(IntPredicate::Ne, vector, 0)
    }
}

/// As many lanes of `packed` as `mask` has set, and then the remaining ones of `rest`.
fn keep_packed(b: &mut Builder, packed: VirtReg, mask: VirtReg, rest: VirtReg) -> VirtReg {
    if b.is_undefined(rest) {
        return packed;
    }
    let (set, all) = (b.lanes_under(mask), b.all_lanes(b.type_of(mask)));
    let length = b.inspect_lanes(G_COUNT_ACTIVE, set);
    b.merge_lanes(Active { length, ..all }, packed, rest)
}

fn in_whole_bytes(
    b: &mut Builder,
    vector: VirtReg,
    rearrange: impl FnOnce(&mut Builder, VirtReg) -> VirtReg,
) -> VirtReg {
    let ty = b.type_of(vector);
    let wide = b.anyext(addressable(ty), vector);
    let result = rearrange(b, wide);
    b.trunc(b.type_of(result).with_element(ty.element()), result)
}

/// As [`reverse`], for lanes that may not be whole bytes.
fn reverse_any_lanes(b: &mut Builder, vector: VirtReg, length: VirtReg, is_whole: bool) -> VirtReg {
    let ty = b.type_of(vector);
    if ty.lane_bits() == 1 && b.context.legality.ends_legal(G_REVERSE, ty) {
        return reverse(b, vector, length, is_whole);
    }
    in_whole_bytes(b, vector, |b, vector| reverse(b, vector, length, is_whole))
}

/// Reverses the first `length` lanes, which `is_whole` knows to be all.
fn reverse(b: &mut Builder, vector: VirtReg, length: VirtReg, is_whole: bool) -> VirtReg {
    let (ty, legality) = (b.type_of(vector), b.context.legality);
    if let Ok((part, parts)) = legality.registers(ty)
        && legality.ends_legal(G_REVERSE, part)
    {
        let long = part.count().with_min(part.count().min * parts as u32);
        let padded = b.resize(long, vector);
        let reversed = b.unary(G_REVERSE, padded);
        if is_whole && long == ty.count() {
            return reversed;
        }
        let lanes = b.lane_count(long);
        let excess = b.sub(lanes, length);
        let moved = b.slide_down(reversed, excess);
        return b.resize(ty.count(), moved);
    }
    let (indices, last) = (ty.with_element(Type::int(ty.lane_bits().max(16))), b.sub(length, 1));
    if b.context.legality.action(G_PERMUTE, ty, indices) == Some(Action::Legal) {
        let last = b.fit(G_ZEXT, indices.element(), last);
        let (last, steps) = (b.splat(indices, last), b.value(G_STEP_VECTOR, indices, []));
        let indices = b.sub(last, steps);
        return b.value(G_PERMUTE, ty, [vector.into(), indices.into()]);
    }
    let (base, memory) = b.spill_vector(vector, ByteSize::ZERO);
    let inputs = [b.lane_address(base, ty, last), b.index(-i64::from(ty.lane_bits() / 8))];
    let active = Active { length, ..b.all_lanes(ty) };
    b.access_lanes(G_VP_STRIDED_LOAD, ty, &inputs, active, memory)[0]
}

/// Inserts `part` into `vector`, or without one extracts a vector of `ty`. `start` is scaled as
/// the length of the smaller vector is.
pub(super) fn subvector(
    b: &mut Builder,
    ty: Type,
    vector: VirtReg,
    part: Option<VirtReg>,
    start: u32,
) -> VirtReg {
    let (whole, small) = (b.type_of(vector), part.map_or(ty, |part| b.type_of(part)));
    let legality = b.context.legality;
    let resizes = small.is_scalable() == whole.is_scalable()
        || legality.action(G_RESIZE_VECTOR, small, whole) == Some(Action::Legal);
    let position = |b: &mut Builder, lanes: u32| match lanes {
        0 => b.index(0),
        _ => b.lane_count(small.count().with_min(lanes)),
    };
    let end = start + small.count().min;
    // A fixed part may reach beyond the lanes that there are, which only gives poison.
    let is_inside = end <= whole.count().min;
    let (lanes, own) = (whole.count().min, small.count().min);
    if small == whole && is_inside {
        return part.unwrap_or(vector);
    } else if small.is_scalable()
        && is_inside
        && lanes.is_power_of_two()
        && own.is_power_of_two()
        && start.is_multiple_of(own)
        && (legality.step(whole).is_ok_and(|step| step == TypeStep::Halve)
            || legality.action(G_UNMERGE_VALUES, whole.halved(), whole) == Some(Action::Legal))
    {
        let (mut halves, side) = (b.unmerge(vector), (2 * start / lanes) as usize);
        let inner_type = if part.is_some() { whole.halved() } else { ty };
        halves[side] = subvector(b, inner_type, halves[side], part, start % (lanes / 2));
        return if part.is_some() { b.merge(halves[0], halves[1]) } else { halves[side] };
    }
    match part {
        Some(part) if resizes && start == 0 && b.is_undefined(vector) => b.resize(ty.count(), part),
        Some(part) if resizes && is_inside => {
            let span = [start, end].map(|lanes| position(b, lanes));
            b.slide_up(vector, part, span)
        }
        None if resizes && is_inside => {
            let distance = position(b, start);
            let moved = b.slide_down(vector, distance);
            b.resize(ty.count(), moved)
        }
        _ => in_whole_bytes(b, vector, |b, vector| {
            let lanes = b.type_of(vector).with_count(small.count());
            let size = lanes.with_count(ElementCount::of(1)).store_size().fixed;
            let extra = ByteSize::scaled(size * i64::from(end), small.is_scalable());
            let (base, memory) = b.spill_vector(vector, extra);
            let index = position(b, start);
            let address = b.lane_address(base, lanes, index);
            let Some(part) = part else { return b.load_part(lanes, address, 0, memory) };
            let part = b.anyext(lanes, part);
            b.store_part(part, address, 0, memory);
            b.load(base, memory)
        }),
    }
}

/// `opcode` is the operation that is repeated. Products have no generic instruction.
fn reduce(
    b: &mut Builder,
    opcode: Opcode,
    inputs: [VirtReg; 2],
    active: Active,
) -> Option<VirtReg> {
    let [start, vector] = inputs;
    let count = |b: &mut Builder, lanes: VirtReg| {
        let mask = b.and(lanes, active.mask);
        b.inspect_lanes(G_COUNT_ACTIVE, Active { mask, ..active })
    };
    if b.type_of(start) == Type::I1 {
        let is_all = matches!(opcode, G_AND | G_MUL | G_UMIN | G_SMAX);
        let counted = if is_all { b.not(vector) } else { vector };
        let count = count(b, counted);
        let (opcode, found) = match opcode {
            G_ADD | G_XOR => (G_XOR, b.trunc(Type::I1, count)),
            _ if is_all => (G_AND, b.icmp(IntPredicate::Eq, count, 0)),
            _ => (G_OR, b.icmp(IntPredicate::Ne, count, 0)),
        };
        return Some(b.binary(opcode, found, start));
    }
    let reduction = match opcode {
        G_ADD => G_REDUCE_ADD,
        G_AND => G_REDUCE_AND,
        G_OR => G_REDUCE_OR,
        G_XOR => G_REDUCE_XOR,
        G_SMIN => G_REDUCE_SMIN,
        G_SMAX => G_REDUCE_SMAX,
        G_UMIN => G_REDUCE_UMIN,
        G_UMAX => G_REDUCE_UMAX,
        G_FADD if b.flags.contains(InstFlags::REASSOC) => G_REDUCE_FADD,
        G_FADD => G_REDUCE_FADD_ORDERED,
        G_FMINNUM | G_FMINIMUM => G_REDUCE_FMIN,
        G_FMAXNUM | G_FMAXIMUM => G_REDUCE_FMAX,
        _ => return None,
    };
    let result = b.reduce_lanes(reduction, inputs, active);
    if !matches!(opcode, G_FMINIMUM | G_FMAXIMUM) || b.flags.contains(InstFlags::NNAN) {
        return Some(result);
    }
    let nans = b.fcmp(FloatPredicate::Uno, vector, vector);
    let nans = count(b, nans);
    let (in_vector, at_start) =
        (b.icmp(IntPredicate::Ne, nans, 0), b.fcmp(FloatPredicate::Uno, start, start));
    let any = b.or(in_vector, at_start);
    // All ones is a quiet NaN in every format.
    Some(b.select(any, -1, result))
}
