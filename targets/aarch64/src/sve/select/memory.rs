//! Loads and stores: contiguous ones, gathers, scatters and structures.

use lanewright_arm_family::{lane_scale, sibling};
use lanewright_isel::Active;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Opcode, Operand, RegClass};
use smallvec::SmallVec;

use super::convert::uncast;
use super::counts::multiple;
use super::everywhere;
use crate::class;
use crate::inst::*;
use crate::sve::{container, from_bytes, governing, is_mask};

const SEQUENCES: [RegClass; 3] = [class::Z_PAIRS, class::Z_TRIPLES, class::Z_QUADS];

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    s.by_caller();
    let data = operands[0];
    match (opcode, operands) {
        (G_LOAD | G_STORE, &[_, address]) if is_mask(s.type_of(data)) => {
            s.emit(if data.is_def() { P_LDR } else { P_STR }, &[data, address, Operand::imm(0)]);
        }
        (G_LOAD | G_STORE | G_VP_LOAD | G_VP_STORE, _) => contiguous(s, data, operands, false)?,
        (G_VP_GATHER | G_VP_SCATTER, &[_, base, offsets, mask, length]) => {
            let size = lane_scale(s.type_of(data));
            let indices = unscaled(s, offsets, size).filter(|_| size > 0);
            let under = predicate(s, mask, length);
            indexed(s, [data, under, base, indices.unwrap_or(offsets)], indices.is_some());
        }
        (G_GATHER, &[data, base, indices, scale, mask, _])
        | (G_SCATTER, &[base, indices, scale, mask, data]) => {
            indexed(s, [data, mask, base, indices], scale.small_imm() > 1);
        }
        (_, &[ref fields @ .., address, mask, length]) => {
            let under = predicate(s, mask, length);
            structures(s, fields, under, address)?;
        }
        _ => return None,
    }
    Some(())
}

/// Does `load` so that it fills the containers of `result` with the sign.
pub(super) fn load_signed(s: &mut Selector, result: Operand, load: InstId) -> Option<()> {
    let operands = SmallVec::<[_; 4]>::from_slice(s.b.function.operands_of(load));
    s.will_access(s.b.function.insts[load].memory);
    contiguous(s, result, &operands, true)
}

fn predicate(s: &mut Selector, mask: Operand, length: Operand) -> Operand {
    governing(&mut s.b, Active { mask: mask.virt(), length: length.virt() }).into()
}

/// What `offset` is 2^`size` times.
fn unscaled(s: &Selector, offset: Operand, size: u32) -> Option<Operand> {
    if size == 0 {
        return Some(offset);
    }
    let shift = s.nearby_definition(offset.virt()).filter(|&inst| s.opcode(inst) == G_SHL)?;
    s.is_number(s.operand(shift, 2), size.into()).then(|| s.operand(shift, 1))
}

/// `operands` are those of a generic access, whose first says what is in memory.
fn contiguous(s: &mut Selector, data: Operand, operands: &[Operand], signed: bool) -> Option<()> {
    let (ty, pointer) = (s.type_of(operands[0]), operands[1]);
    let (size, wide) = (lane_scale(ty), lane_scale(container(ty)));
    let under = match operands[2..] {
        [mask, length] => predicate(s, mask, length),
        _ => everywhere(s),
    };
    let sum = s.nearby_definition(pointer.virt()).filter(|&inst| s.opcode(inst) == G_PTR_ADD);
    let address = sum.and_then(|sum| {
        let (base, offset, unit) = (s.operand(sum, 1), s.operand(sum, 2), ty.store_size().scalable);
        match multiple(s, offset).filter(|bytes| bytes % unit == 0).map(|bytes| bytes / unit) {
            Some(count @ -8..8) => Some((false, base, Operand::imm(count as i32))),
            _ => Some((true, base, unscaled(s, offset, size)?)),
        }
    });
    let (is_indexed, base, offset) = address.unwrap_or((false, pointer, Operand::imm(0)));
    let (rows, position, data) = if data.is_def() {
        let dtype = size << 2 | wide;
        ([Z_LD1B_B, Z_LD1XB_B], if signed { 15 - dtype } else { dtype }, data)
    } else {
        ([Z_ST1B_B, Z_ST1XB_B], [0, 3, 5, 6].get(size as usize)? + wide, uncast(s, data))
    };
    s.emit(sibling(rows[usize::from(is_indexed)], position), &[data, under, base, offset]);
    Some(())
}

/// `operands` are the data, the predicate, the base, and the offsets or else the indices.
fn indexed(s: &mut Selector, operands: [Operand; 4], has_indices: bool) {
    let ty = s.type_of(operands[0]);
    let rows = match (operands[0].is_def(), has_indices) {
        (true, false) => [Z_LD1_GATHER_B_D, Z_LD1_GATHER_SXTW_B_S],
        (true, true) => [Z_LD1_GATHER_INDEX_H_D, Z_LD1_GATHER_SXTW_INDEX_H_S],
        (false, false) => [Z_ST1_SCATTER_B_D, Z_ST1_SCATTER_SXTW_B_S],
        (false, true) => [Z_ST1_SCATTER_INDEX_H_D, Z_ST1_SCATTER_SXTW_INDEX_H_S],
    };
    let first = rows[usize::from(container(ty).lane_bits() == 32)];
    s.emit(sibling(first, lane_scale(ty) - u32::from(has_indices)), &operands);
}

fn structures(
    s: &mut Selector,
    fields: &[Operand],
    under: Operand,
    address: Operand,
) -> Option<()> {
    let (loads, kind) = (fields[0].is_def(), fields.len().checked_sub(2)?);
    let rows = if loads { [Z_LD2B, Z_LD3B, Z_LD4B] } else { [Z_ST2B, Z_ST3B, Z_ST4B] };
    let row = from_bytes(*rows.get(kind)?).for_elements(s.type_of(fields[0]));
    s.emit(row, &[fields, &[under, address]].concat());
    s.mark_members(fields.len(), SEQUENCES[kind]);
    Some(())
}
