//! The assembler's dialect. Lists of registers are first spelled out as the rows have them.

mod operands;
mod relocations;
mod system;

use std::borrow::Cow;
use std::sync::LazyLock;

use lanewright_asm::{
    Assembler, Cursor, Dialect, FarBranch, Result, Syntax, Table, Target, pad_with_words,
};
use lanewright_isel::inline::Inline;
use lanewright_mc::{FixupKind, elf};

use self::operands::Seen;
use crate::print::{SYNTAX, SYNTAX_BYTES};
use crate::{AArch64, MACHINE};

static GNU: Syntax = Syntax {
    comment: "//",
    word: 4,
    aligns_bytes: false,
    modifiers: &["plt", "gotpcrel"],
    modifiers_in_parentheses: false,
};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let aliases = include_str!(concat!(env!("OUT_DIR"), "/aliases.txt"));
    Table::of_rows(&MACHINE, aliases, SYNTAX.iter().map(|syntax| syntax.of(SYNTAX_BYTES)))
});

const NOP: u32 = 0xd503_201f;
const STEPS_BASE: u32 = 1 << 23;

#[derive(Default)]
struct Reader {
    seen: Seen,
    /// What a load or a store of structures adds to its word, if it steps its base.
    step: u32,
}

impl Target for AArch64 {
    fn dialect(&self) -> Box<dyn Dialect> {
        Box::new(Reader::default())
    }
}

/// `{v0.4s-v2.4s}` with each of its registers, and a lone scalable one with braces.
fn with_whole_list(line: &str) -> Option<String> {
    let mut cursor = Cursor(line);
    let mnemonic = cursor.word();
    let Some((before, rest)) = line.split_once('{') else {
        let (first, accesses) =
            (cursor.until(b','), mnemonic.starts_with("ld") || mnemonic.starts_with("st"));
        return (accesses && first.starts_with('z') && first.contains('.'))
            .then(|| format!("{mnemonic} {{{first}}}{}", cursor.0));
    };
    let (list, after) = rest.split_once('}')?;
    let ((first, last), letter) = (list.split_once('-')?, list.trim_ascii().get(..1)?);
    let (mut first, mut last) = (Cursor(first), Cursor(last));
    let (start, end) = (first.numbered(letter, 32)?, last.numbered(letter, 32)?);
    let arrangement = Some(first.take_rest()).filter(|own| *own == last.take_rest())?;
    let members = (0..=(end + 32 - start) % 32)
        .map(|step| format!("{letter}{}{arrangement}", (start + step) % 32));
    Some(format!("{before}{{{}}}{after}", members.collect::<Vec<_>>().join(", ")))
}

/// Splits an access to structures from what it adds to its base, which is given as bits.
fn without_step<'l>(a: &mut Assembler, line: &'l str) -> Option<(&'l str, u32)> {
    let (access, step) =
        line.rsplit_once(',').filter(|(access, _)| access.trim_ascii_end().ends_with(']'))?;
    let (mnemonic, rest) = access.split_once('{')?;
    let ((list, address), mut step) = (rest.split_once('}')?, Cursor(step));
    let register = step.numbered("x", 31).or_else(|| {
        let arrangement = list.rsplit_once('.')?.1.trim_ascii().to_ascii_lowercase();
        let (lanes, letter) = arrangement.split_at_checked(arrangement.len().checked_sub(1)?)?;
        let lanes: u8 =
            if mnemonic.trim_ascii().ends_with('r') { 1 } else { lanes.parse().unwrap_or(1) };
        let bytes = (list.split(',').count() as i64 * i64::from(lanes)) << "bhsd".find(letter)?;
        (a.immediate(&mut step)? == bytes).then_some(31)
    })?;
    (step.is_done() && address.contains(',') && !list.contains('z'))
        .then_some((access, STEPS_BASE | register << 16))
}

/// `mov` of a number, as the instruction that gives it.
fn moved_number(a: &mut Assembler, line: &str) -> Option<String> {
    let mut cursor = Cursor(line);
    let (_, register) = (cursor.one_of(&["mov"])?, cursor.word());
    let bits = 32 << "wx".find(&register.get(..1)?.to_ascii_lowercase())?;
    let number = cursor.need(",").and_then(|()| a.immediate(&mut cursor))?;
    (cursor.is_done() && (bits == 64 || matches!(number >> 32, 0 | -1))).then_some(())?;
    let all = u64::MAX >> (64 - bits);
    let piece = |(mnemonic, value): (&str, u64)| {
        let at = (0..bits).step_by(16).find(|at| value & !(0xffff << at) == 0)?;
        Some(format!("{mnemonic} {register}, {}, lsl {at}", value >> at))
    };
    let single =
        [("movz", number as u64 & all), ("movn", !number as u64 & all)].into_iter().find_map(piece);
    Some(single.unwrap_or_else(|| format!("orr {register}, {}zr, {number}", &register[..1])))
}

impl Dialect for Reader {
    fn syntax(&self) -> &'static Syntax {
        &GNU
    }

    fn instruction(&mut self, a: &mut Assembler, line: &str) -> Result {
        let line = with_whole_list(line).map_or(line.into(), Cow::from);
        let access;
        (access, self.step) = without_step(a, &line).unwrap_or((&line, 0));
        TABLE.assemble(self, a, access).or_else(|fault| {
            let line = moved_number(a, access).or_else(|| system::with_numbered_register(access));
            let line = line.ok_or_else(|| fault.clone())?;
            TABLE.assemble(self, a, &line).map_err(|_| fault)
        })
    }

    fn directive(&mut self, a: &mut Assembler, name: &str, cursor: &mut Cursor) -> Result<bool> {
        match name {
            ".arch" | ".arch_extension" | ".cpu" | ".aeabi_subsection" | ".aeabi_attribute" => {
                _ = cursor.take_rest()
            }
            ".inst" => a.instruction_words(cursor)?,
            ".tlsdesccall" => {
                let symbol = a.expression(cursor)?;
                a.fixup(FixupKind(elf::R_AARCH64_TLSDESC_CALL), 0, symbol);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u16> {
        if cursor.one_of(&["vg"]).is_some() {
            return Some(46);
        }
        let name = cursor.word().to_ascii_lowercase();
        let number = MACHINE
            .registers
            .register(AArch64.named(if name == "wsp" { "sp" } else { &name })?)
            .dwarf;
        Some(number + if name.starts_with('z') { 32 } else { 0 })
    }

    fn pad(&self, _: &Assembler, size: usize, out: &mut Vec<u8>) {
        pad_with_words(NOP, size, out);
    }

    fn far_branch(&self, kind: u8) -> FarBranch {
        let kind = [elf::R_AARCH64_JUMP26, elf::R_AARCH64_CONDBR19, elf::R_AARCH64_TSTBR14]
            [usize::from(kind)];
        FarBranch { form: 0, distance: 0, offset: 0, kind: FixupKind(kind), addend: 0 }
    }

    fn modified_data(&self, size: u8, modifier: &str, is_relative: bool) -> Option<FixupKind> {
        (size == 4 && is_relative == (modifier == "plt"))
            .then_some(FixupKind(elf::R_AARCH64_PLT32 + u32::from(!is_relative)))
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        matches!(
            kind.0,
            elf::R_AARCH64_CALL26 | elf::R_AARCH64_ADR_PREL_LO21 | elf::R_AARCH64_LD_PREL_LO19
        )
    }

    fn fill(&self, kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
        relocations::fill(kind, value, field)
    }

    fn is_thread_local(&self, kind: FixupKind) -> bool {
        (elf::R_AARCH64_TLSGD_ADR_PREL21..1024).contains(&kind.0)
    }
}
