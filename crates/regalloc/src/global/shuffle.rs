//! Writes the instructions for one parallel move among registers, slots and recomputed values.
//!
//! Slots are written first, while every register still has its old value; then registers are
//! copied; then they are loaded. A cycle goes through a vacant register or a temporary slot, and a
//! move between slots through a vacant register or one that is saved for the while.

use std::collections::HashMap;

use lanewright_mir::opcode::COPY;
use lanewright_mir::{
    Function, Inst, InstId, Location, Operand, PhysReg, RegClass, Role, SlotId, SlotKind, UnitSet,
};
use lanewright_support::Span;
use smallvec::SmallVec;

use super::assignment::Assignment;
use super::resolve::{Plan, Transfer};
use super::values::{Home, ValueId};
use super::{Declined, Point, Result};
use crate::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(PhysReg),
    Slot(SlotId),
    Recomputed(ValueId),
}

type End = (RegClass, Place);
type Moves = SmallVec<[(End, End); 8]>;

pub(super) struct Shuffler<'a> {
    state: &'a Assignment<'a>,
    plan: &'a Plan,
    target: &'a dyn Target,
    pub(super) insts: Vec<InstId>,
    pub(super) written: UnitSet,
    pub(super) location: Location,
    /// The points on both sides of the current move.
    sides: [Point; 2],
    /// Slots that last for one parallel move, and those among them that the current one has taken.
    spare: Vec<(RegClass, SlotId)>,
    taken: Vec<(RegClass, SlotId)>,
    /// The slot that each phi of a sealed block has its operands posted to.
    mailboxes: HashMap<ValueId, SlotId>,
    /// The classes that the function has values in, once they are needed.
    present: Vec<RegClass>,
}

impl<'a> Shuffler<'a> {
    pub(super) fn new(state: &'a Assignment<'a>, plan: &'a Plan, target: &'a dyn Target) -> Self {
        Self {
            state,
            plan,
            target,
            insts: Vec::new(),
            written: UnitSet::EMPTY,
            location: Location(0),
            sides: [0; 2],
            spare: Vec::new(),
            taken: Vec::new(),
            mailboxes: HashMap::new(),
            present: Vec::new(),
        }
    }

    fn end(&self, (value, register): (ValueId, PhysReg)) -> End {
        let place = match self.state.live.values[value].home {
            _ if register != PhysReg::NONE => Place::Register(register),
            Home::Slot | Home::Stored => {
                Place::Slot(self.plan.slots[self.state.webs.leaders[value]])
            }
            _ => Place::Recomputed(value),
        };
        (self.state.webs.class_of(value), place)
    }

    pub(super) fn shuffle(
        &mut self,
        function: &mut Function,
        transfers: &[Transfer],
        sides: [Point; 2],
    ) -> Result {
        self.sides = sides;
        self.spare.append(&mut self.taken);
        if let [only] = transfers {
            let (from, to) = (self.end(only.from), self.end(only.to));
            return if from.1 == to.1 { Ok(()) } else { self.emit(function, from, to) };
        }
        let mut moves: Moves =
            transfers.iter().map(|t| (self.end(t.from), self.end(t.to))).collect();
        moves.retain(|(from, to)| from.1 != to.1);
        moves.dedup_by_key(|each| each.1.1);
        let slot = |end: End| if let Place::Slot(slot) = end.1 { Some(slot) } else { None };
        let mut overwritten: SmallVec<[_; 8]> =
            moves.iter().filter_map(|each| slot(each.1)).collect();
        overwritten.sort_unstable();
        for (from, _) in &mut moves {
            if slot(*from).is_some_and(|slot| overwritten.binary_search(&slot).is_ok()) {
                let copy = self.temporary(function, from.0);
                self.emit(function, *from, copy)?;
                *from = copy;
            }
        }
        let (mut copies, mut loads) = (Moves::new(), Moves::new());
        for &(from, to) in &moves {
            match (from.1, to.1) {
                (Place::Register(_), Place::Register(_)) => copies.push((from, to)),
                (_, Place::Register(_)) => loads.push((from, to)),
                _ => self.emit(function, from, to)?,
            }
        }
        let classes = self.state.classes;
        let units = |end: End| match end.1 {
            Place::Register(register) => classes.units(register),
            _ => UnitSet::EMPTY,
        };
        while !copies.is_empty() {
            let reader = |index: usize| {
                let reads = |other: usize| units(copies[other].0).meets(units(copies[index].1));
                (0..copies.len()).find(|&other| other != index && reads(other))
            };
            if let Some(ready) = (0..copies.len()).find(|&index| reader(index).is_none()) {
                let (from, to) = copies.remove(ready);
                self.emit(function, from, to)?;
                continue;
            }
            let (from, to) = copies.remove(reader(0).expect("every copy is blocked"));
            let parked = loads.iter().fold(UnitSet::EMPTY, |all, load| all | units(load.0));
            let aside = match self.vacant(from.0, parked) {
                Some(register) => (from.0, Place::Register(register)),
                None => self.temporary(function, from.0),
            };
            self.emit(function, from, aside)?;
            loads.push((aside, to));
        }
        loads.into_iter().try_for_each(|(from, to)| self.emit(function, from, to))
    }

    /// Stores the operand of a sealed block's phi, at the `point` of its predecessor's terminator.
    pub(super) fn post(
        &mut self,
        function: &mut Function,
        transfer: &Transfer,
        point: Point,
    ) -> Result {
        let (phi, file) = (transfer.to.0, &self.state.classes.file);
        let class = self.state.webs.class_of(phi);
        let (size, align) = (file.class(class).spill_size, file.class(class).spill_align);
        let slot = *self
            .mailboxes
            .entry(phi)
            .or_insert_with(|| function.frame.add(SlotKind::Spill, size, align));
        self.sides = [point; 2];
        self.emit(function, self.end(transfer.from), (class, Place::Slot(slot)))
    }

    /// Moves what was posted to `phi` to its home, at the `point` where its block starts.
    pub(super) fn collect(
        &mut self,
        function: &mut Function,
        phi: ValueId,
        point: Point,
    ) -> Result {
        let Some(&slot) = self.mailboxes.get(&phi) else { return Ok(()) };
        let home = self.end((phi, PhysReg::NONE));
        self.sides = [point; 2];
        self.emit(function, (home.0, Place::Slot(slot)), home)
    }

    fn temporary(&mut self, function: &mut Function, class: RegClass) -> End {
        let info = self.state.classes.file.class(class);
        let slot = match self.spare.iter().rposition(|each| each.0 == class) {
            Some(index) => self.spare.swap_remove(index).1,
            None => function.frame.add(SlotKind::Spill, info.spill_size, info.spill_align),
        };
        self.taken.push((class, slot));
        (class, Place::Slot(slot))
    }

    fn vacant(&self, class: RegClass, avoided: UnitSet) -> Option<PhysReg> {
        let state = self.state;
        state.classes.file.registers_of(class).iter().copied().find(|&register| {
            !state.classes.units(register).meets(avoided | state.unsaved)
                && self.sides.iter().all(|&point| state.is_vacant(register, point))
        })
    }

    fn emit(&mut self, function: &mut Function, from: End, to: End) -> Result {
        let (classes, at) = (self.state.classes, self.location);
        let narrow = classes.by_width(from.0, to.0)[0];
        let inst = match (from.1, to.1) {
            (Place::Register(source), Place::Register(register)) => {
                let [source, register] = match [source, register].map(|r| classes.view(narrow, r)) {
                    [PhysReg::NONE, _] | [_, PhysReg::NONE] => [source, register],
                    views => views,
                };
                if source == register {
                    return Ok(());
                }
                let operands = [Operand::phys(register).with_role(Role::DEF), source.into()];
                function.add_inst(COPY, at, &operands)
            }
            (Place::Register(register), Place::Slot(slot)) => {
                let (class, register) = self.access(narrow, to.0, register)?;
                self.target.spill(function, at, class, register, slot)
            }
            (Place::Slot(slot), Place::Register(register)) => {
                let (class, register) = self.access(narrow, from.0, register)?;
                self.target.reload(function, at, class, register, slot)
            }
            (Place::Recomputed(value), Place::Register(register)) => {
                let view = classes.view(from.0, register);
                if view == PhysReg::NONE || !classes.units(register).covers(classes.units(view)) {
                    return self.through_register(function, from, to);
                }
                let original =
                    function.insts[function.registers[self.state.live.values[value].register].def];
                let start = function.operands.len();
                function.operands.extend_from_within(original.operands.range());
                function.operands[start] = function.operands[start].assigned(view);
                let operands = Span::since(start, &function.operands);
                function.insts.push(Inst { operands, location: at, ..original })
            }
            _ => return self.through_register(function, from, to),
        };
        if let Place::Register(register) = to.1 {
            self.written |= classes.units(register);
        }
        self.insts.push(inst);
        Ok(())
    }

    /// A class and a view of `register` that move all of `narrow` and fit a slot for `owner`.
    fn access(
        &self,
        narrow: RegClass,
        owner: RegClass,
        register: PhysReg,
    ) -> Result<(RegClass, PhysReg)> {
        let (classes, file) = (self.state.classes, &self.state.classes.file);
        let all = [narrow].into_iter().chain((0..file.classes.len() as u8).map(RegClass));
        let mut views = all.map(|class| (class, classes.view(class, register)));
        let found = views.find(|&(class, view)| {
            view != PhysReg::NONE
                && classes.units(register).covers(classes.units(view))
                && file.class(class).spill_size == file.class(narrow).spill_size
                && file.class(class).spill_align <= file.class(owner).spill_align
        });
        found.ok_or(Declined)
    }

    /// Moves something from memory or from nowhere by way of a register of its own class.
    fn through_register(&mut self, function: &mut Function, from: End, to: End) -> Result {
        let classes = self.state.classes;
        let mut saved = None;
        let register = match (to.1, self.vacant(from.0, UnitSet::EMPTY)) {
            // A vacant register may be holding part of a cycle by the time registers are loaded.
            (Place::Slot(_), Some(register)) => register,
            _ => {
                let result = if let Place::Register(r) = to.1 { r } else { PhysReg::NONE };
                let closed = self.state.reserved | classes.units(result);
                let register = classes.first_outside(from.0, closed).ok_or(Declined)?;
                if self.present.is_empty() {
                    self.present.extend(self.state.intervals.values().iter().map(|it| it.class));
                    self.present.sort_unstable_by_key(|class| class.0);
                    self.present.dedup();
                }
                let fits = |&&class: &&RegClass| {
                    let units = classes.units(classes.view(class, register));
                    !units.is_empty() && !units.meets(closed)
                };
                let holders = self.present.iter().filter(fits);
                let widest = holders.fold(from.0, |a, &b| classes.by_width(a, b)[1]);
                let whole = (widest, Place::Register(classes.view(widest, register)));
                let slot = self.temporary(function, widest);
                self.emit(function, whole, slot)?;
                saved = Some((slot, whole));
                register
            }
        };
        let middle = (from.0, Place::Register(register));
        self.emit(function, from, middle)?;
        self.emit(function, middle, to)?;
        if let Some((slot, whole)) = saved {
            self.emit(function, slot, whole)?;
            self.spare.extend(self.taken.pop());
        }
        Ok(())
    }
}
