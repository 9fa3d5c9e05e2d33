//! Addressing modes, and how each kind of symbol is reached.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{
    FunctionFlags, InstId, Modifier, Module, Operand, RelocationModel, Symbol, SymbolTarget,
    TlsModel, Type, VirtReg,
};

use super::compute;
use super::extension::constant_shift;
use crate::operands::Mode;
use crate::{inst, modifier, reg, unit_set};

pub(super) type Address = [Operand; 3];

/// `movw` and `movt` keep their addends in sixteen bits.
const MAX_SYMBOL_OFFSET: u64 = (1 << 15) - 32;

/// The address of the load or store `access`.
#[inline]
pub(super) fn address(s: &mut Selector, access: InstId, pointer: VirtReg) -> Option<Address> {
    let ty = s.b.function.insts[access].memory.ty;
    let mode = match ty {
        _ if ty.is_float() || ty.is_vector() => Mode::Float,
        Type::I16 => Mode::Short,
        _ => Mode::Word,
    };
    Some(address_in(s, mode, pointer))
}

pub(super) fn address_in(s: &mut Selector, mode: Mode, pointer: VirtReg) -> Address {
    let (mut base, mut offset) = (pointer, 0);
    // Each step is optional, and a bound keeps a long chain of additions linear.
    for _ in 0..3 {
        let Some(inst) = s.nearby_definition(base) else { break };
        match (s.opcode(inst), s.b.function.operands_of(inst)) {
            (G_FRAME_INDEX, &[_, slot, start]) => {
                return [
                    slot,
                    Operand::imm(start.small_imm().wrapping_add(offset as i32)),
                    Operand::NONE,
                ];
            }
            (G_PTR_ADD, _) if s.is_stepped(base) => break,
            (G_PTR_ADD, &[_, pointer, added]) => match s.b.uniform_value(added.virt()) {
                Some(added) if mode.holds(added + offset) => {
                    (base, offset) = (pointer.virt(), added + offset)
                }
                None if offset == 0 && mode != Mode::Float => {
                    let shift = s.nearby_definition(added.virt()).filter(|_| mode == Mode::Word);
                    let [index, shift] = shift
                        .and_then(|inst| constant_shift(s, inst))
                        .unwrap_or([added, Operand::imm(0)]);
                    return [pointer, shift, index];
                }
                _ => break,
            },
            _ => break,
        }
    }
    [base.into(), Operand::imm(offset as i32), Operand::NONE]
}

pub(super) fn slot_address(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::SLOT_ADDRESS, &[0, 1, 2].map(|position| s.operand(root, position)));
    true
}

/// The operands of a row that loads the word which `modifier` makes of `symbol`.
fn literal(s: &mut Selector, symbol: Symbol, modifier: Modifier) -> [Operand; 2] {
    [s.b.function.add_symbol(Symbol { modifier, ..symbol }).into(), Operand::imm(0)]
}

/// `movw` and `movt` reach all of memory, so even a large variable can do without the GOT.
fn is_near(module: &Module, target: SymbolTarget) -> bool {
    module.is_local_and_present(target) || !module.may_have_got_entry(target)
}

pub(super) fn symbol_address(s: &mut Selector, root: InstId) -> bool {
    let (result, written, module) = (s.operand(root, 0), s.operand(root, 1), s.b.context.module);
    let symbol = s.b.function.symbols[written.symbol()];
    let is_small = symbol.offset.unsigned_abs() < MAX_SYMBOL_OFFSET;
    if is_small && module.relocation_model == RelocationModel::Static {
        s.emit(inst::ADDRESS, &[result, written]);
    } else if is_small && is_near(module, symbol.target) {
        s.emit(inst::NEAR_ADDRESS, &[result, written]);
    } else if symbol.offset == 0 {
        let [entry, distance] = literal(s, symbol, modifier::GOT_PREL);
        s.emit(inst::LITERAL_ENTRY, &[result, entry, distance]);
    } else {
        s.add_offset_to_symbol(result, symbol);
    }
    true
}

/// A local-dynamic variable is found like a general-dynamic one.
pub(super) fn thread_local_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.b.function.symbols[s.operand(root, 1).symbol()]);
    let SymbolTarget::Global(global) = symbol.target else { return false };
    let (row, modifier) = match s.b.context.module.globals[global].tls {
        Some(TlsModel::LocalExec) => (inst::LITERAL_VALUE, modifier::TPOFF),
        Some(TlsModel::InitialExec) => (inst::LITERAL_ENTRY, modifier::GOTTPOFF),
        Some(TlsModel::GeneralDynamic | TlsModel::LocalDynamic) => {
            (inst::LITERAL_ADDRESS, modifier::TLSGD)
        }
        None => return false,
    };
    let uses = literal(s, symbol, modifier);
    let found = compute(s, row, uses);
    if modifier == modifier::TLSGD {
        s.b.function.flags |= FunctionFlags::CALLS;
        let routine = s.b.function.external("__tls_get_addr");
        let (routine, clobbers) =
            (s.b.function.add_symbol(routine).into(), Operand::clobbers(unit_set::CLOBBERED_C));
        s.emit(inst::BL, &[routine, clobbers, result.pinned_to(reg::R0), found.pinned_to(reg::R0)]);
    } else {
        let thread = compute(s, inst::THREAD_POINTER, []);
        s.emit(inst::ADD, &[result, thread, found, Operand::imm(0)]);
    }
    true
}
