//! Lets a sum or a difference set the flags, in place of its comparison with zero.

use lanewright_arm_family::Condition;
use lanewright_mir::{Function, Operand};

use crate::inst;

pub(crate) fn reuse_flags(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let &[.., sum, test, branch, _] = &function.block(block).insts[..] else { continue };
        let setting = match [sum, test, branch].map(|id| function.insts[id].opcode) {
            [inst::ADD, inst::CMP, inst::B_IF] => inst::ADDS,
            [inst::SUB, inst::CMP, inst::B_IF] => inst::SUBS,
            _ => continue,
        };
        let (compared, condition) = (function.operands_of(test), function.operands_of(branch)[1]);
        if compared[0].as_phys() == function.operands_of(sum)[0].as_phys()
            && compared[1..] == [Operand::NONE, Operand::imm(0)]
            && [Condition::EQUAL, Condition::EQUAL.inverted()]
                .map(Operand::from)
                .contains(&condition)
            && function
                .block(block)
                .insts
                .last()
                .is_some_and(|&last| function.insts[last].opcode == inst::B)
        {
            function.insts[sum].opcode = setting;
            function.block_mut(block).insts.retain(|&id| id != test);
        }
    }
}
