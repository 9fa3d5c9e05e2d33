//! Counts what allocation added to functions, for `-stats`.

use std::fmt;
use std::ops::AddAssign;

use lanewright_mir::opcode::COPY;
use lanewright_mir::{Effects, Function, Machine, OperandKind, SlotKind};

/// Static counts, summed over functions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    functions: usize,
    handed_on: usize,
    spills: usize,
    reloads: usize,
    copies: usize,
}

impl Statistics {
    /// Those of an allocated function. `handed_on` if another allocator did it than was asked to.
    pub fn of(function: &Function, machine: &Machine, handed_on: bool) -> Self {
        let mut counts = Self { functions: 1, handed_on: handed_on.into(), ..Self::default() };
        for &inst in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
            let opcode = function.insts[inst].opcode;
            let is_spill_code = function.operands_of(inst).iter().any(|each| {
                each.kind == OperandKind::Slot
                    && function.frame.slots[each.slot()].kind == SlotKind::Spill
            });
            let stores = machine.effects(opcode).contains(Effects::STORES);
            counts.spills += usize::from(is_spill_code && stores);
            counts.reloads += usize::from(is_spill_code && !stores);
            counts.copies += usize::from(opcode == COPY);
        }
        counts
    }
}

impl AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.functions += other.functions;
        self.handed_on += other.handed_on;
        self.spills += other.spills;
        self.reloads += other.reloads;
        self.copies += other.copies;
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = [
            (self.functions, "functions"),
            (self.handed_on, "functions handed to another allocator"),
            (self.spills, "spills"),
            (self.reloads, "reloads"),
            (self.copies, "copies"),
        ];
        rows.iter().try_for_each(|(count, name)| writeln!(f, "{count:8} regalloc - {name}"))
    }
}
