//! The final instructions that one can do the work of.

mod indexing;
mod pairs;

use lanewright_arm_family::joining::{Access, join};
use lanewright_mir::Function;

use crate::MACHINE;

pub(crate) fn join_instructions(function: &mut Function) {
    join(function, &MACHINE, |function, rest| match Access::of(function, rest[0]) {
        Some(first) => pairs::find(function, rest, first)
            .or_else(|| indexing::access_then_step(function, rest, first)),
        None => indexing::step_then_access(function, rest),
    });
}
