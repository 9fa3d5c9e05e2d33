//! Cuts parameters into the parts that registers carry, and puts them together again.
//!
//! Code from LLVM must be able to call ours, so vectors that no register holds are cut as it does.

use lanewright_mir::opcode::{G_ADD, G_ANYEXT, G_BITCAST, G_FPEXT, G_FPTRUNC};
use lanewright_mir::{CallingConv, Type, VirtReg};
use lanewright_support::ElementCount;
use smallvec::{Array, SmallVec};

use super::{Parameter, Part, Place};
use crate::legalize::Action;
use crate::{Builder, Result};

pub(super) type ArgumentParts = SmallVec<[Part; 8]>;
pub(crate) type ResultParts = SmallVec<[Part; 2]>;
pub(super) type Registers = SmallVec<[VirtReg; 8]>;

/// What becomes of fixed vectors at a call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VectorPassing {
    /// Those that no registers suit are cut into scalars.
    #[default]
    Usual,
    /// Those are cut into vectors of one lane.
    LanesAsVectors,
    /// All are cut into scalars.
    Scalars,
    /// As usual, but a shorter one is first filled to this many bits: one of several integers by
    /// widening them, and any other by more lanes.
    FilledTo(u32),
    /// As usual, but a shorter one of several integers is first filled to this many bits by
    /// widening them, and a lane of this many bits that goes by itself is passed as a `double`, both
    /// only if there are vector registers. A single `half` is extended to `float`.
    PromotedTo(u32),
}

/// How a vector crosses a call.
enum Passing {
    /// As this type, which has as many lanes and at least as wide.
    Whole(Type),
    /// As the first lanes of this type.
    Padded(Type),
    /// Each lane as a scalar of its own, or as the first lane of a vector of this type.
    Lanes(u32, Option<Type>),
    /// Each lane as a float of its own, of which this is the vector.
    Floats(Type),
}

impl Part {
    /// What lies in memory for this part. Of a vector that only carries one lane, that is the lane.
    pub fn stored_type(&self) -> Type {
        if self.ty.is_vector() && self.whole.ty.count().fixed() == Some(self.count) {
            self.ty.element()
        } else {
            self.ty
        }
    }
}

impl Builder<'_> {
    /// The value of [`Part::stored_type`] in `register`.
    pub(super) fn for_memory(&mut self, part: &Part, register: VirtReg) -> VirtReg {
        let is_lane = self.type_of(register).is_vector() && !part.stored_type().is_vector();
        if is_lane { self.extract(register, 0) } else { register }
    }

    /// The inverse.
    pub(super) fn for_register(&mut self, part: &Part, stored: VirtReg) -> VirtReg {
        if part.stored_type() == part.ty { stored } else { self.first_lane(part.ty, stored) }
    }

    /// The vector whose first lane stands for one of the fixed vector `ty`. Two lanes of the widest
    /// element might take two registers.
    fn lane_carrier(&self, ty: Type) -> Option<Type> {
        let legality = self.context.legality;
        if !ty.is_vector() || legality.vector_passing != VectorPassing::LanesAsVectors {
            return None;
        }
        let count =
            if ty.lane_bits() < 64 { ElementCount::of(2) } else { ElementCount::scalable(1) };
        Some(ty.with_count(count)).filter(|&carrier| legality.holds(carrier))
    }

    /// How a vector of whole bytes is passed that has less than the ABI's least size.
    fn filled(&self, ty: Type) -> Option<Passing> {
        let (least, pads) = match self.context.legality.vector_passing {
            VectorPassing::FilledTo(least) => (least, true),
            VectorPassing::PromotedTo(least) => (least, false),
            _ => return None,
        };
        let (lanes, bits) = (ty.count().min, ty.lane_bits());
        if ty.min_bits() >= least || bits < 8 || !bits.is_power_of_two() {
            None
        } else if lanes == 1 || ty.is_float() {
            pads.then(|| Passing::Padded(ty.element().times(least / bits)))
        } else {
            let wide = lanes.is_power_of_two().then(|| ty.with_element(Type::int(least / lanes)));
            wide.filter(|&wide| self.context.legality.holds(wide)).map(Passing::Whole)
        }
    }

    /// Integers that are computed in wider lanes are passed in them, or if there is one lane for each
    /// `vscale`, in a vector that fills a register.
    fn scalable_passing(&self, ty: Type) -> Passing {
        let legality = self.context.legality;
        let part = legality.registers(ty).map_or(ty, |(part, _)| part);
        match (legality.action(G_ADD, part, Type::NONE), legality.widest_vector(ty)) {
            (Some(Action::Promote(..)), Some(long)) if ty.count().min == 1 => Passing::Padded(long),
            (Some(Action::Promote(_, wide)), _) => Passing::Whole(ty.with_element(wide)),
            _ => Passing::Whole(ty),
        }
    }

    fn passed_as_floats(&self, ty: Type) -> Option<Type> {
        let legality = self.context.legality;
        let VectorPassing::PromotedTo(bits) = legality.vector_passing else { return None };
        let is_cut = ty.is_vector() && (ty.count().min == 1 || !ty.count().min.is_power_of_two());
        if is_cut && ty.lane_bits() == bits && legality.holds(ty.element().times(2)) {
            return Some(ty.with_element(Type::F64));
        }
        (ty == Type::HALF.times(1)).then(|| ty.with_element(Type::F32))
    }

    fn passing(&self, ty: Type) -> Passing {
        let legality = self.context.legality;
        if ty.is_scalable() {
            return self.scalable_passing(ty);
        } else if let Some(floats) = self.passed_as_floats(ty) {
            return Passing::Floats(floats);
        }
        let is_short = ty.is_vector() && ty.count().min < 8 && !legality.holds(ty);
        if is_short && let Some(passing) = self.filled(ty) {
            return passing;
        }
        if is_short
            && ty.is_float()
            && ty.lane_bits() == 16
            && legality.holds(ty.element().times(8))
        {
            return Passing::Padded(ty.element().times(8));
        }
        let carrier = self.lane_carrier(ty);
        let lanes = match ty.count().fixed() {
            Some(1) if carrier.is_some() => return Passing::Lanes(1, carrier),
            Some(lanes @ 2..) if legality.vector_passing == VectorPassing::Scalars => {
                return Passing::Lanes(lanes, None);
            }
            Some(lanes @ 2..) => lanes,
            _ => return Passing::Whole(ty),
        };
        let bits = ty.lane_bits();
        if ty.is_int() && !(bits == 1 && carrier.is_some()) && (bits < 8 || !bits.is_power_of_two())
        {
            let wider = [8, 16, 32, 64].into_iter().filter(|&wider| wider > bits);
            let held = wider
                .map(|wider| ty.with_element(Type::int(wider)))
                .find(|&wider| legality.holds(wider));
            return held.map_or(Passing::Lanes(lanes, None), Passing::Whole);
        }
        let whole = lanes.is_power_of_two()
            || legality.holds(ty.element().times(lanes.next_power_of_two()));
        if whole { Passing::Whole(ty) } else { Passing::Lanes(lanes, carrier) }
    }

    /// Appends the parts of `parameters`, not yet placed.
    #[inline]
    pub(super) fn add_parts<A: Array<Item = Part>>(
        &self,
        parameters: &[Parameter],
        parts: &mut SmallVec<A>,
    ) -> Result<()> {
        let legality = self.context.legality;
        for &whole in parameters {
            let (ty, count) = match whole.ty.is_vector().then(|| self.passing(whole.ty)) {
                None => legality.registers(whole.ty)?,
                Some(Passing::Whole(ty) | Passing::Padded(ty)) => legality.registers(ty)?,
                Some(Passing::Floats(ty)) => (ty.element(), ty.count().min as usize),
                Some(Passing::Lanes(lanes, carrier)) => {
                    let (ty, count) = legality.registers(carrier.unwrap_or(whole.ty.element()))?;
                    // A lane takes the registers of the next power of two, even if it fills fewer.
                    (ty, count.next_power_of_two() * lanes as usize)
                }
            };
            for index in 0..count as u32 {
                parts.push(Part {
                    ty,
                    whole,
                    index,
                    count: count as u32,
                    place: Place::Special,
                    by_reference: false,
                });
            }
        }
        Ok(())
    }

    /// The placed parts of a function's results, unless they go through memory.
    pub(crate) fn result_parts(
        &self,
        convention: CallingConv,
        results: &[Parameter],
    ) -> Result<Option<ResultParts>> {
        let mut parts = ResultParts::new();
        self.add_parts(results, &mut parts)?;
        let fit = parts.is_empty()
            || self.context.target.place_results(convention, self.function.features, &mut parts)?;
        Ok(fit.then_some(parts))
    }

    /// Appends one register for each of the parts that `values` are cut into.
    pub(super) fn cut(
        &mut self,
        parts: &[Part],
        values: &[VirtReg],
        registers: &mut Registers,
    ) -> Result<()> {
        for (part, &value) in parts.iter().filter(|part| part.index == 0).zip(values) {
            let (ty, count) = (part.whole.ty, part.count as usize);
            let value =
                if part.whole.original == Type::NONE { value } else { self.bitcast(ty, value) };
            let value = match part.whole.extension {
                _ if ty.is_vector() => match self.passing(ty) {
                    Passing::Whole(wide) => self.cast(G_ANYEXT, wide, value),
                    Passing::Padded(long) => self.resize(long.count(), value),
                    Passing::Floats(floats) => {
                        let floats = self.cast(
                            if ty.is_float() { G_FPEXT } else { G_BITCAST },
                            floats,
                            value,
                        );
                        registers.extend((0..part.count).map(|lane| self.extract(floats, lane)));
                        continue;
                    }
                    Passing::Lanes(lanes, carrier) => {
                        for lane in 0..lanes {
                            let lane = self.extract(value, lane);
                            let lane = carrier.map_or(lane, |pair| self.first_lane(pair, lane));
                            registers
                                .extend(self.split_into_registers(lane, count / lanes as usize)?);
                        }
                        continue;
                    }
                },
                Some(extension) => {
                    let least = self.context.target.extended_type().lane_bits();
                    self.cast(
                        extension,
                        Type::int((part.ty.lane_bits() * part.count).max(least)),
                        value,
                    )
                }
                None => value,
            };
            if self.context.legality.holds(self.type_of(value)) {
                registers.push(value);
            } else {
                registers.extend(self.split_into_registers(value, count)?);
            }
        }
        for (part, register) in parts.iter().zip(registers) {
            let ty = self.type_of(*register);
            if part.ty.is_float() != ty.is_float() {
                *register =
                    self.bitcast(if ty.is_float() { ty.as_int() } else { part.ty }, *register);
            }
        }
        Ok(())
    }

    /// Appends the values that `registers`, one for each part, are the pieces of.
    pub(super) fn reassemble(
        &mut self,
        parts: &[Part],
        registers: &[VirtReg],
        values: &mut Vec<VirtReg>,
    ) -> Result<()> {
        for (position, part) in parts.iter().enumerate().filter(|(_, part)| part.index == 0) {
            let (ty, pieces) = (part.whole.ty, &registers[position..][..part.count as usize]);
            let value = match self.passing(ty) {
                _ if part.ty == ty => pieces[0],
                Passing::Padded(_) => self.resize(ty.count(), pieces[0]),
                Passing::Floats(_) => {
                    let floats = self.build_vector(pieces);
                    self.cast(if ty.is_float() { G_FPTRUNC } else { G_BITCAST }, ty, floats)
                }
                Passing::Whole(wide) => {
                    let wide = self.join_registers(wide, &mut pieces.iter().copied())?;
                    self.trunc(ty, wide)
                }
                Passing::Lanes(lanes, Some(_)) => {
                    self.build_lanes(lanes, |b, lane| b.extract(pieces[lane as usize], 0))
                }
                Passing::Lanes(lanes, None) => {
                    let lanes = pieces.chunks(pieces.len() / lanes as usize);
                    let lanes = lanes.map(|pieces| {
                        self.join_registers(ty.element(), &mut pieces.iter().copied())
                    });
                    let lanes = lanes.collect::<Result<Registers>>()?;
                    self.build_vector(&lanes)
                }
            };
            let original = part.whole.original;
            values.push(if original == Type::NONE { value } else { self.bitcast(original, value) });
        }
        Ok(())
    }
}
