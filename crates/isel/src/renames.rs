//! Replaces one virtual register by another without use lists.
//!
//! Blocks are laid out so that a definition comes before its uses, except those in phis. A pass
//! that sweeps forward renames each instruction's uses as it gets there, and the phis at the end.

use lanewright_mir::opcode::G_PHI;
use lanewright_mir::{Function, InstId, VirtReg};
use lanewright_support::IdVec;

use crate::Context;

#[derive(Default)]
pub(crate) struct Renames {
    /// As long as the highest renamed register needs, so usually empty.
    to: IdVec<VirtReg, VirtReg>,
}

impl Renames {
    pub fn insert(&mut self, old: VirtReg, new: VirtReg) {
        self.to.grow(old.index() + 1, VirtReg::NONE);
        self.to[old] = new;
    }

    #[inline]
    pub fn resolve(&self, mut register: VirtReg) -> VirtReg {
        while let Some(new) = self.to.get(register).and_then(|new| new.some()) {
            register = new;
        }
        register
    }

    #[inline]
    pub fn apply(&self, function: &mut Function, inst: InstId) {
        if self.to.is_empty() {
            return;
        }
        for operand in function.operands_mut(inst) {
            if let Some(register) = operand.as_use() {
                *operand = operand.renamed(self.resolve(register));
            }
        }
    }

    /// Renames the operands of all phis and forgets the renames.
    pub fn finish(&mut self, function: &mut Function, context: Context) {
        if self.to.is_empty() {
            return;
        }
        if context.debug {
            let renamed = self.to.iter().filter(|(_, new)| **new != VirtReg::NONE);
            function.replacements.extend(renamed.map(|(old, _)| (old, [self.resolve(old); 2])));
        }
        for position in 0..function.layout.len() {
            let block = function.layout[position];
            for index in 0..function.block(block).insts.len() {
                let inst = function.block(block).insts[index];
                if function.insts[inst].opcode != G_PHI {
                    break;
                }
                self.apply(function, inst);
            }
        }
        self.clear();
    }

    pub fn clear(&mut self) {
        self.to.clear();
    }
}
