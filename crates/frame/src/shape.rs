//! The registers that anchor a frame. They are reserved before allocation, even where only a spill
//! of scalable size would call for them.

use lanewright_mir::{
    FramePointer, Function, FunctionFlags, PhysReg, RegisterFile, SlotKind, UnitSet,
};
use lanewright_support::Align;

use crate::{Stack, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub frame_pointer: bool,
    /// Whether the body may change the stack pointer, or scalable slots lie above it.
    pub dynamic: bool,
    /// What the prologue rounds the stack pointer down to, which leaves a gap of unknown size.
    pub realign: Option<Align>,
    /// The register that stands in for the usual base pointer.
    pub other_base_pointer: Option<PhysReg>,
}

impl Shape {
    pub fn of(function: &Function, target: &dyn Target) -> Self {
        let (frame, stack) = (&function.frame, target.stack());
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
        let frame_pointer = wanted || dynamic || realign.is_some();
        let mut shape = Self { frame_pointer, dynamic, realign, other_base_pointer: None };
        if shape.has_base_pointer() {
            let is_pinned = |register| pins(function, &target.tables().0.registers, register);
            shape.other_base_pointer = target.other_base_pointer().filter(|&other| {
                function.flags.contains(FunctionFlags::OTHER_BASE_POINTER)
                    || is_pinned(stack.base_pointer) && !is_pinned(other)
            });
        }
        shape
    }

    /// Records the choice of the base pointer, since allocation removes the pins that led to it.
    pub fn settle(function: &mut Function, target: &dyn Target) {
        if Self::of(function, target).other_base_pointer.is_some() {
            function.flags |= FunctionFlags::OTHER_BASE_POINTER;
        }
    }

    pub fn base_pointer(self, stack: &Stack) -> PhysReg {
        self.other_base_pointer.unwrap_or(stack.base_pointer)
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
    pub fn reserved_in(
        function: &Function,
        target: &dyn Target,
        registers: &RegisterFile,
    ) -> UnitSet {
        let (shape, stack) = (Self::of(function, target), target.stack());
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
            | units(self.has_base_pointer(), self.base_pointer(stack))
    }
}

/// Whether some virtual register has to be in a part of `register`.
fn pins(function: &Function, registers: &RegisterFile, register: PhysReg) -> bool {
    let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    let operands = insts.flat_map(|&inst| function.operands_of(inst));
    let mut pins = operands.filter_map(|operand| operand.as_virt().and_then(|_| operand.pin()));
    pins.any(|pin| registers.units(pin).meets(registers.units(register)))
}
