//! The allocator against the checker, and the checker against spoiled allocations.

mod generate;
mod machine;
mod quality;
mod spoiled;

use lanewright_mir::Function;
use lanewright_regalloc::{Allocator, check};

use machine::Synthetic;

/// Allocates a copy of `before`, and checks it.
fn allocated(target: &Synthetic, before: &Function) -> Function {
    let mut after = before.clone();
    Allocator::default().allocate(&mut after, &target.environment()).unwrap();
    check(before, &after, &target.environment()).unwrap();
    after
}

/// `REGALLOC_CASES` asks for a longer run.
#[test]
fn random_functions_are_allocated_correctly() {
    let cases = std::env::var("REGALLOC_CASES").map_or(3000, |count| count.parse().unwrap());
    let targets = [(7, 6), (8, 9), (16, 16)].map(|(x, q)| Synthetic::new(x, q));
    let mut allocator = Allocator::default();
    for seed in 0..cases {
        let target = &targets[seed as usize % targets.len()];
        let before = generate::function(target, seed);
        let mut after = before.clone();
        if let Err(error) = allocator.allocate(&mut after, &target.environment()) {
            panic!("seed {seed}: {error}");
        }
        if let Err(error) = check(&before, &after, &target.environment()) {
            panic!("seed {seed}: {error}");
        }
    }
}
