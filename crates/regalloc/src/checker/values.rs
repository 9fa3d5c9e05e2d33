//! The values of the original function and where they are live.
//!
//! A copy makes no new value: it names the low bytes of an old one.

use std::collections::HashMap;

use lanewright_mir::opcode::{COPY, IMPLICIT_DEF, PHI};
use lanewright_mir::{BlockId, Function, InstId, RegisterFile, VirtReg};
use lanewright_support::IdVec;

use super::state::{Bytes, width};

/// The low `bytes` of `root`, which is `NONE` if any bits will do.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) root: VirtReg,
    pub(super) bytes: Bytes,
}

pub(super) struct Values {
    pub(super) parts: IdVec<VirtReg, Part>,
    /// The roots that are live into each block, in ascending order.
    pub(super) live_in: IdVec<BlockId, Vec<VirtReg>>,
    /// For each edge, its phis with their operands.
    pub(super) phis: HashMap<(BlockId, BlockId), Vec<(Part, Part)>>,
}

/// The result and the source of a copy between virtual registers or a phi with one operand.
pub(super) fn as_copy(function: &Function, inst: InstId) -> Option<(VirtReg, VirtReg)> {
    match (function.insts[inst].opcode, function.operands_of(inst)) {
        (COPY, &[to, from]) | (PHI, &[to, from, _]) => to.as_def().zip(from.as_use()),
        _ => None,
    }
}

impl Values {
    pub(super) fn new(function: &Function, file: &RegisterFile) -> Self {
        let parts = function.registers.iter().map(|(root, info)| {
            let class = file.classes.get(usize::from(info.class.0));
            Part { root, bytes: class.map_or(0, width) }
        });
        let mut values =
            Self { parts: parts.collect(), live_in: IdVec::default(), phis: HashMap::new() };
        values.resolve_copies(function);
        values.find_live_ranges(function);
        values
    }

    fn resolve_copies(&mut self, function: &Function) {
        let mut sources: IdVec<VirtReg, VirtReg> = IdVec::default();
        sources.reset(function.registers.len(), VirtReg::NONE);
        for &inst in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
            if let Some((result, source)) = as_copy(function, inst) {
                sources[result] = source;
            } else if function.insts[inst].opcode == IMPLICIT_DEF {
                self.parts[function.operands_of(inst)[0].virt()].root = VirtReg::NONE;
            }
        }
        let mut chain = Vec::new();
        for mut register in function.registers.ids() {
            while let Some(source) = std::mem::replace(&mut sources[register], VirtReg::NONE).some()
            {
                chain.push((register, source));
                register = source;
            }
            while let Some((result, source)) = chain.pop() {
                let bytes = self.parts[result].bytes.min(self.parts[source].bytes);
                self.parts[result] = Part { root: self.parts[source].root, bytes };
            }
        }
    }

    fn find_live_ranges(&mut self, function: &Function) {
        let mut homes: IdVec<VirtReg, BlockId> = IdVec::default();
        homes.reset(function.registers.len(), BlockId::NONE);
        let mut uses = Vec::new();
        for &block in &function.layout {
            for &inst in &function.block(block).insts {
                let operands = function.operands_of(inst);
                operands.iter().filter_map(|each| each.as_def()).for_each(|def| homes[def] = block);
                if function.insts[inst].opcode != PHI || as_copy(function, inst).is_some() {
                    let read = operands.iter().filter_map(|operand| operand.as_use());
                    uses.extend(read.map(|register| (self.parts[register].root, block)));
                    continue;
                }
                for pair in operands[1..].chunks(2) {
                    let (input, from) = (self.parts[pair[0].virt()], pair[1].block());
                    uses.push((input.root, from));
                    let result = self.parts[operands[0].virt()];
                    self.phis.entry((from, block)).or_default().push((result, input));
                }
            }
        }
        uses.retain(|&(root, _)| root != VirtReg::NONE);
        uses.sort_unstable();
        self.live_in.reset(function.block_count(), Vec::new());
        let mut search = Vec::new();
        for (root, block) in uses {
            search.push(block);
            while let Some(block) = search.pop() {
                if block != homes[root] && self.live_in[block].last() != Some(&root) {
                    self.live_in[block].push(root);
                    search.extend_from_slice(&function.block(block).predecessors);
                }
            }
        }
    }
}
