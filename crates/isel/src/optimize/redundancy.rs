//! Computes a value once: out of the loops that do not change it, and not again where it is known.
//!
//! Optimised IR has neither kind of waste, but lowering `getelementptr` brings both back.

use lanewright_mir::flow::{Analyses, Dominators, Loops};
use lanewright_mir::opcode::*;
use lanewright_mir::{BlockId, Function, InstId, Operand, Type, VirtReg};
use lanewright_support::IdVec;
use rustc_hash::FxHashMap;

use super::{is_pure, may_move};
use crate::Context;
use crate::renames::Renames;

/// How much rarer the block before a loop must be than the instruction that moves there.
const LEAST_GAIN: f32 = 1.5;

/// An operand, with equal constants made equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Input {
    Written(Operand),
    Number(i64),
    Address(Operand, Operand),
}

type Key = (Opcode, Type, [Input; 3]);

fn key_of(function: &Function, inst: InstId) -> Option<Key> {
    let (opcode, [result, uses @ ..]) = (function.insts[inst].opcode, function.operands_of(inst))
    else {
        return None;
    };
    let mut inputs = [Input::Written(Operand::NONE); 3];
    for (input, &operand) in inputs.get_mut(..uses.len())?.iter_mut().zip(uses) {
        let floating = operand.as_virt().filter(|&it| function.registers[it].floats);
        *input = match floating.map(|it| function.definition(it)) {
            // The type of a cast's operand matters, and the combiner has folded those of numbers.
            Some((G_CONSTANT, &[_, number])) if uses.len() > 1 => {
                Input::Number(function.imm_value(number))
            }
            Some((G_FRAME_INDEX, &[_, slot, offset])) => Input::Address(slot, offset),
            _ => Input::Written(operand),
        };
    }
    Some((opcode, function.type_of(result.virt()), inputs))
}

struct Pass<'a> {
    loops: &'a Loops,
    dominators: Dominators,
    homes: IdVec<VirtReg, BlockId>,
    /// The latest value of each expression, and whether it was moved.
    known: FxHashMap<Key, (InstId, bool)>,
    renames: Renames,
}

#[inline(never)]
pub fn remove_redundancy(function: &mut Function, context: Context, analyses: &mut Analyses) {
    let (loops, dominators) = (analyses.loops(function), Dominators::new(function));
    let mut pass = Pass {
        loops,
        dominators,
        homes: IdVec::default(),
        known: FxHashMap::default(),
        renames: Renames::default(),
    };
    pass.homes.reset(function.registers.len(), BlockId::NONE);
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        insts.retain(|&inst| pass.stays(function, context, block, inst));
        function.block_mut(block).insts = insts;
    }
    pass.renames.finish(function, context);
}

impl Pass<'_> {
    fn stays(
        &mut self,
        function: &mut Function,
        context: Context,
        block: BlockId,
        inst: InstId,
    ) -> bool {
        self.renames.apply(function, inst);
        let (opcode, flags) = (function.insts[inst].opcode, function.insts[inst].flags);
        let is_candidate =
            is_pure(&function.insts[inst]) && !matches!(opcode, G_FREEZE | G_ICMP | G_FCMP);
        let home = if is_candidate { self.earliest(function, block, inst) } else { block };
        let home = if home != block && may_move(function, context, inst) { home } else { block };
        let results = function.operands_of(inst).iter().filter_map(|operand| operand.as_def());
        results.for_each(|result| self.homes[result] = home);
        if let Some(key) = is_candidate.then(|| key_of(function, inst)).flatten() {
            let known = self.known.entry(key).or_insert((inst, home != block));
            let [old, new] = [known.0, inst].map(|it| function.operands_of(it)[0].virt());
            // Keeping a cheap value for long costs more than computing it again.
            let is_worth = known.1
                || matches!(opcode, G_MUL | G_SDIV | G_UDIV | G_SREM | G_UREM | G_UMULH | G_SMULH)
                || function.type_of(new).is_float();
            if old != new
                && (self.homes[old] == home
                    || is_worth && self.dominators.dominates(self.homes[old], home))
            {
                function.insts[known.0].flags &= flags;
                self.renames.insert(new, old);
                return false;
            }
            *known = (inst, home != block);
        }
        if home != block {
            let end = function.first_terminator(home, context.machine);
            function.block_mut(home).insts.insert(end, inst);
        }
        home == block
    }

    /// The block before the outermost loop that `inst` may leave with profit, or else its own.
    fn earliest(&self, function: &Function, block: BlockId, inst: InstId) -> BlockId {
        let (mut home, mut head) = (block, self.loops.blocks[block].head);
        if head == BlockId::NONE
            || matches!(function.insts[inst].opcode, G_SDIV | G_UDIV | G_SREM | G_UREM | G_FREM)
        {
            return block;
        }
        while let Some(before) = head.some().and_then(|head| self.dominators.immediate(head)) {
            let is_ready = |value: VirtReg| {
                let info = &function.registers[value];
                info.floats
                    || self.dominators.dominates(self.homes[value], before)
                        && function.insts[info.def].opcode != G_INVOKE
            };
            if !self.dominators.dominates(before, home)
                || self.loops.frequency(before) * LEAST_GAIN > self.loops.frequency(home)
                || !function.operands_of(inst).iter().filter_map(|it| it.as_use()).all(is_ready)
            {
                break;
            }
            (home, head) = (before, self.loops.blocks[before].head);
        }
        home
    }
}
