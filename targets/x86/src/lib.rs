//! The x86-64 target.
//!
//! Internal to Lanewright, with no stable interface.

mod abi;
mod legalize;
mod select;
mod target;
mod variadic;
mod x87;
mod branches;
pub mod cpu;
mod elf;
mod encode;
pub mod forms;
mod frame;
mod operands;
mod print;
mod spill;
mod upper_halves;

pub use operands::{SEGMENT_FS, SEGMENT_GS};

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct X86;
