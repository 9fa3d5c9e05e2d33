//! Finds the row that an instruction is written for, by the syntax that the printer uses.
//!
//! Text matches in either case and with any blanks, a number matches by its value, and the target
//! parses each operand. Rows are tried in their order, and then the aliases, which rewrite the text.

use std::ops::Range;

use lanewright_mir::{GlobalId, Machine, Opcode, Operand, RegClass, Role};
use rustc_hash::FxHashMap;

use crate::{Assembler, Cursor, Fault, Result};

const MOST_OPERANDS: usize = 32;
const DEEPEST_ALIAS: u32 = 4;

/// An operand in a row's syntax.
#[derive(Clone, Copy, Debug)]
pub struct Hole<'t> {
    pub opcode: Opcode,
    /// Of its first machine operand.
    pub position: usize,
    /// An index into the target's `OperandType::ALL`, of which the first is a register.
    pub ty: usize,
    /// The letter that the syntax puts before a register, which is left for the target to take.
    pub letter: u8,
    /// Whether it stands between braces.
    pub in_list: bool,
    after: &'t [u8],
}

/// What the fields of a word hold of one operand.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    /// The bits of the operand.
    pub mask: u32,
    /// The lowest bit of each field.
    pub places: u32,
    /// Whether the values start at one, because the fields hold one less or the negation.
    pub is_from_one: bool,
}

impl Reach {
    pub fn with_field(self, low: u8, width: u8, skipped: u8) -> Self {
        Self {
            mask: self.mask | ((1 << width) - 1) << skipped,
            places: self.places | 1 << low,
            ..self
        }
    }

    pub fn unsigned(self, number: i64) -> Option<i64> {
        (number.wrapping_sub(self.is_from_one.into()) & !i64::from(self.mask) == 0)
            .then_some(number)
    }

    pub fn signed(self, number: i64) -> Option<i64> {
        let bits = (32 - self.mask.leading_zeros()).max(1);
        (crate::fits_signed(number, bits)
            && number & ((1 << bits) - 1) & !i64::from(self.mask) == 0)
            .then_some(number)
    }
}

/// How a target reads its operands.
pub trait Rows {
    /// Called before each row is tried.
    fn begin(&mut self) {}

    /// Parses an operand into the machine operands that it stands for.
    fn operand(
        &mut self,
        a: &mut Assembler,
        hole: Hole,
        cursor: &mut Cursor,
        out: &mut [Operand],
    ) -> Option<()>;

    /// How much of the start of some syntax may be left out. Gives its operands their usual values.
    fn omit(&self, _syntax: &[u8], _operands: &mut [Operand]) -> usize {
        0
    }

    /// Appends the instruction, unless its operands do not go together.
    fn emit(
        &mut self,
        a: &mut Assembler,
        row: (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()>;

    /// Assembles what an alias stands for.
    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result;
}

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

impl Hole<'_> {
    pub fn class(&self, machine: &Machine, part: usize) -> RegClass {
        let info = machine.info(self.opcode).expect("a row");
        machine.operands_of(info)[self.position + part].class
    }

    /// Takes the longest of `names` that lets the rest of the mnemonic match.
    pub fn infix(&self, cursor: &mut Cursor, names: &[&str]) -> Option<usize> {
        let literal = self.after.iter().take_while(|&&byte| byte != b' ' && byte < 128).count();
        let is_last = self.after.get(literal).is_none_or(|&next| next == b' ');
        let fits = |name: &str| {
            let rest = strip(strip(cursor.0.as_bytes(), name.as_bytes())?, &self.after[..literal])?;
            (!is_last || !rest.first().is_some_and(u8::is_ascii_alphanumeric)).then_some(())
        };
        let fitting = names.iter().enumerate().filter(|(_, name)| fits(name).is_some());
        let (index, name) = fitting.rev().max_by_key(|(_, name)| name.len())?;
        cursor.take(name.len());
        Some(index)
    }
}

fn strip<'t>(text: &'t [u8], start: &[u8]) -> Option<&'t [u8]> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

fn is_in_mnemonic(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_')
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
                if a.aliases < DEEPEST_ALIAS && a.try_alias(rows, &text) {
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

/// The replacement, if `line` fits the pattern. `<x>` stands for an operand or a part of one, and
/// `<x*>` for all the rest. In the replacement, `<=x>` is its value as a term of an expression.
fn rewrite(mut pattern: &str, mut replacement: &str, line: &str) -> Option<String> {
    let (mut cursor, mut captures) = (Cursor(line), Vec::new());
    let mut in_mnemonic = true;
    while let Some(first) = pattern.bytes().next() {
        let mut length = 1;
        match first {
            b'<' => {
                length = pattern.find('>')? + 1;
                let (name, next) = (&pattern[1..length - 1], pattern[length..].bytes().next());
                let text = match next {
                    _ if name.ends_with('*') => cursor.take_rest(),
                    None | Some(b' ') if in_mnemonic => cursor
                        .take(cursor.0.bytes().take_while(|&byte| is_in_mnemonic(byte)).count()),
                    _ => cursor.until(next.unwrap_or(b',')),
                };
                let name = name.trim_end_matches('*');
                if text.is_empty()
                    || captures.iter().any(|&(other, old)| other == name && old != text)
                {
                    return None;
                }
                captures.push((name, text));
            }
            b' ' if std::mem::take(&mut in_mnemonic) => {
                (!cursor.0.bytes().next().is_some_and(is_in_mnemonic)).then_some(())?;
            }
            b' ' => {}
            b'#' => _ = cursor.eat("#"),
            _ => cursor.need(&pattern[..1])?,
        }
        pattern = &pattern[length..];
    }
    cursor.is_done().then_some(())?;
    let mut text = String::new();
    while let Some((before, rest)) = replacement.split_once('<') {
        let name;
        (name, replacement) = rest.split_once('>')?;
        let &(_, captured) = captures.iter().find(|each| each.0 == name.trim_start_matches('='))?;
        match name.starts_with('=') {
            true => text.extend([before, "(", captured.trim_start_matches('#'), ")"]),
            false => text.extend([before, captured]),
        }
    }
    Some(text + replacement)
}

impl Assembler<'_> {
    /// Appends all of the instructions in `text` or none.
    fn try_alias(&mut self, rows: &mut dyn Rows, text: &str) -> bool {
        let (place, pending) = (self.place(), self.pending.len());
        self.aliases += 1;
        let is_done = text.split("; ").all(|line| rows.expansion(self, line).is_ok());
        self.aliases -= 1;
        if !is_done {
            self.sections[place.section].bytes.truncate(place.bytes);
            self.sections[place.section].parts.truncate(place.parts);
            self.pending.truncate(pending);
        }
        is_done
    }
}
