//! Prepares a file for reading: one statement to a line, and no comments.
//!
//! Each byte becomes the character of its own number, so any bytes can be handled as a `str` and a
//! character's position is that of its byte.

use std::path::PathBuf;

use crate::{Cursor, Result, Syntax};

/// Whether an `@` after `text` belongs to a name in `.symver`.
fn is_version(text: &str) -> bool {
    let line = text.rsplit('\n').next().unwrap_or_default();
    line.trim_ascii_start().starts_with(".symver") && !line.ends_with([' ', '\t'])
}

/// The contents of the file that the string at `cursor` names.
pub(crate) fn included(cursor: &mut Cursor, directories: &[PathBuf]) -> Result<Vec<u8>> {
    let (start, name) = (*cursor, cursor.string()?);
    let name = String::from_utf8_lossy(&name);
    let plain = PathBuf::from(&*name);
    let others = directories.iter().map(|directory| directory.join(&plain));
    let found = [plain.clone()].into_iter().chain(others).find(|path| path.is_file());
    let path = found.unwrap_or(plain);
    let contents = std::fs::metadata(&path).and_then(|kind| match kind.is_file() {
        true => std::fs::read(&path),
        false => Err(std::io::Error::other("not a regular file")),
    });
    contents.map_err(|error| start.fault(format!("cannot read {name}: {error}")))
}

pub(crate) fn clean(source: &[u8], syntax: &Syntax) -> String {
    // Otherwise the first comment would swallow a file whose lines end with a lone CR.
    if !source.contains(&b'\n') && source.contains(&b'\r') {
        let lines: Vec<u8> =
            source.iter().map(|&it| if it == b'\r' { b'\n' } else { it }).collect();
        return clean(&lines, syntax);
    }
    let mut text = String::with_capacity(source.len());
    let (mut rest, mut is_blank) = (source, true);
    let line_length = |text: &[u8]| text.iter().take_while(|&&byte| byte != b'\n').count();
    while let [byte, after @ ..] = rest {
        let comment = match (*byte, after) {
            (b'/', [b'*', inside @ ..]) => {
                inside.windows(2).position(|end| end == b"*/").map_or(rest.len(), |end| end + 4)
            }
            (b'/', [b'/', ..]) => line_length(rest),
            (b'#', _) if is_blank => line_length(rest),
            (b'@', _) if is_version(&text) => 0,
            _ if syntax.comment.as_bytes() == [*byte] => line_length(rest),
            _ => 0,
        };
        if comment > 0 {
            text.extend(std::iter::repeat_n(' ', comment));
            rest = &rest[comment..];
            continue;
        }
        let length = match (*byte, after) {
            (b'"', _) => string_length(rest),
            (b'\'', [b'\\', _, b'\'', ..]) => 4,
            (b'\'', [_, b'\'', ..]) => 3,
            (b'\\', [b'@', ..]) => 2,
            _ => 1,
        };
        match byte {
            b';' => text.push('\n'),
            b'\r' | b'\x0c' => text.push(' '),
            _ => text.extend(rest[..length].iter().map(|&byte| char::from(byte))),
        }
        is_blank = matches!(byte, b'\n' | b';') || is_blank && byte.is_ascii_whitespace();
        rest = &rest[length..];
    }
    text
}

/// With both quotes, or to the end of the line.
pub(crate) fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    loop {
        match text[at..] {
            [] | [b'\n', ..] => return at,
            [b'"', ..] => return at + 1,
            [b'\\', next, ..] if next != b'\n' => at += 2,
            _ => at += 1,
        }
    }
}

/// The bytes that some of the cleaned text stands for.
pub(crate) fn bytes(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}
