//! Gives every symbol an address, and fills an image with relocated sections.

use std::ffi::CString;
use std::sync::Arc;

use object::elf;
use rustc_hash::FxHashMap;

use super::input::{Place, Relocation, Strength, Symbol, Unit, damaged};
use super::layout::{Additions, Layout, has_bounds};
use super::machine::{Field, Machine, Need};
use super::memory::{Draft, Memory, page_size};
use super::structors::Structors;
use super::thread_locals::{self, Area, Source, Variable};
use super::{exits, process, unwind};
use crate::{Error, Options, Result};

const WORD: usize = size_of::<usize>();
const STUB_SIZE: usize = 16;
/// How many missing symbols an error names.
const MOST_NAMED: usize = 8;

pub enum Export {
    Fixed(usize),
    ThreadLocal(Arc<Variable>),
}

/// An image of which no code has run yet.
pub struct Linked {
    pub memory: Memory,
    pub layout: Layout,
    pub exports: FxHashMap<Box<[u8]>, Export>,
    /// What the image's descriptors point to.
    pub variables: Vec<Arc<Variable>>,
    /// The address of each ifunc's slot, and of the resolver that says what belongs there.
    pub ifuncs: Vec<(usize, usize)>,
    pub structors: Structors,
    /// Whether the code can register functions to run when it or a thread ends.
    pub uses_exits: bool,
}

/// What the linker makes for a symbol, as offsets among the additions of that kind.
#[derive(Clone, Copy, Default)]
struct Entries {
    is_used: bool,
    slot: Option<usize>,
    stub: Option<usize>,
    /// Two slots, by which code finds a thread-local variable.
    descriptor: Option<usize>,
    late_slot: Option<usize>,
}

struct Linker<'a> {
    unit: &'a Unit<'a>,
    machine: &'a Machine,
    options: &'a Options,
    layout: Layout,
    start: usize,
    entries: Vec<Entries>,
    addresses: Vec<usize>,
    /// By section.
    areas: FxHashMap<usize, Arc<Area>>,
    uses_exits: bool,
}

pub fn link(unit: &Unit, machine: &Machine, options: &Options) -> Result<Linked> {
    let (entries, additions) = plan(unit, machine)?;
    let layout = Layout::new(&unit.sections, additions, page_size())?;
    let mut draft = Draft::new(layout.size, layout.align)?;
    let bytes = draft.bytes();
    for (section, offset) in unit.sections.iter().zip(&layout.sections) {
        if let &Some(offset) = offset {
            bytes[offset..][..section.bytes.len()].copy_from_slice(section.bytes);
        }
    }
    let mut linker = Linker {
        unit,
        machine,
        options,
        layout,
        start: bytes.as_mut_ptr() as usize,
        entries,
        addresses: Vec::with_capacity(unit.symbols.len()),
        areas: FxHashMap::default(),
        uses_exits: false,
    };
    let ifuncs = linker.find_addresses()?;
    let variables = linker.write_entries(bytes)?;
    linker.relocate(bytes)?;
    unwind::sort_index(&mut bytes[linker.layout.exception_index.clone()]);
    let (structors, exports) = (Structors::read(unit, &linker.layout, bytes), linker.exports()?);
    let Linker { layout, uses_exits, .. } = linker;
    let memory = draft.seal(layout.sealed)?;
    Ok(Linked { memory, layout, exports, variables, ifuncs, structors, uses_exits })
}

fn refuse(unit: &Unit, relocation: &Relocation, reason: &str) -> Error {
    let (kind, name) = (relocation.kind, unit.symbols[relocation.symbol].display_name());
    Error::Unsupported(format!("a relocation of type {kind} against '{name}'{reason}"))
}

fn undefined(missing: &[&Symbol]) -> Error {
    let named = missing.iter().take(MOST_NAMED).map(|it| format!("'{}'", it.display_name()));
    let mut list = named.collect::<Vec<_>>().join(", ");
    if missing.len() > MOST_NAMED {
        list += &format!(" and {} more", missing.len() - MOST_NAMED);
    }
    let plural = if missing.len() > 1 { "s" } else { "" };
    Error::Link(format!("undefined symbol{plural} {list}"))
}

fn is_thread_local(unit: &Unit, symbol: &Symbol) -> bool {
    match symbol.place {
        Place::At(section, _) => unit.sections[section].has(elf::SHF_TLS),
        _ => symbol.kind == elf::STT_TLS,
    }
}

/// Decides which symbols get slots and stubs, and so how much room those take.
fn plan(unit: &Unit, machine: &Machine) -> Result<(Vec<Entries>, Additions)> {
    fn claim(entry: &mut Option<usize>, end: &mut usize, size: usize) {
        entry.get_or_insert_with(|| std::mem::replace(end, *end + size));
    }
    let (mut all, mut sizes) = (vec![Entries::default(); unit.symbols.len()], Additions::default());
    for relocation in &unit.relocations {
        let (symbol, entries) = (&unit.symbols[relocation.symbol], &mut all[relocation.symbol]);
        let need = (machine.need)(relocation.kind).ok_or_else(|| refuse(unit, relocation, ""))?;
        match need {
            Need::Nothing => continue,
            _ if (need == Need::Descriptor) != is_thread_local(unit, symbol) => {
                let name = symbol.display_name();
                return Err(Error::Link(format!("'{name}' is used both as thread-local and not")));
            }
            Need::Call if symbol.place == Place::Undefined => {
                claim(&mut entries.stub, &mut sizes.stubs, STUB_SIZE);
                claim(&mut entries.slot, &mut sizes.slots, WORD);
            }
            Need::Slot => claim(&mut entries.slot, &mut sizes.slots, WORD),
            Need::Descriptor => claim(&mut entries.descriptor, &mut sizes.slots, 2 * WORD),
            Need::Address | Need::Call | Need::LowPart => {}
        }
        entries.is_used = true;
    }
    for (symbol, entries) in unit.symbols.iter().zip(&mut all) {
        if symbol.kind == elf::STT_GNU_IFUNC {
            claim(&mut entries.stub, &mut sizes.stubs, STUB_SIZE);
            claim(&mut entries.late_slot, &mut sizes.late_slots, WORD);
        }
    }
    Ok((all, sizes))
}

impl Linker<'_> {
    /// The address of an ifunc is that of its stub, so that no relocation has to wait for code
    /// to run. Returns the ifuncs' slots and resolvers.
    fn find_addresses(&mut self) -> Result<Vec<(usize, usize)>> {
        let (mut ifuncs, mut missing) = (Vec::new(), Vec::<&Symbol>::new());
        let Additions { stubs, late_slots, .. } = self.layout.additions;
        for (number, symbol) in self.unit.symbols.iter().enumerate() {
            let entries = self.entries[number];
            let mut address = match symbol.place {
                Place::Absolute(address) => address,
                Place::At(section, offset) => self.layout.sections[section]
                    .map_or(0, |it| self.start + it)
                    .wrapping_add(offset),
                Place::Undefined if !entries.is_used => 0,
                Place::Undefined => self.find_outside(symbol.name).unwrap_or_else(|| {
                    missing.extend((symbol.strength != Strength::WeakReference).then_some(symbol));
                    0
                }),
            };
            if let Some((slot, stub)) = entries.late_slot.zip(entries.stub) {
                ifuncs.push((self.start + late_slots + slot, address));
                address = self.start + stubs + stub;
            }
            self.addresses.push(address);
        }
        if missing.is_empty() { Ok(ifuncs) } else { Err(undefined(&missing)) }
    }

    fn find_outside(&mut self, name: &[u8]) -> Option<usize> {
        if name == b"__tls_get_addr" {
            return Some(thread_locals::get_address as *const () as usize);
        }
        if let Some(address) = exits::stand_in(name, self.start) {
            self.uses_exits = true;
            return Some(address);
        }
        self.section_bound(name)
            .or_else(|| process::find(self.options.resolver.as_ref(), &CString::new(name).ok()?))
    }

    fn section_bound(&self, name: &[u8]) -> Option<usize> {
        let start = name.strip_prefix(b"__start_");
        let wanted = start.or(name.strip_prefix(b"__stop_")).filter(|it| has_bounds(it))?;
        let sections = self.unit.sections.iter().zip(&self.layout.sections);
        let mut ranges = sections
            .filter(|(section, _)| section.name == wanted && !section.is_duplicate)
            .filter_map(|(section, &offset)| Some((offset?, offset? + section.size)));
        Some(self.start + if start.is_some() { ranges.next()?.0 } else { ranges.next_back()?.1 })
    }

    fn variable(&mut self, number: usize) -> Result<Arc<Variable>> {
        let symbol = &self.unit.symbols[number];
        let Place::At(section, offset) = symbol.place else {
            let source = Source::Outside {
                name: CString::new(symbol.name).map_err(|_| damaged("a zero in a name"))?,
                resolver: self.options.resolver.clone(),
                is_weak: symbol.strength == Strength::WeakReference,
            };
            return Ok(Variable::new(Area::new(source)?, 0));
        };
        if !self.areas.contains_key(&section) {
            let (size, align) =
                (self.unit.sections[section].size, self.unit.sections[section].align);
            let template = self.layout.sections[section].map(|offset| self.start + offset);
            self.areas.insert(section, Area::new(Source::section(template, size, align)?)?);
        }
        Ok(Variable::new(self.areas[&section].clone(), offset))
    }

    fn write_entries(&mut self, bytes: &mut [u8]) -> Result<Vec<Arc<Variable>>> {
        let Additions { stubs, slots, late_slots } = self.layout.additions;
        let mut variables = Vec::new();
        for number in 0..self.entries.len() {
            let Entries { slot, stub, descriptor, late_slot, .. } = self.entries[number];
            let mut write = |offset: usize, word: usize| {
                bytes[slots + offset..][..WORD].copy_from_slice(&word.to_le_bytes());
            };
            if let Some(slot) = slot {
                write(slot, self.addresses[number]);
            }
            if let Some(descriptor) = descriptor {
                let variable = self.variable(number)?;
                let [routine, argument] = variable.descriptor();
                write(descriptor, routine);
                write(descriptor + WORD, argument);
                variables.push(variable);
            }
            let through = late_slot.map(|it| late_slots + it).or(slot.map(|it| slots + it));
            if let Some((stub, slot)) = stub.zip(through) {
                let place = (self.start + stubs + stub) as i64;
                let field = Field { bytes: &mut bytes[stubs + stub..][..STUB_SIZE], place };
                (self.machine.write_stub)(field, (self.start + slot) as i64).ok_or_else(|| {
                    Error::Unsupported("a module that is too large for its calls".into())
                })?;
            }
        }
        Ok(variables)
    }

    fn relocate(&self, bytes: &mut [u8]) -> Result<()> {
        let Additions { stubs, slots, .. } = self.layout.additions;
        let is_low = |it: &&Relocation| (self.machine.need)(it.kind) == Some(Need::LowPart);
        let lows: Vec<_> = self.unit.relocations.iter().filter(is_low).collect();
        // What the instruction at each address refers to, for a low part that names it.
        let mut distances = FxHashMap::default();
        let others = self.unit.relocations.iter().filter(|it| lows.is_empty() || !is_low(it));
        for relocation in others.chain(lows.iter().copied()) {
            let &Relocation { section, offset, kind, symbol, addend } = relocation;
            let (entries, address) = (&self.entries[symbol], self.addresses[symbol] as i64);
            let added =
                |first, entry: Option<usize>| entry.map(|it| (self.start + first + it) as i64);
            let target = match (self.machine.need)(kind) {
                None | Some(Need::Nothing) => continue,
                Some(Need::Address) => Some(address),
                Some(Need::Call) => added(stubs, entries.stub).or(Some(address)),
                Some(Need::Slot) => added(slots, entries.slot),
                Some(Need::Descriptor) => added(slots, entries.descriptor),
                Some(Need::LowPart) => distances.get(&address).copied(),
            };
            let value = target.ok_or_else(|| damaged("a low part has no high part"))?;
            let value = value.wrapping_add(addend);
            let home = self.layout.sections[section].ok_or_else(|| damaged("a stray field"))?;
            let place = (self.start + home + offset) as i64;
            let bytes = &mut bytes[home..][offset..self.unit.sections[section].size];
            (self.machine.apply)(kind, Field { bytes, place }, value)
                .ok_or_else(|| refuse(self.unit, relocation, ", which is out of its reach"))?;
            if !lows.is_empty() {
                distances.insert(place, value.wrapping_sub(place));
            }
        }
        Ok(())
    }

    fn exports(&mut self) -> Result<FxHashMap<Box<[u8]>, Export>> {
        let mut exports = FxHashMap::default();
        exports.reserve(self.unit.globals.len());
        for (&name, &number) in &self.unit.globals {
            let export = match &self.unit.symbols[number] {
                Symbol { place: Place::Undefined, .. } => continue,
                it if is_thread_local(self.unit, it) => Export::ThreadLocal(self.variable(number)?),
                _ => Export::Fixed(self.addresses[number]),
            };
            exports.insert(name.into(), export);
        }
        Ok(exports)
    }
}
