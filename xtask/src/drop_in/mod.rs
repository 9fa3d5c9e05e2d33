//! The command in whole builds. These take minutes; `tests/drop_in` has the quick tests.

pub mod gain;
pub mod install;
pub mod projects;
pub mod self_build;

/// The flags with which `--sample` builds Lanewright: for the host alone.
const ONE_TARGET: [&str; 3] = ["--no-default-features", "--features", "x86,command"];
