//! Compiling and dropping leaves nothing behind. This is alone in its process, so that no other
//! test's memory is counted.

#![allow(unsafe_code)]

use std::fs;

use lanewright::jit::Jit;
use lanewright::{OptLevel, Options};

const CYCLES: usize = 100_000;
const WARM_UP: usize = 1000;
/// Less than the smallest allocation in one cycle of every ten.
const MOST_GROWTH_KIB: usize = 256;

/// Has something in each of the process's lists: an unwind table, a thread-local variable, and
/// functions to run when the thread ends and when the module goes.
const MODULE: &[u8] = b"
@counter = thread_local global i32 41
@__dso_handle = external hidden global i8
declare i32 @__cxa_atexit(ptr, ptr, ptr)
declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
define i32 @f(ptr %end) uwtable {
  call i32 @__cxa_atexit(ptr %end, ptr null, ptr @__dso_handle)
  call i32 @__cxa_thread_atexit(ptr %end, ptr null, ptr @__dso_handle)
  %old = atomicrmw add ptr @counter, i32 1 monotonic
  ret i32 %old
}";

/// The size of the address space, and of what is resident.
fn sizes_kib() -> [usize; 2] {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    ["VmSize:", "RssAnon:"].map(|key| {
        let rest = status.split_once(key).unwrap().1;
        rest.split_whitespace().next().unwrap().parse().unwrap()
    })
}

#[test]
fn memory_stays_flat() {
    extern "C" fn end() {}
    let mut options = Options::default();
    options.level = OptLevel::None;
    let jit = Jit::new(options);
    // SAFETY: the function has this type.
    let cycle = |_| unsafe {
        let code = jit.load(MODULE).unwrap();
        assert_eq!(code.function::<extern "C" fn(extern "C" fn()) -> i32>("f").unwrap()(end), 41);
    };
    (0..WARM_UP).for_each(cycle);
    let before = sizes_kib();
    (0..CYCLES).for_each(cycle);
    let after = sizes_kib();
    assert!((0..2).all(|it| after[it] <= before[it] + MOST_GROWTH_KIB), "{before:?} to {after:?}");
}
