//! The command in the place of a C compiler, of cargo and of llc, under the tools that call those.

mod builds;
mod cargo;
mod cc;
mod names;
mod shell;
