//! Integer intrinsics that are more than one opcode, or whose arguments choose it.

use lanewright_ir::Intrinsic::*;
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, Type, Unsupported};

use super::{IntrinsicCall, Translated, Translation, one};

impl Translation<'_, '_> {
    pub(super) fn integer_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        let rotates = call.arguments.len() == 3 && call.arguments[0] == call.arguments[1];
        match call.intrinsic {
            Ctlz => self.direct(
                if self.immediate(call, 1) == 0 { G_CTLZ } else { G_CTLZ_ZERO_UNDEF },
                call,
            ),
            Cttz => self.direct(
                if self.immediate(call, 1) == 0 { G_CTTZ } else { G_CTTZ_ZERO_UNDEF },
                call,
            ),
            Fshl | Fshr if rotates => {
                let [value, _, count] = self.values(call.arguments)?;
                one(self.b.binary(
                    if call.intrinsic == Fshl { G_ROTL } else { G_ROTR },
                    value,
                    count,
                ))
            }
            Fshl => self.direct(G_FSHL, call),
            Fshr => self.direct(G_FSHR, call),
            SCmp | UCmp => {
                let [x, y] = self.values(call.arguments)?;
                let greater =
                    if call.intrinsic == SCmp { IntPredicate::Sgt } else { IntPredicate::Ugt };
                let [above, below] = [greater, greater.swapped()].map(|predicate| {
                    let holds = self.b.icmp(predicate, x, y);
                    self.b.zext(call.results[0].0, holds)
                });
                one(self.b.sub(above, below))
            }
            PtrMask => {
                let [pointer, mask] = self.values(call.arguments)?;
                let bits = self.b.as_int(pointer);
                let mask = self.b.fit(G_ZEXT, self.b.type_of(bits), mask);
                let bits = self.b.and(bits, mask);
                one(self.b.bitcast(call.results[0].0, bits))
            }
            Clmul => {
                let ([x, y], ty) = (self.values(call.arguments)?, call.results[0].0);
                let zero = self.b.constant(ty, 0);
                one((0..ty.lane_bits()).fold(zero, |sum, position| {
                    let bit = self.b.single_bit(ty, position);
                    let bit = self.b.and(y, bit);
                    let term = self.b.mul(x, bit);
                    self.b.xor(sum, term)
                }))
            }
            SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat
            | UDivFixSat => self.fixed_point(call),
            _ => Ok(None),
        }
    }

    /// Computes at twice the width, where nothing overflows.
    fn fixed_point(&mut self, call: &IntrinsicCall) -> Translated {
        let (ty, scale) = (call.results[0].0, self.immediate(call, 2));
        let signed = matches!(call.intrinsic, SMulFix | SMulFixSat | SDivFix | SDivFixSat);
        if ty.lane_bits() > Type::MAX_LANE_BITS / 2 {
            return Err(Unsupported::new(format_args!("fixed-point arithmetic on {ty}")));
        }
        let wide = ty.with_element(Type::int(ty.lane_bits() * 2));
        let [x, y] = self
            .values(call.arguments)?
            .map(|value| self.b.cast(if signed { G_SEXT } else { G_ZEXT }, wide, value));
        let b = &mut self.b;
        let mut result = if matches!(call.intrinsic, SMulFix | UMulFix | SMulFixSat | UMulFixSat) {
            let product = b.mul(x, y);
            b.binary(if signed { G_ASHR } else { G_LSHR }, product, scale)
        } else {
            let scaled = b.shl(x, scale);
            b.binary(if signed { G_SDIV } else { G_UDIV }, scaled, y)
        };
        if matches!(call.intrinsic, SMulFixSat | UMulFixSat | SDivFixSat | UDivFixSat) {
            let greatest = b.low_bits(wide, ty.lane_bits() - u32::from(signed));
            result = b.binary(if signed { G_SMIN } else { G_UMIN }, result, greatest);
            if signed {
                let least = b.not(greatest);
                result = b.binary(G_SMAX, result, least);
            }
        }
        one(b.trunc(ty, result))
    }
}
