//! The rows that stand for several instructions, each encoded as its syntax spells it.

use lanewright_mir::{Opcode, Operand};

use super::Encoder;
use crate::operands::Condition;
use crate::{inst, reg};

const SCRATCH: Operand = Operand::phys(reg::T6);
const STACK: Operand = Operand::phys(reg::SP);
const ZERO: Operand = Operand::phys(reg::ZERO);

impl Encoder<'_> {
    pub(super) fn long_jump(&mut self, operands: &[Operand]) {
        self.encode(inst::MV, &[reg::S0.into(), operands[1]]);
        self.encode(inst::MV, &[STACK, operands[2]]);
        self.encode(inst::JR, &operands[..1]);
    }

    pub(super) fn select(&mut self, opcode: Opcode, operands: &[Operand]) {
        let copy = match opcode {
            inst::SELECT => inst::MV,
            inst::SELECT_S => inst::FMV_S,
            _ => inst::FMV_D,
        };
        let done = self.code.here();
        self.branch(Condition::of(operands[3]), operands[4], operands[5], done);
        self.encode(copy, &[operands[0], operands[2]]);
        self.code.bind(done);
    }

    pub(super) fn exchange(&mut self, opcode: Opcode, operands: &[Operand]) {
        let &[old, address, first, last, expected, mut new, ref mask @ ..] = operands else {
            unreachable!("the operands of the row")
        };
        let (load, store) = match opcode {
            inst::COMPARE_EXCHANGE_D => (inst::LR_D, inst::SC_D),
            _ => (inst::LR_W, inst::SC_W),
        };
        let (again, done) = (self.code.here(), self.code.here());
        self.encode(load, &[old, address, first]);
        if let &[mask] = mask {
            self.encode(inst::AND, &[SCRATCH, old, mask]);
            self.branch(Condition::UNEQUAL, SCRATCH, expected, done);
            self.encode(inst::XOR, &[SCRATCH, old, new]);
            new = SCRATCH;
        } else {
            self.branch(Condition::UNEQUAL, old, expected, done);
        }
        self.encode(store, &[SCRATCH, address, new, last]);
        self.branch(Condition::UNEQUAL, SCRATCH, ZERO, again);
        self.code.bind(done);
    }

    pub(super) fn probe(&mut self, opcode: Opcode, operands: &[Operand]) {
        let (again, &[step, end]) = (self.code.here(), operands) else {
            unreachable!("the operands of the row")
        };
        if opcode == inst::PROBE {
            self.encode(inst::SUB, &[STACK, STACK, step]);
            self.encode(inst::SD, &[STACK, Operand::imm(0), ZERO]);
            self.branch(Condition::UNEQUAL, STACK, end, again);
        } else {
            self.encode(inst::SD, &[STACK, Operand::imm(-8), ZERO]);
            self.encode(inst::SUB, &[STACK, STACK, step]);
            self.branch(Condition::BELOW, end, STACK, again);
        }
    }
}
