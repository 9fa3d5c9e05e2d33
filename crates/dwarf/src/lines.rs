//! The line table: a sequence for each function, behind a header for each unit.

use gimli::constants::*;
use lanewright_emit::Table;
use lanewright_ir::debug::{NodeId, NodeKind, file};
use lanewright_mc::unwind::{sleb128, uleb128};
use rustc_hash::FxHashMap;

use crate::lists::Points;
use crate::unit::Functions;
use crate::{Context, Result, begin_unit, end_unit};

const LINE_BASE: i64 = -5;
const LINE_RANGE: i64 = 14;
const OPCODE_BASE: i64 = 13;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// The bytes that are kept for the number of a file, which only its unit knows.
const FILE_NUMBER_SIZE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Row {
    pub file: NodeId,
    pub line: u32,
    pub column: u32,
}

/// Writes one function's sequence.
pub(crate) struct Sequence<'s> {
    out: &'s mut Table,
    /// Where the number of each file belongs.
    files: &'s mut Vec<(u32, NodeId)>,
    address_size: u8,
    position: u32,
    row: Row,
    is_statement: bool,
    /// The last line that was not zero.
    line: u32,
}

impl<'s> Sequence<'s> {
    pub fn new(
        context: Context,
        out: &'s mut Table,
        files: &'s mut Vec<(u32, NodeId)>,
        points: &mut Points,
    ) -> Self {
        let row = Row { file: NodeId::NULL, line: 1, column: 0 };
        let address_size = context.address_size();
        let mut this =
            Self { out, files, address_size, position: 0, row, is_statement: true, line: 0 };
        this.set_address(points, 0);
        this
    }

    fn set_address(&mut self, points: &mut Points, position: u32) {
        self.out.bytes.extend([0, 1 + self.address_size, DW_LNE_set_address.0]);
        self.out.field(self.address_size, points.at(position));
    }

    /// Returns the bytes that the address has yet to advance by.
    fn move_to(&mut self, points: &mut Points, position: u32) -> u32 {
        let from = std::mem::replace(&mut self.position, position);
        points.distance(from, position).unwrap_or_else(|| {
            if from != position {
                self.set_address(points, position);
            }
            0
        })
    }

    fn advance_address(&mut self, bytes: u32) {
        if bytes > 0 {
            self.out.bytes.push(DW_LNS_advance_pc.0);
            uleb128(&mut self.out.bytes, bytes.into());
        }
    }

    /// A row is a place to stop at if it is the first of its line.
    pub fn add(&mut self, points: &mut Points, position: u32, row: Row, ends_prologue: bool) {
        if row == self.row && !ends_prologue {
            return;
        }
        let mut bytes = self.move_to(points, position);
        let out = &mut self.out.bytes;
        if row.file != self.row.file {
            out.push(DW_LNS_set_file.0);
            self.files.push((out.len() as u32, row.file));
            out.extend([0; FILE_NUMBER_SIZE]);
        }
        if row.column != self.row.column {
            out.push(DW_LNS_set_column.0);
            uleb128(out, row.column.into());
        }
        let is_new = row.line != self.line || row.file != self.row.file;
        let is_statement = ends_prologue || row.line != 0 && is_new;
        if std::mem::replace(&mut self.is_statement, is_statement) != is_statement {
            out.push(DW_LNS_negate_stmt.0);
        }
        out.extend(ends_prologue.then_some(DW_LNS_set_prologue_end.0));
        let mut lines = i64::from(row.line) - i64::from(self.row.line);
        if !(LINE_BASE..LINE_BASE + LINE_RANGE).contains(&lines) {
            out.push(DW_LNS_advance_line.0);
            sleb128(out, std::mem::take(&mut lines));
        }
        let special = |bytes: u32| lines - LINE_BASE + LINE_RANGE * i64::from(bytes) + OPCODE_BASE;
        if special(bytes) > u8::MAX.into() {
            self.advance_address(std::mem::take(&mut bytes));
        }
        self.out.bytes.push(special(bytes) as u8);
        self.row = row;
        self.line = if row.line == 0 { self.line } else { row.line };
    }

    pub fn end(mut self, points: &mut Points, position: u32) {
        let bytes = self.move_to(points, position);
        self.advance_address(bytes);
        self.out.bytes.extend([0, 1, DW_LNE_end_sequence.0]);
    }
}

/// The files of one unit, numbered from zero in DWARF 5 and from one before it. Nodes that spell
/// one path differently share a number.
#[derive(Default)]
pub(crate) struct Files {
    /// The unit's own.
    directory: Vec<u8>,
    order: Vec<Path>,
    by_node: FxHashMap<NodeId, u32>,
    by_path: FxHashMap<Vec<u8>, u32>,
}

struct Path {
    directory: Vec<u8>,
    name: Vec<u8>,
}

/// A string as far as a table can hold it. Null is an empty one.
fn terminated(context: Context, id: NodeId) -> Result<Vec<u8>> {
    let Some(id) = id.some() else { return Ok(Vec::new()) };
    Ok(context.metadata.string(id)?.iter().copied().take_while(|&byte| byte != 0).collect())
}

impl Files {
    pub fn new(context: Context, own: NodeId, directory: NodeId) -> Result<Self> {
        let mut files = Self { directory: terminated(context, directory)?, ..Self::default() };
        files.number(context, own).map(|_| files)
    }

    #[inline]
    pub fn number(&mut self, context: Context, file: NodeId) -> Result<u32> {
        self.by_node.get(&file).copied().map_or_else(|| self.add(context, file), Ok)
    }

    fn add(&mut self, context: Context, id: NodeId) -> Result<u32> {
        let node = context.node_of_kind(id, NodeKind::File, "a file is not a DIFile")?;
        let mut name = terminated(context, node.get(file::NAME))?;
        let mut directory = terminated(context, node.get(file::DIRECTORY))?;
        if name.starts_with(b"/") {
            let last = name.iter().rposition(|&byte| byte == b'/').unwrap_or(0);
            (directory, name) = (name[..last.max(1)].to_vec(), name[last + 1..].to_vec());
        } else if directory.is_empty() {
            directory.clone_from(&self.directory);
        }
        let whole = [&directory[..], &name].join(&b'/');
        let number = *self.by_path.entry(whole).or_insert_with(|| {
            self.order.push(Path { directory, name });
            self.order.len() as u32 - u32::from(context.is_version_5)
        });
        self.by_node.insert(id, number);
        Ok(number)
    }

    pub fn write_unit(
        &mut self,
        context: Context,
        functions: &Functions,
        out: &mut Table,
    ) -> Result {
        for (worker, function) in functions {
            for &(_, file) in function.files.of(&worker.files) {
                self.number(context, file)?;
            }
        }
        if self.order.len() >= 1 << (7 * FILE_NUMBER_SIZE) {
            return Err("a unit has two million files");
        }
        let start = begin_unit(out);
        self.header(context, out);
        for (worker, function) in functions {
            let shift = out.end().bytes.wrapping_sub(function.lines[0].bytes);
            out.append(&worker.lines, function.lines);
            for &(offset, file) in function.files.of(&worker.files) {
                let number = self.number(context, file)?;
                let padded =
                    [number as u8 | 0x80, (number >> 7) as u8 | 0x80, (number >> 14) as u8];
                out.bytes[offset.wrapping_add(shift) as usize..][..FILE_NUMBER_SIZE]
                    .copy_from_slice(&padded);
            }
        }
        end_unit(out, start);
        Ok(())
    }

    /// The first directory is the unit's, which only DWARF 5 lists.
    fn header(&self, context: Context, out: &mut Table) {
        let (mut directories, mut files) = (vec![&self.directory], Vec::new());
        let mut numbers = FxHashMap::from_iter([(&self.directory, 0)]);
        for Path { directory, name } in &self.order {
            let number = *numbers.entry(directory).or_insert_with(|| {
                directories.push(directory);
                directories.len() as u64 - 1
            });
            files.extend(if name.is_empty() { &b"<unknown>"[..] } else { name });
            files.push(0);
            uleb128(&mut files, number);
            files.extend(if context.is_version_5 { &[][..] } else { &[0, 0] });
        }

        if context.is_version_5 {
            out.bytes.extend([5, 0, context.address_size(), 0]);
        } else {
            out.bytes.extend([4, 0]);
        }
        let start = begin_unit(out);
        let bytes = &mut out.bytes;
        bytes.extend([1, 1, 1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8]);
        bytes.extend(OPERAND_COUNTS);
        let path = [DW_LNCT_path.0 as u8, DW_FORM_string.0 as u8];
        if context.is_version_5 {
            bytes.extend([1, path[0], path[1]]);
            uleb128(bytes, directories.len() as u64);
        }
        for directory in &directories[usize::from(!context.is_version_5)..] {
            bytes.extend(directory.iter().chain(&[0]));
        }
        if context.is_version_5 {
            bytes.extend([
                2,
                path[0],
                path[1],
                DW_LNCT_directory_index.0 as u8,
                DW_FORM_udata.0 as u8,
            ]);
            uleb128(bytes, self.order.len() as u64);
            bytes.extend(files);
        } else {
            bytes.extend([0].iter().chain(&files).chain(&[0]));
        }
        end_unit(out, start);
    }
}
