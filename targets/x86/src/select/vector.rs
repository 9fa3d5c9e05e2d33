//! Vector comparisons, splats, mask constants and stores straight from a vector.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, InstId, IntPredicate, Operand, Type, VirtReg};

use super::address::address;
use super::constant::pooled_constant;
use super::refine::origin;
use crate::cpu::AVX512;
use crate::feature::{AVX, AVX2, SSE4_1, SSSE3};
use crate::forms::features_of;
use crate::inst::*;

/// 0 for bytes, up to 3 for quadwords.
fn size(ty: Type) -> usize {
    ty.lane_bits().ilog2() as usize - 3
}

/// The count of a shift that is the same constant in every lane.
pub(super) fn uniform(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    Some([Operand::imm(u8::try_from(s.b.uniform_value(value)?).ok()?.into())])
}

/// Whether a product and the sum that uses it may be rounded once.
pub(super) fn contracts(s: &Selector, root: InstId) -> bool {
    let allows = |inst: InstId| s.b.function.insts[inst].flags.contains(InstFlags::CONTRACT);
    let mut products = [1, 2]
        .into_iter()
        .filter_map(|position| s.foldable(s.operand(root, position).virt(), G_FMUL));
    allows(root) && products.all(allows)
}

pub(super) fn loads_addend(s: &Selector, root: InstId) -> bool {
    let addend = s.operand(root, 3).virt();
    s.b.floats(addend) || s.foldable(addend, G_LOAD).is_some()
}

pub(super) fn compare_integer_lanes(s: &mut Selector, root: InstId) -> bool {
    use IntPredicate::*;
    let &[result, predicate, x, y] = s.b.function.operands_of(root) else { return false };
    let (predicate, size) = (predicate.int_predicate(), size(s.type_of(x)));
    if s.has(AVX512) {
        let rows = match predicate.is_signed() {
            true => [VPCMPBKRRI_X, VPCMPWKRRI_X, VPCMPDKRRI_X, VPCMPQKRRI_X],
            false => [VPCMPUBKRRI_X, VPCMPUWKRRI_X, VPCMPUDKRRI_X, VPCMPUQKRRI_X],
        };
        if matches!(predicate, Eq | Ne)
            && s.is_number(y, 0)
            && let Some(and) = s.foldable(x.virt(), G_AND)
        {
            let rows = match predicate {
                Eq => [VPTESTNMBKRR_X, VPTESTNMWKRR_X, VPTESTNMDKRR_X, VPTESTNMQKRR_X],
                _ => [VPTESTMBKRR_X, VPTESTMWKRR_X, VPTESTMDKRR_X, VPTESTMQKRR_X],
            };
            s.emit(rows[size], &[result, s.operand(and, 1), s.operand(and, 2)]);
            return true;
        }
        // Only the second operand can come from memory.
        let swaps = s.foldable(x.virt(), G_LOAD).is_some();
        let (predicate, x, y) = if swaps { (predicate.swapped(), y, x) } else { (predicate, x, y) };
        let code = match predicate {
            Eq => 0,
            Slt | Ult => 1,
            Sle | Ule => 2,
            Ne => 4,
            Sge | Uge => 5,
            Sgt | Ugt => 6,
        };
        s.emit(rows[size], &[result, x, y, Operand::imm(code)]);
        return true;
    }
    let rows = match predicate {
        Eq => [PCMPEQBRR, PCMPEQWRR, PCMPEQDRR, PCMPEQQRR],
        Sgt => [PCMPGTBRR, PCMPGTWRR, PCMPGTDRR, PCMPGTQRR],
        _ => return false,
    };
    s.emit(rows[size], &[result, x, y]);
    true
}

/// Whether a strict comparison must treat a quiet NaN otherwise than `cmpps` does. Of its first
/// sixteen predicates, those for order raise "invalid" and the rest do not.
pub(crate) fn signals_wrongly(predicate: FloatPredicate, flags: InstFlags) -> bool {
    use FloatPredicate::*;
    let signals = matches!(predicate, Olt | Ole | Ogt | Oge | Ult | Ule | Ugt | Uge);
    flags.contains(InstFlags::STRICT) && signals != flags.contains(InstFlags::SIGNALING)
}

pub(super) fn compare_float_lanes(s: &mut Selector, root: InstId) -> bool {
    use FloatPredicate::*;
    /// In the order of their codes. SSE has the first eight.
    const PREDICATES: [FloatPredicate; 16] =
        [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True];
    let &[result, predicate, x, y] = s.b.function.operands_of(root) else { return false };
    let known = &PREDICATES[..if s.has(AVX) { 16 } else { 8 }];
    let mut orders =
        [(predicate.float_predicate(), x, y), (predicate.float_predicate().swapped(), y, x)];
    if s.foldable(x.virt(), G_LOAD).is_some() {
        orders.reverse();
    }
    let found = orders.into_iter().find_map(|(predicate, x, y)| {
        Some((known.iter().position(|&each| each == predicate)?, x, y))
    });
    let Some((code, x, y)) = found else { return false };
    // AVX's next sixteen are the same with the other treatment of a quiet NaN.
    let flags = s.b.function.insts[root].flags;
    let code = if signals_wrongly(predicate.float_predicate(), flags) { code + 16 } else { code };
    let rows = if s.has(AVX512) { [VCMPPSKRRI_X, VCMPPDKRRI_X] } else { [CMPPSRRI, CMPPDRRI] };
    s.emit(rows[size(s.type_of(x)) - 2], &[result, x, y, Operand::imm(code as i32)]);
    true
}

pub(super) fn splat(s: &mut Selector, root: InstId) -> bool {
    let (result, scalar) = (s.operand(root, 0), s.operand(root, 1));
    if s.b.is_literal(scalar.virt()) {
        return pooled_constant(s, root);
    }
    let (ty, is_loaded) = (s.type_of(scalar), s.foldable(scalar.virt(), G_LOAD).is_some());
    let (size, bytes) = (size(ty), Type::I8.times(16));
    if s.has(AVX512) && !ty.is_float() && !is_loaded {
        s.emit(
            [VPBROADCASTBXR_X, VPBROADCASTWXR_X, VPBROADCASTDXR_X, VPBROADCASTQXR_X][size],
            &[result, scalar],
        );
        return true;
    }
    let mut lanes = match ty.is_float() {
        true => scalar,
        false => s.b.value(if size == 3 { MOVQXR } else { MOVDXR }, bytes, [scalar]).into(),
    };
    if s.has(AVX2) {
        s.emit(
            [VPBROADCASTBRR_X, VPBROADCASTWRR_X, VPBROADCASTDRR_X, VPBROADCASTQRR_X][size],
            &[result, lanes],
        );
    } else if size == 0 && s.has(SSSE3) {
        let zero = s.b.constant(bytes, 0);
        s.emit(PSHUFBRR, &[result, lanes, zero.into()]);
    } else {
        if size == 0 {
            lanes = s.b.value(PUNPCKLBWRR, bytes, [lanes; 2]).into();
        }
        if size <= 1 {
            lanes = s.b.value(PSHUFLWRRI, bytes, [lanes, Operand::imm(0)]).into();
        }
        s.emit(PSHUFDRRI, &[result, lanes, Operand::imm(if size == 3 { 0x44 } else { 0 })]);
    }
    true
}

pub(super) fn mask_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let count = s.type_of(result).count().min;
    let is_set = |&lane: &u32| {
        s.b.known_lane(result.virt(), lane).and_then(|lane| s.b.uniform_value(lane)) == Some(-1)
    };
    let bits = (0..count).filter(is_set).fold(0_i64, |bits, lane| bits | 1 << lane);
    match bits.count_ones() {
        0 => s.emit(KZERO, &[result]),
        set if set == count => s.emit(KONES, &[result]),
        _ => {
            let bits = s.b.constant(Type::I64, bits);
            s.emit(KMOVQKR, &[result, bits.into()]);
        }
    }
    true
}

/// Whether a store's value is taken out of a vector or made by an instruction of this target.
#[inline]
pub(super) fn leaves_a_vector(s: &Selector, root: InstId) -> bool {
    let opcode = s.b.function.definition(s.operand(root, 0).virt()).0;
    matches!(opcode, G_EXTRACT_VECTOR_ELT | G_BITCAST) || opcode.0 >= Opcode::FIRST_TARGET
}

/// A store that truncates or extracts on its way.
pub(super) fn store_from_vector(s: &mut Selector, root: InstId) -> bool {
    /// Each row, its form that stores, and how much smaller than its source the result is.
    const NARROWING: [(Opcode, Opcode, u32); 13] = [
        (VPMOVWBRR_X, VPMOVWBMR_X, 2),
        (VPMOVDBRR_X, VPMOVDBMR_X, 4),
        (VPMOVQBRR_X, VPMOVQBMR_X, 8),
        (VPMOVDWRR_X, VPMOVDWMR_X, 2),
        (VPMOVQWRR_X, VPMOVQWMR_X, 4),
        (VPMOVQDRR_X, VPMOVQDMR_X, 2),
        (VCVTPS2PHRRI_X, VCVTPS2PHMRI_X, 2),
        (VEXTRACTF128RRI_Y, VEXTRACTF128MRI_Y, 2),
        (VEXTRACTF64X4RRI_Z, VEXTRACTF64X4MRI_Z, 2),
        (PEXTRBRRI, PEXTRBMRI, 16),
        (PEXTRDRRI, PEXTRDMRI, 4),
        (PEXTRQRRI, PEXTRQMRI, 2),
        (PEXTRWRRI, PEXTRWMRI, 8),
    ];
    let (value, pointer) = (s.operand(root, 0).virt(), s.operand(root, 1).virt());
    let bits = s.b.type_of(value).min_bits();
    let narrowing = origin(s, value).and_then(|inst| {
        let &(_, store, ratio) = NARROWING.iter().find(|row| row.0 == s.opcode(inst))?;
        let source = s.type_of(s.operand(inst, 1)).min_bits();
        (source == bits * ratio && s.has(features_of(store))).then_some((store, inst))
    });
    let moved_lane = origin(s, value)
        .filter(|&inst| bits == 32 && matches!(s.opcode(inst), PSHUFDRRI | VPERMILPSRRI_X));
    if let Some(inst) =
        moved_lane.filter(|&inst| s.has(SSE4_1) && s.type_of(s.operand(inst, 1)).min_bits() == 128)
    {
        let lane = [s.operand(inst, 1), Operand::imm(s.operand(inst, 2).small_imm() & 3)];
        let Some(address) = address(s, root, pointer) else { return false };
        s.emit(EXTRACTPSMRI, &[&address[..], &lane].concat());
        return true;
    }
    let first_lane = s
        .foldable(value, G_EXTRACT_VECTOR_ELT)
        .map(|inst| (if bits == 32 { MOVDMR } else { MOVQMR }, inst));
    let (Some((row, inst)), Some(address)) = (narrowing.or(first_lane), address(s, root, pointer))
    else {
        return false;
    };
    let rest = &s.b.function.operands_of(inst)[1..];
    let operands = [&address, &rest[..if narrowing.is_some() { rest.len() } else { 1 }]].concat();
    s.emit(row, &operands);
    true
}
