//! Where the variables of one function are.
//!
//! Two analyses meet here. [`assignments`] says which value a variable has at each instruction of
//! the IR, and [`places`] says where a value is at each machine instruction, which knows the
//! instruction that it came from. Both keep only what holds on every path, so a variable may be
//! lost but is never wrong.

mod assignments;
mod location;
mod places;
mod relatives;
mod stores;
mod terms;
mod walk;

use std::ops::Range;

use lanewright_ir::debug::{Node, NodeId, NodeKind, Record, RecordKind, SourceLocation, local};
use lanewright_ir::{self as ir, View};
use lanewright_mir::{Function, Machine, VirtReg};
use lanewright_support::{IdVec, Span, define_id};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::assignments::{Assignment, AssignmentId, Assignments};
use self::places::Places;
use self::relatives::Relatives;
use self::stores::Stores;
use self::terms::{Resolver, Source};
use crate::lists::Moment;
use crate::scopes::{ScopeId, Scopes};
use crate::{Context, Result, expression, types};

define_id! {
    pub struct VariableId;
}

/// A variable or a label, in the function itself or in one inlined call.
pub(crate) struct Variable {
    pub id: NodeId,
    pub node: Node,
    pub scope: ScopeId,
    /// Its size, once a record is about a part of it.
    bits: Option<u64>,
    /// For a label, the instruction of the IR that it stands before.
    pub before: Option<ir::InstId>,
    /// The instructions at which it is somewhere, each with the expression in [`Variables::bytes`].
    pub locations: SmallVec<[(Range<Moment>, Span); 1]>,
}

#[derive(Default)]
pub(crate) struct Variables {
    pub all: IdVec<VariableId, Variable>,
    pub bytes: Vec<u8>,
    known: FxHashMap<(NodeId, NodeId), VariableId>,
    resolver: Resolver,
    relatives: Relatives,
    stores: Stores,
    assignments: Assignments,
    interned: FxHashMap<Assignment, AssignmentId>,
    places: Places,
    /// Whether any variable moves.
    is_followed: bool,
    /// The last expression that was decoded, since most are the same.
    expression: (NodeId, Node),
    scratch: Vec<u8>,
}

impl Variables {
    /// The variable for a node, which is added if it is new.
    pub fn find(
        &mut self,
        context: Context,
        scopes: &mut Scopes,
        id: NodeId,
        inlined_at: NodeId,
    ) -> Result<VariableId> {
        if let Some(&known) = self.known.get(&(id, inlined_at)) {
            return Ok(known);
        }
        let node = context.metadata.node(id)?;
        let (scope, _) = scopes.find(context, node.get(local::SCOPE), inlined_at)?;
        let variable = self.all.push(Variable {
            id,
            node,
            scope,
            bits: None,
            before: None,
            locations: SmallVec::new(),
        });
        self.known.insert((id, inlined_at), variable);
        Ok(variable)
    }

    /// Reads the records of a function that is about to be allocated. `local` gives the register
    /// that a value of the IR was translated to.
    pub fn start(
        &mut self,
        context: Context,
        scopes: &mut Scopes,
        ir: View,
        function: &Function,
        local: &dyn Fn(ir::LocalId) -> Option<VirtReg>,
    ) -> Result {
        self.all.clear();
        self.bytes.clear();
        self.known.clear();
        self.interned.clear();
        self.assignments.all.clear();
        self.assignments.events.clear();
        self.assignments.declared.clear();
        self.resolver.start(function);
        let debug = &ir.body.debug;
        self.stores.start(ir.body);
        let (mut is_declared, mut others) = (Vec::new(), Vec::new());
        for record in &debug.records {
            let own = ir.body.insts[record.before].location.checked_sub(1);
            let location = match record.location.some() {
                Some(location) => SourceLocation::of(&context.metadata.node(location)?)?,
                None => debug.locations[own.ok_or("a debug record has no location")? as usize],
            };
            let variable = self.find(context, scopes, record.subject, location.inlined_at)?;
            if record.kind == RecordKind::Label {
                self.all[variable].before = Some(record.before);
                continue;
            }
            let assignment = self.assignment(context, ir, function, variable, record, local)?;
            is_declared.resize(self.all.len(), false);
            if record.kind != RecordKind::Declare {
                others.push((record, assignment));
                continue;
            }
            let Assignments { all, declared, .. } = &mut self.assignments;
            let is_repeated = std::mem::replace(&mut is_declared[variable.index()], true)
                && declared.iter().any(|it| it.0 == variable && all[it.1].overlaps(&assignment));
            if !is_repeated && !assignment.arguments.is_empty() {
                declared.push((variable, all.push(assignment)));
            }
        }
        self.add_events(ir.body, others);
        self.assignments.declare_stored(self.all.len());
        let all = self.assignments.all.values().iter();
        let mut wanted = all
            .flat_map(|it| it.arguments.iter().flatten())
            .filter_map(|term| match term.source {
                Source::Value(value) => Some(value),
                _ => None,
            })
            .peekable();
        self.is_followed = wanted.peek().is_some() || !self.assignments.events.is_empty();
        if self.is_followed {
            let wanted = self.relatives.start(function, wanted);
            self.places.start(function, wanted);
        }
        self.assignments.solve(ir.body);
        Ok(())
    }

    /// Takes the records that say what a variable is from some point on.
    fn add_events(&mut self, body: &ir::Body, records: Vec<(&Record, Assignment)>) {
        let mut is_in_memory = vec![false; if records.is_empty() { 0 } else { self.all.len() }];
        for (record, it) in &records {
            let is_home = matches!(record.kind, RecordKind::Home(_)) && !it.arguments.is_empty();
            is_in_memory[it.variable.index()] |= is_home;
        }
        let Assignments { all, events, .. } = &mut self.assignments;
        let mut add = |before, assignment| {
            let id = self.interned.entry(assignment).or_insert_with_key(|it| all.push(it.clone()));
            events.push((before, *id));
        };
        let mut fragment = None;
        for (record, mut assignment) in records {
            // The value that is assigned to a variable in memory is not used even if its store is
            // gone, since a call may change the variable without any record.
            match (record.kind, is_in_memory[assignment.variable.index()]) {
                (RecordKind::Assign, true) => fragment = assignment.fragment,
                (RecordKind::Home(link), true) => {
                    assignment.fragment = fragment;
                    for (before, is_stored) in self.stores.changes(body, link, record.before) {
                        let arguments = assignment.arguments.iter().filter(|_| is_stored).cloned();
                        add(
                            before,
                            Assignment { arguments: arguments.collect(), ..assignment.clone() },
                        );
                    }
                }
                (RecordKind::Home(_), false) => {}
                _ => add(record.before, assignment),
            }
        }
        events.sort_by_key(|event| event.0);
    }

    fn assignment(
        &mut self,
        context: Context,
        ir: View,
        function: &Function,
        variable: VariableId,
        record: &Record,
        local: &dyn Fn(ir::LocalId) -> Option<VirtReg>,
    ) -> Result<Assignment> {
        if self.expression.0 != record.expression || record.expression == NodeId::NULL {
            let node = context.node_of_kind(
                record.expression,
                NodeKind::Expression,
                "an expression is none",
            )?;
            self.expression = (record.expression, node);
        }
        let (operations, fragment) =
            expression::split_fragment(self.expression.1.fields.get(1..).unwrap_or_default());
        let values = record.values.of(&ir.body.debug.values).iter();
        let mut arguments: SmallVec<[_; 1]> =
            values.map(|&it| self.resolver.terms(ir, function, it, local)).collect();
        if arguments.iter().any(|terms| terms.iter().all(|term| term.source == Source::Unknown)) {
            arguments.clear();
        }
        let own = &mut self.all[variable];
        if own.bits.is_none() && (fragment.is_some() || arguments.iter().any(|it| it.len() > 1)) {
            own.bits = Some(types::size_of(context, own.node.get(local::TYPE))?);
        }
        let is_address = matches!(record.kind, RecordKind::Declare | RecordKind::Home(_));
        Ok(Assignment { variable, fragment, is_address, operations: operations.into(), arguments })
    }

    pub fn allocated(&mut self, function: &Function, machine: &Machine) {
        if self.is_followed {
            self.places.solve(function, machine);
        }
    }
}
