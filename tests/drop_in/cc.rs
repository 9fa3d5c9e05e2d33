//! `lanewright cc` and `c++`, a flag at a time.

use crate::shell::Shell;

const HELLO: &str = "sum 4950\n";

fn shell() -> Shell {
    Shell::in_copy_of("files")
}

#[test]
fn the_object_is_the_back_ends_with_the_flags_that_the_ir_lacks() {
    let shell = shell();
    for (flags, ours) in [
        ("", "-O0"),
        ("-O2 -g -march=x86-64-v3", "-O2"),
        ("-Os -ffunction-sections -fdata-sections", "-O2 -function-sections -data-sections"),
        ("-O1 -fno-pic", "-O1 -relocation-model=static"),
    ] {
        shell.run(&format!(
            "clang-22 {flags} -c -emit-llvm sum.c; lanewright {ours} sum.bc -o by-hand.o"
        ));
        // With one start of clang, and by the driver's plan.
        shell.run(&format!("lanewright cc {flags} -c sum.c -o quick.o; cmp quick.o by-hand.o"));
        shell.run(&format!("lanewright-cc {flags} -c sum.c; cmp sum.o by-hand.o"));
    }
    shell.run("clang-22 -c -emit-llvm sum.c; lanewright -O0 sum.bc -o by-hand.s");
    shell.run("lanewright cc -S sum.c; cmp sum.s by-hand.s");
    shell.assert_no_litter();
}

#[test]
fn sources_of_every_kind_link_into_a_program() {
    let shell = shell();
    for line in [
        "lanewright cc main.c sum.c",
        "lanewright cc -O2 -c main.c sum.c; lanewright cc main.o sum.o",
        "lanewright cc -S -g sum.c; lanewright cc main.c sum.s",
        "lanewright cc -DFORMULA main.c formula.S",
        "lanewright cc -E sum.c -o sum.i; lanewright cc main.c sum.i",
        "lanewright cc -S -emit-llvm sum.c; lanewright cc main.c sum.ll",
        "lanewright cc main.c -x c - < sum.c",
        "lanewright cc -save-temps -O2 main.c sum.c; test $(grep -c addrsig sum.s) = 0",
        "lanewright cc -fno-integrated-as -g main.c sum.c",
        "lanewright cc -static -fno-pic main.c sum.c",
        "lanewright cc -shared -fPIC sum.c -o libsum.so; lanewright cc main.c ./libsum.so",
        "lanewright cc -x c-header sum.h -o sum.pch; lanewright cc -include-pch sum.pch main.c sum.c",
        "cp sum.c 'a \"$b.c'; echo \"-O1 main.c 'a \\\"\\$b.c'\" > words; lanewright cc @words",
        "lanewright cc -g -gz -Xlinker -E -mtls-dialect=gnu2 '-DTEXT=a\\\\b' main.c sum.c",
        "LANEWRIGHT_CLANG=clang-14 lanewright cc -O2 -c sum.c -o s.o; \
         LANEWRIGHT_CLANG=clang-14 lanewright cc main.c s.o",
    ] {
        assert_eq!(shell.run(&format!("rm -f a.out; {line}; ./a.out")), HELLO, "{line}");
    }
    shell.prints("lanewright c++ -O1 throw.cpp; ./a.out", "caught deep");
    shell.prints("lanewright-c++ -c throw.cpp -o t.o; lanewright-c++ t.o -o t; ./t", "caught deep");
    shell.assert_no_litter();
}

#[test]
fn a_link_may_be_longer_than_a_command_line() {
    let shell = shell();
    shell.write("words", &format!("-Wl,-L{}\n", "nowhere/".repeat(120)).repeat(7000));
    assert_eq!(shell.run("lanewright cc main.c sum.c @words; ./a.out"), HELLO);
}

#[cfg(feature = "aarch64")]
#[test]
fn another_target_is_compiled_and_linked() {
    let line = "lanewright cc --target=aarch64-linux-gnu -O2 -static main.c sum.c";
    assert_eq!(shell().run(&format!("{line}; qemu-aarch64 a.out")), HELLO);
}

#[cfg(feature = "aarch64")]
#[test]
fn file_scope_assembly_may_use_the_targets_features() {
    let shell = shell();
    shell.write("swap.c", "__asm__(\"swap: casal w0, w1, [x2]\");\n");
    for rest in ["swap.c -o swap.o", "swap.c", "-x c - -o swap.o < swap.c"] {
        let cc = "lanewright cc --target=aarch64-linux-gnu -march=armv8.1-a -c";
        shell.prints(&format!("rm -f swap.o; {cc} {rest}; llvm-objdump-22 -d swap.o"), "casal");
    }
    shell.write("bad.c", "__asm__(\"nonsense\");\n");
    shell.fails("lanewright cc -c bad.c -o bad.o", "nonsense");
}

#[test]
fn inline_assembly_finds_files_in_the_include_directories() {
    let shell = shell();
    shell.run("mkdir parts; printf needle > parts/data; echo '.incbin \"data\"' > parts/more.s");
    shell.write("outer.c", r#"__asm__(".include \"more.s\"");"#);
    shell.write("inner.c", r#"void f(void) { __asm__(".incbin \"data\""); }"#);
    for flag in ["-Iparts", "-isystem parts", "-Wa,-Iparts"] {
        for source in ["outer.c", "inner.c"] {
            shell.run(&format!("lanewright cc {flag} -c {source} -o it.o; grep -q needle it.o"));
        }
    }
}

#[test]
fn questions_and_dependency_files_are_clangs() {
    let shell = shell();
    shell.run("mkdir out");
    for arguments in [
        "-dumpmachine",
        "-print-file-name=libc.a",
        "-E -dM sum.c",
        "-MM main.c",
        "-fsyntax-only main.c",
        "-c -MMD main.c; cat main.d",
        "-c -MD -MP main.c -o 'out/a $.x.o'; cat 'out/a $.x.d'",
        "-c -MD -MT goal -MF out/deps main.c -o main.o; cat out/deps",
        "-c -Wp,-MMD,out/wp main.c -o main.o; cat out/wp",
        "-MMD main.c sum.c -o program; cat program.d",
        "-c -MJ out/entry main.c -o main.o; cat out/entry",
        "-c -MJout/entries main.c sum.c; cat out/entries",
        "-c --coverage sum.c -o out/covered.o; ls out/*.gcno",
    ] {
        let with = |cc: &str| shell.run(&format!("rm -f *.d out/*; {cc} {arguments}"));
        assert_eq!(with("lanewright cc"), with("clang-22"), "{arguments}");
    }
    shell.prints("lanewright cc --version | head -n 1", "clang version 22");
    shell.prints("lanewright cc --version | tail -n 1", "Back end: lanewright");
    shell.warns("lanewright cc -v main.c sum.c", "\"-lc\"");
    shell.warns("lanewright cc -c sum.c -lm", "'linker' input unused");
}

#[test]
fn a_failure_leaves_the_earlier_output() {
    let shell = shell();
    shell.write("bad.c", "int f(void) { return undeclared; }\n");
    shell.write("bad.s", "nonsense\n");
    for (arguments, expected) in [
        ("-c bad.c", "undeclared identifier"),
        ("-S bad.c", "undeclared identifier"),
        ("-c bad.s", "invalid instruction"),
        ("main.c bad.c", "undeclared identifier"),
        ("main.c", "undefined reference to `sum'"),
        ("-E -include missing.h sum.c", "file not found"),
        ("-c missing.c", "no such file"),
        ("sum.c main.c missing.c", "no such file"),
        ("-c sum.c --no-such-flag", "--no-such-flag"),
        ("-c sum.c -fsanitize=safe-stack", "sum.c: cannot compile a safe stack in function 'sum'"),
        ("-c sum.c -m32", "unsupported target 'i386"),
        ("-c sum.c -femulated-tls", "cannot compile with -femulated-tls"),
    ] {
        for clang in ["clang-22", "clang-14"] {
            shell.write("out", "earlier");
            shell.fails(
                &format!("LANEWRIGHT_CLANG={clang} lanewright cc {arguments} -o out"),
                expected,
            );
            assert_eq!(shell.run("cat out"), "earlier", "{arguments}");
        }
    }
    shell.fails("lanewright cc -c bad.c sum.c", "undeclared identifier");
    shell.run("test -s sum.o");
    shell.assert_no_litter();
}

#[test]
fn a_missing_clang_is_explained() {
    let shell = shell();
    shell.fails("PATH=${PATH%%:*} lanewright cc sum.c", "apt install clang-22");
    shell.fails("LANEWRIGHT_CLANG=clang-99 lanewright cc sum.c", "names 'clang-99'");
    shell.fails("LANEWRIGHT_CLANG=lanewright-cc lanewright cc sum.c", "is Lanewright itself");
}

#[test]
fn a_flag_that_is_not_obeyed_is_named() {
    let shell = shell();
    let ignored = "-gsplit-dwarf -fstack-usage -fstack-size-section -fbasic-block-sections=all \
        -fbasic-block-address-map -fsplit-machine-functions -fno-zero-initialized-in-bss \
        -fno-use-init-array -masm=intel";
    for flag in ignored.split(' ') {
        let name = flag.trim_end_matches("=all");
        shell.warns(&format!("lanewright cc -g -S {flag} sum.c"), &format!("{name} is ignored"));
    }
    shell.fails("lanewright c++ -fsjlj-exceptions -c throw.cpp", "with -fsjlj-exceptions");
    shell.fails("lanewright cc -fxray-instrument -c sum.c", "xray");
}

#[test]
fn llvm_never_generates_code_for_lto() {
    let shell = shell();
    shell.run("lanewright cc -O2 -c sum.c -o plain.o");
    for flag in ["-flto", "-flto=thin", "-flto -ffat-lto-objects", "@lto"] {
        shell.write("lto", "-flto");
        shell.warns(&format!("lanewright cc -O2 {flag} -c sum.c -o sum.o"), "-flto is ignored");
        shell.run("cmp sum.o plain.o");
    }
    shell.warns("lanewright cc -c main.c; lanewright cc -flto main.o sum.o", "-flto is ignored");
    // GNU ld cannot read what clang itself left for the link.
    shell.run(
        "clang-22 -flto -O2 -c sum.c; llvm-ar-22 rc libsum.a sum.o; llvm-ar-22 rcT libthin.a sum.o",
    );
    for input in ["sum.o", "libsum.a", "-L. -lsum", "-L . -l:libthin.a"] {
        assert_eq!(
            shell.run(&format!("lanewright cc -fuse-ld=bfd main.o {input}; ./a.out")),
            HELLO
        );
    }
}

#[test]
fn the_output_does_not_depend_on_the_directory() {
    let shell = shell();
    let build = "lanewright cc -O2 -g -ffile-prefix-map=$PWD=. $PWD/main.c sum.c -o program";
    shell.run(&format!(
        "for d in one deeper/two; do mkdir -p $d; cp *.[ch] $d; (cd $d; {build}); done"
    ));
    shell.run("cmp one/program deeper/two/program");
}

#[test]
fn sanitizers_catch_what_is_planted() {
    let shell = shell();
    for level in ["-O0", "-O2"] {
        shell.run(&format!("lanewright cc {level} -g -fsanitize=address planted.c; ./a.out"));
        shell.fails("./a.out heap", "heap-buffer-overflow");
        shell.fails("./a.out stack", "stack-buffer-overflow");
        shell.fails("./a.out global", "global-buffer-overflow");
        shell.fails("./a.out global", "planted.c:12");
        shell.run(&format!("lanewright cc {level} -fsanitize=undefined planted.c; ./a.out"));
        shell.warns("./a.out integer", "signed integer overflow");
    }
}

#[test]
fn coverage_counts_are_right() {
    let shell = shell();
    for level in ["-O0", "-O2"] {
        let flags = "-fprofile-instr-generate -fcoverage-mapping";
        shell.run(&format!("lanewright cc {level} {flags} main.c sum.c; ./a.out"));
        shell.run("llvm-profdata-22 merge default.profraw -o profile");
        let listing = shell.run("llvm-cov-22 show a.out -instr-profile=profile sum.c");
        let count = |text| listing.lines().find(|line| line.contains(text))?.split('|').nth(1);
        let counts = ["int sum(", "total += i", "return -1"].map(|it| count(it).unwrap().trim());
        assert_eq!(counts, ["1", "100", "0"], "{listing}");
    }
    shell.run(
        "lanewright cc --coverage -c main.c sum.c; lanewright cc --coverage main.o sum.o; ./a.out",
    );
    shell.prints("llvm-cov-22 gcov -t sum.c | grep 'total += i'", " 100:");
}
