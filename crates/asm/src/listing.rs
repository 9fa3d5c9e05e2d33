//! The statements with the bytes of each instruction, in the layout of `llvm-mc -show-encoding`.

use std::fmt::Write;

use crate::sections::Place;
use crate::{Assembler, source};

/// Where the comments start.
const COLUMN: usize = 40;

pub(crate) struct Line {
    text: String,
    pub code: Option<[Place; 2]>,
}

impl Assembler<'_> {
    /// Lists a statement, with what has been appended since `start`.
    pub(crate) fn list(&mut self, text: impl FnOnce() -> String, start: Option<Place>) {
        if self.options.listing {
            self.lines.push(Line { text: text(), code: start.map(|start| [start, self.place()]) });
        }
    }

    pub(crate) fn listing(&self) -> Vec<u8> {
        let (mut out, comment) = (String::new(), self.syntax.comment);
        let by_offset = |section: &lanewright_mc::assembled::Section| {
            let mut fixups =
                if self.lines.is_empty() { Vec::new() } else { section.fixups.clone() };
            fixups.sort_by_key(|fixup| fixup.offset);
            fixups
        };
        let fixups: Vec<_> = self.output.sections.iter().map(by_offset).collect();
        for Line { text, code } in &self.lines {
            let Some(places) = *code else {
                out.extend([text, "\n"]);
                continue;
            };
            let text = match text.split_once([' ', '\t']) {
                Some((mnemonic, operands)) => format!("\t{mnemonic}\t{}", operands.trim_ascii()),
                None => format!("\t{text}"),
            };
            let width =
                text.chars().fold(0, |at, next| if next == '\t' { at / 8 * 8 + 8 } else { at + 1 });
            let [start, end] = places.map(|place| self.offset_of(place) as usize);
            let section = places[0].section.index();
            let bytes = &self.output.sections[section].bytes[start..end];
            let mut bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
            let own = &fixups[section]
                [fixups[section].partition_point(|each| (each.offset as usize) < start)..];
            let mut notes = String::new();
            for (fixup, letter) in
                own.iter().take_while(|each| (each.offset as usize) < end).zip('A'..='Z')
            {
                let offset = fixup.offset as usize - start;
                // Where instructions are words, a field is only some bits of each byte.
                if self.syntax.word < 4 {
                    let is_whole = |size: &u8| {
                        [false, true]
                            .map(|relative| self.target.data_fixup(*size, relative))
                            .contains(&Some(fixup.kind))
                    };
                    let size = [1, 2, 8].into_iter().find(is_whole).unwrap_or(4);
                    bytes[offset..]
                        .iter_mut()
                        .take(size.into())
                        .for_each(|byte| *byte = letter.into());
                }
                let name = &self.symbols.all[crate::SymbolId(fixup.symbol)].name;
                let addend =
                    if fixup.addend == 0 { String::new() } else { format!("{:+}", fixup.addend) };
                let _ = writeln!(
                    notes,
                    "{:COLUMN$}{comment}   fixup {letter} - offset: {offset}, value: {name}{addend}, relocation type: {}",
                    "", fixup.kind.0,
                );
            }
            let gap = COLUMN.saturating_sub(width).max(1);
            let _ =
                write!(out, "{text}{:gap$}{comment} encoding: [{}]\n{notes}", "", bytes.join(","));
        }
        source::bytes(&out)
    }
}
