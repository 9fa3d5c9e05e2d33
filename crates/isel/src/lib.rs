//! From LLVM IR to a target's instructions: translate, combine, legalize, bank, select.
//!
//! Each pass is a value that a worker keeps, so that its arrays are reused from one function to
//! the next. All of them write instructions through one [`Builder`], and so do the hooks of
//! [`Target`].
//!
//! Internal to Lanewright, with no stable interface.

mod builder;
pub mod call;
mod combine;
pub mod inline;
pub mod intrinsics;
pub mod legalize;
pub mod optimize;
mod regbank;
mod renames;
pub mod select;
mod target;
mod translate;

pub use builder::{Active, Bits, Builder, Input, LaneArray, Op, Results};
pub use combine::Combiner;
pub use legalize::Legalizer;
pub use regbank::select_banks;
pub use select::InstructionSelector;
pub use target::{Context, Target, Trampoline};
pub use translate::{FunctionOptions, Requests, Translator};

pub type Result<T> = std::result::Result<T, lanewright_mir::Unsupported>;
