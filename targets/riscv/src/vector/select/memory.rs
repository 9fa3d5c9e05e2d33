//! Loads and stores: whole registers, unit stride, strided, indexed and segments.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{Opcode, Operand, RegClass};
use smallvec::SmallVec;

use super::{emit, emit_under, limited, masked, scalar_operand, setting_of, type_of};
use crate::class::*;
use crate::inst::*;
use crate::vector::frame::{WHOLE_LOADS, WHOLE_STORES};
use crate::vector::setting::{Length, Setting, VectorType};

/// The rows of one kind of access: four widths, each plain and masked.
const ROWS: u16 = 8;

/// By the size of a group, the classes of sequences of two, three, … of them.
const TUPLES: [&[RegClass]; 3] = [
    &[VRM1X2, VRM1X3, VRM1X4, VRM1X5, VRM1X6, VRM1X7, VRM1X8],
    &[VRM2X2, VRM2X3, VRM2X4],
    &[VRM4X2],
];

/// The row for elements of `bits`, given that for bytes.
fn for_width(bytes: Opcode, bits: u32) -> Opcode {
    Opcode(bytes.0 + 2 * (bits.ilog2() as u16 - 3))
}

pub(super) fn select(s: &mut Selector, opcode: Opcode, operands: &[Operand]) -> Option<()> {
    let (data, loads) = (operands[0], operands[0].is_def());
    let pick = |load, store| if loads { load } else { store };
    let bits = type_of(s, data).lane_bits();
    let (inputs, mask, setting) = match *operands {
        [_, _] => (operands, None, setting_of(s, data)),
        [ref inputs @ .., mask, length] => (inputs, Some(mask), limited(s, data, length)),
        _ => return None,
    };
    let mask = mask.filter(|&mask| !s.is_number(mask, -1));
    let row = match opcode {
        G_LOAD | G_STORE | G_VP_LOAD | G_VP_STORE if mask.is_none() => {
            unit_stride(s, [data, inputs[1]], setting);
            return Some(());
        }
        _ if bits == 1 => return None,
        G_VP_LOAD | G_VP_STORE => for_width(pick(VLE8_V, VSE8_V), bits),
        G_VP_STRIDED_LOAD | G_VP_STRIDED_STORE => for_width(pick(VLSE8_V, VSSE8_V), bits),
        G_VP_GATHER | G_VP_SCATTER => {
            let row = for_width(pick(VLUXEI8_V, VSOXEI8_V), type_of(s, inputs[2]).lane_bits());
            let inputs = [data, scalar_operand(s, inputs[1].virt()), inputs[2]];
            emit_under(s, row, &inputs, operands[3], setting);
            return Some(());
        }
        _ => {
            let fields = inputs.len() - 1;
            let class = *TUPLES.get(setting.vtype.group())?.get(fields.checked_sub(2)?)?;
            let row = for_width(
                Opcode(pick(VLSEG2E8_V, VSSEG2E8_V).0 + ROWS * (fields as u16 - 2)),
                bits,
            );
            let operands: SmallVec<[Operand; 10]> = inputs.iter().copied().chain(mask).collect();
            emit(s, if mask.is_some() { masked(row) } else { row }, &operands, setting);
            s.mark_members(fields, class);
            return Some(());
        }
    };
    emit_under(s, row, inputs, operands[inputs.len()], setting);
    Some(())
}

/// Elements that are not aligned are moved as bytes.
fn unit_stride(s: &mut Selector, [data, address]: [Operand; 2], mut setting: Setting) {
    let (ty, loads, vtype) = (type_of(s, data), data.is_def(), setting.vtype);
    let size = ty.lane_bits() / 8;
    if size == 0 {
        return emit(s, if loads { VLM_V } else { VSM_V }, &[data, address], setting);
    } else if setting.length == Length::Whole && vtype.multiplier() >= 0 {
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
        setting = Setting { length, vtype };
    }
    let row = for_width(if loads { VLE8_V } else { VSE8_V }, setting.vtype.element_bits);
    emit(s, row, &[data, address], setting);
}
