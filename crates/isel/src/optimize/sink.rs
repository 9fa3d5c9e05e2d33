//! Moves computations to their uses, with a copy for each block that has one.
//!
//! A backward sweep decides which values *travel*: comparisons and parts of addresses, which cost
//! nothing beside their users; what only a rarer block needs; and the steps of counters, which
//! can take over the old value's register once that is dead. A forward sweep then puts each in
//! front of its first use in every block.

use lanewright_mir::flow::{Analyses, Loops};
use lanewright_mir::opcode::*;
use lanewright_mir::{BlockId, Function, FunctionFlags, InstId, Operand, Type, VirtReg};
use lanewright_support::IdVec;

use super::{Costs, is_pure, may_move};
use crate::Context;

/// The share of its block's frequency below which a use draws a value with several operands.
const RARER: f32 = 0.7;
/// Frequencies that should be equal differ by less than this.
const ROUNDING: f32 = 1.01;
/// A value travels with at most this many levels of operands, which bounds copies and recursion.
const MOST_LEVELS: u8 = 6;

bitflags::bitflags! {
    /// The ways in which a value is used.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct Roles: u16 {
        const CONDITION = 1;
        /// Compared with zero by a comparison that travels.
        const TESTED = 1 << 1;
        const ADDRESS = 1 << 2;
        /// What an address adds a constant to, and what it adds an index to.
        const DISPLACED = 1 << 3;
        const INDEXED = 1 << 4;
        const INDEX = 1 << 5;
        const PHI = 1 << 6;
        const OTHER = 1 << 7;
        /// By something that nothing may be put in front of.
        const FIXED = 1 << 8;
        const SEVERAL_BLOCKS = 1 << 9;
    }
}

#[derive(Clone, Copy)]
struct Uses {
    roles: Roles,
    /// One of the blocks that use it.
    block: BlockId,
    /// The highest frequency of any use, and of any that is no part of an address.
    hottest: f32,
    hottest_other: f32,
    /// What is accessed through it.
    accessed: Type,
    levels: u8,
}

const UNUSED: Uses = Uses {
    roles: Roles::empty(),
    block: BlockId::NONE,
    hottest: 0.0,
    hottest_other: 0.0,
    accessed: Type::NONE,
    levels: 0,
};

impl Uses {
    fn join(&mut self, other: Self) {
        self.roles |= other.roles;
        if self.block.some().is_some_and(|block| block != other.block) {
            self.roles |= Roles::SEVERAL_BLOCKS;
        }
        self.block = other.block;
        self.hottest = self.hottest.max(other.hottest);
        let is_free = (Roles::ADDRESS | Roles::DISPLACED | Roles::INDEX | Roles::SEVERAL_BLOCKS)
            .contains(other.roles);
        self.hottest_other = self.hottest_other.max(if is_free { 0.0 } else { other.hottest });
        self.accessed = if other.accessed == Type::NONE { self.accessed } else { other.accessed };
        self.levels = self.levels.max(other.levels);
    }

    fn are_only(self, roles: Roles) -> bool {
        (roles | Roles::SEVERAL_BLOCKS).contains(self.roles)
    }
}

struct Survey<'a> {
    function: &'a Function,
    context: Context<'a>,
    costs: Costs,
    loops: &'a Loops,
    uses: IdVec<VirtReg, Uses>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    /// To the one block that uses it, so the instruction itself can go.
    Moves,
    Travels,
    /// The latest copy of a value that moves or travels, and its block.
    Copied(VirtReg, BlockId),
}

type Copies = IdVec<VirtReg, Fate>;

#[inline(never)]
pub fn sink(function: &mut Function, context: Context, analyses: &mut Analyses) {
    // After a `longjmp` a value must be what it was, though a loop may have changed its operands.
    if function.flags.contains(FunctionFlags::RETURNS_TWICE) {
        return;
    }
    let (costs, loops) = (context.target.costs(), analyses.loops(function));
    let mut copies = Survey { function, context, costs, loops, uses: IdVec::default() }.run();
    let mut placed = Vec::with_capacity(64);
    // The originals must stay as they are until the last copy is made.
    let mut inputs: Vec<(BlockId, bool, usize)> = Vec::new();
    for phi in function.layout.iter().flat_map(|&block| phis(function, block)) {
        let result = function.operands_of(phi)[0].virt();
        for at in function.insts[phi].operands.range().skip(1).step_by(2) {
            let input = function.operands[at].virt();
            if copies[input] != Fate::Stays {
                // What can take over its operand's register comes after that one's other readers.
                let steps = comes_from(function, function.definition(input).1[1], result);
                inputs.push((function.operands[at + 1].block(), steps, at));
            }
        }
    }
    inputs.sort_unstable();
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        let mut insts = std::mem::take(&mut function.block_mut(block).insts);
        let mut mover =
            Mover { function, context, copies: &mut copies, block, placed: &mut placed };
        for (index, &inst) in insts.iter().enumerate() {
            if index + 1 == insts.len() && !inputs.is_empty() {
                let own = inputs[inputs.partition_point(|it| it.0 < block)..].iter();
                own.take_while(|it| it.0 == block).for_each(|it| mover.bring(it.2));
            }
            mover.place(inst);
        }
        insts.clone_from(&placed);
        function.block_mut(block).insts = insts;
        placed.clear();
    }
}

fn phis(function: &Function, block: BlockId) -> impl Iterator<Item = InstId> {
    function.block(block).insts.iter().copied().take_while(|&it| function.insts[it].opcode == G_PHI)
}

/// Whether `operand` is `phi`, or a small phi that takes it.
fn comes_from(function: &Function, operand: Operand, phi: VirtReg) -> bool {
    operand.as_use().is_some_and(|value| match function.definition(value) {
        (G_PHI, inputs) => value == phi || inputs.len() <= 9 && inputs.contains(&phi.into()),
        _ => false,
    })
}

impl Survey<'_> {
    fn run(mut self) -> Copies {
        let function = self.function;
        let mut copies = Copies::default();
        copies.reset(function.registers.len(), Fate::Stays);
        self.uses.reset(function.registers.len(), UNUSED);
        for phi in function.layout.iter().flat_map(|&block| phis(function, block)) {
            for pair in function.operands_of(phi)[1..].chunks(2) {
                let uses = Uses { roles: Roles::PHI, ..self.one_in(pair[1].block()) };
                self.uses[pair[0].virt()].join(uses);
            }
        }
        for &block in function.layout.iter().rev() {
            let (here, mut flags_live) = (self.one_in(block), false);
            for &inst in function.block(block).insts.iter().rev() {
                let opcode = function.insts[inst].opcode;
                if opcode == G_PHI {
                    break;
                }
                flags_live |= self.context.machine.effects(opcode).contains(Effects::READS_FLAGS);
                let result =
                    is_pure(&function.insts[inst]).then(|| function.operands_of(inst)[0].virt());
                let own = result.map_or(UNUSED, |it| self.uses[it]);
                // What nothing reads travels to no block.
                if let Some(result) = result.filter(|_| own.block == BlockId::NONE) {
                    copies[result] = Fate::Moves;
                    continue;
                }
                let travels = result.is_some_and(|it| {
                    self.travels(it, own, block) && may_move(function, self.context, inst)
                });
                let mut site = here;
                if let Some(result) = result.filter(|_| travels) {
                    let is_shared = own.roles.contains(Roles::SEVERAL_BLOCKS);
                    copies[result] = if is_shared { Fate::Travels } else { Fate::Moves };
                    site = Uses {
                        roles: own.roles & Roles::SEVERAL_BLOCKS,
                        levels: own.levels + 1,
                        ..own
                    };
                } else if flags_live || !opcode.is_generic() {
                    site.roles = Roles::FIXED;
                }
                self.note_operands(inst, own, site);
            }
        }
        copies
    }

    fn one_in(&self, block: BlockId) -> Uses {
        Uses { block, hottest: self.loops.frequency(block), ..UNUSED }
    }

    /// `own` is how the result of `inst` is used, and `site` is where `inst` will be.
    fn note_operands(&mut self, id: InstId, own: Uses, site: Uses) {
        let (function, inst) = (self.function, &self.function.insts[id]);
        let operands = function.operands_of(id);
        let constant = |at: usize| function.constant_value(operands[at].virt());
        let is_address = own.are_only(Roles::ADDRESS | Roles::DISPLACED);
        for (at, operand) in operands.iter().enumerate() {
            let Some(value) = operand.as_use().filter(|&it| !function.registers[it].floats) else {
                continue;
            };
            let (role, accessed) = match (inst.opcode, at) {
                (G_LOAD | G_STORE, 1) => (Roles::ADDRESS, inst.memory.ty),
                (G_BRCOND, 0) | (G_SELECT, 1) => (Roles::CONDITION, Type::NONE),
                (G_ICMP, 2) if constant(3) == Some(0) => (Roles::TESTED, Type::NONE),
                (G_PTR_ADD, 1) if is_address && constant(2).is_some() => {
                    (Roles::DISPLACED, own.accessed)
                }
                (G_PTR_ADD, 1) if is_address => (Roles::INDEXED, own.accessed),
                (G_PTR_ADD, 2) if is_address => (Roles::INDEX, own.accessed),
                _ => (Roles::OTHER, Type::NONE),
            };
            self.uses[value].join(Uses { roles: site.roles | role, accessed, ..site });
        }
    }

    fn travels(&self, value: VirtReg, uses: Uses, home: BlockId) -> bool {
        let (function, costs) = (self.function, &self.costs);
        let (opcode, operands) = function.definition(value);
        let inputs = || {
            operands
                .iter()
                .filter_map(|it| it.as_use())
                .filter(|&it| !function.registers[it].floats)
        };
        let is_scalar = |it: VirtReg| {
            !function.type_of(it).is_vector() && self.context.legality.holds(function.type_of(it))
        };
        if uses.roles.contains(Roles::FIXED) || uses.levels >= MOST_LEVELS {
            return false;
        }
        let frequency = self.loops.frequency(home) * ROUNDING;
        let only_block = uses.block.some().filter(|_| !uses.roles.contains(Roles::SEVERAL_BLOCKS));
        let constant = operands.last().and_then(|it| function.constant_value(it.as_use()?));
        let is_free = match (opcode, constant) {
            (G_ICMP, _) => uses.are_only(Roles::CONDITION),
            (G_FCMP, _) => uses.are_only(Roles::CONDITION) && uses.hottest <= frequency,
            (G_AND, Some(_)) => uses.are_only(Roles::TESTED),
            (G_ADD | G_PTR_ADD, _)
                if uses.roles.contains(Roles::PHI)
                    && (constant.is_some() || opcode == G_PTR_ADD) =>
            {
                only_block == Some(home)
            }
            (G_PTR_ADD, Some(offset)) => {
                let takes_index = costs.index_and_offset && !uses.roles.intersects(Roles::OTHER);
                costs.offsets.contains(&offset) && (takes_index || uses.hottest_other <= frequency)
            }
            (G_PTR_ADD, None) => {
                let roles = if costs.index_and_offset {
                    Roles::ADDRESS | Roles::DISPLACED
                } else {
                    Roles::ADDRESS
                };
                uses.are_only(roles)
                    && uses.hottest <= frequency
                    && (costs.scales)(uses.accessed, 1)
            }
            (G_SHL, Some(count @ 1..=4)) => {
                uses.are_only(Roles::INDEX)
                    && uses.hottest <= frequency
                    && (costs.scales)(uses.accessed, 1 << count)
            }
            _ => false,
        } && is_scalar(value)
            && inputs().all(is_scalar);
        let Some(block) = only_block.filter(|&block| !is_free && block != home) else {
            return is_free;
        };
        let [from, to] = [home, block].map(|it| self.loops.blocks[it].head);
        let is_load = |it: VirtReg| function.definition(it).0 == G_LOAD;
        let bound = if inputs().count() > 1 || from != to { RARER } else { 1.0 };
        self.loops.is_inside(to, home)
            && uses.hottest <= frequency * bound
            && !(matches!(opcode, G_ZEXT | G_SEXT) && inputs().all(is_load))
    }
}

struct Mover<'a> {
    function: &'a mut Function,
    context: Context<'a>,
    copies: &'a mut Copies,
    block: BlockId,
    placed: &'a mut Vec<InstId>,
}

impl Mover<'_> {
    fn place(&mut self, id: InstId) {
        let inst = self.function.insts[id];
        if is_pure(&inst) && self.copies[self.function.operands_of(id)[0].virt()] != Fate::Stays {
            return;
        } else if inst.opcode != G_PHI {
            inst.operands.range().for_each(|at| self.bring(at));
        }
        self.placed.push(id);
    }

    /// Makes the operand at a position of the pool name this block's copy.
    #[inline(always)]
    fn bring(&mut self, at: usize) {
        let operand = self.function.operands[at];
        let Some(value) = operand.as_use() else { return };
        let copy = match self.copies[value] {
            Fate::Stays => return,
            Fate::Copied(copy, block) if block == self.block => copy,
            _ => self.copy(value),
        };
        self.function.operands[at] = operand.renamed(copy);
    }

    #[inline(never)]
    fn copy(&mut self, value: VirtReg) -> VirtReg {
        let (inst, copy) = match self.copies[value] {
            Fate::Moves => (self.function.registers[value].def, value),
            _ => self.function.recompute(value),
        };
        if matches!(self.copies[value], Fate::Travels) && self.context.debug {
            self.function.replacements.push((value, [copy; 2]));
        }
        self.function.insts[inst].operands.range().skip(1).for_each(|at| self.bring(at));
        self.placed.push(inst);
        self.copies[value] = Fate::Copied(copy, self.block);
        copy
    }
}
