//! The instructions that the register allocator adds.

use lanewright_mir::{
    BlockId, Function, InstId, Location, MemAccess, MemFlags, Opcode, Operand, PhysReg, RegClass,
    SlotId, Type,
};

use crate::{MACHINE, RiscV, XLEN_INT, class, inst};

/// The store and the load for a register of `class`, and the memory that they touch. A general
/// register is kept whole, so a value that was extended stays so.
pub(crate) fn transfer(class: RegClass) -> (Opcode, Opcode, MemAccess) {
    let (store, load, ty) = match class {
        class::GPR => (inst::SD, inst::LD, XLEN_INT),
        class::FPR32 => (inst::FSW, inst::FLW, Type::F32),
        class::FPR64 => (inst::FSD, inst::FLD, Type::F64),
        _ => {
            let (store, load) = crate::vector::moves::transfer(class);
            return (store, load, MemAccess::NONE);
        }
    };
    (store, load, MemAccess { flags: MemFlags::PRIVATE, ..MemAccess::new(ty, ty.natural_align()) })
}

impl lanewright_regalloc::Target for RiscV {
    fn spill(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let (store, _, memory) = transfer(class);
        let operands = [slot.into(), Operand::imm(0), register.into()];
        let id = function.add_target_inst(&MACHINE, store, location, &operands);
        function.insts[id].memory = memory;
        id
    }

    fn reload(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let (_, load, memory) = transfer(class);
        let operands = [register.into(), slot.into(), Operand::imm(0)];
        let id = function.add_target_inst(&MACHINE, load, location, &operands);
        function.insts[id].memory = memory;
        id
    }

    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId {
        function.add_target_inst(&MACHINE, inst::J, location, &[to.into()])
    }
}
