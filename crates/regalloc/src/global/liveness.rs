//! Where each value is live, and the sites at which it is wanted in a register.
//!
//! A copy within a family of classes makes no new value: its *root* stands in for it. A value that
//! can be recomputed is live only up to the uses that read it in place.

use lanewright_mir::opcode::{COPY, IMPLICIT_DEF};
use lanewright_mir::{BlockId, Function, InstId, Machine, PhysReg, RegClass, UnitSet, VirtReg};
use lanewright_support::IdVec;
use smallvec::SmallVec;

use super::constraints::Request;
use super::flow::Flow;
use super::sequences::{Choices, Run};
use super::{Declined, Point, Result, STEP};
use crate::Environment;
use crate::classes::Classes;
use crate::live_sets::LiveSets;

/// The steps that finding live blocks may take: for each point, for the function, and for each use
/// once those are spent. They keep time and memory linear in the size of the function.
const STEPS_PER_POINT: usize = 16;
const FREE_STEPS: usize = 1 << 18;
const STEPS_PER_USE: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) start: Point,
    pub(super) end: Point,
    pub(super) value: VirtReg,
}

/// A register, or whichever one a value has.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Any,
    Register(PhysReg),
    Value(VirtReg),
}

/// What a site does with its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// An instruction names a register.
    Register,
    /// An instruction names a register or the slot.
    Operand,
    /// A move brings the value or takes it away.
    Move,
    /// A move takes it to the hinted register, which is then only read, so it may as well stay there.
    Loan,
}

/// Points at which having no register costs an instruction.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) start: Point,
    pub(super) end: Point,
    pub(super) frequency: f32,
    pub(super) need: Need,
    pub(super) hint: Target,
}

/// Where a value is when it is in no register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Home {
    Slot,
    /// In a slot of its own from birth on.
    Stored,
    Recomputed,
    Undefined,
}

impl Home {
    pub(super) fn is_memory(self) -> bool {
        matches!(self, Self::Slot | Self::Stored)
    }
}

pub(super) struct Value {
    pub(super) root: VirtReg,
    pub(super) class: RegClass,
    pub(super) home: Home,
    /// Whether it is fetched from its home for each use, because it is live in too many blocks.
    pub(super) is_local: bool,
    /// The position of its definition among all, in the order of the blocks.
    pub(super) rank: u32,
    /// The first point of its life, and the register that a pinned definition leaves it in.
    pub(super) birth: Point,
    pub(super) pin: PhysReg,
    /// For the result of a terminator, its block. The value is born in the first successor.
    pub(super) maker: BlockId,
    /// Ascending, once the scan is over.
    pub(super) segments: SmallVec<[Segment; 1]>,
    pub(super) sites: SmallVec<[Site; 2]>,
    /// During the scan, the end of the segment that is open, or zero.
    pub(super) open: Point,
}

impl Value {
    /// Whether anything reads it.
    pub(super) fn is_wanted(&self) -> bool {
        !self.segments.is_empty() || self.home == Home::Stored
    }
}

#[derive(Clone, Copy)]
pub(super) struct PhiInput {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) phi: VirtReg,
    pub(super) input: VirtReg,
}

#[derive(Default)]
pub(super) struct Liveness {
    pub(super) values: IdVec<VirtReg, Value>,
    /// Without the block's own phis.
    pub(super) live_in: IdVec<BlockId, Vec<VirtReg>>,
    /// Sorted by edge.
    pub(super) inputs: Vec<PhiInput>,
    /// The result, the operand and the frequency of each tie.
    pub(super) ties: Vec<(VirtReg, VirtReg, f32)>,
    /// The units that no interval may have at a point.
    pub(super) fixed: Vec<(Point, UnitSet)>,
    /// The points at which calls destroy registers, ascending.
    pub(super) calls: Vec<Point>,
    /// For operands in the function's pool: their register, or whose they get at which point.
    pub(super) operands: Vec<(u32, Target, Point)>,
    /// The values that must be moved somewhere for an instruction to read them.
    pub(super) deliveries: Vec<(Point, VirtReg, Target)>,
    pub(super) runs: Vec<Run>,
    /// What instructions write whatever the allocation.
    pub(super) written: UnitSet,
}

/// The backward scan that fills a [`Liveness`].
pub(super) struct Scan<'a> {
    pub(super) live: Liveness,
    pub(super) environment: &'a Environment<'a>,
    pub(super) classes: &'a Classes,
    /// `None` in the trial that finds out which sequences to choose.
    pub(super) sequences: Option<&'a Choices>,
    pub(super) frequency: f32,
    pub(super) uses: Vec<Request>,
    pub(super) defs: Vec<Request>,
}

/// The result and the source of a copy between virtual registers that may be anywhere.
pub(super) fn plain_copy(function: &Function, inst: InstId) -> Option<(VirtReg, VirtReg)> {
    match (function.insts[inst].opcode, function.operands_of(inst)) {
        (COPY, &[to, from]) if to.is_plain_def() && from.is_plain_use() => {
            Some((to.virt(), from.virt()))
        }
        _ => None,
    }
}

fn home_of(function: &Function, machine: &Machine, inst: InstId) -> Home {
    match function.insts[inst].opcode {
        IMPLICIT_DEF => Home::Undefined,
        _ if function.is_rematerializable(inst, machine) => Home::Recomputed,
        _ => Home::Slot,
    }
}

impl Liveness {
    pub(super) fn new(
        function: &mut Function,
        environment: &Environment,
        classes: &Classes,
        flow: &Flow,
        sequences: Option<&Choices>,
    ) -> Result<Self> {
        let mut live = Self::default();
        live.find_roots(function, environment.machine, classes, flow);
        let live_out = live.cross_blocks(function, flow)?;
        let (uses, defs) = (Vec::new(), Vec::new());
        let mut scan = Scan { live, environment, classes, sequences, frequency: 0.0, uses, defs };
        for &block in flow.order.iter().rev() {
            scan.block(function, flow, block, &live_out[block])?;
        }
        let mut live = scan.live;
        live.calls.reverse();
        live.values.values_mut().iter_mut().for_each(|value| value.segments.reverse());
        Ok(live)
    }

    pub(super) fn is_live(&self, value: VirtReg, point: Point) -> bool {
        let segments = &self.values[value].segments;
        let next = segments.get(segments.partition_point(|each| each.end <= point));
        next.is_some_and(|segment| segment.start <= point)
    }

    /// A copy of an undefined value is a value of its own, because all its uses must agree.
    fn find_roots(
        &mut self,
        function: &Function,
        machine: &Machine,
        classes: &Classes,
        flow: &Flow,
    ) {
        self.values.extend(function.registers.iter().map(|(root, info)| Value {
            root,
            class: info.class,
            home: Home::Slot,
            is_local: false,
            rank: 0,
            birth: 0,
            pin: PhysReg::NONE,
            maker: BlockId::NONE,
            segments: SmallVec::new(),
            sites: SmallVec::new(),
            open: 0,
        }));
        let (mut copies, mut rank) = (Vec::new(), 0);
        for &inst in flow.order.iter().flat_map(|&block| &function.block(block).insts) {
            copies.extend(plain_copy(function, inst));
            for def in function.operands_of(inst).iter().filter_map(|each| each.as_def()) {
                rank += 1;
                self.values[def].rank = rank;
            }
            if let Some(def) = function.operands_of(inst).first().and_then(|each| each.as_def()) {
                self.values[def].home = home_of(function, machine, inst);
            }
        }
        for &(to, from) in &copies {
            let source = &self.values[from];
            if source.home != Home::Undefined
                && classes.same_family(source.class, self.values[to].class)
            {
                self.values[to].root = source.root;
            }
        }
        // In an irreducible cycle, a copy may be numbered before the one that it reads.
        for &(to, _) in &copies {
            let mut root = self.values[to].root;
            while self.values[root].root != root {
                root = self.values[root].root;
            }
            self.values[to].root = root;
        }
    }

    /// Whether `inst` is a copy whose source stands in for its result.
    pub(super) fn is_alias(&self, function: &Function, inst: InstId) -> bool {
        plain_copy(function, inst).is_some_and(|(to, _)| self.values[to].root != to)
    }

    /// Whether `input` is made by the terminator that it leaves by, and so is in no block's reach.
    pub(super) fn is_born_on_edge(&self, input: &PhiInput) -> bool {
        self.values[input.input].maker == input.from
    }

    /// Finds what is live into each block, and returns what is live out of each.
    fn cross_blocks(
        &mut self,
        function: &Function,
        flow: &Flow,
    ) -> Result<IdVec<BlockId, Vec<VirtReg>>> {
        let mut births: IdVec<VirtReg, BlockId> = IdVec::default();
        births.reset(self.values.len(), BlockId::NONE);
        let mut uses = Vec::new();
        for &block in &flow.order {
            let info = &flow.blocks[block];
            for (index, &inst) in function.block(block).insts.iter().enumerate() {
                let operands = function.operands_of(inst);
                for def in operands.iter().filter_map(|each| each.as_def()) {
                    births[def] = block;
                    if index >= info.first_terminator {
                        let own = |&&to: &&BlockId| {
                            function.block(to).predecessors.len() == 1 && !flow.blocks[to].is_sealed
                        };
                        births[def] = *function
                            .block(block)
                            .successors
                            .first()
                            .filter(own)
                            .ok_or(Declined)?;
                        self.values[def].maker = block;
                    }
                }
                if index < info.phi_count {
                    for pair in operands[1..].chunks(2) {
                        let (input, from) = (self.values[pair[0].virt()].root, pair[1].block());
                        let input = PhiInput { from, to: block, phi: operands[0].virt(), input };
                        self.inputs.push(input);
                    }
                } else if !self.is_alias(function, inst) {
                    for operand in operands.iter().filter(|each| each.as_use().is_some()) {
                        let root = self.values[operand.virt()].root;
                        let is_read =
                            operand.is_plain_use() || self.values[root].home == Home::Slot;
                        if is_read && births[root] != block {
                            uses.push((self.values[root].rank, root, (block, false)));
                        }
                    }
                }
            }
        }
        self.inputs.sort_by_key(|input| (input.from, input.to));
        for each in self.inputs.iter().filter(|each| !self.is_born_on_edge(each)) {
            let value = &self.values[each.input];
            if value.home == Home::Slot {
                uses.push((value.rank, each.input, (each.from, true)));
            }
        }
        uses.sort_unstable_by_key(|each| each.0);
        let mut sets = LiveSets::new(function);
        let mut budget = FREE_STEPS + STEPS_PER_POINT * flow.point_count() as usize;
        for uses in uses.chunk_by(|a, b| a.1 == b.1) {
            let (value, places) = (uses[0].1, uses.iter().map(|each| each.2));
            let limit = budget + STEPS_PER_USE * uses.len();
            let steps = sets.add(function, value, births[value], places, limit);
            budget = budget.saturating_sub(steps.unwrap_or(limit));
            if steps.is_none() {
                let info = &mut self.values[value];
                info.home = if info.home == Home::Slot { Home::Stored } else { info.home };
                info.is_local = true;
            }
        }
        self.live_in = sets.live_in;
        Ok(sets.live_out)
    }
}

impl Scan<'_> {
    fn block(
        &mut self,
        function: &mut Function,
        flow: &Flow,
        id: BlockId,
        live_out: &[VirtReg],
    ) -> Result {
        let info = &flow.blocks[id];
        self.frequency = info.frequency;
        live_out.iter().for_each(|&value| self.read(value, info.end));
        // Terminators share their points, so only one of them may constrain registers.
        let (mut constrained, mut with_registers) = (0, 0);
        for index in info.first_terminator..function.block(id).insts.len() {
            let writes = self.instruction(function, function.block(id).insts[index], info.exit)?;
            let pins = self.uses.iter().chain(&self.defs).any(|each| each.pin != PhysReg::NONE);
            constrained += usize::from(writes || pins);
            with_registers += usize::from(writes || pins || !self.uses.is_empty());
        }
        if constrained > 0 && with_registers > 1 {
            return Err(Declined);
        }
        let mut point = info.exit;
        for index in (info.phi_count..info.first_terminator).rev() {
            point -= STEP;
            let inst = function.block(id).insts[index];
            if !self.live.is_alias(function, inst) {
                self.instruction(function, inst, point)?;
            }
        }
        for &phi in &function.block(id).insts[..info.phi_count] {
            let value = function.operands_of(phi)[0].virt();
            self.live.values[value].birth = info.start;
            self.close(value, info.start);
        }
        if let &[from] = &function.block(id).predecessors[..]
            && function.block(from).successors[0] == id
        {
            let terminators = &function.block(from).insts[flow.blocks[from].first_terminator..];
            let operands = terminators.iter().flat_map(|&inst| function.operands_of(inst));
            for value in operands.filter_map(|each| each.as_def()) {
                self.live.values[value].birth = info.start;
                self.close(value, info.start);
            }
        }
        if info.is_sealed {
            self.live.fixed.push((info.start, !UnitSet::EMPTY));
        }
        for index in 0..self.live.live_in[id].len() {
            self.close(self.live.live_in[id][index], info.start);
        }
        Ok(())
    }

    /// Makes `value` live at least up to `end`.
    pub(super) fn read(&mut self, value: VirtReg, end: Point) {
        let open = &mut self.live.values[value].open;
        *open = end.max(*open);
    }

    /// Starts the open segment of `value`, if it has one.
    pub(super) fn close(&mut self, value: VirtReg, start: Point) {
        let info = &mut self.live.values[value];
        match (std::mem::take(&mut info.open), info.segments.last_mut()) {
            (0, _) => {}
            (end, Some(next)) if next.start <= end => next.start = start,
            (end, _) => info.segments.push(Segment { start, end, value }),
        }
    }
}
