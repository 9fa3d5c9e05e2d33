//! Loops, block frequencies, and the numbering of points.
//!
//! Blocks are numbered so that each loop is one range of points; the layout is left alone. Of an
//! irreducible cycle, the loop is the part that follows its first block in reverse post-order.

use std::ops::Range;

use lanewright_mir::opcode::{PHI, UNREACHABLE};
use lanewright_mir::{BlockFlags, BlockId, Function, Machine};
use lanewright_support::{IdVec, Span};

use super::edges::Exits;
use super::{Point, STEP};
use crate::order::Order;

/// How often a loop is taken to repeat if its branches have no weights.
const TRIPS: f32 = 8.0;
const MOST_TRIPS: f32 = 1000.0;
/// The odds of an edge to a block from which every path is cold.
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
    predecessors: Span,
    successors: Span,
    /// See [`Exits`].
    pub(super) is_sealed: bool,
    /// Executions for each call of the function.
    pub(super) frequency: f32,
    /// The head of the innermost loop around the block, which for a head is itself.
    pub(super) head: BlockId,
    /// For a head: that of the next loop out, the number of loops around it, and its loop's end.
    pub(super) parent: BlockId,
    pub(super) depth: u32,
    pub(super) loop_end: Point,
    /// For a head: its executions each time that its loop is entered.
    trips: f32,
}

pub(super) struct Flow {
    pub(super) order: Vec<BlockId>,
    pub(super) blocks: IdVec<BlockId, BlockInfo>,
    /// The block of each instruction's points.
    owners: Vec<BlockId>,
    /// The predecessors and successors of all blocks, which outlast changes to the function.
    neighbours: Vec<BlockId>,
}

impl Flow {
    pub(super) fn new(function: &Function, machine: &Machine, exits: &Exits) -> Self {
        let mut order = Order::default();
        order.reverse_post_order(function);
        let mut flow = Self {
            order: Vec::new(),
            blocks: IdVec::default(),
            owners: Vec::new(),
            neighbours: Vec::new(),
        };
        let blank = BlockInfo {
            start: 0,
            exit: 0,
            end: 0,
            phi_count: 0,
            first_terminator: 0,
            predecessors: Span::default(),
            successors: Span::default(),
            is_sealed: false,
            frequency: 0.0,
            head: BlockId::NONE,
            parent: BlockId::NONE,
            depth: 0,
            loop_end: 0,
            trips: 1.0,
        };
        flow.blocks.reset(function.block_count(), blank);
        flow.find_loops(function, &order);
        flow.number(function, machine, &order);
        flow.estimate_frequencies(function, &order);
        exits.sealed.iter().for_each(|&block| flow.blocks[block].is_sealed = true);
        flow
    }

    pub(super) fn point_count(&self) -> Point {
        self.owners.len() as Point * STEP
    }

    pub(super) fn block_at(&self, point: Point) -> &BlockInfo {
        &self.blocks[self.owner_of(point)]
    }

    pub(super) fn owner_of(&self, point: Point) -> BlockId {
        self.owners[(point / STEP) as usize]
    }

    pub(super) fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.blocks[block].predecessors.of(&self.neighbours)
    }

    pub(super) fn successors(&self, block: BlockId) -> &[BlockId] {
        self.blocks[block].successors.of(&self.neighbours)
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
            let block = function.block(id);
            info.predecessors =
                Span::push(&mut self.neighbours, block.predecessors.iter().copied());
            info.successors = Span::push(&mut self.neighbours, block.successors.iter().copied());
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

    fn is_inside(&self, head: BlockId, block: BlockId) -> bool {
        let head = self.blocks.get(head);
        head.is_none_or(|head| (head.start..head.loop_end).contains(&self.blocks[block].start))
    }

    /// From the weights of the branches that may leave the loop at its top or at its bottom.
    fn trips(&self, function: &Function, head: BlockId) -> f32 {
        let latches = function.block(head).predecessors.iter().copied();
        let latches = latches.filter(|&from| from != head && self.is_inside(head, from));
        let (mut leaving, mut is_known) = (0.0, false);
        for block in latches.chain([head]).map(|id| function.block(id)) {
            let leaves = |to: &BlockId| !self.is_inside(head, *to);
            match block.known_weights() {
                _ if !block.successors.iter().any(leaves) => {}
                Some(weights) => {
                    let edges = block.successors.iter().zip(weights).filter(|edge| leaves(edge.0));
                    let total: f32 = weights.iter().map(|&weight| odds_of(weight)).sum();
                    leaving += edges.map(|(_, &weight)| odds_of(weight)).sum::<f32>() / total;
                    is_known = true;
                }
                None => leaving += 1.0 / TRIPS,
            }
        }
        if is_known { (1.0 / leaving).clamp(1.0, MOST_TRIPS) } else { TRIPS }
    }

    fn estimate_frequencies(&mut self, function: &Function, order: &Order) {
        let cold = cold_blocks(function, order);
        self.blocks[function.layout[0]].frequency = 1.0;
        let mut odds = Vec::new();
        for &id in &order.blocks {
            let head = self.blocks[id].head;
            let trips = if head == id { self.trips(function, id) } else { 1.0 };
            // The exits of an inner loop may add up to more than its entries.
            let most = self.blocks.get(self.around(id)).map_or(1.0, |outer| outer.frequency);
            let info = &mut self.blocks[id];
            let frequency =
                (info.frequency.min(most) * trips).clamp(FREQUENCIES.start, FREQUENCIES.end);
            (info.frequency, info.trips) = (frequency, trips);
            let block = function.block(id);
            odds.clear();
            match block.known_weights() {
                Some(weights) => odds.extend(weights.iter().map(|&weight| odds_of(weight))),
                None => odds.extend(block.successors.iter().map(|&to| match cold[to] {
                    true if !cold[id] => COLD,
                    _ if self.is_inside(head, to) => 1.0,
                    _ => 1.0 / (self.blocks[head].trips - 1.0).max(1.0),
                })),
            }
            let total: f32 = odds.iter().sum();
            for (&to, odds) in block.successors.iter().zip(&odds) {
                if order.rank[to] > order.rank[id] {
                    self.blocks[to].frequency += frequency * odds / total;
                }
            }
        }
    }

    /// An estimate from the two ends alone.
    pub(super) fn edge_frequency(&self, from: BlockId, to: BlockId) -> f32 {
        let target = &self.blocks[to];
        let enters = target.head == to && !self.is_inside(to, from);
        self.blocks[from].frequency.min(target.frequency / if enters { target.trips } else { 1.0 })
    }
}

/// An edge that a profile never saw may still be taken.
fn odds_of(weight: u32) -> f32 {
    (weight as f32).max(0.125)
}

/// Those from which every path unwinds, calls a cold function or never ends.
fn cold_blocks(function: &Function, order: &Order) -> IdVec<BlockId, bool> {
    let mut cold: IdVec<BlockId, bool> = IdVec::default();
    cold.reset(function.block_count(), false);
    for &id in order.blocks.iter().rev() {
        let block = function.block(id);
        cold[id] = block.flags.intersects(BlockFlags::COLD | BlockFlags::LANDING_PAD)
            || block.insts.last().is_some_and(|&last| function.insts[last].opcode == UNREACHABLE)
            || (!block.successors.is_empty() && block.successors.iter().all(|&to| cold[to]));
    }
    cold
}
