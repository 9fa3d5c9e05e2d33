//! What is legal on RISC-V, and its own ways with what is not.
//!
//! A general register holds any integer up to its width. A float that the function's extensions
//! have no register for is softened by the shared legalizer.

mod scalar;

use lanewright_isel::legalize::Legality;
use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, RegClass, Type};
use smallvec::smallvec;

use crate::{MACHINE, XLEN, XLEN_INT, class, feature, vector};

const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;

const INTS: &[Type] = &[I1, I8, I16, I32, XLEN_INT];
const BYTES: &[Type] = &[I8, I16, I32, XLEN_INT];
const WORDS: &[Type] = &[I32, XLEN_INT];
const HALVES: &[Type] = &[Type::HALF, Type::BFLOAT];
/// A rule about a type that no register holds has no effect.
const FLOATS: &[Type] = &[Type::F32, Type::F64];

pub(crate) fn class_of(ty: Type) -> RegClass {
    match (ty.is_float(), ty.lane_bits()) {
        (false, _) => class::GPR,
        (true, ..=32) => class::FPR32,
        (true, _) => class::FPR64,
    }
}

pub(crate) fn legality(features: Features) -> Legality {
    let mut held = INTS.to_vec();
    if features.has(feature::F) {
        held.extend([Type::HALF, Type::BFLOAT, Type::F32]);
    }
    if features.has(feature::D) {
        held.push(Type::F64);
    }
    let vectors = vector::legalize::held(features);
    held.extend(&vectors);
    let class_of = |ty: Type| {
        if ty.is_vector() { vector::setting::class_of(features, ty) } else { class_of(ty) }
    };
    let mut rules = Legality::new(&held, &MACHINE.registers, class_of);
    let has_atomics = features.has(feature::A) || features.has(feature::FORCED_ATOMICS);
    rules.max_atomic_bits = if has_atomics { XLEN } else { 0 };
    rules.strict_alignment = !features.has(feature::UNALIGNED_SCALAR_MEM);
    rules.half_routines = false;
    integers(&mut rules, features);
    floats(&mut rules, features);
    memory(&mut rules, features);
    if !vectors.is_empty() {
        vector::legalize::add_rules(&mut rules, features, &vectors);
    }
    rules
}

fn integers(rules: &mut Legality, features: Features) {
    let [multiplies, divides, zbb] =
        [feature::ZMMUL, feature::M, feature::ZBB].map(|wanted| features.has(wanted));
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SELECT]).legal_for(INTS);
    rules.of([G_TRUNC, G_ANYEXT, G_ZEXT, G_SEXT]).legal_for(INTS);
    rules.of([G_PTR_ADD]).legal_for(&[XLEN_INT]);
    rules.of([G_ICMP]).legal_for_pairs(&[I1], INTS);
    rules.of([G_SHL, G_LSHR, G_ASHR]).legal_for(WORDS).promote_scalar_to(I32);
    rules.of([G_MUL]).legal_if(multiplies, INTS).promote_scalar_to(XLEN_INT);
    rules.of([G_SMULH, G_UMULH]).legal_if(multiplies, &[XLEN_INT]);
    rules
        .of([G_SDIV, G_UDIV, G_SREM, G_UREM])
        .legal_if(divides, WORDS)
        .promote_scalar_to(if divides { I32 } else { XLEN_INT });
    rules.of([G_CTLZ, G_CTTZ, G_CTPOP]).legal_if(zbb, WORDS).promote_scalar_to(I32);
    if zbb {
        rules.of([G_SMIN, G_SMAX, G_UMIN, G_UMAX]).legal_for(WORDS).promote_scalar_to(I32);
        rules.of([G_ROTL, G_ROTR]).legal_for(WORDS);
        rules.of([G_BSWAP]).legal_for(&[XLEN_INT]).promote_scalar_to(XLEN_INT);
    }
}

fn floats(rules: &mut Legality, features: Features) {
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMULADD])
        .and([G_FNEG, G_FABS, G_FCOPYSIGN, G_FMINNUM, G_FMAXNUM, G_FMINIMUMNUM, G_FMAXIMUMNUM])
        .legal_for(FLOATS);
    rules.of([G_SELECT]).legal_for(FLOATS).legal_for(HALVES);
    rules.of([G_FCMP]).legal_for_pairs(&[I1], FLOATS);
    rules.of([G_FPEXT, G_FPTRUNC]).legal_for_pairs(FLOATS, FLOATS);
    if features.has(feature::ZFHMIN) {
        rules.of([G_FPEXT]).legal_for_pairs(FLOATS, &[Type::HALF]);
        rules.of([G_FPTRUNC]).legal_for_pairs(&[Type::HALF], FLOATS);
    }
    rules.of([G_SITOFP, G_UITOFP]).legal_for_pairs(FLOATS, WORDS).promote_source_to(I32);
    rules.of([G_FPTOSI, G_FPTOUI]).legal_for_pairs(WORDS, FLOATS).promote_scalar_to(I32);
    for (int, float) in [(I16, HALVES), (I32, &[Type::F32]), (Type::I64, &[Type::F64])] {
        rules.of([G_BITCAST]).legal_for_pairs(&[int], float).legal_for_pairs(float, &[int]);
    }
    rules.of([G_GET_ROUNDING, G_SET_ROUNDING]).custom_for(&[I32]);
}

fn memory(rules: &mut Legality, features: Features) {
    let has_atomics = features.has(feature::A);
    rules.of([G_LOAD, G_STORE]).legal_for(BYTES).legal_for(FLOATS);
    rules
        .of([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB])
        .and([G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR])
        .legal_if(has_atomics, WORDS);
    rules.of([G_ATOMIC_CMPXCHG]).legal_if(has_atomics, WORDS).custom_for(BYTES);
    rules
        .of([G_THREAD_LOCAL, G_THREAD_POINTER, G_STACKSAVE, G_STACKRESTORE, G_FRAME_ADDRESS])
        .and([G_READCYCLECOUNTER])
        .legal_for(&[XLEN_INT]);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    Ok(match op.opcode {
        G_ATOMIC_CMPXCHG if !b.has(feature::A) => Some(scalar::compare_exchange_by_call(b, op)?),
        G_ATOMIC_CMPXCHG => Some(scalar::compare_exchange_in_word(b, op)),
        G_GET_ROUNDING => Some(smallvec![scalar::rounding_mode(b)]),
        G_SET_ROUNDING => scalar::set_rounding_mode(b, op),
        _ => None,
    })
}
