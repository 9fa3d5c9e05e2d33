//! Which fixed vectors registers hold, and which operations on them are legal.

use lanewright_arm_family::neon::{
    arithmetic, at_constant_lane, compare, convert, filling, vectors,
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
const V2I64: Type = Type::I64.times(2);

pub(crate) fn held() -> Vec<Type> {
    vectors(&[BYTES, FLOATS, &[Type::BFLOAT]].concat())
}

pub(crate) fn add_rules(rules: &mut Legality, features: Features) {
    rules.vector_passing = VectorPassing::FilledTo(64);
    rules.extending_loads = false;
    rules.segment_fields = 4;
    integers(rules, features);
    floats(rules, features);
    conversions(rules, features);
    rearrangements(rules);
}

fn integers(rules: &mut Legality, features: Features) {
    let (all, short, bytes) = (vectors(BYTES), vectors(&BYTES[..3]), vectors(&[I8]));
    let wide = [Type::I16.times(8), I32.times(4), V2I64];
    rules
        .of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_ABS, G_PTR_ADD])
        .and([G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT])
        .legal_for(&all);
    rules.of([G_MUL, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_UAVGCEIL, G_CTLZ]).legal_for(&short);
    rules.of([G_SMUL_HALVES, G_UMUL_HALVES]).legal_for(&wide);
    rules.of([G_CTPOP, G_BITREVERSE]).legal_for(&bytes);
    rules.of([G_BSWAP]).legal_for(&all[2..]);
    rules.of([G_MUL, G_CTPOP, G_ICMP]).custom_for(&all);
    rules.of([G_SMULH, G_UMULH]).custom_for(&short);
    rules.of(G_SMUL_HALVES.through(G_USUBO)).and(G_FSHL.through(G_BITREVERSE)).lower_for(&all);
    rules.of([G_SMULO, G_UMULO]).lower_for(&short);
    rules.of([G_LANE_BITS]).legal_for_pairs(&[I32], &all);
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
    for bits in [8, 16, 32] {
        let narrow = filling(64, Type::int(bits));
        let wide = narrow.with_element(Type::int(2 * bits));
        rules.of([G_SEXT, G_ZEXT, G_ANYEXT]).legal_for_pairs(&[wide], &[narrow]);
        rules.of([G_TRUNC]).legal_for_pairs(&[narrow], &[wide]);
    }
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
    let (short, long): (Vec<Type>, Vec<Type>) = all.iter().partition(|ty| ty.min_bits() == 64);
    for (vectors, scalars) in [(&short, &[Type::I64, Type::F64][..]), (&long, &[Type::F128])] {
        let both = [vectors, scalars].concat();
        rules.of([G_BITCAST]).legal_for_pairs(&both, vectors).legal_for_pairs(vectors, scalars);
    }
    rules.of([G_LOAD, G_STORE, G_SPLAT_VECTOR]).legal_for(&all);
    rules.of([G_RESIZE_VECTOR]).legal_for_pairs(&all, &all);
    rules.of([G_MERGE_VALUES]).legal_for_pairs(&long, &short);
    rules.of([G_UNMERGE_VALUES]).for_pairs(&short, &long, Action::Custom);
    rules.of([G_SELECT]).legal_for_pairs(&all, &vectors(BYTES)).custom_for(&all);
    rules.of([G_SHUFFLE_VECTOR, G_INSERT_VECTOR_ELT]).custom_for(&all);
    rules.of([G_EXTRACT_VECTOR_ELT]).for_pairs(&[], &all, Action::Custom);
    rules
        .of(G_SEGMENT_LOAD2.through(G_SEGMENT_LOAD4))
        .and(G_SEGMENT_STORE2.through(G_SEGMENT_STORE4))
        .custom_for(&all);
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
