//! The numbering of points, with what [`Loops`] says of each block.
//!
//! Blocks are numbered so that each loop is one range of points; the layout is left alone.

use lanewright_mir::flow::Loops;
use lanewright_mir::opcode::PHI;
use lanewright_mir::{BlockId, Function, Machine};
use lanewright_support::{IdVec, Span};

use super::edges::Exits;
use super::{Point, STEP};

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
        let Loops { order, blocks: places } = Loops::new(function);
        let mut owners = Vec::with_capacity(function.insts.len());
        let mut neighbours = Vec::with_capacity(4 * order.len());
        let infos = places.values().iter().map(|place| BlockInfo {
            start: 0,
            exit: 0,
            end: 0,
            phi_count: 0,
            first_terminator: 0,
            predecessors: Span::default(),
            successors: Span::default(),
            is_sealed: false,
            frequency: place.frequency,
            head: place.head,
            parent: place.parent,
            depth: place.depth,
            loop_end: 0,
            trips: place.trips,
        });
        let mut blocks: IdVec<BlockId, BlockInfo> = infos.collect();
        for &id in &order {
            let (block, info) = (function.block(id), &mut blocks[id]);
            info.phi_count =
                block.insts.iter().take_while(|&&i| function.insts[i].opcode == PHI).count();
            info.first_terminator = function.first_terminator(id, machine);
            info.predecessors = Span::push(&mut neighbours, block.predecessors.iter().copied());
            info.successors = Span::push(&mut neighbours, block.successors.iter().copied());
            info.start = owners.len() as Point * STEP;
            info.exit = info.start + STEP * (1 + info.first_terminator - info.phi_count) as Point;
            info.end = info.exit + STEP;
            owners.extend(std::iter::repeat_n(id, ((info.end - info.start) / STEP) as usize));
        }
        for &id in &order {
            blocks[id].loop_end = blocks[order[places[id].loop_end as usize - 1]].end;
        }
        exits.sealed.iter().for_each(|&block| blocks[block].is_sealed = true);
        Self { order, blocks, owners, neighbours }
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

    fn is_inside(&self, head: BlockId, block: BlockId) -> bool {
        let head = self.blocks.get(head);
        head.is_none_or(|head| (head.start..head.loop_end).contains(&self.blocks[block].start))
    }

    /// An estimate from the two ends alone.
    pub(super) fn edge_frequency(&self, from: BlockId, to: BlockId) -> f32 {
        let target = &self.blocks[to];
        let enters = target.head == to && !self.is_inside(to, from);
        self.blocks[from].frequency.min(target.frequency / if enters { target.trips } else { 1.0 })
    }
}
