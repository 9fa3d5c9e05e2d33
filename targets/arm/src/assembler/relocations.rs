//! The relocations that modifiers ask for, and how the fields of instructions are filled.

use lanewright_asm::{change_word, fits_signed};
use lanewright_mc::FixupKind;
use lanewright_mc::elf::*;

use crate::operands::{Mode, rotated_byte};

#[rustfmt::skip]
pub(super) const MODIFIERS: &[&str] = &[
    "plt", "got", "gotoff", "got_prel", "target1", "target2", "prel31", "tlsgd", "tlsldm", "tlsldo", "gottpoff", "tpoff",
];

/// The distance from an instruction to a label, as an offset from the program counter.
pub(super) const IN_SUM: FixupKind = FixupKind(R_ARM_ALU_PC_G0);
const IN_WORD_ACCESS: u32 = 4;

pub(super) fn in_access(mode: Mode) -> FixupKind {
    FixupKind(match mode {
        Mode::Word => IN_WORD_ACCESS,
        Mode::Short => R_ARM_LDRS_PC_G0,
        Mode::Float => R_ARM_LDC_PC_G0,
    })
}

/// Whether the field is so narrow that its label must be in the same section.
pub(super) fn is_local(kind: FixupKind) -> bool {
    kind == IN_SUM || matches!(kind.0, IN_WORD_ACCESS | R_ARM_LDRS_PC_G0 | R_ARM_LDC_PC_G0)
}

pub(super) fn in_data(modifier: &str) -> Option<FixupKind> {
    Some(FixupKind(match modifier {
        "got" => R_ARM_GOT32,
        "gotoff" => R_ARM_GOTOFF,
        "got_prel" => R_ARM_GOT_PREL,
        "target1" => R_ARM_TARGET1,
        "target2" => R_ARM_TARGET2,
        "prel31" => R_ARM_PREL31,
        "tlsgd" => R_ARM_TLS_GD32,
        "tlsldm" => R_ARM_TLS_LDM32,
        "tlsldo" => R_ARM_TLS_LDO32,
        "gottpoff" => R_ARM_TLS_IE32,
        "tpoff" => R_ARM_TLS_LE32,
        _ => return None,
    }))
}

pub(super) fn fill(kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
    const ADDS_OFFSET: u32 = 1 << 23;
    let (size, half) = (u32::try_from(value.unsigned_abs()).ok()?, |half: u32| {
        (half & 0xf000) << 4 | half & 0xfff
    });
    let sign = if value < 0 { ADDS_OFFSET } else { 0 };
    let flipped = match kind.0 {
        R_ARM_CALL | R_ARM_JUMP24 if fits_signed(value, 26) && value % 4 == 0 => {
            (value >> 2) as u32 & 0xff_ffff
        }
        R_ARM_MOVW_ABS_NC => half(value as u32),
        R_ARM_MOVT_ABS => half(value as u32 >> 16),
        R_ARM_PREL31 if fits_signed(value, 31) => value as u32 & 0x7fff_ffff,
        // That makes a `sub` of the `add`.
        R_ARM_ALU_PC_G0 => sign | sign >> 1 | rotated_byte(size)?,
        IN_WORD_ACCESS if Mode::Word.holds(value) => sign | size,
        R_ARM_LDRS_PC_G0 if Mode::Short.holds(value) => sign | size >> 4 << 8 | size & 15,
        R_ARM_LDC_PC_G0 if Mode::Float.holds(value) => sign | (size / 4),
        _ => return None,
    };
    change_word(field, |word| word ^ flipped);
    Some(())
}
