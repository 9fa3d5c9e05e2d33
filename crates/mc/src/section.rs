//! Sections and their groups, and the table that gives equal descriptions one section.

use lanewright_support::{Align, IdVec, define_id};
use rustc_hash::FxHashMap;

use crate::{SymbolId, elf, text};

define_id! {
    pub struct SectionId;
    pub struct GroupId;
}

/// Sections that the linker keeps or drops together.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub signature: SymbolId,
    /// Whether the linker keeps only one of the groups that have this signature.
    pub deduplicate: bool,
}

/// A name in parts, which dots join: `.rodata.str1` `.1`, or `.text` `.main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionName<'a> {
    pub base: &'a [u8],
    pub number: Option<u64>,
    pub symbol: Option<&'a [u8]>,
}

impl<'a> SectionName<'a> {
    pub const fn new(base: &'a [u8]) -> Self {
        Self { base, number: None, symbol: None }
    }

    pub(crate) fn spell(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.base);
        if let Some(number) = self.number {
            out.push(b'.');
            text::unsigned(out, number);
        }
        if let Some(symbol) = self.symbol {
            out.push(b'.');
            out.extend_from_slice(symbol);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionSpec<'a> {
    pub name: SectionName<'a>,
    /// One of ELF's `SHT_*`.
    pub kind: u32,
    /// ELF's `SHF_*`, apart from `SHF_GROUP`.
    pub flags: u32,
    /// The size of what the linker merges.
    pub entry_size: u32,
    pub group: Option<GroupId>,
}

impl<'a> SectionSpec<'a> {
    pub const fn new(name: &'a [u8], kind: u32, flags: u32) -> Self {
        Self { name: SectionName::new(name), kind, flags, entry_size: 0, group: None }
    }

    /// Whether an assembler starts out with another section of this name.
    fn contradicts_assembler(&self) -> bool {
        let usual = match self.name.base {
            b".text" => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
            b".data" | b".bss" => elf::SHF_ALLOC | elf::SHF_WRITE,
            b".rodata" => elf::SHF_ALLOC,
            _ => return false,
        };
        self.name.symbol.is_none() && self.flags != usual
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Section<'a> {
    pub spec: SectionSpec<'a>,
    /// Whether another section has the same name, so that text must tell them apart.
    pub unique: bool,
    pub align: Align,
    pub size: u64,
    /// What the last mapping symbol says.
    pub in_code: Option<bool>,
    /// The section whose place in the output decides this one's, or `NONE`.
    pub linked: SectionId,
}

#[derive(Debug, Default)]
pub(crate) struct Sections<'a> {
    pub all: IdVec<SectionId, Section<'a>>,
    /// The first section of each name, and the others by their whole description.
    by_name: FxHashMap<(SectionName<'a>, Option<GroupId>), SectionId>,
    by_spec: FxHashMap<SectionSpec<'a>, SectionId>,
}

impl<'a> Sections<'a> {
    pub fn add_linked(&mut self, spec: SectionSpec<'a>, linked: SectionId) -> SectionId {
        self.all.push(Section {
            spec,
            unique: true,
            align: Align::ONE,
            size: 0,
            in_code: None,
            linked,
        })
    }

    pub fn intern(&mut self, spec: SectionSpec<'a>) -> SectionId {
        let new = |unique| Section {
            spec,
            unique,
            align: Align::ONE,
            size: 0,
            in_code: None,
            linked: SectionId::NONE,
        };
        if !spec.contradicts_assembler() {
            let first = self.by_name.entry((spec.name, spec.group));
            let first = *first.or_insert_with(|| self.all.push(new(false)));
            if self.all[first].spec == spec {
                return first;
            }
        }
        *self.by_spec.entry(spec).or_insert_with(|| self.all.push(new(true)))
    }
}
