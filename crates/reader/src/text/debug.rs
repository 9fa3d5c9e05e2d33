//! Debug metadata in text, node by node.
//!
//! The id of a node, a string or a number is its offset in the input.

use std::borrow::Cow;

use lanewright_ir::GlobalId;
use lanewright_ir::debug::{
    Malformed, Metadata, Node, NodeId, NodeKind, basic_type, global, subprogram, unit,
    value_parameter,
};

use super::Index;
use super::cursor::Cursor;
use super::debug_words::value_of;
use super::numbers::{self, starts_number};

const SYNTAX: Malformed = "a node cannot be parsed";

/// Turns the errors of the parser into that.
trait OrMalformed<T> {
    fn or_malformed(self) -> Result<T, Malformed>;
}

impl<T> OrMalformed<T> for super::Result<T> {
    fn or_malformed(self) -> Result<T, Malformed> {
        self.map_err(|_| SYNTAX)
    }
}

impl<'a> Index<'a> {
    fn cursor_at(&self, id: NodeId) -> Result<Cursor<'a>, Malformed> {
        let offset = id.some().map(|id| id.0 as usize).filter(|&at| at < self.input.len());
        Ok(Cursor::new(self.input, offset.ok_or("a node is missing")?..self.input.len()))
    }

    /// Consumes whatever stands for metadata.
    pub(super) fn reference(&self, text: &mut Cursor<'a>) -> Result<NodeId, Malformed> {
        if text.eat_keyword("null") {
            return Ok(NodeId::NULL);
        }
        let id = self.follow(*text).map_err(|_| "a node is missing")?.position;
        while !matches!(text.peek(), b',' | b')' | b'}') {
            let is_last = text.peek() == b'!';
            if is_last { text.skip_metadata() } else { text.skip_token() }.or_malformed()?;
            if is_last {
                break;
            }
        }
        Ok(NodeId(id as u64))
    }

    /// The node of the attachment at `text`, if that is a `!dbg`.
    pub(super) fn debug_attachment(
        &self,
        mut text: Cursor<'a>,
    ) -> Option<Result<NodeId, Malformed>> {
        (text.peek() == b'!' && *text.metadata_name() == *b"dbg").then(|| self.reference(&mut text))
    }

    pub(super) fn attached_to(&self, function: GlobalId) -> Option<Result<NodeId, Malformed>> {
        let all = &self.debug_attachments;
        let &(owner, offset) = all.get(all.partition_point(|each| each.0 < function))?;
        let text = Cursor::new(self.input, offset..self.input.len());
        self.debug_attachment(text).filter(|_| owner == function)
    }

    fn fields(&self, text: &mut Cursor<'a>, node: &mut Node) -> Result<(), Malformed> {
        let known = node.kind.fields();
        node.fields.resize(known.last().map_or(1, |last| last.1 + 1), 0);
        match node.kind {
            NodeKind::BasicType => node.fields[basic_type::TAG] = gimli::DW_TAG_base_type.0.into(),
            NodeKind::GlobalVariable => node.fields[global::IS_DEFINITION] = 1,
            NodeKind::TemplateValueParameter => {
                node.fields[value_parameter::TAG] = gimli::DW_TAG_template_value_parameter.0.into();
            }
            _ => {}
        }
        let mut is_first = true;
        while text.list_continues(b')', std::mem::take(&mut is_first)).or_malformed()? {
            let name = text.word();
            text.advance(name.len());
            text.expect(b':').or_malformed()?;
            // Older spellings of a subprogram's own flags, and a newer one of the language.
            let (field, shift) = match (node.kind, name) {
                (NodeKind::Subprogram, b"virtuality") => (Some(subprogram::OWN_FLAGS), 0),
                (NodeKind::Subprogram, b"isLocal") => (Some(subprogram::OWN_FLAGS), 2),
                (NodeKind::Subprogram, b"isDefinition") => (Some(subprogram::OWN_FLAGS), 3),
                (NodeKind::CompileUnit, b"sourceLanguageName") => (Some(unit::LANGUAGE), 0),
                _ => (known.iter().find(|it| it.0.as_bytes() == name).map(|it| it.1), 0),
            };
            let Some(field) = field else {
                while !matches!(text.peek(), b',' | b')') {
                    text.skip_token().or_malformed()?;
                }
                continue;
            };
            let is_node = matches!(text.peek(), b'!' | b'"')
                || text.is_at("distinct")
                || matches!(node.kind, NodeKind::Subrange | NodeKind::GenericSubrange)
                || matches!(name, b"extraData" | b"rank")
                || name == b"value" && node.kind != NodeKind::Enumerator;
            let value = if is_node { self.reference(text)?.0 } else { number(text)? };
            let before = if node.kind == NodeKind::Subprogram { node.fields[field] } else { 0 };
            node.fields[field] = before | value << shift;
        }
        Ok(())
    }

    /// A constant with its type, or a bare number.
    fn constant(&self, mut text: Cursor<'a>, node: &mut Node) -> Result<(), Malformed> {
        use lanewright_ir::FloatFormat::{Double, Single};
        let ty = if starts_number(&text) { &b"i64"[..] } else { text.word() };
        if !starts_number(&text) {
            text.skip_token().or_malformed()?;
        }
        // Up to LLVM 14, a pointer's type ends in stars.
        let is_pointer = std::iter::from_fn(|| text.eat(b'*').then_some(())).count() > 0;
        let width = ty.strip_prefix(b"i").and_then(|bits| str::from_utf8(bits).ok()?.parse().ok());
        let (bits, value) = match (ty, width) {
            _ if text.peek() == b'@' => {
                let global = self.globals.get(&text.symbol().or_malformed()?).ok_or(SYNTAX)?;
                node.kind = NodeKind::Global;
                node.fields.push(global.0.into());
                return Ok(());
            }
            (b"float", _) if !is_pointer => (32, numbers::float(&mut text, Single).or_malformed()?),
            (b"double", _) if !is_pointer => {
                (64, numbers::float(&mut text, Double).or_malformed()?)
            }
            (_, Some(bits @ 1..=128)) if !is_pointer && !text.is_at("ptrtoint") => {
                (bits, wide_number(&mut text)? & u128::MAX >> (128 - bits))
            }
            _ if text.is_at("null") => (64, 0),
            _ => return Ok(()),
        };
        node.kind = NodeKind::Number;
        node.fields.extend([bits, value as u64, (value >> 64) as u64]);
        Ok(())
    }
}

/// A number or named constants, with `|` between them.
fn wide_number(text: &mut Cursor) -> Result<u128, Malformed> {
    let mut all = 0;
    loop {
        let word = text.word();
        all |= match (text.digits_at(text.position), word) {
            (Some((number, _)), _) => number.into(),
            (None, [b'-' | b'0'..=b'9', ..]) => {
                let digits = str::from_utf8(word).unwrap_or_default();
                digits.parse().or(digits.parse::<i128>().map(|it| it as u128)).or(Err(SYNTAX))?
            }
            (None, _) => value_of(word).ok_or("a node has an unknown word")?.into(),
        };
        text.advance(word.len());
        if !text.eat(b'|') {
            return Ok(all);
        }
    }
}

fn number(text: &mut Cursor) -> Result<u64, Malformed> {
    wide_number(text).map(|number| number as u64)
}

impl Metadata for &Index<'_> {
    fn node(&self, id: NodeId) -> Result<Node, Malformed> {
        let (mut text, mut is_first) = (self.cursor_at(id)?, true);
        let mut node = Node { shared: u64::MAX, ..Node::default() };
        match (text.peek(), text.peek_second()) {
            (b'!', b'"') | (b'"', _) => {}
            (b'!', b'{') => {
                text.advance(2);
                node.kind = NodeKind::Tuple;
                while text.list_continues(b'}', std::mem::take(&mut is_first)).or_malformed()? {
                    node.fields.push(self.reference(&mut text)?.0);
                }
            }
            (b'!', _) => {
                node.kind = NodeKind::from_name(text.metadata_name());
                text.expect(b'(').or_malformed()?;
                if node.kind == NodeKind::Expression {
                    node.fields.push(0);
                    while text.list_continues(b')', std::mem::take(&mut is_first)).or_malformed()? {
                        node.fields.push(number(&mut text)?);
                    }
                } else if node.kind != NodeKind::Other {
                    self.fields(&mut text, &mut node)?;
                }
            }
            _ => self.constant(text, &mut node)?,
        }
        Ok(node)
    }

    fn string(&self, id: NodeId) -> Result<Cow<'_, [u8]>, Malformed> {
        let mut text = self.cursor_at(id)?;
        text.eat(b'!');
        text.string().map_err(|_| "a name is not a string")
    }

    fn units(&self) -> Result<Vec<NodeId>, Malformed> {
        let mut units = Vec::new();
        for &list in &self.unit_lists {
            units.extend(self.node(NodeId(list as u64))?.members());
        }
        Ok(units)
    }

    fn attachments(&self) -> Result<Vec<(GlobalId, NodeId)>, Malformed> {
        let found = self.debug_attachments.iter().filter_map(|&(global, offset)| {
            let node = self.debug_attachment(Cursor::new(self.input, offset..self.input.len()))?;
            Some(node.map(|node| (global, node)))
        });
        found.collect()
    }
}
