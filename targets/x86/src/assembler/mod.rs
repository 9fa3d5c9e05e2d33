//! The assembler's dialects. Intel's is rewritten as AT&T's, which the rows are written in.

mod intel;
mod operands;
mod relocations;

use std::borrow::Cow;
use std::sync::LazyLock;

use lanewright_asm::{Assembler, Cursor, Dialect, FarBranch, Fault, Result, Syntax, Table, Target};
use lanewright_mc::{FixupKind, elf};
use lanewright_mir::Opcode;

pub(crate) use self::operands::{CONDITIONS, named};
use self::operands::{Seen, Spelling};
use crate::elf::JUMP;
use crate::print::{SYNTAX, SYNTAX_BYTES};
use crate::{MACHINE, X86};

static GNU: Syntax = Syntax {
    comment: "#",
    word: 2,
    aligns_bytes: true,
    modifiers: relocations::MODIFIERS,
    modifiers_in_parentheses: false,
};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::new(&MACHINE, include_str!(concat!(env!("OUT_DIR"), "/aliases.txt")));
    for (opcode, syntax) in (Opcode::FIRST_TARGET..).map(Opcode).zip(SYNTAX) {
        let syntax = syntax.of(SYNTAX_BYTES);
        let mut words = syntax.splitn(3, |&byte| byte == b' ');
        let mut add = |spelling: Spelling, text: &[u8]| table.add(opcode, spelling as u8, text);
        match [words.next(), words.next(), words.next()] {
            [Some([b'?', evex @ ..]), Some(vex), Some(rest)] => {
                add(Spelling::Vex, &[vex, b" ", rest].concat());
                add(Spelling::Evex, &[evex, b" ", rest].concat());
            }
            [Some(mark @ b"{vex}"), ..] => add(Spelling::MarkedVex, &syntax[mark.len() + 1..]),
            _ => add(Spelling::Either, syntax),
        }
    }
    table
});

const LOCK: u8 = 0xf0;
#[rustfmt::skip]
const PREFIXES: [(&str, u8); 19] = [
    ("lock", LOCK), ("rep", 0xf3), ("repe", 0xf3), ("repz", 0xf3), ("repne", 0xf2), ("repnz", 0xf2),
    ("xacquire", 0xf2), ("xrelease", 0xf3), ("bnd", 0xf2), ("notrack", 0x3e), ("data16", 0x66),
    ("addr32", 0x67), ("rex64", 0x48), ("es", 0x26), ("cs", 0x2e), ("ss", 0x36), ("ds", 0x3e),
    ("fs", 0x64), ("gs", 0x65),
];

/// The branches that have only a short form, from the opcode 0xe0 on.
const LOOPS: [&[&str]; 4] = [&["loopne", "loopnz"], &["loope", "loopz"], &["loop"], &["jrcxz"]];

/// What is written around an instruction and no row says.
#[derive(Clone, Default)]
struct Extras {
    prefixes: Vec<u8>,
    vex: bool,
    evex: bool,
    long_branch: bool,
    mask: u8,
    zeroing: bool,
    /// The lanes that an element in memory fills, or zero.
    broadcast: u8,
    /// Exceptions are suppressed, and this is the rounding mode.
    rounding: Option<u8>,
}

#[derive(Default)]
struct Reader {
    is_intel: bool,
    extras: Extras,
    /// Whether the suffix is a guess, which a general register has to confirm.
    guesses_size: bool,
    /// The bytes that a dropped suffix asks of some general register.
    dropped_size: Option<u8>,
    seen: Seen,
}

impl Target for X86 {
    fn dialect(&self) -> Box<dyn Dialect> {
        Box::new(Reader::default())
    }
}

fn prefix(cursor: &mut Cursor) -> Option<u8> {
    cursor.attempt(|cursor| {
        let word = cursor.word();
        PREFIXES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|&(_, byte)| byte)
    })
}

impl Reader {
    /// Takes what stands before the mnemonic.
    fn prefixes(&mut self, cursor: &mut Cursor) -> Result {
        self.extras = Extras::default();
        loop {
            if let Some(byte) = prefix(cursor) {
                self.extras.prefixes.push(byte);
            } else if cursor.eat("{") {
                match cursor.one_of(&["vex", "vex2", "evex", "disp32", "disp8"]) {
                    Some(0 | 1) => self.extras.vex = true,
                    Some(2) => self.extras.evex = true,
                    Some(choice) => self.extras.long_branch = choice == 3,
                    None => return Err(cursor.fault("unknown choice of encoding")),
                }
                cursor.expect("}")?;
            } else {
                return Ok(());
            }
        }
    }

    /// Tries the line as it is, and then without more and more of what is in braces.
    fn decorated(&mut self, a: &mut Assembler, line: &str, suffixes: &[&str]) -> Result {
        let (mut outcome, mut line) = (self.sized(a, line, suffixes), Cow::from(line));
        for takes_masks in [false, true] {
            if outcome.is_err()
                && let Some(plain) = self.extras.take_from(&line, takes_masks)
            {
                line = plain.into();
                outcome = self.sized(a, &line, suffixes).or(outcome);
            }
        }
        outcome
    }

    /// Tries the mnemonic as it is, with a suffix, and without its own. `suffixes` are those that
    /// the size of a memory operand calls for.
    fn sized(&mut self, a: &mut Assembler, line: &str, suffixes: &[&str]) -> Result {
        (self.guesses_size, self.dropped_size) = (false, None);
        let mut cursor = Cursor(line);
        let (mnemonic, rest) = (cursor.word(), cursor.0);
        let Err(mut fault) = TABLE.assemble(self, a, line) else { return Ok(()) };
        let usual: &[&str] = match &*mnemonic.to_ascii_lowercase() {
            _ if !suffixes.is_empty() => suffixes,
            "push" | "pop" | "call" | "jmp" | "ret" | "leave" | "pushf" | "popf" => &["q"],
            "cvtsi2sd" | "cvtsi2ss" | "vcvtsi2sd" | "vcvtsi2ss" | "nop" => &["l"],
            _ => &[],
        };
        for (position, suffix) in usual.iter().chain(&["q", "l", "w", "b"]).enumerate() {
            self.guesses_size = position >= usual.len();
            let suffixed = [mnemonic, suffix].concat();
            if TABLE.assemble(self, a, &[&suffixed, rest].concat()).is_ok() {
                return Ok(());
            } else if TABLE.has(&suffixed) && !TABLE.has(mnemonic) {
                fault = Fault::at(line, format!("invalid operands for '{mnemonic}', or no size"));
            }
        }
        self.guesses_size = false;
        if let Some((stem, suffix)) = mnemonic.split_at_checked(mnemonic.len().wrapping_sub(1))
            && let Some(scale) = "bwlq".find(suffix)
        {
            self.dropped_size = Some(1 << scale);
            return TABLE.assemble(self, a, &[stem, rest].concat()).map_err(|_| fault);
        }
        Err(fault)
    }
}

impl Extras {
    /// The line without the decorations that this then has, if there are any.
    fn take_from(&mut self, mut line: &str, takes_masks: bool) -> Option<String> {
        let (mut plain, mut is_changed) = (String::new(), false);
        while let Some((before, rest)) = line.split_once('{') {
            let inside;
            (inside, line) = rest.split_once('}')?;
            plain += before;
            let rounding = ["rn-sae", "rd-sae", "ru-sae", "rz-sae", "sae"]
                .iter()
                .position(|name| *name == inside);
            let mask = Cursor(inside)
                .numbered("k", 8)
                .or(inside.strip_prefix('%').and_then(|name| Cursor(name).numbered("k", 8)));
            if let Some(mode) = rounding {
                self.rounding = Some(mode as u8 & 3);
                line = line.trim_ascii_start().trim_start_matches(',');
            } else if let Some(lanes) = inside.strip_prefix("1to") {
                self.broadcast = lanes.parse().ok().filter(|&lanes| lanes > 1)?;
            } else if takes_masks && inside == "z" {
                self.zeroing = true;
            } else if let Some(mask) = mask.filter(|&mask| takes_masks && mask > 0) {
                self.mask = mask as u8;
            } else {
                plain.extend(["{", inside, "}"]);
                continue;
            }
            is_changed = true;
        }
        is_changed.then(|| plain + line)
    }
}

impl Dialect for Reader {
    fn syntax(&self) -> &'static Syntax {
        &GNU
    }

    fn instruction(&mut self, a: &mut Assembler, line: &str) -> Result {
        let mut cursor = Cursor(line);
        self.prefixes(&mut cursor)?;
        if cursor.is_done() {
            a.instruction(&self.extras.prefixes);
            return Ok(());
        }
        let mut operands = cursor;
        if let Some(number) = LOOPS.iter().position(|names| operands.one_of(names).is_some()) {
            let target = a.expression(&mut operands)?;
            a.fixup(FixupKind(elf::R_X86_64_PC8), 1, target.plus(-1));
            a.instruction(&[0xe0 + number as u8, 0]);
            return operands.finish();
        }
        let (line, suffixes) = match self.is_intel {
            true => {
                intel::rewrite(a, cursor).map(|(line, suffixes)| (Cow::from(line), suffixes))?
            }
            false => (cursor.0.into(), &[][..]),
        };
        let line =
            if line.contains("%st(0)") { line.replace("%st(0)", "%st").into() } else { line };
        self.decorated(a, &line, suffixes)
    }

    fn directive(&mut self, _: &mut Assembler, name: &str, cursor: &mut Cursor) -> Result<bool> {
        match name {
            ".intel_syntax" | ".att_syntax" => {
                self.is_intel = name == ".intel_syntax";
                cursor.eat(if self.is_intel { "noprefix" } else { "prefix" });
            }
            ".code64" | ".arch" => _ = cursor.take_rest(),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u16> {
        cursor.eat("%");
        Some(MACHINE.registers.register(operands::named(cursor.word())?).dwarf)
    }

    /// The sequences that Intel's manual recommends under `NOP`, and longer ones with prefixes.
    fn pad(&self, _: &Assembler, mut size: usize, out: &mut Vec<u8>) {
        while size > 0 {
            let length = size.min(15);
            let (prefixes, body): (usize, &[u8]) = match length {
                1 | 2 => (length - 1, &[0x90]),
                3 => (0, &[0x0f, 0x1f, 0]),
                4 => (0, &[0x0f, 0x1f, 0x40, 0]),
                5 | 6 => (length - 5, &[0x0f, 0x1f, 0x44, 0, 0]),
                7 => (0, &[0x0f, 0x1f, 0x80, 0, 0, 0, 0]),
                8 | 9 => (length - 8, &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]),
                _ => (length - 9, &[0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0]),
            };
            out.extend(std::iter::repeat_n(0x66, prefixes).chain(body.iter().copied()));
            size -= length;
        }
    }

    fn far_branch(&self, kind: u8) -> FarBranch {
        let (offset, kind) = (1 + u8::from(kind != JUMP), FixupKind(elf::R_X86_64_PLT32));
        FarBranch { form: 1, distance: i64::from(offset) + 4, offset, kind, addend: -4 }
    }

    fn modified_data(&self, size: u8, modifier: &str, _: bool) -> Option<FixupKind> {
        relocations::in_data(size, modifier)
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        matches!(kind.0, elf::R_X86_64_PC8 | elf::R_X86_64_PC32 | elf::R_X86_64_PLT32)
    }

    fn fill(&self, kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
        relocations::fill(kind, value, field)
    }

    fn relative_twin(&self, kind: FixupKind) -> Option<FixupKind> {
        match kind.0 {
            elf::R_X86_64_32 | elf::R_X86_64_32S => Some(FixupKind(elf::R_X86_64_PC32)),
            elf::R_X86_64_64 => Some(FixupKind(elf::R_X86_64_PC64)),
            _ => None,
        }
    }

    fn is_thread_local(&self, kind: FixupKind) -> bool {
        use elf::*;
        matches!(kind.0, R_X86_64_DTPMOD64..=R_X86_64_TPOFF32 | R_X86_64_GOTPC32_TLSDESC)
    }
}
