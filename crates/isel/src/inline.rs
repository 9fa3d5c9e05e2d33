//! What inline assembly needs from a target: its constraints, and how operands are written.

use lanewright_mir::{Bank, Features, Operand, PhysReg, RegClass, Symbol, Type, UnitSet, VirtReg};
use smallvec::SmallVec;

use crate::Builder;

/// What a constraint's code asks for.
#[derive(Clone, Copy, Debug)]
pub enum Demand {
    /// A register of this class or, for a value of another size, one that has the same units.
    Class(RegClass),
    Among(&'static [PhysReg]),
    Memory,
    /// A number, for which the test must hold.
    Number(fn(i64) -> bool),
    /// Zero, written as the register that always holds it.
    Zero,
    Symbol,
    /// A place on a stack of registers, counted from its top, or else any.
    Stacked(Option<u8>),
}

/// What a template refers to.
#[derive(Clone, Copy, Debug)]
pub enum Referent {
    /// With the type of the value, before any conversion.
    Register(Bank, Type),
    Memory,
    Number(i64),
    Zero,
    Symbol,
    Label,
    Stacked(u8),
}

/// The facts and the few lines of assembly that differ from target to target. The lines are
/// templates, of which `$0` is the result.
#[derive(Debug)]
pub struct Conventions {
    pub comment: &'static str,
    pub stack_pointer: PhysReg,
    pub frame_pointer: PhysReg,
    /// One of these reaches the objects of a frame that is both realigned and of changing size.
    pub base_pointers: &'static [PhysReg],
    /// Where a call leaves its return address, or `NONE`.
    pub link_register: PhysReg,
    pub copy: &'static str,
    pub set: &'static str,
    pub jump: &'static str,
    /// The lines around a template in the second dialect, if there is one.
    pub second_dialect: [&'static str; 2],
}

/// The addresses of symbols that the memory operands of one statement share.
pub type Bases = Vec<(Symbol, VirtReg)>;

pub trait Inline {
    fn conventions(&self) -> &'static Conventions;

    /// If these features can give a frame scalable slots, the register that it reaches them with.
    fn scalable_scratch(&self, _: Features) -> Option<PhysReg> {
        None
    }

    /// The register that a constraint or a clobber calls `name`.
    fn named(&self, name: &str) -> Option<PhysReg>;

    /// `m`, `i`, `n`, `s`, `g`, `p`, `X` and names in braces need not be known.
    fn demand(&self, code: &str) -> Option<Demand>;

    /// The template that sets its output to whether a condition holds.
    fn test(&self, _condition: &str) -> Option<String> {
        None
    }

    /// The machine operands of a memory operand. The frame's registers are in order if `in_frame`.
    fn address(
        &self,
        _: &mut Builder,
        pointer: VirtReg,
        _space: u8,
        _in_frame: bool,
        _: &mut Bases,
    ) -> SmallVec<[Operand; 4]> {
        [pointer.into()].into_iter().collect()
    }

    /// How an operand is written, with `\0` for no modifier.
    ///
    /// `<view>` in the text stands for its first machine operand, and `<+view>` for the second of a
    /// pair. The views are a register's `name`, its `number`, and the `next` number; a `symbol`,
    /// which is also a label's name; and those of the target's printer.
    fn spell(&self, referent: Referent, modifier: char, second_dialect: bool) -> Option<String>;

    /// Moves a value to the top of the stack of registers.
    fn push(&self, _: &mut Builder, _: VirtReg) {}

    fn pop(&self, b: &mut Builder, ty: Type) -> VirtReg {
        b.undefined(ty)
    }
}

/// The units of `registers` together.
pub(crate) fn units_of(b: &Builder, registers: &[PhysReg]) -> UnitSet {
    registers
        .iter()
        .fold(UnitSet::EMPTY, |all, &each| all | b.context.machine.registers.units(each))
}
