//! The IR types of the matrix, with their text and their layout in memory.

use super::float::Format;
use num_bigint::BigUint;
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The bits of one lane, whatever its type.
pub type Bits = BigUint;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Int(usize),
    Float(Format),
    Pointer,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub element: Element,
    /// `None` for a scalar, which is not the same as a vector of one lane.
    pub lanes: Option<usize>,
}

pub const HALF: Element = Element::Float(Format::HALF);

/// Of the target whose tests are being built and run. Tasks take turns, so there is only one.
static POINTER_BITS: AtomicUsize = AtomicUsize::new(64);

pub fn set_pointer_bits(bits: usize) {
    POINTER_BITS.store(bits, Relaxed);
}

pub fn ones(width: usize) -> Bits {
    power(width) - 1u8
}

pub fn power(exponent: usize) -> Bits {
    Bits::from(1u8) << exponent
}

/// The value of a lane that is known to be small.
pub fn small(bits: &Bits) -> usize {
    bits.try_into().expect("the lane is small")
}

pub fn is_set(bits: &Bits) -> bool {
    *bits != Bits::ZERO
}

impl Element {
    pub fn width(self) -> usize {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer => POINTER_BITS.load(Relaxed),
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    /// Whether vector registers have lanes of this width.
    pub fn is_native(self) -> bool {
        matches!(self.width(), 8 | 16 | 32 | 64)
    }

    pub fn scalar(self) -> Type {
        Type { element: self, lanes: None }
    }

    pub fn times(self, lanes: usize) -> Type {
        Type { element: self, lanes: Some(lanes) }
    }

    pub fn literal(self, bits: &Bits) -> String {
        match self {
            Self::Int(_) => bits.to_string(),
            Self::Float(format) => format.literal(bits),
            Self::Pointer => format!("inttoptr (i{} {bits} to ptr)", self.width()),
        }
    }
}

impl Type {
    pub fn count(self) -> usize {
        self.lanes.unwrap_or(1)
    }

    pub fn width(self) -> usize {
        self.element.width()
    }

    pub fn is_int(self) -> bool {
        matches!(self.element, Element::Int(_))
    }

    pub fn bytes(self) -> usize {
        (self.count() * self.width()).div_ceil(8)
    }

    /// The same shape with another element.
    pub fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub fn mask(self) -> Self {
        self.of(Element::Int(1))
    }

    /// As spelled in the name of an intrinsic.
    pub fn mangled(self) -> String {
        let element = match self.element {
            Element::Int(width) => format!("i{width}"),
            Element::Float(Format::BFLOAT) => "bf16".into(),
            Element::Float(format) => format!("f{}", format.width()),
            Element::Pointer => "p0".into(),
        };
        self.lanes.map_or(element.clone(), |lanes| format!("v{lanes}{element}"))
    }
}

/// Lays lanes out as memory holds them: lowest first, with no gaps.
pub fn pack(lanes: &[Bits], width: usize) -> Vec<u8> {
    let mut bytes = vec![0; (lanes.len() * width).div_ceil(8)];
    for (index, lane) in lanes.iter().enumerate() {
        for (word, digit) in lane.iter_u64_digits().enumerate() {
            let start = index * width + word * 64;
            let shifted = (u128::from(digit) << (start % 8)).to_le_bytes();
            bytes[start / 8..].iter_mut().zip(shifted).for_each(|(byte, part)| *byte |= part);
        }
    }
    bytes
}

pub fn unpack(bytes: &[u8], width: usize, count: usize) -> Vec<Bits> {
    let mask = ones(width);
    let lane = |start: usize| {
        (Bits::from_bytes_le(&bytes[start / 8..(start + width).div_ceil(8)]) >> (start % 8)) & &mask
    };
    (0..count).map(|index| lane(index * width)).collect()
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(width) => write!(f, "i{width}"),
            Self::Float(format) => f.write_str(format.name()),
            Self::Pointer => f.write_str("ptr"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Some(lanes) => write!(f, "<{lanes} x {}>", self.element),
            None => self.element.fmt(f),
        }
    }
}

#[test]
fn narrow_lanes_are_packed_without_gaps() {
    let lanes = [1u8, 7, 5].map(Bits::from);
    assert_eq!(pack(&lanes, 3), [0b0111_1001, 1]);
    assert_eq!(unpack(&[0b0111_1001, 1], 3, 3), lanes);
}
