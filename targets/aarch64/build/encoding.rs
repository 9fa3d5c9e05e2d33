//! Reads the encoding column of a row: one instruction word, or several with `;` between them.
//!
//! | term | meaning |
//! |---|---|
//! | `0x0b000000`, `3<<22` | bits that are always set |
//! | `m@16` | the number of the register `m`, from bit 16 up |
//! | `k@15:7/3` | seven bits of `k` from bit 15 up, without its lowest three |
//! | `-k@16:5`, `~k@10:5` | the same of its negation, or of its complement |
//! | `k-1@16:4` | the same of one less than it |
//! | `s=CALL26` | the relocation `R_AARCH64_CALL26` against the symbol `s` |
//! | `addend=k` | the immediate of `add` or `cmp`, whose sign may flip the operation |
//! | `memory=p/3` | the address `p` of 2³ bytes; the bits are those of the unscaled form |
//! | `branch=19` | the distance to the first operand, in a field of that width |
//! | `expanded` | the row stands for others, which `src/encode/expand.rs` chooses |
//!
//! These depend on the arrangement that ends the row's name:
//!
//! | term | meaning |
//! |---|---|
//! | `q`, `size=22` | bit 30 if it has 128 bits; the size of a lane, from that bit up |
//! | `qs` | `q`, or for a lone letter the bits of the scalar form |
//! | `left=k`, `right=k` | `immh:immb` for a shift by `k` |
//! | `lane=i`, `lane=` | `imm5` for the lane `i`, or for none |
//! | `factor=i` | the register `m` and its lane `i`, in an operation by element |
//!
//! In a row of one word, registers need no term if they have the manual's names: `d` and `t` go
//! to bit 0, `n` to bit 5, `a` and `u` to bit 10, and `m` to bit 16.

use lanewright_gen::Row;
use lanewright_gen::words::{Field, Word};

use crate::arrangement::Arrangement;

const USUAL_PLACES: [(&str, u32); 6] =
    [("d", 0), ("t", 0), ("n", 5), ("a", 10), ("u", 10), ("m", 16)];

fn field(row: &Row, name: &str, place: &str) -> Result<Field, String> {
    let operand = row.operand(name.trim_start_matches(['-', '~']).trim_end_matches("-1"))?;
    let source = match name.as_bytes()[0] {
        b'-' => "Negation",
        b'~' => "Complement",
        _ if name.ends_with("-1") => "Predecessor",
        _ if operand.class().is_some() => "Register",
        _ => "Number",
    };
    Field::at(operand.index, source, place, 5)
}

fn form(row: &Row, key: &str, value: &str) -> Result<String, String> {
    let (name, scale) = value.split_once('/').unwrap_or((value, ""));
    Ok(match key {
        "addend" => format!("Addend {{ at: {} }}", row.operand(name)?.index),
        "memory" => format!("Memory {{ at: {}, scale: {scale} }}", row.operand(name)?.index),
        "branch" => format!("Branch {{ width: {value} }}"),
        _ => format!(
            "Relocated {{ at: {}, kind: elf::R_AARCH64_{value} as u16 }}",
            row.operand(key)?.index
        ),
    })
}

/// A term that depends on the arrangement, as terms that do not.
fn plain_terms(row: &Row, term: &str) -> Result<String, String> {
    let (key, value) = term.split_once('=').unwrap_or((term, ""));
    if !matches!(key, "q" | "qs" | "size" | "left" | "right" | "lane" | "factor") {
        return Ok(term.into());
    }
    let arrangement = Arrangement::of(row)?;
    Ok(match (key, arrangement.scale) {
        ("qs", _) if arrangement.is_scalar() => "5<<28".into(),
        ("q" | "qs", _) => format!("{}<<30", u32::from(arrangement.is_full())),
        ("size", scale) => format!("{scale}<<{value}"),
        ("left", scale) => format!("1<<{} {value}@16:{}", 19 + scale, 3 + scale),
        ("right", scale) => format!("1<<{} -{value}@16:{}", 19 + scale, 3 + scale),
        ("lane", scale) if value.is_empty() => format!("1<<{}", 16 + scale),
        ("lane", scale) => format!("1<<{} {value}@{}:{}", 16 + scale, 17 + scale, 4 - scale),
        (_, 1) => format!("m@16:4 {value}@20:2 {value}@11:1/2"),
        (_, 2) => format!("{value}@21:1 {value}@11:1/1"),
        _ => format!("{value}@11:1"),
    })
}

fn word(row: &Row, text: &str) -> Result<Word, String> {
    let mut word = Word::default();
    let terms = text.split_whitespace().map(|term| plain_terms(row, term));
    for term in terms.collect::<Result<Vec<_>, _>>()?.join(" ").split(' ') {
        if let Some((name, place)) = term.split_once('@') {
            word.fields.push(field(row, name, place)?);
        } else if let Some((key, value)) = term.split_once('=') {
            word.form = form(row, key, value)?;
        } else if term == "expanded" {
            word.form = "Expanded".into();
        } else {
            word.set(term)?;
        }
    }
    Ok(word)
}

pub fn words(row: &Row) -> Result<Vec<Word>, String> {
    let words = row.encoding.split(';').map(|text| word(row, text));
    let mut words = words.collect::<Result<Vec<_>, _>>()?;
    if let [Word { fields, .. }] = &mut words[..] {
        for (name, low) in USUAL_PLACES {
            if let Ok(operand) = row.operand(name)
                && operand.class().is_some()
                && fields.iter().all(|field| field.operand != operand.index)
            {
                fields.push(field(row, name, &low.to_string())?);
            }
        }
    }
    Ok(words)
}
