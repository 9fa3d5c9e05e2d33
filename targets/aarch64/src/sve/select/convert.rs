//! Conversions. Both sides have the same containers, so a truncation does nothing.

use lanewright_arm_family::sibling;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand, Type};

use super::{copy, every_element, everywhere, memory};
use crate::inst::*;
use crate::sve::{container, from_bytes, from_halves, is_mask, is_packed};

/// The widths of the result and of the source, in the order of the rows.
const BETWEEN_FLOATS: &[(u32, u32)] = &[(16, 32), (32, 16), (16, 64), (64, 16), (32, 64), (64, 32)];
const TO_FLOATS: &[(u32, u32)] =
    &[(16, 16), (16, 32), (16, 64), (32, 32), (32, 64), (64, 32), (64, 64)];
const TO_INTEGERS: &[(u32, u32)] =
    &[(16, 16), (32, 16), (64, 16), (32, 32), (64, 32), (32, 64), (64, 64)];
const EXTENSIONS: &[(u32, u32)] = &[(16, 8), (32, 8), (64, 8), (32, 16), (64, 16), (64, 32)];

fn row(first: Opcode, widths: &[(u32, u32)], to: Type, from: Type) -> Option<Opcode> {
    let position = widths.iter().position(|&pair| pair == (to.lane_bits(), from.lane_bits()))?;
    Some(sibling(first, position as u32))
}

pub(super) fn select(s: &mut Selector, opcode: Opcode, result: Operand, x: Operand) -> Option<()> {
    s.by_caller();
    let (to, from) = (s.type_of(result), s.type_of(x));
    let (first, widths) = match opcode {
        G_ZEXT | G_SEXT | G_ANYEXT if is_mask(from) => {
            let number = Operand::imm(if opcode == G_SEXT { -1 } else { 1 });
            s.emit(from_bytes(Z_CPYI_B).for_containers(to), &[result, x, number]);
            return Some(());
        }
        G_TRUNC | G_ANYEXT => {
            copy(s, result, uncast(s, x));
            return Some(());
        }
        G_ZEXT | G_SEXT => return extend(s, opcode == G_SEXT, result, x),
        G_FPEXT | G_FPTRUNC => (Z_FCVT_H_S, BETWEEN_FLOATS),
        G_SITOFP => (Z_SCVTF_H_H, TO_FLOATS),
        G_UITOFP => (Z_UCVTF_H_H, TO_FLOATS),
        G_FPTOSI | G_FPTOSI_SAT => (Z_FCVTZS_H_H, TO_INTEGERS),
        G_FPTOUI | G_FPTOUI_SAT => (Z_FCVTZU_H_H, TO_INTEGERS),
        _ => return None,
    };
    let all = every_element(s, if to.lane_bits() > from.lane_bits() { to } else { from });
    s.emit(row(first, widths, to, from)?, &[result, all, x]);
    Some(())
}

/// The value whose containers hold `value` too, before any casts that leave them as they are.
pub(super) fn uncast(s: &Selector, value: Operand) -> Operand {
    match s.nearby_definition(value.virt()).map(|inst| (s.opcode(inst), inst)) {
        Some((G_TRUNC | G_ANYEXT, inst))
            if !is_mask(s.type_of(value)) && !is_mask(s.type_of(s.operand(inst, 1))) =>
        {
            s.operand(inst, 1)
        }
        _ => value,
    }
}

/// Fills the containers. Loading and unpacking do that with zeros anyway.
fn extend(s: &mut Selector, signed: bool, result: Operand, x: Operand) -> Option<()> {
    let from = s.type_of(x);
    match s.b.function.definition(x.virt()) {
        (G_LOAD | G_VP_LOAD | G_VP_GATHER | G_GATHER, _) if !signed => copy(s, result, x),
        (opcode @ (G_LOAD | G_VP_LOAD), _) if s.foldable(x.virt(), opcode).is_some() => {
            memory::load_signed(s, result, s.b.function.registers[x.virt()].def)?;
        }
        (G_UNMERGE_VALUES, &[low, _, whole]) if is_packed(s.type_of(whole)) => {
            if signed {
                let half = if low.virt() == x.virt() { Z_SUNPKLO_H } else { Z_SUNPKHI_H };
                s.emit(from_halves(half).for_containers(from), &[result, whole]);
            } else {
                copy(s, result, x);
            }
        }
        _ => {
            let (first, all) = (if signed { Z_SXTB_H } else { Z_UXTB_H }, everywhere(s));
            s.emit(row(first, EXTENSIONS, container(from), from)?, &[result, all, uncast(s, x)]);
        }
    }
    Some(())
}
