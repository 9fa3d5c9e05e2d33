//! Inserts the `vsetvli` instructions that put each instruction's setting in force.
//!
//! A forward data flow finds what is known of `vl` and `vtype` at the start of each block. An
//! instruction needs only some of that state, so an earlier `vsetvli` often serves it, or can be
//! changed to in a field that nothing has looked at. A loop that ends in the state that it starts
//! with gets that state before it is entered.

use lanewright_mir::opcode::INLINEASM;
use lanewright_mir::{BlockId, Effects, Function, InstId, Opcode, Operand};
use lanewright_support::IdVec;

use super::reasons;
use super::setting::{Kept, Length, Setting, VectorType};
use crate::{MACHINE, inst, reg};

/// The parts of its setting that an instruction depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Needs {
    Everything,
    /// The length and the ratio: it works on masks, or names the width of its elements itself.
    Lanes,
    /// SEW, to read the first element.
    Width,
    /// SEW and any length but zero, to write the first element.
    WidthAndLane,
}

fn needs(opcode: Opcode, wanted: Setting) -> Needs {
    use inst::*;
    match opcode {
        VMV_X_S | VFMV_F_S => Needs::Width,
        VMV_S_X | VFMV_S_F if wanted.length.is_nonzero() => Needs::WidthAndLane,
        _ if opcode.is_within(VLM_V, VLSEG8E64FF_V) || opcode.is_within(VMANDN_MM, VFIRST_M) => {
            Needs::Lanes
        }
        _ => Needs::Everything,
    }
}

/// What is known at some point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct State {
    /// The length that `vl` was set from, and the ratio that it was set under.
    pub lanes: Option<(Length, u32)>,
    pub vtype: Option<VectorType>,
}

impl From<Setting> for State {
    fn from(Setting { length, vtype }: Setting) -> Self {
        Self { lanes: Some((length, vtype.ratio)), vtype: Some(vtype) }
    }
}

impl State {
    fn meet(self, other: Self) -> Self {
        Self {
            lanes: self.lanes.filter(|_| self.lanes == other.lanes),
            vtype: self.vtype.filter(|_| self.vtype == other.vtype),
        }
    }

    fn serves(self, wanted: Setting, needs: Needs) -> bool {
        let has_lanes = self.lanes == State::from(wanted).lanes;
        let has_width = self.vtype.is_some_and(|own| own.element_bits == wanted.vtype.element_bits);
        self.vtype.map_or(Kept::NOTHING, |own| own.kept).covers(wanted.vtype.kept)
            && match needs {
                Needs::Everything => has_lanes && has_width,
                Needs::Lanes => has_lanes,
                Needs::Width => has_width,
                Needs::WidthAndLane => {
                    has_width && self.lanes.is_some_and(|own| own.0.is_nonzero())
                }
            }
    }

    /// A setting that serves as `wanted` does, with the present length if that is possible.
    fn nearest(self, wanted: Setting, needs: Needs) -> Setting {
        match (self.lanes, needs) {
            (Some((length, ratio)), Needs::Width | Needs::WidthAndLane)
                if wanted.vtype.element_bits <= 8 * ratio
                    && (needs == Needs::Width || length.is_nonzero()) =>
            {
                Setting { length, vtype: VectorType { ratio, ..wanted.vtype } }
            }
            _ => wanted,
        }
    }
}

/// A `vsetvli` that a block needs or already has.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub position: usize,
    pub setting: Setting,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Both,
    TypeOnly,
    /// The program's own, which computes a length.
    Present,
}

#[derive(Default)]
pub(super) struct Flow {
    /// `None` until a path from the entry is found.
    pub entries: IdVec<BlockId, Option<State>>,
    pub exits: IdVec<BlockId, State>,
    /// What a block sets at its end for the loop that follows.
    hoisted: IdVec<BlockId, Option<Setting>>,
    /// Those of the block that was walked last.
    pub changes: Vec<Change>,
}

pub(super) fn insert_settings(function: &mut Function) {
    let mut flow = Flow::default();
    flow.hoisted.reset(function.block_count(), None);
    flow.solve(function);
    if flow.hoist(function) {
        flow.solve(function);
    }
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        flow.walk(function, block);
        let found = function.notes.is_some().then(|| reasons::find(function, &flow, block));
        rewrite(function, block, &flow.changes);
        if let Some(found) = found {
            reasons::attach(function, block, found);
        }
    }
}

pub(super) fn forgets_state(opcode: Opcode) -> bool {
    opcode == INLINEASM || MACHINE.effects(opcode).contains(Effects::CALL)
}

pub(super) fn shortens_length(opcode: Opcode) -> bool {
    opcode.is_within(inst::VLE8FF_V, inst::VLSEG8E64FF_V)
}

impl Flow {
    /// A block's entry only ever loses knowledge, so this ends.
    fn solve(&mut self, function: &Function) {
        self.entries.reset(function.block_count(), None);
        self.exits.reset(function.block_count(), State::default());
        self.entries[function.layout[0]] = Some(State::default());
        let mut is_stale = vec![false; function.block_count()];
        is_stale[function.layout[0].index()] = true;
        while is_stale.contains(&true) {
            for &block in &function.layout {
                if !std::mem::take(&mut is_stale[block.index()]) {
                    continue;
                }
                let exit = self.walk(function, block);
                self.exits[block] = exit;
                for &next in &function.block(block).successors {
                    let entry = Some(self.entries[next].map_or(exit, |known| known.meet(exit)));
                    is_stale[next.index()] |=
                        std::mem::replace(&mut self.entries[next], entry) != entry;
                }
            }
        }
    }

    /// Finds the changes that `block` needs, and returns the state at its end.
    fn walk(&mut self, function: &Function, block: BlockId) -> State {
        self.changes.clear();
        let mut state = self.entries[block].unwrap_or_default();
        // Whether the last change is still in force, and whether its SEW has been relied on.
        let (mut is_open, mut width_is_used) = (false, false);
        for (position, &id) in function.block(block).insts.iter().enumerate() {
            let opcode = function.insts[id].opcode;
            if let (inst::VSETVLI, &[result, _, vtype]) = (opcode, function.operands_of(id))
                && let Some(result) = result.as_virt()
            {
                let setting =
                    Setting { length: Length::In(result), vtype: VectorType::decode(vtype) };
                self.changes.push(Change { position, setting, kind: Kind::Present });
                (state, is_open, width_is_used) = (setting.into(), true, false);
            } else if forgets_state(opcode) || matches!(opcode, inst::VSETVLI | inst::VSETIVLI) {
                (state, is_open) = (State::default(), false);
            } else if let Some(wanted) = Setting::read(function, id) {
                let needs = needs(opcode, wanted);
                if !state.serves(wanted, needs) {
                    let mut setting = state.nearest(wanted, needs);
                    let keeps_lanes = state.lanes == State::from(setting).lanes;
                    let width = setting.vtype.element_bits;
                    match self.changes.last_mut().filter(|_| is_open && keeps_lanes) {
                        Some(last)
                            if !width_is_used || last.setting.vtype.element_bits == width =>
                        {
                            setting.vtype.kept = setting.vtype.kept.with(last.setting.vtype.kept);
                            last.setting = setting;
                        }
                        _ => {
                            let kind = if keeps_lanes { Kind::TypeOnly } else { Kind::Both };
                            self.changes.push(Change { position, setting, kind });
                            (is_open, width_is_used) = (true, false);
                        }
                    }
                    state = setting.into();
                }
                width_is_used |= needs != Needs::Lanes;
                if shortens_length(opcode) {
                    (state.lanes, is_open) = (None, false);
                }
            }
        }
        if let Some(setting) = self.hoisted[block].filter(|&setting| state != setting.into()) {
            let position = function.first_terminator(block, &MACHINE);
            self.changes.push(Change { position, setting, kind: Kind::Both });
            state = setting.into();
        }
        state
    }

    /// Chooses the settings to make before loops, and says whether there are any.
    fn hoist(&mut self, function: &Function) -> bool {
        let (mut is_behind, mut any) = (vec![false; function.block_count()], false);
        for &header in &function.layout {
            let predecessors = function.block(header).predecessors.iter().copied();
            let (before, latches): (Vec<_>, Vec<_>) =
                predecessors.partition(|block| is_behind[block.index()]);
            is_behind[header.index()] = true;
            if let (&[preheader], [_, ..]) = (&before[..], &latches[..])
                && let Some(setting) = self.invariant(function, header, &latches)
                && self.hoisted[preheader].is_none()
            {
                (self.hoisted[preheader], any) = (Some(setting), true);
            }
        }
        any
    }

    /// The setting that all `latches` leave, if it serves the first instruction of `header` and
    /// the state on entry does not.
    fn invariant(
        &self,
        function: &Function,
        header: BlockId,
        latches: &[BlockId],
    ) -> Option<Setting> {
        let insts = &function.block(header).insts;
        let mut quiet = insts.iter().take_while(|&&id| {
            let opcode = function.insts[id].opcode;
            !forgets_state(opcode) && opcode != inst::VSETVLI
        });
        let (wanted, needs) = quiet.find_map(|&id| {
            let wanted = Setting::read(function, id)?;
            Some((wanted, needs(function.insts[id].opcode, wanted)))
        })?;
        let exit = latches.iter().map(|&latch| self.exits[latch]).reduce(State::meet)?;
        let setting = Setting { length: exit.lanes?.0, vtype: exit.vtype? };
        // A length that the header reads and does not define is there in every predecessor.
        let is_available = match setting.length {
            Length::In(register) => {
                wanted.length == setting.length
                    && !insts.contains(&function.registers[register].def)
            }
            _ => true,
        };
        (is_available && exit.serves(wanted, needs) && !self.entries[header]?.serves(wanted, needs))
            .then_some(setting)
    }
}

fn rewrite(function: &mut Function, block: BlockId, mut changes: &[Change]) {
    let old = std::mem::take(&mut function.block_mut(block).insts);
    let mut insts = Vec::with_capacity(old.len() + changes.len());
    for (position, id) in old.into_iter().enumerate() {
        while let Some(change) = changes.first().filter(|change| change.position == position) {
            make(function, *change, id, &mut insts);
            changes = &changes[1..];
        }
        if Setting::read(function, id).is_some() {
            Setting::put_in_force(function, id);
        }
        insts.push(id);
    }
    function.block_mut(block).insts = insts;
}

/// Appends what makes `change` just before `next`.
fn make(function: &mut Function, change: Change, next: InstId, out: &mut Vec<InstId>) {
    let (vtype, location) = (change.setting.vtype.encode(), function.insts[next].location);
    if change.kind == Kind::Present {
        function.operands_mut(next)[2] = vtype;
        return;
    }
    let mut add = |opcode, operands: &[Operand]| {
        out.push(function.add_target_inst(&MACHINE, opcode, location, operands));
    };
    let [zero, scratch] = [reg::ZERO, reg::T6].map(Operand::phys);
    match change.setting.length {
        _ if change.kind == Kind::TypeOnly => add(inst::VSETVLI, &[zero, zero, vtype]),
        Length::Whole => add(inst::VSETVLI, &[scratch, zero, vtype]),
        Length::In(length) => add(inst::VSETVLI, &[zero, length.into(), vtype]),
        Length::Count(count @ ..32) => add(inst::VSETIVLI, &[zero, Operand::imm(count), vtype]),
        Length::Count(count) => {
            add(inst::LI, &[scratch, Operand::imm(count)]);
            add(inst::VSETVLI, &[zero, scratch, vtype]);
        }
    }
}
