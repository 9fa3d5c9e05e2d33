//! What a landing pad wants to be entered for: the immediates that end its `ARGUMENTS`.

use crate::{Operand, OperandKind};

/// A type is known by its position, from one, among the function's
/// [`caught_types`](crate::Function::caught_types). A pad with no clause is a cleanup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause<'a> {
    /// Any exception, which the pad will pass on.
    Cleanup,
    Catch(u32),
    /// Any exception of none of these types.
    Filter(&'a [Operand]),
}

impl<'a> Clause<'a> {
    pub const CLEANUP: Operand = Operand::imm(0);

    pub const fn of_type(number: u32) -> Operand {
        Operand::imm(number as i32)
    }

    /// What stands before the `count` types of a filter.
    pub const fn filter_of(count: usize) -> Operand {
        Operand::imm(!(count as i32))
    }

    /// The clauses among `operands`, or `None` in place of a filter that is cut short.
    pub fn read(operands: &'a [Operand]) -> impl Iterator<Item = Option<Self>> {
        let mut rest = &operands[operands.partition_point(|each| each.kind != OperandKind::Imm)..];
        std::iter::from_fn(move || {
            Some(match rest.split_off_first()?.small_imm() {
                0 => Some(Self::Cleanup),
                number @ 1.. => Some(Self::Catch(number as u32)),
                count => rest.split_off(..!count as usize).map(Self::Filter),
            })
        })
    }
}
