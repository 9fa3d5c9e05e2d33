//! The ARMv7-A target: A32 code for the procedure call standard with VFP.
//!
//! Internal to Lanewright, with no stable interface.

mod abi;
mod assembler;
mod branches;
pub mod cpu;
mod elf;
mod encode;
mod frame;
mod inline;
mod intrinsics;
mod legalize;
mod neon;
mod operands;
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
