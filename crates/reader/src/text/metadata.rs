//! Metadata, decoded on demand: module flags, branch weights, and the strings that intrinsics take.

use lanewright_ir::{Constant, FlagValue, Name, TypeId, Value};

use super::cursor::Cursor;
use super::numbers::starts_number;
use super::parser::{Parser, Scope};
use super::{Index, Result, fail};

impl<'a> Index<'a> {
    /// A cursor on the definition of the `!1` at `text`, or `text` itself if no number is there.
    pub(super) fn follow(&self, mut text: Cursor<'a>) -> Result<Cursor<'a>> {
        text.eat_keyword("metadata");
        if let (b'!', Some((number, _))) = (text.peek(), text.digits_at(text.position + 1)) {
            // LLVM numbers nodes without gaps.
            let dense = self.metadata.get(number as usize).filter(|node| number == node.0.into());
            let search = || self.metadata.binary_search_by_key(&number, |node| node.0.into());
            let Ok(found) = dense.map_or_else(search, |_| Ok(number as usize)) else {
                return fail(text.position, format!("use of undefined metadata '!{number}'"));
            };
            text = Cursor::new(self.input, self.metadata[found].1 as usize..self.input.len());
            text.eat_keyword("metadata");
        }
        text.eat_keyword("distinct");
        Ok(text)
    }

    /// The weights of the attachment at `text`, if it is a `!prof` that has any.
    pub fn branch_weights(&self, mut text: Cursor<'a>) -> Option<Vec<u32>> {
        (text.peek() == b'!' && *text.metadata_name() == *b"prof").then_some(())?;
        let mut node = self.follow(text).ok()?;
        (enter_node(&mut node) && *string(&mut node).ok()?? == *b"branch_weights").then_some(())?;
        let mut weights = Vec::new();
        while node.eat(b',') {
            if string(&mut node).ok()?.is_none() {
                node.eat_keyword("i32").then_some(())?;
                let is_negative = node.peek() == b'-';
                let (number, end) = node.digits_at(node.position + usize::from(is_negative))?;
                weights.push(if is_negative { number.wrapping_neg() } else { number } as u32);
                node.move_to(end);
            }
        }
        Some(weights)
    }
}

/// Consumes `!{`, if that is next.
fn enter_node(text: &mut Cursor) -> bool {
    let mut inside = *text;
    let found = inside.eat(b'!') && inside.eat(b'{');
    if found {
        *text = inside;
    }
    found
}

/// Consumes `!"string"`, if that is next.
fn string<'a>(text: &mut Cursor<'a>) -> Result<Option<Name<'a>>> {
    text.eat_keyword("metadata");
    if !text.rest().starts_with(b"!\"") {
        return Ok(None);
    }
    text.advance(1);
    text.string().map(Some)
}

impl<'a, S: Scope<'a>> Parser<'_, 'a, S> {
    /// What follows the type `metadata` in a call. If `is_read`, the constant holds the string of
    /// `!"string"` or `!{!"string"}`.
    pub fn metadata_argument(&mut self, is_read: bool) -> Result<Value> {
        let mut content = None;
        if self.text.peek() == b'!' || self.text.is_at("distinct") {
            if is_read {
                let mut node = self.index.follow(self.text)?;
                enter_node(&mut node);
                content = string(&mut node)?;
            }
            self.text.skip_metadata()?;
        } else {
            // A value for the debugger, which must not count as a use.
            self.skip_debug_operand()?;
        }
        Ok(self.push(TypeId::METADATA, Constant::Metadata(&content.unwrap_or_default())))
    }

    pub fn skip_debug_operand(&mut self) -> Result<()> {
        while !matches!(self.text.peek(), b',' | b')') {
            self.skip_token_or_vector()?;
        }
        Ok(())
    }

    fn skip_token_or_vector(&mut self) -> Result<()> {
        let is_vector = self.text.eat(b'<');
        let mut depth = usize::from(is_vector);
        while depth > 0 {
            match self.text.peek() {
                b'<' => depth += 1,
                b'>' => depth -= 1,
                _ => {}
            }
            self.text.skip_token()?;
        }
        if is_vector { Ok(()) } else { self.text.skip_token() }
    }

    /// Decodes a list of nodes of the form `!{i32 behaviour, !"name", value}`.
    pub fn module_flags(&mut self) -> Result<Vec<(String, FlagValue)>> {
        let (mut list, mut flags, mut is_first) = (self.text, Vec::new(), true);
        if !enter_node(&mut list) {
            return list.expected("'!{'");
        }
        while list.list_continues(b'}', is_first)? {
            self.text = self.index.follow(list)?;
            flags.extend(self.module_flag()?);
            list.skip_metadata()?;
            is_first = false;
        }
        Ok(flags)
    }

    fn module_flag(&mut self) -> Result<Option<(String, FlagValue)>> {
        let text = |bytes: Name| String::from_utf8_lossy(&bytes).into_owned();
        if !enter_node(&mut self.text) {
            return self.text.expected("a module flag, which starts with '!{'");
        }
        let _behaviour = self.typed_constant(0)?;
        self.text.expect(b',')?;
        let Some(name) = string(&mut self.text)? else {
            return self.text.expected("the name of a module flag");
        };
        self.text.expect(b',')?;
        let value = if let Some(value) = string(&mut self.text)? {
            Some(FlagValue::String(text(value)))
        } else if self.text.peek() == b'i' {
            let ty = self.ty()?;
            let is_literal = starts_number(&self.text) || ty == TypeId::I1;
            let value = is_literal.then(|| self.constant(ty)).transpose()?;
            value.and_then(|value| self.scope.constants().int(value)).map(FlagValue::Int)
        } else if self.text.peek() == b'!' {
            let mut list = self.index.follow(self.text)?;
            let first = if enter_node(&mut list) { string(&mut list)? } else { None };
            first.map(|first| FlagValue::String(text(first)))
        } else {
            None
        };
        Ok(value.map(|value| (text(name), value)))
    }
}
