//! The IR translator: one function of LLVM IR as generic machine IR.
//!
//! Blocks are visited in an order that puts definitions first, so an instruction that computes
//! nothing (a no-op cast, `extractvalue`) just names a register that exists. An aggregate is the
//! list of its scalars and vectors. Unreachable blocks are never translated.

mod aggregates;
mod assembly;
mod atomics;
mod calls;
mod constants;
mod control;
mod exceptions;
mod instructions;
mod intrinsics;
mod library;
mod lifetimes;
mod options;
mod protector;
mod resumption;
mod switch;
mod types;

pub use options::{FunctionOptions, Requests};

use lanewright_ir::{self as ir, LocalId, TypeId, Value, View};
use lanewright_mir::opcode::{G_TRAP, UNREACHABLE};
use lanewright_mir::{
    BlockId, Function, FunctionFlags, GlobalId, InstId, Location, SlotId, Type, VirtReg,
};
use lanewright_support::{IdVec, Span};
use rustc_hash::FxHashSet;

use self::assembly::BasePointer;
use crate::builder::{Step, connect_blocks};
use crate::call::{Entry, Parameter, ResultParts};
use crate::{Builder, Context, Result};

#[derive(Default)]
pub struct Translator {
    tables: Tables,
    steps: Vec<Step>,
}

/// The arrays of a [`Translation`].
#[derive(Default)]
struct Tables {
    /// The machine type of each scalar or vector IR type that was asked for.
    types: IdVec<TypeId, Type>,
    /// A local's register or, for an aggregate, where its registers start in `leaves`.
    locals: IdVec<LocalId, VirtReg>,
    leaves: Vec<VirtReg>,
    /// The floating value of each of the body's constants that was used.
    body_constants: Vec<VirtReg>,
    /// The same for the module's, with the function that the entry is from.
    module_constants: Vec<(GlobalId, VirtReg)>,
    /// Phis that wait for their operands: their block, their instructions' first id, their edges.
    phis: Vec<(BlockId, InstId, TypeId, Span)>,
    /// The same for the two phis that stand for a `landingpad`.
    pad_phis: Vec<(BlockId, InstId)>,
    /// The IR block that each machine block is part of.
    origins: IdVec<BlockId, ir::BlockId>,
    incoming: IdVec<ir::BlockId, Value>,
    /// By the number of a global, the forms of a target's intrinsic that was called.
    intrinsics: Vec<Vec<crate::intrinsics::Form>>,
    colours: lifetimes::Colours,
    /// The slot of each colour that has one by now.
    shared_slots: Vec<SlotId>,
    parameters: Vec<Parameter>,
    arguments: Vec<VirtReg>,
    base_pointer: BasePointer,
    /// See [`resumption`]. They are sought only once an attempt has met a call that returns twice.
    endangered: FxHashSet<LocalId>,
}

/// The translation of one function.
struct Translation<'a, 't> {
    b: Builder<'a>,
    ir: View<'t>,
    options: &'t FunctionOptions,
    tables: &'t mut Tables,
    block: ir::BlockId,
    entry: Entry,
    /// How the function's result is returned; `None` if through memory.
    returns: Option<ResultParts>,
    /// Whether its floats and vectors arrive and leave as integers.
    as_integers: bool,
    /// The address of the stack protector's copy of its guard.
    guard: Option<VirtReg>,
    /// Whether a call may return twice, once that has been asked.
    is_resumable: Option<bool>,
}

/// Whether the rest of an IR block is still to be translated.
#[derive(PartialEq, Eq)]
enum Flow {
    Continues,
    Ended,
}

impl Translator {
    /// The register that a scalar or a vector of the last function was translated to.
    pub fn register_of(&self, ir: View, local: LocalId) -> Option<VirtReg> {
        self.tables.locals[local]
            .some()
            .filter(|_| !ir.types().is_aggregate(ir.body.locals[local].ty))
    }

    /// Makes `function` the translation of the body in `ir`.
    #[inline(never)]
    pub fn run(
        &mut self,
        ir: View,
        options: &FunctionOptions,
        function: &mut Function,
        context: Context,
    ) -> Result<()> {
        self.tables.base_pointer = BasePointer::Untouched;
        self.tables.endangered.clear();
        loop {
            self.attempt(ir, options, function, context)?;
            let tables = &mut self.tables;
            let mut repeats =
                assembly::settle_base_pointer(&mut tables.base_pointer, function, context);
            if function.flags.contains(FunctionFlags::RETURNS_TWICE) && tables.endangered.is_empty()
            {
                tables.endangered = resumption::endangered_values(ir);
                repeats |= !tables.endangered.is_empty();
            }
            if !repeats {
                return Ok(());
            }
            // Their entries would pass for those of the second attempt.
            self.tables.module_constants.clear();
        }
    }

    fn attempt(
        &mut self,
        ir: View,
        options: &FunctionOptions,
        function: &mut Function,
        context: Context,
    ) -> Result<()> {
        function.reset(ir.body.function);
        options.apply(ir, function)?;
        let tables = &mut self.tables;
        tables.locals.reset(ir.body.locals.len(), VirtReg::NONE);
        tables.leaves.clear();
        tables.phis.clear();
        tables.pad_phis.clear();
        tables.body_constants.clear();
        if context.optimize || !tables.colours.is_empty() {
            tables.colours =
                if context.optimize { lifetimes::colours(ir) } else { Default::default() };
            tables.shared_slots = vec![SlotId::NONE; tables.colours.len()];
        }
        tables.body_constants.resize(ir.body.constants.len(), VirtReg::NONE);
        let b = Builder::new(function, context, &mut self.steps);
        let block = ir::BlockId::ENTRY;
        Translation {
            b,
            ir,
            options,
            tables,
            block,
            entry: Entry::default(),
            returns: None,
            as_integers: false,
            guard: None,
            is_resumable: None,
        }
        .run()
    }
}

/// The machine block that an IR block starts with.
fn start_of(block: ir::BlockId) -> BlockId {
    BlockId(block.0)
}

impl Translation<'_, '_> {
    fn run(mut self) -> Result<()> {
        let body = self.ir.body;
        for (id, block) in body.blocks.iter() {
            let start = self.b.function.add_block();
            self.b.function.block_mut(start).label = block.address_taken.then_some(id.0);
        }
        if let Some(personality) = self.ir.function().personality {
            self.choose_personality(personality)?;
        }
        let is_numbered = self.b.context.remarks || self.b.context.debug;
        for &block in body.order() {
            self.block = block;
            self.b.begin(start_of(block));
            if block == ir::BlockId::ENTRY && self.is_naked() {
                self.enter_naked()?;
            } else if block == ir::BlockId::ENTRY {
                self.formal_arguments()?;
                self.install_guard();
            }
            let insts = body.block_insts(block);
            for (position, inst) in insts.iter().enumerate() {
                let number = body.blocks[block].insts.start + position as u32;
                self.b.location = Location(if is_numbered { number + 1 } else { 0 });
                if self.instruction(inst, &insts[position + 1..])? == Flow::Ended {
                    break;
                }
                if !self.tables.endangered.is_empty() {
                    self.hide_operands(inst.result)?;
                }
            }
        }
        if body.order().len() < body.blocks.len() {
            self.keep_unreachable_labels();
        }
        self.fill_blocks();
        connect_blocks(self.b.function);
        self.complete_pad_phis();
        self.complete_phis()?;
        // Tail calls may have taken every way to a block that returns.
        if self.b.context.optimize {
            let mut layout = std::mem::take(&mut self.b.function.layout);
            layout.retain(|&id| {
                let block = self.b.function.block(id);
                id == start_of(ir::BlockId::ENTRY)
                    || !block.predecessors.is_empty()
                    || block.label.is_some()
                    || !block.successors.is_empty()
            });
            self.b.function.layout = layout;
        }
        Ok(())
    }

    /// A block that nothing branches to still needs an address if one is taken.
    fn keep_unreachable_labels(&mut self) {
        let body = self.ir.body;
        for (id, block) in body.blocks.iter() {
            if block.address_taken && !body.control_flow.is_reachable(id) {
                self.b.begin(start_of(id));
                self.b.emit(G_TRAP, &[]);
                self.b.emit(UNREACHABLE, &[]);
            }
        }
    }

    /// Moves the builder's steps into their blocks, which are laid out in that order.
    fn fill_blocks(&mut self) {
        let function = &mut *self.b.function;
        self.tables.origins.reset(function.block_count(), ir::BlockId::NONE);
        let mut origin = ir::BlockId::ENTRY;
        for steps in self.b.steps.chunk_by(|_, next| matches!(next, Step::Inst(_))) {
            let Step::Block(block) = steps[0] else { unreachable!("a block comes first") };
            if block.index() < self.ir.body.blocks.len() {
                origin = ir::BlockId(block.0);
            }
            self.tables.origins[block] = origin;
            function.layout.push(block);
            function.block_mut(block).insts.extend(steps[1..].iter().map(|step| step.inst()));
        }
        self.b.steps.clear();
    }

    /// The register of a scalar or a vector.
    #[inline(always)]
    fn value(&mut self, value: Value) -> Result<VirtReg> {
        match value.as_local() {
            Some(local) => Ok(self.tables.locals[local]),
            None => self.constant(value),
        }
    }

    fn values<const N: usize>(&mut self, values: &[Value]) -> Result<[VirtReg; N]> {
        let mut registers = [VirtReg::NONE; N];
        for (register, &value) in registers.iter_mut().zip(values) {
            *register = self.value(value)?;
        }
        Ok(registers)
    }
}
