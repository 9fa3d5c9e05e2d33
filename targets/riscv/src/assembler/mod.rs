//! The assembler's dialect. Nothing is marked as relaxable, whatever `.option` says.

mod operands;
mod pseudo;

use std::sync::LazyLock;

use lanewright_asm::{
    Assembler, Cursor, Dialect, FarBranch, Fault, Result, SymbolId, Syntax, Table, Target, Value,
    change_word, fits_signed,
};
use lanewright_mc::elf::*;
use lanewright_mc::{FixupKind, Format};
use lanewright_mir::Features;

use crate::encode::branch;
use crate::operands::split_immediate;
use crate::print::{SYNTAX, SYNTAX_BYTES};
use crate::{MACHINE, RiscV, cpu, feature};

static GNU: Syntax = Syntax {
    comment: "#",
    word: 4,
    aligns_bytes: false,
    modifiers: &["plt"],
    modifiers_in_parentheses: false,
};

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let aliases = include_str!(concat!(env!("OUT_DIR"), "/aliases.txt"));
    Table::of_rows(&MACHINE, aliases, SYNTAX.iter().map(|syntax| syntax.of(SYNTAX_BYTES)))
});

const COMPRESSED: Features = feature::C.with(feature::ZCA).with(feature::ZCD);

#[derive(Default)]
struct Reader {
    /// What `.option push` has saved.
    saved: Vec<(Features, Option<bool>)>,
    /// Whether `la` goes through the GOT, if the text has said so.
    is_pic: Option<bool>,
    /// The label of the last `auipc`.
    high_part: Option<SymbolId>,
    /// These are of the current instruction.
    rounding: Option<u32>,
    operator: Option<(&'static str, Value)>,
    is_masked: bool,
}

impl Target for RiscV {
    fn dialect(&self) -> Box<dyn Dialect> {
        Box::new(Reader::default())
    }
}

/// Switches extensions such as `+v`, or starts anew from a string such as `rv64imac_zba1p0`.
fn set_extensions(a: &mut Assembler, list: &str) -> Result {
    let (mut features, mut switches) = (a.function.features, Vec::new());
    for part in list.split(',').map(str::trim_ascii) {
        if let Some(extensions) = cpu::extensions_of(part) {
            features = Features::default();
            switches.extend(extensions);
        } else {
            switches.push((part.trim_start_matches(['+', '-']), !part.starts_with('-')));
        }
    }
    let features = cpu::switch_features(features, &switches)
        .map_err(|refused| Fault::new(format!("cannot assemble {refused}")))?;
    a.add_features(Features(features.0 & !feature::ABI_SINGLE.with(feature::ABI_DOUBLE).0));
    a.function.features = features;
    Ok(())
}

impl Dialect for Reader {
    fn syntax(&self) -> &'static Syntax {
        &GNU
    }

    fn instruction(&mut self, a: &mut Assembler, line: &str) -> Result {
        self.rounding = None;
        if let Some(shifts) = pseudo::extension_by_shifts(a, line) {
            return shifts.iter().try_for_each(|line| self.instruction(a, line));
        }
        let Err(fault) = TABLE.assemble(self, a, line) else { return Ok(()) };
        let (rest, last) = line.rsplit_once(',').unwrap_or_default();
        if let Some(mode) = Cursor(last).one_of(&["rne", "rtz", "rdn", "rup", "rmm", "", "", "dyn"])
        {
            self.rounding = Some(mode as u32);
            return TABLE.assemble(self, a, rest).map_err(|_| fault);
        } else if line.contains(" 0(") || line.contains(",0(") {
            // Where an address can have no offset, it may still say zero.
            let bare = line.replace(" 0(", " (").replace(",0(", ",(");
            return self.instruction(a, &bare).map_err(|_| fault);
        }
        self.pseudo(a, Cursor(line)).ok_or(fault)
    }

    fn directive(&mut self, a: &mut Assembler, name: &str, cursor: &mut Cursor) -> Result<bool> {
        match name {
            ".option" => match cursor.word() {
                "push" => self.saved.push((a.function.features, self.is_pic)),
                "pop" => {
                    (a.function.features, self.is_pic) =
                        self.saved.pop().ok_or_else(|| Fault::new("no option has been pushed"))?
                }
                "rvc" => set_extensions(a, "+c")?,
                "norvc" => a.function.features.0 &= !COMPRESSED.0,
                "arch" => {
                    cursor.expect(",").and_then(|()| set_extensions(a, cursor.take_rest()))?
                }
                option @ ("pic" | "nopic") => self.is_pic = Some(option == "pic"),
                "relax" | "norelax" | "csr" => _ = cursor.take_rest(),
                other => return Err(Fault::at(other, format!("unknown option '{other}'"))),
            },
            ".attribute" => {
                let (tag, _, value) = (cursor.word(), cursor.expect(",")?, cursor.take_rest());
                if matches!(tag, "arch" | "5") {
                    set_extensions(a, value.trim_matches('"'))?;
                }
            }
            ".insn" => pseudo::by_fields(a, cursor)
                .ok_or_else(|| cursor.fault("invalid operands for '.insn'"))?,
            ".word" | ".long" | ".4byte" if cursor.eat("%pltpcrel") => {
                let value = a.expression(cursor)?;
                a.fixup(FixupKind(R_RISCV_PLT32), 0, value);
                a.data(&[0; 4]);
            }
            ".dtprelword" | ".dtpreldword" => {
                let (value, is_wide) = (a.expression(cursor)?, name == ".dtpreldword");
                a.fixup(FixupKind(R_RISCV_TLS_DTPREL32 + u32::from(is_wide)), 0, value);
                a.data(&[0; 8][..4 << u8::from(is_wide)]);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn dwarf_register(&self, cursor: &mut Cursor) -> Option<u16> {
        Some(MACHINE.registers.register(operands::named(cursor)?).dwarf)
    }

    fn pad(&self, a: &Assembler, size: usize, out: &mut Vec<u8>) {
        out.resize(out.len() + size % 2, 0);
        // Zeros would trap, and the options at the end of the text say nothing about this place.
        out.extend(&[a.all_features().has(feature::ZCA).into(), 0][..size & 2]);
        out.extend([0x13, 0, 0, 0].repeat(size / 4));
    }

    /// A conditional branch goes by way of a jump, which reaches further.
    fn far_branch(&self, kind: u8) -> FarBranch {
        let (form, offset) = ([1, 0, 2, 1][usize::from(kind)], 4 * (kind / 2));
        FarBranch { form, distance: offset.into(), offset, kind: FixupKind(R_RISCV_JAL), addend: 0 }
    }

    fn usable_forms(&self, format: &Format, kind: u8) -> usize {
        format.branches[usize::from(kind)].len() - 1
    }

    fn modified_data(&self, size: u8, _: &str, is_relative: bool) -> Option<FixupKind> {
        (size == 4 && is_relative).then_some(FixupKind(R_RISCV_PLT32))
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        kind.0 == R_RISCV_JAL
    }

    fn fill(&self, kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
        let (high, low) = split_immediate(value);
        let bits = match kind.0 {
            R_RISCV_JAL if fits_signed(value, 21) && value % 2 == 0 => branch::jump_by(value),
            R_RISCV_HI20 => (high as u32) << 12,
            R_RISCV_LO12_I => (low as u32) << 20,
            R_RISCV_LO12_S => low as u32 >> 5 << 25 | (low as u32 & 31) << 7,
            _ => return None,
        };
        change_word(field, |word| word | bits);
        Some(())
    }

    fn is_thread_local(&self, kind: FixupKind) -> bool {
        matches!(
            kind.0,
            R_RISCV_TLS_DTPREL32
                | R_RISCV_TLS_DTPREL64
                | R_RISCV_TLS_GOT_HI20
                | R_RISCV_TLS_GD_HI20
                | R_RISCV_TPREL_HI20..=R_RISCV_TPREL_ADD
        )
    }
}
