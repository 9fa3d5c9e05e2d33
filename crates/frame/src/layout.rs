//! Gives each slot that the code mentions its place. From high addresses to low:
//!
//! ```text
//! incoming arguments
//! ------------------ the frame address
//! return address and saved registers
//! (the gap that realignment leaves)
//! the stack protector's guard, then the buffers that could overrun it
//! other objects and spills, the busiest bytes next to their base register
//! scalable objects and spills
//! outgoing arguments
//! ------------------ the stack pointer, unless the red zone holds the bottom of the frame
//! ```

use lanewright_mir::{
    Frame, Function, FunctionFlags, PhysReg, RegClass, RegisterFile, SlotId, SlotKind, UnitSet,
    Unsupported,
};
use lanewright_support::{Align, IdVec};

use crate::{Result, Shape, Stack};

/// Frames stay below this size, so that every offset in them fits 32 bits.
const SIZE_LIMIT: u64 = (1 << 31) - (1 << 16);

/// What a slot's offset counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// The stack pointer before the call of this function.
    FrameAddress,
    /// The stack pointer that the prologue of a realigned frame left.
    AlignedBottom,
    /// The stack pointer as it is at each use.
    StackPointer,
}

/// A slot's address in the body of its function, for a debugger.
#[derive(Clone, Copy, Debug)]
pub struct SlotAddress {
    /// `None` for the canonical frame address.
    pub base: Option<PhysReg>,
    pub offset: i64,
    /// The DWARF number of a register, and how many times its value is to be subtracted.
    pub scalable: Option<(u16, u64)>,
}

#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub shape: Shape,
    /// The units that the prologue saves, apart from a frame pointer in use.
    pub saved: UnitSet,
    /// Whether the function makes a call that returns.
    pub calls: bool,
    /// What [`Target::save_area_size`](crate::Target::save_area_size) says.
    pub save_area: u64,
    /// How far the prologue leaves the stack pointer below the frame address, before any
    /// realignment. It covers the saved registers.
    pub depth: u64,
    /// The bytes below that which the frame uses too.
    pub red_zone: u64,
    pub places: IdVec<SlotId, (Anchor, i64)>,
    /// If `scalable_size` is not zero, how far each slot is below its place, in bytes times `vscale`.
    pub scalable_depths: IdVec<SlotId, u64>,
    /// What the prologue takes off the stack last, in bytes times `vscale`.
    pub scalable_size: u64,
    /// Each slot's rank in the high half, its id in the low half.
    order: Vec<u64>,
}

impl Layout {
    /// The registers of `class` that the prologue saves, in the class's order.
    pub fn saved_in(
        &self,
        registers: &'static RegisterFile,
        class: RegClass,
    ) -> impl DoubleEndedIterator<Item = PhysReg> + use<> {
        let saved = self.saved;
        let any = saved.meets(registers.class(class).units);
        let candidates = if any { registers.registers_of(class) } else { &[] };
        candidates.iter().copied().filter(move |&register| registers.units(register).meets(saved))
    }

    /// Each of `uses`, a position of a slot in the operand pool, with that slot's scalable depth.
    /// A frame of fixed size has none.
    pub fn scalable_uses(&self, function: &Function, uses: &[u32]) -> Vec<(usize, u64)> {
        let uses = if self.scalable_size > 0 { uses } else { &[] };
        let with_depth = |at: usize| (at, self.scalable_depths[function.operands[at].slot()]);
        uses.iter().map(|&at| with_depth(at as usize)).collect()
    }

    /// `uses` counts the mentions of each slot. `least_bytes` is the least value of `8 × vscale`.
    pub(crate) fn place_slots(
        &mut self,
        function: &Function,
        stack: &Stack,
        uses: &IdVec<SlotId, u32>,
        least_bytes: Option<u64>,
    ) -> Result<()> {
        let (frame, &mut Self { shape, save_area, calls, .. }) = (&function.frame, &mut *self);
        let least_bytes = least_bytes.filter(|_| function.flags.contains(FunctionFlags::SCALABLE));
        let widest = shape.realign.unwrap_or(stack.align);
        let outgoing = match frame.dynamic_align.max(least_bytes.map(|_| widest)) {
            Some(align) => align.max(stack.align).round_up(frame.outgoing_size.into()),
            None => frame.outgoing_size.into(),
        };
        self.rank_slots(frame, stack, outgoing, uses, least_bytes.is_some())?;

        let start = if shape.realign.is_some() { 0 } else { save_area };
        let mut packer = Packer { depth: start, hole: (0, 0) };
        for &key in &self.order {
            let id = SlotId(key as u32);
            let slot = frame.slots[id];
            // Objects of no size still have addresses of their own.
            let depth = packer.place(slot.size.fixed.max(1) as u64, slot.align);
            if matches!(slot.kind, SlotKind::Guard | SlotKind::Buffer) {
                // Nothing else may lie where a buffer overruns.
                packer.hole = (0, 0);
            }
            self.places[id] = (Anchor::FrameAddress, -(depth as i64));
        }

        let bottom = packer.depth + outgoing;
        self.red_zone = 0;
        if let Some(align) = shape.realign {
            let size = align.round_up(bottom);
            for &key in &self.order {
                let place = &mut self.places[SlotId(key as u32)];
                *place = (Anchor::AlignedBottom, place.1 + size as i64);
            }
            self.depth = stack.align.round_up(save_area) + size;
        } else if calls || shape.dynamic {
            self.depth = stack.align.round_up(bottom);
        } else {
            let size = stack.leaf_align.round_up(bottom) - save_area;
            let forbidden = function.flags.contains(FunctionFlags::NO_RED_ZONE)
                || outgoing > 0
                || frame.probe_interval.is_some() && size > stack.red_zone;
            self.red_zone = if forbidden { 0 } else { size.min(stack.red_zone) };
            self.depth = save_area + size - self.red_zone;
        }
        if self.depth + shape.realign.map_or(0, Align::bytes) > SIZE_LIMIT {
            return Err(too_large());
        }
        self.scalable_size = 0;
        let top = match shape.realign {
            Some(_) => (Anchor::AlignedBottom, outgoing as i64),
            None => (Anchor::FrameAddress, outgoing as i64 - self.depth as i64),
        };
        least_bytes.map_or(Ok(()), |least| self.place_scalable(frame, uses, top, widest, least))
    }

    /// Hangs the scalable slots below `top`. Every depth is a multiple of `8 × vscale`.
    #[cold]
    fn place_scalable(
        &mut self,
        frame: &Frame,
        uses: &IdVec<SlotId, u32>,
        top: (Anchor, i64),
        align: Align,
        least_bytes: u64,
    ) -> Result<()> {
        let round = |depth: u64, align: Align| {
            depth.next_multiple_of(8 * align.bytes().div_ceil(least_bytes))
        };
        self.scalable_depths.reset(frame.slots.len(), 0);
        let mut depth = 0;
        for (id, slot) in
            frame.slots.iter().filter(|&(id, slot)| uses[id] > 0 && slot.size.scalable != 0)
        {
            let (fixed, scalable) = (slot.size.fixed as u64, slot.size.scalable as u64);
            if fixed.max(scalable).max(depth) > SIZE_LIMIT {
                return Err(too_large());
            }
            depth = round(depth + scalable + 8 * fixed.div_ceil(least_bytes), slot.align);
            (self.places[id], self.scalable_depths[id]) = (top, depth);
        }
        self.scalable_size = round(depth, align);
        Ok(())
    }

    /// Places the argument areas, and puts the other slots in `order`, highest address first.
    fn rank_slots(
        &mut self,
        frame: &Frame,
        stack: &Stack,
        outgoing: u64,
        uses: &IdVec<SlotId, u32>,
        takes_scalable: bool,
    ) -> Result<()> {
        const GUARD: u64 = 0;
        const BUFFER: u64 = 1;
        const DENSEST: u64 = 1 << 30;
        self.places.reset(frame.slots.len(), (Anchor::FrameAddress, 0));
        self.order.clear();
        let mut buffers = 0;
        for (id, slot) in frame.slots.iter().filter(|&(id, _)| uses[id] > 0) {
            if takes_scalable && slot.size.scalable != 0 {
                continue;
            }
            let scalable = || Unsupported::new("a stack object of scalable size");
            let size = slot.size.fixed().ok_or_else(scalable)? as u64;
            if size > SIZE_LIMIT || slot.align.bytes() > SIZE_LIMIT {
                return Err(too_large());
            }
            let rank = match slot.kind {
                SlotKind::Incoming => {
                    self.places[id].1 = frame.tail_room.into();
                    continue;
                }
                SlotKind::Outgoing | SlotKind::Dynamic => {
                    let offset = if slot.kind == SlotKind::Dynamic { outgoing } else { 0 };
                    self.places[id] = (Anchor::StackPointer, offset as i64);
                    continue;
                }
                SlotKind::Spill if slot.align > self.shape.realign.unwrap_or(stack.align) => {
                    return Err(Unsupported::new("a spill that is more aligned than the stack"));
                }
                SlotKind::Guard => GUARD,
                SlotKind::Buffer => {
                    buffers += size;
                    BUFFER
                }
                SlotKind::Local | SlotKind::Spill => {
                    let density =
                        u64::from(uses[id].min(0xffff)) << 12 >> Align::covering(size).log2();
                    DENSEST - density
                }
            };
            self.order.push(rank << 32 | u64::from(id.0));
        }
        self.order.sort_unstable();
        let Shape { frame_pointer, dynamic, realign, .. } = self.shape;
        if !frame_pointer || realign.is_some() || !dynamic && buffers >= stack.short_reach {
            let protected = self.order.partition_point(|key| key >> 32 <= BUFFER);
            self.order[protected..].reverse();
        }
        Ok(())
    }
}

fn too_large() -> Unsupported {
    Unsupported::new("a stack frame of 2 GiB or more")
}

/// Hands out memory downwards. A place is the depth of its lowest byte.
struct Packer {
    depth: u64,
    /// The depths between which the latest padding lies.
    hole: (u64, u64),
}

impl Packer {
    fn place(&mut self, size: u64, align: Align) -> u64 {
        let in_hole = align.round_up(self.hole.0 + size);
        if in_hole <= self.hole.1 {
            self.hole.0 = in_hole;
            return in_hole;
        }
        let place = align.round_up(self.depth + size);
        if place - size > self.depth {
            self.hole = (self.depth, place - size);
        }
        self.depth = place;
        place
    }
}
