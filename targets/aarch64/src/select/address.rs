//! Addressing modes, and how each kind of symbol is reached in the small code model.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{
    FunctionFlags, InstId, MemAccess, Operand, Symbol, SymbolTarget, TlsModel, Type, VirtReg,
};

use super::compute;
use crate::operands::{Extend, Shift, is_offset};
use crate::{feature, inst, reg, unit_set};

pub(super) type Address = [Operand; 3];

/// A larger offset could take a symbol out of the reach of an `adrp`.
const MAX_SYMBOL_OFFSET: u64 = 1 << 20;

fn is_near(s: &Selector, symbol: Symbol) -> bool {
    s.b.context.module.is_local_and_present(symbol.target)
        && symbol.offset.unsigned_abs() < MAX_SYMBOL_OFFSET
}

/// The linker refuses a low part that is no multiple of the access's size.
fn is_aligned(s: &Selector, symbol: Symbol, memory: MemAccess) -> bool {
    let align = match symbol.target {
        SymbolTarget::Global(global) => s.b.context.module.globals[global].align,
        SymbolTarget::Constant(_, align) => align,
        _ => return false,
    };
    align.at_offset(symbol.offset).min(memory.align) >= memory.ty.natural_align()
}

/// The address of the load or store `access`.
#[inline]
pub(crate) fn address(s: &mut Selector, access: InstId, pointer: VirtReg) -> Option<Address> {
    let memory = s.b.function.insts[access].memory;
    let scale = memory.ty.natural_align().log2().into();
    let (mut base, mut offset) = (pointer, 0);
    // Each step is optional, and a bound keeps a long chain of additions linear.
    for _ in 0..3 {
        let Some(inst) = s.nearby_definition(base) else { break };
        match (s.opcode(inst), s.b.function.operands_of(inst)) {
            (G_FRAME_INDEX, &[_, slot, start]) => {
                return Some([
                    slot,
                    Operand::imm(start.small_imm() + offset as i32),
                    Operand::NONE,
                ]);
            }
            (G_GLOBAL_VALUE, &[_, symbol]) => {
                let mut symbol = s.b.function.symbols[symbol.symbol()];
                symbol.offset = symbol.offset.wrapping_add(offset);
                if !is_near(s, symbol) || !is_aligned(s, symbol, memory) {
                    break;
                }
                let symbol = s.b.function.add_symbol(symbol).into();
                return Some([compute(s, inst::ADRP, [symbol]), symbol, Operand::NONE]);
            }
            // A sum that is computed anyway is the better base: the access can then be paired, or
            // take over the addition.
            (G_PTR_ADD, _) if offset == 0 && s.is_needed(base) => break,
            (G_PTR_ADD, &[_, pointer, added]) => match s.b.uniform_value(added.virt()) {
                Some(added) if is_offset(added.wrapping_add(offset), scale) => {
                    (base, offset) = (pointer.virt(), added.wrapping_add(offset));
                }
                Some(_) if s.sole_definition(base).is_none() => break,
                _ if offset == 0 => return Some(indexed(s, pointer, added, scale)),
                _ => break,
            },
            _ => break,
        }
    }
    Some([base.into(), Operand::imm(offset as i32), Operand::NONE])
}

/// The index may be a word that is extended, and it may be multiplied by the access's size.
fn indexed(s: &Selector, base: Operand, mut index: Operand, scale: u32) -> Address {
    let (mut extend, mut count) = (Extend::NONE, 0);
    if let Some(shift) = s.nearby_definition(index.virt())
        && s.opcode(shift) == G_SHL
        && s.is_number(s.operand(shift, 2), scale.into())
    {
        (index, count) = (s.operand(shift, 1), scale);
    }
    if let Some(cast) = s.nearby_definition(index.virt())
        && let opcode @ (G_SEXT | G_ZEXT) = s.opcode(cast)
        && s.type_of(s.operand(cast, 1)) == Type::I32
    {
        (index, extend) = (s.operand(cast, 1), Extend::of(Type::I32, opcode == G_SEXT));
    }
    [base, extend.shifted(count), index]
}

pub(super) fn slot_address(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::SLOT_ADDRESS, &[0, 1, 2].map(|position| s.operand(root, position)));
    true
}

pub(super) fn symbol_address(s: &mut Selector, root: InstId) -> bool {
    let (result, written) = (s.operand(root, 0), s.operand(root, 1));
    let symbol = s.b.function.symbols[written.symbol()];
    if is_near(s, symbol) {
        s.emit(inst::ADDRESS, &[result, written]);
    } else if symbol.offset == 0 && s.b.context.module.may_have_got_entry(symbol.target) {
        s.emit(inst::GOT_ADDRESS, &[result, written]);
    } else if symbol.offset == 0 {
        let part = |offset| s.b.function.add_symbol(Symbol { offset, ..symbol }).into();
        let [highest, high, low, lowest] = [4, 8, 12, 16].map(part);
        s.emit(inst::FAR_ADDRESS, &[result, highest, high, low, lowest]);
    } else {
        s.add_offset_to_symbol(result, symbol);
    }
    true
}

/// A local-dynamic variable gets a descriptor of its own, like a general-dynamic one.
pub(super) fn thread_local_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.operand(root, 1));
    let SymbolTarget::Global(global) = s.b.function.symbols[symbol.symbol()].target else {
        return false;
    };
    let offset = match s.b.context.module.globals[global].tls {
        Some(TlsModel::LocalExec) => {
            let thread = compute(s, inst::MRS_TPIDR, []);
            s.emit(inst::TLS_LOCAL, &[result, thread, symbol]);
            return true;
        }
        Some(TlsModel::InitialExec) => compute(s, inst::TLS_INITIAL, [symbol]),
        Some(TlsModel::GeneralDynamic | TlsModel::LocalDynamic) => {
            s.b.function.flags |= FunctionFlags::CALLS;
            let clobbers = if s.has(feature::SVE) {
                unit_set::CLOBBERED_C
            } else {
                unit_set::CLOBBERED_DESCRIPTOR
            };
            let offset = s.b.register(Type::I64);
            let operands =
                [symbol, Operand::clobbers(clobbers), Operand::def(offset).pinned_to(reg::X0)];
            s.emit(inst::TLS_DESCRIPTOR, &operands);
            offset.into()
        }
        None => return false,
    };
    let thread = compute(s, inst::MRS_TPIDR, []);
    s.emit(inst::ADD_X, &[result, thread, offset, Shift::NONE]);
    true
}
