//! Objects that are passed by value with their first words in registers.

use lanewright_mir::{MemAccess, Operand, PhysReg, SlotKind, Type, VirtReg};
use lanewright_support::{Align, ByteSize};

use super::{Part, Pinned, Place, Purpose};
use crate::builder::Operands;
use crate::{Builder, Result};

fn registers(place: Place) -> impl Iterator<Item = PhysReg> {
    let Place::Split { first, count, .. } = place else { unreachable!("the object is split") };
    (first.0..).take(count.into()).map(PhysReg)
}

impl Builder<'_> {
    /// Copies the end of `object` to the stack arguments at `area`, and appends the rest to `operands`.
    pub(super) fn pass_split(
        &mut self,
        part: &Part,
        mut object: VirtReg,
        area: VirtReg,
        operands: &mut Operands,
    ) -> Result<()> {
        let Purpose::ByValue(size, align) = part.whole.purpose else {
            unreachable!("only an object is split")
        };
        let (word, size) = (self.index_type(), i64::from(size));
        let (step, count) = (word.store_size().fixed, registers(part.place).count() as i64);
        if size < count * step {
            // The last word must not read past the object.
            let whole = self.stack_object(SlotKind::Local, ByteSize::of(count * step), align);
            self.copy_memory(whole, std::mem::replace(&mut object, whole), size as u64, align)?;
        } else if size > count * step {
            let rest = self.offset(object, count * step);
            self.copy_memory(
                area,
                rest,
                (size - count * step) as u64,
                align.min(word.natural_align()),
            )?;
        }
        for (register, index) in registers(part.place).zip(0..) {
            let value =
                self.load_part(word, object, index * step, MemAccess::new(Type::NONE, align));
            operands.push(Operand::from(value).pinned_to(register));
        }
        Ok(())
    }

    /// New virtual registers for the words of a split object.
    pub(super) fn words_of_split(&mut self, place: Place) -> Pinned {
        registers(place).map(|register| (register, self.register(self.index_type()))).collect()
    }

    /// Stores `words` from `below` words under the stack arguments on, and gives their address.
    pub(super) fn store_below_arguments(
        &mut self,
        words: &[(PhysReg, VirtReg)],
        below: usize,
    ) -> VirtReg {
        let word = self.index_type();
        let (step, memory) =
            (word.store_size().fixed, MemAccess::new(Type::NONE, word.natural_align()));
        let size = below as i64 * step;
        let incoming = self.stack_object(SlotKind::Incoming, ByteSize::of(size), Align::ONE);
        for (&(_, value), index) in words.iter().zip(0..) {
            self.store_part(value, incoming, index * step - size, memory);
        }
        self.offset(incoming, -size)
    }
}
