//! Call frame information: its rows as DWARF and as `.cfi_*` directives, and `.eh_frame`.
//!
//! Registers have their DWARF numbers. The layout of `.eh_frame` is that of the Linux Standard
//! Base, "Exception Frames".

use crate::object_file::UnwindEntry;
use crate::{SymbolId, text};

const DW_CFA_ADVANCE_LOC: u8 = 0x40;
const DW_CFA_OFFSET: u8 = 0x80;
const DW_CFA_RESTORE: u8 = 0xc0;
const DW_CFA_ADVANCE_LOC1: u8 = 0x02;
const DW_CFA_ADVANCE_LOC2: u8 = 0x03;
const DW_CFA_ADVANCE_LOC4: u8 = 0x04;
const DW_CFA_RESTORE_EXTENDED: u8 = 0x06;
const DW_CFA_REMEMBER_STATE: u8 = 0x0a;
const DW_CFA_RESTORE_STATE: u8 = 0x0b;
const DW_CFA_DEF_CFA: u8 = 0x0c;
const DW_CFA_DEF_CFA_REGISTER: u8 = 0x0d;
const DW_CFA_DEF_CFA_OFFSET: u8 = 0x0e;
const DW_CFA_OFFSET_EXTENDED_SF: u8 = 0x11;
const DW_CFA_DEF_CFA_SF: u8 = 0x12;
const DW_CFA_NEGATE_RA_STATE: u8 = 0x2d;
const DW_EH_PE_PCREL_SDATA4: u8 = 0x1b;
const DW_EH_PE_INDIRECT: u8 = 0x80;

/// The canonical frame address: a register plus an offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameAddress {
    pub register: u16,
    pub offset: i64,
}

/// What holds on entry to every function of a target.
#[derive(Debug)]
pub struct Convention {
    pub section_type: u32,
    pub code_factor: u32,
    pub data_factor: i64,
    pub frame_address: FrameAddress,
    pub return_register: u16,
    /// Where the return address is, from the frame address, if a call puts it on the stack.
    pub return_offset: Option<i64>,
}

/// A change to the rules for unwinding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Row {
    FrameAddress(FrameAddress),
    FrameRegister(u16),
    FrameOffset(u64),
    Saved {
        register: u16,
        offset: i64,
    },
    Reloaded(u16),
    /// The return address is now signed, or no longer.
    ToggleSigned,
    Remember,
    Restore,
}

/// Follows a function's rows, so that each says only what changes.
#[derive(Debug, Default)]
pub struct Compactor {
    /// The remembered frame addresses, then the current one.
    stack: Vec<FrameAddress>,
}

impl Compactor {
    pub fn reset(&mut self, convention: &Convention) {
        self.stack.clear();
        self.stack.push(convention.frame_address);
    }

    /// The shortest row that has the effect of `row`, if it has any.
    pub fn compact(&mut self, row: Row) -> Option<Row> {
        let current = self.stack.last_mut().expect("no state is restored before it is remembered");
        let old = *current;
        match row {
            Row::FrameAddress(new) if new == old => return None,
            Row::FrameAddress(new) => {
                *current = new;
                if new.offset == old.offset {
                    return Some(Row::FrameRegister(new.register));
                } else if new.register == old.register && new.offset >= 0 {
                    return Some(Row::FrameOffset(new.offset as u64));
                }
            }
            Row::FrameRegister(register) => current.register = register,
            Row::FrameOffset(offset) => current.offset = offset as i64,
            Row::Saved { .. } | Row::Reloaded(_) | Row::ToggleSigned => {}
            Row::Remember => self.stack.push(old),
            Row::Restore => self.stack.truncate(self.stack.len() - 1),
        }
        Some(row)
    }
}

impl Row {
    pub fn print(self, out: &mut Vec<u8>) {
        let (name, register, offset) = match self {
            Self::FrameAddress(new) => ("def_cfa\t", Some(new.register), Some(new.offset)),
            Self::FrameRegister(register) => ("def_cfa_register\t", Some(register), None),
            Self::FrameOffset(offset) => ("def_cfa_offset\t", None, Some(offset as i64)),
            Self::Saved { register, offset } => ("offset\t", Some(register), Some(offset)),
            Self::Reloaded(register) => ("restore\t", Some(register), None),
            Self::ToggleSigned => ("negate_ra_state", None, None),
            Self::Remember => ("remember_state", None, None),
            Self::Restore => ("restore_state", None, None),
        };
        out.extend(b"\t.cfi_");
        out.extend(name.as_bytes());
        for (index, number) in register.map(i64::from).into_iter().chain(offset).enumerate() {
            if index > 0 {
                out.extend(b", ");
            }
            text::signed(out, number);
        }
        out.push(b'\n');
    }

    /// Appends the row, which takes effect `advance` bytes of code after the one before it.
    pub fn encode(self, convention: &Convention, advance: u32, out: &mut Vec<u8>) {
        match advance / convention.code_factor {
            0 => {}
            step @ 1..0x40 => out.push(DW_CFA_ADVANCE_LOC | step as u8),
            step @ 0x40..0x100 => out.extend([DW_CFA_ADVANCE_LOC1, step as u8]),
            step @ 0x100..0x1_0000 => {
                out.extend([DW_CFA_ADVANCE_LOC2, step as u8, (step >> 8) as u8]);
            }
            step => {
                out.push(DW_CFA_ADVANCE_LOC4);
                out.extend(step.to_le_bytes());
            }
        }
        let mut operation = |code, operand| {
            out.push(code);
            uleb128(out, operand);
        };
        match self {
            Self::FrameAddress(FrameAddress { register, offset: offset @ 0.. }) => {
                operation(DW_CFA_DEF_CFA, register.into());
                uleb128(out, offset as u64);
            }
            Self::FrameAddress(FrameAddress { register, offset }) => {
                operation(DW_CFA_DEF_CFA_SF, register.into());
                sleb128(out, offset / convention.data_factor);
            }
            Self::FrameRegister(register) => operation(DW_CFA_DEF_CFA_REGISTER, register.into()),
            Self::FrameOffset(offset) => operation(DW_CFA_DEF_CFA_OFFSET, offset),
            Self::Saved { register, offset } => match (register, offset / convention.data_factor) {
                (..64, slots @ 0..) => operation(DW_CFA_OFFSET | register as u8, slots as u64),
                (_, slots) => {
                    operation(DW_CFA_OFFSET_EXTENDED_SF, register.into());
                    sleb128(out, slots);
                }
            },
            Self::Reloaded(register @ ..64) => out.push(DW_CFA_RESTORE | register as u8),
            Self::Reloaded(register) => operation(DW_CFA_RESTORE_EXTENDED, register.into()),
            Self::ToggleSigned => out.push(DW_CFA_NEGATE_RA_STATE),
            Self::Remember => out.push(DW_CFA_REMEMBER_STATE),
            Self::Restore => out.push(DW_CFA_RESTORE_STATE),
        }
    }
}

/// The bytes of `.eh_frame`: an entry for each function, and a common one for each personality.
#[derive(Default)]
pub(crate) struct Table {
    pub bytes: Vec<u8>,
    /// The fields that hold the distance to a symbol.
    pub distances: Vec<(u32, SymbolId)>,
    /// Where the common entry is for each pointer to a personality, and for none.
    commons: Vec<(Option<SymbolId>, u32)>,
    last_entry: usize,
}

impl Table {
    fn common(&mut self, convention: &Convention, personality: Option<SymbolId>) -> u32 {
        if let Some(&(_, known)) = self.commons.iter().find(|common| common.0 == personality) {
            return known;
        }
        let start = self.bytes.len() as u32;
        self.commons.push((personality, start));
        self.entry(0, |table| {
            let out = &mut table.bytes;
            out.extend(if personality.is_some() { &b"\x01zPLR\0"[..] } else { b"\x01zR\0" });
            uleb128(out, convention.code_factor.into());
            sleb128(out, convention.data_factor);
            out.extend([convention.return_register as u8, 1 + 6 * u8::from(personality.is_some())]);
            if let Some(pointer) = personality {
                out.push(DW_EH_PE_INDIRECT | DW_EH_PE_PCREL_SDATA4);
                table.distance(pointer);
                table.bytes.push(DW_EH_PE_PCREL_SDATA4);
            }
            let out = &mut table.bytes;
            out.push(DW_EH_PE_PCREL_SDATA4);
            Row::FrameAddress(convention.frame_address).encode(convention, 0, out);
            if let Some(offset) = convention.return_offset {
                let register = convention.return_register;
                Row::Saved { register, offset }.encode(convention, 0, out);
            }
        });
        start
    }

    pub fn add(&mut self, convention: &Convention, function: &UnwindEntry) {
        let common = self.common(convention, function.handler.map(|handler| handler.personality));
        self.entry(self.bytes.len() as u32 + 4 - common, |table| {
            table.distance(function.start);
            table.bytes.extend(function.size.to_le_bytes());
            table.bytes.push(4 * u8::from(function.handler.is_some()));
            function.handler.into_iter().for_each(|handler| table.distance(handler.table));
            table.bytes.extend_from_slice(function.rows);
        });
    }

    fn distance(&mut self, symbol: SymbolId) {
        self.distances.push((self.bytes.len() as u32, symbol));
        self.bytes.extend([0; 4]);
    }

    fn entry(&mut self, distance_to_common: u32, body: impl FnOnce(&mut Self)) {
        let start = self.bytes.len();
        self.bytes.extend([0; 4]);
        self.bytes.extend(distance_to_common.to_le_bytes());
        body(self);
        end_entry(&mut self.bytes, start, 4);
        self.last_entry = start;
    }

    pub fn finish(&mut self, section_align: usize) {
        end_entry(&mut self.bytes, self.last_entry, section_align);
    }
}

/// Pads the entry from `start` on until `table` is a multiple of `unit`, and fills in its length.
///
/// The last entry must reach the section's alignment. A partial link fills a gap with zeros, and
/// those would end the table.
pub fn end_entry(table: &mut Vec<u8>, start: usize, unit: usize) {
    table.resize(table.len().next_multiple_of(unit), 0);
    let length = (table.len() - start - 4) as u32;
    table[start..start + 4].copy_from_slice(&length.to_le_bytes());
}

pub fn uleb128(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn sleb128(out: &mut Vec<u8>, mut value: i64) {
    while !(-0x40..0x40).contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}
