//! The AArch64 target.
//!
//! Internal to Lanewright, with no stable interface.

mod abi;
mod assembler;
pub mod cpu;
mod elf;
mod encode;
mod frame;
mod inline;
mod intrinsics;
mod legalize;
mod neon;
mod operands;
mod passes;
mod peephole;
mod print;
mod protection;
mod select;
mod spill;
mod sve;
mod target;
mod variadic;
mod whole_vectors;

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct AArch64;
