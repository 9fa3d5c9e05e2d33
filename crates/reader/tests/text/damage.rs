//! Damaged text gives an error inside the input or a usable module, never a panic.
//!
//! `DAMAGE_ROUNDS` sets the number of damaged copies of each input, for a longer run.

use lanewright_reader::{Options, Position, ReadError, read};

use crate::{FEATURES_LL, HANDWRITTEN_LL, OLDEST_LL, TYPED_POINTERS_LL, compile};

fn inputs() -> Vec<Vec<u8>> {
    let written = [FEATURES_LL, HANDWRITTEN_LL, OLDEST_LL, TYPED_POINTERS_LL].map(Vec::from);
    written.into_iter().chain([compile(14, &["-S", "-O1", "-g"])]).collect()
}

/// Goes on after an error in a body, as the other workers would.
fn read_everything(input: &[u8]) {
    let check = |error: ReadError| {
        assert!(matches!(error.position, Position::Text { offset } if offset <= input.len()));
    };
    for verify in [true, false] {
        let outcome = read(input, Options { verify, ..Options::default() });
        let Ok(program) = outcome.map_err(check) else { continue };
        let mut reader = program.body_reader();
        for function in program.module().definitions() {
            reader.read(function).err().map(check);
        }
    }
}

#[test]
fn truncation() {
    for input in [HANDWRITTEN_LL, OLDEST_LL, TYPED_POINTERS_LL] {
        (0..input.len()).for_each(|len| read_everything(&input.as_bytes()[..len]));
    }
}

#[test]
fn edits() {
    const BYTES: &[u8] = b"%@!#$^\"\\;/*(){}[]<>,=:.-+019xic \n\0\xff";
    let rounds = std::env::var("DAMAGE_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for input in inputs() {
        let pieces: Vec<_> = input.split_inclusive(|byte| b" ,()\n".contains(byte)).collect();
        for _ in 0..rounds {
            let mut damaged = pieces.clone();
            for _ in 0..=below(2) {
                let at = below(damaged.len());
                match below(4) {
                    0 => damaged[at] = &[],
                    1 => damaged.insert(at, pieces[below(pieces.len())]),
                    2 => damaged[at] = pieces[below(pieces.len())],
                    _ => {
                        let (head, tail) = damaged[at].split_at(below(damaged[at].len() + 1));
                        damaged.splice(at..=at, [head, &BYTES[below(BYTES.len())..][..1], tail]);
                    }
                }
            }
            read_everything(&damaged.concat());
        }
    }
}
