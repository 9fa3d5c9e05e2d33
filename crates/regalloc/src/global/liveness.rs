//! Where each value is live, and the sites at which it is wanted in a register.
//!
//! A value that can be recomputed is live only up to the uses that read it in place.

use lanewright_mir::{BlockId, Function, PhysReg, UnitSet, VirtReg};
use lanewright_support::{IdVec, Lists};

use super::constraints::Request;
use super::flow::Flow;
use super::sequences::{Choices, Run};
use super::values::{PhiInput, Value, ValueId};
use super::{Declined, Point, Result, STEP};
use crate::Environment;
use crate::classes::Classes;

#[derive(Clone, Copy)]
pub(super) struct Segment {
    pub(super) start: Point,
    pub(super) end: Point,
    pub(super) value: ValueId,
}

/// A register, or whichever one a value has.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Any,
    Register(PhysReg),
    Value(ValueId),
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

#[derive(Default)]
pub(super) struct Liveness {
    pub(super) values: IdVec<ValueId, Value>,
    pub(super) names: IdVec<VirtReg, ValueId>,
    /// Ascending.
    pub(super) segments: Lists<ValueId, Segment>,
    /// Mostly descending.
    pub(super) sites: Vec<(ValueId, Site)>,
    /// Without the block's own phis.
    pub(super) live_in: Lists<BlockId, ValueId>,
    pub(super) inputs: Vec<PhiInput>,
    /// The result, the operand and the frequency of each tie.
    pub(super) ties: Vec<(ValueId, ValueId, f32)>,
    /// The units that no interval may have at a point, ascending.
    pub(super) fixed: Vec<(Point, UnitSet)>,
    /// The points at which calls destroy registers, ascending.
    pub(super) calls: Vec<Point>,
    /// For operands in the function's pool: their register, or whose they get at which point.
    pub(super) operands: Vec<(u32, Target, Point)>,
    /// The values that must be moved somewhere for an instruction to read them.
    pub(super) deliveries: Vec<(Point, ValueId, Target)>,
    pub(super) runs: Vec<Run>,
    /// What instructions write whatever the allocation.
    pub(super) written: UnitSet,
}

/// The backward scan that fills a [`Liveness`].
pub(super) struct Scan<'a> {
    pub(super) live: Liveness,
    pub(super) environment: &'a Environment<'a>,
    pub(super) classes: &'a Classes,
    pub(super) reserved: UnitSet,
    /// `None` in the trial that finds out which sequences to choose.
    pub(super) sequences: Option<&'a Choices>,
    pub(super) frequency: f32,
    segments: Vec<Segment>,
    pub(super) uses: Vec<Request>,
    pub(super) defs: Vec<Request>,
}

impl Liveness {
    pub(super) fn new(
        function: &mut Function,
        environment: &Environment,
        classes: &Classes,
        flow: &Flow,
        sequences: Option<&Choices>,
    ) -> Result<Self> {
        let insts = (flow.point_count() / STEP) as usize;
        let mut live = Self {
            sites: Vec::with_capacity(2 * insts),
            inputs: Vec::with_capacity(insts / 4),
            ties: Vec::with_capacity(insts / 2),
            fixed: Vec::with_capacity(insts / 2),
            calls: Vec::with_capacity(insts / 4),
            operands: Vec::with_capacity(2 * insts),
            deliveries: Vec::with_capacity(insts / 2),
            ..Self::default()
        };
        let distant = live.number_values(function, environment.machine, classes, flow)?;
        let live_out = live.cross_blocks(function, flow, &distant);
        let count = live.values.len();
        let mut scan = Scan {
            live,
            environment,
            classes,
            reserved: classes.file.reserved | environment.reserved,
            sequences,
            frequency: 0.0,
            segments: Vec::with_capacity(2 * count),
            uses: Vec::with_capacity(8),
            defs: Vec::with_capacity(8),
        };
        for &block in flow.order.iter().rev() {
            scan.block(function, flow, block, &live_out[block])?;
        }
        let mut live = scan.live;
        live.calls.reverse();
        live.fixed.reverse();
        live.fixed.sort_by_key(|each| each.0);
        live.segments = Lists::deal(count, scan.segments.iter().rev().map(|it| (it.value, *it)));
        Ok(live)
    }

    pub(super) fn is_live(&self, value: ValueId, point: Point) -> bool {
        let segments = &self.segments[value];
        let next = segments.get(segments.partition_point(|each| each.end <= point));
        next.is_some_and(|segment| segment.start <= point)
    }
}

impl Scan<'_> {
    fn block(
        &mut self,
        function: &mut Function,
        flow: &Flow,
        id: BlockId,
        live_out: &[ValueId],
    ) -> Result {
        let info = &flow.blocks[id];
        self.frequency = info.frequency;
        live_out.iter().for_each(|&value| self.read(value, info.end));
        // Terminators share their points, so only one of them may constrain registers.
        let (mut constrained, mut with_registers) = (0, 0);
        for index in info.first_terminator..function.block(id).insts.len() {
            let (inst, known) = (function.block(id).insts[index], self.live.operands.len());
            if self.plain_instruction(function, inst, info.exit) {
                with_registers += usize::from(self.live.operands.len() > known);
                continue;
            }
            let writes = self.instruction(function, inst, info.exit)?;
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
            if !self.plain_instruction(function, inst, point) && !self.live.is_alias(function, inst)
            {
                self.instruction(function, inst, point)?;
            }
        }
        for &phi in &function.block(id).insts[..info.phi_count] {
            let value = self.live.names[function.operands_of(phi)[0].virt()];
            self.live.values[value].birth = info.start;
            self.close(value, info.start);
        }
        if let &[from] = &function.block(id).predecessors[..]
            && function.block(from).successors[0] == id
        {
            let terminators = &function.block(from).insts[flow.blocks[from].first_terminator..];
            let operands = terminators.iter().flat_map(|&inst| function.operands_of(inst));
            for register in operands.filter_map(|each| each.as_def()) {
                let value = self.live.names[register];
                self.live.values[value].birth = info.start;
                self.close(value, info.start);
            }
        }
        if info.is_sealed {
            self.live.fixed.push((info.start, !UnitSet::EMPTY));
        }
        for &value in &self.live.live_in[id] {
            close(&mut self.live.values[value], &mut self.segments, value, info.start);
        }
        Ok(())
    }

    /// Makes `value` live at least up to `end`.
    pub(super) fn read(&mut self, value: ValueId, end: Point) {
        let open = &mut self.live.values[value].open;
        *open = end.max(*open);
    }

    /// Starts the open segment of `value`, if it has one.
    #[inline]
    pub(super) fn close(&mut self, value: ValueId, start: Point) {
        close(&mut self.live.values[value], &mut self.segments, value, start);
    }
}

#[inline]
fn close(info: &mut Value, segments: &mut Vec<Segment>, value: ValueId, start: Point) {
    match (std::mem::take(&mut info.open), segments.get_mut(info.closed as usize)) {
        (0, _) => {}
        (end, Some(next)) if next.start <= end => next.start = start,
        (end, _) => {
            info.closed = segments.len() as u32;
            segments.push(Segment { start, end, value });
        }
    }
}
