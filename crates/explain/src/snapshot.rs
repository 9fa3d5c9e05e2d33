//! Machine IR as rows, with the way back from instructions and blocks to them.

use lanewright_mir::text::{Printer, floating_in_use};
use lanewright_mir::{BlockId, Function, InstId, Machine, Stage};
use lanewright_regalloc::Statistics;
use lanewright_support::IdVec;

use crate::column::{Row, RowKind};

pub(crate) struct Snapshot {
    pub function: Function,
    /// Those that have a row, in the order of the rows.
    pub insts: Vec<InstId>,
    /// How many of them are in no block. They come last, so that the columns start alike.
    floating: usize,
    inst_rows: IdVec<InstId, Option<u32>>,
    block_rows: IdVec<BlockId, Option<u32>>,
}

impl Snapshot {
    pub fn take(function: &Function, machine: &Machine, printer: &Printer) -> (Self, Vec<Row>) {
        let (mut rows, floating) = (Vec::new(), floating_in_use(function));
        let mut this = Self {
            function: function.clone(),
            insts: Vec::new(),
            floating: floating.len(),
            inst_rows: function.insts.ids().map(|_| None).collect(),
            block_rows: (0..function.block_count()).map(|_| None).collect(),
        };
        let blocks = function.layout.iter().map(|&id| (Some(id), &function.block(id).insts));
        for (block, insts) in blocks.chain([(None, &floating)]) {
            if let Some(block) = block {
                this.block_rows[block] = Some(rows.len() as u32);
                rows.push(Row::new(RowKind::Label, format!("bb.{}:", block.0)));
            } else if !insts.is_empty() {
                rows.push(Row::new(RowKind::Other, "constants and addresses, in no block:"));
            }
            for &inst in insts {
                this.inst_rows[inst] = Some(rows.len() as u32);
                this.insts.push(inst);
                rows.push(row(function, machine, printer, inst));
            }
        }
        (this, rows)
    }

    /// Each instruction before those whose results it uses, phis apart.
    pub fn users_first(&self) -> impl Iterator<Item = InstId> {
        let (placed, floating) = self.insts.split_at(self.insts.len() - self.floating);
        floating.iter().chain(placed).rev().copied()
    }

    pub fn row_of(&self, inst: InstId) -> Option<u32> {
        *self.inst_rows.get(inst)?
    }

    pub fn inst_at(&self, row: u32) -> Option<InstId> {
        let found = self.insts.binary_search_by_key(&Some(row), |&inst| self.row_of(inst));
        Some(self.insts[found.ok()?])
    }

    pub fn row_of_block(&self, block: BlockId) -> Option<u32> {
        *self.block_rows.get(block)?
    }
}

fn row(function: &Function, machine: &Machine, printer: &Printer, inst: InstId) -> Row {
    let mut row = Row::new(RowKind::Instruction, printer.instruction(function, inst));
    if function.stage >= Stage::Allocated {
        let registers = function.operands_of(inst).iter().filter(|it| it.as_phys().is_some());
        row.values = registers.map(|it| it.origin().map_or(-1, |value| value.0.into())).collect();
    }
    if function.stage == Stage::Allocated {
        row.kind = match Statistics::of_inst(function, machine, inst) {
            Statistics { spills: 1.., .. } => RowKind::Spill,
            Statistics { reloads: 1.., .. } => RowKind::Reload,
            Statistics { copies: 1.., .. } => RowKind::Copy,
            _ => RowKind::Instruction,
        };
    }
    row
}
