//! Reads the encoding column of a row: one instruction word, or several with `;` between them.
//!
//! | term | meaning |
//! |---|---|
//! | `0xe0000000`, `13<<21` | bits that are always set |
//! | `m@8` | the number of the core register `m`, from bit 8 up |
//! | `m@0,5` | that of an s, d or q register: four bits from bit 0 up, and the fifth in bit 5 |
//! | `k@16:4/12`, `k-1@16:5` | four bits of `k` without its lowest twelve; five bits of one less |
//! | `q`, `size=20` | bit 6 if the row's arrangement fills a q register; its scale, from bit 20 up |
//! | `left=k`, `right=k` | the count of a vector shift, with the mark of the arrangement |
//! | `byte=k` | a modified immediate |
//! | `op2=y` | the operand `y` of type `op2` |
//! | `s=CALL-8` | the relocation `R_ARM_CALL` against the symbol `s`, less eight |
//! | `branch` | the distance to the first operand |
//! | `literal=s`, `mark=d`, `nothing` | a word of data; the mapping symbol `$d`; no code |
//! | `expanded` | the row stands for others, which `src/encode/expand.rs` chooses |
//!
//! In a row of one word, an operand needs no term if it is an `op2`, an address, a list or a
//! condition, or if it is a register with the manual's name: `d`, `t`, `n`, `s` or `m`.

use lanewright_gen::Row;
use lanewright_gen::instructions::{Part, RowOperand};
use lanewright_gen::words::{Field, Word, number};

use crate::arrangement::Arrangement;

/// For each name, the place of a core register and that of any other.
const USUAL_PLACES: [(&str, &str, &str); 5] = [
    ("d", "12", "12,22"),
    ("t", "12", "12,22"),
    ("n", "16", "16,7"),
    ("s", "8", ""),
    ("m", "0", "0,5"),
];

fn fields(row: &Row, name: &str, place: &str) -> Result<Vec<Field>, String> {
    let operand = row.operand(name.trim_end_matches("-1"))?;
    let field =
        |source, low, width, skipped| Field { operand: operand.index, source, low, width, skipped };
    if let Some((four, fifth)) = place.split_once(',') {
        let [four, fifth] = [number(four)?, number(fifth)?];
        let register = |of_four, of_fifth| {
            vec![field("Register", four, 4, of_four), field("Register", fifth, 1, of_fifth)]
        };
        // The number of a q register is even, so that of a part of it only sets further bits.
        let part =
            |low, skipped| Field { operand: operand.index + 1, ..field("Number", low, 1, skipped) };
        return Ok(match &operand.kind[..] {
            "spr" | "as_lane" => register(1, 0),
            "single" => vec![field("Register", four, 4, 0), part(four, 1), part(fifth, 0)],
            kind if kind.starts_with("half") => [register(0, 4), vec![part(four, 0)]].concat(),
            _ => register(0, 4),
        });
    }
    let source = match operand.class() {
        Some(_) => "Register",
        None if name.ends_with("-1") => "Predecessor",
        None => "Number",
    };
    Ok(vec![Field::at(operand.index, source, place, 4)?])
}

fn form(row: &Row, key: &str, value: &str) -> Result<String, String> {
    let (relocation, less) = value.split_once('-').unwrap_or((value, "0"));
    Ok(match key {
        "op2" => format!("Flexible {{ at: {} }}", row.operand(value)?.index),
        "literal" => "Literal".into(),
        "mark" => format!("Mark {{ is_data: {} }}", value == "d"),
        _ => format!(
            "Relocated {{ at: {}, kind: elf::R_ARM_{relocation} as u8, less: {less} }}",
            row.operand(key)?.index
        ),
    })
}

/// Adds a term that only NEON has to `word`, and says whether it is one.
fn vector_term(row: &Row, term: &str, word: &mut Word) -> Result<bool, String> {
    let (key, value) = term.split_once('=').unwrap_or((term, ""));
    match key {
        "q" => word.bits |= u32::from(Arrangement::of(row)?.is_full) << 6,
        "size" => word.bits |= Arrangement::of(row)?.scale << number(value)?,
        "left" | "right" => {
            let (operand, width) = (row.operand(value)?.index, 3 + Arrangement::of(row)?.scale);
            let source = if key == "left" { "Number" } else { "Negation" };
            word.bits |= if width == 6 { 1 << 7 } else { 1 << (16 + width) };
            word.fields.push(Field { operand, source, low: 16, width, skipped: 0 });
        }
        "byte" => {
            let byte = row.operand(value)?;
            for place in ["0:4", "16:3/4", "24:1/7"] {
                word.fields.push(Field::at(byte.index, "Number", place, 0)?);
            }
            if byte.kind == "moved" {
                word.fields.push(Field::at(byte.index + 1, "Number", "9:2/3", 0)?);
            }
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn word(row: &Row, text: &str) -> Result<Word, String> {
    let mut word = Word::default();
    for term in text.split_whitespace() {
        if vector_term(row, term, &mut word)? {
            continue;
        } else if let Some((name, place)) = term.split_once('@') {
            word.fields.extend(fields(row, name, place)?);
        } else if let Some((key, value)) = term.split_once('=') {
            word.form = form(row, key, value)?;
        } else if matches!(term, "branch" | "expanded" | "nothing") {
            word.form = term[..1].to_uppercase() + &term[1..];
        } else {
            word.set(term)?;
        }
    }
    Ok(word)
}

/// Adds what a row of one word need not say of `operand`.
fn complete(row: &Row, operand: &RowOperand, word: &mut Word) -> Result<(), String> {
    let (at, is_plain) = (operand.index, word.form == "Plain");
    match &operand.kind[..] {
        _ if word.fields.iter().any(|field| field.operand == at) => {}
        "cc" => word.fields.extend(fields(row, &operand.name, "28")?),
        "op2" if is_plain => word.form = format!("Flexible {{ at: {at} }}"),
        "list" if is_plain => word.form = "List".into(),
        "mem" | "mem8" | "mem_vfp" if is_plain => {
            let mode = [("mem", "Word"), ("mem8", "Short")]
                .into_iter()
                .find(|each| each.0 == operand.kind);
            let mode = mode.map_or("Float", |each| each.1);
            word.form = format!("Memory {{ at: {at}, mode: Mode::{mode} }}");
        }
        kind => {
            let usual = USUAL_PLACES.iter().find(|each| each.0 == operand.name);
            if let Some(&(name, core, other)) =
                usual.filter(|_| matches!(operand.parts[..], [Part::Register(_), ..]))
            {
                word.fields.extend(fields(row, name, if kind == "gpr" { core } else { other })?);
            }
        }
    }
    Ok(())
}

pub fn words(row: &Row) -> Result<Vec<Word>, String> {
    let words = row.encoding.split(';').map(|text| word(row, text));
    let mut words = words.collect::<Result<Vec<_>, _>>()?;
    if let [word] = &mut words[..] {
        row.operands.iter().try_for_each(|operand| complete(row, operand, word))?;
    }
    Ok(words)
}
