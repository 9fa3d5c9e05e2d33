//! The registers that anchor a frame. They are reserved before allocation, even where only a spill
//! of scalable size would call for them.

use lanewright_mir::{FramePointer, Function, FunctionFlags, RegisterFile, SlotKind, UnitSet};
use lanewright_support::Align;

use crate::Stack;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub frame_pointer: bool,
    /// Whether the body may change the stack pointer, or scalable slots lie above it.
    pub dynamic: bool,
    /// What the prologue rounds the stack pointer down to, which leaves a gap of unknown size.
    pub realign: Option<Align>,
}

impl Shape {
    pub fn of(function: &Function, stack: &Stack) -> Self {
        let frame = &function.frame;
        let objects = frame.slots.values().iter().filter(|slot| {
            matches!(slot.kind, SlotKind::Local | SlotKind::Buffer | SlotKind::Guard)
        });
        let needed = objects.map(|slot| slot.align).fold(frame.outgoing_align, Align::max);
        let realign = match frame.forced_align {
            Some(forced) => Some(forced.max(needed).max(stack.align)),
            None => (needed > stack.align).then_some(needed),
        };
        let dynamic = frame.dynamic_align.is_some()
            || function.flags.contains(FunctionFlags::EXPOSES_FRAME)
            || Self::has_scalable_slots(function);
        let wanted = match frame.frame_pointer {
            FramePointer::None => false,
            FramePointer::NonLeaf => function.flags.contains(FunctionFlags::CALLS),
            FramePointer::All => true,
        };
        Self { frame_pointer: wanted || dynamic || realign.is_some(), dynamic, realign }
    }

    pub(crate) fn has_scalable_slots(function: &Function) -> bool {
        function.flags.contains(FunctionFlags::SCALABLE)
            && function.frame.slots.values().iter().any(|slot| slot.size.scalable != 0)
    }

    /// Whether neither the frame pointer nor the stack pointer is at a known distance from the
    /// objects, so that a third register keeps the stack pointer that the prologue left.
    pub fn has_base_pointer(self) -> bool {
        self.dynamic && self.realign.is_some()
    }

    /// The units that the allocator must leave alone.
    pub fn reserved_in(function: &Function, stack: &Stack, registers: &RegisterFile) -> UnitSet {
        let shape = Self::of(function, stack);
        if !function.flags.contains(FunctionFlags::SCALABLE) {
            return shape.reserved(stack, registers);
        }
        Self { frame_pointer: true, dynamic: true, ..shape }.reserved(stack, registers)
            | registers.units(stack.scalable_scratch)
    }

    /// The units of the frame pointer and the base pointer, as far as they are in use.
    pub fn reserved(self, stack: &Stack, registers: &RegisterFile) -> UnitSet {
        let units = |used, register| if used { registers.units(register) } else { UnitSet::EMPTY };
        units(self.frame_pointer, stack.frame_pointer)
            | units(self.has_base_pointer(), stack.base_pointer)
    }
}
