//! The RISC-V target.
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
mod operands;
mod passes;
mod print;
mod select;
mod spill;
mod target;
mod vector;

use lanewright_mir::Type;

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The width of a general register: in bits, in bytes and as a type.
const XLEN: u32 = MACHINE.pointer_bits;
const XLEN_BYTES: u32 = XLEN / 8;
const XLEN_INT: Type = Type::int(XLEN);

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct RiscV;
