//! The names and numbers of one function's values and blocks, which share a namespace.
//!
//! A value that is used before its definition is declared at that use, which states its type.
//! Blocks are numbered by their definitions, so until the body ends a label stands in for each.

use lanewright_ir::{BlockId, LocalId};
use lanewright_support::IdVec;
use rustc_hash::FxHashMap;

use crate::text::cursor::Symbol;
use crate::text::{Result, fail};

#[derive(Clone, Copy, Default)]
pub enum Meaning {
    #[default]
    Unknown,
    Value(LocalId),
    /// A position in `Names::labels`.
    Label(BlockId),
}

#[derive(Clone, Copy)]
pub struct Label {
    /// `NONE` until the label is defined.
    pub block: BlockId,
    pub first_mention: usize,
}

#[derive(Default)]
pub struct Names<'a> {
    numbered: Vec<Meaning>,
    /// Names, and numbers from `dense_limit` on.
    others: FxHashMap<Symbol<'a>, Meaning>,
    dense_limit: usize,
    next_number: u32,
    pub labels: IdVec<BlockId, Label>,
    /// Each value that was used before its definition, with the offset of that use.
    pub forward_values: Vec<(LocalId, usize)>,
}

impl<'a> Names<'a> {
    /// Numbers may have gaps, so the size of the body bounds the table that they index.
    pub fn reset(&mut self, body_size: usize) {
        self.numbered.clear();
        self.others.clear();
        self.labels.clear();
        self.forward_values.clear();
        self.dense_limit = body_size;
        self.next_number = 0;
    }

    #[inline(always)]
    pub fn entry(&mut self, symbol: Symbol<'a>) -> &mut Meaning {
        match symbol {
            Symbol::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            _ => self.entry_beyond_table(symbol),
        }
    }

    #[inline(never)]
    fn entry_beyond_table(&mut self, symbol: Symbol<'a>) -> &mut Meaning {
        const GROWTH: usize = 64;
        const BYTES_PER_NAME: usize = 32;
        match symbol {
            Symbol::Number(number) if (number as usize) < self.dense_limit => {
                let len = self.dense_limit.min(number as usize + GROWTH);
                self.numbered.resize(len, Meaning::Unknown);
                &mut self.numbered[number as usize]
            }
            _ => {
                if self.others.capacity() == 0 {
                    self.others.reserve(GROWTH.max(self.dense_limit / BYTES_PER_NAME).min(1 << 12));
                }
                self.others.entry(symbol).or_default()
            }
        }
    }

    /// The entry for a definition. One without a name takes the next number.
    #[inline(always)]
    pub fn defining(&mut self, name: Option<Symbol<'a>>, offset: usize) -> Result<&mut Meaning> {
        let (next, name) = (self.next_number, name.unwrap_or(Symbol::Number(self.next_number)));
        if let Symbol::Number(number) = name {
            if number < next {
                return out_of_order(number, next, offset);
            }
            self.next_number = number.saturating_add(1);
        }
        Ok(self.entry(name))
    }

    pub fn block_named(&mut self, label: &Symbol<'a>) -> Option<BlockId> {
        let Meaning::Label(label) = *self.entry(label.clone()) else { return None };
        self.labels[label].block.some()
    }
}

#[cold]
fn out_of_order<T>(number: u32, next: u32, offset: usize) -> Result<T> {
    let reason = "unnamed parameters, blocks and results take a number too";
    fail(offset, format!("expected a number of at least {next}, found {number}; {reason}"))
}
