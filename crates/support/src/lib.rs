//! Typed ids, pools, bit sets and sizes: the containers that every other crate is built from.
//!
//! Internal to Lanewright, with no stable interface.

mod bit_set;
mod id;
mod lists;
mod size;
mod span;

pub use bit_set::BitSet;
pub use id::{Id, IdVec};
pub use lists::Lists;
pub use size::{Align, ByteSize, ElementCount};
pub use span::Span;
