//! Metadata, decoded on demand: module flags, branch weights, and the strings that intrinsics take.
//!
//! Loading a block only notes where each string and node is. A large block carries an index of
//! its nodes, and then they are not even scanned.

use std::sync::Arc;

use lanewright_ir::{ConstantPool, FlagValue};

use super::stream::{Abbreviation, Block, BlockHeader, Cursor, Record, bytes};
use super::{Index, Result};

pub const VALUE: u64 = 2;
pub const NODE: u64 = 3;
const NAME: u64 = 4;
pub const DISTINCT_NODE: u64 = 5;
const KIND: u64 = 6;
const NAMED_NODE: u64 = 10;
const STRINGS: u64 = 35;
pub const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;

pub const MISSING: &str = "reference to metadata that does not exist";

/// One block's metadata. Its strings are numbered first, and then its nodes.
#[derive(Clone, Default)]
pub struct MetadataTable {
    header: Option<BlockHeader>,
    abbreviations: Arc<[Abbreviation]>,
    /// Where the characters start in the input, and where each string ends relative to that.
    characters: usize,
    string_ends: Vec<u32>,
    /// The position of each node's record, in bits.
    nodes: Vec<usize>,
    /// The numbers of the members of `!llvm.dbg.cu`.
    pub units: Vec<u64>,
    /// The position of the first attachment of a global, in bits.
    first_attachment: Option<usize>,
}

pub enum Item<'a> {
    String(&'a [u8]),
    /// The code of a node. Its operands are in the record.
    Node(u64),
}

impl MetadataTable {
    pub fn is_loaded(&self) -> bool {
        self.header.is_some()
    }

    pub fn clear(&mut self) {
        self.header = None;
        self.string_ends.clear();
        self.nodes.clear();
    }

    /// Returns the operands of `!llvm.module.flags`.
    pub fn load(
        &mut self,
        index: &Index,
        header: BlockHeader,
        record: &mut Record,
    ) -> Result<Vec<u64>> {
        let mut block = index.enter(header);
        let (mut flags, mut name, mut first_node) = (Vec::new(), Vec::new(), 0);
        while let Some(code) = block.next_record(record)? {
            match code {
                STRINGS => self.load_strings(index.input, record)?,
                INDEX_OFFSET => {
                    let [low, high] = record.fields().array()?;
                    first_node = block.cursor.position;
                    block.cursor.position = first_node.saturating_add((high << 32 | low) as usize);
                }
                INDEX => self.nodes.extend(record.operands().iter().map(|&distance| {
                    first_node = first_node.saturating_add(distance as usize);
                    first_node
                })),
                NAME => name = bytes(record.operands()).collect(),
                NAMED_NODE if name == b"llvm.module.flags" => flags = record.operands().to_vec(),
                NAMED_NODE if name == b"llvm.dbg.cu" => self.units = record.operands().to_vec(),
                NAMED_NODE | KIND => {}
                // These come last, one for each variable with debug information.
                GLOBAL_ATTACHMENT => {
                    self.first_attachment = Some(record.position);
                    break;
                }
                _ => self.nodes.push(record.position),
            }
        }
        self.abbreviations = block.into_abbreviations().into();
        self.header = Some(header);
        Ok(flags)
    }

    /// The blob holds the lengths as a bitstream, and from `split` on the characters.
    fn load_strings(&mut self, input: &[u8], record: &Record) -> Result<()> {
        const INVALID: &str = "invalid metadata strings";
        let [count, split] = record.fields().array()?;
        let blob = &input[record.blob.clone()];
        let (lengths, characters) = blob.split_at_checked(split as usize).ok_or(INVALID)?;
        if count > split * 8 / 6 || !self.string_ends.is_empty() {
            return Err(INVALID);
        }
        self.characters = record.blob.start + lengths.len();
        self.string_ends.reserve(count as usize);
        let (mut cursor, mut end) = (Cursor::new(lengths, 0), 0u64);
        for _ in 0..count {
            end = end.saturating_add(cursor.vbr(6));
            self.string_ends.push(end as u32);
        }
        if end > characters.len().min(u32::MAX as usize) as u64 { Err(INVALID) } else { Ok(()) }
    }

    /// The rest of the block from the attachments of globals on.
    pub fn attachments<'b>(&'b self, input: &'b [u8]) -> Option<Block<'b>> {
        let header = BlockHeader { start: self.first_attachment?, ..self.header? };
        Some(Block::new(input, header, &self.abbreviations))
    }

    pub fn len(&self) -> u64 {
        (self.string_ends.len() + self.nodes.len()) as u64
    }

    pub fn get<'a>(&self, input: &'a [u8], number: u64, record: &mut Record) -> Result<Item<'a>> {
        let number = number as usize;
        if let Some(&end) = self.string_ends.get(number) {
            let start = number.checked_sub(1).map_or(0, |before| self.string_ends[before]);
            return Ok(Item::String(&input[self.characters..][start as usize..end as usize]));
        }
        let start = *self.nodes.get(number - self.string_ends.len()).ok_or(MISSING)?;
        let header = BlockHeader { start, ..self.header.ok_or(MISSING)? };
        let code = Block::new(input, header, &self.abbreviations).next_record(record)?;
        code.map(Item::Node).ok_or(MISSING)
    }
}

/// A function's own metadata is numbered after the module's.
fn in_function<'a>(
    index: &Index<'a>,
    own: &MetadataTable,
    number: u64,
    record: &mut Record,
) -> Result<Item<'a>> {
    match number.checked_sub(index.metadata.len()) {
        None => index.metadata.get(index.input, number, record),
        Some(number) if number >= own.len() => Ok(Item::Node(0)),
        Some(number) => own.get(index.input, number, record),
    }
}

/// The numbers of the values in `!{!"branch_weights", …}`, and of any other node none.
pub fn branch_weights(
    index: &Index,
    own: &MetadataTable,
    number: u64,
    record: &mut Record,
) -> Result<Vec<u64>> {
    let mut values = Vec::new();
    let Item::Node(NODE | DISTINCT_NODE) = in_function(index, own, number, record)? else {
        return Ok(values);
    };
    for (position, operand) in record.operands().to_vec().into_iter().enumerate() {
        match (position, in_function(index, own, operand.wrapping_sub(1), record)?) {
            (0, Item::String(b"branch_weights")) | (1, Item::String(b"expected")) => {}
            (1.., Item::Node(VALUE)) => values.push(record.fields().array::<2>()?[1]),
            _ => return Ok(Vec::new()),
        }
    }
    Ok(values)
}

/// The string of `!"string"` or `!{!"string"}`, and otherwise nothing.
pub fn argument_string<'a>(
    index: &Index<'a>,
    own: &MetadataTable,
    number: u64,
    record: &mut Record,
) -> Result<&'a [u8]> {
    let get = |number: u64, record: &mut Record| in_function(index, own, number, record);
    let mut item = get(number, record)?;
    if let (Item::Node(NODE | DISTINCT_NODE), &[first @ 1..=u64::MAX]) = (&item, record.operands())
    {
        item = get(first - 1, record)?;
    }
    Ok(if let Item::String(string) = item { string } else { &[] })
}

/// Decodes nodes of the form `!{i32 behaviour, !"name", value}`.
pub fn module_flags(
    index: &Index,
    nodes: &[u64],
    constants: &ConstantPool,
    record: &mut Record,
) -> Result<Vec<(String, FlagValue)>> {
    const INVALID: &str = "invalid module flag";
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let get = |number, record: &mut Record| index.metadata.get(index.input, number, record);
    let mut flags = Vec::new();
    for &node in nodes {
        let Item::Node(NODE | DISTINCT_NODE) = get(node, record)? else { return Err(INVALID) };
        // The operands of a node count from one, with zero for null.
        let [_behaviour, name, value] = record.fields().array()?.map(|item| item.wrapping_sub(1));
        let Item::String(name) = get(name, record)? else { return Err(INVALID) };
        if value == u64::MAX {
            continue;
        }
        let value = match get(value, record)? {
            Item::String(string) => Some(FlagValue::String(text(string))),
            Item::Node(VALUE) => {
                let [_type, number] = record.fields().array()?;
                if number >= index.value_count as u64 {
                    return Err(INVALID);
                }
                constants.int(constants.value_at(number as usize)).map(FlagValue::Int)
            }
            Item::Node(NODE | DISTINCT_NODE) => match *record.operands() {
                [first @ 1..=u64::MAX, ..] => match get(first - 1, record)? {
                    Item::String(string) => Some(FlagValue::String(text(string))),
                    Item::Node(_) => None,
                },
                _ => None,
            },
            Item::Node(_) => None,
        };
        flags.extend(value.map(|value| (text(name), value)));
    }
    Ok(flags)
}
