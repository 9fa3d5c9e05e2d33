//! The module block: its own records, and the order in which its nested blocks are read.

use lanewright_ir::{
    AttrsId, BodyExtent, BundleTag, Comdat, ComdatKind, DataLayout, GlobalId, GlobalKind, Module,
    Types,
};

use super::constants::{ConstantReader, Scope, hoist_block_addresses};
use super::globals::GlobalReader;
use super::stream::{Block, BlockHeader, BlockInfo, Entry, Record, bytes, string};
use super::{Index, Result, attributes, block_id, metadata, types};
use crate::Options;

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASM: u64 = 4;
const SECTION_NAME: u64 = 5;
pub const VARIABLE: u64 = 7;
pub const FUNCTION: u64 = 8;
const GC_NAME: u64 = 11;
const COMDAT: u64 = 12;
pub const ALIAS: u64 = 14;
const SOURCE_FILENAME: u64 = 16;
pub const IFUNC: u64 = 18;

pub fn read<'a>(
    input: &'a [u8],
    header: BlockHeader,
    names: &'a [u8],
    options: &Options,
    record: &mut Record,
) -> Result<(Module<'a>, Index<'a>), String> {
    let mut reader = ModuleReader {
        module: Module::new(DataLayout::default()),
        index: Index { input, attribute_lists: vec![AttrsId::EMPTY], ..Index::default() },
        options,
        data_layout: String::new(),
        waiting: Some(Vec::new()),
        globals: GlobalReader::new(names),
        constants: ConstantReader::default(),
        metadata: None,
    };
    let mut block = Block::new(input, header, &[]);
    loop {
        match block.next(record)? {
            Entry::Record(code) => reader.record(code, record)?,
            Entry::Block(header) => reader.block(header, record)?,
            Entry::End => return reader.finish(record),
        }
    }
}

struct ModuleReader<'a, 'o> {
    module: Module<'a>,
    index: Index<'a>,
    options: &'o Options<'o>,
    data_layout: String,
    /// The type and attribute blocks. They precede the data layout, which types need, and so wait
    /// for the first value. `None` once they are read.
    waiting: Option<Vec<BlockHeader>>,
    globals: GlobalReader<'a>,
    constants: ConstantReader,
    metadata: Option<BlockHeader>,
}

impl<'a> ModuleReader<'a, '_> {
    fn record(&mut self, code: u64, record: &mut Record) -> Result<(), String> {
        let (module, operands, mut fields) = (&mut self.module, record.operands(), record.fields());
        match code {
            VERSION if operands != [2] => {
                return Err("this bitcode is too old: LLVM 14 to 22 are supported".into());
            }
            TRIPLE => module.triple = string(operands),
            DATA_LAYOUT => self.data_layout = string(operands),
            ASM => {
                module.asm.extend(bytes(operands));
                if module.asm.last().is_some_and(|&last| last != b'\n') {
                    module.asm.push(b'\n');
                }
            }
            SOURCE_FILENAME => module.source_filename = bytes(operands).collect(),
            SECTION_NAME => self.globals.sections.push(bytes(operands).collect()),
            GC_NAME => self.globals.collectors.push(bytes(operands).collect()),
            COMDAT => {
                let name = self.globals.name(&mut fields)?;
                let kind = ComdatKind::ALL.get(fields.next()?.wrapping_sub(1) as usize);
                module.comdats.push(Comdat { name, kind: *kind.ok_or("unknown comdat kind")? });
            }
            VARIABLE | FUNCTION | ALIAS | IFUNC => {
                if self.waiting.is_some() {
                    let mut scratch = Record::default();
                    let outcome = self.read_waiting_blocks(&mut scratch);
                    outcome.inspect_err(|_| record.position = scratch.position)?;
                }
                self.globals.read(code, record, &self.index, &mut self.module)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn block(&mut self, header: BlockHeader, record: &mut Record) -> Result<(), String> {
        match header.id {
            BlockInfo::ID => self.index.block_info.read(self.index.input, header)?,
            block_id::TYPES | block_id::ATTRIBUTE_GROUPS | block_id::ATTRIBUTE_LISTS => {
                self.waiting.as_mut().ok_or("types or attributes follow a value")?.push(header);
            }
            block_id::CONSTANTS => {
                self.read_waiting_blocks(record)?;
                let Module { constants: pool, types, .. } = &mut self.module;
                let scope = Scope { index: &self.index, types, module: None, first: pool.len() };
                self.constants.read(scope, header, record, pool)?;
            }
            block_id::METADATA => self.metadata = self.metadata.or(Some(header)),
            block_id::BUNDLE_TAGS => {
                let (mut block, mut tags) = (self.index.enter(header), Vec::new());
                while block.next_record(record)?.is_some() {
                    let tag = BundleTag::from_name(&string(record.operands()));
                    tags.push(tag.unwrap_or(BundleTag::Other));
                }
                self.index.bundle_tags = tags;
            }
            block_id::FUNCTION => self.index.bodies.push(header),
            _ => {}
        }
        Ok(())
    }

    fn read_waiting_blocks(&mut self, record: &mut Record) -> Result<(), String> {
        let Some(waiting) = self.waiting.take() else { return Ok(()) };
        let Self { module, index, .. } = self;
        module.types = Types::new(self.options.data_layout(&module.triple, &self.data_layout)?);
        let find = |id| waiting.iter().copied().find(|header| header.id == id);
        if let Some(header) = find(block_id::TYPES) {
            index.types = types::read(index.enter(header), record, &mut module.types)?;
        }
        if let (Some(groups), Some(lists)) =
            (find(block_id::ATTRIBUTE_GROUPS), find(block_id::ATTRIBUTE_LISTS))
        {
            index.attribute_lists =
                attributes::read(index, groups, lists, record, &mut module.attributes)?;
        }
        Ok(())
    }

    fn finish(mut self, record: &mut Record) -> Result<(Module<'a>, Index<'a>), String> {
        self.read_waiting_blocks(record)?;
        let Self { mut module, mut index, .. } = self;
        index.value_count = module.constants.len();
        if self.globals.values_needed > index.value_count as u64 {
            return Err("a global refers to a constant that does not exist".into());
        }
        self.constants.add_splat_scalars(&module.types, &mut module.constants);

        let defined: Vec<GlobalId> = module.definitions().collect();
        if defined.len() != index.bodies.len() {
            return Err("the number of bodies is not the number of defined functions".into());
        }
        for (global, header) in defined.into_iter().zip(&index.bodies) {
            if let GlobalKind::Function(function) = &mut module.globals[global].kind {
                let size = (header.end - header.start) / 8;
                function.body = Some(BodyExtent { offset: header.start / 8, size });
            }
            // Damage here is reported, with the function's name, when its body is read.
            let _ = hoist_block_addresses(&index, (global, *header), record, &mut module.constants);
        }

        if let Some(header) = self.metadata {
            let mut table = metadata::MetadataTable::default();
            let flags = table.load(&index, header, record)?;
            index.metadata = table;
            if index.has_debug_units() {
                index.own_metadata.resize_with(index.bodies.len(), Default::default);
            }
            module.flags = metadata::module_flags(&index, &flags, &module.constants, record)?;
        }
        Ok((module, index))
    }
}
