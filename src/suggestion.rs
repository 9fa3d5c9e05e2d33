//! Messages for mistyped names.

use std::cmp::Reverse;

/// Longer lists are left out of a message.
const LISTED_CHOICES: usize = 8;

/// Says that `name` is no known `what`, and offers the nearest of `choices` or else all of them.
pub fn unknown(what: &str, name: &str, choices: &[&str]) -> String {
    let lowered = name.to_ascii_lowercase();
    let scored =
        choices.iter().map(|choice| (distance(&lowered, &choice.to_ascii_lowercase()), choice));
    // A character is more often left out than added.
    let near = scored
        .min_by_key(|&(distance, choice)| (distance, Reverse(choice.len())))
        .filter(|&(distance, _)| distance <= name.len().div_ceil(3));
    let completed = || choices.iter().find(|choice| name.len() > 2 && choice.starts_with(name));
    match near.map(|(_, choice)| choice).or_else(completed) {
        Some(choice) => format!("unknown {what} '{name}'; did you mean '{choice}'?"),
        None if (1..=LISTED_CHOICES).contains(&choices.len()) => {
            format!("unknown {what} '{name}'; the choices are: {}", choices.join(", "))
        }
        None => format!("unknown {what} '{name}'"),
    }
}

/// The choice that `value` names, or else the message of [`unknown`].
pub fn choose<T: Copy>(what: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| *name == value).map(|&(_, choice)| choice);
    found.ok_or_else(|| {
        unknown(what, value, &choices.iter().map(|&(name, _)| name).collect::<Vec<_>>())
    })
}

/// The fewest insertions, deletions, replacements and swaps of neighbours from `a` to `b`.
fn distance(a: &str, b: &str) -> usize {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let mut rows = vec![(0..=b.len()).collect::<Vec<_>>()];
    for i in 0..a.len() {
        let mut row = vec![i + 1];
        for j in 0..b.len() {
            let mut best =
                (rows[i][j] + usize::from(a[i] != b[j])).min(rows[i][j + 1] + 1).min(row[j] + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                best = best.min(rows[i - 1][j - 1] + 1);
            }
            row.push(best);
        }
        rows.push(row);
    }
    rows[a.len()][b.len()]
}
