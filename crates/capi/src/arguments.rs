//! Pointers from C as Rust's types. Null is an error; any other pointer is taken to be valid.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use crate::error::{Error, Outcome, guard};

pub fn required<T>(argument: Option<T>, name: &str) -> Outcome<T> {
    argument.ok_or_else(|| Error::misuse(format_args!("the argument '{name}' is NULL")))
}

pub unsafe fn text<'a>(string: *const c_char, name: &str) -> Outcome<&'a str> {
    required((!string.is_null()).then_some(()), name)?;
    // SAFETY: the caller passes a string that ends in a zero.
    let string = unsafe { CStr::from_ptr(string) };
    string.to_str().map_err(|_| Error::misuse(format_args!("the argument '{name}' is not UTF-8")))
}

pub unsafe fn slice<'a, T>(start: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    required((!start.is_null()).then_some(()), name)?;
    // SAFETY: the caller passes this many elements.
    Ok(unsafe { std::slice::from_raw_parts(start, count) })
}

pub unsafe fn bytes<'a>(start: *const c_void, size: usize, name: &str) -> Outcome<&'a [u8]> {
    // SAFETY: the conditions are the same.
    unsafe { slice(start.cast(), size, name) }
}

/// Stores a new object in `result`, or null if there is an error.
pub unsafe fn produce<T>(result: *mut *mut T, make: impl FnOnce() -> Outcome<T>) -> *mut Error {
    guard(|| {
        required((!result.is_null()).then_some(()), "result")?;
        // SAFETY: the caller passes room for a pointer.
        let store = |object| unsafe { result.write(object) };
        store(ptr::null_mut());
        store(Box::into_raw(Box::new(make()?)));
        Ok(())
    })
}

pub unsafe fn free<T>(object: *mut T) {
    if !object.is_null() {
        // SAFETY: the caller gives back a box that this crate made.
        let object = unsafe { Box::from_raw(object) };
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| drop(object)));
    }
}
