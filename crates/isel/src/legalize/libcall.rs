//! Operations as calls to the C library and to the compiler's runtime library.
//!
//! Only routines that libgcc has on every target are named; the rest are lowered in place.

use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, IntPredicate, Type, VirtReg};
use smallvec::smallvec;

use crate::{Builder, Op, Result, Results};

/// The letters by which the runtime library's names spell a type.
fn mode(ty: Type) -> Option<&'static str> {
    Some(match ty {
        Type::I32 => "si",
        Type::I64 => "di",
        Type::I128 => "ti",
        Type::HALF => "hf",
        Type::F32 => "sf",
        Type::F64 => "df",
        Type::F80 => "xf",
        Type::F128 => "tf",
        _ => return None,
    })
}

/// The name of the `<math.h>` function `stem` for arguments of `ty`.
pub(crate) fn math_routine(b: &Builder, stem: &str, ty: Type) -> Option<String> {
    let suffix = match ty {
        Type::F32 => "f",
        Type::F64 => "",
        _ if ty == b.context.target.long_double() => "l",
        Type::F128 => "f128",
        _ => return None,
    };
    Some(format!("{stem}{suffix}"))
}

pub(super) fn call(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    if op.opcode == G_FCMP {
        let predicate = op.operands[1].float_predicate();
        let how = if op.flags.contains(InstFlags::STRICT) { compare_strictly } else { compare };
        return Ok(how(b, predicate, op.take())?.map(|result| smallvec![result]));
    }
    let Some(name) = name(b, op) else { return Ok(None) };
    Ok(Some(smallvec![b.runtime_function(&name, op.a, &op.inputs)?]))
}

fn name(b: &Builder, op: &Op) -> Option<String> {
    let math = |stem| math_routine(b, stem, op.a);
    let binary = |stem| Some(format!("__{stem}{}3", mode(op.a)?));
    let convert = |stem, end| Some(format!("__{stem}{}{}{end}", mode(op.b)?, mode(op.a)?));
    match op.opcode {
        G_SDIV | G_FDIV => binary("div"),
        G_UDIV => binary("udiv"),
        G_SREM => binary("mod"),
        G_UREM => binary("umod"),
        G_FADD => binary("add"),
        G_FSUB => binary("sub"),
        G_MUL | G_FMUL => binary("mul"),
        G_FPEXT => convert("extend", "2"),
        G_FPTRUNC => convert("trunc", "2"),
        G_FPTOSI => convert("fix", ""),
        G_FPTOUI => convert("fixuns", ""),
        G_SITOFP => convert("float", ""),
        G_UITOFP => convert("floatun", ""),
        G_FREM => math("fmod"),
        G_FSQRT => math("sqrt"),
        G_FMA => math("fma"),
        G_FFLOOR => math("floor"),
        G_FCEIL => math("ceil"),
        G_FTRUNC => math("trunc"),
        G_FRINT => math("rint"),
        G_FNEARBYINT => math("nearbyint"),
        G_FROUND => math("round"),
        G_FROUNDEVEN => math("roundeven"),
        _ => None,
    }
}

/// The routines for order raise "invalid" for a quiet NaN, and the others do not.
fn compare_strictly(
    b: &mut Builder,
    predicate: FloatPredicate,
    inputs: [VirtReg; 2],
) -> Result<Option<VirtReg>> {
    use FloatPredicate::*;
    let signals = matches!(predicate, Olt | Ole | Ogt | Oge | Ult | Ule | Ugt | Uge);
    let should_signal = b.flags.contains(InstFlags::SIGNALING);
    if signals && !should_signal {
        let Some(unordered) = compare(b, Uno, inputs)? else { return Ok(None) };
        let numbers = inputs.map(|input| b.select(unordered, 0, input));
        let of_nans = i32::from(matches!(predicate, Ult | Ule | Ugt | Uge));
        return Ok(compare(b, predicate, numbers)?.map(|holds| b.select(unordered, of_nans, holds)));
    } else if should_signal && !signals {
        compare(b, Ole, inputs)?;
    }
    compare(b, predicate, inputs)
}

/// Each routine returns an integer whose relation to zero is that of its arguments, and is the
/// one that makes its own comparison false if they are unordered.
fn compare(
    b: &mut Builder,
    predicate: FloatPredicate,
    inputs: [VirtReg; 2],
) -> Result<Option<VirtReg>> {
    use FloatPredicate::*;
    let Some(mode) = mode(b.type_of(inputs[0])) else { return Ok(None) };
    let mut test = |stem: &str, relation| {
        let order = b.runtime_function(&format!("__{stem}{mode}2"), Type::I32, &inputs)?;
        Ok(b.icmp(relation, order, 0))
    };
    let inverted = matches!(predicate, Ord | One | Une | Ugt | Uge | Ult | Ule);
    let result = match if inverted { predicate.inverted() } else { predicate } {
        Oeq => test("eq", IntPredicate::Eq)?,
        Ogt => test("gt", IntPredicate::Sgt)?,
        Oge => test("ge", IntPredicate::Sge)?,
        Olt => test("lt", IntPredicate::Slt)?,
        Ole => test("le", IntPredicate::Sle)?,
        Uno => test("unord", IntPredicate::Ne)?,
        Ueq => {
            let (unordered, equal) =
                (test("unord", IntPredicate::Ne)?, test("eq", IntPredicate::Eq)?);
            b.or(unordered, equal)
        }
        constant => b.constant(Type::I1, (constant == True).into()),
    };
    Ok(Some(if inverted { b.not(result) } else { result }))
}
