//! What frame lowering needs from a target.

use lanewright_mir::{Function, InstId, Location, PhysReg, UnitSet};
use lanewright_support::Align;

use crate::{Layout, Result};

/// A target's stack, which grows down.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    /// The alignment of the stack pointer at a call.
    pub align: Align,
    /// The alignment of the stack pointer everywhere else.
    pub leaf_align: Align,
    /// The bytes below the stack pointer that nothing else touches.
    pub red_zone: u64,
    /// How far from its base register an address can be and still have the short encoding.
    pub short_reach: u64,
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
    pub base_pointer: PhysReg,
    /// What it takes, beside any reserved register, to compute the address of a scalable slot.
    pub scalable_scratch: PhysReg,
}

/// Instructions that a method appends to `out` are in no block yet.
pub trait Target {
    fn stack(&self) -> &'static Stack;

    /// Makes a `COPY` between physical registers an instruction of the target.
    fn lower_copy(&self, function: &mut Function, copy: InstId);

    /// Gives an instruction with spilled operands its form for memory, if it has one.
    fn fold_spill(&self, _function: &mut Function, _inst: InstId) -> bool {
        false
    }

    /// The bytes that the return address, the frame pointer and the saved registers take.
    /// Only the `shape`, `saved` and `calls` of `layout` are known yet.
    fn save_area_size(&self, function: &Function, layout: &Layout) -> u64;

    /// The units in which a returning instruction hands over results, which are not restored.
    fn results(&self, function: &Function, returning: InstId) -> UnitSet;

    /// Replaces the slots at these positions of the function's operand pool with addresses.
    fn resolve_slots(&self, function: &mut Function, layout: &Layout, uses: &[u32]) -> Result<()>;

    /// Appends what goes at the start of the entry block. If that takes a loop, it first puts new
    /// blocks in front of the entry, and what `out` holds so far goes in the first of them.
    fn prologue(&self, function: &mut Function, layout: &Layout, out: &mut Vec<InstId>);

    fn epilogue(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    );

    /// Computes the base pointer again, after a call or inline assembly that destroys it.
    fn recover_base_pointer(
        &self,
        function: &mut Function,
        layout: &Layout,
        at: Location,
        out: &mut Vec<InstId>,
    );

    /// The least that eight times `vscale` can be, if the function may have scalable slots.
    fn least_scalable_bytes(&self, _function: &Function) -> Option<u64> {
        None
    }

    /// Makes any changes that may add slots, before the frame takes shape.
    fn start(&self, _function: &mut Function) {}

    /// Makes the last changes to a function whose frame is complete.
    fn finish(&self, _function: &mut Function) {}
}
