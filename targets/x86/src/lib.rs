//! The x86-64 target.
//!
//! Internal to Lanewright, with no stable interface.

mod abi;
mod assembler;
pub mod cpu;
mod elf;
mod encode;
pub mod forms;
mod frame;
mod inline;
mod intrinsics;
mod legalize;
mod operands;
mod passes;
mod peephole;
mod print;
mod protection;
mod select;
mod spill;
mod target;
mod upper_halves;
mod variadic;
mod x87;

pub use operands::{SEGMENT_FS, SEGMENT_GS};

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct X86;
