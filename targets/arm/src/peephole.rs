//! The final instructions that one can do the work of.

use lanewright_arm_family::Condition;
use lanewright_arm_family::joining::{Access, Joined, join};
use lanewright_mir::{Function, InstId, Operand};

use crate::operands::Mode;
use crate::{MACHINE, inst};

pub(crate) fn join_instructions(function: &mut Function) {
    join(function, &MACHINE, access_then_step);
    reuse_flags(function);
}

fn access_then_step(function: &Function, rest: &[InstId]) -> Option<Joined> {
    let (opcode, mode) = match function.insts[rest[0]].opcode {
        inst::LDR => (inst::LDR_POST, Mode::Word),
        inst::LDRB => (inst::LDRB_POST, Mode::Word),
        inst::STR => (inst::STR_POST, Mode::Word),
        inst::STRB => (inst::STRB_POST, Mode::Word),
        inst::LDRH => (inst::LDRH_POST, Mode::Short),
        inst::LDRSB => (inst::LDRSB_POST, Mode::Short),
        inst::LDRSH => (inst::LDRSH_POST, Mode::Short),
        inst::STRH => (inst::STRH_POST, Mode::Short),
        _ => return None,
    };
    let access = Access::of(function, rest[0]).filter(|access| access.offset == 0)?;
    let (distance, step) = access.next_use(function, &MACHINE, rest)?;
    let (inst::ADD, &[to, from, Operand::NONE, amount]) =
        (function.insts[step].opcode, function.operands_of(step))
    else {
        return None;
    };
    let fits = to.as_phys() == from.as_phys()
        && amount.small_imm() > 0
        && mode.holds(amount.small_imm().into());
    let operands = access.stepping(&MACHINE, from, amount).filter(|_| fits)?;
    Some(Joined { distance, opcode, operands })
}

/// Lets a sum or a difference set the flags, in place of its comparison with zero.
fn reuse_flags(function: &mut Function) {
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
