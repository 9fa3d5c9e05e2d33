//! Operations that move lanes: insert, extract, build and shuffle.

use super::{EVERY, FLOATS, NATIVE, NATIVE_INTEGERS, Table};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::Form;
use crate::matrix::types::{Element, Type};
use crate::random::Random;

/// Gives a mask for two sources of this many lanes, of which a block fill 128 bits.
type Pattern = fn(random: &mut Random, count: usize, block: usize) -> Vec<usize>;

/// Each pattern with its number of variants.
const PATTERNS: &[(&str, usize, Pattern)] = &[
    ("reverse", 2, |random, n, block| {
        let group = random.pick(&[n, n, n, block, 2, 4]);
        (0..n).map(|i| (i / group * group + group - 1 - i % group) % n).collect()
    }),
    ("rotate", 4, |random, n, block| {
        let (group, by) = (random.pick(&[n, n, block, 4]), random.below(n));
        (0..n).map(|i| (i / group * group + (i + by) % group) % n).collect()
    }),
    ("slide", 6, |random, n, block| {
        let group = random.pick(&[n, n, block, block, block.div_ceil(2), block.div_ceil(4)]);
        let by = random.below(group);
        let source = |i: usize| if i % group + by < group { i + by } else { n + i + by - group };
        (0..n).map(|i| source(i) % (2 * n)).collect()
    }),
    ("broadcast", 3, |random, n, _| {
        let (group, any) = (random.pick(&[1, 1, 1, 2, 4]), random.below(n));
        let first = random.pick(&[0, any]) / group * group;
        (0..n).map(|i| (first + i % group) % n).collect()
    }),
    ("blend", 4, |random, n, block| {
        let (bits, group, period) =
            (random.bits(), random.pick(&[1, 1, 2]), random.pick(&[n, block]));
        (0..n).map(|i| i + n * ((bits >> (i % period / group)) as usize & 1)).collect()
    }),
    ("unpack", 4, |random, n, block| {
        let (group, high) = (random.pick(&[n, block, block]), random.below(2));
        (0..n)
            .map(|i| (i / group * group + (high * group + i % group) / 2) % n + i % 2 * n)
            .collect()
    }),
    ("one-lane", 3, |random, n, _| {
        let (to, from) = (random.below(n), random.below(2 * n));
        (0..n).map(|i| if i == to { from } else { i }).collect()
    }),
    ("spread", 3, |random, n, _| {
        let (factor, copies) = (random.pick(&[2, 2, 3, 4, 8]), random.one_in(2));
        (0..n).map(|i| if copies || i % factor == 0 { i / factor } else { n + i }).collect()
    }),
    ("in-blocks", 8, |random, n, block| {
        let (sources, repeats) = (1 + random.below(2), !random.one_in(3));
        let lanes: Vec<_> = (0..n).map(|_| (random.below(block), random.below(sources))).collect();
        let choice = |i: usize| lanes[if repeats { i % block } else { i }];
        (0..n).map(|i| (i / block * block + choice(i).0) % n + choice(i).1 * n).collect()
    }),
    ("groups", 6, |random, n, block| {
        let (group, sources) = (random.pick(&[2, 4, block, block]), 1 + random.below(2));
        let firsts: Vec<_> = (0..n).map(|_| random.below(sources * n) / group * group).collect();
        (0..n).map(|i| (firsts[i / group] + i % group) % (2 * n)).collect()
    }),
    ("random-one", 6, |random, n, _| (0..n).map(|_| random.below(n)).collect()),
    ("random-two", 6, |random, n, _| (0..n).map(|_| random.below(2 * n)).collect()),
    ("resize", 6, |random, n, _| {
        let any = 1 + random.below(n + 8);
        let length = random.pick(&[n.div_ceil(2), n.div_ceil(4), 2 * n, any]);
        let first = random.below(2 * n);
        let first = random.pick(&[Some(0), Some(length), Some(first), None]);
        (0..length)
            .map(|i| first.map_or_else(|| random.below(2 * n), |at| (at + i) % (2 * n)))
            .collect()
    }),
];

pub fn add_to(table: &mut Table) {
    table.add_vector("insertelement", EVERY, 4, |f, ty, variant| {
        let vector = if variant == 3 { f.uniform(ty, 0u8) } else { f.input(ty) };
        let (scalar, index) = (f.input(ty.element.scalar()), index(f, ty, variant == 0));
        let result = f.insert(&vector, &scalar, &index);
        f.output(&result);
    });
    table.add_vector("extractelement", EVERY, 4, extract);
    table.add_vector("build", EVERY, 3, build);
    table.add_vector("splat", EVERY, 3, |f, ty, variant| {
        let result = f.operand(ty, [Form::Splat, Form::UniformConstant, Form::Constant][variant]);
        f.output(&result);
    });
    // Elements of other kinds are moved as one of these.
    let odd = [1, 3, 24, 128].map(Element::Int);
    let moved = [NATIVE_INTEGERS, &FLOATS[..1], &FLOATS[2..5], &odd, &[Element::Pointer]];
    for &(name, variants, pattern) in PATTERNS {
        table.add_vector(format!("shuffle-{name}"), &moved, variants, move |f, ty, _| {
            let mask = pattern(&mut f.random, ty.count(), (128 / ty.width()).min(ty.count()));
            shuffle(f, ty, &mask);
        });
    }
    table.add_vector("interleave", &moved, 3, |f, ty, variant| interleave(f, ty, variant + 2));
    table.add_vector("deinterleave", &moved, 3, |f, ty, variant| deinterleave(f, ty, variant + 2));
    table.add_vector("vector-intrinsics", NATIVE, 4, intrinsic);
}

fn index(f: &mut Function, ty: Type, is_variable: bool) -> Value {
    let form = if is_variable { Form::Variable } else { Form::Constant };
    let integer = Element::Int(f.random.pick(&[8, 32, 64])).scalar();
    f.operand_with(integer, form, |random| random.below(ty.count()).into())
}

/// A vector that is often the result of an operation, and so cannot be read from memory in parts.
pub fn vector(f: &mut Function, ty: Type) -> Value {
    let a = f.input(ty);
    match ty.element {
        _ if f.random.one_in(2) => a,
        Element::Int(1) => f.mask(ty),
        Element::Int(_) => f.apply("add", &[&a, &f.uniform(ty, 1u8)]),
        Element::Float(_) => f.apply("fneg", &[&a]),
        Element::Pointer => a,
    }
}

fn extract(f: &mut Function, ty: Type, variant: usize) {
    let (vector, index) = (vector(f, ty), index(f, ty, variant == 0));
    let mut result = f.extract(&vector, &index);
    if let (3, Element::Int(..64)) = (variant, ty.element) {
        let extension = f.random.pick(&["zext", "sext"]);
        result = f.cast(extension, &result, Element::Int(64));
    }
    f.output(&result);
}

/// From all lanes, from some lanes over constants, and from some lanes over poison.
fn build(f: &mut Function, ty: Type, variant: usize) {
    let scalars: Vec<_> = (0..ty.count().min(7)).map(|_| f.input(ty.element.scalar())).collect();
    let mut result = if variant == 1 { f.operand(ty, Form::Constant) } else { f.poison(ty) };
    for lane in 0..ty.count() {
        if variant == 0 || f.random.one_in(2) {
            result = f.insert(&result, &scalars[lane % scalars.len()], &f.index(lane));
        }
    }
    f.output(&result);
}

fn shuffle(f: &mut Function, ty: Type, mask: &[usize]) {
    let a = vector(f, ty);
    let b = match f.random.below(4) {
        _ if mask.iter().all(|&index| index < ty.count()) => f.poison(ty),
        0 => f.uniform(ty, 0u8),
        _ => vector(f, ty),
    };
    let (has_poison, is_commuted) = (f.random.one_in(3), f.random.one_in(4));
    let offset = if is_commuted { ty.count() } else { 0 };
    let lane = |index: &usize| {
        (!has_poison || !f.random.one_in(4)).then_some((index + offset) % (2 * ty.count()))
    };
    let mask: Vec<_> = mask.iter().map(lane).collect();
    let result = if is_commuted { f.shuffle(&b, &a, &mask) } else { f.shuffle(&a, &b, &mask) };
    f.output(&result);
}

pub fn in_order(indices: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
    indices.map(Some).collect()
}

/// As the loop vectoriser writes it: the parts are joined in pairs and then shuffled.
fn interleave(f: &mut Function, ty: Type, factor: usize) {
    let count = ty.count();
    let mut parts: Vec<_> = (0..factor).map(|_| vector(f, ty)).collect();
    if factor > 2 {
        parts.resize(4, f.poison(ty));
        let join = |pair: &[Value]| f.shuffle(&pair[0], &pair[1], &in_order(0..2 * count));
        parts = parts.chunks(2).map(join).collect();
    }
    let mask = in_order((0..factor * count).map(|i| i % factor * count + i / factor));
    let result = f.shuffle(&parts[0], &parts[1], &mask);
    f.output(&result);
}

fn deinterleave(f: &mut Function, ty: Type, factor: usize) {
    let whole = f.input(ty.element.times(factor * ty.count()));
    for first in 0..factor {
        let mask = in_order((first..whole.ty.count()).step_by(factor));
        let part = f.shuffle(&whole, &f.poison(whole.ty), &mask);
        f.output(&part);
    }
}

/// The shuffles that scalable vectors need intrinsics for.
fn intrinsic(f: &mut Function, ty: Type, variant: usize) {
    let (a, b, count) = (f.input(ty), f.input(ty), ty.count());
    let (call, mask) = match variant {
        0 => (f.call(ty, "vector.reverse", &[ty], &[&a]), in_order((0..count).rev())),
        1 => {
            let whole = ty.element.times(2 * count);
            let mask = in_order((0..2 * count).map(|i| i % 2 * count + i / 2));
            (f.call(whole, "vector.interleave2", &[whole], &[&a, &b]), mask)
        }
        _ => {
            let part = ty.element.times(1 + f.random.below(count.div_ceil(2)));
            let first = f.random.below(count / part.count()) * part.count();
            let (start, range) =
                (f.uniform(Element::Int(64).scalar(), first), first..first + part.count());
            if variant == 2 {
                (f.call(part, "vector.extract", &[part, ty], &[&a, &start]), in_order(range))
            } else {
                let b = f.input(part);
                let call = f.call(ty, "vector.insert", &[ty, part], &[&a, &b, &start]);
                let source = |i| if range.contains(&i) { count + i - first } else { i };
                let result = f.permuted(call, &[&a, &b], &in_order((0..count).map(source)));
                return f.output(&result);
            }
        }
    };
    let result = f.permuted(call, &[&a, &b], &mask);
    f.output(&result);
}
