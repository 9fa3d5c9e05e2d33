//! One worker's part: the lines, the scopes and the variables of each function that it compiles.

use gimli::constants::*;
use lanewright_emit::{Content, Emitter, Table, TableEnd};
use lanewright_frame::SlotAddress;
use lanewright_ir::debug::{Malformed, Node, NodeId, NodeKind, subprogram};
use lanewright_ir::{self as ir, View};
use lanewright_mir::opcode::INLINEASM;
use lanewright_mir::{Function, FunctionFlags, GlobalId, Opcode, SlotId, VirtReg};
use lanewright_support::{IdVec, Span};

use crate::forest::{EntryId, Forest, Value};
use crate::lines::{Row, Sequence};
use crate::lists::{self, Moment, Points};
use crate::origins::Origins;
use crate::scopes::{ScopeId, Scopes};
use crate::variables::{VariableId, Variables};
use crate::{Context, Result, frames};

/// One function. Its parts are in those of the same names in [`Descriptions`].
pub(crate) struct Description {
    pub global: GlobalId,
    pub unit: NodeId,
    /// What its entry belongs in.
    pub scope: NodeId,
    pub bounds: [Content; 2],
    pub entries: Span,
    pub files: Span,
    pub inlined: Span,
    pub retained: Span,
    pub lines: [TableEnd; 2],
    pub ranges: [TableEnd; 2],
    pub locations: [TableEnd; 2],
    pub frame: [TableEnd; 2],
}

/// The functions that one worker has described.
#[derive(Default)]
pub struct Descriptions {
    pub(crate) functions: Vec<Description>,
    pub(crate) forest: Forest,
    /// Where the line table needs the number of a file.
    pub(crate) files: Vec<(u32, NodeId)>,
    /// The functions that are inlined.
    pub(crate) inlined: Vec<NodeId>,
    /// The types and imports that functions keep for the debugger.
    pub(crate) retained: Vec<NodeId>,
    pub(crate) lines: Table,
    pub(crate) ranges: Table,
    pub(crate) locations: Table,
    pub(crate) frames: Table,
    /// The first, with its function.
    pub(crate) damage: Option<(GlobalId, Malformed)>,
}

pub struct Describer<'a> {
    context: Context<'a>,
    out: Descriptions,
    /// The current function's, unless it has no debug information or that is damaged.
    subprogram: Option<Node>,
    scopes: Scopes,
    variables: Variables,
    origins: Origins,
}

pub(crate) fn has_code(opcode: Opcode) -> bool {
    opcode.0 >= Opcode::FIRST_TARGET || opcode == INLINEASM
}

impl<'a> Describer<'a> {
    pub fn new(context: Context<'a>) -> Self {
        let (out, scopes, variables, origins) = Default::default();
        Self { context, out, subprogram: None, scopes, variables, origins }
    }

    pub fn finish(self) -> Descriptions {
        self.out
    }

    fn attempt(&mut self, function: &Function, step: impl FnOnce(&mut Self) -> Result) {
        if let Err(damage) = step(self) {
            self.out.damage.get_or_insert((function.global, damage));
            self.subprogram = None;
        }
    }

    /// Starts on a function that is about to be allocated. `local` gives the register that a value
    /// of the IR was translated to.
    pub fn selected(
        &mut self,
        ir: View,
        function: &Function,
        local: &dyn Fn(ir::LocalId) -> Option<VirtReg>,
    ) {
        self.subprogram = None;
        self.attempt(function, |this| {
            let debug = &ir.body.debug;
            debug.damage.map_or(Ok(()), Err)?;
            let Some(id) = debug.subprogram.some() else { return Ok(()) };
            let node = this.context.node_of_kind(
                id,
                NodeKind::Subprogram,
                "a function has no DISubprogram",
            )?;
            this.scopes.start(id, node.get(subprogram::FILE));
            this.origins.start(ir.body, function);
            this.subprogram = Some(node);
            this.variables.start(this.context, &mut this.scopes, ir, function, local)
        });
    }

    pub fn allocated(&mut self, function: &Function) {
        if self.subprogram.is_some() {
            self.variables.allocated(function, self.context.target.machine());
        }
    }

    /// Describes the function that `emitter` has just emitted.
    pub fn emitted(
        &mut self,
        ir: View,
        function: &Function,
        emitter: &mut Emitter,
        slots: &dyn Fn(SlotId) -> Option<SlotAddress>,
    ) {
        let Some(node) = self.subprogram.take() else { return };
        let mut points =
            Points { function: function.global, offsets: emitter.offsets(), marks: Vec::new() };
        self.attempt(function, |this| this.describe(ir, function, &node, &mut points, slots));
        let marks = points.marks;
        emitter.add_marks(marks);
    }

    fn describe(
        &mut self,
        ir: View,
        function: &Function,
        node: &Node,
        points: &mut Points,
        slots: &dyn Fn(SlotId) -> Option<SlotAddress>,
    ) -> Result {
        let (context, out) = (self.context, &self.out);
        let [lines, ranges, locations, frame] =
            [&out.lines, &out.ranges, &out.locations, &out.frames].map(Table::end);
        let [entries, files, inlined, retained] =
            [out.forest.entries.len(), out.files.len(), out.inlined.len(), out.retained.len()];
        self.origins.find(ir.body, function);
        self.write_lines(ir, function, node, points)?;
        self.origins.fill_starts(function);
        self.variables.locate(
            ir,
            function,
            context.target.machine(),
            &self.scopes,
            &self.origins.all,
            slots,
        );
        for member in
            context.list(node.get(subprogram::RETAINED))?.members().filter_map(NodeId::some)
        {
            match context.metadata.node(member)?.kind {
                NodeKind::LocalVariable | NodeKind::Label => {
                    self.variables.find(context, &mut self.scopes, member, NodeId::NULL)?;
                }
                _ => self.out.retained.push(member),
            }
        }
        self.write_entries(node, points)?;

        let (out, end) = (&mut self.out, self.origins.all.len() as u32);
        if function.flags.contains(FunctionFlags::DEBUG_FRAME) {
            frames::write_function(context, function, end, points, &mut out.frames);
        }
        let is_member = node.get(subprogram::DECLARATION) != NodeId::NULL;
        out.functions.push(Description {
            global: function.global,
            unit: node.get(subprogram::UNIT),
            scope: if is_member { NodeId::NULL } else { node.get(subprogram::SCOPE) },
            bounds: [points.at(0), points.at(end)],
            entries: Span::since(entries, out.forest.entries.values()),
            files: Span::since(files, &out.files),
            inlined: Span::since(inlined, &out.inlined),
            retained: Span::since(retained, &out.retained),
            lines: [lines, out.lines.end()],
            ranges: [ranges, out.ranges.end()],
            locations: [locations, out.locations.end()],
            frame: [frame, out.frames.end()],
        });
        Ok(())
    }

    /// Also finds the instructions of each scope.
    fn write_lines(
        &mut self,
        ir: View,
        function: &Function,
        node: &Node,
        points: &mut Points,
    ) -> Result {
        let Self { context, out, scopes, origins, .. } = self;
        let mut sequence = Sequence::new(*context, &mut out.lines, &mut out.files, points);
        let line = Some(node.number(subprogram::SCOPE_LINE)).filter(|&it| it != 0);
        let line = line.unwrap_or(node.number(subprogram::LINE)) as u32;
        let file = node.get(subprogram::FILE);
        if file != NodeId::NULL {
            sequence.add(points, 0, Row { file, line, column: 0 }, false);
        }
        let location_of =
            |origin: &Option<ir::InstId>| origin.map_or(0, |it| ir.body.insts[it].location);
        let (mut position, mut current, mut is_in_prologue) = (0, 0, true);
        let mut scope = ((NodeId::NULL, NodeId::NULL), (Scopes::ROOT, file));
        for &block in &function.layout {
            let insts = &function.block(block).insts;
            // What a block starts with belongs to its first line, and not to the block before it.
            let origins = &origins.all[position as usize..][..insts.len()];
            let first = origins.iter().map(location_of).find(|&it| it != 0);
            let mut inherited = first.filter(|_| !is_in_prologue);
            for (&inst, origin) in insts.iter().zip(origins) {
                position += 1;
                if !has_code(function.insts[inst].opcode) {
                    continue;
                }
                let number = inherited.take().unwrap_or_else(|| location_of(origin));
                if number == 0 || std::mem::replace(&mut current, number) == number {
                    continue;
                }
                let location = ir.body.debug.locations[number as usize - 1];
                if scope.0 != (location.scope, location.inlined_at) {
                    let found = scopes.find(*context, location.scope, location.inlined_at)?;
                    scope = ((location.scope, location.inlined_at), found);
                    scopes.enter(found.0, position - 1);
                }
                let row = Row { file: scope.1.1, line: location.line, column: location.column };
                if row.file != NodeId::NULL && (row.line != 0 || !is_in_prologue) {
                    sequence.add(points, position - 1, row, std::mem::take(&mut is_in_prologue));
                }
            }
        }
        scopes.finish(position);
        sequence.end(points, position);
        Ok(())
    }

    fn write_entries(&mut self, node: &Node, points: &mut Points) -> Result {
        // Each scope has its parameters in their order, and then the rest as they came.
        let mut order: Vec<_> = (self.variables.all.iter())
            .map(|(id, it)| (it.scope, Forest::argument(&it.node).wrapping_sub(1), id))
            .collect();
        order.sort_unstable();
        let (mut rest, mut entries) = (&order[..], IdVec::<ScopeId, EntryId>::default());
        for id in self.scopes.all.ids() {
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|it| it.0 == id));
            let scope = &self.scopes.all[id];
            let parent = entries.get(scope.parent).copied().unwrap_or(EntryId::NONE);
            if scope.ranges.is_empty()
                || id != Scopes::ROOT && scope.call.is_none() && own.is_empty()
            {
                entries.push(parent);
                continue;
            }
            let entry = self.write_scope(id, parent, node, points)?;
            entries.push(entry);
            own.iter().try_for_each(|it| self.write_variable(it.2, entry, points))?;
        }
        let (context, root) = (self.context, entries[Scopes::ROOT]);
        self.out.forest.template_parameters(context, root, node.get(subprogram::TEMPLATE), 0)
    }

    fn write_scope(
        &mut self,
        id: ScopeId,
        parent: EntryId,
        node: &Node,
        points: &mut Points,
    ) -> Result<EntryId> {
        let (scope, forest) = (&self.scopes.all[id], &mut self.out.forest);
        let is_inlined = scope.inlined_at != NodeId::NULL;
        let tag = match (id, scope.call) {
            (Scopes::ROOT, _) => DW_TAG_subprogram,
            (_, Some(_)) => DW_TAG_inlined_subroutine,
            (_, None) => DW_TAG_lexical_block,
        };
        let entry = forest.open(tag, parent, if is_inlined { NodeId::NULL } else { scope.node });
        if is_inlined {
            forest.add(DW_AT_abstract_origin, Value::Abstract(scope.node));
        } else if id == Scopes::ROOT {
            forest.subprogram(self.context, node)?;
            forest.end_inheritable();
            forest.expression(DW_AT_frame_base, &[DW_OP_call_frame_cfa.0]);
        }
        if let [only] = &scope.ranges[..] {
            forest.add(DW_AT_low_pc, Value::Address(points.at(only.start)));
            let size = points.distance(only.start, only.end).map(|it| Value::Unsigned(it.into()));
            forest.add(DW_AT_high_pc, size.unwrap_or_else(|| Value::Address(points.at(only.end))));
        } else {
            let ranges = scope.ranges.iter().map(|range| (Moment::over(range), None));
            forest.add(
                DW_AT_ranges,
                Value::Ranges(lists::write(self.context, points, ranges, &mut self.out.ranges)),
            );
        }
        if let Some((call, file)) = scope.call {
            file.some().into_iter().for_each(|file| forest.add(DW_AT_call_file, Value::File(file)));
            forest.number(DW_AT_call_line, call.line.into());
            forest.number(DW_AT_call_column, call.column.into());
            self.out.inlined.push(scope.node);
        }
        Ok(entry)
    }

    fn write_variable(&mut self, id: VariableId, parent: EntryId, points: &mut Points) -> Result {
        let (variable, forest) = (&self.variables.all[id], &mut self.out.forest);
        let (tag, bytes) = (Forest::local_tag(&variable.node)?, &self.variables.bytes);
        if self.scopes.all[variable.scope].inlined_at != NodeId::NULL {
            forest.open(tag, parent, NodeId::NULL);
            forest.add(DW_AT_abstract_origin, Value::Abstract(variable.id));
        } else {
            forest.open(tag, parent, variable.id);
            forest.local(&variable.node);
            forest.end_inheritable();
        }
        if let Some(before) = variable.before {
            let later = (0..).zip(&self.origins.all).filter(|it| *it.1 >= Some(before));
            if let Some((position, _)) = later.min_by_key(|it| it.1) {
                forest.add(DW_AT_low_pc, Value::Address(points.at(position)));
            }
        }
        match &variable.locations[..] {
            [] => {}
            [(range, expression)] if *range == Moment::over(&self.scopes.hull(variable.scope)) => {
                forest.expression(DW_AT_location, expression.of(bytes));
            }
            all => {
                let all = all.iter().map(|(range, it)| (range.clone(), Some(it.of(bytes))));
                let list = lists::write(self.context, points, all, &mut self.out.locations);
                forest.add(DW_AT_location, Value::Locations(list));
            }
        }
        Ok(())
    }
}
