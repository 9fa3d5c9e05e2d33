//! Text, maps, sorting and iterators from Rust's standard library.

use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::fmt::Write;
use std::hash::{BuildHasherDefault, DefaultHasher};

fn main() {
    let (mut text, mut seed) = (String::new(), 1_u32);
    for position in 0..300_000 {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let number = (seed >> 18) & (seed >> 9);
        let separator = if position % 9 == 0 { '\n' } else { ' ' };
        write!(text, "wörd{number:x}={}{separator}", seed % 1000).unwrap();
    }
    let mut counts: HashMap<&str, u64, BuildHasherDefault<DefaultHasher>> = HashMap::default();
    let mut ordered = BTreeMap::new();
    for (name, value) in text.split_whitespace().filter_map(|word| word.split_once('=')) {
        *counts.entry(name).or_default() += value.parse::<u64>().unwrap();
        ordered.entry(name.to_uppercase()).or_insert_with(Vec::new).push(value.len());
    }
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort();
    let mut numbers: Vec<u32> = text.chars().zip(0_u32..).map(|(c, at)| (c as u32 ^ at).reverse_bits()).collect();
    numbers.truncate(1 << 20);
    let largest = BinaryHeap::from(numbers[..100_000].to_vec()).into_sorted_vec()[777];
    numbers.sort_unstable();
    let gaps = numbers.windows(2).filter(|pair| pair[1] - pair[0] > 4096).count();
    let most = counts.iter().max_by_key(|(name, count)| (**count, **name));
    println!("{most:?} {} {} {largest} {gaps}", ordered.len(), lines[lines.len() / 2]);
}
