//! Where each section lies in an image.

use std::ops::Range;

use object::elf;

use super::input::{Section, damaged};
use crate::{Error, Result};

const SHF_X86_64_LARGE: u32 = 0x1000_0000;

/// The parts of an image, in their order. Constants share the pages of the code, which spares a
/// small module a page and a system call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Code,
    Stubs,
    ExceptionIndex,
    Constants,
    Variables,
    Zeros,
    /// The large variables of x86-64's medium model, which would put the others out of reach.
    Far,
}

/// The sizes in bytes of what the linker adds.
#[derive(Clone, Copy, Default)]
pub struct Additions {
    pub stubs: usize,
    pub slots: usize,
    /// The slots of ifuncs, which are filled in once the code can run.
    pub late_slots: usize,
}

/// Everything is counted from the start of the image.
pub struct Layout {
    /// `None` for a section that takes no room.
    pub sections: Vec<Option<usize>>,
    /// The offsets of the additions.
    pub additions: Additions,
    pub exception_index: Range<usize>,
    /// The end of what is never written again.
    pub sealed: usize,
    pub size: usize,
    pub align: usize,
}

/// Whether `__start_` and `__stop_` symbols can name the section.
pub fn has_bounds(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(|&byte| byte == b'_' || byte.is_ascii_alphanumeric())
}

pub fn is_frame_table(section: &Section) -> bool {
    section.name == b".eh_frame"
}

fn part_of(section: &Section) -> Result<Option<Part>> {
    let is_zeros = section.kind == elf::SHT_NOBITS;
    Ok(Some(match (section.has(elf::SHF_EXECINSTR), section.has(elf::SHF_WRITE)) {
        (true, _) if section.name == b".note.GNU-stack" => {
            return Err(Error::Unsupported("code that needs an executable stack".into()));
        }
        _ if !section.has(elf::SHF_ALLOC) || is_zeros && section.has(elf::SHF_TLS) => {
            return Ok(None);
        }
        (true, true) => {
            let name = String::from_utf8_lossy(section.name);
            let construct = format!("the section {name}, which is both writable and executable");
            return Err(Error::Unsupported(construct));
        }
        (true, false) => Part::Code,
        _ if section.name.starts_with(b".ARM.exidx") => Part::ExceptionIndex,
        _ if section.has(elf::SHF_TLS) || section.name.starts_with(b".data.rel.ro") => {
            Part::Constants
        }
        (false, false) => Part::Constants,
        (false, true) if section.has(SHF_X86_64_LARGE) && !has_bounds(section.name) => Part::Far,
        (false, true) if is_zeros && !has_bounds(section.name) => Part::Zeros,
        (false, true) => Part::Variables,
    }))
}

/// A section or an addition. Pieces lie in the order of their fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Piece<'a> {
    part: Part,
    /// Empty unless symbols can name its bounds.
    name: &'a [u8],
    /// The additions count on from the sections.
    number: usize,
    size: usize,
    align: usize,
}

/// What takes room, in order. `added` has the part and the size of each addition.
fn pieces<'a>(sections: &[Section<'a>], added: &[(Part, usize)]) -> Result<Vec<Piece<'a>>> {
    let mut pieces = Vec::with_capacity(sections.len() + added.len());
    for (number, section) in sections.iter().enumerate() {
        let Some(mut part) = part_of(section)? else { continue };
        let is_listed = has_bounds(section.name) && !section.is_duplicate;
        let name = if is_listed { section.name } else { &[] };
        // Sections of one name stay together, even if only some modules write to theirs.
        if part == Part::Constants
            && !name.is_empty()
            && sections.iter().any(|other| other.name == name && other.has(elf::SHF_WRITE))
        {
            part = Part::Variables;
        }
        // The unwinder reads entries until one has a length of zero.
        let end = if is_frame_table(section) { 4 } else { 0 };
        let (size, align) = (section.size.saturating_add(end), section.align);
        pieces.push(Piece { part, name, number, size, align });
    }
    for (number, &(part, size)) in (sections.len()..).zip(added).filter(|it| it.1.1 > 0) {
        pieces.push(Piece { part, name: &[], number, size, align: 16 });
    }
    pieces.sort_unstable();
    Ok(pieces)
}

impl Layout {
    pub fn new(sections: &[Section], additions: Additions, page: usize) -> Result<Self> {
        let added = [
            (Part::Stubs, additions.stubs),
            (Part::Constants, additions.slots),
            (Part::Variables, additions.late_slots),
        ];
        let too_large = || Error::System("cannot map the module: it is too large".into());
        let mut offsets = vec![None; sections.len() + added.len()];
        let (mut end, mut sealed, mut most, mut index) = (0usize, None, page, None::<Range<usize>>);
        for Piece { part, number, size, align, .. } in pieces(sections, &added)? {
            if !align.is_power_of_two() {
                return Err(damaged("an alignment is no power of two"));
            }
            if part >= Part::Variables && size > 0 && sealed.is_none() {
                sealed = Some(end);
                end = end.checked_next_multiple_of(page).ok_or_else(too_large)?;
            }
            let start = end.checked_next_multiple_of(align).ok_or_else(too_large)?;
            end = start.checked_add(size).ok_or_else(too_large)?;
            (offsets[number], most) = (Some(start), most.max(align));
            if part == Part::ExceptionIndex {
                index.get_or_insert(start..end).end = end;
            }
        }
        let [stubs, slots, late_slots] =
            [0, 1, 2].map(|it| offsets[sections.len() + it].unwrap_or(0));
        offsets.truncate(sections.len());
        Ok(Self {
            sections: offsets,
            additions: Additions { stubs, slots, late_slots },
            exception_index: index.unwrap_or_default(),
            sealed: sealed.unwrap_or(end),
            size: end,
            align: most,
        })
    }
}
