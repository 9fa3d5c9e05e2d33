//! The rows that stand for several instructions, chosen once registers and offsets are known.

use lanewright_mir::{Opcode, Operand, PhysReg};
use smallvec::{SmallVec, smallvec};

use super::{Form, words};
use crate::operands::{Mode, immediate, register_number};
use crate::{inst, reg};

type Operands = SmallVec<[Operand; 8]>;
pub(crate) type Steps = SmallVec<[(Opcode, Operands); 2]>;

/// What the instruction stands for, or nothing if it is encoded as it is.
pub(crate) fn steps(opcode: Opcode, operands: &[Operand]) -> Steps {
    match opcode {
        inst::CONSTANT => constant(operands[0], operands[1].small_imm()),
        inst::OFFSET | inst::SLOT_ADDRESS => {
            offset(operands[0], operands[1], operands[2].small_imm())
        }
        inst::SET_IF_WIDE => smallvec![
            (inst::CMP_WIDE, operands[..7].into()),
            (inst::SET_IF, smallvec![operands[0], operands[7]])
        ],
        inst::VLDR_Q => halves(inst::VLDR_D, operands, [0, 2]),
        inst::VSTR_Q => halves(inst::VSTR_D, operands, [3, 1]),
        _ => match words(opcode).next().map(|word| word.form) {
            Some(Form::Memory { at, mode }) => far_access(opcode, operands, at.into(), mode),
            _ => Steps::new(),
        },
    }
}

fn constant(result: Operand, value: i32) -> Steps {
    let forms = [(inst::MOV, value), (inst::MVN, !value)].into_iter();
    let mut forms = forms.filter_map(|(row, value)| Some((row, immediate(value.into())?)));
    if let Some((row, [none, value])) = forms.next() {
        return smallvec![(row, smallvec![result, none, value])];
    }
    let [low, high] = [value & 0xffff, value >> 16 & 0xffff].map(Operand::imm);
    let mut steps: Steps = smallvec![(inst::MOVW, smallvec![result, low])];
    steps.extend((high != Operand::imm(0)).then(|| (inst::MOVT, smallvec![result, result, high])));
    steps
}

/// Adds or subtracts a byte at a time, from the lowest set bit up.
fn offset(result: Operand, mut base: Operand, amount: i32) -> Steps {
    let row = if amount < 0 { inst::SUB } else { inst::ADD };
    let (mut rest, mut steps) = (amount.unsigned_abs(), Steps::new());
    while rest != 0 || steps.is_empty() {
        let part = rest & 0xff << (rest.trailing_zeros() & 30);
        steps.push((row, smallvec![result, base, Operand::NONE, Operand::imm(part as i32)]));
        (rest, base) = (rest - part, result);
    }
    steps
}

/// Only an address in the frame is ever out of reach, and then the prologue has saved lr.
fn far_access(opcode: Opcode, operands: &[Operand], at: usize, mode: Mode) -> Steps {
    let whole = operands[at + 1].small_imm();
    if operands[at + 2] != Operand::NONE || mode.holds(whole.into()) {
        return Steps::new();
    }
    let near = (whole.unsigned_abs() & mode.reach()) as i32 * whole.signum();
    let mut steps = offset(reg::LR.into(), operands[at], whole - near);
    let mut operands = Operands::from(operands);
    (operands[at], operands[at + 1]) = (reg::LR.into(), Operand::imm(near));
    steps.push((opcode, operands));
    steps
}

/// An access to each half of a q register, given the positions of that and of the offset.
fn halves(row: Opcode, operands: &[Operand], [register, offset]: [usize; 2]) -> Steps {
    let half = |half: u16| {
        let mut own = Operands::from(operands);
        own[register] =
            PhysReg(reg::D0.0 + register_number(operands[register]) as u16 + half).into();
        own[offset] = Operand::imm(operands[offset].small_imm() + 8 * i32::from(half));
        (row, own)
    };
    smallvec![half(0), half(1)]
}
