//! Jumps and branches, in the shortest form that reaches.
//!
//! A conditional branch that does not reach becomes the opposite branch over a jump, and a jump
//! that does not becomes an `auipc` and a `jr` through t6.

use lanewright_mc::{BranchForm, Label};
use lanewright_mir::Operand;

use super::compress::{popular, scatter};
use super::{AUIPC, Encoder, JALR};
use crate::operands::{Condition, register_number, split_immediate};
use crate::reg;

const BRANCH: u32 = 0x63;
const JAL: u32 = 0x6f;
/// The lowest bit of funct3.
const OPPOSITE: u32 = 1 << 12;

/// A form whose last instruction has an offset of `bits` bits and starts `lead` bytes in.
const fn form(size: u8, lead: i64, bits: u32) -> BranchForm {
    BranchForm { size, reach: (lead - (1 << (bits - 1)), lead + (1 << (bits - 1)) - 2) }
}

const JUMPS: &[BranchForm] = &[form(2, 0, 12), form(4, 0, 21), form(8, 0, 32)];
const BRANCHES: &[BranchForm] = &[form(2, 0, 9), form(4, 0, 13), form(8, 4, 21), form(12, 4, 32)];

/// Jumps, then branches: each with its compressed form and without.
pub(crate) const KINDS: &[&[BranchForm]] =
    &[JUMPS, JUMPS.split_at(1).1, BRANCHES, BRANCHES.split_at(1).1];

impl Encoder<'_> {
    pub(super) fn jump(&mut self, target: Label) {
        self.code.branch(u8::from(!self.compresses()), JAL, target);
    }

    pub(super) fn branch(&mut self, condition: Condition, x: Operand, y: Operand, target: Label) {
        let (mut x, mut y) = (register_number(x), register_number(y));
        let tests_zero = condition.0 <= Condition::UNEQUAL.0 && x.min(y) == 0;
        let is_short = tests_zero && popular(x | y).is_some() && self.compresses();
        if is_short {
            (x, y) = (x | y, 0);
        }
        let kind = 2 + u8::from(!is_short);
        self.code.branch(kind, BRANCH | condition.0 << 12 | x << 15 | y << 20, target);
    }
}

pub(crate) fn jump_by(distance: i64) -> u32 {
    JAL | scatter(distance as u32, &[(20, 20), (10, 1), (11, 11), (19, 12)]) << 12
}

/// Completes the `auipc` and `jalr` of a call. One that is near becomes a `nop` and a `jal`, whose
/// target needs no prediction.
pub(crate) fn resolve_call(distance: i64, call: &mut [u8]) {
    const NOP: u32 = 0x13;
    let word = |at: usize| u32::from_le_bytes(call[at..at + 4].try_into().expect("four bytes"));
    let ((high, low), (least, greatest)) = (split_immediate(distance), JUMPS[1].reach);
    let words = if (least..=greatest).contains(&(distance - 4)) {
        [NOP, jump_by(distance - 4) | word(4) & 31 << 7]
    } else {
        [word(0) | (high as u32) << 12, word(4) | (low as u32) << 20]
    };
    call.copy_from_slice(words.map(u32::to_le_bytes).as_flattened());
}

/// Appends `size` bytes for the instruction `word`, which lacks its offset.
pub(crate) fn write(word: u32, size: u8, distance: i64, out: &mut Vec<u8>) {
    let offset = distance as u32;
    let bits = match (word == JAL, size) {
        (true, 2) => {
            let fields = [(11, 11), (4, 4), (9, 8), (10, 10), (6, 6), (7, 7), (3, 1), (5, 5)];
            0xa001 | scatter(offset, &fields) << 2
        }
        (true, 4) => jump_by(distance),
        (true, _) => {
            let ((high, low), through) =
                (split_immediate(distance), register_number(reg::T6.into()));
            out.extend((AUIPC | through << 7 | (high as u32) << 12).to_le_bytes());
            JALR | through << 15 | (low as u32) << 20
        }
        (false, 2) => {
            let (high, low) = ([(8, 8), (4, 3)], [(7, 6), (2, 1), (5, 5)]);
            let operands = (word & OPPOSITE) << 1 | (word >> 15 & 7) << 7;
            0xc001 | operands | scatter(offset, &high) << 10 | scatter(offset, &low) << 2
        }
        (false, 4) => {
            let (high, low) = ([(12, 12), (10, 5)], [(4, 1), (11, 11)]);
            word | scatter(offset, &high) << 25 | scatter(offset, &low) << 7
        }
        (false, _) => {
            write(word ^ OPPOSITE, 4, size.into(), out);
            return write(JAL, size - 4, distance - 4, out);
        }
    };
    out.extend_from_slice(&bits.to_le_bytes()[..size.min(4).into()]);
}
