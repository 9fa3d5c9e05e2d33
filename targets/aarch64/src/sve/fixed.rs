//! What NEON lacks, done on the first lanes of the scalable register that holds a fixed vector.

use lanewright_isel::legalize::{Legality, MaskedAccess};
use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::opcode::*;
use lanewright_mir::{IntPredicate, MemAccess, Opcode, Type, VirtReg};
use smallvec::smallvec;

use super::{below, packed};
use crate::neon;

const DIVISIONS: [Opcode; 4] = [G_SDIV, G_UDIV, G_SREM, G_UREM];
/// NEON has these only for narrower lanes.
const ON_DOUBLEWORDS: [Opcode; 8] =
    [G_MUL, G_SMULH, G_UMULH, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_CTLZ];

pub(super) fn add_rules(rules: &mut Legality) {
    let all = neon::legalize::held();
    for &ty in &all {
        let (fixed, scalable) = ([ty], [packed(ty.element())]);
        let resize = rules.of([G_RESIZE_VECTOR]);
        resize.legal_for_pairs(&fixed, &scalable).legal_for_pairs(&scalable, &fixed);
        rules.of([G_MASKED_LOAD, G_MASKED_STORE]).custom_for(&fixed);
        if ty.is_int() {
            rules.of(DIVISIONS).custom_for(&fixed);
        }
        if ty.lane_bits() >= 32 {
            rules.of([G_GATHER, G_SCATTER]).custom_for(&fixed);
        }
    }
    rules.of(ON_DOUBLEWORDS).custom_for(&[Type::I64.times(2)]);
}

pub(super) fn concerns(op: &Op) -> bool {
    op.a.is_vector()
        && !op.a.is_scalable()
        && (op.opcode.is_masked_access()
            || DIVISIONS.contains(&op.opcode)
            || op.a.lane_bits() == 64 && ON_DOUBLEWORDS.contains(&op.opcode))
}

fn to_scalable(b: &mut Builder, fixed: VirtReg) -> VirtReg {
    b.resize(packed(b.type_of(fixed).element()).count(), fixed)
}

/// The lanes beyond those of a fixed vector hold anything, but no division traps.
pub(super) fn lower(b: &mut Builder, op: &Op) -> Results {
    if op.opcode.is_masked_access() {
        return access(b, MaskedAccess::of(op)).into_iter().collect();
    }
    let x = to_scalable(b, op.inputs[0]);
    let result = match op.inputs.get(1).map(|&y| to_scalable(b, y)) {
        Some(y) => b.binary(op.opcode, x, y),
        None => b.unary(op.opcode, x),
    };
    smallvec![b.resize(op.a.count(), result)]
}

fn access(b: &mut Builder, access: MaskedAccess) -> Option<VirtReg> {
    let ty = b.type_of(access.data);
    let mut lanes = ty.as_int();
    if let Some((indices, scale)) = access.indices {
        lanes = b.type_of(indices);
        let is_scaled = scale == 1 || scale == ty.lane_bits() as i32 / 8;
        if !(lanes == Type::I32.times(4) && is_scaled || lanes.lane_bits() == 64 && scale == 1) {
            let wide = b.sext(ty.with_element(Type::I64), indices);
            let offsets = b.shl(wide, scale.trailing_zeros());
            return MaskedAccess { indices: Some((offsets, 1)), ..access }.emit(b);
        }
    }
    // The data get the containers of the indices.
    let whole = packed(lanes.element());
    let unpacked = whole.with_element(ty.element().as_int());
    let bits = b.as_int(access.data);
    let wide = b.anyext(lanes, bits);
    let wide = to_scalable(b, wide);
    let data = b.trunc(unpacked, wide);

    let filled = b.sext(lanes, access.mask);
    let (filled, count) = (to_scalable(b, filled), b.index(ty.count().min.into()));
    let (limit, set) = (below(b, whole, count), b.icmp(IntPredicate::Ne, filled, 0));
    let mask = b.and(limit, set);

    let indices = access.indices.map(|(indices, scale)| (to_scalable(b, indices), scale));
    let memory = MemAccess { ty: unpacked.element(), ..access.memory };
    let loaded = match indices {
        Some(_) if lanes.lane_bits() == 32 => {
            let data = if access.loads() { b.undefined(unpacked) } else { data };
            MaskedAccess { indices, mask, data, memory, ..access }.emit(b)
        }
        _ => MaskedAccess { indices, mask, data, memory, ..access }.emit_with_length(b),
    }?;
    let merged = if b.is_undefined(access.data) { loaded } else { b.select(mask, loaded, data) };
    let wide = b.anyext(whole, merged);
    let wide = b.resize(ty.count(), wide);
    let bits = b.trunc(ty.as_int(), wide);
    Some(b.bitcast(ty, bits))
}
