//! The state that the grammar of types, constants and attributes works on, in a module or a body.

use lanewright_ir::{Attributes, ConstantPool, GlobalId, ParamAttrs, TypeId, Types, Value};
use lanewright_support::Align;

use super::cursor::Cursor;
use super::{BlockReference, Index, Result, fail};

/// Where parsed things are stored: in the module, or in a worker's body.
pub trait Scope<'a> {
    fn types(&mut self) -> &mut Types;
    fn constants(&mut self) -> &mut ConstantPool;
    fn attributes(&mut self) -> &mut Attributes;
    /// The type of the address of `global`, which is written as `written` at `offset`. If it is
    /// not known yet, the scope answers `written` and checks that later.
    fn address_type(&mut self, global: GlobalId, written: TypeId, offset: usize) -> TypeId;
    fn block_address(&mut self, ty: TypeId, reference: BlockReference<'a>) -> Result<Value>;
}

/// Lists under construction. Nested constructs use `types` and `values` as stacks.
#[derive(Default)]
pub struct Scratch {
    pub types: Vec<TypeId>,
    pub values: Vec<Value>,
    pub parameters: Vec<ParamAttrs>,
    pub bytes: Vec<u8>,
    pub words: Vec<u64>,
    /// The offsets of a global's `!dbg` attachments.
    pub debug_attachments: Vec<usize>,
    /// The words of wide integers in the pool.
    pub words_stored: usize,
    /// Named types that a definition needs and that have not been read, each with its use.
    pub missing_types: Vec<(usize, usize)>,
}

impl Scratch {
    /// Drops what an earlier body, or its error, left behind.
    pub fn reset(&mut self) {
        self.types.clear();
        self.values.clear();
        self.words_stored = 0;
    }
}

pub struct Parser<'p, 'a, S> {
    pub text: Cursor<'a>,
    pub index: &'p Index<'a>,
    pub scratch: &'p mut Scratch,
    pub scope: S,
}

impl<'a, S: Scope<'a>> Parser<'_, 'a, S> {
    pub fn show(&mut self, ty: TypeId) -> String {
        self.scope.types().display(ty).to_string()
    }

    #[inline(always)]
    pub fn check_type(&mut self, offset: usize, found: TypeId, wanted: TypeId) -> Result<()> {
        if found == wanted { Ok(()) } else { mismatch(self.scope.types(), offset, found, wanted) }
    }

    /// `@name`, which must exist.
    pub fn global(&mut self) -> Result<GlobalId> {
        let start = self.text.position;
        let name = self.text.symbol_with(b'@', "the name of a global")?;
        match self.index.globals.get(&name) {
            Some(&global) => Ok(global),
            None => fail(start, format!("use of undefined value '@{name}'")),
        }
    }

    /// The number after `align`.
    #[inline(always)]
    pub fn alignment(&mut self) -> Result<Align> {
        let start = self.text.position;
        match Align::new(self.text.number()?) {
            Some(align) if align.log2() <= 32 => Ok(align),
            _ => fail(start, "an alignment must be a power of two, at most 4294967296"),
        }
    }

    /// `addrspace(n)`, if that is next.
    #[inline(always)]
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if self.text.eat_keyword("addrspace") { self.space_number().map(Some) } else { Ok(None) }
    }

    fn space_number(&mut self) -> Result<u32> {
        self.text.expect(b'(')?;
        let (start, layout) = (self.text.position, self.scope.types().data_layout());
        let space = match self.text.peek() {
            b'"' => match self.text.raw_string()? {
                b"A" => layout.alloca_address_space,
                b"P" => layout.program_address_space,
                b"G" => 0,
                _ => return fail(start, "expected \"A\", \"G\" or \"P\" as an address space"),
            },
            _ => self.text.number()?,
        };
        self.text.expect(b')')?;
        Ok(space)
    }
}

#[cold]
pub fn mismatch<T>(types: &Types, offset: usize, found: TypeId, wanted: TypeId) -> Result<T> {
    let (found, wanted) = (types.display(found), types.display(wanted));
    fail(offset, format!("type mismatch: expected '{wanted}', found '{found}'"))
}
