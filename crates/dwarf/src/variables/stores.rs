//! Which assignments to a variable in memory still reach it, after the optimiser has deleted and
//! moved stores. A `DIAssignID` links the record of an assignment with its stores.

use lanewright_ir::debug::{NodeId, RecordKind};
use lanewright_ir::{BlockId, Body, InstId};
use lanewright_support::IdVec;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::origins::block_of;

#[derive(Default)]
pub(super) struct Stores {
    /// For each link, its stores, and the instructions that its records stand before.
    links: FxHashMap<NodeId, [SmallVec<[InstId; 2]>; 2]>,
    /// The position of each block in reverse post-order.
    ranks: IdVec<BlockId, u32>,
}

impl Stores {
    pub fn start(&mut self, body: &Body) {
        self.links.clear();
        if body.debug.stores.is_empty() {
            return;
        }
        for &(link, store) in &body.debug.stores {
            self.links.entry(link).or_default()[0].push(store);
        }
        for record in &body.debug.records {
            if let RecordKind::Home(link) = record.kind {
                self.links.entry(link).or_default()[1].push(record.before);
            }
        }
        self.ranks.reset(body.blocks.len(), 0);
        (0..).zip(body.order()).for_each(|(rank, &block)| self.ranks[block] = rank);
    }

    /// The instructions before which memory comes to hold the assignment whose record stands
    /// `before` one (`true`), or to differ from the variable (`false`).
    pub fn changes(
        &self,
        body: &Body,
        link: NodeId,
        before: InstId,
    ) -> SmallVec<[(InstId, bool); 2]> {
        let Some([stores, records]) = self.links.get(&link) else {
            return [(before, false)].into_iter().collect();
        };
        let leads_to = |store: InstId, record: InstId| {
            store < record
                && body.blocks[block_of(body, store)].insts.range().contains(&record.index())
        };
        let rank = |inst| (self.ranks[block_of(body, inst)], inst);
        let mut changes = SmallVec::new();
        // Unrolling gives one link to many stores, each beside its record.
        let is_beside = stores.binary_search(&InstId(before.0.wrapping_sub(1))).is_ok();
        changes.push((before, is_beside || stores.iter().any(|&store| leads_to(store, before))));
        for &store in if records[0] == before { &stores[..] } else { &[] } {
            let after = InstId(store.0 + 1);
            if records.binary_search(&after).is_ok() || body.insts[store].kind.is_terminator() {
                continue;
            }
            // Memory catches up at a store that has sunk, and runs ahead at one that has risen.
            let is_early = records.iter().any(|&record| leads_to(store, record));
            changes.push((after, !is_early && records.iter().any(|&it| rank(it) <= rank(store))));
        }
        changes
    }
}
