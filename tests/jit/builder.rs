//! Every kind of instruction that the builder has runs, and every misuse is an error.

use lanewright::builder::*;
use lanewright::{ErrorKind, FileType, Options};

use crate::{call, load};

/// A builder that stands in the entry of `i32 f()`.
fn start() -> (Builder, Function) {
    let mut b = Builder::new();
    let function = b.function("f", Type::I32, &[]);
    let entry = b.block(function);
    b.switch_to(entry);
    (b, function)
}

fn result_of(body: impl FnOnce(&mut Builder, Function) -> Value) -> i32 {
    let (mut b, function) = start();
    let result = body(&mut b, function);
    b.ret(Some(result));
    call(&load(b.finish().unwrap().as_bytes()), "f")
}

fn ints<const N: usize>(b: &mut Builder, values: [i128; N]) -> [Value; N] {
    values.map(|value| b.int(Type::I32, value))
}

#[test]
fn a_loop_carries_values_in_phis() {
    let sum = result_of(|b, function| {
        let (entry, [zero, one, ten]) = (b.current_block().unwrap(), ints(b, [0, 1, 10]));
        let [body, exit] = [(); 2].map(|()| b.block(function));
        b.jump(body);
        b.switch_to(body);
        let counter = b.phi(Type::I32);
        let next = b.binary(BinaryOp::Add, counter, one);
        let sum = b.phi(Type::I32);
        let total = b.binary(BinaryOp::Add, sum, next);
        for (phi, later) in [(counter, next), (sum, total)] {
            b.add_incoming(phi, zero, entry);
            b.add_incoming(phi, later, body);
        }
        let more = b.icmp(IntPredicate::Slt, next, ten);
        b.branch(more, body, exit);
        b.switch_to(exit);
        total
    });
    assert_eq!(sum, 55);
}

#[test]
fn a_switch_finds_its_case() {
    let chosen = result_of(|b, function| {
        let [never, taken] = [(); 2].map(|()| b.block(function));
        let [minus_one, wrapped, seven] = [-1, 255, 7].map(|value| b.int(Type::I8, value));
        b.switch(wrapped, never, &[(seven, never), (minus_one, taken)]);
        b.switch_to(never);
        b.unreachable();
        b.switch_to(taken);
        let ([yes, no], truth) = (ints(b, [3, 4]), b.int(Type::I1, 1));
        b.select(truth, yes, no)
    });
    assert_eq!(chosen, 3);
}

#[test]
fn vectors_of_any_length_compute() {
    let result = result_of(|b, _| {
        let [three, five] = [3, 5].map(|lanes| b.vector_type(Type::I32, lanes));
        let (lanes, picks) = (ints(b, [1, 2, 3]), ints(b, [0, 1, 2, 3, 5]));
        let (small, mask, tens) =
            (b.aggregate(three, &lanes), b.aggregate(five, &picks), b.int(three, 10));
        let changed = b.insert_element(tens, lanes[2], lanes[1]);
        let joined = b.shuffle(small, changed, mask);
        let (limit, none) = (b.int(five, 1), b.zero(five));
        let is_large = b.icmp(IntPredicate::Ugt, joined, limit);
        let kept = b.select(is_large, joined, none);
        let reduce = b.function("llvm.vector.reduce.add.v5i32", Type::I32, &[five]);
        let (sum, fourth) = (b.call(reduce, &[kept]), b.extract_element(joined, lanes[2]));
        b.binary(BinaryOp::Mul, sum, fourth)
    });
    assert_eq!(result, (2 + 3 + 10 + 3) * 10);
}

#[test]
fn memory_holds_aggregates() {
    let result = result_of(|b, _| {
        let array = b.array_type(Type::I32, 2);
        let record = b.struct_type(&[Type::FLOAT, array]);
        let ([zero, one], members) = (ints(b, [0, 1]), ints(b, [30, 40]));
        let (tenth, members) = (b.float(Type::FLOAT, 2.1), b.aggregate(array, &members));
        let initial = b.aggregate(record, &[tenth, members]);
        let global = b.variable("a \"record\"", Linkage::Internal, initial);
        let (local, whole, blank) = (b.alloca(record), b.load(record, global), b.poison(record));
        let moved = b.extract_value(whole, 1);
        let copy = b.insert_value(blank, moved, 1);
        b.store(copy, local);
        let float = b.load_aligned(Type::FLOAT, global, 1);
        let negated = b.fneg(float);
        let truncated = b.cast(CastOp::FpToSi, negated, Type::I32);
        b.store_aligned(truncated, local, 1);
        let last = b.element_address(record, local, &[zero, one, one]);
        let (first, last) = (b.load(Type::I32, local), b.load(Type::I32, last));
        b.binary(BinaryOp::Add, first, last)
    });
    assert_eq!(result, 38);
}

#[test]
fn calls_reach_the_c_library() {
    let result = result_of(|b, _| {
        let size = b.int_type(usize::BITS);
        let print =
            b.variadic_function("snprintf", Type::I32, &[Type::POINTER, size, Type::POINTER]);
        let parse = b.function("atoi", Type::I32, &[Type::POINTER]);
        let (room, format) = (b.array_type(Type::I8, 16), b.bytes(b"%d%.0f\n\0"));
        let position = b.external_variable("optind", Type::I32);
        let arguments = [
            b.alloca(room),
            b.int(size, 16),
            format,
            b.load(Type::I32, position),
            b.float(Type::DOUBLE, 23.0),
        ];
        b.call(print, &arguments);
        let parse = b.address_of(parse);
        b.call_indirect(Type::I32, parse, &arguments[..1])
    });
    assert_eq!(result, 123);
}

#[test]
fn equal_types_are_equal() {
    let mut b = Builder::new();
    let [first, second] = [(); 2].map(|()| b.scalable_vector_type(Type::I8, 16));
    assert_eq!((first, b.int_type(32)), (second, Type::I32));
    assert_ne!(first, b.vector_type(Type::I8, 16));
}

#[test]
fn misuse_is_reported_at_the_end() {
    type Misuse = fn(&mut Builder, Function);
    let misuses: [(Misuse, &str); 9] = [
        (|_, _| {}, "no terminator"),
        (|b, _| (0..2).for_each(|_| b.unreachable()), "follows a terminator"),
        (|b, function| _ = b.parameter(function, 0), "no parameter"),
        (|b, _| _ = b.int(Type::DOUBLE, 1), "integer constant"),
        (|b, _| b.ret(Some(Builder::new().int(Type::I32, 1))), "another builder"),
        (|b, _| _ = b.zero(Builder::new().int_type(3)), "another builder"),
        (|b, _| _ = b.block(start().1), "another builder"),
        (
            |b, function| {
                let one = b.int(Type::I32, 1);
                b.call(function, &[one]);
            },
            "do not fit",
        ),
        (
            |b, _| {
                let one = b.int(Type::I32, 1);
                b.add_incoming(one, one, b.current_block().unwrap());
            },
            "no phi",
        ),
    ];
    for (misuse, expected) in misuses {
        let (mut b, function) = start();
        misuse(&mut b, function);
        let error = b.finish().unwrap_err();
        assert!(error.kind() == ErrorKind::Input && error.message().contains(expected), "{error}");
    }
}

#[test]
fn a_wrong_type_has_a_place_in_the_displayed_text() {
    let (mut b, _) = start();
    let wide = b.int(Type::I64, 1);
    b.ret(Some(wide));
    let (module, mut options) = (b.finish().unwrap(), Options::default());
    options.file_type = FileType::Assembly;
    let error = lanewright::compile(module.as_bytes(), &options).unwrap_err();
    let Some(&lanewright::Position::Text { line, .. }) = error.position() else {
        panic!("{error}")
    };
    assert_eq!(module.to_string().lines().nth(line - 1), Some("  ret i64 1"));
}
