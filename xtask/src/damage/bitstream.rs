//! Bitcode as a flat list of entries, which can be changed and written again.
//!
//! What is written has no abbreviations, apart from those that blobs need.

use std::collections::HashMap;

const MAGIC: &[u8] = b"BC\xc0\xde";
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const BLOCK_INFO: u64 = 0;
/// The width of an entry's number, outside and inside blocks.
const WIDTHS: [u64; 2] = [2, 6];
const MOST_OPERANDS: u64 = 1 << 16;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

#[derive(Clone)]
pub enum Entry {
    Enter(u64),
    End,
    /// Its block's id; its code and then its operands; its blob.
    Record(u64, Vec<u64>, Option<Vec<u8>>),
}

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u64),
    Variable(u64),
    Array,
    Character,
    Blob,
}

struct Reader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
}

/// `None` if the container itself is damaged.
pub fn read(file: &[u8]) -> Option<Vec<Entry>> {
    let mut reader = Reader { bytes: file.strip_prefix(MAGIC)?, position: 0 };
    let (mut entries, mut open) = (Vec::new(), Vec::<(u64, u64, Vec<Vec<Field>>)>::new());
    let (mut shared, mut subject) = (HashMap::<u64, Vec<_>>::new(), 0);
    while !open.is_empty() || reader.position / 8 + 8 < reader.bytes.len() {
        match reader.fixed(open.last().map_or(WIDTHS[0], |block| block.1))? {
            END_BLOCK => {
                entries.extend((open.pop()?.0 != BLOCK_INFO).then_some(Entry::End));
                reader.align();
            }
            ENTER_BLOCK => {
                let (id, width) = (reader.variable(8)?, reader.variable(4)?);
                reader.align();
                reader.fixed(32)?;
                entries.extend((id != BLOCK_INFO).then_some(Entry::Enter(id)));
                open.push((id, width, shared.get(&id).cloned().unwrap_or_default()));
            }
            DEFINE_ABBREVIATION => match open.last_mut()? {
                (BLOCK_INFO, ..) => shared.entry(subject).or_default().push(reader.abbreviation()?),
                (.., own) => own.push(reader.abbreviation()?),
            },
            number => {
                let (id, _, own) = open.last()?;
                let (values, blob) = match number - UNABBREVIATED {
                    0 => reader.record(&[Field::Variable(6), Field::Array, Field::Variable(6)])?,
                    position => reader.record(own.get(position as usize - 1)?)?,
                };
                match *id {
                    _ if values.is_empty() => return None,
                    BLOCK_INFO => subject = *values.get(1)?,
                    id => entries.push(Entry::Record(id, values, blob)),
                }
            }
        }
    }
    Some(entries)
}

impl Reader<'_> {
    fn fixed(&mut self, width: u64) -> Option<u64> {
        let mut number = 0;
        for shift in 0..Some(width).filter(|&width| width <= 32)? {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            (number, self.position) = (number | u64::from(bit) << shift, self.position + 1);
        }
        Some(number)
    }

    fn variable(&mut self, width: u64) -> Option<u64> {
        let (mut number, each) = (0, Some(width).filter(|&width| width > 1)? - 1);
        for shift in (0..64).step_by(each as usize) {
            let chunk = self.fixed(width)?;
            number |= (chunk & !(1 << each)) << shift;
            if chunk >> each == 0 {
                return Some(number);
            }
        }
        None
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    fn length(&mut self) -> Option<u64> {
        self.variable(6).filter(|&length| length < MOST_OPERANDS)
    }

    fn abbreviation(&mut self) -> Option<Vec<Field>> {
        let count = self.variable(5)?;
        let field = |_| match self.fixed(1)? {
            1 => self.variable(8).map(Field::Literal),
            _ => match self.fixed(3)? {
                1 => self.variable(5).map(Field::Fixed),
                2 => self.variable(5).map(Field::Variable),
                other => [Field::Array, Field::Character, Field::Blob]
                    .get((other as usize).checked_sub(3)?)
                    .copied(),
            },
        };
        (0..count).map(field).collect()
    }

    fn scalar(&mut self, field: Field) -> Option<u64> {
        match field {
            Field::Literal(value) => Some(value),
            Field::Fixed(width) => self.fixed(width),
            Field::Variable(width) => self.variable(width),
            Field::Character => Some(CHAR6[self.fixed(6)? as usize].into()),
            Field::Array | Field::Blob => None,
        }
    }

    fn record(&mut self, mut fields: &[Field]) -> Option<(Vec<u64>, Option<Vec<u8>>)> {
        let mut values = Vec::new();
        loop {
            match *fields {
                [] => return Some((values, None)),
                [Field::Array, element] => {
                    for _ in 0..self.length()? {
                        values.push(self.scalar(element)?);
                    }
                    return Some((values, None));
                }
                [Field::Blob] => {
                    let length = self.length()? as usize;
                    self.align();
                    let blob = self.bytes.get(self.position / 8..)?.get(..length)?;
                    self.position += 8 * length;
                    self.align();
                    return Some((values, Some(blob.into())));
                }
                [field, ..] => values.push(self.scalar(field)?),
            }
            fields = &fields[1..];
        }
    }
}

struct Writer {
    bytes: Vec<u8>,
    /// In bits.
    position: usize,
}

pub fn write(entries: &[Entry]) -> Vec<u8> {
    let mut out = Writer { bytes: MAGIC.into(), position: 32 };
    // For each open block, where its contents start and how many abbreviations it has.
    let mut open: Vec<(usize, u64)> = Vec::new();
    for entry in entries {
        let width = WIDTHS[usize::from(!open.is_empty())];
        match (entry, open.last_mut()) {
            (Entry::Enter(id), _) => {
                out.fixed(ENTER_BLOCK, width);
                out.variable(*id, 8);
                out.variable(WIDTHS[1], 4);
                out.align();
                out.fixed(0, 32);
                open.push((out.bytes.len(), 0));
            }
            (_, None) => {}
            (Entry::End, Some(&mut (start, _))) => {
                out.fixed(END_BLOCK, width);
                out.align();
                let words = (out.bytes.len() - start) as u32 / 4;
                out.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
                open.pop();
            }
            (Entry::Record(_, values, None), _) => {
                out.fixed(UNABBREVIATED, width);
                out.variable(values[0], 6);
                out.variable(values.len() as u64 - 1, 6);
                values[1..].iter().for_each(|&value| out.variable(value, 6));
            }
            (Entry::Record(_, values, Some(blob)), Some((_, abbreviations))) => {
                *abbreviations += 1;
                out.blob_record(UNABBREVIATED + *abbreviations, values, blob);
            }
        }
    }
    out.bytes
}

impl Writer {
    fn fixed(&mut self, value: u64, width: u64) {
        for shift in 0..width {
            self.bytes.resize(self.position / 8 + 1, 0);
            self.bytes[self.position / 8] |=
                (value >> shift & 1).to_le_bytes()[0] << (self.position % 8);
            self.position += 1;
        }
    }

    fn variable(&mut self, mut value: u64, width: u64) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
        self.bytes.resize(self.position / 8, 0);
    }

    /// Defines the abbreviation `number` with `values` as its literals, and uses it.
    fn blob_record(&mut self, number: u64, values: &[u64], blob: &[u8]) {
        const BLOB: u64 = 5 << 1;
        self.fixed(DEFINE_ABBREVIATION, WIDTHS[1]);
        self.variable(values.len() as u64 + 1, 5);
        for &value in values {
            self.fixed(1, 1);
            self.variable(value, 8);
        }
        self.fixed(BLOB, 4);
        self.fixed(number, WIDTHS[1]);
        self.variable(blob.len() as u64, 6);
        self.align();
        self.bytes.extend(blob);
        self.position += 8 * blob.len();
        self.align();
    }
}
