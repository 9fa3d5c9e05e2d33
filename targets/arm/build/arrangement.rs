//! What the end of a vector row's name says: `vadd.4s` has four lanes of 32 bits, and
//! `get_lane.h` is about one of 16.
//!
//! In the syntax, `%` stands for the bits of a lane, and `v` before an operand for the letter of a
//! register that has all the lanes.

use lanewright_gen::Row;
use lanewright_gen::instructions::SyntaxPiece;

#[derive(Clone, Copy)]
pub struct Arrangement {
    /// The logarithm of the bytes of a lane.
    pub scale: u32,
    /// Whether the lanes fill a q register.
    pub is_full: bool,
}

impl Arrangement {
    pub fn of(row: &Row) -> Result<Self, String> {
        let refuse = || format!("`{}` does not end in an arrangement", row.name);
        let suffix = row.name.rsplit_once('.').ok_or_else(refuse)?.1;
        let (lanes, letter) = suffix.split_at(suffix.len() - 1);
        let scale = "bhsd".find(letter).ok_or_else(refuse)? as u32;
        Ok(Self { scale, is_full: lanes.parse() == Ok(16 >> scale) })
    }
}

pub fn spell_out(row: &mut Row) {
    let Ok(Arrangement { scale, is_full }) = Arrangement::of(row) else { return };
    for piece in &mut row.syntax {
        let SyntaxPiece::Text(text) = piece else { continue };
        *text = text.replace('%', &(8 << scale).to_string());
        if let Some(before) = text.strip_suffix('v').filter(|before| before.ends_with([' ', '\t']))
        {
            *text = format!("{before}{}", if is_full { 'q' } else { 'd' });
        }
    }
}
