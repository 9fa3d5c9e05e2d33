//! The locations of a function's instructions, and its debug records.
//!
//! Each is read from a copy of the cursor, so that damage only spoils the debug information.

use lanewright_ir::debug::{Malformed, Metadata, NodeId, Record, RecordKind, SourceLocation};
use lanewright_ir::{InstId, Value};
use lanewright_support::Span;

use super::FunctionParser;
use crate::text::cursor::Cursor;

const SYNTAX: Malformed = "a debug record cannot be parsed";

impl<'a> FunctionParser<'_, '_, 'a> {
    /// The `location` that the attachment at the cursor gives an instruction, if it is a `!dbg`.
    /// A `!DIAssignID` is noted too.
    pub(super) fn location(&mut self) -> Option<u32> {
        let (mut text, body) = (self.text, &mut *self.scope.body);
        if text.peek() == b'!' && *text.metadata_name() == *b"DIAssignID" {
            match self.index.reference(&mut text) {
                Ok(link) => body.debug.stores.push((link, body.insts.next_id())),
                Err(damage) => body.debug.damage = Some(damage),
            }
        }
        let node = self.index.debug_attachment(self.text)?;
        let debug = &mut self.scope.body.debug;
        match node.and_then(|node| SourceLocation::of(&self.index.node(node)?)) {
            Ok(location) => Some(debug.add_location(location)),
            Err(damage) => debug.damage.replace(damage).and(None),
        }
    }

    /// Reads what follows `#dbg_` or `@llvm.dbg.` at `start`, up to the closing parenthesis.
    pub(super) fn debug_record(&mut self, start: usize, before: InstId) {
        let resumed = self.text;
        self.text.move_to(start);
        if let Err(damage) = self.try_debug_record(before) {
            self.scope.body.debug.damage = Some(damage);
        }
        self.text = resumed;
    }

    fn try_debug_record(&mut self, before: InstId) -> Result<(), Malformed> {
        // The position of the subject, and how many operands come before the location.
        let (kind, subject, count) = match self.text.word() {
            b"declare" => (RecordKind::Declare, 1, 3),
            b"value" | b"declare_value" => (RecordKind::Value, 1, 3),
            b"assign" => (RecordKind::Assign, 1, 6),
            b"label" => (RecordKind::Label, 0, 1),
            _ => return Ok(()),
        };
        self.text.skip_token().or(Err(SYNTAX))?;
        self.text.expect(b'(').or(Err(SYNTAX))?;
        let (mut nodes, mut values) = ([NodeId::NULL; 7], [Span::default(); 2]);
        for (position, node) in nodes.iter_mut().enumerate().take(count + 1) {
            if !self.text.list_continues(b')', position == 0).or(Err(SYNTAX))? {
                break;
            }
            self.text.eat_keyword("metadata");
            if kind != RecordKind::Label && position % 4 == 0 {
                let first = self.scope.body.debug.values.len();
                self.debug_values()?;
                values[position / 4] = Span::since(first, &self.scope.body.debug.values);
            } else if self.text.peek() == b'!' || self.text.is_at("distinct") {
                *node = self.index.reference(&mut self.text)?;
            } else {
                self.skip_debug_operand().or(Err(SYNTAX))?;
            }
        }
        let (location, subject) = (nodes[count], nodes[subject]);
        let record =
            Record { kind, before, location, subject, expression: nodes[2], values: values[0] };
        let (kind, expression) = (RecordKind::Home(nodes[3]), nodes[5]);
        let home = Record { kind, expression, values: values[1], ..record };
        let records = &mut self.scope.body.debug.records;
        records.push(record);
        records.extend((record.kind == RecordKind::Assign).then_some(home));
        Ok(())
    }

    /// A value, a `!DIArgList` of them, or other metadata that stands for none.
    fn debug_values(&mut self) -> Result<(), Malformed> {
        let mut list: Cursor = self.text;
        if list.peek() != b'!' {
            return self.debug_value();
        } else if *list.metadata_name() != *b"DIArgList" || !list.eat(b'(') {
            self.scope.body.debug.values.push(None);
            return self.text.skip_metadata().or(Err(SYNTAX));
        }
        self.text = list;
        let mut is_first = true;
        while self.text.list_continues(b')', std::mem::take(&mut is_first)).or(Err(SYNTAX))? {
            self.debug_value()?;
        }
        Ok(())
    }

    fn debug_value(&mut self) -> Result<(), Malformed> {
        let start = self.text;
        let value: Option<Value> = self.typed_value().ok().map(|(value, _)| value);
        self.scope.body.debug.values.push(value);
        if value.is_none() {
            self.text = start;
            self.skip_debug_operand().or(Err(SYNTAX))?;
        }
        Ok(())
    }
}
