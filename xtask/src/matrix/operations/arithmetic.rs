//! Integer and float arithmetic, and the idioms that a target has one instruction for.

use super::{FLOATS, INTEGERS, NATIVE_INTEGERS, Table};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::{FORMS, Form};
use crate::matrix::types::{Bits, Element, Type, ones, power};
use crate::matrix::{inputs, oracle};

const EXTENSIONS: [&str; 2] = ["zext", "sext"];

pub fn add_to(table: &mut Table) {
    let integer = "add sub mul and or xor smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat";
    let float = "fadd fsub fmul fdiv copysign minnum maxnum minimum maximum minimumnum maximumnum";
    for (names, elements) in [(integer, INTEGERS), (float, FLOATS), ("frem", FLOATS)] {
        for name in names.split(' ') {
            table.add(name, &[elements], 3, move |f, ty, form| binary(f, name, ty, FORMS[form]));
        }
    }
    // Each constant amount or divisor may get its own sequence, so there are more of those.
    for name in "shl lshr ashr udiv sdiv urem srem ushl.sat sshl.sat".split(' ') {
        let variants = if name.ends_with(".sat") { 2 } else { 7 };
        table.add(name, &[INTEGERS], variants, move |f, ty, variant| {
            binary(f, name, ty, FORMS[[0, 1, 2, 3, 1, 1, 2][variant]]);
        });
    }
    for name in "fneg fabs sqrt floor ceil trunc round roundeven rint nearbyint".split(' ') {
        let test = if name == "trunc" { "ftrunc" } else { name };
        table.add(test, &[FLOATS], 1, move |f, ty, _| unary(f, name, ty));
    }
    for name in ["ctpop", "bitreverse"] {
        table.add(name, &[INTEGERS], 1, move |f, ty, _| unary(f, name, ty));
    }
    let swappable = [16, 32, 48, 64, 128, 256, 2048].map(Element::Int);
    table.add("bswap", &[&swappable], 1, |f, ty, _| unary(f, "bswap", ty));
    for name in ["abs", "ctlz", "cttz"] {
        table.add(name, &[INTEGERS], 2, move |f, ty, flag| flagged(f, name, ty, flag == 1));
    }
    for name in ["sadd", "uadd", "ssub", "usub", "smul", "umul"] {
        table.add(format!("{name}.with.overflow"), &[INTEGERS], 2, move |f, ty, form| {
            overflow(f, name, ty, FORMS[form]);
        });
    }
    for (test, name) in [("fshl", "fshl"), ("fshr", "fshr"), ("rotl", "fshl"), ("rotr", "fshr")] {
        table.add(test, &[INTEGERS], 4, move |f, ty, form| {
            let a = f.input(ty);
            let b = if test == name { f.input(ty) } else { a.clone() };
            let amount = f.operand(ty, FORMS[form]);
            let result = f.apply(name, &[&a, &b, &amount]);
            f.output(&result);
        });
    }
    for name in ["scmp", "ucmp"] {
        table.add(name, &[INTEGERS], 2, move |f, ty, _| three_way(f, name, ty));
    }
    table.add("fma", &[FLOATS], 4, fused);
    table.add("is.fpclass", &[FLOATS], 6, classify);
    let widenable: &[&[Element]] = &[NATIVE_INTEGERS, &[Element::Int(12)]];
    table.add("average", widenable, 4, average);
    table.add("high-multiply", widenable, 6, high_multiply);
    table.add("widening", widenable, 8, widening);
    table.add("widening-mixed", widenable, 12, widening_mixed);
    table.add("widening-float", &[&[FLOATS[0], FLOATS[2]]], 8, widening_float);
    table.add("narrowing-shift", &[&NATIVE_INTEGERS[1..]], 4, narrowing_shift);
    table.add("absolute-difference", widenable, 2, absolute_difference);
    table.add("saturating-narrow", &[&NATIVE_INTEGERS[1..]], 6, saturating_narrow);
    table.add_vector("multiply-add-pairs", &[&NATIVE_INTEGERS[..2]], 2, multiply_add_pairs);
}

/// Operands on which the binary operation `name` is defined.
pub fn operands(f: &mut Function, name: &str, ty: Type, form: Form) -> [Value; 2] {
    let width = ty.width();
    if name.contains("sh") {
        return [f.input(ty), f.operand_with(ty, form, |random| random.below(width).into())];
    }
    if !matches!(name, "udiv" | "sdiv" | "urem" | "srem") {
        let b = f.operand(ty, form);
        let a = f.input_like(&b);
        return if f.random.one_in(4) { [b, a] } else { [a, b] };
    }
    let b = f.operand_with(ty, form, |random| inputs::integer(random, width).max(power(0)));
    let a = f.input_with(ty, |random, position| {
        let a = inputs::integer(random, width);
        if oracle::divides(name, width, &a, &b.lanes[position]) { a } else { Bits::ZERO }
    });
    [a, b]
}

fn binary(f: &mut Function, name: &str, ty: Type, form: Form) {
    let [a, b] = operands(f, name, ty, form);
    let result = f.apply(name, &[&a, &b]);
    f.output(&result);
}

fn unary(f: &mut Function, name: &str, ty: Type) {
    let a = f.input(ty);
    let result = f.apply(name, &[&a]);
    f.output(&result);
}

/// An intrinsic whose flag makes one input give poison.
fn flagged(f: &mut Function, name: &str, ty: Type, flag: bool) {
    let excluded = if name == "abs" { power(ty.width() - 1) } else { Bits::ZERO };
    let a = f.input_with(ty, |random, _| {
        let lane = inputs::integer(random, ty.width());
        if flag && lane == excluded { lane ^ power(0) } else { lane }
    });
    let result = f.apply(name, &[&a, &f.uniform(Element::Int(1).scalar(), flag)]);
    f.output(&result);
}

fn overflow(f: &mut Function, name: &str, ty: Type, form: Form) {
    let [a, b] = operands(f, name, ty, form);
    let pair = format!("{{ {ty}, {} }}", ty.mask());
    let call = f.call(&pair, &format!("{name}.with.overflow"), &[ty], &[&a, &b]);
    let both = f.instruction(call);
    let result = f.computed(format!("extractvalue {pair} {both}, 0"), name, &[&a, &b]);
    let flag = f.define(ty.mask(), format!("extractvalue {pair} {both}, 1"), |at| {
        let kept = oracle::number(&result.lanes[at], ty.width(), name.starts_with('s'));
        (oracle::exact(name, ty.width(), &a.lanes[at], &b.lanes[at]) != kept).into()
    });
    f.output(&result);
    f.output(&flag);
}

fn three_way(f: &mut Function, name: &str, ty: Type) {
    let [a, b] = operands(f, name, ty, Form::Variable);
    let to = ty.of(Element::Int(f.random.pick(&[2, 8, 32, ty.width().max(2)])));
    let call = f.call(to, name, &[to, ty], &[&a, &b]);
    let result = f.define(to, call, |at| {
        let [a, b] = [&a, &b].map(|x| oracle::number(&x.lanes[at], ty.width(), name == "scmp"));
        oracle::wrapped(a.cmp(&b) as i8, to.width())
    });
    f.output(&result);
}

/// The variant's bits negate the product and the addend. Some addends cancel the rounded product,
/// which leaves only what a second rounding would lose.
fn fused(f: &mut Function, ty: Type, variant: usize) {
    let (mut a, b) = (f.input(ty), f.input(ty));
    let mut c = f.input_with(ty, |random, at| match random.below(3) {
        0 => {
            let product = oracle::arithmetic("fmul", ty.element, &[&a.lanes[at], &b.lanes[at]]);
            inputs::close_to(random, ty.element, &product)
        }
        _ => inputs::any(random, ty.element),
    });
    for (bit, operand) in [(1, &mut a), (2, &mut c)] {
        if variant & bit != 0 {
            *operand = f.apply("fneg", &[operand]);
        }
    }
    let result = f.apply("fma", &[&a, &b, &c]);
    f.output(&result);
}

fn classify(f: &mut Function, ty: Type, variant: usize) {
    let Element::Float(format) = ty.element else { return };
    let classes = match variant {
        0 | 1 => f.random.pick(&[0x3, 0x204, 0x1f8, 0x108, 0x90, 0x60, 0x207, 0x3fc, 0x3c, 0xf0]),
        2 => 1 << f.random.below(10),
        _ => f.random.below(1 << 10),
    };
    let a = f.input_with(ty, |random, _| {
        let lane = inputs::float(random, format);
        let signals = format.decode(&lane).is_nan() && random.one_in(2);
        if signals { lane ^ power(format.precision - 2) ^ power(0) } else { lane }
    });
    let call = f.call(ty.mask(), "is.fpclass", &[ty], &[&a, &f.index(classes)]);
    let is_member = |at: usize| (classes >> format.class(&a.lanes[at])) & 1;
    let result = f.define(ty.mask(), call, |at| is_member(at).into());
    f.output(&result);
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
    let count = |random: &mut crate::random::Random| random.below(ty.width()).into();
    let count = match variant / 2 {
        0 => f.operand_with(ty.of(half), Form::Variable, count),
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
    let [even, odd] = [0, 1].map(|first| {
        let mask: Vec<_> = (first..ty.count()).step_by(2).map(Some).collect();
        f.shuffle(&product, &f.poison(product.ty), &mask)
    });
    let result = f.apply("add", &[&even, &odd]);
    f.output(&result);
}
