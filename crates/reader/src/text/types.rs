//! The grammar of types. A typed pointer becomes an opaque one, and remembers its pointee only
//! for the construct that it stands in.

use lanewright_ir::{FloatFormat, MAX_TYPE_DEPTH, TargetType, TypeId};
use lanewright_support::ElementCount;

use super::cursor::{Cursor, spelling};
use super::parser::{Parser, Scope};
use super::{Locate, Result, fail};

#[derive(Clone, Copy)]
pub struct WrittenType {
    pub ty: TypeId,
    /// What a typed pointer, or each in a vector of them, points to; otherwise `NONE`.
    pub pointee: TypeId,
}

impl From<TypeId> for WrittenType {
    #[inline(always)]
    fn from(ty: TypeId) -> Self {
        Self { ty, pointee: TypeId::NONE }
    }
}

/// The type that a keyword is on its own.
#[inline]
fn keyword_type(word: &[u8]) -> Option<TypeId> {
    Some(match word {
        b"void" => TypeId::VOID,
        b"label" => TypeId::LABEL,
        b"metadata" => TypeId::METADATA,
        b"token" => TypeId::TOKEN,
        b"x86_amx" => TypeId::X86_AMX,
        _ => TypeId::float(FloatFormat::from_name(spelling(word))?),
    })
}

/// Whether `word` starts a type.
#[inline]
pub fn is_type_keyword(word: &[u8]) -> bool {
    matches!(word, [b'i', b'0'..=b'9', ..] | b"ptr" | b"target" | b"x86_mmx")
        || keyword_type(word).is_some()
}

/// The commonest types, with the length of their names.
#[inline(always)]
fn common_type(text: &Cursor) -> Option<(TypeId, usize)> {
    match text.rest().first_chunk()? {
        b"ptr " | b"ptr," => Some((TypeId::PTR, 3)),
        b"i32 " | b"i32," => Some((TypeId::I32, 3)),
        b"i64 " | b"i64," => Some((TypeId::I64, 3)),
        [b'i', b'8', b' ' | b',', _] => Some((TypeId::I8, 2)),
        [b'i', b'1', b' ' | b',', _] => Some((TypeId::I1, 2)),
        _ => None,
    }
}

impl<'a, S: Scope<'a>> Parser<'_, 'a, S> {
    #[inline(always)]
    pub fn ty(&mut self) -> Result<TypeId> {
        Ok(self.written_type()?.ty)
    }

    #[inline(always)]
    pub fn written_type(&mut self) -> Result<WrittenType> {
        let start = self.text.position;
        if let Some((ty, len)) = common_type(&self.text) {
            self.text.advance(len);
            if !matches!(self.text.peek(), b'*' | b'(' | b'a') {
                return Ok(ty.into());
            }
            self.text.position = start;
        }
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: u32) -> Result<WrittenType> {
        let (start, missing) = (self.text.position, self.scratch.missing_types.len());
        if depth > MAX_TYPE_DEPTH {
            return fail(start, "type is nested too deeply");
        }
        let mut written = self.base_type(depth)?;
        loop {
            if self.text.peek() == b'(' {
                written = self.function_type(written.ty, start, depth)?.into();
            } else if self.text.peek() == b'*' || self.text.is_at("addrspace") {
                let space = self.address_space()?.unwrap_or(0);
                if written.ty == TypeId::VOID {
                    return fail(start, "there is no pointer to void; write 'ptr'");
                }
                self.text.expect(b'*')?;
                let ty = self.scope.types().pointer(space.into()).at(start)?;
                written = WrittenType { ty, pointee: written.ty };
                // A pointer does not need its pointee, which is what lets a struct point to itself.
                self.scratch.missing_types.truncate(missing);
            } else {
                return Ok(written);
            }
        }
    }

    fn base_type(&mut self, depth: u32) -> Result<WrittenType> {
        let (start, text) = (self.text.position, &mut self.text);
        let ty = match text.peek() {
            b'%' => return self.named_type(),
            b'{' => self.struct_type(false, depth)?,
            b'[' => {
                text.advance(1);
                let len = text.count()?;
                let element = self.nested_type(depth + 1)?.ty;
                self.text.expect(b']')?;
                self.scope.types().array(len, element).at(start)?
            }
            b'<' => {
                text.advance(1);
                let written = match text.peek() {
                    b'{' => self.struct_type(true, depth)?.into(),
                    _ => self.vector_type(start, depth)?,
                };
                self.text.expect(b'>')?;
                return Ok(written);
            }
            b'i' => {
                let Some((bits, end)) = text.digits_at(start + 1) else {
                    return text.expected("a type");
                };
                text.move_to(end);
                self.scope.types().int(bits).at(start)?
            }
            _ if text.eat_keyword("ptr") => {
                let space = self.address_space()?.unwrap_or(0);
                self.scope.types().pointer(space.into()).at(start)?
            }
            _ if text.eat_keyword("target") => self.target_type(start, depth)?,
            // As LLVM 20 and later read it.
            _ if text.eat_keyword("x86_mmx") => {
                self.scope.types().vector(ElementCount::of(1), TypeId::I64).at(start)?
            }
            _ => {
                let word = text.word();
                let Some(ty) = keyword_type(word) else { return text.expected("a type") };
                text.advance(word.len());
                ty
            }
        };
        Ok(ty.into())
    }

    fn named_type(&mut self) -> Result<WrittenType> {
        let start = self.text.position;
        let name = self.text.symbol()?;
        let Some(&number) = self.index.type_names.get(&name) else {
            return fail(start, format!("expected a type, but no type is named '%{name}'"));
        };
        Ok(self.index.named_types[number].unwrap_or_else(|| {
            // The definition that this is part of will be read again; any valid member will do.
            self.scratch.missing_types.push((number, start));
            TypeId::I8.into()
        }))
    }

    fn vector_type(&mut self, start: usize, depth: u32) -> Result<WrittenType> {
        let scalable = self.text.eat_keyword("vscale");
        if scalable {
            self.text.expect_keyword("x")?;
        }
        let count = ElementCount { min: self.text.count()?, scalable };
        let element = self.nested_type(depth + 1)?;
        Ok(WrittenType { ty: self.scope.types().vector(count, element.ty).at(start)?, ..element })
    }

    fn struct_type(&mut self, packed: bool, depth: u32) -> Result<TypeId> {
        let (start, first) = (self.text.position, self.scratch.types.len());
        self.text.advance(1);
        while self.text.list_continues(b'}', self.scratch.types.len() == first)? {
            let field = self.nested_type(depth + 1)?.ty;
            self.scratch.types.push(field);
        }
        let ty = self.scope.types().structure(&self.scratch.types[first..], packed);
        self.scratch.types.truncate(first);
        ty.at(start)
    }

    fn function_type(&mut self, ret: TypeId, start: usize, depth: u32) -> Result<TypeId> {
        let (first, mut vararg) = (self.scratch.types.len(), false);
        self.text.advance(1);
        while !vararg && self.text.list_continues(b')', self.scratch.types.len() == first)? {
            vararg = self.ellipsis()?;
            if !vararg {
                let parameter = self.nested_type(depth + 1)?.ty;
                self.scratch.types.push(parameter);
            }
        }
        let ty = self.scope.types().function(ret, &self.scratch.types[first..], vararg);
        self.scratch.types.truncate(first);
        ty.at(start)
    }

    /// Consumes `...)`, if the dots are next.
    #[inline]
    pub fn ellipsis(&mut self) -> Result<bool> {
        let found = self.text.eat_keyword("...");
        if found {
            self.text.expect(b')')?;
        }
        Ok(found)
    }

    fn target_type(&mut self, start: usize, depth: u32) -> Result<TypeId> {
        self.text.expect(b'(')?;
        let name = self.text.unicode_string()?;
        let mut target = TargetType { name, types: Vec::new(), ints: Vec::new() };
        while self.text.list_continues(b')', false)? {
            if self.text.peek().is_ascii_digit() {
                target.ints.push(self.text.number()?);
            } else {
                target.types.push(self.nested_type(depth + 1)?.ty);
            }
        }
        self.scope.types().target(target).at(start)
    }
}
