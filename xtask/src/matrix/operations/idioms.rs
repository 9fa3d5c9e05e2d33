//! Arithmetic that widens or narrows its lanes, which targets have instructions for.

use super::{FLOATS, NATIVE, NATIVE_INTEGERS, Table};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::{FORMS, Form};
use crate::matrix::oracle;
use crate::matrix::types::{Bits, Element, Type, ones};
use crate::random::Random;

const EXTENSIONS: [&str; 2] = ["zext", "sext"];

pub fn add_to(table: &mut Table) {
    let first = table.0.len();
    let widenable: &[&[Element]] = &[NATIVE_INTEGERS, &[Element::Int(12)]];
    table.add("average", widenable, 4, average);
    table.add("high-multiply", widenable, 6, high_multiply);
    table.add("widening", widenable, 8, widening);
    table.add("widening-mixed", widenable, 12, widening_mixed);
    table.add("widening-float", &[&[FLOATS[0], FLOATS[2]]], 8, widening_float);
    table.add("narrowing-shift", &[&NATIVE_INTEGERS[1..]], 6, narrowing_shift);
    table.add("absolute-difference", widenable, 2, absolute_difference);
    table.add("saturating-narrow", &[&NATIVE_INTEGERS[1..]], 6, saturating_narrow);
    table.add_vector("multiply-add-pairs", &[&NATIVE_INTEGERS[..2]], 2, multiply_add_pairs);
    table.add_vector("add-pairs", NATIVE, 1, add_pairs);
    table.0[first..].iter_mut().for_each(|operation| operation.is_idiom = true);
}

/// Two operands, extended to at least twice their width.
fn extended(f: &mut Function, ty: Type, extensions: [&str; 2], form: Form) -> [Value; 2] {
    let wide =
        Element::Int(if ty.width() == 8 { f.random.pick(&[16, 32]) } else { 2 * ty.width() });
    let (a, b) = (f.input(ty), f.operand(ty, form));
    let a = f.cast(extensions[0], &a, wide);
    if form == Form::Variable {
        return [a, f.cast(extensions[1], &b, wide)];
    }
    let extend = |lane| oracle::cast(extensions[1], ty.element, wide, lane);
    [a, f.constant(ty.of(wide), &b.trial(0).iter().map(extend).collect::<Vec<_>>())]
}

fn output_shifted(f: &mut Function, wide: &Value, amount: usize, ty: Type) {
    let shift = f.random.pick(&["lshr", "ashr"]);
    let shifted = f.apply(shift, &[wide, &f.uniform(wide.ty, amount)]);
    let result = f.cast("trunc", &shifted, ty.element);
    f.output(&result);
}

fn average(f: &mut Function, ty: Type, variant: usize) {
    let [mut a, b] = extended(f, ty, [EXTENSIONS[variant % 2]; 2], Form::Variable);
    let (one, rounds_up, rounds_first) = (f.uniform(a.ty, 1u8), variant < 2, f.random.one_in(2));
    if rounds_up && rounds_first {
        a = f.apply("add", &[&a, &one]);
    }
    let mut sum = f.apply("add", &[&a, &b]);
    if rounds_up && !rounds_first {
        sum = f.apply("add", &[&sum, &one]);
    }
    output_shifted(f, &sum, 1, ty);
}

/// The last two variants only look like the idiom.
fn high_multiply(f: &mut Function, ty: Type, variant: usize) {
    let extensions = if variant == 4 { EXTENSIONS } else { [EXTENSIONS[variant % 2]; 2] };
    let [a, b] = extended(f, ty, extensions, FORMS[variant / 2 % 2]);
    let product = f.apply("mul", &[&a, &b]);
    output_shifted(f, &product, ty.width() - usize::from(variant == 5), ty);
}

fn widening(f: &mut Function, ty: Type, variant: usize) {
    let extensions = if variant == 4 { EXTENSIONS } else { [EXTENSIONS[variant % 2]; 2] };
    let [a, b] = extended(f, ty, extensions, if variant / 2 == 1 { FORMS[2] } else { FORMS[0] });
    let name = if variant < 5 { "mul" } else { f.random.pick(&["add", "sub", "and", "smax"]) };
    let result = f.apply(name, &[&a, &b]);
    f.output(&result);
}

/// An operand of `ty`, perhaps a splat, and its extension to `wide`.
fn widened(f: &mut Function, ty: Type, extension: &str, wide: Element) -> Value {
    if ty.lanes.is_some() && f.random.one_in(4) {
        let scalar = f.input(ty.element.scalar());
        let scalar = f.cast(extension, &scalar, wide);
        return f.splat(&scalar, ty.of(wide));
    }
    let narrow = f.input(ty);
    f.cast(extension, &narrow, wide)
}

/// Extended operands of either sign, beside one that is wide already.
fn widening_mixed(f: &mut Function, ty: Type, variant: usize) {
    let wide =
        Element::Int(ty.width() * if ty.width() < 32 { f.random.pick(&[2, 2, 4]) } else { 2 });
    let [a, b] = [variant % 2, variant / 2 % 2].map(|sign| widened(f, ty, EXTENSIONS[sign], wide));
    let (other, name) = (f.input(a.ty), f.random.pick(&["add", "sub"]));
    let narrow = match variant / 4 {
        0 => f.apply("mul", &[&a, &b]),
        1 => f.apply(name, &[&a, &b]),
        _ => a,
    };
    let result = f.apply(if variant < 4 { "add" } else { name }, &[&other, &narrow]);
    f.output(&result);
    f.output(&other);
}

fn widening_float(f: &mut Function, ty: Type, variant: usize) {
    let wide = FLOATS[if ty.width() == 16 { 2 } else { 3 }];
    let [a, b] = [(); 2].map(|()| widened(f, ty, "fpext", wide));
    let (other, name) = (f.input(a.ty), ["fadd", "fsub", "fmul", "fma"][variant % 4]);
    let result = match variant {
        3 | 7 => f.apply(name, &[&a, &b, &other]),
        0..4 => f.apply(name, &[&a, &b]),
        _ => f.apply(name, &[&other, &b]),
    };
    f.output(&result);
}

fn narrowing_shift(f: &mut Function, ty: Type, variant: usize) {
    let (a, half, form) = (f.input(ty), Element::Int(ty.width() / 2), f.random.pick(&FORMS));
    let count = |random: &mut Random| random.below(ty.width()).into();
    let count = match variant / 2 {
        0 => f.operand_with(ty.of(half), Form::Variable, count),
        1 => f.operand_with(ty, FORMS[1], |random| (1 + random.below(half.width())).into()),
        _ => f.operand_with(ty, form, count),
    };
    let count = if count.ty == ty { count } else { f.cast("zext", &count, ty.element) };
    let shifted = f.apply(["lshr", "ashr"][variant % 2], &[&a, &count]);
    let result = f.cast("trunc", &shifted, half);
    f.output(&result);
}

fn absolute_difference(f: &mut Function, ty: Type, variant: usize) {
    let [a, b] = extended(f, ty, [EXTENSIONS[variant]; 2], Form::Variable);
    let difference = f.apply("sub", &[&a, &b]);
    let distance = f.apply("abs", &[&difference, &f.uniform(Element::Int(1).scalar(), true)]);
    let result = f.cast("trunc", &distance, ty.element);
    f.output(&result);
    if ty.lanes.is_some() {
        let total = f.reduce("add", None, &distance);
        f.output(&total);
    }
}

/// Signed to signed, signed to unsigned and unsigned to unsigned, by one or two halvings.
fn saturating_narrow(f: &mut Function, ty: Type, variant: usize) {
    let narrow = (ty.width() >> (1 + variant / 3)).max(8);
    let (minimum, greatest, least) = match variant % 3 {
        0 => ("smin", ones(narrow - 1), ones(ty.width()) ^ ones(narrow - 1)),
        1 => ("smin", ones(narrow), Bits::ZERO),
        _ => ("umin", ones(narrow), Bits::ZERO),
    };
    let mut bounds = vec![(minimum, greatest)];
    if minimum == "smin" {
        bounds.insert(f.random.below(2), ("smax", least));
    }
    let mut value = f.input(ty);
    for (name, bound) in bounds {
        value = f.apply(name, &[&value, &f.uniform(ty, bound)]);
    }
    let result = f.cast("trunc", &value, Element::Int(narrow));
    f.output(&result);
}

fn multiply_add_pairs(f: &mut Function, ty: Type, variant: usize) {
    if ty.count() % 2 == 1 {
        return;
    }
    let [a, b] = extended(f, ty, [EXTENSIONS[variant], "sext"], Form::Variable);
    let product = f.apply("mul", &[&a, &b]);
    output_pairs(f, &product, &f.poison(product.ty), ty.count());
}

fn add_pairs(f: &mut Function, ty: Type, _: usize) {
    let (a, b) = (f.input(ty), f.input(ty));
    output_pairs(f, &a, &b, 2 * ty.count());
}

/// The sums of neighbours among the first `count` lanes of two vectors.
fn output_pairs(f: &mut Function, a: &Value, b: &Value, count: usize) {
    let [even, odd] = [0, 1].map(|first| {
        let mask: Vec<_> = (first..count).step_by(2).map(Some).collect();
        f.shuffle(a, b, &mask)
    });
    let result = f.apply(if a.ty.is_int() { "add" } else { "fadd" }, &[&even, &odd]);
    f.output(&result);
}
