//! The compiler of target descriptions, which a target's build script runs.
//!
//! `registers.def` and `instructions.def` become the tables of a `Machine`. The formats are
//! described in `docs/target-descriptions.md`.
//!
//! Internal to Lanewright, with no stable interface.

pub mod instructions;
pub mod lines;
pub mod registers;
pub mod rules;
mod tables;

use std::path::Path;

pub use instructions::{Instructions, Row};
pub use lines::{Error, Line};
pub use registers::Registers;

/// Everything that a target's `.def` files say.
#[derive(Debug)]
pub struct Description {
    pub registers: Registers,
    pub instructions: Instructions,
}

impl Description {
    /// Reads the description in a target's directory.
    pub fn read(directory: &Path) -> Result<Self, Error> {
        let registers = Registers::parse(&lines::read(&directory.join("registers.def"))?)?;
        let rows = lines::read(&directory.join("instructions.def"))?;
        Ok(Self { instructions: Instructions::parse(&rows, &registers)?, registers })
    }
}
