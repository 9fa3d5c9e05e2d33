//! Compares an allocated instruction with its original: classes, pins, ties, early clobbers and
//! sequences.

use lanewright_mir::opcode::PHI;
use lanewright_mir::{
    BlockId, Effects, InstId, Operand, OperandKind, PhysReg, Role, SlotId, SlotKind, UnitSet,
    VirtReg,
};

use super::actions::{Action, Decoder, Result, require};
use super::values::{Part, as_copy};

/// A virtual operand and what became of it.
#[derive(Clone, Copy)]
struct Assignment {
    operand: Operand,
    named: PhysReg,
    /// The register of the value's class that `named` is an alias of.
    register: PhysReg,
    units: UnitSet,
}

impl Assignment {
    fn has(&self, role: Role) -> bool {
        self.operand.role.contains(role)
    }
}

impl Decoder<'_> {
    fn lowest_unit(&self, register: PhysReg) -> u32 {
        self.file.units(register).0.trailing_zeros()
    }

    /// Checks that `operand` may be `named`, and gives the register that then holds its value.
    pub(super) fn require_allowed(&self, operand: Operand, named: PhysReg) -> Result<PhysReg> {
        let name = self.file.name_of(named);
        if operand.pin().is_some_and(|pin| pin != named) {
            return Err(format!("has ${name} for an operand that is pinned elsewhere"));
        }
        let class = self.before.registers[operand.virt()].class;
        let is_alias = |register: &PhysReg| self.lowest_unit(*register) == self.lowest_unit(named);
        let register = self.file.registers_of(class).iter().copied().find(is_alias);
        let register =
            register.ok_or_else(|| format!("has ${name}, which is outside the class"))?;
        let units = self.file.units(named) | self.file.units(register);
        require(!units.meets(self.reserved()), "has a reserved register for a virtual one")?;
        Ok(register)
    }

    /// The original operands, commuted if the allocated ones say that they were.
    fn expected_operands(&self, inst: InstId, effects: Effects) -> Vec<Operand> {
        let mut operands = self.before.operands_of(inst).to_vec();
        let first = operands.iter().take_while(|operand| operand.is_def()).count();
        if effects.contains(Effects::COMMUTES)
            && let [a, b, ..] = &mut operands[first..]
            && let Some((x, y)) = a.as_use().zip(b.as_use())
            && self.is_commuted(inst, first, x, y)
        {
            (*a, *b) = (a.renamed(y), b.renamed(x));
        }
        operands
    }

    /// Whether `y` has the place of the use at `first`, or `x` that of the next. One may be spilled.
    fn is_commuted(&self, inst: InstId, first: usize, x: VirtReg, y: VirtReg) -> bool {
        let operands = &self.after.operands_of(inst)[first..];
        operands[0].origin() == Some(y) || operands[1].origin() == Some(x)
    }

    /// Checks the spilled operands of `inst`, which are none, one use or a tied pair, and gives
    /// what they do.
    fn spilled_operands(&self, inst: InstId, expected: &[Operand]) -> Result<Vec<Action>> {
        let all = expected.iter().zip(self.after.operands_of(inst)).enumerate();
        let spilled: Vec<_> =
            all.filter_map(|(at, (&old, new))| Some((at, old, new.as_spilled()?))).collect();
        let Some(&(position, first, slot)) = spilled.first() else { return Ok(Vec::new()) };
        let is_tied = |operand: Operand| operand.role.contains(Role::TIED);
        let is_whole = match spilled[..] {
            [_] => first.is_plain_use(),
            [_, (_, tied, same)] => {
                first.is_def() && is_tied(first) && is_tied(tied) && !tied.is_def() && same == slot
            }
            _ => false,
        };
        let opcode = self.after.insts[inst].opcode;
        let bytes = self.environment.target.folded_bytes(opcode, position).filter(|_| is_whole);
        let bytes = bytes.ok_or("has a spilled operand that cannot be folded")?;
        let object =
            self.after.frame.slots.get(slot).filter(|object| object.kind == SlotKind::Spill);
        require(
            object.is_some_and(|object| object.size.fixed >= bytes.into()),
            "reads beyond a spill slot",
        )?;
        let action = |&(_, operand, _): &(usize, Operand, SlotId)| {
            let part = self.values.parts[operand.virt()];
            match operand.is_def() {
                true => {
                    Action::DefineSlot { part: Part { bytes: part.bytes.min(bytes), ..part }, slot }
                }
                false => Action::ReadSlot {
                    operand: operand.virt(),
                    part: self.part_read(inst, operand),
                    slot,
                },
            }
        };
        Ok(spilled.iter().rev().map(action).collect())
    }

    /// A tied use may be wider than both its result and what the row looks at.
    fn part_read(&self, inst: InstId, operand: Operand) -> Part {
        let (machine, part) = (self.environment.machine, self.values.parts[operand.virt()]);
        let row = machine.info(self.before.insts[inst].opcode).map(|it| machine.operands_of(it));
        match (self.before.operands_of(inst), row) {
            (&[result, first, ..], Some([_, view, ..]))
                if result.is_def()
                    && first == operand
                    && operand.role == Role::TIED
                    && self.file.class(view.class).bank.0 == 0 =>
            {
                let seen = self.file.class(view.class).spill_size.fixed as u32;
                Part {
                    bytes: part.bytes.min(seen.max(self.values.parts[result.virt()].bytes)),
                    ..part
                }
            }
            _ => part,
        }
    }

    pub(super) fn original(&mut self, block: BlockId, inst: InstId) -> Result {
        let (old, new) = (&self.before.insts[inst], &self.after.insts[inst]);
        let same = (old.opcode, old.operands.len, old.memory)
            == (new.opcode, new.operands.len, new.memory);
        require(same && old.opcode != PHI, "is not what it should have become")?;
        let effects = self.environment.machine.effects(old.opcode);
        let (mut defined, mut clobbered) = (self.implicit_units(inst).1, UnitSet::EMPTY);
        let mut early = UnitSet::EMPTY;
        let mut assignments = Vec::new();
        let expected = self.expected_operands(inst, effects);
        for (&operand, &new) in expected.iter().zip(self.after.operands_of(inst)) {
            match operand.kind {
                OperandKind::Virt if new.as_spilled().is_some() => {}
                OperandKind::Virt => {
                    let named = new.as_phys().ok_or("has a virtual register")?;
                    require(new.is_def() == operand.is_def(), "has an operand with another role")?;
                    let register = self.require_allowed(operand, named)?;
                    let units = self.file.units(named) | self.file.units(register);
                    assignments.push(Assignment { operand, named, register, units });
                }
                OperandKind::Block => {
                    let follows_edge = new.kind == OperandKind::Block
                        && self.after.block(block).successors.contains(&new.block())
                        && self.graph.target[new.block()] == operand.block();
                    require(follows_edge, "goes to the wrong block")?;
                }
                _ => require(new == operand, "has a changed operand")?,
            }
            if operand.kind == OperandKind::Clobbers {
                clobbered |= self.file.unit_set(operand.unit_set());
            } else if let Some(register) = operand.as_phys().filter(|_| operand.is_def()) {
                defined |= self.file.units(register);
                if operand.role.contains(Role::EARLY_CLOBBER) {
                    early |= self.file.units(register);
                }
            }
        }
        self.check_sequences(&assignments)?;
        let (defs, uses): (Vec<_>, Vec<_>) =
            assignments.iter().partition(|each| each.has(Role::DEF));
        self.check_overlaps(&defs, &uses, defined, early)?;
        if effects.contains(Effects::RETURN) {
            let mut free = uses.iter().filter(|each| each.operand.pin().is_none());
            let restored = free.any(|each| each.units.meets(self.environment.callee_saved));
            require(!restored, "reads a register that the epilogue restores")?;
        }
        let results = defs.iter().fold(defined, |units, def| units | def.units);
        let is_call = effects.contains(Effects::CALL);
        self.require_written(if is_call { results } else { results | clobbered })?;

        for &Assignment { operand, register, .. } in &uses {
            let (operand, part) = (operand.virt(), self.part_read(inst, operand));
            self.actions.push(Action::Read { operand, part, register });
        }
        self.actions.extend(self.spilled_operands(inst, &expected)?);
        if as_copy(self.before, inst).is_some() {
            self.push_move(uses[0].named, defs[0].named);
            return Ok(());
        }
        self.actions.push(Action::Destroy(results | clobbered));
        for &Assignment { operand, register, .. } in &defs {
            self.actions.push(Action::Define { part: self.values.parts[operand.virt()], register });
        }
        Ok(())
    }

    fn check_overlaps(
        &self,
        defs: &[Assignment],
        uses: &[Assignment],
        destroyed: UnitSet,
        early: UnitSet,
    ) -> Result {
        let overwritten = "reads a register that it has overwritten early";
        require(!uses.iter().any(|each| each.units.meets(early)), overwritten)?;
        let mut tied_uses = (0..uses.len()).filter(|&index| uses[index].has(Role::TIED));
        let mut results = UnitSet::EMPTY;
        for def in defs {
            require(!def.units.meets(results), "has results that overlap")?;
            results |= def.units;
            let tied = if def.has(Role::TIED) { tied_uses.next() } else { None };
            let partner = tied.map(|index| uses[index]);
            let is_pinned = partner.iter().chain([def]).any(|each| each.operand.pin().is_some());
            require(is_pinned || !def.units.meets(destroyed), "destroys its own result")?;
            let apart = |partner: Assignment| {
                self.lowest_unit(partner.named) != self.lowest_unit(def.named)
            };
            require(!partner.is_some_and(apart), "has tied operands in different registers")?;
            let mut others = uses.iter().enumerate().filter(|&(index, _)| Some(index) != tied);
            let overlaps = others.any(|(_, other)| other.units.meets(def.units));
            require(!(overlaps && def.has(Role::EARLY_CLOBBER)), overwritten)?;
        }
        Ok(())
    }

    fn check_sequences(&self, mut rest: &[Assignment]) -> Result {
        while let Some(first) = rest.first() {
            let Some(class) = first.operand.sequence_class() else {
                rest = &rest[1..];
                continue;
            };
            let mut sequences =
                self.file.registers_of(class).iter().map(|&each| self.file.members_of(each));
            let members = sequences.find(|members| {
                let named =
                    rest.iter().take(members.len()).map(|each| self.lowest_unit(each.named));
                !members.is_empty() && named.eq(members.iter().map(|&each| self.lowest_unit(each)))
            });
            rest = &rest[members.ok_or("has members that form no sequence")?.len()..];
        }
        Ok(())
    }
}
