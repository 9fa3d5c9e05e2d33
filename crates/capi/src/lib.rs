//! Lanewright's C interface. `include/lanewright.h` is generated from this crate, so the comments
//! on its items are written for C.

#![allow(unsafe_code)]

mod arguments;
mod compile;
mod error;
mod jit;
mod options;

use std::ffi::c_char;

/// Warns of a build in which nothing can catch a panic.
#[cfg(panic = "abort")]
const _: () = {
    #[deprecated = "an internal error will abort the caller; build with `--profile library`"]
    const PANIC_IS_ABORT: () = ();
    PANIC_IS_ABORT
};

/// The library's version, which is `LANEWRIGHT_VERSION` of the header that it was built with.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
