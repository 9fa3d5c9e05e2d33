//! A fast back end for LLVM IR: it reads text or bitcode, and gives an ELF object, assembly or
//! functions to call.
//!
//! - [`compile`] turns a module into an object or assembly, as [`Options`] say.
//! - [`builder`] makes a module, for a front end that has no IR yet.
//! - `jit` compiles modules into the running process.
//!
//! ```
//! let mut options = lanewright::Options::default();
//! options.triple = Some("x86_64-unknown-linux-gnu".into());
//! let object = lanewright::compile(b"define i32 @main() { ret i32 0 }", &options)?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), lanewright::Error>(())
//! ```
//!
//! Each target is a cargo feature: `aarch64`, `arm`, `riscv` and `x86`. So are `jit`, and
//! `command`, which builds the `lanewright` program. All are on by default.

#![warn(missing_docs)]

mod assembly;
pub mod builder;
#[doc(hidden)]
pub mod command;
mod driver;
mod error;
#[cfg(feature = "command")]
mod explain;
mod in_memory;
#[cfg(feature = "jit")]
pub mod jit;
mod job;
mod observer;
mod options;
mod pipeline;
mod register_listing;
mod settings;
mod spares;
mod suggestion;
mod targets;
mod threads;
mod timing;
mod whereabouts;
mod worker;

pub use error::{Error, ErrorKind, Position};
pub use options::{
    CodeModel, FileType, FramePointer, OptLevel, Options, RegisterAllocator, RelocationModel,
};

/// Compiles a module of LLVM IR, text or bitcode, and returns the contents of the output file.
///
/// The result, be it bytes or an error, does not depend on the number of threads.
pub fn compile(input: &[u8], options: &Options) -> Result<Vec<u8>, Error> {
    command::compile(input, options, &command::Extras::default(), |report| report.output)
}
