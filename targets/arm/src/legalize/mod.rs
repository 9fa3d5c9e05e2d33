//! What is legal on ARMv7, and its own ways with what is not.

mod atomic;
mod runtime;
mod wide;

use lanewright_arm_family::{rounding_mode, with_rounding_mode};
use lanewright_isel::call::VectorPassing;
use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, InstFlags, RegClass, Type};
use smallvec::smallvec;

use crate::{MACHINE, class, feature, inst, neon};

const I1: Type = Type::I1;
const I8: Type = Type::I8;
const I16: Type = Type::I16;
const I32: Type = Type::I32;
const I64: Type = Type::I64;
const F32: Type = Type::F32;
const F64: Type = Type::F64;

const INTS: &[Type] = &[I1, I8, I16, I32];
const BYTES: &[Type] = &[I8, I16, I32];
const HALVES: &[Type] = &[Type::HALF, Type::BFLOAT];
const FLOATS: &[Type] = &[F32, F64];

pub(crate) fn class_of(ty: Type, features: Features) -> RegClass {
    match (ty.is_float() || ty.is_vector(), ty.min_bits()) {
        (false, _) => class::GPR,
        (true, ..=32) => class::SPR,
        (true, ..=64) if features.has(feature::D32) => class::DPR,
        (true, ..=64) => class::DPR_LOW,
        (true, _) => class::QPR,
    }
}

pub(crate) fn legality(features: Features) -> Legality {
    let vectors = if features.has(feature::NEON) { neon::legalize::held() } else { Vec::new() };
    let held = [INTS, HALVES, FLOATS, &vectors].concat();
    let mut rules = Legality::new(&held, &MACHINE.registers, |ty| class_of(ty, features));
    (rules.max_atomic_bits, rules.half_routines) = (64, false);
    rules.vector_passing = VectorPassing::PromotedTo(64);
    integers(&mut rules, features);
    floats(&mut rules, features);
    memory(&mut rules);
    if features.has(feature::NEON) {
        neon::legalize::add_rules(&mut rules, features);
    }
    rules
}

fn integers(rules: &mut Legality, features: Features) {
    rules.of([G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_MUL, G_SELECT]).legal_for(INTS);
    rules.of([G_TRUNC, G_ANYEXT, G_ZEXT, G_SEXT]).legal_for(INTS);
    rules.of([G_ICMP]).legal_for_pairs(&[I1], INTS).for_pairs(&[I1], &[I64], Action::Custom);
    rules
        .of([G_SHL, G_LSHR, G_ASHR, G_ABS, G_CTLZ, G_CTTZ, G_BSWAP, G_BITREVERSE])
        .legal_for(&[I32])
        .promote_scalar_to(I32);
    rules
        .of([G_SDIV, G_UDIV, G_SREM, G_UREM])
        .legal_if(features.has(feature::HWDIV_ARM), &[I32])
        .custom_for(&[I32, I64])
        .promote_scalar_to(I32);
    rules
        .of([G_PTR_ADD, G_SMULH, G_UMULH, G_ROTL, G_ROTR, G_SADDSAT, G_SSUBSAT])
        .and([G_SADDO, G_UADDO, G_SSUBO, G_USUBO])
        .legal_for(&[I32]);
    rules.of([G_BSWAP]).legal_for(&[I16]);
    rules.of([G_CTPOP]).promote_scalar_to(I32);
    rules.of([G_ADD, G_SUB, G_MUL, G_SHL, G_LSHR]).custom_for(&[I64]);
}

fn floats(rules: &mut Legality, features: Features) {
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMULADD, G_FNEG, G_FABS])
        .legal_for(FLOATS);
    rules.of([G_FMA]).legal_if(features.has(feature::VFP4), FLOATS);
    rules.of([G_SELECT]).legal_for(FLOATS).legal_for(HALVES);
    rules.of([G_FCMP]).legal_for_pairs(&[I1], FLOATS);
    rules.of([G_FPEXT, G_FPTRUNC]).legal_for_pairs(FLOATS, FLOATS);
    rules
        .of([G_SITOFP, G_UITOFP])
        .legal_for_pairs(FLOATS, &[I32])
        .for_pairs(FLOATS, &[I64], Action::Custom)
        .promote_source_to(I32);
    rules
        .of([G_FPTOSI, G_FPTOUI])
        .legal_for_pairs(&[I32], FLOATS)
        .for_pairs(&[I64], FLOATS, Action::Custom)
        .promote_scalar_to(I32);
    rules.of([G_FPTOSI_SAT, G_FPTOUI_SAT]).legal_for_pairs(&[I32], FLOATS);
    for (int, float) in [(I16, HALVES), (I32, &[F32])] {
        rules.of([G_BITCAST]).legal_for_pairs(&[int], float).legal_for_pairs(float, &[int]);
    }
    rules.of([G_BITCAST]).for_pairs(&[I64], &[F64], Action::Custom).for_pairs(
        &[F64],
        &[I64],
        Action::Custom,
    );
    rules.of([G_GET_ROUNDING, G_SET_ROUNDING]).custom_for(&[I32]);
}

fn memory(rules: &mut Legality) {
    rules.of([G_LOAD, G_STORE]).legal_for(BYTES).legal_for(FLOATS);
    rules.of([G_LOAD]).custom_for(&[I64]);
    rules
        .of([G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB])
        .and([G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR])
        .custom_for(BYTES);
    rules.of([G_ATOMIC_CMPXCHG]).custom_for(BYTES).custom_for(&[I64]);
    rules
        .of([G_THREAD_LOCAL, G_THREAD_POINTER, G_STACKSAVE, G_STACKRESTORE, G_FRAME_ADDRESS])
        .legal_for(&[I32]);
    rules.of([G_READCYCLECOUNTER]).custom_for(&[I64]);
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    if (op.a.is_vector() || op.b.is_vector()) && op.opcode != G_BITCAST {
        return Ok(neon::legalize::custom(b, op));
    }
    let result = match op.opcode {
        G_ATOMIC_CMPXCHG => return Ok(Some(atomic::compare_exchange(b, op))),
        G_ATOMICRMW_XCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB | G_ATOMICRMW_AND | G_ATOMICRMW_OR
        | G_ATOMICRMW_XOR => Some(atomic::read_modify_write(b, op)),
        G_LOAD => op.memory.ordering.is_atomic().then(|| atomic::load_pair(b, op)),
        G_SDIV | G_UDIV | G_SREM | G_UREM => Some(runtime::divide(b, op)?),
        G_SITOFP | G_UITOFP | G_FPTOSI | G_FPTOUI if op.flags.contains(InstFlags::STRICT) => None,
        G_SITOFP | G_UITOFP | G_FPTOSI | G_FPTOUI => Some(runtime::convert(b, op)?),
        G_ADD | G_SUB => Some(wide::add_or_subtract(b, op)),
        G_MUL => Some(wide::multiply(b, op)),
        G_SHL | G_LSHR => wide::shift(b, op),
        G_ICMP => wide::compare(b, op),
        G_BITCAST => Some(wide::bitcast(b, op)),
        G_SET_ROUNDING => {
            let old = b.value(inst::VMRS, I32, []);
            let new = with_rounding_mode(b, old, op.inputs[0]);
            b.emit_target(inst::VMSR, &[new.into()]);
            return Ok(Some(Results::new()));
        }
        G_GET_ROUNDING => {
            let control = b.value(inst::VMRS, I32, []);
            Some(rounding_mode(b, control))
        }
        // A program may not read the counter, and LLVM IR then asks for zero.
        G_READCYCLECOUNTER => Some(b.constant(I64, 0)),
        _ => None,
    };
    Ok(result.map(|result| smallvec![result]))
}
