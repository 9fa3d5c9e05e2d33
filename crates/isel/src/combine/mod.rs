//! The combiner: one forward sweep that replaces generic instructions by cheaper ones.
//!
//! A replaced instruction is dropped at once. What it alone used is left for the selector, which
//! drops dead code anyway.

mod divide;
mod fold;
mod known;
mod rules;
mod vector;

pub(crate) use fold::fold;

use lanewright_mir::opcode::*;
use lanewright_mir::{Function, Inst, InstFlags, InstId};

use crate::builder::Step;
use crate::renames::Renames;
use crate::{Builder, Context, Op};

#[derive(Default)]
pub struct Combiner {
    renames: Renames,
    steps: Vec<Step>,
    spare: Vec<InstId>,
}

impl Combiner {
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, context: Context) {
        let mut b = Builder::new(function, context, &mut self.steps);
        for position in 0..b.function.layout.len() {
            let block = b.function.layout[position];
            let mut insts = std::mem::take(&mut b.function.block_mut(block).insts);
            // `spare` is only filled from the first replacement on.
            let mut changed = false;
            // The translator numbers instructions in order, so an id tells what came first.
            let mut unchanged_since = insts[0];
            for (index, &inst) in insts.iter().enumerate() {
                self.renames.apply(b.function, inst);
                let Inst { opcode, memory, .. } = b.function.insts[inst];
                let is_candidate =
                    opcode.is_lanewise() || opcode.rearranges() || opcode.is_masked_access();
                if !opcode.is_lanewise()
                    && (opcode != G_LOAD || !memory.is_plain())
                    && !opcode.rearranges()
                {
                    unchanged_since = inst;
                }
                if is_candidate && combine(&mut b, &mut self.renames, inst, unchanged_since) {
                    if !std::mem::replace(&mut changed, true) {
                        self.spare.clear();
                        self.spare.extend_from_slice(&insts[..index]);
                    }
                    self.spare.extend(b.steps.drain(..).map(Step::inst));
                } else if changed {
                    self.spare.push(inst);
                }
            }
            if changed {
                std::mem::swap(&mut insts, &mut self.spare);
            }
            b.function.block_mut(block).insts = insts;
        }
        self.renames.finish(function);
    }
}

/// Says whether the builder's steps replace `inst`.
#[inline]
fn combine(b: &mut Builder, renames: &mut Renames, inst: InstId, unchanged_since: InstId) -> bool {
    let opcode = b.function.insts[inst].opcode;
    rules::put_constant_last(b.function, inst);
    if !may_combine(b.function, opcode, inst) {
        return false;
    }
    let op = Op::read(b.function, inst);
    (b.location, b.flags) = (b.function.insts[inst].location, InstFlags::empty());
    let Some(results) = fold(b, &op).or_else(|| rules::rewrite(b, &op, unchanged_since)) else {
        return false;
    };
    for (&old, new) in op.outputs.iter().zip(results) {
        renames.insert(old, new);
    }
    true
}

/// A quick look that lets most instructions pass without being copied out.
#[inline]
fn may_combine(function: &Function, opcode: Opcode, inst: InstId) -> bool {
    let operands = function.operands_of(inst);
    let floats = |position: usize| function.registers[operands[position].virt()].floats;
    let is_cast = |position: usize| {
        matches!(function.definition(operands[position].virt()).0, G_ZEXT | G_SEXT)
    };
    let constant = |position: usize| function.constant_value(operands[position].virt());
    match opcode {
        G_TRUNC | G_ZEXT | G_SEXT => {
            floats(1) || is_cast(1) || function.type_of(operands[0].virt()).is_vector()
        }
        G_ICMP => floats(2) || floats(3) && is_cast(2),
        G_ADD | G_SUB | G_AND | G_OR | G_SHL | G_LSHR | G_ASHR | G_PTR_ADD => {
            floats(2) && (floats(1) || matches!(constant(2), None | Some(0)))
        }
        _ => true,
    }
}
