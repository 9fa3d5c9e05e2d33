//! Puts off the signals that end a process, so that it can first remove a temporary file.

#![allow(unsafe_code)]

use std::{mem, ptr};

const FATAL: [i32; 5] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ];

/// Runs `action`. One of the signals that comes to this thread meanwhile takes effect afterwards.
pub fn deferred<T>(action: impl FnOnce() -> T) -> T {
    // SAFETY: a set of signals is plain bits, and each pointer is null or to one of these locals.
    let earlier = unsafe {
        let [mut fatal, mut earlier] = mem::zeroed::<[libc::sigset_t; 2]>();
        libc::sigemptyset(&mut fatal);
        for signal in FATAL {
            libc::sigaddset(&mut fatal, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &fatal, &mut earlier);
        earlier
    };
    let outcome = action();
    // SAFETY: the set was filled in above, and the pointer for the old one may be null.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &earlier, ptr::null_mut()) };
    outcome
}
