//! Random C types, and random values for them.

use crate::random::Random;
use crate::target::Target;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Bool,
    Pointer,
    /// Spelling and width in bits.
    Integer(&'static str, u32),
    /// Spelling, the suffix of its literals, and the hexadecimal digits that its fraction holds.
    Float(&'static str, &'static str, usize),
}

const CHAR: Scalar = Scalar::Integer("signed char", 8);
const SHORT: Scalar = Scalar::Integer("short", 16);
const INT: Scalar = Scalar::Integer("int", 32);
const LONG: Scalar = Scalar::Integer("long long", 64);
const INT128: Scalar = Scalar::Integer("__int128", 128);
const HALF: Scalar = Scalar::Float("_Float16", "f16", 2);
const FLOAT: Scalar = Scalar::Float("float", "f", 5);
const DOUBLE: Scalar = Scalar::Float("double", "", 13);
const LONG_DOUBLE: Scalar = Scalar::Float("long double", "L", 15);
const QUAD: Scalar = Scalar::Float("__float128", "Q", 28);

const INTEGERS: &[Scalar] = &[
    Scalar::Bool,
    Scalar::Pointer,
    CHAR,
    SHORT,
    INT,
    LONG,
    INT128,
    Scalar::Integer("unsigned char", 8),
    Scalar::Integer("unsigned short", 16),
    Scalar::Integer("unsigned", 32),
    Scalar::Integer("unsigned long long", 64),
];
/// The common types appear twice, to be picked more often.
const FLOATS: &[Scalar] = &[HALF, FLOAT, FLOAT, DOUBLE, DOUBLE, LONG_DOUBLE, QUAD];
const VECTORS: &[(Scalar, usize)] = &[
    (CHAR, 8),
    (SHORT, 4),
    (INT, 2),
    (LONG, 1),
    (FLOAT, 2),
    (CHAR, 16),
    (SHORT, 8),
    (INT, 4),
    (LONG, 2),
    (FLOAT, 4),
    (DOUBLE, 2),
];

pub enum Type {
    Scalar(Scalar),
    Complex(Scalar),
    Vector(Scalar, usize),
    Array(Box<Type>, usize),
    Record { is_union: bool, alignment: Option<usize>, fields: Vec<Type> },
}

/// One scalar inside a value: an expression that names it, and what it holds.
pub struct Leaf {
    pub place: String,
    pub literal: String,
}

/// What a signature is mostly made of. A lopsided one runs out of one kind of register.
#[derive(Clone, Copy)]
pub enum Mix {
    Integers,
    Floats,
    Anything,
}

impl Scalar {
    fn spelling(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::Pointer => "void *",
            Self::Integer(spelling, _) | Self::Float(spelling, ..) => spelling,
        }
    }

    fn literal(self, random: &mut Random) -> String {
        match self {
            Self::Bool => random.below(2).to_string(),
            Self::Pointer => format!("(void *){:#x}", random.bits()),
            Self::Integer(_, 128) => {
                let (high, low) = (random.bits(), random.bits());
                format!("(__int128)((unsigned __int128){high:#x} << 64 | {low:#x})")
            }
            Self::Integer(spelling, bits) => {
                format!("({spelling}){:#x}", random.bits() >> (64 - bits))
            }
            Self::Float(_, suffix, digits) => {
                let fraction = format!("{:016x}{:016x}", random.bits(), random.bits());
                let (sign, exponent) = (random.pick(&["", "-"]), random.below(20) as i32 - 10);
                format!("{sign}0x1.{}p{exponent}{suffix}", &fraction[..digits])
            }
        }
    }
}

impl Type {
    /// A type that can be an argument or a result.
    pub fn random(target: &Target, random: &mut Random, mix: Mix) -> Self {
        loop {
            let candidate = match mix {
                Mix::Integers if !random.one_in(4) => Self::Scalar(random.pick(INTEGERS)),
                Mix::Floats if !random.one_in(4) => Self::Scalar(random.pick(FLOATS)),
                _ if random.one_in(2) => Self::record(random, 2),
                _ => Self::simple(random),
            };
            let is_extra =
                |part: &Self| matches!(part, Self::Scalar(HALF | QUAD) | Self::Complex(HALF));
            if !candidate.is_disputed(target)
                && (target.has_extra_floats || !candidate.contains(&is_extra))
            {
                return candidate;
            }
        }
    }

    fn simple(random: &mut Random) -> Self {
        match random.below(10) {
            0..4 => Self::Scalar(random.pick(INTEGERS)),
            4..8 => Self::Scalar(random.pick(FLOATS)),
            8 => Self::Complex(random.pick(&[HALF, FLOAT, DOUBLE, LONG_DOUBLE, INT])),
            _ => {
                let (element, lanes) = random.pick(VECTORS);
                Self::Vector(element, lanes)
            }
        }
    }

    /// Most records are small, because only those can travel in registers.
    fn record(random: &mut Random, depth: usize) -> Self {
        let field = |random: &mut Random| match random.below(16) {
            0 | 1 if depth > 0 => Self::record(random, depth - 1),
            2 | 3 => Self::Array(Self::simple(random).into(), 1 + random.below(3)),
            4 if random.one_in(2) => Self::Array(Self::Scalar(CHAR).into(), 1 + random.below(300)),
            5..10 => Self::Scalar(random.pick(&[CHAR, SHORT, INT, FLOAT, FLOAT, DOUBLE])),
            _ => Self::simple(random),
        };
        let count = random.pick(&[1, 1, 2, 2, 2, 3, 3, 4, 7]);
        Self::Record {
            is_union: random.one_in(6),
            alignment: random.one_in(10).then(|| random.pick(&[16, 32, 64])),
            fields: (0..count).map(|_| field(random)).collect(),
        }
    }

    /// Whether clang 22 with llc and gcc 12 may pass this type differently.
    fn is_disputed(&self, target: &Target) -> bool {
        if target.name == "armv7" {
            // Neither has such integers there.
            return self
                .contains(&|part| matches!(part, Self::Scalar(INT128) | Self::Complex(INT128)));
        } else if target.name == "riscv64" {
            // clang takes a complex integer in a struct for a pair of floats.
            return matches!(self, Self::Record { .. })
                && self.contains(&|part| matches!(part, Self::Complex(INT)));
        }
        // They disagree on the registers of a union that overlays `__float128` with smaller floats.
        self.contains(&|part| {
            matches!(part, Self::Record { is_union: true, .. })
                && part.contains(&|member| matches!(member, Self::Scalar(QUAD)))
        })
    }

    /// Whether the type is passed after `...` without promotion.
    pub fn can_be_variadic(&self) -> bool {
        match *self {
            Self::Scalar(scalar) => {
                !matches!(scalar, Scalar::Bool | Scalar::Integer(_, ..32) | HALF | FLOAT)
            }
            _ => true,
        }
    }

    /// Whether this type or any part of it satisfies `test`.
    fn contains(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Array(element, _) => element.contains(test),
                Self::Record { fields, .. } => fields.iter().any(|field| field.contains(test)),
                _ => false,
            }
    }

    /// A declaration of `name` with this type, without the semicolon.
    pub fn declare(&self, name: &str) -> String {
        match self {
            Self::Scalar(scalar) => format!("{} {name}", scalar.spelling()),
            Self::Complex(part) => format!("_Complex {} {name}", part.spelling()),
            Self::Vector(element, lanes) => {
                let element = element.spelling();
                format!(
                    "{element} {name} __attribute__((vector_size({lanes} * sizeof({element}))))"
                )
            }
            Self::Array(element, length) => {
                format!("__typeof__({}) {name}[{length}]", element.declare(""))
            }
            Self::Record { is_union, alignment, fields } => {
                let mut text = String::from(if *is_union { "union " } else { "struct " });
                if let Some(alignment) = alignment {
                    text += &format!("__attribute__((aligned({alignment}))) ");
                }
                text += "{ ";
                for (index, field) in fields.iter().enumerate() {
                    text += &format!("{}; ", field.declare(&format!("m{index}")));
                }
                format!("{text}}} {name}")
            }
        }
    }

    /// A random value for the object at `place`. A union gets one of its members.
    pub fn value(&self, random: &mut Random, place: &str) -> Vec<Leaf> {
        let mut leaf = |place, scalar: &Scalar| Leaf { place, literal: scalar.literal(random) };
        match self {
            Self::Scalar(scalar) => vec![leaf(place.into(), scalar)],
            Self::Complex(part) => {
                ["__real__", "__imag__"].map(|half| leaf(format!("{half} {place}"), part)).into()
            }
            Self::Vector(element, lanes) => {
                (0..*lanes).map(|lane| leaf(format!("{place}[{lane}]"), element)).collect()
            }
            Self::Array(element, length) => {
                (0..*length).flat_map(|i| element.value(random, &format!("{place}[{i}]"))).collect()
            }
            Self::Record { is_union, fields, .. } => {
                let chosen = is_union.then(|| random.below(fields.len()));
                (fields.iter().enumerate())
                    .filter(|&(index, _)| chosen.is_none_or(|chosen| chosen == index))
                    .flat_map(|(index, field)| field.value(random, &format!("{place}.m{index}")))
                    .collect()
            }
        }
    }
}
