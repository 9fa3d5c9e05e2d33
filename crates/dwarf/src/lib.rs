//! Debug information as DWARF 4 or 5.
//!
//! Each worker's [`Describer`] watches its functions go through the passes and, once one is
//! emitted, writes its lines, scopes and variables. It only reads machine IR, so the code is the
//! same without it. [`sections`] then joins the functions into units, with the types and other
//! shared entries that they refer to. No metadata is decoded that nothing leads to.
//!
//! Internal to Lanewright, with no stable interface.

mod attributes;
mod expression;
mod forest;
mod frames;
mod function;
mod info;
mod lines;
mod lists;
mod origins;
mod scopes;
mod types;
mod unit;
mod variables;

use lanewright_emit::{Emission, Table};
use lanewright_ir::debug::{Malformed, Metadata, Node, NodeId, NodeKind};
use lanewright_mc::{SectionSpec, elf};
use lanewright_mir::Module;
use rustc_hash::FxHashMap;

pub use function::{Describer, Descriptions};

type Result<T = ()> = std::result::Result<T, Malformed>;

/// How deep scopes may nest. Metadata that goes deeper is taken to be a cycle.
const MAX_DEPTH: usize = 400;
const TOO_DEEP: Malformed = "scopes nest too deeply";

/// What stays the same for a whole module.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub metadata: &'a dyn Metadata,
    pub module: &'a Module<'a>,
    pub target: &'a dyn Emission,
    /// DWARF 5, and otherwise 4.
    pub is_version_5: bool,
}

impl Context<'_> {
    fn address_size(&self) -> u8 {
        self.target.format().pointer_size
    }

    fn node_of_kind(&self, id: NodeId, kind: NodeKind, otherwise: Malformed) -> Result<Node> {
        Some(self.metadata.node(id)?).filter(|node| node.kind == kind).ok_or(otherwise)
    }

    /// A list of nodes. Null is an empty one.
    fn list(&self, id: NodeId) -> Result<Node> {
        let Some(id) = id.some() else { return Ok(Node::default()) };
        self.node_of_kind(id, NodeKind::Tuple, "a list is not a tuple")
    }
}

/// The sections, in the order in which fields number them.
#[derive(Clone, Copy)]
enum Section {
    Info,
    Abbreviations,
    Strings,
    Lines,
    Ranges,
    Locations,
    Frames,
}

#[derive(Default)]
struct Sections([Table; 7]);

impl std::ops::Index<Section> for Sections {
    type Output = Table;

    fn index(&self, section: Section) -> &Table {
        &self.0[section as usize]
    }
}

impl std::ops::IndexMut<Section> for Sections {
    fn index_mut(&mut self, section: Section) -> &mut Table {
        &mut self.0[section as usize]
    }
}

/// Starts something that its length leads, and returns what [`end_unit`] needs.
fn begin_unit(table: &mut Table) -> usize {
    table.bytes.extend([0; 4]);
    table.bytes.len()
}

fn end_unit(table: &mut Table, start: usize) {
    let length = (table.bytes.len() - start) as u32;
    table.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

/// The debug sections of a module whose functions these workers have described.
pub fn sections(
    context: Context,
    workers: &[Descriptions],
) -> Result<Vec<(SectionSpec<'static>, Table)>> {
    let mut functions = Vec::new();
    for worker in workers {
        functions.extend(worker.functions.iter().map(|function| (worker, function)));
    }
    // The first damage in the order of the module, however the functions were dealt out.
    if let Some((_, damage)) = workers.iter().filter_map(|worker| worker.damage).min() {
        return Err(damage);
    }
    functions.sort_by_key(|(_, function)| function.global);
    let mut by_unit: FxHashMap<NodeId, Vec<_>> = FxHashMap::default();
    functions.iter().for_each(|&it| by_unit.entry(it.1.unit).or_default().push(it));

    let (mut sections, mut writer) = (Sections::default(), info::Writer::default());
    let addresses = unit::Addresses::new(context)?;
    for id in context.metadata.units()? {
        let own = by_unit.remove(&id).unwrap_or_default();
        if let Some(unit) = unit::Unit::build(context, id, &own, &addresses, &mut sections)? {
            writer.unit(context, unit, &own, &mut sections)?;
        }
    }
    if !by_unit.is_empty() {
        return Err("a function's unit is not in !llvm.dbg.cu");
    }
    writer.finish(&mut sections);
    frames::write_section(context, &functions, &mut sections[Section::Frames]);
    if sections.0.iter().any(|table| table.bytes.len() > i32::MAX as usize) {
        return Err("a section would have 2 GiB or more");
    }

    let plain = |name| SectionSpec::new(name, elf::SHT_PROGBITS, 0);
    let strings =
        SectionSpec::new(b".debug_str", elf::SHT_PROGBITS, elf::SHF_MERGE | elf::SHF_STRINGS);
    let specs = [
        plain(b".debug_info"),
        plain(b".debug_abbrev"),
        SectionSpec { entry_size: 1, ..strings },
        plain(b".debug_line"),
        plain(if context.is_version_5 { b".debug_rnglists" } else { b".debug_ranges" }),
        plain(if context.is_version_5 { b".debug_loclists" } else { b".debug_loc" }),
        plain(b".debug_frame"),
    ];
    Ok(specs.into_iter().zip(sections.0).collect())
}
