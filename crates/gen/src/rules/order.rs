//! Puts rules in the order in which they are tried, and finds pairs that have none.

use std::cmp::Reverse;

use lanewright_mir::Type;

use super::{Pattern, Rule};
use crate::Error;

/// Adds each rule again with the operands of its commutative instructions exchanged.
pub(super) fn add_commuted(rules: &mut Vec<Rule>) {
    let variants = |rule: &Rule| {
        let patterns = commuted(&rule.pattern).into_iter().enumerate();
        patterns
            .map(|(variant, pattern)| Rule { pattern, variant, ..rule.clone() })
            .collect::<Vec<_>>()
    };
    *rules = rules.iter().flat_map(variants).collect();
}

fn commuted(pattern: &Pattern) -> Vec<Pattern> {
    let Pattern::Node { opcode, types, operands } = pattern else { return vec![pattern.clone()] };
    let mut lists = vec![Vec::new()];
    for choices in operands.iter().map(commuted) {
        let extend = |list: &Vec<Pattern>| {
            choices
                .iter()
                .map(|choice| [&list[..], std::slice::from_ref(choice)].concat())
                .collect::<Vec<_>>()
        };
        lists = lists.iter().flat_map(extend).collect();
    }
    if opcode.commutes() && operands.iter().any(|operand| weight(operand) > 0) {
        let exchanged: Vec<Vec<Pattern>> =
            lists.iter().map(|list| list.iter().rev().cloned().collect()).collect();
        lists.extend(exchanged);
    }
    lists
        .into_iter()
        .map(|operands| Pattern::Node { opcode: *opcode, types: types.clone(), operands })
        .collect()
}

fn weight(pattern: &Pattern) -> u32 {
    match pattern {
        Pattern::Node { operands, .. } => 3 + operands.iter().map(weight).sum::<u32>(),
        Pattern::Name { extractor, .. } => {
            extractor.as_ref().map_or(0, |extractor| extractor.weight)
        }
        Pattern::Number(_) => 6,
    }
}

/// A guard counts for more than any pattern, then come later features, then the written order of operands.
fn specificity(rule: &Rule) -> impl Ord + use<> {
    (rule.guards.len(), weight(&rule.pattern), rule.features, Reverse(rule.variant))
}

pub(super) fn types_of(pattern: &Pattern) -> &[Type] {
    match pattern {
        Pattern::Node { types, .. } | Pattern::Name { types, .. } => types,
        Pattern::Number(_) => &[],
    }
}

/// Whether some instruction may match both.
fn overlap(first: &Pattern, second: &Pattern) -> bool {
    let (these, those) = (types_of(first), types_of(second));
    if !these.is_empty() && !those.is_empty() && !these.iter().any(|ty| those.contains(ty)) {
        return false;
    }
    match (first, second) {
        (
            Pattern::Node { opcode, operands, .. },
            Pattern::Node { opcode: other, operands: others, .. },
        ) => opcode == other && operands.iter().zip(others).all(|(x, y)| overlap(x, y)),
        (Pattern::Number(x), Pattern::Number(y)) => x == y,
        (Pattern::Number(_), Pattern::Node { .. }) | (Pattern::Node { .. }, Pattern::Number(_)) => {
            false
        }
        _ => true,
    }
}

pub(super) fn sort(rules: &mut [Rule]) -> Result<(), Error> {
    rules.sort_by_key(|rule| Reverse(specificity(rule)));
    for peers in rules.chunk_by(|x, y| specificity(x) == specificity(y)) {
        for (position, later) in peers.iter().enumerate() {
            let rival = |earlier: &&Rule| overlap(&earlier.pattern, &later.pattern);
            if let Some(earlier) = peers[..position].iter().find(rival) {
                let line = earlier.line.number;
                return Err(later.line.error(format_args!(
                    "this rule is as specific as the one on line {line}, and both can match"
                )));
            }
        }
    }
    Ok(())
}
