//! What the end of a vector row's name says: `add.4s` has four lanes of `s`, and `add.s` any number.
//!
//! | in the syntax | stands for |
//! |---|---|
//! | `%` | the arrangement itself |
//! | `%e` | its letter |
//! | `%b`, `%w`, `%p` | as many bytes; 128 bits of lanes twice as wide; as many bits of those |
//! | `%2` | `2` if it has 128 bits, which marks the forms that work on an upper half |
//!
//! In the scalar form of a row with the term `qs`, `v<d>.%` stands for `%<d>`.

use lanewright_gen::{Row, SyntaxPiece};

const LETTERS: [&str; 5] = ["b", "h", "s", "d", "q"];

#[derive(Clone, Copy)]
pub struct Arrangement {
    lanes: Option<u32>,
    /// The logarithm of the bytes of a lane.
    pub scale: u32,
}

impl Arrangement {
    pub fn of(row: &Row) -> Result<Self, String> {
        let suffix = row.name.rsplit('.').next().unwrap_or_default();
        let (lanes, letter) = suffix.split_at(suffix.len() - 1);
        match (LETTERS[..4].iter().position(|&each| each == letter), lanes.parse().ok()) {
            (Some(scale), count) if count.is_some() || lanes.is_empty() => {
                Ok(Self { lanes: count, scale: scale as u32 })
            }
            _ => Err(format!("`{}` does not end in an arrangement", row.name)),
        }
    }

    pub fn is_scalar(self) -> bool {
        self.lanes.is_none()
    }

    pub fn is_full(self) -> bool {
        self.lanes == Some(16 >> self.scale)
    }

    /// `text` without its stand-ins.
    pub fn fill_in(self, text: &str) -> String {
        let spell = |bytes: u32, scale: u32| {
            let count = self.lanes.map(|_| (bytes >> scale).to_string());
            count.unwrap_or_default() + LETTERS[scale as usize]
        };
        let bytes = if self.is_full() { 16 } else { 8 };
        text.replace("%e", LETTERS[self.scale as usize])
            .replace("%b", &spell(bytes, 0))
            .replace("%w", &spell(16, self.scale + 1))
            .replace("%p", &spell(bytes, self.scale + 1))
            .replace("%2", if self.is_full() { "2" } else { "" })
            .replace('%', &spell(bytes, self.scale))
    }
}

/// Moves each arrangement in front of its register, in place of the `v`.
pub fn spell_as_scalar(syntax: &mut [SyntaxPiece]) {
    for at in 2..syntax.len() {
        if let [SyntaxPiece::Text(before), _, SyntaxPiece::Text(after)] = &mut syntax[at - 2..=at]
            && let Some(mark) = [".%w", ".%"].into_iter().find(|mark| after.starts_with(mark))
        {
            before.replace_range(before.len() - 1.., &mark[1..]);
            after.replace_range(..mark.len(), "");
        }
    }
}
