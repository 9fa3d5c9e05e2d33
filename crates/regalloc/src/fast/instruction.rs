//! Finds registers for the operands of one instruction, the most constrained first.

use lanewright_mir::{Effects, Function, InstId, Machine, PhysReg, Role, UnitSet, VirtReg};

use super::constraints::{Demands, Request, conflict};
use super::{Allocator, Result, Source, Step};
use crate::moves::Move;

impl Allocator {
    pub(super) fn allocate_inst(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        id: InstId,
    ) -> Result {
        self.location = function.insts[id].location;
        let mut demands = self.read_demands(function, machine, id)?;
        let is_terminator = demands.effects.contains(Effects::TERMINATOR);
        if self.block.exit_writes && !(self.uses.is_empty() && self.defs.is_empty()) {
            return Err(conflict());
        }
        let has_ties = demands.roles.contains(Role::TIED);
        if has_ties && demands.effects.contains(Effects::COMMUTES) {
            self.commute(function);
        }
        if demands.has_pins {
            self.place_pinned_uses(function, &mut demands)?;
        }
        self.place_free_uses(function, &mut demands)?;
        if has_ties {
            self.place_tied_uses(function, &mut demands)?;
        }
        for index in 0..self.uses.len() {
            let request = self.uses[index];
            self.assign(function, &request);
            self.release_unless_wanted(request.value);
        }
        let destroyed = demands.clobbered | demands.defined;
        if destroyed.meets(self.occupied) {
            self.rescue(function, &demands);
        }
        let is_call = demands.effects.contains(Effects::CALL);
        self.written |= if is_call { demands.defined } else { destroyed };

        // Terminators are appended when the block is written out, after all inserted code.
        if !is_terminator {
            self.steps.push(Step::Inst(id));
        }
        let first_store = self.steps.len();
        self.place_definitions(function, &mut demands)?;
        if is_terminator {
            self.held = demands.locked;
            self.block.exit_writes |= (demands.clobbered | demands.defined).meets(!self.reserved);
            self.edge_definitions.extend(self.steps.drain(first_store..));
        }
        Ok(())
    }

    #[inline]
    fn assign(&self, function: &mut Function, request: &Request) {
        let register = if request.is_pinned() {
            request.pin
        } else {
            self.classes.view(request.class, request.register)
        };
        let operand = &mut function.operands[request.operand as usize];
        *operand = operand.assigned(register);
    }

    /// Ties the second use instead of the first if its register is the better one to overwrite.
    fn commute(&mut self, function: &mut Function) {
        let [first, second, ..] = self.uses[..] else { return };
        if first.role != Role::TIED
            || !second.role.is_empty()
            || first.is_pinned()
            || second.is_pinned()
            || second.operand != first.operand + 1
            || self.defs.last().is_none_or(|def| def.operand + 1 != first.operand)
            || !self.classes.same_family(first.class, second.class)
        {
            return;
        }
        let hint = self.hint(self.defs[usize::from(first.partner)].value);
        let merit = |value: VirtReg| match self.values[value].register {
            PhysReg::NONE => 1,
            _ if self.is_wanted(value) => 0,
            register => 1 + u8::from(self.classes.units(register).meets(self.classes.units(hint))),
        };
        if merit(second.value) > merit(first.value) {
            let [a, b] = [first, second].map(|each| function.operands[each.operand as usize]);
            function.operands[first.operand as usize] = a.renamed(b.virt());
            function.operands[second.operand as usize] = b.renamed(a.virt());
            self.uses[0] = Request { value: second.value, class: second.class, ..first };
            self.uses[1] = Request { value: first.value, class: first.class, ..second };
        }
    }

    fn place_pinned_uses(&mut self, function: &mut Function, demands: &mut Demands) -> Result {
        self.moves.clear();
        let mut pinned = UnitSet::EMPTY;
        for (index, request) in self.uses.iter().enumerate().filter(|(_, each)| each.is_pinned()) {
            let Request { value, register: to, .. } = *request;
            let (units, from) = (self.footprint(request, request.pin), self.values[value].register);
            if units.meets(self.held) && from != to {
                return Err(conflict());
            }
            if units.meets(pinned) {
                let mut earlier = self.uses[..index].iter();
                if !earlier.any(|other| (other.value, other.register) == (value, to)) {
                    return Err(conflict());
                }
            } else {
                self.moves.push(Move { value, class: self.values[value].class, from, to });
            }
            pinned |= units;
        }
        demands.locked |= pinned;
        if self.moves.len() == 0 {
            return Ok(());
        }

        // A pinned value in the way is moved with the others; any other steps aside first.
        let mut unseen = pinned;
        while let Some(value) = self.occupant(unseen) {
            unseen &= !self.classes.units(self.values[value].register);
            let mut uses = self.uses.iter().filter(|each| each.value == value);
            if uses.clone().any(Request::is_pinned) {
                continue;
            }
            if uses.next().is_some() {
                self.step_aside(function, value, demands.locked | demands.early);
            } else {
                self.save(function, value, demands);
            }
        }
        self.emit_moves(function, demands.locked | self.occupied);
        self.vacate(pinned);
        for index in 0..self.uses.len() {
            let request = self.uses[index];
            if request.is_pinned() && self.values[request.value].register == PhysReg::NONE {
                self.bind(request.value, request.register);
            }
        }
        Ok(())
    }

    fn place_free_uses(&mut self, function: &mut Function, demands: &mut Demands) -> Result {
        let mut closed = demands.early;
        if demands.effects.contains(Effects::RETURN) {
            closed |= self.callee_saved;
        }
        let is_open = |request: &Request| request.register == PhysReg::NONE && !request.is_tied();
        let mut complete = true;
        for request in self.uses.iter_mut().filter(|request| is_open(request)) {
            let register = self.values[request.value].register;
            let units = self.classes.units(register);
            if register == PhysReg::NONE || units.meets(closed) {
                complete = false;
            } else {
                request.register = register;
                demands.locked |= units;
            }
        }
        if complete {
            return Ok(());
        }
        for index in 0..self.uses.len() {
            if !is_open(&self.uses[index]) {
                continue;
            }
            let value = self.uses[index].value;
            let mut register = self.in_register(function, value, demands.locked | closed)?;
            if self.classes.units(register).meets(closed) {
                let to = self.pick(value, self.values[value].class, demands.locked | closed)?;
                self.relocate(function, value, register, to);
                register = to;
            }
            self.uses[index].register = register;
            demands.locked |= self.classes.units(register);
        }
        Ok(())
    }

    fn place_tied_uses(&mut self, function: &mut Function, demands: &mut Demands) -> Result {
        for index in 0..self.uses.len() {
            let tied = self.uses[index];
            if !tied.is_tied() || tied.is_pinned() {
                continue;
            }
            let def = self.defs[usize::from(tied.partner)];
            let (source, from) = (self.values[tied.value].class, self.values[tied.value].register);
            let mut closed = demands.defined | demands.early | self.held | self.reserved;
            let mut class = def.class;
            if !self.classes.same_family(source, class) {
                let [narrow, wide] = self.classes.by_width(source, class);
                class = wide;
                for &register in self.classes.file.registers_of(wide) {
                    if self.classes.view(narrow, register) == PhysReg::NONE {
                        closed |= self.classes.units(register);
                    }
                }
            }
            if def.role.contains(Role::EARLY_CLOBBER) {
                closed |= demands.locked;
            }
            let own = self.classes.view(class, from);
            let widened = self.classes.units(own) & !self.classes.units(from);
            let can_stay = own != PhysReg::NONE
                && !self.classes.units(own).meets(closed)
                && !widened.meets(self.occupied | demands.locked);
            let register = if can_stay && !self.is_wanted(tied.value) {
                own
            } else {
                match self.pick(def.value, class, closed | demands.locked) {
                    Err(_) if can_stay => own,
                    picked => picked?,
                }
            };
            let to = self.classes.view(source, register);
            self.transfer(function, tied.value, from, to);
            self.uses[index].register = to;
            self.defs[usize::from(tied.partner)].register = self.classes.view(def.class, register);
            demands.locked |= self.classes.units(register);
            demands.defined |= self.classes.units(register);
        }
        Ok(())
    }

    /// Takes every value out of the registers that the instruction destroys.
    fn rescue(&mut self, function: &mut Function, demands: &Demands) {
        while let Some(value) = self.occupant(demands.clobbered | demands.defined) {
            self.save(function, value, demands);
        }
    }

    /// Moves `value` to a register that outlasts the instruction, or drops it if that is cheaper.
    fn save(&mut self, function: &mut Function, value: VirtReg, demands: &Demands) {
        let info = self.values[value];
        let avoided = demands.locked | demands.clobbered | demands.defined;
        if info.source != Source::Slot || info.stored || !self.is_wanted(value) {
            return self.release(value);
        }
        if !demands.effects.contains(Effects::CALL) {
            return self.step_aside(function, value, avoided);
        }
        // A move on only one of the paths to the next use is forgotten where they join.
        let lasts = info.next_use <= self.block.end || info.start >= self.block.start;
        let blocked = avoided | self.occupied | self.reserved;
        match lasts.then(|| self.find_preserved(info.class, blocked)).flatten() {
            Some(to) => self.relocate(function, value, info.register, to),
            None => self.release(value),
        }
    }

    /// Moves `value` to a register that costs nothing, or drops it if there is none.
    fn step_aside(&mut self, function: &mut Function, value: VirtReg, avoided: UnitSet) {
        let blocked = avoided | self.occupied | self.reserved | self.unsaved();
        match self.classes.first_outside(self.values[value].class, blocked) {
            Some(to) => self.relocate(function, value, self.values[value].register, to),
            None => self.release(value),
        }
    }

    fn relocate(&mut self, function: &mut Function, value: VirtReg, from: PhysReg, to: PhysReg) {
        self.transfer(function, value, from, to);
        self.release(value);
        self.bind(value, to);
    }

    #[inline]
    fn place_definitions(&mut self, function: &mut Function, demands: &mut Demands) -> Result {
        if demands.roles.contains(Role::EARLY_CLOBBER) {
            for index in 0..self.defs.len() {
                let def = self.defs[index];
                if def.register == PhysReg::NONE && def.role.contains(Role::EARLY_CLOBBER) {
                    let avoided = demands.defined | demands.locked;
                    self.defs[index].register = self.pick(def.value, def.class, avoided)?;
                    demands.defined |= self.classes.units(self.defs[index].register);
                }
            }
        }
        for index in 0..self.defs.len() {
            let mut def = self.defs[index];
            if def.register == PhysReg::NONE {
                def.register = self.pick(def.value, def.class, demands.defined)?;
                demands.defined |= self.classes.units(def.register);
            }
            self.assign(function, &def);
            if self.values[def.value].is_used() {
                self.define(def.value, def.register);
                self.release_unless_wanted(def.value);
            }
        }
        self.written |= demands.defined;
        Ok(())
    }
}
