//! What is known to be in registers and slots at one point.
//!
//! A place can hold several values at once, since a phi and its operand may share one. Only live
//! values pass from block to block, so what an earlier round of a loop left behind never counts.

use std::collections::HashMap;

use lanewright_mir::{BlockId, ClassInfo, PhysReg, RegisterFile, SlotId, UnitSet, VirtReg};

use super::actions::Action;
use super::values::{Part, Values};

/// A width, in which a scalable byte outweighs all fixed ones.
pub(super) type Bytes = u32;

pub(super) fn width(class: &ClassInfo) -> Bytes {
    (class.spill_size.scalable << 16 | class.spill_size.fixed) as Bytes
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// The value is undefined on every path here, so any place holds it.
    Anywhere,
    /// The registers that start at this unit.
    Register(u32),
    Slot(SlotId),
}

fn place_of(units: UnitSet) -> Place {
    Place::Register(units.0.trailing_zeros())
}

/// The low `bytes` of `value` are in `place` for as long as `units` are not written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Fact {
    value: VirtReg,
    place: Place,
    bytes: Bytes,
    units: UnitSet,
}

/// The units of each register, and the most that any class keeps in it.
pub(super) struct Shapes(Vec<(UnitSet, Bytes)>);

impl Shapes {
    pub(super) fn new(file: &RegisterFile) -> Self {
        let mut shapes: Vec<_> = file.registers.iter().map(|each| (each.units, 0)).collect();
        for class in file.classes {
            for register in class.registers.of(file.lists) {
                let bytes = &mut shapes[register.index()].1;
                *bytes = width(class).max(*bytes);
            }
        }
        Self(shapes)
    }

    pub(super) fn bytes(&self, register: PhysReg) -> Bytes {
        self.0[register.index()].1
    }

    fn units(&self, register: PhysReg) -> UnitSet {
        self.0[register.index()].0
    }

    /// What is left of `fact` if only the `kept` units count.
    fn within(&self, fact: Fact, kept: UnitSet) -> Option<Fact> {
        if kept.covers(fact.units) {
            return Some(fact);
        }
        let kept = kept & fact.units;
        if place_of(kept) != fact.place {
            return None;
        }
        let inside = self.0.iter().filter(|shape| kept.covers(shape.0) && shape.1 > 0);
        let low = inside.filter(|shape| place_of(shape.0) == fact.place);
        let &(units, bytes) = low.max_by_key(|shape| shape.1)?;
        Some(Fact { units, bytes: bytes.min(fact.bytes), ..fact })
    }
}

/// A state between blocks, sorted by value and place.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Summary(Vec<Fact>);

impl Summary {
    fn sorted(mut facts: Vec<Fact>) -> Self {
        facts.sort_by_key(|fact| (fact.value, fact.place));
        Self(facts)
    }

    fn about(&self, value: VirtReg) -> &[Fact] {
        let rest = &self.0[self.0.partition_point(|fact| fact.value < value)..];
        &rest[..rest.iter().take_while(|fact| fact.value == value).count()]
    }

    /// Keeps what is live into `to`, and puts each phi wherever its operand is.
    pub(super) fn across_edge(&self, values: &Values, from: BlockId, to: BlockId) -> Self {
        let live = values.live_in[to].iter();
        let mut facts: Vec<Fact> = live.flat_map(|&value| self.about(value)).copied().collect();
        for &(phi, input) in values.phis.get(&(from, to)).into_iter().flatten() {
            let (value, bytes) = (phi.root, phi.bytes);
            if input.root == VirtReg::NONE {
                facts.push(Fact { value, place: Place::Anywhere, bytes, units: UnitSet::EMPTY });
            }
            let whole = |fact: &&Fact| fact.bytes >= input.bytes.min(bytes);
            let places = self.about(input.root).iter().filter(whole);
            facts.extend(places.map(|&fact| Fact { value, bytes, ..fact }));
        }
        Self::sorted(facts)
    }

    /// What holds in both.
    pub(super) fn meet(&self, other: &Self) -> Self {
        let mut facts = Vec::new();
        for ours in self.0.chunk_by(|a, b| a.value == b.value) {
            let theirs = other.about(ours[0].value);
            if theirs.first().is_some_and(|fact| fact.place == Place::Anywhere) {
                facts.extend_from_slice(ours);
            } else if ours[0].place == Place::Anywhere {
                facts.extend_from_slice(theirs);
            } else {
                facts.extend(ours.iter().filter_map(|&a| {
                    let b = theirs.iter().find(|b| b.place == a.place)?;
                    Some(Fact { bytes: a.bytes.min(b.bytes), units: a.units | b.units, ..a })
                }));
            }
        }
        Self(facts)
    }
}

/// A state inside a block.
#[derive(Default)]
pub(super) struct State {
    undefined: Vec<Fact>,
    registers: Vec<Fact>,
    slots: HashMap<SlotId, Vec<Fact>>,
    /// What was in the higher parts of a register that was stored whole, such as `s1` of `q0`.
    /// Loading the slot into the same register brings it back.
    higher_parts: HashMap<SlotId, (PhysReg, Vec<Fact>)>,
}

impl State {
    pub(super) fn new(summary: &Summary) -> Self {
        let mut state = Self::default();
        for &fact in &summary.0 {
            match fact.place {
                Place::Anywhere => state.undefined.push(fact),
                Place::Register(_) => state.registers.push(fact),
                Place::Slot(slot) => state.slots.entry(slot).or_default().push(fact),
            }
        }
        state
    }

    pub(super) fn summary(self) -> Summary {
        let slots = self.slots.into_values().flatten();
        Summary::sorted(self.undefined.into_iter().chain(self.registers).chain(slots).collect())
    }

    fn contents(&self, shapes: &Shapes, register: PhysReg) -> Vec<Fact> {
        let units = shapes.units(register);
        let here = self.registers.iter().filter(|fact| fact.place == place_of(units));
        here.filter_map(|&fact| shapes.within(fact, units)).collect()
    }

    fn destroy(&mut self, shapes: &Shapes, units: UnitSet) {
        self.registers
            .retain_mut(|fact| shapes.within(*fact, !units).map(|left| *fact = left).is_some());
    }

    fn write(&mut self, shapes: &Shapes, register: PhysReg, bytes: Bytes, facts: Vec<Fact>) {
        let units = shapes.units(register);
        self.destroy(shapes, units);
        let place = place_of(units);
        let moved = |fact: Fact| Fact { place, units, bytes: fact.bytes.min(bytes), ..fact };
        self.registers.extend(facts.into_iter().map(moved));
    }

    /// Performs `action`, and says whether it found what it reads.
    pub(super) fn apply(&mut self, shapes: &Shapes, action: Action) -> bool {
        match action {
            Action::Read { part, register, .. } => {
                let holds = |fact: &Fact| fact.value == part.root && fact.bytes >= part.bytes;
                return part.root == VirtReg::NONE
                    || self.undefined.iter().any(holds)
                    || self.contents(shapes, register).iter().any(holds);
            }
            Action::ReadSlot { part, slot, .. } => {
                let holds = |fact: &Fact| fact.value == part.root && fact.bytes >= part.bytes;
                let mut facts =
                    self.undefined.iter().chain(self.slots.get(&slot).into_iter().flatten());
                return part.root == VirtReg::NONE || facts.any(holds);
            }
            Action::DefineSlot { part: Part { root: value, bytes }, slot } => {
                let fact = Fact { value, place: Place::Slot(slot), bytes, units: UnitSet::EMPTY };
                self.slots.insert(slot, vec![fact]);
                self.higher_parts.remove(&slot);
            }
            Action::Destroy(units) => self.destroy(shapes, units),
            Action::Define { part, register } => {
                let units = shapes.units(register);
                let fact =
                    Fact { value: part.root, place: place_of(units), bytes: part.bytes, units };
                self.write(shapes, register, part.bytes, vec![fact]);
            }
            Action::Move { from, to, bytes } => {
                self.write(shapes, to, bytes, self.contents(shapes, from));
            }
            Action::Store { register, slot, bytes } => {
                let (place, units) = (Place::Slot(slot), UnitSet::EMPTY);
                let stored =
                    |fact: Fact| Fact { place, units, bytes: fact.bytes.min(bytes), ..fact };
                let facts = self.contents(shapes, register).into_iter().map(stored);
                self.slots.insert(slot, facts.collect());
                let (own, is_whole) = (shapes.units(register), bytes >= shapes.bytes(register));
                let is_higher =
                    |fact: &&Fact| own.covers(fact.units) && fact.place != place_of(own);
                let higher = self.registers.iter().filter(|fact| is_whole && is_higher(fact));
                self.higher_parts.insert(slot, (register, higher.copied().collect()));
            }
            Action::Load { register, slot, bytes } => {
                let facts = self.slots.get(&slot).cloned().unwrap_or_default();
                self.write(shapes, register, bytes, facts);
                if let Some((stored, facts)) = self.higher_parts.get(&slot)
                    && *stored == register
                    && bytes >= shapes.bytes(register)
                {
                    self.registers.extend(facts);
                }
            }
        }
        true
    }
}
