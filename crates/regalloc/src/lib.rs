//! Register allocation and its checker.
//!
//! An allocator takes a function from `Stage::Selected` to `Stage::Allocated`. It reasons in
//! register units and learns every constraint from the operands, so nothing here names a target.
//!
//! Internal to Lanewright, with no stable interface.

mod checker;
mod classes;
mod fast;
mod global;
mod live_sets;
mod moves;
mod order;
mod pressure;
mod slots;
mod statistics;
mod target;

pub use checker::{CheckError, check};
pub use fast::Allocator;
pub use global::{Algorithm, Decision, Event, Moment, Outcome, Trace, TracedInterval};
pub use pressure::{Pressure, PressureSet, PressureSets, Tracker};
pub use statistics::Statistics;
pub use target::{Environment, Target, spill_access};
