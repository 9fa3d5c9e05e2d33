//! The few sentences that say what stands out in a function.

use crate::grouping::grouped;
use crate::{Detail, Figures};

/// Each kind of remark beyond so many is left to the list of all.
const MOST_REMARKS: usize = 3;

pub(crate) struct Finding {
    pub text: String,
    /// The view of the page that shows more.
    pub view: &'static str,
    /// Whether it is likely to cost time.
    pub is_warning: bool,
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn of(figures: &Figures, detail: &Detail) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut add = |view, is_warning, text| findings.push(Finding { text, view, is_warning });
    let remarks = grouped(detail.remarks.iter().map(|(text, place)| (text, place)));
    for (text, places) in remarks.iter().take(MOST_REMARKS) {
        match places[..] {
            [None] => add("allocators", true, format!("The function is {text}.")),
            [_] => add("decisions", true, format!("{text}.")),
            _ => add("decisions", true, format!("{text} ({} times).", places.len())),
        }
    }
    if figures.statistics.handed_on > 0 && detail.remarks.iter().all(|it| it.1.is_some()) {
        let text = "The allocator could not meet the constraints, so the fast one took over.";
        add("allocators", true, text.into());
    }
    if let Some(chart) = &detail.chart {
        let (spills, reloads) = (figures.statistics.spills, figures.statistics.reloads);
        let mut text = match (spills + reloads, figures.in_loops) {
            (0, _) => "Nothing is spilled.".into(),
            (_, in_loops) => format!(
                "{} and {}, {} of them in loops.",
                counted(spills, "spill"),
                counted(reloads, "reload"),
                if in_loops == 0 { "none".into() } else { in_loops.to_string() },
            ),
        };
        let excess = chart.curves.iter().filter(|curve| curve.peak > curve.limit);
        match excess.max_by_key(|curve| curve.peak - curve.limit) {
            _ if spills + reloads == 0 => {}
            Some(curve) => {
                let registers =
                    curve.registers.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
                text += &format!(
                    " In bb.{} the live values want {} registers, and the set {}{registers} has {}.",
                    curve.peak_block.0, curve.peak, curve.name, curve.limit
                );
            }
            None => {
                text += " There are registers enough, so the cause is a call, an operand that needs \
                         a certain register, or the allocator's method.";
            }
        }
        add("registers", spills + reloads > 0, text);
    }
    if let [first, rest @ ..] = &detail.types[..] {
        let text = match rest.len() {
            0 => format!("No register holds {}.", first.subject),
            more => {
                format!("No register holds {} or {}.", first.subject, counted(more, "other type"))
            }
        };
        add("decisions", false, text);
    }
    if !detail.settings.is_empty() {
        let places = counted(detail.settings.len(), "place");
        add("decisions", false, format!("The vector unit is configured in {places}."));
    }
    findings
}
