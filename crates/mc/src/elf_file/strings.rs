//! The one table with the names of sections and of symbols.
//!
//! Sorting names to find those that end alike would take an eighth of the time of a C++ module.
//! Nearly all that it would find is known here: `f` ends `.text.f`, which ends `.rela.text.f`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::SectionName;

/// Names up to this long, such as those of mapping symbols, may be given many times.
const SHORT: usize = 2;

pub(super) struct Strings<'a> {
    pub bytes: Vec<u8>,
    /// Whether some name is cut short, since it has the byte that ends names.
    pub has_zero: bool,
    short: FxHashMap<&'a [u8], u32>,
}

impl<'a> Strings<'a> {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut bytes = Vec::with_capacity(capacity);
        bytes.push(0);
        Self { bytes, has_zero: false, short: FxHashMap::default() }
    }

    pub fn add(&mut self, name: &'a [u8]) -> u32 {
        let start = self.bytes.len() as u32;
        if name.is_empty() {
            return 0;
        } else if name.len() <= SHORT {
            let first = *self.short.entry(name).or_insert(start);
            if first != start {
                return first;
            }
        }
        self.bytes.extend_from_slice(name);
        self.end(start).start
    }

    /// Gives the range of `name`, which `prefix` stands before.
    pub fn add_section(&mut self, prefix: &[u8], name: SectionName) -> Range<u32> {
        self.bytes.extend_from_slice(prefix);
        let start = self.bytes.len() as u32;
        name.spell(&mut self.bytes);
        self.end(start)
    }

    fn end(&mut self, start: u32) -> Range<u32> {
        self.has_zero |= self.bytes[start as usize..].contains(&0);
        self.bytes.push(0);
        start..self.bytes.len() as u32 - 1
    }
}
