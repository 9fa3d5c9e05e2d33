//! Which value is in which register, how a register is chosen, and how a value gets there.

use lanewright_mir::opcode::COPY;
use lanewright_mir::{
    Function, Inst, Operand, PhysReg, RegClass, Role, UnitSet, Unsupported, VirtReg,
};
use lanewright_support::Span;

use super::{Allocator, NEVER, Result, Source, Step};
use crate::moves::Move;

/// How many heirs a hint is looked for in.
const HINT_DEPTH: usize = 6;

/// Saving and restoring a register costs as much as one spill and reload, but on every path. So
/// outside loops it takes this many values that cross calls to pay for one.
const CROSSINGS_PER_SAVE: u32 = 3;

impl Allocator {
    /// Whether keeping `value` in a register could save a reload.
    #[inline]
    pub(super) fn is_wanted(&self, value: VirtReg) -> bool {
        self.values[value].next_use < self.block.horizon
    }

    /// The value that an operand reads. Its next use is from now on the one after that operand.
    #[inline]
    pub(super) fn consume(&mut self, function: &Function, operand: u32) -> VirtReg {
        let value = self.values[function.operands[operand as usize].virt()].root;
        self.values[value].next_use = self.next_uses[operand as usize];
        value
    }

    #[inline]
    pub(super) fn bind(&mut self, value: VirtReg, register: PhysReg) {
        let units = self.classes.units(register);
        debug_assert!(!units.meets(self.occupied | self.reserved));
        for unit in units.iter() {
            self.occupants[usize::from(unit.0)] = value;
        }
        self.occupied |= units;
        self.values[value].register = register;
    }

    #[inline]
    pub(super) fn release(&mut self, value: VirtReg) {
        let register = std::mem::replace(&mut self.values[value].register, PhysReg::NONE);
        self.occupied &= !self.classes.units(register);
    }

    #[inline]
    pub(super) fn release_unless_wanted(&mut self, value: VirtReg) {
        if !self.is_wanted(value) {
            self.release(value);
        }
    }

    /// Some value that is in `units`.
    #[inline]
    pub(super) fn occupant(&self, units: UnitSet) -> Option<VirtReg> {
        (units & self.occupied).iter().next().map(|unit| self.occupants[usize::from(unit.0)])
    }

    #[inline]
    pub(super) fn vacate(&mut self, units: UnitSet) {
        while let Some(value) = self.occupant(units) {
            self.release(value);
        }
    }

    /// The callee-saved units that nothing has written yet, so that using one costs a save.
    #[inline]
    pub(super) fn unsaved(&self) -> UnitSet {
        self.callee_saved & !self.written
    }

    /// The register that `value` or one of its heirs would like to be in, or `NONE`.
    #[inline]
    pub(super) fn hint(&self, mut value: VirtReg) -> PhysReg {
        for _ in 0..HINT_DEPTH {
            let Some(info) = self.values.get(value) else { break };
            if info.hint != PhysReg::NONE {
                return info.hint;
            }
            value = info.heir;
        }
        PhysReg::NONE
    }

    /// A register outside `blocked` that survives calls, if one is worth its price.
    pub(super) fn find_preserved(&mut self, class: RegClass, blocked: UnitSet) -> Option<PhysReg> {
        let blocked = blocked | self.call_clobbers;
        if let Some(saved) = self.classes.first_outside(class, blocked | self.unsaved()) {
            return Some(saved);
        }
        let register = self.classes.first_outside(class, blocked)?;
        if !self.block.in_loop {
            self.crossings = self.crossings.checked_sub(CROSSINGS_PER_SAVE)?;
        }
        Some(register)
    }

    /// Empties the best register of `class` for `value` that has none of the `avoided` units.
    #[inline]
    pub(super) fn pick(
        &mut self,
        value: VirtReg,
        class: RegClass,
        avoided: UnitSet,
    ) -> Result<PhysReg> {
        let avoided = avoided | self.reserved;
        let blocked = avoided | self.occupied | self.withheld;
        let hint = self.classes.view(class, self.hint(value));
        let hinted = hint != PhysReg::NONE && !self.classes.units(hint).meets(blocked);
        if self.values[value].crosses_call
            && !self.values[value].stored
            && (!hinted || self.classes.units(hint).meets(self.call_clobbers))
            && let Some(preserved) = self.find_preserved(class, blocked)
        {
            return Ok(preserved);
        }
        if hinted {
            return Ok(hint);
        }
        match self.classes.first_outside(class, blocked | self.unsaved()) {
            Some(register) => Ok(register),
            None => self.make_room(class, avoided),
        }
    }

    /// Takes a register that costs a save, or else the one whose values are needed last.
    fn make_room(&mut self, class: RegClass, avoided: UnitSet) -> Result<PhysReg> {
        let has_choice = self.classes.first_outside(class, avoided | self.withheld).is_some();
        let avoided = if has_choice { avoided | self.withheld } else { avoided };
        if let Some(register) = self.classes.first_outside(class, avoided | self.occupied) {
            return Ok(register);
        }
        let idle_until = |register: &PhysReg| {
            let units = (self.classes.units(*register) & self.occupied).iter();
            let occupants = units.map(|unit| &self.values[self.occupants[usize::from(unit.0)]]);
            occupants
                .map(|each| if each.source == Source::Slot { each.next_use } else { NEVER })
                .min()
        };
        let candidates = self.classes.file.registers_of(class).iter().copied();
        let allowed = candidates.filter(|&register| !self.classes.units(register).meets(avoided));
        let register = allowed.max_by_key(idle_until).ok_or_else(|| self.exhausted(class))?;
        self.vacate(self.classes.units(register));
        Ok(register)
    }

    #[cold]
    pub(super) fn exhausted(&self, class: RegClass) -> Unsupported {
        let name = self.classes.file.text(self.classes.file.class(class).name);
        Unsupported::new(format_args!("an instruction that needs too many {name} registers"))
    }

    /// Makes `value` the content of `register`, which was just written.
    #[inline]
    pub(super) fn define(&mut self, value: VirtReg, register: PhysReg) {
        self.written |= self.classes.units(register);
        self.bind(value, register);
        self.steps.push(Step::Store(value, register));
    }

    /// The register that holds `value`, after fetching it if there was none.
    pub(super) fn in_register(
        &mut self,
        function: &mut Function,
        value: VirtReg,
        avoided: UnitSet,
    ) -> Result<PhysReg> {
        if self.values[value].register == PhysReg::NONE {
            self.need_slot(value);
            let register = self.pick(value, self.values[value].class, avoided)?;
            self.transfer(function, value, PhysReg::NONE, register);
            self.bind(value, register);
        }
        Ok(self.values[value].register)
    }

    #[inline]
    pub(super) fn need_slot(&mut self, value: VirtReg) {
        let info = &mut self.values[value];
        if info.source == Source::Slot && !info.stored {
            info.stored = true;
            self.stored.push((value, self.stored.len() as u32));
        }
    }

    /// Puts `value` in `to`, from the register `from` or, if that is `NONE`, from its source.
    pub(super) fn transfer(
        &mut self,
        function: &mut Function,
        value: VirtReg,
        from: PhysReg,
        to: PhysReg,
    ) {
        match self.values[value].source {
            Source::Undefined => return,
            _ if from != PhysReg::NONE => return self.emit_copy(function, from, to),
            Source::Slot => {
                self.need_slot(value);
                self.steps.push(Step::Reload(value, to, self.location));
            }
            Source::Recomputed => {
                let original = function.insts[function.registers[value].def];
                let start = function.operands.len();
                function.operands.extend_from_within(original.operands.range());
                function.operands[start] = function.operands[start].assigned(to);
                let operands = Span::since(start, &function.operands);
                let inst = Inst { operands, location: self.location, ..original };
                self.steps.push(Step::Inst(function.insts.push(inst)));
            }
        }
        self.written |= self.classes.units(to);
    }

    fn emit_copy(&mut self, function: &mut Function, from: PhysReg, to: PhysReg) {
        if from != to {
            let operands = [Operand::phys(to).with_role(Role::DEF), Operand::phys(from)];
            self.steps.push(Step::Inst(function.add_inst(COPY, self.location, &operands)));
            self.written |= self.classes.units(to);
        }
    }

    /// Makes the collected moves, without disturbing the `kept` units.
    pub(super) fn emit_moves(&mut self, function: &mut Function, kept: UnitSet) {
        let kept = kept | self.reserved | self.unsaved();
        while let Some(Move { value, from, to, .. }) = self.moves.next(&self.classes, kept) {
            self.transfer(function, value, from, to);
        }
    }

    /// Copies as much of `from`, in `source`, as fits to `to`, in `destination`.
    pub(super) fn convert(
        &mut self,
        function: &mut Function,
        (source, from): (RegClass, PhysReg),
        (destination, to): (RegClass, PhysReg),
    ) {
        let [narrow, _] = self.classes.by_width(source, destination);
        match [from, to].map(|register| self.classes.view(narrow, register)) {
            [PhysReg::NONE, _] | [_, PhysReg::NONE] => self.emit_copy(function, from, to),
            [from, to] => self.emit_copy(function, from, to),
        }
    }

    /// Defines `result` as a copy of the use at `operand`.
    pub(super) fn copy(
        &mut self,
        function: &mut Function,
        result: VirtReg,
        operand: u32,
    ) -> Result {
        if self.values[result].root != result {
            return Ok(());
        }
        let value = self.consume(function, operand);
        let (source, class) = (self.values[value].class, self.values[result].class);
        let from = self.in_register(function, value, UnitSet::EMPTY)?;
        self.release_unless_wanted(value);
        if self.values[result].hint == PhysReg::NONE {
            self.values[result].hint = self.classes.view(class, from);
        }
        let to = self.pick(result, class, UnitSet::EMPTY)?;
        if self.values[value].source != Source::Undefined {
            self.convert(function, (source, from), (class, to));
        }
        self.define(result, to);
        self.release_unless_wanted(result);
        Ok(())
    }
}
