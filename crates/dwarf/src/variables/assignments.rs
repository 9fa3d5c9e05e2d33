//! What each variable is at each instruction of the IR, on all paths that lead there.

use lanewright_ir::{BlockId, Body, InstId};
use lanewright_support::{IdVec, define_id};
use smallvec::SmallVec;

use super::VariableId;
use super::terms::{Source, Terms};
use crate::expression::Fragment;
use crate::origins::block_of;

/// The entries that the analysis may copy before it gives up on carrying them between blocks.
const BUDGET: usize = 1 << 25;

define_id! {
    pub struct AssignmentId;
}

/// Equal ones have the same id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Assignment {
    pub variable: VariableId,
    pub fragment: Option<Fragment>,
    /// Whether the expression gives the variable's address instead of its value.
    pub is_address: bool,
    pub operations: SmallVec<[u64; 2]>,
    /// None if the variable is lost.
    pub arguments: SmallVec<[Terms; 1]>,
}

impl Assignment {
    /// Whether this puts the whole variable in a slot, and `other` puts some of it in the same.
    fn stores_all_of(&self, other: &Self) -> bool {
        let slot = |it: &Self| match it.arguments.first()?.first()?.source {
            Source::Frame(slot) if it.is_address => Some(slot),
            _ => None,
        };
        self.fragment.is_none() && slot(self).is_some() && slot(self) == slot(other)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.fragment.zip(other.fragment).is_none_or(|(one, other)| {
            one.offset < other.offset + other.size && other.offset < one.offset + one.size
        })
    }
}

/// Sorted.
pub(super) type State = Vec<(VariableId, AssignmentId)>;

#[derive(Default)]
pub(super) struct Assignments {
    pub all: IdVec<AssignmentId, Assignment>,
    /// Each with the instruction before which it takes effect, in the order of those.
    pub events: Vec<(InstId, AssignmentId)>,
    /// What holds throughout, unless an event says otherwise.
    pub declared: State,
    entries: IdVec<BlockId, Option<State>>,
    /// What holds once the events up to `next` have taken effect, at the instruction `at`.
    pub state: State,
    at: Option<(BlockId, InstId)>,
    next: usize,
}

impl Assignments {
    fn assign(&mut self, id: AssignmentId) -> VariableId {
        let (new, all) = (&self.all[id], &self.all);
        let start = self.state.partition_point(|it| it.0 < new.variable);
        let end = start + self.state[start..].partition_point(|it| it.0 == new.variable);
        if self.state[start..end].iter().any(|it| all[it.1].stores_all_of(new)) {
            return new.variable;
        }
        self.state.extract_if(start..end, |it| all[it.1].overlaps(new)).for_each(drop);
        if !new.arguments.is_empty() {
            let at = self.state.partition_point(|&it| it < (new.variable, id));
            self.state.insert(at, (new.variable, id));
        }
        new.variable
    }

    /// A variable that starts out whole in memory, and is always stored there, needs no following.
    pub fn declare_stored(&mut self, variables: usize) {
        // Its first assignment, or `NONE` once another says something else.
        let mut homes: Vec<Option<AssignmentId>> = vec![None; variables];
        for &(_, id) in &self.events {
            let new = &self.all[id];
            let home = homes[new.variable.index()].get_or_insert(id);
            if !self.all.get(*home).is_some_and(|it| it.stores_all_of(new)) {
                *home = AssignmentId::NONE;
            }
        }
        let home_of = |variable: usize| homes[variable].and_then(AssignmentId::some);
        self.events.retain(|it| home_of(self.all[it.1].variable.index()).is_none());
        for id in (0..variables).filter_map(home_of) {
            let variable = self.all[id].variable;
            self.declared.retain(|it| it.0 != variable);
            self.declared.push((variable, id));
        }
    }

    pub fn solve(&mut self, body: &Body) {
        self.declared.sort_unstable();
        self.entries.reset(body.blocks.len(), None);
        self.entries[BlockId::ENTRY] = Some(self.declared.clone());
        let mut is_stale: IdVec<BlockId, bool> =
            self.entries.values().iter().map(Option::is_some).collect();
        let mut budget = if self.events.is_empty() { 0 } else { BUDGET };
        while budget > 0 && is_stale.values().contains(&true) {
            for &block in body.order() {
                if budget == 0 || !std::mem::take(&mut is_stale[block]) {
                    continue;
                }
                self.at = None;
                self.go_to(body, InstId(body.blocks[block].insts.range().end as u32 - 1), |_| {});
                for &next in body.control_flow.successors(block) {
                    budget = budget.saturating_sub(self.state.len() + 1);
                    let known = self.entries[next].get_or_insert_with(|| {
                        is_stale[next] = true;
                        self.state.clone()
                    });
                    let count = known.len();
                    known.retain(|it| self.state.binary_search(it).is_ok());
                    is_stale[next] |= known.len() < count;
                }
            }
        }
        if budget == 0 {
            self.entries.reset(body.blocks.len(), None);
        }
        self.leave();
    }

    /// Keeps only what holds everywhere.
    pub fn leave(&mut self) {
        self.at = None;
        self.state.clone_from(&self.declared);
    }

    /// Makes `state` that just before `inst`. `changed` hears of each variable that may differ, or
    /// of `None` if any may.
    pub fn go_to(
        &mut self,
        body: &Body,
        inst: InstId,
        mut changed: impl FnMut(Option<VariableId>),
    ) {
        if self.events.is_empty() {
            return;
        }
        let is_ahead = |&(block, at): &(BlockId, InstId)| {
            at <= inst && inst.index() < body.blocks[block].insts.range().end
        };
        let block = self.at.filter(is_ahead).map(|(block, _)| block).unwrap_or_else(|| {
            let block = block_of(body, inst);
            self.state.clone_from(self.entries[block].as_ref().unwrap_or(&self.declared));
            self.next = self.events.partition_point(|it| it.0.0 < body.blocks[block].insts.start);
            changed(None);
            block
        });
        self.at = Some((block, inst));
        while let Some(&(_, id)) = self.events.get(self.next).filter(|it| it.0 <= inst) {
            self.next += 1;
            changed(Some(self.assign(id)));
        }
    }
}
