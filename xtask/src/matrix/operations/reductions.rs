//! Reductions of a vector to a scalar.

use super::{FLOATS, INTEGERS, Table};
use crate::matrix::float::Real;
use crate::matrix::function::{Function, Value};
use crate::matrix::types::{Bits, Element, HALF, Type, ones, power};
use crate::matrix::{inputs, oracle};

pub const INTEGER: [&str; 9] = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"];
pub const FLOAT: [&str; 6] = ["fadd", "fmul", "fmin", "fmax", "fminimum", "fmaximum"];

pub fn add_to(table: &mut Table) {
    for (names, elements) in [(&INTEGER[..], &INTEGERS[..11]), (&FLOAT, FLOATS)] {
        for &name in names {
            table.add_vector(format!("reduce.{name}"), &[elements], 1, move |f, ty, _| {
                // Bochs's error in rounding to half would add up over the lanes.
                if f.runs_on_bochs && ty.element == HALF && FLOAT[..2].contains(&name) {
                    return;
                }
                let a = source(f, name, ty);
                let start =
                    FLOAT[..2].contains(&name).then(|| source(f, name, ty.element.scalar()));
                let result = f.reduce(name, start.as_ref(), &a);
                f.output(&result);
            });
        }
    }
    for name in ["fadd", "fmul"] {
        table.add_vector(format!("reduce.{name}-reassoc"), &[FLOATS], 1, move |f, ty, _| {
            unordered(f, name, ty);
        });
    }
}

impl Function {
    pub fn reduce(&mut self, name: &str, start: Option<&Value>, vector: &Value) -> Value {
        let arguments: Vec<_> = start.into_iter().chain([vector]).collect();
        let element = vector.ty.element;
        let call = self.call(element, &format!("vector.reduce.{name}"), &[vector.ty], &arguments);
        self.define(element.scalar(), call, |trial| {
            fold(name, element, arguments.iter().flat_map(|value| value.trial(trial)))
        })
    }
}

pub fn fold<'a>(name: &str, element: Element, lanes: impl Iterator<Item = &'a Bits>) -> Bits {
    let step = match name {
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "fminimum" | "fmaximum" => &name[1..],
        _ => name,
    };
    let combine = |a, b| oracle::arithmetic(step, element, &[&a, &b]);
    lanes.cloned().reduce(combine).expect("there is a lane")
}

/// Lanes of which each can still change the result: with arbitrary ones, a long product is always
/// zero and a long sum is always NaN.
pub fn source(f: &mut Function, name: &str, ty: Type) -> Value {
    let (width, count) = (ty.width(), ty.count());
    let lanes = f.draw(ty, |random, at| {
        let (lane, is_wild) = (inputs::any(random, ty.element), random.one_in(count + 1));
        match (name, ty.element) {
            // Which zero these give is open.
            ("fmin" | "fmax", _) if lane == power(width - 1) => Bits::ZERO,
            ("fadd", _) if at < count => power(width - 1),
            _ if is_wild => lane,
            (_, Element::Float(format)) => {
                let significand =
                    inputs::uniform(random, format.precision) | power(format.precision - 1);
                let real =
                    Real::scaled(significand, random.below(2) as i64 - format.precision as i64);
                format.encode(&Real {
                    negative: (at / count) % 2 == 1 || random.one_in(count),
                    ..real
                })
            }
            ("and", _) => ones(width),
            ("or", _) => Bits::ZERO,
            ("smax" | "umax", Element::Int(1)) | ("smin" | "umin", Element::Int(1)) => {
                matches!(name, "smax" | "umin").into()
            }
            ("mul", _) => inputs::uniform(random, width) | power(0),
            // Lanes of one sign show padding lanes that hold the wrong neutral value.
            _ if (at / count) % 3 == 0 => inputs::uniform(random, width) | power(width - 1),
            _ if (at / count) % 3 == 1 => inputs::uniform(random, width - 1),
            _ => inputs::uniform(random, width),
        }
    });
    if width == 1 { f.mask_of(ty, lanes) } else { f.input_of(ty, lanes) }
}

/// The lanes are so simple that every order gives the same result.
fn unordered(f: &mut Function, name: &str, ty: Type) {
    let Element::Float(format) = ty.element else { return };
    let [start, a] = [ty.element.scalar(), ty].map(|ty| {
        f.input_with(ty, |random, at| {
            let size = match name {
                "fadd" => 1 + random.below(3) as i64,
                _ if at % ty.count() % 8 == at / ty.count() % 8 => 2,
                _ => 1,
            };
            format.encode(&Real::scaled(size * random.pick(&[-1, 1]), 0))
        })
    });
    let call = f.call(ty.element, &format!("vector.reduce.{name}"), &[ty], &[&start, &a]);
    let result = f.define(start.ty, call.replacen("call", "call reassoc", 1), |trial| {
        fold(name, ty.element, start.trial(trial).iter().chain(a.trial(trial)))
    });
    f.output(&result);
}
