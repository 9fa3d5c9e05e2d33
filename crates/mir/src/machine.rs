//! What shared passes know about a target's instructions: tables generated from its rows.

use lanewright_support::Span;

use crate::{Effects, Opcode, OperandKind, PhysReg, RegClass, RegisterFile, Role, UnitSetId};

/// The instruction-set extensions that a function may use: one bit for each of
/// [`Machine::features`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Features(pub u128);

impl Features {
    #[inline]
    pub const fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 == wanted.0
    }

    pub const fn with(self, more: Self) -> Self {
        Self(self.0 | more.0)
    }
}

/// One operand of a target instruction. A memory reference is several.
#[derive(Clone, Copy, Debug)]
pub struct OperandInfo {
    /// `Virt` for any register, and `Imm` for any immediate or a symbol in its place.
    pub kind: OperandKind,
    pub role: Role,
    /// How the instruction views the register, or `NONE` if the operand is never a register.
    /// Any register of the same bank is accepted: `$rax` in a 32-bit operand means `$eax`.
    pub class: RegClass,
    /// The only register that the operand can be, or `NONE`.
    pub fixed: PhysReg,
}

#[derive(Clone, Copy, Debug)]
pub struct InstInfo {
    /// In [`Machine::names`].
    pub name: Span,
    /// In [`Machine::operands`], definitions first. A variadic instruction has more after them.
    pub operands: Span,
    pub effects: Effects,
    /// State that the instruction reads or writes without naming it in an operand.
    pub reads: UnitSetId,
    pub writes: UnitSetId,
    pub latency: u8,
    /// How many operands it takes to reach the last one that is defined, tied or fixed.
    pub constrained: u8,
}

/// The tables of one target.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub name: &'static str,
    pub pointer_bits: u32,
    pub registers: RegisterFile,
    pub names: &'static str,
    /// The instructions from [`Opcode::FIRST_TARGET`] on.
    pub instructions: &'static [InstInfo],
    pub operands: &'static [OperandInfo],
    /// The name of each feature bit, in `names`.
    pub features: &'static [Span],
    /// The name of each symbol modifier, in `names`. The first is empty.
    pub modifiers: &'static [Span],
}

impl Machine {
    /// The row of a target instruction, or `None` for a shared opcode.
    #[inline]
    pub fn info(&self, opcode: Opcode) -> Option<&'static InstInfo> {
        self.instructions.get(usize::from(opcode.0.wrapping_sub(Opcode::FIRST_TARGET)))
    }

    #[inline]
    pub fn effects(&self, opcode: Opcode) -> Effects {
        self.info(opcode).map_or_else(|| opcode.shared_effects(), |info| info.effects)
    }

    #[inline]
    pub fn operands_of(&self, info: &InstInfo) -> &'static [OperandInfo] {
        info.operands.of(self.operands)
    }

    pub fn text(&self, name: Span) -> &'static str {
        &self.names[name.range()]
    }

    pub fn name_of(&self, opcode: Opcode) -> &'static str {
        self.info(opcode).map_or_else(|| opcode.shared_name(), |info| self.text(info.name))
    }
}
