//! The vector types that registers hold, and what is legal on them.

use lanewright_isel::call::VectorPassing;
use lanewright_isel::legalize::{Action, Legality};
use lanewright_isel::{Builder, Op, Result, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, IntPredicate, Opcode, Type, Unsupported};
use lanewright_support::ElementCount;
use smallvec::smallvec;

use super::setting::{BLOCK_BITS, VectorType, is_only_stored, least_length, widest_element};
use super::{convert, fixed};
use crate::{XLEN_INT, feature};

/// Every group from the smallest fraction to eight registers, of each element and of masks.
pub(crate) fn held(features: Features) -> Vec<Type> {
    let elements = [
        (Type::I1, feature::ZVE32X),
        (Type::I8, feature::ZVE32X),
        (Type::I16, feature::ZVE32X),
        (Type::I32, feature::ZVE32X),
        (Type::I64, feature::ZVE64X),
        (Type::HALF, feature::ZVFHMIN),
        (Type::BFLOAT, feature::ZVFBFMIN),
        (Type::F32, feature::ZVE32F),
        (Type::F64, feature::ZVE64D),
    ];
    let mut held = Vec::new();
    for (element, _) in elements.into_iter().filter(|&(_, needed)| features.has(needed)) {
        let counts = |least: u32, register_bits: u32| {
            let most = 8 * register_bits / element.lane_bits().max(8);
            (least.ilog2()..=most.ilog2()).map(|power| 1 << power)
        };
        let scalable = counts(BLOCK_BITS / widest_element(features), BLOCK_BITS);
        let fixed = counts(2, least_length(features)).map(ElementCount::of);
        let fixed = fixed.filter(|_| !is_only_stored(features, element));
        let counts = scalable.map(ElementCount::scalable).chain(fixed);
        held.extend(counts.map(|count| Type::vector(count, element)));
    }
    held
}

/// The held types by kind.
struct Types<'a> {
    all: &'a [Type],
    masks: &'a [Type],
    /// All but the masks.
    data: &'a [Type],
    ints: &'a [Type],
    /// Those with arithmetic.
    floats: &'a [Type],
    /// The integers and those floats.
    numbers: &'a [Type],
}

fn those(all: &[Type], test: impl Fn(Type) -> bool) -> Vec<Type> {
    all.iter().copied().filter(|&ty| test(ty)).collect()
}

pub(crate) fn add_rules(rules: &mut Legality, features: Features, all: &[Type]) {
    let (masks, data) = (those(all, |ty| ty.lane_bits() == 1), those(all, |ty| ty.lane_bits() > 1));
    let ints = those(&data, Type::is_int);
    let floats = those(&data, |ty| ty.is_float() && !is_only_stored(features, ty));
    let numbers = [&ints[..], &floats].concat();
    let types =
        Types { all, masks: &masks, data: &data, ints: &ints, floats: &floats, numbers: &numbers };

    // LLVM has no fixed vectors where VLEN may be 32.
    rules.vector_passing = match least_length(features) < BLOCK_BITS {
        true => VectorPassing::Scalars,
        false => VectorPassing::LanesAsVectors,
    };
    arithmetic(rules, features, &types);
    conversions(rules, features, all);
    rearrangements(rules, &types);
    memory(rules, features, &types);
    fixed::add_rules(rules, features, &those(all, |ty| !ty.is_scalable()));

    let lanewise = || Opcode::shared().filter(|opcode| opcode.is_lanewise());
    rules.of([G_ICMP]).for_pairs(&masks, &masks, Action::Promote(Type::I1, Type::I8));
    rules
        .of(lanewise().filter(|opcode| opcode.is_within(G_SDIV, G_BITREVERSE)))
        .for_each(&masks, Action::Promote(Type::I1, Type::I8));
    rules.of(lanewise().filter(|&opcode| opcode != G_FREM)).lower_for(all);
}

fn arithmetic(rules: &mut Legality, features: Features, types: &Types) {
    let &Types { all, masks, data, ints, floats, numbers } = types;
    rules.of([G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR]).legal_for(ints).legal_for(masks);
    rules
        .of([G_SDIV, G_UDIV, G_SREM, G_UREM, G_SHL, G_LSHR, G_ASHR, G_PTR_ADD, G_STEP_VECTOR])
        .and([G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT])
        .legal_for(ints);
    // The embedded profiles have no high product of 64-bit elements.
    let has_high = |ty: Type| ty.lane_bits() < 64 || features.has(feature::V);
    rules.of([G_SMULH, G_UMULH]).legal_for(&those(ints, has_high));
    rules
        .of([G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FMA, G_FMULADD, G_FNEG, G_FABS])
        .and([G_FCOPYSIGN, G_FMINNUM, G_FMAXNUM, G_FMINIMUMNUM, G_FMAXIMUMNUM])
        .legal_for(floats);
    rules
        .of([G_FFLOOR, G_FCEIL, G_FTRUNC, G_FRINT, G_FNEARBYINT, G_FROUND, G_FROUNDEVEN])
        .custom_for(floats);
    rules.of([G_ABS]).custom_for(ints);
    rules.of([G_ICMP, G_FCMP]).legal_for_pairs(masks, numbers);
    rules.of([G_SELECT]).legal_for_pairs(data, masks).custom_for(all);
}

fn conversions(rules: &mut Legality, features: Features, all: &[Type]) {
    let mut casts = rules.of([G_BITCAST]);
    for &ty in all {
        let is_same = |other: Type| {
            other.store_size() == ty.store_size() && other.min_bits() == ty.min_bits()
        };
        casts = casts.legal_for_pairs(&[ty], &those(all, is_same));
    }
    for &to in all.iter().filter(|ty| ty.lane_bits() > 1) {
        for &from in all.iter().filter(|from| from.count() == to.count() && from.lane_bits() > 1) {
            let step = to.lane_bits().ilog2() as i32 - from.lane_bits().ilog2() as i32;
            let opcodes: &[Opcode] = match (to.is_float(), from.is_float(), step) {
                _ if [to, from].iter().any(|ty| ty.element() == Type::BFLOAT) => continue,
                (true, false, _) if is_only_stored(features, to) => continue,
                (false, true, _) if is_only_stored(features, from) => continue,
                (false, false, 1..) => &[G_ZEXT, G_SEXT, G_ANYEXT],
                (false, false, -1) => &[G_TRUNC],
                (true, true, 1) => &[G_FPEXT],
                (true, true, -1) => &[G_FPTRUNC],
                (true, false, -1..=1) => &[G_SITOFP, G_UITOFP],
                (false, true, -1..=1) => &[G_FPTOSI, G_FPTOUI],
                _ => continue,
            };
            rules.of(opcodes.iter().copied()).legal_for_pairs(&[to], &[from]);
        }
    }
    rules
        .of([G_TRUNC, G_ZEXT, G_SEXT, G_ANYEXT, G_FPEXT, G_FPTRUNC])
        .and([G_SITOFP, G_UITOFP, G_FPTOSI, G_FPTOUI])
        .custom_for(all);
}

fn rearrangements(rules: &mut Legality, types: &Types) {
    let &Types { all, masks, data, ints, numbers, .. } = types;
    rules
        .of([G_SPLAT_VECTOR, G_BUILD_VECTOR, G_INSERT_VECTOR_ELT])
        .and([G_VP_MERGE, G_SLIDE_UP, G_SLIDE_DOWN, G_COMPRESS])
        .legal_for(data);
    rules.of([G_RESIZE_VECTOR]).legal_for_pairs(all, all);
    let scalars = [Type::I8, Type::I16, Type::I32, Type::I64, Type::HALF, Type::F32, Type::F64];
    let reductions = Opcode::shared().filter(|opcode| opcode.is_reduction());
    rules.of(reductions).legal_for_pairs(&scalars, numbers);
    rules
        .of([G_EXTRACT_VECTOR_ELT])
        .legal_for_pairs(&scalars, data)
        .legal_for_pairs(&[Type::BFLOAT], data);
    rules.of([G_COUNT_ACTIVE, G_FIRST_ACTIVE]).legal_for_pairs(&[XLEN_INT], masks);
    rules.of([G_COUNT_BEFORE]).legal_for_pairs(ints, masks);
    for &ty in data {
        let indices = ty.with_element(Type::int(ty.lane_bits().max(16)));
        rules.of([G_PERMUTE]).legal_for_pairs(&[ty], &[ty.as_int(), indices]);
    }
    rules.of([G_VECTOR_LENGTH, G_VSCALE_TIMES]).custom_for(&[XLEN_INT]);
}

fn memory(rules: &mut Legality, features: Features, types: &Types) {
    let &Types { all, data, ints, .. } = types;
    // A fixed mask of less than a byte is stored with zeros after it.
    rules.of([G_LOAD, G_STORE]).legal_for(&those(all, |ty| ty.is_scalable() || ty.min_bits() >= 8));
    rules.of([G_VP_LOAD, G_VP_STORE]).legal_for(all);
    rules.of([G_VP_STRIDED_LOAD, G_VP_STRIDED_STORE]).legal_for(data);
    rules.of([G_VP_GATHER, G_VP_SCATTER]).legal_for_pairs(data, ints);
    for fields in 2..=8 {
        let fits = |ty: Type| fields << VectorType::of(features, ty).group() <= 8;
        let opcodes = [Opcode::segment_load(fields), Opcode::segment_store(fields)];
        rules.of(opcodes.into_iter().flatten()).legal_for(&those(data, fits)).halve_for(data);
    }
}

pub(crate) fn custom(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let features = b.function.features;
    let result = match op.opcode {
        G_VSCALE_TIMES => {
            let factor = op.operands[1].small_imm() as u32;
            if factor % 2 == 1 && least_length(features) < BLOCK_BITS {
                return Err(Unsupported::new(
                    "the value of vscale where VLEN may be 32 (raise the minimum with zvl64b)",
                ));
            }
            let (bytes, exact) =
                (b.value(crate::inst::CSRR_VLENB, XLEN_INT, []), factor.trailing_zeros());
            let part = if exact < 3 { b.lshr(bytes, 3 - exact) } else { b.shl(bytes, exact - 3) };
            b.mul(part, factor >> exact)
        }
        G_VECTOR_LENGTH => {
            let lanes = ElementCount::scalable(op.operands[2].small_imm() as u32);
            let ty = Type::try_vector(lanes, Type::I8).filter(|&ty| b.context.legality.holds(ty));
            let Some(ty) = ty else { return Ok(None) };
            let operands = [op.inputs[0].into(), VectorType::of(features, ty).encode()];
            b.value(crate::inst::VSETVLI, XLEN_INT, operands)
        }
        G_ABS => {
            let negated = b.sub_from(0, op.inputs[0]);
            b.binary(G_SMAX, op.inputs[0], negated)
        }
        G_SELECT if !op.b.is_vector() => {
            let bytes = b.zext(Type::I8, op.inputs[0]);
            let bytes = b.splat(op.a.with_element(Type::I8), bytes);
            let mask = b.icmp(IntPredicate::Ne, bytes, 0);
            b.select(mask, op.inputs[1], op.inputs[2])
        }
        _ if op.opcode.is_lanewise() => {
            return Ok(convert::lower(b, op).map(|result| smallvec![result]));
        }
        _ => return Ok(fixed::lower(b, op)),
    };
    Ok(Some(smallvec![result]))
}
