//! Intrinsics that depend on the positions of lanes, which is how scalable vectors do without
//! shuffles.

use super::lanes::{in_order, vector};
use super::predicated::{active, output_active};
use super::{NATIVE_FLOATS, NATIVE_INTEGERS, Table};
use crate::matrix::function::{Function, Value, list};
use crate::matrix::oracle;
use crate::matrix::types::{Bits, Element, Type, is_set, small};

const MOVED: &[&[Element]] = &[NATIVE_INTEGERS, NATIVE_FLOATS, &[Element::Int(1)]];
const MASKS: &[&[Element]] = &[&[Element::Int(1)]];

pub fn add_to(table: &mut Table) {
    let first = table.0.len();
    table.add_vector("vector.interleave", MOVED, 7, |f, ty, more| interleave(f, ty, 2 + more));
    table.add_vector("vector.deinterleave", MOVED, 7, |f, ty, more| deinterleave(f, ty, 2 + more));
    table.add_vector("vector.splice", MOVED, 4, splice);
    table.add_vector("vp.reverse", MOVED, 1, |f, ty, _| reverse(f, ty));
    table.add_vector("stepvector", &[NATIVE_INTEGERS], 1, |f, ty, _| {
        let call = f.call(ty, "stepvector", &[ty], &[]);
        let result = f.define(ty, call, |at| (at % ty.count()).into());
        f.output(&result);
    });
    table.add_vector("get.active.lane.mask", &[&NATIVE_INTEGERS[2..]], 2, active_lane_mask);
    table.add_vector("cttz.elts", MASKS, 2, |f, ty, _| first_active(f, ty));
    table.add_vector("extract.last.active", &MOVED[..2], 1, |f, ty, _| last_active(f, ty));
    table.add_vector("partial.reduce.add", &[&NATIVE_INTEGERS[1..]], 4, partial_sums);
    let counts = &[2, 3, 4, 6, 8, 16, 32];
    table.0[first..].iter_mut().for_each(|operation| operation.lane_counts = counts);
}

fn interleave(f: &mut Function, ty: Type, ways: usize) {
    let parts: Vec<_> = (0..ways).map(|_| vector(f, ty)).collect();
    let (parts, whole) = (Vec::from_iter(&parts), ty.element.times(ways * ty.count()));
    let call = f.call(whole, &format!("vector.interleave{ways}"), &[whole], &parts);
    let mask = in_order((0..whole.count()).map(|lane| lane % ways * ty.count() + lane / ways));
    let mut result = f.permuted(call, &parts, &mask);
    if matches!(ty.element, Element::Int(_)) && f.random.one_in(2) {
        result = f.apply("xor", &[&result, &f.uniform(whole, 1u8)]);
    }
    f.output(&result);
}

fn deinterleave(f: &mut Function, ty: Type, ways: usize) {
    let whole = vector(f, ty.element.times(ways * ty.count()));
    let fields = format!("{{ {} }}", list(vec![ty; ways]));
    let call = f.call(&fields, &format!("vector.deinterleave{ways}"), &[whole.ty], &[&whole]);
    let all = f.instruction(call);
    for way in 0..ways {
        let mask = in_order((way..whole.ty.count()).step_by(ways));
        let part = f.permuted(format!("extractvalue {fields} {all}, {way}"), &[&whole], &mask);
        f.output(&part);
    }
}

fn splice(f: &mut Function, ty: Type, variant: usize) {
    let (a, b, count) = (vector(f, ty), vector(f, ty), ty.count());
    let offset = f.random.below(if variant < 2 { count } else { count.div_ceil(4) });
    let (name, start) = [("left", offset), ("right", count - offset)][variant % 2];
    let call = f.call(ty, &format!("vector.splice.{name}"), &[ty], &[&a, &b, &f.index(offset)]);
    let result = f.permuted(call, &[&a, &b], &in_order(start..start + count));
    f.output(&result);
}

fn reverse(f: &mut Function, ty: Type) {
    let (a, all, count) = (vector(f, ty), f.uniform(ty.mask(), true), ty.count());
    let length = f.vector_length(count);
    let call = f.call(ty, "experimental.vp.reverse", &[ty], &[&a, &all, &length]);
    let result = f.define(ty, call, |at| {
        let lane = small(&length.lanes[at / count]).saturating_sub(at % count + 1);
        a.trial(at / count)[lane].clone()
    });
    output_active(f, result, &active(&all, &length));
}

/// In the second variant the indices would wrap around.
fn active_lane_mask(f: &mut Function, ty: Type, variant: usize) {
    let (scalar, count) = (ty.element.scalar(), ty.count());
    let [base, end] = [(); 2].map(|()| {
        f.input_with(scalar, |random, _| {
            let near = 1 + random.below(2 * count) as i64;
            oracle::wrapped(if variant == 0 { near } else { -near }, ty.width())
        })
    });
    let call = f.call(ty.mask(), "get.active.lane.mask", &[ty.mask(), scalar], &[&base, &end]);
    let result = f.define(ty.mask(), call, |at| {
        Bits::from(&base.lanes[at / count] + at % count < end.lanes[at / count])
    });
    f.output(&result);
}

fn first_active(f: &mut Function, ty: Type) {
    let (mask, flag) = (f.mask(ty), f.uniform(Element::Int(1).scalar(), false));
    let to = Element::Int(f.random.pick(&[32, 64])).scalar();
    let call = f.call(to, "experimental.cttz.elts", &[to, ty], &[&mask, &flag]);
    let result = f.define(to, call, |trial| {
        mask.trial(trial).iter().position(is_set).unwrap_or(ty.count()).into()
    });
    f.output(&result);
}

fn last_active(f: &mut Function, ty: Type) {
    let (a, mask, other) = (vector(f, ty), f.mask(ty), f.input(ty.element.scalar()));
    let name = "experimental.vector.extract.last.active";
    let call = f.call(other.ty, name, &[ty], &[&a, &mask, &other]);
    let result = f.define(other.ty, call, |trial| {
        let last = mask.trial(trial).iter().rposition(is_set);
        last.map_or(&other.lanes[trial], |lane| &a.trial(trial)[lane]).clone()
    });
    f.output(&result);
}

/// Which lane gets which term is open, so only the total is compared.
fn partial_sums(f: &mut Function, ty: Type, variant: usize) {
    let factor = if ty.width() == 16 { 2 } else { f.random.pick(&[2, 4, 4]) };
    let narrow = Element::Int(ty.width() / factor).times(ty.count() * factor);
    let [a, b]: [Value; 2] = [(); 2].map(|()| {
        let lanes = f.input(narrow);
        f.cast(["zext", "sext"][variant % 2], &lanes, ty.element)
    });
    let (sums, terms) = (f.input(ty), if variant < 2 { f.apply("mul", &[&a, &b]) } else { a });
    let call = f.call(ty, "vector.partial.reduce.add", &[ty, terms.ty], &[&sums, &terms]);
    let result = f.define(ty, call, |at| {
        let own = terms.lanes[at * factor..][..factor].iter().chain([&sums.lanes[at]]);
        super::reductions::fold("add", ty.element, own)
    });
    let total = f.reduce("add", None, &result);
    f.output(&total);
}
