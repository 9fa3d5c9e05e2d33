//! The `.cfi_*` directives, and the `.eh_frame` that they describe once the code is laid out.
//!
//! The instructions are those of DWARF 5, section 6.4.2.

use lanewright_mc::assembled::Header;
use lanewright_mc::elf;
use lanewright_mc::unwind::{Convention, FrameAddress, Row, end_entry};
use lanewright_support::Align;

use crate::data::{sleb128, uleb128};
use crate::sections::{self, Place};
use crate::{Assembler, Cursor, Dialect, Fault, Result, SymbolId, Value};

const ADVANCE: u8 = 0x40;
const ADVANCE_4: u8 = 0x04;
const UNDEFINED: u8 = 0x07;
const SAME_VALUE: u8 = 0x08;
const REGISTER: u8 = 0x09;
const OFFSET_WITH_SIGN: u8 = 0x13;
const VALUE_AT_OFFSET: u8 = 0x15;
const ARGUMENTS_SIZE: u8 = 0x2e;

const OMITTED: i64 = 0xff;
const RELATIVE: u8 = 0x10;
const RELATIVE_WORD: u8 = 0x1b;

/// A symbol, and how it is encoded.
type Pointer = (u8, SymbolId);

/// What the functions that share an entry have in common.
#[derive(Clone, Default, PartialEq, Eq)]
struct Common {
    personality: Option<Pointer>,
    table_encoding: Option<u8>,
    return_register: u16,
    /// Letters of the augmentation that have no data.
    letters: String,
    is_simple: bool,
}

struct Frame {
    common: Common,
    table: Option<Pointer>,
    start: SymbolId,
    end: Place,
    rows: Vec<(Place, Vec<u8>)>,
    /// The offset of the frame address, after those that are remembered.
    offsets: Vec<i64>,
}

#[derive(Default)]
pub(crate) struct Frames {
    /// At most one for each section.
    open: Vec<Frame>,
    closed: Vec<Frame>,
    are_only_for_debuggers: bool,
}

impl Frames {
    pub fn places(&mut self) -> impl Iterator<Item = &mut Place> {
        self.closed
            .iter_mut()
            .flat_map(|frame| frame.rows.iter_mut().map(|(place, _)| place).chain([&mut frame.end]))
    }

    pub fn finish(&self) -> Result {
        self.open
            .first()
            .map_or(Ok(()), |_| Err(Fault::new("a .cfi_startproc has no .cfi_endproc")))
    }
}

impl Assembler<'_> {
    pub(crate) fn frame_directive(
        &mut self,
        dialect: &dyn Dialect,
        name: &str,
        cursor: &mut Cursor,
    ) -> Result<bool> {
        let Some(name) = name.strip_prefix(".cfi_") else { return Ok(false) };
        let convention = &self.target.format().unwind;
        let own = self.frames.open.iter().position(|frame| frame.end.section == self.current);
        match (name, own.map(|at| self.frames.open.swap_remove(at))) {
            ("sections", open) => {
                self.frames.open.extend(open);
                self.frames.are_only_for_debuggers = !cursor.take_rest().contains(".eh_frame");
            }
            ("startproc", None) => {
                let (return_register, is_simple) =
                    (convention.return_register, cursor.eat("simple"));
                let start = self.here();
                let end = self.place();
                self.frames.open.push(Frame {
                    common: Common { return_register, is_simple, ..Common::default() },
                    table: None,
                    start,
                    end,
                    rows: Vec::new(),
                    offsets: vec![if is_simple { 0 } else { convention.frame_address.offset }],
                });
            }
            ("startproc", Some(_)) => return Err(Fault::new("the last frame has no .cfi_endproc")),
            (_, None) if !self.frames.open.is_empty() => {
                return Err(Fault::new("the frame started in another section"));
            }
            (_, None) => return Err(Fault::new("there is no .cfi_startproc before this")),
            ("endproc", Some(frame)) => {
                self.frames.closed.push(Frame { end: self.place(), ..frame })
            }
            (_, Some(mut frame)) => {
                let mut bytes = Vec::new();
                if let Some(row) = self.frame_row(dialect, name, cursor, &mut frame, &mut bytes)? {
                    row.encode(convention, 0, &mut bytes);
                }
                frame.rows.push((self.place(), bytes));
                self.frames.open.push(frame);
            }
        }
        Ok(true)
    }

    /// Gives the directive's row, or else appends its bytes or changes the frame.
    fn frame_row(
        &mut self,
        dialect: &dyn Dialect,
        name: &str,
        cursor: &mut Cursor,
        frame: &mut Frame,
        out: &mut Vec<u8>,
    ) -> Result<Option<Row>> {
        let register = |a: &mut Self, cursor: &mut Cursor| {
            let named = cursor.attempt(|cursor| dialect.dwarf_register(cursor));
            let number = named.map_or_else(|| a.constant(cursor).map(|number| number as u16), Ok);
            cursor.eat(",");
            number
        };
        let factor = self.target.format().unwind.data_factor;
        let factored = |offset: i64| match offset % factor {
            0 => Ok(offset / factor),
            _ => Err(Fault::new(format!("the offset is no multiple of {}", factor.abs()))),
        };
        let current = frame.offsets.last_mut().expect("the current offset is never dropped");
        match name {
            "def_cfa" => {
                let register = register(self, cursor)?;
                *current = self.constant(cursor)?;
                factored((*current).min(0))?;
                return Ok(Some(Row::FrameAddress(FrameAddress { register, offset: *current })));
            }
            "def_cfa_offset" | "adjust_cfa_offset" => {
                let base = if name == "def_cfa_offset" { 0 } else { *current };
                *current = base.wrapping_add(self.constant(cursor)?);
                if let Ok(offset) = u64::try_from(*current) {
                    return Ok(Some(Row::FrameOffset(offset)));
                }
                out.push(OFFSET_WITH_SIGN);
                sleb128(out, factored(*current)?);
            }
            "def_cfa_register" => return Ok(Some(Row::FrameRegister(register(self, cursor)?))),
            "offset" | "rel_offset" => {
                let (register, offset) = (register(self, cursor)?, self.constant(cursor)?);
                let offset = offset.wrapping_sub(if name == "offset" { 0 } else { *current });
                factored(offset)?;
                return Ok(Some(Row::Saved { register, offset }));
            }
            "restore" => {
                while !cursor.is_done() {
                    Row::Reloaded(register(self, cursor)?).encode(
                        &self.target.format().unwind,
                        0,
                        out,
                    );
                }
            }
            "remember_state" => {
                frame.offsets.extend_from_within(frame.offsets.len() - 1..);
                return Ok(Some(Row::Remember));
            }
            "restore_state" => {
                frame.offsets.truncate(1.max(frame.offsets.len() - 1));
                return Ok(Some(Row::Restore));
            }
            "negate_ra_state" | "window_save" => return Ok(Some(Row::ToggleSigned)),
            "undefined" | "same_value" | "register" | "val_offset" => {
                let code = [UNDEFINED, SAME_VALUE, REGISTER, VALUE_AT_OFFSET];
                out.push(code["usrv".find(&name[..1]).expect("one of the four")]);
                uleb128(out, register(self, cursor)?.into());
                match name {
                    "register" => uleb128(out, register(self, cursor)?.into()),
                    "val_offset" => sleb128(out, factored(self.constant(cursor)?)?),
                    _ => {}
                }
            }
            "gnu_args_size" => {
                out.push(ARGUMENTS_SIZE);
                uleb128(out, self.constant(cursor)? as u64);
            }
            "escape" => {
                self.each(cursor, |a, cursor| a.constant(cursor).map(|byte| out.push(byte as u8)))?
            }
            "personality" => frame.common.personality = self.pointer(cursor)?,
            "lsda" => {
                frame.table = self.pointer(cursor)?;
                frame.common.table_encoding = frame.table.map(|(encoding, _)| encoding);
            }
            "return_column" => frame.common.return_register = register(self, cursor)?,
            "signal_frame" => frame.common.letters.push('S'),
            "b_key_frame" => frame.common.letters.push('B'),
            _ => return Err(Fault::new(format!("unknown directive '.cfi_{name}'"))),
        }
        Ok(None)
    }

    fn pointer(&mut self, cursor: &mut Cursor) -> Result<Option<Pointer>> {
        let (start, encoding) = (*cursor, self.constant(cursor)?);
        if encoding == OMITTED {
            return Ok(None);
        } else if encoding & !0x9f != 0 || !matches!(encoding & 7, 0 | 2..=4) {
            return Err(start.fault("unsupported encoding of a pointer"));
        }
        cursor.expect(",")?;
        Ok(Some((encoding as u8, self.symbol(cursor)?)))
    }

    fn pointer_size(&self, encoding: u8) -> u8 {
        match encoding & 7 {
            0 => self.target.format().pointer_size,
            size => 1 << (size - 1),
        }
    }

    fn write_pointer(&mut self, (encoding, symbol): Pointer) {
        let base = (encoding & RELATIVE != 0).then(|| self.here());
        self.value(self.pointer_size(encoding), Value { base, ..symbol.into() });
    }

    /// Appends an entry, with its length before it and its padding.
    fn entry(&mut self, body: impl FnOnce(&mut Self)) -> usize {
        let start = self.place().bytes;
        self.data(&[0; 4]);
        body(self);
        end_entry(&mut self.sections[self.current].bytes, start, 4);
        start
    }

    fn write_common(&mut self, common: &Common, convention: &Convention) {
        let letter = |present: bool, letter| if present { letter } else { "" };
        let personality = letter(common.personality.is_some(), "P");
        let table = letter(common.table_encoding.is_some(), "L");
        let mut bytes =
            format!("\0\0\0\0\x01z{personality}{table}R{}\0", common.letters).into_bytes();
        uleb128(&mut bytes, convention.code_factor.into());
        sleb128(&mut bytes, convention.data_factor);
        let pointer = common.personality.map_or(0, |(encoding, _)| 1 + self.pointer_size(encoding));
        bytes.extend([common.return_register as u8, pointer + table.len() as u8 + 1]);
        self.data(&bytes);
        if let Some(pointer) = common.personality {
            self.data(&[pointer.0]);
            self.write_pointer(pointer);
        }
        bytes = common.table_encoding.into_iter().chain([RELATIVE_WORD]).collect();
        if !common.is_simple {
            Row::FrameAddress(convention.frame_address).encode(convention, 0, &mut bytes);
            if let Some(offset) = convention.return_offset {
                Row::Saved { register: convention.return_register, offset }
                    .encode(convention, 0, &mut bytes);
            }
        }
        self.data(&bytes);
    }

    /// Appends `.eh_frame`, which has no parts and so leaves the layout as it is.
    pub(crate) fn write_frames(&mut self) {
        let frames = std::mem::take(&mut self.frames);
        if frames.closed.is_empty() || frames.are_only_for_debuggers {
            return;
        }
        let format = self.target.format();
        let (convention, align) = (&format.unwind, Align::covering(format.pointer_size.into()));
        let (kind, flags) = (convention.section_type, elf::SHF_ALLOC);
        self.current = self.section(
            Header { kind, flags, align, ..sections::header(".eh_frame") },
            i64::MIN,
            0,
        );
        let mut written: Vec<(&Common, usize)> = Vec::new();
        let mut last = 0;
        for frame in &frames.closed {
            let known =
                written.iter().find(|(common, _)| **common == frame.common).map(|each| each.1);
            let common =
                known.unwrap_or_else(|| self.entry(|a| a.write_common(&frame.common, convention)));
            written.extend(known.is_none().then_some((&frame.common, common)));
            last = self.entry(|a| {
                a.data(&((a.place().bytes - common) as u32).to_le_bytes());
                a.write_pointer((RELATIVE_WORD, frame.start));
                let start = a.label_place(frame.start).map_or(0, |place| a.offset_of(place));
                a.data(&((a.offset_of(frame.end) - start) as u32).to_le_bytes());
                a.data(&[frame.table.map_or(0, |(encoding, _)| a.pointer_size(encoding))]);
                frame.table.into_iter().for_each(|table| a.write_pointer(table));
                let mut reached = start;
                for (place, bytes) in frame.rows.iter().filter(|(_, bytes)| !bytes.is_empty()) {
                    let step = (a.offset_of(*place) - reached) / u64::from(convention.code_factor);
                    reached += step * u64::from(convention.code_factor);
                    match step {
                        0 => {}
                        1..0x40 => a.data(&[ADVANCE | step as u8]),
                        _ => {
                            let (code, size) = match step {
                                ..0x100 => (ADVANCE_4 - 2, 1),
                                0x100..0x1_0000 => (ADVANCE_4 - 1, 2),
                                _ => (ADVANCE_4, 4),
                            };
                            a.data(&[&[code], &step.to_le_bytes()[..size]].concat());
                        }
                    }
                    a.data(bytes);
                }
            });
        }
        end_entry(&mut self.sections[self.current].bytes, last, format.pointer_size.into());
    }
}
