//! The rows of the matrix: each operation, the elements that it takes and how to build its test.

mod arithmetic;
pub mod calls;
mod casts;
mod idioms;
mod lanes;
mod masks;
mod memory;
mod positions;
mod predicated;
mod reductions;
mod trees;

use super::float::Format;
use super::function::Function;
use super::types::Element::{Float, Int, Pointer};
use super::types::{Element, Type};

pub const INTEGERS: &[Element] = &[
    Int(1),
    Int(3),
    Int(8),
    Int(12),
    Int(16),
    Int(24),
    Int(32),
    Int(64),
    Int(65),
    Int(128),
    Int(200),
    Int(256),
    Int(2048),
];
pub const FLOATS: &[Element] = &[
    Float(Format::HALF),
    Float(Format::BFLOAT),
    Float(Format::SINGLE),
    Float(Format::DOUBLE),
    Float(Format::X87),
    Float(Format::QUAD),
];
const NATIVE_INTEGERS: &[Element] = &[Int(8), Int(16), Int(32), Int(64)];
const NATIVE_FLOATS: &[Element] = &[Float(Format::SINGLE), Float(Format::DOUBLE)];
const NATIVE: &[&[Element]] = &[NATIVE_INTEGERS, NATIVE_FLOATS];
const EVERY: &[&[Element]] = &[INTEGERS, FLOATS, &[Pointer]];

const LANE_COUNTS: &[usize] = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 32, 33, 64];

/// Adds a test of the type to the function, or adds no output if there is no such test.
type Build = dyn Fn(&mut Function, Type, usize) + Sync;

pub struct Operation {
    pub name: String,
    pub elements: Vec<Element>,
    /// The builder's last argument is below this.
    pub variants: usize,
    /// Whether only optimisation recognises it, so that `-O0` would test nothing new.
    pub is_idiom: bool,
    takes_scalars: bool,
    lane_counts: &'static [usize],
    pub build: Box<Build>,
}

#[derive(Default)]
pub struct Table(pub Vec<Operation>);

impl Table {
    /// An operation on scalars and on vectors.
    fn add(
        &mut self,
        name: impl Into<String>,
        elements: &[&[Element]],
        variants: usize,
        build: impl Fn(&mut Function, Type, usize) + Sync + 'static,
    ) -> &mut Operation {
        let (name, elements, build) = (name.into(), elements.concat(), Box::new(build));
        self.0.push(Operation {
            name,
            elements,
            variants,
            is_idiom: false,
            takes_scalars: true,
            lane_counts: LANE_COUNTS,
            build,
        });
        self.0.last_mut().expect("one was just added")
    }

    fn add_vector(
        &mut self,
        name: impl Into<String>,
        elements: &[&[Element]],
        variants: usize,
        build: impl Fn(&mut Function, Type, usize) + Sync + 'static,
    ) {
        self.add(name, elements, variants, build).takes_scalars = false;
    }
}

pub fn all() -> Table {
    let mut table = Table::default();
    arithmetic::add_to(&mut table);
    idioms::add_to(&mut table);
    trees::add_to(&mut table);
    masks::add_to(&mut table);
    casts::add_to(&mut table);
    lanes::add_to(&mut table);
    positions::add_to(&mut table);
    memory::add_to(&mut table);
    reductions::add_to(&mut table);
    predicated::add_to(&mut table);
    calls::add_to(&mut table);
    table
}

/// The most lanes that an element is tried with. Wide ones go lane by lane on every target, so
/// more lanes would cost time and show nothing new.
fn most_lanes(element: Element) -> usize {
    match element {
        Int(256..) => 0,
        Int(128) => 9,
        _ if element.width() > 64 => 3,
        _ => 64,
    }
}

impl Operation {
    pub fn types(&self, element: Element) -> impl Iterator<Item = Type> {
        let counts =
            self.lane_counts.iter().copied().filter(move |&lanes| lanes <= most_lanes(element));
        let scalar = self.takes_scalars.then_some(element.scalar());
        scalar.into_iter().chain(counts.map(move |lanes| element.times(lanes)))
    }
}
