//! Which fixed vectors registers hold, and which operations on them are legal.

use lanewright_arm_family::neon::{
    arithmetic, at_constant_lane, compare, convert, filling, legality, vectors,
};
use lanewright_isel::call::VectorPassing;
use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, Operand, Type};
use smallvec::smallvec;

use super::{ROWS, segments, shuffle};
use crate::legalize::{BYTES, FLOATS, computable, scalar};
use crate::{feature, inst};

const I8: Type = Type::I8;
const I32: Type = Type::I32;

pub(crate) fn held() -> Vec<Type> {
    vectors(&[BYTES, FLOATS, &[Type::BFLOAT]].concat())
}

pub(crate) fn add_rules(rules: &mut Legality, features: Features) {
    rules.vector_passing = VectorPassing::FilledTo(64);
    integers(rules, features);
    floats(rules, features);
    conversions(rules, features);
    rearrangements(rules);
}

fn integers(rules: &mut Legality, features: Features) {
    let bytes = vectors(&[I8]);
    legality::integers(rules);
    rules.of([G_ABS, G_PTR_ADD]).legal_for(&vectors(BYTES));
    rules.of([G_BITREVERSE]).legal_for(&bytes);
    if features.has(feature::DOTPROD) {
        rules.of([G_SDOT, G_UDOT]).legal_for_pairs(&vectors(&[I32]), &bytes);
    }
}

fn floats(rules: &mut Legality, features: Features) {
    let floats = vectors(computable(features));
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMULADD, G_FNEG, G_FABS])
        .and(G_FMINNUM.through(G_FMAXIMUM))
        .and(G_FFLOOR.through(G_FROUNDEVEN))
        .legal_for(&floats);
    rules.of([G_FMINIMUMNUM, G_FMAXIMUMNUM, G_FCOPYSIGN]).custom_for(&floats);
    rules.of([G_FCMP]).for_pairs(&vectors(BYTES), &floats, Action::Custom);
    let small = vectors(&[Type::HALF, Type::BFLOAT]);
    rules.of(G_FADD.through(G_FROUNDEVEN)).lower_for(&small);
}

fn conversions(rules: &mut Legality, features: Features) {
    legality::extensions(rules);
    for pair in FLOATS.windows(2) {
        rules.of([G_FPEXT]).legal_for_pairs(&[filling(128, pair[1])], &[filling(64, pair[0])]);
    }
    for float in vectors(computable(features)) {
        rules.of([G_SITOFP, G_UITOFP]).legal_for_pairs(&[float], &[float.as_int()]);
        rules.of(G_FPTOSI.through(G_FPTOUI_SAT)).legal_for_pairs(&[float.as_int()], &[float]);
    }
    for opcode in G_TRUNC_SSAT_S.through(G_UITOFP) {
        rules.of([opcode]).custom_if(move |to, from| {
            convert::is_known(opcode, to, from, FLOATS, computable(features))
        });
    }
    rules.of(G_FCMP.through(G_UITOFP)).lower_for(&held());
}

fn rearrangements(rules: &mut Legality) {
    let all = held();
    let (short, long) = legality::by_size(&all);
    legality::moves(rules, &all);
    for (vectors, scalars) in [(&short, &[Type::I64, Type::F64][..]), (&long, &[Type::F128])] {
        let both = [vectors, scalars].concat();
        rules.of([G_BITCAST]).legal_for_pairs(&both, vectors).legal_for_pairs(vectors, scalars);
    }
    rules.of([G_RESIZE_VECTOR]).legal_for_pairs(&all, &all);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Option<Results> {
    let result = match op.opcode {
        G_UNMERGE_VALUES => {
            let whole = op.inputs[0];
            let high = b.value(inst::LANE_D, op.a, [whole.into(), Operand::imm(1)]);
            return Some(smallvec![b.resize(op.a.count(), whole), high]);
        }
        opcode if opcode.has_length() => return segments::access(b, op),
        G_INSERT_VECTOR_ELT => at_constant_lane(b, op, op.a)?,
        G_EXTRACT_VECTOR_ELT => at_constant_lane(b, op, op.b)?,
        G_SHUFFLE_VECTOR => shuffle::lower(b, op),
        G_ICMP => compare::integers(b, op, &ROWS),
        G_FCMP => compare::floats(b, op, &ROWS)?,
        G_SELECT => compare::select_whole(b, op)?,
        G_MUL => {
            let operands = arithmetic::doubleword_product(b, op, &ROWS);
            b.value(inst::UMLAL_2S, op.a, operands.map(Operand::from))
        }
        G_SMULH | G_UMULH => arithmetic::high_product(b, op),
        G_CTPOP => arithmetic::count_bits(b, op, &ROWS),
        G_FCOPYSIGN => scalar::copy_sign(b, op),
        G_FMINIMUMNUM | G_FMAXIMUMNUM => scalar::extreme_number(b, op),
        _ => convert::lower(b, op, &ROWS),
    };
    Some(smallvec![result])
}
