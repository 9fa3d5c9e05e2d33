//! Operands: eight bytes that say what they are and what the allocator owes them.
//!
//! A register operand carries its own role and constraint. Calls and inline assembly, whose
//! constraints no table knows, then look like any other instruction to every pass.

use crate::{
    BlockId, FloatPredicate, IntPredicate, Opcode, PhysReg, RegClass, SlotId, SymbolId, UnitSetId,
    VirtReg,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    /// An absent register, such as the index of an address that has none.
    None,
    Virt,
    /// A reserved register or, after allocation, any register.
    Phys,
    Imm,
    /// An immediate beyond 32 bits, kept by the function.
    WideImm,
    Block,
    Slot,
    Symbol,
    IntPredicate,
    FloatPredicate,
    /// Units that the instruction destroys after it reads its uses and before it writes its
    /// definitions.
    Clobbers,
    Opcode,
}

bitflags::bitflags! {
    /// What an instruction does with a register. Empty means that it reads it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Role: u8 {
        const DEF = 1;
        /// Written before the uses are read, so it overlaps none of them.
        const EARLY_CLOBBER = 2;
        /// The n-th tied definition gets the register of the n-th tied use.
        const TIED = 4;
        /// One of a run of operands that get the members of one sequence, in order.
        const MEMBER = 8;
        /// A spill slot in place of a register, until frame lowering finds the form for memory.
        const SPILLED = 16;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(8))]
pub struct Operand {
    value: u32,
    /// The physical register, the register that a virtual one is pinned to, or a member's class
    /// of sequences.
    register: u16,
    pub kind: OperandKind,
    pub role: Role,
}

const _: () = assert!(size_of::<Operand>() == 8);

impl Operand {
    pub const NONE: Self = Self::new(OperandKind::None, 0);

    #[inline]
    pub(crate) const fn new(kind: OperandKind, value: u32) -> Self {
        Self { value, register: 0, kind, role: Role::empty() }
    }

    #[inline]
    pub const fn def(register: VirtReg) -> Self {
        Self::new(OperandKind::Virt, register.0).with_role(Role::DEF)
    }

    #[inline]
    pub const fn phys(register: PhysReg) -> Self {
        Self { register: register.0, ..Self::new(OperandKind::Phys, VirtReg::NONE.0) }
    }

    #[inline]
    pub const fn imm(value: i32) -> Self {
        Self::new(OperandKind::Imm, value as u32)
    }

    #[inline]
    pub const fn clobbers(set: UnitSetId) -> Self {
        Self::new(OperandKind::Clobbers, set.0 as u32)
    }

    #[inline]
    pub const fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// This virtual register, which must be in `register` at this instruction.
    ///
    /// The register may be wider or narrower than the ones in the value's class.
    #[inline]
    pub const fn pinned_to(self, register: PhysReg) -> Self {
        Self { register: register.0, ..self }
    }

    /// This virtual register as a member of a sequence of `class`.
    pub const fn member_of(self, class: RegClass) -> Self {
        Self { register: class.0 as u16, role: self.role.union(Role::MEMBER), ..self }
    }

    /// The physical operand that this virtual one becomes. It remembers the virtual register.
    #[inline]
    pub const fn assigned(self, register: PhysReg) -> Self {
        Self { kind: OperandKind::Phys, register: register.0, ..self }
    }

    /// The operand that this virtual one becomes if its value stays in `slot`.
    pub fn spilled(self, slot: SlotId) -> Self {
        Self::from(slot).with_role(self.role | Role::SPILLED)
    }

    #[inline]
    pub fn as_spilled(self) -> Option<SlotId> {
        (self.kind == OperandKind::Slot && self.role.contains(Role::SPILLED))
            .then_some(SlotId(self.value))
    }

    /// Whether this is a register or stands in for one.
    pub fn has_role(self) -> bool {
        matches!(self.kind, OperandKind::Virt | OperandKind::Phys) || self.as_spilled().is_some()
    }

    /// The same role and constraint for another virtual register.
    #[inline]
    pub const fn renamed(self, register: VirtReg) -> Self {
        Self { value: register.0, ..self }
    }

    #[inline]
    pub const fn is_def(self) -> bool {
        self.role.contains(Role::DEF)
    }

    #[inline]
    pub fn as_virt(self) -> Option<VirtReg> {
        (self.kind == OperandKind::Virt).then_some(VirtReg(self.value))
    }

    /// The virtual register that this operand reads, if it reads one.
    #[inline]
    pub fn as_use(self) -> Option<VirtReg> {
        self.as_virt().filter(|_| !self.is_def())
    }

    /// The virtual register that this operand defines, if it defines one.
    #[inline]
    pub fn as_def(self) -> Option<VirtReg> {
        self.as_virt().filter(|_| self.is_def())
    }

    /// Whether this reads a virtual register that may be anywhere in its class.
    #[inline]
    pub fn is_plain_use(self) -> bool {
        self.kind == OperandKind::Virt && self.role.is_empty() && self.register == 0
    }

    /// Whether this defines a virtual register that may be anywhere in its class.
    #[inline]
    pub fn is_plain_def(self) -> bool {
        self.kind == OperandKind::Virt && self.role == Role::DEF && self.register == 0
    }

    #[inline]
    pub fn as_phys(self) -> Option<PhysReg> {
        (self.kind == OperandKind::Phys).then_some(PhysReg(self.register))
    }

    /// The register that a virtual operand is pinned to.
    #[inline]
    pub fn pin(self) -> Option<PhysReg> {
        let pinned = self.kind == OperandKind::Virt && !self.role.contains(Role::MEMBER);
        (pinned && self.register != 0).then_some(PhysReg(self.register))
    }

    /// The class of sequences that a virtual operand is a member of.
    #[inline]
    pub fn sequence_class(self) -> Option<RegClass> {
        (self.kind == OperandKind::Virt && self.role.contains(Role::MEMBER))
            .then_some(RegClass(self.register as u8))
    }

    /// The virtual register that a physical operand was assigned to, if any.
    #[inline]
    pub fn origin(self) -> Option<VirtReg> {
        self.as_phys().and(VirtReg(self.value).some())
    }

    #[inline]
    fn payload(self, kind: OperandKind) -> u32 {
        debug_assert_eq!(self.kind, kind);
        self.value
    }

    // The accessors below are for operands whose kind the opcode fixes.

    #[inline]
    pub fn virt(self) -> VirtReg {
        VirtReg(self.payload(OperandKind::Virt))
    }

    #[inline]
    pub fn small_imm(self) -> i32 {
        self.payload(OperandKind::Imm) as i32
    }

    #[inline]
    pub(crate) fn wide_index(self) -> usize {
        self.payload(OperandKind::WideImm) as usize
    }

    #[inline]
    pub fn block(self) -> BlockId {
        BlockId(self.payload(OperandKind::Block))
    }

    #[inline]
    pub fn slot(self) -> SlotId {
        SlotId(self.payload(OperandKind::Slot))
    }

    #[inline]
    pub fn symbol(self) -> SymbolId {
        SymbolId(self.payload(OperandKind::Symbol))
    }

    #[inline]
    pub fn unit_set(self) -> UnitSetId {
        UnitSetId(self.payload(OperandKind::Clobbers) as u8)
    }

    #[inline]
    pub fn opcode(self) -> Opcode {
        Opcode(self.payload(OperandKind::Opcode) as u16)
    }

    #[inline]
    pub fn int_predicate(self) -> IntPredicate {
        IntPredicate::ALL[self.payload(OperandKind::IntPredicate) as usize]
    }

    #[inline]
    pub fn float_predicate(self) -> FloatPredicate {
        FloatPredicate::ALL[self.payload(OperandKind::FloatPredicate) as usize]
    }
}

macro_rules! operand_from {
    ($($source:ty => $kind:ident, $value:expr;)+) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from(source: $source) -> Self {
                let value: fn($source) -> u32 = $value;
                Self::new(OperandKind::$kind, value(source))
            }
        }
    )+};
}

operand_from! {
    VirtReg => Virt, |register| register.0;
    BlockId => Block, |block| block.0;
    SlotId => Slot, |slot| slot.0;
    SymbolId => Symbol, |symbol| symbol.0;
    Opcode => Opcode, |opcode| opcode.0.into();
    IntPredicate => IntPredicate, |predicate| predicate as u32;
    FloatPredicate => FloatPredicate, |predicate| predicate as u32;
}

impl From<PhysReg> for Operand {
    #[inline]
    fn from(register: PhysReg) -> Self {
        Self::phys(register)
    }
}
