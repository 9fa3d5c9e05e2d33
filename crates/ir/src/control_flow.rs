//! A body's edges, its dominator tree, and an order in which definitions precede their uses.
//!
//! Dominators come from the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators
//! and Related Problems", 2005) with explicit stacks. It works on the numbers that a depth-first
//! search gives the blocks on entry.

use lanewright_support::{IdVec, Span};

use crate::verify::{Place, VerifyError};
use crate::{BlockId, Body, InstId};

const UNREACHED: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    successors: Span,
    predecessors: Span,
    /// The position in `ControlFlow::vertices`, or `UNREACHED`.
    number: u32,
    /// The numbers of the block and all it dominates, in a preorder of the dominator tree.
    subtree: Span,
}

/// A reachable block. Its links are positions in `ControlFlow::vertices`.
#[derive(Clone, Copy, Debug)]
struct Vertex {
    block: BlockId,
    /// The parent in the search tree, until it becomes the immediate dominator.
    dominator: u32,
    /// The parent in the search tree, with paths compressed.
    ancestor: u32,
    semi: u32,
    /// The least `semi` on the way up to `ancestor`.
    least: u32,
    /// The size of the dominator subtree, and the first of its numbers not yet given to a child.
    size: u32,
    next_free: u32,
}

#[derive(Clone, Debug, Default)]
pub struct ControlFlow {
    nodes: IdVec<BlockId, Node>,
    successors: Vec<BlockId>,
    predecessors: Vec<BlockId>,
    order: Vec<BlockId>,
    vertices: Vec<Vertex>,
    /// The blocks being searched, each with the number of successors still to try.
    search_stack: Vec<(BlockId, u32)>,
    path: Vec<u32>,
}

impl ControlFlow {
    /// The reachable blocks, each after its dominators and after one of its predecessors. This is
    /// the input order where that qualifies, and a reverse post-order otherwise.
    #[inline]
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    /// One entry for each edge, in the order of the terminator's operands.
    #[inline]
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.nodes[block].successors.of(&self.successors)
    }

    /// One entry for each edge, sorted, unreachable blocks included.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.nodes[block].predecessors.of(&self.predecessors)
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.nodes[block].number != UNREACHED
    }

    /// Whether both are reachable, and every path to `block` passes through `dominator`.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let subtree = self.nodes[dominator].subtree;
        self.nodes[block].subtree.start.wrapping_sub(subtree.start) < subtree.len
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        let vertex = self.vertices.get(self.nodes[block].number as usize)?;
        (block != BlockId::ENTRY).then(|| self.vertices[vertex.dominator as usize].block)
    }

    pub(crate) fn compute(&mut self, body: &Body) -> Result<(), VerifyError> {
        self.collect_edges(body)?;
        self.search();
        self.find_dominators();
        self.number_dominator_tree();
        if self.input_order_qualifies() {
            let nodes = &self.nodes;
            self.order.clear();
            self.order.extend(nodes.ids().filter(|&block| nodes[block].number != UNREACHED));
        } else {
            self.order.reverse();
        }
        Ok(())
    }

    fn collect_edges(&mut self, body: &Body) -> Result<(), VerifyError> {
        let (none, subtree) = (Span::default(), Span { start: UNREACHED, len: 0 });
        let blank = Node { successors: none, predecessors: none, number: UNREACHED, subtree };
        self.nodes.reset(body.blocks.len(), blank);
        self.successors.clear();
        for block in body.blocks.ids() {
            let start = self.successors.len();
            body.for_each_successor(&body.terminator(block).kind, |to| self.successors.push(to));
            self.nodes[block].successors = Span::since(start, &self.successors);
            for &successor in &self.successors[start..] {
                let message = match self.nodes.get_mut(successor) {
                    None => "branch to a block that does not exist",
                    Some(_) if successor == BlockId::ENTRY => "branch to the entry block",
                    Some(node) => {
                        node.predecessors.len += 1;
                        continue;
                    }
                };
                let terminator = InstId(body.blocks[block].insts.range().end as u32 - 1);
                return Err(VerifyError {
                    message: message.into(),
                    place: Place::Inst(terminator),
                });
            }
        }

        let mut start = 0;
        for node in self.nodes.values_mut() {
            let count = node.predecessors.len;
            node.predecessors = Span { start, len: 0 };
            start += count;
        }
        self.predecessors.resize(self.successors.len(), BlockId::NONE);
        for block in body.blocks.ids() {
            for &successor in self.nodes[block].successors.of(&self.successors) {
                let list = &mut self.nodes[successor].predecessors;
                self.predecessors[list.range().end] = block;
                list.len += 1;
            }
        }
        Ok(())
    }

    /// Numbers the reachable blocks, and leaves their post-order in `order`.
    fn search(&mut self) {
        self.vertices.clear();
        self.order.clear();
        self.enter(BlockId::ENTRY, 0);
        while let Some((block, left)) = self.search_stack.last_mut() {
            if *left == 0 {
                self.order.push(*block);
                self.search_stack.pop();
                continue;
            }
            // Taking the last successor first puts the first one next in reverse post-order.
            *left -= 1;
            let node = &self.nodes[*block];
            let successor = self.successors[(node.successors.start + *left) as usize];
            if self.nodes[successor].number == UNREACHED {
                self.enter(successor, node.number);
            }
        }
    }

    #[inline]
    fn enter(&mut self, block: BlockId, parent: u32) {
        let number = self.vertices.len() as u32;
        self.nodes[block].number = number;
        self.vertices.push(Vertex {
            block,
            dominator: parent,
            ancestor: parent,
            semi: number,
            least: number,
            size: 1,
            next_free: 1,
        });
        self.search_stack.push((block, self.nodes[block].successors.len));
    }

    fn find_dominators(&mut self) {
        for current in (1..self.vertices.len()).rev() {
            let Vertex { block, dominator: mut semi, .. } = self.vertices[current];
            for edge in self.nodes[block].predecessors.range() {
                let from = self.nodes[self.predecessors[edge]].number;
                if from <= current as u32 {
                    semi = semi.min(from);
                } else if from != UNREACHED {
                    semi = semi.min(self.least_semi_above(from, current as u32));
                }
            }
            self.vertices[current].semi = semi;
            self.vertices[current].least = semi;
        }
        for current in 1..self.vertices.len() {
            let Vertex { mut dominator, semi, .. } = self.vertices[current];
            while dominator > semi {
                dominator = self.vertices[dominator as usize].dominator;
            }
            self.vertices[current].dominator = dominator;
        }
    }

    /// The least semidominator among `start` and its ancestors with numbers above `bound`.
    fn least_semi_above(&mut self, start: u32, bound: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > bound {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        let Vertex { ancestor, mut least, .. } = self.vertices[top as usize];
        while let Some(below) = self.path.pop() {
            let vertex = &mut self.vertices[below as usize];
            least = least.min(vertex.least);
            (vertex.ancestor, vertex.least) = (ancestor, least);
        }
        least
    }

    fn number_dominator_tree(&mut self) {
        for current in (1..self.vertices.len()).rev() {
            let Vertex { dominator, size, .. } = self.vertices[current];
            self.vertices[dominator as usize].size += size;
        }
        self.nodes[BlockId::ENTRY].subtree = Span { start: 0, len: self.vertices[0].size };
        for current in 1..self.vertices.len() {
            let Vertex { block, dominator, size, .. } = self.vertices[current];
            let start = self.vertices[dominator as usize].next_free;
            self.vertices[dominator as usize].next_free += size;
            self.vertices[current].next_free = start + 1;
            self.nodes[block].subtree = Span { start, len: size };
        }
    }

    /// If every block follows a reachable predecessor, then it follows a whole path from the entry,
    /// and its dominators lie on that path.
    fn input_order_qualifies(&self) -> bool {
        self.vertices[1..].iter().all(|&Vertex { block, .. }| {
            self.predecessors(block).iter().any(|&from| from < block && self.is_reachable(from))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        DataLayout, Function, Global, GlobalKind, InstFlags, InstKind, LocalId, Module, TypeId,
        Value,
    };

    fn body_of(graph: &[Vec<u32>]) -> Body {
        let mut module = Module::new(DataLayout::default());
        let ty = module.types.function(TypeId::VOID, &[TypeId::PTR], false).unwrap();
        let kind = GlobalKind::Function(Function::default());
        let function = module.globals.push(Global::new(b"f".into(), ty, kind));
        let mut body = Body::new(&module);
        body.start(&module, function);
        for successors in graph {
            let targets = Span::push(&mut body.targets, successors.iter().copied().map(BlockId));
            let kind = InstKind::IndirectBr { address: Value::local(LocalId(0)), targets };
            body.push(kind, InstFlags::empty(), LocalId::NONE, 0);
        }
        body.finish(&module).unwrap();
        body
    }

    fn reachable_without(graph: &[Vec<u32>], removed: u32) -> Vec<bool> {
        let (mut seen, mut work) = (vec![false; graph.len()], vec![0]);
        while let Some(block) = work.pop() {
            if block != removed && !std::mem::replace(&mut seen[block as usize], true) {
                work.extend(&graph[block as usize]);
            }
        }
        seen
    }

    #[test]
    fn dominance_and_order_agree_with_their_definitions() {
        let mut state = 1u64;
        let mut below = |bound: u32| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
            (state >> 33) as u32 % bound
        };
        for _ in 0..3000 {
            let count = 2 + below(14);
            let graph: Vec<Vec<u32>> =
                (0..count).map(|_| (0..below(4)).map(|_| 1 + below(count - 1)).collect()).collect();
            let body = body_of(&graph);
            let reachable = reachable_without(&graph, u32::MAX);
            let rank = |block| body.order().iter().position(|&other| other == block);
            for dominator in body.blocks.ids() {
                assert_eq!(rank(dominator).is_some(), reachable[dominator.index()]);
                let still = reachable_without(&graph, dominator.0);
                for block in body.blocks.ids() {
                    let expected = reachable[block.index()] && !still[block.index()];
                    assert_eq!(
                        body.control_flow.dominates(dominator, block),
                        expected,
                        "{graph:?}"
                    );
                    assert!(!expected || rank(dominator) <= rank(block), "{graph:?}");
                }
            }
        }
    }

    #[test]
    fn a_very_deep_graph_needs_no_recursion() {
        const LAST: u32 = 200_000;
        let graph: Vec<_> = (0..=LAST).map(|block| vec![LAST.min(block + 1), 1]).collect();
        let flow = body_of(&graph).control_flow;
        assert_eq!(flow.immediate_dominator(BlockId(LAST)), Some(BlockId(LAST - 1)));
    }
}
