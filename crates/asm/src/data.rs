//! Directives that append data or padding.

use lanewright_support::Align;

use crate::sections::Shape;
use crate::{Assembler, Cursor, Fault, Result, Value};

const MOST_ALIGNMENT: u64 = 1 << 30;
/// The most contents that repetition and alignment make, so that a short text takes little memory.
const MOST_FILLER: u64 = 256 << 20;
pub(crate) const TOO_MUCH_FILLER: &str = "there are more than 256 MiB of fill and padding";

pub(crate) fn uleb128(out: &mut Vec<u8>, value: u64) {
    leb128(out, value.into(), 0, 0);
}

pub(crate) fn sleb128(out: &mut Vec<u8>, value: i64) {
    leb128(out, value.into(), 1, 0);
}

/// With `sign` bits for a sign, and in at least `least` bytes.
pub(crate) fn leb128(out: &mut Vec<u8>, mut value: i128, sign: u32, least: u64) {
    let mut count = 1;
    while !matches!(value >> (7 - sign), 0 | -1) || count < least {
        out.push(value as u8 | 0x80);
        (value, count) = (value >> 7, count + 1);
    }
    out.push(value as u8 & 0x7f);
}

impl Assembler<'_> {
    /// Calls `item` for each member of a list with commas.
    pub fn each(
        &mut self,
        cursor: &mut Cursor,
        mut item: impl FnMut(&mut Self, &mut Cursor) -> Result,
    ) -> Result {
        while !cursor.is_done() {
            item(self, cursor)?;
            if !cursor.eat(",") {
                break;
            }
        }
        Ok(())
    }

    pub(crate) fn data_directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<bool> {
        match name {
            ".byte" | ".dc.b" => self.integers(1, cursor),
            ".short" | ".hword" | ".half" | ".value" | ".2byte" | ".dc.w" => {
                self.integers(2, cursor)
            }
            ".long" | ".int" | ".4byte" | ".dc.l" => self.integers(4, cursor),
            ".quad" | ".xword" | ".dword" | ".8byte" => self.integers(8, cursor),
            ".word" => self.integers(self.syntax.word, cursor),
            ".incbin" => {
                let bytes = crate::source::included(cursor, self.options.directories)?;
                let (skip, most) = (self.optional(cursor)?.unwrap_or(0), self.optional(cursor)?);
                let rest = bytes
                    .get(skip as usize..)
                    .ok_or_else(|| Fault::new("the file is too short"))?;
                self.repeat(1, most.and_then(|most| rest.get(..most as usize)).unwrap_or(rest))
            }
            ".dc.a" => self.integers(self.target.format().pointer_size, cursor),
            ".octa" | ".float" | ".single" | ".double" => self.each(cursor, |a, cursor| {
                let bytes = match name {
                    ".octa" => cursor.integer().map(|number| number.to_le_bytes().to_vec()),
                    ".double" => cursor.float().map(|number: f64| number.to_le_bytes().to_vec()),
                    _ => cursor.float().map(|number: f32| number.to_le_bytes().to_vec()),
                };
                bytes.map(|bytes| a.data(&bytes)).ok_or_else(|| cursor.fault("expected a number"))
            }),
            ".ascii" | ".asciz" | ".string" => self.each(cursor, |a, cursor| {
                a.data(&cursor.string()?);
                while cursor.peek() == Some(b'"') {
                    a.data(&cursor.string()?);
                }
                a.data(if name == ".ascii" { b"" } else { b"\0" });
                Ok(())
            }),
            ".uleb128" | ".sleb128" => self.each(cursor, |a, cursor| {
                let value = a.expression(cursor)?;
                a.map(false);
                a.add_part(Shape::Leb { value, signed: name == ".sleb128" }, 1);
                Ok(())
            }),
            ".zero" | ".skip" | ".space" | ".org" => {
                let mut value = self.expression(cursor)?;
                if name == ".org" {
                    value = self.distance_to(value);
                }
                let byte = self.optional(cursor)?.unwrap_or(0);
                self.skip(value, byte as u8)
            }
            ".fill" => {
                let count = self.number(cursor)?;
                let size = self.optional(cursor)?.unwrap_or(1).clamp(0, 8) as usize;
                let pattern = u64::from(self.optional(cursor)?.unwrap_or(0) as u32);
                self.repeat(count.max(0), &pattern.to_le_bytes()[..size])
            }
            ".ltorg" | ".pool" => self.write_pool(),
            ".p2align" => self.alignment(false, cursor),
            ".balign" => self.alignment(true, cursor),
            ".align" => self.alignment(self.syntax.aligns_bytes, cursor),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn integers(&mut self, size: u8, cursor: &mut Cursor) -> Result {
        self.each(cursor, |a, cursor| {
            let (start, value) = (*cursor, a.expression(cursor)?);
            match value.as_number() {
                Some(number) if fits_data(number, size) => {
                    a.data(&number.to_le_bytes()[..size.into()])
                }
                Some(_) => return Err(start.fault("the value is out of range")),
                None => a.value(size, value),
            }
            Ok(())
        })
    }

    /// A number after a comma, either of which may be missing.
    pub(crate) fn optional(&mut self, cursor: &mut Cursor) -> Result<Option<i64>> {
        let is_given = cursor.eat(",") && !matches!(cursor.peek(), None | Some(b','));
        is_given.then(|| self.constant(cursor)).transpose()
    }

    /// From here to a label, or to an offset in the current section.
    pub(crate) fn distance_to(&mut self, place: Value) -> Value {
        let start = crate::sections::Place { bytes: 0, parts: 0, ..self.place() };
        let start = self.symbols.add(".L", crate::symbols::Definition::Label(start));
        let target = self.symbols.add(".L", crate::symbols::Definition::Equal(place));
        let (symbol, addend) = place.as_number().map_or((target, 0), |offset| (start, offset));
        let distance = Value { symbol: Some(symbol), base: Some(self.here()), addend, modifier: 0 };
        self.evaluate(distance).unwrap_or(distance)
    }

    /// A count that depends on the layout is not guessed: in a run of `.org`s each depends on all
    /// before it, which would take a pass for each.
    pub(crate) fn skip(&mut self, count: Value, byte: u8) -> Result {
        if let Some(count) = count.as_number() {
            return self.repeat(count, &[byte]);
        }
        self.map(false);
        self.add_part(Shape::Fill { count, byte }, 0);
        Ok(())
    }

    pub(crate) fn repeat(&mut self, count: i64, pattern: &[u8]) -> Result {
        let count = u64::try_from(count).map_err(|_| Fault::new("the size is negative"))?;
        let (size, section) =
            (count.saturating_mul(pattern.len() as u64), &self.sections[self.current]);
        if !section.has_contents() && pattern.iter().all(|&byte| byte == 0) && size < 1 << 48 {
            self.add_part(Shape::Gap, size);
        } else if !self.affords_filler(size) {
            return Err(Fault::new(TOO_MUCH_FILLER));
        } else if size > 0 {
            self.data(&pattern.repeat(count as usize));
        }
        Ok(())
    }

    pub(crate) fn affords_filler(&mut self, size: u64) -> bool {
        self.filler = self.filler.saturating_add(size);
        self.filler <= MOST_FILLER
    }

    fn alignment(&mut self, counts_bytes: bool, cursor: &mut Cursor) -> Result {
        let align = self.power_of_two(counts_bytes, cursor)?;
        let fill = self.optional(cursor)?.map(|fill| fill as u8);
        let most = self.optional(cursor)?.filter(|&most| most > 0);
        self.align_with(align, fill, most.map_or(u64::MAX, |most| most as u64));
        Ok(())
    }

    pub(crate) fn power_of_two(
        &mut self,
        counts_bytes: bool,
        cursor: &mut Cursor,
    ) -> Result<Align> {
        let (start, number) = (*cursor, self.constant(cursor)? as u64);
        let bytes = if counts_bytes { number.max(1) } else { 1 << number.min(63) };
        match bytes.is_power_of_two() && bytes <= MOST_ALIGNMENT {
            true => Ok(Align::covering(bytes)),
            false => Err(start.fault("the alignment is too large or no power of two")),
        }
    }
}

/// With a sign or without.
pub(crate) fn fits_data(number: i64, size: u8) -> bool {
    size == 8 || (-1 << (8 * size - 1)..1 << (8 * size)).contains(&number)
}
