//! A function's entry in the exception index, after the "Exception Handling ABI for the Arm
//! Architecture", section 10.3. It undoes the prologue, and so holds only in the body.

use lanewright_mir::{Function, FunctionFlags};
use smallvec::{SmallVec, smallvec};

use crate::inst;

pub(crate) const CANNOT_UNWIND: u32 = 1;
const FROM_R11: u8 = 0x9b;
const FINISH: u8 = 0xb0;

pub(crate) type Opcodes = SmallVec<[u8; 16]>;

/// Moves the virtual stack pointer.
pub(crate) fn add(opcodes: &mut Opcodes, mut bytes: i32) {
    if bytes > 0x200 {
        opcodes.push(0xb2);
        let mut rest = (bytes - 0x204) / 4;
        while rest >= 0x80 {
            opcodes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        return opcodes.push(rest as u8);
    }
    while bytes != 0 {
        let step = bytes.clamp(-0x100, 0x100);
        opcodes.push(if step < 0 { 0x40 } else { 0 } | (step.abs() / 4 - 1) as u8);
        bytes -= step;
    }
}

pub(crate) fn pop(opcodes: &mut Opcodes, list: u32) {
    let (run, link) = (list >> 4 & !(1 << 10), list >> 14 & 1);
    if list & 15 != 0 {
        opcodes.extend([0xb1, list as u8 & 15]);
    }
    if (1..0x100).contains(&run) && run & (run + 1) == 0 {
        opcodes.push((0xa0 | link << 3 | (run.count_ones() - 1)) as u8);
    } else if list >> 4 != 0 {
        opcodes.extend((0x8000 | (list >> 4) as u16).to_be_bytes());
    }
}

fn opcodes(function: &Function) -> Opcodes {
    // Shrink-wrapping may have put the prologue in any block.
    let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    let prologue = insts.filter_map(|&id| {
        let opcode = function.insts[id].opcode;
        let is_note = opcode.is_within(inst::UNWIND_PAD, inst::UNWIND_SETFP);
        is_note.then(|| (opcode, function.operands_of(id)[0].small_imm()))
    });
    let mut opcodes = Opcodes::new();
    for (opcode, number) in prologue.rev() {
        match opcode {
            inst::UNWIND_PAD => add(&mut opcodes, number),
            inst::UNWIND_SAVE => pop(&mut opcodes, number as u32),
            inst::UNWIND_VSAVE => opcodes.push(0xd0 + number as u8 - 1),
            _ => {
                opcodes = smallvec![FROM_R11];
                add(&mut opcodes, -number);
            }
        }
    }
    opcodes
}

/// Appends one word for the index itself, or those for the table, which follow any personality.
pub(crate) fn entry(function: &Function, out: &mut Vec<u8>) {
    if !function.flags.contains(FunctionFlags::UNWIND_TABLE) {
        return out.extend(CANNOT_UNWIND.to_le_bytes());
    }
    pack(opcodes(function), function.personality.is_none(), out);
}

/// Appends the words for some opcodes. They are compact if no personality comes before them.
pub(crate) fn pack(mut bytes: Opcodes, is_compact: bool, out: &mut Vec<u8>) {
    let is_short = bytes.len() <= 3;
    let further_words = |in_first| bytes.len().saturating_sub(in_first).div_ceil(4) as u8;
    let head: &[u8] = match (is_compact, is_short) {
        (false, _) => &[further_words(3)],
        (true, true) => &[0x80],
        (true, false) => &[0x81, further_words(2)],
    };
    bytes.insert_from_slice(0, head);
    bytes.resize(bytes.len().next_multiple_of(4), FINISH);
    out.extend(bytes.chunks(4).flat_map(|word| word.iter().rev()));
    if is_compact && !is_short {
        // No descriptors of handlers follow.
        out.extend([0; 4]);
    }
}
