//! `switch` as a binary search whose leaves are jump tables, tests of a bit and short chains of comparisons.

use std::collections::HashMap;

use lanewright_ir::{self as ir, Edge, InstKind, Value};
use lanewright_mir::opcode::{G_BRJT, G_ZEXT};
use lanewright_mir::{BlockId, IntPredicate, SymbolTarget, VirtReg};
use lanewright_support::Span;
use smallvec::SmallVec;

use super::{Translation, start_of};
use crate::Result;

/// The most ranges that are compared one after the other.
const MAX_CHAIN: usize = 3;
/// A table has at most this many entries for each range that it replaces.
const MAX_ENTRIES_PER_RANGE: u64 = 10;

/// The values from `low` to `high`, as signed numbers, which all lead to one block.
#[derive(Clone, Copy)]
struct Range {
    low: i64,
    high: i64,
    target: BlockId,
    weight: u32,
}

fn weight_of(ranges: &[Range]) -> u32 {
    ranges.iter().fold(0, |sum, range| sum.saturating_add(range.weight))
}

#[derive(Clone, Copy)]
struct Search {
    value: VirtReg,
    default: BlockId,
    /// Whether the value is known to be one of the cases.
    exhaustive: bool,
    /// The share of the default's weight that comes this way, if the switch has weights.
    misses: Option<u32>,
}

impl Translation<'_, '_> {
    pub(super) fn switch(
        &mut self,
        value: Value,
        default: ir::BlockId,
        cases: &[Edge],
    ) -> Result<()> {
        let value = self.value(value)?;
        if self.b.type_of(value).lane_bits() > 64 || cases.is_empty() {
            for case in cases {
                let wanted = self.value(case.value)?;
                let (found, [next]) =
                    (self.b.icmp(IntPredicate::Eq, value, wanted), self.b.new_blocks());
                self.b.branch_if(found, start_of(case.block), next);
                self.b.begin(next);
            }
            self.b.jump(start_of(default));
            return Ok(());
        }
        let weights = self.ir.body.branch_weights(self.block, 1 + cases.len());
        let range = |(index, case): (usize, &Edge)| {
            let weight = weights.map_or(0, |weights| weights[1 + index]);
            let value = self.ir.signed_int(case.value).expect("a verified case");
            Range { low: value, high: value, target: start_of(case.block), weight }
        };
        let mut ranges: SmallVec<[Range; 16]> = cases.iter().enumerate().map(range).collect();
        ranges.sort_unstable_by_key(|range| range.low);
        ranges.dedup_by(|next, last| {
            let continues = last.target == next.target && last.high + 1 == next.low;
            if continues {
                (last.high, last.weight) = (next.high, weight_of(&[*last, *next]));
            }
            continues
        });
        let exhaustive = matches!(self.ir.body.block_insts(default)[0].kind, InstKind::Unreachable);
        let misses = weights.map(|weights| weights[0]);
        self.search(Search { value, default: start_of(default), exhaustive, misses }, &ranges);
        Ok(())
    }

    /// Recurses to a depth that is logarithmic in the number of ranges.
    fn search(&mut self, search: Search, ranges: &[Range]) {
        let span = ranges[ranges.len() - 1].high.abs_diff(ranges[0].low);
        if self.b.context.optimize
            && ranges.len() >= MAX_CHAIN
            && span < self.b.context.machine.pointer_bits.into()
            && ranges.iter().all(|range| range.target == ranges[0].target)
        {
            return self.test_bit(search, ranges, span);
        } else if ranges.len() <= MAX_CHAIN {
            return self.compare_in_turn(search, ranges);
        }
        if self.options.jump_tables
            && self.b.context.module.code_model != lanewright_mir::CodeModel::Large
            && span < ranges.len() as u64 * MAX_ENTRIES_PER_RANGE
        {
            return self.jump_through_table(search, ranges, span);
        }
        // Cutting at the widest gap near the middle keeps dense runs whole.
        let middle = ranges.len() / 4..=ranges.len() - ranges.len() / 4;
        let gap = |&cut: &usize| {
            let off_centre = cut.abs_diff(ranges.len() / 2);
            (
                ranges[cut].low.abs_diff(ranges[cut - 1].high).ilog2() / 3,
                std::cmp::Reverse(off_centre),
            )
        };
        let (lower, upper) = ranges.split_at(middle.max_by_key(gap).expect("a range of cuts"));
        let (below, blocks) =
            (self.b.icmp(IntPredicate::Slt, search.value, upper[0].low), self.b.new_blocks::<2>());
        self.b.branch_if(below, blocks[0], blocks[1]);
        let search = Search { misses: search.misses.map(|misses| misses / 2), ..search };
        if let Some(misses) = search.misses {
            self.b.weigh([lower, upper].map(|ranges| weight_of(ranges).saturating_add(misses)));
        }
        for (block, ranges) in blocks.into_iter().zip([lower, upper]) {
            self.b.begin(block);
            self.search(search, ranges);
        }
    }

    fn compare_in_turn(&mut self, search: Search, ranges: &[Range]) {
        for (position, range) in ranges.iter().enumerate() {
            let found = if range.low == range.high {
                self.b.icmp(IntPredicate::Eq, search.value, range.low)
            } else {
                let distance = self.b.sub(search.value, range.low);
                self.b.icmp(IntPredicate::Ule, distance, range.high.wrapping_sub(range.low))
            };
            if let Some(misses) = search.misses {
                self.b.weigh([
                    range.weight,
                    weight_of(&ranges[position + 1..]).saturating_add(misses),
                ]);
            }
            if position + 1 == ranges.len() {
                return self.b.branch_if(found, range.target, search.default);
            }
            let [next] = self.b.new_blocks();
            self.b.branch_if(found, range.target, next);
            self.b.begin(next);
        }
    }

    /// Cases that are close together and share their block are the bits of one word.
    fn test_bit(&mut self, search: Search, ranges: &[Range], span: u64) {
        let (b, first) = (&mut self.b, ranges[0].low);
        let cases = ranges.iter().flat_map(|range| range.low..=range.high);
        let mask = b.index(cases.fold(0, |mask, case| mask | 1 << case.abs_diff(first)));
        let distance = b.sub(search.value, first);
        let (inside, [near]) = (b.icmp(IntPredicate::Ule, distance, span as i64), b.new_blocks());
        b.branch_if(inside, near, search.default);
        let weights = search.misses.map(|misses| [weight_of(ranges), misses / 2]);
        b.weigh(weights.into_iter().flatten());
        b.begin(near);
        let count = b.fit(G_ZEXT, b.index_type(), distance);
        let shifted = b.lshr(mask, count);
        let bit = b.and(shifted, 1);
        let found = b.icmp(IntPredicate::Ne, bit, 0);
        b.branch_if(found, ranges[0].target, search.default);
        b.weigh(weights.into_iter().flatten());
    }

    fn jump_through_table(&mut self, search: Search, ranges: &[Range], span: u64) {
        let first = ranges[0].low;
        let distance = self.b.sub(search.value, first);
        let targets = &mut self.b.function.jump_targets;
        let start = targets.len();
        for range in ranges {
            targets.resize(start + range.low.abs_diff(first) as usize, search.default);
            targets.resize(start + range.high.abs_diff(first) as usize + 1, range.target);
        }
        // Without holes, the check is the only edge to the default, which must stay reachable.
        let has_holes = targets[start..].contains(&search.default);
        let table = Span::since(start, targets);
        if !(search.exhaustive && has_holes) {
            let (inside, [through]) =
                (self.b.icmp(IntPredicate::Ule, distance, span as i64), self.b.new_blocks());
            self.b.branch_if(inside, through, search.default);
            if let Some(misses) = search.misses {
                self.b.weigh([weight_of(ranges), misses]);
            }
            self.b.begin(through);
        }
        if let Some(misses) = search.misses {
            let mut totals = HashMap::from([(search.default, misses)]);
            for range in ranges {
                let total = totals.entry(range.target).or_default();
                *total = total.saturating_add(range.weight);
            }
            let targets = table.of(&self.b.function.jump_targets).iter();
            let weights: Vec<u32> = targets.filter_map(|target| totals.remove(target)).collect();
            self.b.weigh(weights);
        }
        let table = self.b.function.jump_tables.push(table);
        let table = self.b.function.add_symbol(SymbolTarget::JumpTable(table));
        let index = self.b.fit(G_ZEXT, self.b.index_type(), distance);
        self.b.emit(G_BRJT, &[index.into(), table.into()]);
    }
}
