//! Shows why a function's code came out as it did.
//!
//! A [`Recorder`] watches one function go through the pipeline and makes a [`Detail`] of it. An
//! [`Explanation`] holds those and the [`Figures`] of every function, and becomes one HTML page or
//! a few lines of text. The page's own code is in `page/`.
//!
//! Internal to Lanewright, with no stable interface.

mod allocation;
mod assembly;
mod column;
mod detail;
mod figures;
mod findings;
mod graph;
mod grouping;
mod input;
mod legalization;
mod lineage;
mod page;
mod passes;
mod recorder;
mod snapshot;
mod summary;

pub use allocation::Allocation;
pub use assembly::{Code, Encoding};
pub use detail::Detail;
pub use figures::{Figures, Trial};
pub use input::Input;
pub use recorder::Recorder;

pub struct Explanation {
    /// The input's name, the target's triple, and the flags as they were given.
    pub input: String,
    pub triple: String,
    pub flags: String,
    /// In the module's order.
    pub functions: Vec<Entry>,
}

pub struct Entry {
    pub name: String,
    pub figures: Figures,
    pub detail: Option<Detail>,
}
