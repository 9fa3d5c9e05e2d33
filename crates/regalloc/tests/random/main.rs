//! The allocator against the checker, and the checker against spoiled allocations.

mod generate;
mod machine;
mod pressure;
mod quality;
mod sequences;
mod spoiled;

use lanewright_mir::Function;
use lanewright_regalloc::{Algorithm, Allocator, check};

use generate::Random;
use machine::{Shape, Synthetic};

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::Fast, Algorithm::Basic, Algorithm::Greedy, Algorithm::Pbqp];

/// Allocates a copy of `before`, and checks it.
fn allocated(target: &Synthetic, before: &Function) -> Function {
    allocated_with(Algorithm::Fast, target, before)
}

fn allocated_with(algorithm: Algorithm, target: &Synthetic, before: &Function) -> Function {
    let mut after = before.clone();
    let outcome = Allocator::default().allocate_with(algorithm, &mut after, &target.environment());
    assert_eq!(outcome.unwrap().algorithm, algorithm);
    check(before, &after, &target.environment()).unwrap();
    after
}

/// `REGALLOC_CASES` asks for a longer run.
fn allocate_random_functions(algorithm: Algorithm) {
    let cases = std::env::var("REGALLOC_CASES").map_or(3000, |count| count.parse().unwrap());
    let plain = [(7, 6), (8, 9), (16, 16)].map(|(x, q)| Synthetic::new(x, q));
    let mut random = Random(1);
    let others = (0..cases / 30).map(|_| Synthetic::with(Shape::random(&mut random)));
    let targets: Vec<_> = plain.into_iter().chain(others).collect();
    let mut allocator = Allocator::default();
    for seed in 0..cases {
        let target = &targets[seed as usize % targets.len()];
        let (before, shape) = (generate::function(target, seed), target.shape);
        let mut after = before.clone();
        match allocator.allocate_with(algorithm, &mut after, &target.environment()) {
            Ok(outcome) => assert_eq!(outcome.algorithm, algorithm, "seed {seed} on {shape:?}"),
            Err(error) => panic!("seed {seed} on {shape:?}: {error}"),
        }
        if let Err(error) = check(&before, &after, &target.environment()) {
            panic!("seed {seed} on {shape:?}: {error}");
        }
    }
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
