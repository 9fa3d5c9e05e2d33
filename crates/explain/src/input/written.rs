//! A function of LLVM IR text as its author wrote it, cut so that no row has two instructions.

use lanewright_ir::View;

use super::IrRows;
use crate::column::{Row, RowKind};

pub(super) fn rows(ir: View, text: &[u8]) -> (Vec<Row>, IrRows) {
    let extent = ir.global().body().expect("the function has a body");
    let lines = |start: usize, end: usize| {
        let all = String::from_utf8_lossy(&text[start..end]);
        let lines = all.lines().map(str::trim);
        let shown = lines.filter(|line| !line.is_empty() && !line.starts_with("#dbg_"));
        shown.map(String::from).collect::<Vec<_>>()
    };
    let is_label = |line: &str| line.split(';').next().is_some_and(|it| it.trim().ends_with(':'));
    let kind_of = |line: &str| if is_label(line) { RowKind::Label } else { RowKind::Other };

    let header = lines(ir.global().offset, extent.offset + 1).join(" ");
    let (mut rows, mut places) = (vec![Row::new(RowKind::Label, header)], IrRows::default());
    let starts = ir.body.offsets.values().iter().map(|&it| extent.offset + it as usize);
    let bounds: Vec<_> = starts.chain([extent.offset + extent.size]).collect();
    for line in lines(extent.offset + 1, bounds[0]) {
        rows.push(Row::new(kind_of(&line), line));
    }
    for block in ir.body.blocks.values() {
        let since = places.insts.values().last().map_or(0, |&row| row as usize);
        let label = (since..rows.len()).rfind(|&row| rows[row].kind == RowKind::Label);
        places.labels.push(label.map(|row| row as u32));
        for inst in block.insts.range() {
            places.insts.push(rows.len() as u32);
            for (number, line) in lines(bounds[inst], bounds[inst + 1]).into_iter().enumerate() {
                let kind = if number == 0 { RowKind::Instruction } else { kind_of(&line) };
                rows.push(Row::new(kind, line));
            }
        }
    }
    (rows, places)
}
