//! Joins the functions of one compile unit with all that they refer to.
//!
//! A unit has its own copy of anything that it shares with another, so no reference leaves it.

mod functions;
mod globals;
mod shared;

use gimli::constants::*;
use lanewright_emit::Content;
use lanewright_ir::debug::{NodeId, NodeKind, global_expression, unit};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::globals::Addresses;
use crate::forest::{EntryId, Forest, Value};
use crate::function::{Description, Descriptions};
use crate::{Context, Result, Section, Sections};

const ROOT: EntryId = EntryId(0);
const NO_DEBUG: u64 = 0;

pub(crate) type Functions<'a> = [(&'a Descriptions, &'a Description)];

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
}
