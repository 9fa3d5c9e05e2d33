//! The corners of the psABIs and their ELF supplements, which random C signatures do not reach.

use super::Scratch;

/// Each target's triple, the prefix of its GNU tools, and what runs its programs.
const TARGETS: [[&str; 3]; 4] = [
    ["x86_64-linux-gnu", "x86_64-linux-gnu", ""],
    ["aarch64-linux-gnu", "aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"],
    ["riscv64-linux-gnu", "riscv64-linux-gnu", "qemu-riscv64 -L /usr/riscv64-linux-gnu"],
    ["armv7-linux-gnueabihf", "arm-linux-gnueabihf", "qemu-arm -L /usr/arm-linux-gnueabihf"],
];
const COMPILE: &str = "lanewright -verify-machineinstrs";

fn text_of(source: &str, flags: &str) -> String {
    Scratch::new(source).assembly(&format!("-verify-machineinstrs {flags}")).replace('\t', " ")
}

fn symbols_of(source: &str, flags: &str) -> String {
    let scratch = Scratch::new(source);
    scratch.run(&format!("{COMPILE} in.ll {flags} -o in.o"));
    scratch.run("llvm-readelf-22 -s in.o")
}

/// One function's table is no multiple of eight bytes by itself.
#[test]
fn a_partial_link_leaves_no_gap_in_the_unwind_table() {
    let scratch = Scratch::new("define void @f() {\nret void\n}");
    scratch.write("next.c", "void g(void) {}");
    scratch.run("gcc -c next.c");
    scratch.run(&format!("{COMPILE} in.ll -o in.s"));
    for command in ["lanewright in.ll -o in.o", "lanewright as in.s -o in.o"] {
        scratch.run(command);
        scratch.run("ld.lld-22 -r in.o next.o -o both.o");
        let table = scratch.run("readelf -wf both.o");
        assert!(table.matches("FDE").count() == 2 && !table.contains("ZERO"), "{table}");
    }
}

#[test]
fn a_function_has_one_address_in_static_code_and_in_its_library() {
    let scratch = Scratch::new(
        "declare dso_local ptr @own_address()
        define i32 @main() {
          %theirs = call ptr @own_address()
          %differs = icmp ne ptr %theirs, @own_address
          %status = zext i1 %differs to i32
          ret i32 %status
        }",
    );
    scratch.write("own.c", "void *own_address(void) { return own_address; }");
    for [triple, tools, runner] in TARGETS {
        scratch.run(&format!("{tools}-gcc -shared -fPIC own.c -o libown.so"));
        scratch.run(&format!("{COMPILE} -mtriple={triple} -relocation-model=static in.ll -o in.o"));
        scratch.run(&format!("{tools}-gcc -no-pie in.o ./libown.so -o program"));
        scratch.run(&format!("{runner} ./program"));
    }
}

#[test]
fn large_common_symbols_link_in_the_medium_model() {
    let scratch = Scratch::new(
        "@a = common global [3000000000 x i8] zeroinitializer
        @b = common global [3000000000 x i8] zeroinitializer
        define i32 @main() {\nstore i8 1, ptr @a\nstore i8 2, ptr @b\nret i32 0\n}",
    );
    for output in ["in.o", "in.s"] {
        scratch.run(&format!("{COMPILE} -code-model=medium in.ll -o {output}"));
        scratch.run(&format!("gcc -fuse-ld=bfd -pie {output} -o program"));
    }
}

#[test]
fn lazy_binding_spares_what_a_convention_keeps() {
    let each = |line: fn(usize) -> String| (0..14).map(line).collect::<String>();
    let loads = each(|n| format!("%a{n} = load volatile i64, ptr @value\n"));
    let sums = each(|n| format!("%s{} = add i64 %s{n}, %a{n}\n", n + 1));
    let scratch = Scratch::new(&format!(
        "@value = internal global i64 3
        declare preserve_mostcc void @keep()
        define i32 @main() {{
          {loads}call preserve_mostcc void @keep()
          %s0 = load volatile i64, ptr @value
          {sums}%wrong = icmp ne i64 %s14, 45
          %status = zext i1 %wrong to i32
          ret i32 %status
        }}"
    ));
    scratch.write("keep.ll", "define preserve_mostcc void @keep() {\nret void\n}");
    for [triple, tools, runner] in TARGETS {
        for name in ["in", "keep"] {
            scratch.run(&format!("{COMPILE} -mtriple={triple} {name}.ll -o {name}.o"));
        }
        scratch.run(&format!("{tools}-gcc -shared keep.o -o libkeep.so"));
        scratch.run(&format!("{tools}-gcc -Wl,-z,lazy in.o ./libkeep.so -o program"));
        scratch.run(&format!("{runner} ./program"));
    }
    // Whether the loader happens to change r10 depends on its build.
    assert!(!scratch.assembly("-mtriple=x86_64").contains("@PLT"));
}

#[test]
fn fixed_vectors_in_registers_are_a_variant_convention_on_risc_v() {
    let source =
        "define i32 @f(<4 x i32> %v) {\n%x = extractelement <4 x i32> %v, i32 1\nret i32 %x\n}";
    assert!(symbols_of(source, "-march=riscv64 -mattr=+v").contains("VARIANT_CC"));
    assert!(!symbols_of(source, "-march=riscv64").contains("VARIANT_CC"));
}

#[test]
fn data_among_code_has_mapping_symbols() {
    let source = "define void @f() {\nret void\n}\ndefine void @g() prefix i32 7 {\nret void\n}";
    for (architecture, code) in [("aarch64", "$x"), ("arm", "$a")] {
        let symbols = symbols_of(source, &format!("-march={architecture}"));
        let marks: Vec<_> = symbols.split_whitespace().filter(|it| it.starts_with('$')).collect();
        assert_eq!(marks, [code, "$d", code]);
    }
}

#[test]
fn an_alias_has_the_size_of_its_function() {
    let source = "@other = alias void (), ptr @f\ndefine void @f() {\nret void\n}";
    assert_eq!(symbols_of(source, "-march=aarch64").matches(" 4 FUNC ").count(), 2);
}

#[test]
fn a_marked_landing_pad_starts_with_its_own_unwind_rules() {
    let source = r#"declare void @g()
        declare i32 @__gxx_personality_v0(...)
        define i32 @f() personality ptr @__gxx_personality_v0 {
          invoke void @g() to label %done unwind label %pad
        done:
          ret i32 0
        pad:
          landingpad { ptr, i32 } catch ptr null
          ret i32 1
        }
        !llvm.module.flags = !{!0, !1}
        !0 = !{i32 1, !"cf-protection-branch", i32 1}
        !1 = !{i32 1, !"branch-target-enforcement", i32 1}"#;
    assert!(text_of(source, "-march=x86-64").contains(".cfi_restore_state\n endbr64"));
    assert!(text_of(source, "-march=aarch64").contains(".cfi_restore_state\n bti j"));
}

#[test]
fn a_call_stays_a_call_where_a_jump_cannot_serve() {
    for (architecture, header, call, expected) in [
        ("aarch64", "void @f()", "void @weak()", " bl weak"),
        ("arm", "void @f()", "void @weak()", " bl weak"),
        ("arm", "void @f(ptr %g, ptr %chain)", "void %g(ptr nest %chain)", " blx "),
        ("x86-64", "coldcc void @f(ptr %g)", "coldcc void (...) %g()", " callq "),
        ("x86-64", "void @f(ptr %g) alignstack(32)", "void %g()", " callq "),
    ] {
        let source = format!(
            "declare extern_weak void @weak()\ndefine {header} {{\ntail call {call}\nret void\n}}"
        );
        let text = text_of(&source, &format!("-march={architecture}"));
        assert!(text.contains(expected), "{text}");
    }
}

/// AAPCS32, rule C.2.vfp.
#[test]
fn an_aligned_homogeneous_aggregate_is_aligned_on_the_stack() {
    let scratch = Scratch::new("");
    let signature = "struct S { _Alignas(8) float a; float b; };
        float take(double a, double b, double c, double d, double e, double f, double g, double h,
                   float x, struct S s)";
    let main = "int main(void) { return take(0, 0, 0, 0, 0, 0, 0, 0, 1, (struct S){2, 3}) != 3; }";
    scratch.write("take.c", format!("{signature} {{ return s.b; }}"));
    scratch.write("main.c", format!("{signature};\n{main}"));
    let [triple, tools, runner] = TARGETS[3];
    for [ours, theirs] in [["take", "main"], ["main", "take"]] {
        scratch.run(&format!("clang-22 --target={triple} -c -emit-llvm {ours}.c"));
        scratch.run(&format!("{COMPILE} {ours}.bc -o ours.o"));
        scratch.run(&format!("{tools}-gcc -Wno-psabi ours.o {theirs}.c -o program"));
        scratch.run(&format!("{runner} ./program"));
    }
}

#[test]
fn a_variadic_thunk_forwards_the_address_of_the_result() {
    let thunk = |parameter: &str| {
        let source = format!(
            r#"declare void @callee({parameter} ...)
            define void @thunk({parameter} ...) "thunk" {{
              call void asm sideeffect "", "~{{x8}}"()
              musttail call void ({types} ...) @callee({parameter} ...)
              ret void
            }}"#,
            types = if parameter.is_empty() { "" } else { "ptr," }
        );
        text_of(&source, "-march=aarch64")
    };
    for parameter in ["", "ptr sret(i256) %result,"] {
        assert!(thunk(parameter).contains("mov x8, "), "{parameter}");
    }
}

#[test]
fn three_scalars_come_back_through_memory_on_risc_v() {
    let source = "define { i64, i64, double } @f() {\nret { i64, i64, double } zeroinitializer\n}";
    assert!(text_of(source, "-march=riscv64").contains("16(a0)"));
}

#[test]
fn a_gigabyte_of_stack_arguments_is_refused() {
    let parameters = ["ptr byval([1000000000 x i8])"; 5].join(", ");
    let scratch = Scratch::new(&format!("define void @f({parameters}) {{\nret void\n}}"));
    for architecture in ["x86-64", "aarch64", "arm"] {
        let expected = format!("a gigabyte of stack arguments in function 'f' for {architecture}");
        scratch.refuses(&format!("in.ll -march={architecture}"), &expected);
    }
}

#[test]
fn a_stack_that_callers_may_not_align_is_realigned() {
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"override-stack-alignment\", i32 8}";
    for (attribute, flag) in [("\"stackrealign\"", ""), ("", flag)] {
        let source =
            format!("define void @f(ptr %g) {attribute} {{\ncall void %g()\nret void\n}}\n{flag}");
        assert!(text_of(&source, "-march=x86-64").contains("andq $-16, %rsp"));
    }
}

#[test]
fn the_stack_protector_reads_the_value_that_the_system_has() {
    let source = "define void @f() sspreq {\nret void\n}\n";
    assert!(text_of(source, "-mtriple=x86_64-linux-musl").contains("%fs:40"));
    assert!(text_of(source, "-mtriple=x86_64-unknown-none").contains("__stack_chk_guard"));
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"stack-protector-guard-reg\", !\"gs\"}";
    Scratch::new(&format!("{source}{flag}")).refuses("in.ll", "its own register");
}

#[test]
fn attributes_that_change_the_convention_are_refused() {
    for (architecture, attribute, construct) in [
        ("arm", r#""interrupt""#, "interrupt"),
        ("riscv64", r#""interrupt"="machine""#, "interrupt"),
        ("x86-64", r#""no_caller_saved_registers""#, "no_caller_saved_registers"),
        ("x86-64", r#""zero-call-used-regs"="all""#, "zero-call-used-regs"),
        ("x86-64", r#""patchable-function-prefix"="2""#, "patchable-function-prefix"),
        ("x86-64", "fn_ret_thunk_extern", "a return through a thunk"),
        ("aarch64", r#""aarch64_pstate_sm_enabled""#, "aarch64_pstate_sm_enabled"),
        ("aarch64", r#""aarch64_new_za""#, "aarch64_new_za"),
    ] {
        let scratch = Scratch::new(&format!("define void @f() {attribute} {{\nret void\n}}"));
        for words in [construct, &format!("in function 'f' for {architecture}")] {
            scratch.refuses(&format!("in.ll -march={architecture}"), words);
        }
    }
}
