//! Writes everything of a file but the contents of its sections.

use lanewright_support::Align;

use super::records::{File, FileHeader, SectionHeader, SymbolRecord, is_extended};
use super::strings::Strings;
use super::{Entry, Layout};
use crate::relocations::Outcome;
use crate::symbol::Definition;
use crate::{Binding, Error, Name, Object, SectionId, SymbolId, SymbolKind, elf};

/// The linker copies sections, so aligning them further in the file would only waste space.
const FILE_ALIGN: Align = Align::covering(16);
/// More than the names of the tables take, and than the start of a section's usual name does.
const NAME_ROOM: usize = 40;

impl<'a> Layout<'a> {
    /// The whole file, with zeros for the contents of sections.
    pub(super) fn write_structure(&mut self) -> Result<Vec<u8>, Error> {
        let word = self.object.architecture.format().pointer_size.into();
        let mut file = File { bytes: Vec::new(), word };
        let names = self.entries.iter().map(|&entry| self.name_of(entry).len() + 1).sum::<usize>();
        let mut strings = Strings::with_capacity(names + NAME_ROOM * (self.sections.len() + 1));
        let symbol_table = self.number_sections(&mut strings);
        let symbols: Vec<_> =
            self.entries.iter().map(|&it| self.symbol(it, &mut strings)).collect();
        if strings.has_zero {
            return Err(Error("a name with a zero byte in it".to_owned()));
        }
        // Each section may have a group and relocations, with a header for each.
        let tables = strings.bytes.len()
            + (symbols.len() + 1) * (file.symbol_size() + 4)
            + self.relocations.len() * file.relocation_size(true)
            + (3 * self.sections.len() + 8) * (file.section_header_size() + 16);
        self.place_contents(&mut file, tables)?;

        let mut headers = Vec::with_capacity(symbol_table as usize + 2);
        self.write_groups(&mut file, &mut strings, symbol_table, &mut headers);
        for id in self.sections.ids() {
            self.write_relocations(id, &mut file, symbol_table, &mut headers);
        }
        self.write_tables(&mut file, &symbols, strings, &mut headers);

        let header = self.file_header(file.align(word), headers.len() as u32 + 1);
        file.section_header(&header.null_section());
        headers.iter().for_each(|header| file.section_header(header));
        file.set_header(&header);
        Ok(file.bytes)
    }

    /// Gives sections their indices and their names, and returns the next index.
    fn number_sections(&mut self, strings: &mut Strings) -> u32 {
        let mut next = 1;
        for group in self.groups.values_mut().iter_mut().filter(|group| group.members > 0) {
            (group.index, next) = (next, next + 1);
        }
        let prefix = self.relocations_prefix();
        for (id, section) in self.object.sections.all.iter() {
            let place = &mut self.sections[id];
            let has_relocations = !place.relocations.is_empty();
            let prefix = if has_relocations { prefix } else { b"" };
            place.name = strings.add_section(prefix, section.spec.name);
            (place.index, next) = (next, next + 1 + u32::from(has_relocations));
        }
        next
    }

    fn relocations_prefix(&self) -> &'static [u8] {
        if self.is_rela { b".rela" } else { b".rel" }
    }

    /// Makes room for `more` bytes too. Refuses what no file or no memory can hold.
    fn place_contents(&mut self, file: &mut File, more: usize) -> Result<(), Error> {
        let too_large = || Error("data too large for an object file".to_owned());
        let limit = if file.word == 8 { Object::TOO_LARGE } else { u32::MAX.into() };
        let mut end = file.header_size() as u64;
        for (id, section) in self.object.sections.all.iter() {
            let start = section.align.min(FILE_ALIGN).round_up(end);
            self.sections[id].offset = start as usize;
            end = start + if section.spec.kind == elf::SHT_NOBITS { 0 } else { section.size };
            if section.size.max(end + more as u64) >= limit {
                return Err(too_large());
            }
        }
        let total = usize::try_from(end + more as u64).map_err(|_| too_large())?;
        // Only the first way to allocate can fail, and only the second leaves zeros untouched.
        Vec::<u8>::new().try_reserve_exact(total).map_err(|_| too_large())?;
        file.bytes = vec![0; total];
        file.bytes.truncate(end as usize);
        Ok(())
    }

    fn name_of(&self, entry: Entry) -> &'a [u8] {
        match entry {
            Entry::File => self.object.source_name,
            Entry::Section(_) => b"",
            Entry::Symbol(id) => match self.object.symbols[id].name {
                Name::Given(name) => name,
                // The prefix alone tells linkers and debuggers to pass over it.
                Name::Numbered(..) => b".L",
            },
        }
    }

    fn symbol(&self, entry: Entry, strings: &mut Strings<'a>) -> SymbolRecord {
        let (name, blank) = (self.name_of(entry), SymbolRecord::default());
        match entry {
            Entry::File => {
                let name = strings.add(name);
                SymbolRecord { name, info: elf::STT_FILE, special: elf::SHN_ABS, ..blank }
            }
            Entry::Section(id) => {
                SymbolRecord { info: elf::STT_SECTION, section: self.sections[id].index, ..blank }
            }
            Entry::Symbol(id) => {
                let name = match self.object.symbols[id].definition {
                    Definition::At(home, _)
                        if self.object.spec_of(home).name.symbol == Some(name) =>
                    {
                        self.sections[home].name.end - name.len() as u32
                    }
                    _ => strings.add(name),
                };
                SymbolRecord { name, ..self.describe(id) }
            }
        }
    }

    fn describe(&self, id: SymbolId) -> SymbolRecord {
        let symbol = &self.object.symbols[id];
        let (section, special, value) = match symbol.definition {
            Definition::At(section, offset) => (self.sections[section].index, 0, offset),
            Definition::Absolute(value) => (0, elf::SHN_ABS, value as u64),
            Definition::Common(align) => (0, elf::SHN_COMMON, align.bytes()),
            _ => {
                let group = self.signatures[id].some().filter(|_| symbol.is_local());
                (group.map_or(0, |group| self.groups[group].index), elf::SHN_UNDEF, 0)
            }
        };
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
        let other = symbol.visibility | variant.flatten().map_or(0, |mark| mark.0);
        let (info, size) = (binding << 4 | kind, symbol.size);
        SymbolRecord { name: 0, info, other, section, special, value, size }
    }

    fn write_groups(
        &self,
        file: &mut File,
        strings: &mut Strings,
        symbol_table: u32,
        headers: &mut Vec<SectionHeader>,
    ) {
        let mut name = None;
        for (id, place) in self.groups.iter().filter(|(_, group)| group.members > 0) {
            let (group, offset) = (&self.object.groups[id], file.align(4));
            file.number(if group.deduplicate { elf::GRP_COMDAT } else { 0 });
            let mut next = place.first;
            while let Some(section) = next.map(|id| &self.sections[id]) {
                file.number(section.index);
                if !section.relocations.is_empty() {
                    file.number(section.index + 1);
                }
                next = section.next_in_group;
            }
            headers.push(SectionHeader {
                name: *name.get_or_insert_with(|| strings.add(b".group")),
                link: symbol_table,
                info: self.indices[group.signature],
                ..table(elf::SHT_GROUP, offset, file, 4, 4)
            });
        }
    }

    /// Also adds the header of the section itself, which goes before that of its relocations.
    fn write_relocations(
        &self,
        id: SectionId,
        file: &mut File,
        symbol_table: u32,
        headers: &mut Vec<SectionHeader>,
    ) {
        let (section, place) = (&self.object.sections.all[id], &self.sections[id]);
        let grouped = if section.spec.group.is_some() { elf::SHF_GROUP } else { 0 };
        headers.push(SectionHeader {
            name: place.name.start,
            kind: section.spec.kind,
            flags: section.spec.flags | grouped,
            offset: place.offset,
            size: section.size,
            link: self.sections.get(section.linked).map_or(0, |linked| linked.index),
            info: 0,
            align: section.align.bytes(),
            entry_size: section.spec.entry_size.into(),
        });
        if place.relocations.is_empty() {
            return;
        }
        let offset = file.align(file.word);
        for &position in &self.relocations[place.relocations.clone()] {
            let fixup = &self.object.fixups[position as usize];
            let (symbol, addend) = match self.object.outcome(fixup) {
                Outcome::Section(section, addend) => (self.sections[section].symbol, addend),
                _ => (self.indices[fixup.symbol], fixup.addend),
            };
            file.relocation(fixup.offset, symbol, fixup.kind.0, self.is_rela.then_some(addend));
        }
        let kind = if self.is_rela { elf::SHT_RELA } else { elf::SHT_REL };
        headers.push(SectionHeader {
            name: place.name.start - self.relocations_prefix().len() as u32,
            flags: elf::SHF_INFO_LINK | grouped,
            link: symbol_table,
            info: place.index,
            ..table(kind, offset, file, file.word, file.relocation_size(self.is_rela))
        });
    }

    fn write_tables(
        &self,
        file: &mut File,
        symbols: &[SymbolRecord],
        mut strings: Strings,
        headers: &mut Vec<SectionHeader>,
    ) {
        let (own, null) = (headers.len() as u32 + 1, [SymbolRecord::default()]);
        let has_indices = symbols.iter().any(|symbol| is_extended(symbol.section));
        let offset = file.align(file.word);
        null.iter().chain(symbols).for_each(|symbol| file.symbol(symbol));
        headers.push(SectionHeader {
            name: strings.add(b".symtab"),
            link: own + 1 + u32::from(has_indices),
            info: self.first_global,
            ..table(elf::SHT_SYMTAB, offset, file, file.word, file.symbol_size())
        });
        if has_indices {
            let (name, offset) = (strings.add(b".symtab_shndx"), file.align(4));
            null.iter().chain(symbols).for_each(|symbol| file.number(symbol.extended_index()));
            let indices = table(elf::SHT_SYMTAB_SHNDX, offset, file, 4, 4);
            headers.push(SectionHeader { name, link: own, ..indices });
        }
        let (name, offset) = (strings.add(b".strtab"), file.align(1));
        file.bytes.extend_from_slice(&strings.bytes);
        headers.push(SectionHeader { name, ..table(elf::SHT_STRTAB, offset, file, 1, 0) });
    }

    fn file_header(&self, headers_offset: usize, section_count: u32) -> FileHeader {
        let object = self.object;
        let mut sections = object.sections.all.values().iter();
        let is_gnu = sections.any(|section| section.spec.flags & elf::SHF_GNU_RETAIN != 0)
            || object.symbols.values().iter().any(|symbol| symbol.kind == SymbolKind::Ifunc);
        FileHeader {
            os_abi: if is_gnu { elf::ELFOSABI_GNU } else { elf::ELFOSABI_NONE },
            machine: object.architecture.format().elf_machine,
            flags: object.attributes.elf_flags,
            headers_offset,
            section_count,
            names: section_count - 1,
        }
    }
}

/// The header of what was just written to `file`, from `offset` on.
fn table(kind: u32, offset: usize, file: &File, align: usize, entry_size: usize) -> SectionHeader {
    let [size, align, entry_size] =
        [file.bytes.len() - offset, align, entry_size].map(|it| it as u64);
    SectionHeader { kind, offset, size, align, entry_size, ..SectionHeader::default() }
}
