//! The transfers of several registers, whose lists are too many for rows, and the few
//! instructions whose fields are sums.

use std::borrow::Cow;

use lanewright_asm::{Assembler, Cursor};

use super::operands::{WRITES_BACK, core};
use super::{Reader, relocations};

const LOADS: u32 = 1 << 20;

/// A register of a list, as a letter and a number. A q register gives its lower half and its upper.
fn member(cursor: &mut Cursor) -> Option<(char, u32, u32)> {
    let mut one = |letter: char| {
        cursor.numbered(&letter.to_string(), 32).map(|number| (letter, number, number))
    };
    (one('s').or_else(|| one('d')))
        .or_else(|| cursor.numbered("q", 16).map(|number| ('d', 2 * number, 2 * number + 1)))
        .or_else(|| core(cursor).map(|number| ('r', number, number)))
}

/// The line with each register of its list, and none of them a q register.
pub(super) fn spell_out(line: &str) -> Cow<'_, str> {
    let spelled = || {
        let (before, rest) = line.split_once('{')?;
        let (list, after) =
            rest.split_once('}').filter(|(list, _)| list.contains(['-', 'q', 'Q']))?;
        let mut members = Vec::new();
        for mut range in list.split(',').map(Cursor) {
            let (letter, first, mut last) = member(&mut range)?;
            let lane = range.until(b'-');
            if range.eat("-") {
                last = member(&mut range).filter(|end| end.0 == letter && end.2 >= first)?.2;
            }
            members.extend((first..=last).map(|number| format!("{letter}{number}{lane}")));
        }
        Some(format!("{before}{{{}}}{after}", members.join(", ")))
    };
    spelled().map_or(line.into(), Cow::from)
}

/// One bit for each of some core registers.
pub(super) fn cores(cursor: &mut Cursor) -> Option<u32> {
    let mut list = 1 << core(cursor)?;
    while cursor.eat(",") {
        list |= 1 << core(cursor)?;
    }
    Some(list)
}

/// Registers in braces, evenly spaced, and perhaps with a lane each.
pub(super) struct Run {
    pub letter: char,
    pub first: u32,
    pub count: u32,
    pub step: u32,
    /// The inner `None` stands for all lanes.
    lane: Option<Option<u32>>,
}

pub(super) fn run(a: &mut Assembler, cursor: &mut Cursor) -> Option<Run> {
    let mut members = Vec::new();
    while cursor.eat(if members.is_empty() { "{" } else { "," }) {
        let ((letter, number, _), mut lane) = (member(cursor)?, None);
        if cursor.eat("[") {
            lane = Some(if cursor.peek()? == b']' {
                None
            } else {
                Some(u32::try_from(a.immediate(cursor)?).ok()?)
            });
            cursor.need("]")?;
        }
        members.push((letter, number, lane));
    }
    let (letter, first, lane) = *members.first()?;
    let step = members.get(1).map_or(Some(1), |second| second.1.checked_sub(first))?;
    let is_even =
        (0..).zip(&members).all(|(index, each)| *each == (letter, first + index * step, lane));
    (is_even && letter != 'r' && cursor.eat("}")).then_some(Run {
        letter,
        first,
        count: members.len() as u32,
        step,
        lane,
    })
}

/// The bits for the base and for `!`.
fn base(cursor: &mut Cursor) -> Option<u32> {
    let bits = core(cursor)? << 16 | if cursor.eat("!") { WRITES_BACK } else { 0 };
    cursor.need(",").map(|()| bits)
}

/// Without the base and the direction.
fn floats(a: &mut Assembler, cursor: &mut Cursor) -> Option<u32> {
    match run(a, cursor).filter(|run| run.step == 1 && run.lane.is_none())? {
        Run { letter: 's', first, count, .. } => {
            Some(0xec00_0a00 | (first & 1) << 22 | first >> 1 << 12 | count)
        }
        Run { first, count, .. } => (count <= 16)
            .then_some(0xec00_0b00 | first >> 4 << 22 | (first & 15) << 12 | (2 * count)),
    }
}

/// `vld1` to `vst4`, for structures of `fields` elements of 2^`scale` bytes.
fn structures(a: &mut Assembler, cursor: &mut Cursor, fields: u32, scale: u32) -> Option<u32> {
    let Run { first, count, step, lane, .. } =
        run(a, cursor).filter(|run| run.letter == 'd' && matches!(run.step, 1 | 2))?;
    let base = cursor.need(",").and(cursor.need("[")).and(core(cursor))?;
    let is_aligned = cursor.eat(":") || cursor.eat(",") && cursor.eat(":");
    let align = if is_aligned {
        u32::try_from(a.immediate(cursor)?).ok().filter(|bits| bits.is_power_of_two())? / 8
    } else {
        0
    };
    cursor.need("]")?;
    let stride = if cursor.eat(",") {
        core(cursor).filter(|index| !matches!(index, 13 | 15))?
    } else if cursor.eat("!") {
        13
    } else {
        15
    };
    let (whole, is_spaced) = (fields << scale, step - 1);
    let bits = match lane {
        None => {
            let kind = match (fields, count, step) {
                (1, 1..=4, 1) => [7, 10, 6, 2][count as usize - 1],
                (2, 4, 1) => 3,
                (2..=4, ..) if count == fields && scale < 3 => {
                    [8, 4, 0][fields as usize - 2] + is_spaced
                }
                _ => return None,
            };
            (align == 0 || align >= 8 && (8 * count).is_multiple_of(align)).then_some(())?;
            kind << 8 | scale << 6 | (align / 4).checked_ilog2().unwrap_or(0) << 4
        }
        Some(lane) => {
            let has_two = fields == 4 && scale == 2;
            let fits =
                align == 0 || align == whole && whole > 1 && fields != 3 || has_two && align == 8;
            (fits && scale < 3 && (count == fields || fields == 1 && count == 2 && lane.is_none()))
                .then_some(())?;
            let is_widest = u32::from(has_two && align == 16);
            1 << 23
                | (fields - 1) << 8
                | match lane {
                    None => {
                        let second = if fields == 1 { count - 1 } else { is_spaced };
                        3 << 10
                            | (scale + is_widest) << 6
                            | second << 5
                            | u32::from(is_aligned) << 4
                    }
                    Some(lane) => {
                        let align = if fields == 1 && scale == 2 { 3 } else { 1 + is_widest }
                            * u32::from(is_aligned);
                        (lane < 8 >> scale && (scale > 0 || step == 1))
                            .then(|| scale << 10 | ((2 * lane + is_spaced) << scale | align) << 4)?
                    }
                }
        }
    };
    Some(0xf400_0000 | first >> 4 << 22 | base << 16 | (first & 15) << 12 | bits | stride)
}

impl Reader {
    pub(super) fn with_list(
        &self,
        a: &mut Assembler,
        name: &str,
        types: &str,
        mut cursor: Cursor,
    ) -> Option<()> {
        const STACK: u32 = WRITES_BACK | 13 << 16;
        let (cursor, mut label) = (&mut cursor, None);
        let loads = if name.trim_start_matches('v').starts_with("ld") { LOADS } else { 0 };
        // Before or after, and up or down. A stack is emptied the other way round than it is filled.
        let stacks = if loads == 0 { ["ed", "ea", "fd", "fa"] } else { ["fa", "fd", "ea", "ed"] };
        let direction = |ending: &str| {
            let position = |names: [&str; 4]| names.iter().position(|each| *each == ending);
            position(["da", "ia", "db", "ib"])
                .or(position(stacks))
                .or(ending.is_empty().then_some(1))
                .map(|bits| (bits as u32) << 23)
        };
        let word = match name.split_at_checked(3)? {
            ("adr", "") => {
                let result = core(cursor).filter(|_| cursor.eat(","))?;
                label = Some(a.expression(cursor).ok()?.plus(-8));
                0xe28f_0000 | result << 12
            }
            ("bfi" | "bfc", "") => {
                let result = core(cursor).filter(|_| cursor.eat(","))?;
                let source =
                    if name == "bfc" { 15 } else { core(cursor).filter(|_| cursor.eat(","))? };
                let (low, width) =
                    (a.immediate(cursor)?, cursor.need(",").and_then(|()| a.immediate(cursor))?);
                let last = ((0..32).contains(&low) && (1..=32 - low).contains(&width))
                    .then(|| low + width - 1)?;
                0xe7c0_0010 | (last as u32) << 16 | result << 12 | (low as u32) << 7 | source
            }
            ("ldm" | "stm", ending) => {
                let bits = direction(ending)? | base(cursor)?;
                0xe800_0000
                    | loads
                    | bits
                    | cursor.need("{").and(cores(cursor)).filter(|_| cursor.eat("}"))?
            }
            _ if name == "vpush" => floats(a, cursor)? | direction("db")? | STACK,
            _ if name == "vpop" => floats(a, cursor)? | direction("ia")? | STACK | LOADS,
            ("vld" | "vst", "m" | "mia" | "mdb") => {
                let bits =
                    base(cursor).filter(|bits| bits & WRITES_BACK != 0 || !name.ends_with("db"))?;
                loads | direction(&name[4..])? | bits | floats(a, cursor)?
            }
            ("vld" | "vst", fields @ ("1" | "2" | "3" | "4")) => {
                let scale =
                    ["8", "16", "32", "64"].iter().position(|bits| types.ends_with(bits))?;
                let word = structures(a, cursor, fields.parse().ok()?, scale as u32)?;
                (loads != 0 || word & 0x80_0c00 != 0x80_0c00).then_some(word | loads << 1)?
            }
            _ => return None,
        };
        let word = self.conditional(word).filter(|_| cursor.is_done())?;
        label.into_iter().for_each(|label| a.fixup(relocations::IN_SUM, 0, label));
        a.instruction(&word.to_le_bytes());
        Some(())
    }
}
