//! Compiles the target's description into tables.

#[path = "build/encoding.rs"]
mod encoding;
#[path = "build/forms.rs"]
mod forms;
#[path = "build/spills.rs"]
mod spills;
#[path = "build/vector.rs"]
mod vector;
#[path = "build/vex.rs"]
mod vex;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanewright_gen::{Description, encoding_source, lines};

fn generate() -> Result<(), Box<dyn Error>> {
    let output = PathBuf::from(std::env::var("OUT_DIR")?);
    let (rows, relations) = vector::derive(lines::read(Path::new("instructions.def"))?)?;
    let description = Description::with_rows(Path::new(""), &rows)?;
    let rows = &description.instructions.rows;
    let (legacy, vex) = rows.split_at(rows.partition_point(|row| !vector::is_vex(&row.encoding)));
    std::fs::write(output.join("vex_encodings.rs"), encoding_source(vex, vex::compile)?)?;
    std::fs::write(output.join("forms.rs"), forms::source(rows, &relations))?;
    lanewright_gen::write_aliases(&[])?;
    description.write_sources(encoding_source(legacy, encoding::compile)?)
}

fn main() -> ExitCode {
    lanewright_gen::report(generate())
}
