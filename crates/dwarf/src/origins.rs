//! The instruction of the IR that each machine instruction stands for, which gives it its line and
//! its variables.
//!
//! One that has moved stands for none. The program is not at its line when it runs, and the
//! variables do not have the values that they have there.

use std::ops::RangeInclusive;

use lanewright_ir::{self as ir, Body};
use lanewright_mir::{BlockId, Function, InstId};
use lanewright_support::IdVec;

pub(crate) fn block_of(body: &Body, inst: ir::InstId) -> ir::BlockId {
    ir::BlockId(body.blocks.values().partition_point(|it| it.insts.start <= inst.0) as u32 - 1)
}

#[derive(Default)]
pub(crate) struct Origins {
    /// The part of the IR that each block was made for, as locations.
    homes: IdVec<BlockId, RangeInclusive<u32>>,
    /// By position in the layout.
    pub all: Vec<Option<ir::InstId>>,
}

/// From the start of a block of the IR to the instruction that ends this one, since that never moves.
fn home(body: &Body, function: &Function, block: BlockId) -> RangeInclusive<u32> {
    let location = |inst: &InstId| function.insts[*inst].location.0;
    let last = |block| function.block(block).insts.iter().map(location).rfind(|&it| it != 0);
    let Some(end) = last(block).filter(|&it| it as usize <= body.insts.len()) else {
        return 1..=body.insts.len() as u32;
    };
    let whole = body.blocks[block_of(body, ir::InstId(end - 1))].insts.start + 1..=end;
    match function.block(block).predecessors[..] {
        [only] => last(only).filter(|it| whole.contains(it)).map_or(whole, |start| start..=end),
        _ => whole,
    }
}

impl Origins {
    /// For a function whose blocks still have their terminators.
    pub fn start(&mut self, body: &Body, function: &Function) {
        self.homes.reset(function.block_count(), 0..=0);
        for &block in &function.layout {
            self.homes[block] = home(body, function, block);
        }
    }

    /// For the finished function.
    pub fn find(&mut self, body: &Body, function: &Function) {
        self.all.clear();
        for &block in &function.layout {
            let known = self.homes.get(block).cloned();
            let (mut first, last) =
                known.unwrap_or_else(|| home(body, function, block)).into_inner();
            self.all.extend(function.block(block).insts.iter().map(|&inst| {
                let location = function.insts[inst].location.0;
                (first..=last).contains(&location).then(|| first = location)?;
                location.checked_sub(1).map(ir::InstId)
            }));
        }
    }

    /// Gives what starts a block without an origin that of what follows.
    pub fn fill_starts(&mut self, function: &Function) {
        let mut rest = &mut self.all[..];
        for &block in &function.layout {
            let own;
            (own, rest) = rest.split_at_mut(function.block(block).insts.len());
            if let Some(first) = own.iter().position(Option::is_some) {
                let origin = own[first];
                own[..first].fill(origin);
            }
        }
    }
}
