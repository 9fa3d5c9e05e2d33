//! Coalescing: joins the two sides of ties and phis into webs, the most frequent first.
//!
//! The values of a web are of one family of classes and are never live at the same point, so they
//! can share a register and a slot. What cannot be joined leaves hints. Nothing is joined in a
//! function where a call returns twice, since the second return would find the slot overwritten.

use lanewright_mir::{Function, FunctionFlags, RegClass};
use lanewright_support::IdVec;

use super::USE;
use super::flow::Flow;
use super::life::Life;
use super::liveness::{Liveness, Need, Site, Target};
use super::values::{Home, PhiInput, ValueId};
use crate::classes::Classes;

pub(super) struct Webs {
    /// For each value, the one that names its web.
    pub(super) leaders: IdVec<ValueId, ValueId>,
    /// For each leader, the widest class in the web.
    classes: IdVec<ValueId, RegClass>,
}

impl Webs {
    pub(super) fn new(
        function: &Function,
        live: &mut Liveness,
        classes: &Classes,
        flow: &Flow,
    ) -> Self {
        let mut webs = Self {
            leaders: live.values.ids().collect(),
            classes: live.values.values().iter().map(|value| value.class).collect(),
        };
        let mut pairs = std::mem::take(&mut live.ties);
        let can_join = |value: ValueId| {
            live.values[value].home == Home::Slot && live.values[value].has_segments()
        };
        pairs.retain(|&(result, ..)| can_join(result));
        let is_plain =
            |each: &PhiInput| !flow.blocks[each.to].is_sealed && !live.is_born_on_edge(each);
        let inputs =
            live.inputs.iter().filter(|e| can_join(e.phi) && can_join(e.input) && is_plain(e));
        let inputs: Vec<_> = inputs.map(|&e| (e, flow.edge_frequency(e.from, e.to))).collect();
        // A move on an edge may cost a jump as well.
        pairs.extend(
            inputs.iter().map(|&(each, frequency)| (each.phi, each.input, 2.0 * frequency)),
        );
        if function.flags.contains(FunctionFlags::RETURNS_TWICE) {
            pairs.clear();
        }
        pairs.sort_by(|a, b| b.2.total_cmp(&a.2));

        let mut lives: IdVec<ValueId, Life> = live.values.ids().map(|_| Life::default()).collect();
        for (a, b, _) in pairs {
            let mut pair = [webs.find(a), webs.find(b)];
            let [x, y] = pair.map(|leader| webs.classes[leader]);
            if pair[0] == pair[1] || !classes.same_family(x, y) {
                continue;
            }
            for leader in pair {
                if lives[leader].len() == 0 {
                    let ranges = live.segments[leader].iter().map(|it| (it.start, it.end));
                    lives[leader] = Life::Short(ranges.collect());
                }
            }
            if lives[pair[0]].len() >= lives[pair[1]].len() {
                pair.reverse();
            }
            let [small, large] = pair;
            if !lives[small].overlaps(&lives[large]) {
                let joining = std::mem::take(&mut lives[small]);
                lives[large].absorb(joining);
                webs.leaders[small] = large;
                webs.classes[large] = classes.by_width(x, y)[1];
            }
        }
        for value in live.values.ids() {
            webs.leaders[value] = webs.find(value);
        }

        for (each, frequency) in inputs {
            if webs.leaders[each.phi] != webs.leaders[each.input] {
                let (from, to) = (&flow.blocks[each.from], &flow.blocks[each.to]);
                for (value, other, start, end) in [
                    (each.phi, each.input, to.start, to.start + 1),
                    (each.input, each.phi, from.exit + USE, from.end),
                ] {
                    let hint = Target::Value(other);
                    live.sites
                        .push((value, Site { start, end, frequency, need: Need::Move, hint }));
                }
            }
        }
        webs
    }

    fn find(&mut self, mut value: ValueId) -> ValueId {
        while self.leaders[value] != value {
            self.leaders[value] = self.leaders[self.leaders[value]];
            value = self.leaders[value];
        }
        value
    }

    /// The class in which `value` is moved and spilled.
    pub(super) fn class_of(&self, value: ValueId) -> RegClass {
        self.classes[self.leaders[value]]
    }
}
