//! Reads statements: labels, assignments, conditions, and what is passed on to others.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::cursor::is_in_name;
use crate::macros::Macro;
use crate::{Assembler, Cursor, Dialect, Error, Fault, Result};

/// Of macros and repetitions within each other.
const DEEPEST: u32 = 100;
/// The most text that macros and repetitions may make.
const MOST_EXPANDED: usize = 1 << 28;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arm {
    Taken,
    /// No arm has been taken yet.
    Waiting,
    Passed,
}

/// Why the rest of a text is not read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Macro,
    File,
}

pub(crate) struct Reader<'r, 'a> {
    pub a: &'r mut Assembler<'a>,
    dialect: &'r mut dyn Dialect,
    pub macros: FxHashMap<String, Rc<Macro>>,
    pub invocations: usize,
    /// The names that `.req` has given to registers.
    nicknames: FxHashMap<String, String>,
    conditions: Vec<Arm>,
    exit: Option<Exit>,
    depth: u32,
    expanded: usize,
    /// The address of the file's text.
    start: usize,
}

/// Takes the next line.
pub(crate) fn next_line<'t>(text: &mut &'t str) -> &'t str {
    let line;
    (line, *text) = text.split_once('\n').unwrap_or((text, &text[text.len()..]));
    line
}

/// The ways to write the nickname of a register.
fn spellings(name: &str) -> [String; 3] {
    [name.into(), name.to_ascii_lowercase(), name.to_ascii_uppercase()]
}

/// Takes a label and its colon.
pub(crate) fn label<'t>(cursor: &mut Cursor<'t>) -> Option<std::borrow::Cow<'t, str>> {
    cursor.attempt(|cursor| {
        let name = cursor.peek().filter(|&first| first == b'"' || is_in_name(first));
        let name = name.and_then(|_| cursor.name().ok())?;
        cursor.need(":").map(|()| name)
    })
}

impl<'r, 'a> Reader<'r, 'a> {
    pub fn new(a: &'r mut Assembler<'a>, dialect: &'r mut dyn Dialect) -> Self {
        let (macros, nicknames, conditions) = Default::default();
        Self {
            a,
            dialect,
            macros,
            nicknames,
            invocations: 0,
            conditions,
            exit: None,
            depth: 0,
            expanded: 0,
            start: 0,
        }
    }

    pub fn read_file(mut self, text: &str) -> std::result::Result<(), Error> {
        self.start = text.as_ptr().addr();
        let outcome = self.read(text).and_then(|()| match self.conditions[..] {
            [] => self
                .a
                .frames
                .finish()
                .and(self.dialect.finish(self.a))
                .and_then(|()| self.a.write_pools()),
            _ => Err(Fault::new("an .if has no .endif")),
        });
        outcome.map_err(|Fault { message, address }| {
            let offset = address.checked_sub(self.start).filter(|&offset| offset <= text.len());
            Error { offset: offset.unwrap_or(self.a.origin), message: message.into() }
        })
    }

    fn read(&mut self, mut text: &str) -> Result {
        while !text.is_empty() && self.exit.is_none() {
            let line = next_line(&mut text).trim_ascii();
            if !line.is_empty() {
                if self.depth == 0 {
                    self.a.origin = line.as_ptr().addr() - self.start;
                }
                self.a.statements += 1;
                self.statement(Cursor(line), &mut text)?;
            }
        }
        Ok(())
    }

    /// Reads the text that a macro or a round of a repetition has made, and says whether
    /// `.exitm` has ended it.
    pub fn expand(&mut self, text: &str) -> Result<bool> {
        let conditions = self.conditions.len();
        self.read_nested(text)?;
        let has_exited = self.exit.take_if(|exit| *exit == Exit::Macro).is_some();
        if has_exited {
            self.conditions.truncate(conditions);
        }
        Ok(has_exited)
    }

    pub fn read_nested(&mut self, text: &str) -> Result {
        self.expanded += text.len() + 16;
        if self.depth == DEEPEST || self.expanded > MOST_EXPANDED {
            return Err(Fault::new("macros and repetitions do not end"));
        }
        self.depth += 1;
        self.read(text)?;
        self.depth -= 1;
        Ok(())
    }

    /// `rest` is the lines that follow.
    fn statement(&mut self, mut cursor: Cursor, rest: &mut &str) -> Result {
        let is_active = self.conditions.last().is_none_or(|&arm| arm == Arm::Taken);
        while let (is_quoted, Some(name)) = (cursor.peek() == Some(b'"'), label(&mut cursor)) {
            if is_active {
                let symbol = match name.parse() {
                    Ok(number) if !is_quoted => self.a.symbols.pass_numbered(number),
                    _ => self.a.symbols.named(&name),
                };
                self.a.define(symbol)?;
                self.a.list(|| format!("{name}:"), None);
            }
        }
        if cursor.is_done() {
            return Ok(());
        }
        let (line, written) = (cursor.0, cursor.take_while(is_in_name));
        let lowered;
        let mut name = written;
        if name.starts_with('.') && name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            lowered = name.to_ascii_lowercase();
            name = &lowered;
        }
        if self.condition(name, &mut cursor, is_active)? || !is_active {
            return Ok(());
        } else if !name.is_empty() && cursor.eat("=") {
            self.a.assign(written, &mut cursor)?;
        } else if let Some(found) = self.find_macro(name) {
            return self.invoke(&found, cursor);
        } else if cursor
            .attempt(|cursor| cursor.need(".req").filter(|()| cursor.0.starts_with([' ', '\t'])))
            .is_some()
        {
            let register = self.without_nicknames(cursor.take_rest());
            for name in spellings(written) {
                self.nicknames.insert(name, register.clone());
            }
        } else if name == ".unreq" {
            for name in spellings(cursor.take_rest()) {
                self.nicknames.remove(&name);
            }
        } else if !name.starts_with('.') && self.nicknames.is_empty() {
            return self.instruction(line);
        } else if !name.starts_with('.') {
            return self.instruction(&[written, " ", &self.without_nicknames(cursor.0)].concat());
        } else if name == ".exitm" && self.depth == 0 {
            return Err(Fault::new(".exitm is outside any macro"));
        } else if matches!(name, ".exitm" | ".end") {
            self.exit = Some(if name == ".end" { Exit::File } else { Exit::Macro });
        } else if self.macro_directive(name, &mut cursor, rest)? {
            return cursor.finish();
        } else if !(self.dialect.directive(self.a, name, &mut cursor)?
            || self.a.frame_directive(self.dialect, name, &mut cursor)?
            || self.a.data_directive(name, &mut cursor)?
            || self.a.section_directive(name, &mut cursor)?
            || self.a.symbol_directive(name, &mut cursor)?)
        {
            return Err(Fault::at(line, format!("unknown directive '{written}'")));
        }
        self.a.list(|| format!("\t{line}"), None);
        cursor.finish()
    }

    fn without_nicknames(&self, text: &str) -> String {
        let is_apart = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        // What follows a dot is an arrangement or a part of a label.
        let mut follows_dot = false;
        let pieces = text.split_inclusive(is_apart).flat_map(|piece| {
            let (word, end) = piece.split_at(piece.trim_end_matches(is_apart).len());
            let is_whole = !std::mem::replace(&mut follows_dot, end == ".");
            [self.nicknames.get(word).filter(|_| is_whole).map_or(word, String::as_str), end]
        });
        pieces.collect()
    }

    /// Guesses only if nothing matches without, since any word could be the name of a constant.
    fn instruction(&mut self, line: &str) -> Result {
        let (start, guesses) = (self.a.place(), self.a.guesses.len());
        if !self.a.sections[start.section].has_contents() {
            return Err(Fault::new("an instruction in a section without contents"));
        }
        (self.a.may_guess, self.a.wants_guess) = (false, false);
        let mut outcome = self.dialect.instruction(self.a, line);
        self.a.may_guess = true;
        if outcome.is_err() && self.a.wants_guess {
            if self.dialect.instruction(self.a, line).is_ok() {
                outcome = Ok(());
            } else if self.a.has_blind_guess(guesses) && line.contains(['-', '#']) {
                self.a.guesses[guesses..].iter_mut().for_each(|guess| guess.number = None);
                outcome = Ok(());
            }
        }
        self.a.list(|| line.into(), Some(start));
        outcome
    }

    /// Carries out `.if` and its like, and says whether `name` is one of them.
    fn condition(&mut self, name: &str, cursor: &mut Cursor, is_active: bool) -> Result<bool> {
        let arm = |holds| if holds { Arm::Taken } else { Arm::Waiting };
        if let Some(test) = name.strip_prefix(".if") {
            let first = if is_active { arm(self.holds(test, cursor)?) } else { Arm::Passed };
            self.conditions.push(first);
        } else if matches!(name, ".else" | ".elseif" | ".endif") {
            let last =
                self.conditions.pop().ok_or_else(|| Fault::new(format!("{name} has no .if")))?;
            let next = match (name, last) {
                (".endif", _) => return Ok(true),
                (".else", Arm::Waiting) => Arm::Taken,
                (_, Arm::Waiting) => arm(self.holds("", cursor)?),
                _ => Arm::Passed,
            };
            self.conditions.push(next);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn holds(&mut self, test: &str, cursor: &mut Cursor) -> Result<bool> {
        let holds = match test {
            "" | "ne" => self.a.early_number(cursor)? != 0,
            "eq" => self.a.early_number(cursor)? == 0,
            "lt" => self.a.early_number(cursor)? < 0,
            "le" => self.a.early_number(cursor)? <= 0,
            "gt" => self.a.early_number(cursor)? > 0,
            "ge" => self.a.early_number(cursor)? >= 0,
            "b" | "nb" => cursor.take_rest().is_empty() == (test == "b"),
            "def" | "ndef" | "notdef" => {
                let symbol = self.a.symbol(cursor)?;
                self.a.symbols.all[symbol].is_defined() == (test == "def")
            }
            "c" | "nc" | "eqs" | "nes" => {
                let first = cursor.until(b',');
                cursor.expect(",")?;
                (first == cursor.take_rest()) != test.starts_with('n')
            }
            _ => return Err(Fault::new(format!("unknown directive '.if{test}'"))),
        };
        cursor.finish().map(|()| holds)
    }
}
