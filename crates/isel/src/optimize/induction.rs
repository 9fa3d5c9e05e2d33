//! Loop strength reduction: an address that moves by the same amount in each round is stepped, not
//! computed.
//!
//! Each address is written as a *sum* of multiples of one counter and of values that the loop does
//! not change, and a constant. Addresses that differ only in the constant share a base. That is
//! either indexed by the counter, where an access does so for nothing, or a pointer with a phi
//! of its own. A counter that is left only to end the loop hands that job to a pointer.

use lanewright_mir::flow::{Analyses, Loops};
use lanewright_mir::opcode::*;
use lanewright_mir::{
    BlockId, Function, FunctionFlags, InstId, IntPredicate, Location, Type, VirtReg,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Costs;
use super::census::{self, Census};
use super::sum::{Sum, Terms, multiple, vscale_times};
use crate::builder::insert_before_terminator;
use crate::{Builder, Context};

/// Each costs a register throughout the loop.
const MOST_BASES: usize = 10;
const MOST_COUNTERS: usize = 32;
/// With longer steps, a pointer could come round to its end after few accesses.
const MOST_STEP: u64 = 1 << 12;
/// An access that is rarer than this share of the rounds is not worth a step in each.
const OFTEN: f32 = 0.45;

/// A phi of the head that grows by what the loop does not change.
#[derive(Clone, Copy)]
struct Counter {
    phi: VirtReg,
    first: VirtReg,
    next: VirtReg,
    step: VirtReg,
}

#[derive(Clone, Copy)]
struct Access {
    inst: InstId,
    block: BlockId,
    /// That of its address among its operands.
    position: usize,
    /// What its address adds to the terms of its group, and that for each `vscale`.
    constant: i64,
    scalable: i64,
}

/// Accesses whose addresses differ by constants.
struct Group {
    terms: Terms,
    counter: Counter,
    scale: i64,
    accesses: Vec<Access>,
}

/// The comparison of a counter with its bound that alone ends a loop.
#[derive(Clone, Copy)]
struct Test {
    counter: VirtReg,
    branch: InstId,
    predicate: IntPredicate,
    bound: VirtReg,
}

/// A loop that is entered from one block and repeated from one.
struct Reducer<'a, 'b> {
    b: &'a mut Builder<'b>,
    costs: &'a Costs,
    loops: &'a Loops,
    census: &'a Census,
    head: BlockId,
    before: BlockId,
    latch: BlockId,
    counters: SmallVec<[Counter; 4]>,
    sums: &'a mut FxHashMap<VirtReg, Sum>,
}

#[inline(never)]
pub fn reduce_strength(function: &mut Function, context: Context, analyses: &mut Analyses) {
    let loops = analyses.loops(function);
    if loops.heads().next().is_none() || function.flags.contains(FunctionFlags::SMALL) {
        return;
    }
    let (mut census, costs) = (census::take(function, context.machine), context.target.costs());
    let known = function.registers.len();
    let (mut steps, mut sums) = (Vec::new(), FxHashMap::default());
    let b = &mut Builder::new(function, context, &mut steps);
    for head in loops.heads() {
        let is_innermost = loops.body(head).iter().all(|&it| loops.blocks[it].head == head);
        let &[mut before, mut latch] = &b.function.block(head).predecessors[..] else { continue };
        if loops.is_inside(head, before) {
            (before, latch) = (latch, before);
        }
        let only_branches = |&block: &BlockId| {
            let last = b.function.block(block).insts.last();
            last.is_some_and(|&last| matches!(b.function.insts[last].opcode, G_BR | G_BRCOND))
        };
        let is_shut = |&block: &BlockId| {
            b.function.block(block).predecessors.iter().all(|&it| loops.is_inside(head, it))
        };
        if !is_innermost
            || loops.is_inside(head, before)
            || ![before, latch].iter().all(only_branches)
            || !loops.body(head)[1..].iter().all(is_shut)
        {
            continue;
        }
        sums.clear();
        let (costs, counters, sums) = (&costs, SmallVec::new(), &mut sums);
        Reducer { b, costs, loops, census: &census, head, before, latch, counters, sums }.run();
        census.grow(b.function.registers.len(), census::UNKNOWN);
    }
    // A counter that was replaced is a cycle of its own, which no later pass sees to be dead.
    if function.registers.len() > known {
        census::take(function, context.machine);
    }
}

impl Reducer<'_, '_> {
    fn run(mut self) {
        self.find_counters();
        if !(1..=MOST_COUNTERS).contains(&self.counters.len()) {
            return;
        }
        let mut groups = self.find_groups();
        groups.retain(|group| group.terms[..] != [(group.counter.phi, 1)]);
        if groups.len() > MOST_BASES {
            return;
        }
        let test = self.counters.iter().find_map(|&counter| self.test_of(counter, &groups));
        let is_tested = |group: &&Group| test.is_some_and(|it| it.counter == group.counter.phi);
        let leader = groups.iter().filter(is_tested).find(|group| self.can_end_loop(group));
        // Where steps cost nothing, pointers that leave no counter are better than one index.
        let steps_all = leader.is_some()
            && self.costs.steps_base
            && groups.iter().filter(is_tested).all(|group| self.steps_for_nothing(group));
        let (mut ender, mut keeps_counter) = (None, false);
        for group in &groups {
            let pointer = self.rewrite(group, steps_all && is_tested(&group));
            keeps_counter |= pointer.is_none() && is_tested(&group);
            if ender.is_none() && is_tested(&group) && self.can_end_loop(group) {
                ender = pointer.map(|pointer| (group, pointer));
            }
        }
        if let Some((test, (group, pointer))) = test.zip(ender).filter(|_| !keeps_counter) {
            self.replace_test(test, group, pointer);
        }
    }

    fn is_always_made(&self, access: &Access) -> bool {
        access.block == self.head || access.block == self.latch
    }

    /// A pointer cannot meet its end too early by wrapping, if the loop accesses memory through it
    /// in every round and its steps are short. A masked access may touch nothing, but 64 bits take
    /// too long to wrap.
    fn can_end_loop(&self, group: &Group) -> bool {
        let step = Sum::default()
            .plus(&Sum::of_invariant(self.b.function, group.counter.step), group.scale);
        let is_short = step.is_some_and(|step| {
            let sizes = [step.constant, step.scalable].map(i64::unsigned_abs);
            step.terms.is_empty() && (1..MOST_STEP).contains(&sizes[0].max(sizes[1]))
        });
        let touches = |access: &Access| {
            matches!(self.b.function.insts[access.inst].opcode, G_LOAD | G_STORE)
                || self.b.index_type().lane_bits() == 64
        };
        is_short && group.accesses.iter().any(|it| self.is_always_made(it) && touches(it))
    }

    fn steps_for_nothing(&self, group: &Group) -> bool {
        let is_scalar = |access: &Access| {
            let inst = &self.b.function.insts[access.inst];
            matches!(inst.opcode, G_LOAD | G_STORE) && !inst.memory.ty.is_vector()
        };
        let first = group.accesses[0].constant;
        self.b.function.constant_value(group.counter.step).is_some()
            && group
                .accesses
                .iter()
                .all(|it| it.block == self.latch && it.constant == first && is_scalar(it))
    }

    fn is_address_sized(&self, value: VirtReg) -> bool {
        self.b.type_of(value).without_pointers() == self.b.index_type()
    }

    fn is_invariant(&self, value: VirtReg) -> bool {
        match self.census.get(value).and_then(|entry| entry.block.some()) {
            Some(block) => !self.loops.is_inside(self.head, block),
            None => self.b.floats(value),
        }
    }

    fn find_counters(&mut self) {
        let function = &*self.b.function;
        for &inst in &function.block(self.head).insts {
            let (G_PHI, &[phi, mut first, from, mut next, _]) =
                (function.insts[inst].opcode, function.operands_of(inst))
            else {
                break;
            };
            if from.block() == self.latch {
                (first, next) = (next, first);
            }
            if let (G_ADD | G_PTR_ADD, &[_, old, step]) = function.definition(next.virt())
                && old.virt() == phi.virt()
                && self.is_invariant(step.virt())
                && self.is_address_sized(phi.virt())
            {
                let [phi, first, next, step] = [phi, first, next, step].map(|it| it.virt());
                self.counters.push(Counter { phi, first, next, step });
                self.sums.insert(phi, Sum::of(phi));
            }
        }
    }

    fn sum_of(&self, value: VirtReg) -> Option<Sum> {
        match self.is_invariant(value) {
            true => Some(Sum::of_invariant(self.b.function, value)),
            false => self.sums.get(&value).cloned(),
        }
    }

    fn evaluate(&self, inst: InstId) -> Option<(VirtReg, Sum)> {
        let function = &*self.b.function;
        let (opcode @ (G_ADD | G_PTR_ADD | G_SUB | G_MUL | G_SHL), &[result, x, y]) =
            (function.insts[inst].opcode, function.operands_of(inst))
        else {
            return None;
        };
        let x = self.is_address_sized(result.virt()).then(|| self.sum_of(x.virt()))??;
        let sum = match (opcode, function.constant_value(y.virt())) {
            (G_MUL, factor) => Sum::default().plus(&x, factor?),
            (G_SHL, count) => {
                Sum::default().plus(&x, 1 << count.filter(|it| (0..31).contains(it))?)
            }
            _ => x.plus(&self.sum_of(y.virt())?, if opcode == G_SUB { -1 } else { 1 }),
        };
        Some((result.virt(), sum?))
    }

    fn find_groups(&mut self) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        for &block in self.loops.body(self.head) {
            for &inst in &self.b.function.block(block).insts {
                let Some(position) = address_position(self.b.function, inst) else {
                    let found = self.evaluate(inst);
                    self.sums.extend(found);
                    continue;
                };
                let address = self.b.function.operands_of(inst)[position].virt();
                let Some(&Sum { ref terms, constant, scalable }) = self.sums.get(&address) else {
                    continue;
                };
                let counter = |&(value, scale): &(VirtReg, i64)| {
                    Some((*self.counters.iter().find(|it| it.phi == value)?, scale))
                };
                let mut counters = terms.iter().filter_map(counter);
                let (Some((counter, scale)), None) = (counters.next(), counters.next()) else {
                    continue;
                };
                let is_near = |group: &Group| {
                    constant
                        .checked_sub(group.accesses[0].constant)
                        .is_some_and(|it| self.costs.offsets.contains(&it))
                };
                let access = Access { inst, block, position, constant, scalable };
                match groups.iter().position(|group| group.terms == *terms && is_near(group)) {
                    Some(known) => groups[known].accesses.push(access),
                    None if groups.len() > 2 * MOST_BASES => {}
                    None => groups.push(Group {
                        terms: terms.clone(),
                        counter,
                        scale,
                        accesses: vec![access],
                    }),
                }
            }
        }
        let least = self.loops.frequency(self.head) * OFTEN;
        groups.retain(|group| {
            group.accesses.iter().map(|it| self.loops.frequency(it.block)).sum::<f32>() >= least
        });
        groups
    }

    /// A pointer that is `terms`, `constant` and a multiple of `vscale`, computed before the loop.
    fn start(
        &mut self,
        terms: impl Iterator<Item = (VirtReg, i64)>,
        mut constant: i64,
        scalable: i64,
    ) -> VirtReg {
        let (b, mut base, mut offset) = (&mut *self.b, None, None);
        b.location = Location::default();
        let vscale = (scalable != 0).then(|| (vscale_times(b, 1), scalable));
        for (value, factor) in terms.chain(vscale) {
            if let Some(number) = b.function.constant_value(value) {
                constant = constant.wrapping_add(number.wrapping_mul(factor));
            } else if base.is_none() && factor == 1 && b.type_of(value).is_pointer() {
                base = Some(value);
            } else {
                let term = multiple(b, value, factor);
                offset = Some(offset.map_or(term, |sum| b.add(sum, term)));
            }
        }
        let sum = match (base, offset) {
            (Some(base), Some(offset)) => b.ptr_add(base, offset),
            (Some(base), None) => base,
            (None, Some(offset)) => b.bitcast(b.pointer_type(), offset),
            (None, None) => b.constant(b.pointer_type(), 0),
        };
        let result = b.offset(sum, constant);
        insert_before_terminator(b, self.before);
        result
    }

    /// Gives the accesses their new addresses, and returns their pointer if they get one.
    fn rewrite(&mut self, group: &Group, wants_pointer: bool) -> Option<Counter> {
        let Group { counter, scale, .. } = *group;
        let others = group.terms.iter().copied().filter(|term| term.0 != counter.phi);
        let Access { constant: first, scalable, .. } = group.accesses[0];
        let can_index = |access: &Access| {
            (self.costs.scales)(accessed_type(self.b.function, access), scale)
                && (self.costs.index_and_offset || access.constant == first)
                && access.scalable == scalable
        };
        let is_indexed = !wants_pointer && group.accesses.iter().all(can_index);
        let origin = if self.costs.index_and_offset && self.costs.offsets.contains(&first) {
            0
        } else {
            first
        };
        let (base, pointer) = if is_indexed {
            (self.start(others, origin, scalable), None)
        } else {
            let first = self.start(others.chain([(counter.first, scale)]), origin, scalable);
            let pointer = self.add_pointer(first, counter.step, scale);
            (pointer.phi, Some(pointer))
        };
        for accesses in group.accesses.chunk_by(|x, y| x.block == y.block) {
            let (b, mut rest, block) = (&mut *self.b, accesses, accesses[0].block);
            for inst in std::mem::take(&mut b.function.block_mut(block).insts) {
                if let Some(access) = rest.first().filter(|it| it.inst == inst) {
                    b.location = b.function.insts[inst].location;
                    let index = match access.scalable.wrapping_sub(scalable) {
                        0 => is_indexed.then(|| multiple(b, counter.phi, scale)),
                        factor => Some(vscale_times(b, factor)),
                    };
                    let address = index.map_or(base, |index| b.ptr_add(base, index));
                    let address = b.offset(address, access.constant - origin);
                    b.function.operands_mut(inst)[access.position] = address.into();
                    rest = &rest[1..];
                }
                b.emit_like(inst, b.function.insts[inst].opcode);
            }
            b.function.block_mut(block).insts.extend(b.steps.drain(..).map(|it| it.inst()));
        }
        pointer
    }

    fn add_pointer(&mut self, first: VirtReg, step: VirtReg, scale: i64) -> Counter {
        let b = &mut *self.b;
        let step = match Sum::of_invariant(b.function, step) {
            Sum { terms, .. } if !terms.is_empty() => multiple(b, step, scale),
            Sum { constant, scalable: 0, .. } => b.index(constant.wrapping_mul(scale)),
            Sum { scalable, .. } => vscale_times(b, scalable.wrapping_mul(scale)),
        };
        insert_before_terminator(b, self.before);
        let ty = b.pointer_type();
        let phi =
            b.value(G_PHI, ty, [first.into(), self.before.into(), first.into(), self.latch.into()]);
        let inst = b.steps.pop().expect("just added").inst();
        b.function.block_mut(self.head).insts.insert(0, inst);
        let next = b.ptr_add(phi, step);
        insert_before_terminator(b, self.latch);
        b.function.operands_mut(inst)[3] = next.into();
        Counter { phi, first, next, step }
    }

    /// The test that ends the loop, if that runs to its end and needs `counter` for nothing else.
    fn test_of(&self, counter: Counter, groups: &[Group]) -> Option<Test> {
        let function = &*self.b.function;
        let branch = *function.block(self.latch).insts.last()?;
        let truth = function.operands_of(branch)[0].as_use()?;
        let (G_ICMP, &[_, predicate, x, y]) = function.definition(truth) else { return None };
        let (predicate, bound) =
            (predicate.int_predicate(), if x.virt() == counter.next { y } else { x }.virt());
        let goes_on = |&block: &BlockId| {
            let effects = |inst| self.b.context.machine.effects(function.insts[inst].opcode);
            let calls =
                |&inst: &InstId| effects(inst).intersects(Effects::CALL | Effects::SIDE_EFFECTS);
            let stays = |&to: &BlockId| self.loops.is_inside(self.head, to);
            let own = function.block(block);
            !own.insts.iter().any(calls)
                && (block == self.latch || own.successors.iter().all(stays))
        };
        let leaves_at_bound = function.operands_of(branch)
            [1 + usize::from(predicate == IntPredicate::Eq)]
            == self.head.into();
        let is_replaceable = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
            && leaves_at_bound
            && [x, y].contains(&counter.next.into())
            && self.is_invariant(bound)
            && self.loops.body(self.head).iter().all(goes_on)
            && !self.is_read_elsewhere(counter, truth, groups);
        is_replaceable.then_some(Test { counter: counter.phi, branch, predicate, bound })
    }

    fn replace_test(&mut self, test: Test, group: &Group, pointer: Counter) {
        let (first, scale) = (group.counter.first, group.scale);
        let terms = [(pointer.first, 1), (test.bound, scale), (first, scale.wrapping_neg())];
        let end = self.start(terms.into_iter(), 0, 0);
        self.b.location = self.b.function.insts[test.branch].location;
        let truth = self.b.icmp(test.predicate, pointer.next, end);
        insert_before_terminator(self.b, self.latch);
        self.b.function.operands_mut(test.branch)[0] = truth.into();
    }

    /// Whether the loop needs the counter for more than `truth`, once `groups` do without it.
    fn is_read_elsewhere(&self, counter: Counter, truth: VirtReg, groups: &[Group]) -> bool {
        let function = &*self.b.function;
        let insts =
            self.loops.body(self.head).iter().flat_map(|&block| &function.block(block).insts);
        let mut readers = insts.filter(|&&inst| {
            let result = function.operands_of(inst).first().and_then(|it| it.as_def());
            !result.is_some_and(|it| it == truth || self.sums.contains_key(&it))
        });
        let counts = |it: VirtReg| {
            self.sums.get(&it).is_some_and(|sum| sum.terms.iter().any(|term| term.0 == counter.phi))
        };
        let rewritten = groups.iter().flat_map(|group| &group.accesses);
        let rewritten: FxHashSet<_> = rewritten.map(|it| (it.inst, it.position)).collect();
        readers.any(|&inst| {
            let mut operands = function.operands_of(inst).iter().enumerate();
            operands
                .any(|(at, it)| it.as_use().is_some_and(counts) && !rewritten.contains(&(inst, at)))
        })
    }
}

/// Where an access to consecutive memory has its address.
fn address_position(function: &Function, inst: InstId) -> Option<usize> {
    match function.insts[inst].opcode {
        G_MASKED_STORE => Some(0),
        G_LOAD | G_STORE | G_MASKED_LOAD | G_VP_LOAD | G_VP_STORE => Some(1),
        opcode if opcode.is_within(G_SEGMENT_LOAD2, G_SEGMENT_STORE8) => {
            Some(function.operands_of(inst).len() - 3)
        }
        _ => None,
    }
}

/// Of a structure, that of one field.
fn accessed_type(function: &Function, access: &Access) -> Type {
    let data = if access.position == 0 { 2 } else { 0 };
    function.type_of(function.operands_of(access.inst)[data].virt())
}
