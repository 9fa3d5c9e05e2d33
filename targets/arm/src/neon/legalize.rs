//! Which vectors registers hold, and which operations on them are legal.

use lanewright_arm_family::neon::{
    INTEGERS, arithmetic, at_constant_lane, compare, convert, legality, vectors,
};
use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, InstFlags, Type};
use smallvec::smallvec;

use super::{ROWS, UPPER, doublewords, segments, shuffle};
use crate::{feature, inst};

const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F32: Type = Type::F32;
const F64: Type = Type::F64;
const V2I64: Type = I64.times(2);

pub(crate) fn held() -> Vec<Type> {
    vectors(&[INTEGERS, &[F32, F64]].concat())
}

pub(crate) fn add_rules(rules: &mut Legality, features: Features) {
    legality::integers(rules);
    rules.of([G_PTR_ADD]).legal_for(&vectors(&[I32]));
    floats(rules, features);
    conversions(rules);
    rearrangements(rules);
}

/// What is not named here goes lane by lane through VFP, which is exact.
fn floats(rules: &mut Legality, features: Features) {
    let floats = vectors(&[F32]);
    rules.of([G_FNEG, G_FABS]).legal_for(&floats);
    rules.of([G_FCOPYSIGN]).lower_for(&vectors(&[F32, F64]));
    if features.has(feature::STRICT_SUBNORMALS) {
        return;
    }
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FMULADD, G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM])
        .and(features.has(feature::VFP4).then_some(G_FMA))
        .custom_for(&floats);
    rules.of([G_FCMP]).for_pairs(&vectors(&[I32]), &floats, Action::Custom);
}

/// Flushing cannot change a conversion between integers and floats.
fn conversions(rules: &mut Legality) {
    legality::extensions(rules);
    for float in vectors(&[F32]) {
        rules.of([G_SITOFP, G_UITOFP]).for_pairs(&[float], &[float.as_int()], Action::Custom);
        rules.of(G_FPTOSI.through(G_FPTOUI_SAT)).for_pairs(
            &[float.as_int()],
            &[float],
            Action::Custom,
        );
    }
    for opcode in G_TRUNC_SSAT_S.through(G_UITOFP) {
        rules
            .of([opcode])
            .custom_if(move |to, from| convert::is_known(opcode, to, from, &[F32], &[F32]));
    }
    rules.of(G_TRUNC.through(G_ANYEXT)).lower_for(&vectors(INTEGERS));
}

fn rearrangements(rules: &mut Legality) {
    let all = held();
    let (short, long) = legality::by_size(&all);
    legality::moves(rules, &all);
    rules
        .of([G_BITCAST])
        .legal_for_pairs(&long, &long)
        .legal_for_pairs(&short, &short)
        .legal_for_pairs(&short, &[F64])
        .legal_for_pairs(&[F64], &short)
        .for_pairs(&short, &[I64], Action::Custom)
        .for_pairs(&[I64], &short, Action::Custom);
    rules.of([G_RESIZE_VECTOR]).legal_for(&all);
    let makers = [G_BUILD_VECTOR, G_SPLAT_VECTOR, G_INSERT_VECTOR_ELT];
    rules.of(makers).for_pairs(&[V2I64], &[I64], Action::Custom);
    rules.of([G_EXTRACT_VECTOR_ELT]).for_pairs(&[I64], &[V2I64], Action::Custom);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Option<Results> {
    // NEON knows neither the rounding mode nor all the exceptions.
    if op.flags.contains(InstFlags::STRICT)
        && (op.a.is_float() || op.b.is_float())
        && op.opcode.is_lanewise()
        && op.opcode != G_SELECT
    {
        return b.scalarize(op, "NEON ignores the floating-point environment");
    }
    let result = match op.opcode {
        G_UNMERGE_VALUES => {
            let whole = op.inputs[0];
            let upper = b.value(inst::GET_HALF, op.a, [whole.into(), UPPER]);
            return Some(smallvec![b.resize(op.a.count(), whole), upper]);
        }
        opcode if opcode.has_length() => return segments::segment_access(b, op),
        _ if op.a == I64 || op.b == I64 => doublewords::move_lanes(b, op),
        G_INSERT_VECTOR_ELT => at_constant_lane(b, op, op.a)?,
        G_EXTRACT_VECTOR_ELT => at_constant_lane(b, op, op.b)?,
        G_SHUFFLE_VECTOR => shuffle::lower(b, op),
        G_ICMP if op.a == V2I64 => doublewords::compare(b, op),
        G_ICMP => compare::integers(b, op, &ROWS),
        G_FCMP => compare::floats(b, op, &ROWS)?,
        G_SELECT => compare::select_whole(b, op)?,
        G_MUL => doublewords::multiply(b, op),
        G_SMULH | G_UMULH => arithmetic::high_product(b, op),
        G_CTPOP => arithmetic::count_bits(b, op, &ROWS),
        G_FMINNUM | G_FMAXNUM if !op.flags.contains(InstFlags::NNAN) => return None,
        G_FMINNUM => b.binary(G_FMINIMUM, op.inputs[0], op.inputs[1]),
        G_FMAXNUM => b.binary(G_FMAXIMUM, op.inputs[0], op.inputs[1]),
        _ if op.b == Type::NONE || op.a.lane_bits() == op.b.lane_bits() => op.outputs[0],
        _ => convert::lower(b, op, &ROWS),
    };
    Some(smallvec![result])
}
