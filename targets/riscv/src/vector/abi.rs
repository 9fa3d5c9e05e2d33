//! The psABI's calling convention for vector registers.

use lanewright_isel::call::{Part, Place};
use lanewright_mir::opcode::ARGUMENTS;
use lanewright_mir::{CallingConv, Effects, Features, Function, Operand, PhysReg, Type};
use lanewright_support::{ElementCount, Span};

use super::setting::class_of;
use crate::{MACHINE, bank, class, reg};

/// Gives the first mask v0 and every other group the first free one among v8 to v23, and the
/// fields of a tuple consecutive ones. What does not fit is left without a place. Says whether all fit.
pub(crate) fn place_vectors(features: Features, parts: &mut [Part]) -> bool {
    let registers = &MACHINE.registers;
    let open = registers.units(reg::V8M8) | registers.units(reg::V16M8);
    let (mut free, mut all_fit) = (open | registers.units(reg::V0), true);
    let vectors =
        parts.chunk_by_mut(|_, next| next.whole.field.is_some_and(|(index, _)| index > 0));
    for fields in vectors.filter(|fields| fields[0].ty.is_vector()) {
        let class = class_of(features, fields[0].ty);
        let mask = (class == class::VR).then_some(&[reg::V0][..]);
        let mut candidates =
            mask.into_iter().chain(registers.registers_of(class).windows(fields.len()));
        let is_free = |register: &PhysReg| free.covers(registers.units(*register));
        match candidates.find(|run| run.iter().all(is_free)) {
            Some(run) if !fields[0].whole.unnamed => {
                for (field, &register) in fields.iter_mut().zip(run) {
                    field.place = Place::Register(register);
                    free &= !registers.units(register);
                }
            }
            _ => {
                fields.iter_mut().for_each(|field| field.place = Place::Special);
                all_fit = false;
            }
        }
    }
    all_fit
}

/// Whether an allocated function has an argument or a result in a vector register.
pub(crate) fn passes_vectors(function: &Function) -> bool {
    let registers = &MACHINE.registers;
    let blocks = function.layout.iter().map(|&block| &function.block(block).insts);
    let ends = blocks.flat_map(|insts| insts.first().into_iter().chain(insts.last()));
    let crossings = ends.filter(|&&id| {
        let opcode = function.insts[id].opcode;
        opcode == ARGUMENTS || MACHINE.effects(opcode).contains(Effects::RETURN)
    });
    let vectors = registers.class(class::VR).units | registers.units(reg::V0);
    crossings
        .flat_map(|&id| function.operands_of(id))
        .filter_map(|operand| operand.as_phys())
        .any(|register| registers.units(register).meets(vectors))
}

/// What a function of the vector convention keeps for its caller, with the size of each group.
const PRESERVED: [(PhysReg, u32); 4] =
    [(reg::V1, 1), (reg::V2M2, 2), (reg::V4M4, 4), (reg::V24M8, 8)];

/// Makes the preserved registers values that come in and go out again, so that the allocator saves
/// those that it needs. Calls assume that no vector register is kept.
pub(super) fn preserve_registers(function: &mut Function) {
    let Some(&entry) = function.block(function.layout[0]).insts.first() else { return };
    let is_done = function.operands_of(entry).iter().any(|operand| operand.pin() == Some(reg::V1));
    if function.convention != CallingConv::RiscvVector
        || function.insts[entry].opcode != ARGUMENTS
        || is_done
    {
        return;
    }
    let values = PRESERVED.map(|(register, size)| {
        let ty = Type::vector(ElementCount::scalable(8 * size), Type::I8);
        let value = function.add_register(ty);
        let info = &mut function.registers[value];
        (info.def, info.bank, info.class) = (entry, bank::VRB, class_of(function.features, ty));
        (value, register)
    });
    for position in 0..function.layout.len() {
        let last = function.block(function.layout[position]).insts.last().copied();
        let exit = last
            .filter(|&last| MACHINE.effects(function.insts[last].opcode).contains(Effects::RETURN));
        for id in exit.into_iter().chain((position == 0).then_some(entry)) {
            let operand = if id == entry { Operand::def } else { Operand::from };
            let start = function.operands.len();
            function.operands.extend_from_within(function.insts[id].operands.range());
            function
                .operands
                .extend(values.map(|(value, register)| operand(value).pinned_to(register)));
            function.insts[id].operands = Span::since(start, &function.operands);
        }
    }
}
