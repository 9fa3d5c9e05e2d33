//! A session with gdb: lines of `command => what it prints`.
//!
//! | form | meaning |
//! |---|---|
//! | `a ... b` | `a`, and somewhere after it `b` |
//! | `=>?` | at -O2 the answer may also be `<optimized out>` |
//! | `@name` | the number of the source's line that ends in `// @name` |
//! | `[O0]`, `[x86_64]` before a command | only at this level, or on this target |

use crate::Result;
use crate::target::{Level, Target};

pub struct Script {
    pub commands: Vec<String>,
    expectations: Vec<Expectation>,
}

struct Expectation {
    line: usize,
    pattern: String,
    may_be_lost: bool,
}

/// Replaces each `@name` that `source` has a line for.
pub fn with_line_numbers(text: &str, source: &str) -> String {
    let marks = source.lines().zip(1..).filter_map(|(line, number): (_, u32)| {
        Some((format!("@{}", line.rsplit_once("// @")?.1), number))
    });
    let mut marks: Vec<_> = marks.collect();
    marks.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
    marks.iter().fold(text.into(), |text, (name, number)| text.replace(name, &number.to_string()))
}

/// A number in the pattern does not match a part of a longer one.
pub fn matches(pattern: &str, mut printed: &str) -> bool {
    pattern.split(" ... ").all(|part| {
        let goes_on = |own: Option<char>, next: Option<char>| {
            own.is_some_and(|it| it.is_ascii_digit()) && next.is_some_and(|it| it.is_ascii_digit())
        };
        let found = printed.match_indices(part).map(|it| it.0).find(|&at| {
            !goes_on(part.chars().next(), printed[..at].chars().next_back())
                && !goes_on(part.chars().next_back(), printed[at + part.len()..].chars().next())
        });
        found.inspect(|at| printed = &printed[at + part.len()..]).is_some()
    })
}

impl Script {
    pub fn parse(text: &str, source: &str, target: &Target, level: Level) -> Self {
        let mut script = Self { commands: Vec::new(), expectations: Vec::new() };
        for (text, line) in with_line_numbers(text, source).lines().zip(1..) {
            let guarded = text.strip_prefix('[').and_then(|rest| rest.split_once("] "));
            let applies = |(only, _): (&str, _)| only == target.name || only == level.to_string();
            if text.is_empty() || text.starts_with('#') || !guarded.is_none_or(applies) {
                continue;
            }
            let text = guarded.map_or(text, |it| it.1);
            let (command, pattern) = text.split_once(" =>").unwrap_or((text, ""));
            let may_be_lost = pattern.starts_with('?') && level != Level::O0;
            let pattern = pattern.trim_start_matches('?').trim().into();
            script.commands.push(command.into());
            script.expectations.push(Expectation { line, pattern, may_be_lost });
        }
        script
    }

    pub fn check(&self, printed: &[String]) -> Result {
        let mut faults = Vec::new();
        for ((command, expected), printed) in
            self.commands.iter().zip(&self.expectations).zip(printed)
        {
            let Expectation { line, pattern, may_be_lost } = expected;
            let is_lost = *may_be_lost && printed.contains("optimized out");
            if !is_lost && !matches(pattern, printed) {
                faults.push(format!("line {line}: {command} => {pattern}\n{}", printed.trim()));
            }
        }
        faults.truncate(5);
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn parts_match_in_order_and_numbers_whole() {
        assert!(matches("a = 1 ... c", "a = 1, b = 2, c = 3"));
        assert!(!matches("c ... a", "a = 1, b = 2, c = 3"));
        assert!(!matches("= 1", "$1 = 12"));
        assert!(!matches("2", "$1 = 12"));
    }
}
