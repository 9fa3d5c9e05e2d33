//! Follows both analyses through the final instructions, and gives each variable its locations.

use lanewright_frame::SlotAddress;
use lanewright_ir::{self as ir, View};
use lanewright_mir::opcode::INLINEASM;
use lanewright_mir::{Function, Machine, SlotId};
use lanewright_support::Span;
use smallvec::SmallVec;

use super::assignments::Assignments;
use super::location::Locator;
use super::terms::{Source, Term};
use super::{Variable, VariableId, Variables};
use crate::function::has_code;
use crate::lists::Moment;
use crate::scopes::Scopes;

/// The state of one pass over the final instructions.
struct Walk<'w> {
    scopes: &'w Scopes,
    machine: &'static Machine,
    slots: &'w dyn Fn(SlotId) -> Option<SlotAddress>,
    /// The variables whose last location has no end yet, sorted.
    open: Vec<VariableId>,
    dirty: Vec<VariableId>,
    is_all_dirty: bool,
}

impl Variables {
    /// Finds the locations in a finished function. `origins` has, for each instruction, the one of
    /// the IR whose variables are in force there.
    pub fn locate(
        &mut self,
        ir: View,
        function: &Function,
        machine: &'static Machine,
        scopes: &Scopes,
        origins: &[Option<ir::InstId>],
        slots: &dyn Fn(SlotId) -> Option<SlotAddress>,
    ) {
        let end = Moment::before(origins.len() as u32);
        let mut walk = Walk {
            scopes,
            machine,
            slots,
            open: Vec::new(),
            dirty: Vec::new(),
            is_all_dirty: true,
        };
        if !self.is_followed {
            self.places.facts.clear();
            self.update(&mut walk, Moment::before(0));
            return walk.open.iter().for_each(|&it| self.close(scopes, it, end));
        }
        self.places.check_final(function);
        let (mut position, mut is_first) = (0, true);
        for &block in &function.layout {
            self.places.enter(function, block);
            walk.is_all_dirty = true;
            self.assignments.leave();
            for &inst in &function.block(block).insts {
                let opcode = function.insts[inst].opcode;
                if !has_code(opcode) {
                    self.places.apply(function, machine, inst);
                    position += 1;
                    continue;
                }
                if let Some(origin) = origins[position as usize] {
                    self.assignments.go_to(ir.body, origin, |changed| match changed {
                        Some(variable) => walk.dirty.push(variable),
                        None => walk.is_all_dirty = true,
                    });
                }
                let start =
                    Moment::before(if std::mem::take(&mut is_first) { 0 } else { position });
                // Inline assembly may have no bytes to be in the middle of.
                let is_opaque = opcode == INLINEASM;
                if !is_opaque {
                    self.update(&mut walk, start);
                }
                let new = self.places.begin(function, machine, inst);
                self.update(&mut walk, if is_opaque { start } else { Moment::during(position) });
                self.places.end(new);
                position += 1;
            }
        }
        walk.open.iter().for_each(|&it| self.close(scopes, it, end));
    }

    /// Ends the variable's last location, and keeps it only within its scope.
    fn close(&mut self, scopes: &Scopes, variable: VariableId, at: Moment) {
        let Variable { scope, locations, .. } = &mut self.all[variable];
        let (hull, (range, _)) =
            (Moment::over(&scopes.hull(*scope)), locations.last_mut().expect("it is open"));
        *range = range.start.max(hull.start)..at.min(hull.end);
        if range.start >= range.end {
            locations.pop();
        }
    }

    /// Looks again at the variables that may have changed.
    fn update(&mut self, walk: &mut Walk, at: Moment) {
        if !walk.is_all_dirty && walk.dirty.is_empty() && self.places.changed.is_empty() {
            return;
        }
        let (state, all) = (&self.assignments.state, &self.assignments.all);
        if std::mem::take(&mut walk.is_all_dirty) {
            walk.dirty.extend(state.iter().map(|it| it.0).chain(walk.open.iter().copied()));
        } else if !self.places.changed.is_empty() {
            self.relatives.add_bases(&mut self.places.changed);
            let is_changed = |term: &Term| matches!(term.source, Source::Value(it) if self.places.changed.contains(&it));
            let touched =
                state.iter().filter(|it| all[it.1].arguments.iter().flatten().any(is_changed));
            walk.dirty.extend(touched.map(|it| it.0));
        }
        self.places.changed.clear();
        walk.dirty.sort_unstable();
        walk.dirty.dedup();
        for variable in walk.dirty.drain(..) {
            self.scratch.clear();
            if at < Moment::before(walk.scopes.hull(self.all[variable].scope).end) {
                let Assignments { state, all, .. } = &self.assignments;
                let own = state[state.partition_point(|it| it.0 < variable)..].iter();
                let mut own: SmallVec<[_; 4]> =
                    own.take_while(|it| it.0 == variable).map(|it| &all[it.1]).collect();
                let (facts, relatives) = (&self.places.facts, &self.relatives);
                let locator =
                    Locator { machine: walk.machine, facts, relatives, slots: walk.slots };
                locator.variable(&mut own, self.all[variable].bits.unwrap_or(0), &mut self.scratch);
            }
            let place = walk.open.binary_search(&variable);
            let current = place
                .ok()
                .and(self.all[variable].locations.last())
                .map_or(&[][..], |it| it.1.of(&self.bytes));
            if *current == self.scratch {
                continue;
            }
            match (place, self.scratch.is_empty()) {
                (Ok(index), true) => _ = walk.open.remove(index),
                (Err(index), _) => walk.open.insert(index, variable),
                (Ok(_), false) => {}
            }
            if place.is_ok() {
                self.close(walk.scopes, variable, at);
            }
            if !self.scratch.is_empty() {
                let expression = Span::push(&mut self.bytes, self.scratch.iter().copied());
                self.all[variable].locations.push((at..at, expression));
            }
        }
    }
}
