//! Phis, whose operands a forward sweep may not have met yet.
//!
//! Before the sweep, an illegal phi becomes one phi for each register of its type. Its operands
//! are split at the end of their blocks and its result is joined after the phis, by artifacts
//! that the sweep then resolves like any others.

use lanewright_mir::opcode::G_PHI;
use lanewright_mir::{BlockId, Function, InstId, Operand};
use smallvec::smallvec;

use crate::builder::{Operands, Parts, Step, insert_before_terminator};
use crate::renames::Renames;
use crate::{Builder, Result};

pub(super) fn split_illegal_phis(b: &mut Builder, renames: &mut Renames) -> Result<()> {
    for position in 0..b.function.layout.len() {
        let block = b.function.layout[position];
        let is_phi = |inst: &&InstId| b.function.insts[**inst].opcode == G_PHI;
        let phis = b.function.block(block).insts.iter().take_while(is_phi);
        if phis.clone().all(|&phi| b.context.legality.accepts(b.function, phi)) {
            continue;
        }
        let old: Vec<InstId> = phis.copied().collect();
        let (mut new, mut joins) = (Vec::new(), Vec::new());
        for &phi in &old {
            if b.context.legality.accepts(b.function, phi) {
                new.push(phi);
                continue;
            }
            let result = b.function.operands_of(phi)[0].virt();
            let parts = split_phi(b, phi, &mut new)?;
            let joined = b.join_registers(b.type_of(result), &mut parts.into_iter())?;
            renames.insert(result, joined);
            joins.extend(b.steps.drain(..).map(Step::inst));
        }
        b.function.block_mut(block).insts.splice(..old.len(), new.into_iter().chain(joins));
    }
    Ok(())
}

fn split_phi(b: &mut Builder, phi: InstId, new: &mut Vec<InstId>) -> Result<Parts> {
    let operands = Operands::from_slice(b.function.operands_of(phi));
    let (ty, count) = b.context.legality.registers(b.type_of(operands[0].virt()))?;
    let results: Parts = (0..count).map(|_| b.register(ty)).collect();
    let mut lists: Vec<Operands> =
        results.iter().map(|&part| smallvec![Operand::def(part)]).collect();
    b.location = b.function.insts[phi].location;
    for pair in operands[1..].chunks(2) {
        let parts = b.split_into_registers(pair[0].virt(), count)?;
        insert_before_terminator(b, pair[1].block());
        for (list, part) in lists.iter_mut().zip(parts) {
            list.extend([part.into(), pair[1]]);
        }
    }
    new.extend(lists.iter().map(|list| b.function.add_inst(G_PHI, b.location, list)));
    Ok(results)
}

/// Gives the edges of each block that was split, with their phis and weights, to its last part.
pub(super) fn rename_predecessors(function: &mut Function, splits: &[(BlockId, BlockId)]) {
    for &(first, last) in splits {
        function.block_mut(last).weights = std::mem::take(&mut function.block_mut(first).weights);
        for index in 0..function.block(first).successors.len() {
            function.replace_predecessor(function.block(first).successors[index], first, last);
        }
    }
}
