//! Reads objects into flat lists of sections, symbols and relocations, and settles which
//! definition each global name stands for.

use std::collections::hash_map::Entry;

use object::read::elf::{FileHeader, Rel, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as Little, elf};
use rustc_hash::{FxHashMap, FxHashSet};

use super::machine::Machine;
use crate::{Error, Result};

#[cfg(target_pointer_width = "64")]
pub type Header = elf::FileHeader64<Little>;
#[cfg(target_pointer_width = "32")]
pub type Header = elf::FileHeader32<Little>;

/// An object that is being read.
struct Object<'a> {
    data: &'a [u8],
    sections: SectionTable<'a, Header>,
    symbols: SymbolTable<'a, Header>,
    /// Where its sections start among those of the unit.
    first: usize,
}

impl Object<'_> {
    fn section_at(&self, index: usize) -> Result<usize> {
        (index < self.sections.len())
            .then_some(self.first + index)
            .ok_or_else(|| damaged("no section"))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Section<'a> {
    pub name: &'a [u8],
    pub kind: u32,
    pub flags: u32,
    pub align: usize,
    pub size: usize,
    /// Empty if it holds only zeros.
    pub bytes: &'a [u8],
    /// Whether an earlier object has its group. It is loaded all the same, since unwind tables
    /// refer to it, but it defines no global, lists no constructor, and lies outside the bounds
    /// that `__start_` and `__stop_` symbols give.
    pub is_duplicate: bool,
    /// Its object, and the offset of its header there.
    pub header: Option<(usize, usize)>,
}

impl Section<'_> {
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Undefined,
    Absolute(usize),
    /// A section and an offset in it.
    At(usize, usize),
}

/// Of two symbols with one name, the greater wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    WeakReference,
    Reference,
    Weak,
    /// With its size.
    Common(usize),
    Strong,
}

#[derive(Clone, Copy)]
pub struct Symbol<'a> {
    pub name: &'a [u8],
    pub kind: u8,
    pub place: Place,
    pub size: usize,
    pub strength: Strength,
}

impl Symbol<'_> {
    pub fn display_name(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.name)
    }
}

#[derive(Clone, Copy)]
pub struct Relocation {
    pub section: usize,
    pub offset: usize,
    pub kind: u32,
    pub symbol: usize,
    pub addend: i64,
}

/// All the objects of an image.
#[derive(Default)]
pub struct Unit<'a> {
    pub sections: Vec<Section<'a>>,
    /// A global name has one entry, however many objects mention it.
    pub symbols: Vec<Symbol<'a>>,
    /// Only those of sections that are loaded.
    pub relocations: Vec<Relocation>,
    pub globals: FxHashMap<&'a [u8], usize>,
    groups: FxHashSet<&'a [u8]>,
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

pub fn damaged(fault: &str) -> Error {
    Error::Damaged(fault.into())
}

impl<'a> Unit<'a> {
    pub fn read(objects: &'a [Vec<u8>], machine: &Machine) -> Result<Self> {
        let mut unit = Self::default();
        for (number, object) in objects.iter().enumerate() {
            unit.add(number, object, machine)?;
        }
        Ok(unit)
    }

    fn add(&mut self, number: usize, data: &'a [u8], machine: &Machine) -> Result<()> {
        let header = Header::parse(data)?;
        if header.e_machine(Little) != machine.elf_machine {
            return Err(Error::Unsupported("code for another architecture than the host's".into()));
        }
        let sections = header.sections(Little, data)?;
        let symbols = sections.symbols(Little, data, elf::SHT_SYMTAB)?;
        let object = Object { data, sections, symbols, first: self.sections.len() };
        self.add_sections(number, &object)?;
        let numbers = self.add_symbols(&object)?;
        self.add_relocations(&object, &numbers, machine)
    }

    fn add_sections(&mut self, number: usize, object: &Object<'a>) -> Result<()> {
        let &Object { data, sections, symbols, .. } = object;
        self.sections.reserve(sections.len());
        for section in sections.iter() {
            self.sections.push(Section {
                name: sections.section_name(Little, section)?,
                kind: section.sh_type(Little),
                flags: section.sh_flags(Little) as usize as u32,
                align: (section.sh_addralign(Little) as usize).max(1),
                size: section.sh_size(Little) as usize,
                bytes: section.data(Little, data)?,
                is_duplicate: false,
                header: Some((number, std::ptr::from_ref(section).addr() - data.as_ptr().addr())),
            });
        }
        for section in sections.iter() {
            if let Some((elf::GRP_COMDAT, members)) = section.group(Little, data)? {
                let signature =
                    symbols.symbol(object::SymbolIndex(section.sh_info(Little) as _))?;
                if !self.groups.insert(symbols.symbol_name(Little, signature)?) {
                    for member in members {
                        self.sections[object.section_at(member.get(Little) as usize)?]
                            .is_duplicate = true;
                    }
                }
            }
        }
        Ok(())
    }

    /// Gives the number that each of the object's symbols has in the unit.
    fn add_symbols(&mut self, object: &Object<'a>) -> Result<Vec<usize>> {
        let symbols = &object.symbols;
        let mut numbers = Vec::with_capacity(symbols.len());
        self.symbols.reserve(symbols.len());
        for (index, symbol) in symbols.enumerate() {
            let (value, size) = (symbol.st_value(Little) as usize, symbol.st_size(Little) as usize);
            let defined = if symbol.is_weak() { Strength::Weak } else { Strength::Strong };
            let (place, strength) = match symbols.symbol_section(Little, symbol, index)? {
                Some(section) => match object.section_at(section.0)? {
                    section if self.sections[section].is_duplicate => {
                        (Place::At(section, value), Strength::Weak)
                    }
                    section => (Place::At(section, value), defined),
                },
                None if symbol.is_common(Little) => {
                    (Place::At(self.add_zeros(size, value), 0), Strength::Common(size))
                }
                None if symbol.is_absolute(Little) || symbol.is_local() => {
                    (Place::Absolute(value), defined)
                }
                None if symbol.is_weak() => (Place::Undefined, Strength::WeakReference),
                None => (Place::Undefined, Strength::Reference),
            };
            let name = symbols.symbol_name(Little, symbol)?;
            let read = Symbol { name, kind: symbol.st_type(), place, size, strength };
            numbers.push(self.add_symbol(read, symbol.is_local())?);
        }
        Ok(numbers)
    }

    fn add_relocations(
        &mut self,
        object: &Object,
        numbers: &[usize],
        machine: &Machine,
    ) -> Result<()> {
        let data = object.data;
        for header in object.sections.iter() {
            if !matches!(header.sh_type(Little), elf::SHT_REL | elf::SHT_RELA) {
                continue;
            }
            let section = object.section_at(header.sh_info(Little) as usize)?;
            let target = self.sections[section];
            if !target.has(elf::SHF_ALLOC) {
                continue;
            }
            let mut add = |offset: usize, kind, symbol: u32, addend: Option<i64>| {
                let symbol = *numbers.get(symbol as usize).ok_or_else(|| damaged("no symbol"))?;
                let field = target.bytes.get(offset..).ok_or_else(|| damaged("a stray field"))?;
                let addend = addend.unwrap_or_else(|| (machine.addend)(kind, field));
                self.relocations.push(Relocation { section, offset, kind, symbol, addend });
                Ok::<_, Error>(())
            };
            for it in header.rel(Little, data)?.map_or(&[][..], |table| table.0) {
                let (kind, symbol) = (Rel::r_type(it, Little), Rel::r_sym(it, Little));
                add(it.r_offset(Little) as _, kind, symbol, None)?;
            }
            for it in header.rela(Little, data)?.map_or(&[][..], |table| table.0) {
                let (kind, symbol) =
                    (Rela::r_type(it, Little, false), Rela::r_sym(it, Little, false));
                let addend = it.r_addend(Little) as isize as _;
                add(it.r_offset(Little) as _, kind, symbol, Some(addend))?;
            }
        }
        Ok(())
    }

    fn add_zeros(&mut self, size: usize, align: usize) -> usize {
        let (kind, flags) = (elf::SHT_NOBITS, elf::SHF_ALLOC | elf::SHF_WRITE);
        self.sections.push(Section {
            kind,
            flags,
            align: align.max(1),
            size,
            ..Section::default()
        });
        self.sections.len() - 1
    }

    fn add_symbol(&mut self, symbol: Symbol<'a>, is_local: bool) -> Result<usize> {
        let next = self.symbols.len();
        let number = match (!is_local).then(|| self.globals.entry(symbol.name)) {
            Some(Entry::Occupied(known)) => *known.get(),
            new => {
                new.map(|entry| entry.or_insert(next));
                self.symbols.push(symbol);
                return Ok(next);
            }
        };
        let known = &mut self.symbols[number];
        match [*known, symbol].map(|each| (each.strength, each.place)) {
            [(Strength::Strong, _), (Strength::Strong, _)] => {
                let name = symbol.display_name();
                return Err(Error::Link(format!("the symbol '{name}' is defined twice")));
            }
            [(Strength::Common(_), Place::At(a, _)), (Strength::Common(_), Place::At(b, _))] => {
                let align = self.sections[a].align.max(self.sections[b].align);
                (self.sections[a].align, self.sections[b].align) = (align, align);
            }
            _ => {}
        }
        if symbol.strength > known.strength {
            *known = symbol;
        }
        Ok(number)
    }
}
