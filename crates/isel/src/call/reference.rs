//! Arguments that travel as the address of a copy, which the caller makes in its own frame.
//!
//! The parts of a value lie side by side in the copy.

use lanewright_mir::{MemAccess, SlotKind, VirtReg};
use lanewright_support::ByteSize;

use super::{Part, Purpose};
use crate::{Builder, Result};

impl Builder<'_> {
    /// In `registers`, one for each part, replaces each first part by the address of its copy.
    pub(super) fn make_copies(&mut self, parts: &[Part], registers: &mut [VirtReg]) -> Result<()> {
        let mut copy = VirtReg::NONE;
        for (part, register) in parts.iter().zip(registers).filter(|(part, _)| part.by_reference) {
            if let Purpose::ByValue(size, align) = part.whole.purpose {
                copy = self.stack_object(SlotKind::Local, ByteSize::of(size.into()), align);
                self.copy_memory(copy, *register, size.into(), align)?;
            } else {
                if part.index == 0 {
                    let ByteSize { fixed, scalable } = part.ty.store_size();
                    let count = i64::from(part.count);
                    let size = ByteSize { fixed: fixed * count, scalable: scalable * count };
                    copy = self.stack_object(SlotKind::Local, size, self.stack_arguments().align);
                }
                let (address, memory) = self.part_of_copy(copy, part);
                self.store(*register, address, memory);
            }
            *register = copy;
        }
        Ok(())
    }

    /// The inverse: loads the parts from the address that stands for the first.
    pub(super) fn read_copies(&mut self, parts: &[Part], registers: &mut [VirtReg]) {
        let mut copy = VirtReg::NONE;
        for (part, register) in parts.iter().zip(registers) {
            if part.by_reference && !matches!(part.whole.purpose, Purpose::ByValue(..)) {
                copy = if part.index == 0 { *register } else { copy };
                let (address, memory) = self.part_of_copy(copy, part);
                *register = self.load(address, memory);
            }
        }
    }

    fn part_of_copy(&mut self, copy: VirtReg, part: &Part) -> (VirtReg, MemAccess) {
        let size = part.ty.store_size();
        let mut address = self.offset(copy, size.fixed * i64::from(part.index));
        if size.scalable != 0 && part.index != 0 {
            let vscale = self.value(lanewright_mir::opcode::G_VSCALE, self.index_type(), []);
            let offset = self.mul(vscale, size.scalable * i64::from(part.index));
            address = self.ptr_add(address, offset);
        }
        (address, MemAccess::new(part.ty, part.ty.element().natural_align()))
    }
}
