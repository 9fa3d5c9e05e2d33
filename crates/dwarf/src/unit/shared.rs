//! Makes the one entry of a node that belongs to no function's code, when something first needs it.

use gimli::constants::*;
use lanewright_ir::debug::{
    Node, NodeId, NodeKind, block, common_block, derived_type, global, import, local, module,
    namespace, subprogram,
};

use super::{ROOT, Unit};
use crate::attributes::own_flag;
use crate::forest::{EntryId, Forest};
use crate::{MAX_DEPTH, Result, TOO_DEEP};

impl Unit<'_> {
    /// The entry that holds what is declared in `id`.
    pub(super) fn scope(&mut self, id: NodeId, depth: usize) -> Result<EntryId> {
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
}
