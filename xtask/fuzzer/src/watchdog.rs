//! Aborts when one input takes too much CPU time, upon which libFuzzer saves the input.
//! libFuzzer's own limit goes by the clock, so a busy machine would trip it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{process, thread};

/// A release build takes about a sixth as long.
const CPU_SECONDS: i64 = 60;

/// Odd while an input is being compiled.
static PHASE: AtomicU64 = AtomicU64::new(0);

pub fn start() {
    thread::spawn(|| {
        let (mut seen, mut since) = (0, 0);
        loop {
            thread::sleep(Duration::from_secs(1));
            let (phase, now) = (PHASE.load(Relaxed), cpu_seconds());
            if phase != seen || phase % 2 == 0 {
                (seen, since) = (phase, now);
            } else if now - since >= CPU_SECONDS {
                eprintln!("the input takes more than {CPU_SECONDS} s");
                process::abort();
            }
        }
    });
}

pub fn watch<T>(work: impl FnOnce() -> T) -> T {
    PHASE.fetch_add(1, Relaxed);
    let result = work();
    PHASE.fetch_add(1, Relaxed);
    result
}

fn cpu_seconds() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec
}
