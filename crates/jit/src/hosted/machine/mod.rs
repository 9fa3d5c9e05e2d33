//! What loading needs to know about the host's architecture: its relocations and its stub.

mod aarch64;
mod arm;
mod riscv;
mod x86;

/// What a relocation refers to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    Address,
    /// The address, or that of a stub which jumps there.
    Call,
    /// A word that holds the address.
    Slot,
    /// The two words that lead to a thread-local variable.
    Descriptor,
    /// The distance that the instruction at the symbol holds the high part of.
    LowPart,
}

pub struct Machine {
    pub elf_machine: u16,
    /// `None` for a relocation that cannot be loaded.
    pub need: fn(kind: u32) -> Option<Need>,
    /// The addend that a field holds, where relocations have none of their own.
    pub addend: fn(kind: u32, field: &[u8]) -> i64,
    /// `value` is what the relocation needs plus its addend. Fails if that does not fit.
    pub apply: fn(kind: u32, field: Field, value: i64) -> Option<()>,
    /// Writes at most 16 bytes that jump to the address in `slot`.
    pub write_stub: fn(field: Field, slot: i64) -> Option<()>,
}

pub fn host() -> Option<&'static Machine> {
    match std::env::consts::ARCH {
        _ if cfg!(target_endian = "big") => None,
        "x86_64" if cfg!(target_pointer_width = "64") => Some(&x86::MACHINE),
        "aarch64" if cfg!(target_pointer_width = "64") => Some(&aarch64::MACHINE),
        "riscv64" => Some(&riscv::MACHINE),
        "arm" if cfg!(target_abi = "eabihf") => Some(&arm::MACHINE),
        _ => None,
    }
}

/// The bytes from a relocation's place to the end of its section.
pub struct Field<'a> {
    pub bytes: &'a mut [u8],
    pub place: i64,
}

impl Field<'_> {
    fn distance_to(&self, value: i64) -> i64 {
        value.wrapping_sub(self.place)
    }

    /// The low `size` bytes of `value`.
    fn data(&mut self, size: usize, value: i64) -> Option<()> {
        self.bytes.get_mut(..size)?.copy_from_slice(&value.to_le_bytes()[..size]);
        Some(())
    }

    /// The same, if they read back as `value` when they are sign-extended.
    fn signed_data(&mut self, size: usize, value: i64) -> Option<()> {
        self.data(size, signed(value, 8 * size as u32)?)
    }

    /// The same, if they do when they are zero-extended.
    fn unsigned_data(&mut self, size: usize, value: i64) -> Option<()> {
        self.data(size, (value >> (8 * size) == 0).then_some(value)?)
    }

    /// Adds `value` to what the first `size` bytes hold.
    fn add(&mut self, size: usize, value: i64) -> Option<()> {
        let held = self.bytes.get(..size)?.iter().rfold(0, |sum, &byte| sum << 8 | i64::from(byte));
        self.data(size, value.wrapping_add(held))
    }

    /// Puts the low `width` bits of `value` into the instruction word, from bit `at` up.
    fn bits(&mut self, at: u32, width: u32, value: i64) -> Option<()> {
        let (word, mask) = (self.bytes.first_chunk_mut()?, u32::MAX >> (32 - width) << at);
        *word = (u32::from_le_bytes(*word) & !mask | (value as u32) << at & mask).to_le_bytes();
        Some(())
    }

    /// The field of the instruction that is `words` further on.
    fn later(&mut self, words: usize) -> Option<Field<'_>> {
        Some(Field {
            bytes: self.bytes.get_mut(4 * words..)?,
            place: self.place + 4 * words as i64,
        })
    }

    fn words(&mut self, words: &[u32]) -> Option<()> {
        words.iter().enumerate().try_for_each(|(at, &word)| self.later(at)?.data(4, word.into()))
    }
}

fn sign_extend(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn signed(value: i64, bits: u32) -> Option<i64> {
    (sign_extend(value, bits) == value).then_some(value)
}
