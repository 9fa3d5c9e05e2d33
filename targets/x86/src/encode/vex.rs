//! Encodes with a VEX or an EVEX prefix (Intel's manual, volume 2, sections 2.3 and 2.7).
//!
//! EVEX is used only where VEX cannot say the same, and the two-byte VEX wherever it can be.

use lanewright_emit::Code;
use lanewright_mir::{Function, Opcode, Operand};

use super::{ABSENT, Encoder, fields};
use crate::operands::{Immediate, Memory, register_number};

const EVEX: u8 = 1;
const VEX_W: u8 = 1 << 1;
const EVEX_W: u8 = 1 << 2;
const ZEROING: u8 = 1 << 3;
const MEMORY: u8 = 1 << 4;
const COMMUTES: u8 = 1 << 5;
const PREDICATE: u8 = 1 << 6;
const SUPPRESSES: u8 = 1 << 7;

/// The store form of `movq`, which alone has another prefix than the load form.
const MOVQ_STORE: u8 = 0xd6;

/// A row's encoding; `build/vex.rs` explains the fields. An absent byte is zero.
#[derive(Clone, Copy, Debug)]
struct Encoding {
    flags: u8,
    /// These three are as the prefix holds them.
    prefix: u8,
    map: u8,
    length: u8,
    opcode: u8,
    reverse: u8,
    digit: u8,
    then: u8,
    shift: u8,
    /// The rest are positions of operands, or `ABSENT`.
    reg: u8,
    rm: u8,
    vvvv: u8,
    is4: u8,
    mask: u8,
    imm: u8,
    round: u8,
}

const EMPTY: Encoding = Encoding {
    flags: 0,
    prefix: 0,
    map: 0,
    length: 0,
    opcode: 0,
    reverse: 0,
    digit: 0,
    then: 0,
    shift: 0,
    reg: ABSENT,
    rm: ABSENT,
    vvvv: ABSENT,
    is4: ABSENT,
    mask: ABSENT,
    imm: ABSENT,
    round: ABSENT,
};

include!(concat!(env!("OUT_DIR"), "/vex_encodings.rs"));

/// Encodes the `index`th of the VEX and EVEX rows.
#[inline(never)]
pub(super) fn encode(function: &Function, index: usize, operands: &[Operand], code: &mut Code) {
    encode_row(function, ENCODINGS[index], operands, code);
}

pub(crate) fn is_only_evex(opcode: Opcode) -> bool {
    super::vex_index(opcode).is_some_and(|index| ENCODINGS[index].has(EVEX))
}

/// Encodes with EVEX, if the row must or `may`. Unless `lanes` is zero, its memory operand is one
/// element for so many lanes.
pub(crate) fn with_evex(
    function: &Function,
    opcode: Opcode,
    operands: &[Operand],
    (may, lanes): (bool, u8),
    code: &mut Code,
) -> Option<()> {
    let mut row = Some(ENCODINGS[super::vex_index(opcode)?]).filter(|row| may || row.has(EVEX))?;
    if lanes > 0 {
        let element = 2 + u8::from(row.has(EVEX_W));
        row.shift = (u32::from(lanes) << element == 1 << row.shift).then_some(element)?;
    }
    encode_row(function, Encoding { flags: row.flags | EVEX, ..row }, operands, code);
    Some(())
}

#[inline(always)]
fn encode_row(function: &Function, row: Encoding, operands: &[Operand], code: &mut Code) {
    let at = |position: u8| operands.get(usize::from(position)).copied();
    let number = |position: u8| at(position).map(register_number);
    let immediate = (at(row.imm).map(|operand| function.imm_value(operand) as u8))
        .or(number(row.is4).map(|register| register << 4))
        .or((row.then != 0).then_some(row.then));
    let mut head = Head {
        row,
        reg: number(row.reg).unwrap_or(row.digit),
        vvvv: number(row.vvvv).unwrap_or(0),
        mask: number(row.mask).unwrap_or(0),
    };
    if let Some(mode) = at(row.round) {
        head.row.length = function.imm_value(mode) as u8 & 3;
    }
    if row.has(MEMORY) {
        let memory = Memory::read(function, &operands[row.rm.into()..]);
        // The fifth bit of a vector index goes where that of `vvvv` would.
        head.vvvv |= memory.index.unwrap_or(0) & 16;
        let evex = head.needs_evex(0);
        let mut encoder = Encoder {
            function,
            row: &super::Encoding::EMPTY,
            code,
            opcode: 0,
            rex: 0,
            reg: head.reg,
            immediate: Immediate::Number(0),
            immediate_size: immediate.is_some().into(),
        };
        encoder.address(memory, if evex { row.shift } else { 0 }, |encoder, base, index| {
            head.write(evex, index >> 3 & 1, base >> 3, &mut encoder.code.bytes);
        });
    } else if let Some(mut rm) = number(row.rm) {
        let evex = head.needs_evex(rm);
        if !evex && rm >= 8 {
            head.shorten(&mut rm, immediate);
        }
        head.write(evex, rm >> 4, rm >> 3 & 1, &mut code.bytes);
        code.bytes.push(fields(3, head.reg, rm));
    } else {
        head.write(false, 0, 0, &mut code.bytes);
    }
    code.bytes.extend(immediate);
}

impl Encoding {
    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }
}

/// The prefix and the opcode.
struct Head {
    row: Encoding,
    reg: u8,
    vvvv: u8,
    mask: u8,
}

impl Head {
    fn needs_evex(&self, rm: u8) -> bool {
        self.row.has(EVEX) || self.reg | self.vvvv | rm >= 16
    }

    fn allows_two_bytes(&self) -> bool {
        self.row.map == 1 && !self.row.has(VEX_W)
    }

    /// Moves a high register out of `rm`, which the two-byte prefix cannot extend.
    fn shorten(&mut self, rm: &mut u8, immediate: Option<u8>) {
        let symmetric = immediate.is_some_and(|predicate| matches!(predicate & 7, 0 | 3 | 4 | 7));
        let commutes = self.row.has(COMMUTES) || self.row.has(PREDICATE) && symmetric;
        if commutes && self.vvvv < 8 && self.allows_two_bytes() {
            std::mem::swap(rm, &mut self.vvvv);
        } else if self.row.reverse != 0 && self.reg < 8 {
            std::mem::swap(rm, &mut self.reg);
            self.row.opcode = self.row.reverse;
            if self.row.reverse == MOVQ_STORE {
                self.row.prefix = 1;
            }
        }
    }

    /// `x` and `b` are the bits that extend the index and the base, or `rm`.
    fn write(&self, evex: bool, x: u8, b: u8, bytes: &mut Vec<u8>) {
        let row = &self.row;
        let flag = |flag: u8| u8::from(row.has(flag)) << 7;
        let extensions = !((self.reg & 8) << 4 | x << 6 | b << 5) & 0xe0;
        let source = (!self.vvvv & 15) << 3 | row.prefix;
        if evex {
            bytes.extend([
                0x62,
                extensions | !self.reg & 16 | row.map,
                flag(EVEX_W) | source | 4,
                flag(ZEROING)
                    | row.length << 5
                    | flag(SUPPRESSES) >> 3
                    | (!self.vvvv & 16) >> 1
                    | self.mask,
                row.opcode,
            ]);
        } else if x | b == 0 && self.allows_two_bytes() {
            bytes.extend([0xc5, extensions & 0x80 | source | row.length << 2, row.opcode]);
        } else {
            let last = flag(VEX_W) | source | row.length << 2;
            bytes.extend([0xc4, extensions | row.map, last, row.opcode]);
        }
    }
}
