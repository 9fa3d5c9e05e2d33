//! Aliases, exact names and named sections mean to a linker what the module says.

use crate::{SYSTEMS, Scratch};

fn returns_zero_everywhere(source: &str) {
    let scratch = Scratch::new(source);
    for (triple, emulator) in SYSTEMS {
        for output in ["in.o", "in.s"] {
            scratch.run(&format!(
                "lanewright -verify-machineinstrs -mtriple={triple} -relocation-model=pic in.ll -o {output}"
            ));
            scratch.run(&format!("{triple}-gcc -pie {output} -o program"));
            scratch.run(&format!("{emulator} ./program"));
        }
    }
}

#[test]
fn an_alias_of_an_ifunc_has_the_address_that_the_resolver_chose() {
    returns_zero_everywhere(
        r#"@chosen = ifunc i32 (), ptr @resolver
        @alias = weak_odr alias i32 (), ptr @chosen
        @in_data = global ptr @alias
        @in_code = global ptr null
        define internal i32 @zero() {
          ret i32 0
        }
        define internal ptr @resolver() {
          ret ptr @zero
        }
        define i32 @main() {
          store volatile ptr @alias, ptr @in_code
          %function = load volatile ptr, ptr @in_code
          %result = call i32 %function()
          %stored = load volatile ptr, ptr @in_data
          %differs = icmp ne ptr %stored, @alias
          %status = select i1 %differs, i32 1, i32 %result
          ret i32 %status
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 7, !"PIE Level", i32 2}"#,
    );
}

#[test]
fn an_exact_name_and_a_plain_one_are_one_symbol() {
    returns_zero_everywhere(
        r#"declare i32 @"\01seven"()
        @number = external global i32
        @"\01number" = internal global i32 7
        define internal i32 @seven() {
          ret i32 7
        }
        define i32 @main() {
          %result = call i32 @"\01seven"()
          %number = load i32, ptr @number
          %status = sub i32 %result, %number
          ret i32 %status
        }"#,
    );
    Scratch::new("@x = global i8 0\n@\"\\01x\" = global i8 0")
        .refuses("in.ll", "two definitions of the symbol x");
}

#[test]
fn a_function_may_have_a_prefix_and_inline_assembly() {
    returns_zero_everywhere(
        r#"define i32 @main() prefix i32 123 {
          call void asm sideeffect "nop", ""()
          %prefix = load volatile i32, ptr getelementptr (i32, ptr @main, i32 -1)
          %status = sub i32 %prefix, 123
          ret i32 %status
        }"#,
    );
}

#[test]
#[cfg(feature = "x86")]
fn a_copy_relocation_against_an_alias_moves_the_whole_variable() {
    let scratch = Scratch::new(
        "@array = global [2 x i32] [i32 1, i32 42]
        @first = alias i32, ptr @array
        define i32 @last() {
          %last = load i32, ptr getelementptr (i32, ptr @array, i32 1)
          ret i32 %last
        }",
    );
    scratch.write("main.c", "extern int first, last(); int main() { return first + last() - 43; }");
    for output in ["in.o", "in.s"] {
        scratch.run(&format!("lanewright -relocation-model=pic in.ll -o {output}"));
        scratch.run(&format!("gcc -shared {output} -o library.so"));
        scratch.run("gcc -fuse-ld=lld -B/usr/lib/llvm-22/bin main.c ./library.so -o program");
        scratch.run("./program");
    }
}

#[test]
#[cfg(feature = "x86")]
fn a_pragma_for_zeros_keeps_them_out_of_the_file() {
    let scratch = Scratch::new(
        r#"@zeros = global [1000000 x i8] zeroinitializer #0
        @tentative = common global i32 0 #0
        attributes #0 = { "bss-section"="cleared" }"#,
    );
    scratch.run("lanewright in.ll -stop-after=irtranslator -o in.mir");
    for input in ["in.ll", "in.mir"] {
        scratch.run(&format!("lanewright {input} -o in.o"));
        assert!(scratch.read("in.o").len() < 10_000);
        assert!(scratch.run("readelf -SW in.o").contains(" cleared "));
        assert!(scratch.run("nm in.o").contains("C tentative"));
    }
}
