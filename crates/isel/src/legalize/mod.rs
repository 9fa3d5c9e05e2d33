//! The legalizer: rewrites generic instructions until the target can select every one.
//!
//! Each rewrite takes one small step and is written as a pure expression. It reaches an illegal
//! value's pieces through *artifacts* (extensions, truncations, merges and resizes), and its
//! output goes back on the work list. Only [`artifacts`] and [`masks`] know which registers stand
//! for an illegal value, and they resolve the artifacts to those, so none is left behind.
//!
//! The sweep is forward and a rewrite's output is handled before the next instruction, so the
//! pieces of every operand are known by the time that they are needed.

mod artifacts;
mod bitcast;
mod expand;
mod lanes;
mod libcall;
mod lower;
mod masked;
mod masks;
mod memory;
mod phis;
mod promote;
mod repeats;
mod rules;
mod scalable;
pub mod shuffle;
mod soften;
mod vector;
mod words;

pub(crate) use libcall::math_routine;
pub use masked::MaskedAccess;
pub use rules::{Action, Legality, Rules, TypeStep};

use lanewright_mir::opcode::*;
use lanewright_mir::{BlockId, Function, InstFlags, InstId, Note, Stage, Type, Unsupported};

use self::artifacts::Forms;
use self::repeats::Repeats;
use crate::builder::{Step, connect_blocks};
use crate::combine::fold;
use crate::{Builder, Context, Op, Result, Results};

/// The most rewrites that lead from one instruction of the input to one of the output. Types shrink
/// by halves, so only rules that undo each other come near it.
const MOST_REWRITES: u32 = 1000;

#[derive(Default)]
pub struct Legalizer {
    forms: Forms,
    repeats: Repeats,
    steps: Vec<Step>,
    /// What is still to be looked at in the current block, the next step last. Each comes with
    /// the number of rewrites that have led to it.
    pending: Vec<(Step, u32)>,
    layout: Vec<BlockId>,
    /// Blocks that were split, each with the block that now ends it.
    splits: Vec<(BlockId, BlockId)>,
}

impl Legalizer {
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, context: Context) -> Result<()> {
        let mut steps = std::mem::take(&mut self.steps);
        let outcome = self.legalize_function(&mut Builder::new(function, context, &mut steps));
        self.steps = steps;
        function.stage = Stage::Legal;
        outcome
    }

    fn legalize_function(&mut self, b: &mut Builder) -> Result<()> {
        self.forms.clear();
        self.splits.clear();
        self.layout.clear();
        phis::split_illegal_phis(b, &mut self.forms.renames)?;
        for position in 0..b.function.layout.len() {
            self.legalize_block(b, b.function.layout[position])?;
        }
        std::mem::swap(&mut self.layout, &mut b.function.layout);
        if !self.splits.is_empty() {
            phis::rename_predecessors(b.function, &self.splits);
            connect_blocks(b.function);
        }
        self.forms.finish(b);
        Ok(())
    }

    fn legalize_block(&mut self, b: &mut Builder, first: BlockId) -> Result<()> {
        let legality = b.context.legality;
        self.layout.push(first);
        let mut insts = std::mem::take(&mut b.function.block_mut(first).insts);
        let illegal = insts.iter().position(|&inst| {
            self.forms.renames.apply(b.function, inst);
            !legality.accepts(b.function, inst)
        });
        self.pending.clear();
        self.repeats.clear();
        let rest = insts.drain(illegal.unwrap_or(insts.len())..);
        self.pending.extend(rest.rev().map(|inst| (Step::Inst(inst), 0)));

        let (mut block, original) = (first, b.function.insts.next_id());
        while let Some((step, rewrites)) = self.pending.pop() {
            match step {
                Step::Block(next) => {
                    b.function.block_mut(block).insts = insts;
                    insts = std::mem::take(&mut b.function.block_mut(next).insts);
                    self.layout.push(next);
                    self.repeats.clear();
                    block = next;
                }
                Step::Inst(inst) => {
                    self.forms.renames.apply(b.function, inst);
                    if self.replace(b, inst, inst >= original)? {
                        if rewrites == MOST_REWRITES {
                            let operation = describe(&Op::read(b.function, inst));
                            return Err(Unsupported::new(format_args!(
                                "{operation}, whose rewriting is endless,"
                            )));
                        }
                        self.pending
                            .extend(b.steps.drain(..).rev().map(|step| (step, rewrites + 1)));
                    } else if inst >= original
                        && let Some(earlier) =
                            self.repeats.find(b.function, b.context.machine, inst)
                    {
                        let [again, first] = [inst, earlier].map(|each| {
                            b.function
                                .operands_of(each)
                                .iter()
                                .map_while(|operand| operand.as_def())
                        });
                        again
                            .zip(first)
                            .for_each(|(again, first)| self.forms.renames.insert(again, first));
                    } else {
                        insts.push(inst);
                    }
                }
            }
        }
        b.function.block_mut(block).insts = insts;
        if block != first {
            self.splits.push((first, block));
        }
        Ok(())
    }

    /// Says whether the builder's steps replace `inst`. What a rewrite made is folded even if it
    /// is legal, because pieces of constants only show up now.
    fn replace(&mut self, b: &mut Builder, inst: InstId, rewritten: bool) -> Result<bool> {
        let legal = b.context.legality.accepts(b.function, inst);
        let opcode = b.function.insts[inst].opcode;
        if legal && !(rewritten && (opcode.is_lanewise() || opcode.rearranges())) {
            return Ok(false);
        }
        let op = Op::read(b.function, inst);
        (b.location, b.flags) = (
            b.function.insts[inst].location,
            op.flags & (InstFlags::STRICT | InstFlags::SIGNALING),
        );
        let results = match fold(b, &op) {
            Some(results) => results,
            None if legal => return Ok(false),
            None => match self.forms.resolve(b, &op)? {
                true => return Ok(true),
                false => rewrite_and_note(b, &op, inst)?,
            },
        };
        if !results.is_empty() && results == op.outputs {
            return Ok(false);
        }
        self.forms.rename(&op, &results);
        Ok(true)
    }
}

/// One step for an instruction that is not legal and no artifact.
fn rewrite(b: &mut Builder, op: &Op) -> Result<Results> {
    if vector::may_raise_in_padding(b, op) {
        let results = vector::scalarize(b, op, "the rest of its register could raise an exception");
        return results.ok_or_else(|| Unsupported::new(describe(op)));
    }
    let action = b.context.legality.action(op.opcode, op.a, op.b);
    // A target sees only shuffles of one register into another like it, and masked accesses that
    // already fit its registers.
    let changes_length = op.opcode == G_SHUFFLE_VECTOR && op.a != op.b;
    if action == Some(Action::Custom)
        && !(changes_length || op.opcode.is_masked_access())
        && let Some(results) = b.context.target.legalize_custom(b, op)?
    {
        return Ok(results);
    }
    let held = |ty| ty == Type::NONE || b.context.legality.holds(ty);
    let results = match op.opcode {
        _ if op.opcode.is_masked_access() => masked::rewrite(b, op)?,
        _ if scalable::concerns(op) => scalable::rewrite(b, op)?,
        G_VSCALE => Some(scalable::vscale(b, op)?),
        G_LANE_BITS => bitcast::lane_bits(b, op)?,
        _ if changes_length => vector::rewrite(b, op)?,
        _ if op.memory.ty != Type::NONE => memory::rewrite(b, op)?,
        G_IMPLICIT_DEF | G_CONSTANT | G_FCONSTANT => Some(artifacts::float_constant(b, op)),
        G_BITCAST => bitcast::rewrite(b, op)?,
        _ if held(op.a) && held(op.b) => apply(b, op, action)?,
        _ if op.a.is_vector() || op.b.is_vector() => vector::rewrite(b, op)?,
        _ => rewrite_scalar_type(b, op)?,
    };
    results.ok_or_else(|| Unsupported::new(describe(op)))
}

#[cold]
fn describe(op: &Op) -> String {
    match op.b {
        Type::NONE => format!("{} on {}", op.opcode.shared_name(), op.a),
        _ => format!("{} on {} and {}", op.opcode.shared_name(), op.a, op.b),
    }
}

fn rewrite_and_note(b: &mut Builder, op: &Op, inst: InstId) -> Result<Results> {
    let first = b.function.insts.next_id();
    let results = rewrite(b, op)?;
    if let Some(notes) = &mut b.function.notes
        && (results.is_empty() || results != op.outputs)
    {
        notes.push((inst, Note::Rewritten(first..b.function.insts.next_id())));
    }
    Ok(results)
}

/// For an operation on register types.
fn apply(b: &mut Builder, op: &Op, action: Option<Action>) -> Result<Option<Results>> {
    let vector = op.a.is_vector() || op.b.is_vector();
    Ok(match action {
        Some(Action::Promote(narrow, wide)) => {
            promote::promote(b, op, narrow, wide).or_else(|| lower::lower(b, op))
        }
        Some(Action::Halve) => Some(vector::halve(b, op)),
        Some(Action::Libcall) if !vector => libcall::call(b, op)?,
        _ if op.opcode.rearranges() && vector => lanes::by_lanes(b, op),
        Some(Action::Lower | Action::Custom) if vector => {
            lower::lower(b, op).or_else(|| vector::scalarize(b, op, vector::NO_INSTRUCTION))
        }
        _ if vector => vector::scalarize(b, op, vector::NO_INSTRUCTION),
        _ => lower_or_call(b, op)?,
    })
}

/// For an operation on a scalar that no register holds.
fn rewrite_scalar_type(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    // Of an integer and a float, the integer takes its steps first.
    let is_next = |ty: Type| ty != Type::NONE && ty.is_int() && !b.context.legality.holds(ty);
    let ty = if b.context.legality.holds(op.a) || op.a.is_float() && is_next(op.b) {
        op.b
    } else {
        op.a
    };
    if let Some(result) = words::rewrite(b, op, ty) {
        return Ok(Some(smallvec::smallvec![result]));
    }
    let results = match b.context.legality.step(ty)? {
        TypeStep::Soften => soften::rewrite(b, op)?,
        TypeStep::Promote(wide) => promote::promote(b, op, ty, wide),
        _ => expand::expand(b, op),
    };
    if results.is_some() { Ok(results) } else { lower_or_call(b, op) }
}

fn lower_or_call(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    match lower::lower(b, op) {
        None => libcall::call(b, op),
        results => Ok(results),
    }
}
