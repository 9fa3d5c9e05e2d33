//! Puts moves that happen at the same time into an order.
//!
//! Destinations are disjoint registers; sources may overlap them in any way. A cycle is broken
//! through a free register or, without one, by fetching a value from wherever else it is kept.

use lanewright_mir::{PhysReg, RegClass, UnitSet, VirtReg};

use crate::classes::Classes;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub(crate) value: VirtReg,
    /// The class of both registers.
    pub(crate) class: RegClass,
    /// `NONE` if the value has to be reloaded or computed again.
    pub(crate) from: PhysReg,
    pub(crate) to: PhysReg,
}

#[derive(Default)]
pub(crate) struct ParallelMove {
    copies: Vec<Move>,
    fetches: Vec<Move>,
}

impl ParallelMove {
    pub(crate) fn clear(&mut self) {
        self.copies.clear();
        self.fetches.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, new: Move) {
        if new.from == PhysReg::NONE {
            self.fetches.push(new);
        } else if new.from != new.to {
            self.copies.push(new);
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.copies.len() + self.fetches.len()
    }

    /// Takes a move that can be made now. The `kept` units, which include every destination, are
    /// not used for breaking cycles.
    pub(crate) fn next(&mut self, classes: &Classes, kept: UnitSet) -> Option<Move> {
        while !self.copies.is_empty() {
            let copies = &self.copies;
            let reader_of = |index: usize| {
                let written = classes.units(copies[index].to);
                (0..copies.len()).find(|&other| {
                    other != index && classes.units(copies[other].from).meets(written)
                })
            };
            if let Some(ready) = (0..copies.len()).find(|&index| reader_of(index).is_none()) {
                return Some(self.copies.swap_remove(ready));
            }
            let index = reader_of(0).expect("every copy is blocked");
            let blocker = copies[index];
            let busy = copies.iter().fold(kept, |busy, copy| busy | classes.units(copy.from));
            if let Some(scratch) = classes.first_outside(blocker.class, busy) {
                for copy in self.copies.iter_mut().filter(|copy| copy.from == blocker.from) {
                    copy.from = scratch;
                }
                return Some(Move { to: scratch, ..blocker });
            }
            self.copies.swap_remove(index);
            self.fetches.push(Move { from: PhysReg::NONE, ..blocker });
        }
        self.fetches.pop()
    }
}
