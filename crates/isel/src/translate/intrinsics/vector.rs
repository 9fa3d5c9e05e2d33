//! Intrinsics on fixed vectors: reductions, rearrangements and masked memory.

use std::cmp::Ordering;

use lanewright_ir::Intrinsic::*;
use lanewright_ir::{Intrinsic, Value};
use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, IntPredicate, MemAccess, Opcode, Type, VirtReg};
use lanewright_support::{Align, ElementCount};

use super::scalable::subvector;
use super::{IntrinsicCall, Leaves, Translated, Translation, one};
use crate::legalize::{Action, MaskedAccess};
use crate::{Builder, Result};

impl Translation<'_, '_> {
    pub(super) fn vector_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        if call.intrinsic == VectorMatch {
            let ([vector, needles, mask], b) = (self.values(call.arguments)?, &mut self.b);
            return one(any_equal(b, vector, needles, mask));
        }
        let types = self.ir.types();
        let mut mentioned = call.arguments.iter().map(|&argument| self.ir.type_of(argument));
        if mentioned.any(|ty| types.is_scalable(ty))
            || call.results.iter().any(|result| result.0.is_scalable())
        {
            return self.scalable_intrinsic(call);
        } else if self.has_lengths(call)?
            && let Some(results) = self.in_one_operation(call)?
        {
            return Ok(Some(results));
        }
        let opcode = match call.intrinsic {
            GetVectorLength => return self.vector_length(call),
            VectorReduceFAdd | VectorReduceFMul => {
                let opcode = if call.intrinsic == VectorReduceFAdd { G_FADD } else { G_FMUL };
                let [start, vector] = self.values(call.arguments)?;
                return one(reduce_floats(&mut self.b, opcode, start, vector));
            }
            MaskedLoad => return self.masked_memory(G_MASKED_LOAD, call),
            MaskedStore => return self.masked_memory(G_MASKED_STORE, call),
            MaskedExpandLoad => return self.masked_memory(G_EXPAND_LOAD, call),
            MaskedCompressStore => return self.masked_memory(G_COMPRESS_STORE, call),
            MaskedGather => return self.masked_memory(G_GATHER, call),
            MaskedScatter => return self.masked_memory(G_SCATTER, call),
            Vp(op) => return self.predicated(op, call),
            other => match repeated_opcode(other) {
                Some(opcode) => opcode,
                None => return self.rearrangement(call),
            },
        };
        let vector = self.value(call.arguments[0])?;
        one(reduce(&mut self.b, opcode, vector))
    }

    fn rearrangement(&mut self, call: &IntrinsicCall) -> Translated {
        let Some(&(ty, _)) = call.results.first() else { return Ok(None) };
        let count = ty.count().min as i32;
        one(match call.intrinsic {
            StepVector => steps(&mut self.b, ty),
            VectorReverse => {
                let vector = self.value(call.arguments[0])?;
                self.b.permute(vector, (0..count).rev())
            }
            VectorSpliceLeft | VectorSpliceRight => {
                let ([x, y], offset) = (
                    self.values(call.arguments)?,
                    self.immediate(call, 2).clamp(0, count.into()) as i32,
                );
                let start =
                    if call.intrinsic == VectorSpliceLeft { offset } else { count - offset };
                self.b.shuffle(x, y, start..start + count)
            }
            VectorSplice => {
                let ([x, y], start) = (
                    self.values(call.arguments)?,
                    self.immediate(call, 2).rem_euclid(count.into()) as i32,
                );
                self.b.shuffle(x, y, start..start + count)
            }
            VectorExtract => {
                let (vector, start) = (self.value(call.arguments[0])?, self.immediate(call, 1));
                extract_part(&mut self.b, vector, start, count)
            }
            VectorInsert => {
                let ([vector, part], start) =
                    (self.values(call.arguments)?, self.immediate(call, 2) as i32);
                insert_part(&mut self.b, vector, part, start)
            }
            VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5
            | VectorInterleave6 | VectorInterleave7 | VectorInterleave8 => {
                self.interleave_by_shuffles(call.arguments, ty)?
            }
            VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4
            | VectorDeinterleave5 | VectorDeinterleave6 | VectorDeinterleave7
            | VectorDeinterleave8 => {
                let (vector, ways) = (self.value(call.arguments[0])?, call.results.len() as i32);
                let part = |way| self.b.permute(vector, (0..count).map(|lane| lane * ways + way));
                return Ok(Some((0..ways).map(part).collect::<Leaves>()));
            }
            GetActiveLaneMask => {
                let bounds = self.values(call.arguments)?;
                lanes_before_end(&mut self.b, ty, bounds)
            }
            CttzElts => {
                let vector = self.value(call.arguments[0])?;
                let active = self.b.icmp(IntPredicate::Ne, vector, 0);
                first_active_lane(&mut self.b, ty, active)
            }
            VectorCompress => {
                let [vector, mask, rest] = self.values(call.arguments)?;
                compress_in_memory(&mut self.b, vector, mask, rest)
            }
            VectorExtractLastActive => {
                let [vector, mask, otherwise] = self.values(call.arguments)?;
                last_active(&mut self.b, vector, mask, otherwise)
            }
            VectorPartialReduceAdd | VectorPartialReduceFAdd => {
                let [sums, terms] = self.values(call.arguments)?;
                partial_sums(&mut self.b, sums, terms)
            }
            _ => return Ok(None),
        })
    }

    /// Each shuffle adds the lanes of one more of the `parts`.
    fn interleave_by_shuffles(&mut self, parts: &[Value], ty: Type) -> Result<VirtReg> {
        let (ways, count) = (parts.len() as i32, ty.count().min as i32);
        let mut result = self.b.undefined(ty);
        for (&part, way) in parts.iter().zip(0..) {
            let part = self.value(part)?;
            let part = self.b.resize(ty.count(), part);
            let lane = |lane: i32| match (lane % ways).cmp(&way) {
                Ordering::Less => lane,
                Ordering::Equal => count + lane / ways,
                Ordering::Greater => -1,
            };
            result = self.b.shuffle(result, part, (0..count).map(lane));
        }
        Ok(result)
    }

    fn masked_memory(&mut self, opcode: Opcode, call: &IntrinsicCall) -> Translated {
        let (stores, last) = (call.results.is_empty(), call.arguments.len() - 1);
        let [data, mask] =
            if stores { [0, last] } else { [last, last - 1] }.map(|at| call.arguments[at]);
        let [data, mask] = self.values(&[data, mask])?;
        let access = self.masked_access(opcode, call, mask, data)?;
        Ok(Some(access.emit(&mut self.b).into_iter().collect()))
    }

    /// The alignment that the masked or predicated access `call` promises for each `lane`.
    pub(super) fn lane_align(&self, call: &IntrinsicCall, lane: Type) -> Align {
        let (pointer, natural) = (usize::from(call.results.is_empty()), lane.natural_align());
        let attribute = self.ir.attributes().param(call.call.attrs, pointer).align;
        let promised = match call.intrinsic {
            Vp(_) => attribute.unwrap_or(natural),
            // Up to LLVM 21 it is an argument.
            _ if call.arguments.len() == 4 => {
                Align::covering(u64::from(self.immediate(call, pointer + 1) as u32))
            }
            _ => attribute.unwrap_or(Align::ONE),
        };
        promised.min(natural)
    }

    /// An access through a pointer, or through a vector of them as indices from null.
    pub(super) fn masked_access(
        &mut self,
        opcode: Opcode,
        call: &IntrinsicCall,
        mask: VirtReg,
        data: VirtReg,
    ) -> Result<MaskedAccess> {
        let pointer = call.arguments[usize::from(call.results.is_empty())];
        let lane = self.b.type_of(data).element();
        let memory = MemAccess {
            space: self.space_of(pointer),
            ..MemAccess::new(lane, self.lane_align(call, lane))
        };
        let (mut base, mut indices) = (self.value(pointer)?, None);
        if self.b.type_of(base).is_vector() {
            (indices, base) =
                (Some((self.b.as_int(base), 1)), self.b.constant(self.b.pointer_type(), 0));
        }
        Ok(MaskedAccess { opcode, base, indices, mask, data, memory })
    }
}

/// `count` lanes from `start` on. Those outside `vector` are poison.
fn extract_part(b: &mut Builder, vector: VirtReg, start: i64, count: i32) -> VirtReg {
    let length = i64::from(b.type_of(vector).count().min);
    let lane = |lane: i32| start.checked_add(lane.into()).filter(|lane| (0..length).contains(lane));
    b.permute(vector, (0..count).map(|index| lane(index).map_or(-1, |lane| lane as i32)))
}

fn insert_part(b: &mut Builder, vector: VirtReg, part: VirtReg, start: i32) -> VirtReg {
    let lanes = b.type_of(vector).count();
    let inside = start..start.saturating_add(b.type_of(part).count().min as i32);
    let (part, count) = (b.resize(lanes, part), lanes.min as i32);
    let lane = |lane| if inside.contains(&lane) { count + lane - start } else { lane };
    b.shuffle(vector, part, (0..count).map(lane))
}

/// The mask `ty` of the lanes whose numbers, counted from `base`, are below `end`.
fn lanes_before_end(b: &mut Builder, ty: Type, [base, end]: [VirtReg; 2]) -> VirtReg {
    let mut left = b.binary(G_USUBSAT, end, base);
    if b.type_of(left).lane_bits() < ty.count().min.next_power_of_two().ilog2() {
        left = b.zext(Type::I16, left);
    }
    let lanes = ty.with_element(b.type_of(left));
    let (left, positions) = (b.splat(lanes, left), steps(b, lanes));
    b.icmp(IntPredicate::Ult, positions, left)
}

/// Stores the lanes under `mask` over the start of a copy of `rest`.
fn compress_in_memory(b: &mut Builder, vector: VirtReg, mask: VirtReg, rest: VirtReg) -> VirtReg {
    let ty = b.type_of(vector);
    let wide = if ty.is_int() {
        ty.with_element(Type::int(ty.lane_bits().next_power_of_two().max(8)))
    } else {
        ty
    };
    let [data, rest] = [vector, rest].map(|value| b.anyext(wide, value));
    let (base, whole) = b.spill(rest);
    let memory = MemAccess::new(wide.element(), Align::ONE);
    MaskedAccess { opcode: G_COMPRESS_STORE, base, indices: None, mask, data, memory }.emit(b);
    let compressed = b.load(base, whole);
    b.trunc(ty, compressed)
}

fn last_active(b: &mut Builder, vector: VirtReg, mask: VirtReg, otherwise: VirtReg) -> VirtReg {
    (0..b.type_of(vector).count().min).fold(otherwise, |last, lane| {
        let (active, element) = (b.extract(mask, lane), b.extract(vector, lane));
        b.select(active, element, last)
    })
}

/// The lanes of `mask` in which `vector` equals any lane of the fixed vector `needles`.
fn any_equal(b: &mut Builder, vector: VirtReg, needles: VirtReg, mask: VirtReg) -> VirtReg {
    let none = b.constant(b.type_of(mask), 0);
    let found = (0..b.type_of(needles).count().min).fold(none, |found, lane| {
        let needle = b.extract(needles, lane);
        let needle = b.splat(b.type_of(vector), needle);
        let equal = b.icmp(IntPredicate::Eq, vector, needle);
        b.or(found, equal)
    });
    b.and(found, mask)
}

/// Adds each part of `terms` to `sums`. The vectors may be scalable.
pub(super) fn partial_sums(b: &mut Builder, sums: VirtReg, terms: VirtReg) -> VirtReg {
    if let Some(sums) = dot_product(b, sums, terms) {
        return sums;
    }
    let (ty, count) = (b.type_of(sums), b.type_of(sums).count().min);
    let opcode = if ty.is_float() { G_FADD } else { G_ADD };
    let starts = (0..b.type_of(terms).count().min / count).map(|part| part * count);
    starts.fold(sums, |sums, start| {
        let part = match ty.is_scalable() || b.type_of(terms).is_scalable() {
            true => subvector(b, ty, terms, None, start),
            false => b.permute(terms, start as i32..(start + count) as i32),
        };
        b.binary(opcode, sums, part)
    })
}

/// A partial reduction of `terms` that are, or are products of, extensions of lanes a quarter as
/// wide, if the target has an instruction for that. Which lane gets which term is left open.
fn dot_product(b: &mut Builder, sums: VirtReg, terms: VirtReg) -> Option<VirtReg> {
    let (ty, lanes) = (b.type_of(sums), b.type_of(terms).count().min);
    let width = Some(4 * ty.count().min).filter(|&width| lanes.is_multiple_of(width))?;
    let narrow = Type::int(ty.lane_bits() / 4);
    let extension = |b: &Builder, value: VirtReg| match b.function.definition(value) {
        (opcode @ (G_SEXT | G_ZEXT), &[_, source]) => {
            (b.type_of(source.virt()).element() == narrow).then_some((opcode, source.virt()))
        }
        _ => None,
    };
    let (kind, x, y) = match b.function.definition(terms) {
        (G_MUL, &[_, x, y]) => {
            let ((kind, x), (other, y)) = (extension(b, x.virt())?, extension(b, y.virt())?);
            (kind == other).then_some((kind, x, y))?
        }
        _ => extension(b, terms).map(|(kind, x)| (kind, x, b.constant(b.type_of(x), 1)))?,
    };
    let part = Type::try_vector(ty.count().with_min(width), narrow)?;
    let opcode = if kind == G_SEXT { G_SDOT } else { G_UDOT };
    (b.context.legality.action(opcode, ty, part) == Some(Action::Legal)).then(|| {
        (0..lanes as i32).step_by(width as usize).fold(sums, |sums, start| {
            let [x, y] = [x, y].map(|factor| match ty.is_scalable() {
                true => subvector(b, part, factor, None, start as u32),
                false => b.permute(factor, start..start + width as i32),
            });
            b.value(opcode, ty, [sums.into(), x.into(), y.into()])
        })
    })
}

/// The operation that a reduction repeats.
pub(super) fn repeated_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        VectorReduceAdd => G_ADD,
        VectorReduceMul => G_MUL,
        VectorReduceAnd => G_AND,
        VectorReduceOr => G_OR,
        VectorReduceXor => G_XOR,
        VectorReduceSMax => G_SMAX,
        VectorReduceSMin => G_SMIN,
        VectorReduceUMax => G_UMAX,
        VectorReduceUMin => G_UMIN,
        VectorReduceFMax => G_FMAXNUM,
        VectorReduceFMin => G_FMINNUM,
        VectorReduceFMaximum => G_FMAXIMUM,
        VectorReduceFMinimum => G_FMINIMUM,
        VectorReduceFAdd => G_FADD,
        VectorReduceFMul => G_FMUL,
        _ => return None,
    })
}

/// The number of the first lane of `mask` that is on, or the number of lanes.
pub(super) fn first_active_lane(b: &mut Builder, ty: Type, mask: VirtReg) -> VirtReg {
    let bits = b.bitcast(Type::int(b.type_of(mask).min_bits()), mask);
    let inactive = b.unary(G_CTTZ, bits);
    b.fit(G_ZEXT, ty, inactive)
}

/// A reduction of `i1` lanes asks whether all, any or an odd number of them are set.
fn reduce_mask(b: &mut Builder, opcode: Opcode, mask: VirtReg) -> VirtReg {
    let bits = b.bitcast(Type::int(b.type_of(mask).min_bits()), mask);
    match opcode {
        G_AND | G_MUL | G_UMIN | G_SMAX => b.icmp(IntPredicate::Eq, bits, -1),
        G_OR | G_UMAX | G_SMIN => b.icmp(IntPredicate::Ne, bits, 0),
        _ => {
            let count = b.unary(G_CTPOP, bits);
            b.trunc(Type::I1, count)
        }
    }
}

/// The vector 0, 1, 2, ….
pub(super) fn steps(b: &mut Builder, ty: Type) -> VirtReg {
    if ty.is_scalable() {
        return b.value(G_STEP_VECTOR, ty, []);
    }
    b.build_lanes(ty.count().min, |b, lane| b.constant(ty.element(), lane.into()))
}

/// Folds the upper half of the lanes onto the lower until one is left.
pub(super) fn reduce(b: &mut Builder, opcode: Opcode, mut vector: VirtReg) -> VirtReg {
    if b.type_of(vector).element() == Type::I1 {
        return reduce_mask(b, opcode, vector);
    }
    let mut odd_lanes = Leaves::new();
    loop {
        let count = b.type_of(vector).count().min;
        if count <= 3 {
            let first = b.extract(vector, 0);
            odd_lanes.extend((1..count).map(|lane| b.extract(vector, lane)));
            return odd_lanes
                .into_iter()
                .fold(first, |result, lane| b.binary(opcode, result, lane));
        }
        if count % 2 == 1 {
            odd_lanes.push(b.extract(vector, count - 1));
            vector = b.resize(ElementCount::of(count - 1), vector);
        }
        let [low, high] = b.unmerge(vector);
        vector = b.binary(opcode, low, high);
    }
}

/// Lanes are taken in order, unless the call allows reassociation.
pub(super) fn reduce_floats(
    b: &mut Builder,
    opcode: Opcode,
    start: VirtReg,
    vector: VirtReg,
) -> VirtReg {
    if b.flags.contains(InstFlags::REASSOC) {
        let total = reduce(b, opcode, vector);
        return b.binary(opcode, start, total);
    }
    (0..b.type_of(vector).count().min).fold(start, |result, lane| {
        let lane = b.extract(vector, lane);
        b.binary(opcode, result, lane)
    })
}
