//! Branches. A conditional one that does not reach becomes the opposite one over a `b`.

use lanewright_mc::BranchForm;
use lanewright_mir::Opcode;

use super::{Form, first_word};

const JUMP: u32 = 0x1400_0000;
const ON_FLAGS: u32 = 0x54;

/// The bits of the field that counts words, for each kind of branch.
const WIDTHS: [u8; 3] = [26, 19, 14];

const fn direct(kind: usize) -> BranchForm {
    BranchForm { size: 4, reach: (-(2 << WIDTHS[kind]), (2 << WIDTHS[kind]) - 4) }
}

const OVER_A_JUMP: BranchForm =
    BranchForm { size: 8, reach: (direct(0).reach.0 + 4, direct(0).reach.1 + 4) };

pub(crate) const KINDS: &[&[BranchForm]] =
    &[&[direct(0)], &[direct(1), OVER_A_JUMP], &[direct(2), OVER_A_JUMP]];

#[inline]
pub(super) fn kind(width: u8) -> u8 {
    u8::from(width < WIDTHS[0]) + u8::from(width < WIDTHS[1])
}

/// How many bytes the row can go either way, if it is a conditional branch.
pub(crate) fn conditional_reach(opcode: Opcode) -> Option<i64> {
    match first_word(opcode).form {
        Form::Branch { width } if kind(width) > 0 => Some(direct(kind(width).into()).reach.1),
        _ => None,
    }
}

/// Appends the branch `bits`, which lacks its distance.
pub(crate) fn write(kind: u8, form: u8, bits: u32, distance: i64, out: &mut Vec<u8>) {
    if form > 0 {
        let opposite = bits ^ if bits >> 24 == ON_FLAGS { 1 } else { 1 << 24 };
        write(kind, 0, opposite, OVER_A_JUMP.size.into(), out);
        return write(0, 0, JUMP, distance - 4, out);
    }
    let field = (distance >> 2) as u32 & ((1 << WIDTHS[usize::from(kind)]) - 1);
    out.extend((bits | if kind == 0 { field } else { field << 5 }).to_le_bytes());
}
