//! Optimisation of machine code.
//!
//! Internal to Lanewright, with no stable interface.

mod branch_folder;
mod constants;
mod placement;
mod tails;
mod target;

pub use branch_folder::BranchFolder;
pub use constants::share_constants;
pub use placement::place_blocks;
pub use tails::duplicate_tails;
pub use target::Target;
