//! Arguments that travel as the address of a copy, which the caller makes in its own frame.
//!
//! The parts that found no register lie side by side in the copy, a scalar in a word of its own.

use lanewright_mir::{MemAccess, SlotKind, VirtReg};
use lanewright_support::{ByteSize, ElementCount};

use super::{Part, Place, Purpose};
use crate::{Builder, Result};

impl Part {
    /// Which of how many parts this is, where the fields of a tuple are the parts of one value.
    pub fn position(&self) -> (u32, u32) {
        let field = self.whole.field.map(|(index, count)| (index.into(), count.into()));
        field.unwrap_or((self.index, self.count))
    }
}

impl Builder<'_> {
    /// In `registers`, one for each part, replaces each of these by the address of its copy.
    pub(super) fn make_copies(&mut self, parts: &[Part], registers: &mut [VirtReg]) -> Result<()> {
        let (mut copy, mut first) = (VirtReg::NONE, 0);
        for (part, register) in parts.iter().zip(registers).filter(|(part, _)| part.by_reference) {
            if let Purpose::ByValue(size, align) = part.whole.purpose {
                copy = self.stack_object(SlotKind::Local, ByteSize::of(size.into()), align);
                self.copy_memory(copy, *register, size.into(), align)?;
            } else {
                if part.place != Place::Special {
                    first = part.position().0;
                    let ByteSize { fixed, scalable } = self.stride(part);
                    let count = i64::from(part.position().1 - first);
                    let size = ByteSize { fixed: fixed * count, scalable: scalable * count };
                    copy = self.stack_object(SlotKind::Local, size, self.stack_arguments().align);
                }
                let (address, memory) = self.part_of_copy(copy, part, first);
                let value = self.for_memory(part, *register);
                self.store(value, address, memory);
            }
            *register = copy;
        }
        Ok(())
    }

    /// The inverse: loads the parts from the address that stands for the first.
    pub(super) fn read_copies(&mut self, parts: &[Part], registers: &mut [VirtReg]) {
        let (mut copy, mut first) = (VirtReg::NONE, 0);
        for (part, register) in parts.iter().zip(registers) {
            if part.by_reference && !matches!(part.whole.purpose, Purpose::ByValue(..)) {
                if part.place != Place::Special {
                    (copy, first) = (*register, part.position().0);
                }
                let (address, memory) = self.part_of_copy(copy, part, first);
                let value = self.load(address, memory);
                *register = self.for_register(part, value);
            }
        }
    }

    fn stride(&self, part: &Part) -> ByteSize {
        match part.ty.is_vector() {
            // A field takes a whole register.
            true if part.whole.field.is_some() => {
                ByteSize::scaled(part.ty.store_size().scalable.max(8), true)
            }
            true => part.stored_type().store_size(),
            false => self.index_type().store_size(),
        }
    }

    /// Where `part` is in a copy that starts with the part `first`.
    fn part_of_copy(&mut self, copy: VirtReg, part: &Part, first: u32) -> (VirtReg, MemAccess) {
        let (ty, size, index) = (part.stored_type(), self.stride(part), part.position().0 - first);
        let mut address = self.offset(copy, size.fixed * i64::from(index));
        if size.scalable != 0 && index != 0 {
            let offset = self.lane_count(ElementCount::scalable(size.scalable as u32 * index));
            address = self.ptr_add(address, offset);
        }
        (address, MemAccess::new(ty, ty.element().natural_align()))
    }
}
