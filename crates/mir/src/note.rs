//! What a pass says of a decision that the code does not show, if someone is watching it.

use std::ops::Range;
use std::panic;

use crate::InstId;

/// About one instruction.
#[derive(Clone, Debug)]
pub enum Note {
    /// It was illegal, and one step of the legalizer made these in its place.
    Rewritten(Range<InstId>),
    /// The rule with this number among the target's `SELECTION_RULES` made it.
    Rule(u16),
    /// A pattern that is written in Rust made it.
    Pattern(&'static panic::Location<'static>),
    /// It is another form of this selected instruction, and took its place.
    Replaces(InstId),
    /// Why the vector unit is configured here.
    Configures(String),
}
