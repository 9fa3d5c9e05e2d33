//! The ARMv7-A target: A32 code for the procedure call standard with VFP.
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
mod pools;
mod print;
mod select;
mod spill;
mod target;
mod unwind;

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct Arm;
