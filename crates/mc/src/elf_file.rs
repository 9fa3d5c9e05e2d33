//! Writes an object as a relocatable, little-endian ELF file.
//!
//! The order of section headers is: groups, each section followed by its relocations, the tables.

use std::ops::Range;

use lanewright_support::{Align, IdVec};
use object::Endianness;
use object::write::StringId;
use object::write::elf::{FileHeader, Rel, SectionHeader, SectionIndex, Sym, Writer};

use crate::object_file::{Item, PlacedFixup};
use crate::relocations::{Outcome, Patch};
use crate::symbol::Definition;
use crate::{
    Binding, Error, GroupId, Name, Object, SectionId, SectionSpec, SymbolId, SymbolKind, elf,
    unwind,
};

/// The linker copies sections, so aligning them further in the file would only waste space.
const FILE_ALIGN: Align = Align::covering(16);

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
        let mut out = Vec::new();
        layout.write_structure(&mut out)?;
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
    /// The name of its relocations, in `Layout::names`. Its own is the end of that.
    name: Range<usize>,
    index: u32,
    offset: usize,
    /// In `Layout::relocations`.
    relocations: Range<usize>,
    relocations_offset: usize,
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
    offset: usize,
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

    fn name_of(&self, entry: Entry) -> Option<&'a [u8]> {
        match entry {
            Entry::File => Some(self.object.source_name),
            Entry::Section(_) => None,
            Entry::Symbol(id) => match self.object.symbols[id].name {
                Name::Given(name) => Some(name).filter(|name| !name.is_empty()),
                // The prefix alone tells linkers and debuggers to pass over it.
                Name::Numbered(..) => Some(b".L"),
            },
        }
    }

    fn symbol(&self, entry: Entry, name: Option<StringId>) -> Sym {
        let mut sym = Sym {
            name,
            section: None,
            st_info: 0,
            st_other: 0,
            st_shndx: 0,
            st_value: 0,
            st_size: 0,
        };
        let index_of = |section: SectionId| Some(SectionIndex(self.sections[section].index));
        let id = match entry {
            Entry::File => return Sym { st_info: elf::STT_FILE, st_shndx: elf::SHN_ABS, ..sym },
            Entry::Section(id) => {
                return Sym { st_info: elf::STT_SECTION, section: index_of(id), ..sym };
            }
            Entry::Symbol(id) => id,
        };
        let symbol = &self.object.symbols[id];
        match symbol.definition {
            Definition::At(section, offset) => {
                (sym.section, sym.st_value) = (index_of(section), offset);
            }
            Definition::Absolute(value) => {
                (sym.st_shndx, sym.st_value) = (elf::SHN_ABS, value as u64)
            }
            Definition::Common(align) => {
                (sym.st_shndx, sym.st_value) = (elf::SHN_COMMON, align.bytes());
            }
            _ => {
                let group = self.signatures[id].some().filter(|_| symbol.is_local());
                sym.section = group.map(|group| SectionIndex(self.groups[group].index));
            }
        }
        let binding = match symbol.binding {
            Binding::Temporary | Binding::Local => elf::STB_LOCAL,
            Binding::Global => elf::STB_GLOBAL,
            Binding::Weak => elf::STB_WEAK,
        };
        let kind = match symbol.kind {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Ifunc => elf::STT_GNU_IFUNC,
            SymbolKind::Object => elf::STT_OBJECT,
            SymbolKind::ThreadLocal => elf::STT_TLS,
        };
        let variant = symbol.variant_convention.then(|| self.object.architecture.variant_mark());
        Sym {
            st_info: binding << 4 | kind,
            st_other: symbol.visibility | variant.flatten().map_or(0, |mark| mark.0),
            st_size: symbol.size,
            ..sym
        }
    }

    /// Writes the whole file, with zeros for the contents of sections.
    fn write_structure(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let object = self.object;
        let (mut names, prefix) = (Vec::new(), if self.is_rela { &b".rela"[..] } else { b".rel" });
        for (id, section) in object.sections.all.iter() {
            let start = names.len();
            names.extend_from_slice(prefix);
            section.spec.name.spell(&mut names);
            self.sections[id].name = start..names.len();
        }
        self.check_size(out)?;
        let is_64 = object.architecture.format().pointer_size == 8;
        let mut writer = Writer::new(Endianness::Little, is_64, out);
        writer.reserve_file_header();
        let contents_end = self.reserve_sections(&mut writer);
        let group_name = (!self.groups.is_empty()).then(|| writer.add_section_name(b".group"));
        let mut add_names = |section: &Placement| {
            let name = &names[section.name.clone()];
            let relocations =
                (!section.relocations.is_empty()).then(|| writer.add_section_name(name));
            let own = Some(&name[prefix.len()..]).filter(|name| !name.is_empty());
            (own.map(|name| writer.add_section_name(name)), relocations)
        };
        let section_names: Vec<_> = self.sections.values().iter().map(&mut add_names).collect();

        writer.reserve_null_symbol_index();
        let mut add_symbol = |&entry: &Entry| {
            let symbol =
                self.symbol(entry, self.name_of(entry).map(|name| writer.add_string(name)));
            writer.reserve_symbol_index(symbol.section);
            symbol
        };
        let symbols: Vec<Sym> = self.entries.iter().map(&mut add_symbol).collect();
        let symbol_table = writer.reserve_symtab_section_index();
        if writer.symtab_shndx_needed() {
            writer.reserve_symtab_shndx_section_index();
        }
        writer.reserve_strtab_section_index();
        writer.reserve_shstrtab_section_index();
        writer.reserve_symtab();
        writer.reserve_symtab_shndx();
        writer.reserve_strtab();
        writer.reserve_shstrtab();
        writer.reserve_section_headers();

        writer.write_file_header(&self.file_header()).map_err(|error| Error(error.to_string()))?;
        writer.pad_until(contents_end);
        self.write_groups(&mut writer);
        self.write_relocations(&mut writer);
        writer.write_null_symbol();
        symbols.iter().for_each(|symbol| writer.write_symbol(symbol));
        writer.write_symtab_shndx();
        writer.write_strtab();
        writer.write_shstrtab();
        writer.write_null_section_header();
        self.write_headers(&mut writer, group_name, &section_names, symbol_table);
        writer.write_symtab_section_header(self.first_global);
        writer.write_symtab_shndx_section_header();
        writer.write_strtab_section_header();
        writer.write_shstrtab_section_header();
        Ok(())
    }

    fn file_size(&self, section: SectionId) -> u64 {
        let section = &self.object.sections.all[section];
        if section.spec.kind == elf::SHT_NOBITS { 0 } else { section.size }
    }

    /// Refuses sections that no address space or no memory can hold.
    fn check_size(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        let sizes = self.sections.ids().map(|section| self.file_size(section));
        let total = usize::try_from(sizes.fold(0, u64::saturating_add));
        let all = self.object.sections.all.values();
        let fits = all.iter().all(|section| section.size < Object::TOO_LARGE)
            && total.is_ok_and(|total| out.try_reserve_exact(total).is_ok());
        if fits { Ok(()) } else { Err(Error("data too large for an object file".to_owned())) }
    }

    /// Gives sections their indices and offsets, and returns where their contents end.
    fn reserve_sections(&mut self, writer: &mut Writer) -> usize {
        writer.reserve_null_section_index();
        for group in self.groups.values_mut().iter_mut().filter(|group| group.members > 0) {
            group.index = writer.reserve_section_index().0;
        }
        for (id, section) in self.object.sections.all.iter() {
            let align = section.align.min(FILE_ALIGN).bytes() as usize;
            self.sections[id].offset = writer.reserve(self.file_size(id) as usize, align);
            self.sections[id].index = writer.reserve_section_index().0;
            if !self.sections[id].relocations.is_empty() {
                writer.reserve_section_index();
            }
        }
        let contents_end = writer.reserved_len();
        for group in self.groups.values_mut().iter_mut().filter(|group| group.members > 0) {
            group.offset = writer.reserve_comdat(group.members);
        }
        for section in self.sections.values_mut() {
            if !section.relocations.is_empty() {
                section.relocations_offset =
                    writer.reserve_relocations(section.relocations.len(), self.is_rela);
            }
        }
        contents_end
    }

    fn file_header(&self) -> FileHeader {
        let (object, format) = (self.object, self.object.architecture.format());
        let mut sections = object.sections.all.values().iter();
        let gnu = sections.any(|section| section.spec.flags & elf::SHF_GNU_RETAIN != 0)
            || object.symbols.values().iter().any(|symbol| symbol.kind == SymbolKind::Ifunc);
        FileHeader {
            os_abi: if gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            abi_version: 0,
            e_type: elf::ET_REL,
            e_machine: format.elf_machine,
            e_entry: 0,
            e_flags: object.attributes.elf_flags,
        }
    }

    fn write_groups(&self, writer: &mut Writer) {
        for (id, group) in self.groups.iter().filter(|(_, group)| group.members > 0) {
            writer.pad_until(group.offset);
            let flags = if self.object.groups[id].deduplicate { elf::GRP_COMDAT } else { 0 };
            writer.write(&flags.to_le_bytes());
            let mut next = group.first;
            while let Some(section) = next.map(|id| &self.sections[id]) {
                writer.write(&section.index.to_le_bytes());
                if !section.relocations.is_empty() {
                    writer.write(&(section.index + 1).to_le_bytes());
                }
                next = section.next_in_group;
            }
        }
    }

    fn write_relocations(&self, writer: &mut Writer) {
        for section in self.sections.values().iter().filter(|each| !each.relocations.is_empty()) {
            writer.pad_until(section.relocations_offset);
            for &position in &self.relocations[section.relocations.clone()] {
                let fixup = &self.object.fixups[position as usize];
                let (r_sym, r_addend) = match self.object.outcome(fixup) {
                    Outcome::Section(section, addend) => (self.sections[section].symbol, addend),
                    _ => (self.indices[fixup.symbol], fixup.addend),
                };
                let (r_offset, r_type) = (fixup.offset, fixup.kind.0);
                writer.write_relocation(self.is_rela, &Rel { r_offset, r_sym, r_type, r_addend });
            }
        }
    }

    fn write_headers(
        &self,
        writer: &mut Writer,
        group_name: Option<StringId>,
        names: &[(Option<StringId>, Option<StringId>)],
        symbol_table: SectionIndex,
    ) {
        let header = |name, sh_type, offset: usize, size: u64| SectionHeader {
            name,
            sh_type,
            sh_flags: 0,
            sh_addr: 0,
            sh_offset: offset as u64,
            sh_size: size,
            sh_link: 0,
            sh_info: 0,
            sh_addralign: 0,
            sh_entsize: 0,
        };
        for (id, group) in self.groups.iter().filter(|(_, group)| group.members > 0) {
            writer.write_section_header(&SectionHeader {
                sh_link: symbol_table.0,
                sh_info: self.indices[self.object.groups[id].signature],
                sh_addralign: 4,
                sh_entsize: 4,
                ..header(group_name, elf::SHT_GROUP, group.offset, 4 * (group.members as u64 + 1))
            });
        }
        let word = u64::from(self.object.architecture.format().pointer_size);
        for ((id, section), &(name, relocations)) in self.object.sections.all.iter().zip(names) {
            let (spec, place) = (&section.spec, &self.sections[id]);
            let grouped = if spec.group.is_some() { elf::SHF_GROUP } else { 0 };
            writer.write_section_header(&SectionHeader {
                sh_flags: (spec.flags | grouped).into(),
                sh_addralign: section.align.bytes(),
                sh_entsize: spec.entry_size.into(),
                sh_link: self.sections.get(section.linked).map_or(0, |linked| linked.index),
                ..header(name, spec.kind, place.offset, section.size)
            });
            if relocations.is_some() {
                let entry = if self.is_rela { 3 * word } else { 2 * word };
                let size = entry * place.relocations.len() as u64;
                writer.write_section_header(&SectionHeader {
                    sh_flags: (elf::SHF_INFO_LINK | grouped).into(),
                    sh_link: symbol_table.0,
                    sh_info: place.index,
                    sh_addralign: word,
                    sh_entsize: entry,
                    ..header(
                        relocations,
                        if self.is_rela { elf::SHT_RELA } else { elf::SHT_REL },
                        place.relocations_offset,
                        size,
                    )
                });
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
