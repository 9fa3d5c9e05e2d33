//! Assigns slots, now that it is known which values need one, and writes the blocks out.

use lanewright_mir::{BlockId, Function, FunctionFlags, InstId, Location, Operand};
use lanewright_support::Span;

use super::phis::Split;
use super::{Allocator, NEVER, Step};
use crate::Environment;

impl Allocator {
    #[inline(never)]
    pub(super) fn write_out(&mut self, function: &mut Function, environment: &Environment) {
        self.assign_slots(function);
        let mut insts = std::mem::take(&mut self.spare_insts);
        for &id in &self.order.blocks {
            let state = &self.blocks[id];
            insts.clear();
            if let [from] = function.block(id).predecessors[..]
                && function.block(from).successors[0] == id
            {
                self.write_steps(
                    function,
                    environment,
                    self.blocks[from].edge_definitions,
                    &mut insts,
                );
            }
            self.write_steps(function, environment, state.body, &mut insts);
            self.write_steps(function, environment, state.edge_moves, &mut insts);
            let list = &mut function.block_mut(id).insts;
            let first_terminator = (state.exit - state.start - 1) as usize;
            insts.extend_from_slice(&list[first_terminator..]);
            list.clone_from(&insts);
        }
        self.spare_insts = insts;
        if !self.splits.is_empty() {
            self.split_edges(function, environment);
        }
    }

    fn assign_slots(&mut self, function: &mut Function) {
        let values = &mut self.values;
        self.stored.sort_unstable_by_key(|&(value, arrival)| (values[value].start, arrival));
        self.slots.clear();
        let share = !function.flags.contains(FunctionFlags::RETURNS_TWICE);
        for &(value, _) in &self.stored {
            let value = &mut values[value];
            let class = self.classes.file.class(value.class);
            let end = if share { value.end } else { NEVER };
            value.slot = self.slots.take(&mut function.frame, class, value.start, end);
        }
    }

    #[inline]
    fn write_steps(
        &self,
        function: &mut Function,
        Environment { target, .. }: &Environment,
        steps: Span,
        insts: &mut Vec<InstId>,
    ) {
        for &step in steps.of(&self.steps) {
            match step {
                Step::Inst(inst) => insts.push(inst),
                Step::Store(value, register) => {
                    let value = &self.values[value];
                    if value.stored {
                        let at =
                            insts.last().map_or(Location(0), |&id| function.insts[id].location);
                        insts.push(target.spill(function, at, value.class, register, value.slot));
                    }
                }
                Step::Reload(value, register, at) => {
                    let value = &self.values[value];
                    insts.push(target.reload(function, at, value.class, register, value.slot));
                }
            }
        }
    }

    /// Puts each new block right after the one that its edge leaves. `splits` is in layout order.
    fn split_edges(&mut self, function: &mut Function, environment: &Environment) {
        let mut layout = std::mem::take(&mut self.spare_layout);
        layout.clear();
        let mut splits = self.splits.iter().peekable();
        for position in 0..function.layout.len() {
            let from = function.layout[position];
            layout.push(from);
            while let Some(split) = splits.next_if(|split| split.from == from) {
                layout.push(self.split_edge(function, environment, split));
            }
        }
        // Searching a long list of predecessors once for each split would be quadratic.
        for &block in &layout {
            function.block_mut(block).predecessors.clear();
        }
        for &from in &layout {
            for index in 0..function.block(from).successors.len() {
                let to = function.block(from).successors[index];
                function.block_mut(to).predecessors.push(from);
            }
        }
        self.spare_layout = std::mem::replace(&mut function.layout, layout);
    }

    fn split_edge(
        &self,
        function: &mut Function,
        environment: &Environment,
        &Split { from, to, steps }: &Split,
    ) -> BlockId {
        let block = function.add_block();
        let mut location = Location(0);
        let first_terminator = function.first_terminator(from, environment.machine);
        for index in first_terminator..function.block(from).insts.len() {
            let terminator = function.block(from).insts[index];
            location = function.insts[terminator].location;
            let operands = function.operands_mut(terminator).iter_mut();
            operands
                .filter(|each| **each == Operand::from(to))
                .for_each(|each| *each = block.into());
        }
        let successors = function.block_mut(from).successors.iter_mut();
        successors.filter(|each| **each == to).for_each(|each| *each = block);

        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        self.write_steps(function, environment, steps, &mut insts);
        insts.push(environment.target.jump(function, location, to));
        function.block_mut(block).insts = insts;
        function.block_mut(block).successors.push(to);
        block
    }
}
