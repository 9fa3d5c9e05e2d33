//! Variable argument lists that are one pointer.
//!
//! A variadic function stores the argument registers that its named arguments left just below the
//! arguments on the stack, so that the pointer runs through both.

use lanewright_mir::{MemAccess, PhysReg, SlotKind, Type, Unsupported, VirtReg};
use lanewright_support::Align;

use super::{Entry, Pinned};
use crate::{Builder, Result};

impl Builder<'_> {
    /// A new virtual register for the word in each of `registers`.
    pub fn words_in(&mut self, registers: &[PhysReg]) -> Pinned {
        registers.iter().map(|&register| (register, self.register(self.index_type()))).collect()
    }

    /// Returns the address of the first unnamed argument.
    pub(super) fn save_below_arguments(&mut self, entry: &Entry) -> VirtReg {
        if !entry.variadic.is_empty() {
            return self.store_below_arguments(&entry.variadic, entry.variadic.len());
        }
        let incoming = self.frame_area(SlotKind::Incoming);
        self.offset(incoming, entry.usage.stack_size.into())
    }

    pub(super) fn start_pointer_list(&mut self, list: VirtReg, entry: &Entry) {
        self.store_part(entry.save_area.expect("a variadic function"), list, 0, self.words());
    }

    /// An argument of two words is aligned to its size.
    pub(super) fn next_in_pointer_list(&mut self, list: VirtReg, ty: Type) -> Result<VirtReg> {
        let word = self.index_type();
        if ty.is_vector() || ty.lane_bits() > 2 * word.lane_bits() {
            return Err(Unsupported::new(format_args!("va_arg of {ty}")));
        }
        let size = word.natural_align().max(ty.natural_align()).bytes();
        let address = self.next_stack_argument(list, 0, size as i64);
        Ok(self.load_part(ty, address, 0, self.words()))
    }

    /// The next argument, where one of any size lies in the list itself and has this alignment.
    pub fn next_in_place(&mut self, list: VirtReg, ty: Type, align: Align) -> Result<VirtReg> {
        let bits = ty.bits().filter(|bits| !ty.is_vector() || matches!(bits, 64 | 128));
        let bits = bits.ok_or_else(|| Unsupported::new(format_args!("va_arg of {ty}")))?;
        let (_, words) = self.context.legality.registers(Type::int(bits))?;
        let size = words as i64 * self.index_type().store_size().fixed;
        let address = self.next_aligned_argument(list, 0, size, align.bytes() as i64);
        Ok(self.load_part(ty, address, 0, self.words()))
    }

    fn words(&self) -> MemAccess {
        MemAccess::new(Type::NONE, self.index_type().natural_align())
    }
}
