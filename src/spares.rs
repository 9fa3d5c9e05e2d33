//! What a worker leaves for the next module's. Building these tables and growing these arrays is
//! a large part of the work of compiling a small function.

use std::sync::{Mutex, PoisonError};

use lanewright_isel::legalize::Legality;
use lanewright_mir::{Features, Function};

use crate::pipeline::Passes;

/// A module with more instructions in a function, or more sets of features, leaves nothing.
const MOST_INSTRUCTIONS: usize = 4096;
const MOST_LEGALITIES: usize = 8;

/// The state of idle workers. All modules that share one must have the same target.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Spare>>);

#[derive(Default)]
pub(crate) struct Spare {
    pub function: Function,
    pub passes: Passes,
    pub legalities: Vec<(Features, Legality)>,
}

impl Spares {
    pub(crate) fn take(&self) -> Option<Spare> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    /// `most_instructions` is the size of the largest function that `spare` has grown for.
    pub(crate) fn keep(&self, mut spare: Spare, most_instructions: usize) {
        if most_instructions <= MOST_INSTRUCTIONS && spare.legalities.len() <= MOST_LEGALITIES {
            // It remembers the module's types and constants by their numbers.
            spare.passes.translator = Default::default();
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(spare);
        }
    }
}
