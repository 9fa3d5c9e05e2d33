//! A function body: the loop over its statements, and its references to values and blocks.

mod calls;
mod debug;
mod instructions;
mod memory;
mod names;

use lanewright_ir::{
    Attributes, BlockId, Body, BodyExtent, Constant, ConstantPool, GlobalId, InstFlags, InstId,
    InstKind, LocalId, Module, TypeId, Types, Value,
};
use lanewright_support::Span;

use super::cursor::{Cursor, Symbol};
use super::parser::{Parser, Scope, Scratch};
use super::survey::Needs;
use super::{BlockReference, Index, Result, address_of, fail};
use crate::ReadError;
use calls::Guess;
use names::{Label, Meaning, Names};

pub use instructions::is_instruction_keyword;

const DEBUG_CALL: &[u8] = b"void @llvm.dbg.";

/// One worker's reused state.
#[derive(Default)]
pub struct BodyParser<'a> {
    scratch: Scratch,
    names: Names<'a>,
    own_block_addresses: Vec<(BlockReference<'a>, Value)>,
}

impl<'a> BodyParser<'a> {
    /// Fills `body`, between the caller's `Body::start` and `Body::finish`.
    pub fn read(
        &mut self,
        index: &Index<'a>,
        module: &Module<'a>,
        extent: BodyExtent,
        body: &mut Body,
    ) -> Result<(), ReadError> {
        self.parse(index, module, extent, body, None).map_err(|error| *error)
    }

    /// Parses `function` only to learn its labels, and what it needs of the module.
    pub(super) fn survey(
        &mut self,
        index: &Index<'a>,
        module: &Module<'a>,
        function: GlobalId,
        body: &mut Body,
        needs: &mut Needs<'a>,
    ) -> Result<()> {
        body.start(module, function);
        let extent = module.globals[function].body().expect("the function has a body");
        self.parse(index, module, extent, body, Some(needs))
    }

    /// A block of the function that was parsed last.
    pub(super) fn block_named(&mut self, label: &Symbol<'a>) -> Option<BlockId> {
        self.names.block_named(label)
    }

    /// If the body does not parse after a [`Guess`], it is tried once more with the opposite.
    fn parse(
        &mut self,
        index: &Index<'a>,
        module: &Module<'a>,
        extent: BodyExtent,
        body: &mut Body,
        mut needs: Option<&mut Needs<'a>>,
    ) -> Result<()> {
        let mut attempt = |body: &mut Body, guess| {
            let Self { scratch, names, own_block_addresses } = self;
            scratch.reset();
            names.reset(extent.size);
            own_block_addresses.clear();
            let scope = BodyScope {
                module,
                body,
                names,
                own_block_addresses,
                index,
                needs: needs.as_deref_mut(),
                one: None,
                guess,
            };
            let text = Cursor::new(index.input, extent.offset..extent.offset + extent.size);
            let mut parser = Parser { text, index, scratch, scope };
            (parser.body(), parser.scope.guess)
        };
        match attempt(body, Guess::None) {
            (Err(error), Guess::Made) => {
                body.start(module, body.function);
                attempt(body, Guess::Opposite).0.or(Err(error))
            }
            (outcome, _) => outcome,
        }
    }
}

struct BodyScope<'b, 'a> {
    module: &'b Module<'a>,
    body: &'b mut Body,
    names: &'b mut Names<'a>,
    /// Each with the constant that stands in for it.
    own_block_addresses: &'b mut Vec<(BlockReference<'a>, Value)>,
    index: &'b Index<'a>,
    /// Present during a survey.
    needs: Option<&'b mut Needs<'a>>,
    /// The count of every `alloca` that has none.
    one: Option<Value>,
    guess: Guess,
}

impl<'a> Scope<'a> for BodyScope<'_, 'a> {
    #[inline(always)]
    fn types(&mut self) -> &mut Types {
        &mut self.body.types
    }

    #[inline(always)]
    fn constants(&mut self) -> &mut ConstantPool {
        &mut self.body.constants
    }

    fn attributes(&mut self) -> &mut Attributes {
        &mut self.body.attributes
    }

    #[inline]
    fn address_type(&mut self, global: GlobalId, _written: TypeId, _offset: usize) -> TypeId {
        self.module.type_of(address_of(global))
    }

    fn block_address(&mut self, ty: TypeId, reference: BlockReference<'a>) -> Result<Value> {
        let function = reference.function;
        let known = self.index.exported_blocks.get(&(function, reference.label.clone()));
        let block = known.copied().unwrap_or(BlockId::NONE);
        let value = self.body.constants.push(ty, Constant::BlockAddress { function, block });
        if function == self.body.function {
            self.own_block_addresses.push((reference, value));
        } else if let Some(needs) = &mut self.needs {
            needs.blocks.push(reference);
        }
        Ok(value)
    }
}

type FunctionParser<'p, 'b, 'a> = Parser<'p, 'a, BodyScope<'b, 'a>>;

/// An instruction with the type of its result, which is void if it has none.
type Parsed = (InstKind, InstFlags, TypeId);

impl<'a> FunctionParser<'_, '_, 'a> {
    fn body(&mut self) -> Result<()> {
        let (start, index) = (self.text.position, self.index);
        let parameters = index.parameter_lists[self.scope.body.function].of(&index.parameters);
        for (local, parameter) in self.scope.body.arguments().zip(parameters) {
            let meaning = self.scope.names.defining(parameter.name.clone(), parameter.offset)?;
            let Meaning::Unknown = meaning else { return self.redefinition(parameter.offset) };
            *meaning = Meaning::Value(local);
        }
        let body = &mut *self.scope.body;
        match body.debug.is_wanted.then(|| index.attached_to(body.function)).flatten() {
            Some(Ok(subprogram)) => body.debug.subprogram = subprogram,
            Some(Err(damage)) => body.debug.damage = Some(damage),
            None => {}
        }
        self.text.expect(b'{')?;
        loop {
            if self.text.eat_keyword("uselistorder") {
                self.text.skip_use_list_order()?;
            } else if self.text.peek() == b'}' && !self.scope.body.blocks.is_empty() {
                break;
            } else {
                self.block(start)?;
            }
        }
        self.resolve_references()
    }

    fn block(&mut self, body_start: usize) -> Result<()> {
        let (offset, name) = (self.text.position, self.label_definition()?);
        let (names, block) = (&mut *self.scope.names, self.scope.body.blocks.next_id());
        let next_label = names.labels.next_id();
        let meaning = names.defining(name, offset)?;
        let earlier = *meaning;
        match earlier {
            Meaning::Unknown => {
                *meaning = Meaning::Label(next_label);
                names.labels.push(Label { block, first_mention: offset });
            }
            Meaning::Label(label) if names.labels[label].block == BlockId::NONE => {
                names.labels[label].block = block;
            }
            _ => return self.redefinition(offset),
        }
        while self.scope.body.blocks.next_id() == block {
            self.statement(body_start)?;
        }
        Ok(())
    }

    /// Consumes `name:`, if that is next.
    fn label_definition(&mut self) -> Result<Option<Symbol<'a>>> {
        let (word, text) = (self.text.word(), &mut self.text);
        if text.peek() == b'"' {
            let name = text.string()?;
            text.expect(b':')?;
            return Ok(Some(Symbol::Name(name)));
        }
        if word.is_empty() || text.byte_at(text.position + word.len()) != b':' {
            return Ok(None);
        }
        let label = if word.iter().all(u8::is_ascii_digit) {
            Symbol::Number(text.number()?)
        } else {
            text.advance(word.len());
            Symbol::Name(word.into())
        };
        text.expect(b':')?;
        Ok(Some(label))
    }

    #[inline(always)]
    fn statement(&mut self, body_start: usize) -> Result<()> {
        let offset = self.text.position;
        let name = match self.text.peek() {
            b'%' => {
                let name = self.text.symbol()?;
                if !self.text.eat_printed(b"= ") {
                    self.text.expect(b'=')?;
                }
                Some(name)
            }
            b'#' if self.text.rest().starts_with(b"#dbg_") => {
                if self.scope.body.debug.is_wanted {
                    self.debug_record(offset + "#dbg_".len(), self.scope.body.insts.next_id());
                }
                self.text.skip_token()?;
                return self.text.skip_group().map(drop);
            }
            _ => None,
        };
        let (kind, flags, ty) = self.instruction(name.is_some())?;
        let (id, mut location) = (self.scope.body.insts.next_id(), 0);
        if self.scope.body.debug.is_wanted && ty == TypeId::VOID {
            let statement = &self.text.bytes[offset..self.text.position];
            if let Some(at) = memchr::memmem::find(statement, DEBUG_CALL) {
                self.debug_record(offset + at + DEBUG_CALL.len(), id);
            }
        }
        while self.text.eat(b',') {
            if self.scope.body.debug.is_wanted {
                location = self.location().unwrap_or(location);
            }
            if self.scope.body.wants_weights && kind.is_terminator() {
                let body = &mut *self.scope.body;
                if let Some(weights) = self.index.branch_weights(self.text) {
                    let weights = Span::push(&mut body.weights, weights);
                    body.weighted.push((body.insts.next_id(), weights));
                }
            }
            self.text.skip_attachment()?;
        }
        let result = match (ty, name) {
            (TypeId::VOID, None) => LocalId::NONE,
            (TypeId::VOID, Some(_)) => {
                return fail(offset, format!("this '{}' has no result to name", kind.name()));
            }
            (_, name) => self.define_value(name, ty, offset)?,
        };
        self.scope.body.push(kind, flags, result, (offset - body_start) as u32);
        self.scope.body.insts[id].location = location;
        Ok(())
    }

    #[inline(always)]
    fn define_value(
        &mut self,
        name: Option<Symbol<'a>>,
        ty: TypeId,
        offset: usize,
    ) -> Result<LocalId> {
        let meaning = self.scope.names.defining(name, offset)?;
        let earlier = *meaning;
        match earlier {
            Meaning::Unknown => {
                let local = self.scope.body.declare_local(ty);
                *meaning = Meaning::Value(local);
                Ok(local)
            }
            Meaning::Value(local) if !self.is_defined(local) => {
                let used_as = self.scope.body.locals[local].ty;
                if used_as == ty {
                    return Ok(local);
                }
                let mut uses = self.scope.names.forward_values.iter();
                let first_use = uses.find(|entry| entry.0 == local).map_or(offset, |entry| entry.1);
                self.wrong_type(first_use, ty, used_as)
            }
            _ => self.redefinition(offset),
        }
    }

    #[inline]
    fn is_defined(&self, local: LocalId) -> bool {
        let body = &self.scope.body;
        (local.0 as usize) < body.argument_count || body.locals[local].definition != InstId::NONE
    }

    /// The name that stands at `offset`, for a message.
    fn name_at(&self, offset: usize) -> String {
        let input = self.index.input;
        let mut text = Cursor::new(input, offset..input.len());
        let name = match text.peek() {
            b'%' => text.symbol().ok(),
            b'"' => text.string().ok().map(Symbol::Name),
            _ => {
                let word = text.word();
                (text.byte_at(offset + word.len()) == b':').then(|| Symbol::Name(word.into()))
            }
        };
        name.map_or_else(|| "the number that this takes".into(), |name| format!("'%{name}'"))
    }

    #[cold]
    fn redefinition<T>(&self, offset: usize) -> Result<T> {
        fail(offset, format!("{} is already the name of a value or a block", self.name_at(offset)))
    }

    #[cold]
    fn wrong_type<T>(&mut self, offset: usize, found: TypeId, wanted: TypeId) -> Result<T> {
        let (name, found, wanted) = (self.name_at(offset), self.show(found), self.show(wanted));
        fail(offset, format!("type mismatch: expected '{wanted}', but {name} has type '{found}'"))
    }

    #[inline(always)]
    fn value(&mut self, ty: TypeId) -> Result<Value> {
        if self.text.peek() != b'%' {
            return self.constant(ty);
        }
        let offset = self.text.position;
        let meaning = self.scope.names.entry(self.text.symbol()?);
        match *meaning {
            Meaning::Value(local) => match self.scope.body.locals[local].ty {
                found if found == ty => Ok(Value::local(local)),
                found => self.wrong_type(offset, found, ty),
            },
            Meaning::Unknown => {
                let local = self.scope.body.declare_local(ty);
                *meaning = Meaning::Value(local);
                self.scope.names.forward_values.push((local, offset));
                Ok(Value::local(local))
            }
            Meaning::Label(_) => self.wrong_type(offset, TypeId::LABEL, ty),
        }
    }

    #[inline(never)]
    fn typed_value(&mut self) -> Result<(Value, TypeId)> {
        let ty = self.ty()?;
        Ok((self.value(ty)?, ty))
    }

    /// A comma and a value with its type.
    #[inline(always)]
    fn next_typed_value(&mut self) -> Result<(Value, TypeId)> {
        self.text.expect(b',')?;
        self.typed_value()
    }

    /// `%name`. The result is the number of a label, which `resolve_references` replaces.
    fn label(&mut self) -> Result<BlockId> {
        let (offset, names) = (self.text.position, &mut *self.scope.names);
        let next_label = names.labels.next_id();
        let meaning = names.entry(self.text.symbol_with(b'%', "a label")?);
        match *meaning {
            Meaning::Label(label) => Ok(label),
            Meaning::Unknown => {
                *meaning = Meaning::Label(next_label);
                Ok(names.labels.push(Label { block: BlockId::NONE, first_mention: offset }))
            }
            Meaning::Value(local) => {
                self.wrong_type(offset, self.scope.body.locals[local].ty, TypeId::LABEL)
            }
        }
    }

    /// `label %name`.
    #[inline]
    fn target(&mut self) -> Result<BlockId> {
        self.text.expect_keyword("label")?;
        self.label()
    }

    fn resolve_references(&mut self) -> Result<()> {
        let names = &*self.scope.names;
        let value = names.forward_values.iter().find(|entry| !self.is_defined(entry.0));
        if let Some(&(_, offset)) = value {
            return fail(offset, format!("use of undefined value {}", self.name_at(offset)));
        }
        let label = names.labels.values().iter().find(|label| label.block == BlockId::NONE);
        if let Some(&Label { first_mention: offset, .. }) = label {
            return fail(offset, format!("use of undefined label {}", self.name_at(offset)));
        }

        let body = &mut *self.scope.body;
        let resolve = |label: &mut BlockId| *label = names.labels[*label].block;
        body.edges.iter_mut().for_each(|edge| resolve(&mut edge.block));
        body.targets.iter_mut().for_each(resolve);
        for block in body.blocks.values() {
            match &mut body.insts.values_mut()[block.insts.range().end - 1].kind {
                InstKind::Br(target)
                | InstKind::Switch { default: target, .. }
                | InstKind::CallBr { default: target, .. } => resolve(target),
                InstKind::CondBr { if_true: first, if_false: second, .. }
                | InstKind::Invoke { normal: first, unwind: second, .. } => {
                    resolve(first);
                    resolve(second);
                }
                _ => {}
            }
        }
        for (reference, value) in self.scope.own_block_addresses.drain(..) {
            let BlockReference { function, label, offset } = reference;
            let Some(block) = self.scope.names.block_named(&label) else {
                return fail(offset, format!("use of undefined label '%{label}'"));
            };
            let pool = &mut body.constants;
            pool.set(value, pool.type_of(value), Constant::BlockAddress { function, block });
        }
        Ok(())
    }
}
