//! The explanation as a few lines for a terminal.

use std::fmt::Write;

use crate::findings::{self, counted};
use crate::{Detail, Entry, Explanation, Figures};

const LISTED_FUNCTIONS: usize = 10;
const HEADING: &str = " spills reloads  copies   bytes        ms";

/// Names come from the input, and must not drive the terminal.
fn printable(text: &str) -> String {
    let escape =
        |it: char| if it.is_control() { it.escape_default().collect() } else { String::from(it) };
    text.chars().map(escape).collect()
}

fn numbers(figures: &Figures) -> String {
    let (counts, bytes) =
        (figures.statistics, figures.bytes.map_or("?".into(), |it| it.to_string()));
    let time = figures.milliseconds();
    format!("{:7} {:7} {:7} {bytes:>7} {time:9.3}", counts.spills, counts.reloads, counts.copies)
}

impl Explanation {
    /// The functions that were recorded or, with none, a list of those that spill most.
    pub fn summary(&self) -> String {
        let count = counted(self.functions.len(), "function");
        if self.functions.is_empty() {
            return format!("{}: no function has code\n", printable(&self.input));
        }
        let mut text =
            format!("{}: {count} for {}\n", printable(&self.input), printable(&self.triple));
        let details = self.functions.iter().filter_map(|it| Some((it, it.detail.as_ref()?)));
        if details.clone().next().is_some() {
            details.for_each(|(entry, detail)| describe(&mut text, entry, detail));
            return text + "\n-o FILE.html writes the page that shows every pass.\n";
        }
        let mut sorted: Vec<_> = self.functions.iter().collect();
        sorted.sort_by_key(|it| it.figures.worst_first());
        let _ = writeln!(text, "\n{HEADING} scalarized  function");
        for Entry { name, figures, .. } in sorted.iter().take(LISTED_FUNCTIONS) {
            let _ = writeln!(
                text,
                "{} {:10}  {}",
                numbers(figures),
                figures.scalarized,
                printable(name)
            );
        }
        if let Some(more @ 1..) = sorted.len().checked_sub(LISTED_FUNCTIONS) {
            let _ = writeln!(text, "and {more} more");
        }
        text + "\n-function=NAME explains one, and -o FILE.html writes the page.\n"
    }
}

fn describe(text: &mut String, Entry { name, figures, .. }: &Entry, detail: &Detail) {
    let _ = writeln!(text, "\n{}", printable(name));
    for finding in findings::of(figures, detail) {
        let _ = writeln!(text, "  {}", finding.text);
    }
    for illegal in &detail.types {
        let _ = writeln!(text, "    {}: {}", illegal.subject, illegal.steps.join(", "));
    }
    if !detail.trials.is_empty() {
        let _ = writeln!(text, "\n{HEADING}  allocator");
    }
    for trial in &detail.trials {
        let failed = || format!("{:>1$}", "failed", HEADING.len());
        let used = if trial.is_used { " (used)" } else { "" };
        let _ = writeln!(
            text,
            "{}  {}{used}",
            trial.figures.as_ref().map_or_else(failed, numbers),
            trial.allocator
        );
    }
}
