//! Damaged bitcode gives an error or a usable module, never a panic.
//!
//! `DAMAGE_ROUNDS` sets the number of damaged copies of each input, for a longer run.

use crate::{FEATURES_LL, assemble, compile, filter, read_all};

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
fn a_second_module_is_not_dropped() {
    let flags = ["-c", "-xc++", "-flto=thin", "-fsplit-lto-unit", "-fwhole-program-vtables"];
    let input = filter("clang-22", &flags, "struct A { virtual void f(); }; void A::f() {}");
    let error = read_all(&input, true).err().unwrap();
    assert_eq!(error.message, "the bitcode holds more than one module");
}

/// A file of nothing but the block that names its producer.
fn produced_by(name: &str) -> Vec<u8> {
    let mut bits = Vec::new();
    let mut put =
        |value: u32, width: u32| bits.extend((0..width).map(|bit| (value >> bit & 1) as u8));
    // The magic number, the start of block 13 with three bits for each entry, and its words.
    [(0xdec0_4342, 32), (1, 2), (13, 8), (3, 4), (0, 18), (8, 32)]
        .into_iter()
        .chain([(3, 3), (1, 6), (name.len() as u32, 6)])
        .chain(name.bytes().map(u32::from).flat_map(|it| [(it & 31 | 32, 6), (it >> 5, 6)]))
        .for_each(|(value, width)| put(value, width));
    bits.resize(11 * 32, 0);
    bits.chunks(8).map(|byte| byte.iter().rfold(0, |all, bit| all << 1 | bit)).collect()
}

#[test]
fn a_newer_producer_is_named() {
    let message = |name| read_all(&produced_by(name), true).err().unwrap().message;
    assert_eq!(message("LLVM22.1.8"), "the bitcode holds no module");
    assert!(message("LLVM24.0.0git").ends_with("is from LLVM 24, and LLVM 14 to 22 are supported"));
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
