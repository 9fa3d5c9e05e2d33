//! Small trees of operations that some target does in one instruction.
//!
//! A tree is written in prefix order. Its leaves are numbers, and these:
//!
//! | leaf | is |
//! |---|---|
//! | `x` | a variable |
//! | `lane` | one lane of a variable, in all lanes |
//! | `half` | a variable of half the width, extended with zeros |
//! | `k`, `n` | a constant and a variable count of bits |
//! | `last` | the number of the highest bit |

use super::{FLOATS, NATIVE_INTEGERS, Table};
use crate::matrix::float::Real;
use crate::matrix::function::{Function, Value};
use crate::matrix::inputs;
use crate::matrix::oracle::wrapped;
use crate::matrix::types::{Element, Type, power};
use std::str::SplitWhitespace;

const INTEGER_TREES: &[&str] = &[
    "add x mul x x",
    "sub x mul x x",
    "add x mul x lane",
    "sub x mul x lane",
    "mul x lane",
    "mul x 3",
    "mul x 5",
    "mul x 9",
    "sub 0 x",
    "add x lshr x k",
    "add x ashr x k",
    "add x shl x 1",
    "add x shl x 2",
    "add x shl x 3",
    "add x shl half 1",
    "add x shl half 2",
    "add x shl half 3",
    "and x xor x -1",
    "or x xor x -1",
    "xor x xor x -1",
    "xor xor x x -1",
    "and x rotr x k",
    "or x rotr x k",
    "xor x rotr x k",
    "rotl x k",
    "rotr x k",
    "rotr x and x last",
    "and x xor shl 1 n -1",
    "or x shl 1 n",
    "xor x shl 1 n",
    "xor ctlz last",
    "select x add x 1",
    "select x xor x -1",
    "select x sub 0 x",
];

/// `fadd` and `fsub` may be contracted with their product.
const FLOAT_TREES: &[&str] = &[
    "fmul x lane",
    "fadd x fmul x x",
    "fsub x fmul x x",
    "fsub fmul x x x",
    "fma x x x",
    "fma x lane x",
    "fma fneg x lane x",
    "fmuladd x x x",
    "fmuladd fneg x x x",
    "fmuladd x x fneg x",
    "fmuladd fneg x x fneg x",
    "fmuladd x lane x",
    "fmuladd fneg x lane x",
    "fmuladd reused x x",
];

const UPDATES: [&str; 5] = ["add", "sub", "and", "or", "xor"];

pub fn add_to(table: &mut Table) {
    let floats = [FLOATS[0], FLOATS[2], FLOATS[3]];
    for (elements, trees) in [(NATIVE_INTEGERS, INTEGER_TREES), (&floats, FLOAT_TREES)] {
        let build = move |f: &mut Function, ty, variant: usize| {
            let result = tree(f, ty, &mut trees[variant].split_whitespace());
            f.output(&result);
        };
        table.add("tree", &[elements], trees.len(), build).is_idiom = true;
    }
    table.add("update", &[NATIVE_INTEGERS], 2 * UPDATES.len(), update).is_idiom = true;
}

/// Floats are so short that no sum of a product is rounded, whether it is fused or not.
fn variable(f: &mut Function, ty: Type) -> Value {
    let Element::Float(format) = ty.element else { return f.input(ty) };
    f.input_with(ty, |random, _| format.encode(&Real::scaled(random.below(41) as i64 - 20, -1)))
}

fn tree(f: &mut Function, ty: Type, words: &mut SplitWhitespace) -> Value {
    let (word, width) = (words.next().expect("a tree is whole"), ty.width());
    let mut operands = |f: &mut Function, count| -> Vec<Value> {
        (0..count).map(|_| tree(f, ty, words)).collect()
    };
    if let Ok(number) = word.parse::<i8>() {
        return f.uniform(ty, wrapped(number, width));
    }
    match word {
        "lane" if ty.lanes.is_some() => {
            let (source, lane) = (variable(f, ty), f.random.below(ty.count()));
            f.shuffle(&source, &f.poison(ty), &vec![Some(lane); ty.count()])
        }
        "x" | "lane" => variable(f, ty),
        "reused" => {
            let value = variable(f, ty);
            f.output(&value);
            value
        }
        "half" => {
            let half = f.input(ty.of(Element::Int(width / 2)));
            f.cast("zext", &half, ty.element)
        }
        "k" => {
            let count = 1 + f.random.below(width - 1);
            f.uniform(ty, count)
        }
        "n" => f.input_with(ty, |random, _| random.below(width).into()),
        "last" => f.uniform(ty, width - 1),
        "ctlz" => {
            let value = f.input_with(ty, |random, _| inputs::integer(random, width).max(power(0)));
            f.apply(word, &[&value, &f.uniform(Element::Int(1).scalar(), true)])
        }
        "fneg" => {
            let value = &operands(f, 1)[0];
            f.apply(word, &[value])
        }
        "fma" | "fmuladd" => {
            let values = operands(f, 3);
            let values: Vec<_> = values.iter().collect();
            let call = f.call(ty, word, &[ty], &values);
            f.computed(call, "fma", &values)
        }
        _ => {
            let values = operands(f, 2);
            binary(f, word, &values[0], &values[1])
        }
    }
}

fn binary(f: &mut Function, name: &str, a: &Value, b: &Value) -> Value {
    match name {
        "rotl" => f.apply("fshl", &[a, a, b]),
        "rotr" => f.apply("fshr", &[a, a, b]),
        "select" => {
            let condition = f.condition(a.ty);
            f.select(&condition, a, b)
        }
        "fadd" | "fsub" | "fmul" => {
            f.computed(format!("{name} contract {a}, {}", b.name), name, &[a, b])
        }
        _ => f.apply(name, &[a, b]),
    }
}

/// Changes a value where it is in memory, by a variable or by a constant.
fn update(f: &mut Function, ty: Type, variant: usize) {
    let operand = match variant % 2 {
        0 => f.input(ty),
        _ => tree(f, ty, &mut "k".split_whitespace()),
    };
    let lanes = f.draw(ty, |random, _| inputs::any(random, ty.element));
    let address = f.buffer(ty, &lanes, 0);
    let place = format!("ptr {}, align {}", address.name, address.align);
    let old = f.define(ty, format!("load {ty}, {place}"), |position| lanes[position].clone());
    let new = f.apply(UPDATES[variant / 2], &[&old, &operand]);
    f.line(format_args!("store {new}, {place}"));
    f.expect(&address, new);
}
