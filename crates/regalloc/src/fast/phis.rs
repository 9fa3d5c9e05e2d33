//! Phis, and the code on edges that they need.
//!
//! A phi arrives in a register if all edges into its block can take code and one is left. Its
//! operands then move in parallel on each edge, which is split if the moves would disturb another.
//!
//! Any other phi arrives in a slot, its *carrier*, which predecessors write before their
//! terminators. The phi's own slot serves if its old value is dead by then. Otherwise the carrier
//! is a second slot that nothing else reads, so no copy is lost and no order matters.
//!
//! In a block with one predecessor, a phi is a copy.

use lanewright_mir::{BlockFlags, BlockId, Function, PhysReg, UnitSet, VirtReg};
use lanewright_support::Span;

use super::{Allocator, NEVER, Result, Source, Step, Value};
use crate::moves::Move;

/// The most moves that are made on the way to all successors, to spare one edge a jump.
const SPECULATED_MOVES: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Phi {
    pub(super) value: VirtReg,
    block: BlockId,
    /// The register that it arrives in. Until its block is reached, one that is sure to be free.
    register: PhysReg,
    carrier: VirtReg,
}

impl Phi {
    pub(super) fn is_in_register(&self) -> bool {
        self.register != PhysReg::NONE
    }
}

/// An operand of a phi. In a predecessor's list, those of one edge are next to each other.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub(super) phi: u32,
    pub(super) operand: u32,
    pub(super) next: u32,
    /// Where the operand is at the end of the predecessor.
    register: PhysReg,
}

/// An edge that gets a block of its own.
#[derive(Clone, Copy)]
pub(super) struct Split {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) steps: Span,
}

impl Allocator {
    pub(super) fn collect_phis(&mut self, function: &Function) {
        self.phis.clear();
        self.inputs.clear();
        for &id in &self.order.blocks {
            let (block, count) = (function.block(id), self.blocks[id].phi_count as usize);
            if count == 0 || block.predecessors.len() == 1 {
                continue;
            }
            let edges_take_code = block.label.is_none()
                && !block.flags.contains(BlockFlags::LANDING_PAD)
                && block.predecessors.iter().all(|&from| self.blocks[from].names_successors);
            let mut taken = match (edges_take_code, self.blocks[id].in_loop) {
                (false, _) => !UnitSet::EMPTY,
                (true, false) => self.reserved | self.callee_saved,
                (true, true) => self.reserved,
            };
            let first = self.phis.len();
            for &inst in &block.insts[..count] {
                let (span, operands) = (function.insts[inst].operands, function.operands_of(inst));
                let value = operands[0].virt();
                let class = self.values[value].class;
                let mut uniform = true;
                for (pair, operand) in operands[1..].chunks(2).zip((span.start + 1..).step_by(2)) {
                    uniform &= self.classes.same_family(class, self.values[pair[0].virt()].class);
                    let head = &mut self.blocks[pair[1].block()].first_input;
                    let next = std::mem::replace(head, self.inputs.len() as u32);
                    let phi = self.phis.len() as u32;
                    self.inputs.push(Input { phi, operand, next, register: PhysReg::NONE });
                }
                let free = self.classes.first_outside(class, taken).filter(|_| uniform);
                let register = free.unwrap_or(PhysReg::NONE);
                taken |= self.classes.units(register);
                self.phis.push(Phi { value, block: id, register, carrier: VirtReg::NONE });
            }
            self.blocks[id].phis = Span::since(first, &self.phis);
        }
    }

    pub(super) fn choose_carriers(&mut self, function: &Function) {
        for index in 0..self.phis.len() {
            let phi = self.phis[index];
            let value = self.values[phi.value];
            if phi.is_in_register() || !value.is_used() {
                continue;
            }
            let (mut start, mut end, mut is_dead) = (value.start, value.start, true);
            for &from in &function.block(phi.block).predecessors {
                let exit = self.blocks[from].exit;
                (start, end) = (start.min(exit), end.max(exit));
                is_dead &= !(value.start..=value.end).contains(&exit);
            }
            let carrier = if is_dead {
                phi.value
            } else {
                self.values.push(Value::new(self.values.next_id(), value.class))
            };
            self.values[carrier].start = start;
            self.values[carrier].end = self.values[carrier].end.max(end);
            self.need_slot(carrier);
            self.phis[index].carrier = carrier;
        }
    }

    /// Decides which registers the current block's phis arrive in.
    pub(super) fn place_phis(&mut self) {
        let phis = self.block.phis.range();
        let mut taken = UnitSet::EMPTY;
        let mut all_placed = true;
        // Those whose operand is somewhere already choose first.
        for hinted in [true, false] {
            for index in phis.clone() {
                let Phi { value, register, .. } = self.phis[index];
                let info = self.values[value];
                let has_hint = info.hint != PhysReg::NONE;
                if register == PhysReg::NONE || !info.is_used() || has_hint != hinted {
                    continue;
                }
                let Ok(register) = self.pick(value, info.class, taken) else {
                    all_placed = false;
                    continue;
                };
                taken |= self.classes.units(register);
                self.bind(value, register);
            }
        }
        if !all_placed {
            self.vacate(self.occupied);
        }
        for index in phis.clone() {
            let Phi { value, register, .. } = self.phis[index];
            if register == PhysReg::NONE || !self.values[value].is_used() {
                continue;
            }
            let register = if all_placed { self.values[value].register } else { register };
            self.release(value);
            self.define(value, register);
            (self.phis[index].register, self.values[value].hint) = (register, register);
        }
        self.block.live_in = self.occupied;
        for index in phis {
            self.release_unless_wanted(self.phis[index].value);
        }
    }

    /// Defines the phis of the current block that do not arrive in registers.
    pub(super) fn define_phis(&mut self, function: &mut Function, id: BlockId) -> Result {
        self.location = function.insts[function.block(id).insts[0]].location;
        if function.block(id).predecessors.len() == 1 {
            for index in 0..self.block.phi_count as usize {
                let phi = function.block(id).insts[index];
                let result = function.operands_of(phi)[0].virt();
                self.copy(function, result, function.insts[phi].operands.start + 1)?;
            }
        }
        for index in self.block.phis.range() {
            let Phi { value, carrier, .. } = self.phis[index];
            if carrier != VirtReg::NONE && carrier != value {
                let register = self.pick(value, self.values[value].class, UnitSet::EMPTY)?;
                self.steps.push(Step::Reload(carrier, register, self.location));
                self.define(value, register);
                self.release_unless_wanted(value);
            }
        }
        Ok(())
    }

    /// Writes the carriers of the current block's successors.
    pub(super) fn store_phi_inputs(&mut self, function: &mut Function) -> Result {
        let mut link = self.block.first_input;
        while let Some(&input) = self.inputs.get(link as usize) {
            link = input.next;
            let phi = self.phis[input.phi as usize];
            if phi.is_in_register() {
                continue;
            }
            let value = self.consume(function, input.operand);
            if phi.carrier != VirtReg::NONE && self.values[value].source != Source::Undefined {
                let (source, class) = (self.values[value].class, self.values[phi.value].class);
                let from = self.in_register(function, value, UnitSet::EMPTY)?;
                let mut register = self.classes.view(class, from);
                if register == PhysReg::NONE {
                    register = self.pick(phi.carrier, class, UnitSet::EMPTY)?;
                    self.convert(function, (source, from), (class, register));
                }
                self.steps.push(Step::Store(phi.carrier, register));
            }
            self.release_unless_wanted(value);
        }
        Ok(())
    }

    /// Notes where the operands of phis in registers are as the current block ends.
    pub(super) fn locate_phi_inputs(&mut self, function: &Function) {
        let mut link = self.block.first_input;
        while let Some(&input) = self.inputs.get(link as usize) {
            let phi = self.phis[input.phi as usize];
            if phi.is_in_register() {
                let value = self.consume(function, input.operand);
                let register = self.values[value].register;
                self.inputs[link as usize].register = register;
                if self.values[phi.value].hint == PhysReg::NONE {
                    self.values[phi.value].hint = register;
                }
            }
            link = input.next;
        }
    }

    pub(super) fn resolve_edges(&mut self, function: &mut Function) {
        self.splits.clear();
        if self.inputs.is_empty() {
            return;
        }
        for position in 0..function.layout.len() {
            let from = function.layout[position];
            let mut link = self.blocks[from].first_input;
            while link != NEVER {
                link = self.resolve_edge(function, from, link);
            }
        }
    }

    /// Moves the inputs of one edge, which start at `link`, and returns the link after them.
    fn resolve_edge(&mut self, function: &mut Function, from: BlockId, mut link: u32) -> u32 {
        let to = self.phis[self.inputs[link as usize].phi as usize].block;
        let mut written = UnitSet::EMPTY;
        self.moves.clear();
        while let Some(&input) = self.inputs.get(link as usize) {
            let phi = self.phis[input.phi as usize];
            if phi.block != to {
                break;
            }
            link = input.next;
            let value = self.values[function.operands[input.operand as usize].virt()].root;
            let Value { class, source, .. } = self.values[value];
            if phi.is_in_register()
                && self.values[phi.value].is_used()
                && source != Source::Undefined
            {
                let register = self.classes.view(class, phi.register);
                if register != input.register {
                    written |= self.classes.units(register);
                    self.moves.push(Move { value, class, from: input.register, to: register });
                }
            }
        }
        let count = self.moves.len();
        if count == 0 {
            return link;
        }

        let state = self.blocks[from];
        let is_only_edge = function.block(from).successors.len() == 1;
        let disturbs_nothing = !written.meets(state.live_out)
            && count <= SPECULATED_MOVES
            && state.edge_moves.len == 0;
        let before_terminators = !state.exit_writes
            && !written.meets(state.exit_reads)
            && (is_only_edge || disturbs_nothing);
        let last = *function.block(from).insts.last().expect("a block has a terminator");
        self.location = function.insts[last].location;
        let first_step = self.steps.len();
        self.emit_moves(function, self.blocks[to].live_in | state.exit_reads);
        let steps = Span::since(first_step, &self.steps);
        if before_terminators {
            self.blocks[from].edge_moves = steps;
        } else {
            self.splits.push(Split { from, to, steps });
        }
        link
    }
}
