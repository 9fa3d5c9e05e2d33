//! The records of `call`, `invoke` and `callbr`, and the operand bundles that precede them.

use lanewright_ir::{
    Bundle, Call, CallId, CallingConv, Constant, InstFlags, InstKind, Intrinsic, TailKind, TypeId,
    TypeKind, Value,
};
use lanewright_support::Span;

use super::Decoder;
use crate::bitcode::operators::fast_math_flags;
use crate::bitcode::stream::Fields;
use crate::bitcode::{Result, metadata};

// The word that holds a call's convention, in bits 1 to 10.
const TAIL: u64 = 1;
const MUST_TAIL: u64 = 1 << 14;
const NO_TAIL: u64 = 1 << 16;
const HAS_FAST_MATH: u64 = 1 << 17;
const CONVENTION_MASK: u64 = 0x3ff;

/// In a bundle, says that the next operand is the number of metadata.
const METADATA_MARKER: u64 = 1 << 31;

impl Decoder<'_> {
    #[inline]
    pub(super) fn call(&mut self, fields: &mut Fields) -> Result<()> {
        let [attrs, packed] = fields.array()?;
        let flags = fast_math_flags(if packed & HAS_FAST_MATH != 0 { fields.next()? } else { 0 });
        let tail = match packed {
            _ if packed & MUST_TAIL != 0 => TailKind::MustTail,
            _ if packed & NO_TAIL != 0 => TailKind::NoTail,
            _ if packed & TAIL != 0 => TailKind::Tail,
            _ => TailKind::None,
        };
        let (call, ty) = self.callee_and_arguments(fields, attrs, packed >> 1, tail)?;
        self.push_call(InstKind::Call(call), flags, ty);
        Ok(())
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields) -> Result<()> {
        let [attrs, conv, normal, unwind] = fields.array()?;
        let (normal, unwind) = (self.block(normal)?, self.block(unwind)?);
        let (call, ty) = self.callee_and_arguments(fields, attrs, conv, TailKind::None)?;
        self.push_call(InstKind::Invoke { call, normal, unwind }, InstFlags::empty(), ty);
        Ok(())
    }

    pub(super) fn call_br(&mut self, fields: &mut Fields) -> Result<()> {
        let [attrs, packed, default, count] = fields.array()?;
        let (default, indirect) = (self.block(default)?, self.blocks(fields.take(count)?)?);
        let (call, ty) = self.callee_and_arguments(fields, attrs, packed >> 1, TailKind::None)?;
        self.push_call(InstKind::CallBr { call, default, indirect }, InstFlags::empty(), ty);
        Ok(())
    }

    pub(super) fn bundle(&mut self, fields: &mut Fields) -> Result<()> {
        let tag = self.index.bundle_tags.get(fields.next()? as usize);
        let tag = *tag.ok_or("unknown operand bundle tag")?;
        let start = self.body.operands.len();
        while let Some(&first) = fields.0.first() {
            let value = if first == METADATA_MARKER {
                fields.take(2)?;
                self.body.constants.push(TypeId::METADATA, Constant::Metadata(&[]))
            } else {
                self.typed_value(fields)?.0
            };
            self.body.operands.push(value);
        }
        self.body.bundles.push(Bundle { tag, operands: Span::since(start, &self.body.operands) });
        Ok(())
    }

    #[inline(always)]
    fn push_call(&mut self, kind: InstKind, flags: InstFlags, ty: TypeId) {
        if ty == TypeId::VOID { self.perform(kind) } else { self.define(kind, flags, ty) }
    }

    /// Returns the call and the type of its result.
    fn callee_and_arguments(
        &mut self,
        fields: &mut Fields,
        attrs: u64,
        conv: u64,
        tail: TailKind,
    ) -> Result<(CallId, TypeId)> {
        let function_type = self.ty(fields)?;
        let TypeKind::Function { ret, params, vararg } = self.module.types.kind(function_type)
        else {
            return Err("a call's type is not a function type");
        };
        let (callee, _) = self.typed_value(fields)?;
        if self.body.debug.is_wanted
            && self.module.constants.position(callee).is_some()
            && let Some(intrinsic) = self.body.view(self.module).intrinsic(callee)
            && self.module.types.list(params).first() == Some(&TypeId::METADATA)
        {
            self.debug_call(intrinsic, fields.0);
        }
        let start = self.body.operands.len();
        for &param in self.module.types.list(params) {
            let argument = match param {
                TypeId::METADATA => self.metadata_argument(callee, fields.next()?)?,
                TypeId::LABEL => return Err("a label as an argument is not supported"),
                _ => self.value(fields)?,
            };
            self.body.operands.push(argument);
        }
        while !fields.is_empty() {
            if !vararg {
                return Err("a call has too many arguments");
            }
            let (argument, _) = self.typed_value(fields)?;
            self.body.operands.push(argument);
        }

        let call = Call {
            callee,
            function_type,
            args: Span::since(start, &self.body.operands),
            bundles: Span::since(self.first_bundle, &self.body.bundles),
            attrs: self.index.attributes(attrs)?,
            conv: CallingConv::from_number(conv & CONVENTION_MASK),
            tail,
        };
        self.first_bundle = self.body.bundles.len();
        Ok((self.body.calls.push(call), ret))
    }

    /// Metadata has numbers of its own, yet is written as a distance from the next value.
    fn metadata_argument(&mut self, callee: Value, distance: u64) -> Result<Value> {
        let number = self.absolute(distance) as u64;
        let is_global = self.module.constants.position(callee).is_some();
        let intrinsic = is_global.then(|| self.body.view(self.module).intrinsic(callee)).flatten();
        let mut string = &[][..];
        if intrinsic.is_some_and(Intrinsic::reads_metadata) {
            self.load_own_metadata()?;
            let (own, record) = (&self.state.metadata, &mut self.state.metadata_record);
            string = metadata::argument_string(self.index, own, number, record)?;
        }
        Ok(self.body.constants.push(TypeId::METADATA, Constant::Metadata(string)))
    }
}
