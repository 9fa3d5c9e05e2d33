//! Shortens final code by what is known of the flags, which never outlive their block.

use lanewright_mir::{Effects, Function, InstId, MemAccess, Opcode, Operand, Role};

use crate::inst::*;
use crate::select::Condition;
use crate::{MACHINE, reg};

bitflags::bitflags! {
    /// The flags that something reads before they are next written.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Wanted: u8 {
        /// Zero, sign and parity, which describe the result alone.
        const RESULT = 1;
        const CARRY = 2;
        const OVERFLOW = 4;
    }
}

/// How far before a `test` its operand is looked for.
const WINDOW: usize = 4;

pub(crate) fn shorten(function: &mut Function) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let (mut insts, mut wanted) =
            (std::mem::take(&mut function.block_mut(block).insts), Wanted::empty());
        // What is kept gathers at the end.
        let (mut next, mut kept) = (insts.len(), insts.len());
        while let Some((&(mut id), before)) = insts[..next].split_last() {
            next -= 1;
            match function.insts[id].opcode {
                TEST32RR | TEST64RR if is_needless_test(function, id, before, wanted) => continue,
                MOV32RI | ADD32MI | ADD64MI => id = shorter(function, id, wanted).unwrap_or(id),
                ADD32RR | ADD32RI | SUB32RI | SHL32RI | ADD64RR | ADD64RI | SUB64RI | SHL64RI => {
                    let last = before.last().filter(|_| wanted.is_empty());
                    match last.and_then(|&last| copy_and_add(function, last, id)) {
                        Some(sum) => (id, next) = (sum, next - 1),
                        None => id = shorter(function, id, wanted).unwrap_or(id),
                    }
                }
                _ => {}
            }
            let opcode = function.insts[id].opcode;
            let effects = MACHINE.effects(opcode);
            if effects.contains(Effects::WRITES_FLAGS) {
                wanted &= if keeps_carry(opcode) { Wanted::CARRY } else { Wanted::empty() };
            }
            wanted |= match opcode {
                JCC | SETCC | SETCC_OVER | CMOV32RR | CMOV64RR => {
                    function.operands_of(id).last().map_or(Wanted::all(), |&it| read_by(it))
                }
                _ if effects.contains(Effects::READS_FLAGS)
                    || opcode == lanewright_mir::opcode::INLINEASM =>
                {
                    Wanted::all()
                }
                _ => Wanted::empty(),
            };
            kept -= 1;
            insts[kept] = id;
        }
        insts.drain(..kept);
        function.block_mut(block).insts = insts;
    }
}

/// The selector relies on no flag that an instruction leaves alone, but these are made here.
fn keeps_carry(opcode: Opcode) -> bool {
    matches!(opcode, INC32R | INC64R | DEC32R | DEC64R | INC32M | INC64M | DEC32M | DEC64M)
}

fn read_by(condition: Operand) -> Wanted {
    match Condition::pair_of(condition) {
        Condition::OVERFLOW => Wanted::OVERFLOW,
        Condition::BELOW | Condition::NOT_ABOVE => Wanted::CARRY | Wanted::RESULT,
        Condition::LESS | Condition::NOT_GREATER => Wanted::OVERFLOW | Wanted::RESULT,
        _ => Wanted::RESULT,
    }
}

fn is_same(one: Operand, other: Operand) -> bool {
    let units = |operand: Operand| operand.as_phys().map(|it| MACHINE.registers.units(it));
    units(one).zip(units(other)).is_some_and(|(one, other)| one.meets(other))
}

/// Whether `id` tests a register against itself that arithmetic has just left the flags of.
fn is_needless_test(function: &Function, id: InstId, before: &[InstId], wanted: Wanted) -> bool {
    let (test @ (TEST32RR | TEST64RR), &[x, y]) =
        (function.insts[id].opcode, function.operands_of(id))
    else {
        return false;
    };
    for &other in before.iter().rev().take(WINDOW).filter(|_| is_same(x, y)) {
        let (opcode, operands) = (function.insts[other].opcode, function.operands_of(other));
        let Some(info) = MACHINE
            .info(opcode)
            .filter(|it| !it.effects.intersects(Effects::CALL | Effects::HIDDEN_REGISTERS))
        else {
            break;
        };
        let defines = operands.iter().any(|&it| it.is_def() && is_same(it, x));
        if defines || info.effects.contains(Effects::WRITES_FLAGS) {
            let (width, is_logic) = match opcode {
                AND32RR | AND32RI | AND32RM | OR32RR | OR32RI | OR32RM | XOR32RR | XOR32RI
                | XOR32RM => (TEST32RR, true),
                AND64RR | AND64RI | AND64RM | OR64RR | OR64RI | OR64RM | XOR64RR | XOR64RI
                | XOR64RM => (TEST64RR, true),
                ADD32RR | ADD32RI | ADD32RM | SUB32RR | SUB32RI | SUB32RM | NEG32R => {
                    (TEST32RR, false)
                }
                ADD64RR | ADD64RI | ADD64RM | SUB64RR | SUB64RI | SUB64RM | NEG64R => {
                    (TEST64RR, false)
                }
                _ => break,
            };
            return defines && width == test && (is_logic || wanted == Wanted::RESULT);
        }
    }
    false
}

fn replace(
    function: &mut Function,
    old: InstId,
    opcode: Opcode,
    operands: &[Operand],
    memory: MemAccess,
) -> InstId {
    let new = function.add_target_inst(&MACHINE, opcode, function.insts[old].location, operands);
    function.insts[new].memory = memory;
    new
}

/// A copy that only keeps an addition from destroying its operand makes that a `lea`.
fn copy_and_add(function: &mut Function, copy: InstId, add: InstId) -> Option<InstId> {
    let (moved @ (MOV32RR | MOV64RR), &[to, from]) =
        (function.insts[copy].opcode, function.operands_of(copy))
    else {
        return None;
    };
    let (opcode, &[result, _, added]) = (function.insts[add].opcode, function.operands_of(add))
    else {
        return None;
    };
    let lea = match opcode {
        ADD32RR | ADD32RI | SUB32RI | SHL32RI => LEA32RM,
        ADD64RR | ADD64RI | SUB64RI | SHL64RI if moved == MOV64RR => LEA64RM,
        _ => return None,
    };
    let (from, one, zero) = (from.with_role(Role::empty()), Operand::imm(1), Operand::imm(0));
    let [index, displacement] = match opcode {
        _ if !is_same(to, result) || is_same(added, result) || is_same(added, reg::RSP.into()) => {
            return None;
        }
        ADD32RR | ADD64RR => [added, zero],
        _ if added.kind != one.kind => return None,
        ADD32RI | ADD64RI => [Operand::NONE, added],
        SUB32RI | SUB64RI => [Operand::NONE, Operand::imm(added.small_imm().checked_neg()?)],
        _ if added == one && !is_same(from, reg::RSP.into()) => [from, zero],
        _ => return None,
    };
    Some(replace(function, add, lea, &[result, from, index, one, displacement], MemAccess::NONE))
}

fn shorter(function: &mut Function, id: InstId, wanted: Wanted) -> Option<InstId> {
    let (inst, operands) = (function.insts[id], function.operands_of(id));
    let (&last, rest) = operands.split_last()?;
    let step = |up, down| {
        [(1, up), (-1, down)]
            .into_iter()
            .find(|it| last == Operand::imm(it.0))
            .filter(|_| !wanted.contains(Wanted::CARRY))
    };
    let opcode = match inst.opcode {
        MOV32RI if last == Operand::imm(0) && wanted.is_empty() => MOV32R0,
        ADD32RI => step(INC32R, DEC32R)?.1,
        ADD64RI => step(INC64R, DEC64R)?.1,
        ADD32MI => step(INC32M, DEC32M)?.1,
        ADD64MI => step(INC64M, DEC64M)?.1,
        _ => return None,
    };
    let rest = smallvec::SmallVec::<[Operand; 4]>::from_slice(rest);
    Some(replace(function, id, opcode, &rest, inst.memory))
}
