//! The types of virtual registers: LLVM IR's scalars and vectors, packed into 32 bits.

use std::fmt;

use lanewright_ir::FloatFormat;
use lanewright_support::{Align, ByteSize, ElementCount};

/// What a scalar, or each lane of a vector, is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    Int,
    Pointer,
    Float(FloatFormat),
}

/// A scalar or a vector of scalars.
///
/// The top three bits are the kind and the next two mark vectors and scalable vectors. A scalar
/// keeps its width in the rest; a vector has 16 bits for its lanes and 11 for their width.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);

const KIND_SHIFT: u32 = 29;
const KIND: u32 = 7 << KIND_SHIFT;
const VECTOR: u32 = 1 << 28;
const SCALABLE: u32 = 1 << 27;
const LANES_SHIFT: u32 = 11;

impl Type {
    /// No type: what a register has that only target instructions touch.
    pub const NONE: Self = Self(0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const HALF: Self = Self::scalar(2, 16);
    pub const BFLOAT: Self = Self::scalar(3, 16);
    pub const F32: Self = Self::scalar(4, 32);
    pub const F64: Self = Self::scalar(5, 64);
    pub const F80: Self = Self::scalar(6, 80);
    pub const F128: Self = Self::scalar(7, 128);

    /// The most lanes of a vector, and the widest lane. Both are powers of two, so widening and
    /// promoting stay within them.
    pub const MAX_LANES: u32 = 1 << 15;
    pub const MAX_LANE_BITS: u32 = 1 << 10;

    const fn scalar(kind: u32, bits: u32) -> Self {
        Self(kind << KIND_SHIFT | bits)
    }

    pub const fn int(bits: u32) -> Self {
        debug_assert!(bits < SCALABLE);
        Self(bits)
    }

    pub const fn pointer(bits: u32) -> Self {
        Self::scalar(1, bits)
    }

    /// The type of a format, or `None` for PowerPC's pair of doubles.
    pub fn float(format: FloatFormat) -> Option<Self> {
        [Self::HALF, Self::BFLOAT, Self::F32, Self::F64, Self::F80, Self::F128]
            .into_iter()
            .find(|ty| ty.kind() == ScalarKind::Float(format))
    }

    /// A vector of `element`, or `None` beyond the limits.
    pub const fn try_vector(count: ElementCount, element: Self) -> Option<Self> {
        let bits = element.lane_bits();
        if count.min == 0 || count.min > Self::MAX_LANES || bits > Self::MAX_LANE_BITS {
            return None;
        }
        let scalable = if count.scalable { SCALABLE } else { 0 };
        Some(Self(element.0 & KIND | VECTOR | scalable | count.min << LANES_SHIFT | bits))
    }

    pub const fn vector(count: ElementCount, element: Self) -> Self {
        Self::try_vector(count, element).expect("a vector type within the limits")
    }

    /// A fixed vector of `lanes` of this scalar.
    pub const fn times(self, lanes: u32) -> Self {
        Self::vector(ElementCount::of(lanes), self)
    }

    /// The packed form, for generated code to match on.
    pub const fn raw(self) -> u32 {
        self.0
    }

    pub const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    pub const fn kind(self) -> ScalarKind {
        match self.0 >> KIND_SHIFT {
            0 => ScalarKind::Int,
            1 => ScalarKind::Pointer,
            2 => ScalarKind::Float(FloatFormat::Half),
            3 => ScalarKind::Float(FloatFormat::BFloat),
            4 => ScalarKind::Float(FloatFormat::Single),
            5 => ScalarKind::Float(FloatFormat::Double),
            6 => ScalarKind::Float(FloatFormat::X87),
            _ => ScalarKind::Float(FloatFormat::Quad),
        }
    }

    /// Whether this is an integer or a vector of them.
    pub const fn is_int(self) -> bool {
        self.0 & KIND == 0
    }

    /// Whether this is a pointer or a vector of them.
    pub const fn is_pointer(self) -> bool {
        self.0 >> KIND_SHIFT == 1
    }

    /// Whether this is a floating-point number or a vector of them.
    pub const fn is_float(self) -> bool {
        self.0 >> KIND_SHIFT > 1
    }

    pub const fn is_vector(self) -> bool {
        self.0 & VECTOR != 0
    }

    pub const fn is_scalable(self) -> bool {
        self.0 & SCALABLE != 0
    }

    /// The width of a scalar, or of one lane of a vector.
    pub const fn lane_bits(self) -> u32 {
        self.0 & if self.is_vector() { (1 << LANES_SHIFT) - 1 } else { SCALABLE - 1 }
    }

    /// The lanes of a vector; a scalar has one.
    pub const fn count(self) -> ElementCount {
        let min = if self.is_vector() { self.0 >> LANES_SHIFT & 0xffff } else { 1 };
        ElementCount { min, scalable: self.is_scalable() }
    }

    /// The type of a lane; a scalar is its own.
    pub const fn element(self) -> Self {
        Self(self.0 & KIND | self.lane_bits())
    }

    /// The same shape, scalar or vector, with another element.
    pub const fn with_element(self, element: Self) -> Self {
        if self.is_vector() { Self::vector(self.count(), element) } else { element }
    }

    pub const fn with_count(self, count: ElementCount) -> Self {
        Self::vector(count, self.element())
    }

    /// Half the lanes of a vector, or half the bits of an integer.
    pub const fn halved(self) -> Self {
        if self.is_vector() {
            self.with_count(self.count().halved())
        } else {
            Self::int(self.lane_bits() / 2)
        }
    }

    /// The same shape with integer lanes of the same width.
    pub const fn as_int(self) -> Self {
        Self(self.0 & !KIND)
    }

    /// Pointers as integers and anything else as it is: how instructions see types.
    pub const fn without_pointers(self) -> Self {
        if self.is_pointer() { self.as_int() } else { self }
    }

    /// The width of the whole value when `vscale` is one.
    pub const fn min_bits(self) -> u32 {
        self.lane_bits() * self.count().min
    }

    /// The width of the whole value, unless it is scalable.
    pub const fn bits(self) -> Option<u32> {
        if self.is_scalable() { None } else { Some(self.min_bits()) }
    }

    /// The bytes that a store writes. Lanes are packed without padding.
    pub const fn store_size(self) -> ByteSize {
        ByteSize::scaled(self.min_bits().div_ceil(8) as i64, self.is_scalable())
    }

    /// The smallest alignment that is at least the size.
    pub const fn natural_align(self) -> Align {
        Align::covering(self.min_bits().div_ceil(8) as u64)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_vector() {
            return write!(f, "<{} x {}>", self.count(), self.element());
        }
        match self.kind() {
            ScalarKind::Int => write!(f, "i{}", self.lane_bits()),
            ScalarKind::Pointer => f.write_str("ptr"),
            ScalarKind::Float(format) => f.write_str(format.name()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
