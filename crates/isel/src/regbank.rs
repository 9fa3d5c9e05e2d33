//! Gives every virtual register a bank.
//!
//! A register's type has a default bank, and every instruction but a load or a store works in that
//! one. Memory does not care, so where a value only passes between memory and another bank, the
//! access moves to that bank and the crossing goes away.

use lanewright_mir::opcode::{G_BITCAST, G_LOAD, G_STORE};
use lanewright_mir::{Bank, Function, InstId, Stage, Type};

use crate::Context;
use crate::legalize::Action;

#[inline(never)]
pub fn select_banks(function: &mut Function, context: Context) {
    for info in function.registers.values_mut() {
        info.bank = context.legality.home(info.ty).1;
        // A constant vector may have lanes that no register holds by themselves.
        if info.bank == Bank::NONE && info.floats {
            info.bank = Bank(0);
        }
    }
    if context.optimize {
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            for index in 1..function.block(block).insts.len() {
                let pair = &function.block(block).insts[index - 1..=index];
                avoid_crossing(function, context, pair[0], pair[1]);
            }
        }
    }
    function.stage = Stage::Banked;
}

/// Rewrites `second` so that it no longer needs `first`, which the selector then drops if nothing
/// else does.
fn avoid_crossing(function: &mut Function, context: Context, first: InstId, second: InstId) {
    let (access, cast) = match (function.insts[first].opcode, function.insts[second].opcode) {
        (G_LOAD, G_BITCAST) => (first, second),
        (G_BITCAST, G_STORE) => (second, first),
        _ => return,
    };
    let (&[accessed, address], &[result, source]) =
        (function.operands_of(access), function.operands_of(cast))
    else {
        return;
    };
    let (near, far) = if access == first { (source, result) } else { (result, source) };
    let [near_info, far_info] = [near, far].map(|operand| function.registers[operand.virt()]);
    let (opcode, memory) = (function.insts[access].opcode, function.insts[access].memory);
    if accessed.virt() == near.virt()
        && near_info.bank != far_info.bank
        && memory.is_plain()
        && context.legality.action(opcode, far_info.ty, Type::NONE) == Some(Action::Legal)
    {
        function.operands_mut(second).copy_from_slice(&[far, address]);
        function.insts[second].opcode = opcode;
        function.insts[second].memory = memory.part(far_info.ty, 0);
    }
}
