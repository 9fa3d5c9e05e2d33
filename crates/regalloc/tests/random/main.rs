//! The allocator against the checker, and the checker against spoiled allocations.

mod generate;
mod machine;
mod quality;
mod spoiled;

use lanewright_mir::Function;
use lanewright_regalloc::{Algorithm, Allocator, check};

use machine::Synthetic;

/// Allocates a copy of `before`, and checks it.
fn allocated(target: &Synthetic, before: &Function) -> Function {
    let mut after = before.clone();
    Allocator::default().allocate(&mut after, &target.environment()).unwrap();
    check(before, &after, &target.environment()).unwrap();
    after
}

/// `REGALLOC_CASES` asks for a longer run.
fn allocate_random_functions(algorithm: Algorithm) {
    let cases = std::env::var("REGALLOC_CASES").map_or(3000, |count| count.parse().unwrap());
    let targets = [(7, 6), (8, 9), (16, 16)].map(|(x, q)| Synthetic::new(x, q));
    let mut allocator = Allocator::default();
    let mut taken = 0;
    for seed in 0..cases {
        let target = &targets[seed as usize % targets.len()];
        let before = generate::function(target, seed);
        let mut after = before.clone();
        match allocator.allocate_with(algorithm, &mut after, &target.environment()) {
            Ok(used) => taken += u64::from(used == algorithm),
            Err(error) => panic!("seed {seed}: {error}"),
        }
        if let Err(error) = check(&before, &after, &target.environment()) {
            panic!("seed {seed}: {error}");
        }
    }
    // Landing pads, second returns and edges that cannot be split are frequent here.
    println!("{algorithm:?} took {taken} of {cases}");
    assert!(taken > cases / 4, "the fast allocator did most of the work");
}

#[test]
fn fast_allocates_random_functions() {
    allocate_random_functions(Algorithm::Fast);
}

#[test]
fn basic_allocates_random_functions() {
    allocate_random_functions(Algorithm::Basic);
}

#[test]
fn greedy_allocates_random_functions() {
    allocate_random_functions(Algorithm::Greedy);
}

#[test]
fn pbqp_allocates_random_functions() {
    allocate_random_functions(Algorithm::Pbqp);
}
