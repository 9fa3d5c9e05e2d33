//! What is legal on x86-64, and its own ways with what is not.

mod compare;
mod convert;
mod lanes;
mod masked;
mod packed;
mod scalar;
mod shift;
mod shuffle;
mod vectors;

use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, RegClass, Type};
use smallvec::smallvec;

use crate::cpu::AVX512;
use crate::{MACHINE, class, feature};

const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F16: Type = Type::HALF;
const F32: Type = Type::F32;
const F64: Type = Type::F64;
const F80: Type = Type::F80;
const F128: Type = Type::F128;

const INTS: &[Type] = &[I1, I8, I16, I32, I64];
const BYTES: &[Type] = &[I8, I16, I32, I64];
const WORDS: &[Type] = &[I32, I64];
const HALVES: &[Type] = &[F16, Type::BFLOAT];
const FLOATS: &[Type] = &[F32, F64];

/// The vector of `element` that is as large as `like`.
fn filling(like: Type, element: Type) -> Type {
    element.times(like.min_bits() / element.lane_bits())
}

pub(crate) fn class_of(ty: Type, features: Features) -> RegClass {
    let (sixteen, thirty_two) = match (ty.is_float() || ty.is_vector(), ty.min_bits()) {
        (false, ..=32) => return class::GR32,
        (false, _) => return class::GR64,
        _ if ty.element() == I1 => return class::VK,
        (_, ..=32) => (class::FR32, class::FR32X),
        (_, 64) => (class::FR64, class::FR64X),
        (_, ..=128) => (class::VR128, class::VR128X),
        (_, 256) => (class::VR256, class::VR256X),
        _ => return class::VR512,
    };
    if features.has(AVX512) { thirty_two } else { sixteen }
}

pub(crate) fn legality(features: Features) -> Legality {
    let held = [INTS, HALVES, FLOATS, &[F80, F128], &vectors::held(features)].concat();
    let mut rules = Legality::new(&held, &MACHINE.registers, |ty| class_of(ty, features));
    if features.has(feature::CX16) {
        rules.max_atomic_bits = 128;
    }
    integers(&mut rules, features);
    floats(&mut rules, features);
    memory(&mut rules, features);
    vectors::add_rules(&mut rules, features);
    rules
}

fn integers(rules: &mut Legality, features: Features) {
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_MUL, G_SELECT]).legal_for(INTS);
    rules.of([G_PTR_ADD]).legal_for(&[I64]);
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
    rules.of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FNEG, G_FABS]).legal_for(&[F32, F64, F80]);
    rules.of([G_FMA, G_FMULADD]).legal_if(features.has(feature::FMA), FLOATS);
    rules
        .of([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUNDEVEN])
        .legal_if(features.has(feature::SSE4_1), FLOATS);
    rules.of([G_FCMP]).legal_for_pairs(&[I1], &[F32, F64, F80]);
    rules.of([G_SELECT]).custom_for(FLOATS);
    rules.of([G_FPEXT]).legal_for_pairs(&[F64, F80], FLOATS);
    rules.of([G_FPTRUNC]).legal_for_pairs(FLOATS, &[F64, F80]);
    if features.has(feature::F16C) {
        rules.of([G_FPEXT]).for_pairs(&[F32], &[F16], Action::Custom);
        rules.of([G_FPTRUNC]).for_pairs(&[F16], &[F32], Action::Custom);
    }

    rules.of([G_SITOFP]).legal_for_pairs(&[F32, F64, F80], WORDS).promote_source_to(I32);
    rules.of([G_UITOFP]).for_pairs(&[F128], WORDS, Action::Libcall).promote_source_to(I64);
    rules
        .of([G_FPTOSI])
        .legal_for_pairs(WORDS, FLOATS)
        .legal_for_pairs(&[I64], &[F80])
        .for_pairs(&[I32], &[F80], Action::Promote(I32, I64))
        .promote_scalar_to(I32);
    rules.of([G_FPTOUI]).for_pairs(WORDS, &[F128], Action::Libcall).promote_scalar_to(I64);

    for (int, float) in [(&[I16][..], HALVES), (&[I32], &[F32]), (&[I64], &[F64])] {
        rules.of([G_BITCAST]).legal_for_pairs(int, float).legal_for_pairs(float, int);
    }
}

fn memory(rules: &mut Legality, features: Features) {
    rules.of([G_LOAD, G_STORE]).legal_for(BYTES).legal_for(&[F32, F64, F80, F128]);
    if features.has(feature::AVX) {
        rules.of([G_LOAD]).custom_for(&[Type::I128]);
    }
    rules.of([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB]).legal_for(BYTES);
    rules.of([G_ATOMIC_CMPXCHG]).legal_for(BYTES).custom_for(&[Type::I128]);
    rules
        .of([G_THREAD_LOCAL, G_THREAD_POINTER, G_STACKSAVE, G_STACKRESTORE, G_FRAME_ADDRESS])
        .legal_for(&[I64]);
    rules.of([G_READCYCLECOUNTER, G_GET_ROUNDING, G_SET_ROUNDING]).custom_for(WORDS);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Option<Results> {
    let result = match op.opcode {
        G_ATOMIC_CMPXCHG => return Some(scalar::compare_exchange_pair(b, op)),
        G_SET_ROUNDING => return Some(scalar::set_rounding_mode(b, op)),
        G_UNMERGE_VALUES => return Some(lanes::halves(b, op)),
        opcode if opcode.is_masked_access() => {
            return Some(masked::access(b, op).into_iter().collect());
        }
        G_LOAD => scalar::load_pair(b, op)?,
        G_READCYCLECOUNTER => scalar::read_cycle_counter(b),
        G_GET_ROUNDING => scalar::rounding_mode(b),
        G_MUL => packed::multiply(b, op),
        G_SMUL_HALVES | G_UMUL_HALVES => packed::multiply_halves(b, op),
        G_SMULH | G_UMULH => packed::high_product(b, op),
        G_CTPOP => packed::count_bits(b, op),
        G_BSWAP => packed::swap_bytes(b, op),
        G_SHL | G_LSHR | G_ASHR => shift::lower(b, op)?,
        G_ICMP => compare::integers(b, op),
        G_FCMP => compare::floats(b, op)?,
        G_SELECT => compare::select(b, op)?,
        G_SHUFFLE_VECTOR => shuffle::lower(b, op),
        G_BUILD_VECTOR => lanes::build(b, op)?,
        G_INSERT_VECTOR_ELT => lanes::insert(b, op)?,
        G_EXTRACT_VECTOR_ELT => lanes::extract(b, op)?,
        G_SPLAT_VECTOR => lanes::splat_mask(b, op),
        _ => convert::lower(b, op)?,
    };
    Some(smallvec![result])
}
