//! Edits that keep what a function does, and remove what other edits leave behind.

use super::program::{Block, Exit, Function, Op, Operand, ValueId};

impl Function {
    pub fn replace(&mut self, old: ValueId, new: &Operand) {
        for block in &mut self.blocks {
            block.insts.retain(|inst| inst.id != old);
            let operands = block.insts.iter_mut().flat_map(|inst| &mut inst.operands);
            for operand in operands.chain(&mut block.operand) {
                if *operand == Operand::Value(old) {
                    *operand = new.clone();
                }
            }
        }
    }

    /// Empties the blocks that nothing reaches, and drops the inputs of phis that have no edge.
    pub fn prune(&mut self) {
        for (block, is_reached) in self.reachable().into_iter().enumerate() {
            if !is_reached {
                self.blocks[block] = Block::default();
            }
        }
        let edges: Vec<Vec<_>> = self.blocks.iter().map(|it| it.successors().collect()).collect();
        for (id, block) in self.blocks.iter_mut().enumerate() {
            for inst in &mut block.insts {
                if let Op::Phi(sources) = &mut inst.op {
                    let inputs = sources.drain(..).zip(inst.operands.drain(..));
                    (*sources, inst.operands) =
                        inputs.filter(|&(from, _)| edges[from].contains(&id)).unzip();
                }
            }
        }
    }

    pub fn drop_trivial_phis(&mut self) {
        loop {
            let phis = self.insts().filter(|inst| matches!(inst.op, Op::Phi(_)));
            let trivial = { phis }.find_map(|phi| {
                let mut others = phi.operands.iter().filter(|it| **it != Operand::Value(phi.id));
                let only = others.next().filter(|&first| others.all(|it| it == first))?;
                Some((phi.id, only.clone()))
            });
            let Some((phi, only)) = trivial else { return };
            self.replace(phi, &only);
        }
    }

    pub fn drop_dead_code(&mut self) {
        let mut operands = vec![&[][..]; self.types.len()];
        self.insts().for_each(|inst| operands[inst.id] = &inst.operands);
        let id = |it: &Operand| if let Operand::Value(id) = it { Some(*id) } else { None };
        let effects = self.insts().filter(|inst| inst.op.has_effect()).map(|inst| inst.id);
        let exits = self.blocks.iter().filter_map(|block| id(block.operand.as_ref()?));
        let mut pending: Vec<_> = effects.chain(exits).collect();
        let mut is_live = vec![false; self.types.len()];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut is_live[value], true) {
                pending.extend(operands[value].iter().filter_map(id));
            }
        }
        self.blocks.iter_mut().for_each(|block| block.insts.retain(|inst| is_live[inst.id]));
    }

    /// Joins each block to the one that alone jumps to it. Trivial phis must be gone.
    pub fn join_blocks(&mut self) {
        for id in 0..self.blocks.len() {
            while let Block { exit: Exit::Jump, targets, .. } = &self.blocks[id]
                && let next = targets[0]
                && self.blocks[id].pad().is_none()
                && self.blocks.iter().flat_map(Block::successors).filter(|&it| it == next).count()
                    == 1
            {
                let mut joined = std::mem::take(&mut self.blocks[next]);
                joined.insts.splice(..0, self.blocks[id].insts.drain(..));
                self.blocks[id] = joined;
                for inst in self.blocks.iter_mut().flat_map(|block| &mut block.insts) {
                    if let Op::Phi(sources) = &mut inst.op {
                        sources.iter_mut().filter(|it| **it == next).for_each(|it| *it = id);
                    }
                }
            }
        }
    }
}
