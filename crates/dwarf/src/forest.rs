//! Debugging information entries before they are encoded.

use gimli::{DwAt, DwTag};
use lanewright_emit::{Content, Table, TableEnd};
use lanewright_ir::debug::NodeId;
use lanewright_support::{IdVec, Span, define_id};

define_id! {
    pub struct EntryId;
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value {
    Flag,
    Unsigned(u64),
    Signed(i64),
    String(NodeId),
    File(NodeId),
    /// The entry for a node, which may be yet to be made.
    Node(NodeId),
    /// The same for what all inlined copies of it have in common.
    Abstract(NodeId),
    Entry(EntryId),
    /// An expression among the forest's blocks.
    Expression(BlockId),
    /// Plain bytes among them.
    Bytes(BlockId),
    Address(Content),
    /// An offset in a section of lists.
    Ranges(u32),
    Locations(u32),
    /// Left out after all.
    Nothing,
}

define_id! {
    pub struct BlockId;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub tag: DwTag,
    /// `NONE` for a root. A parent comes before its children.
    pub parent: EntryId,
    /// The scope, variable or label that an entry in a function is for.
    pub node: NodeId,
    pub attributes: Span,
    /// How many of the first attributes an abstract origin would stand for.
    pub inheritable: u8,
}

#[derive(Debug, Default)]
pub(crate) struct Forest {
    pub entries: IdVec<EntryId, Entry>,
    pub attributes: Vec<(DwAt, Value)>,
    pub block_bytes: Table,
    pub blocks: IdVec<BlockId, [TableEnd; 2]>,
}

impl Forest {
    /// Starts an entry. It gets the attributes that are added until the next one starts.
    #[inline]
    pub fn open(&mut self, tag: DwTag, parent: EntryId, node: NodeId) -> EntryId {
        let attributes = Span { start: self.attributes.len() as u32, len: 0 };
        self.entries.push(Entry { tag, parent, node, attributes, inheritable: 0 })
    }

    fn last(&mut self) -> &mut Entry {
        self.entries.values_mut().last_mut().expect("an entry is open")
    }

    #[inline]
    pub fn add(&mut self, name: DwAt, value: Value) {
        self.attributes.push((name, value));
        self.last().attributes.len += 1;
    }

    pub fn end_inheritable(&mut self) {
        let entry = self.last();
        entry.inheritable = entry.attributes.len as u8;
    }

    #[inline]
    pub fn flag(&mut self, name: DwAt, is_set: bool) {
        if is_set {
            self.add(name, Value::Flag);
        }
    }

    /// Zero is left out.
    #[inline]
    pub fn number(&mut self, name: DwAt, number: u64) {
        if number != 0 {
            self.add(name, Value::Unsigned(number));
        }
    }

    #[inline]
    pub fn string(&mut self, name: DwAt, string: NodeId) {
        string.some().into_iter().for_each(|it| self.add(name, Value::String(it)));
    }

    #[inline]
    pub fn reference(&mut self, name: DwAt, node: NodeId) {
        node.some().into_iter().for_each(|it| self.add(name, Value::Node(it)));
    }

    #[inline]
    pub fn declared_at(&mut self, file: NodeId, line: u64) {
        if line != 0 && file != NodeId::NULL {
            self.add(gimli::DW_AT_decl_file, Value::File(file));
            self.add(gimli::DW_AT_decl_line, Value::Unsigned(line));
        }
    }

    pub fn block(&mut self, write: impl FnOnce(&mut Table)) -> BlockId {
        let start = self.block_bytes.end();
        write(&mut self.block_bytes);
        self.blocks.push([start, self.block_bytes.end()])
    }

    pub fn expression(&mut self, name: DwAt, bytes: &[u8]) {
        let block = self.block(|table| table.bytes.extend_from_slice(bytes));
        self.add(name, Value::Expression(block));
    }
}
