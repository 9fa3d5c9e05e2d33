//! Links relocatable ELF objects into the running process.
//!
//! An [`Image`] is one mapping: code and constants, which become executable only once they are no
//! longer writable, and then variables. Whatever lies outside it is reached through a slot or a
//! stub inside it, so the image may be anywhere. Objects must therefore be position-independent,
//! take no declaration to be near, and use the general-dynamic model for thread-local variables.
//!
//! Internal to Lanewright, with no stable interface.

#![allow(unsafe_code)]

#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), path = "unhosted.rs")]
mod hosted;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::fmt;
use std::ptr::NonNull;
use std::sync::Arc;

pub use hosted::{Image, open_library, program_arguments};

/// Gives the address of a symbol that no object defines. For a thread-local variable it is asked
/// on each thread that uses the variable, for that thread's copy.
pub type Resolver = Arc<dyn Fn(&CStr) -> Option<NonNull<c_void>> + Send + Sync>;

#[derive(Clone, Default)]
pub struct Options {
    /// Is asked before the process's own symbols are searched.
    pub resolver: Option<Resolver>,
    /// Keeps the objects, for gdb to read.
    pub debugger: bool,
    /// Lists the functions in the file where perf looks for them.
    pub perf_map: bool,
}

/// What the C library passes to constructors and to `main`.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub count: c_int,
    pub values: *mut *mut c_char,
    pub environment: *mut *mut c_char,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A symbol is missing, or is defined twice.
    Link(String),
    Unsupported(String),
    /// The operating system has refused something.
    System(String),
    /// An object is not well formed.
    Damaged(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Link(message) | Self::System(message) => f.write_str(message),
            Self::Unsupported(construct) => write!(f, "cannot load {construct}"),
            Self::Damaged(fault) => write!(f, "cannot load a damaged object: {fault}"),
        }
    }
}

impl std::error::Error for Error {}

type Result<T, E = Error> = std::result::Result<T, E>;
