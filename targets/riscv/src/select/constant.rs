//! Constants: as immediates, in registers and in the constant pool.
//!
//! An `i1` is 0 or 1, and any other integer is sign-extended.

use lanewright_isel::select::Selector;
use lanewright_mir::{InstId, MemAccess, MemFlags, Opcode, Operand, Type, VirtReg};
use smallvec::{SmallVec, smallvec};

use super::address::relative;
use super::{ZERO, compute};
use crate::inst;
use crate::operands::{fits_immediate, split_immediate};

/// A constant that takes more instructions than this is loaded.
const MAX_STEPS: usize = 3;

fn in_register(s: &Selector, register: VirtReg, value: i64) -> i64 {
    if s.b.type_of(register) == Type::I1 { value & 1 } else { value }
}

#[inline]
fn number(s: &Selector, value: VirtReg) -> Option<i64> {
    Some(in_register(s, value, s.b.uniform_value(value)?))
}

#[inline]
fn if_fits(value: i64) -> Option<[Operand; 1]> {
    fits_immediate(value).then_some([Operand::imm(value as i32)])
}

#[inline]
pub(super) fn immediate(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    if_fits(number(s, value)?)
}

pub(super) fn negated(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    if_fits(number(s, value)?.wrapping_neg())
}

pub(super) fn count(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    if_fits(number(s, value)? & i64::from(s.b.type_of(value).lane_bits() - 1))
}

#[inline]
pub(super) fn nothing(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    (number(s, value)? == 0).then_some([ZERO])
}

fn position_of_bit(value: i64) -> Option<[Operand; 1]> {
    (value.count_ones() == 1).then(|| [Operand::imm(value.trailing_zeros() as i32)])
}

pub(super) fn one_bit(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    position_of_bit(number(s, value)?)
}

pub(super) fn zero_bit(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    position_of_bit(!number(s, value)?)
}

pub(super) fn zero(_: &mut Selector) -> Operand {
    ZERO
}

/// The count that rotates `value` to the same place in the other direction.
pub(super) fn complement(s: &mut Selector, value: Operand, count: Operand) -> Operand {
    Operand::imm(-count.small_imm() & (s.type_of(value).lane_bits() as i32 - 1))
}

/// Instructions with their immediates. Each but the first works on the result of the one before.
type Steps = SmallVec<[(Opcode, i32); 8]>;

fn steps_for(value: i64) -> Steps {
    let (high, low) = split_immediate(value);
    let (mut steps, add): (Steps, _) = if fits_immediate(value) {
        return smallvec![(inst::LI, low)];
    } else if i32::try_from(value).is_ok() {
        (smallvec![(inst::LUI, high)], inst::ADDIW)
    } else {
        let rest = value.wrapping_sub(low.into());
        let mut steps = steps_for(rest >> rest.trailing_zeros());
        steps.push((inst::SLLI, rest.trailing_zeros() as i32));
        (steps, inst::ADDI)
    };
    steps.extend((low != 0).then_some((add, low)));
    steps
}

/// Masks are often shorter as a negative number that is shifted down.
fn shortest_steps(value: i64) -> Steps {
    let direct = steps_for(value);
    if direct.len() <= 2 || value < 0 {
        return direct;
    }
    let zeros = value.leading_zeros();
    let mut shifted = steps_for(value << zeros | ((1 << zeros) - 1));
    shifted.push((inst::SRLI, zeros as i32));
    if shifted.len() < direct.len() { shifted } else { direct }
}

fn load_from_pool(s: &mut Selector, opcode: Opcode, result: Operand) {
    let (ty, bytes) = (s.type_of(result), s.b.constant_bytes(result.virt()));
    let memory = MemAccess { flags: MemFlags::INVARIANT, ..MemAccess::new(ty, ty.natural_align()) };
    let data = s.b.function.constant_data(&bytes, memory.align);
    let [base, offset] = relative(s, data);
    s.will_access(memory);
    s.emit(opcode, &[result, base, offset]);
}

pub(super) fn integer_constant(s: &mut Selector, root: InstId) -> bool {
    let result = s.operand(root, 0);
    let value = in_register(s, result.virt(), s.b.function.imm_value(s.operand(root, 1)));
    if let Some([small]) = if_fits(value) {
        s.emit(inst::LI, &[result, small]);
        return true;
    }
    match shortest_steps(value)[..] {
        ref steps if steps.len() > MAX_STEPS => load_from_pool(s, inst::LD, result),
        [(first, start), ref middle @ .., (last, end)] => {
            let mut value = compute(s, first, [Operand::imm(start)]);
            for &(opcode, immediate) in middle {
                value = compute(s, opcode, [value, Operand::imm(immediate)]);
            }
            s.emit(last, &[result, value, Operand::imm(end)]);
        }
        ref only => s.emit(only[0].0, &[result, Operand::imm(only[0].1)]),
    }
    true
}

pub(super) fn float_constant(s: &mut Selector, root: InstId) -> bool {
    let (result, bits) = (s.operand(root, 0), s.b.function.imm_value(s.operand(root, 1)));
    let (bits, copy, load) = match s.type_of(result) {
        Type::F64 => (bits, inst::FMV_D_X, Some(inst::FLD)),
        Type::F32 => (bits, inst::FMV_W_X, Some(inst::FLW)),
        _ => (bits | !0xffff, inst::FMV_W_X, None),
    };
    let zero = if copy == inst::FMV_D_X { inst::FZERO_D } else { inst::FZERO_W };
    match load {
        _ if bits == 0 => s.emit(zero, &[result]),
        Some(load) if steps_for(bits).len() > 1 => load_from_pool(s, load, result),
        _ => {
            let bits = s.b.index(bits);
            s.emit(copy, &[result, bits.into()]);
        }
    }
    true
}

#[test]
fn the_steps_compute_the_constant() {
    let patterns = [1, -1, 0x7ff, 0x800, 0x7fff_f800, 0x7fff_ffff, 0x1234_5678_9abc_def1, i64::MAX];
    for value in patterns
        .into_iter()
        .flat_map(|bits| (0..64).flat_map(move |n| [bits << n, bits >> n, !(bits << n)]))
    {
        let step = |x: i64, &(opcode, k): &(Opcode, i32)| match opcode {
            inst::LUI => (k << 12).into(),
            inst::ADDIW => (x as i32).wrapping_add(k).into(),
            inst::SLLI => x << k,
            inst::SRLI => (x as u64 >> k) as i64,
            _ => x.wrapping_add(k.into()),
        };
        assert_eq!(shortest_steps(value).iter().fold(0, step), value);
    }
}
