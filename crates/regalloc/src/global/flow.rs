//! Loops, block frequencies, and the numbering of points.
//!
//! Blocks are numbered so that each loop is one range of points; the layout is left alone. Of an
//! irreducible cycle, the loop is the part that follows its first block in reverse post-order.

use std::ops::Range;

use lanewright_mir::opcode::{PHI, UNREACHABLE};
use lanewright_mir::{BlockFlags, BlockId, Function, Machine};
use lanewright_support::IdVec;

use super::{Declined, Point, Result, STEP};
use crate::order::Order;

/// How often a loop is taken to repeat.
const TRIPS: f32 = 8.0;
/// The odds of an edge to a block that never ends.
const COLD: f32 = 1.0 / 1024.0;
const FREQUENCIES: Range<f32> = 1e-4..1e12;

#[derive(Clone, Copy)]
pub(super) struct BlockInfo {
    /// The points of the phis, of the terminators, and of the next block.
    pub(super) start: Point,
    pub(super) exit: Point,
    pub(super) end: Point,
    pub(super) phi_count: usize,
    pub(super) first_terminator: usize,
    /// Executions for each call of the function.
    pub(super) frequency: f32,
    /// The head of the innermost loop around the block, which for a head is itself.
    pub(super) head: BlockId,
    /// For a head: that of the next loop out, the number of loops around it, and its loop's end.
    pub(super) parent: BlockId,
    pub(super) depth: u32,
    pub(super) loop_end: Point,
}

pub(super) struct Flow {
    pub(super) order: Vec<BlockId>,
    pub(super) blocks: IdVec<BlockId, BlockInfo>,
    /// The block of each instruction's points.
    owners: Vec<BlockId>,
}

impl Flow {
    pub(super) fn new(function: &Function, machine: &Machine) -> Result<Self> {
        let is_pad = |&id: &BlockId| function.block(id).flags.contains(BlockFlags::LANDING_PAD);
        if function.layout.iter().any(is_pad) {
            return Err(Declined);
        }
        let mut order = Order::default();
        order.reverse_post_order(function);
        let mut flow = Self { order: Vec::new(), blocks: IdVec::default(), owners: Vec::new() };
        let blank = BlockInfo {
            start: 0,
            exit: 0,
            end: 0,
            phi_count: 0,
            first_terminator: 0,
            frequency: 0.0,
            head: BlockId::NONE,
            parent: BlockId::NONE,
            depth: 0,
            loop_end: 0,
        };
        flow.blocks.reset(function.block_count(), blank);
        flow.find_loops(function, &order);
        flow.number(function, machine, &order);
        flow.estimate_frequencies(function, &order);
        Ok(flow)
    }

    pub(super) fn point_count(&self) -> Point {
        self.owners.len() as Point * STEP
    }

    pub(super) fn block_at(&self, point: Point) -> &BlockInfo {
        &self.blocks[self.owners[(point / STEP) as usize]]
    }

    /// Inner loops are found first, and from then on stand for all their blocks.
    fn find_loops(&mut self, function: &Function, order: &Order) {
        let mut outermost: IdVec<BlockId, BlockId> =
            (0..function.block_count() as u32).map(BlockId).collect();
        let mut search = Vec::new();
        for &head in order.blocks.iter().rev() {
            let later = |block: BlockId| {
                let predecessors = function.block(block).predecessors.iter().copied();
                predecessors.filter(|&from| order.rank[from] >= order.rank[head])
            };
            search.extend(later(head));
            if !search.is_empty() {
                self.blocks[head].head = head;
            }
            while let Some(mut block) = search.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != head {
                    outermost[block] = head;
                    let info = &mut self.blocks[block];
                    *if info.head == block { &mut info.parent } else { &mut info.head } = head;
                    search.extend(later(block));
                }
            }
        }
    }

    fn number(&mut self, function: &Function, machine: &Machine, order: &Order) {
        let mut members: IdVec<BlockId, Vec<BlockId>> = IdVec::default();
        members.reset(function.block_count(), Vec::new());
        let mut pending = Vec::new();
        for &id in order.blocks.iter().rev() {
            match self.around(id).some() {
                Some(head) => members[head].push(id),
                None => pending.push(id),
            }
        }
        while let Some(id) = pending.pop() {
            pending.append(&mut members[id]);
            self.order.push(id);
            let depth = self.around(id).some().map_or(0, |head| self.blocks[head].depth);
            let (start, insts) = (self.point_count(), &function.block(id).insts);
            let info = &mut self.blocks[id];
            info.depth = depth + u32::from(info.head == id);
            info.phi_count = insts.iter().take_while(|&&i| function.insts[i].opcode == PHI).count();
            info.first_terminator = function.first_terminator(id, machine);
            info.start = start;
            info.exit = start + STEP * (1 + info.first_terminator - info.phi_count) as Point;
            info.end = info.exit + STEP;
            info.loop_end = info.end;
            self.owners.resize((info.end / STEP) as usize, id);
        }
        for &id in self.order.iter().rev() {
            if let Some(head) = self.around(id).some() {
                self.blocks[head].loop_end =
                    self.blocks[head].loop_end.max(self.blocks[id].loop_end);
            }
        }
    }

    /// The head of the innermost loop that holds `id` and that `id` is not the head of.
    fn around(&self, id: BlockId) -> BlockId {
        let info = &self.blocks[id];
        if info.head == id { info.parent } else { info.head }
    }

    fn estimate_frequencies(&mut self, function: &Function, order: &Order) {
        self.blocks[function.layout[0]].frequency = 1.0;
        let mut odds = Vec::new();
        for &id in &order.blocks {
            let info = &mut self.blocks[id];
            let trips = if info.head == id { TRIPS } else { 1.0 };
            info.frequency = (info.frequency * trips).clamp(FREQUENCIES.start, FREQUENCIES.end);
            let BlockInfo { frequency, head, .. } = *info;
            let inside = head.some().map(|h| self.blocks[h].start..self.blocks[h].loop_end);
            let successors = &function.block(id).successors;
            odds.clear();
            odds.extend(successors.iter().map(|&to| match function.block(to).insts.last() {
                Some(&last) if function.insts[last].opcode == UNREACHABLE => COLD,
                _ if inside.as_ref().is_none_or(|r| r.contains(&self.blocks[to].start)) => 1.0,
                _ => 1.0 / (TRIPS - 1.0),
            }));
            let total: f32 = odds.iter().sum();
            for (&to, odds) in successors.iter().zip(&odds) {
                if order.rank[to] > order.rank[id] {
                    self.blocks[to].frequency += frequency * odds / total;
                }
            }
        }
    }

    /// An estimate from the two ends alone.
    pub(super) fn edge_frequency(&self, from: BlockId, to: BlockId) -> f32 {
        let target = &self.blocks[to];
        let enters = target.head == to
            && !(target.start..target.loop_end).contains(&self.blocks[from].start);
        self.blocks[from].frequency.min(target.frequency / if enters { TRIPS } else { 1.0 })
    }
}
