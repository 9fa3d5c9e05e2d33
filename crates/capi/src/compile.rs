//! A module to an object or to assembly.

use std::ffi::c_void;
use std::ptr;

use crate::arguments::{bytes, free, produce};
use crate::error::Error;
use crate::options::Options;

/// An object or assembly text. No zero follows it.
pub struct Buffer {
    bytes: Vec<u8>,
}

/// Compiles `size` bytes of LLVM IR, text or bitcode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_compile(
    options: Option<&Options>,
    module: *const c_void,
    size: usize,
    result: *mut *mut Buffer,
) -> *mut Error {
    // SAFETY: the caller passes the bytes, and room for the result.
    unsafe {
        produce(result, || {
            let options = options.cloned().unwrap_or_default().compiling;
            Ok(Buffer { bytes: lanewright::compile(bytes(module, size, "module")?, &options)? })
        })
    }
}

/// The bytes, which last as long as the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_buffer_data(buffer: Option<&Buffer>) -> *const c_void {
    buffer.map_or(ptr::null(), |buffer| buffer.bytes.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn lanewright_buffer_size(buffer: Option<&Buffer>) -> usize {
    buffer.map_or(0, |buffer| buffer.bytes.len())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_buffer_free(buffer: *mut Buffer) {
    // SAFETY: the caller gives back its own buffer.
    unsafe { free(buffer) }
}
