//! The instructions that the register allocator adds. None of them touches the flags.

use lanewright_mir::{
    BlockId, Function, InstId, Location, MemAccess, MemFlags, Opcode, Operand, PhysReg, RegClass,
    SlotId, Type,
};
use lanewright_regalloc::spill_access;
use lanewright_support::Span;

use crate::forms::{for_features, spilled_form};
use crate::{MACHINE, X86, class, inst};

/// The store and the load for a register of `class`, and the type that they move.
fn transfer(function: &Function, class: RegClass) -> (Opcode, Opcode, Type) {
    let (store, load, ty) = match class {
        class::GR8 => (inst::MOV8MR, inst::MOV8RM, Type::I8),
        class::GR16 => (inst::MOV16MR, inst::MOV16RM, Type::I16),
        class::GR32 => (inst::MOV32MR, inst::MOV32RM, Type::I32),
        class::GR64 => (inst::MOV64MR, inst::MOV64RM, Type::I64),
        class::FR32 | class::FR32X => (inst::MOVSSMR, inst::MOVSSRM, Type::F32),
        class::FR64 | class::FR64X => (inst::MOVSDMR, inst::MOVSDRM, Type::F64),
        class::VR128 | class::VR128X => (inst::MOVAPSMR, inst::MOVAPSRM, Type::I64.times(2)),
        class::VR256 | class::VR256X => (inst::VMOVUPSMR_Y, inst::VMOVUPSRM_Y, Type::I64.times(4)),
        class::VR512 => (inst::VMOVUPSMR_Z, inst::VMOVUPSRM_Z, Type::I64.times(8)),
        class::VK => (inst::KMOVQMK, inst::KMOVQKM, Type::I64),
        _ => unreachable!("a class without spill instructions"),
    };
    let [store, load] = match class {
        class::VR256 | class::VR256X | class::VR512 => [store, load],
        _ => [store, load].map(|base| for_features(base, 128, function.features)),
    };
    (store, load, ty)
}

/// Replaces the spilled operand of `inst`, or its spilled tied pair, by the address of the slot.
pub(crate) fn fold(function: &mut Function, inst: InstId) -> Option<()> {
    let mut operands = function.operands_of(inst).to_vec();
    let position = operands.iter().position(|operand| operand.as_spilled().is_some())?;
    let form = spilled_form(function.insts[inst].opcode, position)?;
    let (slot, count) = (operands[position].slot(), 1 + usize::from(operands[position].is_def()));
    let address = [slot.into(), Operand::NONE, Operand::imm(1), Operand::imm(0)];
    operands.splice(position..position + count, address);
    if operands.iter().any(|operand| operand.as_spilled().is_some()) {
        return None;
    }
    let access = MemAccess::new(Type::int(8 * form.bytes), function.frame.slots[slot].align);
    let inst = &mut function.insts[inst];
    (inst.opcode, inst.operands) = (form.opcode, Span::push(&mut function.operands, operands));
    inst.memory = MemAccess { flags: MemFlags::PRIVATE, ..access };
    Some(())
}

impl lanewright_regalloc::Target for X86 {
    fn spill(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId {
        let (store, _, ty) = transfer(function, class);
        let operands =
            [slot.into(), Operand::NONE, Operand::imm(1), Operand::imm(0), register.into()];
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
        let (_, load, ty) = transfer(function, class);
        let operands =
            [register.into(), slot.into(), Operand::NONE, Operand::imm(1), Operand::imm(0)];
        spill_access(function, &MACHINE, (load, location, &operands), class, ty)
    }

    fn folded_bytes(&self, opcode: Opcode, position: usize) -> Option<u32> {
        spilled_form(opcode, position).map(|form| form.bytes)
    }

    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId {
        function.add_target_inst(&MACHINE, inst::JMP, location, &[to.into()])
    }
}
