//! The bitstream container: fields of any width, nested blocks, abbreviations and records.
//!
//! Bits past the end of the input read as zeros, so single fields need no checks: the position is
//! compared with the end of the block once for each entry and before each array.

use std::ops::Range;

use super::Result;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

const TRUNCATED: &str = "a record runs past the end of its block";
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    input: &'a [u8],
    /// In bits from the start of the input.
    pub position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(input: &'a [u8], position: usize) -> Self {
        Self { input, position }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let byte = self.position / 8;
        let word = match self.input.get(byte..byte + 8) {
            Some(bytes) => u64::from_le_bytes(bytes.try_into().expect("eight bytes")),
            None => last_word(self.input, byte),
        };
        word >> (self.position % 8)
    }

    /// `width` is at most 32.
    #[inline(always)]
    pub fn fixed(&mut self, width: u32) -> u64 {
        let bits = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        bits
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows. One that does
    /// not fit in 64 bits is cut short; what then follows is read as garbage, and checked as such.
    #[inline(always)]
    pub fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut number, mut shift) = (chunk & (more - 1), width - 1);
        while chunk & more != 0 && shift < 64 {
            chunk = self.fixed(width);
            number |= (chunk & (more - 1)) << shift;
            shift += width - 1;
        }
        number
    }

    /// `vbr(6)`, with no branch on the length for numbers of up to 20 bits.
    #[inline(always)]
    fn vbr6(&mut self) -> u64 {
        let bits = self.peek();
        let last_chunks = !bits & 0o40404040;
        if last_chunks == 0 {
            return self.vbr(6);
        }
        self.position += last_chunks.trailing_zeros() as usize + 1;
        let bits = bits & (last_chunks ^ (last_chunks - 1));
        bits & 0x1f | bits >> 1 & 0x3e0 | bits >> 2 & 0x7c00 | bits >> 3 & 0xf_8000
    }

    #[inline(always)]
    fn field(&mut self, field: &Field) -> u64 {
        let bits = self.peek() & u64::from(field.mask);
        if (bits | Field::ALWAYS) & field.escape == 0 {
            self.position += field.width as usize;
            bits | field.literal
        } else if field.escape == Field::ALWAYS {
            CHAR6[self.fixed(6) as usize].into()
        } else if field.width == 6 {
            self.vbr6()
        } else {
            self.vbr(field.width)
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }
}

#[cold]
fn last_word(input: &[u8], byte: usize) -> u64 {
    let rest = input.get(byte..).unwrap_or_default();
    rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// One operand of an abbreviation. Literals, fixed fields and short variable fields are all
/// `bits & mask | literal`, which spares a branch on the kind.
#[derive(Clone, Copy, Debug, Default)]
struct Field {
    literal: u64,
    /// The bits that call for more work: the top bit of a variable field, `ALWAYS` for a character.
    escape: u64,
    mask: u32,
    width: u32,
}

impl Field {
    const ALWAYS: u64 = 1 << 63;

    fn new(width: u64, escape: u64) -> Self {
        Self { literal: 0, escape, mask: ((1u64 << width) - 1) as u32, width: width as u32 }
    }
}

#[derive(Clone, Copy, Debug)]
enum Tail {
    None,
    Array(Field),
    Blob,
}

#[derive(Clone, Debug)]
pub struct Abbreviation {
    code: Field,
    fields: Box<[Field]>,
    tail: Tail,
}

impl Abbreviation {
    /// Keeps the work for a record in proportion to its size, although literals take no bits.
    const MAX_OPERANDS: u64 = 256;

    fn read(cursor: &mut Cursor) -> Result<Self> {
        const INVALID: &str = "invalid abbreviation";
        let count = cursor.vbr(5);
        if count > Self::MAX_OPERANDS {
            return Err(INVALID);
        }
        let (mut fields, mut tail, mut is_array) = (Vec::new(), Tail::None, false);
        for left in (0..count).rev() {
            if cursor.fixed(1) == 1 {
                fields.push(Field { literal: cursor.vbr(8), ..Field::default() });
                continue;
            }
            match cursor.fixed(3) {
                encoding @ (1 | 2) => fields.push(match (encoding, cursor.vbr(5)) {
                    (_, 0) => Field::default(),
                    (1, width @ ..=32) => Field::new(width, 0),
                    (2, width @ 2..=32) => Field::new(width, 1 << (width - 1)),
                    _ => return Err(INVALID),
                }),
                3 if left == 1 => is_array = true,
                4 => fields.push(Field::new(6, Field::ALWAYS)),
                5 if left == 0 && !is_array => tail = Tail::Blob,
                _ => return Err(INVALID),
            }
        }
        if is_array {
            tail = Tail::Array(fields.pop().ok_or(INVALID)?);
        }
        let (&code, fields) = fields.split_first().ok_or(INVALID)?;
        Ok(Self { code, fields: fields.into(), tail })
    }
}

/// A block that has been located and not entered.
#[derive(Clone, Copy, Debug)]
pub struct BlockHeader {
    pub id: u64,
    /// The width of the number that starts each entry.
    pub width: u32,
    /// Its contents, in bits from the start of the input.
    pub start: usize,
    pub end: usize,
}

/// The abbreviations that every block of a kind starts with.
#[derive(Default)]
pub struct BlockInfo {
    by_block: [Vec<Abbreviation>; 32],
}

impl BlockInfo {
    pub const ID: u64 = 0;

    pub fn read(&mut self, input: &[u8], header: BlockHeader) -> Result<()> {
        const SET_BLOCK: u64 = 1;
        let (mut block, mut record) = (Block::new(input, header, &[]), Record::default());
        let mut subject = u64::MAX;
        loop {
            let entry = block.next(&mut record)?;
            let defined = block.own.drain(..);
            if let Some(list) = self.by_block.get_mut(subject as usize) {
                list.extend(defined);
            }
            match entry {
                Entry::End => return Ok(()),
                Entry::Record(SET_BLOCK) => subject = record.fields().next()?,
                _ => {}
            }
        }
    }

    pub fn enter<'b>(&'b self, input: &'b [u8], header: BlockHeader) -> Block<'b> {
        let shared = self.by_block.get(header.id as usize).map_or(&[][..], Vec::as_slice);
        Block::new(input, header, shared)
    }
}

pub enum Entry {
    /// The record's code. Its operands are in the buffer.
    Record(u64),
    /// A nested block, which has been skipped.
    Block(BlockHeader),
    End,
}

/// A reused buffer for the operands of a record.
#[derive(Default)]
pub struct Record {
    /// Never shrinks, so that filling it needs no checks of capacity.
    buffer: Vec<u64>,
    len: usize,
    /// The bytes of the input that hold the last blob.
    pub blob: Range<usize>,
    /// Where the last entry starts, in bits. Errors are reported there.
    pub position: usize,
}

impl Record {
    #[inline(always)]
    pub fn operands(&self) -> &[u64] {
        &self.buffer[..self.len]
    }

    #[inline(always)]
    pub fn fields(&self) -> Fields<'_> {
        Fields(self.operands())
    }

    /// Makes the length `len`, and returns the operands from `start` on.
    #[inline(always)]
    fn resize(&mut self, start: usize, len: usize) -> &mut [u64] {
        if len > self.buffer.len() {
            self.buffer.resize(len, 0);
        }
        self.len = len;
        &mut self.buffer[start..len]
    }
}

/// The operands of a record that have not been used yet.
#[derive(Clone, Copy)]
pub struct Fields<'r>(pub &'r [u64]);

impl<'r> Fields<'r> {
    const TOO_FEW: &'static str = "a record has too few operands";

    #[inline(always)]
    pub fn next(&mut self) -> Result<u64> {
        let (&first, rest) = self.0.split_first().ok_or(Self::TOO_FEW)?;
        self.0 = rest;
        Ok(first)
    }

    /// The next operand, for one that writers leave out when it is zero.
    #[inline(always)]
    pub fn optional(&mut self) -> u64 {
        self.next().unwrap_or(0)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&first, rest) = self.0.split_first_chunk().ok_or(Self::TOO_FEW)?;
        self.0 = rest;
        Ok(first)
    }

    pub fn take(&mut self, count: u64) -> Result<&'r [u64]> {
        let (first, rest) = self.0.split_at_checked(count as usize).ok_or(Self::TOO_FEW)?;
        self.0 = rest;
        Ok(first)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Operands that each hold a byte.
pub fn bytes(operands: &[u64]) -> impl Iterator<Item = u8> {
    operands.iter().map(|&operand| operand as u8)
}

pub fn string(operands: &[u64]) -> String {
    String::from_utf8(bytes(operands).collect())
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Undoes the encoding that moves the sign to the lowest bit. "Minus zero" is the least number.
#[inline]
pub fn signed(operand: u64) -> u64 {
    match operand {
        1 => 1 << 63,
        _ if operand & 1 == 0 => operand >> 1,
        _ => (operand >> 1).wrapping_neg(),
    }
}

/// A position within a block, and the abbreviations in force there.
pub struct Block<'b> {
    pub cursor: Cursor<'b>,
    width: u32,
    end: usize,
    shared: &'b [Abbreviation],
    own: Vec<Abbreviation>,
}

impl<'b> Block<'b> {
    pub fn new(input: &'b [u8], header: BlockHeader, shared: &'b [Abbreviation]) -> Self {
        let BlockHeader { width, start, end, .. } = header;
        Self { cursor: Cursor::new(input, start), width, end, shared, own: Vec::new() }
    }

    /// Everything that [`Block::new`] needs in order to read this block's records again.
    pub fn into_abbreviations(mut self) -> Vec<Abbreviation> {
        self.own.splice(..0, self.shared.iter().cloned());
        self.own
    }

    #[inline(always)]
    pub fn next(&mut self, record: &mut Record) -> Result<Entry> {
        loop {
            // A copy that the compiler can keep in registers.
            let mut cursor = self.cursor;
            record.position = cursor.position;
            if cursor.position >= self.end {
                return Err("a block has no end marker");
            }
            let id = cursor.fixed(self.width);
            let code = if id >= FIRST_ABBREVIATION {
                let index = (id - FIRST_ABBREVIATION) as usize;
                let abbreviation = match self.shared.get(index) {
                    Some(abbreviation) => abbreviation,
                    None => {
                        self.own.get(index - self.shared.len()).ok_or("unknown abbreviation")?
                    }
                };
                self.abbreviated(&mut cursor, abbreviation, record)?
            } else if id == UNABBREVIATED {
                let code = cursor.vbr6();
                let len = self.length(&mut cursor, 6)?;
                record.resize(0, len).fill_with(|| cursor.vbr6());
                code
            } else {
                self.cursor = cursor;
                match self.structure(id)? {
                    Some(entry) => return Ok(entry),
                    None => continue,
                }
            };
            self.cursor = cursor;
            return Ok(Entry::Record(code));
        }
    }

    /// The code of the next record, skipping nested blocks; `None` at the end.
    pub fn next_record(&mut self, record: &mut Record) -> Result<Option<u64>> {
        loop {
            match self.next(record)? {
                Entry::Record(code) => return Ok(Some(code)),
                Entry::Block(_) => {}
                Entry::End => return Ok(None),
            }
        }
    }

    /// Reads the length of a list, and checks that the block has room for it.
    #[inline(always)]
    fn length(&self, cursor: &mut Cursor, bits_each: u32) -> Result<usize> {
        let len = cursor.vbr6();
        let room = self.end.saturating_sub(cursor.position) as u64;
        if len.saturating_mul(bits_each.into()) > room { Err(TRUNCATED) } else { Ok(len as usize) }
    }

    #[inline(always)]
    fn abbreviated(
        &self,
        cursor: &mut Cursor,
        abbreviation: &Abbreviation,
        record: &mut Record,
    ) -> Result<u64> {
        let Abbreviation { code, fields, tail } = abbreviation;
        let code = cursor.field(code);
        for (operand, field) in record.resize(0, fields.len()).iter_mut().zip(fields) {
            *operand = cursor.field(field);
        }
        match tail {
            Tail::None => {}
            Tail::Array(element) => {
                let len = self.length(cursor, element.width.max(1))?;
                record.resize(fields.len(), fields.len() + len).fill_with(|| cursor.field(element));
            }
            Tail::Blob => {
                let len = self.length(cursor, 8)?;
                cursor.align();
                record.blob = cursor.position / 8..cursor.position / 8 + len;
                cursor.position += len * 8;
                if cursor.position > self.end {
                    return Err(TRUNCATED);
                }
                cursor.align();
            }
        }
        Ok(code)
    }

    /// Handles an entry that is not a record.
    #[inline(never)]
    fn structure(&mut self, id: u64) -> Result<Option<Entry>> {
        let cursor = &mut self.cursor;
        match id {
            END_BLOCK => Ok(Some(Entry::End)),
            ENTER_BLOCK => {
                let (id, width) = (cursor.vbr(8), cursor.vbr(4));
                cursor.align();
                let words = cursor.fixed(32) as usize;
                let (start, end) = (cursor.position, cursor.position + words * 32);
                if end > self.end {
                    return Err("a block runs past the end of what contains it");
                }
                if !(2..=32).contains(&width) {
                    return Err("a block has an invalid abbreviation width");
                }
                cursor.position = end;
                Ok(Some(Entry::Block(BlockHeader { id, width: width as u32, start, end })))
            }
            _ => {
                debug_assert_eq!(id, DEFINE_ABBREVIATION);
                self.own.push(Abbreviation::read(cursor)?);
                Ok(None)
            }
        }
    }
}
