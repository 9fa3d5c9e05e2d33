//! Constants: as immediates, in registers and in the constant pool.

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, MemAccess, MemFlags, Operand, VirtReg};
use lanewright_support::Align;

use super::address::{Address, based, emit_from, far_address, is_absolute_and_far, relative};
use crate::feature::AVX2;
use crate::inst;

#[inline]
pub(super) fn immediate(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    let value = s.b.floats(value).then(|| s.b.function.constant_value(value))??;
    Some([Operand::imm(value.try_into().ok()?)])
}

pub(super) fn integer_constant(s: &mut Selector, root: InstId) -> bool {
    let (result, written) = (s.operand(root, 0), s.operand(root, 1));
    let (value, narrow) = (s.b.function.imm_value(written), s.type_of(result).lane_bits() <= 32);
    match value {
        // Unlike `xor`, a move can be hoisted or made again anywhere. The peephole pass shortens it.
        0 if !s.flags_are_live() && !s.b.context.optimize => s.emit(inst::MOV32R0, &[result]),
        _ if narrow || u32::try_from(value).is_ok() => {
            s.emit(inst::MOV32RI, &[result, Operand::imm(value as i32)])
        }
        _ if i32::try_from(value).is_ok() => s.emit(inst::MOV64RI, &[result, written]),
        _ => s.emit(inst::MOVABS64RI, &[result, written]),
    }
    true
}

/// The address of a floating float or vector, padded to what one load of its class reads.
pub(super) fn pool(s: &mut Selector, value: VirtReg) -> Address {
    let mut bytes = s.b.constant_bytes(value);
    bytes.resize(bytes.len().next_power_of_two().max(4), 0);
    let align = Align::covering(bytes.len() as u64);
    s.will_access(MemAccess {
        flags: MemFlags::INVARIANT,
        ..MemAccess::new(s.b.type_of(value), align)
    });
    let data = s.b.function.constant_data(&bytes, align);
    if is_absolute_and_far(s) {
        let symbol = s.b.function.add_symbol(data).into();
        return based(far_address(s, symbol), Operand::imm(0));
    }
    relative(s, data)
}

pub(super) fn pooled_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let bytes = s.b.constant_bytes(result.virt());
    match bytes.len() {
        _ if bytes.iter().all(|&byte| byte == 0) => s.emit(inst::XMM0ZERO, &[result]),
        _ if bytes.iter().all(|&byte| byte == 0xff) && (bytes.len() != 32 || s.has(AVX2)) => {
            s.emit(inst::XMM0ONES, &[result])
        }
        length => {
            let opcode = match length {
                ..=4 => inst::MOVSSRM,
                8 => inst::MOVSDRM,
                _ => inst::MOVAPSRM,
            };
            let address = pool(s, result.virt());
            emit_from(s, opcode, result, address);
        }
    }
    true
}

/// A value of the same type as `like` with only its sign bit set.
pub(super) fn sign_bits(s: &mut Selector, like: Operand) -> Operand {
    let ty = s.type_of(like);
    s.b.sign_bit(ty).into()
}
