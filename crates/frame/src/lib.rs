//! Frame lowering: takes a function from `Stage::Allocated` to `Stage::Final`.
//!
//! A frame's [`Shape`] is known before allocation, because it reserves registers. Afterwards one
//! scan finds what the code uses, the [`Layout`] gives each slot an address, and the [`Target`]
//! writes the prologue and the epilogues.
//!
//! Internal to Lanewright, with no stable interface.

mod addresses;
mod jump_targets;
mod layout;
mod lowering;
mod popping;
mod shape;
mod target;
mod wrapping;
mod writer;

pub use addresses::lower_addresses;
pub use jump_targets::mark_jump_targets;
pub use layout::{Anchor, Layout, SlotAddress};
pub use lowering::FrameLowering;
pub use shape::Shape;
pub use target::{Stack, Target};
pub use writer::{StackCode, Writer};

pub type Result<T> = std::result::Result<T, lanewright_mir::Unsupported>;
