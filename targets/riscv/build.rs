//! Compiles the target's description into tables.

#[path = "build/encoding.rs"]
mod encoding;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use lanewright_gen::{Description, encoding_source};

fn generate() -> Result<(), Box<dyn Error>> {
    let mut description = Description::read(Path::new(""))?;
    let registers = &description.registers;
    let state = registers.units_of(&[registers.register("vl")?, registers.register("vtype")?]);
    for row in &mut description.instructions.rows {
        if row.operands.iter().any(|operand| matches!(&*operand.kind, "setting" | "maskable")) {
            row.reads |= state;
            row.effects.push("variadic");
        }
    }
    lanewright_gen::write_aliases(&[])?;
    description.write_sources(encoding_source(&description.instructions.rows, encoding::compile)?)
}

fn main() -> ExitCode {
    lanewright_gen::report(generate())
}
