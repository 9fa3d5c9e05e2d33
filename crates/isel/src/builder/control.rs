//! Blocks and branches. Edges are not recorded while building: they are read off afterwards.

use lanewright_mir::opcode::*;
use lanewright_mir::{
    BlockId, Function, IntPredicate, Operand, OperandKind, SymbolTarget, Type, VirtReg,
};

use super::{Builder, Step};

impl Builder<'_> {
    pub fn new_blocks<const N: usize>(&mut self) -> [BlockId; N] {
        std::array::from_fn(|_| self.function.add_block())
    }

    /// Continues in `block`. The block so far must have its terminator.
    pub fn begin(&mut self, block: BlockId) {
        self.steps.push(Step::Block(block));
    }

    /// The block that was begun last.
    pub(crate) fn current_block(&self) -> BlockId {
        let begun = |step: &Step| if let Step::Block(block) = *step { Some(block) } else { None };
        self.steps.iter().rev().find_map(begun).expect("a block was begun")
    }

    /// Says how often the block's terminator goes to each successor, in the order of their first
    /// mention.
    pub(crate) fn weigh(&mut self, weights: impl IntoIterator<Item = u32>) {
        let block = self.current_block();
        self.function.block_mut(block).weights.extend(weights);
    }

    pub fn jump(&mut self, to: BlockId) {
        self.emit_inline(G_BR, &[to.into()]);
    }

    /// Ends the block so far with a jump to `block`, and continues there.
    pub fn fall_into(&mut self, block: BlockId) {
        self.jump(block);
        self.begin(block);
    }

    pub fn branch_if(&mut self, condition: VirtReg, if_true: BlockId, if_false: BlockId) {
        self.emit_inline(G_BRCOND, &[condition.into(), if_true.into(), if_false.into()]);
    }

    /// Runs what `body` builds only if `condition` holds.
    pub fn when(&mut self, condition: VirtReg, body: impl FnOnce(&mut Self)) {
        let [then, done] = self.new_blocks();
        self.branch_if(condition, then, done);
        self.begin(then);
        body(self);
        self.fall_into(done);
    }

    /// Runs `arm` for the value of `condition` and gives what it computes.
    pub fn choose(
        &mut self,
        condition: VirtReg,
        mut arm: impl FnMut(&mut Self, bool) -> VirtReg,
    ) -> VirtReg {
        let [first, second, done] = self.new_blocks();
        self.branch_if(condition, first, second);
        let [(x, from_x), (y, from_y)] = [(first, true), (second, false)].map(|(block, holds)| {
            self.begin(block);
            let value = arm(self, holds);
            let last = self.current_block();
            self.jump(done);
            (Operand::from(value), Operand::from(last))
        });
        self.begin(done);
        self.value(G_PHI, self.type_of(x.virt()), [x, from_x, y, from_y])
    }

    /// Runs `body` `count` times, at least once.
    pub fn repeat_times(&mut self, count: u32, body: impl FnOnce(&mut Self)) {
        let count = self.constant(Type::I32, count.into());
        let (counter, memory) = self.spill(count);
        let [again, done] = self.new_blocks();
        self.fall_into(again);
        body(self);
        let left = self.load(counter, memory);
        let left = self.sub(left, 1);
        self.store(left, counter, memory);
        let more = self.icmp(IntPredicate::Ne, left, 0);
        self.branch_if(more, again, done);
        self.begin(done);
    }
}

/// Derives the edges of every block from its generic terminator.
pub(crate) fn connect_blocks(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.block_mut(function.layout[position]);
        block.successors.clear();
        block.predecessors.clear();
    }
    for position in 0..function.layout.len() {
        let from = function.layout[position];
        let last = *function.block(from).insts.last().expect("a block has a terminator");
        for index in function.insts[last].operands.range() {
            let operand = function.operands[index];
            if operand.kind == OperandKind::Block {
                function.add_edge(from, operand.block());
            } else if operand.kind == OperandKind::Symbol
                && let SymbolTarget::JumpTable(table) = function.symbols[operand.symbol()].target
            {
                for entry in function.jump_tables[table].range() {
                    function.add_edge(from, function.jump_targets[entry]);
                }
            }
        }
    }
}

/// Moves the builder's steps, which start no block, to the end of `block`.
pub(crate) fn insert_before_terminator(b: &mut Builder, block: BlockId) {
    let end = b.function.first_terminator(block, b.context.machine);
    b.function.block_mut(block).insts.splice(end..end, b.steps.drain(..).map(Step::inst));
}
