//! The numbers by which functions and allocators are compared.

use std::cmp::Reverse;
use std::time::Duration;

use lanewright_mir::flow::Loops;
use lanewright_mir::{Function, Machine};
use lanewright_regalloc::Statistics;
use serde_json::{Value, json};

#[derive(Clone, Copy, Default)]
pub struct Figures {
    /// Those of the input.
    pub instructions: usize,
    pub statistics: Statistics,
    /// The spills and reloads that one call is estimated to execute.
    pub traffic: f32,
    /// The spills and reloads that stand in loops.
    pub in_loops: usize,
    pub scalarized: usize,
    /// `None` if there is inline assembly that does not assemble by itself.
    pub bytes: Option<usize>,
    pub time: Duration,
}

impl Figures {
    /// Takes in a function that has just been allocated.
    pub fn count(&mut self, function: &Function, machine: &Machine, statistics: Statistics) {
        self.statistics = statistics;
        if statistics.spills + statistics.reloads == 0 {
            return;
        }
        let loops = Loops::new(function);
        for &block in &function.layout {
            let insts = function.block(block).insts.iter();
            let counts = insts.map(|&inst| Statistics::of_inst(function, machine, inst));
            let accesses: usize = counts.map(|it| it.spills + it.reloads).sum();
            self.traffic += accesses as f32 * loops.blocks[block].frequency;
            self.in_loops += if loops.blocks[block].depth > 0 { accesses } else { 0 };
        }
    }

    /// A key that sorts the functions that spill most first, and then the largest.
    pub fn worst_first(&self) -> Reverse<(usize, Option<usize>)> {
        Reverse((self.statistics.spills, self.bytes))
    }

    pub(crate) fn milliseconds(&self) -> f64 {
        self.time.as_secs_f64() * 1e3
    }

    pub(crate) fn json(&self, name: &str) -> Value {
        let Statistics { spills, reloads, copies, splits, evictions, handed_on, .. } =
            self.statistics;
        json!({
            "name": name,
            "instructions": self.instructions,
            "spills": spills,
            "reloads": reloads,
            "copies": copies,
            "splits": splits,
            "evictions": evictions,
            "handedOn": handed_on > 0,
            "traffic": self.traffic,
            "scalarized": self.scalarized,
            "bytes": self.bytes,
            "time": self.milliseconds(),
        })
    }
}

/// What one allocator makes of a function.
pub struct Trial {
    pub allocator: &'static str,
    /// Whether it is the one whose code is shown.
    pub is_used: bool,
    /// The time is that of allocation alone. `None` if the function could not be finished.
    pub figures: Option<Figures>,
}

impl Trial {
    pub(crate) fn json(&self) -> Value {
        let failed = || json!({ "name": self.allocator, "failed": true });
        let mut entry = self.figures.map_or_else(failed, |it| it.json(self.allocator));
        entry["used"] = self.is_used.into();
        entry
    }
}
