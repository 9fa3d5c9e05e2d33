//! Two loads or two stores of neighbouring memory, as one `ldp` or `stp`.

use lanewright_arm_family::joining::{Access, Joined, units};
use lanewright_mir::{Effects, Function, InstId, Opcode, Operand, UnitSet};

use crate::MACHINE;
use crate::inst::*;

/// How many instructions after an access are searched for its neighbour.
const WINDOW: usize = 6;

/// Each row with its pair and its size.
const PAIRS: [(Opcode, Opcode, i32); 10] = [
    (LDR_W, LDP_W, 4),
    (LDR_X, LDP_X, 8),
    (LDR_S, LDP_S, 4),
    (LDR_D, LDP_D, 8),
    (LDR_Q, LDP_Q, 16),
    (STR_W, STP_W, 4),
    (STR_X, STP_X, 8),
    (STR_S, STP_S, 4),
    (STR_D, STP_D, 8),
    (STR_Q, STP_Q, 16),
];

/// What an instruction may do and still be passed by any access.
const HARMLESS: Effects = Effects::COMMUTES
    .union(Effects::REMATERIALIZABLE)
    .union(Effects::OTHER_BANK)
    .union(Effects::READS_FLAGS)
    .union(Effects::WRITES_FLAGS);

/// The operands of the pair, if the two accesses of `size` bytes make one.
fn operands(first: Access, second: Access, size: i32) -> Option<[Operand; 4]> {
    let [low, high] = if first.offset < second.offset { [first, second] } else { [second, first] };
    let fits = first.opcode == second.opcode
        && first.base.as_phys() == second.base.as_phys()
        && high.offset.wrapping_sub(low.offset) == size
        && low.offset % size == 0
        && (-64..64).contains(&(low.offset / size));
    let (base, offset) = (low.base, Operand::imm(low.offset));
    fits.then_some(match first.loads {
        true => [low.register, high.register, base, offset],
        false => [base, offset, low.register, high.register],
    })
}

/// `window` starts with `first`.
pub(super) fn find(function: &Function, window: &[InstId], first: Access) -> Option<Joined> {
    let &(_, opcode, size) = PAIRS.iter().find(|pair| pair.0 == first.opcode)?;
    let (harmless, mut written) = match first.loads {
        true => (HARMLESS | Effects::LOADS, units(&MACHINE, first.register)),
        false => (HARMLESS, UnitSet::EMPTY),
    };
    let mut read = UnitSet::EMPTY;
    for (distance, &id) in window.iter().enumerate().skip(1).take(WINDOW) {
        if let Some(second) = Access::of(function, id)
            && let Some(operands) = operands(first, second, size)
        {
            let in_the_way = if first.loads { written | read } else { written };
            let is_free = !written.meets(units(&MACHINE, first.base))
                && !in_the_way.meets(units(&MACHINE, second.register));
            return is_free.then_some(Joined { distance, opcode, operands });
        }
        let inst = &function.insts[id];
        if !harmless.contains(MACHINE.effects(inst.opcode)) || !inst.memory.is_plain() {
            return None;
        }
        for &operand in function.operands_of(id) {
            *if operand.is_def() { &mut written } else { &mut read } |= units(&MACHINE, operand);
        }
    }
    None
}
