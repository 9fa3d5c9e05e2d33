//! The loops of a function, and an order in which each is one run of blocks.
//!
//! Of an irreducible cycle, the loop is the part that follows its first block in reverse
//! post-order, so a head need not dominate its loop.

use lanewright_support::IdVec;

use super::reverse_post_order;
use crate::{BlockId, Function};

/// Where a block stands among the loops.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// In [`Loops::order`].
    pub position: u32,
    /// The head of the innermost loop around the block, which for a head is itself.
    pub head: BlockId,
    /// The number of loops around it.
    pub depth: u32,
    /// Executions for each call of the function.
    pub frequency: f32,
    /// Whether every path from here unwinds, calls a cold function or never ends.
    pub is_cold: bool,
    /// For a head: that of the next loop out, the position after its own loop, and its executions
    /// each time that the loop is entered.
    pub parent: BlockId,
    pub loop_end: u32,
    pub trips: f32,
}

pub struct Loops {
    pub order: Vec<BlockId>,
    pub blocks: IdVec<BlockId, Place>,
}

impl Loops {
    pub fn new(function: &Function) -> Self {
        let (mut forward, mut rank) = (Vec::with_capacity(function.layout.len()), IdVec::default());
        reverse_post_order(function, &mut forward, &mut rank);
        let mut this = Self { order: Vec::new(), blocks: IdVec::default() };
        let outside = Place {
            position: 0,
            head: BlockId::NONE,
            depth: 0,
            frequency: 0.0,
            is_cold: false,
            parent: BlockId::NONE,
            loop_end: 0,
            trips: 1.0,
        };
        this.blocks.reset(function.block_count(), outside);
        this.find(function, &forward, &rank);
        this.number(&forward);
        this.estimate_frequencies(function, &forward, &rank);
        this
    }

    /// Inner loops are found first, and from then on stand for all their blocks.
    fn find(&mut self, function: &Function, forward: &[BlockId], rank: &IdVec<BlockId, u32>) {
        let mut outermost: IdVec<BlockId, BlockId> = self.blocks.ids().collect();
        let mut search = Vec::new();
        for &head in forward.iter().rev() {
            let later = |block: BlockId| {
                let predecessors = function.block(block).predecessors.iter().copied();
                predecessors.filter(|&from| rank[from] >= rank[head])
            };
            if later(head).next().is_none() {
                continue;
            }
            search.extend(later(head));
            self.blocks[head].head = head;
            while let Some(mut block) = search.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != head {
                    outermost[block] = head;
                    let place = &mut self.blocks[block];
                    *if place.head == block { &mut place.parent } else { &mut place.head } = head;
                    search.extend(later(block));
                }
            }
        }
    }

    /// `loop_end` first holds the size of each loop, and then where its next member goes.
    fn number(&mut self, forward: &[BlockId]) {
        for &id in forward.iter().rev() {
            self.blocks[id].loop_end += 1;
            if let Some(head) = self.around(id).some() {
                self.blocks[head].loop_end += self.blocks[id].loop_end;
            }
        }
        self.order.resize(forward.len(), BlockId::NONE);
        let mut outside = 0;
        for &id in forward {
            let size = self.blocks[id].loop_end;
            let (next, depth) = match self.around(id).some().map(|head| &mut self.blocks[head]) {
                Some(outer) => (&mut outer.loop_end, outer.depth),
                None => (&mut outside, 0),
            };
            let position = std::mem::replace(next, *next + size);
            self.order[position as usize] = id;
            let place = &mut self.blocks[id];
            (place.position, place.loop_end) = (position, position + 1);
            place.depth = depth + u32::from(place.head == id);
        }
    }

    /// The head of the innermost loop that holds `id` and that `id` is not the head of.
    #[inline]
    pub fn around(&self, id: BlockId) -> BlockId {
        let place = &self.blocks[id];
        if place.head == id { place.parent } else { place.head }
    }

    /// Whether `block` is in the loop of `head`. With no head, that is the whole function.
    #[inline]
    pub fn is_inside(&self, head: BlockId, block: BlockId) -> bool {
        let holds = |it: &Place| (it.position..it.loop_end).contains(&self.blocks[block].position);
        self.blocks.get(head).is_none_or(holds)
    }

    /// The blocks of a loop, its head first.
    pub fn body(&self, head: BlockId) -> &[BlockId] {
        let place = &self.blocks[head];
        &self.order[place.position as usize..place.loop_end as usize]
    }

    /// Inner loops come after those around them.
    pub fn heads(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.order.iter().copied().filter(|&id| self.blocks[id].head == id)
    }

    #[inline]
    pub fn frequency(&self, block: BlockId) -> f32 {
        self.blocks[block].frequency
    }
}
