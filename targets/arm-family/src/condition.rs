//! Tests of the flags N, Z, C and V.

use lanewright_mir::opcode::{G_UADDO, G_USUBO};
use lanewright_mir::{FloatPredicate, IntPredicate, Opcode, Operand};

/// A test of the flags, numbered as the hardware does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(u8);

impl Condition {
    pub const EQUAL: Self = Self(0);
    pub const CARRY: Self = Self(2);
    pub const MINUS: Self = Self(4);
    pub const OVERFLOW: Self = Self(6);
    pub const HIGHER: Self = Self(8);
    pub const AT_LEAST: Self = Self(10);
    pub const GREATER: Self = Self(12);

    /// In the order of their numbers.
    #[rustfmt::skip]
    pub const NAMES: [&str; 16] =
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"];

    /// That which holds after `cmp` if `predicate` does.
    pub fn of_integers(predicate: IntPredicate) -> Self {
        use IntPredicate::*;
        let condition = match predicate {
            Eq | Ne => Self::EQUAL,
            Uge | Ult => Self::CARRY,
            Ugt | Ule => Self::HIGHER,
            Sge | Slt => Self::AT_LEAST,
            Sgt | Sle => Self::GREATER,
        };
        condition.inverted_if(matches!(predicate, Ne | Ult | Ule | Slt | Sle))
    }

    /// The same for floats, of which unordered ones set C and V. For `ueq` and `one` they must
    /// first be made to look equal, and for `true` and `false` all operands must.
    pub fn of_floats(predicate: FloatPredicate) -> Self {
        use FloatPredicate::*;
        let condition = match predicate {
            Oeq | Une | Ueq | One | True | False => Self::EQUAL,
            Olt | Uge => Self::MINUS,
            Uno | Ord => Self::OVERFLOW,
            Ugt | Ole => Self::HIGHER,
            Oge | Ult => Self::AT_LEAST,
            Ogt | Ule => Self::GREATER,
        };
        condition.inverted_if(matches!(predicate, Une | Uge | Ord | Ole | Ult | Ule | One | False))
    }

    /// That which holds after `adds` or `subs` if the operation `opcode` has overflowed.
    pub fn of_overflow(opcode: Opcode) -> Self {
        match opcode {
            G_UADDO => Self::CARRY,
            G_USUBO => Self::CARRY.inverted(),
            _ => Self::OVERFLOW,
        }
    }

    pub fn of_operand(operand: Operand) -> Self {
        Self(operand.small_imm() as u8 & 15)
    }

    pub const fn inverted(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub const fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ inverts as u8)
    }

    /// Values of N, Z, C and V under which the condition holds.
    pub const fn satisfying_flags(self) -> Operand {
        Operand::imm([4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4][self.0 as usize])
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[usize::from(self.0)]
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Self {
        Operand::imm(condition.0.into())
    }
}
