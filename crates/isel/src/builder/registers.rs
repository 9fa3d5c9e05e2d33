//! A value of any type as the list of registers that carry it into a call or through a phi.
//!
//! Splitting and joining take the same steps as the legalizer does, so it resolves what they
//! build without leaving an instruction behind.

use lanewright_mir::opcode::{G_ANYEXT, G_BITCAST};
use lanewright_mir::{Type, VirtReg};
use smallvec::SmallVec;

use super::Builder;
use crate::Result;
use crate::legalize::TypeStep;

pub(crate) type Parts = SmallVec<[VirtReg; 4]>;

impl Builder<'_> {
    /// The `count` registers that [`Legality::registers`](crate::legalize::Legality::registers)
    /// describes, lowest bits or lanes first.
    pub(crate) fn split_into_registers(&mut self, value: VirtReg, count: usize) -> Result<Parts> {
        let mut parts = Parts::new();
        self.split(value, &mut parts)?;
        parts.truncate(count);
        Ok(parts)
    }

    fn split(&mut self, value: VirtReg, parts: &mut Parts) -> Result<()> {
        let next = match self.context.legality.step(self.type_of(value))? {
            TypeStep::Legal => {
                parts.push(value);
                return Ok(());
            }
            TypeStep::Promote(wide) => self.cast(G_ANYEXT, wide, value),
            TypeStep::Widen(wide) => self.resize(wide.count(), value),
            TypeStep::Scalarize => self.extract(value, 0),
            TypeStep::Soften => self.as_int(value),
            TypeStep::Halve => {
                let [low, high] = self.unmerge(value);
                self.split(low, parts)?;
                high
            }
        };
        self.split(next, parts)
    }

    /// The inverse of [`split_into_registers`](Self::split_into_registers).
    pub(crate) fn join_registers(
        &mut self,
        ty: Type,
        parts: &mut impl Iterator<Item = VirtReg>,
    ) -> Result<VirtReg> {
        Ok(match self.context.legality.step(ty)? {
            TypeStep::Legal => match parts.next() {
                Some(part) => self.cast(G_BITCAST, ty, part),
                None => self.undefined(ty),
            },
            TypeStep::Soften => {
                let bits = self.join_registers(ty.as_int(), parts)?;
                self.bitcast(ty, bits)
            }
            TypeStep::Promote(wide) => {
                let wide = self.join_registers(wide, parts)?;
                self.trunc(ty, wide)
            }
            TypeStep::Widen(wide) => {
                let wide = self.join_registers(wide, parts)?;
                self.resize(ty.count(), wide)
            }
            TypeStep::Scalarize => {
                let lane = self.join_registers(ty.element(), parts)?;
                self.build_vector(&[lane])
            }
            TypeStep::Halve => {
                let low = self.join_registers(ty.halved(), parts)?;
                let high = self.join_registers(ty.halved(), parts)?;
                self.merge(low, high)
            }
        })
    }
}
