//! Random changes to an input.

mod bitstream;
mod records;

pub use records::records;

use crate::random::Random;

const NUMBERS: &str = "0 1 2 3 7 -1 -2 31 33 64 65 127 129 255 256 4095 4096 65535 65537 8388608 \
    2147483647 2147483648 -2147483649 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 18446744073709551616";

pub fn bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    let Some(last) = bytes.len().checked_sub(1) else { return };
    let (at, other) = (random.below(last + 1), random.below(last + 1));
    let length = (1 + random.below(8)).min(bytes.len() - at.max(other));
    match random.below(16) {
        0 => bytes.truncate(at),
        1 => bytes[at..at + length].fill(random.pick(&[0, 0xff])),
        2 => bytes.copy_within(other..other + length, at),
        3..6 => bytes[at] = random.bits() as u8,
        _ => bytes[at] ^= 1 << random.below(8),
    }
}

/// Changes whole numbers, words and lines, which gets past the first checks more often.
pub fn text(bytes: &mut Vec<u8>, random: &mut Random) {
    let choice = random.below(10);
    let mut pieces: Vec<&[u8]> = match choice {
        0..2 => lines(bytes),
        2..5 => bytes.chunk_by(|x, y| x.is_ascii_digit() == y.is_ascii_digit()).collect(),
        _ => words(bytes),
    };
    let is_wanted = |piece: &[u8]| {
        if (2..5).contains(&choice) { piece[0].is_ascii_digit() } else { *piece != *b" " }
    };
    let wanted: Vec<_> = (0..pieces.len()).filter(|&at| is_wanted(pieces[at])).collect();
    if wanted.is_empty() {
        return;
    }
    let (at, other) = (random.pick(&wanted), random.pick(&wanted));
    match choice {
        2..5 => pieces[at] = random.pick(&numbers()).as_bytes(),
        0 | 5 if random.one_in(2) => drop(pieces.remove(at)),
        0 | 5 => pieces.insert(at, pieces[other]),
        1 => pieces.swap(at, other),
        6 => pieces[at] = pieces[other],
        _ => {
            // A word that starts alike is likely to be of the same kind.
            let alike = wanted.iter().filter(|&&it| pieces[it][0] == pieces[at][0]);
            pieces[at] = pieces[*random.pick(&alike.collect::<Vec<_>>())];
        }
    }
    *bytes = pieces.concat();
}

/// Puts a line of `donor` into `bytes`, or one of its words in the place of another.
pub fn graft(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let by_line = random.one_in(2);
    let split = if by_line { lines } else { words };
    let (mut pieces, mut gifts) = (split(bytes), split(donor));
    if pieces.is_empty() {
        return;
    }
    let at = random.below(pieces.len());
    if !by_line {
        let is_any = random.one_in(4);
        gifts.retain(|gift| is_word(&gift[0]) && (is_any || gift[0] == pieces[at][0]));
    }
    match gifts.is_empty() {
        true => return,
        false if by_line => pieces.insert(at, random.pick(&gifts)),
        false => pieces[at] = random.pick(&gifts),
    }
    *bytes = pieces.concat();
}

/// Replaces every use of a word, such as a type, with one that starts alike, here or in `donor`.
/// The result is often valid.
pub fn rename(bytes: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let mut pieces = words(bytes);
    let names: Vec<_> = pieces.iter().copied().filter(|piece| is_word(&piece[0])).collect();
    if names.is_empty() {
        return;
    }
    let old = random.pick(&names);
    let is_alike =
        |new: &&[u8]| new[0] == old[0] || new[0].is_ascii_digit() && old[0].is_ascii_digit();
    let alike: Vec<_> = names.iter().copied().chain(words(donor)).filter(is_alike).collect();
    let new = random.pick(&alike);
    pieces.iter_mut().filter(|piece| **piece == old).for_each(|piece| *piece = new);
    *bytes = pieces.concat();
}

fn numbers() -> Vec<&'static str> {
    NUMBERS.split(' ').collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|&byte| byte == b'\n').collect()
}

/// Every other byte is a piece of its own.
fn words(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|x, y| is_word(x) && is_word(y)).collect()
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"%@!#$._-".contains(byte)
}
