//! Sections that describe the code from outside it, as debug information does.

use lanewright_mc::{Binding, Name, Object, SectionSpec, Symbol, SymbolId, Value, elf};
use lanewright_mir::GlobalId;
use rustc_hash::FxHashMap;

use crate::blob::names;

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// The address this many bytes into an encoded function.
    Code(GlobalId, u32),
    /// The address of the instruction at this position of a printed function, which has
    /// [a mark](crate::Emitter::add_marks), plus some bytes.
    Mark(GlobalId, u32, u32),
    /// The bytes from one such mark to another.
    Distance(GlobalId, u32, u32),
    Global(GlobalId),
    /// Where a thread-local variable is in its module's block.
    ThreadOffset(GlobalId),
    /// An offset in the table that has this position.
    Table(u8, u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub offset: u32,
    pub size: u8,
    pub content: Content,
}

/// Bytes, with zeros where the fields are.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub bytes: Vec<u8>,
    /// In the order of their offsets.
    pub fields: Vec<Field>,
}

/// How long a table is at some moment.
#[derive(Clone, Copy, Debug, Default)]
pub struct TableEnd {
    pub bytes: u32,
    fields: u32,
}

impl Table {
    #[inline]
    pub fn field(&mut self, size: u8, content: Content) {
        self.fields.push(Field { offset: self.bytes.len() as u32, size, content });
        self.bytes.resize(self.bytes.len() + usize::from(size), 0);
    }

    #[inline]
    pub fn end(&self) -> TableEnd {
        TableEnd { bytes: self.bytes.len() as u32, fields: self.fields.len() as u32 }
    }

    /// Appends what `other` got between two moments.
    pub fn append(&mut self, other: &Self, [from, to]: [TableEnd; 2]) {
        let shift = (self.bytes.len() as u32).wrapping_sub(from.bytes);
        let fields = other.fields[from.fields as usize..to.fields as usize].iter();
        self.fields.extend(fields.map(|&it| Field { offset: it.offset.wrapping_add(shift), ..it }));
        self.bytes.extend_from_slice(&other.bytes[from.bytes as usize..to.bytes as usize]);
    }
}

pub(crate) type Marks = FxHashMap<(GlobalId, u32), SymbolId>;

/// Makes a symbol for each mark that the tables name.
pub(crate) fn declare_marks(object: &mut Object, tables: &[(SectionSpec, Table)]) -> Marks {
    let mut marks = Marks::default();
    for field in tables.iter().flat_map(|(_, table)| &table.fields) {
        let (function, positions) = match field.content {
            Content::Mark(function, position, _) => (function, [position; 2]),
            Content::Distance(function, from, to) => (function, [from, to]),
            _ => continue,
        };
        for position in positions {
            let symbol = Symbol::new(names::mark(function, position), Binding::Temporary);
            marks.entry((function, position)).or_insert_with(|| object.symbols.push(symbol));
        }
    }
    marks
}

/// A symbol at the start of a table, with its offset. The linker moves each of a table's strings on
/// its own, so those have one each, and no fields.
fn declare_labels(
    object: &mut Object,
    position: u32,
    (spec, table): &(SectionSpec, Table),
) -> Vec<(u32, SymbolId)> {
    let strings = if spec.flags & elf::SHF_STRINGS != 0 { &table.bytes[..] } else { &[] };
    let later = (1..strings.len() as u32).filter(|&at| strings[at as usize - 1] == 0);
    let label = |at| Symbol::new(Name::Numbered("table", position, at), Binding::Temporary);
    [0].into_iter().chain(later).map(|at| (at, object.symbols.push(label(at)))).collect()
}

/// `start_of` gives the private symbol at the start of an encoded function.
pub(crate) fn add_tables<'a>(
    object: &mut Object<'a>,
    tables: &'a [(SectionSpec<'a>, Table)],
    marks: &Marks,
    start_of: impl Fn(GlobalId) -> SymbolId,
) {
    let labels: Vec<_> = (0..).zip(tables).map(|(at, it)| declare_labels(object, at, it)).collect();
    for ((spec, table), own) in tables.iter().zip(&labels).filter(|it| !it.0.1.bytes.is_empty()) {
        let (section, mut done) = (object.section(*spec), 0);
        object.reserve(2 * table.fields.len(), table.fields.len());
        object.switch_to(section);
        for &(offset, label) in own {
            object.bytes(
                &table.bytes[std::mem::replace(&mut done, offset as usize)..offset as usize],
            );
            object.define(label);
        }
        for &Field { offset, size, content } in &table.fields {
            object.bytes(&table.bytes[done..offset as usize]);
            done = offset as usize + usize::from(size);
            let (symbol, base, addend) = match content {
                Content::Code(function, offset) => (start_of(function), None, offset),
                Content::Mark(function, at, bytes) => (marks[&(function, at)], None, bytes),
                Content::Distance(function, from, to) => {
                    (marks[&(function, to)], Some(marks[&(function, from)]), 0)
                }
                Content::Global(global) => (SymbolId(global.0), None, 0),
                Content::Table(position, offset) => {
                    let all = &labels[usize::from(position)];
                    let (start, label) = all[all.partition_point(|it| it.0 <= offset) - 1];
                    (label, None, offset - start)
                }
                Content::ThreadOffset(global) => {
                    object.thread_offset(SymbolId(global.0));
                    continue;
                }
            };
            object.value(Value { size, symbol, base, addend: addend.into() });
        }
        object.bytes(&table.bytes[done..]);
    }
}
