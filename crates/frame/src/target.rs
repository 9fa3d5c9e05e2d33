//! What frame lowering needs from a target.

use lanewright_mir::{Function, InstId, Location, Opcode, PhysReg, UnitSet};
use lanewright_support::Align;

use crate::{Layout, Result, StackCode, Writer};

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
pub trait Target: StackCode {
    fn stack(&self) -> &'static Stack;

    /// The base pointer of a function that needs the usual one for an operand.
    fn other_base_pointer(&self) -> Option<PhysReg> {
        None
    }

    /// Makes a `COPY` between physical registers an instruction of the target.
    fn lower_copy(&self, function: &mut Function, copy: InstId);

    /// Gives an instruction with spilled operands its form for memory, if it has one.
    fn fold_spill(&self, _function: &mut Function, _inst: InstId) -> bool {
        false
    }

    /// The bytes that the return address, the frame pointer and the saved registers take.
    /// Only the `shape`, `saved` and `calls` of `layout` are known yet.
    fn save_area_size(&self, function: &Function, layout: &Layout) -> u64;

    /// The instruction that returns. Its operands are results, which are not restored.
    fn return_opcode(&self) -> Opcode;

    /// The units that the target saves by other means than its prologue.
    fn saved_elsewhere(&self, _function: &Function) -> UnitSet {
        UnitSet::EMPTY
    }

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

    /// After the epilogue, takes `bytes` more off the stack before or by the instruction `exit`.
    fn pop_arguments(&self, w: &mut Writer, _exit: InstId, bytes: i64) -> Result<()> {
        w.push(-bytes);
        Ok(())
    }

    /// The least that eight times `vscale` can be, if the function may have scalable slots.
    fn least_scalable_bytes(&self, _function: &Function) -> Option<u64> {
        None
    }

    /// The DWARF number of the register that holds a multiple of `vscale`, and which multiple.
    fn length_register(&self) -> Option<(u16, u64)> {
        None
    }

    /// Whether the prologue does nothing that must happen as the function is entered.
    fn may_defer_prologue(&self, _function: &Function) -> bool {
        true
    }

    /// Makes any changes that may add slots, before the frame takes shape.
    fn start(&self, _function: &mut Function) {}

    /// Makes the last changes to a function whose frame is complete.
    fn finish(&self, _function: &mut Function) {}
}
