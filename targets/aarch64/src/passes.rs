//! What the shared passes over machine code need from AArch64, and the passes that are its own.

use lanewright_mir::{Function, InstId, Opcode, Operand};

use crate::encode::branch;
use crate::{AArch64, inst};

impl lanewright_opt::Target for AArch64 {
    fn join_instructions(&self, function: &mut Function) {
        crate::peephole::join_instructions(function);
    }

    fn jump_opcode(&self) -> Opcode {
        inst::B
    }

    fn configure_vectors(&self, function: &mut Function) {
        crate::sve::prepare(function);
    }

    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool {
        let is_conditional = branch::conditional_reach(function.insts[branch].opcode).is_some();
        if is_conditional {
            let condition = &mut function.operands_mut(branch)[1];
            *condition = Operand::imm(condition.small_imm() ^ 1);
        }
        is_conditional
    }
}
