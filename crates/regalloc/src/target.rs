//! What an allocator needs to know besides the function.

use lanewright_mir::{
    BlockId, Function, InstId, Location, Machine, PhysReg, RegClass, SlotId, UnitSet,
};

/// The instructions that an allocator adds, each in no block yet. None of them writes the flags.
///
/// Moves between registers are left as `COPY $destination, $source`.
pub trait Target {
    /// Stores `register`, which is in `class`.
    fn spill(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId;

    /// Loads what [`spill`](Self::spill) stored.
    fn reload(
        &self,
        function: &mut Function,
        location: Location,
        class: RegClass,
        register: PhysReg,
        slot: SlotId,
    ) -> InstId;

    /// The terminator of a block that splits an edge.
    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId;
}

/// The target, and the rules for one function's registers.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub machine: &'static Machine,
    pub target: &'a dyn Target,
    /// Reserved in this function on top of the machine's own, such as the frame pointer.
    pub reserved: UnitSet,
    /// The units that the prologue must save if they are written. The epilogue restores them
    /// before a returning instruction, so that finds its unpinned uses elsewhere.
    pub callee_saved: UnitSet,
}
