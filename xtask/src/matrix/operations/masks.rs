//! Compares, and what is done with their results: selects, logic, and branches to phis.

use super::{EVERY, FLOATS, INTEGERS, NATIVE, Table};
use crate::matrix::function::{Function, Value};
use crate::matrix::instructions::{FORMS, Form, predicates};
use crate::matrix::types::{Element, Type, is_set, ones, small};

pub fn add_to(table: &mut Table) {
    table.add("icmp", &[INTEGERS, &[Element::Pointer]], 20, compare);
    table.add("fcmp", &[FLOATS], 20, compare);
    table.add("select", EVERY, 8, select);
    table.add("select-compared", EVERY, 6, select_compared);
    table.add("mask-logic", EVERY, 4, logic);
    table.add_vector("mask-to-integer", NATIVE, 3, to_integer);
    table.add("select-operation", NATIVE, 4, select_operation);
    table.add("phi", EVERY, 3, |f, ty, variant| match variant {
        0 => swap_in_loop(f, ty),
        _ => join(f, ty, FORMS[2 * (variant - 1)]),
    });
}

fn other_element(f: &mut Function) -> Element {
    f.random.pick(&NATIVE.concat())
}

/// Every predicate with a variable, and then some with other forms.
fn compare(f: &mut Function, ty: Type, variant: usize) {
    let all = predicates(ty.element);
    let form = if variant < all.len() { Form::Variable } else { f.random.pick(&FORMS[1..]) };
    let predicate = all.get(variant).copied().unwrap_or_else(|| f.random.pick(all));
    let b = f.operand(ty, form);
    let a = f.input_like(&b);
    let result = f.compare(predicate, &a, &b);
    f.output(&result);
}

fn select(f: &mut Function, ty: Type, variant: usize) {
    let other = other_element(f);
    let condition = match variant {
        0 | 1 => f.condition(ty),
        2 | 3 => f.condition(ty.of(other)),
        4 => f.condition(other.scalar()),
        5 => f.operand(ty.mask(), Form::Constant),
        6 => f.operand(ty.mask(), Form::Splat),
        _ => f.mask(ty),
    };
    let a = f.input(ty);
    let b = match f.random.below(6) {
        0 => f.uniform(ty, 0u8),
        1 if !ty.element.is_float() => f.uniform(ty, ones(ty.width())),
        2 => f.operand(ty, Form::Constant),
        _ => f.input(ty),
    };
    let (a, b) = if f.random.one_in(2) { (a, b) } else { (b, a) };
    let result = f.select(&condition, &a, &b);
    f.output(&result);
}

/// Selects between the compared values, which may or may not be a minimum or maximum.
fn select_compared(f: &mut Function, ty: Type, variant: usize) {
    let b = f.operand(ty, FORMS[variant / 4]);
    let a = f.input_like(&b);
    let predicate = f.random.pick(predicates(ty.element));
    let condition = f.compare(predicate, &a, &b);
    let (a, b) = if variant.is_multiple_of(2) { (a, b) } else { (b, a) };
    let result = f.select(&condition, &a, &b);
    f.output(&result);
}

fn logic(f: &mut Function, ty: Type, variant: usize) {
    let mut mask = f.condition(ty);
    for _ in 0..=variant / 2 {
        let element = if variant.is_multiple_of(2) { ty.element } else { other_element(f) };
        let mut other = f.condition(ty.of(element));
        if f.random.one_in(3) {
            other = f.apply("xor", &[&other, &f.uniform(other.ty, true)]);
        }
        mask = match f.random.below(5) {
            0 => f.select(&mask, &other, &f.uniform(mask.ty, false)),
            1 => f.select(&mask, &f.uniform(mask.ty, true), &other),
            choice => f.apply(["and", "or", "xor"][choice - 2], &[&mask, &other]),
        };
    }
    output_selected(f, &mask, ty);
    if f.random.one_in(2) {
        f.output(&mask);
    }
}

fn output_selected(f: &mut Function, mask: &Value, ty: Type) {
    let (a, b) = (f.input(ty), f.input(ty));
    let result = f.select(mask, &a, &b);
    f.output(&result);
}

/// A mask as an integer, a test of that integer, and an integer as a mask.
fn to_integer(f: &mut Function, ty: Type, variant: usize) {
    let integer = Element::Int(ty.count()).scalar();
    if variant == 2 {
        let bits = f.input(integer);
        let mask = f.bitcast(&bits, ty.mask());
        return output_selected(f, &mask, ty);
    }
    let mask = if variant == 0 { f.condition(ty) } else { f.mask(ty) };
    let mut result = f.bitcast(&mask, integer);
    if variant == 1 {
        let (predicate, is_all) = (f.random.pick(&["eq", "ne"]), f.random.one_in(2));
        let bound = f.uniform(integer, ones(if is_all { ty.count() } else { 0 }));
        result = f.compare(predicate, &result, &bound);
    }
    f.output(&result);
}

/// An operation under a mask, which keeps an operand, another value or zero elsewhere.
fn select_operation(f: &mut Function, ty: Type, variant: usize) {
    let names = match ty.element {
        Element::Float(_) => ["fadd", "fsub", "fmul", "fdiv"],
        _ => ["add", "sub", "xor", "umax"],
    };
    let (mask, a, b) = (f.mask(ty), f.input(ty), f.input(ty));
    let name = f.random.pick(&names);
    let computed = f.apply(name, &[&a, &b]);
    let rest = match variant {
        0 => a,
        1 => b,
        2 => f.input(ty),
        _ => f.uniform(ty, 0u8),
    };
    let result = f.select(&mask, &computed, &rest);
    f.output(&result);
}

/// Joins a value and a mask from each of two paths; the masks come from different widths.
fn join(f: &mut Function, ty: Type, form: Form) {
    let condition = f.input(Element::Int(1).scalar());
    let other = other_element(f);
    let early = [f.operand(ty, form), f.condition(ty.of(other))];
    f.line(format_args!("br {condition}, label %side, label %join"));
    f.label("side");
    let late = [f.input(ty), f.condition(ty)];
    f.line("br label %join");
    f.label("join");
    let [value, mask] = [0, 1].map(|index| {
        let (early, late) = (&early[index], &late[index]);
        let text = format!("phi {} [ {}, %entry ], [ {}, %side ]", late.ty, early.name, late.name);
        f.define(late.ty, text, |at| {
            (if is_set(&condition.lanes[at / ty.count()]) { late } else { early }).lanes[at].clone()
        })
    });
    f.output(&value);
    output_selected(f, &mask, ty);
}

fn swap_in_loop(f: &mut Function, ty: Type) {
    let rounds = f.input_with(Element::Int(32).scalar(), |random, _| random.below(4).into());
    let (a, b) = (f.input(ty), f.input(ty));
    f.line("br label %loop");
    f.label("loop");
    f.line(format_args!("%x = phi {ty} [ {}, %entry ], [ %y, %loop ]", a.name));
    f.line(format_args!("%y = phi {ty} [ {}, %entry ], [ %x, %loop ]", b.name));
    f.line("%round = phi i32 [ 0, %entry ], [ %next, %loop ]");
    f.line("%next = add i32 %round, 1");
    f.line(format_args!("%done = icmp eq {rounds}, %round"));
    f.line("br i1 %done, label %exit, label %loop");
    f.label("exit");
    let result = f.define(ty, format_args!("freeze {ty} %x"), |at| {
        [&a, &b][small(&rounds.lanes[at / ty.count()]) % 2].lanes[at].clone()
    });
    f.output(&result);
}
