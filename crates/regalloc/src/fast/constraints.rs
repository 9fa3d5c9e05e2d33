//! Reads what one instruction demands, and turns sequences and ties to pinned operands into pins.

use lanewright_mir::{
    Effects, Function, InstId, Machine, OperandKind, PhysReg, RegClass, Role, UnitSet, Unsupported,
    VirtReg,
};

use super::{Allocator, Result};

/// A virtual register operand.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// In the function's operand pool.
    pub(super) operand: u32,
    pub(super) value: VirtReg,
    /// The operand's own class, which is in the family of the value's.
    pub(super) class: RegClass,
    pub(super) role: Role,
    /// The index of the other request of a tie.
    pub(super) partner: u16,
    pub(super) pin: PhysReg,
    /// Where the value is for this instruction, once that is decided.
    pub(super) register: PhysReg,
}

impl Request {
    #[inline]
    pub(super) fn is_tied(&self) -> bool {
        self.role.contains(Role::TIED)
    }

    #[inline]
    pub(super) fn is_pinned(&self) -> bool {
        self.pin != PhysReg::NONE
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Demands {
    pub(super) effects: Effects,
    /// The roles of all virtual operands together.
    pub(super) roles: Role,
    pub(super) has_pins: bool,
    /// Destroyed between the uses and the definitions.
    pub(super) clobbered: UnitSet,
    /// Written by the instruction, and so closed to further definitions.
    pub(super) defined: UnitSet,
    /// Written before the uses are read.
    pub(super) early: UnitSet,
    /// Read by the instruction, and so closed to inserted code.
    pub(super) locked: UnitSet,
}

#[cold]
pub(super) fn conflict() -> Unsupported {
    Unsupported::new("an instruction whose register constraints conflict")
}

impl Allocator {
    /// Fills `uses` and `defs`.
    #[inline]
    pub(super) fn read_demands(
        &mut self,
        function: &Function,
        machine: &Machine,
        id: InstId,
    ) -> Result<Demands> {
        let (inst, file) = (&function.insts[id], &machine.registers);
        let mut demands = Demands { locked: self.held, ..Demands::default() };
        match machine.info(inst.opcode) {
            Some(info) => {
                demands.effects = info.effects;
                demands.locked |= file.unit_set(info.reads);
                demands.defined = file.unit_set(info.writes);
            }
            None => demands.effects = inst.opcode.shared_effects(),
        }
        self.uses.clear();
        self.defs.clear();
        for (index, &operand) in (inst.operands.start..).zip(function.operands_of(id)) {
            if let Some(value) = operand.as_virt() {
                let request = Request {
                    operand: index,
                    value,
                    class: self.values[value].class,
                    role: operand.role,
                    partner: 0,
                    pin: operand.pin().unwrap_or(PhysReg::NONE),
                    register: PhysReg::NONE,
                };
                demands.roles |= operand.role;
                demands.has_pins |= request.is_pinned();
                if operand.is_def() {
                    self.defs.push(request);
                } else {
                    let value = self.consume(function, index);
                    self.uses.push(Request { value, ..request });
                }
            } else if let Some(register) = operand.as_phys() {
                let units = file.units(register);
                *if operand.is_def() { &mut demands.defined } else { &mut demands.locked } |= units;
                if operand.role.contains(Role::EARLY_CLOBBER) {
                    demands.early |= units;
                }
            } else if operand.kind == OperandKind::Clobbers {
                demands.clobbered |= file.unit_set(operand.unit_set());
            }
        }
        if demands.roles.contains(Role::TIED) {
            self.pair_ties()?;
        }
        demands.has_pins |= demands.roles.contains(Role::MEMBER);
        if demands.has_pins {
            self.settle_pins(function, &mut demands)?;
        }
        Ok(demands)
    }

    #[inline]
    fn pair_ties(&mut self) -> Result {
        let mut defs = self.defs.iter_mut().enumerate().filter(|(_, def)| def.is_tied());
        for (index, tied) in self.uses.iter_mut().enumerate().filter(|(_, each)| each.is_tied()) {
            let (partner, def) = defs.next().ok_or_else(conflict)?;
            tied.partner = u16::try_from(partner).map_err(|_| conflict())?;
            def.partner = u16::try_from(index).map_err(|_| conflict())?;
        }
        defs.next().map_or(Ok(()), |_| Err(conflict()))
    }

    fn share_pins_across_ties(&mut self) -> Result {
        for tied in self.uses.iter_mut().filter(|each| each.is_tied()) {
            let def = &mut self.defs[usize::from(tied.partner)];
            if !def.is_pinned() {
                def.pin = tied.pin;
            } else if !tied.is_pinned() {
                tied.pin = def.pin;
            } else if self.classes.lowest_unit(def.pin) != self.classes.lowest_unit(tied.pin) {
                return Err(conflict());
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn footprint(&self, request: &Request, pin: PhysReg) -> UnitSet {
        self.classes.footprint(request.class, pin)
    }

    fn settle_pins(&mut self, function: &Function, demands: &mut Demands) -> Result {
        if demands.roles.contains(Role::TIED) {
            self.share_pins_across_ties()?;
        }
        if demands.roles.contains(Role::MEMBER) {
            self.pin_sequences(function, demands, false)?;
            self.pin_sequences(function, demands, true)?;
        }
        let (mut pinned, mut early) = (UnitSet::EMPTY, UnitSet::EMPTY);
        for index in 0..self.defs.len() {
            let def = self.defs[index];
            if def.is_pinned() {
                self.defs[index].register = self.pinned_register(&def)?;
                let units = self.footprint(&def, def.pin);
                if units.meets(pinned) {
                    return Err(conflict());
                }
                pinned |= units;
                if def.role.contains(Role::EARLY_CLOBBER) {
                    early |= units;
                }
            }
        }
        for index in 0..self.uses.len() {
            let request = self.uses[index];
            if request.is_pinned() {
                self.uses[index].register = self.pinned_register(&request)?;
                let closed = if request.is_tied() { demands.early } else { demands.early | early };
                if self.footprint(&request, request.pin).meets(closed) {
                    return Err(conflict());
                }
            }
        }
        demands.defined |= pinned;
        demands.early |= early;
        Ok(())
    }

    fn pinned_register(&self, request: &Request) -> Result<PhysReg> {
        let register = self.classes.view(self.values[request.value].class, request.pin);
        let reason = if self.footprint(request, request.pin).meets(self.reserved) {
            "is reserved"
        } else if register == PhysReg::NONE {
            "cannot hold it"
        } else {
            return Ok(register);
        };
        let name = self.classes.file.name_of(request.pin);
        Err(Unsupported::new(format_args!("an operand in the register {name}, which {reason}")))
    }

    /// Pins each run of members, among the definitions or among the uses, to a sequence.
    #[cold]
    fn pin_sequences(&mut self, function: &Function, demands: &Demands, defs: bool) -> Result {
        let file = self.classes.file;
        let mut index = 0;
        loop {
            let requests = if defs { &self.defs } else { &self.uses };
            let Some(request) = requests.get(index) else { return Ok(()) };
            let Some(class) = function.operands[request.operand as usize].sequence_class() else {
                index += 1;
                continue;
            };
            let sequences = file.registers_of(class);
            let length = sequences.first().map_or(0, |&first| file.members_of(first).len());
            let range = index..index + length;
            let run = requests.get(range.clone()).filter(|_| length > 0).ok_or_else(conflict)?;
            let priced = sequences.iter().filter_map(|&sequence| {
                let members = run.iter().zip(file.members_of(sequence));
                let costs = members.map(|(member, &pin)| self.member_cost(member, pin, demands));
                Some((costs.sum::<Option<u32>>()?, sequence))
            });
            let (_, best) =
                priced.min_by_key(|each| each.0).ok_or_else(|| self.exhausted(class))?;
            let requests = if defs { &mut self.defs } else { &mut self.uses };
            for (member, &pin) in requests[range].iter_mut().zip(file.members_of(best)) {
                member.pin = pin;
            }
            self.share_pins_across_ties()?;
            index += length;
        }
    }

    /// Roughly the instructions that pinning `member` to `pin` takes, or `None` if it cannot be.
    fn member_cost(&self, member: &Request, pin: PhysReg, demands: &Demands) -> Option<u32> {
        if member.is_pinned() {
            let same = self.classes.lowest_unit(member.pin) == self.classes.lowest_unit(pin);
            return same.then_some(0);
        }
        let is_def = member.role.contains(Role::DEF);
        let pins_of = |requests: &[Request], role: Role| {
            let matching = requests.iter().filter(|each| each.role.contains(role));
            matching.fold(UnitSet::EMPTY, |units, each| units | self.footprint(each, each.pin))
        };
        let mut closed = self.reserved | demands.early | pins_of(&self.defs, Role::EARLY_CLOBBER);
        if is_def || member.is_tied() {
            closed |= demands.defined | pins_of(&self.defs, Role::empty());
        }
        if !is_def || member.is_tied() || member.role.contains(Role::EARLY_CLOBBER) {
            closed |= demands.locked | pins_of(&self.uses, Role::empty());
        }
        let (units, register) = (self.footprint(member, pin), self.classes.view(member.class, pin));
        if units.meets(closed) || register == PhysReg::NONE {
            return None;
        }
        let in_place =
            self.classes.view(member.class, self.values[member.value].register) == register;
        let evicts = self.occupant(units).is_some_and(|occupant| self.is_wanted(occupant));
        Some(if in_place {
            0
        } else {
            1 + u32::from(evicts) + u32::from(units.meets(self.unsaved()))
        })
    }
}
