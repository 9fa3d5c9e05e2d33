//! Instruction selection: one backward sweep that folds operands and drops dead code.
//!
//! Uses are met before definitions, so an instruction is selected only if something that was
//! selected still reads it. One that a pattern folded is simply never asked for. A floating value
//! that must be in a register is selected anew just before each instruction that reads it.

pub mod idioms;
mod notes;
mod patterns;
mod pins;
mod upper_bits;

pub use upper_bits::UpperBits;

use lanewright_mir::opcode::*;
use lanewright_mir::{
    Bank, BlockId, Function, FunctionFlags, Inst, InstFlags, InstId, MemAccess, RegClass, Role,
    SlotId, Stage, Unsupported, VirtReg,
};
use lanewright_support::IdVec;
use smallvec::SmallVec;

use crate::builder::{Operands, Step};
use crate::{Builder, Context, Result};

/// What the sweep knows about a virtual register.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// Where its definition is: see [`Selector::epoch`].
    epoch: u32,
    /// How many generic operands read it; two stands for any more.
    uses: u8,
    /// Whether a selected instruction reads it.
    needed: bool,
    feeds_phi: bool,
}

#[derive(Default)]
pub struct InstructionSelector {
    usage: IdVec<VirtReg, Usage>,
    epochs: IdVec<InstId, u32>,
    upper_bits: IdVec<VirtReg, u8>,
    steps: Vec<Step>,
    selected: Vec<InstId>,
}

/// What a target's patterns work with.
pub struct Selector<'a> {
    pub b: Builder<'a>,
    usage: &'a mut IdVec<VirtReg, Usage>,
    upper_bits: &'a IdVec<VirtReg, u8>,
    /// Of the instruction being selected. Epochs count up through the layout, at each block and
    /// after each instruction that a load may not pass.
    epoch: u32,
    block_epoch: u32,
    flags_live: bool,
    /// Whether the block is a loop of its own, before which a constant can be made once.
    pub repeats: bool,
    /// What the next instruction that touches memory accesses.
    memory: MemAccess,
    scratch: Option<SlotId>,
    /// Vectors of all zeros or all ones that the block shares: each one's definition, which goes
    /// before the earliest use, and what it was made from.
    shared: SmallVec<[(InstId, VirtReg); 4]>,
    /// Whether a value may have fewer registers open to it than its type has.
    confines: bool,
    author: notes::Author,
}

impl InstructionSelector {
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, context: Context) -> Result<()> {
        self.survey(function, context);
        match context.target.upper_bits().filter(|_| context.optimize) {
            Some(rule) => upper_bits::solve(function, rule, &mut self.upper_bits),
            None => self.upper_bits.clear(),
        }
        let b = Builder::new(function, context, &mut self.steps);
        let mut selector = Selector {
            b,
            usage: &mut self.usage,
            upper_bits: &self.upper_bits,
            epoch: 0,
            block_epoch: 0,
            flags_live: false,
            repeats: false,
            memory: MemAccess::NONE,
            scratch: None,
            shared: SmallVec::new(),
            confines: false,
            author: notes::Author::default(),
        };
        for position in (0..selector.b.function.layout.len()).rev() {
            let block = selector.b.function.layout[position];
            selector.select_block(block, &self.epochs, &mut self.selected)?;
        }
        if selector.confines {
            pins::copy_confined_values(function, context);
        }
        function.stage = Stage::Selected;
        Ok(())
    }

    /// Counts uses and numbers epochs, backwards, so that dead instructions use nothing.
    #[inline(never)]
    fn survey(&mut self, function: &mut Function, context: Context) {
        place_phi_constants(function, context);
        self.usage.reset(function.registers.len(), Usage::default());
        self.epochs.reset(function.insts.len(), 0);
        for &block in &function.layout {
            let phis = function
                .block(block)
                .insts
                .iter()
                .take_while(|&&id| function.insts[id].opcode == G_PHI);
            for operand in phis.flat_map(|&phi| function.operands_of(phi)) {
                let usage = Usage { uses: 2, feeds_phi: true, ..Usage::default() };
                operand.as_use().into_iter().for_each(|value| self.usage[value] = usage);
            }
        }
        let mut epoch = u32::MAX;
        for &block in function.layout.iter().rev() {
            epoch -= 1;
            for &id in function.block(block).insts.iter().rev() {
                let inst = &function.insts[id];
                let effects = context.machine.effects(inst.opcode);
                let is_barrier = effects.intersects(Effects::OBSERVABLE) || !inst.memory.is_plain();
                epoch -= u32::from(is_barrier);
                self.epochs[id] = epoch;
                let mut is_live = is_barrier
                    || effects.contains(Effects::WRITES_FLAGS)
                    || inst.flags.contains(InstFlags::STRICT);
                for &operand in inst.operands.of(&function.operands) {
                    let Some(register) = operand.as_virt() else {
                        is_live |= operand.is_def();
                        continue;
                    };
                    let usage = &mut self.usage[register];
                    if operand.is_def() {
                        usage.epoch = epoch;
                        is_live |= usage.uses > 0;
                    } else if is_live {
                        usage.uses = (usage.uses + 1).min(2);
                        // A phi on a back edge: the sweep gets to this use too late.
                        usage.needed |= usage.epoch != 0;
                    }
                }
            }
        }
    }
}

/// A phi reads its operands at the ends of other blocks, so that is where constants are put.
fn place_phi_constants(function: &mut Function, context: Context) {
    for position in 0..function.layout.len() {
        let block = function.layout[position];
        for index in 0..function.block(block).insts.len() {
            let phi = function.insts[function.block(block).insts[index]];
            if phi.opcode != G_PHI {
                break;
            }
            for at in phi.operands.range().skip(1).step_by(2) {
                let (value, from) =
                    (function.operands[at].virt(), function.operands[at + 1].block());
                if function.registers[value].floats {
                    let (inst, result) = function.recompute(value);
                    let end = function.first_terminator(from, context.machine);
                    function.block_mut(from).insts.insert(end, inst);
                    function.operands[at] = result.into();
                }
            }
        }
    }
}

impl Selector<'_> {
    /// The block's own list is the work list: what replaces its last instruction goes back on it.
    fn select_block(
        &mut self,
        block: BlockId,
        epochs: &IdVec<InstId, u32>,
        selected: &mut Vec<InstId>,
    ) -> Result<()> {
        let mut pending = std::mem::take(&mut self.b.function.block_mut(block).insts);
        (self.block_epoch, self.flags_live) = (epochs[pending[0]], false);
        self.repeats =
            self.b.context.optimize && self.b.function.block(block).successors.contains(&block);
        selected.clear();
        loop {
            if !self.shared.is_empty() {
                self.place_shared_constants(&mut pending);
            }
            let Some(mut id) = pending.pop() else { break };
            let inst = &self.b.function.insts[id];
            let (opcode, mut effects) = (inst.opcode, self.b.context.machine.effects(inst.opcode));
            if !effects.intersects(Effects::OBSERVABLE) && self.is_dead(inst, effects) {
                continue;
            }
            self.epoch = epochs.get(id).copied().unwrap_or(self.epoch);
            match opcode {
                G_PHI => self.b.function.insts[id].opcode = PHI,
                G_IMPLICIT_DEF => self.b.function.insts[id].opcode = IMPLICIT_DEF,
                G_FREEZE => self.select_freeze(id),
                G_PTRTOINT | G_INTTOPTR => self.b.function.insts[id].opcode = COPY,
                INLINEASM => self.confines = true,
                G_INVOKE => {
                    self.select_invoke(id)?;
                    pending.extend(self.b.steps.drain(..).map(Step::inst));
                    continue;
                }
                _ if opcode.is_generic() => {
                    (self.b.location, self.b.flags) =
                        (inst.location, inst.flags & InstFlags::STRICT);
                    self.memory = inst.memory;
                    if !self.b.context.target.select(self, id) {
                        return Err(self.refuse(id));
                    }
                    if self.b.function.notes.is_some() {
                        self.credit(0);
                    }
                    let made_here = Usage { epoch: self.epoch, ..Usage::default() };
                    self.usage.grow(self.b.function.registers.len(), made_here);
                    // One target instruction is the usual case, and is as alive as its original.
                    let single = match self.b.steps[..] {
                        [Step::Inst(only)] => self
                            .b
                            .context
                            .machine
                            .info(self.opcode(only))
                            .map(|info| (only, info.effects)),
                        _ => None,
                    };
                    let Some(single) = single else {
                        pending.extend(self.b.steps.drain(..).map(Step::inst));
                        continue;
                    };
                    (id, effects) = single;
                    self.b.steps.clear();
                }
                _ => {}
            }
            if effects.contains(Effects::OTHER_BANK) {
                id = self.b.context.target.refine(self, id);
                self.keep(id, &mut pending);
                self.narrow_classes(id);
            } else {
                self.keep(id, &mut pending);
            }
            self.flags_live = effects.contains(Effects::READS_FLAGS)
                || self.flags_live && !effects.contains(Effects::WRITES_FLAGS);
            selected.push(id);
        }
        pending.extend(selected.iter().rev());
        self.b.function.block_mut(block).insts = pending;
        Ok(())
    }

    /// An allocator lets the source of a plain copy stand in for its result. Rearranged lanes may
    /// thus be a narrower value, and a spill of that would change the rest. A tie makes the frozen
    /// value one of its own. So it must be, too, if the source may change before a call returns again.
    fn select_freeze(&mut self, id: InstId) {
        let source = self.operand(id, 1).virt();
        let (ty, maker) = (self.b.type_of(source), self.b.function.definition(source).0);
        let may_be_copy = maker.rearranges()
            || matches!(maker, G_PTRTOINT | G_INTTOPTR | COPY)
            || ty.is_scalable() && matches!(maker, G_TRUNC | G_ANYEXT);
        self.b.function.insts[id].opcode = COPY;
        let is_resumable = self.b.function.flags.contains(FunctionFlags::RETURNS_TWICE);
        if is_resumable || may_be_copy && (ty.is_vector() || ty.is_float()) {
            for operand in self.b.function.operands_mut(id) {
                *operand = operand.with_role(operand.role | Role::TIED);
            }
        }
    }

    /// Has the target select a plain call, and wraps that in a terminator.
    fn select_invoke(&mut self, id: InstId) -> Result<()> {
        let &[.., returned, pad] = self.b.function.operands_of(id) else {
            unreachable!("an invoke names two blocks")
        };
        let inst = &mut self.b.function.insts[id];
        (inst.opcode, inst.operands.len) = (G_CALL, inst.operands.len - 2);
        (self.b.location, self.b.flags) = (inst.location, InstFlags::empty());
        self.memory = MemAccess::NONE;
        if !self.b.context.target.select(self, id) {
            return Err(self.refuse(id));
        }
        let call = self.b.steps.pop().expect("a call is selected").inst();
        let mut operands = Operands::from_slice(self.b.function.operands_of(call));
        operands.extend([pad, self.opcode(call).into()]);
        self.b.emit(INVOKE, &operands);
        self.b.jump(returned.block());
        self.credit(0);
        self.usage.grow(self.b.function.registers.len(), Usage::default());
        Ok(())
    }

    /// For an instruction whose `effects` are not observable.
    #[inline(always)]
    fn is_dead(&self, inst: &Inst, effects: Effects) -> bool {
        let definitions = inst.operands.of(&self.b.function.operands).iter();
        let mut definitions = definitions.take_while(|operand| operand.is_def());
        !(definitions.any(|each| each.as_virt().is_none_or(|result| self.usage[result].needed))
            || !inst.memory.is_plain()
            || inst.flags.contains(InstFlags::STRICT)
            || self.flags_live && effects.contains(Effects::WRITES_FLAGS))
    }

    /// Notes what a selected instruction reads, and gives what it defines a class.
    #[inline(always)]
    fn keep(&mut self, id: InstId, pending: &mut Vec<InstId>) {
        let (function, context) = (&mut *self.b.function, &self.b.context);
        let inst = function.insts[id];
        let mut floats = false;
        for operand in inst.operands.of(&function.operands) {
            let Some(register) = operand.as_virt() else { continue };
            let info = &mut function.registers[register];
            if !operand.is_def() {
                floats |= info.floats;
                self.usage[register].needed = true;
            } else if info.class == RegClass::NONE {
                (info.class, info.bank) = context.legality.home(info.ty);
            }
        }
        if floats {
            self.materialize_operands(inst, pending);
        }
    }

    /// Confines each register of `id` to those that its row can encode.
    fn narrow_classes(&mut self, id: InstId) {
        let (function, context) = (&mut *self.b.function, &self.b.context);
        let (inst, file) = (function.insts[id], &context.machine.registers);
        let row = context
            .machine
            .info(inst.opcode)
            .map_or(&[][..], |info| context.machine.operands_of(info));
        for (operand, wanted) in inst.operands.of(&function.operands).iter().zip(row) {
            let Some(register) = operand.as_virt().filter(|_| wanted.class != RegClass::NONE)
            else {
                continue;
            };
            let info = &mut function.registers[register];
            if info.class == RegClass::NONE {
                (info.class, info.bank) = context.legality.home(info.ty);
            }
            let (own, allowed) = (file.class(info.class), file.class(wanted.class).units);
            if own.bank != Bank(0) && !allowed.covers(own.units) {
                let twin = file.classes.iter().position(|class| {
                    class.spill_size == own.spill_size && class.units == own.units & allowed
                });
                info.class =
                    RegClass(twin.expect("a class for each size and each reach of a row") as u8);
                self.confines = true;
            }
        }
    }

    /// Ends the sharing at a call, which would destroy them, and at the top of the block.
    fn place_shared_constants(&mut self, pending: &mut Vec<InstId>) {
        let next = pending.last().map(|&next| self.opcode(next));
        if next.is_none_or(|next| matches!(next, G_PHI | G_CALL | ARGUMENTS)) {
            pending.extend(self.shared.drain(..).map(|(constant, _)| constant));
        }
    }

    fn materialize_operands(&mut self, inst: Inst, pending: &mut Vec<InstId>) {
        for at in inst.operands.range() {
            let operand = self.b.function.operands[at];
            if let Some(value) = operand.as_use().filter(|&value| self.b.floats(value)) {
                let same = self
                    .shared
                    .iter()
                    .find(|shared| self.b.is_same(shared.1, value))
                    .map(|shared| shared.0);
                let is_trivial = self.b.type_of(value).is_vector()
                    && matches!(self.b.uniform_value(value), Some(0 | -1));
                let constant = same.unwrap_or_else(|| {
                    let (constant, _) = self.b.function.recompute(value);
                    self.b.function.insts[constant].location = inst.location;
                    self.usage.push(Usage { needed: true, ..Usage::default() });
                    if is_trivial {
                        self.shared.push((constant, value))
                    } else {
                        pending.push(constant)
                    }
                    constant
                });
                self.b.function.operands[at] = operand.renamed(self.operand(constant, 0).virt());
            }
        }
    }

    #[cold]
    fn refuse(&self, id: InstId) -> Unsupported {
        let function = &self.b.function;
        let registers = function.operands_of(id).iter().filter_map(|operand| operand.as_virt());
        let types: Vec<String> =
            registers.map(|register| function.type_of(register).to_string()).collect();
        Unsupported::new(format_args!(
            "{} on {}",
            function.insts[id].opcode.shared_name(),
            types.join(", ")
        ))
    }
}
