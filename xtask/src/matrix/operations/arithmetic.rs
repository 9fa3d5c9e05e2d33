//! Integer and float arithmetic.

use super::{FLOATS, INTEGERS, Table};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::{FORMS, Form};
use crate::matrix::types::{Bits, Element, Type, power};
use crate::matrix::{inputs, oracle};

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
