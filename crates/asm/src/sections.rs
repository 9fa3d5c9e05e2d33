//! A section while it is written: fixed bytes, and between them parts whose size is still open.

use std::mem::take;

use lanewright_mc::assembled::Header;
use lanewright_mc::{FixupKind, elf};
use lanewright_support::{Align, IdVec, define_id};

use crate::symbols::Definition;
use crate::{Assembler, Cursor, Fault, Result, Value, source};

define_id! {
    pub struct SectionId;
}

/// A place, as the fixed bytes and the parts before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub section: SectionId,
    pub bytes: usize,
    pub parts: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// Without a byte to fill it with, code is padded with instructions.
    Align {
        align: Align,
        fill: Option<u8>,
        most: u64,
    },
    Branch {
        kind: u8,
        form: u8,
        bits: u32,
        target: Value,
    },
    Leb {
        value: Value,
        signed: bool,
    },
    /// As many of a byte as the layout says.
    Fill {
        count: Value,
        byte: u8,
    },
    /// Room in a section that has no contents.
    Gap,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    /// The fixed bytes before it.
    pub at: usize,
    pub shape: Shape,
    pub size: u64,
    /// The size of all parts up to and including this.
    pub total: u64,
    /// The offset of its statement in the text.
    pub origin: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    /// This many bytes.
    Data(u8),
    Instruction(FixupKind),
}

/// A field that waits for its value.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pending {
    pub place: Place,
    pub field: Field,
    pub value: Value,
    pub origin: usize,
}

#[derive(Debug)]
pub(crate) struct Section {
    pub header: Header,
    pub unique: i64,
    pub subsection: i64,
    pub bytes: Vec<u8>,
    pub parts: Vec<Part>,
    /// Whether the last mapping symbol is one for instructions.
    pub in_code: Option<bool>,
}

/// A name, its group, its `unique` number and its subsection.
pub(crate) type Key = (Vec<u8>, Option<u32>, i64, i64);

const WRITABLE: u32 = elf::SHF_ALLOC | elf::SHF_WRITE;
const CODE: u32 = elf::SHF_ALLOC | elf::SHF_EXECINSTR;

/// The type and the flags that a name implies, as do those that add a dot and more to it.
fn implied(name: &str) -> (u32, u32) {
    match name.strip_prefix('.').and_then(|rest| rest.split('.').next()) {
        Some("note") if name == ".note.GNU-stack" => (elf::SHT_PROGBITS, 0),
        Some("note") => (elf::SHT_NOTE, 0),
        Some("text" | "init" | "fini") => (elf::SHT_PROGBITS, CODE),
        Some("data" | "data1") => (elf::SHT_PROGBITS, WRITABLE),
        Some("rodata" | "rodata1") => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        Some("bss" | "sbss") => (elf::SHT_NOBITS, WRITABLE),
        Some("tdata") => (elf::SHT_PROGBITS, WRITABLE | elf::SHF_TLS),
        Some("tbss") => (elf::SHT_NOBITS, WRITABLE | elf::SHF_TLS),
        Some("init_array") => (elf::SHT_INIT_ARRAY, WRITABLE),
        Some("fini_array") => (elf::SHT_FINI_ARRAY, WRITABLE),
        Some("preinit_array") => (elf::SHT_PREINIT_ARRAY, WRITABLE),
        _ => (elf::SHT_PROGBITS, 0),
    }
}

pub(crate) fn header(name: &str) -> Header {
    let (kind, flags) = implied(name);
    Header { name: source::bytes(name), kind, flags, ..Header::default() }
}

impl Section {
    pub fn has_contents(&self) -> bool {
        self.header.kind != elf::SHT_NOBITS
    }

    pub fn is_code(&self) -> bool {
        self.header.flags & elf::SHF_EXECINSTR != 0
    }

    /// The offset after so many fixed bytes and parts, by the current layout.
    pub fn offset(&self, bytes: usize, parts: usize) -> u64 {
        bytes as u64 + parts.checked_sub(1).map_or(0, |last| self.parts[last].total)
    }
}

impl Assembler<'_> {
    /// The first header for a name holds.
    pub(crate) fn section(&mut self, header: Header, unique: i64, subsection: i64) -> SectionId {
        let key = (header.name.clone(), header.group.map(|group| group.0), unique, subsection);
        *self.section_ids.entry(key).or_insert_with(|| {
            let (bytes, parts) = Default::default();
            self.sections.push(Section { header, unique, subsection, bytes, parts, in_code: None })
        })
    }

    /// Appends each subsection to the first of its section, so that distances between them are
    /// known.
    pub(crate) fn join_subsections(&mut self) {
        if self.sections.values().iter().all(|section| section.subsection == 0) {
            return;
        }
        let mut all: Vec<_> = self.section_ids.iter().collect();
        all.sort_unstable();
        let start = |section| Place { section, bytes: 0, parts: 0 };
        let mut starts: IdVec<SectionId, Place> = self.sections.ids().map(start).collect();
        for run in all.chunk_by(|(x, _), (y, _)| (&x.0, x.1, x.2) == (&y.0, y.1, y.2)) {
            let first = *run[0].1;
            for &(_, &id) in &run[1..] {
                let later = &mut self.sections[id];
                let (bytes, parts) = (take(&mut later.bytes), take(&mut later.parts));
                let (align, in_code) = (take(&mut later.header.align), later.in_code.take());
                let whole = &mut self.sections[first];
                let before = whole.bytes.len();
                starts[id] = Place { section: first, bytes: before, parts: whole.parts.len() };
                whole.bytes.extend(bytes);
                whole.parts.extend(parts.into_iter().map(|it| Part { at: before + it.at, ..it }));
                whole.header.align = whole.header.align.max(align);
                whole.in_code = in_code.or(whole.in_code);
            }
        }
        let labels =
            self.symbols.all.values_mut().iter_mut().filter_map(|symbol| {
                match &mut symbol.definition {
                    Definition::Label(place) => Some(place),
                    _ => None,
                }
            });
        let fields = self.pending.iter_mut().map(|pending| &mut pending.place);
        let listed = self.lines.iter_mut().flat_map(|line| line.code.iter_mut().flatten());
        for place in labels.chain(fields).chain(listed).chain(self.frames.places()) {
            let Place { section, bytes, parts } = starts[place.section];
            *place = Place { section, bytes: bytes + place.bytes, parts: parts + place.parts };
        }
    }

    pub(crate) fn switch_to(&mut self, section: SectionId) {
        self.previous = std::mem::replace(&mut self.current, section);
    }

    /// Writes to a section of data that is kept or dropped with the current one, until
    /// [`pop_section`](Self::pop_section).
    pub fn push_companion(&mut self, name: &str) {
        let group = self.sections[self.current].header.group;
        let section = self.section(Header { flags: elf::SHF_ALLOC, group, ..header(name) }, -1, 0);
        self.stack.push([self.current, self.previous]);
        self.switch_to(section);
    }

    pub fn pop_section(&mut self) -> Result {
        [self.current, self.previous] =
            self.stack.pop().ok_or_else(|| Fault::new("no section has been pushed"))?;
        Ok(())
    }

    pub(crate) fn section_directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<bool> {
        let section = match name {
            ".text" | ".data" | ".bss" | ".rodata" | ".tdata" | ".tbss" | ".subsection" => {
                let number = if cursor.is_done() { 0 } else { self.constant(cursor)? };
                let current = &self.sections[self.current];
                let (header, unique) = match name {
                    ".subsection" => (current.header.clone(), current.unique),
                    _ => (header(name), -1),
                };
                self.section(header, unique, number)
            }
            ".section" => self.described_section(cursor)?,
            ".pushsection" => {
                self.stack.push([self.current, self.previous]);
                self.described_section(cursor)?
            }
            ".popsection" => return self.pop_section().map(|()| true),
            ".previous" => self.previous,
            _ => return Ok(false),
        };
        self.switch_to(section);
        Ok(true)
    }

    fn described_section(&mut self, cursor: &mut Cursor) -> Result<SectionId> {
        let name = match cursor.peek() {
            Some(b'"') => cursor.name()?,
            None | Some(b',') => return Err(cursor.fault("expected the name of a section")),
            _ => cursor.take_while(|byte| byte != b',' && !byte.is_ascii_whitespace()).into(),
        };
        let (mut header, mut unique, mut subsection) = (header(&name), -1, 0);
        let mut more = cursor.eat(",");
        if more && cursor.peek().is_some_and(|next| next.is_ascii_digit()) {
            (subsection, more) = (self.constant(cursor)?, cursor.eat(","));
        }
        if !more {
            return Ok(self.section(header, unique, subsection));
        }
        let (start, letters) = (*cursor, cursor.string()?);
        let large = self.target.large_section_flag();
        for letter in &letters {
            header.flags |= match letter {
                b'a' => elf::SHF_ALLOC,
                b'w' => elf::SHF_WRITE,
                b'x' => elf::SHF_EXECINSTR,
                b'M' => elf::SHF_MERGE,
                b'S' => elf::SHF_STRINGS,
                b'T' => elf::SHF_TLS,
                b'R' => elf::SHF_GNU_RETAIN,
                b'e' => elf::SHF_EXCLUDE,
                b'o' => elf::SHF_LINK_ORDER,
                b'G' | b'?' => 0,
                b'l' if large.is_some() => large.map_or(0, |(flag, _)| flag),
                _ => return Err(start.fault(format!("unknown flag '{}'", char::from(*letter)))),
            };
        }
        if cursor.eat(",") {
            header.kind = self.section_type(cursor)?;
        }
        if letters.contains(&b'M') {
            cursor.expect(",")?;
            header.entry_size = self.constant(cursor)? as u32;
        }
        if letters.contains(&b'o') {
            cursor.expect(",")?;
            let (start, linked) = (*cursor, self.symbol(cursor)?);
            let Definition::Label(place) = self.symbols.all[linked].definition else {
                return Err(start.fault("expected a label that is already defined"));
            };
            (header.linked, unique) = (Some(place.section.0), -2 - i64::from(place.section.0));
        }
        if letters.contains(&b'G') {
            cursor.expect(",")?;
            let signature = self.symbol(cursor)?;
            let comdat = cursor.attempt(|cursor| cursor.need(",").and(cursor.need("comdat")));
            header.group = Some((signature.0, comdat.is_some()));
        } else if letters.contains(&b'?') {
            header.group = self.sections[self.current].header.group;
        }
        if cursor.eat(",") {
            cursor.expect("unique").and(cursor.expect(","))?;
            unique = self.constant(cursor)?;
        }
        Ok(self.section(header, unique, subsection))
    }

    fn section_type(&mut self, cursor: &mut Cursor) -> Result<u32> {
        let start = *cursor;
        let _ = cursor.eat("@") || cursor.eat("%");
        if let Some(number) = cursor.integer() {
            return Ok(number as u32);
        }
        Ok(match &*cursor.name()? {
            "progbits" => elf::SHT_PROGBITS,
            "nobits" => elf::SHT_NOBITS,
            "note" => elf::SHT_NOTE,
            "init_array" => elf::SHT_INIT_ARRAY,
            "fini_array" => elf::SHT_FINI_ARRAY,
            "preinit_array" => elf::SHT_PREINIT_ARRAY,
            "unwind" => self.target.format().unwind.section_type,
            other => return Err(start.fault(format!("unknown type of section '{other}'"))),
        })
    }
}
