//! The last column: the text that the emitter wrote, line by line, with each instruction's bytes.

use lanewright_mir::BlockId;

use crate::column::{Row, RowKind};
use crate::snapshot::Snapshot;

/// What debug information puts into the text after its positions were taken.
const MARK: &str = ".Lmark";
const BLOCK: &str = ".LBB";
const BYTES: &str = " encoding: [";

/// A function's text or bytes, with where each instruction starts and where the last one ends.
pub struct Code<'a>(pub &'a [u8], pub Vec<u32>);

pub enum Encoding<'a> {
    /// What the encoder made, and the offsets of the fields that are filled in later.
    Encoded(Code<'a>, Vec<u32>),
    /// What the assembler lists for the text, which is how inline assembly gets its bytes.
    Listed(String),
    Unknown,
}

impl Encoding<'_> {
    pub fn size(&self) -> Option<usize> {
        match self {
            Self::Encoded(Code(bytes, _), _) => Some(bytes.len()),
            Self::Listed(listing) => Some(listed(listing).map(|(_, bytes)| bytes.len()).sum()),
            Self::Unknown => None,
        }
    }
}

/// Each instruction of a listing, without its spaces, with its bytes.
fn listed(listing: &str) -> impl Iterator<Item = (String, Vec<&str>)> {
    listing.lines().filter_map(|line| {
        let (before, bytes) = line.strip_suffix(']')?.rsplit_once(BYTES)?;
        let (statement, _comment_sign) = before.rsplit_once(' ')?;
        let bytes = bytes.split(',').map(|byte| byte.strip_prefix("0x").unwrap_or("00"));
        Some((statement.split_whitespace().collect(), bytes.collect()))
    })
}

pub(crate) fn rows(last: &Snapshot, Code(text, starts): Code, encoding: &Encoding) -> Vec<Row> {
    let (mut rows, mut offset, mut encoded) = (Vec::new(), 0, None);
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        let (start, shown) = (offset, String::from_utf8_lossy(line));
        let mut row = Row::new(RowKind::Other, shown.trim_end_matches('\n'));
        offset += if row.text.starts_with(MARK) { 0 } else { line.len() as u32 };
        let position = starts.partition_point(|&it| it <= start).checked_sub(1);
        if row.text.ends_with(':') {
            let number = row.text.strip_prefix(BLOCK).and_then(|it| it.rsplit_once('_'));
            if let Some(Ok(number)) = number.map(|it| it.1.trim_end_matches(':').parse()) {
                row.kind = RowKind::Label;
                row.from.extend(last.row_of_block(BlockId(number)));
            }
        } else if let Some(position) = position.filter(|&it| it < last.insts.len()) {
            row.from.extend(last.row_of(last.insts[position]));
            if !row.text.trim_start().starts_with(['.', '#']) {
                row.kind = RowKind::Instruction;
            }
            let is_first = row.kind == RowKind::Instruction && encoded != Some(position);
            if let (Encoding::Encoded(code, fixups), true) = (encoding, is_first) {
                encoded = Some(position);
                add_bytes(&mut row, code, fixups, position);
            }
        }
        rows.push(row);
    }
    if let Encoding::Listed(listing) = encoding {
        add_listed_bytes(&mut rows, listing);
    }
    rows
}

fn add_bytes(row: &mut Row, Code(bytes, starts): &Code, fixups: &[u32], position: usize) {
    let (start, end) = (starts[position], starts[position + 1]);
    let digits = bytes[start as usize..end as usize].iter().map(|byte| format!("{byte:02x}"));
    row.margin = digits.collect::<Vec<_>>().join(" ");
    row.notes.push(format!("At offset {start:#x}: {}", row.margin));
    if fixups.get(fixups.partition_point(|&it| it < start)).is_some_and(|&it| it < end) {
        row.notes.push("An address in these bytes is filled in later.".into());
    }
}

/// A line may hold several statements or none, and a macro may make ones that no line shows.
fn add_listed_bytes(rows: &mut [Row], listing: &str) {
    let lines: Vec<String> = rows.iter().map(|it| it.text.split_whitespace().collect()).collect();
    let (mut row, mut column) = (0, 0);
    for (statement, bytes) in listed(listing) {
        let found = (row..rows.len()).find_map(|at| {
            let skipped = if at == row { column } else { 0 };
            Some((at, skipped + lines[at][skipped..].find(&statement)? + statement.len()))
        });
        if let Some(found) = found {
            (row, column) = found;
            let margin = &mut rows[row].margin;
            *margin = format!("{margin} {}", bytes.join(" ")).trim_start().into();
        }
    }
}
