//! What one program is made of. Each uses few types and few constructs, so that they meet often.

use super::program::int;
use crate::matrix::float::Format;
use crate::matrix::types::{Element, Type};
use crate::random::Random;
use crate::target::{FeatureLevel, Target};

const USUAL_WIDTHS: [usize; 6] = [8, 16, 32, 32, 64, 64];
const ODD_WIDTHS: [usize; 16] = [1, 2, 5, 12, 17, 24, 31, 33, 48, 63, 65, 96, 128, 128, 129, 200];
const LANES: [usize; 10] = [1, 2, 2, 3, 4, 4, 4, 7, 8, 16];
/// The most bytes of any type, which keeps room for indexing the global object.
const MOST_BYTES: usize = 128;

pub struct Style {
    pub types: Vec<Type>,
    pub vscale: Option<usize>,
    /// The share of variables that are stack objects.
    pub quarters_in_memory: usize,
    pub conventions: &'static [&'static str],
    pub has_exceptions: bool,
    pub has_indirect_branches: bool,
    pub has_lifetimes: bool,
    pub has_rare_operations: bool,
    /// One statement in this many is a loop.
    pub loop_odds: usize,
}

impl Style {
    pub fn new(random: &mut Random, target: &Target, features: &FeatureLevel) -> Self {
        let mut elements: Vec<_> =
            (0..2 + random.below(2)).map(|_| Element::Int(random.pick(&USUAL_WIDTHS))).collect();
        if random.one_in(3) {
            elements.extend([(); 2].map(|()| Element::Int(random.pick(&ODD_WIDTHS))));
        }
        if random.one_in(3) {
            elements.push(Element::Float(random.pick(&[Format::SINGLE, Format::DOUBLE])));
            elements.push(Element::Float(random.pick(&formats(target))));
        }
        let mut types: Vec<_> = elements.iter().map(|element| element.scalar()).collect();
        let vscale = features.vscale.filter(|&it| it <= 4 && random.one_in(2));
        if random.one_in(if vscale.is_some() { 1 } else { 3 }) {
            let mut lanes = 0;
            for _ in 0..1 + random.below(3) {
                if lanes == 0 || random.one_in(4) {
                    lanes = vscale.map_or(random.pick(&LANES), |it| it * random.pick(&[2, 4, 8]));
                }
                let ty = random.pick(&elements).times(lanes);
                let suits = match vscale {
                    Some(_) => ty.element.is_native() && (ty.width() > 16 || ty.is_int()),
                    None => ty.width() <= 64 || lanes <= 2,
                };
                let suits = suits && ty.element != Element::Float(Format::X87);
                types.extend((suits && ty.bytes() <= MOST_BYTES).then_some(ty));
            }
        }
        types.extend(random.one_in(4).then_some(int(1)));
        let has_exceptions = random.one_in(8);
        Self {
            types,
            vscale,
            quarters_in_memory: random.pick(&[0, 0, 0, 1, 4]),
            conventions: match target.name {
                // An invoke of a `tailcc` function is refused in some frames.
                "x86_64" | "aarch64" if !has_exceptions => {
                    &["fastcc ", "coldcc ", "preserve_mostcc ", "tailcc "]
                }
                "armv7" => &["fastcc ", "arm_aapcscc "],
                _ => &["fastcc "],
            },
            has_exceptions,
            has_indirect_branches: random.one_in(4),
            has_lifetimes: random.one_in(2),
            has_rare_operations: random.one_in(2),
            loop_odds: random.pick(&[3, 6, 12]),
        }
    }
}

/// Those that the target's C library has routines for.
fn formats(target: &Target) -> Vec<Format> {
    let mut formats = vec![Format::SINGLE, Format::DOUBLE, Format::HALF, Format::BFLOAT];
    formats.extend((target.name != "armv7").then_some(Format::QUAD));
    formats.extend((target.name == "x86_64").then_some(Format::X87));
    formats
}
