//! Turns what one instruction demands into segments, sites, fixed units and deliveries.
//!
//! A tied result is live from the point of the uses, where its operand is delivered to it. Runs of
//! members, and ties between classes that disagree, are pinned before allocation, and so are
//! the results of terminators.

use lanewright_mir::opcode::PHI;
use lanewright_mir::{
    BlockId, Effects, Function, InstId, Operand, OperandKind, PhysReg, RegClass, Role, UnitSet,
};

use super::liveness::{Need, Scan, Site, Target};
use super::sequences::Run;
use super::values::{Home, Value, ValueId, plain_copy};
use super::{CLOBBER, DEF, Declined, Point, REST, Result, STEP, USE};

/// A virtual register operand.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// In the function's operand pool.
    index: u32,
    operand: Operand,
    value: ValueId,
    class: RegClass,
    pub(super) pin: PhysReg,
    /// The other request of a tie.
    partner: Option<usize>,
}

impl Request {
    fn has(&self, role: Role) -> bool {
        self.operand.role.contains(role)
    }
}

impl Scan<'_> {
    /// A short way for the usual instruction, which has at most one result, no tie and no
    /// register of its own. Says whether `id` is one.
    #[inline]
    pub(super) fn plain_instruction(&mut self, function: &Function, id: InstId, at: Point) -> bool {
        let (inst, file) = (&function.insts[id], &self.classes.file);
        let Some(info) = self.environment.machine.info(inst.opcode) else { return false };
        let (operands, writes) = (inst.operands.of(&function.operands), file.unit_set(info.writes));
        let result = operands.first().filter(|first| first.is_plain_def());
        let rest = &operands[usize::from(result.is_some())..];
        let is_plain = |operand: &Operand| match operand.kind {
            OperandKind::Virt => operand.is_plain_use(),
            kind => kind != OperandKind::Phys && kind != OperandKind::Clobbers,
        };
        if info.effects.intersects(Effects::CALL | Effects::RETURN)
            || !rest.iter().all(is_plain)
            || !self.reserved.covers(file.unit_set(info.reads) | writes)
            || result.is_some() && info.effects.contains(Effects::TERMINATOR)
        {
            return false;
        }
        self.live.written |= writes;
        if let Some(result) = result {
            let value = self.live.names[result.virt()];
            self.free_result(inst.operands.start, value, at, at + DEF, Need::Register, Target::Any);
        }
        // The value and the site of the use that may stay in its slot: see `foldable`.
        let mut folded = (ValueId::NONE, 0);
        for (position, operand) in operands.iter().enumerate().skip(operands.len() - rest.len()) {
            let Some(value) = operand.as_virt().map(|it| self.live.names[it]) else { continue };
            let names_it =
                |it: &&Operand| it.as_virt().is_some_and(|it| self.live.names[it] == value);
            if value < folded.0
                && self
                    .environment
                    .target
                    .folded_bytes(inst.opcode, position)
                    .is_some_and(|bytes| self.can_fold(value, bytes))
                && rest.iter().filter(names_it).count() == 1
            {
                folded = (value, self.live.sites.len());
            }
            self.free_use(
                inst.operands.start + position as u32,
                value,
                at,
                Need::Register,
                Target::Any,
            );
        }
        if folded.0 != ValueId::NONE {
            self.live.sites[folded.1].1.need = Need::Operand;
        }
        true
    }

    /// Returns whether the instruction writes an allocatable register that it does not choose.
    pub(super) fn instruction(
        &mut self,
        function: &mut Function,
        id: InstId,
        at: Point,
    ) -> Result<bool> {
        let (machine, file) = (self.environment.machine, &self.classes.file);
        let inst = function.insts[id];
        let effects = machine.effects(inst.opcode);
        if effects.contains(Effects::COMMUTES) {
            self.commute(function, id);
        }
        let [mut read, mut defined, mut early, mut clobbered] = [UnitSet::EMPTY; 4];
        if let Some(info) = machine.info(inst.opcode) {
            (read, defined) = (file.unit_set(info.reads), file.unit_set(info.writes));
        }
        self.uses.clear();
        self.defs.clear();
        let (mut roles, mut has_pins) = (Role::empty(), false);
        for (index, &operand) in (inst.operands.start..).zip(function.operands_of(id)) {
            if let Some(register) = operand.as_virt() {
                let (value, class) =
                    (self.live.names[register], function.registers[register].class);
                let pin = operand.pin().unwrap_or(PhysReg::NONE);
                (roles, has_pins) = (roles | operand.role, has_pins || pin != PhysReg::NONE);
                let list = if operand.is_def() { &mut self.defs } else { &mut self.uses };
                list.push(Request { index, operand, value, class, pin, partner: None });
            } else if let Some(register) = operand.as_phys() {
                *if operand.is_def() { &mut defined } else { &mut read } |= file.units(register);
                if operand.role.contains(Role::EARLY_CLOBBER) {
                    early |= file.units(register);
                }
            } else if operand.kind == OperandKind::Clobbers {
                clobbered |= file.unit_set(operand.unit_set());
            }
        }
        if roles.contains(Role::TIED) {
            self.pair_ties()?;
        }
        let [mut pinned_uses, mut pinned_defs, mut pinned_early] = [UnitSet::EMPTY; 3];
        if roles.contains(Role::MEMBER)
            || self.defs.iter().any(|def| self.needs_pin(def, &self.uses))
        {
            self.choose_pins(read | defined, clobbered)?;
            has_pins = true;
        }
        if has_pins {
            (pinned_uses, pinned_defs, pinned_early) = self.check_pins(early)?;
        }
        if roles.contains(Role::MEMBER) && self.note_runs() && self.sequences.is_none() {
            [pinned_uses, pinned_defs, pinned_early] = [UnitSet::EMPTY; 3];
        }
        if effects.contains(Effects::RETURN) && self.uses.iter().any(|u| u.pin == PhysReg::NONE) {
            read |= self.environment.callee_saved;
        }
        let mut fix = |point, units: UnitSet| {
            if !self.reserved.covers(units) {
                self.live.fixed.push((at + point, units));
            }
        };
        fix(DEF, defined | pinned_defs);
        fix(CLOBBER, clobbered | defined | pinned_defs);
        fix(USE, read | early | pinned_uses | pinned_early);
        self.live.written |= defined | pinned_defs;
        if effects.contains(Effects::CALL) {
            self.live.calls.push(at + CLOBBER);
        } else {
            self.live.written |= clobbered;
        }
        let (folded, is_copy) = (self.foldable(function, id), plain_copy(function, id).is_some());
        self.record_defs(at, is_copy, folded);
        self.record_uses(at, is_copy, folded);
        Ok(!self.reserved.covers(clobbered | defined))
    }

    /// Ties the second use instead of the first if its register is the better one to overwrite.
    fn commute(&self, function: &mut Function, id: InstId) {
        let operands = function.operands_of(id);
        let first = operands.iter().take_while(|operand| operand.is_def()).count();
        let &[a, b, ..] = &operands[first..] else { return };
        if a.role != Role::TIED || a.as_use().is_none() || a.pin().is_some() || !b.is_plain_use() {
            return;
        }
        let [x, y] = [a, b].map(|each| &self.live.values[self.live.names[each.virt()]]);
        let merit = |value: &Value| match value {
            value if value.home != Home::Slot => None,
            value if value.open != 0 => Some(0),
            // A phi that dies here is likely to get the result back.
            _ => Some(1 + u8::from(function.definition(value.register).0 == PHI)),
        };
        let is_better = merit(x).zip(merit(y)).is_some_and(|(x, y)| y > x);
        if is_better && self.classes.same_family(x.class, y.class) {
            let operands = &mut function.operands_mut(id)[first..];
            (operands[0], operands[1]) = (a.renamed(b.virt()), b.renamed(a.virt()));
        }
    }

    fn pair_ties(&mut self) -> Result {
        let mut defs = self.defs.iter_mut().enumerate().filter(|(_, def)| def.has(Role::TIED));
        for (index, tied) in self.uses.iter_mut().enumerate().filter(|(_, u)| u.has(Role::TIED)) {
            let (partner, def) = defs.next().ok_or(Declined)?;
            (tied.partner, def.partner) = (Some(partner), Some(index));
            if def.pin == PhysReg::NONE {
                def.pin = tied.pin;
            } else if tied.pin == PhysReg::NONE {
                tied.pin = def.pin;
            } else if self.classes.lowest_unit(def.pin) != self.classes.lowest_unit(tied.pin) {
                return Err(Declined);
            }
        }
        defs.next().map_or(Ok(()), |_| Err(Declined))
    }

    /// Whether no single interval could satisfy `request`, whose partner is among `others`.
    fn needs_pin(&self, request: &Request, others: &[Request]) -> bool {
        let disagrees =
            |other: usize| !self.classes.same_family(request.class, others[other].class);
        let ends_block =
            request.operand.is_def() && self.live.values[request.value].maker != BlockId::NONE;
        request.pin == PhysReg::NONE
            && (request.has(Role::MEMBER) || ends_block || request.partner.is_some_and(disagrees))
    }

    /// Pins the operands that need it, each to units of its own.
    fn choose_pins(&mut self, named: UnitSet, clobbered: UnitSet) -> Result {
        let (classes, file) = (self.classes, &self.classes.file);
        let count = self.defs.len();
        for index in 0..count + self.uses.len() {
            let is_def = index < count;
            let (list, others, first) = match is_def {
                true => (&self.defs, &self.uses, index),
                false => (&self.uses, &self.defs, index - count),
            };
            let request = list[first];
            let sequence = request.operand.sequence_class();
            if !self.needs_pin(&request, others) {
                continue;
            }
            let all = self.defs.iter().chain(&self.uses);
            let taken =
                all.fold(named | self.reserved, |t, r| t | self.classes.footprint(r.class, r.pin));
            let fits = |request: &Request, pin: PhysReg| {
                let closed = if request.operand.is_def() { taken | clobbered } else { taken };
                [request].into_iter().chain(request.partner.map(|other| &others[other])).all(|r| {
                    r.pin == PhysReg::NONE
                        && classes.view(r.class, pin) != PhysReg::NONE
                        && !self.classes.footprint(r.class, pin).meets(closed)
                })
            };
            let chosen = self.sequences.and_then(|choices| choices.get(&request.index));
            let all = file.registers_of(sequence.unwrap_or(request.class));
            let candidates = chosen.into_iter().chain(all);
            let mut runs = candidates.map(|register| match sequence {
                Some(_) => file.members_of(*register),
                None => std::slice::from_ref(register),
            });
            let pins = runs.find(|pins| {
                let run = list.get(first..first + pins.len()).filter(|run| !run.is_empty());
                run.is_some_and(|run| run.iter().zip(*pins).all(|(each, &pin)| fits(each, pin)))
            });
            let (list, others) = match is_def {
                true => (&mut self.defs, &mut self.uses),
                false => (&mut self.uses, &mut self.defs),
            };
            for (request, &pin) in list[first..].iter_mut().zip(pins.ok_or(Declined)?) {
                request.pin = classes.view(request.class, pin);
                if let Some(other) = request.partner {
                    others[other].pin = classes.view(others[other].class, pin);
                }
            }
        }
        Ok(())
    }

    /// The units of the pinned uses, of the pinned results, and of those that are written early.
    fn check_pins(&self, named_early: UnitSet) -> Result<(UnitSet, UnitSet, UnitSet)> {
        let [mut uses, mut defs, mut early] = [UnitSet::EMPTY; 3];
        let pinned = |request: &&Request| request.pin != PhysReg::NONE;
        let view = |request: &Request| self.classes.view(request.class, request.pin);
        for def in self.defs.iter().filter(pinned) {
            let units = self.classes.footprint(def.class, def.pin);
            if view(def) == PhysReg::NONE || units.meets(defs | self.reserved) {
                return Err(Declined);
            }
            defs |= units;
            if def.has(Role::EARLY_CLOBBER) {
                early |= units;
            }
        }
        for (index, request) in self.uses.iter().enumerate().filter(|(_, each)| pinned(each)) {
            let units = self.classes.footprint(request.class, request.pin);
            let overwritten = if request.partner.is_some() { UnitSet::EMPTY } else { early };
            let repeats = |other: &Request| {
                other.value == request.value
                    && self.classes.lowest_unit(other.pin) == self.classes.lowest_unit(request.pin)
            };
            if view(request) == PhysReg::NONE
                || units.meets(self.reserved | named_early | overwritten)
                || (units.meets(uses) && !self.uses[..index].iter().any(repeats))
            {
                return Err(Declined);
            }
            uses |= units;
        }
        Ok((uses, defs, early))
    }

    /// Lists the runs of members, of which a tied pair is one. Says whether there are any.
    fn note_runs(&mut self) -> bool {
        let (file, known) = (&self.classes.file, self.live.runs.len());
        for (mut rest, others) in [(&self.defs[..], &self.uses), (&self.uses[..], &self.defs)] {
            while let Some(first) = rest.first() {
                let class = first.operand.sequence_class();
                let length =
                    class.map_or(1, |class| file.members_of(file.registers_of(class)[0]).len());
                let run;
                (run, rest) = rest.split_at(length);
                let is_new = first.operand.is_def() || first.partner.is_none();
                let Some(class) = class.filter(|_| is_new) else { continue };
                let members = run.iter().enumerate().flat_map(|(position, each)| {
                    let both = [each].into_iter().chain(each.partner.map(|other| &others[other]));
                    both.map(move |each| (position, each.value))
                });
                let (operand, frequency) = (first.index, self.frequency);
                self.live.runs.push(Run { operand, class, frequency, members: members.collect() });
            }
        }
        self.live.runs.len() > known
    }

    /// The one operand that may stay in its slot: of those that the target can fold, that whose
    /// value is oldest, since it is the likeliest to be spilled.
    fn foldable(&self, function: &Function, id: InstId) -> Option<u32> {
        let (inst, values) = (&function.insts[id], &self.live.values);
        let size = |value: ValueId| self.classes.file.class(values[value].class).spill_size.fixed;
        let is_single = |request: &&Request| {
            let mut same = self.uses.iter().filter(|other| other.value == request.value);
            request.pin == PhysReg::NONE && same.nth(1).is_none()
        };
        let choices = self.uses.iter().filter(is_single).filter_map(|request| {
            let result = request.partner.map(|def| &self.defs[def]);
            let index = result.map_or(request.index, |def| def.index);
            let position = (index - inst.operands.start) as usize;
            let bytes = self.environment.target.folded_bytes(inst.opcode, position)?;
            let fits = self.can_fold(request.value, bytes)
                && result.is_none_or(|def| i64::from(bytes) == size(def.value));
            fits.then_some((request.value, index))
        });
        choices.min().map(|(_, index)| index)
    }

    fn can_fold(&self, value: ValueId, bytes: u32) -> bool {
        let Value { home, class, .. } = self.live.values[value];
        home.is_memory() && i64::from(bytes) <= self.classes.file.class(class).spill_size.fixed
    }

    /// The register of a pinned operand, unless that is only the trial's choice.
    fn hint_for(&self, request: Request) -> Target {
        let is_trial = self.sequences.is_none() && request.has(Role::MEMBER);
        if is_trial { Target::Any } else { Target::Register(request.pin) }
    }

    fn site(&mut self, value: ValueId, start: Point, end: Point, need: Need, hint: Target) {
        let site = Site { start, end, frequency: self.frequency, need, hint };
        self.live.sites.push((value, site));
    }

    fn record_defs(&mut self, at: Point, is_copy: bool, folded: Option<u32>) {
        for index in 0..self.defs.len() {
            let def @ Request { value, pin, .. } = self.defs[index];
            if pin == PhysReg::NONE {
                let is_early = def.partner.is_some() || def.has(Role::EARLY_CLOBBER);
                let source = def.partner.or(is_copy.then_some(0));
                let hint = source.map_or(Target::Any, |u| Target::Value(self.uses[u].value));
                let need = if folded == Some(def.index) { Need::Operand } else { Need::Register };
                self.free_result(
                    def.index,
                    value,
                    at,
                    at + if is_early { USE } else { DEF },
                    need,
                    hint,
                );
                continue;
            }
            let info = &mut self.live.values[value];
            let birth = if info.maker == BlockId::NONE { at + STEP } else { info.birth };
            (info.pin, info.birth) = (pin, birth);
            if info.open != 0 || (info.has_segments() && info.home == Home::Slot) {
                self.site(value, birth, birth + 1, Need::Move, self.hint_for(def));
            }
            self.live.operands.push((def.index, Target::Register(pin), at));
            self.close(value, birth);
        }
    }

    /// A result that is not pinned, at `index` in the function's operand pool.
    #[inline(always)]
    fn free_result(
        &mut self,
        index: u32,
        value: ValueId,
        at: Point,
        birth: Point,
        need: Need,
        hint: Target,
    ) {
        self.live.operands.push((index, Target::Value(value), at + DEF));
        if self.live.values[value].home.is_memory() {
            self.read(value, at + STEP);
            self.site(value, birth, at + STEP, need, hint);
        }
        self.live.values[value].birth = birth;
        self.close(value, birth);
    }

    /// The same for a use that is neither pinned nor tied.
    #[inline(always)]
    fn free_use(&mut self, index: u32, value: ValueId, at: Point, need: Need, hint: Target) {
        self.live.operands.push((index, Target::Value(value), at + USE));
        self.read(value, at + CLOBBER);
        self.site(value, at + USE, at + CLOBBER, need, hint);
        if self.live.values[value].is_local {
            self.close(value, at + USE);
        }
    }

    fn record_uses(&mut self, at: Point, is_copy: bool, folded: Option<u32>) {
        for index in 0..self.uses.len() {
            let request @ Request { value, pin, .. } = self.uses[index];
            let target = match request.partner {
                _ if pin != PhysReg::NONE => Target::Register(pin),
                Some(def) => Target::Value(self.defs[def].value),
                None => {
                    let need =
                        if folded == Some(request.index) { Need::Operand } else { Need::Register };
                    self.plain_use(request, at, is_copy, need);
                    continue;
                }
            };
            self.live.operands.push((request.index, target, at + USE));
            self.live.deliveries.push((at + USE, value, target));
            if self.live.values[value].home == Home::Slot {
                let need = if request.partner.is_none() { Need::Loan } else { Need::Move };
                self.read(value, at + USE);
                let hint = if pin == PhysReg::NONE { target } else { self.hint_for(request) };
                self.site(value, at + REST, at + USE, need, hint);
                if let Target::Value(def) = target {
                    self.live.ties.push((def, value, self.frequency));
                }
            }
        }
    }

    /// A value that is tied as well is read from the result's register, so that it can die there.
    fn plain_use(&mut self, request: Request, at: Point, is_copy: bool, need: Need) {
        let twins = self.uses.iter().filter(|other| other.value == request.value);
        let mut results = twins.filter_map(|twin| Some(self.defs[twin.partner?]));
        let shared = results.find(|def| def.pin == PhysReg::NONE && !def.has(Role::EARLY_CLOBBER));
        if let Some(def) = shared {
            return self.live.operands.push((request.index, Target::Value(def.value), at + USE));
        }
        let hint = if is_copy { Target::Value(self.defs[0].value) } else { Target::Any };
        self.free_use(request.index, request.value, at, need, hint);
    }
}
