//! The registers that stand for each illegal value, and the artifacts that lead to and from them.
//!
//! An artifact that produces an illegal value records that value's *form*: one register of the
//! type that its [`TypeStep`] names, or two halves. An artifact that consumes one reads the form.
//! The bits and lanes that a form adds to its value are undefined.

use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Type, VirtReg};
use lanewright_support::IdVec;
use smallvec::smallvec;

use super::TypeStep::{self, Halve, Legal, Promote, Scalarize, Soften, Widen};
use crate::renames::Renames;
use crate::{Builder, Op, Result, Results};

#[derive(Default)]
pub(super) struct Forms {
    forms: IdVec<VirtReg, [VirtReg; 2]>,
    pub renames: Renames,
}

/// What an artifact comes to.
pub(super) enum Outcome {
    /// Its result is this other register.
    Is(VirtReg),
    /// Its result has this form.
    Whole(VirtReg),
    Halves(VirtReg, VirtReg),
    /// Its two results are these.
    Are([VirtReg; 2]),
}

use Outcome::{Are, Halves, Is, Whole};

impl Forms {
    pub fn clear(&mut self) {
        self.forms.clear();
        self.renames.clear();
    }

    pub fn finish(&mut self, b: &mut Builder) {
        if b.context.debug {
            let formed = self.forms.iter().filter(|(_, form)| form[0] != VirtReg::NONE);
            b.function.replacements.extend(formed.map(|(value, _)| (value, self.halves(value))));
        }
        self.renames.finish(b.function, b.context);
    }

    pub fn whole(&self, value: VirtReg) -> VirtReg {
        self.renames.resolve(self.forms[value][0])
    }

    fn halves(&self, value: VirtReg) -> [VirtReg; 2] {
        self.forms[value].map(|half| self.renames.resolve(half))
    }

    pub fn set(&mut self, value: VirtReg, form: [VirtReg; 2]) {
        self.forms.grow(value.index() + 1, [VirtReg::NONE; 2]);
        self.forms[value] = form;
    }

    pub fn rename(&mut self, op: &Op, results: &[VirtReg]) {
        debug_assert_eq!(op.outputs.len(), results.len());
        op.outputs.iter().zip(results).for_each(|(&old, &new)| self.renames.insert(old, new));
    }

    /// Handles `op` and says so, if it produces or consumes a form.
    pub fn resolve(&mut self, b: &mut Builder, op: &Op) -> Result<bool> {
        if op.b.is_vector() || op.a.is_vector() {
            if let Some(forms) = self.resolve_mask(b, op) {
                op.outputs.iter().zip(forms).for_each(|(&mask, form)| self.set(mask, [form; 2]));
                return Ok(true);
            }
            if let Some(result) = self.consume_mask(b, op) {
                self.rename(op, &[result]);
                return Ok(true);
            }
        }
        let resolver: fn(&Self, &mut Builder, &Op, TypeStep, TypeStep) -> _ = match op.opcode {
            G_TRUNC => Self::truncate,
            G_ANYEXT | G_ZEXT | G_SEXT => Self::extend,
            G_RESIZE_VECTOR => Self::resize,
            G_BITCAST => Self::reinterpret,
            G_MERGE_VALUES | G_UNMERGE_VALUES | G_BUILD_VECTOR | G_EXTRACT_VECTOR_ELT => {
                Self::regroup
            }
            _ => return Ok(false),
        };
        let legality = b.context.legality;
        let (to, from) = (legality.step(op.a)?, legality.step(op.b)?);
        match resolver(self, b, op, to, from) {
            None => return Ok(false),
            Some(Is(result)) => self.rename(op, &[result]),
            Some(Are(results)) => self.rename(op, &results),
            Some(Whole(form)) => self.set(op.outputs[0], [form; 2]),
            Some(Halves(low, high)) => self.set(op.outputs[0], [low, high]),
        }
        Ok(true)
    }

    fn truncate(&self, b: &mut Builder, op: &Op, to: TypeStep, from: TypeStep) -> Option<Outcome> {
        let source = op.inputs[0];
        Some(match (to, from) {
            (Promote(wide), _) => Whole(b.fit(G_ANYEXT, wide, source)),
            (_, Promote(_)) => Is(b.trunc(op.a, self.whole(source))),
            (_, Halve) if !op.b.is_vector() => Is(b.trunc(op.a, self.halves(source)[0])),
            _ => return None,
        })
    }

    fn extend(&self, b: &mut Builder, op: &Op, to: TypeStep, from: TypeStep) -> Option<Outcome> {
        let source = op.inputs[0];
        Some(match (to, from) {
            (_, Promote(_)) => {
                let wide = extend_in_place(b, op.opcode, self.whole(source), op.b.lane_bits());
                Is(b.fit(op.opcode, op.a, wide))
            }
            (Promote(wide), _) => Whole(b.cast(op.opcode, wide, source)),
            (Halve, _) if !op.a.is_vector() => {
                let half = op.a.halved();
                let low = b.cast(op.opcode, half, source);
                let high = match op.opcode {
                    G_ZEXT => b.constant(half, 0),
                    G_SEXT => b.sign_fill(low),
                    _ => b.undefined(half),
                };
                Halves(low, high)
            }
            _ => return None,
        })
    }

    fn reinterpret(
        &self,
        b: &mut Builder,
        op: &Op,
        to: TypeStep,
        from: TypeStep,
    ) -> Option<Outcome> {
        let source = op.inputs[0];
        if from != Soften {
            return (to == Soften).then(|| Whole(b.bitcast(op.a.as_int(), source)));
        }
        let bits = match b.bits_of(source) {
            Some(bits) => b.constant_from(op.b.as_int(), |index| bits.word(index)),
            None if b.floats(source) => b.undefined(op.b.as_int()),
            None => self.whole(source),
        };
        Some(Is(b.bitcast(op.a, bits)))
    }

    fn resize(&self, b: &mut Builder, op: &Op, to: TypeStep, from: TypeStep) -> Option<Outcome> {
        let (source, count) = (op.inputs[0], op.a.count());
        let grows = count.min > op.b.count().min;
        Some(match (to, from) {
            (Promote(_), _) | (Legal, Legal) => return None,
            (_, Widen(_)) => Is(b.resize(count, self.whole(source))),
            (Widen(long), _) => Whole(b.resize(long.count(), source)),
            (Halve, _) if grows => {
                Halves(b.resize(count.halved(), source), b.undefined(op.a.halved()))
            }
            (_, Scalarize) => Is(b.first_lane(op.a, self.whole(source))),
            (Scalarize, _) => Whole(b.extract(source, 0)),
            _ => Is(b.resize(count, self.halves(source)[0])),
        })
    }

    fn regroup(&self, b: &mut Builder, op: &Op, to: TypeStep, from: TypeStep) -> Option<Outcome> {
        let first = op.inputs[0];
        Some(match (op.opcode, to, from) {
            (G_MERGE_VALUES, Halve, _) => Halves(first, op.inputs[1]),
            (G_UNMERGE_VALUES, _, Halve) => Are(self.halves(first)),
            (G_BUILD_VECTOR, Scalarize, _) => Whole(first),
            (G_EXTRACT_VECTOR_ELT, _, Scalarize) if !b.floats(first) => Is(self.whole(first)),
            (G_EXTRACT_VECTOR_ELT, _, Scalarize) => Is(b.extract(first, 0)),
            (G_EXTRACT_VECTOR_ELT, _, Halve) if !b.floats(first) => {
                let lane = u32::try_from(b.function.constant_value(op.inputs[1])?).ok()?;
                (lane < op.b.count().fixed()?).then(|| Is(self.extract(b, first, lane)))?
            }
            _ => return None,
        })
    }

    /// Goes straight to the part that has the lane. A rewrite for each halving would leave many
    /// times as many dead instructions as there are lanes.
    fn extract(&self, b: &mut Builder, mut vector: VirtReg, mut lane: u32) -> VirtReg {
        while !b.floats(vector) && matches!(b.context.legality.step(b.type_of(vector)), Ok(Halve)) {
            let half = b.type_of(vector).count().min / 2;
            (vector, lane) = (self.halves(vector)[(lane / half) as usize], lane % half);
        }
        b.extract(vector, lane)
    }
}

/// Makes the bits of each lane above its lowest `bits` what `extension` would.
pub(super) fn extend_in_place(
    b: &mut Builder,
    extension: Opcode,
    value: VirtReg,
    bits: u32,
) -> VirtReg {
    let ty: Type = b.type_of(value);
    match extension {
        G_ZEXT => {
            let mask = b.low_bits(ty, bits);
            b.and(value, mask)
        }
        G_SEXT => {
            let raised = b.shl(value, ty.lane_bits() - bits);
            b.ashr(raised, ty.lane_bits() - bits)
        }
        _ => value,
    }
}

/// The floating twin of a constant that was written inside a block.
pub(super) fn float_constant(b: &mut Builder, op: &Op) -> Results {
    smallvec![match b.bits_of(op.outputs[0]) {
        Some(bits) => b.constant_from(op.a, |index| bits.word(index)),
        None => b.undefined(op.a),
    }]
}
