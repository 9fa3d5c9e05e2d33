//! Moves values between registers and the x87 stack, which only memory connects.
//!
//! An `x86_fp80` lives in the low ten bytes of a vector register, so the allocator needs to know
//! nothing about the stack. Every use of it is over within one generic instruction.

use lanewright_isel::Builder;
use lanewright_mir::{Opcode, Operand, SlotId, SlotKind, Type, VirtReg};
use lanewright_support::{Align, ByteSize};

use crate::inst::*;

pub(crate) fn new_slot(b: &mut Builder) -> SlotId {
    b.function.frame.add(SlotKind::Local, ByteSize::of(16), Align::covering(16))
}

/// Appends an instruction whose operands are `before`, a place in `slot`, and `after`.
fn with_slot(
    b: &mut Builder,
    opcode: Opcode,
    before: &[Operand],
    (slot, offset): (SlotId, i32),
    after: &[Operand],
) {
    let address = [slot.into(), Operand::NONE, Operand::imm(1), Operand::imm(offset)];
    b.emit_target(opcode, &[before, &address, after].concat());
}

/// Pushes a float or a signed integer.
pub(crate) fn push(b: &mut Builder, slot: SlotId, value: VirtReg) {
    let (store, load) = match b.type_of(value) {
        Type::I32 => (MOV32MR, FILD32M),
        Type::I64 => (MOV64MR, FILD64M),
        Type::F32 => (MOVSSMR, FLD32M),
        Type::F64 => (MOVSDMR, FLD64M),
        _ => (MOVAPSMR, FLD80M),
    };
    with_slot(b, store, &[], (slot, 0), &[value.into()]);
    with_slot(b, load, &[], (slot, 0), &[]);
}

/// Pops the top as a float, or truncated to an `i64`.
pub(crate) fn pop(b: &mut Builder, slot: SlotId, ty: Type) -> VirtReg {
    let (store, load) = match ty {
        Type::I64 => (FISTP64M, MOV64RM),
        Type::F32 => (FSTP32M, MOVSSRM),
        Type::F64 => (FSTP64M, MOVSDRM),
        _ => (FSTP80M, MOVAPSRM),
    };
    if ty == Type::I64 {
        let saved = control_word(b, slot);
        let truncating = b.value(OR32RI, Type::I32, [saved.into(), Operand::imm(0xc00)]);
        with_slot(b, MOV16MR, &[], (slot, 10), &[truncating.into()]);
        with_slot(b, FLDCW, &[], (slot, 10), &[]);
    }
    with_slot(b, store, &[], (slot, 0), &[]);
    if ty == Type::I64 {
        with_slot(b, FLDCW, &[], (slot, 8), &[]);
    }
    let result = b.register(ty);
    with_slot(b, load, &[result.into()], (slot, 0), &[]);
    result
}

/// Reads the control word, and leaves it in the second half of `slot`. Its bits 10 and 11 are the
/// rounding mode.
pub(crate) fn control_word(b: &mut Builder, slot: SlotId) -> VirtReg {
    let word = b.register(Type::I32);
    with_slot(b, FNSTCW, &[], (slot, 8), &[]);
    with_slot(b, MOVZX32RM16, &[word.into()], (slot, 8), &[]);
    word
}

/// Changes a control register, which instructions only store to memory and load from it.
pub(crate) fn change_state(
    b: &mut Builder,
    slot: SlotId,
    [store, load]: [Opcode; 2],
    change: impl FnOnce(&mut Builder, VirtReg) -> VirtReg,
) {
    let old = b.register(Type::I32);
    with_slot(b, store, &[], (slot, 0), &[]);
    with_slot(b, MOV32RM, &[old.into()], (slot, 0), &[]);
    let new = change(b, old);
    with_slot(b, MOV32MR, &[], (slot, 0), &[new.into()]);
    with_slot(b, load, &[], (slot, 0), &[]);
}
