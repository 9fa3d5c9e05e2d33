//! Rewrites a template, so that all that is left open in it is registers and the names of symbols.
//!
//! In the result, `${POSITION:VIEW}` stands for a machine operand and `$$` for a dollar.

use std::fmt::Write;

use lanewright_mir::Unsupported;

use crate::Result;
use crate::inline::{Inline, Referent};

/// An operand, as a template may refer to it.
#[derive(Clone)]
pub(super) struct Slot {
    pub referent: Referent,
    /// Of its machine operands.
    pub positions: [Option<usize>; 2],
    /// The name of a label.
    pub name: String,
}

impl Slot {
    pub fn at(referent: Referent, position: Option<usize>) -> Option<Self> {
        Some(Self { referent, positions: [position, None], name: String::new() })
    }

    pub fn label(name: &str) -> Option<Self> {
        Some(Self { referent: Referent::Label, positions: [None; 2], name: name.into() })
    }
}

/// Whether a template is nothing but white space and comments.
pub(super) fn is_blank(template: &str, comment: &str) -> bool {
    let mut rest = template.trim_start();
    loop {
        let is_comment =
            ["#", "//", "${:comment}", comment].iter().any(|start| rest.starts_with(start));
        let comment = match rest.strip_prefix("/*") {
            Some(inside) => inside.split_once("*/"),
            None => is_comment.then(|| rest.split_once('\n').unwrap_or_default()),
        };
        match comment {
            Some((_, after)) => rest = after.trim_start(),
            None => return rest.is_empty(),
        }
    }
}

/// Each character stands for the byte of its own number.
pub(super) struct Text<'t> {
    pub inline: &'t dyn Inline,
    pub unique: u64,
    pub text: String,
}

impl Text<'_> {
    /// Appends a template as whole lines.
    pub fn add(
        &mut self,
        template: &str,
        slots: &[Option<Slot>],
        second_dialect: bool,
    ) -> Result<()> {
        self.text.push('\t');
        let (mut rest, mut variant) = (template, None);
        while !rest.is_empty() {
            let is_chosen = variant.is_none_or(|number| number == usize::from(second_dialect));
            let length = match rest.as_bytes() {
                [b'$', b'{', ..] => rest.find('}').map_or(rest.len(), |end| end + 1),
                [b'$', b'0'..=b'9', ..] => {
                    1 + rest[1..].bytes().take_while(u8::is_ascii_digit).count()
                }
                [b'$', b'$' | b'(' | b'|' | b')', ..] => 2,
                _ => rest.find('$').unwrap_or(rest.len()).max(1),
            };
            let piece;
            (piece, rest) = rest.split_at(length);
            match piece {
                "$(" => variant = Some(0),
                "$|" if variant.is_some() => variant = variant.map(|number| number + 1),
                "$)" if variant.is_some() => variant = None,
                _ if !is_chosen => {}
                "$|" => self.text.push('|'),
                "$)" => self.text.push('}'),
                // In the second dialect this only marks a number.
                "$$" if second_dialect => {}
                "${:uid}" => self.text += &self.unique.to_string(),
                "${:comment}" => self.text += self.inline.conventions().comment,
                "${:private}" => self.text += ".L",
                _ if piece == "$$" || !piece.starts_with('$') => self.text += piece,
                _ => self.operand(piece, slots, second_dialect).ok_or_else(|| {
                    let start = template.len() - rest.len() - piece.len();
                    let line =
                        template[..start].rsplit('\n').next().unwrap_or_default().trim_start();
                    let end = rest.split('\n').next().unwrap_or_default().trim_end();
                    Unsupported::new(format_args!(
                        "the operand '{piece}' of the inline assembly \"{line}{piece}{end}\""
                    ))
                })?,
            }
        }
        self.text.push('\n');
        Ok(())
    }

    fn operand(
        &mut self,
        written: &str,
        slots: &[Option<Slot>],
        second_dialect: bool,
    ) -> Option<()> {
        let inside = written
            .strip_prefix("${")
            .map_or(Some(&written[1..]), |rest| rest.strip_suffix('}'))?;
        let (number, modifier) = inside.split_once(':').unwrap_or((inside, "\0"));
        let slot = slots.get(number.parse::<usize>().ok()?)?.as_ref()?;
        let spelling = match (slot.referent, modifier.parse().ok()?) {
            (Referent::Number(number), 'c') => number.to_string(),
            (Referent::Zero, 'c' | 'n') => "0".into(),
            (Referent::Number(number), 'n') => number.wrapping_neg().to_string(),
            (Referent::Symbol | Referent::Label, 'c' | 'l') | (Referent::Label, '\0') => {
                "<symbol>".into()
            }
            (referent, modifier) => self.inline.spell(referent, modifier, second_dialect)?,
        };
        let mut rest = &*spelling.replace('$', "$$");
        while let Some((before, after)) = rest.split_once('<') {
            let view;
            (view, rest) = after.split_once('>')?;
            self.text += before;
            match slot.positions[usize::from(view.starts_with('+'))] {
                Some(position) => {
                    write!(self.text, "${{{position}:{}}}", view.trim_start_matches('+')).ok()?
                }
                None => self.text += Some(&slot.name).filter(|name| !name.is_empty())?,
            }
        }
        self.text += rest;
        Some(())
    }
}
