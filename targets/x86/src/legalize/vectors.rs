//! Which vectors and vector operations are legal at each level, from SSE2 to AVX-512.

use lanewright_isel::legalize::{Action, Legality};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, Type};

use super::{BYTES, F16, F128, FLOATS, HALVES, I1, I8, I16, I32, I64, WORDS, convert};
use crate::cpu::AVX512;
use crate::feature::*;

/// Lists the vector types that a function's features give it.
#[derive(Clone, Copy)]
struct Shapes(Features);

impl Shapes {
    /// The vectors of `elements` that fill a register, if the function has `needed`. `wide` is what
    /// 256 bits take.
    fn with(self, needed: Features, wide: Features, elements: &[Type]) -> Vec<Type> {
        let widths = [(128, needed), (256, needed.with(wide)), (512, needed.with(AVX512))];
        let widths = widths.into_iter().filter(|&(_, needed)| self.0.has(needed));
        widths
            .flat_map(|(bits, _)| {
                elements.iter().map(move |element| element.times(bits / element.lane_bits()))
            })
            .collect()
    }

    /// Those that registers hold, which is also where floating-point instructions reach.
    fn held(self, elements: &[Type]) -> Vec<Type> {
        self.with(ANY, AVX, elements)
    }

    /// Those on which an integer instruction of `needed` works.
    fn ints(self, needed: Features, elements: &[Type]) -> Vec<Type> {
        self.with(needed, AVX2, elements)
    }

    /// The integer vectors that AVX holds but only AVX2 computes on.
    fn inert(self) -> Vec<Type> {
        self.held(BYTES)
            .into_iter()
            .filter(|ty| ty.min_bits() == 256 && !self.0.has(AVX2))
            .collect()
    }

    fn masks(self) -> Vec<Type> {
        (1..=6).filter(|_| self.0.has(AVX512)).map(|log| I1.times(1 << log)).collect()
    }

    fn data(self) -> Vec<Type> {
        self.held(&[BYTES, HALVES, FLOATS].concat())
    }
}

const ANY: Features = Features(0);

pub(super) fn held(features: Features) -> Vec<Type> {
    [Shapes(features).data(), Shapes(features).masks()].concat()
}

pub(super) fn add_rules(rules: &mut Legality, features: Features) {
    let shapes = Shapes(features);
    masks(rules, shapes);
    integers(rules, shapes);
    floats(rules, shapes);
    rearrangements(rules, shapes);
    memory(rules, shapes);
}

fn masks(rules: &mut Legality, shapes: Shapes) {
    let (masks, data) = (shapes.masks(), shapes.data());
    if masks.is_empty() {
        let sources = [shapes.ints(ANY, &[I8]), shapes.held(WORDS)].concat();
        rules.of([G_LANE_BITS]).legal_for_pairs(&[I32], &sources);
        return;
    }
    rules.of([G_AND, G_OR, G_XOR]).legal_for(&masks);
    rules.of([G_ICMP]).legal_for_pairs(&masks, &data).promote_elements_to(&masks, I8);
    rules.of([G_FCMP]).legal_for_pairs(&masks, &shapes.held(FLOATS));
    rules.of([G_SEXT, G_ANYEXT]).legal_for_pairs(&data, &masks);
    rules.of([G_ZEXT]).for_pairs(&data, &masks, Action::Custom);
    rules.of([G_TRUNC]).for_pairs(&masks, &data, Action::Custom);
    rules.of([G_BITCAST]).legal_for_pairs(&masks, BYTES).legal_for_pairs(BYTES, &masks);
    rules.of([G_RESIZE_VECTOR]).legal_for(&masks);
    rules.of([G_MERGE_VALUES]).legal_for(&masks[3..]);
    rules.of([G_UNMERGE_VALUES, G_SPLAT_VECTOR]).custom_for(&masks);
    rules.of([G_SELECT]).lower_for(&masks);
    rules
        .of(G_ADD.through(G_BITREVERSE))
        .and([G_SHUFFLE_VECTOR, G_BUILD_VECTOR, G_INSERT_VECTOR_ELT])
        .promote_elements_to(&masks, I8);
}

fn integers(rules: &mut Legality, shapes: Shapes) {
    let ints = |needed, elements: &[Type]| shapes.ints(needed, elements);
    let (all, short) = (ints(ANY, BYTES), ints(ANY, &[I8, I16]));
    rules.of([G_AND, G_OR, G_XOR]).legal_for(&shapes.held(BYTES));
    rules.of(G_ADD.through(G_PTR_ADD)).halve_for(&shapes.inert());

    rules.of([G_ADD, G_SUB, G_PTR_ADD]).legal_for(&all);
    rules.of([G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT, G_UAVGCEIL]).legal_for(&short);
    rules.of([G_UMIN, G_UMAX]).legal_for(&ints(ANY, &[I8]));
    rules.of([G_SMIN, G_SMAX]).legal_for(&ints(ANY, &[I16]));
    rules
        .of([G_SMIN, G_SMAX, G_UMIN, G_UMAX])
        .legal_for(&ints(SSE4_1, &[I8, I16, I32]))
        .legal_for(&ints(AVX512, &[I64]));
    rules.of([G_ABS]).legal_for(&ints(SSSE3, &[I8, I16, I32])).legal_for(&ints(AVX512, &[I64]));

    rules
        .of([G_MUL])
        .legal_for(&[ints(ANY, &[I16]), ints(SSE4_1, &[I32]), ints(AVX512, &[I64])].concat())
        .custom_for(&all);
    rules.of([G_UMUL_HALVES]).legal_for(&ints(ANY, &[I64]));
    rules.of([G_SMUL_HALVES]).legal_for(&ints(SSE4_1, &[I64]));
    if !shapes.0.has(SSE4_1) {
        rules.of([G_UMUL_HALVES, G_SMUL_HALVES]).custom_for(&[I32.times(4)]);
    }
    rules
        .of([G_SMULH, G_UMULH])
        .legal_for(&ints(ANY, &[I16]))
        .custom_for(&ints(ANY, &[I32]))
        .lower_for(&short);

    rules.of([G_SHL, G_LSHR, G_ASHR, G_ICMP]).custom_for(&all);
    rules.of([G_ROTL, G_ROTR]).legal_for(&ints(AVX512, WORDS));
    rules.of([G_CTLZ]).legal_for(&ints(AVX512.with(AVX512CD), WORDS));
    rules.of([G_CTPOP]).legal_for(&ints(AVX512.with(AVX512VPOPCNTDQ), WORDS));
    rules.of([G_BSWAP, G_CTPOP]).custom_for(&ints(SSSE3, BYTES));
    rules.of(G_SMUL_HALVES.through(G_USUBO)).and(G_FSHL.through(G_BITREVERSE)).lower_for(&all);
    rules.of([G_SMULO, G_UMULO]).lower_for(&ints(ANY, &[I8, I16, I32]));
}

fn floats(rules: &mut Legality, shapes: Shapes) {
    let (features, floats) = (shapes.0, shapes.held(FLOATS));
    rules.of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT]).legal_for(&floats);
    rules.of([G_FMA, G_FMULADD]).legal_if(features.has(FMA), &floats);
    rules
        .of([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUNDEVEN])
        .legal_if(features.has(SSE4_1), &floats);
    rules.of([G_FCMP]).for_pairs(&shapes.held(WORDS), &floats, Action::Custom);
    rules.of(G_FMULADD.through(G_FMAXIMUMNUM)).lower_for(&floats);
    rules.of([G_FNEG, G_FABS, G_FCOPYSIGN]).lower_for(&shapes.data());

    // Arithmetic on small floats is worth keeping in vectors if their conversions are.
    let small = [shapes.held(&[Type::BFLOAT]), shapes.with(F16C, AVX, &[F16])].concat();
    rules.of(G_FADD.through(G_FROUNDEVEN)).lower_for(&small);
    for opcode in G_TRUNC.through(G_UITOFP) {
        rules.of([opcode]).custom_if(move |a, b| convert::is_known(opcode, a, b, features));
    }
    rules.of(G_FCMP.through(G_UITOFP)).lower_for(&held(features));
}

fn rearrangements(rules: &mut Legality, shapes: Shapes) {
    let data = shapes.data();
    let whole = [&data[..], &[F128]].concat();
    let (narrowest, wide): (Vec<Type>, Vec<Type>) =
        data.iter().partition(|ty| ty.min_bits() == 128);
    rules.of([G_BITCAST]).legal_for_pairs(&whole, &whole);
    rules.of([G_RESIZE_VECTOR]).legal_for(&data);
    rules.of([G_MERGE_VALUES]).legal_for(&wide);
    rules.of([G_SPLAT_VECTOR]).legal_for(&narrowest).legal_if(shapes.0.has(AVX2), &wide);
    rules
        .of([G_SELECT, G_SHUFFLE_VECTOR, G_BUILD_VECTOR, G_INSERT_VECTOR_ELT, G_UNMERGE_VALUES])
        .custom_for(&data);
    rules.of([G_EXTRACT_VECTOR_ELT]).for_pairs(&[], &[], Action::Custom);
}

fn memory(rules: &mut Legality, shapes: Shapes) {
    let long = [WORDS, FLOATS].concat();
    rules.of([G_LOAD, G_STORE]).legal_for(&shapes.data());
    rules
        .of([G_MASKED_LOAD, G_MASKED_STORE])
        .custom_for(&shapes.with(AVX, AVX, &long))
        .custom_for(&shapes.with(AVX512, AVX, &[I8, I16, F16, Type::BFLOAT]));
    rules.of([G_GATHER]).custom_for(&shapes.with(AVX2, AVX, &long));
    rules
        .of([G_SCATTER, G_EXPAND_LOAD, G_COMPRESS_STORE])
        .custom_for(&shapes.with(AVX512, AVX, &long));
}
