//! `ld2` to `ld4` and `st2` to `st4`, whose registers are the members of a sequence.

use lanewright_isel::{Builder, Op, Results};
use lanewright_mir::{MemAccess, Operand, RegClass, VirtReg};
use smallvec::SmallVec;

use super::{arranged, filling};
use crate::class;
use crate::inst::*;

pub(crate) const CLASSES: [RegClass; 3] = [class::PAIRS, class::TRIPLES, class::QUADS];

/// Only an access to all lanes has an instruction.
pub(super) fn access(b: &mut Builder, op: &Op) -> Option<Results> {
    let &[ref stored @ .., address, mask, length] = &op.inputs[..] else { return None };
    if !b.is_whole_length(length) || b.uniform_value(mask) != Some(-1) {
        return None;
    }
    let (fields, member) = (stored.len() + op.outputs.len(), filling(128, op.a));
    let loaded: Results = op.outputs.iter().map(|_| b.register(member)).collect();
    let stored = stored.iter().map(|&field| Operand::from(b.resize(member.count(), field)));
    let members = loaded.iter().map(|&field| Operand::def(field)).chain(stored);
    let members = members.map(|field| field.member_of(CLASSES[fields - 2]));
    let operands: SmallVec<[Operand; 5]> = members.chain([address.into()]).collect();
    let rows = if loaded.is_empty() { [ST2_8B, ST3_8B, ST4_8B] } else { [LD2_8B, LD3_8B, LD4_8B] };
    b.emit(arranged(rows[fields - 2], op.a), &operands);
    b.accessing(MemAccess {
        ty: op.a.element().times(op.a.count().min * fields as u32),
        ..op.memory
    });
    Some(loaded.into_iter().map(|field: VirtReg| b.resize(op.a.count(), field)).collect())
}
