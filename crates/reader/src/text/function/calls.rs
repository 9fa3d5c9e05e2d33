//! The grammar of `call`, `invoke` and `callbr`.

use lanewright_ir::{
    AsmFlags, AttrsId, Bundle, BundleTag, Call, CallId, Constant, FunctionAttrs, GlobalId,
    InlineAsm, InstFlags, InstKind, Intrinsic, Name, ParamAttrs, Signature, TailKind, TypeId,
    Value,
};
use lanewright_support::Span;

use super::{FunctionParser, Parsed};
use crate::text::attributes::AttributeGroup;
use crate::text::cursor::{Symbol, spelling, unescape};
use crate::text::survey::UndeclaredIntrinsic;
use crate::text::types::WrittenType;
use crate::text::{Locate, Result, address_of, fail};

/// In `call i32 (i8*)* %f(i8* %x)` the type is that of the callee before LLVM 3.7, and that of the
/// result since. Where nothing at the call tells which, the parser guesses, and takes the
/// later meaning unless the module has shown its age.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guess {
    None,
    Made,
    /// The first guess led to an error.
    Opposite,
}

/// Whether some `load` has its pointer before its first comma, as in `load i32* %p`.
#[cold]
fn has_oldest_loads(input: &[u8]) -> bool {
    memchr::memmem::find_iter(input, b"= load ").any(|start| {
        let first = input[start..].split(|byte| b",=\n".contains(byte)).nth(1).unwrap_or_default();
        first.windows(3).any(|it| matches!(it, b"* %" | b"* @"))
    })
}

enum Callee<'a> {
    Global(GlobalId),
    /// An intrinsic without a declaration. Which global it is depends on the type of the call.
    Undeclared(Name<'a>),
    Other(Value),
}

impl<'a> FunctionParser<'_, '_, 'a> {
    pub(super) fn marked_call(&mut self, tail: TailKind, is_named: bool) -> Result<Parsed> {
        self.text.expect_keyword("call")?;
        self.call(tail, is_named)
    }

    #[inline(always)]
    pub(super) fn call(&mut self, tail: TailKind, is_named: bool) -> Result<Parsed> {
        let flags = self.flags(InstFlags::FAST)?;
        let (call, ty) = self.call_site(tail, is_named)?;
        Ok((InstKind::Call(call), flags, ty))
    }

    pub(super) fn invoke(&mut self, is_named: bool) -> Result<Parsed> {
        let (call, ty) = self.call_site(TailKind::None, is_named)?;
        self.text.expect_keyword("to")?;
        let normal = self.target()?;
        self.text.expect_keyword("unwind")?;
        Ok((InstKind::Invoke { call, normal, unwind: self.target()? }, InstFlags::empty(), ty))
    }

    pub(super) fn call_branch(&mut self, is_named: bool) -> Result<Parsed> {
        let (call, ty) = self.call_site(TailKind::None, is_named)?;
        self.text.expect_keyword("to")?;
        let (default, indirect) = (self.target()?, self.targets()?);
        Ok((InstKind::CallBr { call, default, indirect }, InstFlags::empty(), ty))
    }

    /// Returns the call and the type of its result.
    fn call_site(&mut self, tail: TailKind, is_named: bool) -> Result<(CallId, TypeId)> {
        let (conv, result_attrs, space) = self.result_attributes()?;
        let (type_offset, written) = (self.text.position, self.written_type()?);
        let (offset, callee) = (self.text.position, self.callee(space)?);
        let args = self.arguments(&callee)?;
        let function_type = self.call_type(written, &callee, is_named).at(type_offset)?;
        self.scratch.types.clear();
        let mut group = AttributeGroup::default();
        self.function_attributes(&mut group, false)?;
        let attrs = self.call_attributes(group.attrs, result_attrs);
        let bundles = self.bundles()?;
        let callee = match callee {
            Callee::Global(global) => address_of(global),
            Callee::Undeclared(name) => self.undeclared_intrinsic(name, function_type, offset)?,
            Callee::Other(value) => value,
        };
        let body = &mut *self.scope.body;
        let call = Call { callee, function_type, args, bundles, attrs, conv, tail };
        Ok((body.calls.push(call), body.types.signature(function_type).ret))
    }

    fn callee(&mut self, space: Option<u32>) -> Result<Callee<'a>> {
        let start = self.text.position;
        if self.text.peek() == b'@' {
            let name = self.text.symbol()?;
            return match (self.index.globals.get(&name), name) {
                (Some(&global), _) => Ok(Callee::Global(global)),
                (None, Symbol::Name(name)) if name.starts_with(b"llvm.") => {
                    Ok(Callee::Undeclared(name))
                }
                (None, name) => fail(start, format!("use of undefined value '@{name}'")),
            };
        }
        let types = &mut self.scope.body.types;
        let space = space.unwrap_or(types.data_layout().program_address_space);
        let pointer = types.pointer(space.into()).at(start)?;
        let is_asm = self.text.eat_keyword("asm");
        Ok(Callee::Other(if is_asm { self.inline_asm(pointer)? } else { self.value(pointer)? }))
    }

    fn inline_asm(&mut self, ty: TypeId) -> Result<Value> {
        let flag = |word: &str| match word {
            "sideeffect" => Some(AsmFlags::SIDE_EFFECT),
            "alignstack" => Some(AsmFlags::ALIGN_STACK),
            "inteldialect" => Some(AsmFlags::INTEL_DIALECT),
            "unwind" => Some(AsmFlags::UNWIND),
            _ => None,
        };
        let flags = std::iter::from_fn(|| self.text.eat_one_of(flag)).collect();
        let bytes = &mut self.scratch.bytes;
        bytes.clear();
        unescape(self.text.raw_string()?, bytes);
        let template_len = bytes.len();
        self.text.expect(b',')?;
        unescape(self.text.raw_string()?, bytes);
        let (template, constraints) = bytes.split_at(template_len);
        let asm = InlineAsm { template, constraints, flags };
        Ok(self.scope.body.constants.push(ty, Constant::InlineAsm(asm)))
    }

    /// Leaves the types and the attributes of the arguments in the scratch lists.
    fn arguments(&mut self, callee: &Callee) -> Result<Span> {
        let first = self.scope.body.operands.len();
        self.scratch.parameters.clear();
        self.text.expect(b'(')?;
        // A `musttail` call passes on its caller's variable arguments with `...`.
        while self.text.list_continues(b')', self.scratch.types.is_empty())? && !self.ellipsis()? {
            let (start, WrittenType { ty, pointee }) = (self.text.position, self.written_type()?);
            let (attrs, argument) = match ty {
                TypeId::METADATA => {
                    (ParamAttrs::EMPTY, self.metadata_argument(self.reads_metadata(callee))?)
                }
                TypeId::LABEL => return fail(start, "a label as an argument is not supported"),
                _ => (self.parameter_attributes(pointee)?, self.value(ty)?),
            };
            self.scratch.types.push(ty);
            self.scratch.parameters.push(attrs);
            self.scope.body.operands.push(argument);
        }
        Ok(Span::since(first, &self.scope.body.operands))
    }

    fn reads_metadata(&self, callee: &Callee) -> bool {
        let intrinsic = match callee {
            Callee::Global(global) => self.scope.module.globals[*global]
                .function()
                .and_then(|function| function.intrinsic),
            Callee::Undeclared(name) => Intrinsic::of_function(name),
            Callee::Other(_) => None,
        };
        intrinsic.is_some_and(Intrinsic::reads_metadata)
    }

    /// The function type of a call that is written with that type, a pointer to it, or its result.
    fn call_type(
        &mut self,
        written: WrittenType,
        callee: &Callee,
        is_named: bool,
    ) -> Result<TypeId, &'static str> {
        let (types, arguments) = (&mut self.scope.body.types, &self.scratch.types[..]);
        if types.is_function(written.ty) {
            return Ok(written.ty);
        }
        if let Callee::Global(global) = callee {
            let declared = self.scope.module.globals[*global].value_type;
            if types.is_function(declared) {
                let Signature { ret, params, vararg } = types.signature(declared);
                let agrees = ret == written.ty && params == arguments && !vararg;
                if agrees || declared == written.pointee {
                    return Ok(declared);
                }
            }
        }
        if written.pointee != TypeId::NONE && types.is_function(written.pointee) {
            let Signature { ret, params, vararg } = types.signature(written.pointee);
            let fits = if vararg { arguments.starts_with(params) } else { arguments == params };
            if fits && !(is_named && ret == TypeId::VOID) {
                let is_opposite = self.scope.guess == Guess::Opposite;
                if !is_opposite {
                    self.scope.guess = Guess::Made;
                }
                // The old printer wrote the callee's type for variable arguments, and a program
                // rarely drops a function pointer that it has asked for.
                let is_oldest =
                    *self.index.is_oldest.get_or_init(|| has_oldest_loads(self.index.input));
                if (is_oldest && (vararg || !is_named)) != is_opposite {
                    return Ok(written.pointee);
                }
            }
        }
        types.function(written.ty, arguments, false)
    }

    fn call_attributes(&mut self, function: FunctionAttrs, result: ParamAttrs) -> AttrsId {
        let parameters = &self.scratch.parameters;
        let is_plain = |attrs: &ParamAttrs| *attrs == ParamAttrs::EMPTY;
        if function == FunctionAttrs::default() && parameters.iter().chain([&result]).all(is_plain)
        {
            return AttrsId::EMPTY;
        }
        self.scope.body.attributes.intern(function, result, parameters)
    }

    /// `[ "tag"(operands), ... ]`, if that is next.
    fn bundles(&mut self) -> Result<Span> {
        let first = self.scope.body.bundles.len();
        let has_list = self.text.eat(b'[');
        while has_list && self.text.list_continues(b']', self.scope.body.bundles.len() == first)? {
            let tag = BundleTag::from_name(spelling(self.text.raw_string()?));
            let start = self.scope.body.operands.len();
            self.text.expect(b'(')?;
            while self.text.list_continues(b')', self.scope.body.operands.len() == start)? {
                let operand = match self.ty()? {
                    TypeId::METADATA => self.metadata_argument(false)?,
                    ty => self.value(ty)?,
                };
                self.scope.body.operands.push(operand);
            }
            let operands = Span::since(start, &self.scope.body.operands);
            self.scope.body.bundles.push(Bundle { tag: tag.unwrap_or(BundleTag::Other), operands });
        }
        Ok(Span::since(first, &self.scope.body.bundles))
    }

    fn undeclared_intrinsic(&mut self, name: Name<'a>, ty: TypeId, offset: usize) -> Result<Value> {
        if let Some(needs) = &mut self.scope.needs {
            needs.intrinsics.push(UndeclaredIntrinsic { name, ty, offset });
            return Ok(self.push(TypeId::PTR, Constant::Poison));
        }
        // The survey misses a name whose `llvm.` is written with escapes.
        let declared = self.index.undeclared_intrinsics.get(&(name, ty));
        declared.copied().ok_or("this intrinsic needs a declaration").at(offset)
    }
}
