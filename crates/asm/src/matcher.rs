//! Finds the row that an instruction is written for, by the syntax that the printer uses.
//!
//! Text matches in either case and with any blanks, a number matches by its value, and the target
//! parses each operand. Rows are tried in their order, and then the aliases, which rewrite the text.

use std::ops::Range;

use lanewright_mir::{GlobalId, Machine, Opcode, Operand, Role};
use rustc_hash::FxHashMap;

use crate::aliases::rewrite;
use crate::cursor::{is_in_mnemonic, strip};
use crate::{Assembler, Cursor, Fault, Hole, Result, Rows};

const MOST_OPERANDS: usize = 32;

#[derive(Default)]
struct Candidates {
    /// Each one's syntax after the key, its opcode, and its variant.
    rows: Vec<(Range<usize>, Opcode, u8)>,
    /// Patterns after the key, and their replacements.
    aliases: Vec<(&'static str, &'static str)>,
}

/// A target's rows and aliases, by their mnemonics.
pub struct Table {
    machine: &'static Machine,
    syntax: Vec<u8>,
    whole: FxHashMap<Box<[u8]>, Candidates>,
    /// Those with an operand in the mnemonic, by what comes before that.
    partial: FxHashMap<Box<[u8]>, Candidates>,
}

impl Table {
    /// `aliases` has a line `pattern => replacement` for each.
    pub fn new(machine: &'static Machine, aliases: &'static str) -> Self {
        let (whole, partial) = Default::default();
        let mut table = Self { machine, syntax: Vec::new(), whole, partial };
        for (pattern, replacement) in aliases.lines().filter_map(|line| line.split_once(" => ")) {
            let (length, candidates) = table.entry(pattern.as_bytes());
            candidates.aliases.push((&pattern[length..], replacement));
        }
        table
    }

    /// With each of a target's rows that is one instruction.
    pub fn of_rows<'s>(
        machine: &'static Machine,
        aliases: &'static str,
        syntax: impl Iterator<Item = &'s [u8]>,
    ) -> Self {
        let mut table = Self::new(machine, aliases);
        (Opcode::FIRST_TARGET..)
            .zip(syntax)
            .for_each(|(row, text)| table.add(Opcode(row), 0, text));
        table
    }

    /// Adds one spelling of a row. `variant` is the target's own.
    pub fn add(&mut self, opcode: Opcode, variant: u8, syntax: &[u8]) {
        // An operand's type may have the number of a newline, but a tab never follows it.
        let is_several = syntax.windows(2).any(|pair| pair == b"\n\t");
        if syntax.first().is_some_and(u8::is_ascii_alphabetic) && !is_several {
            let start = self.syntax.len();
            self.syntax.extend_from_slice(syntax);
            let (length, candidates) = self.entry(syntax);
            candidates.rows.push((start + length..start + syntax.len(), opcode, variant));
        }
    }

    fn entry(&mut self, syntax: &[u8]) -> (usize, &mut Candidates) {
        let length = syntax.iter().take_while(|&&byte| is_in_mnemonic(byte)).count();
        let is_whole = matches!(syntax.get(length), None | Some(b' '));
        let map = if is_whole { &mut self.whole } else { &mut self.partial };
        (length, map.entry(syntax[..length].into()).or_default())
    }

    /// Whether some row or alias has exactly this mnemonic.
    pub fn has(&self, mnemonic: &str) -> bool {
        self.whole.contains_key(mnemonic.as_bytes())
    }

    pub fn assemble(&self, rows: &mut dyn Rows, a: &mut Assembler, line: &str) -> Result {
        let line = line.trim_ascii();
        let written = Cursor(line).take_while(is_in_mnemonic);
        let lowered;
        let mut mnemonic = written.as_bytes();
        if mnemonic.iter().any(u8::is_ascii_uppercase) {
            lowered = mnemonic.to_ascii_lowercase();
            mnemonic = &lowered;
        }
        let whole = self.whole.get(mnemonic).map(|found| (mnemonic.len(), found));
        let partial = (1..=mnemonic.len().min(16)).rev();
        let partial = partial.filter_map(|end| Some((end, self.partial.get(&mnemonic[..end])?)));
        // The least that a failed candidate has left of the line, past the mnemonic.
        let mut nearest = whole.map(|_| line.len() - written.len());
        let guesses = a.guesses.len();
        let mut blind = Vec::new();
        for (length, candidates) in whole.into_iter().chain(partial) {
            for (syntax, opcode, variant) in &candidates.rows {
                let mut cursor = Cursor(&line[length..]);
                let (row, syntax) = ((*opcode, *variant), &self.syntax[syntax.clone()]);
                if self.try_row(rows, a, row, syntax, &mut cursor).is_some() {
                    return Ok(());
                }
                blind.extend(a.guesses.drain(guesses..));
                if cursor.0.len() < line.len() - written.len() {
                    nearest = Some(nearest.unwrap_or(usize::MAX).min(cursor.0.len()));
                }
            }
            for (pattern, replacement) in &candidates.aliases {
                let Some(text) = rewrite(pattern, replacement, &line[length..]) else { continue };
                nearest = nearest.or(Some(line.len() - written.len()));
                if a.try_alias(rows, &text) {
                    return Ok(());
                }
                blind.extend(a.guesses.drain(guesses..));
            }
        }
        a.guesses.append(&mut blind);
        Err(match nearest {
            Some(left) => {
                let place = line.get(line.len() - left..).filter(|rest| !rest.is_empty());
                let place = place.unwrap_or(line).trim_start_matches(',');
                Fault::at(place, format!("invalid operands for '{written}'"))
            }
            None if written.is_empty() => Fault::at(line, "expected an instruction"),
            None => Fault::at(line, format!("unknown instruction '{written}'")),
        })
    }

    /// On failure, `cursor` is at the start of what does not fit.
    fn try_row(
        &self,
        rows: &mut dyn Rows,
        a: &mut Assembler,
        row: (Opcode, u8),
        mut syntax: &[u8],
        cursor: &mut Cursor,
    ) -> Option<()> {
        let features = a.function.features;
        a.function.reset(GlobalId::NONE);
        a.function.features = features;
        a.values.clear();
        rows.begin();
        let roles = self.machine.operands_of(self.machine.info(row.0)?);
        let mut operands = [Operand::NONE; MOST_OPERANDS];
        let (mut in_mnemonic, mut in_list, mut previous) = (true, false, b'a');
        let whole = *cursor;
        while let [byte, rest @ ..] = syntax {
            if matches!(byte, b',' | b' ')
                && matches!({ *cursor }.peek(), None | Some(b']'))
                && let length @ 1.. = rows.omit(syntax, &mut operands)
            {
                syntax = &syntax[length..];
                continue;
            }
            let starts_word = !in_mnemonic && !previous.is_ascii_alphanumeric() && previous != b'.';
            let (letter, hole) = match rest {
                [128..=255, 0, ..] if starts_word && byte.is_ascii_alphabetic() => (*byte, rest),
                _ => (0, syntax),
            };
            (syntax, previous) = (rest, *byte);
            match *hole {
                [position @ 128..=255, ty, ref after @ ..] => {
                    let (position, ty) = (usize::from(position - 128), usize::from(ty));
                    let hole = Hole { opcode: row.0, position, ty, letter, in_list, after };
                    let earlier = operands[position];
                    let out = &mut operands[position..];
                    cursor.attempt(|cursor| {
                        rows.operand(a, hole, cursor, out)?;
                        (earlier == Operand::NONE || earlier == out[0]).then_some(())
                    })?;
                    (syntax, previous) = (after, b'a');
                }
                [b' ', ..] => {
                    let goes_on = cursor.0.bytes().next().is_some_and(is_in_mnemonic);
                    if std::mem::take(&mut in_mnemonic) && goes_on {
                        return None;
                    }
                }
                [b'#', ..] => _ = cursor.eat("#"),
                [b'0'..=b'9', ..] if starts_word => {
                    let length = hole.iter().take_while(|&&byte| is_in_mnemonic(byte)).count();
                    let written = Cursor(std::str::from_utf8(&hole[..length]).ok()?);
                    cursor.attempt(|cursor| same_number(a, written, cursor))?;
                    syntax = &hole[length..];
                }
                _ => {
                    if !in_mnemonic && (starts_word || !is_in_mnemonic(*byte)) {
                        cursor.peek();
                    }
                    strip(cursor.0.as_bytes(), &[*byte])?;
                    cursor.take(1);
                    in_list = *byte == b'{' || in_list && *byte != b'}';
                }
            }
        }
        cursor.is_done().then_some(())?;
        let tied = |is_def: bool| {
            let role = |position: usize| roles[position].role;
            (0..roles.len()).filter(move |&at| {
                role(at).contains(Role::TIED) && role(at).contains(Role::DEF) == is_def
            })
        };
        for (def, used) in tied(true).zip(tied(false)) {
            match [operands[def], operands[used]] {
                [Operand::NONE, known] | [known, Operand::NONE] => {
                    (operands[def], operands[used]) = (known, known);
                }
                _ => {}
            }
        }
        *cursor = whole;
        rows.emit(a, row, &mut operands[..roles.len()])
    }
}

/// Takes a number that has the value of the one in a row's syntax.
fn same_number(a: &mut Assembler, mut written: Cursor, cursor: &mut Cursor) -> Option<()> {
    cursor.eat("#");
    let integer = { written }.integer().filter(|_| !written.0.contains('.'));
    let as_integer = |cursor: &mut Cursor| {
        let is_same = a.constant(cursor).ok()? == integer? as i64;
        (is_same && !cursor.0.starts_with('.')).then_some(())
    };
    cursor.attempt(as_integer).or_else(|| {
        (cursor.float::<f64>()?.to_bits() == written.float::<f64>()?.to_bits()).then_some(())
    })
}
