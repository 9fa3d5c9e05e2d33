//! Checks a module and its bodies, so that later stages can trust them.

use crate::{GlobalId, InstId};

/// What an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Module,
    Global(GlobalId),
    /// An instruction of the body that was being checked.
    Inst(InstId),
}

#[derive(Clone, Debug)]
pub struct VerifyError {
    pub message: String,
    pub place: Place,
}
