//! What the passes of this crate need from a target.

use lanewright_mir::{Function, InstId, Opcode};

pub trait Target {
    /// The unconditional jump, whose only operand is a block.
    fn jump_opcode(&self) -> Opcode;

    /// If `branch` is conditional, makes it taken exactly when it was not, and says so.
    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool;

    /// Joins final instructions that one can do the work of, above `-O0`.
    fn join_instructions(&self, _function: &mut Function) {}

    /// Puts in force the state that vector instructions run under, before allocation.
    fn configure_vectors(&self, _function: &mut Function) {}
}
