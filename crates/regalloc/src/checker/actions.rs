//! Reduces allocated blocks to what they do to registers and slots, and refuses any instruction
//! that an allocator had no right to add, drop or move.

use lanewright_mir::opcode::{COPY, IMPLICIT_DEF, PHI};
use lanewright_mir::{
    BlockId, Effects, Function, InstId, Location, Operand, OperandKind, PhysReg, RegClass,
    RegisterFile, SlotId, SlotKind, UnitSet, VirtReg,
};

use super::state::{Bytes, Shapes, width};
use super::values::{Part, Values, as_copy};
use super::{CheckError, Graph};
use crate::Environment;

pub(super) type Result<T = ()> = std::result::Result<T, String>;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Read {
        operand: VirtReg,
        part: Part,
        register: PhysReg,
    },
    /// The same for a spilled operand, and what a spilled result does.
    ReadSlot {
        operand: VirtReg,
        part: Part,
        slot: SlotId,
    },
    DefineSlot {
        part: Part,
        slot: SlotId,
    },
    Destroy(UnitSet),
    Define {
        part: Part,
        register: PhysReg,
    },
    Move {
        from: PhysReg,
        to: PhysReg,
        bytes: Bytes,
    },
    Store {
        register: PhysReg,
        slot: SlotId,
        bytes: Bytes,
    },
    Load {
        register: PhysReg,
        slot: SlotId,
        bytes: Bytes,
    },
}

pub(super) fn require(condition: bool, complaint: &str) -> Result {
    if condition { Ok(()) } else { Err(complaint.to_owned()) }
}

pub(super) struct Decoder<'a> {
    pub(super) before: &'a Function,
    pub(super) after: &'a Function,
    pub(super) environment: &'a Environment<'a>,
    pub(super) file: &'static RegisterFile,
    pub(super) graph: &'a Graph,
    pub(super) values: &'a Values,
    pub(super) shapes: &'a Shapes,
    /// Those of the current instruction.
    pub(super) actions: Vec<Action>,
    /// Where the target builds the instructions that added ones are compared with.
    samples: Function,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(
        before: &'a Function,
        after: &'a Function,
        environment: &'a Environment<'a>,
        graph: &'a Graph,
        values: &'a Values,
        shapes: &'a Shapes,
    ) -> Self {
        let (file, samples) = (&environment.machine.registers, Function::default());
        Self {
            before,
            after,
            environment,
            file,
            graph,
            values,
            shapes,
            actions: Vec::new(),
            samples,
        }
    }

    pub(super) fn block(
        &mut self,
        block: BlockId,
    ) -> std::result::Result<Vec<(InstId, Action)>, CheckError> {
        let (before, after, machine) = (self.before, self.after, self.environment.machine);
        let is_original = self.graph.is_original(block);
        let mut expected = if is_original { &before.block(block).insts[..] } else { &[] }.iter();
        let (mut actions, mut flags_lost, mut ended) = (Vec::new(), false, false);
        for &inst in &after.block(block).insts {
            let opcode = after.insts[inst].opcode;
            let (reads, writes) = self.implicit_units(inst);
            let ends = machine.effects(opcode).contains(Effects::TERMINATOR);
            let mut decode = || {
                require(ends || !ended, "follows a terminator")?;
                ended = ends;
                if inst.index() >= before.insts.len() {
                    flags_lost |= writes.meets(self.file.flags);
                    return self.added(block, inst);
                }
                let next = expected.find(|&&each| each == inst || !self.may_vanish(each));
                require(next == Some(&inst), "is out of place, or one before it is missing")?;
                require(
                    !(flags_lost && reads.meets(self.file.flags)),
                    "reads flags that were lost",
                )?;
                flags_lost &= !writes.covers(self.file.flags);
                self.original(block, inst)
            };
            decode().map_err(|complaint| CheckError {
                block,
                inst: Some(inst),
                message: format!("{} {complaint}", machine.name_of(opcode)),
            })?;
            actions.extend(self.actions.drain(..).map(|action| (inst, action)));
        }
        if !expected.all(|&inst| self.may_vanish(inst)) || !(is_original || ended) {
            return Err(CheckError {
                block,
                inst: None,
                message: "an instruction is missing".into(),
            });
        }
        Ok(actions)
    }

    pub(super) fn implicit_units(&self, inst: InstId) -> (UnitSet, UnitSet) {
        let info = self.environment.machine.info(self.after.insts[inst].opcode);
        info.map_or_else(Default::default, |info| {
            (self.file.unit_set(info.reads), self.file.unit_set(info.writes))
        })
    }

    pub(super) fn reserved(&self) -> UnitSet {
        self.file.reserved | self.environment.reserved
    }

    pub(super) fn require_written(&self, units: UnitSet) -> Result {
        let recorded = self.after.written_units | self.file.reserved;
        require(recorded.covers(units), "writes a register that is not in `written_units`")
    }

    fn is_rematerializable(&self, inst: InstId) -> bool {
        let effects = self.environment.machine.effects(self.before.insts[inst].opcode);
        self.before.is_rematerializable(inst, self.environment.machine)
            || effects.contains(Effects::REMATERIALIZABLE)
                && matches!(self.before.operands_of(inst), [def, rest @ ..]
                if def.as_def().is_some() && rest.iter().all(|each| each.as_virt().is_none()))
    }

    fn may_vanish(&self, inst: InstId) -> bool {
        matches!(self.before.insts[inst].opcode, PHI | IMPLICIT_DEF)
            || as_copy(self.before, inst).is_some()
            || self.is_rematerializable(inst)
    }

    pub(super) fn push_move(&mut self, from: PhysReg, to: PhysReg) {
        let bytes = self.shapes.bytes(from).min(self.shapes.bytes(to));
        self.actions.push(Action::Move { from, to, bytes });
    }

    fn added(&mut self, block: BlockId, inst: InstId) -> Result {
        let (opcode, operands) = (self.after.insts[inst].opcode, self.after.operands_of(inst));
        let writes = self.implicit_units(inst).1;
        require(!writes.meets(self.reserved() & !self.file.flags), "writes a reserved register")?;
        self.require_written(writes)?;
        if self.environment.machine.effects(opcode).contains(Effects::TERMINATOR) {
            let to = self.graph.target[block];
            let sample = self.environment.target.jump(&mut self.samples, Location(0), to);
            let is_jump = !self.graph.is_original(block) && self.matches_sample(inst, sample);
            return require(is_jump, "is not the jump that ends a split edge");
        }
        for operand in operands.iter().filter(|operand| operand.is_def()) {
            let units = self.file.units(operand.as_phys().ok_or("has a virtual register")?);
            require(!units.meets(self.reserved()), "writes a reserved register")?;
            self.require_written(units)?;
        }
        let register = operands.iter().find_map(|operand| operand.as_phys());
        let slot = operands.iter().find(|operand| operand.kind == OperandKind::Slot);
        let slot = slot
            .map(|slot| slot.slot())
            .filter(|slot| slot.index() >= self.before.frame.slots.len());
        match (opcode, operands, register.zip(slot)) {
            (COPY, &[to, from], _) if to.is_def() => {
                let (to, from) =
                    to.as_phys().zip(from.as_phys()).ok_or("has a virtual register")?;
                self.push_move(from, to);
            }
            (_, _, Some((register, slot))) => self.spill_code(inst, register, slot)?,
            _ => self.repeated_definition(inst)?,
        }
        self.actions.push(Action::Destroy(writes));
        Ok(())
    }

    fn matches_sample(&self, inst: InstId, sample: InstId) -> bool {
        let plain = |each: &Operand| {
            each.as_phys().map_or(*each, |r| Operand::phys(r).with_role(each.role))
        };
        let (ours, theirs) = (self.after.operands_of(inst), self.samples.operands_of(sample));
        self.after.insts[inst].opcode == self.samples.insts[sample].opcode
            && ours.iter().map(plain).eq(theirs.iter().map(plain))
    }

    fn spill_code(&mut self, inst: InstId, register: PhysReg, slot: SlotId) -> Result {
        let (file, target) = (self.file, self.environment.target);
        let object = self.after.frame.slots.get(slot).ok_or("names no slot")?;
        self.samples.reset(self.after.global);
        self.samples.features = self.after.features;
        for class in (0..file.classes.len() as u8).map(RegClass) {
            let info = file.class(class);
            // A fixed vector may share the slot of a scalable one, since `vscale` is at least 1.
            let fits = object.kind == SlotKind::Spill
                && object.size.fixed + object.size.scalable
                    >= info.spill_size.fixed + info.spill_size.scalable
                && object.size.scalable >= info.spill_size.scalable
                && object.align >= info.spill_align;
            if !fits || !file.registers_of(class).contains(&register) {
                continue;
            }
            let store = target.spill(&mut self.samples, Location(0), class, register, slot);
            let load = target.reload(&mut self.samples, Location(0), class, register, slot);
            let bytes = width(info);
            if self.matches_sample(inst, store) {
                self.actions.push(Action::Store { register, slot, bytes });
                return Ok(());
            } else if self.matches_sample(inst, load) {
                self.actions.push(Action::Load { register, slot, bytes });
                return Ok(());
            }
        }
        Err("is no spill or reload that fits its slot".into())
    }

    fn repeated_definition(&mut self, inst: InstId) -> Result {
        let unknown = "is nothing that an allocator may add";
        let (def, rest) = self.after.operands_of(inst).split_first().ok_or(unknown)?;
        let (value, register) = def.origin().zip(def.as_phys()).ok_or(unknown)?;
        let info = self.before.registers.get(value).ok_or(unknown)?;
        let original = self.before.insts.get(info.def).ok_or(unknown)?;
        let repeats = self.is_rematerializable(info.def)
            && def.is_def()
            && original.opcode == self.after.insts[inst].opcode
            && self.before.operands_of(info.def)[1..] == *rest;
        require(repeats, unknown)?;
        self.require_allowed(self.before.operands_of(info.def)[0], register)?;
        self.actions.push(Action::Define { part: self.values.parts[value], register });
        Ok(())
    }
}
