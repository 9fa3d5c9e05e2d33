//! What the JIT keeps for each thread.
//!
//! It hangs on a POSIX key and not on `thread_local!`, because loaded code still uses its
//! variables in the destructors of C++ and of other keys, when Rust's may be gone.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::OnceLock;

use super::exits::Destructor;
use super::thread_locals::Instance;
use crate::{Error, Result};

/// POSIX promises four rounds of key destructors. The last is left to sanitizers.
const ROUNDS_TO_STAY: u8 = 2;

#[derive(Default)]
pub struct Thread {
    /// By the number of the area.
    pub instances: RefCell<Vec<Option<Instance>>>,
    pub destructors: RefCell<Vec<Destructor>>,
    /// Whether the C library will call for the destructors.
    pub awaits_exit: Cell<bool>,
    rounds: Cell<u8>,
}

static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();

#[inline]
pub fn key() -> Result<libc::pthread_key_t> {
    let create = || {
        let mut key = 0;
        // SAFETY: `release` takes what `with` stores.
        (unsafe { libc::pthread_key_create(&mut key, Some(release)) } == 0).then_some(key)
    };
    KEY.get_or_init(create).ok_or_else(|| Error::System("no key for threads is left".into()))
}

/// Runs `action` on the calling thread's state.
#[inline]
pub fn with<T>(action: impl FnOnce(&Thread) -> T) -> Result<T> {
    let key = key()?;
    // SAFETY: the key holds null or a box that only this thread sees, and that is freed only by
    // the key's destructor, which cannot run during `action`.
    unsafe {
        let mut thread = libc::pthread_getspecific(key).cast::<Thread>();
        if thread.is_null() {
            thread = Box::into_raw(Box::default());
            libc::pthread_setspecific(key, thread.cast());
        }
        Ok(action(&*thread))
    }
}

unsafe extern "C" fn release(thread: *mut c_void) {
    // SAFETY: the key has given up the box that `with` made. It gets it back, or else it is freed.
    unsafe {
        let rounds = &(*thread.cast::<Thread>()).rounds;
        match key() {
            Ok(key) if rounds.replace(rounds.get() + 1) < ROUNDS_TO_STAY => {
                libc::pthread_setspecific(key, thread);
            }
            _ => drop(Box::from_raw(thread.cast::<Thread>())),
        }
    }
}
