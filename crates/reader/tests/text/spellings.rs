//! Spellings that no installed LLVM reads, each against one that it does.

use crate::{HANDWRITTEN_LL, OLDEST_LL, assert_same};

#[test]
fn the_oldest_typed_pointers() {
    assert_same(OLDEST_LL, include_str!("oldest-today.ll"));
}

#[test]
fn a_call_may_return_a_pointer_to_a_function_that_would_take_its_arguments() {
    assert_same(
        "define void @f(i8* (double, ...)* (double)* %p, i32 (i8*)* (i8*)* %q) {
           %a = call i8* (double, ...)* %p(double 1.0)
           call i32 (i8*)* %q(i8* null)
           ret void
         }",
        "define void @f(ptr %p, ptr %q) {
           %a = call ptr %p(double 1.0)
           call ptr %q(ptr null)
           ret void
         }",
    );
}

#[test]
fn definitions_in_any_order() {
    let parts = [
        "define void @f(%s %x) { alloca %s ret void }",
        "%s = type { i64 }",
        "target datalayout = \"i64:128\"",
    ];
    assert_same(parts.join("\n"), [parts[2], parts[1], parts[0]].join("\n"));
}

#[test]
fn line_endings_and_encodings() {
    assert_same(HANDWRITTEN_LL.replace('\n', "\r\n"), HANDWRITTEN_LL);
    assert_same(HANDWRITTEN_LL.trim_end(), HANDWRITTEN_LL);
    assert_same(format!("\u{feff}{HANDWRITTEN_LL}; no newline"), HANDWRITTEN_LL);
    assert_same(
        b"; caf\xe9\ndefine void @f() { ; \xff\n ret void }",
        "define void @f() {ret void}",
    );
    assert_same("", "; nothing");
}

#[test]
fn attributes_of_a_later_release() {
    assert_same(
        "define novel(1) signext i8 @f(i8 novel(a, \")\") zeroext %x) novel cold #0 {
           %y = call novel i8 @f(i8 novel 1) novel(2)
           ret i8 %y
         }
         attributes #0 = { novel(x: y)
                           newer nounwind }",
        "define signext i8 @f(i8 zeroext) cold nounwind { call i8 @f(i8 1) ret i8 %2 }",
    );
}

#[test]
fn decimal_literals_of_wide_formats() {
    assert_same(
        "@a = global x86_fp80 -1.5 @b = global fp128 1.5",
        "@a = global x86_fp80 0xKBFFFC000000000000000
         @b = global fp128 0xL00000000000000003FFF800000000000",
    );
}

#[test]
fn long_chains_need_no_deep_stack() {
    let links = (0..50_000).map(|n| format!("%t{n} = type %t{}\n", n + 1));
    let text = links.collect::<String>() + "%t50000 = type i8 @g = global %t0 1";
    assert_same(text, "@g = global i8 1");
    assert_same(
        "define i8 @f() { %4000000000 = add i8 1, 2 ret i8 %4000000000 }",
        "define i8 @f() { %x = add i8 1, 2 ret i8 %x }",
    );
}
