//! What the instruction sets of ARMv7 and AArch64 have in common.
//!
//! Internal to Lanewright, with no stable interface.

mod condition;
mod float;
pub mod joining;
pub mod neon;

pub use condition::Condition;
pub use float::{float_immediate, float_immediate_value, rounding_mode, with_rounding_mode};
pub use neon::constant::byte_mask;
