//! Optimisation of machine code.
//!
//! Internal to Lanewright, with no stable interface.

mod branch_folder;
mod target;

pub use branch_folder::BranchFolder;
pub use target::Target;
