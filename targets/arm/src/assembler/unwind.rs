//! The directives from `.fnstart` to `.fnend`, which describe a function for the exception index.

use lanewright_asm::{Assembler, Cursor, Fault, Result, SymbolId};
use lanewright_mc::{FixupKind, elf};
use lanewright_support::Align;

use super::lists;
use super::operands::core;
use crate::unwind::{CANNOT_UNWIND, Opcodes, add, pack, pop};

const FROM_REGISTER: u8 = 0x90;

pub(super) struct Function {
    start: SymbolId,
    /// What undoes each step of the prologue, in the prologue's order.
    steps: Vec<Opcodes>,
    /// How far down the stack pointer is now, and was after the last step.
    depth: i32,
    stepped: i32,
    /// The frame pointer, and how far down it points.
    frame: Option<(u32, i32)>,
    cannot_unwind: bool,
    personality: Option<SymbolId>,
    table: Option<SymbolId>,
}

impl Function {
    fn step(&mut self, bytes: i32, opcodes: Opcodes) {
        let mut padding = Opcodes::new();
        add(&mut padding, self.depth - self.stepped);
        self.steps.extend([padding, opcodes]);
        self.depth = self.depth.saturating_add(bytes);
        self.stepped = self.depth;
    }

    fn words(&self) -> Vec<u8> {
        let mut opcodes = Opcodes::new();
        opcodes.extend(self.frame.map(|(register, _)| FROM_REGISTER | register as u8));
        add(&mut opcodes, self.frame.map_or(self.depth, |(_, depth)| depth) - self.stepped);
        opcodes.extend(self.steps.iter().rev().flatten().copied());
        let mut words = Vec::new();
        pack(opcodes, self.personality.is_none(), &mut words);
        words
    }

    /// Starts the function's entry in the table, and goes on there.
    fn open_table(&mut self, a: &mut Assembler) {
        a.push_companion(".ARM.extab");
        a.align(Align::covering(4));
        self.table = Some(a.here());
        if let Some(routine) = self.personality {
            a.fixup(FixupKind(elf::R_ARM_PREL31), 0, routine.into());
            a.data(&[0; 4]);
        }
        let words = self.words();
        // What follows takes the place of the word that says that there are no handlers.
        a.data(
            &words
                [..words.len() - if self.personality.is_none() && words.len() > 4 { 4 } else { 0 }],
        );
    }

    fn note(&mut self, a: &mut Assembler, name: &str, cursor: &mut Cursor) -> Option<()> {
        let offset = |a: &mut Assembler, cursor: &mut Cursor| {
            a.immediate(cursor)
                .filter(|bytes| bytes % 4 == 0 && bytes.unsigned_abs() < 1 << 30)
                .map(|bytes| bytes as i32)
        };
        let mut opcodes = Opcodes::new();
        match name {
            ".cantunwind" => self.cannot_unwind = true,
            ".personality" => self.personality = Some(a.symbol(cursor).ok()?),
            ".personalityindex" => _ = a.immediate(cursor)?,
            ".handlerdata" => self.open_table(a),
            ".pad" => self.depth = self.depth.checked_add(offset(a, cursor)?)?,
            ".setfp" | ".movsp" => {
                let register = core(cursor)?;
                let base = if name == ".setfp" { cursor.need(",").and(core(cursor))? } else { 13 };
                let depth = if base == 13 { self.depth } else { self.frame?.1 };
                self.frame =
                    Some((register, depth - if cursor.eat(",") { offset(a, cursor)? } else { 0 }));
            }
            ".save" => {
                let line = lists::spell_out(cursor.take_rest());
                let list = lists::cores(&mut Cursor(line.strip_prefix('{')?.strip_suffix('}')?))?;
                pop(&mut opcodes, list);
                self.step(4 * list.count_ones() as i32, opcodes);
            }
            _ => {
                let run = lists::run(a, &mut Cursor(&lists::spell_out(cursor.take_rest())));
                let run = run.filter(|run| run.letter == 'd' && run.step == 1)?;
                let (first, end) = (run.first as u8, (run.first + run.count) as u8);
                for (code, low, high) in [(0xc9, first, end.min(16)), (0xc8, first.max(16), end)] {
                    match low {
                        _ if low >= high => {}
                        8 => opcodes.push(0xd0 + high - 9),
                        _ => opcodes.extend([code, (low % 16) << 4 | (high - low - 1)]),
                    }
                }
                self.step(8 * run.count as i32, opcodes);
            }
        }
        Some(())
    }
}

pub(super) fn directive(
    open: &mut Option<Function>,
    a: &mut Assembler,
    name: &str,
    cursor: &mut Cursor,
) -> Result<bool> {
    const NOTES: [&str; 9] = [
        ".cantunwind",
        ".personality",
        ".personalityindex",
        ".handlerdata",
        ".pad",
        ".setfp",
        ".movsp",
        ".save",
        ".vsave",
    ];
    match (name, open.as_mut()) {
        (".fnstart", None) => {
            let (steps, frame, personality, table) = Default::default();
            *open = Some(Function {
                start: a.here(),
                steps,
                depth: 0,
                stepped: 0,
                frame,
                cannot_unwind: false,
                personality,
                table,
            });
        }
        (".fnstart", Some(_)) => return Err(Fault::new("the last function has no .fnend")),
        _ if name != ".fnend" && !NOTES.contains(&name) => return Ok(false),
        (_, None) => return Err(Fault::new("there is no .fnstart before this")),
        (".fnend", Some(function)) => {
            if function.personality.is_some() && function.table.is_none() {
                function.open_table(a);
            }
            function.table.map_or(Ok(()), |_| a.pop_section())?;
            let words = if function.cannot_unwind {
                CANNOT_UNWIND.to_le_bytes().into()
            } else {
                function.words()
            };
            a.index_entry(function.start, words, function.table);
            *open = None;
        }
        (_, Some(function)) => function
            .note(a, name, cursor)
            .ok_or_else(|| cursor.fault(format!("invalid operands for '{name}'")))?,
    }
    Ok(true)
}
