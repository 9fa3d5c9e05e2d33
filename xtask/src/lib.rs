//! What the tasks share with the fuzzer, which is a program of its own.

pub mod damage;
pub mod random;
