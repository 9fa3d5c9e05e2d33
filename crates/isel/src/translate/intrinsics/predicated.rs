//! The `llvm.vp.*` family on fixed vectors, as unpredicated operations.
//!
//! The explicit length is folded into the mask. A lane that is switched off gives poison, so the
//! mask matters only where such a lane could trap, touch memory or reach a result.

use lanewright_ir::{BinaryOp, CastOp, InstKind, Intrinsic, VpOp};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, IntPredicate, Opcode, Type, VirtReg};

use super::vector::{first_active_lane, reduce, reduce_floats, steps};
use super::{IntrinsicCall, Translated, Translation, one};
use crate::{Builder, Result};

/// The lanes of `mask` that are below `length`.
fn limited(b: &mut Builder, mask: VirtReg, length: VirtReg) -> VirtReg {
    let ty = b.type_of(mask).with_element(Type::I32);
    let (positions, limit) = (steps(b, ty), b.splat(ty, length));
    let inside = b.icmp(IntPredicate::Slt, positions, limit);
    b.and(mask, inside)
}

/// No target has smaller pages.
const PAGE_SIZE: i64 = 4096;

/// The operation that a reduction repeats.
pub(super) fn reduction_opcode(op: VpOp) -> Option<Opcode> {
    Some(match op {
        VpOp::ReduceAdd => G_ADD,
        VpOp::ReduceMul => G_MUL,
        VpOp::ReduceAnd => G_AND,
        VpOp::ReduceOr => G_OR,
        VpOp::ReduceXor => G_XOR,
        VpOp::ReduceSMax => G_SMAX,
        VpOp::ReduceSMin => G_SMIN,
        VpOp::ReduceUMax => G_UMAX,
        VpOp::ReduceUMin => G_UMIN,
        VpOp::ReduceFAdd => G_FADD,
        VpOp::ReduceFMul => G_FMUL,
        VpOp::ReduceFMax => G_FMAXNUM,
        VpOp::ReduceFMin => G_FMINNUM,
        VpOp::ReduceFMaximum => G_FMAXIMUM,
        VpOp::ReduceFMinimum => G_FMINIMUM,
        _ => return None,
    })
}

impl Translation<'_, '_> {
    /// The lanes that the mask and the length at the end of the arguments leave on.
    fn active_lanes(&mut self, call: &IntrinsicCall) -> Result<VirtReg> {
        let [mask, length] = self.values(&call.arguments[call.arguments.len() - 2..])?;
        Ok(limited(&mut self.b, mask, length))
    }

    /// How many of `length` lanes a first-fault load reads: those on the page of the first. Nothing
    /// is known of that page if the first lane is off, nor of where it ends in a segment.
    pub(super) fn readable_lanes(
        &mut self,
        call: &IntrinsicCall,
        length: VirtReg,
    ) -> Result<VirtReg> {
        let [address, mask] = self.values(call.arguments)?;
        if self.space_of(call.arguments[0]) != 0 {
            return Ok(self.b.binary(G_UMIN, length, 1));
        }
        let b = &mut self.b;
        let address = b.as_int(address);
        let offset = b.and(address, PAGE_SIZE - 1);
        let mut bytes = b.sub_from(PAGE_SIZE, offset);
        if b.uniform_value(mask) != Some(-1) {
            let (is_on, none) = (b.extract(mask, 0), b.constant(b.type_of(bytes), 0));
            bytes = b.select(is_on, bytes, none);
        }
        let lanes = b.binary(G_UDIV, bytes, call.results[0].0.element().store_size().fixed);
        let lanes = b.binary(G_UMAX, lanes, 1);
        let lanes = b.fit(G_ZEXT, b.type_of(length), lanes);
        Ok(b.binary(G_UMIN, length, lanes))
    }

    pub(super) fn predicated(&mut self, op: VpOp, call: &IntrinsicCall) -> Translated {
        use VpOp::*;
        if matches!(op, Load | Store | Gather | Scatter | StridedLoad | StridedStore) {
            return self.predicated_memory(op, call);
        } else if let Some(opcode) = reduction_opcode(op) {
            return self.predicated_reduction(opcode, call);
        }
        let (ty, name, arguments) = (call.results[0].0, call.intrinsic.name(), call.arguments);
        one(match op {
            SDiv | UDiv | SRem | URem => {
                let ([x, y], active, unit) =
                    (self.values(arguments)?, self.active_lanes(call)?, self.b.constant(ty, 1));
                let opcode = [(SDiv, G_SDIV), (UDiv, G_UDIV), (SRem, G_SREM)]
                    .into_iter()
                    .find(|pair| pair.0 == op);
                let divisor = self.b.select(active, y, unit);
                self.b.binary(opcode.map_or(G_UREM, |pair| pair.1), x, divisor)
            }
            Select | Merge => {
                let [mut mask, x, y, pivot] = self.values(arguments)?;
                if op == Merge {
                    // Unlike a length, a pivot may lie beyond the last lane.
                    let length = self.b.binary(G_UMIN, pivot, ty.count().min);
                    mask = limited(&mut self.b, mask, length);
                }
                self.b.select(mask, x, y)
            }
            LoadFirstFault => {
                let ([_, mask, length], data) = (self.values(arguments)?, self.b.undefined(ty));
                let length = self.readable_lanes(call, length)?;
                let mask = limited(&mut self.b, mask, length);
                let access = self.masked_access(G_MASKED_LOAD, call, mask, data)?;
                return Ok(Some(access.emit(&mut self.b).into_iter().chain([length]).collect()));
            }
            Splat => {
                let element = self.value(arguments[0])?;
                self.b.splat(ty, element)
            }
            CttzElts => {
                let ([vector], [length]) = (self.values(arguments)?, self.values(&arguments[3..])?);
                let (set, active) =
                    (self.b.icmp(IntPredicate::Ne, vector, 0), self.active_lanes(call)?);
                let found = self.b.and(set, active);
                let first = first_active_lane(&mut self.b, Type::I32, found);
                let first = self.b.binary(G_UMIN, first, length);
                self.b.fit(G_ZEXT, ty, first)
            }
            Reverse | Splice => self.move_lanes(op, call)?,
            FNeg => self.expression(&InstKind::FNeg(arguments[0]), ty)?,
            ICmp | FCmp => {
                let (lhs, rhs, predicate) = (arguments[0], arguments[1], self.metadata(call, 2));
                let comparison =
                    match op {
                        ICmp => IntPredicate::from_name(&predicate)
                            .map(|predicate| InstKind::ICmp { predicate, lhs, rhs }),
                        _ => FloatPredicate::from_name(&predicate)
                            .map(|predicate| InstKind::FCmp { predicate, lhs, rhs }),
                    };
                let Some(comparison) = comparison else { return Ok(None) };
                self.expression(&comparison, ty)?
            }
            _ => match (BinaryOp::from_name(name), CastOp::from_name(name)) {
                (Some(op), _) => self.expression(
                    &InstKind::Binary { op, lhs: arguments[0], rhs: arguments[1] },
                    ty,
                )?,
                (_, Some(op)) => {
                    self.expression(&InstKind::Cast { op, value: arguments[0] }, ty)?
                }
                _ => {
                    let name = if op == RoundToZero { "trunc" } else { name };
                    let intrinsic = Intrinsic::of_function(format!("llvm.{name}").as_bytes())
                        .unwrap_or(Intrinsic::Unknown);
                    let (arguments, results) =
                        (&arguments[..arguments.len() - 2], call.results.clone());
                    return self.known_intrinsic(&IntrinsicCall {
                        intrinsic,
                        arguments,
                        results,
                        ..*call
                    });
                }
            },
        })
    }

    fn predicated_memory(&mut self, op: VpOp, call: &IntrinsicCall) -> Translated {
        let (mask, pointer) = (self.active_lanes(call)?, usize::from(call.results.is_empty()));
        let data = match call.results.first() {
            Some(&(ty, _)) => self.b.undefined(ty),
            None => self.value(call.arguments[0])?,
        };
        let (opcode, strides) = match op {
            VpOp::Load => (G_MASKED_LOAD, false),
            VpOp::Store => (G_MASKED_STORE, false),
            VpOp::Gather | VpOp::StridedLoad => (G_GATHER, op == VpOp::StridedLoad),
            _ => (G_SCATTER, op == VpOp::StridedStore),
        };
        let mut access = self.masked_access(opcode, call, mask, data)?;
        if strides {
            let (stride, ty) = (
                self.value(call.arguments[pointer + 1])?,
                self.b.type_of(data).with_element(self.b.index_type()),
            );
            let stride = self.b.fit(G_SEXT, ty.element(), stride);
            let (positions, stride) = (steps(&mut self.b, ty), self.b.splat(ty, stride));
            access.indices = Some((self.b.mul(positions, stride), 1));
        }
        Ok(Some(access.emit(&mut self.b).into_iter().collect()))
    }

    /// Inactive lanes are replaced by a value that changes nothing.
    fn predicated_reduction(&mut self, opcode: Opcode, call: &IntrinsicCall) -> Translated {
        let ([start, vector], active) = (self.values(call.arguments)?, self.active_lanes(call)?);
        let (ty, b) = (self.b.type_of(vector), &mut self.b);
        let neutral = match opcode {
            G_ADD | G_XOR => b.constant(ty, 0),
            G_MUL => b.constant(ty, 1),
            G_FADD => b.sign_bit(ty),
            G_FMUL => {
                let unit = b.constant(ty.with_element(Type::I32), 1);
                b.cast(G_SITOFP, ty, unit)
            }
            _ => b.splat(ty, start),
        };
        let vector = b.select(active, vector, neutral);
        if matches!(opcode, G_FADD | G_FMUL) {
            return one(reduce_floats(b, opcode, start, vector));
        }
        let total = reduce(b, opcode, vector);
        one(b.binary(opcode, start, total))
    }

    /// Reversal and splicing, where lanes move by amounts that are only known at run time.
    fn move_lanes(&mut self, op: VpOp, call: &IntrinsicCall) -> Result<VirtReg> {
        let (ty, first) = (call.results[0].0, self.value(call.arguments[0])?);
        let length = self.lane_index(call.arguments[if op == VpOp::Reverse { 2 } else { 4 }])?;
        let extract = |b: &mut Builder, vector: VirtReg, index: VirtReg| {
            b.value(G_EXTRACT_VECTOR_ELT, ty.element(), [vector.into(), index.into()])
        };
        if op == VpOp::Reverse {
            return Ok(self.b.build_lanes(ty.count().min, |b, lane| {
                let index = b.sub(length, lane + 1);
                extract(b, first, index)
            }));
        }
        let (second, offset) = (self.value(call.arguments[1])?, self.immediate(call, 2));
        let start = if offset < 0 { self.b.add(length, offset) } else { self.b.index(offset) };
        Ok(self.b.build_lanes(ty.count().min, |b, lane| {
            let index = b.add(start, lane);
            let (in_first, beyond) =
                (b.icmp(IntPredicate::Ult, index, length), b.sub(index, length));
            let (x, y) = (extract(b, first, index), extract(b, second, beyond));
            b.select(in_first, x, y)
        }))
    }
}
