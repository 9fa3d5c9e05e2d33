//! Compiles the target's description into tables.

#[path = "build/arrangement.rs"]
mod arrangement;
#[path = "build/encoding.rs"]
mod encoding;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use lanewright_gen::instructions::SyntaxPiece;
use lanewright_gen::{Description, Row, words};

use self::arrangement::Arrangement;

/// What a row's syntax writes for the characters that mean something else in a description.
const STAND_INS: [(&str, &str); 5] = [("((", "{"), ("))", "}"), ("(", "["), (")", "]"), ("$", "#")];

fn spell_out(row: &mut Row) -> Result<(), String> {
    let arrangement = Arrangement::of(row);
    if row.encoding.contains("qs") && arrangement.clone()?.is_scalar() {
        arrangement::spell_as_scalar(&mut row.syntax);
    }
    for piece in &mut row.syntax {
        let SyntaxPiece::Text(text) = piece else { continue };
        if text.contains('%') {
            *text = arrangement.clone()?.fill_in(text);
        }
    }
    Ok(())
}

fn generate() -> Result<(), Box<dyn Error>> {
    let mut description = Description::read(Path::new(""))?;
    description.respell(&STAND_INS);
    for row in &mut description.instructions.rows {
        spell_out(row).map_err(|message| row.line.error(message))?;
    }
    lanewright_gen::write_aliases(&[&STAND_INS[..], &[("`", "("), ("'", ")")]].concat())?;
    description.write_sources(words::source(&description.instructions.rows, encoding::words)?)
}

fn main() -> ExitCode {
    lanewright_gen::report(generate())
}
