//! Reads the bitcode that LLVM 14 to 22 write.
//!
//! Bitcode numbers values in one sequence: globals, the module's constants, and then a function's
//! arguments, constants and instructions. The module's constant pool is filled in that same order,
//! so the number of a module-level value is its position in the pool.
//!
//! Every index that comes from the input is checked here, whether or not the verifier runs.

mod attributes;
mod constants;
mod debug;
mod function;
mod globals;
mod metadata;
mod module;
mod operators;
mod stream;
mod types;

use std::sync::OnceLock;

use lanewright_ir::{AttrsId, BundleTag, Module, TypeId};

use crate::{Options, Position, ReadError};
pub use debug::Decoder as MetadataDecoder;
pub use function::BodyDecoder;
use metadata::MetadataTable;
use stream::{Block, BlockHeader, BlockInfo, Entry, Record};

/// The message alone: the position is that of the last entry read into the [`Record`].
type Result<T, E = &'static str> = std::result::Result<T, E>;

const NEWEST_LLVM: u32 = 22;

mod block_id {
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const IDENTIFICATION: u64 = 13;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const STRING_TABLE: u64 = 23;
}

/// What reading a body needs beyond the module. Shared between threads.
#[derive(Default)]
pub struct Index<'a> {
    input: &'a [u8],
    block_info: BlockInfo,
    types: Vec<TypeId>,
    /// Starts with the empty list, which bitcode numbers zero.
    attribute_lists: Vec<AttrsId>,
    bundle_tags: Vec<BundleTag>,
    /// How many values the module numbers.
    value_count: usize,
    metadata: MetadataTable,
    /// If the module has debug information, the metadata of each body that has been read.
    own_metadata: Vec<OnceLock<MetadataTable>>,
    /// Sorted by position.
    bodies: Vec<BlockHeader>,
}

impl Index<'_> {
    pub fn has_debug_units(&self) -> bool {
        !self.metadata.units.is_empty()
    }

    fn enter(&self, header: BlockHeader) -> Block<'_> {
        self.block_info.enter(self.input, header)
    }

    #[inline(always)]
    fn ty(&self, number: u64) -> Result<TypeId> {
        self.types.get(number as usize).copied().ok_or("reference to a type that does not exist")
    }

    #[inline]
    fn attributes(&self, number: u64) -> Result<AttrsId> {
        let found = self.attribute_lists.get(number as usize);
        found.copied().ok_or("reference to attributes that do not exist")
    }

    /// How much a table may grow by where a few bits of input can ask for any amount.
    fn growth_limit(&self) -> usize {
        (1 << 20) + self.input.len() * 8
    }
}

/// Reads everything but the bodies. The caller runs `Module::finish` and the verifier.
pub fn read_module<'a>(
    input: &'a [u8],
    options: &Options,
) -> Result<(Module<'a>, Index<'a>), ReadError> {
    let mut record = Record::default();
    let outcome = match find_module(input, &mut record) {
        Ok((header, names)) => module::read(input, header, names, options, &mut record),
        Err(message) => Err(message.into()),
    };
    outcome.map_err(|message| ReadError {
        message: with_producer(input, message),
        position: Position::Bitcode { function: None, offset: record.position / 8 },
    })
}

/// Adds to an error's message that the input is from a newer LLVM, if it says so.
#[cold]
fn with_producer(input: &[u8], message: String) -> String {
    match producer_version(input).filter(|&version| version > NEWEST_LLVM) {
        Some(version) => format!(
            "{message}: this bitcode is from LLVM {version}, and LLVM 14 to {NEWEST_LLVM} are supported"
        ),
        None => message,
    }
}

/// The first record of the first block is a name such as `LLVM22.1.8`.
fn producer_version(input: &[u8]) -> Option<u32> {
    let record = &mut Record::default();
    let Ok(Entry::Block(header @ BlockHeader { id: block_id::IDENTIFICATION, .. })) =
        Block::new(input, whole_file(input).ok()?, &[]).next(record)
    else {
        return None;
    };
    Block::new(input, header, &[]).next_record(record).ok()??;
    stream::string(record.operands()).strip_prefix("LLVM")?.split('.').next()?.parse().ok()
}

/// What follows the magic number, as if it were a block.
fn whole_file(input: &[u8]) -> Result<BlockHeader> {
    let (mut start, mut end) = (0, input.len());
    if !input.starts_with(b"BC") {
        // A wrapper is five words: magic, version, offset, size and CPU type.
        let mut cursor = stream::Cursor::new(input, 64);
        start = cursor.fixed(32) as usize;
        end = start + cursor.fixed(32) as usize;
        let inner = input.get(start..end).filter(|_| start % 4 == 0);
        if !inner.is_some_and(|inner| inner.starts_with(b"BC\xc0\xde")) {
            return Err("the wrapper header does not point at bitcode");
        }
    }
    Ok(BlockHeader { id: u64::MAX, width: 2, start: (start + 4) * 8, end: end * 8 })
}

/// Locates the module, and the string table that holds the names of its globals.
fn find_module<'a>(input: &'a [u8], record: &mut Record) -> Result<(BlockHeader, &'a [u8])> {
    const SEVERAL: &str = "the bitcode holds more than one module";
    let file = whole_file(input)?;
    let mut top = Block::new(input, file, &[]);
    let mut module = None;
    // The smallest block takes three words. Anything shorter is padding.
    while top.cursor.position + 96 <= file.end {
        let Entry::Block(header) = top.next(record)? else { break };
        match (header.id, module) {
            (block_id::MODULE, None) => module = Some(header),
            (block_id::MODULE, Some(_)) => return Err(SEVERAL),
            (block_id::STRING_TABLE, Some(module)) => {
                // Padding may follow, but so may a module with a table of its own, or a whole file.
                if crate::is_bitcode(&input[header.end / 8..file.end / 8])
                    || matches!(
                        top.next(&mut Record::default()),
                        Ok(Entry::Block(BlockHeader { id: block_id::IDENTIFICATION, .. }))
                    )
                {
                    return Err(SEVERAL);
                }
                record.blob = 0..0;
                Block::new(input, header, &[]).next_record(record)?;
                return Ok((module, &input[record.blob.clone()]));
            }
            _ => {}
        }
    }
    Ok((module.ok_or("the bitcode holds no module")?, &[]))
}
