//! Errors as the user sees them: with the file, the line, the column and the source line.

use std::io::{IsTerminal, Write as _, stderr};
use std::process;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use lanewright::{Error, Position};

/// Writes to standard error, whose own failure cannot be reported anywhere.
pub fn complain(text: &str) {
    let _ = stderr().write_all(text.as_bytes());
}

pub fn warn(message: &str) {
    complain(&format!("lanewright: warning: {message}\n"));
}

pub fn fail(message: &str) -> ! {
    complain(&plain(message));
    process::exit(1)
}

pub fn plain(message: &str) -> String {
    show(Group::with_title(Level::ERROR.primary_title(message)))
}

/// One line, since there may be many.
pub fn remark(remark: &Error, name: &str) -> String {
    match remark.position() {
        Some(Position::Text { line, column, .. }) => {
            format!("{name}:{line}:{column}: remark: {}\n", remark.message())
        }
        Some(Position::Bitcode { offset, .. }) => {
            format!("{name}: offset {offset}: remark: {}\n", remark.message())
        }
        _ => format!("{name}: remark: {}\n", remark.message()),
    }
}

/// `name` is that of the file that `input` came from.
pub fn located(error: &Error, name: &str, input: &[u8]) -> String {
    let (offset, line) = match error.position() {
        Some(&Position::Text { offset, line, .. }) => (offset, line),
        Some(_) => return plain(&format!("{name}: {error}")),
        None => return plain(error.message()),
    };
    let (before, after) = input.split_at(offset);
    let is_newline = |byte: &u8| *byte == b'\n';
    let before = String::from_utf8_lossy(before.rsplit(is_newline).next().unwrap_or_default());
    let after = String::from_utf8_lossy(after.split(is_newline).next().unwrap_or_default());
    let source = format!("{before}{}", after.trim_end_matches('\r'));
    let marked = before.len()..before.len() + token_length(&source[before.len()..]);
    let snippet = Snippet::source(&source)
        .path(name)
        .line_start(line)
        .annotation(AnnotationKind::Primary.span(marked));
    show(Level::ERROR.primary_title(error.message()).element(snippet))
}

/// The bytes of the word, or else of the one character, that `text` starts with.
fn token_length(text: &str) -> usize {
    let in_word =
        |character: char| character.is_ascii_alphanumeric() || "%@$!#._-".contains(character);
    let word = text.find(|character| !in_word(character)).unwrap_or(text.len());
    word.max(text.chars().next().map_or(0, char::len_utf8))
}

fn show(group: Group) -> String {
    let coloured = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if coloured { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group]) + "\n"
}
