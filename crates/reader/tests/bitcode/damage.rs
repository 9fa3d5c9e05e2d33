//! Damaged bitcode gives an error or a usable module, never a panic.
//!
//! `DAMAGE_ROUNDS` sets the number of damaged copies of each input, for a longer run.

use crate::{FEATURES_LL, assemble, compile, read_all};

fn inputs() -> [Vec<u8>; 3] {
    [assemble(FEATURES_LL), compile(14, &["-O0"]), compile(22, &["-O2", "-g"])]
}

#[test]
fn truncation() {
    for input in inputs() {
        for len in 4..input.len() {
            // The names of the globals come last, and nothing can be read without them.
            assert!(read_all(&input[..len], true).is_err());
        }
    }
}

#[test]
fn flipped_bits() {
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap());
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for input in inputs() {
        for _ in 0..rounds {
            let (mut damaged, start) = (input.clone(), 32 + below(input.len() * 8 - 96));
            // Flips that lie close together can change one record in more than one field.
            for _ in 0..=below(3) {
                let bit = start + below(64);
                damaged[bit / 8] ^= 1 << (bit % 8);
            }
            if read_all(&damaged, true).is_err() {
                let _ = read_all(&damaged, false);
            }
        }
    }
}
