//! Joins two loads or two stores of neighbouring memory into one `ldp` or `stp`.
//!
//! It runs after frame lowering, when slots have become offsets, and moves the second access up to
//! the first past a few instructions that have nothing to do with it.

use lanewright_mir::{Effects, Function, InstId, Opcode, Operand, OperandKind, UnitSet};

use crate::MACHINE;
use crate::inst::*;

/// How many instructions after an access are searched for its neighbour.
const WINDOW: usize = 6;

/// A plain load or store of one register at a base and an offset.
#[derive(Clone, Copy)]
struct Access {
    pair: Opcode,
    size: i32,
    loads: bool,
    register: Operand,
    base: Operand,
    offset: i32,
}

fn access(function: &Function, id: InstId) -> Option<Access> {
    let inst = &function.insts[id];
    let (pair, size) = match inst.opcode {
        LDR_W => (LDP_W, 4),
        LDR_X => (LDP_X, 8),
        LDR_S => (LDP_S, 4),
        LDR_D => (LDP_D, 8),
        LDR_Q => (LDP_Q, 16),
        STR_W => (STP_W, 4),
        STR_X => (STP_X, 8),
        STR_S => (STP_S, 4),
        STR_D => (STP_D, 8),
        STR_Q => (STP_Q, 16),
        _ => return None,
    };
    let (loads, register, base, offset) = match *function.operands_of(id) {
        [register, base, offset, Operand::NONE] => (true, register, base, offset),
        [base, offset, Operand::NONE, register] => (false, register, base, offset),
        _ => return None,
    };
    (offset.kind == OperandKind::Imm && inst.memory.is_plain()).then(|| Access {
        pair,
        size,
        loads,
        register,
        base,
        offset: offset.small_imm(),
    })
}

fn units(operand: Operand) -> UnitSet {
    operand.as_phys().map_or(UnitSet::EMPTY, |register| MACHINE.registers.units(register))
}

/// The operands of the pair, if the two accesses make one.
fn joined(first: Access, second: Access) -> Option<[Operand; 4]> {
    let [low, high] = if first.offset < second.offset { [first, second] } else { [second, first] };
    let fits = first.pair == second.pair
        && first.base.as_phys() == second.base.as_phys()
        && high.offset.wrapping_sub(low.offset) == low.size
        && low.offset % low.size == 0
        && (-64..64).contains(&(low.offset / low.size));
    let (base, offset) = (low.base, Operand::imm(low.offset));
    fits.then_some(match first.loads {
        true => [low.register, high.register, base, offset],
        false => [base, offset, low.register, high.register],
    })
}

/// The position among `insts` of the access to join to the first of them, and the pair's operands.
fn neighbour(
    function: &Function,
    insts: &[InstId],
    first: Access,
) -> Option<(usize, [Operand; 4])> {
    let (mut written, mut read) = (UnitSet::EMPTY, UnitSet::EMPTY);
    let harmless = Effects::COMMUTES | Effects::REMATERIALIZABLE | Effects::OTHER_BANK;
    let harmless = harmless | Effects::READS_FLAGS | Effects::WRITES_FLAGS;
    let harmless = if first.loads { harmless | Effects::LOADS } else { harmless };
    for (position, &id) in insts.iter().enumerate().take(1 + WINDOW) {
        if let Some(second) = access(function, id)
            && let Some(operands) = joined(first, second)
        {
            let in_the_way = if first.loads { written | read } else { written };
            let is_free =
                !written.meets(units(first.base)) && !in_the_way.meets(units(second.register));
            return is_free.then_some((position, operands));
        }
        let inst = &function.insts[id];
        if position > 0
            && !(harmless.contains(MACHINE.effects(inst.opcode)) && inst.memory.is_plain())
        {
            return None;
        }
        for &operand in function.operands_of(id) {
            if operand.is_def() {
                written |= units(operand);
            } else if position > 0 {
                read |= units(operand);
            }
        }
    }
    None
}

pub(crate) fn form_pairs(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        let (mut next, mut kept) = (0, 0);
        while let Some(&(mut id)) = insts.get(next) {
            if let Some(first) = access(function, id)
                && let Some((distance, operands)) = neighbour(function, &insts[next..], first)
            {
                let old = function.insts[id];
                id = function.add_target_inst(&MACHINE, first.pair, old.location, &operands);
                insts[next..=next + distance].rotate_right(1);
                next += 1;
            }
            insts[kept] = id;
            (next, kept) = (next + 1, kept + 1);
        }
        insts.truncate(kept);
        function.block_mut(block).insts = insts;
    }
}
