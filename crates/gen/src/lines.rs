//! The line reader that every description shares: comments, continuations, includes and families.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

/// A mistake in a description, with its file and line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// One member of a family, and where the family is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub number: usize,
    pub file: Rc<str>,
    pub text: String,
}

impl Line {
    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{}:{}: {message}", self.file, self.number))
    }
}

/// The lines of a file and of those that it names with `include`. Tells Cargo to watch them.
pub fn read(path: &Path) -> Result<Vec<Line>, Error> {
    println!("cargo::rerun-if-changed={}", path.display());
    let source = std::fs::read_to_string(path)
        .map_err(|error| Error(format!("{}: {error}", path.display())))?;
    let mut lines = Vec::new();
    for line in parse(&path.to_string_lossy(), &source)? {
        match line.text.strip_prefix("include ") {
            Some(name) => lines.extend(read(&path.with_file_name(name.trim()))?),
            None => lines.push(line),
        }
    }
    Ok(lines)
}

/// The lines of `source`, without comments and with families expanded. A line that ends in a
/// backslash goes on in the next.
pub fn parse(file: &str, source: &str) -> Result<Vec<Line>, Error> {
    let file: Rc<str> = file.into();
    let mut lines = Vec::new();
    let mut source = (1..).zip(source.lines().map(|text| text.split('#').next().unwrap_or("")));
    while let Some((number, first)) = source.next() {
        let mut text = first.trim().to_owned();
        while text.ends_with('\\') {
            text.pop();
            text += source.next().map_or("", |(_, next)| next.trim());
        }
        if !text.is_empty() {
            let family = Line { file: file.clone(), number, text };
            let members = expand(&family.text).map_err(|message| family.error(message))?;
            lines.extend(members.into_iter().map(|text| Line { file: file.clone(), number, text }));
        }
    }
    Ok(lines)
}

/// The members of a family. All `{a,b}` groups advance together, and so do all `[x,y]` groups, as
/// a second dimension. An alternative such as `0..3` stands for each of its numbers.
pub fn expand(text: &str) -> Result<Vec<String>, String> {
    let mut members = Vec::new();
    for outer in expand_groups(text, '{', '}')? {
        members.extend(expand_groups(&outer, '[', ']')?);
    }
    Ok(members)
}

fn expand_groups(text: &str, open: char, close: char) -> Result<Vec<String>, String> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(open) {
        let (group, after) = after.split_once(close).ok_or(format!("`{open}` is not closed"))?;
        pieces.push((before, alternatives(group)));
        rest = after;
    }
    let count = pieces.first().map_or(1, |(_, group)| group.len());
    if let Some((_, group)) = pieces.iter().find(|(_, group)| group.len() != count) {
        let (found, group) = (group.len(), group.join(","));
        return Err(format!("`{open}{group}{close}` has {found} alternatives, not {count}"));
    }
    let member = |index: usize| {
        let parts = pieces.iter().flat_map(|(before, group)| [*before, &group[index]]);
        parts.chain([rest]).collect()
    };
    Ok((0..count).map(member).collect())
}

/// Splits at the commas that are not inside a group of the second dimension.
fn alternatives(group: &str) -> Vec<String> {
    let mut nested = false;
    let separates = |character| {
        nested = (nested || character == '[') && character != ']';
        character == ',' && !nested
    };
    let alternatives = group.split(separates).map(str::trim);
    alternatives.flat_map(|text| range(text).unwrap_or_else(|| vec![text.to_owned()])).collect()
}

/// The names from `r8d` to `r11d`, if `text` is something like `r8d..r11d`.
pub(crate) fn range(text: &str) -> Option<Vec<String>> {
    fn split(name: &str) -> Option<(&str, u32, &str)> {
        let (prefix, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
        let digits = rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len());
        Some((prefix, rest[..digits].parse().ok()?, &rest[digits..]))
    }
    let (first, last) = text.split_once("..")?;
    let ((prefix, first, suffix), (last_prefix, last, last_suffix)) = (split(first)?, split(last)?);
    ((prefix, suffix) == (last_prefix, last_suffix) && first <= last)
        .then(|| (first..=last).map(|number| format!("{prefix}{number}{suffix}")).collect())
}

/// The name of the generated constant for something called `name`.
pub fn constant_name(name: &str) -> String {
    name.to_ascii_uppercase().replace(['.', '-'], "_")
}

pub(crate) fn number<T: std::str::FromStr>(word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("`{word}` is not a number in range"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_of_one_kind_advance_together() {
        let members = expand("{a,b}[1,2] {x,[y,z]}").unwrap();
        assert_eq!(members, ["a1 x", "a2 x", "b1 y", "b2 z"]);
    }

    #[test]
    fn alternatives_may_be_ranges_or_empty() {
        assert_eq!(expand("r{8..9,12}{,d,w}").unwrap(), ["r8", "r9d", "r12w"]);
    }

    #[test]
    fn errors_name_the_first_line_of_the_family() {
        let error = parse("x.def", "# comment\n\n{a,b} \\\n {c}\n").unwrap_err();
        assert_eq!(error.0, "x.def:3: `{c}` has 1 alternatives, not 2");
    }
}
