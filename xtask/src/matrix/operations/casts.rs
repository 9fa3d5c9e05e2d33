//! Every cast between elements, and bitcasts between shapes. A test is named for its source.

use super::{FLOATS, INTEGERS, Table, most_lanes};
use crate::matrix::float::Format;
use crate::matrix::function::{Function, Value};
use crate::matrix::types::{Bits, Element, Type, ones, small};
use crate::matrix::{inputs, oracle};

const POINTERS: &[Element] = &[Element::Pointer];

pub fn add_to(table: &mut Table) {
    for (name, sources, results) in [
        ("trunc", &INTEGERS[1..], INTEGERS),
        ("trunc nuw", &INTEGERS[1..8], &INTEGERS[..7]),
        ("trunc nsw", &INTEGERS[1..8], &INTEGERS[..7]),
        ("zext", &INTEGERS[..12], INTEGERS),
        ("zext nneg", &INTEGERS[1..7], &INTEGERS[..8]),
        ("sext", &INTEGERS[..12], INTEGERS),
        ("fptrunc", &FLOATS[2..], FLOATS),
        ("fpext", &FLOATS[..5], FLOATS),
        ("sitofp", INTEGERS, FLOATS),
        ("uitofp", INTEGERS, FLOATS),
        ("uitofp nneg", &INTEGERS[6..8], FLOATS),
        ("fptosi", FLOATS, INTEGERS),
        ("fptoui", FLOATS, INTEGERS),
        ("fptosi.sat", FLOATS, INTEGERS),
        ("fptoui.sat", FLOATS, INTEGERS),
        ("ptrtoint", POINTERS, INTEGERS),
        ("inttoptr", INTEGERS, POINTERS),
    ] {
        table.add(name.replace(' ', "-"), &[sources], results.len(), move |f, ty, variant| {
            convert(f, name, ty, results[variant]);
        });
    }
    let parts = [&INTEGERS[..10], &FLOATS[..4]].concat();
    table.add("bitcast", &[INTEGERS, FLOATS], parts.len() + 1, move |f, ty, variant| {
        let total = ty.count() * ty.width();
        let to = match parts.get(variant) {
            Some(part) if total % part.width() != 0 || total / part.width() > 128 => return,
            Some(part) if total == part.width() && f.random.one_in(2) => part.scalar(),
            Some(part) => part.times(total / part.width()),
            None => Element::Int(total).scalar(),
        };
        bitcast(f, ty, to);
    });
}

/// Whether there is a cast `name` from one width to the other.
pub fn exists(name: &str, from: Element, to: Element) -> bool {
    match name {
        _ if name.contains("trunc") => to.width() < from.width(),
        _ if name.contains("ext") => to.width() > from.width(),
        _ => true,
    }
}

/// A variable on which the cast is defined.
pub fn source(f: &mut Function, name: &str, ty: Type, to: Element) -> Value {
    let (from, width) = (ty.element, to.width());
    let mut lanes = f.draw(ty, |random, _| match (name, from, to) {
        ("trunc nuw", ..) => inputs::integer(random, width),
        ("trunc nsw", ..) => oracle::cast("sext", to, from, &inputs::integer(random, width)),
        ("zext nneg" | "uitofp nneg", ..) => inputs::any(random, from) & ones(from.width() - 1),
        ("sitofp" | "uitofp", _, Element::Float(format)) if random.one_in(4) => {
            inputs::near_tie(random, from.width(), format.precision)
        }
        ("fptosi" | "fptoui", Element::Float(format), _) => {
            let is_signed = name == "fptosi";
            let fits = |lane: &Bits| {
                let whole = format.decode(lane).truncated();
                whole.is_some_and(|whole| {
                    oracle::saturated(whole.clone(), width, is_signed) == whole
                })
            };
            let back = if is_signed { "sitofp" } else { "uitofp" };
            let candidate = || match random.below(2) {
                0 => inputs::float(random, format),
                _ => oracle::cast(back, to, from, &inputs::integer(random, width)),
            };
            std::iter::repeat_with(candidate).find(fits).expect("zero fits")
        }
        _ => inputs::any(random, from),
    });
    if f.runs_on_bochs && name.starts_with("fpto") && from == Element::Float(Format::DOUBLE) {
        let is_unsigned = name.starts_with("fptoui") || width > 64;
        lanes
            .iter_mut()
            .filter(|lane| is_unsigned && bochs_misconverts(lane))
            .for_each(|lane| *lane = Bits::ZERO);
    }
    f.input_of(ty, lanes)
}

/// Bochs takes these doubles to be out of range for an unsigned 64-bit integer.
fn bochs_misconverts(lane: &Bits) -> bool {
    let value = f64::from_bits(small(lane) as u64);
    (value > -1.0 && value.is_sign_negative()) || (2f64.powi(63)..2f64.powi(64)).contains(&value)
}

fn convert(f: &mut Function, name: &str, ty: Type, to: Element) {
    if !exists(name, ty.element, to) || ty.lanes.is_some_and(|lanes| lanes > most_lanes(to)) {
        return;
    }
    let a = source(f, name, ty, to);
    let result = if name.ends_with(".sat") {
        let call = f.call(ty.of(to), name, &[ty.of(to), ty], &[&a]);
        f.define(ty.of(to), call, |at| oracle::cast(name, ty.element, to, &a.lanes[at]))
    } else {
        f.cast(name, &a, to)
    };
    let result = if f.random.one_in(2) { in_registers(f, result) } else { result };
    f.output(&result);
}

/// Puts an operation between an integer and memory, so that a cast cannot be folded into the access.
fn in_registers(f: &mut Function, value: Value) -> Value {
    if !matches!(value.ty.element, Element::Int(_)) {
        return value;
    }
    let other = f.input(value.ty);
    f.apply("add", &[&value, &other])
}

fn bitcast(f: &mut Function, from: Type, to: Type) {
    let a = f.input(from);
    let a = in_registers(f, a);
    let cast = f.bitcast(&a, to);
    let result = in_registers(f, cast);
    f.output(&result);
}
