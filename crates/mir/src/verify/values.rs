//! SSA form: one definition for each register, which dominates its uses and precedes them.

use super::{Complaint, Result, Verifier, require};
use crate::flow::Dominators;
use crate::opcode::{
    G_BUILD_VECTOR, G_CONSTANT, G_FCONSTANT, G_FRAME_INDEX, G_GLOBAL_VALUE, G_IMPLICIT_DEF,
    G_SPLAT_VECTOR,
};
use crate::{BlockId, Effects, InstId, VirtReg};

impl Verifier<'_> {
    pub(super) fn check_values(&self, insts: &[InstId]) -> Result {
        let function = self.function;
        let mut defined = vec![false; function.registers.len()];
        for &inst in insts {
            for register in function.operands_of(inst).iter().filter_map(|each| each.as_def()) {
                let info = function.registers[register];
                let is_first = !std::mem::replace(&mut defined[register.index()], true);
                let check = || {
                    require(
                        is_first && info.def == inst,
                        "is not the one definition of its result",
                    )?;
                    let floats = self.places[inst].is_none();
                    require(info.floats == floats, "has a result that is wrong about floating")
                };
                self.at_inst(inst, check())?;
            }
        }
        let dominators = Dominators::new(function);
        for &inst in insts {
            let uses = function.operands_of(inst).iter().filter_map(|operand| operand.as_use());
            let all_defined = uses.clone().all(|register| defined[register.index()]);
            self.at_inst(inst, require(all_defined, "uses a register that nothing defines"))?;
            let outcome = match self.places[inst] {
                Some(place) => self.check_uses(inst, place, &dominators),
                None => self.check_floating(inst),
            };
            self.at_inst(inst, outcome)?;
        }
        Ok(())
    }

    /// Only vectors use other floating values, and those are scalars, so there is no cycle.
    fn check_floating(&self, inst: InstId) -> Complaint {
        let can_float = matches!(
            self.function.insts[inst].opcode,
            G_CONSTANT
                | G_FCONSTANT
                | G_IMPLICIT_DEF
                | G_FRAME_INDEX
                | G_GLOBAL_VALUE
                | G_BUILD_VECTOR
                | G_SPLAT_VECTOR
        );
        require(can_float, "cannot float")?;
        let mut uses = self.function.operands_of(inst).iter().filter_map(|each| each.as_use());
        require(
            uses.all(|each| self.function.registers[each].floats),
            "floats, but an operand does not",
        )
    }

    fn check_uses(
        &self,
        inst: InstId,
        (block, index): (BlockId, u32),
        dominators: &Dominators,
    ) -> Complaint {
        let operands = self.function.operands_of(inst);
        for (position, operand) in operands.iter().enumerate() {
            let Some(register) = operand.as_use() else { continue };
            let Some((home, defined_at)) = self.places[self.function.registers[register].def]
            else {
                continue;
            };
            let first_seen = self.first_block_with(register, home)?;
            let dominated = if self.is_phi(inst) {
                let from = operands[position + 1].block();
                dominators.dominates(first_seen, from) || (from, block) == (home, first_seen)
            } else {
                let is_later = (self.positions[home], defined_at) < (self.positions[block], index);
                require(is_later, "comes before the definition of an operand")?;
                dominators.dominates(first_seen, block)
            };
            require(dominated, "has an operand whose definition does not dominate it")?;
        }
        Ok(())
    }

    /// A terminator defines its results on the edge to its first successor.
    fn first_block_with(&self, register: VirtReg, home: BlockId) -> Complaint<BlockId> {
        if !self.effects(self.function.registers[register].def).contains(Effects::TERMINATOR) {
            return Ok(home);
        }
        let next = self.function.block(home).successors.first().copied();
        let own = next.filter(|&next| self.function.block(next).predecessors.len() == 1);
        own.ok_or("uses the result of a terminator that has no edge of its own".into())
    }
}
