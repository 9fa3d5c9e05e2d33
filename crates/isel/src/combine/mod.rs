//! The combiner: one forward sweep that replaces generic instructions by cheaper ones.
//!
//! A replaced instruction is dropped at once. What it alone used is left for the selector, which
//! drops dead code anyway.

mod divide;
mod float;
mod fold;
mod known;
mod rules;
mod scalar;
mod segments;
mod vector;

pub(crate) use fold::fold;

use lanewright_mir::opcode::*;
use lanewright_mir::{Function, Inst, InstFlags, InstId, VirtReg};

use crate::builder::Step;
use crate::renames::Renames;
use crate::{Builder, Context, Op};

#[derive(Default)]
pub struct Combiner {
    renames: Renames,
    steps: Vec<Step>,
    spare: Vec<InstId>,
    /// The vectors loaded since the block began or memory may last have changed.
    fresh_loads: Vec<VirtReg>,
    fields: segments::Fields,
    /// Whether the last sweep may find anything.
    has_extensions: bool,
}

/// Taking extensions apart would hide the idioms that they feed, so it has a sweep of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sweep {
    /// All that `-O0` does: a division costs so much that removing one always pays.
    Divisions,
    Idioms,
    Extensions,
}

impl Combiner {
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, context: Context) {
        if !context.optimize && !function.insts.values().iter().any(|it| divides(it.opcode)) {
            return;
        }
        let mut steps = std::mem::take(&mut self.steps);
        let mut b = Builder::new(function, context, &mut steps);
        self.has_extensions = false;
        self.sweep(&mut b, if context.optimize { Sweep::Idioms } else { Sweep::Divisions });
        if self.has_extensions {
            self.sweep(&mut b, Sweep::Extensions);
        }
        self.steps = steps;
    }

    fn sweep(&mut self, b: &mut Builder, sweep: Sweep) {
        for position in 0..b.function.layout.len() {
            let block = b.function.layout[position];
            let mut insts = std::mem::take(&mut b.function.block_mut(block).insts);
            // `spare` is only filled from the first replacement on.
            let mut changed = false;
            for (index, &inst) in insts.iter().enumerate() {
                self.renames.apply(b.function, inst);
                let opcode = b.function.insts[inst].opcode;
                let is_wanted = sweep != Sweep::Divisions || divides(opcode);
                if is_wanted && self.combine(b, inst, sweep) {
                    if !std::mem::replace(&mut changed, true) {
                        self.spare.clear();
                        self.spare.extend_from_slice(&insts[..index]);
                    }
                    self.spare.extend(b.steps.drain(..).map(Step::inst));
                } else if changed {
                    self.spare.push(inst);
                }
            }
            if changed {
                std::mem::swap(&mut insts, &mut self.spare);
            }
            b.function.block_mut(block).insts = insts;
        }
        self.renames.finish(b.function, b.context);
    }

    /// Says whether the builder's steps replace `inst`.
    fn combine(&mut self, b: &mut Builder, inst: InstId, sweep: Sweep) -> bool {
        let Inst { opcode, memory, location, .. } = b.function.insts[inst];
        if opcode == G_LOAD && memory.is_plain() {
            if memory.ty.is_vector() {
                self.fresh_loads.push(b.function.operands_of(inst)[0].virt());
            }
            return false;
        } else if !opcode.is_lanewise() && !opcode.rearranges() {
            self.fresh_loads.clear();
            self.fields.clear();
            if opcode == G_STORE && memory.ty.is_vector() && memory.is_plain() {
                (b.location, b.flags) = (location, InstFlags::empty());
                return sweep == Sweep::Idioms && segments::store(b, inst);
            }
            if !opcode.is_masked_access() {
                return false;
            }
        }
        rules::put_constant_last(b.function, inst);
        if !may_combine(b.function, opcode, inst) {
            return false;
        }
        let op = Op::read(b.function, inst);
        (b.location, b.flags) = (location, InstFlags::empty());
        let is_fresh =
            |value| self.fresh_loads.iter().rev().take(16).any(|&loaded| loaded == value);
        let extends_load = matches!(opcode, G_ZEXT | G_SEXT | G_FPEXT | G_SITOFP)
            && b.context.legality.extending_loads
            && !op.flags.contains(InstFlags::STRICT)
            && is_fresh(op.inputs[0]);
        if opcode == G_SHUFFLE_VECTOR
            && is_fresh(op.inputs[0])
            && let Some(field) = self.fields.load(b, &op)
        {
            self.renames.insert(op.outputs[0], field);
            return true;
        }
        self.has_extensions |= extends_load || opcode == G_MUL && op.a.is_vector();
        let results = match sweep {
            Sweep::Divisions | Sweep::Idioms => fold(b, &op).or_else(|| rules::rewrite(b, &op)),
            Sweep::Extensions if extends_load => vector::extending_load(b, &op),
            Sweep::Extensions if opcode == G_SMUL_HALVES => {
                vector::product_of_halves(b, &op).map(|it| smallvec::smallvec![it])
            }
            Sweep::Extensions => None,
        };
        let Some(results) = results else { return false };
        op.outputs.iter().zip(results).for_each(|(&old, new)| self.renames.insert(old, new));
        true
    }
}

fn divides(opcode: Opcode) -> bool {
    matches!(opcode, G_SDIV | G_UDIV | G_SREM | G_UREM)
}

/// A quick look that lets most instructions pass without being copied out.
#[inline]
fn may_combine(function: &Function, opcode: Opcode, inst: InstId) -> bool {
    let operands = function.operands_of(inst);
    let floats = |position: usize| function.registers[operands[position].virt()].floats;
    let is_cast = |position: usize| {
        matches!(function.definition(operands[position].virt()).0, G_ZEXT | G_SEXT)
    };
    let constant = |position: usize| function.constant_value(operands[position].virt());
    match opcode {
        G_TRUNC | G_ZEXT | G_SEXT => {
            floats(1) || is_cast(1) || function.type_of(operands[0].virt()).is_vector()
        }
        G_ICMP => {
            let is_undefined = || function.definition(operands[3].virt()).0 == G_IMPLICIT_DEF;
            let is_special = || constant(3).map_or_else(is_undefined, |it| matches!(it, -1 | 1));
            floats(2) || floats(3) && (is_cast(2) || is_special())
        }
        G_ADD if function.type_of(operands[0].virt()).is_vector() => true,
        G_ADD | G_SUB | G_AND | G_OR | G_SHL | G_LSHR | G_ASHR | G_PTR_ADD => {
            floats(2) && (floats(1) || matches!(constant(2), None | Some(0)))
        }
        _ => true,
    }
}
