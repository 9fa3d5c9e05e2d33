//! An access and the addition that steps its base, as one pre- or post-indexed access.

use lanewright_mir::{Effects, Function, InstId, Opcode, Operand};

use super::{Access, Joined, access, units};
use crate::MACHINE;
use crate::inst::*;
use crate::operands::sibling;

/// In the order of the families that start with `LDRB_POST` and with `STRB_POST`.
const LOADS: [Opcode; 7] = [LDRB, LDRH, LDR_W, LDR_X, LDR_S, LDR_D, LDR_Q];
const STORES: [Opcode; 7] = [STRB, STRH, STR_W, STR_X, STR_S, STR_D, STR_Q];

/// The first instruction of `window` after its start that has to do with `base`, and its distance.
fn next_use(function: &Function, window: &[InstId], base: Operand) -> Option<(usize, InstId)> {
    window.iter().copied().enumerate().skip(1).find(|&(_, id)| {
        MACHINE.effects(function.insts[id].opcode).intersects(Effects::CALL | Effects::SIDE_EFFECTS)
            || function.operands_of(id).iter().any(|&operand| units(operand).meets(units(base)))
    })
}

/// The register that `id` adds a small number to in place, and that number.
fn step(function: &Function, id: InstId) -> Option<(Operand, Operand)> {
    let (ADDI_X, &[to, from, amount]) = (function.insts[id].opcode, function.operands_of(id))
    else {
        return None;
    };
    // The unwind rules follow the stack pointer.
    let is_free = to.as_phys() == from.as_phys() && !units(from).meets(MACHINE.registers.reserved);
    (is_free && (-256..256).contains(&amount.small_imm())).then_some((from, amount))
}

/// `early` says whether the access goes to where the step leads.
fn indexed(
    access: Access,
    (base, amount): (Operand, Operand),
    early: bool,
) -> Option<(Opcode, [Operand; 4])> {
    let (rows, family, operands) = match access.loads {
        true => (LOADS, LDRB_POST, [base, access.register, base, amount]),
        false => (STORES, STRB_POST, [base, base, amount, access.register]),
    };
    let size = rows.iter().position(|&row| row == access.opcode)? as u32;
    // With its base as the register too, the instruction is unpredictable.
    (access.base.as_phys() == base.as_phys() && !units(access.register).meets(units(base)))
        .then(|| (sibling(family, 2 * size + u32::from(early)), operands))
}

/// `window` starts with the access `first`, and the step moves up to it.
pub(super) fn access_then_step(
    function: &Function,
    window: &[InstId],
    first: Access,
) -> Option<Joined> {
    let (distance, id) = next_use(function, window, first.base)?;
    let step = step(function, id).filter(|step| [0, step.1.small_imm()].contains(&first.offset))?;
    let (opcode, operands) = indexed(first, step, first.offset != 0)?;
    Some(Joined { distance, opcode, operands })
}

/// `window` starts with a step. The access must follow at once, since it cannot pass just anything.
pub(super) fn step_then_access(function: &Function, window: &[InstId]) -> Option<Joined> {
    let step = step(function, window[0])?;
    let access = access(function, *window.get(1)?).filter(|access| access.offset == 0)?;
    let (opcode, operands) = indexed(access, step, true)?;
    Some(Joined { distance: 1, opcode, operands })
}
