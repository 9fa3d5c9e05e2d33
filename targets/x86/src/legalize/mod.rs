//! What is legal on x86-64, and its own ways with what is not.

mod lanes;
mod packed;
mod scalar;
mod shuffle;

use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, RegClass, Type};
use smallvec::smallvec;

use crate::{MACHINE, class, feature};

const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F32: Type = Type::F32;
const F64: Type = Type::F64;
const F80: Type = Type::F80;
const F128: Type = Type::F128;
const V16I8: Type = I8.times(16);
const V8I16: Type = I16.times(8);
const V4I32: Type = I32.times(4);
const V2I64: Type = I64.times(2);
const V4F32: Type = F32.times(4);
const V2F64: Type = F64.times(2);

const INTS: &[Type] = &[I1, I8, I16, I32, I64];
const BYTES: &[Type] = &[I8, I16, I32, I64];
const WORDS: &[Type] = &[I32, I64];
const HALVES: &[Type] = &[Type::HALF, Type::BFLOAT];
const FLOATS: &[Type] = &[F32, F64];
const INT_VECTORS: &[Type] = &[V16I8, V8I16, V4I32, V2I64];
const FLOAT_VECTORS: &[Type] = &[V4F32, V2F64];
const VECTORS: &[Type] =
    &[V16I8, V8I16, V4I32, V2I64, Type::HALF.times(8), Type::BFLOAT.times(8), V4F32, V2F64];

pub(crate) fn class_of(ty: Type) -> RegClass {
    match (ty.is_float() || ty.is_vector(), ty.min_bits()) {
        (false, ..=32) => class::GR32,
        (false, _) => class::GR64,
        (true, ..=32) => class::FR32,
        (true, 64) => class::FR64,
        (true, _) => class::VR128,
    }
}

pub(crate) fn legality(features: Features) -> Legality {
    let mut rules = Legality::new(
        &[INTS, HALVES, FLOATS, &[F80, F128], VECTORS].concat(),
        &MACHINE.registers,
        class_of,
    );
    if features.has(feature::CX16) {
        rules.max_atomic_bits = 128;
    }
    integers(&mut rules, features);
    floats(&mut rules, features);
    memory(&mut rules);
    vectors(&mut rules);
    rules
}

fn integers(rules: &mut Legality, features: Features) {
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_MUL, G_SELECT]).legal_for(INTS);
    rules.of([G_PTR_ADD]).legal_for(&[I64, V2I64]);
    rules.of([G_TRUNC, G_ANYEXT, G_ZEXT, G_SEXT]).legal_for(INTS);
    rules.of([G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR]).legal_for(BYTES).promote_scalar_to(I8);
    rules.of([G_SDIV, G_UDIV, G_SREM, G_UREM]).legal_for(WORDS).promote_scalar_to(I32);
    rules.of([G_SMULH, G_UMULH, G_FSHL, G_FSHR]).legal_for(WORDS);
    rules.of([G_SADDO, G_UADDO, G_SSUBO, G_USUBO, G_SMULO, G_UMULO]).legal_for(WORDS);
    rules.of([G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF]).legal_for(WORDS).promote_scalar_to(I32);
    rules.of([G_CTLZ]).legal_if(features.has(feature::LZCNT), WORDS).promote_scalar_to(I32);
    rules.of([G_CTTZ]).legal_if(features.has(feature::BMI), WORDS).promote_scalar_to(I32);
    rules.of([G_CTPOP]).legal_if(features.has(feature::POPCNT), WORDS).promote_scalar_to(I32);
    rules.of([G_BSWAP]).legal_for(&[I16, I32, I64]);
    rules.of([G_ICMP]).legal_for_pairs(&[I1], BYTES).promote_source_to(I8);
}

fn floats(rules: &mut Legality, features: Features) {
    rules.of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT]).legal_for(&[F32, F64, F80, V4F32, V2F64]);
    rules.of([G_FNEG, G_FABS]).legal_for(&[F32, F64, F80]);
    rules
        .of([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUNDEVEN])
        .legal_if(features.has(feature::SSE4_1), &[F32, F64, V4F32, V2F64]);
    rules.of([G_FCMP]).legal_for_pairs(&[I1], &[F32, F64, F80]);
    rules.of([G_FPEXT]).legal_for_pairs(&[F64, F80], FLOATS);
    rules.of([G_FPTRUNC]).legal_for_pairs(FLOATS, &[F64, F80]);

    rules
        .of([G_SITOFP])
        .legal_for_pairs(&[F32, F64, F80], WORDS)
        .legal_for_pairs(&[V4F32], &[V4I32])
        .promote_source_to(I32);
    rules.of([G_UITOFP]).for_pairs(&[F128], WORDS, Action::Libcall).promote_source_to(I64);
    rules
        .of([G_FPTOSI])
        .legal_for_pairs(WORDS, FLOATS)
        .legal_for_pairs(&[I64], &[F80])
        .legal_for_pairs(&[V4I32], &[V4F32])
        .for_pairs(&[I32], &[F80], Action::Promote(I32, I64))
        .promote_scalar_to(I32);
    rules.of([G_FPTOUI]).for_pairs(WORDS, &[F128], Action::Libcall).promote_scalar_to(I64);

    let whole = [VECTORS, &[F128]].concat();
    let scalars = [(&[I16][..], HALVES), (&[I32], &[F32]), (&[I64], &[F64])];
    let bitcast = rules.of([G_BITCAST]).legal_for_pairs(&whole, &whole);
    scalars.into_iter().fold(bitcast, |rules, (int, float)| {
        rules.legal_for_pairs(int, float).legal_for_pairs(float, int)
    });
}

fn memory(rules: &mut Legality) {
    rules
        .of([G_LOAD, G_STORE])
        .legal_for(BYTES)
        .legal_for(&[F32, F64, F80, F128])
        .legal_for(VECTORS);
    rules.of([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB]).legal_for(BYTES);
    rules.of([G_ATOMIC_CMPXCHG]).legal_for(BYTES).custom_for(&[Type::I128]);
    rules
        .of([G_THREAD_LOCAL, G_THREAD_POINTER, G_STACKSAVE, G_STACKRESTORE, G_FRAME_ADDRESS])
        .legal_for(&[I64]);
    rules.of([G_READCYCLECOUNTER, G_GET_ROUNDING]).custom_for(WORDS);
}

fn vectors(rules: &mut Legality) {
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR]).legal_for(INT_VECTORS);
    rules
        .of([G_MUL])
        .legal_for(&[V8I16])
        .promote_elements_to(&[V16I8], I16)
        .custom_for(&[V4I32, V2I64]);
    rules.of([G_SMULH, G_UMULH]).legal_for(&[V8I16]);
    rules.of([G_SHL, G_LSHR, G_ASHR, G_ICMP, G_FCMP]).custom_for(INT_VECTORS);
    rules.of([G_UMIN, G_UMAX]).legal_for(&[V16I8]);
    rules.of([G_SMIN, G_SMAX]).legal_for(&[V8I16]);
    rules.of([G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT]).legal_for(&[V16I8, V8I16]);
    rules
        .of([G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_ABS, G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT])
        .and([G_SADDO, G_UADDO, G_SSUBO, G_USUBO, G_FSHL, G_FSHR, G_ROTL, G_ROTR])
        .and([G_CTPOP, G_BSWAP, G_BITREVERSE])
        .lower_for(INT_VECTORS);
    rules
        .of([G_FMULADD, G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM, G_FMINIMUMNUM, G_FMAXIMUMNUM])
        .lower_for(FLOAT_VECTORS);
    rules.of([G_SELECT, G_FNEG, G_FABS, G_FCOPYSIGN]).lower_for(VECTORS);
    rules.of([G_SHUFFLE_VECTOR, G_BUILD_VECTOR, G_INSERT_VECTOR_ELT]).custom_for(VECTORS);
    rules.of([G_EXTRACT_VECTOR_ELT]).custom_for(&[]);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Option<Results> {
    let result = match op.opcode {
        G_ATOMIC_CMPXCHG => return Some(scalar::compare_exchange_pair(b, op)),
        G_READCYCLECOUNTER => scalar::read_cycle_counter(b),
        G_GET_ROUNDING => scalar::rounding_mode(b),
        G_MUL => packed::multiply(b, op),
        G_SHL | G_LSHR | G_ASHR => packed::shift(b, op)?,
        G_ICMP => packed::compare_integers(b, op)?,
        G_FCMP => packed::compare_floats(b, op)?,
        G_SHUFFLE_VECTOR => shuffle::lower(b, op)?,
        G_BUILD_VECTOR => lanes::build(b, op)?,
        G_INSERT_VECTOR_ELT => lanes::insert(b, op)?,
        G_EXTRACT_VECTOR_ELT => lanes::extract(b, op)?,
        _ => return None,
    };
    Some(smallvec![result])
}
