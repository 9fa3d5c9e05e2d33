//! The x86-64 target.
//!
//! Internal to Lanewright, with no stable interface.

include!(concat!(env!("OUT_DIR"), "/machine.rs"));

/// The target, which implements what each shared crate asks of one.
#[derive(Clone, Copy, Debug)]
pub struct X86;
