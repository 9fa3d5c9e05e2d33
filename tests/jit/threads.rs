//! Thread-local variables, and many threads at one JIT.

use std::sync::Arc;
use std::thread;

use crate::{call, jit, load};

/// `next` adds `step` to the calling thread's `counter`, through a zeroed variable.
fn counter(declaration: &str, step: i32) -> String {
    format!(
        "@counter = {declaration}
         @scratch = internal thread_local(localexec) global i32 0, align 256
         define i32 @next() {{
           %zero = atomicrmw xchg ptr @scratch, i32 0 monotonic
           %address = ptrtoint ptr @scratch to i32
           %misalignment = and i32 %address, 255
           %old = load i32, ptr @counter
           %nothing = or i32 %zero, %misalignment
           %same = add i32 %old, %nothing
           %new = add i32 %same, {step}
           store i32 %new, ptr @counter
           ret i32 %new
         }}"
    )
}

#[test]
fn each_thread_has_its_own_variables_across_modules() {
    let owner = Arc::new(load(counter("thread_local(initialexec) global i32 100", 1)));
    let lender = owner.clone();
    let jit = jit().with_resolver(move |name| lender.address(name.to_bytes()));
    let user =
        unsafe { jit.load(counter("external thread_local global i32", 10).as_bytes()) }.unwrap();
    let count = || {
        assert_eq!([&*owner, &user, &owner].map(|code| call(code, "next")), [101, 111, 112]);
        assert_eq!(unsafe { owner.address("counter").unwrap().cast::<i32>().read() }, 112);
    };
    count();
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(count))));
}

#[test]
fn threads_load_call_and_drop_at_once() {
    let jit = &jit();
    let work = |number: i32| {
        for round in 0..100 {
            let start = 1000 * number + round;
            let module = counter(&format!("thread_local global i32 {start}"), 1);
            let code = unsafe { jit.load(module.as_bytes()) }.unwrap();
            assert_eq!([(); 2].map(|()| call(&code, "next")), [start + 1, start + 2]);
        }
    };
    thread::scope(|scope| (0..4).for_each(|number| drop(scope.spawn(move || work(number)))));
}
