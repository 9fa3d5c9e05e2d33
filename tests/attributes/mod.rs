//! Attributes and module flags that change the code are obeyed or refused, in text and in bitcode.

use crate::Scratch;

const INPUTS: [&str; 2] = ["in.ll", "in.bc"];

fn in_both_forms(source: &str) -> Scratch {
    let scratch = Scratch::new(&format!("target triple = \"x86_64-unknown-linux-gnu\"\n{source}"));
    scratch.run("llvm-as-22 in.ll -o in.bc");
    scratch
}

fn refused(source: &str, construct: &str) {
    let scratch = in_both_forms(source);
    for input in INPUTS {
        scratch.refuses(
            &format!("{input} -o out.o"),
            &format!("cannot compile {construct} for x86-64"),
        );
    }
}

/// Whether the assembly mentions `text`.
fn gives(source: &str, text: &str) -> bool {
    let scratch = in_both_forms(source);
    let [first, second] =
        INPUTS.map(|it| scratch.run(&format!("lanewright {it} -o -")).contains(text));
    assert_eq!(first, second, "{source}");
    first
}

fn function(attributes: &str, body: &str) -> String {
    format!("define void @f(ptr %p, ptr %q) {attributes} {{\n  {body}\n  ret void\n}}\n")
}

fn with_flag(attributes: &str, name: &str, value: &str) -> String {
    let flag = format!("!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"{name}\", {value}}}\n");
    function(attributes, "call void %p()") + &flag
}

#[test]
fn attributes_that_ask_for_other_code_are_refused() {
    for (key, value) in [
        ("function-instrument", "xray-always"),
        ("hw-shadow-stack", ""),
        ("instrument-function-exit-inlined", "leave"),
        ("patchable-function", "prologue-short-redirect"),
    ] {
        let source = function(&format!("\"{key}\"=\"{value}\""), "");
        refused(&source, &format!("the attribute \"{key}\" in function 'f'"));
    }
    let idle = r#""function-instrument"="xray-never" "zero-call-used-regs"="skip""#;
    assert!(gives(&function(idle, ""), "retq"));
    refused(&function("sanitize_memtag", ""), "memory tags on the stack in function 'f'");
}

#[test]
fn calls_that_ask_for_other_code_are_refused() {
    let forbidden = "declare void @g() \"dontcall-error\"=\"too big\"\n".to_owned();
    refused(
        &(forbidden + &function("", "call void @g()")),
        "a call of the forbidden function 'g' (\"too big\") in function 'f'",
    );
    refused(
        &function("", "call void %p() \"no_callee_saved_registers\""),
        "a call with the attribute \"no_callee_saved_registers\" in function 'f'",
    );
    refused(
        &function("", "notail call ptr %p(ptr %q) [ \"deactivation-symbol\"(ptr @f) ]"),
        "the operand bundle \"deactivation-symbol\" in function 'f'",
    );
}

#[test]
fn modules_that_ask_for_other_code_are_refused() {
    refused(&with_flag("", "kcfi", "i32 1"), "the type checks of KCFI in function 'f'");
    refused("$c = comdat largest\n@c = global i8 0, comdat", "the selection kind 'largest' of $c");
}

#[test]
fn a_reserved_frame_pointer_holds_a_frame() {
    assert!(gives(&function("\"frame-pointer\"=\"reserved\"", ""), "%rsp, %rbp"));
}

#[test]
fn copies_leave_vector_registers_alone_on_request() {
    let copy = "call void @llvm.memcpy(ptr %p, ptr %q, i64 32, i1 false)";
    assert!(gives(&function("", copy), "%xmm"));
    assert!(!gives(&function("noimplicitfloat", copy), "%xmm"));
}

#[test]
fn the_library_is_called_where_it_is_not_built_in() {
    let calls = |attributes| {
        let body = "%r = call i32 @bcmp(ptr %p, ptr %q, i64 8)\n  store i32 %r, ptr %p";
        gives(&(function(attributes, body) + "declare i32 @bcmp(ptr, ptr, i64)"), "bcmp")
    };
    assert!(
        calls("\"no-builtins\"") && calls("\"no-builtin-bcmp\"") && !calls("\"no-builtin-sqrt\"")
    );
}

#[test]
fn a_trap_calls_the_function_that_it_names() {
    let trap = |call| function("", &format!("call void {call} \"trap-func-name\"=\"stop\""));
    assert!(gives(&trap("@llvm.trap()"), "stop@PLT"));
    assert!(gives(&trap("@llvm.ubsantrap(i8 200)"), "$200, %edi"));
}

#[test]
fn a_function_goes_to_the_section_of_its_pragma() {
    assert!(gives(&function("\"implicit-section-name\"=\"hot\"", ""), ".section\thot,"));
}

#[test]
fn arguments_in_unusual_places_are_refused() {
    refused(
        &function("", "call void %p(ptr byval(i64) align 8 alignstack(16) %q)"),
        "byval with another alignment on the stack in function 'f'",
    );
    refused(
        &function("", "va_arg ptr addrspace(256) null, i32"),
        "va_arg in another address space in function 'f'",
    );
}

#[test]
fn a_result_cannot_be_passed_by_value() {
    for source in ["declare byval(i8) ptr @f()", &function("", "call byval(i8) ptr %p()")] {
        Scratch::new(source).refuses("in.ll", "a result cannot stand for memory");
    }
}
