//! The same interface where there is no GNU C library to load code with: it refuses everything.

use std::ffi::{OsStr, OsString, c_void};
use std::ptr::NonNull;

use crate::{Arguments, Error, Options, Result};

pub enum Image {}

fn refusal() -> Error {
    Error::Unsupported("code on this system; the JIT needs Linux with glibc".into())
}

impl Image {
    /// # Safety
    ///
    /// None is needed here.
    pub unsafe fn load(_: Vec<Vec<u8>>, _: &Options, _: Option<Arguments>) -> Result<Self> {
        Err(refusal())
    }

    pub fn address(&self, _: &[u8]) -> Option<NonNull<c_void>> {
        match *self {}
    }
}

/// # Safety
///
/// None is needed here.
pub unsafe fn open_library(_: &OsStr) -> Result<()> {
    Err(refusal())
}

pub fn program_arguments(_: Vec<OsString>) -> Result<Arguments> {
    Err(refusal())
}
