//! The constants that one move makes, after the Arm ARM's `AdvSIMDExpandImm`.

use lanewright_mir::{Operand, Type};

use crate::float_immediate;

/// Eight bits, and how they fill a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModifiedImmediate {
    /// Each bit fills a byte.
    Mask(Operand),
    Byte(Operand),
    /// Each lane of `width` bits is the byte moved up to bit `at`, or the complement of that.
    Shifted {
        width: u32,
        inverted: bool,
        byte: Operand,
        at: Operand,
    },
    Float(Operand),
}

/// The 64 bits that `bytes` repeats.
pub fn repeated_bits(bytes: &[u8]) -> Option<u64> {
    let half = bytes.first_chunk().filter(|&first| Some(first) == bytes.last_chunk())?;
    Some(u64::from_le_bytes(*half))
}

impl ModifiedImmediate {
    pub fn of(bits: u64) -> Option<Self> {
        let (bytes, repeats) = (bits.to_le_bytes(), |width| bits.rotate_left(width) == bits);
        if let Some(mask) = byte_mask(bits) {
            return Some(Self::Mask(Operand::imm(mask.into())));
        } else if repeats(8) {
            return Some(Self::Byte(Operand::imm(bytes[0].into())));
        }
        let forms = [(16, false), (16, true), (32, false), (32, true)];
        let shifted =
            forms.into_iter().filter(|form| repeats(form.0)).find_map(|(width, inverted)| {
                let lane = if inverted { !bits } else { bits } & ((1 << width) - 1);
                let at = lane.trailing_zeros() & !7;
                let [byte, at] =
                    [u8::try_from(lane >> at).ok()?.into(), at as i32].map(Operand::imm);
                Some(Self::Shifted { width, inverted, byte, at })
            });
        shifted
            .or_else(|| float_immediate(bits, Type::F32).filter(|_| repeats(32)).map(Self::Float))
    }
}

/// One bit for each byte of `value`, if each is all zeros or all ones.
pub fn byte_mask(value: u64) -> Option<u8> {
    let bit = |mask: u8, byte: u8| matches!(byte, 0 | 0xff).then_some(mask << 1 | byte & 1);
    value.to_be_bytes().into_iter().try_fold(0, bit)
}

/// The 64 bits that such a mask stands for.
pub fn byte_mask_value(mask: Operand) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|byte| (mask.small_imm() >> byte & 1) as u8 * 0xff))
}
