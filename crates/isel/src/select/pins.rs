//! Reconciles the class of a value with the registers that it is pinned to.
//!
//! One instruction may confine a value to a few registers, while a call or inline assembly wants it
//! in another. That operand then gets a copy of its own.

use lanewright_mir::opcode::COPY;
use lanewright_mir::{Effects, Function, Operand, RegClass, VirtReg};

use crate::Context;

#[inline(never)]
pub(super) fn copy_confined_values(function: &mut Function, context: Context) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        // Backwards, so that no copy shifts an instruction that is still to come.
        for index in (0..function.block(block).insts.len()).rev() {
            let id = function.block(block).insts[index];
            let inst = function.insts[id];
            // Nothing may follow a terminator.
            let is_last = context.machine.effects(inst.opcode).contains(Effects::TERMINATOR);
            // Definitions come first, and so are met while the instruction is still at `index`.
            for at in inst.operands.range() {
                let operand = function.operands[at];
                if operand.pin().is_none() || is_last && operand.is_def() {
                    continue;
                }
                let Some(free) = stand_in(function, context, operand) else { continue };
                function.operands[at] = operand.renamed(free);
                let (to, from, place) = if operand.is_def() {
                    function.registers[free].def = id;
                    (operand.virt(), free, index + 1)
                } else {
                    (free, operand.virt(), index)
                };
                let copy = function.add_inst(COPY, inst.location, &[Operand::def(to), from.into()]);
                function.block_mut(block).insts.insert(place, copy);
            }
        }
    }
}

/// A new register for the pinned `operand`, if only its class keeps it from its pin.
fn stand_in(function: &mut Function, context: Context, operand: Operand) -> Option<VirtReg> {
    let (file, info) = (&context.machine.registers, &function.registers[operand.virt()]);
    let (pin, ty) = (file.units(operand.pin()?), info.ty);
    if info.class == RegClass::NONE || file.class(info.class).units.meets(pin) {
        return None;
    }
    let (class, bank) = context.legality.home(ty);
    file.class(class).units.meets(pin).then(|| {
        let free = function.add_register(ty);
        (function.registers[free].class, function.registers[free].bank) = (class, bank);
        free
    })
}
