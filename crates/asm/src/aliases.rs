//! The lines of `aliases.def`, which rewrite an instruction that no row matches into others.

use crate::cursor::is_in_mnemonic;
use crate::{Assembler, Cursor, Rows};

const DEEPEST_ALIAS: u32 = 4;

/// The replacement, if `line` fits the pattern. `<x>` stands for an operand or a part of one, and
/// `<x*>` for all the rest. In the replacement, `<=x>` is its value as a term of an expression.
pub(crate) fn rewrite(mut pattern: &str, mut replacement: &str, line: &str) -> Option<String> {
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
    pub(crate) fn try_alias(&mut self, rows: &mut dyn Rows, text: &str) -> bool {
        if self.aliases >= DEEPEST_ALIAS {
            return false;
        }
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
