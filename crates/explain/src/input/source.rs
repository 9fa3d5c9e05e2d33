//! The source lines that a function's debug locations name, read from their files if those exist.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use lanewright_ir::View;
use lanewright_ir::debug::{
    Metadata, NodeId, NodeKind, SourceLocation, block, block_file, file, subprogram,
};
use rustc_hash::FxHashMap;

use super::IrRows;
use crate::column::{Column, Language, Row, RowKind};

/// A gap of up to so many lines between two that made code is shown too.
const SHOWN_GAP: u32 = 4;
/// Malformed metadata may have a cycle.
const MOST_INLINED: usize = 64;
const LARGEST_FILE: u64 = 64 << 20;

/// The files in the order in which the function first names them.
struct Files<'a> {
    metadata: &'a dyn Metadata,
    paths: Vec<PathBuf>,
    of_scope: FxHashMap<NodeId, Option<usize>>,
}

/// A position among the files, and a line's number.
type Line = (usize, u32);

impl Files<'_> {
    fn path(&self, scope: NodeId) -> Option<PathBuf> {
        let scope = self.metadata.node(scope.some()?).ok()?;
        let field = match scope.kind {
            NodeKind::Subprogram => subprogram::FILE,
            NodeKind::LexicalBlock => block::FILE,
            NodeKind::LexicalBlockFile => block_file::FILE,
            _ => return None,
        };
        let node = self.metadata.node(scope.get(field).some()?).ok()?;
        let string = |field| {
            let bytes = self.metadata.string(node.get(field).some()?).ok()?;
            Some(PathBuf::from(&*String::from_utf8_lossy(&bytes)))
        };
        Some(string(file::DIRECTORY).unwrap_or_default().join(string(file::NAME)?))
    }

    fn line(&mut self, scope: NodeId, number: u32) -> Option<Line> {
        if !self.of_scope.contains_key(&scope) {
            let file = self.path(scope).map(|path| {
                self.paths.iter().position(|known| *known == path).unwrap_or_else(|| {
                    self.paths.push(path);
                    self.paths.len() - 1
                })
            });
            self.of_scope.insert(scope, file);
        }
        Some((self.of_scope[&scope]?, number)).filter(|_| number != 0)
    }

    /// The line of `location`, and those of the calls that it was inlined through.
    fn lines(&mut self, location: SourceLocation) -> Vec<Line> {
        let metadata = self.metadata;
        let chain = std::iter::successors(Some(location), |inner| {
            SourceLocation::of(&metadata.node(inner.inlined_at.some()?).ok()?).ok()
        });
        chain.take(MOST_INLINED).filter_map(|it| self.line(it.scope, it.line)).collect()
    }
}

/// Also links `ir_rows` to their lines. `None` if the function names no line.
pub(super) fn column(
    ir: View,
    metadata: &dyn Metadata,
    ir_rows: &mut [Row],
    places: &IrRows,
) -> Option<Column> {
    let debug = &ir.body.debug;
    let own = metadata.node(debug.subprogram.some().filter(|_| debug.damage.is_none())?).ok()?;
    let mut files = Files { metadata, paths: Vec::new(), of_scope: FxHashMap::default() };
    let header = files.line(debug.subprogram, own.number(subprogram::LINE) as u32);
    let mut links: Vec<(u32, Line)> = header.map(|line| (0, line)).into_iter().collect();
    for (id, inst) in ir.body.insts.iter() {
        let location = inst.location.checked_sub(1).and_then(|it| debug.locations.get(it as usize));
        let lines = location.map(|&it| files.lines(it)).unwrap_or_default();
        links.extend(lines.into_iter().map(|line| (places.insts[id], line)));
    }

    let named: BTreeSet<Line> = links.iter().map(|link| link.1).collect();
    let (mut rows, mut rows_of) = (Vec::new(), BTreeMap::new());
    for (file, path) in files.paths.iter().enumerate() {
        let contents = read(path);
        let lines: Vec<_> = contents.as_deref().unwrap_or_default().lines().collect();
        let row = |kind, number: u32| {
            let text = lines.get(number as usize - 1).copied().unwrap_or("(not found)");
            Row { margin: number.to_string(), ..Row::new(kind, text) }
        };
        let mut last = None;
        for &(_, number) in named.range((file, 0)..=(file, u32::MAX)) {
            match last.replace(number) {
                None => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let notes = vec![path.display().to_string()];
                    rows.push(Row { notes, ..Row::new(RowKind::Label, name) });
                }
                Some(last) if number - last <= SHOWN_GAP + 1 && contents.is_some() => {
                    rows.extend((last + 1..number).map(|between| row(RowKind::Other, between)));
                }
                Some(_) => rows.extend(contents.as_ref().map(|_| Row::new(RowKind::Other, "⋯"))),
            }
            rows_of.insert((file, number), rows.len() as u32);
            rows.push(row(RowKind::Instruction, number));
        }
    }
    links.iter().for_each(|(row, line)| ir_rows[*row as usize].comes_from(rows_of[line]));
    (!rows.is_empty()).then(|| Column::new("source", Language::Source, rows))
}

/// Only a plain file: the input chooses the path, and a device or a pipe may never end.
fn read(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE)?;
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}
