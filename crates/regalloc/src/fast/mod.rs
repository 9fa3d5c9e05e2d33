//! The fast allocator: one look ahead, one sweep down through the blocks, one to write them out.
//!
//! A value is stored once, right after its definition, and only if something reloads it. That
//! is decided after the sweep, so during it any value may be dropped from its register at any
//! time, and no edge has to reconcile what is in memory.
//!
//! Registers flow forward only: a block starts with what all its predecessors agree on, and the
//! head of a loop with nothing but its phis.

mod analysis;
mod constraints;
mod instruction;
mod output;
mod phis;
mod plain;
mod registers;

use lanewright_mir::opcode::{ARGUMENTS, COPY, IMPLICIT_DEF};
use lanewright_mir::{
    BlockFlags, BlockId, Function, InstId, Location, Machine, PhysReg, RegClass, SlotId, Stage,
    UnitSet, Unsupported, VirtReg,
};
use lanewright_support::{IdVec, Span};

use self::constraints::Request;
use self::phis::{Input, Phi, Split};
use crate::Environment;
use crate::classes::Classes;
use crate::moves::ParallelMove;
use crate::order::Order;
use crate::slots::SlotPool;

type Result<T = ()> = std::result::Result<T, Unsupported>;

/// A position or an index that does not exist. As a position it is later than all others.
const NEVER: u32 = u32::MAX;

/// How a value that is in no register gets into one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Slot,
    /// Its definition is repeated. The original is dropped.
    Recomputed,
    /// Any bits will do.
    Undefined,
}

#[derive(Clone, Copy)]
struct Value {
    /// The value that this one is a copy of and that stands in for it, or itself.
    root: VirtReg,
    /// The position of the next use in block order.
    next_use: u32,
    /// The operand of the latest use that the analysis has seen.
    last_operand: u32,
    /// The position from which the analysis has seen no use.
    idle_since: u32,
    /// The positions between which a slot must keep the value.
    start: u32,
    end: u32,
    slot: SlotId,
    /// The tied definition or the phi that would like to have this value's register.
    heir: VirtReg,
    hint: PhysReg,
    /// Where the value is now, in its own class.
    register: PhysReg,
    class: RegClass,
    source: Source,
    crosses_call: bool,
    stored: bool,
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// The positions of the phis, the first terminator and the outgoing edges.
    start: u32,
    exit: u32,
    end: u32,
    /// The start of the next loop, which no register outlasts.
    horizon: u32,
    in_loop: bool,
    /// Whether the terminators name every successor, so that an edge can be redirected.
    names_successors: bool,
    /// Whether the terminators write registers.
    exit_writes: bool,
    phi_count: u32,
    /// In `Allocator::phis`; empty if the block has only one predecessor.
    phis: Span,
    /// The head of the list of phi operands that come from this block.
    first_input: u32,
    /// In `Allocator::residents`: the registers that successors may start with.
    residents: Span,
    live_in: UnitSet,
    /// The units that the terminators read, and those that some edge needs.
    exit_reads: UnitSet,
    live_out: UnitSet,
    /// In `Allocator::steps`, in the order of execution.
    body: Span,
    edge_moves: Span,
    /// The definitions by terminators, which are stored in the first successor.
    edge_definitions: Span,
}

/// An instruction of the result, or one that waits for slots to be assigned.
#[derive(Clone, Copy)]
enum Step {
    Inst(InstId),
    /// Stores the value if it turns out to need a slot.
    Store(VirtReg, PhysReg),
    Reload(VirtReg, PhysReg, Location),
}

/// The fast allocator. It keeps its memory from one function to the next.
#[derive(Default)]
pub struct Allocator {
    /// Whether the greedy allocator leaves out its costliest way of splitting.
    pub skips_regions: bool,
    /// If present, the global allocators leave here what they did.
    pub trace: Option<crate::Trace>,
    pub(crate) classes: Classes,
    order: Order,
    values: IdVec<VirtReg, Value>,
    blocks: IdVec<BlockId, BlockState>,
    /// For each use in the function's operand pool, the position of the value's next use.
    next_uses: Vec<u32>,
    /// The first and last position of each loop around the block being analysed.
    open_loops: Vec<(u32, u32)>,
    phis: Vec<Phi>,
    inputs: Vec<Input>,
    splits: Vec<Split>,
    residents: Vec<(VirtReg, PhysReg)>,
    steps: Vec<Step>,
    edge_definitions: Vec<Step>,
    /// The values that need a slot. Each is numbered on arrival, so that the frame does not depend
    /// on how virtual registers are numbered.
    stored: Vec<(VirtReg, u32)>,
    slots: SlotPool,
    moves: ParallelMove,
    uses: Vec<Request>,
    defs: Vec<Request>,
    spare_insts: Vec<InstId>,
    spare_layout: Vec<BlockId>,

    /// The value in each of the `occupied` units.
    occupants: Vec<VirtReg>,
    occupied: UnitSet,
    reserved: UnitSet,
    withheld: UnitSet,
    callee_saved: UnitSet,
    written: UnitSet,
    /// Every unit that some call of the function destroys.
    call_clobbers: UnitSet,
    /// The values that cross a call and have not yet paid for a callee-saved register.
    crossings: u32,
    /// The units that the block's terminators so far read. All inserted code runs before them.
    held: UnitSet,
    block: BlockState,
    location: Location,
}

impl Allocator {
    /// Takes `function` from `Stage::Selected` to `Stage::Allocated`.
    ///
    /// After an error the function is in no stage, but the allocator can be used again.
    pub fn allocate(&mut self, function: &mut Function, environment: &Environment) -> Result {
        let machine = environment.machine;
        self.classes.describe(&machine.registers);
        self.occupants.resize(UnitSet::CAPACITY, VirtReg::NONE);
        self.reserved = machine.registers.reserved | environment.reserved;
        (self.callee_saved, self.withheld) = (environment.callee_saved, environment.withheld);
        (self.occupied, self.written) = (UnitSet::EMPTY, UnitSet::EMPTY);
        self.residents.clear();
        self.steps.clear();
        self.stored.clear();

        self.order.compute(function);
        self.analyse(function, machine);
        for rank in 0..self.order.blocks.len() {
            self.allocate_block(function, machine, self.order.blocks[rank])?;
        }
        self.resolve_edges(function);
        self.write_out(function, environment);
        function.written_units = self.written;
        function.stage = Stage::Allocated;
        Ok(())
    }

    #[inline(never)]
    fn allocate_block(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        id: BlockId,
    ) -> Result {
        self.block = self.blocks[id];
        self.held = UnitSet::EMPTY;
        self.edge_definitions.clear();
        let first_step = self.steps.len();
        let count = function.block(id).insts.len();
        let first_terminator = (self.block.exit - self.block.start - 1) as usize;
        let mut index = self.block.phi_count as usize;

        self.inherit_registers(function, id);
        if index > 0 {
            self.place_phis();
            // What a block is entered with must be claimed before any phi needs a register.
            if let Some(&inst) = function.block(id).insts.get(index)
                && function.insts[inst].opcode == ARGUMENTS
            {
                self.allocate_inst(function, machine, inst)?;
                index += 1;
            }
            self.define_phis(function, id)?;
        }
        for index in index..first_terminator {
            let inst = function.block(id).insts[index];
            self.location = function.insts[inst].location;
            let operands = function.operands_of(inst);
            let result = operands.first().and_then(|operand| operand.as_def());
            match (function.insts[inst].opcode, result) {
                (IMPLICIT_DEF, _) => {}
                (_, Some(result)) if self.values[result].source == Source::Recomputed => {}
                (COPY, Some(result)) if analysis::is_plain_copy(operands) => {
                    self.copy(function, result, function.insts[inst].operands.start + 1)?;
                }
                _ if self.allocate_plain(function, machine, inst)? => {}
                _ => self.allocate_inst(function, machine, inst)?,
            }
        }
        self.store_phi_inputs(function)?;
        for index in first_terminator..count {
            let inst = function.block(id).insts[index];
            if !self.allocate_plain(function, machine, inst)? {
                self.allocate_inst(function, machine, inst)?;
            }
        }
        self.leave_block(function, id, first_step)
    }

    fn inherit_registers(&mut self, function: &Function, id: BlockId) {
        self.vacate(self.occupied);
        let block = function.block(id);
        let rank = self.order.rank[id] as usize;
        let Some((&first, others)) = block.predecessors.split_first() else { return };
        if block.flags.contains(BlockFlags::LANDING_PAD)
            || self.order.loop_ends[rank] != BlockId::NONE
        {
            return;
        }
        for index in self.blocks[first].residents.range() {
            let (value, register) = self.residents[index];
            if self.is_wanted(value) {
                self.bind(value, register);
            }
        }
        for &other in others {
            if self.occupied.is_empty() {
                break;
            }
            let residents = self.blocks[other].residents.of(&self.residents).iter();
            let agreed =
                residents.filter(|(value, register)| self.values[*value].register == *register);
            let kept = agreed.fold(UnitSet::EMPTY, |kept, &(_, r)| kept | self.classes.units(r));
            self.vacate(!kept);
        }
    }

    fn leave_block(&mut self, function: &Function, id: BlockId, first_step: usize) -> Result {
        self.block.body = Span::since(first_step, &self.steps);
        if !self.edge_definitions.is_empty() {
            let successor = function.block(id).successors.first();
            if successor.is_none_or(|&next| function.block(next).predecessors.len() != 1) {
                return Err(Unsupported::new("a terminator with a result and no edge of its own"));
            }
            self.block.edge_definitions =
                Span::push(&mut self.steps, self.edge_definitions.drain(..));
        }
        (self.block.exit_reads, self.block.live_out) = (self.held, self.occupied);
        self.locate_phi_inputs(function);
        let first_resident = self.residents.len();
        while let Some(unit) = self.occupied.iter().next() {
            let value = self.occupants[usize::from(unit.0)];
            self.residents.push((value, self.values[value].register));
            self.release(value);
        }
        self.block.residents = Span::since(first_resident, &self.residents);
        self.blocks[id] = self.block;
        Ok(())
    }
}
