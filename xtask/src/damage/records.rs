//! Changes to the records of bitcode. A changed bit mostly spoils the container, and so never
//! gets to the code that interprets records.

use super::bitstream::{self, Entry};
use crate::random::Random;

const METADATA: u64 = 15;
/// The codes of the index of a metadata block, whose offsets rewriting makes wrong.
const INDEX: [u64; 2] = [38, 39];
/// The names of the kinds of metadata and the linker's symbol table, which are most of a small file.
const UNREAD_BLOCKS: [u64; 2] = [22, 25];

/// Changes one record, or puts in one from `donor`. Without a container to read, it changes bytes.
pub fn records(file: &mut Vec<u8>, donor: &[u8], random: &mut Random) {
    let change = |mut entries: Vec<Entry>| {
        entries.retain(|entry| match entry {
            Entry::Record(METADATA, values, _) => !INDEX.contains(&values[0]),
            Entry::Record(block, ..) => !UNREAD_BLOCKS.contains(block),
            _ => true,
        });
        change(&mut entries, &bitstream::read(donor).unwrap_or_default(), random)?;
        Some(bitstream::write(&entries))
    };
    match bitstream::read(file).and_then(change) {
        Some(changed) => *file = changed,
        None => super::bytes(file, random),
    }
}

fn change(entries: &mut Vec<Entry>, donor: &[Entry], random: &mut Random) -> Option<()> {
    let at = pick_record(entries, None, random)?;
    let Entry::Record(block, ..) = entries[at] else { return None };
    if let Some(gift) = pick_record(donor, Some(block), random) {
        entries.splice(at..at + random.below(2), [donor[gift].clone()]);
        return Some(());
    }
    let other = pick_record(entries, Some(block), random)?;
    let Entry::Record(_, values, blob) = &mut entries[at] else { return None };
    let (operand, length) = (random.below(values.len()), values.len());
    match random.below(16) {
        0 => drop(entries.remove(at)),
        1 => entries.insert(at, entries[other].clone()),
        2 => entries.swap(at, other),
        3 => values.truncate(operand.max(1)),
        4 => values.insert(operand + 1, random.below(8) as u64),
        5 => values.swap(operand, random.below(length)),
        6 => values[operand] ^= 1 << random.below(24),
        7 => values[operand] = random.pick(&super::numbers()).parse::<i128>().ok()? as u64,
        8..12 if blob.is_some() => super::bytes(blob.as_mut()?, random),
        8..12 => {
            values[operand] = values[operand].wrapping_add_signed(random.pick(&[-2, -1, 1, 2]))
        }
        small => values[operand] = random.below([4, 16, 16, 70][small - 12]) as u64,
    }
    Some(())
}

/// The position of some record, in a block of this kind if one is given.
fn pick_record(entries: &[Entry], block: Option<u64>, random: &mut Random) -> Option<usize> {
    let suits = |&at: &usize| matches!(entries[at], Entry::Record(own, ..) if block.is_none_or(|it| it == own));
    let positions: Vec<_> = (0..entries.len()).filter(suits).collect();
    (!positions.is_empty()).then(|| random.pick(&positions))
}

#[test]
fn rewritten_bitcode_has_the_same_records() {
    let record =
        |values: &[u64], blob: Option<&[u8]>| Entry::Record(8, values.into(), blob.map(Vec::from));
    let (plain, with_blob) = (record(&[1, u64::MAX, 32], None), record(&[35, 7], Some(b"abcde")));
    let file = bitstream::write(&[Entry::Enter(8), with_blob, plain, Entry::End]);
    let entries = bitstream::read(&file).unwrap();
    assert!(matches!(&entries[2], Entry::Record(8, values, None) if *values == [1, u64::MAX, 32]));
    assert_eq!(bitstream::write(&entries), file);
}
