//! What the shared passes over machine code need from x86-64, and the passes that are its own.

use lanewright_mir::{Function, InstId, Opcode, Operand};

use crate::{X86, inst};

impl lanewright_opt::Target for X86 {
    fn join_instructions(&self, function: &mut Function) {
        crate::peephole::shorten(function);
    }

    fn jump_opcode(&self) -> Opcode {
        inst::JMP
    }

    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool {
        let is_conditional = function.insts[branch].opcode == inst::JCC;
        if is_conditional {
            // The hardware numbers a condition and its opposite alike, but for the lowest bit.
            let condition = &mut function.operands_mut(branch)[1];
            *condition = Operand::imm(condition.small_imm() ^ 1);
        }
        is_conditional
    }
}
