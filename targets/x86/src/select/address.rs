//! Addressing modes, and how each kind of symbol is reached.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{
    CodeModel, FunctionFlags, InstId, Linkage, MemAccess, Modifier, Module, Operand,
    RelocationModel, Symbol, SymbolTarget, TlsModel, Type, VirtReg, Visibility,
};

use crate::{SEGMENT_FS, inst, modifier, reg, unit_set};

/// Base, index, scale and displacement.
pub(super) type Address = [Operand; 4];

/// The small code model keeps objects this far from the ends of the range that 32 bits reach.
const MAX_SYMBOL_OFFSET: u64 = 1 << 24;
/// Leaves room for the distance of a slot from its base register.
const MAX_DISPLACEMENT: u64 = 1 << 29;

pub(super) fn relative(s: &mut Selector, symbol: impl Into<Symbol>) -> Address {
    [reg::RIP.into(), Operand::NONE, Operand::imm(1), s.b.function.add_symbol(symbol).into()]
}

/// Whether code may assume nothing about addresses, and can name each in full.
pub(super) fn is_absolute_and_far(s: &Selector) -> bool {
    let module = s.b.context.module;
    module.code_model == CodeModel::Large && module.relocation_model == RelocationModel::Static
}

pub(super) fn far_address(s: &mut Selector, symbol: Operand) -> Operand {
    s.b.value(inst::MOVABS64RI, Type::I64, [symbol]).into()
}

pub(super) fn based(base: impl Into<Operand>, displacement: Operand) -> Address {
    [base.into(), Operand::NONE, Operand::imm(1), displacement]
}

/// Defines `result` by an instruction whose only other operand is an address.
pub(super) fn emit_from(s: &mut Selector, opcode: Opcode, result: Operand, address: Address) {
    let [base, index, scale, displacement] = address;
    s.emit(opcode, &[result, base, index, scale, displacement]);
}

/// The address of `pointer`, which the instruction `owner` loads or stores through.
#[inline]
pub(super) fn address(s: &mut Selector, owner: InstId, pointer: VirtReg) -> Option<Address> {
    let segment = s.b.function.insts[owner].memory.space;
    let definition = s.nearby_definition(pointer).filter(|_| !s.is_stepped(pointer));
    Some(fold_into_address(s, pointer, definition, segment))
}

/// Takes in the additions that lead to `base`, starting with its `definition`.
fn fold_into_address(
    s: &mut Selector,
    mut base: VirtReg,
    mut definition: Option<InstId>,
    segment: u8,
) -> Address {
    let (mut index, mut scale, mut displacement) = (Operand::NONE, 1, 0_i64);
    let finish = |base: Operand, index, scale: i32, displacement| {
        [base, index, Operand::imm(scale + i32::from(segment)), displacement]
    };
    // Each step is optional, and a bound keeps a long chain of additions linear.
    for _ in 0..4 {
        let Some(inst) = definition else { break };
        match (s.opcode(inst), s.b.function.operands_of(inst)) {
            (G_FRAME_INDEX, &[_, slot, offset]) => {
                return finish(
                    slot,
                    index,
                    scale,
                    Operand::imm(offset.small_imm() + displacement as i32),
                );
            }
            (G_GLOBAL_VALUE, &[_, symbol]) => {
                let mut symbol = s.b.function.symbols[symbol.symbol()];
                symbol.offset = symbol.offset.wrapping_add(displacement);
                let absolute = s.b.context.module.relocation_model == RelocationModel::Static;
                if !s.b.context.module.is_local(symbol.target)
                    || symbol.offset.unsigned_abs() >= MAX_SYMBOL_OFFSET
                    || segment != 0
                {
                    break;
                } else if index == Operand::NONE {
                    return relative(s, symbol);
                } else if absolute && symbol.offset >= 0 {
                    return finish(
                        Operand::NONE,
                        index,
                        scale,
                        s.b.function.add_symbol(symbol).into(),
                    );
                }
                break;
            }
            (G_CONSTANT, &[_, value]) => {
                let Ok(total) =
                    i32::try_from(s.b.function.imm_value(value).wrapping_add(displacement))
                else {
                    break;
                };
                return finish(Operand::NONE, index, scale, Operand::imm(total));
            }
            (G_PTR_ADD, &[_, pointer, offset]) => {
                let total =
                    s.b.uniform_value(offset.virt())
                        .map(|offset| offset.wrapping_add(displacement));
                match total.filter(|total| total.unsigned_abs() < MAX_DISPLACEMENT) {
                    Some(total) => displacement = total,
                    None if index == Operand::NONE => (index, scale) = scaled(s, offset),
                    None => break,
                }
                base = pointer.virt();
                definition = s.nearby_definition(base);
            }
            _ => break,
        }
    }
    finish(base.into(), index, scale, Operand::imm(displacement as i32))
}

/// `offset` as an index and a scale.
fn scaled(s: &Selector, offset: Operand) -> (Operand, i32) {
    if let Some(shift) = s.nearby_definition(offset.virt()).filter(|&inst| s.opcode(inst) == G_SHL)
        && let Some(count @ 1..=3) = s.b.uniform_value(s.operand(shift, 2).virt())
    {
        return (s.operand(shift, 1), 1 << count);
    }
    (offset, 1)
}

pub(super) fn load_address(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let address = fold_into_address(s, result.virt(), Some(root), 0);
    emit_from(s, inst::LEA64RM, result, address);
    true
}

/// Whether an entry of the PLT may stand in for the symbol. GNU ld gives libraries that same
/// address only if it sees an absolute reference.
fn may_stand_in(module: &Module, target: SymbolTarget) -> bool {
    let SymbolTarget::Global(global) = target else { return false };
    let global = &module.globals[global];
    module.relocation_model == RelocationModel::Static
        && !global.is_definition()
        && global.visibility == Visibility::Default
}

/// Whether the symbol is large but may lie in an ordinary section. GNU ld would turn a load from
/// the GOT into a distance that does not reach, and then fail.
fn may_be_far_unmarked(module: &Module, target: SymbolTarget) -> bool {
    let SymbolTarget::Global(global) = target else { return false };
    let global = &module.globals[global];
    global.large && (global.linkage == Linkage::Common || !global.is_definition())
}

/// Leaves the flags alone, since a floating value may be needed anywhere.
pub(super) fn symbol_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.b.function.symbols[s.operand(root, 1).symbol()]);
    let module = s.b.context.module;
    let local = module.is_local(symbol.target);
    if is_absolute_and_far(s) {
        s.emit(inst::MOVABS64RI, &[result, s.operand(root, 1)]);
    } else if symbol.offset == 0 && local && may_stand_in(module, symbol.target) {
        s.emit(inst::MOV64RI, &[result, s.operand(root, 1)]);
    } else if symbol.offset == 0 && may_be_far_unmarked(module, symbol.target) {
        // A linker rewrites no `lea`.
        let entry = relative(s, Symbol { modifier: modifier::GOTPCREL, ..symbol });
        let entry = s.b.value(inst::LEA64RM, Type::I64, entry);
        s.will_access(MemAccess::table_entry(Type::I64));
        emit_from(s, inst::MOV64RM, result, based(entry, Operand::imm(0)));
    } else if symbol.offset == 0 || local && symbol.offset.unsigned_abs() < MAX_SYMBOL_OFFSET {
        let (opcode, modifier) = if local {
            (inst::LEA64RM, Modifier::NONE)
        } else {
            (inst::MOV64RM, modifier::GOTPCREL)
        };
        let address = relative(s, Symbol { modifier, ..symbol });
        s.will_access(MemAccess::table_entry(Type::I64));
        emit_from(s, opcode, result, address);
    } else {
        let start = s.b.symbol_address(symbol.target);
        let address = match i32::try_from(symbol.offset) {
            Ok(offset) => based(start, Operand::imm(offset)),
            Err(_) => {
                [start.into(), s.b.index(symbol.offset).into(), Operand::imm(1), Operand::imm(0)]
            }
        };
        emit_from(s, inst::LEA64RM, result, address);
    }
    true
}

pub(super) fn thread_pointer(s: &mut Selector) -> Operand {
    let pointer = s.b.register(Type::I64).into();
    emit_from(
        s,
        inst::MOV64RM,
        pointer,
        [Operand::NONE, Operand::NONE, Operand::imm(1 + SEGMENT_FS), Operand::imm(0)],
    );
    pointer
}

/// The sequences of "ELF Handling For Thread-Local Storage", which the linker may shorten.
pub(super) fn thread_local_address(s: &mut Selector, root: InstId) -> bool {
    let (result, symbol) = (s.operand(root, 0), s.b.function.symbols[s.operand(root, 1).symbol()]);
    let SymbolTarget::Global(global) = symbol.target else { return false };
    match s.b.context.module.globals[global].tls {
        Some(TlsModel::LocalExec) => {
            let (thread, offset) = (
                thread_pointer(s),
                s.b.function.add_symbol(Symbol { modifier: modifier::TPOFF, ..symbol }),
            );
            emit_from(s, inst::LEA64RM, result, based(thread, offset.into()));
        }
        Some(TlsModel::InitialExec) => {
            let thread = thread_pointer(s);
            let [base, index, scale, entry] =
                relative(s, Symbol { modifier: modifier::GOTTPOFF, ..symbol });
            s.emit(inst::ADD64RM, &[result, thread, base, index, scale, entry]);
        }
        Some(TlsModel::GeneralDynamic | TlsModel::LocalDynamic) => {
            s.b.function.flags |= FunctionFlags::CALLS;
            let clobbers = Operand::clobbers(unit_set::CLOBBERED_C);
            s.emit(inst::TLSGD_CALL, &[s.operand(root, 1), clobbers, result.pinned_to(reg::RAX)]);
        }
        None => return false,
    }
    true
}
