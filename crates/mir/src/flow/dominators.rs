//! Dominance, by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and
//! Related Problems", 2005), on the numbers of a depth-first search.

use lanewright_support::IdVec;

use crate::{BlockId, Function};

pub struct Dominators {
    numbers: IdVec<BlockId, Option<usize>>,
    /// For each number, where its subtree starts in a preorder of the dominator tree, and its size.
    starts: Vec<usize>,
    sizes: Vec<usize>,
    parents: Vec<usize>,
    blocks: Vec<BlockId>,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let mut numbers = IdVec::default();
        numbers.reset(function.block_count(), None);
        let (mut blocks, mut parents) = (Vec::new(), Vec::new());
        let mut search = vec![(function.layout[0], 0)];
        while let Some((block, parent)) = search.pop() {
            if numbers[block].is_none() {
                numbers[block] = Some(blocks.len());
                search
                    .extend(function.block(block).successors.iter().map(|&to| (to, blocks.len())));
                blocks.push(block);
                parents.push(parent);
            }
        }

        let count = blocks.len();
        let (mut ancestors, mut path) = (parents.clone(), Vec::new());
        let mut semi: Vec<usize> = (0..count).collect();
        let mut least = semi.clone();
        for vertex in (1..count).rev() {
            for from in
                function.block(blocks[vertex]).predecessors.iter().filter_map(|&p| numbers[p])
            {
                let mut top = from;
                while top > vertex && ancestors[top] > vertex {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[ancestors[below]]);
                    ancestors[below] = ancestors[top];
                }
                semi[vertex] = semi[vertex].min(least[from]);
            }
            least[vertex] = semi[vertex];
        }
        for vertex in 1..count {
            while parents[vertex] > semi[vertex] {
                parents[vertex] = parents[parents[vertex]];
            }
        }

        let (mut sizes, mut starts, mut free) = (vec![1; count], vec![0; count], vec![1; count]);
        (1..count).rev().for_each(|vertex| sizes[parents[vertex]] += sizes[vertex]);
        for vertex in 1..count {
            starts[vertex] = free[parents[vertex]];
            free[parents[vertex]] += sizes[vertex];
            free[vertex] = starts[vertex] + 1;
        }
        Self { numbers, starts, sizes, parents, blocks }
    }

    /// The nearest other block that dominates `block`, unless that is the entry or is never reached.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.numbers[block].filter(|&it| it > 0).map(|it| self.blocks[self.parents[it]])
    }

    /// Whether every path from the entry to `block` passes `dominator`, as it does if there is none.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        match (self.numbers[dominator], self.numbers[block]) {
            (Some(a), Some(b)) => self.starts[b].wrapping_sub(self.starts[a]) < self.sizes[a],
            (_, reached) => reached.is_none(),
        }
    }
}
