//! Tells from the counts of source lines which rules have fired.
//!
//! A selection rule has fired if the code generated for it got past its conditions. Combining and
//! legalization are written in Rust: there a rule is a function, or an arm for an opcode.

use crate::{Result, cache};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const RULE_DIRECTORIES: [&str; 2] = ["/src/combine", "/src/legalize"];

/// Whether each rule has fired, by name.
pub type Rules = BTreeMap<String, bool>;

/// A source line, and its count if it has code.
type Line<'a> = (&'a str, Option<u64>);

/// `tracefile` is in lcov's format.
pub fn find(tracefile: &str) -> Result<Rules> {
    let mut rules = Rules::new();
    for record in tracefile.split("SF:").skip(1) {
        let path = record.lines().next().unwrap_or_default();
        let is_generated = path.ends_with("/out/rules.rs");
        if !is_generated && !RULE_DIRECTORIES.iter().any(|directory| path.contains(directory)) {
            continue;
        }
        let source = fs::read_to_string(path)?;
        let mut lines: Vec<Line> = source.lines().map(|line| (line.trim(), None)).collect();
        for entry in record.lines().filter_map(|it| it.strip_prefix("DA:")?.split_once(',')) {
            lines[entry.0.parse::<usize>()? - 1].1 = Some(entry.1.parse()?);
        }
        if is_generated {
            // The directory is `lanewright-TARGET-HASH`.
            let target = path.rsplit('-').nth(1).unwrap_or_default();
            selection_rules(target, &lines, &mut rules);
        } else {
            let file = Path::new(path).strip_prefix(cache::repository())?;
            rules_in_rust(&file.to_string_lossy(), &lines, &mut rules);
        }
    }
    Ok(rules)
}

/// Each function stands below its rule as a comment. The commuted forms of a rule count as one.
fn selection_rules(target: &str, lines: &[Line], rules: &mut Rules) {
    let mut rule = String::new();
    for &(line, count) in lines {
        if let Some(text) = line.strip_prefix("// ") {
            rule = format!("{target} {}", text.split_whitespace().collect::<Vec<_>>().join(" "));
        } else if line.starts_with("s.by_rule(") {
            *rules.entry(rule.clone()).or_default() |= count > Some(0);
        }
    }
}

fn rules_in_rust(file: &str, lines: &[Line], rules: &mut Rules) {
    let mut function = "";
    for (at, &(line, count)) in lines.iter().enumerate() {
        let signature = line.split_once("fn ").filter(|(before, _)| {
            before.split_whitespace().all(|word| word.starts_with("pub") || word == "const")
        });
        if let Some((_, rest)) = signature {
            function = rest.split(['(', '<']).next().unwrap_or_default();
            rules.extend(count.map(|count| (format!("{file} {function}"), count > 0)));
        } else if let Some((pattern, body)) = line.split_once(" => ")
            && pattern.trim_start_matches('(').starts_with("G_")
        {
            // The line of an arm with a block also counts the tests of its guard.
            let count = if body == "{" { lines[at + 1].1 } else { count };
            rules.extend(count.map(|count| (format!("{file} {function}: {pattern}"), count > 0)));
        }
    }
}

#[test]
fn a_rule_fires_if_any_of_its_forms_does() {
    let lines = [
        ("// (add x  y) => (a x y)", None),
        ("s.by_rule(0);", Some(0)),
        ("// (add x  y) => (a x y)", None),
        ("s.by_rule(0);", Some(2)),
        ("// (sub x y) => (s x y)", None),
        ("if s.has(SUB) {", Some(5)),
        ("s.by_rule(1);", Some(0)),
    ];
    let mut rules = Rules::new();
    selection_rules("toy", &lines, &mut rules);
    let expected = [("toy (add x y) => (a x y)", true), ("toy (sub x y) => (s x y)", false)];
    assert_eq!(rules, expected.map(|(name, fired)| (name.into(), fired)).into());
}

#[test]
fn an_arm_counts_by_its_body() {
    let lines = [
        ("pub(super) fn lower(op: &Op) {", Some(3)),
        ("G_ADD => add(op),", Some(3)),
        ("G_SUB if op.is_wide() => {", Some(1)),
        ("subtract(op)", Some(0)),
    ];
    let mut rules = Rules::new();
    rules_in_rust("f.rs", &lines, &mut rules);
    let idle: Vec<_> = rules.iter().filter(|it| !it.1).map(|it| it.0).collect();
    assert_eq!((rules.len(), idle), (3, vec![&"f.rs lower: G_SUB if op.is_wide()".to_string()]));
}
