//! The locations of a function's instructions, and its debug records.
//!
//! Both follow the instruction that they belong to. Damage here only spoils the debug information.

use lanewright_ir::debug::{NodeId, Record as DebugRecord, RecordKind, SourceLocation};
use lanewright_ir::{InstId, Intrinsic, Value};
use lanewright_support::Span;

use super::Decoder;
use crate::bitcode::Result;
use crate::bitcode::debug::DEBUG;
use crate::bitcode::metadata::{Item, VALUE};
use crate::bitcode::stream::{BlockHeader, Fields, Record};

pub const SAME_LOCATION: u64 = 33;
pub const LOCATION: u64 = 35;
pub const FIRST_RECORD: u64 = 61;
const DECLARE: u64 = 62;
const ASSIGN: u64 = 63;
/// A value record whose value is an operand instead of metadata.
const SIMPLE_VALUE: u64 = 64;
const LABEL: u64 = 65;
pub const LAST_RECORD: u64 = 66;

const ARGUMENT_LIST: u64 = 46;
/// The number of the kind `DIAssignID`, which is the same in every module that has it.
const LINK: u64 = 38;

impl Decoder<'_> {
    fn node_id(&self, number: u64) -> NodeId {
        self.index.node_id(self.position, number)
    }

    /// From a number that counts from one, with zero for null.
    fn optional_node(&self, number: u64) -> NodeId {
        number.checked_sub(1).map_or(NodeId::NULL, |number| self.node_id(number))
    }

    #[inline(never)]
    pub(super) fn debug_record(&mut self, code: u64, fields: Fields) {
        if let Err(damage) = self.try_debug_record(code, fields) {
            self.body.debug.damage = Some(damage);
        }
    }

    fn try_debug_record(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let last = self.body.insts.len().checked_sub(1).ok_or("a location has no instruction")?;
        let before = InstId(last as u32);
        if code == SAME_LOCATION {
            self.body.insts[before].location = self.body.debug.locations.len() as u32;
            return Ok(());
        } else if code == LOCATION {
            let [line, column, scope, inlined_at] = fields.array()?;
            let [scope, inlined_at] = [scope, inlined_at].map(|it| self.optional_node(it));
            let location =
                SourceLocation { line: line as u32, column: column as u32, scope, inlined_at };
            self.body.insts[before].location = self.body.debug.add_location(location);
            return Ok(());
        }
        let [location, subject] = fields.array()?.map(|number| self.node_id(number));
        let (kind, expression, operand) = match (code, fields.0) {
            (LABEL, _) => (RecordKind::Label, None, None),
            (DECLARE, &[expression, address, ..]) => {
                (RecordKind::Declare, Some(expression), Some(address))
            }
            (ASSIGN, &[expression, value, link, path, address, ..]) => {
                self.assignment(
                    before,
                    location,
                    subject,
                    [value, expression, link, address, path],
                );
                return Ok(());
            }
            (SIMPLE_VALUE, &[expression, ..]) => (RecordKind::Value, Some(expression), None),
            (_, &[expression, value, ..]) => (RecordKind::Value, Some(expression), Some(value)),
            _ => return Err("a debug record has too few operands"),
        };
        let expression = expression.map_or(NodeId::NULL, |number| self.node_id(number));
        let mut values = Span::default();
        if code == SIMPLE_VALUE {
            let number = self.absolute(fields.array::<2>()?[1]);
            let value = self.defined(number).map(|(value, _)| value);
            values = Span::push(&mut self.body.debug.values, [value]);
        }
        self.add_record(
            DebugRecord { kind, before, location, subject, expression, values },
            operand,
        );
        Ok(())
    }

    /// The values of the metadata `operand` may be defined later, so they wait for the end.
    fn add_record(&mut self, record: DebugRecord, operand: Option<u64>) {
        let records = &mut self.body.debug.records;
        self.state.debug_operands.extend(operand.map(|operand| (records.len(), operand)));
        records.push(record);
    }

    fn assignment(&mut self, before: InstId, location: NodeId, subject: NodeId, rest: [u64; 5]) {
        let [value, expression, link, address, path] = rest;
        let home = RecordKind::Home(self.node_id(link));
        for (kind, operand, how) in [(RecordKind::Assign, value, expression), (home, address, path)]
        {
            let (expression, values) = (self.node_id(how), Span::default());
            let record = DebugRecord { kind, before, location, subject, expression, values };
            self.add_record(record, Some(operand));
        }
    }

    /// For a call that is about to be added, with the distances that are its `arguments`.
    #[cold]
    pub(super) fn debug_call(&mut self, intrinsic: Intrinsic, arguments: &[u64]) {
        let numbers: Vec<u64> = arguments.iter().map(|&it| self.absolute(it) as u64).collect();
        let (kind, subject, expression, operand) = match (intrinsic, &numbers[..]) {
            (Intrinsic::DbgLabel, &[label]) => (RecordKind::Label, label, None, None),
            (Intrinsic::DbgDeclare, &[at, it, how]) => {
                (RecordKind::Declare, it, Some(how), Some(at))
            }
            (Intrinsic::DbgValue, &[value, it, how]) => {
                (RecordKind::Value, it, Some(how), Some(value))
            }
            (Intrinsic::DbgAssign, &[value, it, how, link, at, path]) => {
                let (before, subject) = (self.body.insts.next_id(), self.node_id(it));
                return self.assignment(
                    before,
                    NodeId::NULL,
                    subject,
                    [value, how, link, at, path],
                );
            }
            _ => return,
        };
        let record = DebugRecord {
            kind,
            before: self.body.insts.next_id(),
            location: NodeId::NULL,
            subject: self.node_id(subject),
            expression: expression.map_or(NodeId::NULL, |number| self.node_id(number)),
            values: Span::default(),
        };
        self.add_record(record, operand);
    }

    /// The attachments of the function itself are the record that has only pairs. Any other starts
    /// with the number of an instruction.
    pub(super) fn debug_attachments(
        &mut self,
        header: BlockHeader,
        record: &mut Record,
    ) -> Result<()> {
        let mut block = self.index.enter(header);
        while block.next_record(record)?.is_some() {
            let (owner, pairs) = record.operands().split_at(record.operands().len() % 2);
            for pair in pairs.chunks(2) {
                match (owner, pair[0]) {
                    ([], DEBUG) => self.body.debug.subprogram = self.node_id(pair[1]),
                    (&[inst], LINK) if inst < self.body.insts.len() as u64 => {
                        self.body.debug.stores.push((self.node_id(pair[1]), InstId(inst as u32)));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Leaves the function's own metadata where any thread finds it, and fills in the values.
    pub(super) fn finish_debug(&mut self) -> Result<()> {
        self.load_own_metadata()?;
        self.index.own_metadata[self.position].get_or_init(|| self.state.metadata.clone());
        let mut record = std::mem::take(&mut self.state.metadata_record);
        for position in 0..self.state.debug_operands.len() {
            let (owner, operand) = self.state.debug_operands[position];
            let start = self.body.debug.values.len();
            match self.index.item(self.node_id(operand), &mut record)? {
                Item::Node(ARGUMENT_LIST) => {
                    for member in record.operands().to_vec() {
                        let item = self.index.item(self.node_id(member), &mut record)?;
                        self.body.debug.values.push(self.wrapped_value(item, &record));
                    }
                }
                item => self.body.debug.values.push(self.wrapped_value(item, &record)),
            }
            self.body.debug.records[owner].values = Span::since(start, &self.body.debug.values);
        }
        self.state.metadata_record = record;
        Ok(())
    }

    fn wrapped_value(&self, item: Item, record: &Record) -> Option<Value> {
        match (item, record.operands()) {
            (Item::Node(VALUE), &[_, number]) => Some(self.defined(number as usize)?.0),
            _ => None,
        }
    }
}
