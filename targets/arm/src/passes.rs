//! What the shared passes over machine code need from ARMv7, and the passes that are its own.

use lanewright_arm_family::Condition;
use lanewright_mir::{Function, InstId, Opcode, Unsupported};

use crate::{Arm, inst, pools};

impl lanewright_opt::Target for Arm {
    fn join_instructions(&self, function: &mut Function) {
        crate::peephole::join_instructions(function);
    }

    fn jump_opcode(&self) -> Opcode {
        inst::B
    }

    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool {
        let is_conditional = function.insts[branch].opcode == inst::B_IF;
        if is_conditional {
            let condition = &mut function.operands_mut(branch)[1];
            *condition = Condition::of_operand(*condition).inverted().into();
        }
        is_conditional
    }

    fn place_literals(&self, function: &mut Function) -> Result<(), Unsupported> {
        pools::place(function)
    }
}
