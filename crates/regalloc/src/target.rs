//! What an allocator needs to know besides the function.

use lanewright_mir::{
    BlockId, Function, InstId, Location, Machine, MemAccess, MemFlags, Opcode, Operand, PhysReg,
    RegClass, SlotId, Type, UnitSet,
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

    /// The bytes of a slot that an instruction accesses if the operand at `position` is left
    /// there, or `None` if it needs a register. A tied result stands for the pair.
    fn folded_bytes(&self, _opcode: Opcode, _position: usize) -> Option<u32> {
        None
    }

    /// Saving and restoring one more register, in instructions for each call of the function. It
    /// is below the true cost because later intervals may use the register for nothing.
    fn save_cost(&self) -> f32 {
        1.0
    }

    /// The terminator of a block that splits an edge.
    fn jump(&self, function: &mut Function, location: Location, to: BlockId) -> InstId;
}

/// Makes the instruction that moves a `ty` to or from a slot for `class`.
pub fn spill_access(
    function: &mut Function,
    machine: &Machine,
    (opcode, location, operands): (Opcode, Location, &[Operand]),
    class: RegClass,
    ty: Type,
) -> InstId {
    let id = function.add_target_inst(machine, opcode, location, operands);
    let access = MemAccess::new(ty, machine.registers.class(class).spill_align);
    function.insts[id].memory = MemAccess { flags: MemFlags::PRIVATE, ..access };
    id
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
    /// Given only to an instruction that cannot do without. It is for stress tests.
    pub withheld: UnitSet,
}

impl Environment<'_> {
    /// Withholds all but `count` of the smallest registers in each bank: the first ones, and the
    /// last, which tends to be callee-saved.
    pub fn limited_to(self, count: usize) -> Self {
        let (file, mut kept) = (&self.machine.registers, UnitSet::EMPTY);
        for bank in 0..file.banks.len() {
            let classes = file.classes.iter().filter(|class| usize::from(class.bank.0) == bank);
            let Some(class) = classes.rev().max_by_key(|class| class.registers.len) else {
                continue;
            };
            let all = class.registers.of(file.lists).iter().map(|&register| file.units(register));
            let mut open = all.filter(|units| !units.meets(self.reserved | file.reserved));
            let last = open.next_back();
            open.take(count.saturating_sub(1)).chain(last).for_each(|units| kept |= units);
        }
        Self { withheld: !kept, ..self }
    }
}
