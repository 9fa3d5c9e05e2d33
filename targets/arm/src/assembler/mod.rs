//! The assembler's dialect: A32 in unified syntax.
//!
//! A row stands for its instruction under any condition, with any more exact type of data, and with
//! the destination left out where that is also the first source.

mod lists;
mod operands;
mod relocations;
mod unwind;

use std::sync::LazyLock;

use lanewright_asm::{
    Assembler, Cursor, Dialect, FarBranch, Fault, Result, Syntax, Table, Target, pad_with_words,
};
use lanewright_isel::inline::Inline;
use lanewright_mc::{FixupKind, elf};
use lanewright_support::Align;

use self::operands::Seen;
use crate::inline::CONDITIONS;
use crate::print::{SYNTAX, SYNTAX_BYTES};
use crate::{Arm, MACHINE, feature};

static GNU: Syntax = Syntax {
    comment: "@",
    word: 4,
    aligns_bytes: false,
    modifiers: relocations::MODIFIERS,
    modifiers_in_parentheses: true,
};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let aliases = include_str!(concat!(env!("OUT_DIR"), "/aliases.txt"));
    Table::of_rows(&MACHINE, aliases, SYNTAX.iter().map(|syntax| syntax.of(SYNTAX_BYTES)))
});

const NOP: u32 = 0xe320_f000;
const ALWAYS: u32 = 14;

#[derive(Default)]
struct Reader {
    /// Taken off the mnemonic.
    condition: Option<u32>,
    seen: Seen,
    function: Option<unwind::Function>,
}

impl Target for Arm {
    fn dialect(&self) -> Box<dyn Dialect> {
        Box::new(Reader::default())
    }
}

fn condition_number(position: usize) -> u32 {
    position.checked_sub(15).map_or(position, |other| 2 + other) as u32
}

impl Reader {
    /// The word under the condition, if it can have one.
    fn conditional(&self, word: u32) -> Option<u32> {
        self.condition.map_or(Some(word), |condition| {
            (word >> 28 == ALWAYS).then_some(word << 4 >> 4 | condition << 28)
        })
    }

    /// `types` is what follows the mnemonic's first dot, with that dot.
    fn unconditional(
        &mut self,
        a: &mut Assembler,
        name: &str,
        types: &str,
        operands: &str,
    ) -> Option<()> {
        if self.with_list(a, name, types, Cursor(operands)).is_some() {
            return Some(());
        }
        let size = types.trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let mut spellings = vec![types.to_owned()];
        if !types.is_empty() && !size.contains('.') {
            spellings.extend(
                matches!(types.as_bytes(), [_, b's' | b'u', ..]).then(|| format!(".i{size}")),
            );
            spellings.extend([format!(".{size}"), String::new()]);
        }
        let first = Some(Cursor(operands).until(b','))
            .filter(|_| operands.contains(',') && !name.contains("mov"));
        let lists = [operands.to_owned()]
            .into_iter()
            .chain(first.map(|first| format!("{first},{operands}")));
        let mut lines = lists
            .flat_map(|list| spellings.iter().map(move |types| format!("{name}{types} {list}")));
        lines.find_map(|line| TABLE.assemble(self, a, &line).ok())
    }
}

impl Dialect for Reader {
    fn syntax(&self) -> &'static Syntax {
        &GNU
    }

    fn instruction(&mut self, a: &mut Assembler, line: &str) -> Result {
        self.condition = None;
        let line = &lists::spell_out(line);
        let Err(fault) = TABLE.assemble(self, a, line) else { return Ok(()) };
        let mut cursor = Cursor(line);
        let name = cursor.word().to_ascii_lowercase();
        let types =
            cursor.take(cursor.0.find([' ', '\t']).unwrap_or(cursor.0.len())).to_ascii_lowercase();
        // Only Thumb needs to be told of the conditions to come.
        let is_if_then = name.len() < 6
            && name
                .strip_prefix("it")
                .is_some_and(|rest| rest.chars().all(|letter| "te".contains(letter)));
        if is_if_then || self.unconditional(a, &name, &types, cursor.0).is_some() {
            return Ok(());
        }
        let Some((stem, ending)) = name.split_at_checked(name.len().saturating_sub(2)) else {
            return Err(fault);
        };
        self.condition = CONDITIONS.iter().position(|each| *each == ending).map(condition_number);
        self.condition.and_then(|_| self.unconditional(a, stem, &types, cursor.0)).ok_or(fault)
    }

    fn directive(&mut self, a: &mut Assembler, name: &str, cursor: &mut Cursor) -> Result<bool> {
        match name {
            ".code" if cursor.eat("32") => {}
            ".thumb" | ".thumb_func" | ".code" | ".inst.n" | ".inst.w" => {
                return Err(Fault::new("Thumb code is not supported"));
            }
            ".arm" | ".syntax" | ".arch" | ".cpu" | ".object_arch" | ".eabi_attribute" => {
                _ = cursor.take_rest()
            }
            ".fpu" | ".arch_extension" => {
                let unit = cursor.take_rest();
                let known = [
                    ("neon", feature::NEON.with(feature::D32)),
                    ("vfpv4", feature::VFP4),
                    ("idiv", feature::HWDIV_ARM),
                ];
                known
                    .into_iter()
                    .filter(|(name, _)| unit.contains(name))
                    .for_each(|(_, features)| a.add_features(features));
            }
            ".align" if cursor.is_done() => a.align(Align::covering(4)),
            ".inst" => a.instruction_words(cursor)?,
            _ => return unwind::directive(&mut self.function, a, name, cursor),
        }
        Ok(true)
    }

    fn finish(&mut self, _: &mut Assembler) -> Result {
        self.function.as_ref().map_or(Ok(()), |_| Err(Fault::new("a .fnstart has no .fnend")))
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u16> {
        Some(MACHINE.registers.register(Arm.named(&cursor.word().to_ascii_lowercase())?).dwarf)
    }

    fn pad(&self, _: &Assembler, size: usize, out: &mut Vec<u8>) {
        pad_with_words(NOP, size, out);
    }

    fn far_branch(&self, _: u8) -> FarBranch {
        FarBranch {
            form: 0,
            distance: 8,
            offset: 0,
            kind: FixupKind(elf::R_ARM_JUMP24),
            addend: -8,
        }
    }

    fn modified_data(&self, size: u8, modifier: &str, is_relative: bool) -> Option<FixupKind> {
        relocations::in_data(modifier).filter(|_| size == 4 && !is_relative)
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        matches!(kind.0, elf::R_ARM_CALL | elf::R_ARM_JUMP24) || relocations::is_local(kind)
    }

    fn fill(&self, kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
        relocations::fill(kind, value, field)
    }

    fn relative_twin(&self, kind: FixupKind) -> Option<FixupKind> {
        matches!(kind.0, elf::R_ARM_MOVW_ABS_NC | elf::R_ARM_MOVT_ABS)
            .then_some(FixupKind(kind.0 + 2))
    }

    fn can_relocate(&self, kind: FixupKind, addend: i64) -> bool {
        // The addend stands in the field itself.
        match kind.0 {
            elf::R_ARM_MOVW_ABS_NC..=elf::R_ARM_MOVT_PREL => i16::try_from(addend).is_ok(),
            elf::R_ARM_CALL | elf::R_ARM_JUMP24 => (-1 << 25..1 << 25).contains(&addend),
            _ => !relocations::is_local(kind),
        }
    }

    fn is_thread_local(&self, kind: FixupKind) -> bool {
        (elf::R_ARM_TLS_GD32..=elf::R_ARM_TLS_LE32).contains(&kind.0)
    }
}
