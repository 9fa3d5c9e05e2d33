//! The horizontal axis of the chart: the instructions before allocation, four ticks to each.

use lanewright_mir::flow::Loops;
use lanewright_mir::{BlockId, InstId};
use lanewright_regalloc::Moment;
use lanewright_support::IdVec;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;

pub(super) type Tick = u32;

pub(super) const TICKS: Tick = 4;

pub(super) struct Axis<'a> {
    selected: &'a Snapshot,
    loops: Loops,
    pub order: Vec<BlockId>,
    blocks: IdVec<BlockId, Option<Tick>>,
    insts: IdVec<InstId, Option<Tick>>,
}

impl<'a> Axis<'a> {
    /// Without the allocator's own `order` it takes one in which each loop is a run.
    pub fn new(selected: &'a Snapshot, order: Option<&[BlockId]>) -> Self {
        let (function, mut next) = (&selected.function, 0);
        let loops = Loops::new(function);
        let mut this = Self {
            selected,
            order: order.unwrap_or(&loops.order).to_vec(),
            loops,
            blocks: (0..function.block_count()).map(|_| None).collect(),
            insts: function.insts.ids().map(|_| None).collect(),
        };
        for &block in &this.order {
            this.blocks[block] = Some(next);
            for &inst in &function.block(block).insts {
                this.insts[inst] = Some(next);
                next += TICKS;
            }
        }
        this
    }

    pub fn at(&self, Moment { block, quarter }: Moment) -> Tick {
        self.blocks[block].expect("the allocator saw it") + quarter
    }

    /// `None` for what allocation added.
    pub fn of_inst(&self, inst: InstId) -> Option<Tick> {
        *self.insts.get(inst)?
    }

    pub fn of_block(&self, block: BlockId) -> Option<[Tick; 2]> {
        let start = (*self.blocks.get(block)?)?;
        Some([start, start + TICKS * self.selected.function.block(block).insts.len() as Tick])
    }

    /// The row of each instruction.
    pub fn rows(&self) -> Value {
        let insts = self.order.iter().flat_map(|&block| &self.selected.function.block(block).insts);
        insts.map(|&inst| self.selected.row_of(inst)).collect()
    }

    pub fn blocks(&self) -> Value {
        let block = |&id: &BlockId| json!({ "id": id.0, "span": self.of_block(id), "depth": self.loops.blocks[id].depth });
        self.order.iter().map(block).collect()
    }
}
