//! The function at one stage, as rows that each know where they came from.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RowKind {
    Instruction,
    Label,
    /// A directive, a comment, or a source line that made no code.
    Other,
    Spill,
    Reload,
    Copy,
}

pub(crate) struct Row {
    pub text: String,
    pub kind: RowKind,
    /// Rows of the column before.
    pub from: SmallVec<[u32; 2]>,
    /// How it came to be.
    pub notes: Vec<String>,
    /// What the pass of the next column did with it.
    pub fate: Vec<String>,
    /// The value in each physical register that the text names, or -1.
    pub values: Vec<i64>,
    /// A line's number, or an instruction's bytes.
    pub margin: String,
}

impl Row {
    pub fn new(kind: RowKind, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind,
            from: SmallVec::new(),
            notes: Vec::new(),
            fate: Vec::new(),
            values: Vec::new(),
            margin: String::new(),
        }
    }

    pub fn comes_from(&mut self, row: u32) {
        if !self.from.contains(&row) {
            self.from.push(row);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Source,
    Ir,
    Machine,
    Assembly,
}

pub(crate) struct Column {
    pub name: &'static str,
    pub language: Language,
    pub rows: Vec<Row>,
    /// The passes that followed it and changed nothing.
    pub idle: Vec<&'static str>,
}

/// A column's position, and that of a row in it.
pub(crate) type Place = (usize, u32);

/// Most rows pass through most passes unchanged, so a page holds each text once.
#[derive(Default)]
pub(crate) struct Texts<'a> {
    numbers: FxHashMap<&'a str, usize>,
    pub all: Vec<&'a str>,
}

impl<'a> Texts<'a> {
    fn number(&mut self, text: &'a str) -> usize {
        *self.numbers.entry(text).or_insert_with(|| {
            self.all.push(text);
            self.all.len() - 1
        })
    }

    fn numbers(&mut self, texts: &'a [String]) -> Option<Value> {
        (!texts.is_empty()).then(|| texts.iter().map(|text| self.number(text)).collect())
    }
}

impl Column {
    pub fn new(name: &'static str, language: Language, rows: Vec<Row>) -> Self {
        Self { name, language, rows, idle: Vec::new() }
    }

    pub fn json<'a>(&'a self, texts: &mut Texts<'a>) -> Value {
        let kinds = self.rows.iter().map(|row| match row.kind {
            RowKind::Instruction => 'i',
            RowKind::Label => 'l',
            RowKind::Other => 'o',
            RowKind::Spill => 's',
            RowKind::Reload => 'r',
            RowKind::Copy => 'c',
        });
        let from = self.rows.iter().map(|row| match row.from[..] {
            [only] => Value::from(only),
            _ => Value::from(&row.from[..]),
        });
        let pass = |name| json!({ "name": name, "about": crate::passes::about(name) });
        let mut column = pass(self.name);
        column["language"] = Value::from(match self.language {
            Language::Source => "source",
            Language::Ir => "ir",
            Language::Machine => "machine",
            Language::Assembly => "assembly",
        });
        column["idle"] = self.idle.iter().map(|&name| pass(name)).collect();
        column["kinds"] = kinds.collect::<String>().into();
        column["from"] = from.collect();
        column["text"] = self.rows.iter().map(|row| texts.number(&row.text)).collect();
        column["notes"] = self.sparse(|row| texts.numbers(&row.notes));
        column["fate"] = self.sparse(|row| texts.numbers(&row.fate));
        column["values"] = self.sparse(|row| {
            row.values.iter().any(|&value| value >= 0).then(|| row.values[..].into())
        });
        column["margin"] =
            self.sparse(|row| (!row.margin.is_empty()).then(|| (*row.margin).into()));
        column
    }

    /// The pairs of a row's position and what it has.
    fn sparse<'a>(&'a self, mut field: impl FnMut(&'a Row) -> Option<Value>) -> Value {
        let rows = self.rows.iter().enumerate();
        rows.filter_map(|(at, row)| Some(Value::Array(vec![at.into(), field(row)?]))).collect()
    }
}
