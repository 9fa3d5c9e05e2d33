//! Writes an object as a relocatable, little-endian ELF file.
//!
//! The order of section headers is: groups, each section followed by its relocations, the tables.

mod records;
mod strings;
mod structure;

use std::ops::Range;

use lanewright_support::{Align, IdVec};

use crate::object_file::{Item, PlacedFixup};
use crate::relocations::{Outcome, Patch};
use crate::{Binding, Error, GroupId, Object, SectionId, SectionSpec, SymbolId, elf, unwind};

impl Object<'_> {
    pub fn write_elf(self) -> Result<Vec<u8>, Error> {
        let mut table = unwind::Table::default();
        let mut object: Object<'_> = self;
        match object.architecture.exception_index() {
            Some(format) => object.add_exception_index(format),
            None => object.add_unwind_table(&mut table),
        }
        if let Some((spec, contents)) = &object.attributes.section {
            let section = object.section(*spec);
            object.switch_to(section);
            if spec.kind == elf::SHT_NOTE {
                object.align(Align::covering(object.architecture.format().pointer_size.into()));
            }
            object.bytes(contents);
        }
        object.place_equated()?;
        let patches = object.lower_values()?;
        let mut layout = Layout::new(&object);
        let mut out = layout.write_structure()?;
        layout.write_contents(&patches, &mut out);
        Ok(out)
    }
}

impl<'a> Object<'a> {
    fn add_unwind_table(&mut self, table: &'a mut unwind::Table) {
        if self.unwind.is_empty() {
            return;
        }
        let format = self.architecture.format();
        let spec = SectionSpec::new(b".eh_frame", format.unwind.section_type, elf::SHF_ALLOC);
        let kind = self.architecture.data_fixup(4, true).expect("every target has distances");
        let section = self.section(spec);
        self.switch_to(section);
        self.align(Align::covering(format.pointer_size.into()));
        let start = self.sections.all[section].size;
        self.unwind.iter().for_each(|entry| table.add(&format.unwind, entry));
        table.finish(format.pointer_size.into());
        self.fixups.extend(table.distances.iter().map(|&(offset, symbol)| PlacedFixup {
            section,
            offset: start + u64::from(offset),
            kind,
            symbol,
            addend: 0,
        }));
        self.bytes(&table.bytes);
    }
}

/// Where the parts of one section go.
#[derive(Clone, Default)]
struct Placement {
    /// In the table of strings, where the rest of the name of its relocations comes before it.
    name: Range<u32>,
    index: u32,
    offset: usize,
    /// In `Layout::relocations`.
    relocations: Range<usize>,
    /// The index of its symbol, or zero if it needs none.
    symbol: u32,
    next_in_group: Option<SectionId>,
}

#[derive(Clone, Default)]
struct GroupPlacement {
    first: Option<SectionId>,
    /// Its sections and their relocation sections.
    members: usize,
    index: u32,
}

/// An entry of the symbol table.
#[derive(Clone, Copy)]
enum Entry {
    File,
    Section(SectionId),
    Symbol(SymbolId),
}

struct Layout<'a> {
    object: &'a Object<'a>,
    sections: IdVec<SectionId, Placement>,
    groups: IdVec<GroupId, GroupPlacement>,
    /// The positions of the fixups that become relocations, section by section.
    relocations: Vec<u32>,
    /// The index of each symbol in the table, or zero if it is left out.
    indices: IdVec<SymbolId, u32>,
    entries: Vec<Entry>,
    first_global: u32,
    /// Whether relocations carry their addends.
    is_rela: bool,
    /// The group that a signature with no definition of its own is put in.
    signatures: IdVec<SymbolId, GroupId>,
}

impl<'a> Layout<'a> {
    fn new(object: &'a Object<'a>) -> Self {
        let mut layout = Self {
            object,
            sections: object.sections.all.ids().map(|_| Placement::default()).collect(),
            groups: object.groups.ids().map(|_| GroupPlacement::default()).collect(),
            relocations: Vec::new(),
            indices: object.symbols.ids().map(|_| 0).collect(),
            entries: Vec::with_capacity(object.symbols.len()),
            first_global: 0,
            is_rela: !object.architecture.has_addends_in_place(),
            signatures: object.symbols.ids().map(|_| GroupId::NONE).collect(),
        };
        layout.sort_relocations();
        layout.link_groups();
        layout.number_symbols();
        layout
    }

    /// Also marks the symbols that relocations name, with an index of one.
    fn sort_relocations(&mut self) {
        let mut kept = Vec::with_capacity(self.object.fixups.len());
        for (position, fixup) in self.object.fixups.iter().enumerate() {
            match self.object.outcome(fixup) {
                Outcome::Distance(_) => continue,
                Outcome::Section(section, _) => self.sections[section].symbol = 1,
                Outcome::Symbol => self.indices[fixup.symbol] = 1,
            }
            self.sections[fixup.section].relocations.end += 1;
            kept.push((position as u32, fixup.section));
        }
        let mut start = 0;
        for section in self.sections.values_mut() {
            start += std::mem::replace(&mut section.relocations, start..start).len();
        }
        self.relocations = vec![0; kept.len()];
        for (position, section) in kept {
            let range = &mut self.sections[section].relocations;
            self.relocations[range.end] = position;
            range.end += 1;
        }
    }

    fn link_groups(&mut self) {
        for (id, section) in self.object.sections.all.iter().rev() {
            let Some(group) = section.spec.group else { continue };
            let signature = self.object.groups[group].signature;
            self.indices[signature] = 1;
            self.signatures[signature] = group;
            let group = &mut self.groups[group];
            self.sections[id].next_in_group = group.first.replace(id);
            group.members += 1 + usize::from(!self.sections[id].relocations.is_empty());
        }
    }

    fn number_symbols(&mut self) {
        if !self.object.source_name.is_empty() {
            self.entries.push(Entry::File);
        }
        for id in self.sections.ids() {
            if self.sections[id].symbol != 0 {
                self.entries.push(Entry::Section(id));
                self.sections[id].symbol = self.entries.len() as u32;
            }
        }
        for local in [true, false] {
            self.first_global = self.entries.len() as u32 + 1;
            for (id, symbol) in self.object.symbols.iter() {
                let listed = match symbol.is_defined() {
                    true => symbol.binding != Binding::Temporary,
                    false => symbol.referenced,
                };
                if symbol.is_local() == local && (listed || self.indices[id] != 0) {
                    self.entries.push(Entry::Symbol(id));
                    self.indices[id] = self.entries.len() as u32;
                }
            }
        }
    }

    fn write_contents(&self, patches: &[Patch], out: &mut [u8]) {
        let (object, architecture) = (self.object, self.object.architecture);
        let at = |section: SectionId, offset: u64| self.sections[section].offset + offset as usize;
        let mut section = SectionId::NONE;
        for &item in &object.items {
            match item {
                Item::Switch(next) => section = next,
                Item::Bytes(offset, bytes) => {
                    out[at(section, offset)..][..bytes.len()].copy_from_slice(bytes);
                }
                Item::Align(offset, align)
                    if object.spec_of(section).flags & elf::SHF_EXECINSTR != 0 =>
                {
                    let padding = at(section, offset)..at(section, align.round_up(offset));
                    out[padding].fill(architecture.format().code_fill);
                }
                Item::Text(_) => unreachable!("text is only written as text"),
                _ => {}
            }
        }
        for fixup in &object.fixups {
            let (start, kind) = (at(fixup.section, fixup.offset), fixup.kind);
            match object.outcome(fixup) {
                Outcome::Distance(distance) => {
                    architecture.write_distance(kind, distance, &mut out[start..])
                }
                _ if self.is_rela => {}
                Outcome::Section(_, addend) => {
                    architecture.write_addend(kind, addend, &mut out[start..])
                }
                Outcome::Symbol => architecture.write_addend(kind, fixup.addend, &mut out[start..]),
            }
        }
        for &Patch { section, offset, size, value } in patches {
            let bytes = &value.to_le_bytes()[..size.into()];
            out[at(section, offset)..][..bytes.len()].copy_from_slice(bytes);
        }
    }
}
