//! What is legal on AArch64, and its own ways with what is not.

mod atomic;
pub(crate) mod scalar;

use lanewright_arm_family::{rounding_mode, with_rounding_mode};
use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, RegClass, Type};
use smallvec::smallvec;

use crate::{MACHINE, class, feature, inst, neon, sve};

const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F16: Type = Type::HALF;
const F32: Type = Type::F32;
const F64: Type = Type::F64;
const F128: Type = Type::F128;

const INTS: &[Type] = &[I1, I8, I16, I32, I64];
pub(crate) const BYTES: &[Type] = &[I8, I16, I32, I64];
const WORDS: &[Type] = &[I32, I64];
const HALVES: &[Type] = &[F16, Type::BFLOAT];
pub(crate) const FLOATS: &[Type] = &[F16, F32, F64];

pub(crate) fn class_of(ty: Type) -> RegClass {
    match (ty.is_float() || ty.is_vector(), ty.min_bits()) {
        (false, _) => class::GPR,
        _ if ty.is_scalable() => sve::class_of(ty),
        (true, ..=64) => class::DR,
        (true, _) => class::VR,
    }
}

/// The floats that there is arithmetic for.
pub(crate) fn computable(features: Features) -> &'static [Type] {
    &FLOATS[usize::from(!features.has(feature::FULLFP16))..]
}

pub(crate) fn legality(features: Features) -> Legality {
    let held =
        [INTS, HALVES, &[F32, F64, F128], &neon::legalize::held(), &sve::legalize::held(features)]
            .concat();
    let mut rules = Legality::new(&held, &MACHINE.registers, class_of);
    rules.max_atomic_bits = 128;
    integers(&mut rules);
    floats(&mut rules, computable(features));
    memory(&mut rules, features);
    sve::legalize::add_rules(&mut rules, features);
    neon::legalize::add_rules(&mut rules, features);
    rules
}

fn integers(rules: &mut Legality) {
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_MUL, G_SELECT]).legal_for(INTS);
    rules.of([G_TRUNC, G_ANYEXT, G_ZEXT, G_SEXT]).legal_for(INTS);
    rules.of([G_PTR_ADD, G_SMULH, G_UMULH]).legal_for(&[I64]);
    rules.of([G_ICMP]).legal_for_pairs(&[I1], INTS);
    rules
        .of([G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV, G_SREM, G_UREM, G_ABS])
        .and([G_CTLZ, G_CTTZ, G_BSWAP, G_BITREVERSE])
        .legal_for(WORDS)
        .promote_scalar_to(I32);
    rules.of([G_ROTL, G_ROTR, G_SADDO, G_UADDO, G_SSUBO, G_USUBO]).legal_for(WORDS);
    rules.of([G_FSHL, G_FSHR]).custom_for(WORDS);
    rules.of([G_CTPOP]).custom_for(WORDS).promote_scalar_to(I32);
}

fn floats(rules: &mut Legality, floats: &[Type]) {
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMULADD, G_FNEG, G_FABS])
        .and([G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM])
        .and([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUND, G_FROUNDEVEN])
        .legal_for(floats);
    rules.of([G_FMINIMUMNUM, G_FMAXIMUMNUM, G_FCOPYSIGN]).custom_for(floats);
    rules.of([G_SELECT]).legal_for(FLOATS).legal_for(HALVES);
    rules.of([G_FCMP]).legal_for_pairs(&[I1], floats);
    rules.of([G_FPEXT, G_FPTRUNC]).legal_for_pairs(FLOATS, FLOATS);
    rules.of([G_SITOFP, G_UITOFP]).legal_for_pairs(floats, WORDS).promote_source_to(I32);
    rules.of([G_FPTOSI, G_FPTOUI]).legal_for_pairs(WORDS, floats).promote_scalar_to(I32);
    rules.of([G_FPTOSI_SAT, G_FPTOUI_SAT]).legal_for_pairs(WORDS, floats);
    rules.of([G_UITOFP]).for_pairs(&[F128], WORDS, Action::Libcall);
    rules.of([G_FPTOUI]).for_pairs(WORDS, &[F128], Action::Libcall);
    for (int, float) in [(I16, HALVES), (I32, &[F32]), (I64, &[F64])] {
        rules.of([G_BITCAST]).legal_for_pairs(&[int], float).legal_for_pairs(float, &[int]);
    }
    rules.of([G_GET_ROUNDING, G_SET_ROUNDING]).custom_for(&[I32]);
}

fn memory(rules: &mut Legality, features: Features) {
    rules.of([G_LOAD, G_STORE]).legal_for(BYTES).legal_for(HALVES).legal_for(&[F32, F64, F128]);
    rules
        .of([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB])
        .and([G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR])
        .custom_for(BYTES);
    if features.has(feature::LSE2) {
        rules.of([G_LOAD]).custom_for(&[Type::I128]);
    }
    rules.of([G_ATOMIC_CMPXCHG]).custom_for(BYTES).custom_for(&[Type::I128]);
    rules
        .of([G_THREAD_LOCAL, G_THREAD_POINTER, G_STACKSAVE, G_STACKRESTORE, G_FRAME_ADDRESS])
        .and([G_READCYCLECOUNTER])
        .legal_for(&[I64]);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    if b.has(feature::SVE) && sve::legalize::concerns(op) {
        return Ok(sve::legalize::custom(b, op));
    } else if op.a.is_vector() || op.b.is_vector() {
        return Ok(neon::legalize::custom(b, op));
    }
    let result = match op.opcode {
        G_ATOMIC_CMPXCHG => return atomic::compare_exchange(b, op).map(Some),
        G_ATOMICRMW_XCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB | G_ATOMICRMW_AND | G_ATOMICRMW_OR
        | G_ATOMICRMW_XOR => Some(atomic::read_modify_write(b, op)?),
        G_LOAD => op.memory.ordering.is_atomic().then(|| atomic::load_pair(b, op)),
        G_FSHL | G_FSHR => scalar::funnel_shift(b, op),
        G_FMINIMUMNUM | G_FMAXIMUMNUM => Some(scalar::extreme_number(b, op)),
        G_CTPOP => Some(scalar::count_bits(b, op)),
        G_FCOPYSIGN => Some(scalar::copy_sign(b, op)),
        G_SET_ROUNDING => {
            let old = b.value(inst::MRS_FPCR, I32, []);
            let new = with_rounding_mode(b, old, op.inputs[0]);
            b.emit_target(inst::MSR_FPCR, &[new.into()]);
            return Ok(Some(Results::new()));
        }
        G_GET_ROUNDING => {
            let control = b.value(inst::MRS_FPCR, I32, []);
            Some(rounding_mode(b, control))
        }
        _ => None,
    };
    Ok(result.map(|result| smallvec![result]))
}
