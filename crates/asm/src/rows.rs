//! What the matcher needs from a target to read the operands of a row.

use lanewright_mir::{Machine, Opcode, Operand, RegClass};

use crate::cursor::strip;
use crate::{Assembler, Cursor, Result};

/// An operand in a row's syntax.
#[derive(Clone, Copy, Debug)]
pub struct Hole<'t> {
    pub opcode: Opcode,
    /// Of its first machine operand.
    pub position: usize,
    /// An index into the target's `OperandType::ALL`, of which the first is a register.
    pub ty: usize,
    /// The letter that the syntax puts before a register, which is left for the target to take.
    pub letter: u8,
    /// Whether it stands between braces.
    pub in_list: bool,
    /// The rest of the syntax.
    pub(crate) after: &'t [u8],
}

impl Hole<'_> {
    pub fn class(&self, machine: &Machine, part: usize) -> RegClass {
        let info = machine.info(self.opcode).expect("a row");
        machine.operands_of(info)[self.position + part].class
    }

    /// Takes the longest of `names` that lets the rest of the mnemonic match.
    pub fn infix(&self, cursor: &mut Cursor, names: &[&str]) -> Option<usize> {
        let literal = self.after.iter().take_while(|&&byte| byte != b' ' && byte < 128).count();
        let is_last = self.after.get(literal).is_none_or(|&next| next == b' ');
        let fits = |name: &str| {
            let rest = strip(strip(cursor.0.as_bytes(), name.as_bytes())?, &self.after[..literal])?;
            (!is_last || !rest.first().is_some_and(u8::is_ascii_alphanumeric)).then_some(())
        };
        let fitting = names.iter().enumerate().filter(|(_, name)| fits(name).is_some());
        let (index, name) = fitting.rev().max_by_key(|(_, name)| name.len())?;
        cursor.take(name.len());
        Some(index)
    }
}

/// How a target reads its operands.
pub trait Rows {
    /// Called before each row is tried.
    fn begin(&mut self) {}

    /// Parses an operand into the machine operands that it stands for.
    fn operand(
        &mut self,
        a: &mut Assembler,
        hole: Hole,
        cursor: &mut Cursor,
        out: &mut [Operand],
    ) -> Option<()>;

    /// How much of the start of some syntax may be left out. Gives its operands their usual values.
    fn omit(&self, _syntax: &[u8], _operands: &mut [Operand]) -> usize {
        0
    }

    /// Appends the instruction, unless its operands do not go together.
    fn emit(
        &mut self,
        a: &mut Assembler,
        row: (Opcode, u8),
        operands: &mut [Operand],
    ) -> Option<()>;

    /// Assembles what an alias stands for.
    fn expansion(&mut self, a: &mut Assembler, line: &str) -> Result;
}
