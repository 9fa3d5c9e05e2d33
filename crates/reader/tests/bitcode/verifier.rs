//! Each rule of the verifier refuses an input that breaks it.

use lanewright_ir::verify::{BodyVerifier, Place, verify_module};
use lanewright_ir::*;
use lanewright_reader::Position;

use crate::{assemble, body, read_all};

/// `invalid.ll` is a series of modules, each after a line `; error: part of the message`.
#[test]
fn invalid_modules_are_refused() {
    for case in include_str!("invalid.ll").split("; error: ").skip(1) {
        let (expected, text) = case.split_once('\n').unwrap();
        let input = assemble(text);
        let message = read_all(&input, true).err().map(|error| error.message).unwrap_or_default();
        assert!(message.contains(expected), "expected '{expected}', got '{message}' for\n{text}");
    }
}

#[test]
fn an_error_names_its_function_and_can_be_switched_off() {
    let input = assemble("define i8 @f() { %x = add i8 %x, 1\n ret i8 %x }");
    let position = read_all(&input, true).err().unwrap().position;
    assert!(matches!(position, Position::Bitcode { function: Some(name), .. } if name == "f"));
    assert!(read_all(&input, false).is_ok());
}

/// LLVM's parser refuses badly typed instructions, so these are made by changing a type afterwards.
#[test]
fn every_operand_and_result_has_its_type_checked() {
    let cases = [
        ("i32 %a, i32 %b", "%r = add i32 %a, %b"),
        ("float %a, float %b", "%r = fcmp olt float %a, %b"),
        ("ptr %a, ptr %b", "%r = icmp eq ptr %a, %b"),
        ("float %a", "%r = fneg float %a"),
        ("i32 %a", "%r = freeze i32 %a"),
        ("i32 %a", "%r = zext i32 %a to i64"),
        ("i32 %a", "%r = bitcast i32 %a to float"),
        ("i1 %c, i8 %a, i8 %b", "%r = select i1 %c, i8 %a, i8 %b"),
        ("ptr %p", "%r = load i8, ptr %p"),
        ("ptr %p, i8 %a", "store i8 %a, ptr %p"),
        ("i32 %n", "alloca i8, i32 %n"),
        ("ptr %p, i64 %i", "%r = getelementptr [2 x i8], ptr %p, i64 %i, i64 %i"),
        ("ptr %p, i8 %a, i8 %b", "%r = cmpxchg ptr %p, i8 %a, i8 %b seq_cst seq_cst"),
        ("ptr %p, i8 %a", "%r = atomicrmw add ptr %p, i8 %a seq_cst"),
        ("<2 x i8> %v, i32 %i", "%r = extractelement <2 x i8> %v, i32 %i"),
        ("<2 x i8> %v, i8 %a, i32 %i", "%r = insertelement <2 x i8> %v, i8 %a, i32 %i"),
        (
            "<2 x i8> %v, <2 x i8> %w",
            "%r = shufflevector <2 x i8> %v, <2 x i8> %w, <1 x i32> undef",
        ),
        ("{ i8 } %s", "%r = extractvalue { i8 } %s, 0"),
        ("{ i8 } %s, i8 %a", "%r = insertvalue { i8 } %s, i8 %a, 0"),
        ("ptr %f, i8 %a, i8 %b", "%r = call i8 (i8, ...) %f(i8 %a, i8 %b)"),
        ("ptr %p", "%r = va_arg ptr %p, i32"),
        ("i1 %c", "br i1 %c, label %n, label %n\n n:"),
        ("i8 %a", "switch i8 %a, label %n [i8 1, label %n]\n n:"),
        ("ptr %p", "indirectbr ptr %p, [label %n]\n n:"),
        ("i8 %a", "br label %n\n n: %r = phi i8 [%a, %0]"),
    ];
    let functions = cases.iter().enumerate().map(|(number, (params, code))| {
        format!("define void @f{number}({params}) {{\n{code}\n ret void }}\n")
    });
    let input = assemble(&functions.collect::<String>());
    let program = read_all(&input, true).unwrap();
    let summary = verify_module(program.module()).unwrap();
    for (number, (_, code)) in cases.iter().enumerate() {
        let valid = body(&program, &format!("f{number}"));
        for local in
            valid.locals.ids().take(valid.argument_count + usize::from(code.contains("%r")))
        {
            let mut changed = valid.clone();
            changed.locals[local].ty = TypeId::OPAQUE;
            let outcome = BodyVerifier::default().verify(changed.view(program.module()), &summary);
            assert!(matches!(outcome.map_err(|error| error.place), Err(Place::Inst(_))), "{code}");
        }
    }
}

#[test]
fn constants_are_well_typed_acyclic_and_bounded() {
    let refusal = |fill: &dyn Fn(&mut ConstantPool)| {
        let mut module = Module::new(DataLayout::default());
        fill(&mut module.constants);
        verify_module(&module).unwrap_err().message
    };
    let sum = |lhs, rhs| Constant::Binary { op: BinaryOp::Add, lhs, rhs };
    let chain = |pool: &mut ConstantPool, length, shared: bool| {
        let one = pool.push(TypeId::I8, Constant::Int(1));
        (0..length)
            .fold(one, |last, _| pool.push(TypeId::I8, sum(last, if shared { last } else { one })));
    };
    let first = Value::module_constant(0);
    assert!(refusal(&|pool| _ = pool.push(TypeId::I8, sum(first, first))).contains("itself"));
    assert!(refusal(&|pool| _ = pool.push(TypeId::I8, Constant::Int(256))).contains("fit"));
    assert!(refusal(&|pool| _ = pool.push(TypeId::I8, Constant::Data(b"x"))).contains("fit"));
    assert!(refusal(&|pool| _ = pool.push(TypeId::PTR, Constant::Aggregate(&[]))).contains("fit"));
    assert!(refusal(&|pool| chain(pool, 100_000, false)).contains("too deeply"));
    assert!(refusal(&|pool| chain(pool, 40, true)).contains("too large"));
}

#[test]
fn types_are_bounded() {
    let deep = format!("@g = external global {}i8{}", "[1 x ".repeat(300), "]".repeat(300));
    let huge = "@g = external global [4294967296 x [4294967296 x i8]]";
    for (text, expected) in [(&*deep, "type is nested too deeply"), (huge, "type is too large")] {
        assert_eq!(read_all(&assemble(text), false).err().unwrap().message, expected);
    }
}
