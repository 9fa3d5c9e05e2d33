//! Inserts `vzeroupper` where control leaves a function that has used wide vectors.
//!
//! Legacy SSE code is slow while the upper half of any of the first sixteen registers is in use.

use lanewright_mir::{CallingConv, Effects, Function, InstId, OperandKind, RegClass};

use crate::operands::{register_number, vector_bits};
use crate::{MACHINE, class, feature, inst};

pub(crate) fn clear(function: &mut Function) {
    if !function.features.has(feature::AVX) {
        return;
    }
    let mut insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    if !insts.any(|&id| dirties(function, id)) {
        return;
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in (0..function.block(block).insts.len()).rev() {
            let id = function.block(block).insts[index];
            if wants_them_clear(function, id) {
                let location = function.insts[id].location;
                let clear = function.add_target_inst(&MACHINE, inst::VZEROUPPER, location, &[]);
                function.block_mut(block).insts.insert(index, clear);
            }
        }
    }
}

/// Whether the instruction leaves a value in an upper half. Arguments and results count.
fn dirties(function: &Function, id: InstId) -> bool {
    let row = MACHINE.info(function.insts[id].opcode).map_or(&[][..], |i| MACHINE.operands_of(i));
    let is_wide = |class: RegClass| matches!(class, class::VR256 | class::VR256X | class::VR512);
    function.operands_of(id).iter().enumerate().any(|(position, &operand)| {
        operand.is_def()
            && operand.as_phys().is_some_and(|register| {
                let named = vector_bits(register) > 128;
                row.get(position).map_or(named, |info| is_wide(info.class))
                    && register_number(operand) < 16
            })
    })
}

fn wants_them_clear(function: &Function, id: InstId) -> bool {
    let (effects, operands) =
        (MACHINE.effects(function.insts[id].opcode), function.operands_of(id));
    let registers = &MACHINE.registers;
    let may_destroy = if effects.contains(Effects::RETURN) {
        !matches!(function.convention, CallingConv::PreserveAll | CallingConv::Cold)
    } else {
        let vectors = registers.class(class::VR128).units;
        let mut clobbers = operands.iter().filter(|each| each.kind == OperandKind::Clobbers);
        effects.contains(Effects::CALL)
            && clobbers.any(|set| registers.unit_set(set.unit_set()).covers(vectors))
    };
    may_destroy && operands.iter().filter_map(|each| each.as_phys()).all(|r| vector_bits(r) <= 128)
}
