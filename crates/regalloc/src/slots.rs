//! Gives spill slots to values, so that those whose intervals do not meet share one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lanewright_mir::{ClassInfo, Frame, SlotId, SlotKind};
use lanewright_support::{Align, ByteSize};

#[derive(Default)]
pub(crate) struct SlotPool {
    /// The slots in use, each with the end of its interval.
    active: BinaryHeap<Reverse<(u32, SlotId)>>,
    free: Vec<(ByteSize, Align, Vec<SlotId>)>,
}

impl SlotPool {
    pub(crate) fn clear(&mut self) {
        self.active.clear();
        self.free.iter_mut().for_each(|(_, _, slots)| slots.clear());
    }

    /// A slot that is free in `start..=end`. Intervals come in the order of their starts.
    pub(crate) fn take(
        &mut self,
        frame: &mut Frame,
        class: &ClassInfo,
        start: u32,
        end: u32,
    ) -> SlotId {
        while let Some(&Reverse((_, slot))) = self.active.peek().filter(|top| top.0.0 < start) {
            self.active.pop();
            self.free_list(frame.slots[slot].size, frame.slots[slot].align).push(slot);
        }
        let (size, align) = (class.spill_size, class.spill_align);
        let reused = self.free_list(size, align).pop();
        let slot = reused.unwrap_or_else(|| frame.add(SlotKind::Spill, size, align));
        self.active.push(Reverse((end, slot)));
        slot
    }

    fn free_list(&mut self, size: ByteSize, align: Align) -> &mut Vec<SlotId> {
        let known = self.free.iter().position(|list| (list.0, list.1) == (size, align));
        let index = known.unwrap_or_else(|| {
            self.free.push((size, align, Vec::new()));
            self.free.len() - 1
        });
        &mut self.free[index].2
    }
}
