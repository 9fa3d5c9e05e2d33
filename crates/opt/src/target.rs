//! What the passes of this crate need from a target.

use lanewright_mir::{Function, InstId, Opcode, Unsupported};

pub trait Target {
    /// The unconditional jump, whose only operand is a block.
    fn jump_opcode(&self) -> Opcode;

    /// If `branch` is conditional, makes it taken exactly when it was not, and says so.
    fn invert_branch(&self, function: &mut Function, branch: InstId) -> bool;

    /// Puts constants among the final instructions, where the target loads them from there.
    fn place_literals(&self, _function: &mut Function) -> Result<(), Unsupported> {
        Ok(())
    }

    /// Joins final instructions that one can do the work of, above `-O0`.
    fn join_instructions(&self, _function: &mut Function) {}

    /// Puts in force the state that vector instructions run under, before allocation.
    fn configure_vectors(&self, _function: &mut Function) {}
}
