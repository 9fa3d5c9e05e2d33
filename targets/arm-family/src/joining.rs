//! Joins final instructions that one can do the work of.
//!
//! It runs after frame lowering, when slots have become offsets. The later of two instructions
//! moves up to the earlier, past those that have nothing to do with it.

use lanewright_mir::{Effects, Function, InstId, Machine, Opcode, Operand, OperandKind, UnitSet};

/// How many instructions after an access are searched for the step of its base.
const REACH: usize = 32;

/// A plain load or store of one register at a base and an offset.
#[derive(Clone, Copy)]
pub struct Access {
    pub opcode: Opcode,
    pub loads: bool,
    pub register: Operand,
    pub base: Operand,
    pub offset: i32,
}

/// What replaces an instruction and the one that is `distance` after it.
pub struct Joined {
    pub distance: usize,
    pub opcode: Opcode,
    pub operands: [Operand; 4],
}

pub fn units(machine: &Machine, operand: Operand) -> UnitSet {
    operand.as_phys().map_or(UnitSet::EMPTY, |register| machine.registers.units(register))
}

impl Access {
    #[inline]
    pub fn of(function: &Function, id: InstId) -> Option<Self> {
        let inst = &function.insts[id];
        let (loads, register, base, offset) = match *function.operands_of(id) {
            [register, base, offset, Operand::NONE] => (true, register, base, offset),
            [base, offset, Operand::NONE, register] => (false, register, base, offset),
            _ => return None,
        };
        (offset.kind == OperandKind::Imm && inst.memory.is_plain()).then(|| Self {
            opcode: inst.opcode,
            loads,
            register,
            base,
            offset: offset.small_imm(),
        })
    }

    /// The next instruction that has to do with the base, and its distance. `rest` starts here.
    pub fn next_use(
        self,
        function: &Function,
        machine: &Machine,
        rest: &[InstId],
    ) -> Option<(usize, InstId)> {
        let base = units(machine, self.base);
        let unknown = Effects::CALL | Effects::SIDE_EFFECTS | Effects::HIDDEN_REGISTERS;
        let reach = if base.meets(machine.registers.reserved) { 0 } else { REACH };
        rest.iter().copied().enumerate().skip(1).take(reach).find(|&(_, id)| {
            machine.effects(function.insts[id].opcode).intersects(unknown)
                || function.operands_of(id).iter().any(|&it| units(machine, it).meets(base))
        })
    }

    /// The operands of the form that also adds `amount` to `base`, if that is this one's.
    pub fn stepping(
        self,
        machine: &Machine,
        base: Operand,
        amount: Operand,
    ) -> Option<[Operand; 4]> {
        // The unwind rules follow the stack pointer. With its base as the register too, the
        // instruction is unpredictable.
        let taken = machine.registers.reserved | units(machine, self.register);
        (self.base.as_phys() == base.as_phys() && !units(machine, base).meets(taken)).then_some(
            match self.loads {
                true => [base, self.register, base, amount],
                false => [base, base, amount, self.register],
            },
        )
    }
}

/// `find` sees an instruction and the rest of its block.
pub fn join(
    function: &mut Function,
    machine: &Machine,
    find: impl Fn(&Function, &[InstId]) -> Option<Joined>,
) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        let (mut next, mut kept) = (0, 0);
        while let Some(&(mut id)) = insts.get(next) {
            if let Some(joined) = find(function, &insts[next..]) {
                let location = function.insts[id].location;
                id = function.add_target_inst(machine, joined.opcode, location, &joined.operands);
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
