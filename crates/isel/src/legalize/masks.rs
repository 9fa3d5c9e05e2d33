//! Vectors of `i1` on a target whose comparisons fill whole lanes.
//!
//! The form of such a mask is a vector of integers, each all ones or zero. Unlike other forms its
//! type is not fixed: it has the lane width of the comparison that made it, and a user that wants
//! another width extends or truncates it. So a comparison feeds a selection with nothing between.

use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, Type, VirtReg};
use smallvec::{SmallVec, smallvec};

use super::TypeStep;
use super::artifacts::{Forms, extend_in_place};
use crate::{Builder, Op, Results};

/// The lanes of a mask that goes with `data`.
fn lanes_for(data: Type) -> Type {
    Type::int(data.lane_bits().next_power_of_two().clamp(8, 64))
}

/// A mask's form with lanes of another width. Its flags say that each lane is only a sign.
fn refit(b: &mut Builder, ty: Type, form: VirtReg) -> VirtReg {
    b.flags = InstFlags::NSW | InstFlags::EXACT;
    let refitted = b.fit(G_SEXT, ty, form);
    b.flags = InstFlags::empty();
    refitted
}

impl Forms {
    /// The forms of the masks that `op` produces, if it can make them directly.
    pub fn resolve_mask(&self, b: &mut Builder, op: &Op) -> Option<Results> {
        let legality = b.context.legality;
        if !legality.is_wide_mask(op.a) {
            return None;
        }
        b.flags = op.flags;
        match op.opcode {
            G_ICMP | G_FCMP if !legality.is_wide_mask(op.b) => {
                Some(b.repeat(op, &op.inputs, |ty| ty.with_element(lanes_for(op.b))))
            }
            G_TRUNC => {
                b.flags = InstFlags::empty();
                let wide = b.fit(G_ANYEXT, op.a.with_element(lanes_for(op.b)), op.inputs[0]);
                Some(smallvec![extend_in_place(b, G_SEXT, wide, 1)])
            }
            // These keep every lane all ones or zero.
            G_AND | G_OR | G_XOR | G_SELECT | G_SHUFFLE_VECTOR | G_MERGE_VALUES
            | G_SPLAT_VECTOR | G_UNMERGE_VALUES | G_RESIZE_VECTOR | G_BUILD_VECTOR => {
                let conditions = usize::from(op.opcode == G_SELECT);
                let lane = self.lanes_of(b, op.a, &op.inputs[conditions..]);
                let mut inputs: SmallVec<[VirtReg; 4]> = op.inputs.clone();
                for input in &mut inputs[conditions..] {
                    *input = b.sext(b.type_of(*input).with_element(lane), *input);
                }
                Some(b.repeat(op, &inputs, |ty| ty.with_element(lane)))
            }
            _ => None,
        }
    }

    /// The lanes in which the first of `masks` that has a form lives, or else the usual ones.
    fn lanes_of(&self, b: &Builder, ty: Type, masks: &[VirtReg]) -> Type {
        let formed = masks.iter().find(|&&mask| !b.floats(mask) && b.type_of(mask).is_vector());
        match (formed, b.context.legality.step(ty)) {
            (Some(&mask), _) => b.type_of(self.whole(mask)).element(),
            (None, Ok(TypeStep::Promote(usual))) => usual.element(),
            (None, _) => Type::I8,
        }
    }

    /// The result of `op`, if it uses a mask to produce something else.
    pub fn consume_mask(&self, b: &mut Builder, op: &Op) -> Option<VirtReg> {
        if !b.context.legality.is_wide_mask(op.b) {
            return None;
        }
        let mask = Some(op.inputs[0]).filter(|&mask| op.opcode == G_SELECT || !b.floats(mask))?;
        match op.opcode {
            G_SEXT | G_ANYEXT => Some(refit(b, op.a, self.whole(mask))),
            G_ZEXT => {
                let filled = refit(b, op.a, self.whole(mask));
                Some(b.lshr(filled, op.a.lane_bits() - 1))
            }
            G_SELECT => {
                let mask = b.sext(op.a.with_element(lanes_for(op.a)), mask);
                Some(b.select(mask, op.inputs[1], op.inputs[2]))
            }
            G_BITCAST
                if op.a == Type::int(op.b.min_bits()) && b.context.legality.has_lane_bits() =>
            {
                Some(b.value(G_LANE_BITS, op.a, [self.whole(mask).into()]))
            }
            G_EXTRACT_VECTOR_ELT => {
                let form = self.whole(mask);
                let ty = b.type_of(form).element();
                let lane = b.value(op.opcode, ty, [form.into(), op.inputs[1].into()]);
                Some(b.trunc(Type::I1, lane))
            }
            _ => None,
        }
    }
}
