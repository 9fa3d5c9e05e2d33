//! Loop strength reduction: an address that moves by a constant in each round is stepped, not
//! computed.
//!
//! Each address is written as a *sum* of multiples of one counter and of values that the loop does
//! not change, and a constant. Addresses that differ only in the constant share a base. That is
//! either indexed by the counter, where an access does so for nothing, or a pointer with a phi
//! of its own. A counter that is left only to end the loop hands that job to a pointer.

use lanewright_mir::flow::{Analyses, Loops};
use lanewright_mir::opcode::*;
use lanewright_mir::{BlockId, Function, FunctionFlags, InstId, IntPredicate, Location, VirtReg};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Costs;
use super::census::{self, Census};
use crate::builder::insert_before_terminator;
use crate::{Builder, Context};

const MOST_TERMS: usize = 4;
/// Each costs a register throughout the loop.
const MOST_BASES: usize = 10;
const MOST_COUNTERS: usize = 32;
/// With longer steps, a pointer could come round to its end after few accesses.
const MOST_STEP: u64 = 1 << 12;
/// An access that is rarer than this share of the rounds is not worth a step in each.
const OFTEN: f32 = 0.45;

/// Values with their factors, in the order of the registers.
type Terms = SmallVec<[(VirtReg, i64); MOST_TERMS]>;

#[derive(Clone, Default)]
struct Sum {
    terms: Terms,
    constant: i64,
}

impl Sum {
    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for &(value, own) in &other.terms {
            let added = own.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.checked_add(added)?,
                Err(at) => self.terms.insert(at, (value, added)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self).filter(|sum| sum.terms.len() <= MOST_TERMS)
    }
}

/// A phi of the head that grows by a constant.
#[derive(Clone, Copy)]
struct Counter {
    phi: VirtReg,
    first: VirtReg,
    next: VirtReg,
    step: i64,
}

/// Accesses whose addresses differ by constants.
struct Group {
    terms: Terms,
    counter: Counter,
    scale: i64,
    /// Each with its block and its constant.
    accesses: Vec<(InstId, BlockId, i64)>,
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
        let mut pointers = SmallVec::<[(&Group, Counter); 4]>::new();
        for group in &groups {
            pointers.extend(self.rewrite(group).map(|pointer| (group, pointer)));
        }
        let is_always_used =
            |group: &Group| group.accesses.iter().any(|it| it.1 == self.head || it.1 == self.latch);
        if let Some((group, pointer)) = pointers.into_iter().find(|it| is_always_used(it.0)) {
            self.replace_test(group, pointer);
        }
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
                && let Some(step) = function.constant_value(step.virt())
                && old.virt() == phi.virt()
                && self.is_address_sized(phi.virt())
            {
                let [phi, first, next] = [phi, first, next].map(|it| it.virt());
                self.counters.push(Counter { phi, first, next, step });
                self.sums.insert(phi, Sum { terms: smallvec![(phi, 1)], constant: 0 });
            }
        }
    }

    /// Constants are taken out of what the loop does not change too, so that more addresses share.
    fn sum_of(&self, mut value: VirtReg) -> Option<Sum> {
        if !self.is_invariant(value) {
            return self.sums.get(&value).cloned();
        } else if let Some(constant) = self.b.function.constant_value(value) {
            return Some(Sum { terms: Terms::new(), constant });
        }
        let mut constant = 0;
        if let (G_PTR_ADD, &[_, base, offset]) = self.b.function.definition(value)
            && let Some(offset) = self.b.function.constant_value(offset.virt())
        {
            (value, constant) = (base.virt(), offset);
        }
        Some(Sum { terms: smallvec![(value, 1)], constant })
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
                if !matches!(self.b.function.insts[inst].opcode, G_LOAD | G_STORE) {
                    let found = self.evaluate(inst);
                    self.sums.extend(found);
                    continue;
                }
                let address = self.b.function.operands_of(inst)[1].virt();
                let Some(Sum { terms, constant }) = self.sums.get(&address) else { continue };
                let counter = |&(value, scale): &(VirtReg, i64)| {
                    Some((*self.counters.iter().find(|it| it.phi == value)?, scale))
                };
                let mut counters = terms.iter().filter_map(counter);
                let (Some((counter, scale)), None) = (counters.next(), counters.next()) else {
                    continue;
                };
                let is_near = |group: &Group| {
                    constant
                        .checked_sub(group.accesses[0].2)
                        .is_some_and(|it| self.costs.offsets.contains(&it))
                };
                let access = (inst, block, *constant);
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
            group.accesses.iter().map(|it| self.loops.frequency(it.1)).sum::<f32>() >= least
        });
        groups
    }

    /// A pointer that is `terms` and `constant`, computed before the loop.
    fn start(&mut self, terms: impl Iterator<Item = (VirtReg, i64)>, mut constant: i64) -> VirtReg {
        let (b, mut base, mut offset) = (&mut *self.b, None, None);
        b.location = Location::default();
        for (value, factor) in terms {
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
    fn rewrite(&mut self, group: &Group) -> Option<Counter> {
        let Group { counter, scale, .. } = *group;
        let others = group.terms.iter().copied().filter(|term| term.0 != counter.phi);
        let first = group.accesses[0].2;
        let can_index = |&(inst, _, constant): &(InstId, BlockId, i64)| {
            (self.costs.scales)(self.b.function.insts[inst].memory.ty, scale)
                && (self.costs.index_and_offset || constant == first)
        };
        let is_indexed = group.accesses.iter().all(can_index);
        let origin = if self.costs.index_and_offset && self.costs.offsets.contains(&first) {
            0
        } else {
            first
        };
        let (base, pointer) = if is_indexed {
            (self.start(others, origin), None)
        } else {
            let first = self.start(others.chain([(counter.first, scale)]), origin);
            let pointer = self.add_pointer(first, counter.step.wrapping_mul(scale));
            (pointer.phi, Some(pointer))
        };
        for accesses in group.accesses.chunk_by(|x, y| x.1 == y.1) {
            let (b, mut rest) = (&mut *self.b, accesses);
            for inst in std::mem::take(&mut b.function.block_mut(accesses[0].1).insts) {
                if let Some(&(_, _, constant)) = rest.first().filter(|it| it.0 == inst) {
                    b.location = b.function.insts[inst].location;
                    let index = is_indexed.then(|| multiple(b, counter.phi, scale));
                    let address = index.map_or(base, |index| b.ptr_add(base, index));
                    b.function.operands_mut(inst)[1] = b.offset(address, constant - origin).into();
                    rest = &rest[1..];
                }
                b.emit_like(inst, b.function.insts[inst].opcode);
            }
            b.function.block_mut(accesses[0].1).insts.extend(b.steps.drain(..).map(|it| it.inst()));
        }
        pointer
    }

    fn add_pointer(&mut self, first: VirtReg, step: i64) -> Counter {
        let b = &mut *self.b;
        let ty = b.pointer_type();
        let phi =
            b.value(G_PHI, ty, [first.into(), self.before.into(), first.into(), self.latch.into()]);
        let inst = b.steps.pop().expect("just added").inst();
        b.function.block_mut(self.head).insts.insert(0, inst);
        let next = b.offset(phi, step);
        insert_before_terminator(b, self.latch);
        b.function.operands_mut(inst)[3] = next.into();
        Counter { phi, first, next, step }
    }

    /// The pointer cannot meet its end too early by wrapping, if the loop runs to that end and
    /// accesses memory through it in every round.
    fn replace_test(&mut self, group: &Group, pointer: Counter) -> Option<()> {
        let (function, counter) = (&*self.b.function, group.counter);
        let branch = *function.block(self.latch).insts.last()?;
        let truth = function.operands_of(branch)[0].as_use()?;
        let (G_ICMP, &[_, predicate, x, y]) = function.definition(truth) else { return None };
        let (predicate, bound) =
            (predicate.int_predicate(), if x.virt() == counter.next { y } else { x }.virt());
        let goes_on = |&block: &BlockId| {
            let calls = |&inst: &InstId| {
                self.b
                    .context
                    .machine
                    .effects(function.insts[inst].opcode)
                    .intersects(Effects::CALL | Effects::SIDE_EFFECTS)
            };
            let stays = |&to: &BlockId| self.loops.is_inside(self.head, to);
            let own = function.block(block);
            !own.insts.iter().any(calls)
                && (block == self.latch || own.successors.iter().all(stays))
        };
        let leaves_at_bound = function.operands_of(branch)
            [1 + usize::from(predicate == IntPredicate::Eq)]
            == self.head.into();
        if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne)
            || !leaves_at_bound
            || !(1..MOST_STEP).contains(&pointer.step.unsigned_abs())
            || ![x, y].contains(&counter.next.into())
            || !self.is_invariant(bound)
            || !self.loops.body(self.head).iter().all(goes_on)
            || self.is_read_elsewhere(counter, truth)
        {
            return None;
        }
        let terms =
            [(pointer.first, 1), (bound, group.scale), (counter.first, group.scale.checked_neg()?)];
        let end = self.start(terms.into_iter(), 0);
        self.b.location = self.b.function.insts[branch].location;
        let truth = self.b.icmp(predicate, pointer.next, end);
        insert_before_terminator(self.b, self.latch);
        self.b.function.operands_mut(branch)[0] = truth.into();
        Some(())
    }

    /// Whether the loop needs the counter for more than `truth`, now that addresses do without it.
    fn is_read_elsewhere(&self, counter: Counter, truth: VirtReg) -> bool {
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
        readers
            .any(|&inst| function.operands_of(inst).iter().filter_map(|it| it.as_use()).any(counts))
    }
}

fn multiple(b: &mut Builder, value: VirtReg, factor: i64) -> VirtReg {
    let value = b.as_int(value);
    match factor {
        1 => value,
        2.. if factor.count_ones() == 1 => b.shl(value, factor.trailing_zeros()),
        _ => b.mul(value, factor),
    }
}
