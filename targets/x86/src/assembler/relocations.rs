//! The relocation that a modifier asks for in each field.

use lanewright_asm::fits_signed;
use lanewright_mc::FixupKind;
use lanewright_mc::elf::*;

#[rustfmt::skip]
pub(super) const MODIFIERS: &[&str] = &[
    "plt", "gotpcrel", "gottpoff", "tlsgd", "tlsld", "tpoff", "dtpoff", "got", "gotoff", "pltoff",
    "size",
];

/// `plain` is what the encoder has chosen. Of the modifiers it is told only `gotpcrel`.
pub(super) fn in_instruction(plain: FixupKind, modifier: &str) -> Option<FixupKind> {
    Some(FixupKind(match (modifier, plain.0) {
        ("", _) | ("gotpcrel", R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX) => {
            plain.0
        }
        ("plt", R_X86_64_PC32 | R_X86_64_PLT32) => R_X86_64_PLT32,
        ("gottpoff", R_X86_64_PC32) => R_X86_64_GOTTPOFF,
        ("tlsgd", R_X86_64_PC32) => R_X86_64_TLSGD,
        ("tlsld", R_X86_64_PC32) => R_X86_64_TLSLD,
        ("plt" | "gotpcrel", _) => return None,
        (_, R_X86_64_32 | R_X86_64_32S) => return in_data(4, modifier),
        (_, R_X86_64_64) => return in_data(8, modifier),
        _ => return None,
    }))
}

pub(super) fn in_data(size: u8, modifier: &str) -> Option<FixupKind> {
    Some(FixupKind(match (modifier, size) {
        ("plt", 4) => R_X86_64_PLT32,
        ("gotpcrel", 4) => R_X86_64_GOTPCREL,
        ("tpoff", 4) => R_X86_64_TPOFF32,
        ("tpoff", 8) => R_X86_64_TPOFF64,
        ("dtpoff", 4) => R_X86_64_DTPOFF32,
        ("dtpoff", 8) => R_X86_64_DTPOFF64,
        ("got", 4) => R_X86_64_GOT32,
        ("got", 8) => R_X86_64_GOT64,
        ("gotoff", 8) => R_X86_64_GOTOFF64,
        ("pltoff", 8) => R_X86_64_PLTOFF64,
        ("size", 4) => R_X86_64_SIZE32,
        ("size", 8) => R_X86_64_SIZE64,
        _ => return None,
    }))
}

pub(super) fn fill(kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
    let (size, is_signed) = match kind.0 {
        R_X86_64_8 => (1, false),
        R_X86_64_PC8 => (1, true),
        R_X86_64_16 => (2, false),
        R_X86_64_32 => (4, false),
        R_X86_64_32S | R_X86_64_PC32 | R_X86_64_PLT32 => (4, true),
        R_X86_64_64 => (8, true),
        _ => return None,
    };
    (fits_signed(value, 8 * size) || !is_signed && value >> (8 * size) == 0)
        .then(|| field[..size as usize].copy_from_slice(&value.to_le_bytes()[..size as usize]))
}
