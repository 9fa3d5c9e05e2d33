//! Conversions between vectors, whose narrower side may fill only part of a register.

use lanewright_isel::legalize::TypeStep;
use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, InstFlags, IntPredicate, Operand, Type, VirtReg};

use super::{F16, F32, F64, I1, I8, I16, I32, I64, filling};
use crate::cpu::AVX512;
use crate::feature::{AVX2, F16C, SSE4_1, SSSE3};
use crate::inst::*;

/// The instruction that converts lanes of `from` to lanes of `to`.
fn instruction(opcode: Opcode, to: Type, from: Type, features: Features) -> Option<Opcode> {
    let ratio = [(I8, I16), (I8, I32), (I8, I64), (I16, I32), (I16, I64), (I32, I64)];
    let position = |narrow, wide| ratio.iter().position(|&pair| pair == (narrow, wide));
    let (needed, row) = match (opcode, to, from) {
        (G_SEXT, ..) => (
            SSE4_1,
            [PMOVSXBWRR, PMOVSXBDRR, PMOVSXBQRR, PMOVSXWDRR, PMOVSXWQRR, PMOVSXDQRR]
                [position(from, to)?],
        ),
        (G_ZEXT | G_ANYEXT, ..) => (
            SSE4_1,
            [PMOVZXBWRR, PMOVZXBDRR, PMOVZXBQRR, PMOVZXWDRR, PMOVZXWQRR, PMOVZXDQRR]
                [position(from, to)?],
        ),
        (G_TRUNC, ..) => (
            AVX512,
            [VPMOVWBRR_X, VPMOVDBRR_X, VPMOVQBRR_X, VPMOVDWRR_X, VPMOVQWRR_X, VPMOVQDRR_X]
                [position(to, from)?],
        ),
        (G_FPEXT, F64, F32) => return Some(CVTPS2PDRR),
        (G_FPTRUNC, F32, F64) => return Some(CVTPD2PSRR),
        (G_SITOFP, F32, I32) => return Some(CVTDQ2PSRR),
        (G_SITOFP, F64, I32) => return Some(CVTDQ2PDRR),
        (G_FPTOSI, I32, F32) => return Some(CVTTPS2DQRR),
        (G_FPTOSI, I32, F64) => return Some(CVTTPD2DQRR),
        (G_FPEXT, F32, F16) => (F16C, VCVTPH2PSRR_X),
        (G_FPTRUNC, F16, F32) => (F16C, VCVTPS2PHRRI_X),
        (G_SITOFP, F32, I64) => (AVX512, VCVTQQ2PSRR_X),
        (G_SITOFP, F64, I64) => (AVX512, VCVTQQ2PDRR_X),
        (G_UITOFP, F32, I32) => (AVX512, VCVTUDQ2PSRR_X),
        (G_UITOFP, F64, I32) => (AVX512, VCVTUDQ2PDRR_X),
        (G_UITOFP, F32, I64) => (AVX512, VCVTUQQ2PSRR_X),
        (G_UITOFP, F64, I64) => (AVX512, VCVTUQQ2PDRR_X),
        (G_FPTOSI, I64, F32) => (AVX512, VCVTTPS2QQRR_X),
        (G_FPTOSI, I64, F64) => (AVX512, VCVTTPD2QQRR_X),
        (G_FPTOUI, I32, F32) => (AVX512, VCVTTPS2UDQRR_X),
        (G_FPTOUI, I32, F64) => (AVX512, VCVTTPD2UDQRR_X),
        (G_FPTOUI, I64, F32) => (AVX512, VCVTTPS2UQQRR_X),
        (G_FPTOUI, I64, F64) => (AVX512, VCVTTPD2UQQRR_X),
        _ => return None,
    };
    features.has(needed).then_some(row)
}

/// Whether [`lower`] has a way with this conversion from `from` to `to`.
pub(super) fn is_known(opcode: Opcode, to: Type, from: Type, features: Features) -> bool {
    let packs =
        opcode == G_TRUNC && matches!((to.element(), from.element()), (I8 | I16, I16 | I32 | I64));
    let saturates = match (to.element(), from.element()) {
        (I16, I32) => opcode == G_TRUNC_SSAT_S || opcode == G_TRUNC_SSAT_U && features.has(SSE4_1),
        (I8, I16 | I32) => matches!(opcode, G_TRUNC_SSAT_S | G_TRUNC_SSAT_U),
        _ => false,
    };
    to.count().fixed().is_some_and(|lanes| lanes > 1 && lanes.is_power_of_two())
        && (packs
            || saturates
            || instruction(opcode, to.element(), from.element(), features).is_some())
}

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let source = op.inputs[0];
    if !op.a.is_vector() && op.flags.contains(InstFlags::STRICT) {
        // The instruction converts four lanes, and copies raise nothing that the first does not.
        let inputs = [b.splat(op.b.times(4), source)].into_iter().collect();
        let converted = lower(b, &Op { a: op.a.times(4), b: op.b.times(4), inputs, ..op.clone() })?;
        return Some(b.extract(converted, 0));
    } else if !op.a.is_vector() {
        let vector = b.first_lane(op.b.times(4), source);
        let converted = b.cast(op.opcode, op.a.times(4), vector);
        return Some(b.extract(converted, 0));
    } else if matches!(op.opcode, G_TRUNC_SSAT_S | G_TRUNC_SSAT_U) {
        let is_last = op.b.lane_bits() == op.a.lane_bits() * 2;
        let packed = pack(b, pack_row(op.b, !is_last || op.opcode == G_TRUNC_SSAT_S), source);
        let packed = b.resize(op.a.count(), packed);
        return Some(b.cast(op.opcode, op.a, packed));
    } else if op.a.element() == I1 {
        let lowest = b.and(source, 1);
        return Some(b.icmp(IntPredicate::Ne, lowest, 0));
    } else if op.b.element() == I1 {
        let zero = b.constant(op.a, 0);
        return Some(b.select(source, 1, zero));
    }
    let Some(row) = instruction(op.opcode, op.a.element(), op.b.element(), b.function.features)
    else {
        return truncate(b, op);
    };
    let wide = if op.a.lane_bits() > op.b.lane_bits() { op.a } else { op.b };
    let is_inert = wide.min_bits() == 256 && op.a.is_int() && op.b.is_int() && !b.has(AVX2);
    if is_inert || b.context.legality.step(wide).ok()? == TypeStep::Halve {
        let [low, high] = b.unmerge(source).map(|half| b.cast(op.opcode, op.a.halved(), half));
        return Some(b.merge(low, high));
    }
    let (source, ty) = (in_register(b, source), register_for(op.a));
    let converted = match row {
        // The immediate says to round as the control register does.
        VCVTPS2PHRRI_X => b.value(row, ty, [source.into(), Operand::imm(4)]),
        _ => b.value(row, ty, [source.into()]),
    };
    Some(b.resize(op.a.count(), converted))
}

/// `ty`, lengthened to the shortest register.
fn register_for(ty: Type) -> Type {
    if ty.min_bits() < 128 { filling(I64.times(2), ty.element()) } else { ty }
}

fn in_register(b: &mut Builder, vector: VirtReg) -> VirtReg {
    b.resize(register_for(b.type_of(vector)).count(), vector)
}

/// One shuffle where that is enough, and otherwise one step of packing. A pack saturates, so the
/// lanes are first made to fit unless the flags say that they do.
fn truncate(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (mut source, to, from) = (op.inputs[0], op.a.lane_bits(), op.b.lane_bits());
    let fits = op.flags.intersects(InstFlags::NSW | InstFlags::NUW);
    if op.b.min_bits() <= 128 && b.has(SSSE3) && !(fits && from == to * 2) {
        let narrow = b.bitcast(filling(op.b, op.a.element()), source);
        return Some(
            b.permute(narrow, (0..op.a.count().min).map(|lane| (lane * from / to) as i32)),
        );
    } else if from == 64 {
        return None;
    }
    let has_unsigned = to == 8 || b.has(SSE4_1);
    let signed = op.flags.contains(InstFlags::NSW) || !has_unsigned;
    if signed && !op.flags.contains(InstFlags::NSW) {
        let raised = b.shl(source, 16);
        source = b.ashr(raised, 16);
    } else if !fits {
        source = b.and(source, (1 << to) - 1);
    }
    let packed = pack(b, pack_row(op.b, signed || from > to * 2), source);
    let packed = b.resize(op.a.count(), packed);
    Some(b.trunc_losslessly(op.a, packed, signed))
}

/// The instruction that halves signed lanes of `from`, into the signed or the unsigned range.
fn pack_row(from: Type, signed: bool) -> Opcode {
    [[PACKUSWBRR, PACKSSWBRR], [PACKUSDWRR, PACKSSDWRR]][usize::from(from.element() == I32)]
        [usize::from(signed)]
}

/// Halves the width of each lane, two registers at a time.
fn pack(b: &mut Builder, row: Opcode, vector: VirtReg) -> VirtReg {
    let ty = b.type_of(vector);
    let narrow = ty.with_element(Type::int(ty.lane_bits() / 2));
    if ty.min_bits() <= 128 {
        let vector = in_register(b, vector);
        return b.value(row, register_for(narrow), [vector.into(); 2]);
    }
    let halves = b.unmerge(vector);
    match narrow.min_bits() {
        128 => b.value(row, narrow, halves.map(Operand::from)),
        // The instruction works within each 128 bits, which leaves the middle quarters exchanged.
        256 if b.has(AVX2) => {
            let packed = b.value(row, I64.times(4), halves.map(Operand::from));
            let ordered = b.permute(packed, [0, 2, 1, 3]);
            b.bitcast(narrow, ordered)
        }
        _ => {
            let [low, high] = halves.map(|half| pack(b, row, half));
            b.merge(low, high)
        }
    }
}
