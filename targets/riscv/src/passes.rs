//! What the shared passes over machine code need from RISC-V, and the passes that are its own.

use lanewright_mir::{Function, InstId, Opcode};

use crate::operands::Condition;
use crate::{RiscV, inst};

impl lanewright_opt::Target for RiscV {
    fn configure_vectors(&self, function: &mut Function) {
        crate::vector::prepare(function);
    }

    fn jump_opcode(&self) -> Opcode {
        inst::J
    }

    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool {
        let is_conditional = function.insts[branch].opcode == inst::BCC;
        if is_conditional {
            let condition = &mut function.operands_mut(branch)[1];
            *condition = Condition::of(*condition).inverted().into();
        }
        is_conditional
    }
}
