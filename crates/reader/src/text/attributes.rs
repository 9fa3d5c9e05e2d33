//! The grammar of attributes and calling conventions.
//!
//! Most attributes do not affect the code and every release adds some, so there is no list of them
//! all: a word that cannot start what follows the attributes is skipped, with its parentheses.

use std::collections::BTreeMap;

use lanewright_ir::{
    CallingConv, FunctionAttrs, FunctionFlags, ParamAttrs, ParamFlags, StringAttrs, TypeId,
};
use lanewright_support::Align;

use super::Result;
use super::constants::is_constant_keyword;
use super::cursor::spelling;
use super::function::is_instruction_keyword;
use super::parser::{Parser, Scope};
use super::types::is_type_keyword;

/// The attributes of a function. `align` may stand among them, and is a property of the global.
#[derive(Clone, Copy, Default)]
pub struct AttributeGroup {
    pub attrs: FunctionAttrs,
    pub align: Option<Align>,
}

/// Attributes without effect that may start a line. Any other unknown word there is more likely a
/// misspelt instruction.
const IGNORED: &str = "allockind allocsize alwaysinline argmemonly inaccessiblemem_or_argmemonly \
    inaccessiblememonly inlinehint memory mustprogress nocallback nofree noinline noprofile \
    norecurse nosync optdebug readnone readonly speculatable willreturn writeonly";

/// The words that can follow the attributes of a function or a call.
fn ends_function_attributes(word: &[u8]) -> bool {
    matches!(word, b"to" | b"section" | b"partition" | b"comdat" | b"gc" | b"prefix")
        || matches!(word, b"prologue" | b"personality" | b"addrspace")
        || matches!(word, b"unnamed_addr" | b"local_unnamed_addr")
        || is_instruction_keyword(word)
}

impl<'a, S: Scope<'a>> Parser<'_, 'a, S> {
    /// Whatever stands between the linkage or `call` and the type: the convention, the attributes
    /// of the result, and for a call the address space of the callee.
    #[inline]
    pub fn result_attributes(&mut self) -> Result<(CallingConv, ParamAttrs, Option<u32>)> {
        let (mut conv, mut attrs, mut space) = (CallingConv::C, ParamAttrs::EMPTY, None);
        loop {
            let word = self.text.word();
            if self.text.peek() == b'"' {
                self.skip_string_attribute()?;
            } else if !self.text.peek().is_ascii_lowercase() || is_type_keyword(word) {
                return Ok((conv, attrs, space));
            } else if word == b"addrspace" {
                space = self.address_space()?;
            } else if let Some(named) = self.calling_convention(word)? {
                conv = named;
            } else {
                let attribute = self.text;
                self.parameter_attribute(word, TypeId::NONE, &mut attrs)?;
                if self.text.peek() == b'@' {
                    return attribute.expected("a type");
                }
            }
        }
    }

    fn calling_convention(&mut self, word: &[u8]) -> Result<Option<CallingConv>> {
        const OF_OTHER_TARGETS: [&str; 5] = ["amdgpu_", "ptx_", "spir_", "aarch64_sme_", "hhvm"];
        if let b"cc" | [b'c', b'c', b'0'..=b'9', ..] = word {
            self.text.advance(2);
            return Ok(Some(CallingConv::from_number(self.text.number()?)));
        }
        let word = spelling(word);
        let conv = CallingConv::from_name(word).or_else(|| {
            let is_other = OF_OTHER_TARGETS.iter().any(|prefix| word.starts_with(prefix));
            (is_other || word.ends_with("cc")).then_some(CallingConv::Unknown)
        });
        if conv.is_some() {
            self.text.advance(word.len());
            self.skip_arguments()?;
        }
        Ok(conv)
    }

    /// The attributes between the type of a parameter or an argument and its name or value.
    /// `pointee` is the type that `byval` and its like mean if they do not say.
    #[inline(always)]
    pub fn parameter_attributes(&mut self, pointee: TypeId) -> Result<ParamAttrs> {
        let mut attrs = ParamAttrs::EMPTY;
        loop {
            match self.text.peek() {
                b'n' if self.text.eat_keyword("noundef") || self.text.eat_keyword("nonnull") => {}
                b'a'..=b'z' => {
                    let word = self.text.word();
                    if is_constant_keyword(word) || is_type_keyword(word) {
                        return Ok(attrs);
                    }
                    self.parameter_attribute(word, pointee, &mut attrs)?;
                }
                b'"' => self.skip_string_attribute()?,
                _ => return Ok(attrs),
            }
        }
    }

    fn parameter_attribute(
        &mut self,
        word: &[u8],
        pointee: TypeId,
        attrs: &mut ParamAttrs,
    ) -> Result<()> {
        self.text.advance(word.len());
        match word {
            b"align" => attrs.align = Some(self.alignment_argument()?),
            b"alignstack" => attrs.align_stack = Some(self.alignment_argument()?),
            _ => {
                let flag = ParamFlags::from_keyword(spelling(word)).unwrap_or_default();
                attrs.flags |= flag;
                if !flag.intersects(ParamFlags::TYPED) {
                    self.skip_arguments()?;
                } else if self.text.eat(b'(') {
                    attrs.ty = self.ty()?;
                    self.text.expect(b')')?;
                } else {
                    attrs.ty = pointee;
                }
            }
        }
        Ok(())
    }

    /// `8`, `(8)`, or in a group `=8`.
    fn alignment_argument(&mut self) -> Result<Align> {
        let parenthesized = !self.text.eat(b'=') && self.text.eat(b'(');
        let align = self.alignment()?;
        if parenthesized {
            self.text.expect(b')')?;
        }
        Ok(align)
    }

    fn skip_arguments(&mut self) -> Result<()> {
        if self.text.peek() == b'(' { self.text.skip_token() } else { Ok(()) }
    }

    fn skip_string_attribute(&mut self) -> Result<()> {
        self.text.raw_string()?;
        if self.text.eat(b'=') { self.text.raw_string().map(drop) } else { Ok(()) }
    }

    /// `{ attributes }`.
    pub fn attribute_group(&mut self) -> Result<AttributeGroup> {
        let mut group = AttributeGroup::default();
        self.text.expect(b'{')?;
        self.function_attributes(&mut group, true)?;
        self.text.expect(b'}')?;
        Ok(group)
    }

    /// Adds the attributes of a function, a call or a variable to `group`.
    #[inline]
    pub fn function_attributes(
        &mut self,
        group: &mut AttributeGroup,
        in_braces: bool,
    ) -> Result<()> {
        loop {
            match self.text.peek() {
                b'#' if self.text.peek_second().is_ascii_digit() => self.group_reference(group)?,
                b'"' => self.string_attributes(group)?,
                b'a'..=b'z' if in_braces || self.is_at_function_attribute() => {
                    self.function_attribute(group)?;
                }
                _ => return Ok(()),
            }
        }
    }

    fn is_at_function_attribute(&self) -> bool {
        let word = self.text.word();
        if ends_function_attributes(word) {
            return false;
        }
        !self.text.starts_line()
            || matches!(word, b"align" | b"alignstack" | b"vscale_range")
            || FunctionFlags::from_keyword(spelling(word)).is_some()
            || IGNORED.split(' ').any(|known| known.as_bytes() == word)
    }

    fn function_attribute(&mut self, group: &mut AttributeGroup) -> Result<()> {
        let word = self.text.word();
        self.text.advance(word.len());
        match word {
            b"align" => group.align = Some(self.alignment_argument()?),
            b"alignstack" => group.attrs.align_stack = Some(self.alignment_argument()?),
            b"vscale_range" => {
                self.text.expect(b'(')?;
                let least = self.text.number()?;
                let greatest = if self.text.eat(b',') { self.text.number()? } else { least };
                self.text.expect(b')')?;
                group.attrs.vscale_range = Some((least, greatest));
            }
            _ => {
                group.attrs.flags |=
                    FunctionFlags::from_keyword(spelling(word)).unwrap_or_default();
                self.skip_arguments()?;
            }
        }
        Ok(())
    }

    /// Like LLVM, this takes a group that is not defined as empty: people cut them from tests.
    fn group_reference(&mut self, group: &mut AttributeGroup) -> Result<()> {
        self.text.advance(1);
        if let Some(added) = self.index.attribute_groups.get(&self.text.number()?) {
            let (old, new) = (group.attrs, added.attrs);
            group.align = added.align.or(group.align);
            group.attrs = FunctionAttrs {
                flags: old.flags | new.flags,
                align_stack: new.align_stack.or(old.align_stack),
                vscale_range: new.vscale_range.or(old.vscale_range),
                strings: self.join_strings(old.strings, new.strings),
            };
        }
        Ok(())
    }

    fn string_attributes(&mut self, group: &mut AttributeGroup) -> Result<()> {
        let mut pairs = Vec::new();
        while self.text.peek() == b'"' {
            let key = self.text.unicode_string()?;
            let value =
                if self.text.eat(b'=') { self.text.unicode_string()? } else { String::new() };
            group.attrs.flags |= FunctionFlags::of_key(&key);
            pairs.push((key, value));
        }
        let added = self.add_strings(&pairs);
        group.attrs.strings = self.join_strings(group.attrs.strings, added);
        Ok(())
    }

    fn add_strings(&mut self, pairs: &[(String, String)]) -> StringAttrs {
        self.scope.attributes().add_strings(pairs.iter().map(|(key, value)| (&**key, &**value)))
    }

    fn join_strings(&mut self, old: StringAttrs, new: StringAttrs) -> StringAttrs {
        if old == StringAttrs::default() || old == new {
            return new;
        }
        if new == StringAttrs::default() {
            return old;
        }
        let attributes = self.scope.attributes();
        let all = attributes.strings(old).chain(attributes.strings(new));
        let latest: BTreeMap<_, _> = all.collect();
        let pairs: Vec<_> =
            latest.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        self.add_strings(&pairs)
    }
}
