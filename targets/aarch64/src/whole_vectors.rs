//! Saves the vector and predicate registers of which a convention keeps more than C's does.

use lanewright_isel::call::Abi;
use lanewright_mir::opcode::ARGUMENTS;
use lanewright_mir::{
    CallingConv, Effects, Function, Location, Operand, OperandKind, RegClass, SlotKind, UnitSet,
};
use lanewright_regalloc::Target;

use crate::{AArch64, MACHINE, class};

/// The classes of those registers, if the function's convention has any.
pub(crate) fn kept_whole(function: &Function) -> Option<&'static [RegClass]> {
    match function.convention {
        CallingConv::AArch64SveVector => Some(&[class::ZR, class::PR]),
        CallingConv::AArch64Vector | CallingConv::PreserveAll => Some(&[class::VR]),
        _ => None,
    }
}

/// Gives each such register that the convention keeps and the body changes a slot.
pub(crate) fn save_in_slots(function: &mut Function, classes: &[RegClass]) {
    let registers = &MACHINE.registers;
    let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    let changed = |operand: &Operand| match operand.as_phys() {
        _ if operand.kind == OperandKind::Clobbers => registers.unit_set(operand.unit_set()),
        Some(register) if operand.is_def() => registers.units(register),
        _ => UnitSet::EMPTY,
    };
    let changed = insts.flat_map(|&id| function.operands_of(id)).map(changed);
    let to_save = changed.fold(UnitSet::EMPTY, |all, more| all | more)
        & !registers.unit_set(AArch64.scratch_registers(function.convention, function.features));

    let mut saves = Vec::new();
    for &class in classes {
        let info = registers.class(class);
        for &register in registers.registers_of(class) {
            if registers.units(register).meets(to_save) {
                let slot = function.frame.add(SlotKind::Spill, info.spill_size, info.spill_align);
                saves.push(((class, register), slot));
            }
        }
    }
    let insert = |function: &mut Function, block, at: usize, location, stores| {
        let one = |&((class, register), slot): &_| match stores {
            true => AArch64.spill(function, location, class, register, slot),
            false => AArch64.reload(function, location, class, register, slot),
        };
        let insts: Vec<_> = saves.iter().map(one).collect();
        function.block_mut(block).insts.splice(at..at, insts);
    };
    for block in function.layout.clone() {
        let insts = &function.block(block).insts;
        if let Some(last) = insts.last().map(|&last| function.insts[last])
            && MACHINE.effects(last.opcode).contains(Effects::RETURN)
        {
            let before_last = insts.len() - 1;
            insert(function, block, before_last, last.location, false);
        }
    }
    let entry = function.layout[0];
    let first = function.block(entry).insts.first();
    let start = first.is_some_and(|&first| function.insts[first].opcode == ARGUMENTS).into();
    insert(function, entry, start, Location::default(), true);
}
