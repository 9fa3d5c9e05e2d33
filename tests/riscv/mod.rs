//! What only RISC-V has: linker relaxation, ABIs with fewer floating-point registers, and jumps
//! that run out of reach. Programs run under the system's qemu.

use super::Scratch;

const COMPILE: &str = "lanewright -mtriple=riscv64-linux-gnu -verify-machineinstrs";
const GCC: &str = "riscv64-linux-gnu-gcc";
const QEMU: &str = "qemu-riscv64 -L /usr/riscv64-linux-gnu";
const CLANG: &str = "clang-22 --target=riscv64-linux-gnu -w";
const LINKERS: [&str; 2] = ["-fuse-ld=bfd", "-fuse-ld=lld -B/usr/lib/llvm-22/bin"];

#[test]
fn frames_unwind_from_any_instruction() {
    let frames = include_str!("../command/frames.ll")
        .replace("preserve_mostcc ", "")
        .replace("preserve_allcc ", "")
        .replace("~{rbx}", "~{x9},~{f8}")
        .replace("~{rbp}", "~{x8}");
    let scratch = Scratch::new(&frames);
    for (flags, output) in [("-O0", "in.o"), ("-O2", "in.s"), ("-frame-pointer=all", "in.o")] {
        scratch.run(&format!("{COMPILE} in.ll {flags} -o {output}"));
        scratch.run(&format!("{GCC} -O1 -funwind-tables sampler.c {output} -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} -singlestep program")), "lost 0\n", "{flags}");
    }
}

#[test]
fn probes_hit_the_guard_page() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{COMPILE} probes.ll -o probes.o"));
    scratch.run(&format!("{GCC} probes.c probes.o -o program"));
    assert_eq!(scratch.run(&format!("{QEMU} program")), "hit\nhit\nhit\nmissed\n");
}

#[test]
fn code_survives_the_relaxation_of_its_neighbours() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{CLANG} -O1 -fPIC -c -emit-llvm library.c"));
    scratch.run(&format!("{COMPILE} library.bc -o library.o"));
    scratch.run(&format!("{GCC} -O1 -mrelax -funwind-tables -c user.c"));
    scratch.run("riscv64-linux-gnu-ld -r user.o library.o -o partial.o");
    for linker in LINKERS {
        scratch.run(&format!("{GCC} {linker} -shared library.o -o libshared.so"));
        for inputs in [
            "user.o library.o",
            "user.o library.o -no-pie",
            "user.o library.o -static",
            "partial.o",
            "user.o ./libshared.so",
        ] {
            scratch.run(&format!("{GCC} {linker} {inputs} -o program"));
            assert_eq!(scratch.run(&format!("{QEMU} program")), "42 12 7 1\n", "{linker} {inputs}");
        }
    }
}

#[test]
fn the_abi_and_the_isa_come_from_the_module() {
    let scratch = Scratch::new("");
    scratch.write("bare.c", include_str!("bare.c"));
    scratch.write("runtime.c", include_str!("runtime.c"));
    for (isa, abi, flags, string) in [
        ("rv64i", "lp64", "0x0\n", "rv64i2p1\n"),
        ("rv64gc", "lp64", "0x1, RVC\n", "_d2p2_c2p0_"),
        ("rv64imaf", "lp64f", "0x2, single-float ABI\n", "_f2p2_zicsr"),
        ("rv64g_zbb", "lp64d", "0x4, double-float ABI\n", "_zbb1p0\n"),
    ] {
        let freestanding = format!("{CLANG} -mabi={abi} -ffreestanding -c");
        scratch.run(&format!("{freestanding} -march=rv64gc -O1 runtime.c"));
        for level in ["-O0", "-O2"] {
            scratch.run(&format!("{freestanding} -march={isa} {level} -emit-llvm bare.c"));
            scratch.run(&format!("lanewright -verify-machineinstrs {level} bare.bc -o bare.o"));
            scratch.run("ld.lld-22 bare.o runtime.o -o program");
            scratch.run(&format!("{QEMU} program"));
        }
        let header = scratch.run("llvm-readelf-22 -h -A bare.o");
        assert!(header.contains(flags) && header.contains(string), "{header}");
    }
}

#[test]
fn assembly_gets_no_extension_from_another_function() {
    let scratch = Scratch::new("");
    scratch.write(
        "mixed.c",
        r#"__attribute__((target("arch=+c,+zba,+zbb"))) long newer(long x) { return x + 1; }
        long older(long x) { __asm__("zext.w %0, %0; sext.b %0, %0" : "+r"(x)); return x; }
        __asm__(".globl _start\n_start: li a0, 256; zext.h a0, a0; call older; li a7, 93; ecall");"#,
    );
    scratch.run(&format!("{CLANG} -march=rv64ima -mabi=lp64 -O1 -c -emit-llvm mixed.c"));
    scratch.run("lanewright mixed.bc -o own.o");
    scratch.run("lanewright mixed.bc -o mixed.s");
    scratch.run("riscv64-linux-gnu-as -mabi=lp64 mixed.s -o gnu.o");
    scratch.run("llvm-mc-22 -triple=riscv64 -filetype=obj mixed.s -o llvm.o");
    for object in ["own.o", "gnu.o", "llvm.o"] {
        scratch.run(&format!("ld.lld-22 {object} -o program"));
        scratch.run("qemu-riscv64 -cpu rv64,c=false,zba=false,zbb=false program");
    }
}

#[test]
fn a_module_without_functions_has_the_isa_of_its_flag() {
    let scratch = Scratch::new("");
    scratch.write("data.c", "int data = 1;");
    for (form, input) in [("-c", "data.bc"), ("-S", "data.ll")] {
        scratch.run(&format!("{CLANG} -march=rv64ima -mabi=lp64 {form} -emit-llvm data.c"));
        scratch.run(&format!("lanewright {input} -o data.o"));
        let header = scratch.run("llvm-readelf-22 -h -A data.o");
        assert!(header.contains(" rv64i2p1_m2p0_a2p1_zmmul1p0\n"), "{header}");
        assert!(!header.contains("RVC"), "{header}");
    }
}

#[test]
fn a_constant_keeps_its_alignment_beside_one_with_the_same_bytes() {
    let words = [1u64, 2, 3, 5, 8, 13, 21, 34];
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let bytes = bytes.map(|byte| format!("i8 {byte}")).collect::<Vec<_>>().join(", ");
    let words = words.map(|word| format!("i64 {word}")).join(", ");
    let scratch = Scratch::new(&format!(
        "define void @f(ptr %p, ptr %q) {{
          store <64 x i8> <{bytes}>, ptr %p
          store <8 x i64> <{words}>, ptr %q
          ret void
        }}"
    ));
    let assembly = scratch.assembly("-O2 -mtriple=riscv64 -mattr=+v");
    assert!(assembly.contains("vle64.v") && assembly.contains(".p2align\t3"), "{assembly}");
}

#[test]
fn jumps_reach_beyond_a_megabyte() {
    let filler = "  store volatile i64 81985529216486895, ptr @far\n".repeat(70_000);
    let scratch = Scratch::new(&format!(
        "@far = dso_local global i64 0
        define internal i32 @zero() {{
          ret i32 0
        }}
        define i32 @main() {{
          br label %again
        again:
          %count = phi i32 [0, %0], [%next, %long]
          %next = add i32 %count, 1
          %done = icmp eq i32 %count, 2
          br i1 %done, label %end, label %long
        long:
          {filler}
          br label %again
        end:
          %status = call i32 @zero()
          ret i32 %status
        }}"
    ));
    for output in ["in.o", "in.s"] {
        scratch.run(&format!("lanewright -mtriple=riscv64 -O0 in.ll -o {output}"));
        let object = if output == "in.s" { "text.o" } else { output };
        if object != output {
            scratch.run("llvm-mc-22 -triple=riscv64 -mattr=+d -filetype=obj in.s -o text.o");
        }
        scratch.run(&format!("{GCC} {} {object} -o program", LINKERS[1]));
        scratch.run(&format!("{QEMU} program"));
    }
}

#[test]
fn what_cannot_be_compiled_is_refused() {
    let scratch = Scratch::new(super::TINY);
    let refuses = |flags, words| scratch.refuses(&format!("in.ll -mtriple=riscv64 {flags}"), words);
    refuses("-target-abi=lp64e", "unknown ABI");
    refuses("-target-abi=lp64d -mattr=-d", "the ABI lp64d without");
    refuses("-mattr=+zfinx", "the feature zfinx");
    refuses("-code-model=kernel", "the kernel code model");
}

#[test]
fn vectors_that_the_features_cannot_hold_are_refused() {
    let vscale = "%v = call i64 @llvm.vscale.i64()\nstore volatile i64 %v, ptr null";
    for (features, ty, body, words) in [
        ("+m", "<vscale x 2 x i32>", "", "the type <vscale x 2 x i32>"),
        ("+zve32x,+zvl64b", "<vscale x 2 x i64>", "", "the type <vscale x 2 x i64>"),
        ("+zve64x", "<vscale x 2 x float>", "", "the type <vscale x 2 x float>"),
        ("+v", "<vscale x 2 x i128>", "", "the type <vscale x 2 x i128>"),
        ("+zve32x", "i64", vscale, "raise the minimum with zvl64b"),
        ("+m", "i64", "call i64 @llvm.riscv.vsetvlimax.i64(i64 0, i64 0)", "llvm.riscv.vsetvlimax"),
    ] {
        let declared = "declare i64 @llvm.riscv.vsetvlimax.i64(i64, i64)";
        let source = format!("{declared}\ndefine {ty} @f({ty} %x) {{\n{body}\nret {ty} %x\n}}");
        for words in [words, "in function 'f' for riscv64"] {
            let arguments = format!("in.ll -mtriple=riscv64 -mattr={features}");
            Scratch::new(&source).refuses(&arguments, words);
        }
    }
}

#[test]
fn probes_cover_scalable_frames() {
    let probes = include_str!("../command/probes.ll")
        .replace("[16000 x i8]", "<vscale x 8000 x i8>")
        .replace("[100000 x i8]", "<vscale x 8 x i8>, i32 6000");
    let scratch = Scratch::new(&probes);
    scratch.run(&format!("{COMPILE} -mattr=+v in.ll -o in.o"));
    scratch.run(&format!("{GCC} probes.c in.o -o program"));
    let output = scratch.run(&format!("{QEMU} -cpu rv64,v=true,vext_spec=v1.0,vlen=128 program"));
    assert_eq!(output, "hit\nhit\nhit\nmissed\n");
}

#[test]
fn functions_that_take_vectors_are_bound_eagerly() {
    let scratch = Scratch::new(
        "declare void @takes(<vscale x 2 x i32>)
        define riscv_vector_cc void @keeps() {
          ret void
        }
        define void @plain() {
          call void @takes(<vscale x 2 x i32> zeroinitializer)
          ret void
        }",
    );
    scratch.run(&format!("{COMPILE} -mattr=+v in.ll -o in.o"));
    scratch.run(&format!("{COMPILE} -mattr=+v in.ll -o in.s"));
    scratch.run("riscv64-linux-gnu-as in.s -o text.o");
    for object in ["in.o", "text.o"] {
        let symbols = scratch.run(&format!("llvm-readelf-22 -s {object}"));
        let marked = symbols.lines().filter(|line| line.contains("VARIANT_CC"));
        let mut names: Vec<_> = marked.filter_map(|line| line.rsplit(' ').next()).collect();
        names.sort();
        assert_eq!(names, ["keeps", "takes"], "{symbols}");
    }
}

#[test]
fn vscale_needs_vectors() {
    let source = "define i64 @f() { %n = call i64 @llvm.vscale.i64()\nret i64 %n }";
    Scratch::new(source).refuses("-mtriple=riscv64 in.ll", "llvm.vscale without scalable vectors");
}

#[test]
fn forced_atomics_need_only_the_routines_that_compare_and_swap() {
    let scratch = Scratch::new("");
    scratch.write("forced.c", include_str!("forced.c"));
    let clang = format!("{CLANG} -march=rv64ima -mabi=lp64 -O1 -c");
    scratch.run(&format!("{clang} -DRUNTIME forced.c -o runtime.o"));
    scratch.run(&format!("{clang} -emit-llvm forced.c"));
    for level in ["-O0", "-O2"] {
        scratch.run(&format!("{COMPILE} {level} -mattr=-a,+forced-atomics forced.bc -o forced.o"));
        scratch.run("ld.lld-22 forced.o runtime.o -o program");
        scratch.run("qemu-riscv64 -cpu rv64,a=false program");
    }
}
