//! Compiles the target's description into tables.

#[path = "build/arrangement.rs"]
mod arrangement;
#[path = "build/encoding.rs"]
mod encoding;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use lanewright_gen::Description;

/// What a row's syntax writes for the characters that mean something else in a description.
const STAND_INS: [(&str, &str); 7] =
    [("((", "{"), ("))", "}"), ("(", "["), (")", "]"), ("$", "#"), ("`", "("), ("'", ")")];

fn generate() -> Result<(), Box<dyn Error>> {
    let mut description = Description::read(Path::new(""))?;
    description.respell(&STAND_INS);
    description.instructions.rows.iter_mut().for_each(arrangement::spell_out);
    lanewright_gen::write_aliases(&STAND_INS)?;
    description.write_sources(lanewright_gen::words::source(
        &description.instructions.rows,
        encoding::words,
    )?)
}

fn main() -> ExitCode {
    lanewright_gen::report(generate())
}
