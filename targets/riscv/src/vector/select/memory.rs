//! Loads and stores: whole registers, unit stride, strided, indexed and segments.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand, Type};
use smallvec::SmallVec;

use super::{compute, emit, emit_with, limited, scalar_operand, setting_of};
use crate::inst::*;
use crate::vector::moves::{WHOLE_LOADS, WHOLE_STORES};
use crate::vector::segments::{access_row, tuple_class};
use crate::vector::setting::{Length, Setting, VectorType};

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    let (data, loads) = (operands[0], operands[0].is_def());
    let pick = |load, store| if loads { load } else { store };
    let bits = s.type_of(data).lane_bits();
    let (inputs, mask, setting) = match *operands {
        [_, _] => (operands, None, setting_of(s, data)),
        [ref inputs @ .., mask, length] => (inputs, Some(mask), limited(s, data, length)),
        _ => return None,
    };
    let mask = mask.filter(|&mask| !s.is_number(mask, -1));
    let mut inputs = SmallVec::<[Operand; 10]>::from_slice(inputs);
    let (first, fields, bits) = match opcode {
        G_LOAD | G_STORE | G_VP_LOAD | G_VP_STORE if mask.is_none() || bits > 1 => {
            unit_stride(s, [data, inputs[1]], mask, setting);
            return Some(());
        }
        _ if bits == 1 => return None,
        G_VP_STRIDED_LOAD | G_VP_STRIDED_STORE => (pick(VLSE8_V, VSSE8_V), 1, bits),
        G_VP_GATHER | G_VP_SCATTER => {
            inputs[1] = scalar_operand(s, inputs[1].virt());
            (pick(VLUXEI8_V, VSOXEI8_V), 1, s.type_of(inputs[2]).lane_bits())
        }
        _ => (pick(VLE8_V, VSE8_V), inputs.len() - 1, bits),
    };
    emit_with(s, access_row(first, fields, bits), &inputs, setting, None, mask);
    if fields > 1 {
        s.mark_members(fields, tuple_class(setting.vtype, fields)?);
    }
    Some(())
}

/// Elements that are not aligned are moved as bytes, under a mask that has a bit for each byte.
fn unit_stride(
    s: &mut Selector,
    [data, address]: [Operand; 2],
    mut mask: Option<Operand>,
    mut setting: Setting,
) {
    let (ty, loads, vtype) = (s.type_of(data), data.is_def(), setting.vtype);
    let size = ty.lane_bits() / 8;
    if size == 0 {
        return emit(s, if loads { VLM_V } else { VSM_V }, &[data, address], setting);
    } else if setting.length == Length::Whole && vtype.multiplier() >= 0 && mask.is_none() {
        return match loads {
            true => s.emit(WHOLE_LOADS[vtype.group()], &[data, address, Operand::imm(0)]),
            false => s.emit(WHOLE_STORES[vtype.group()], &[address, Operand::imm(0), data]),
        };
    } else if s.access().align.bytes() < size.into() {
        let length = match setting.length {
            Length::Whole => Length::Whole,
            Length::Count(count @ ..256) => Length::Count(count * size as i32),
            Length::Count(count) => Length::In(s.b.index(i64::from(count) * i64::from(size))),
            Length::In(count) => Length::In(s.b.shl(count, size.ilog2())),
        };
        let vtype = VectorType { element_bits: 8, ratio: vtype.ratio / size, ..vtype };
        let by_lanes = std::mem::replace(&mut setting, Setting { length, vtype });
        mask = mask.map(|mask| {
            let (lanes, count) = (ty.as_int(), ty.count());
            let inputs = [s.b.constant(lanes, 0).into(), Operand::imm(-1), mask];
            let filled = compute(s, VMERGE_VIM, lanes, &inputs, by_lanes);
            let by_bytes = Type::vector(count.with_min(count.min * size), Type::I1);
            compute(s, VMSNE_VI, by_bytes, &[filled, Operand::imm(0)], setting)
        });
    }
    let row = access_row(if loads { VLE8_V } else { VSE8_V }, 1, setting.vtype.element_bits);
    emit_with(s, row, &[data, address], setting, None, mask);
}
