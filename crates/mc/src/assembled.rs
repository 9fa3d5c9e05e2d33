//! What the assembler makes of a text, and how that becomes an object or a part of one.
//!
//! Sections and symbols are known by their positions here. A name that the object already has
//! means the object's symbol or section.

use lanewright_support::Align;
use rustc_hash::FxHashMap;

use crate::object_file::Item;
use crate::symbol::Definition;
use crate::{
    Binding, Error, Fixup, Group, Handler, Name, Object, SectionId, SectionSpec, SymbolId,
    SymbolKind, elf,
};

#[derive(Clone, Debug, Default)]
pub struct Header {
    pub name: Vec<u8>,
    pub kind: u32,
    pub flags: u32,
    pub entry_size: u32,
    /// The signature, and whether the linker keeps only one group that has it.
    pub group: Option<(u32, bool)>,
    /// The section whose place in the output decides this one's.
    pub linked: Option<u32>,
    pub align: Align,
}

#[derive(Clone, Debug)]
pub struct Section {
    pub header: Header,
    /// Orders those that have the same header.
    pub order: i64,
    pub size: u64,
    /// Empty if the section has no contents.
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Undefined,
    At(u32, u64),
    Absolute(i64),
    Common(Align),
    /// An offset from a symbol that the text does not define.
    Equal(u32, i64),
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Vec<u8>,
    /// Whether the name means only this symbol.
    pub is_named: bool,
    pub meaning: Meaning,
    pub binding: Option<Binding>,
    pub kind: SymbolKind,
    pub visibility: u8,
    pub variant_convention: bool,
    /// Whether it is an alias whose uses do not need its original to be defined.
    pub is_weak_reference: bool,
    pub size: Option<u64>,
}

/// An entry of the exception index: its words, or the label of its table.
#[derive(Clone, Debug)]
pub struct Unwinding {
    pub start: u32,
    pub words: Vec<u8>,
    pub table: Option<u32>,
}

/// A second name for a symbol, with a version.
#[derive(Clone, Debug)]
struct Version {
    symbol: u32,
    /// For a symbol that is undefined, and for one that is defined.
    names: [Vec<u8>; 2],
    replaces: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Assembled {
    pub source_name: Vec<u8>,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    pub index: Vec<Unwinding>,
    versions: Vec<Version>,
}

/// What remains to be done once the rest of the object is there.
pub struct Inclusion<'a> {
    assembled: &'a Assembled,
    ids: Vec<SymbolId>,
    /// The named symbols that were new to the object.
    pub added: Vec<(&'a [u8], SymbolId)>,
}

impl Assembled {
    pub fn add_version(&mut self, symbol: u32, name: &[u8], replaces: bool) {
        let either = name.windows(3).position(|marks| marks == b"@@@");
        let spell = |skipped| {
            either.map_or(name.to_vec(), |at| [&name[..at], &name[at + skipped..]].concat())
        };
        self.versions.push(Version { symbol, names: [spell(2), spell(1)], replaces });
    }
}

impl<'a> Object<'a> {
    pub fn include(&mut self, assembled: &'a Assembled) -> Inclusion<'a> {
        let mut inclusion = self.identify(assembled);
        let ids = &inclusion.ids;
        let places = self.append_sections(assembled, ids);
        for (symbol, &id) in assembled.symbols.iter().zip(ids) {
            let own = &mut self.symbols[id];
            own.definition = match symbol.meaning {
                Meaning::At(section, offset) => {
                    let (section, start) = places[section as usize];
                    Definition::At(section, start.wrapping_add(offset))
                }
                Meaning::Absolute(value) => Definition::Absolute(value),
                Meaning::Common(align) => Definition::Common(align),
                Meaning::Undefined | Meaning::Equal(..) => own.definition,
            };
            own.referenced |= symbol.binding.is_some() && symbol.meaning == Meaning::Undefined;
            let is_only_said =
                symbol.meaning == Meaning::Undefined && symbol.binding == Some(Binding::Local);
            own.binding = symbol.binding.filter(|_| !is_only_said).unwrap_or(own.binding);
            own.kind = if symbol.kind == SymbolKind::Unknown { own.kind } else { symbol.kind };
            own.visibility = own.visibility.max(symbol.visibility);
            own.variant_convention |= symbol.variant_convention;
            own.size = symbol.size.unwrap_or(own.size);
        }
        let mut index: Vec<_> = assembled.index.iter().collect();
        index.sort_by_key(|entry| match self.symbols[ids[entry.start as usize]].definition {
            Definition::At(_, offset) => offset,
            _ => 0,
        });
        for Unwinding { start, words, table } in index {
            let handler = table
                .map(|table| ids[table as usize])
                .map(|table| Handler { personality: table, table });
            self.unwind(ids[*start as usize], 0, words, handler);
        }
        inclusion.added.retain(|&(_, id)| self.symbols[id].binding != Binding::Temporary);
        inclusion
    }

    /// Finds or makes the object's symbol for each of the text's.
    fn identify(&mut self, assembled: &'a Assembled) -> Inclusion<'a> {
        let named = assembled.symbols.iter().enumerate().filter(|(_, symbol)| symbol.is_named);
        let positions: FxHashMap<&[u8], usize> =
            named.map(|(at, symbol)| (&symbol.name[..], at)).collect();
        let (mut ids, mut spelled) = (vec![SymbolId::NONE; assembled.symbols.len()], Vec::new());
        for (id, symbol) in self.symbols.iter().rev() {
            let name = match symbol.name {
                Name::Given(name) => name,
                numbered => {
                    spelled.clear();
                    numbered.print(&mut spelled);
                    &spelled
                }
            };
            positions.get(name).into_iter().for_each(|&at| ids[at] = id);
        }
        let mut added = Vec::new();
        for (symbol, id) in
            assembled.symbols.iter().zip(&mut ids).filter(|(_, id)| **id == SymbolId::NONE)
        {
            *id = self.symbols.push(crate::Symbol::new(Name::Given(&symbol.name), Binding::Global));
            added.extend(symbol.is_named.then_some((&symbol.name[..], *id)));
        }
        Inclusion { assembled, ids, added }
    }

    /// Returns where each section has gone.
    fn append_sections(
        &mut self,
        assembled: &'a Assembled,
        ids: &[SymbolId],
    ) -> Vec<(SectionId, u64)> {
        let spelled = |(id, section): (SectionId, &crate::section::Section<'a>)| {
            let mut name = Vec::new();
            section.spec.name.spell(&mut name);
            (name, id)
        };
        let known: FxHashMap<Vec<u8>, SectionId> = self.sections.all.iter().map(spelled).collect();
        let signature =
            |(id, group): (_, &Group)| (self.symbols[group.signature].display_name(), id);
        let mut groups: FxHashMap<_, _> = self.groups.iter().map(signature).collect();
        let mut places = vec![(SectionId::NONE, 0); assembled.sections.len()];
        let mut sections: Vec<_> = assembled.sections.iter().enumerate().collect();
        sections.sort_by_key(|(_, section)| section.order);
        for (position, Section { header, size, bytes, fixups, .. }) in sections {
            let group = header.group.map(|(signature, deduplicate)| {
                let signature = ids[signature as usize];
                let name = self.symbols[signature].display_name();
                *groups
                    .entry(name)
                    .or_insert_with(|| self.groups.push(Group { signature, deduplicate }))
            });
            let mut spec = SectionSpec::new(&header.name, header.kind, header.flags);
            (spec.entry_size, spec.group) = (header.entry_size, group);
            spec.name = known.get(&header.name).map_or(spec.name, |&id| self.spec_of(id).name);
            let section = match header.linked {
                Some(linked) => self.sections.add_linked(spec, places[linked as usize].0),
                None => self.section(spec),
            };
            self.switch_to(section);
            self.align(header.align);
            places[position] = (section, self.offset());
            fixups.iter().for_each(|fixup| self.refer_to(ids[fixup.symbol as usize]));
            if header.kind == elf::SHT_NOBITS {
                self.zeros(*size);
            } else {
                let own = |&Fixup { offset, kind, symbol, addend }| Fixup {
                    offset,
                    kind,
                    symbol: ids[symbol as usize],
                    addend,
                };
                self.data(bytes, fixups.iter().map(own));
            }
        }
        places
    }

    /// No symbol can stand for one that is undefined, so the uses of such aliases get their
    /// originals and offsets. An original that only weak references need is weak.
    fn redirect(&mut self, mut aliases: Vec<(bool, SymbolId, SymbolId, i64)>) {
        aliases.sort_by_key(|&(is_weak, ..)| is_weak);
        let mut meanings = FxHashMap::default();
        for (is_weak, alias, original, offset) in aliases {
            let kind = self.symbols[alias].kind;
            self.symbols[alias].referenced = false;
            let symbol = &mut self.symbols[original];
            if !std::mem::replace(&mut symbol.referenced, true) && is_weak {
                symbol.binding = Binding::Weak;
            }
            if kind == SymbolKind::ThreadLocal {
                symbol.kind = kind;
            }
            meanings.insert(alias, (original, offset));
        }
        let values = self.items.iter_mut().filter_map(|item| match item {
            Item::Value(_, value) => Some((&mut value.symbol, &mut value.addend)),
            _ => None,
        });
        let fixups = self.fixups.iter_mut().map(|fixup| (&mut fixup.symbol, &mut fixup.addend));
        for (symbol, addend) in values.chain(fixups) {
            if let Some(&(original, offset)) = meanings.get(symbol) {
                (*symbol, *addend) = (original, addend.wrapping_add(offset));
            }
        }
    }

    /// Defines what depends on symbols that the text has not defined.
    pub fn complete(
        &mut self,
        Inclusion { assembled, ids, added }: Inclusion<'a>,
    ) -> Result<(), Error> {
        let mut placeless = Vec::new();
        for (symbol, &id) in assembled.symbols.iter().zip(&ids) {
            let Meaning::Equal(other, offset) = symbol.meaning else { continue };
            let other = ids[other as usize];
            let original = self.symbols[other];
            if original.is_defined() {
                self.equate(id, other, offset, symbol.size.unwrap_or(original.size));
                self.symbols[id].kind =
                    if symbol.kind == SymbolKind::Unknown { original.kind } else { symbol.kind };
            } else if self.symbols[id].referenced && !self.symbols[id].is_defined() {
                placeless.push((symbol.is_weak_reference, id, other, offset));
            }
        }
        if !placeless.is_empty() {
            self.redirect(placeless);
        }
        let is_lost = |&&(name, id): &&(&[u8], SymbolId)| {
            name.starts_with(b".L") && self.symbols[id].referenced && !self.symbols[id].is_defined()
        };
        if let Some(&(_, id)) = added.iter().find(is_lost) {
            return Err(Error(format!(
                "assembly that uses the undefined label {}",
                self.symbols[id].display_name()
            )));
        }
        // A group's signature that nothing else needs is no reference to another object.
        for &(_, id) in &added {
            let symbol = &mut self.symbols[id];
            if !symbol.is_defined() && !symbol.referenced {
                symbol.binding = Binding::Temporary;
            }
        }
        for Version { symbol, names, replaces } in &assembled.versions {
            let original = &mut self.symbols[ids[*symbol as usize]];
            let name = Name::Given(&names[usize::from(original.is_defined())]);
            if *replaces || !original.is_defined() {
                original.name = name;
            } else {
                let versioned = crate::Symbol { name, ..*original };
                self.symbols.push(versioned);
            }
        }
        Ok(())
    }
}
