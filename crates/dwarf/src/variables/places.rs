//! Which registers and spill slots hold which values, whatever allocator put them there.
//!
//! A data-flow analysis of the allocated function finds what holds on all paths into each block.
//! Later passes change the blocks but not what holds as they start, so the final instructions are
//! followed from there.

use lanewright_mir::opcode::{COPY, PHI};
use lanewright_mir::{
    BlockFlags, BlockId, Effects, Function, InstId, Machine, OperandKind, PhysReg, SlotId,
    SlotKind, UnitSet, VirtReg,
};
use lanewright_support::IdVec;

use super::terms::{root, value_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(PhysReg),
    Slot(SlotId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fact {
    pub value: VirtReg,
    pub place: Place,
    /// How many of the value's lowest bytes are there.
    pub bytes: u8,
}

pub(super) type NewFacts = smallvec::SmallVec<[Fact; 4]>;

/// What an instruction does that its final form no longer shows.
#[derive(Clone, Copy, Debug)]
enum Transfer {
    Move {
        from: Place,
        to: Place,
        bytes: u8,
    },
    /// With the value that it gets, if that is known.
    Overwrite(SlotId, Option<VirtReg>),
}

#[derive(Default)]
pub(super) struct Places {
    /// The values that are followed.
    is_followed: IdVec<VirtReg, bool>,
    /// For the edge from one block to another: a phi, and its value there.
    phis: Vec<(BlockId, BlockId, VirtReg, VirtReg)>,
    original_blocks: usize,
    transfers: IdVec<InstId, Option<Transfer>>,
    entries: IdVec<BlockId, Option<Vec<Fact>>>,
    /// Slots that something writes which cannot be followed.
    is_lost: IdVec<SlotId, bool>,
    pub facts: Vec<Fact>,
    /// The values whose facts have changed since someone last looked.
    pub changed: Vec<VirtReg>,
}

fn bytes_of(function: &Function, value: VirtReg) -> u8 {
    function.type_of(value).bits().map_or(u8::MAX, |bits| bits.div_ceil(8).min(255) as u8)
}

/// The most that a register holds as a member of any class.
fn width(machine: &Machine, register: PhysReg) -> u8 {
    let file = &machine.registers;
    let classes =
        file.classes.iter().filter(|class| class.registers.of(file.lists).contains(&register));
    classes
        .map(|class| class.spill_size.fixed().map_or(u8::MAX, |size| size as u8))
        .max()
        .unwrap_or(0)
}

impl Places {
    /// Notes the phis of a function that is about to be allocated, and follows the `wanted` values
    /// and all that flows into them.
    pub fn start(&mut self, function: &Function, wanted: Vec<VirtReg>) {
        self.is_followed.reset(function.registers.len(), false);
        self.original_blocks = function.block_count();
        self.phis.clear();
        let mut pending = wanted;
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut self.is_followed[value], true)
                && let (PHI, [_, pairs @ ..]) = function.definition(value)
            {
                pending.extend(pairs.iter().step_by(2).map(|input| root(function, input.virt())));
            }
        }
        for &to in &function.layout {
            let insts = function.block(to).insts.iter();
            for &phi in insts.take_while(|&&inst| function.insts[inst].opcode == PHI) {
                let [result, pairs @ ..] = function.operands_of(phi) else { continue };
                let pairs = pairs.chunks(2).filter(|_| self.is_followed[result.virt()]);
                self.phis
                    .extend(pairs.map(|it| {
                        (it[1].block(), to, result.virt(), root(function, it[0].virt()))
                    }));
            }
        }
        self.phis.sort_unstable();
    }

    fn transfer_of(function: &Function, machine: &Machine, inst: InstId) -> Option<Transfer> {
        let (opcode, operands) = (function.insts[inst].opcode, function.operands_of(inst));
        if let (COPY, [to, from]) = (opcode, operands)
            && let (Some(to), Some(from)) = (to.as_phys(), from.as_phys())
        {
            let bytes = width(machine, to).min(width(machine, from));
            return Some(Transfer::Move {
                from: Place::Register(from),
                to: Place::Register(to),
                bytes,
            });
        }
        let slot = operands.iter().find(|operand| operand.kind == OperandKind::Slot)?;
        let (id, info) = (slot.slot(), function.frame.slots[slot.slot()]);
        if info.kind != SlotKind::Spill || slot.as_spilled().is_some() {
            return slot.is_def().then_some(Transfer::Overwrite(id, None));
        }
        let accessed =
            function.insts[inst].memory.ty.bits().map(|bits| bits / 8).filter(|&it| it > 0);
        let bytes = accessed
            .or(info.size.fixed().map(|size| size as u32))
            .map_or(u8::MAX, |it| it.min(255) as u8);
        let register = operands.iter().find_map(|operand| operand.as_phys()).map(Place::Register);
        match (machine.effects(opcode).contains(Effects::STORES), register) {
            (true, Some(from)) => Some(Transfer::Move { from, to: Place::Slot(id), bytes }),
            (false, Some(to)) => Some(Transfer::Move { from: Place::Slot(id), to, bytes }),
            (_, None) => Some(Transfer::Overwrite(id, None)),
        }
    }

    /// For a function that has just been allocated.
    pub fn solve(&mut self, function: &Function, machine: &Machine) {
        self.transfers.reset(function.insts.len(), None);
        self.is_lost.reset(function.frame.slots.len(), false);
        for &inst in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
            self.transfers[inst] = Self::transfer_of(function, machine, inst);
        }
        // An operand that is folded into memory no longer says which value it is.
        for (value, _) in self.is_followed.iter().filter(|it| *it.1) {
            let inst = function.registers[value].def;
            if let Some(&Some(Transfer::Overwrite(slot, _))) = self.transfers.get(inst)
                && function.operands_of(inst).iter().filter(|it| it.is_def()).count() == 1
            {
                self.transfers[inst] = Some(Transfer::Overwrite(slot, Some(value)));
            }
        }
        self.entries.reset(function.block_count(), None);
        self.entries[function.layout[0]] = Some(Vec::new());
        let mut is_stale: IdVec<BlockId, bool> =
            self.entries.values().iter().map(Option::is_some).collect();
        // A block's entry only ever loses facts, so this ends.
        while is_stale.values().contains(&true) {
            for &block in &function.layout {
                if !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                self.enter(function, block);
                function
                    .block(block)
                    .insts
                    .iter()
                    .for_each(|&inst| self.apply(function, machine, inst));
                for &next in &function.block(block).successors {
                    let arriving = self.across_edge(function, block, next);
                    is_stale[next] |= meet(&mut self.entries[next], arriving, machine);
                }
            }
        }
    }

    fn across_edge(&self, function: &Function, from: BlockId, to: BlockId) -> Vec<Fact> {
        let is_split = from.index() >= self.original_blocks;
        let from = if is_split { function.block(from).predecessors[0] } else { from };
        let phis = &self.phis[self.phis.partition_point(|it| (it.0, it.1) < (from, to))..];
        let phis = &phis[..phis.partition_point(|it| (it.0, it.1) == (from, to))];
        let is_phi = |value| phis.binary_search_by_key(&value, |it| it.2).is_ok();
        let mut facts: Vec<Fact> =
            self.facts.iter().copied().filter(|it| !is_phi(it.value)).collect();
        for &(.., phi, input) in phis {
            let held = self.facts.iter().filter(|fact| fact.value == input);
            facts.extend(held.map(|&it| Fact {
                value: phi,
                bytes: it.bytes.min(bytes_of(function, phi)),
                ..it
            }));
        }
        facts
    }

    /// Gives up on the slots whose stores a later pass has joined with others.
    pub fn check_final(&mut self, function: &Function) {
        let mut is_kept = vec![false; function.insts.len()];
        let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
        insts.for_each(|inst| is_kept[inst.index()] = true);
        for (inst, transfer) in self.transfers.iter() {
            if let Some(
                Transfer::Move { to: Place::Slot(slot), .. } | Transfer::Overwrite(slot, _),
            ) = *transfer
            {
                self.is_lost[slot] |= !is_kept[inst.index()];
            }
        }
    }

    pub fn enter(&mut self, function: &Function, block: BlockId) {
        let is_pad = function.block(block).flags.contains(BlockFlags::LANDING_PAD);
        let known = self.entries.get(block).into_iter().flatten().flatten();
        self.changed.clear();
        self.facts.clear();
        self.facts.extend(known.filter(|fact| match fact.place {
            Place::Register(_) => !is_pad,
            Place::Slot(slot) => !self.is_lost[slot],
        }));
    }

    fn forget(&mut self, is_gone: impl Fn(&Fact) -> bool) {
        let changed = &mut self.changed;
        changed.extend(self.facts.extract_if(.., |fact| is_gone(fact)).map(|fact| fact.value));
    }

    /// Forgets what the instruction destroys in registers.
    fn destroy(&mut self, function: &Function, machine: &Machine, inst: InstId) {
        let (file, opcode) = (&machine.registers, function.insts[inst].opcode);
        let mut units =
            machine.info(opcode).map_or(UnitSet::EMPTY, |info| file.unit_set(info.writes));
        for operand in function.operands_of(inst) {
            match operand.as_phys() {
                Some(register) if operand.is_def() => units |= file.units(register),
                _ if operand.kind == OperandKind::Clobbers => {
                    units |= file.unit_set(operand.unit_set())
                }
                _ => {}
            }
        }
        // An epilogue may load a list of registers that no operand names.
        if self.transfers.get(inst).is_none()
            && machine.effects(opcode).contains(Effects::LOADS)
            && !function.operands_of(inst).iter().any(|it| it.is_def())
        {
            units = !UnitSet::EMPTY;
        }
        self.forget(
            |fact| matches!(fact.place, Place::Register(it) if file.units(it).meets(units)),
        );
    }

    pub fn apply(&mut self, function: &Function, machine: &Machine, inst: InstId) {
        let new = self.begin(function, machine, inst);
        self.end(new);
    }

    /// Forgets what an instruction destroys, and returns what holds anew at its [end](Self::end).
    pub fn begin(&mut self, function: &Function, machine: &Machine, inst: InstId) -> NewFacts {
        let transfer = self.transfers.get(inst).copied().flatten();
        let mut new = NewFacts::new();
        if let Some(Transfer::Move { from, to, bytes }) = transfer {
            let moved = self.facts.iter().filter(|fact| is_same(machine, fact.place, from));
            new.extend(moved.map(|&fact| Fact { place: to, bytes: fact.bytes.min(bytes), ..fact }));
        }
        if let Some(Transfer::Overwrite(slot, Some(value))) = transfer {
            new.push(Fact { value, place: Place::Slot(slot), bytes: bytes_of(function, value) });
        }
        if let Some(Transfer::Move { to: Place::Slot(slot), .. } | Transfer::Overwrite(slot, _)) =
            transfer
        {
            self.forget(|fact| fact.place == Place::Slot(slot));
            new.retain(|_| !self.is_lost[slot]);
        }
        self.destroy(function, machine, inst);
        for operand in function.operands_of(inst).iter().filter(|operand| operand.is_def()) {
            let (Some(register), Some(value)) = (operand.as_phys(), value_of(*operand)) else {
                continue;
            };
            let source = root(function, value);
            if self.is_followed.get(source) == Some(&true)
                && !new.iter().any(|fact| fact.value == source)
            {
                let bytes = bytes_of(function, value).min(bytes_of(function, source));
                new.push(Fact { value: source, place: Place::Register(register), bytes });
            }
        }
        new
    }

    pub fn end(&mut self, new: NewFacts) {
        self.changed.extend(new.iter().map(|fact| fact.value));
        self.facts.extend(new);
    }
}

/// Two registers are the same place if they start at the same unit.
fn is_same(machine: &Machine, one: Place, other: Place) -> bool {
    match (one, other) {
        (Place::Register(one), Place::Register(other)) => {
            let first = |register| machine.registers.units(register).iter().next();
            first(one) == first(other)
        }
        _ => one == other,
    }
}

/// Keeps of `known` what is also `arriving`, and says whether that is a change.
fn meet(known: &mut Option<Vec<Fact>>, mut arriving: Vec<Fact>, machine: &Machine) -> bool {
    let Some(known) = known else { return known.replace(arriving).is_none() };
    arriving.sort_unstable_by_key(|fact| fact.value);
    let mut is_changed = false;
    known.retain_mut(|fact| {
        let own = arriving[arriving.partition_point(|it| it.value < fact.value)..].iter();
        let mut own = own.take_while(|it| it.value == fact.value);
        let bytes = own.find(|it| is_same(machine, it.place, fact.place)).map_or(0, |it| it.bytes);
        is_changed |= bytes < fact.bytes;
        fact.bytes = fact.bytes.min(bytes);
        fact.bytes > 0
    });
    is_changed
}
