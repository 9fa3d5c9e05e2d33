//! Each error says what is wrong, at the byte where it is.

use lanewright_reader::Position;

use crate::facts;

/// `‸` marks the position.
#[track_caller]
fn check(marked: &str, message: &str) {
    let text = marked.replace('‸', "");
    let Err(error) = facts::of(text.as_bytes()) else { panic!("accepted: {marked}") };
    assert!(error.message.contains(message), "{marked}: {error}");
    assert_eq!(error.position, Position::Text { offset: marked.find('‸').unwrap() }, "{error}");
}

#[track_caller]
fn check_body(marked: &str, message: &str) {
    check(&format!("define void @f(i32 %a, ptr %p) {{\n{marked}\n}}"), message);
}

#[test]
fn other_kinds_of_file() {
    check("‸#include <stdio.h>\n", "looks like C or C++ source");
    check("/* A program. */\n‸int main(void) { return 0; }", "looks like C or C++ source");
    check("‸\x7fELF\x02\x01\x01\0", "looks like an ELF object");
    check("‸--- |\n  ; ModuleID = 'a.ll'\n", "looks like llc's machine IR");
    check("‸!<arch>\n", "looks like an archive");
    check("\t‸.text\n", "looks like assembly text");
    check("‸\x01", "found the byte 0x01");
}

#[test]
fn the_top_level() {
    check("‸defin void @f() { ret void }", "expected a top-level entity");
    check("!0 = !{}\n‸defin void @f() { ret void }", "found 'defin'");
    check("declare void @f()\n‸defin void @g() { ret void }", "found 'defin'");
    check("define void @f() { ret void } ‸}", "found '}'");
    check("define void @f() ‸{ ret void", "'{' is never closed");
    check("define void @f‸(i32 %a { ret void }", "'(' is never closed");
    check("define void @f()\n‸declare void @g()", "expected '{' and the function's body");
    check("define void ‸f() { ret void }", "the function's name, with '@', found 'f'");
    check("source_filename = ‸\"a.c", "string is never closed");
    check("@g = global i8 0 ‸/* rest", "comment is never closed");
    check("target datalayout = ‸\"e-q\"", "'q' is not valid in a data layout");
    check("@g = global i8 0\ndeclare void ‸@g()", "redefinition of '@g'");
    check("!0 = !{}\n!0 = ‸!{}", "redefinition of '!0'");
    check("@g = ‸variable i8 0", "expected 'global', 'constant', 'alias' or 'ifunc'");
    check("@g = global i8‸", "expected a value of type 'i8', found the end of the input");
    check("@g = global i8 0, align ‸3", "power of two");
    check("@g = global i8 0, comdat(‸$c)", "use of undefined comdat '$c'");
    check("!llvm.module.flags = !{‸!3}", "use of undefined metadata '!3'");
}

#[test]
fn types() {
    check("declare ‸int @f()", "expected a type, found 'int'");
    check("@g = external global ‸%s", "no type is named '%s'");
    check("%a = type { %b }\n%b = type { [2 x ‸%a] }", "the type '%a' contains itself");
    check("%a = type i8\n‸%a = type i8", "redefinition of '%a'");
    check("%a = type ‸i0", "integer width out of range");
    check("%a = type ‸<0 x i8>", "at least one element");
    check("%a = type ‸void*", "no pointer to void");
    check("%a = type { i8 ‸i8 }", "expected ',' or '}', found 'i8'");
    let (open, close) = ("{".repeat(257), "}".repeat(100_257));
    check(&format!("%a = type {open}‸{}{close}", "{".repeat(100_000)), "nested too deeply");
}

#[test]
fn constants() {
    check("@g = global ptr ‸@h", "use of undefined value '@h'");
    check("@g = global i64 ‸@h\n@h = global i8 0", "expected 'i64', found 'ptr'");
    check("@g = global ptr ‸0", "expected a value of type 'ptr', found '0'");
    check("@g = global i32 ‸0x10", "starts with u0x");
    check("@g = global double ‸1", "expected a floating-point number");
    check("@g = global float ‸0.1", "the nearest is 0x3FB99999A0000000");
    check("@g = global float ‸0xH3C00", "expected 'float', found 'half'");
    check("@g = global [2 x i8] ‸c\"abc\"", "expected '[2 x i8]', found '[3 x i8]'");
    check("@g = global [2 x i8] ‸[i8 1]", "has 2 members, but 1 are given");
    check("@g = global [1 x i8] [‸i16 1]", "expected 'i8', found 'i16'");
    check("@g = global i8 ‸ptrtoint (ptr @g to i64)", "expected 'i8', found 'i64'");
    check("@g = global ptr blockaddress(@g, ‸%x)", "'@g' has no block named '%x'");
    let (open, close) = ("xor (i8 1, i8 ", ")".repeat(10_000));
    let (allowed, excess) = (open.repeat(512), open.repeat(10_000 - 513));
    check(&format!("@g = global i8 {allowed}xor (i8 1, i8 ‸{excess}1{close}"), "nested too deeply");
}

#[test]
fn names() {
    check_body("%x = add i32 %a, ‸%y ret void", "use of undefined value '%y'");
    check_body("br label ‸%\"no where\"", "use of undefined label '%\"no where\"'");
    check_body("store ptr blockaddress(@f, ‸%x), ptr %p ret void", "undefined label '%x'");
    check_body("call void ‸@g() ret void", "use of undefined value '@g'");
    check_body("%x = add i64 ‸%a, 1", "expected 'i64', but '%a' has type 'i32'");
    check_body("%x = add i64 ‸%y, 1 %y = add i8 1, 1", "expected 'i64', but '%y' has type 'i8'");
    check_body("br label ‸%a", "expected 'label', but '%a' has type 'i32'");
    check_body("‸%a = add i32 1, 1", "'%a' is already the name");
    check_body("x: br label %x ‸x: ret void", "'%x' is already the name");
    check_body("‸%0 = add i32 1, 1", "expected a number of at least 1, found 0");
    check_body("‸%x = store i32 1, ptr %p", "this 'store' has no result to name");
    check("define void @f(i8 %a, i8 ‸%a) { ret void }", "'%a' is already the name");
}

#[test]
fn instructions() {
    check_body("%x = ‸ad i32 1, 1", "expected an instruction, found 'ad'");
    check_body("call void %p()\n‸stor i32 1, ptr %p", "expected an instruction, found 'stor'");
    check_body("%x = add i32 1, 1\n‸next: ret void", "expected a terminator");
    check("define void @f() { ‸}", "expected a terminator");
    check_body("%x = add i32 %a ‸%a", "expected ',', found '%a'");
    check_body("%x = add ‸exact i32 1, 1", "cannot have the flag 'exact'");
    check_body("%x = icmp ‸lt i32 1, 1", "expected an integer predicate");
    check_body("%x = load ptr ‸%p", "expected ',' and then a pointer");
    check_body("%x = load atomic i8, ptr %p‸, align 1", "expected an atomic ordering");
    check_body("%x = extractvalue { i8 } poison, ‸1", "'{ i8 }' has no member 1");
    check_body("%x = ‸cleanuppad within none []", "not supported");
}

#[test]
fn the_verifier_points_into_the_text() {
    check_body("%x = add i32 1, 1\n‸%y = fadd i32 %x, %x\nret void", "i32");
    check("@g = global i8 0\n‸declare internal void @f()", "cannot have internal linkage");
}
