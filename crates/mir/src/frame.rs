//! The objects on a function's stack, before they have addresses.

use lanewright_support::{Align, ByteSize, IdVec, define_id};

define_id! {
    pub struct SlotId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SlotKind {
    /// An object of the program, or a temporary of the compiler.
    Local,
    /// An object that holds an array, which is placed next to the stack protector's guard.
    Buffer,
    /// The stack protector's guard.
    Guard,
    /// The allocator's.
    Spill,
    /// The start of the arguments that the caller put on the stack. Its size is that of the
    /// bytes just below them in which a variadic function may save argument registers.
    Incoming,
    /// The start of the area where this function puts its callees' stack arguments.
    Outgoing,
    /// The first byte above that area: where the newest dynamic allocation starts.
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub kind: SlotKind,
    pub size: ByteSize,
    pub align: Align,
}

/// When a function keeps a frame pointer although it could do without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramePointer {
    #[default]
    None,
    NonLeaf,
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub slots: IdVec<SlotId, Slot>,
    pub frame_pointer: FramePointer,
    /// The largest size and alignment of any call's stack arguments.
    pub outgoing_size: u32,
    pub outgoing_align: Align,
    /// The most by which a tail call's stack arguments exceed the function's own.
    pub tail_room: u32,
    /// The largest alignment of a dynamic allocation, if there is any.
    pub dynamic_align: Option<Align>,
    /// The alignment that the function asks for beyond what its objects need.
    pub forced_align: Option<Align>,
    /// If the stack is probed, the most bytes that it may grow by without a probe.
    pub probe_interval: Option<u32>,
}

impl Frame {
    pub fn clear(&mut self) {
        self.slots.clear();
        *self = Self { slots: std::mem::take(&mut self.slots), ..Self::default() };
    }

    #[inline]
    pub fn add(&mut self, kind: SlotKind, size: ByteSize, align: Align) -> SlotId {
        self.slots.push(Slot { kind, size, align })
    }
}
