//! Coalescing: joins the two sides of ties and phis into webs, the most frequent first.
//!
//! The values of a web are of one family of classes and are never live at the same point, so they
//! can share a register and a slot. What cannot be joined leaves hints. Nothing is joined in a
//! function where a call returns twice, since the second return would find the slot overwritten.

use std::collections::BTreeMap;

use lanewright_mir::{Function, FunctionFlags, RegClass, VirtReg};
use lanewright_support::IdVec;

use super::flow::Flow;
use super::liveness::{Home, Liveness, Need, PhiInput, Site, Target};
use super::{Point, USE};
use crate::classes::Classes;

pub(super) struct Webs {
    /// For each value, the one that names its web.
    pub(super) leaders: IdVec<VirtReg, VirtReg>,
    /// For each leader, the widest class in the web.
    classes: IdVec<VirtReg, RegClass>,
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
        let can_join = |value: VirtReg| {
            live.values[value].home == Home::Slot && !live.values[value].segments.is_empty()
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

        let mut spans: IdVec<VirtReg, BTreeMap<Point, Point>> = IdVec::default();
        spans.reset(live.values.len(), BTreeMap::new());
        for (a, b, _) in pairs {
            let mut pair = [webs.find(a), webs.find(b)];
            let [x, y] = pair.map(|leader| webs.classes[leader]);
            if pair[0] == pair[1] || !classes.same_family(x, y) {
                continue;
            }
            for leader in pair {
                if spans[leader].is_empty() {
                    spans[leader]
                        .extend(live.values[leader].segments.iter().map(|s| (s.start, s.end)));
                }
            }
            pair.sort_by_key(|&leader| spans[leader].len());
            let [small, large] = pair;
            let overlaps = |(&start, &end): (&Point, &Point)| {
                spans[large].range(..end).next_back().is_some_and(|(_, &last)| last > start)
            };
            if !spans[small].iter().any(overlaps) {
                let moved = std::mem::take(&mut spans[small]);
                spans[large].extend(moved);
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
                    live.values[value].sites.push(Site {
                        start,
                        end,
                        frequency,
                        need: Need::Move,
                        hint,
                    });
                }
            }
        }
        webs
    }

    fn find(&mut self, mut value: VirtReg) -> VirtReg {
        while self.leaders[value] != value {
            self.leaders[value] = self.leaders[self.leaders[value]];
            value = self.leaders[value];
        }
        value
    }

    /// The class in which `value` is moved and spilled.
    pub(super) fn class_of(&self, value: VirtReg) -> RegClass {
        self.classes[self.leaders[value]]
    }
}
