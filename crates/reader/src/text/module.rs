//! The second pass over a module: parses what the outline found, each kind after those it uses.

use std::ops::Range;

use lanewright_ir::{
    Attributes, BlockId, Constant, ConstantPool, DataLayout, GlobalId, Module, TypeId, Types, Value,
};
use lanewright_support::Span;

use super::cursor::Cursor;
use super::outline::{self, ENTITY, Outline};
use super::parser::{Parser, Scope, Scratch, mismatch};
use super::types::WrittenType;
use super::{BlockReference, Index, Locate, Result, address_of, fail, survey};
use crate::{Options, ReadError};

/// Reads everything but the bodies. The caller runs `Module::finish` and the verifier.
pub fn read_module<'a>(
    input: &'a [u8],
    options: &Options,
) -> Result<(Module<'a>, Index<'a>), ReadError> {
    // This keeps offsets, and the numbers of values, within their 32 and 30 bits.
    if input.len() > i32::MAX as usize {
        return Err(ReadError::in_text(0, "IR text is limited to 2 GiB; use bitcode"));
    }
    let mut reader = ModuleReader {
        module: Module::new(DataLayout::default()),
        index: Index { input, ..Index::default() },
        scratch: Scratch::default(),
        pending: Pending::default(),
    };
    reader.run(options).map_err(|error| *error)?;
    Ok((reader.module, reader.index))
}

/// What must wait until every global is known.
#[derive(Default)]
struct Pending<'a> {
    /// Uses of globals before their definitions, each with the type that it is written with.
    address_types: Vec<(GlobalId, TypeId, usize)>,
    /// Each with the constant that stands in for it.
    block_addresses: Vec<(BlockReference<'a>, Option<Value>)>,
}

pub struct ModuleScope<'m, 'a> {
    module: &'m mut Module<'a>,
    pending: &'m mut Pending<'a>,
}

impl<'a> Scope<'a> for ModuleScope<'_, 'a> {
    fn types(&mut self) -> &mut Types {
        &mut self.module.types
    }

    fn constants(&mut self) -> &mut ConstantPool {
        &mut self.module.constants
    }

    fn attributes(&mut self) -> &mut Attributes {
        &mut self.module.attributes
    }

    fn address_type(&mut self, global: GlobalId, written: TypeId, offset: usize) -> TypeId {
        if self.module.globals.get(global).is_some() {
            return self.module.type_of(address_of(global));
        }
        self.pending.address_types.push((global, written, offset));
        written
    }

    fn block_address(&mut self, ty: TypeId, reference: BlockReference<'a>) -> Result<Value> {
        let (function, block) = (reference.function, BlockId::NONE);
        let value = self.module.constants.push(ty, Constant::BlockAddress { function, block });
        self.pending.block_addresses.push((reference, Some(value)));
        Ok(value)
    }
}

struct ModuleReader<'a> {
    module: Module<'a>,
    index: Index<'a>,
    scratch: Scratch,
    pending: Pending<'a>,
}

impl<'a> ModuleReader<'a> {
    fn run(&mut self, options: &Options) -> Result<()> {
        let outline = outline::read(&mut self.module, &mut self.index)?;
        let (layout, offset) = &outline.data_layout;
        let layout = options.data_layout(&self.module.triple, layout);
        self.module.types = Types::new(layout.or_else(|message| fail(*offset, message))?);
        self.named_types(&outline)?;
        for (number, range) in &outline.attribute_groups {
            let group = self.parser(range.clone()).attribute_group()?;
            self.index.attribute_groups.insert(*number, group);
        }
        self.globals(&outline)?;
        for &start in &outline.module_flags {
            let flags = self.parser(start..self.index.input.len()).module_flags()?;
            self.module.flags.extend(flags);
        }
        for &(global, written, offset) in &self.pending.address_types {
            let found = self.module.type_of(address_of(global));
            if found != written {
                return mismatch(&self.module.types, offset, found, written);
            }
        }
        let block_addresses = std::mem::take(&mut self.pending.block_addresses);
        survey::run(&mut self.module, &mut self.index, block_addresses)
    }

    fn parser(&mut self, range: Range<usize>) -> Parser<'_, 'a, ModuleScope<'_, 'a>> {
        let Self { module, index, scratch, pending } = self;
        let (text, scope) = (Cursor::new(index.input, range), ModuleScope { module, pending });
        Parser { text, index, scratch, scope }
    }

    /// Reads the definitions depth first. One that needs others is put off until they are done,
    /// so each is read at most twice.
    fn named_types(&mut self, outline: &Outline) -> Result<()> {
        self.index.named_types = vec![None; outline.types.len()];
        let mut is_put_off = vec![false; outline.types.len()];
        let mut stack: Vec<usize> = (0..outline.types.len()).rev().collect();
        let mut pointers = Vec::new();
        while let Some(number) = stack.pop() {
            if self.index.named_types[number].is_some() {
                continue;
            }
            let written = self.type_definition(outline.types[number].1.clone())?;
            if self.scratch.missing_types.is_empty() {
                self.index.named_types[number] = Some(written);
                pointers.extend(written.pointee.some().map(|_| number));
                continue;
            }
            is_put_off[number] = true;
            stack.push(number);
            for (missing, offset) in self.scratch.missing_types.drain(..) {
                if is_put_off[missing] {
                    let name = &outline.types[missing].0;
                    return fail(offset, format!("the type '%{name}' contains itself"));
                }
                stack.push(missing);
            }
        }
        // A name for a pointer was given its pointee before that was known.
        for number in pointers {
            let written = self.type_definition(outline.types[number].1.clone())?;
            self.index.named_types[number] = Some(written);
        }
        Ok(())
    }

    fn type_definition(&mut self, range: Range<usize>) -> Result<WrittenType> {
        let mut parser = self.parser(range);
        let is_opaque = parser.text.eat_keyword("opaque");
        let written = if is_opaque { TypeId::OPAQUE.into() } else { parser.written_type()? };
        if parser.text.is_at_end() { Ok(written) } else { parser.text.expected(ENTITY) }
    }

    fn globals(&mut self, outline: &Outline) -> Result<()> {
        for id in outline.globals.ids() {
            self.module.constants.push(TypeId::PTR, Constant::Global(id));
        }
        self.module.globals.reserve(outline.globals.len());
        let mut parameters = Vec::new();
        for (id, entity) in outline.globals.iter() {
            let (first, mut parser) = (parameters.len(), self.parser(entity.range.clone()));
            let global = parser.global_entity(entity.braces, &mut parameters)?;
            if !parser.text.is_at_end() {
                return parser.text.expected(ENTITY);
            }
            let pointer = self.module.types.pointer(global.address_space.into());
            let pointer = pointer.at(global.offset)?;
            self.module.constants.set(address_of(id), pointer, Constant::Global(id));
            self.module.globals.push(global);
            let attachments = self.scratch.debug_attachments.drain(..);
            self.index.debug_attachments.extend(attachments.map(|offset| (id, offset)));
            self.index.parameter_lists.push(Span::since(first, &parameters));
        }
        self.index.parameters = parameters;
        Ok(())
    }
}
