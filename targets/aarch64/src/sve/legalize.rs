//! The scalable types that registers hold, and what is legal on them.
//!
//! Arithmetic on integers is legal only where they fill their containers. Unpacked ones are
//! promoted for it, and otherwise stay as they are, so that any load extends and any store truncates.

use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Active, Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, IntPredicate, MemAccess, Opcode, Type, VirtReg};
use lanewright_support::{ByteSize, ElementCount};
use smallvec::smallvec;

use super::{BYTE_MASK, GRANULE, container, fixed, from_bytes, is_mask, is_packed, reduce};
use crate::{feature, inst};

const ELEMENTS: [Type; 9] = [
    Type::I1,
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::HALF,
    Type::BFLOAT,
    Type::F32,
    Type::F64,
];

pub(crate) fn held(features: Features) -> Vec<Type> {
    let counts = if features.has(feature::SVE) { &[2, 4, 8, 16][..] } else { &[] };
    let vectors = |&count| ELEMENTS.map(|each| Type::vector(ElementCount::scalable(count), each));
    counts.iter().flat_map(vectors).filter(|ty| ty.min_bits() <= GRANULE).collect()
}

fn those(test: impl Fn(Type) -> bool) -> Vec<Type> {
    held(feature::SVE).into_iter().filter(|&ty| test(ty)).collect()
}

fn is_integers(ty: Type) -> bool {
    ty.is_int() && !is_mask(ty)
}

/// Whether there is arithmetic for the floats of `ty`.
pub(super) fn is_computable(ty: Type) -> bool {
    ty.is_float() && ty.element() != Type::BFLOAT
}

pub(crate) fn add_rules(rules: &mut Legality, features: Features) {
    if !features.has(feature::SVE) {
        return;
    }
    integers(rules, features);
    floats(rules);
    conversions(rules);
    rearrangements(rules);
    memory(rules);
    fixed::add_rules(rules);
    let lanewise = Opcode::shared().filter(|&opcode| opcode.is_lanewise() && opcode != G_FREM);
    rules.of(lanewise).lower_for(&held(features));
}

fn integers(rules: &mut Legality, features: Features) {
    let (masks, full) = (those(is_mask), those(|ty| is_integers(ty) && is_packed(ty)));
    rules.of([G_AND, G_OR, G_XOR]).legal_for(&those(Type::is_int));
    rules.of([G_ADD, G_SUB, G_MUL]).legal_for(&full).legal_for(&masks);
    rules
        .of([G_SHL, G_LSHR, G_ASHR, G_SMULH, G_UMULH, G_ABS, G_PTR_ADD])
        .and([G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT])
        .and([G_CTLZ, G_CTPOP, G_BITREVERSE, G_BSWAP])
        .legal_for(&full);
    rules.of([G_UAVGCEIL]).legal_if(features.has(feature::SVE2), &full);
    rules.of([G_CTTZ]).custom_for(&full);
    rules.of([G_ICMP]).legal_for_pairs(&masks, &full);
    for &sums in &full {
        let terms =
            those(|ty| ty.is_int() && is_packed(ty) && 4 * ty.lane_bits() == sums.lane_bits());
        rules.of([G_SDOT, G_UDOT]).legal_for_pairs(&[sums], &terms);
    }

    let (words, narrow): (Vec<Type>, Vec<Type>) = full.iter().partition(|ty| ty.lane_bits() >= 32);
    rules.of([G_SDIV, G_UDIV]).legal_for(&words).promote_elements_to(&narrow, Type::I32);
    rules.of([G_SREM, G_UREM]).custom_for(&full);

    for ty in those(|ty| ty.is_int() && !is_packed(ty)) {
        let promote = Action::Promote(ty.element(), container(ty));
        let arithmetic = G_ADD.through(G_BITREVERSE);
        rules.of(arithmetic).for_each(&[ty], promote);
        rules.of([G_ICMP]).for_pairs(&masks, &[ty], promote);
    }
    rules.of([G_VSCALE_TIMES]).legal_for(&[Type::I64]);
}

fn floats(rules: &mut Legality) {
    let floats = those(is_computable);
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMULADD, G_FNEG, G_FABS])
        .and([G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM])
        .and([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUND, G_FROUNDEVEN])
        .legal_for(&floats);
    rules.of([G_FCMP]).legal_for_pairs(&those(is_mask), &floats);
}

fn conversions(rules: &mut Legality) {
    let (ints, floats) = (those(is_integers), those(is_computable));
    rules.of([G_ZEXT, G_SEXT, G_ANYEXT]).legal_for(&ints).custom_if(|to, from| {
        to.is_scalable() && to.min_bits() > GRANULE && doubles_first(to, from)
    });
    rules.of([G_TRUNC]).legal_for(&ints);
    rules.of([G_FPEXT, G_FPTRUNC]).legal_for_pairs(&floats, &floats);
    for &float in &floats {
        let least = Type::int(float.lane_bits().min(32));
        for int in those(|ty| ty.is_int() && ty.count() == float.count()) {
            let (to_float, to_int) = ([G_SITOFP, G_UITOFP], [G_FPTOSI, G_FPTOUI]);
            if int.lane_bits() >= least.lane_bits() {
                rules.of(to_float).legal_for_pairs(&[float], &[int]);
                rules
                    .of(to_int)
                    .and([G_FPTOSI_SAT, G_FPTOUI_SAT])
                    .legal_for_pairs(&[int], &[float]);
            } else {
                let promote = Action::Promote(int.element(), least);
                rules.of(to_float).for_pairs(&[float], &[int], promote);
                rules.of(to_int).for_pairs(&[int], &[float], promote);
            }
        }
    }
    for ty in those(|ty| !is_mask(ty)) {
        let alike = those(|other| {
            other.min_bits() == ty.min_bits() && (is_packed(ty) || other.count() == ty.count())
        });
        rules.of([G_BITCAST]).legal_for_pairs(&[ty], &alike);
    }
}

/// An extension by more than a step goes through the type that twice fills a register, or fills one
/// exactly, so that each half comes out of one unpacking instruction.
fn doubles_first(to: Type, from: Type) -> bool {
    matches!(from.lane_bits(), 8 | 16)
        && to.lane_bits() > 2 * from.lane_bits()
        && from.count().min > 2
}

fn rearrangements(rules: &mut Legality) {
    let (all, masks, data) = (those(|_| true), those(is_mask), those(|ty| !is_mask(ty)));
    rules.of([G_SELECT]).legal_for_pairs(&all, &masks).custom_for(&all);
    rules.of([G_SPLAT_VECTOR, G_REVERSE]).legal_for(&all);
    rules.of([G_MERGE_VALUES, G_UNMERGE_VALUES]).legal_for_pairs(&all, &all);
    rules.of([G_RESIZE_VECTOR]).for_pairs(&all, &all, Action::Custom);
    rules.of([G_STEP_VECTOR]).legal_for(&those(is_integers));
    rules.of([G_LANE_MASK]).legal_for(&masks);
    rules.of([G_SLIDE_UP, G_SLIDE_DOWN]).legal_for(&data);
    let scalars: Vec<Type> = ELEMENTS[1..].into();
    rules.of([G_EXTRACT_VECTOR_ELT]).legal_for_pairs(&scalars, &data);
    rules.of([G_INSERT_VECTOR_ELT, G_VP_MERGE]).custom_for(&all);
    rules
        .of([G_COMPRESS])
        .legal_for(&those(|ty| !is_mask(ty) && ty.count().min <= 4))
        .halve_for(&data);
    rules.of([G_INTERLEAVE]).custom_if(move |_, part| data.contains(&part));

    let reducible = those(|ty| is_integers(ty) || is_computable(ty));
    let reductions = Opcode::shared().filter(|opcode| opcode.is_reduction());
    rules.of(reductions).for_pairs(&[], &reducible, Action::Custom);
    rules.of([G_COUNT_ACTIVE, G_FIRST_ACTIVE]).for_pairs(&[], &masks, Action::Custom);
}

fn memory(rules: &mut Legality) {
    let data = those(|ty| !is_mask(ty));
    let in_containers_of = |bits| those(|ty| !is_mask(ty) && container(ty).lane_bits() == bits);
    rules.of([G_LOAD, G_STORE]).legal_for(&data).legal_for(&[BYTE_MASK]);
    rules.of([G_VP_LOAD, G_VP_STORE]).legal_for(&data).custom_for(&those(is_mask));
    rules
        .of([G_VP_GATHER, G_VP_SCATTER])
        .legal_for_pairs(&in_containers_of(64), &[super::packed(Type::I64)]);
    rules.of([G_GATHER, G_SCATTER]).legal_for(&in_containers_of(32));
    let segments =
        G_SEGMENT_LOAD2.through(G_SEGMENT_LOAD4).chain(G_SEGMENT_STORE2.through(G_SEGMENT_STORE4));
    rules.of(segments).legal_for(&those(is_packed));
}

#[inline]
pub(crate) fn concerns(op: &Op) -> bool {
    op.a.is_scalable() || op.b.is_scalable() || fixed::concerns(op)
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Option<Results> {
    if fixed::concerns(op) {
        return Some(fixed::lower(b, op));
    }
    let result = match (op.opcode, &op.inputs[..]) {
        (G_CTTZ, &[x]) => {
            let reversed = b.unary(G_BITREVERSE, x);
            b.unary(G_CTLZ, reversed)
        }
        (G_SREM | G_UREM, &[x, y]) => {
            let quotient = b.binary(if op.opcode == G_SREM { G_SDIV } else { G_UDIV }, x, y);
            let product = b.mul(quotient, y);
            b.sub(x, product)
        }
        (G_ZEXT | G_SEXT | G_ANYEXT, &[x]) => {
            let double = b.cast(op.opcode, op.b.with_element(Type::int(2 * op.b.lane_bits())), x);
            b.cast(op.opcode, op.a, double)
        }
        (G_SELECT, &[condition, x, y]) => {
            let mask = b.splat(op.a.with_element(Type::I1), condition);
            b.select(mask, x, y)
        }
        (G_VP_MERGE, &[x, y, mask, length]) => {
            let limit = super::below(b, op.a, length);
            let mask = b.and(limit, mask);
            b.select(mask, x, y)
        }
        (G_INSERT_VECTOR_ELT, &[vector, element, index]) => insert(b, vector, element, index),
        (G_RESIZE_VECTOR, &[x]) => {
            let next = match op.a.count().min < op.b.count().min {
                true => b.unmerge(x)[0],
                false => b.merge(x, x),
            };
            b.resize(op.a.count(), next)
        }
        (G_INTERLEAVE, &[x, y]) => {
            let [low, high] = [inst::Z_ZIP1_B, inst::Z_ZIP2_B].map(|row| {
                b.value(from_bytes(row).for_containers(op.b), op.b, [x.into(), y.into()])
            });
            b.merge(low, high)
        }
        (G_VP_LOAD | G_VP_STORE, _) => return Some(access_mask(b, op)),
        _ => reduce::lower(b, op)?,
    };
    Some(smallvec![result])
}

/// No vector has more than 256 lanes, so a container holds any index.
fn insert(b: &mut Builder, vector: VirtReg, element: VirtReg, index: VirtReg) -> VirtReg {
    let ty = b.type_of(vector);
    let everywhere = b.splat(ty, element);
    if b.is_undefined(vector) {
        return everywhere;
    }
    let (lanes, index) = (ty.with_element(container(ty)), b.trunc(container(ty), index));
    let (steps, index) = (b.value(G_STEP_VECTOR, lanes, []), b.splat(lanes, index));
    let here = b.icmp(IntPredicate::Eq, steps, index);
    b.select(here, everywhere, vector)
}

/// In memory the bits of a mask are packed, as only those of [`BYTE_MASK`] are in a predicate.
/// Any other is copied by bytes from or to one of those on the stack.
fn access_mask(b: &mut Builder, op: &Op) -> Results {
    let (stores, length) = (op.opcode == G_VP_STORE, op.inputs[op.inputs.len() - 1]);
    let address = op.inputs[usize::from(stores)];
    if op.a == BYTE_MASK && b.is_whole_length(length) {
        let memory = MemAccess { ty: BYTE_MASK, ..op.memory };
        if stores {
            b.store(op.inputs[0], address, memory);
        }
        return (!stores).then(|| b.load(address, memory)).into_iter().collect();
    }
    let bits = b.counted(length, op.a.count());
    let padded = b.add(bits, 7);
    let bytes = super::packed(Type::I8);
    let active = Active { length: b.lshr(padded, 3), ..b.all_lanes(bytes) };
    let (copy, private) = b.vector_temporary(BYTE_MASK, ByteSize::ZERO);
    let (mut from, mut to) = ((address, op.memory), (copy, private));
    if stores {
        let long = b.resize(BYTE_MASK.count(), op.inputs[0]);
        b.store(long, copy, private);
        (from, to) = (to, from);
    }
    let contents = b.access_lanes(G_VP_LOAD, bytes, &[from.0], active, from.1)[0];
    b.access_lanes(G_VP_STORE, bytes, &[contents, to.0], active, to.1);
    let loaded = (!stores).then(|| b.load(copy, private));
    loaded.map(|long| b.resize(op.a.count(), long)).into_iter().collect()
}
