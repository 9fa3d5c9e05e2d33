//! Terminators and phis.

use lanewright_ir::{Inst, InstKind, Value};
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand};
use lanewright_support::Span;
use smallvec::smallvec;

use super::aggregates::Leaves;
use super::{Translation, start_of};
use crate::Result;
use crate::builder::{Operands, insert_before_terminator};

impl Translation<'_, '_> {
    pub(super) fn terminator(&mut self, inst: &Inst) -> Result<()> {
        let body = self.ir.body;
        match inst.kind {
            InstKind::Br(target) => self.b.jump(start_of(target)),
            InstKind::CondBr { condition, if_true, if_false } => {
                let condition = self.value(condition)?;
                self.b.branch_if(condition, start_of(if_true), start_of(if_false));
                if let Some(weights) = body.branch_weights(self.block, 2) {
                    self.b.weigh(weights.iter().copied());
                }
            }
            InstKind::Ret(value) => self.return_value(value)?,
            InstKind::Switch { value, default, cases } => {
                self.switch(value, default, self.ir.edges(cases))?
            }
            InstKind::IndirectBr { address, targets } if targets.len > 0 => {
                let mut operands: Operands = smallvec![self.value(address)?.into()];
                for &target in targets.of(&body.targets) {
                    self.b.function.block_mut(start_of(target)).label = Some(target.0);
                    operands.push(start_of(target).into());
                }
                self.b.emit(G_BRINDIRECT, &operands);
            }
            InstKind::IndirectBr { .. } | InstKind::Unreachable => {
                self.b.emit(UNREACHABLE, &[]);
            }
            InstKind::CallBr { call, default, indirect } => {
                self.inline_assembly(inst, &body.calls[call], indirect.of(&body.targets))?;
                self.b.jump(start_of(default));
            }
            InstKind::Invoke { call, normal, unwind } => {
                self.invoke(inst, &body.calls[call], normal, unwind)?
            }
            InstKind::Resume(value) => self.resume(value)?,
            _ => unreachable!("{} is no terminator", inst.kind.name()),
        }
        Ok(())
    }

    /// Defines the phi's result. Its operands wait until all blocks and edges exist.
    pub(super) fn phi(&mut self, inst: &Inst, incoming: Span) -> Result<()> {
        let ty = self.ir.body.result_type(inst);
        self.tables.phis.push((
            start_of(self.block),
            self.b.function.insts.next_id(),
            ty,
            incoming,
        ));
        let leaves = self.shape(ty)?.into_iter().map(|(leaf, _)| self.b.value(G_PHI, leaf, []));
        let leaves: Leaves = leaves.collect();
        self.define(inst.result, &leaves);
        Ok(())
    }

    pub(super) fn complete_phis(&mut self) -> Result<()> {
        if !self.tables.phis.is_empty() {
            self.tables.incoming.grow(self.ir.body.blocks.len(), Value::body_constant(0));
        }
        for index in 0..self.tables.phis.len() {
            let (block, first, ty, incoming) = self.tables.phis[index];
            for edge in self.ir.edges(incoming) {
                self.tables.incoming[edge.block] = edge.value;
            }
            // The phis of one aggregate are consecutive, and so are their new operand lists.
            let count = if self.ir.types().has_leaves(ty) { self.shape(ty)?.len() } else { 1 };
            let predecessors = self.b.function.block(block).predecessors.len();
            let (start, length) = (self.b.function.operands.len(), 1 + 2 * predecessors);
            self.b.function.operands.resize(start + count * length, Operand::NONE);
            for leaf in 0..count {
                let (function, phi) = (&mut *self.b.function, InstId(first.0 + leaf as u32));
                function.operands[start + leaf * length] = function.operands_of(phi)[0];
                function.insts[phi].operands =
                    Span { start: (start + leaf * length) as u32, len: length as u32 };
            }
            for position in 0..predecessors {
                let from = self.b.function.block(block).predecessors[position];
                let leaves = self.leaves(self.tables.incoming[self.tables.origins[from]])?;
                if !self.b.steps.is_empty() {
                    insert_before_terminator(&mut self.b, from);
                }
                for (leaf, value) in leaves.into_iter().enumerate() {
                    let pair = start + leaf * length + 1 + 2 * position;
                    self.b.function.operands[pair..pair + 2]
                        .copy_from_slice(&[value.into(), from.into()]);
                }
            }
        }
        Ok(())
    }
}
