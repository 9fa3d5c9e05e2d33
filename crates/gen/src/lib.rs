//! The compiler of target descriptions, which a target's build script runs.
//!
//! `registers.def` and `instructions.def` become the tables of a `Machine`. The formats are
//! described in `docs/target-descriptions.md`.
//!
//! Internal to Lanewright, with no stable interface.

pub mod instructions;
mod intrinsics;
pub mod lines;
pub mod registers;
pub mod rules;
mod tables;
pub mod words;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use instructions::{Instructions, Row, SyntaxPiece};
pub use lines::{Error, Line};
pub use registers::Registers;
pub use tables::encoding_source;

/// Everything that a target's `.def` files say.
#[derive(Debug)]
pub struct Description {
    pub registers: Registers,
    pub instructions: Instructions,
}

impl Description {
    /// Reads the description in a target's directory.
    pub fn read(directory: &Path) -> Result<Self, Error> {
        Self::with_rows(directory, &lines::read(&directory.join("instructions.def"))?)
    }

    /// The same, for a target that rewrites the lines of `instructions.def` first.
    pub fn with_rows(directory: &Path, rows: &[Line]) -> Result<Self, Error> {
        let registers = Registers::parse(&lines::read(&directory.join("registers.def"))?)?;
        Ok(Self { instructions: Instructions::parse(rows, &registers)?, registers })
    }

    /// Replaces, in the syntax of every row, each stand-in by what it stands for.
    pub fn respell(&mut self, stand_ins: &[(&str, &str)]) {
        for piece in self.instructions.rows.iter_mut().flat_map(|row| &mut row.syntax) {
            if let SyntaxPiece::Text(text) = piece {
                *text =
                    stand_ins.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
            }
        }
    }

    /// Writes what a target includes: its tables, its syntax, `encodings`, matchers and intrinsics.
    pub fn write_sources(&self, encodings: String) -> Result<(), Box<dyn std::error::Error>> {
        let output = PathBuf::from(std::env::var("OUT_DIR")?);
        let lines = lines::read(Path::new("select.rules"))?;
        let rules = rules::compile(&lines, &self.instructions)?;
        let directory = std::env::var("CARGO_PKG_NAME")?.replace("lanewright-", "targets/");
        for (name, source) in [
            ("machine.rs", self.machine_source() + &rules::listing(&lines, &directory)),
            ("syntax.rs", self.syntax_source()),
            ("encodings.rs", encodings),
            ("rules.rs", rules),
            (
                "intrinsics.rs",
                intrinsics::compile(&lines::read(Path::new("intrinsics.def"))?, self)?,
            ),
        ] {
            std::fs::write(output.join(name), source)?;
        }
        Ok(())
    }
}

/// Writes the lines of `aliases.def` for the assembler, with what each stand-in stands for.
pub fn write_aliases(stand_ins: &[(&str, &str)]) -> Result<(), Box<dyn std::error::Error>> {
    let mut text = String::new();
    for line in lines::read(Path::new("aliases.def"))? {
        let (pattern, replacement) =
            line.text.split_once("=>").ok_or_else(|| line.error("there is no `=>`"))?;
        text += &format!("{} => {}\n", pattern.trim(), replacement.trim());
    }
    let text = stand_ins.iter().fold(text, |text, (from, to)| text.replace(from, to));
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("aliases.txt"), text)?)
}

/// Ends a build script.
pub fn report(outcome: Result<(), Box<dyn std::error::Error>>) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
