//! The instructions that the register allocator adds.

use lanewright_mir::{
    BlockId, Function, InstId, Location, Opcode, Operand, PhysReg, RegClass, SlotId, Type,
};
use lanewright_regalloc::spill_access;

use crate::{AArch64, MACHINE, class, inst, sve};

/// The store and the load for a register of `class`, and the type that they move. A general
/// register is kept whole, so a value that was extended stays so.
fn transfer(class: RegClass) -> (Opcode, Opcode, Type) {
    match class {
        class::GPR => (inst::STR_X, inst::LDR_X, Type::I64),
        class::DR | class::DR_LOW => (inst::STR_D, inst::LDR_D, Type::F64),
        class::VR | class::VR_LOW => (inst::STR_Q, inst::LDR_Q, Type::F128),
        _ => unreachable!("no value has a class of sequences"),
    }
}

impl lanewright_regalloc::Target for AArch64 {
    fn spill(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        if let Some(id) = sve::moves::transfer(function, location, (class, register), slot, true) {
            return id;
        }
        let (store, _, ty) = transfer(class);
        let operands = [slot.into(), Operand::imm(0), Operand::NONE, register.into()];
        spill_access(function, &MACHINE, (store, location, &operands), class, ty)
    }

    fn reload(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        if let Some(id) = sve::moves::transfer(function, location, (class, register), slot, false) {
            return id;
        }
        let (_, load, ty) = transfer(class);
        let operands = [register.into(), slot.into(), Operand::imm(0), Operand::NONE];
        spill_access(function, &MACHINE, (load, location, &operands), class, ty)
    }

    /// They go in pairs.
    fn save_cost(&self) -> f32 {
        0.5
    }

    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId {
        function.add_target_inst(&MACHINE, inst::B, location, &[to.into()])
    }
}
