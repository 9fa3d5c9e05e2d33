//! An access and the addition that steps its base, as one pre- or post-indexed access.

use lanewright_arm_family::joining::{Access, Joined};
use lanewright_arm_family::sibling;
use lanewright_mir::{Function, InstId, Opcode, Operand};

use crate::MACHINE;
use crate::inst::*;

/// In the order of the families that start with `LDRB_POST` and with `STRB_POST`.
const LOADS: [Opcode; 7] = [LDRB, LDRH, LDR_W, LDR_X, LDR_S, LDR_D, LDR_Q];
const STORES: [Opcode; 7] = [STRB, STRH, STR_W, STR_X, STR_S, STR_D, STR_Q];

/// The register that `id` adds a small number to in place, and that number.
fn step(function: &Function, id: InstId) -> Option<(Operand, Operand)> {
    let (ADDI_X, &[to, from, amount]) = (function.insts[id].opcode, function.operands_of(id))
    else {
        return None;
    };
    (to.as_phys() == from.as_phys() && (-256..256).contains(&amount.small_imm()))
        .then_some((from, amount))
}

/// `early` says whether the access goes to where the step leads.
fn indexed(
    access: Access,
    (base, amount): (Operand, Operand),
    early: bool,
) -> Option<(Opcode, [Operand; 4])> {
    let (rows, family) = if access.loads { (LOADS, LDRB_POST) } else { (STORES, STRB_POST) };
    let size = rows.iter().position(|&row| row == access.opcode)? as u32;
    Some((sibling(family, 2 * size + u32::from(early)), access.stepping(&MACHINE, base, amount)?))
}

/// `window` starts with the access `first`, and the step moves up to it.
pub(super) fn access_then_step(
    function: &Function,
    window: &[InstId],
    first: Access,
) -> Option<Joined> {
    let (distance, id) = first.next_use(function, &MACHINE, window)?;
    let step = step(function, id).filter(|step| [0, step.1.small_imm()].contains(&first.offset))?;
    let (opcode, operands) = indexed(first, step, first.offset != 0)?;
    Some(Joined { distance, opcode, operands })
}

/// `window` starts with a step. The access must follow at once, since it cannot pass just anything.
pub(super) fn step_then_access(function: &Function, window: &[InstId]) -> Option<Joined> {
    let step = step(function, window[0])?;
    let access = Access::of(function, *window.get(1)?).filter(|access| access.offset == 0)?;
    let (opcode, operands) = indexed(access, step, true)?;
    Some(Joined { distance: 1, opcode, operands })
}
