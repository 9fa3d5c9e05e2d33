//! Panics in an inlined function, with a back-trace.

use std::hint::black_box;

#[inline(always)]
fn pick(numbers: &[u32], index: usize) -> u32 {
    numbers[index] // @index
}

#[inline(never)]
fn middle(index: usize) -> u32 {
    pick(black_box(&[1, 2, 3]), index) + 1 // @pick
}

fn main() {
    std::env::set_var("RUST_BACKTRACE", "1");
    println!("{}", middle(black_box(3))); // @middle
}
