//! Debug metadata in bitcode, node by node.
//!
//! The id of a node is one more than its number. A function's own nodes are numbered after the
//! module's, so their ids also hold the function's position, from one, in the upper half.

use std::borrow::Cow;
use std::cell::RefCell;

use lanewright_ir::debug::{
    Malformed, Metadata, Node, NodeId, NodeKind, basic_type, composite_type, derived_type,
    enumerator, location, namespace, string_type, value_parameter,
};
use lanewright_ir::{Constant, GlobalId, Module};

use super::metadata::{DISTINCT_NODE, GLOBAL_ATTACHMENT, Item, MISSING, NODE, VALUE};
use super::stream::{Record, signed};
use super::{Index, Result};

/// The number of the kind `dbg`, which is the same in every module.
pub const DEBUG: u64 = 0;

pub struct Decoder<'p, 'a> {
    pub index: &'p Index<'a>,
    pub module: &'p Module<'a>,
}

impl<'a> Index<'a> {
    /// The id of the metadata that has `number` in the body at this position.
    #[inline]
    pub(super) fn node_id(&self, body: usize, number: u64) -> NodeId {
        let id = u64::from(number as u32) + 1;
        NodeId(if id > self.metadata.len() { id + ((body as u64 + 1) << 32) } else { id })
    }

    pub(super) fn item(&self, id: NodeId, record: &mut Record) -> Result<Item<'a>> {
        let number = u64::from(id.0 as u32).checked_sub(1).ok_or(MISSING)?;
        match (id.0 >> 32).checked_sub(1) {
            None => self.metadata.get(self.input, number, record),
            Some(body) => {
                let own = self.own_metadata.get(body as usize).and_then(|own| own.get());
                let number = number.checked_sub(self.metadata.len()).ok_or(MISSING)?;
                own.ok_or(MISSING)?.get(self.input, number, record)
            }
        }
    }
}

impl Decoder<'_, '_> {
    fn constant(&self, number: u64) -> (NodeKind, [u64; 3]) {
        let module = self.module;
        if number >= self.index.value_count as u64 {
            return (NodeKind::Other, [0; 3]);
        }
        let value = module.constants.value_at(number as usize);
        let bits = || module.types.min_bits(module.type_of(value));
        match module.constant(value) {
            Constant::Global(global) => (NodeKind::Global, [global.0.into(), 0, 0]),
            Constant::Null => (NodeKind::Number, [bits(), 0, 0]),
            Constant::Int(low) => (NodeKind::Number, [bits(), low, 0]),
            Constant::WideInt(&[low, high]) => (NodeKind::Number, [bits(), low, high]),
            Constant::Float(all) => (NodeKind::Number, [bits(), all as u64, (all >> 64) as u64]),
            _ => (NodeKind::Other, [0; 3]),
        }
    }

    fn decode(&self, id: NodeId, record: &mut Record) -> Result<Node> {
        let mut node =
            Node { shared: self.index.metadata.len(), owner: id.0 >> 32 << 32, ..Node::default() };
        let Item::Node(code) = self.index.item(id, record)? else { return Ok(node) };
        if code == VALUE {
            let (kind, fields) = self.constant(record.fields().array::<2>()?[1]);
            return Ok(Node { kind, fields: fields[..].into(), ..node });
        }
        node.fields.extend_from_slice(record.operands());
        node.kind = match code {
            NODE | DISTINCT_NODE => NodeKind::Tuple,
            _ => NodeKind::from_code(code),
        };
        let flags = node.number(0);
        match (node.kind, &mut node.fields[..]) {
            (NodeKind::Location, fields @ [_, _, _, _, ..]) => {
                fields[location::SCOPE] = fields[location::SCOPE].wrapping_add(1);
            }
            (NodeKind::Enumerator, fields @ [_, _, _, _, ..]) => {
                // The field that comes to hold the signedness has the width until then.
                let width = std::mem::replace(&mut fields[enumerator::IS_UNSIGNED], flags & 2);
                let unused = if flags & 2 == 0 { 64 - width.clamp(1, 64) } else { 0 };
                let high = signed(fields[enumerator::VALUE]) << unused;
                fields[enumerator::VALUE] = (high as i64 >> unused) as u64;
            }
            (NodeKind::Namespace, &mut [_, _, _]) => {
                node.fields.insert(namespace::EXPORTS, flags & 2)
            }
            // Without the field that says whether it is the default.
            (NodeKind::TemplateValueParameter, &mut [_, _, _, _, _]) => {
                node.fields.insert(value_parameter::VALUE - 1, 0);
            }
            (NodeKind::BasicType, _) => {
                self.unwrap_sizes(&mut node, record, 2, &[basic_type::SIZE])?
            }
            (NodeKind::StringType, _) => {
                self.unwrap_sizes(&mut node, record, 2, &[string_type::SIZE])?
            }
            (NodeKind::CompositeType, _) => {
                self.unwrap_sizes(&mut node, record, 4, &[composite_type::SIZE])?
            }
            (NodeKind::DerivedType, _) => {
                self.unwrap_sizes(
                    &mut node,
                    record,
                    2,
                    &[derived_type::SIZE, derived_type::OFFSET],
                )?;
            }
            _ => {}
        }
        Ok(node)
    }

    /// Since LLVM 21, a bit of the first field says that sizes and offsets are nodes.
    fn unwrap_sizes(
        &self,
        node: &mut Node,
        record: &mut Record,
        bit: u64,
        fields: &[usize],
    ) -> Result<()> {
        let fields = if node.number(0) & bit != 0 { fields } else { &[] };
        for &field in fields {
            let Some(size) = node.get(field).some() else { continue };
            node.fields[field] = match self.index.item(size, record)? {
                Item::Node(VALUE) => self.constant(record.fields().array::<2>()?[1]).1[1],
                _ => 0,
            };
        }
        Ok(())
    }
}

impl Metadata for Decoder<'_, '_> {
    fn node(&self, id: NodeId) -> Result<Node, Malformed> {
        thread_local!(static RECORD: RefCell<Record> = RefCell::default());
        RECORD.with_borrow_mut(|record| self.decode(id, record))
    }

    fn string(&self, id: NodeId) -> Result<Cow<'_, [u8]>, Malformed> {
        match self.index.item(id, &mut Record::default())? {
            Item::String(string) => Ok(string.into()),
            Item::Node(_) => Err("a name is not a string"),
        }
    }

    fn units(&self) -> Result<Vec<NodeId>, Malformed> {
        Ok(self
            .index
            .metadata
            .units
            .iter()
            .map(|&unit| NodeId(u64::from(unit as u32) + 1))
            .collect())
    }

    fn attachments(&self) -> Result<Vec<(GlobalId, NodeId)>, Malformed> {
        let (mut found, mut record) = (Vec::new(), Record::default());
        let Some(mut block) = self.index.metadata.attachments(self.index.input) else {
            return Ok(found);
        };
        while block.next_record(&mut record)? == Some(GLOBAL_ATTACHMENT) {
            let [global, pairs @ ..] = record.operands() else { continue };
            let (NodeKind::Global, [global, ..]) = self.constant(*global) else { continue };
            let nodes = pairs.chunks_exact(2).filter(|pair| pair[0] == DEBUG);
            found.extend(
                nodes.map(|pair| (GlobalId(global as u32), NodeId(u64::from(pair[1] as u32) + 1))),
            );
        }
        Ok(found)
    }
}
