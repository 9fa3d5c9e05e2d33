//! The register model: physical registers as sets of units, their classes and their banks.
//!
//! Two registers overlap exactly when their sets of units meet. A sequence of registers is a
//! pseudo super-register: it has members and adds no units.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use lanewright_support::{Align, ByteSize, Span};

use crate::Operand;

/// An index into [`RegisterFile::registers`], whose first entry is `NONE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysReg(pub u16);

impl PhysReg {
    pub const NONE: Self = Self(0);

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`RegisterFile::classes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegClass(pub u8);

impl RegClass {
    pub const NONE: Self = Self(u8::MAX);
}

/// An index into [`RegisterFile::banks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bank(pub u8);

impl Bank {
    pub const NONE: Self = Self(u8::MAX);
}

/// The smallest piece of a register file that can be live on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegUnit(pub u8);

/// An index into [`RegisterFile::unit_sets`], whose first entry is the empty set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UnitSetId(pub u8);

impl UnitSetId {
    pub const EMPTY: Self = Self(0);
}

/// A set of register units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct UnitSet(pub u128);

impl UnitSet {
    pub const EMPTY: Self = Self(0);
    /// The most units that a register file can have.
    pub const CAPACITY: usize = 128;

    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub const fn covers(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = RegUnit> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            (rest != 0).then(|| {
                let unit = RegUnit(rest.trailing_zeros() as u8);
                rest &= rest - 1;
                unit
            })
        })
    }
}

impl BitOr for UnitSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for UnitSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for UnitSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for UnitSet {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl Not for UnitSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RegInfo {
    pub units: UnitSet,
    /// In [`RegisterFile::names`].
    pub name: Span,
    /// The registers of a sequence, in [`RegisterFile::lists`]; empty for any other register.
    pub members: Span,
    /// The register's number in instructions.
    pub encoding: u8,
    /// The register's number in unwind and debug information.
    pub dwarf: u16,
}

#[derive(Clone, Copy, Debug)]
pub struct ClassInfo {
    /// Every unit of every register of the class.
    pub units: UnitSet,
    /// In [`RegisterFile::names`].
    pub name: Span,
    /// The registers in the order of preference, in [`RegisterFile::lists`].
    pub registers: Span,
    pub bank: Bank,
    pub spill_size: ByteSize,
    pub spill_align: Align,
}

/// A target's registers. The entries hold no pointers, so they need no relocations.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    pub names: &'static str,
    pub lists: &'static [PhysReg],
    pub registers: &'static [RegInfo],
    pub classes: &'static [ClassInfo],
    /// The name of each bank.
    pub banks: &'static [Span],
    /// The sets that instructions read, write or clobber, each with its name, if it has one.
    pub unit_sets: &'static [(Span, UnitSet)],
    /// The units that never hold a virtual register, such as the stack pointer and the flags.
    pub reserved: UnitSet,
    /// The units of the condition flags, whose values never outlive their block.
    pub flags: UnitSet,
}

impl RegisterFile {
    #[inline]
    pub fn register(&self, register: PhysReg) -> &'static RegInfo {
        &self.registers[register.index()]
    }

    /// The number by which instructions name the register of an allocated operand.
    #[inline]
    pub fn encoding_of(&self, operand: Operand) -> u8 {
        let register = operand.as_phys().expect("registers are allocated before they are emitted");
        self.register(register).encoding
    }

    #[inline]
    pub fn units(&self, register: PhysReg) -> UnitSet {
        self.register(register).units
    }

    #[inline]
    pub fn class(&self, class: RegClass) -> &'static ClassInfo {
        &self.classes[usize::from(class.0)]
    }

    #[inline]
    pub fn registers_of(&self, class: RegClass) -> &'static [PhysReg] {
        self.class(class).registers.of(self.lists)
    }

    #[inline]
    pub fn members_of(&self, sequence: PhysReg) -> &'static [PhysReg] {
        self.register(sequence).members.of(self.lists)
    }

    #[inline]
    pub fn unit_set(&self, set: UnitSetId) -> UnitSet {
        self.unit_sets[usize::from(set.0)].1
    }

    pub fn text(&self, name: Span) -> &'static str {
        &self.names[name.range()]
    }

    pub fn name_of(&self, register: PhysReg) -> &'static str {
        self.text(self.register(register).name)
    }
}
