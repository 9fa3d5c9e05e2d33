//! Addresses of slots that take instructions of their own.

use lanewright_mir::{Function, Inst, InstId};

/// Calls `lower` for each instruction that has one of `addresses`: a position in the operand pool,
/// and a depth below its place unless that is zero. What it appends goes before the instruction.
pub fn lower_addresses(
    function: &mut Function,
    addresses: &[(usize, u64)],
    mut lower: impl FnMut(&mut Function, Inst, usize, u64, &mut Vec<InstId>),
) {
    let mut depths = vec![0; function.operands.len()];
    addresses.iter().for_each(|&(at, depth)| depths[at] = depth);
    for position in 0..function.layout.len() {
        let (block, mut insts) = (function.layout[position], Vec::new());
        for id in std::mem::take(&mut function.block_mut(block).insts) {
            let inst = function.insts[id];
            if let Some(at) = inst.operands.range().find(|&at| depths[at] != 0) {
                lower(function, inst, at, depths[at], &mut insts);
            }
            insts.push(id);
        }
        function.block_mut(block).insts = insts;
    }
}
