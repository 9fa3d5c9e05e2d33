//! Floating-point intrinsics that are calls of the C library, and the constrained ones.

use lanewright_ir::{ConstrainedOp, Intrinsic, Intrinsic::*};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, Operand, Type, Unsupported, VirtReg};
use smallvec::{SmallVec, smallvec};

use super::{IntrinsicCall, Leaves, Translated, Translation, one};
use crate::legalize::math_routine;
use crate::{Builder, Result};

impl Translation<'_, '_> {
    pub(super) fn math_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        let count = match call.intrinsic {
            Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10
            | Log | Log2 | Log10 | LRound | LLRound | LRint | LLRint | Frexp | Modf | SinCos => 1,
            Pow | Atan2 | Powi | Ldexp => 2,
            Constrained(op) => return self.constrained(op, call),
            IsFpClass => {
                let (value, classes) =
                    (self.value(call.arguments[0])?, self.immediate(call, 1) as i32);
                return one(self.b.value(
                    G_IS_FPCLASS,
                    call.results[0].0,
                    [value.into(), Operand::imm(classes)],
                ));
            }
            // Multiplying by one quiets a signalling NaN and flushes what the machine flushes.
            Canonicalize => {
                let (value, ty) = (self.value(call.arguments[0])?, call.results[0].0);
                let unit = self.b.constant(ty.with_element(Type::I32), 1);
                let unit = self.b.cast(G_SITOFP, ty, unit);
                self.b.flags |= InstFlags::STRICT;
                return one(self.b.binary(G_FMUL, value, unit));
            }
            ConvertToFp16 => {
                let value = self.value(call.arguments[0])?;
                let half = self.b.cast(G_FPTRUNC, Type::HALF, value);
                let bits = self.b.as_int(half);
                return one(self.b.fit(G_ZEXT, call.results[0].0, bits));
            }
            ConvertFromFp16 => {
                let bits = self.value(call.arguments[0])?;
                let bits = self.b.fit(G_ZEXT, Type::I16, bits);
                let half = self.b.bitcast(Type::HALF, bits);
                return one(self.b.cast(G_FPEXT, call.results[0].0, half));
            }
            _ => return Ok(None),
        };
        let arguments: Result<Leaves> =
            call.arguments[..count].iter().map(|&value| self.value(value)).collect();
        let results: SmallVec<[Type; 2]> = call.results.iter().map(|result| result.0).collect();
        call_by_lanes(&mut self.b, call.intrinsic, &arguments?, &results).map(Some)
    }

    /// The plain operation, marked so that it is neither dropped nor folded.
    fn constrained(&mut self, op: ConstrainedOp, call: &IntrinsicCall) -> Translated {
        self.b.flags |= InstFlags::STRICT;
        let opcode = match op {
            ConstrainedOp::FAdd => G_FADD,
            ConstrainedOp::FSub => G_FSUB,
            ConstrainedOp::FMul => G_FMUL,
            ConstrainedOp::FDiv => G_FDIV,
            ConstrainedOp::FRem => G_FREM,
            ConstrainedOp::FpToSi => G_FPTOSI,
            ConstrainedOp::FpToUi => G_FPTOUI,
            ConstrainedOp::SiToFp => G_SITOFP,
            ConstrainedOp::UiToFp => G_UITOFP,
            ConstrainedOp::FpTrunc => G_FPTRUNC,
            ConstrainedOp::FpExt => G_FPEXT,
            ConstrainedOp::FCmp | ConstrainedOp::FCmpSignaling => {
                let Some(predicate) = FloatPredicate::from_name(&self.metadata(call, 2)) else {
                    return Ok(None);
                };
                let [x, y] = self.values(call.arguments)?;
                self.b.flags.set(InstFlags::SIGNALING, op == ConstrainedOp::FCmpSignaling);
                return one(self.b.fcmp(predicate, x, y));
            }
            _ => {
                let Some(intrinsic) =
                    Intrinsic::of_function(format!("llvm.{}", call.intrinsic.name()).as_bytes())
                else {
                    return Ok(None);
                };
                return self.known_intrinsic(&IntrinsicCall {
                    intrinsic,
                    results: call.results.clone(),
                    ..*call
                });
            }
        };
        self.direct(opcode, call)
    }
}

fn call_by_lanes(
    b: &mut Builder,
    intrinsic: Intrinsic,
    arguments: &[VirtReg],
    results: &[Type],
) -> Result<Leaves> {
    if !results[0].is_vector() {
        return call_library(b, intrinsic, arguments, results);
    }
    if let Some(integers) = round_in_place(b, intrinsic, arguments[0], results[0]) {
        return Ok(smallvec![integers]);
    }
    b.remark(G_CALL, results[0], "the C library takes one number at a time");
    let elements: SmallVec<[Type; 2]> = results.iter().map(|ty| ty.element()).collect();
    let Some(count) = results[0].count().fixed() else {
        let call = |b: &mut Builder, lanes: &[VirtReg]| {
            Ok(call_library(b, intrinsic, lanes, &elements)?.into_iter().collect())
        };
        return Ok(b.map_lanes(arguments, results, call)?.into_iter().collect());
    };
    let mut columns: SmallVec<[Vec<VirtReg>; 2]> = smallvec![Vec::new(); results.len()];
    for lane in 0..count {
        let of_lane = |&value: &VirtReg| {
            if b.type_of(value).is_vector() { b.extract(value, lane) } else { value }
        };
        let arguments: Leaves = arguments.iter().map(of_lane).collect();
        let values = call_library(b, intrinsic, &arguments, &elements)?;
        columns.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
    }
    Ok(columns.iter().map(|column| b.build_vector(column)).collect())
}

/// `lrint` or `lround` of a vector, if the target can round one.
fn round_in_place(b: &mut Builder, intrinsic: Intrinsic, x: VirtReg, to: Type) -> Option<VirtReg> {
    let opcode = match intrinsic {
        LRint | LLRint => G_FRINT,
        LRound | LLRound => G_FROUND,
        _ => return None,
    };
    let legality = b.context.legality;
    let (register, _) = legality.registers(b.type_of(x)).ok()?;
    (register.is_vector() && legality.supports(opcode, register)).then(|| {
        let whole = b.unary(opcode, x);
        b.cast(G_FPTOSI, to, whole)
    })
}

fn call_library(
    b: &mut Builder,
    intrinsic: Intrinsic,
    arguments: &[VirtReg],
    results: &[Type],
) -> Result<Leaves> {
    let written = b.type_of(arguments[0]);
    let ty = if written.lane_bits() < 32 { Type::F32 } else { written };
    let mut arguments: Leaves = arguments.into();
    for argument in &mut arguments {
        *argument = if b.type_of(*argument).is_float() {
            b.cast(G_FPEXT, ty, *argument)
        } else {
            to_c_int(b, *argument)
        };
    }
    // Only the routine for `long` raises "invalid" at the ends of that type.
    let is_long = matches!(intrinsic, LRound | LRint) && results[0] == b.index_type();
    let whole = if is_long { results[0] } else { Type::I64 };
    let name = match (intrinsic, ty) {
        (Powi, Type::F32) => Some("__powisf2".into()),
        (Powi, Type::F64) => Some("__powidf2".into()),
        (Powi, Type::F80) => Some("__powixf2".into()),
        (Powi, _) => Some("__powitf2".into()),
        (LRound, _) if !is_long => math_routine(b, "llround", ty),
        (LRint, _) if !is_long => math_routine(b, "llrint", ty),
        (SinCos, _) => {
            let halves = [Sin, Cos]
                .into_iter()
                .map(|half| Ok(call_library(b, half, &arguments, &results[..1])?[0]));
            return halves.collect();
        }
        _ => math_routine(b, intrinsic.name(), ty),
    };
    let name =
        name.ok_or_else(|| Unsupported::new(format_args!("{} on {written}", intrinsic.name())))?;

    // A second result comes back through a pointer.
    let second =
        results.get(1).map(|result| b.temporary(if result.is_float() { ty } else { Type::I32 }));
    arguments.extend(second.map(|(address, _)| address));
    let mut values: Leaves = smallvec![b.runtime_function(
        &name,
        if results[0].is_float() { ty } else { whole },
        &arguments
    )?];
    values.extend(second.map(|(address, memory)| b.load(address, memory)));
    let narrow = |(value, &ty): (VirtReg, &Type)| {
        if ty.is_float() { b.cast(G_FPTRUNC, ty, value) } else { b.fit(G_SEXT, ty, value) }
    };
    Ok(values.into_iter().zip(results).map(narrow).collect())
}

/// An exponent as an `int`, clamped if it is wider.
fn to_c_int(b: &mut Builder, mut value: VirtReg) -> VirtReg {
    if b.type_of(value).lane_bits() > 32 {
        value = b.binary(G_SMIN, value, i32::MAX);
        value = b.binary(G_SMAX, value, i32::MIN);
    }
    b.fit(G_SEXT, Type::I32, value)
}
