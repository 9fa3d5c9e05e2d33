//! Machine IR text, the machine verifier and the register allocator, on this target's tables.

mod verifier;

use lanewright_mir::text::{ParseError, Printer, is_machine_ir, parse};
use lanewright_mir::{Function, Module, UnitSet, verify};
use lanewright_regalloc::{Allocator, Environment, check};
use lanewright_x86::{MACHINE, X86, unit_set};

const EVERYTHING: &str = include_str!("everything.mir");

fn read(text: &[u8]) -> Result<(Module<'_>, Vec<Function>), ParseError> {
    parse(text, |_| Some(&MACHINE))
}

fn print(module: &Module, functions: &[Function]) -> String {
    let (printer, mut text) = (Printer::new(module, &MACHINE), String::new());
    printer.header(&mut text);
    functions.iter().for_each(|function| printer.function(&mut text, function));
    text
}

#[track_caller]
fn reprint(text: &str) -> String {
    let (module, functions) = read(text.as_bytes()).unwrap_or_else(|error| {
        panic!("{error} at `{}`", text[error.offset..].lines().next().unwrap_or(""))
    });
    print(&module, &functions)
}

#[test]
fn every_construct_prints_as_it_was_read() {
    assert_eq!(reprint(EVERYTHING), EVERYTHING);
}

#[test]
fn defaults_may_be_left_out() {
    let short = "; A comment.\n\nmachine-ir 1
        function @f {
        bb.entry:
          %address(ptr) = G_GLOBAL_VALUE @g ; Declared by this mention.
          %ones(i8) = G_CONSTANT 0xff
          G_STORE %ones, %address
          G_BR bb.exit
        bb.exit:
          G_RETURN
        }";
    let full = r#"machine-ir 1
triple ""

@f = function
@g = declaration

function @f {
floating:
  %0:_(i8) = G_CONSTANT -1
  %1:_(ptr) = G_GLOBAL_VALUE @g
bb.0:
  successors: bb.1
  G_STORE %0, %1 :: (store i8, align 1)
  G_BR bb.1
bb.1:
  G_RETURN
}
"#;
    assert!(is_machine_ir(short.as_bytes()) && !is_machine_ir(b"; ModuleID\ndefine void @f()"));
    assert_eq!(reprint(short), full);
}

#[test]
fn errors_point_at_their_cause() {
    let cases = [
        ("machine-ir 1", "machine-ir 9", "9\n", "version"),
        ("nsw G_ADD", "nsw G_PLUS", "G_PLUS", "an opcode"),
        ("$edi, %7", "$w0, %7", "w0", "a register"),
        ("%stack.0, 4", "%stack.9, 4", "%stack.9", "not declared"),
        ("%14, bb.1", "%14, bb.9", "bb.9", "a block"),
        ("at 8:", "at 4:", "4: @", "overlaps"),
        ("(label 7)", "(label 8)", "label(@generic", "this label"),
        ("@twin#1 =", "@twin =", "@twin = declaration", "twice"),
        ("@twin = omitted", "@twin = function", "@twin = function", "no body"),
        ("G_ADD %6, %8", "G_ADD %6, %7", "%9:gprb", "must agree"),
    ];
    for (old, new, place, complaint) in cases {
        let text = EVERYTHING.replacen(old, new, 1);
        let error = read(text.as_bytes()).unwrap_err();
        assert!(error.message.contains(complaint), "{new}: {error}");
        assert!(text[error.offset..].starts_with(place), "{new}: {}", &text[error.offset..]);
    }
}

/// Whatever is still accepted must also print to a fixed point.
#[test]
fn damaged_text_never_panics() {
    let separates = |c: char| matches!(c, ' ' | '\n' | ',' | '(' | ')' | ':');
    let pieces: Vec<&str> = EVERYTHING.split_inclusive(separates).collect();
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..10_000 {
        let (mut damaged, at) = (pieces.clone(), below(pieces.len()));
        match below(8) {
            0 => damaged.truncate(at),
            1 => drop(damaged.drain(at..pieces.len().min(at + 1 + below(8)))),
            2 => damaged[at] = pieces[below(pieces.len())],
            // A piece that looks alike gets past the parser, to the verifier.
            _ => {
                let ends = |piece: &str| (piece.bytes().next(), piece.bytes().last());
                let alike: Vec<_> = pieces.iter().filter(|p| ends(p) == ends(pieces[at])).collect();
                damaged[at] = alike[below(alike.len())];
            }
        }
        let text = damaged.concat();
        match read(text.as_bytes()) {
            Ok((module, functions)) => {
                let printed = print(&module, &functions);
                assert_eq!(reprint(&printed), printed);
            }
            Err(error) => assert!(error.offset <= text.len()),
        }
    }
}

#[test]
fn an_allocated_function_checks_verifies_and_prints() {
    let (module, mut functions) = read(EVERYTHING.as_bytes()).unwrap();
    let callee_saved = !MACHINE.registers.unit_set(unit_set::CLOBBERED_C);
    let environment = Environment {
        machine: &MACHINE,
        target: &X86,
        reserved: UnitSet::EMPTY,
        callee_saved,
        withheld: UnitSet::EMPTY,
    };
    let before = functions[1].clone();
    Allocator::default().allocate(&mut functions[1], &environment).unwrap();
    check(&before, &functions[1], &environment).unwrap();
    verify(&functions[1], &module, &MACHINE).unwrap();
    let text = print(&module, &functions);
    assert_eq!(reprint(&text), text);
}
