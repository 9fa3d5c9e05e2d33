//! What the instruction sets of ARMv7 and AArch64 have in common.
//!
//! Internal to Lanewright, with no stable interface.

mod condition;
mod extension;
mod float;
pub mod joining;
pub mod neon;
mod rows;

pub use condition::Condition;
pub use extension::comparable;
pub use float::{float_immediate, float_immediate_value, rounding_mode, with_rounding_mode};
pub use neon::constant::{byte_mask, byte_mask_value};
pub use rows::{lane_scale, sibling, sized};
