//! The instructions that the register allocator adds.

use lanewright_mir::{
    BlockId, Function, InstId, Location, Opcode, Operand, PhysReg, RegClass, SlotId, Type,
};
use lanewright_regalloc::spill_access;

use crate::{Arm, MACHINE, class, inst};

/// The store and the load for a register of `class`, and the type that they move.
fn transfer(class: RegClass) -> ([Opcode; 2], Type) {
    match class {
        class::GPR => ([inst::STR, inst::LDR], Type::I32),
        class::SPR => ([inst::VSTR_S, inst::VLDR_S], Type::F32),
        class::DPR | class::DPR_LOW | class::DPR_FIRST => ([inst::VSTR_D, inst::VLDR_D], Type::F64),
        class::QPR | class::QPR_LOW | class::QPR_FIRST => {
            ([inst::VSTR_Q, inst::VLDR_Q], Type::I64.times(2))
        }
        _ => unreachable!("no value has a class of sequences"),
    }
}

impl lanewright_regalloc::Target for Arm {
    fn spill(
        &self,
        function: &mut Function,
        at: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let ([store, _], ty) = transfer(class);
        let operands = [slot.into(), Operand::imm(0), Operand::NONE, register.into()];
        spill_access(function, &MACHINE, (store, at, &operands), class, ty)
    }

    fn reload(
        &self,
        function: &mut Function,
        at: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let ([_, load], ty) = transfer(class);
        let operands = [register.into(), slot.into(), Operand::imm(0), Operand::NONE];
        spill_access(function, &MACHINE, (load, at, &operands), class, ty)
    }

    /// One `push` and one `pop` take them all.
    fn save_cost(&self) -> f32 {
        0.25
    }

    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId {
        function.add_target_inst(&MACHINE, inst::B, location, &[to.into()])
    }
}
