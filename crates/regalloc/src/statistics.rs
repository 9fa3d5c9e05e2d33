//! Counts what allocation added to functions, for `-stats`.

use std::fmt;
use std::ops::AddAssign;

use lanewright_mir::opcode::COPY;
use lanewright_mir::{Effects, Function, InstId, Machine, OperandKind, SlotKind};

use crate::{Algorithm, Outcome};

/// Static counts, summed over functions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub functions: usize,
    pub handed_on: usize,
    pub spills: usize,
    pub reloads: usize,
    pub folded: usize,
    pub copies: usize,
    pub splits: usize,
    pub evictions: usize,
}

impl Statistics {
    /// Those of a function that `asked` was to allocate.
    pub fn of(function: &Function, machine: &Machine, asked: Algorithm, outcome: Outcome) -> Self {
        let Outcome { algorithm, splits, evictions } = outcome;
        let handed_on = usize::from(algorithm != asked);
        let mut counts = Self { functions: 1, handed_on, splits, evictions, ..Self::default() };
        for &inst in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
            counts += Self::of_inst(function, machine, inst);
        }
        counts
    }

    /// What one instruction of an allocated function adds to them.
    pub fn of_inst(function: &Function, machine: &Machine, inst: InstId) -> Self {
        let opcode = function.insts[inst].opcode;
        let mut counts = Self { copies: usize::from(opcode == COPY), ..Self::default() };
        let slot = function.operands_of(inst).iter().find(|each| {
            each.kind == OperandKind::Slot
                && function.frame.slots[each.slot()].kind == SlotKind::Spill
        });
        if let Some(slot) = slot {
            let is_folded = slot.as_spilled().is_some();
            let stores = slot.is_def() || machine.effects(opcode).contains(Effects::STORES);
            counts.spills = usize::from(stores);
            counts.reloads = usize::from(is_folded || !stores);
            counts.folded = usize::from(is_folded);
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
        self.folded += other.folded;
        self.copies += other.copies;
        self.splits += other.splits;
        self.evictions += other.evictions;
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = [
            (self.functions, "functions"),
            (self.handed_on, "functions handed to another allocator"),
            (self.spills, "spills"),
            (self.reloads, "reloads"),
            (self.folded, "reloads folded into other instructions"),
            (self.copies, "copies"),
            (self.splits, "splits"),
            (self.evictions, "evictions"),
        ];
        rows.iter().try_for_each(|(count, name)| writeln!(f, "{count:8} regalloc - {name}"))
    }
}
