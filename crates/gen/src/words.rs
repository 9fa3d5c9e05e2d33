//! Encodings made of 32-bit words, in which the bits of operands go to fixed places.
//!
//! The target reads its own notation into [`Word`]s. Its encoder declares the enums `Source` and
//! `Form` whose variants they name, and includes what [`source`] writes.

use std::collections::HashMap;

use crate::{Error, Row};

/// `width` bits of an operand, without its lowest `skipped`, from bit `low` of the word up.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    pub operand: usize,
    pub source: &'static str,
    pub low: u32,
    pub width: u32,
    pub skipped: u32,
}

pub struct Word {
    pub bits: u32,
    /// An expression for what else completes the word.
    pub form: String,
    pub fields: Vec<Field>,
}

pub fn number(text: &str) -> Result<u32, String> {
    let parsed = text.strip_prefix("0x").map_or(text.parse(), |hex| u32::from_str_radix(hex, 16));
    parsed.map_err(|_| format!("`{text}` is not part of an encoding"))
}

impl Field {
    /// `place` is `LOW`, `LOW:WIDTH` or `LOW:WIDTH/SKIPPED`.
    pub fn at(
        operand: usize,
        source: &'static str,
        place: &str,
        usual_width: u32,
    ) -> Result<Self, String> {
        let (place, skipped) = place.split_once('/').unwrap_or((place, "0"));
        let (low, width) = match place.split_once(':') {
            Some((low, width)) => (low, number(width)?),
            None => (place, usual_width),
        };
        Ok(Self { operand, source, low: number(low)?, width, skipped: number(skipped)? })
    }
}

impl Default for Word {
    fn default() -> Self {
        Self { bits: 0, form: "Plain".into(), fields: Vec::new() }
    }
}

impl Word {
    /// Sets the bits of a term such as `0x0b000000` or `3<<22`.
    pub fn set(&mut self, term: &str) -> Result<(), String> {
        let (value, shift) = term.split_once("<<").unwrap_or((term, "0"));
        self.bits |= number(value)? << number(shift)?;
        Ok(())
    }
}

const DECLARATIONS: &str = "
struct Field { operand: u8, source: Source, low: u8, width: u8, skipped: u8 }

/// `start` and `count` are a run of `FIELDS`, and `next` is the row's next word in `WORDS`, or zero.
struct Word { bits: u32, form: Form, start: u16, count: u8, next: u16 }

impl Field {
    #[inline]
    fn place(&self, value: i32) -> u32 {
        ((value >> self.skipped) as u32 & ((1 << self.width) - 1)) << self.low
    }
}

impl Word {
    #[inline]
    fn fields(&self) -> &'static [Field] {
        &FIELDS[self.start.into()..][..self.count.into()]
    }
}
";

/// `WORDS`, which starts with the first word of each row, and the `FIELDS` that they share.
pub fn source(
    rows: &[Row],
    read: impl Fn(&Row) -> Result<Vec<Word>, String>,
) -> Result<String, Error> {
    let (mut firsts, mut others, mut fields) = (String::new(), Vec::new(), Vec::new());
    let mut starts = HashMap::new();
    for row in rows {
        let words = read(row).map_err(|message| row.line.error(message))?;
        let mut next = 0;
        for (position, Word { bits, form, fields: own }) in words.into_iter().enumerate().rev() {
            let count = own.len();
            let start = *starts.entry(own.clone()).or_insert_with(|| {
                fields.extend(own);
                fields.len() - count
            });
            let word = format!(
                "Word {{ bits: {bits:#x}, form: Form::{form}, start: {start}, count: {count}, next: {next} }},\n"
            );
            if position == 0 {
                firsts += &word;
            } else {
                next = rows.len() + others.len();
                others.push(word);
            }
        }
    }
    let field = |Field { operand, source, low, width, skipped }| {
        format!(
            "Field {{ operand: {operand}, source: Source::{source}, low: {low}, width: {width}, skipped: {skipped} }},\n"
        )
    };
    let (others, fields) = (others.concat(), fields.into_iter().map(field).collect::<String>());
    Ok(format!(
        "{DECLARATIONS}static WORDS: &[Word] = &[{firsts}{others}];\nstatic FIELDS: &[Field] = &[{fields}];\n"
    ))
}
