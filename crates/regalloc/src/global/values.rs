//! Numbers the values of a function, and finds the blocks that each is live in.
//!
//! Values are numbered in the order of their definitions, so nothing depends on the numbers of
//! virtual registers, which text does not keep. A copy within a family of classes makes no new
//! value: its source stands in for it.

use lanewright_mir::opcode::{COPY, IMPLICIT_DEF};
use lanewright_mir::{BlockId, Function, InstId, Machine, Operand, PhysReg, RegClass, VirtReg};
use lanewright_support::{Lists, define_id};

use super::flow::Flow;
use super::liveness::Liveness;
use super::{Declined, Point, Result, STEP};
use crate::classes::Classes;
use crate::live_sets::{LiveSets, Use};

/// The steps that finding live blocks may take: for each point, for the function, and for each use
/// once those are spent. They keep time and memory linear in the size of the function.
const STEPS_PER_POINT: usize = 16;
const FREE_STEPS: usize = 1 << 18;
const STEPS_PER_USE: usize = 16;

define_id! {
    pub struct ValueId;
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
    /// The register that its definition names.
    pub(super) register: VirtReg,
    pub(super) class: RegClass,
    pub(super) home: Home,
    /// Whether it is fetched from its home for each use, because it is live in too many blocks.
    pub(super) is_local: bool,
    /// The first point of its life, and the register that a pinned definition leaves it in.
    pub(super) birth: Point,
    pub(super) pin: PhysReg,
    block: BlockId,
    /// For the result of a terminator, its block. The value is born in the first successor.
    pub(super) maker: BlockId,
    /// During the scan: the end of the segment that is open, or zero, and where the one that was
    /// closed last is kept.
    pub(super) open: Point,
    pub(super) closed: u32,
}

impl Value {
    pub(super) fn has_segments(&self) -> bool {
        self.closed != u32::MAX
    }

    /// Whether anything reads it.
    pub(super) fn is_wanted(&self) -> bool {
        self.has_segments() || self.home == Home::Stored
    }
}

#[derive(Clone, Copy)]
pub(super) struct PhiInput {
    pub(super) from: BlockId,
    pub(super) to: BlockId,
    pub(super) phi: ValueId,
    pub(super) input: ValueId,
}

/// The result and the source of a copy between virtual registers that may be anywhere.
#[inline]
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
    /// Gives the uses that are outside the block of their value.
    pub(super) fn number_values(
        &mut self,
        function: &Function,
        machine: &Machine,
        classes: &Classes,
        flow: &Flow,
    ) -> Result<Vec<(ValueId, Use)>> {
        self.names.reset(function.registers.len(), ValueId::NONE);
        self.values.reserve((flow.point_count() / STEP) as usize);
        let mut uses = Vec::with_capacity((flow.point_count() / STEP) as usize);
        // In an irreducible cycle, a use may come before its definition.
        let mut early = Vec::new();
        for &block in &flow.order {
            let info = &flow.blocks[block];
            for (index, &inst) in function.block(block).insts.iter().enumerate() {
                if self.names_alias(function, classes, inst) {
                    continue;
                }
                for (position, &operand) in function.operands_of(inst).iter().enumerate() {
                    let Some(register) = operand.as_virt() else { continue };
                    if operand.is_def() {
                        let (block, maker) = match index < info.first_terminator {
                            true => (block, BlockId::NONE),
                            false => (own_successor(function, flow, block)?, block),
                        };
                        self.names[register] = self.values.push(Value {
                            register,
                            class: function.registers[register].class,
                            home: if position == 0 {
                                home_of(function, machine, inst)
                            } else {
                                Home::Slot
                            },
                            is_local: false,
                            birth: 0,
                            pin: PhysReg::NONE,
                            block,
                            maker,
                            open: 0,
                            closed: u32::MAX,
                        });
                    } else if index >= info.phi_count {
                        match self.names[register].some() {
                            Some(_) => uses.extend(self.distant_use(operand, block)),
                            None => early.push((operand, block)),
                        }
                    }
                }
            }
        }
        uses.extend(early.into_iter().filter_map(|(operand, at)| self.distant_use(operand, at)));
        self.find_phi_inputs(function, flow);
        let inputs = self.inputs.iter().filter(|each| {
            !self.is_born_on_edge(each) && self.values[each.input].home == Home::Slot
        });
        uses.extend(inputs.map(|each| (each.input, (each.from, true))));
        Ok(uses)
    }

    /// A copy of an undefined value is a value of its own, because all its uses must agree.
    fn names_alias(&mut self, function: &Function, classes: &Classes, inst: InstId) -> bool {
        let Some((to, from)) = plain_copy(function, inst) else { return false };
        let is_alias = self.values.get(self.names[from]).is_some_and(|source| {
            source.home != Home::Undefined
                && classes.same_family(source.class, function.registers[to].class)
        });
        if is_alias {
            self.names[to] = self.names[from];
        }
        is_alias
    }

    #[inline]
    fn distant_use(&self, operand: Operand, block: BlockId) -> Option<(ValueId, Use)> {
        let id = self.names[operand.virt()];
        let value = &self.values[id];
        (value.block != block && (operand.is_plain_use() || value.home == Home::Slot))
            .then_some((id, (block, false)))
    }

    fn find_phi_inputs(&mut self, function: &Function, flow: &Flow) {
        for &to in &flow.order {
            for &inst in &function.block(to).insts[..flow.blocks[to].phi_count] {
                let operands = function.operands_of(inst);
                let phi = self.names[operands[0].virt()];
                self.inputs.extend(operands[1..].chunks(2).map(|pair| PhiInput {
                    from: pair[1].block(),
                    to,
                    phi,
                    input: self.names[pair[0].virt()],
                }));
            }
        }
    }

    /// Whether `inst` is a copy whose source stands in for its result.
    #[inline]
    pub(super) fn is_alias(&self, function: &Function, inst: InstId) -> bool {
        plain_copy(function, inst).is_some_and(|(to, _)| self.values[self.names[to]].register != to)
    }

    /// Whether `input` is made by the terminator that it leaves by, and so is in no block's reach.
    pub(super) fn is_born_on_edge(&self, input: &PhiInput) -> bool {
        self.values[input.input].maker == input.from
    }

    /// Finds what is live into each block, and returns what is live out of each.
    pub(super) fn cross_blocks(
        &mut self,
        function: &Function,
        flow: &Flow,
        uses: &[(ValueId, Use)],
    ) -> Lists<BlockId, ValueId> {
        let uses = Lists::deal(self.values.len(), uses.iter().copied());
        let mut sets = LiveSets::new(function);
        let mut budget = FREE_STEPS + STEPS_PER_POINT * flow.point_count() as usize;
        for id in self.values.ids().filter(|&id| !uses[id].is_empty()) {
            let (value, places) = (&mut self.values[id], uses[id].iter().copied());
            let limit = budget + STEPS_PER_USE * places.len();
            let steps = sets.add(|block| flow.predecessors(block), id, value.block, places, limit);
            budget = budget.saturating_sub(steps.unwrap_or(limit));
            if steps.is_none() {
                value.home = if value.home == Home::Slot { Home::Stored } else { value.home };
                value.is_local = true;
            }
        }
        self.live_in = sets.live_in();
        sets.live_out()
    }
}

/// The block in which the results of the terminators of `block` are born.
fn own_successor(function: &Function, flow: &Flow, block: BlockId) -> Result<BlockId> {
    let is_own = |&to: &BlockId| flow.predecessors(to).len() == 1 && !flow.blocks[to].is_sealed;
    function.block(block).successors.first().copied().filter(is_own).ok_or(Declined)
}
