//! Functions that loaded code registers to run when it is unloaded, or when a thread ends.
//!
//! An image acts like a shared library: its first address is its `__dso_handle`, under which the C
//! library keeps its functions and `__cxa_finalize` runs them. glibc links `atexit` and its kin
//! statically, so that each binary can pass its own handle, and the stand-ins here do that job.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, Weak};

use super::resident::Resident;
use super::threads;
use crate::{Error, Result};

type Function = unsafe extern "C-unwind" fn(*mut c_void);

unsafe extern "C" {
    fn __cxa_atexit(function: usize, argument: usize, handle: usize) -> c_int;
    fn __cxa_at_quick_exit(function: usize, handle: usize) -> c_int;
    fn __register_atfork(prepare: usize, parent: usize, child: usize, handle: usize) -> c_int;
    fn __cxa_finalize(handle: usize);
    fn __cxa_thread_atexit_impl(function: extern "C" fn(usize), it: usize, owner: usize) -> c_int;
}

/// That of a thread-local variable. It is skipped if its image has gone when the thread ends.
pub struct Destructor {
    image: Weak<Resident>,
    function: Function,
    argument: *mut c_void,
}

/// What `name` means in the image at `start`, if it has to do with exits.
pub fn stand_in(name: &[u8], start: usize) -> Option<usize> {
    Some(match name {
        b"__dso_handle" => return Some(start),
        b"atexit" => at_exit as *const (),
        b"at_quick_exit" => at_quick_exit as *const (),
        b"pthread_atfork" => at_fork as *const (),
        b"__cxa_atexit" => at_exit_with as *const (),
        b"__cxa_thread_atexit" | b"__cxa_thread_atexit_impl" => at_thread_exit as *const (),
        _ => return None,
    } as usize)
}

/// Has `function` run when the image at `start` goes, or at the latest when the process exits.
pub fn add(function: usize, start: usize) -> Result<()> {
    // SAFETY: whoever loads an image vouches for its destructors.
    match unsafe { __cxa_atexit(function, 0, start) } {
        0 => Ok(()),
        _ => Err(Error::System("cannot register a destructor".into())),
    }
}

/// Runs what the image has registered: for the calling thread, and then for the process.
pub fn run(image: &Arc<Resident>) {
    run_for_thread(Some(image));
    // SAFETY: the image is still mapped.
    unsafe { __cxa_finalize(image.memory.range().start) };
}

/// The last to be registered runs first, and may register more. An exception aborts.
extern "C" fn run_for_thread(only: Option<&Arc<Resident>>) {
    let is_due = |it: &Destructor| only.is_none_or(|image| it.image.as_ptr() == Arc::as_ptr(image));
    let take = |thread: &threads::Thread| {
        let mut destructors = thread.destructors.borrow_mut();
        destructors.iter().rposition(is_due).map(|last| destructors.remove(last))
    };
    while let Ok(Some(Destructor { image, function, argument })) = threads::with(take) {
        if let Some(_mapped) = image.upgrade() {
            // SAFETY: the image asked for this call, and cannot be unmapped during it.
            unsafe { function(argument) };
        }
    }
}

/// The handle of the first image that holds one of these addresses, or else the program's.
fn handle_of(addresses: &[usize]) -> usize {
    let image = addresses.iter().find_map(|&address| Resident::around(address));
    image.map_or(0, |image| image.memory.range().start)
}

unsafe extern "C" fn at_exit(function: usize) -> c_int {
    // SAFETY: the loaded code answers for its arguments.
    unsafe { at_exit_with(function, 0, 0) }
}

unsafe extern "C" fn at_exit_with(function: usize, argument: usize, handle: usize) -> c_int {
    // SAFETY: the loaded code answers for its arguments.
    unsafe { __cxa_atexit(function, argument, handle_of(&[handle, function, argument])) }
}

unsafe extern "C" fn at_quick_exit(function: usize) -> c_int {
    // SAFETY: the loaded code answers for its arguments.
    unsafe { __cxa_at_quick_exit(function, handle_of(&[function])) }
}

unsafe extern "C" fn at_fork(prepare: usize, parent: usize, child: usize) -> c_int {
    // SAFETY: the loaded code answers for its arguments.
    unsafe { __register_atfork(prepare, parent, child, handle_of(&[prepare, parent, child])) }
}

unsafe extern "C" fn at_thread_exit(
    function: Function,
    argument: *mut c_void,
    handle: usize,
) -> c_int {
    extern "C" fn thread_ends(_: usize) {
        run_for_thread(None);
        let _ = threads::with(|thread| thread.awaits_exit.set(false));
    }
    let Some(image) = Resident::around(handle).or_else(|| Resident::around(function as usize))
    else {
        return -1;
    };
    let add = |thread: &threads::Thread| {
        let mut destructors = thread.destructors.borrow_mut();
        destructors.retain(|each| each.image.strong_count() > 0);
        destructors.push(Destructor { image: Arc::downgrade(&image), function, argument });
        thread.awaits_exit.replace(true)
    };
    match threads::with(add) {
        Ok(true) => 0,
        // SAFETY: the function ignores its argument, and its own address names its library.
        Ok(false) => unsafe {
            __cxa_thread_atexit_impl(thread_ends, 0, thread_ends as *const () as usize)
        },
        Err(_) => -1,
    }
}
