//! Joins the functions of one compile unit with all that they refer to.
//!
//! A unit has its own copy of anything that it shares with another, so no reference leaves it.

use gimli::constants::*;
use lanewright_emit::{Content, Table};
use lanewright_ir::debug::{
    Node, NodeId, NodeKind, block, common_block, derived_type, global, global_expression, import,
    local, module, namespace, subprogram, unit,
};
use lanewright_mir::GlobalId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::own_flag;
use crate::forest::{EntryId, Forest, Value};
use crate::function::{Description, Descriptions};
use crate::{Context, MAX_DEPTH, Result, Section, Sections, TOO_DEEP, expression, lists};

const ROOT: EntryId = EntryId(0);
const NO_DEBUG: u64 = 0;

pub(crate) type Functions<'a> = [(&'a Descriptions, &'a Description)];

/// For each global variable, the symbols that hold its parts, each with its expression.
pub(crate) struct Addresses(FxHashMap<NodeId, Vec<(GlobalId, NodeId)>>);

impl Addresses {
    pub fn new(context: Context) -> Result<Self> {
        let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (global, id) in context.metadata.attachments()? {
            let node = context.metadata.node(id)?;
            if node.kind == NodeKind::GlobalVariableExpression
                && context.module.globals[global].is_definition()
            {
                let parts = all.entry(node.get(global_expression::VARIABLE)).or_default();
                parts.push((global, node.get(global_expression::EXPRESSION)));
            }
        }
        Ok(Self(all))
    }
}

pub(crate) struct Unit<'a> {
    pub context: Context<'a>,
    pub file: NodeId,
    pub directory: NodeId,
    pub forest: Forest,
    /// Nodes that must get an entry although nothing refers to them.
    pub wanted: Vec<NodeId>,
    addresses: &'a Addresses,
    /// The expressions of global variables that have become constants.
    constants: FxHashMap<NodeId, NodeId>,
    /// The entries of shared nodes, and of what only inlined copies have in common.
    shared: FxHashMap<NodeId, EntryId>,
    /// The entries that functions have for their own scopes and for hidden variables.
    concrete: FxHashMap<NodeId, EntryId>,
    inlined: FxHashSet<NodeId>,
    /// The entry of each function, with its parent, which may come later in the forest.
    pub parents: Vec<(EntryId, EntryId)>,
}

impl<'a> Unit<'a> {
    /// `None` if the unit asks for no debug information.
    pub fn build(
        context: Context<'a>,
        id: NodeId,
        functions: &Functions,
        addresses: &'a Addresses,
        sections: &mut Sections,
    ) -> Result<Option<Self>> {
        let node =
            context.node_of_kind(id, NodeKind::CompileUnit, "a unit is not a DICompileUnit")?;
        if node.number(unit::EMISSION) == NO_DEBUG {
            return Ok(None);
        }
        let file =
            context.node_of_kind(node.get(unit::FILE), NodeKind::File, "a unit has no file")?;
        let inlined = functions.iter().flat_map(|(worker, it)| it.inlined.of(&worker.inlined));
        let mut this = Self {
            context,
            file: node.get(unit::FILE),
            directory: file.get(lanewright_ir::debug::file::DIRECTORY),
            forest: Forest::default(),
            wanted: Vec::new(),
            addresses,
            constants: FxHashMap::default(),
            shared: FxHashMap::default(),
            concrete: FxHashMap::default(),
            inlined: inlined.copied().collect(),
            parents: Vec::new(),
        };
        let forest = &mut this.forest;
        forest.open(DW_TAG_compile_unit, EntryId::NONE, NodeId::NULL);
        forest.string(DW_AT_producer, node.get(unit::PRODUCER));
        forest.number(DW_AT_language, node.number(unit::LANGUAGE) & 0xffff);
        forest.string(DW_AT_name, file.get(lanewright_ir::debug::file::NAME));
        forest.string(DW_AT_comp_dir, this.directory);
        let lines = Content::Table(Section::Lines as u8, sections[Section::Lines].end().bytes);
        forest.add(DW_AT_stmt_list, Value::Address(lines));
        this.add_functions(functions, sections);

        for id in context.list(node.get(unit::GLOBALS))?.members().filter_map(NodeId::some) {
            let pair = context.node_of_kind(
                id,
                NodeKind::GlobalVariableExpression,
                "a global has no expression",
            )?;
            let variable = pair.get(global_expression::VARIABLE);
            this.constants.insert(variable, pair.get(global_expression::EXPRESSION));
            this.wanted.push(variable);
        }
        for field in [unit::ENUMS, unit::RETAINED, unit::IMPORTS] {
            this.wanted.extend(context.list(node.get(field))?.members().filter_map(NodeId::some));
        }
        for (worker, function) in functions {
            this.wanted.extend(function.retained.of(&worker.retained));
        }
        for (position, (_, function)) in functions.iter().enumerate().take(this.parents.len()) {
            this.parents[position].1 = this.scope(function.scope, 0)?;
        }
        this.resolve()?;
        Ok(Some(this))
    }

    fn add_functions(&mut self, functions: &Functions, sections: &mut Sections) {
        if functions.is_empty() {
            return;
        }
        let headers = [Section::Ranges, Section::Locations]
            .map(|it| lists::begin(self.context, &mut sections[it]));
        self.forest.add(DW_AT_low_pc, Value::Unsigned(0));
        self.forest.add(DW_AT_ranges, Value::Ranges(sections[Section::Ranges].end().bytes));
        lists::whole_functions(self.context, functions, &mut sections[Section::Ranges]);
        for &(worker, function) in functions {
            self.add_function(worker, function, sections);
        }
        for (section, start) in [Section::Ranges, Section::Locations].into_iter().zip(headers) {
            lists::end(self.context, &mut sections[section], start);
        }
    }

    /// Copies its entries. If it is inlined too, they refer to the abstract ones instead of saying
    /// the same again.
    fn add_function(
        &mut self,
        worker: &Descriptions,
        function: &Description,
        sections: &mut Sections,
    ) {
        let mut append = |section: Section, table: &Table, part: [lanewright_emit::TableEnd; 2]| {
            let shift = sections[section].end().bytes.wrapping_sub(part[0].bytes);
            sections[section].append(table, part);
            shift
        };
        let ranges = append(Section::Ranges, &worker.ranges, function.ranges);
        let locations = append(Section::Locations, &worker.locations, function.locations);
        let (source, first) = (&worker.forest, self.forest.entries.next_id());
        let entries = function.entries.of(source.entries.values());
        let is_inlined = self.inlined.contains(&entries[0].node);
        self.parents.push((first, ROOT));
        for entry in entries {
            let is_inheritable = entry.node != NodeId::NULL;
            let parent = entry
                .parent
                .some()
                .map_or(ROOT, |it| EntryId(it.0 - function.entries.start + first.0));
            let id = self.forest.open(entry.tag, parent, entry.node);
            let mut attributes = entry.attributes.of(&source.attributes);
            if is_inlined && is_inheritable {
                self.forest.add(DW_AT_abstract_origin, Value::Abstract(entry.node));
                attributes = &attributes[entry.inheritable.into()..];
            }
            // The length of an array may be in a variable that the compiler made up.
            let is_scope = [DW_TAG_subprogram, DW_TAG_lexical_block].contains(&entry.tag);
            let is_hidden = || {
                entry.attributes.of(&source.attributes).iter().any(|it| it.0 == DW_AT_artificial)
            };
            if is_inheritable && (is_scope || is_hidden()) {
                self.concrete.insert(entry.node, id);
            }
            for &(name, value) in attributes {
                let mut copy = |block| {
                    self.forest.block(|it| it.append(&source.block_bytes, source.blocks[block]))
                };
                let value = match value {
                    Value::Expression(block) => Value::Expression(copy(block)),
                    Value::Bytes(block) => Value::Bytes(copy(block)),
                    Value::Ranges(offset) => Value::Ranges(offset.wrapping_add(ranges)),
                    Value::Locations(offset) => Value::Locations(offset.wrapping_add(locations)),
                    other => other,
                };
                self.forest.add(name, value);
            }
        }
    }

    /// Makes entries until every reference has one.
    fn resolve(&mut self) -> Result {
        let (mut attributes, mut wanted) = (0, 0);
        while attributes < self.forest.attributes.len() || wanted < self.wanted.len() {
            while let Some(&id) = self.wanted.get(wanted) {
                self.entry_of(id, false, 0)?;
                wanted += 1;
            }
            while let Some(&(_, value)) = self.forest.attributes.get(attributes) {
                if let Value::Node(id) | Value::Abstract(id) = value {
                    let entry = self.entry_of(id, matches!(value, Value::Abstract(_)), 0)?;
                    self.forest.attributes[attributes].1 =
                        entry.map_or(Value::Nothing, Value::Entry);
                }
                attributes += 1;
            }
        }
        Ok(())
    }

    /// The entry that holds what is declared in `id`.
    fn scope(&mut self, id: NodeId, depth: usize) -> Result<EntryId> {
        let Some(id) = id.some() else { return Ok(ROOT) };
        Ok(self.entry_of(id, false, depth + 1)?.unwrap_or(ROOT))
    }

    /// The function that a scope is a part of, or is.
    fn function_around(&self, mut id: NodeId) -> Result<NodeId> {
        for _ in 0..MAX_DEPTH {
            let node = self.context.metadata.node(id)?;
            match node.kind {
                NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => id = node.get(block::SCOPE),
                _ => return Ok(id),
            }
        }
        Err(TOO_DEEP)
    }

    pub fn entry_of(
        &mut self,
        id: NodeId,
        is_abstract: bool,
        depth: usize,
    ) -> Result<Option<EntryId>> {
        if let Some(&known) = self.shared.get(&id) {
            return Ok(Some(known));
        } else if depth > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let node = self.context.metadata.node(id)?;
        let own_tag = DwTag(node.number(derived_type::TAG) as u16);
        let (tag, scope) = match node.kind {
            NodeKind::LocalVariable | NodeKind::Label if !is_abstract => {
                return Ok(self.concrete.get(&id).copied());
            }
            NodeKind::LocalVariable | NodeKind::Label => {
                (Forest::local_tag(&node)?, node.get(local::SCOPE))
            }
            NodeKind::LexicalBlockFile => {
                return self.entry_of(node.get(block::SCOPE), is_abstract, depth + 1);
            }
            NodeKind::LexicalBlock | NodeKind::Subprogram => {
                let function = self.function_around(id)?;
                if !self.inlined.contains(&function) && self.concrete.contains_key(&function) {
                    // A block with no variable of its own has no entry.
                    let own = self.concrete.get(&id).copied();
                    return own
                        .map_or_else(|| self.scope(node.get(block::SCOPE), depth), Ok)
                        .map(Some);
                }
                let is_member = node.kind == NodeKind::Subprogram
                    && node.get(subprogram::DECLARATION) != NodeId::NULL;
                let tag = if node.kind == NodeKind::Subprogram {
                    DW_TAG_subprogram
                } else {
                    DW_TAG_lexical_block
                };
                (tag, if is_member { NodeId::NULL } else { node.get(subprogram::SCOPE) })
            }
            NodeKind::BasicType => (own_tag, NodeId::NULL),
            NodeKind::StringType => (DW_TAG_string_type, NodeId::NULL),
            NodeKind::SubroutineType => (DW_TAG_subroutine_type, NodeId::NULL),
            NodeKind::DerivedType | NodeKind::CompositeType => {
                (own_tag, node.get(derived_type::SCOPE))
            }
            NodeKind::Namespace => (DW_TAG_namespace, node.get(namespace::SCOPE)),
            NodeKind::Module => (DW_TAG_module, node.get(module::SCOPE)),
            NodeKind::CommonBlock => (DW_TAG_common_block, node.get(common_block::SCOPE)),
            NodeKind::GlobalVariable => (DW_TAG_variable, node.get(global::SCOPE)),
            NodeKind::ImportedEntity => (own_tag, node.get(import::SCOPE)),
            _ => return Ok(None),
        };
        if tag.0 == 0 {
            return Err("a node has no tag");
        }
        let parent = self.scope(scope, depth)?;
        // An abstract function brings its variables along.
        if let Some(&known) = self.shared.get(&id) {
            return Ok(Some(known));
        }
        let entry = self.forest.open(tag, parent, id);
        self.shared.insert(id, entry);
        self.describe(entry, id, &node, depth).map(|()| Some(entry))
    }

    fn describe(&mut self, entry: EntryId, id: NodeId, node: &Node, depth: usize) -> Result {
        let forest = &mut self.forest;
        match node.kind {
            NodeKind::LocalVariable | NodeKind::Label => forest.local(node),
            NodeKind::Subprogram => self.subprogram(entry, id, node, depth)?,
            NodeKind::BasicType => self.basic_type(node),
            NodeKind::StringType => self.string_type(node)?,
            NodeKind::SubroutineType => self.subroutine_type(entry, node)?,
            NodeKind::DerivedType => self.derived_type(node)?,
            NodeKind::CompositeType => self.composite_type(entry, node, depth)?,
            NodeKind::Namespace => {
                forest.string(DW_AT_name, node.get(namespace::NAME));
                forest.flag(DW_AT_export_symbols, node.number(namespace::EXPORTS) != 0);
            }
            NodeKind::Module => forest.string(DW_AT_name, node.get(module::NAME)),
            NodeKind::CommonBlock => forest.string(DW_AT_name, node.get(common_block::NAME)),
            NodeKind::GlobalVariable => self.global(entry, id, node)?,
            NodeKind::ImportedEntity => {
                forest.string(DW_AT_name, node.get(import::NAME));
                forest.declared_at(node.get(import::FILE), node.number(import::LINE));
                forest.reference(DW_AT_import, node.get(import::ENTITY));
            }
            _ => {}
        }
        Ok(())
    }

    /// A declaration, or a definition without code of its own.
    fn subprogram(&mut self, entry: EntryId, id: NodeId, node: &Node, depth: usize) -> Result {
        let types = self.forest.subprogram(self.context, node)?;
        let is_inlined = self.inlined.contains(&id);
        self.forest.number(DW_AT_inline, if is_inlined { DW_INL_inlined.0.into() } else { 0 });
        self.forest.template_parameters(self.context, entry, node.get(subprogram::TEMPLATE), 0)?;
        if node.number(subprogram::OWN_FLAGS) & own_flag::DEFINITION == 0 {
            return self.forest.parameters(self.context, entry, &types);
        }
        let retained = if is_inlined { node.get(subprogram::RETAINED) } else { NodeId::NULL };
        for member in self.context.list(retained)?.members().filter_map(NodeId::some) {
            self.entry_of(member, true, depth + 1)?;
        }
        Ok(())
    }

    fn global(&mut self, entry: EntryId, id: NodeId, node: &Node) -> Result {
        use global::*;
        let forest = &mut self.forest;
        forest.reference(DW_AT_specification, node.get(DECLARATION));
        forest.reference(DW_AT_type, node.get(TYPE));
        if node.get(DECLARATION) == NodeId::NULL {
            forest.string(DW_AT_name, node.get(NAME));
            forest.flag(DW_AT_external, node.number(IS_LOCAL) == 0);
            forest.declared_at(node.get(FILE), node.number(LINE));
        }
        forest.string(DW_AT_linkage_name, node.get(LINKAGE_NAME));
        forest.flag(DW_AT_declaration, node.number(IS_DEFINITION) == 0);
        if let Some(location) = self.global_location(id)? {
            let whole = [Table::default().end(), location.end()];
            let block = self.forest.block(|table| table.append(&location, whole));
            self.forest.add(DW_AT_location, Value::Expression(block));
        }
        self.forest.template_parameters(self.context, entry, node.get(TEMPLATE), 0)
    }

    fn global_location(&self, variable: NodeId) -> Result<Option<Table>> {
        let (context, mut parts) = (self.context, Vec::new());
        let held =
            self.addresses.0.get(&variable).into_iter().flatten().map(|it| (Some(it.0), it.1));
        let constant = self.constants.get(&variable).filter(|_| held.clone().next().is_none());
        for (global, operations) in held.chain(constant.map(|&operations| (None, operations))) {
            let node = operations.some().map(|it| context.metadata.node(it)).transpose()?;
            let operations =
                node.as_ref().and_then(|node| node.fields.get(1..)).unwrap_or_default();
            let (operations, fragment) = expression::split_fragment(operations);
            if global.is_some() || !operations.is_empty() {
                parts.push((fragment, global, operations.to_vec()));
            }
        }
        parts.sort();
        let (mut out, mut covered) = (Table::default(), 0);
        for (fragment, global, operations) in parts {
            if !out.bytes.is_empty()
                && fragment.is_none_or(|it| covered == 0 || it.offset < covered)
            {
                break;
            }
            expression::piece(&mut out.bytes, fragment.map_or(0, |it| it.offset - covered));
            match global.map(|it| (it, context.module.globals[it].tls)) {
                Some((_, Some(_))) if context.target.thread_offset().is_none() => return Ok(None),
                Some((global, Some(_))) => {
                    out.bytes.push(if context.address_size() == 8 {
                        DW_OP_const8u.0
                    } else {
                        DW_OP_const4u.0
                    });
                    out.field(context.address_size(), Content::ThreadOffset(global));
                    out.bytes.push(DW_OP_GNU_push_tls_address.0);
                }
                Some((global, None)) => {
                    out.bytes.push(DW_OP_addr.0);
                    out.field(context.address_size(), Content::Global(global));
                }
                None => {}
            }
            if expression::copy(&operations, &mut out.bytes).is_none() {
                return Ok(None);
            }
            expression::piece(&mut out.bytes, fragment.map_or(0, |it| it.size));
            covered = fragment.map_or(0, |it| it.offset + it.size);
        }
        Ok(Some(out).filter(|out| !out.bytes.is_empty()))
    }
}
