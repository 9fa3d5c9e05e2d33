//! Encodes units as `.debug_info`, with the abbreviations and the strings that all of them share.

use std::borrow::Cow;

use gimli::constants::*;
use lanewright_emit::{Content, Table};
use lanewright_ir::debug::NodeId;
use lanewright_mc::unwind::{sleb128, uleb128};
use lanewright_support::IdVec;
use rustc_hash::FxHashMap;

use crate::forest::{EntryId, Forest, Value};
use crate::lines::Files;
use crate::unit::{Functions, Unit};
use crate::{Context, Result, Section, Sections, begin_unit, end_unit};

/// A longer string goes where the linker can share it, which costs a relocation.
const LONGEST_IN_PLACE: usize = 16;

#[derive(Default)]
pub(crate) struct Writer<'a> {
    /// The number of each abbreviation, by its bytes after that number.
    abbreviations: FxHashMap<Box<[u8]>, u64>,
    strings: FxHashMap<Cow<'a, [u8]>, u32>,
    /// The current entry's abbreviation, and its values.
    shape: Vec<u8>,
    values: Table,
    /// The offset of each reference in the section, with its target.
    references: Vec<(usize, EntryId)>,
}

/// The first child and the next sibling of each entry.
fn links(unit: &mut Unit) -> IdVec<EntryId, [EntryId; 2]> {
    for &(function, parent) in &unit.parents {
        unit.forest.entries[function].parent = parent;
    }
    let mut links = IdVec::default();
    links.reset(unit.forest.entries.len(), [EntryId::NONE; 2]);
    for (id, entry) in unit.forest.entries.iter().skip(1).rev() {
        links[id][1] = std::mem::replace(&mut links[entry.parent][0], id);
    }
    links
}

impl<'a> Writer<'a> {
    pub fn unit(
        &mut self,
        context: Context<'a>,
        mut unit: Unit,
        functions: &Functions,
        sections: &mut Sections,
    ) -> Result {
        let (links, mut files) =
            (links(&mut unit), Files::new(context, unit.file, unit.directory)?);
        let info = &mut sections[Section::Info];
        let start = begin_unit(info);
        if context.is_version_5 {
            info.bytes.extend([5, 0, DW_UT_compile.0, context.address_size()]);
        } else {
            info.bytes.extend([4, 0]);
        }
        info.field(4, Content::Table(Section::Abbreviations as u8, 0));
        info.bytes.extend((!context.is_version_5).then_some(context.address_size()));

        let mut offsets: IdVec<EntryId, u32> = unit.forest.entries.ids().map(|_| 0).collect();
        let mut id = EntryId(0);
        'entries: loop {
            offsets[id] = (sections[Section::Info].bytes.len() + 4 - start) as u32;
            let child = links[id][0].some();
            self.entry(context, &unit.forest, id, child.is_some(), &mut files, sections)?;
            if let Some(child) = child {
                id = child;
                continue;
            }
            while links[id][1] == EntryId::NONE {
                let Some(parent) = unit.forest.entries[id].parent.some() else { break 'entries };
                sections[Section::Info].bytes.push(0);
                id = parent;
            }
            id = links[id][1];
        }
        if offsets.values().contains(&0) {
            return Err("a function is inside itself");
        }
        let info = &mut sections[Section::Info];
        for (at, target) in self.references.drain(..) {
            info.bytes[at..at + 4].copy_from_slice(&offsets[target].to_le_bytes());
        }
        end_unit(info, start);
        files.write_unit(context, functions, &mut sections[Section::Lines])
    }

    fn entry(
        &mut self,
        context: Context<'a>,
        forest: &Forest,
        id: EntryId,
        has_children: bool,
        files: &mut Files,
        sections: &mut Sections,
    ) -> Result {
        let (entry, first_reference) = (forest.entries[id], self.references.len());
        self.shape.clear();
        self.values.bytes.clear();
        self.values.fields.clear();
        uleb128(&mut self.shape, entry.tag.0.into());
        self.shape.push(has_children.into());
        for &(name, value) in entry.attributes.of(&forest.attributes) {
            let form = match value {
                Value::Nothing => continue,
                Value::String(string) => {
                    self.string(context, string, &mut sections[Section::Strings])?
                }
                Value::File(file) => self.value(
                    context,
                    forest,
                    name,
                    Value::Unsigned(files.number(context, file)?.into()),
                ),
                _ => self.value(context, forest, name, value),
            };
            uleb128(&mut self.shape, name.0.into());
            self.shape.push(form.0 as u8);
        }
        let number = match self.abbreviations.get(&self.shape[..]) {
            Some(&known) => known,
            None => {
                let (number, out) = (
                    self.abbreviations.len() as u64 + 1,
                    &mut sections[Section::Abbreviations].bytes,
                );
                uleb128(out, number);
                out.extend(self.shape.iter().chain(&[0, 0]));
                self.abbreviations.insert(self.shape[..].into(), number);
                number
            }
        };
        let info = &mut sections[Section::Info];
        uleb128(&mut info.bytes, number);
        self.references[first_reference..].iter_mut().for_each(|it| it.0 += info.bytes.len());
        info.append(&self.values, [Default::default(), self.values.end()]);
        Ok(())
    }

    fn string(&mut self, context: Context<'a>, id: NodeId, strings: &mut Table) -> Result<DwForm> {
        let whole = context.metadata.string(id)?;
        let string = if whole.contains(&0) { Cow::default() } else { whole };
        let terminate = |string: &[u8], bytes: &mut Vec<u8>| {
            bytes.extend_from_slice(string);
            bytes.push(0);
        };
        if string.len() <= LONGEST_IN_PLACE {
            terminate(&string, &mut self.values.bytes);
            return Ok(DW_FORM_string);
        }
        let offset = *self.strings.entry(string).or_insert_with_key(|string| {
            let offset = strings.end().bytes;
            terminate(string, &mut strings.bytes);
            offset
        });
        self.values.field(4, Content::Table(Section::Strings as u8, offset));
        Ok(DW_FORM_strp)
    }

    fn value(&mut self, context: Context, forest: &Forest, name: DwAt, value: Value) -> DwForm {
        let out = &mut self.values;
        let mut offset_in = |section: Section, offset| {
            out.field(4, Content::Table(section as u8, offset));
            DW_FORM_sec_offset
        };
        match value {
            Value::Flag => DW_FORM_flag_present,
            Value::Ranges(offset) => offset_in(Section::Ranges, offset),
            Value::Locations(offset) => offset_in(Section::Locations, offset),
            Value::Address(Content::Table(_, offset)) => offset_in(Section::Lines, offset),
            Value::Address(address) => {
                out.field(context.address_size(), address);
                DW_FORM_addr
            }
            Value::Unsigned(_) if name == DW_AT_low_pc => {
                out.bytes.extend(&[0; 8][..context.address_size().into()]);
                DW_FORM_addr
            }
            Value::Unsigned(number) => {
                uleb128(&mut out.bytes, number);
                DW_FORM_udata
            }
            Value::Signed(number) => {
                sleb128(&mut out.bytes, number);
                DW_FORM_sdata
            }
            Value::Entry(target) => {
                self.references.push((out.bytes.len(), target));
                out.bytes.extend([0; 4]);
                DW_FORM_ref4
            }
            Value::Expression(block) | Value::Bytes(block) => {
                let part @ [from, to] = forest.blocks[block];
                uleb128(&mut out.bytes, (to.bytes - from.bytes).into());
                out.append(&forest.block_bytes, part);
                if matches!(value, Value::Bytes(_)) { DW_FORM_block } else { DW_FORM_exprloc }
            }
            _ => unreachable!("{value:?} was resolved"),
        }
    }

    pub fn finish(self, sections: &mut Sections) {
        sections[Section::Abbreviations]
            .bytes
            .extend((!self.abbreviations.is_empty()).then_some(0));
    }
}
