//! Joins final instructions that one can do the work of.
//!
//! It runs after frame lowering, when slots have become offsets. The later of two instructions
//! moves up to the earlier, past a few that have nothing to do with it.

mod indexing;
mod pairs;

use lanewright_mir::{Function, InstId, Opcode, Operand, OperandKind, UnitSet};

use crate::MACHINE;

/// How many instructions after an access are searched for one to join to it.
const WINDOW: usize = 6;

/// A plain load or store of one register at a base and an offset.
#[derive(Clone, Copy)]
struct Access {
    opcode: Opcode,
    loads: bool,
    register: Operand,
    base: Operand,
    offset: i32,
}

/// What replaces an instruction and the one that is `distance` after it.
struct Joined {
    distance: usize,
    opcode: Opcode,
    operands: [Operand; 4],
}

fn access(function: &Function, id: InstId) -> Option<Access> {
    let inst = &function.insts[id];
    let (loads, register, base, offset) = match *function.operands_of(id) {
        [register, base, offset, Operand::NONE] => (true, register, base, offset),
        [base, offset, Operand::NONE, register] => (false, register, base, offset),
        _ => return None,
    };
    (offset.kind == OperandKind::Imm && inst.memory.is_plain()).then(|| Access {
        opcode: inst.opcode,
        loads,
        register,
        base,
        offset: offset.small_imm(),
    })
}

fn units(operand: Operand) -> UnitSet {
    operand.as_phys().map_or(UnitSet::EMPTY, |register| MACHINE.registers.units(register))
}

pub(crate) fn join_instructions(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        let (mut next, mut kept) = (0, 0);
        while let Some(&(mut id)) = insts.get(next) {
            let window = &insts[next..insts.len().min(next + 1 + WINDOW)];
            let joined = match access(function, id) {
                Some(first) => pairs::find(function, window, first)
                    .or_else(|| indexing::access_then_step(function, window, first)),
                None => indexing::step_then_access(function, window),
            };
            if let Some(joined) = joined {
                let location = function.insts[id].location;
                id = function.add_target_inst(&MACHINE, joined.opcode, location, &joined.operands);
                insts[next..=next + joined.distance].rotate_right(1);
                next += 1;
            }
            insts[kept] = id;
            (next, kept) = (next + 1, kept + 1);
        }
        insts.truncate(kept);
        function.block_mut(block).insts = insts;
    }
}
