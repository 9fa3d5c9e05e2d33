//! Base and offset, and how each kind of symbol is reached.
//!
//! All code is position-independent, which serves the `medlow` and `medany` models alike.

use lanewright_isel::call::Abi;
use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{
    CallingConv, FunctionFlags, InstId, MemAccess, Operand, Symbol, SymbolTarget, TlsModel, VirtReg,
};

use super::compute;
use crate::operands::fits_immediate;
use crate::{RiscV, XLEN_INT, inst, modifier, reg};

pub(super) type Address = [Operand; 2];

/// A larger offset could take a symbol out of the reach of an `auipc`.
const MAX_SYMBOL_OFFSET: u64 = 1 << 24;

pub(super) fn relative(s: &mut Selector, symbol: impl Into<Symbol>) -> Address {
    [reg::T6.into(), s.b.function.add_symbol(symbol).into()]
}

/// Whether an `auipc` is certain to reach.
fn is_near(s: &Selector, symbol: Symbol) -> bool {
    s.b.context.module.is_local_and_present(symbol.target)
        && symbol.offset.unsigned_abs() < MAX_SYMBOL_OFFSET
}

#[inline]
pub(super) fn address(s: &mut Selector, _: InstId, pointer: VirtReg) -> Option<Address> {
    let (mut base, mut offset) = (pointer, 0);
    // Each step is optional, and a bound keeps a long chain of additions linear.
    for _ in 0..3 {
        let Some(inst) = s.nearby_definition(base) else { break };
        match (s.opcode(inst), s.b.function.operands_of(inst)) {
            (G_FRAME_INDEX, &[_, slot, start]) => {
                return Some([slot, Operand::imm(start.small_imm() + offset as i32)]);
            }
            (G_GLOBAL_VALUE, &[_, symbol]) => {
                let mut symbol = s.b.function.symbols[symbol.symbol()];
                symbol.offset = symbol.offset.wrapping_add(offset);
                if is_near(s, symbol) {
                    return Some(relative(s, symbol));
                }
                break;
            }
            (G_PTR_ADD, _) if s.is_stepped(base) => break,
            (G_PTR_ADD, &[_, pointer, added]) => {
                let total = s.b.uniform_value(added.virt()).map(|added| added.wrapping_add(offset));
                let Some(total) = total.filter(|&total| fits_immediate(total)) else { break };
                (base, offset) = (pointer.virt(), total);
            }
            _ => break,
        }
    }
    Some([base.into(), Operand::imm(offset as i32)])
}

pub(super) fn slot_address(s: &mut Selector, root: InstId) -> bool {
    s.emit(inst::ADDI, &[0, 1, 2].map(|position| s.operand(root, position)));
    true
}

pub(super) fn symbol_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.b.function.symbols[s.operand(root, 1).symbol()]);
    if is_near(s, symbol) {
        s.emit(inst::ADDI, &[result, reg::T6.into(), s.operand(root, 1)]);
    } else if symbol.offset == 0 {
        let [base, entry] = relative(s, Symbol { modifier: modifier::GOT, ..symbol });
        s.will_access(MemAccess::table_entry(XLEN_INT));
        s.emit(inst::LD, &[result, base, entry]);
    } else {
        s.add_offset_to_symbol(result, symbol);
    }
    true
}

/// The psABI has no local-dynamic sequence of its own.
pub(super) fn thread_local_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.b.function.symbols[s.operand(root, 1).symbol()]);
    let SymbolTarget::Global(global) = symbol.target else { return false };
    match s.b.context.module.globals[global].tls {
        Some(TlsModel::LocalExec) => {
            let [base, offset] = relative(s, Symbol { modifier: modifier::TPREL, ..symbol });
            s.emit(inst::ADDI, &[result, base, offset]);
        }
        Some(TlsModel::InitialExec) => {
            let entry = relative(s, Symbol { modifier: modifier::TLS_IE, ..symbol });
            let offset = compute(s, inst::LD, entry);
            s.emit(inst::ADD, &[result, offset, reg::TP.into()]);
        }
        Some(TlsModel::GeneralDynamic | TlsModel::LocalDynamic) => {
            let entry = relative(s, Symbol { modifier: modifier::TLS_GD, ..symbol });
            let argument = compute(s, inst::ADDI, entry).pinned_to(reg::A0);
            let function = &mut *s.b.function;
            function.flags |= FunctionFlags::CALLS;
            let clobbers = Operand::clobbers(RiscV.clobbers(CallingConv::C, function.features));
            let routine = function.external("__tls_get_addr");
            let routine = function.add_symbol(routine).into();
            s.emit(inst::CALL, &[routine, clobbers, result.pinned_to(reg::A0), argument]);
        }
        None => return false,
    }
    true
}
