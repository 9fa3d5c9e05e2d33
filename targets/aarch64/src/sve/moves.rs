//! Copies, spills and reloads of scalable registers.

use lanewright_mir::{Function, InstId, Location, Opcode, Operand, PhysReg, RegClass, SlotId};

use crate::reg::{P0, P15, Z0, Z31};
use crate::{MACHINE, class, inst};

/// The instruction for a copy, if it is between scalable registers.
pub(crate) fn move_opcode(registers: [PhysReg; 2]) -> Option<Opcode> {
    let all_in = |first: PhysReg, last: PhysReg| {
        registers.iter().all(|register| (first.0..=last.0).contains(&register.0))
    };
    all_in(Z0, Z31).then_some(inst::Z_MOV).or(all_in(P0, P15).then_some(inst::P_MOV))
}

/// A spill or a reload, if `class` is scalable.
pub(crate) fn transfer(
    function: &mut Function,
    location: Location,
    (class, register): (RegClass, PhysReg),
    slot: SlotId,
    stores: bool,
) -> Option<InstId> {
    let rows = match class {
        class::ZR | class::ZR_8 | class::ZR_16 => [inst::Z_LDR, inst::Z_STR],
        class::PR | class::PR_LOW => [inst::P_LDR, inst::P_STR],
        _ => return None,
    };
    let operands = [register.into(), slot.into(), Operand::imm(0)];
    Some(function.add_target_inst(&MACHINE, rows[usize::from(stores)], location, &operands))
}

/// Turns each move that only makes room for a destructive instruction into its prefix, which a
/// processor can fuse with it.
pub(crate) fn prefix_moves(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in 1..function.block(block).insts.len() {
            let [copy, user] = [index - 1, index].map(|index| function.block(block).insts[index]);
            if function.insts[copy].opcode != inst::Z_MOV
                || !takes_prefix(function.insts[user].opcode)
            {
                continue;
            }
            let (to, operands) = (function.operands_of(copy)[0], function.operands_of(user));
            let is_destination = |operand: &Operand| operand.as_phys() == to.as_phys();
            if is_destination(&operands[0]) && !operands[2..].iter().any(is_destination) {
                function.insts[copy].opcode = inst::Z_MOVPRFX;
            }
        }
    }
}

fn takes_prefix(opcode: Opcode) -> bool {
    (inst::Z_ADDI_B.0..inst::Z_LDR.0).contains(&opcode.0)
        || opcode.is_within(inst::Z_CPYM_B, inst::Z_CDOT_LANE_D)
}
