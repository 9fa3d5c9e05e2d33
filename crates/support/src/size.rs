//! Counts, sizes and offsets that may depend on `vscale`, and alignments.
//!
//! None of them converts silently to an integer: code that only works for fixed quantities has
//! to ask for `fixed()` and deal with `None`.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

/// The lanes of a vector: `min`, times `vscale` if it is scalable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementCount {
    pub min: u32,
    pub scalable: bool,
}

impl ElementCount {
    pub const fn of(min: u32) -> Self {
        Self { min, scalable: false }
    }

    pub const fn scalable(min: u32) -> Self {
        Self { min, scalable: true }
    }

    /// The number of lanes, if it is known at compile time.
    pub const fn fixed(self) -> Option<u32> {
        if self.scalable { None } else { Some(self.min) }
    }

    /// Another count that is scalable exactly if this one is.
    pub const fn with_min(self, min: u32) -> Self {
        Self { min, ..self }
    }

    pub const fn halved(self) -> Self {
        self.with_min(self.min / 2)
    }
}

impl fmt::Display for ElementCount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.scalable { "vscale x " } else { "" }, self.min)
    }
}

/// A size or an offset of `fixed + scalable × vscale` bytes. Arithmetic wraps, as addresses do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ByteSize {
    pub fixed: i64,
    pub scalable: i64,
}

impl ByteSize {
    pub const ZERO: Self = Self::of(0);

    pub const fn of(fixed: i64) -> Self {
        Self { fixed, scalable: 0 }
    }

    /// `min` bytes, times `vscale` if `scalable`.
    pub const fn scaled(min: i64, scalable: bool) -> Self {
        if scalable { Self { fixed: 0, scalable: min } } else { Self::of(min) }
    }

    /// The number of bytes, if it is known at compile time.
    pub const fn fixed(self) -> Option<i64> {
        if self.scalable == 0 { Some(self.fixed) } else { None }
    }
}

impl Add for ByteSize {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fixed: self.fixed.wrapping_add(other.fixed),
            scalable: self.scalable.wrapping_add(other.scalable),
        }
    }
}

impl Mul<i64> for ByteSize {
    type Output = Self;

    fn mul(self, factor: i64) -> Self {
        Self {
            fixed: self.fixed.wrapping_mul(factor),
            scalable: self.scalable.wrapping_mul(factor),
        }
    }
}

impl Neg for ByteSize {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

impl Sub for ByteSize {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.fixed, self.scalable) {
            (fixed, 0) => write!(f, "{fixed}"),
            (0, scalable) => write!(f, "{scalable} x vscale"),
            (fixed, scalable) => write!(f, "{fixed} + {scalable} x vscale"),
        }
    }
}

/// An alignment in bytes, a power of two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align {
    log2: u8,
}

impl Align {
    pub const ONE: Self = Self { log2: 0 };

    pub const fn from_log2(log2: u8) -> Self {
        Self { log2 }
    }

    /// The alignment of `bytes`, if that is a power of two.
    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Some(Self::covering(bytes)) } else { None }
    }

    /// The smallest alignment that is at least `bytes`.
    pub const fn covering(bytes: u64) -> Self {
        Self { log2: bytes.next_power_of_two().trailing_zeros() as u8 }
    }

    pub const fn log2(self) -> u8 {
        self.log2
    }

    pub const fn bytes(self) -> u64 {
        1 << self.log2
    }

    /// The next multiple of the alignment, from `size` on.
    pub const fn round_up(self, size: u64) -> u64 {
        size.wrapping_add(self.bytes() - 1) & !(self.bytes() - 1)
    }

    /// What is left of the alignment `offset` bytes further on.
    pub fn at_offset(self, offset: i64) -> Self {
        Self { log2: self.log2.min(offset.trailing_zeros() as u8) }
    }
}
