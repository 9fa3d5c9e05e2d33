//! The 16-bit forms of instructions, from the ISA manual's chapter on the C extension.

/// The number of one of the eight registers that a 3-bit field can name.
#[inline(always)]
pub(super) fn popular(register: u32) -> Option<u32> {
    (8..16).contains(&register).then(|| register - 8)
}

/// The ranges of bits of `value`, each from its highest to its lowest, side by side.
#[inline(always)]
pub(super) fn scatter(value: u32, fields: &[(u32, u32)]) -> u32 {
    fields.iter().fold(0, |bits, &(high, low)| {
        let width = high - low + 1;
        bits << width | value >> low & ((1 << width) - 1)
    })
}

/// `doubles` says whether loads and stores of a `double` have such forms.
#[inline]
pub(super) fn compress(word: u32, doubles: bool) -> Option<u16> {
    let (rd, rs1, rs2, funct3) = (word >> 7 & 31, word >> 15 & 31, word >> 20 & 31, word >> 12 & 7);
    let (immediate, store_offset) = (word as i32 >> 20, word >> 25 << 5 | rd);
    let half = match (word & 0x7f, funct3) {
        (0x03, 2 | 3) if rd != 0 => access(funct3, rd, rs1, word >> 20)?,
        (0x07, 3) if doubles => access(1, rd, rs1, word >> 20)?,
        (0x23, 2 | 3) => access(4 + funct3, rs2, rs1, store_offset)?,
        (0x27, 3) if doubles => access(5, rs2, rs1, store_offset)?,
        (0x13, 0) => add_immediate(rd, rs1, immediate)?,
        (0x1b, 0) if rd != 0 && rs1 == 0 => small(0x4001, rd, immediate)?,
        (0x1b, 0) if rd != 0 && rd == rs1 => small(0x2001, rd, immediate)?,
        (0x13, 1 | 5) if rd == rs1 && rd != 0 && immediate & 63 != 0 => {
            let count = immediate << 26 >> 26;
            match (funct3, word >> 26) {
                (1, 0) => small(0x0002, rd, count)?,
                (5, 0) => small(0x8001, popular(rd)?, count)?,
                (5, 0x10) => small(0x8401, popular(rd)?, count)?,
                _ => return None,
            }
        }
        (0x13, 7) if rd == rs1 => small(0x8801, popular(rd)?, immediate)?,
        (0x37, _) if rd != 0 && rd != 2 && word >> 12 != 0 => small(0x6001, rd, word as i32 >> 12)?,
        (0x33 | 0x3b, _) => arithmetic(word & 0xfe00_707f, rd, rs1, rs2)?,
        (0x67, 0) if rd <= 1 && rs1 != 0 && immediate == 0 => 0x8002 | rd << 12 | rs1 << 7,
        _ if word == 0x0010_0073 => 0x9002,
        _ if word == 0xc000_1073 => 0,
        _ => return None,
    };
    Some(half as u16)
}

/// The CI format, with a signed immediate of six bits.
#[inline(always)]
fn small(bits: u32, rd: u32, immediate: i32) -> Option<u32> {
    let low = immediate as u32;
    (-32..32).contains(&immediate).then_some(bits | (low & 32) << 7 | rd << 7 | (low & 31) << 2)
}

/// A load or store whose compressed funct3 is `kind`.
#[inline(always)]
fn access(kind: u32, data: u32, base: u32, offset: u32) -> Option<u32> {
    let (stores, is_word) = (kind >= 4, kind & 3 == 2);
    let (scale, reach) = (if is_word { 2 } else { 3 }, if base == 2 { 63 } else { 31 });
    if offset & !(reach << scale) != 0 {
        return None;
    }
    // Every layout keeps the bits from 5 down in order, and ends with those above them.
    let rotated = offset & 63 | offset >> 6;
    Some(match (base, stores) {
        (2, false) => kind << 13 | (rotated & 32) << 7 | data << 7 | (rotated & 31) << 2 | 2,
        (2, true) => kind << 13 | rotated << 7 | data << 2 | 2,
        _ => {
            let low = if is_word { scatter(offset, &[(2, 2), (6, 6)]) } else { offset >> 6 };
            kind << 13
                | (offset >> 3 & 7) << 10
                | popular(base)? << 7
                | low << 5
                | popular(data)? << 2
        }
    })
}

#[inline(always)]
fn add_immediate(rd: u32, rs1: u32, immediate: i32) -> Option<u32> {
    let bits = immediate as u32;
    match (rd, rs1, immediate) {
        (0, 0, 0) => Some(1),
        (0, ..) => None,
        (_, 0, _) => small(0x4001, rd, immediate),
        (.., 0) => Some(0x8002 | rd << 7 | rs1 << 2),
        (.., -32..32) if rd == rs1 => small(0x0001, rd, immediate),
        (2, 2, -512..512) if bits & 15 == 0 => {
            Some(0x6101 | (bits & 512) << 3 | scatter(bits, &[(4, 4), (6, 6), (8, 7), (5, 5)]) << 2)
        }
        (_, 2, 0..1024) if bits & 3 == 0 => {
            Some(scatter(bits, &[(5, 4), (9, 6), (2, 2), (3, 3)]) << 5 | popular(rd)? << 2)
        }
        _ => None,
    }
}

/// `operation` is the instruction without its registers.
#[inline(always)]
fn arithmetic(operation: u32, rd: u32, rs1: u32, rs2: u32) -> Option<u32> {
    let other = |commutes| (rd == rs1).then_some(rs2).or((commutes && rd == rs2).then_some(rs1));
    let (bits, commutes) = match operation {
        0x0000_0033 if rd == 0 || rs1 | rs2 == 0 => return None,
        0x0000_0033 if rs1 == 0 || rs2 == 0 => return Some(0x8002 | rd << 7 | (rs1 | rs2) << 2),
        0x0000_0033 => return Some(0x9002 | rd << 7 | other(true)? << 2),
        0x4000_0033 => (0x8c01, false),
        0x0000_4033 => (0x8c21, true),
        0x0000_6033 => (0x8c41, true),
        0x0000_7033 => (0x8c61, true),
        0x4000_003b => (0x9c01, false),
        0x0000_003b => (0x9c21, true),
        _ => return None,
    };
    Some(bits | popular(rd)? << 7 | popular(other(commutes)?)? << 2)
}
