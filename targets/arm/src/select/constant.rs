//! Constants in registers.

use lanewright_arm_family::{float_immediate, sized};
use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, Operand, Type};

use crate::inst;

pub(super) fn integer_constant(s: &mut Selector, root: InstId) -> bool {
    let value = s.b.function.imm_value(s.operand(root, 1));
    s.emit(inst::CONSTANT, &[s.operand(root, 0), Operand::imm(value as i32)]);
    true
}

/// A float that is no immediate comes from core registers, which is as short as loading it.
pub(super) fn float_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let (ty, Some(number)) = (s.type_of(result), s.b.bits_of(result.virt())) else {
        return false;
    };
    let bits = number.word(0) & u64::MAX >> (64 - ty.lane_bits());
    let [low, high] =
        [bits, bits >> 32].map(|word| s.b.constant(Type::I32, (word as i32).into()).into());
    match float_immediate(bits, ty).filter(|_| ty != Type::HALF) {
        Some(small) => s.emit(sized(inst::VMOVI_S, ty), &[result, small]),
        None if ty == Type::F64 => s.emit(inst::VMOV_D_RR, &[result, low, high]),
        None => s.emit(inst::VMOV_S_R, &[result, low]),
    }
    true
}
