//! Cuts parameters into the parts that registers carry, and puts them together again.
//!
//! Code from LLVM must be able to call ours, so vectors that no register holds are cut as it does.

use lanewright_mir::opcode::G_ANYEXT;
use lanewright_mir::{Type, VirtReg};
use smallvec::{Array, SmallVec};

use super::{Parameter, Part, Place};
use crate::{Builder, Result};

pub(super) type ArgumentParts = SmallVec<[Part; 8]>;
pub(crate) type ResultParts = SmallVec<[Part; 2]>;
pub(super) type Registers = SmallVec<[VirtReg; 8]>;

/// How a vector crosses a call.
enum Passing {
    /// As this type, which has as many lanes and at least as wide.
    Whole(Type),
    /// As the first lanes of this type.
    Padded(Type),
    /// Each lane as a scalar of its own.
    Lanes(u32),
}

impl Builder<'_> {
    fn passing(&self, ty: Type) -> Passing {
        let legality = self.context.legality;
        let is_short =
            ty.is_vector() && !ty.is_scalable() && ty.count().min < 8 && !legality.holds(ty);
        if is_short
            && ty.is_float()
            && ty.lane_bits() == 16
            && legality.holds(ty.element().times(8))
        {
            return Passing::Padded(ty.element().times(8));
        }
        let Some(lanes) = ty.count().fixed().filter(|&lanes| lanes > 1) else {
            return Passing::Whole(ty);
        };
        let bits = ty.lane_bits();
        if ty.is_int() && (bits < 8 || !bits.is_power_of_two()) {
            let wider = [8, 16, 32, 64].into_iter().filter(|&wider| wider > bits);
            let held = wider
                .map(|wider| ty.with_element(Type::int(wider)))
                .find(|&wider| legality.holds(wider));
            return held.map_or(Passing::Lanes(lanes), Passing::Whole);
        }
        let whole = lanes.is_power_of_two()
            || legality.holds(ty.element().times(lanes.next_power_of_two()));
        if whole { Passing::Whole(ty) } else { Passing::Lanes(lanes) }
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
                Some(Passing::Lanes(lanes)) => {
                    let (ty, count) = legality.registers(whole.ty.element())?;
                    (ty, count * lanes as usize)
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
    pub(crate) fn result_parts(&self, results: &[Parameter]) -> Result<Option<ResultParts>> {
        let mut parts = ResultParts::new();
        self.add_parts(results, &mut parts)?;
        let fit = parts.is_empty()
            || self.context.target.place_results(self.function.features, &mut parts)?;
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
            let value = match part.whole.extension {
                _ if ty.is_vector() => match self.passing(ty) {
                    Passing::Whole(wide) => self.cast(G_ANYEXT, wide, value),
                    Passing::Padded(long) => self.resize(long.count(), value),
                    Passing::Lanes(lanes) => {
                        for lane in 0..lanes {
                            let lane = self.extract(value, lane);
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
            values.push(match self.passing(ty) {
                _ if part.ty == ty => pieces[0],
                Passing::Padded(_) => self.resize(ty.count(), pieces[0]),
                Passing::Whole(wide) => {
                    let wide = self.join_registers(wide, &mut pieces.iter().copied())?;
                    self.trunc(ty, wide)
                }
                Passing::Lanes(lanes) => {
                    let lanes = pieces.chunks(pieces.len() / lanes as usize);
                    let lanes = lanes.map(|pieces| {
                        self.join_registers(ty.element(), &mut pieces.iter().copied())
                    });
                    let lanes = lanes.collect::<Result<Registers>>()?;
                    self.build_vector(&lanes)
                }
            });
        }
        Ok(())
    }
}
