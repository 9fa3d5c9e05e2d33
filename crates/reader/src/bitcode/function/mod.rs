//! A function block: the numbering of its values, and the loop over its records.
//!
//! Most operands count back from the next value to be defined. One that points forward is followed
//! by its type, unless the type is implied; the claim is checked once the body is complete.

mod calls;
mod debug;
mod instructions;
mod weights;

use lanewright_ir::{Body, BodyExtent, InstFlags, InstKind, LocalId, Module, TypeId, Value};

use super::constants::{ConstantReader, Scope};
use super::metadata::MetadataTable;
use super::stream::{BlockHeader, Entry, Fields, Record};
use super::{Index, Result, block_id, with_producer};
use crate::{Position, ReadError};

const UNDEFINED: &str = "reference to a value that does not exist";

/// One worker's reused state.
#[derive(Default)]
pub struct BodyDecoder {
    record: Record,
    state: State,
}

#[derive(Default)]
struct State {
    constants: ConstantReader,
    /// The function's own values, by their number less the number of module-level values.
    values: Vec<(Value, TypeId)>,
    forward: Vec<ForwardReference>,
    /// The function's metadata block, and its table once something has needed it.
    metadata_block: Option<BlockHeader>,
    metadata: MetadataTable,
    metadata_record: Record,
    /// The position of each debug record that waits for its values, with their metadata.
    debug_operands: Vec<(usize, u64)>,
}

struct ForwardReference {
    local: LocalId,
    /// `NONE` if the record does not say.
    ty: TypeId,
    offset: u32,
}

impl BodyDecoder {
    /// Fills `body`, between the caller's `Body::start` and `Body::finish`.
    pub fn read(
        &mut self,
        index: &Index,
        module: &Module,
        extent: BodyExtent,
        body: &mut Body,
    ) -> Result<(), ReadError> {
        let position = index.bodies.partition_point(|at| at.start < extent.offset * 8);
        let header = index.bodies[position];
        let Self { record, state } = self;
        let mut decoder = Decoder {
            index,
            module,
            body,
            state,
            position,
            offset: 0,
            declared_blocks: 0,
            first_bundle: 0,
        };
        decoder.run(header, record).map_err(|message| {
            let function = Some(module.globals[body.function].display_name().into_owned());
            let position = Position::Bitcode { function, offset: record.position / 8 };
            ReadError { message: with_producer(index.input, message.into()), position }
        })
    }
}

struct Decoder<'d> {
    index: &'d Index<'d>,
    module: &'d Module<'d>,
    body: &'d mut Body,
    state: &'d mut State,
    /// Among the bodies of the module.
    position: usize,
    /// Of the current record, in bytes from the start of the body.
    offset: u32,
    declared_blocks: u64,
    /// The first operand bundle that no call has yet.
    first_bundle: usize,
}

impl Decoder<'_> {
    fn run(&mut self, header: BlockHeader, record: &mut Record) -> Result<()> {
        let state = &mut *self.state;
        state.constants.reset();
        state.forward.clear();
        state.debug_operands.clear();
        state.metadata_block = None;
        state.metadata.clear();
        state.values.clear();
        state
            .values
            .extend(self.body.locals.iter().map(|(id, local)| (Value::local(id), local.ty)));

        let mut block = self.index.enter(header);
        loop {
            match block.next(record)? {
                Entry::Record(code) => {
                    self.offset = ((record.position - header.start) / 8) as u32;
                    self.instruction(code, record.fields())?;
                }
                Entry::Block(nested) => match nested.id {
                    block_id::CONSTANTS => self.constants(nested, record)?,
                    block_id::METADATA => self.state.metadata_block = Some(nested),
                    block_id::ATTACHMENTS => {
                        if self.body.wants_weights {
                            self.branch_weights(nested, record)?;
                        }
                        if self.body.debug.is_wanted {
                            self.debug_attachments(nested, record)?;
                        }
                    }
                    _ => {}
                },
                Entry::End => break,
            }
        }

        if self.body.blocks.len() as u64 != self.declared_blocks {
            return Err("the function does not have as many blocks as it declares");
        }
        if self.body.locals.len() >= Value::LIMIT {
            return Err("the function is too large");
        }
        if self.body.debug.is_wanted
            && let Err(damage) = self.finish_debug()
        {
            self.body.debug.damage = Some(damage);
        }
        for reference in &self.state.forward {
            record.position = header.start + reference.offset as usize * 8;
            let local = self.body.locals.get(reference.local).ok_or(UNDEFINED)?;
            if reference.ty != local.ty && reference.ty != TypeId::NONE {
                return Err("a value is used with a type that it does not have");
            }
        }
        Ok(())
    }

    fn constants(&mut self, header: BlockHeader, record: &mut Record) -> Result<()> {
        let (first, module) = (self.next_number(), Some(&self.module.constants));
        let Body { constants: pool, types, insts, .. } = &mut *self.body;
        if !pool.is_empty() || !insts.is_empty() {
            return Err("a function's constants must come first, in one block");
        }
        let scope = Scope { index: self.index, types, module, first };
        self.state.constants.read(scope, header, record, pool)?;
        let values = (0..pool.len()).map(|position| pool.value_at(position));
        self.state.values.extend(values.map(|value| (value, pool.type_of(value))));
        self.state.constants.add_splat_scalars(types, pool);
        Ok(())
    }

    fn load_own_metadata(&mut self) -> Result<()> {
        let State { metadata_block, metadata, metadata_record, .. } = &mut *self.state;
        if let Some(header) = metadata_block.filter(|_| !metadata.is_loaded()) {
            metadata.load(self.index, header, metadata_record)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn next_number(&self) -> usize {
        self.index.value_count + self.state.values.len()
    }

    /// Writers compute distances in 32 bits, so one that points forward has wrapped around.
    #[inline(always)]
    fn absolute(&self, distance: u64) -> usize {
        (self.next_number() as u32).wrapping_sub(distance as u32) as usize
    }

    /// The value with this number, if it is defined by now.
    #[inline(always)]
    fn defined(&self, number: usize) -> Option<(Value, TypeId)> {
        match number.checked_sub(self.index.value_count) {
            Some(own) => self.state.values.get(own).copied(),
            None => {
                let value = Value::module_constant(number);
                Some((value, self.module.type_of(value)))
            }
        }
    }

    /// Only instructions follow, so the distance in numbers is the distance in locals.
    fn forward(&mut self, number: usize, ty: TypeId) -> Result<Value> {
        let local = self.body.locals.len() + (number - self.next_number());
        if local >= Value::LIMIT {
            return Err(UNDEFINED);
        }
        let local = LocalId(local as u32);
        self.state.forward.push(ForwardReference { local, ty, offset: self.offset });
        Ok(Value::local(local))
    }

    #[inline(always)]
    fn numbered(&mut self, number: usize) -> Result<Value> {
        match self.defined(number) {
            Some((value, _)) => Ok(value),
            None => self.forward(number, TypeId::NONE),
        }
    }

    /// An operand whose type is implied.
    #[inline(always)]
    fn value(&mut self, fields: &mut Fields) -> Result<Value> {
        self.numbered(self.absolute(fields.next()?))
    }

    #[inline(always)]
    fn typed_value(&mut self, fields: &mut Fields) -> Result<(Value, TypeId)> {
        let number = self.absolute(fields.next()?);
        match self.defined(number) {
            Some(found) => Ok(found),
            None => {
                let ty = self.ty(fields)?;
                Ok((self.forward(number, ty)?, ty))
            }
        }
    }

    #[inline(always)]
    fn ty(&self, fields: &mut Fields) -> Result<TypeId> {
        self.index.ty(fields.next()?)
    }

    /// Appends an instruction that has a result.
    #[inline(always)]
    fn define(&mut self, kind: InstKind, flags: InstFlags, ty: TypeId) {
        let local = self.body.declare_local(ty);
        self.state.values.push((Value::local(local), ty));
        self.body.push(kind, flags, local, self.offset);
    }

    /// Appends an instruction that has none.
    #[inline(always)]
    fn perform(&mut self, kind: InstKind) {
        self.body.push(kind, InstFlags::empty(), LocalId::NONE, self.offset);
    }
}
