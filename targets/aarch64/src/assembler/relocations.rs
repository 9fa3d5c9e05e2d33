//! The relocation that an operator such as `:lo12:` asks for in each instruction.

use lanewright_asm::{change_word, fits_signed};
use lanewright_mc::FixupKind;
use lanewright_mc::elf::*;

#[rustfmt::skip]
pub(super) const OPERATORS: &[&str] = &[
    "lo12", "pg_hi21", "got", "got_lo12", "gottprel", "gottprel_lo12", "tlsdesc", "tlsdesc_lo12",
    "tprel_hi12", "tprel_lo12", "tprel_lo12_nc", "dtprel_hi12", "dtprel_lo12", "dtprel_lo12_nc",
    "abs_g0", "abs_g0_nc", "abs_g1", "abs_g1_nc", "abs_g2", "abs_g2_nc", "abs_g3", "gotpage_lo15",
    "abs_g0_s", "abs_g1_s", "abs_g2_s",
    "tprel_g2", "tprel_g1", "tprel_g1_nc", "tprel_g0", "tprel_g0_nc",
    "prel_g0", "prel_g0_nc", "prel_g1", "prel_g1_nc", "prel_g2", "prel_g2_nc", "prel_g3",
];

/// The relocation, and the bits that the operator adds to the word.
pub(super) fn choose(operator: &str, word: u32) -> Option<(FixupKind, u32)> {
    const SHIFTS_BY_12: u32 = 1 << 22;
    let is_access = word >> 24 & 0x3b == 0x39;
    let scale = if word >> 23 & 9 == 9 { 4 } else { word >> 30 };
    let (kind, bits) = match operator {
        _ if word & 0x9f00_0000 == 0x9000_0000 => match operator {
            "pg_hi21" => (R_AARCH64_ADR_PREL_PG_HI21, 0),
            "got" => (R_AARCH64_ADR_GOT_PAGE, 0),
            "gottprel" => (R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, 0),
            "tlsdesc" => (R_AARCH64_TLSDESC_ADR_PAGE21, 0),
            _ => return None,
        },
        _ if word & 0x5f80_0000 == 0x1100_0000 => match operator {
            "lo12" => (R_AARCH64_ADD_ABS_LO12_NC, 0),
            "tlsdesc_lo12" => (R_AARCH64_TLSDESC_ADD_LO12, 0),
            "tprel_hi12" => (R_AARCH64_TLSLE_ADD_TPREL_HI12, SHIFTS_BY_12),
            "tprel_lo12" => (R_AARCH64_TLSLE_ADD_TPREL_LO12, 0),
            "tprel_lo12_nc" => (R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, 0),
            "dtprel_hi12" => (R_AARCH64_TLSLD_ADD_DTPREL_HI12, SHIFTS_BY_12),
            "dtprel_lo12" => (R_AARCH64_TLSLD_ADD_DTPREL_LO12, 0),
            "dtprel_lo12_nc" => (R_AARCH64_TLSLD_ADD_DTPREL_LO12_NC, 0),
            _ => return None,
        },
        "lo12" if is_access => (crate::encode::LOW_PARTS[scale as usize], 0),
        "tprel_lo12_nc" if is_access && scale < 4 => {
            (R_AARCH64_TLSLE_LDST8_TPREL_LO12_NC + 2 * scale, 0)
        }
        "got_lo12" if is_access && scale == 3 => (R_AARCH64_LD64_GOT_LO12_NC, 0),
        "gotpage_lo15" if is_access && scale == 3 => (R_AARCH64_LD64_GOTPAGE_LO15, 0),
        "gottprel_lo12" if is_access && scale == 3 => (R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, 0),
        "tlsdesc_lo12" if is_access && scale == 3 => (R_AARCH64_TLSDESC_LD64_LO12, 0),
        _ if word & 0x1f80_0000 == 0x1280_0000 => {
            let (space, group) = operator.split_once("_g")?;
            let (piece, is_unchecked) =
                (group.get(..1)?.parse::<u32>().ok()?, u32::from(group.len() > 1));
            // A w register has only two pieces.
            (piece < 2 || word >> 31 == 1).then_some(())?;
            let kind = match space {
                // The linker chooses between `movz` and `movn`, so this is no `movk`.
                "abs" if group.ends_with("_s") => {
                    (word >> 29 & 1 == 0).then_some(R_AARCH64_MOVW_SABS_G0 + piece)?
                }
                "abs" => R_AARCH64_MOVW_UABS_G0 + 2 * piece + is_unchecked,
                "prel" => R_AARCH64_MOVW_PREL_G0 + 2 * piece + is_unchecked,
                _ => R_AARCH64_TLSLE_MOVW_TPREL_G0 - [0, 2, 3][piece as usize] + is_unchecked,
            };
            (kind, piece << 21)
        }
        _ => return None,
    };
    Some((FixupKind(kind), bits))
}

pub(super) fn fill(kind: FixupKind, value: i64, field: &mut [u8]) -> Option<()> {
    let words = |width: u32| {
        (value % 4 == 0 && fits_signed(value, width + 2))
            .then(|| (value >> 2) as u32 & ((1 << width) - 1))
    };
    let bits = match kind.0 {
        R_AARCH64_CALL26 => words(26)?,
        R_AARCH64_LD_PREL_LO19 => words(19)? << 5,
        R_AARCH64_ADR_PREL_LO21 if fits_signed(value, 21) => {
            (value as u32 & 3) << 29 | (value as u32 >> 2 & 0x7_ffff) << 5
        }
        R_AARCH64_ADD_ABS_LO12_NC => (value as u32 & 0xfff) << 10,
        R_AARCH64_MOVW_UABS_G0..=R_AARCH64_MOVW_UABS_G3 => {
            let number = kind.0 - R_AARCH64_MOVW_UABS_G0;
            let (rest, is_unchecked) = (value as u64 >> (16 * (number / 2)), number % 2 == 1);
            (is_unchecked || rest <= 0xffff).then_some((rest as u32 & 0xffff) << 5)?
        }
        R_AARCH64_MOVW_SABS_G0..=R_AARCH64_MOVW_SABS_G2 => {
            const IS_MOVZ: u32 = 1 << 30;
            let (rest, choice) = if value < 0 { (!value, 0) } else { (value, IS_MOVZ) };
            let piece = u16::try_from(rest >> (16 * (kind.0 - R_AARCH64_MOVW_SABS_G0))).ok()?;
            change_word(field, |word| word & !IS_MOVZ);
            choice | u32::from(piece) << 5
        }
        _ => {
            let scale = crate::encode::LOW_PARTS.iter().position(|&each| each == kind.0)?;
            (value % (1 << scale) == 0).then_some((value as u32 & 0xfff) >> scale << 10)?
        }
    };
    change_word(field, |word| word | bits);
    Some(())
}
