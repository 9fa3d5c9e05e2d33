//! The `vp.*` intrinsics, which take a mask and a length. Those for memory are with the others.

use super::{NATIVE, NATIVE_FLOATS, NATIVE_INTEGERS, Table, arithmetic, casts, reductions};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::{Form, predicates};
use crate::matrix::types::{Bits, Element, Type, is_set, small};
use crate::matrix::{inputs, oracle};

/// The names of intrinsics, with their elements and their number of operands.
const LANEWISE: [(&str, &[Element], usize); 7] = [
    ("add sub mul and or xor shl lshr ashr udiv sdiv urem srem", NATIVE_INTEGERS, 2),
    ("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat", NATIVE_INTEGERS, 2),
    ("abs ctlz cttz ctpop bitreverse bswap", NATIVE_INTEGERS, 1),
    ("fshl fshr", NATIVE_INTEGERS, 3),
    ("fadd fsub fmul fdiv frem copysign minnum maxnum minimum maximum", NATIVE_FLOATS, 2),
    ("fneg fabs sqrt floor ceil round roundeven rint nearbyint", NATIVE_FLOATS, 1),
    ("fma", NATIVE_FLOATS, 3),
];

pub fn add_to(table: &mut Table) {
    let first = table.0.len();
    for (names, elements, arity) in LANEWISE {
        for name in names.split(' ') {
            let elements = &elements[usize::from(name == "bswap")..];
            table.add_vector(format!("vp.{name}"), &[elements], 1, move |f, ty, _| {
                lanewise(f, name, ty, arity);
            });
        }
    }
    for (name, sources, results) in [
        ("trunc", &NATIVE_INTEGERS[1..], &NATIVE_INTEGERS[..3]),
        ("zext", &NATIVE_INTEGERS[..3], &NATIVE_INTEGERS[1..]),
        ("sext", &NATIVE_INTEGERS[..3], &NATIVE_INTEGERS[1..]),
        ("fptrunc", &NATIVE_FLOATS[1..], &NATIVE_FLOATS[..1]),
        ("fpext", &NATIVE_FLOATS[..1], &NATIVE_FLOATS[1..]),
        ("sitofp", NATIVE_INTEGERS, NATIVE_FLOATS),
        ("uitofp", NATIVE_INTEGERS, NATIVE_FLOATS),
        ("fptosi", NATIVE_FLOATS, NATIVE_INTEGERS),
        ("fptoui", NATIVE_FLOATS, NATIVE_INTEGERS),
    ] {
        table.add_vector(format!("vp.{name}"), &[sources], 1, move |f, ty, _| {
            let to = f.random.pick(results);
            cast(f, name, ty, to);
        });
    }
    for (names, elements) in
        [(&reductions::INTEGER[..], NATIVE_INTEGERS), (&reductions::FLOAT, NATIVE_FLOATS)]
    {
        for &name in names {
            table.add_vector(format!("vp.reduce.{name}"), &[elements], 1, move |f, ty, _| {
                reduce(f, name, ty);
            });
        }
    }
    table.add_vector("vp.icmp", &[NATIVE_INTEGERS], 1, |f, ty, _| compare(f, "vp.icmp", ty));
    table.add_vector("vp.fcmp", &[NATIVE_FLOATS], 1, |f, ty, _| compare(f, "vp.fcmp", ty));
    for name in ["vp.select", "vp.merge"] {
        table.add_vector(name, NATIVE, 1, move |f, ty, _| select(f, name, ty));
    }
    // What is new in these is the predicate, which a few lane counts show as well as all.
    table.0[first..].iter_mut().for_each(|operation| operation.lane_counts = &[1, 3, 4, 8, 17]);
}

impl Function {
    /// A length of at most `most`, which it is in the trial whose mask is all ones.
    pub fn vector_length(&mut self, most: usize) -> Value {
        if self.random.one_in(4) {
            return self.index(most);
        }
        self.input_with(Element::Int(32).scalar(), |random, trial| {
            if trial == 1 { most.into() } else { random.below(most + 1).into() }
        })
    }
}

pub fn active(mask: &Value, length: &Value) -> Vec<bool> {
    let count = mask.ty.count();
    let is_active = |(at, bit)| is_set(bit) && at % count < small(&length.lanes[at / count]);
    mask.lanes.iter().enumerate().map(is_active).collect()
}

fn predicate(f: &mut Function, ty: Type) -> (Value, Value, Vec<bool>) {
    let mask = if f.random.one_in(4) { f.uniform(ty.mask(), true) } else { f.mask(ty) };
    let length = f.vector_length(ty.count());
    let active = active(&mask, &length);
    (mask, length, active)
}

pub fn output_active(f: &mut Function, mut result: Value, active: &[bool]) {
    result.open.extend((0..active.len()).filter(|&at| !active[at]));
    f.output(&result);
}

fn lanewise(f: &mut Function, name: &str, ty: Type, arity: usize) {
    let (mask, length, active) = predicate(f, ty);
    let mut operands: Vec<_> = match arity {
        2 => arithmetic::operands(f, name, ty, Form::Variable).into(),
        _ => (0..arity).map(|_| f.input(ty)).collect(),
    };
    if matches!(name, "udiv" | "sdiv" | "urem" | "srem") {
        // Inactive lanes divide by zero, which must not trap. The oracle keeps the safe divisors.
        let safe = &operands[1].lanes;
        let divisors = f.input_with(ty, |random, at| match active[at] {
            true => safe[at].clone(),
            false => inputs::uniform(random, 1),
        });
        operands[1].name = divisors.name;
    }
    if matches!(name, "abs" | "ctlz" | "cttz") {
        operands.push(f.uniform(Element::Int(1).scalar(), false));
    }
    let operands: Vec<_> = operands.iter().collect();
    let arguments = [&operands[..], &[&mask, &length]].concat();
    let call = f.call(ty, &format!("vp.{name}"), &[ty], &arguments);
    let result = f.computed(call, name, &operands);
    output_active(f, result, &active);
}

fn cast(f: &mut Function, name: &str, ty: Type, to: Element) {
    if !casts::exists(name, ty.element, to) {
        return;
    }
    let (mask, length, active) = predicate(f, ty);
    let a = casts::source(f, name, ty, to);
    let call = f.call(ty.of(to), &format!("vp.{name}"), &[ty.of(to), ty], &[&a, &mask, &length]);
    let result = f.define(ty.of(to), call, |at| oracle::cast(name, ty.element, to, &a.lanes[at]));
    output_active(f, result, &active);
}

fn compare(f: &mut Function, name: &str, ty: Type) {
    let (mask, length, active) = predicate(f, ty);
    let [a, b] = arithmetic::operands(f, name, ty, Form::Variable);
    // The intrinsic has no `true` or `false`, which come last.
    let all = predicates(ty.element);
    let condition = f.random.pick(&all[..all.len().min(14)]);
    let head = format!("{} @llvm.{name}.{}", mask.ty, ty.mangled());
    f.declarations.insert(format!("declare {head}({ty}, {ty}, metadata, {}, i32)\n", mask.ty));
    let call = format!("call {head}({a}, {b}, metadata !\"{condition}\", {mask}, {length})");
    let result = f.define(mask.ty, call, |at| {
        Bits::from(oracle::compare(condition, ty.element, &a.lanes[at], &b.lanes[at]))
    });
    output_active(f, result, &active);
}

fn select(f: &mut Function, name: &str, ty: Type) {
    let (mask, length, active) = predicate(f, ty);
    let (a, b) = (f.input(ty), f.input(ty));
    let call = f.call(ty, name, &[ty], &[&mask, &a, &b, &length]);
    let result = f.define(ty, call, |at| (if active[at] { &a } else { &b }).lanes[at].clone());
    let is_defined = self::active(&f.uniform(mask.ty, true), &length);
    output_active(f, result, if name == "vp.merge" { &[] } else { &is_defined });
}

fn reduce(f: &mut Function, name: &str, ty: Type) {
    let (mask, length, active) = predicate(f, ty);
    let [start, a] = [ty.element.scalar(), ty].map(|ty| reductions::source(f, name, ty));
    let call = f.call(start.ty, &format!("vp.reduce.{name}"), &[ty], &[&start, &a, &mask, &length]);
    let result = f.define(start.ty, call, |trial| {
        let positions = (trial * ty.count()..(trial + 1) * ty.count()).filter(|&at| active[at]);
        let lanes = start.trial(trial).iter().chain(positions.map(|at| &a.lanes[at]));
        reductions::fold(name, ty.element, lanes)
    });
    f.output(&result);
}
