//! Says which rule made each instruction, for a function that collects [`Note`]s.

use std::panic::Location;

use lanewright_mir::Note;

use super::Selector;

/// What has matched the current root. A rule that then fails is overwritten by the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Author {
    /// One more than the rule's number, or zero.
    rule: u16,
    pattern: Option<&'static Location<'static>>,
}

impl Selector<'_> {
    #[inline(always)]
    pub fn by_rule(&mut self, number: u16) {
        self.author.rule = number + 1;
    }

    /// The same for a pattern in Rust, which is known by the place of this call.
    #[inline(always)]
    #[track_caller]
    pub fn by_caller(&mut self) {
        self.author.pattern = Some(Location::caller());
    }

    /// Runs a matcher on behalf of a rule. What it emits is credited to its own rules.
    #[inline(always)]
    pub fn nested(&mut self, matcher: impl FnOnce(&mut Self) -> bool) -> bool {
        let (outer, first) = (self.author.rule, self.b.steps.len());
        let has_matched = matcher(self);
        if self.b.function.notes.is_some() {
            self.credit(first);
            self.author.rule = outer;
        }
        has_matched
    }

    /// Notes the author of the steps from `first` on. Only an instruction's first note counts.
    #[cold]
    pub(super) fn credit(&mut self, first: usize) {
        let Author { rule, pattern } = std::mem::take(&mut self.author);
        let note = rule.checked_sub(1).map(Note::Rule).or(pattern.map(Note::Pattern));
        if let (Some(notes), Some(note)) = (&mut self.b.function.notes, note) {
            let made = self.b.steps[first..].iter().map(|step| step.inst());
            notes.extend(made.map(|inst| (inst, note.clone())));
        }
    }
}
