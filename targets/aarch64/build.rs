//! Compiles the target's description into tables.

#[path = "build/arrangement.rs"]
mod arrangement;
#[path = "build/encoding.rs"]
mod encoding;

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use lanewright_gen::instructions::SyntaxPiece;
use lanewright_gen::{Description, Row};

use self::arrangement::Arrangement;
use self::encoding::{Field, Word};

/// What a row's syntax writes for the characters that mean something else in a description.
const STAND_INS: [(&str, &str); 5] = [("((", "{"), ("))", "}"), ("(", "["), (")", "]"), ("$", "#")];

/// `WORDS`, which starts with the first word of each row, and the `FIELDS` that they share.
fn encoding_source(rows: &[Row]) -> Result<String, lanewright_gen::Error> {
    let (mut firsts, mut others, mut fields) = (String::new(), Vec::new(), Vec::new());
    let mut starts = HashMap::new();
    for row in rows {
        let words = encoding::words(row).map_err(|message| row.line.error(message))?;
        let mut next = 0;
        for (position, Word { bits, form, fields: own }) in words.into_iter().enumerate().rev() {
            let count = own.len();
            let start = *starts.entry(own.clone()).or_insert_with(|| {
                fields.extend(own);
                fields.len() - count
            });
            let word = format!(
                "Word {{ bits: {bits:#x}, form: Form::{form}, start: {start}, count: {count}, next: {next} }},\n"
            );
            if position == 0 {
                firsts += &word;
            } else {
                next = rows.len() + others.len();
                others.push(word);
            }
        }
    }
    let field = |Field { operand, source, low, width, skipped }| {
        format!(
            "Field {{ operand: {operand}, source: Source::{source}, low: {low}, width: {width}, skipped: {skipped} }},\n"
        )
    };
    let (others, fields) = (others.concat(), fields.into_iter().map(field).collect::<String>());
    Ok(format!(
        "static WORDS: &[Word] = &[{firsts}{others}];\nstatic FIELDS: &[Field] = &[{fields}];\n"
    ))
}

fn spell_out(row: &mut Row) -> Result<(), String> {
    let arrangement = Arrangement::of(row);
    if row.encoding.contains("qs") && arrangement.clone()?.is_scalar() {
        arrangement::spell_as_scalar(&mut row.syntax);
    }
    for piece in &mut row.syntax {
        let SyntaxPiece::Text(text) = piece else { continue };
        *text = STAND_INS.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
        if text.contains('%') {
            *text = arrangement.clone()?.fill_in(text);
        }
    }
    Ok(())
}

fn generate() -> Result<(), Box<dyn Error>> {
    let mut description = Description::read(Path::new(""))?;
    for row in &mut description.instructions.rows {
        spell_out(row).map_err(|message| row.line.error(message))?;
    }
    lanewright_gen::write_aliases(&[&STAND_INS[..], &[("`", "("), ("'", ")")]].concat())?;
    description.write_sources(encoding_source(&description.instructions.rows)?)
}

fn main() -> ExitCode {
    lanewright_gen::report(generate())
}
