//! Compiles the target's description into tables.

#[path = "build/encoding.rs"]
mod encoding;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use lanewright_gen::{Description, encoding_source, lines, rules};

fn generate() -> Result<(), Box<dyn Error>> {
    let output = PathBuf::from(std::env::var("OUT_DIR")?);
    let mut description = Description::read(Path::new(""))?;
    let registers = &description.registers;
    let state = registers.units_of(&[registers.register("vl")?, registers.register("vtype")?]);
    for row in &mut description.instructions.rows {
        if row.operands.iter().any(|operand| matches!(&*operand.kind, "setting" | "masked")) {
            row.reads |= state;
        }
    }
    std::fs::write(output.join("machine.rs"), description.machine_source())?;
    std::fs::write(output.join("syntax.rs"), description.syntax_source())?;
    std::fs::write(
        output.join("encodings.rs"),
        encoding_source(&description.instructions.rows, encoding::compile)?,
    )?;
    let rules = lines::read(Path::new("select.rules"))?;
    std::fs::write(output.join("rules.rs"), rules::compile(&rules, &description.instructions)?)?;
    Ok(())
}

fn main() -> ExitCode {
    match generate() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
