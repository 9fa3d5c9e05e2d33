//! The entries of global variables, whose parts may be in several symbols or have become constants.

use gimli::constants::*;
use lanewright_emit::{Content, Table};
use lanewright_ir::debug::{Node, NodeId, NodeKind, global, global_expression};
use lanewright_mir::GlobalId;
use rustc_hash::FxHashMap;

use super::Unit;
use crate::forest::{EntryId, Value};
use crate::{Context, Result, expression};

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

impl Unit<'_> {
    pub(super) fn global(&mut self, entry: EntryId, id: NodeId, node: &Node) -> Result {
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
