//! What only ARMv7 has: its exception index, literal pools, Thumb neighbours and build attributes.
//! Programs run under the system's qemu, and gcc's part of each is Thumb code.

mod neon;

use super::Scratch;

const COMPILE: &str = "lanewright -mtriple=armv7-linux-gnueabihf -verify-machineinstrs";
const GCC: &str = "arm-linux-gnueabihf-gcc -mthumb";
const QEMU: &str = "qemu-arm -L /usr/arm-linux-gnueabihf";
const CLANG: &str = "clang-22 --target=armv7-linux-gnueabihf -w -c -emit-llvm";
const LINKERS: [&str; 2] = ["-fuse-ld=bfd", "-fuse-ld=lld -B/usr/lib/llvm-22/bin"];

#[test]
fn every_kind_of_frame_unwinds() {
    let frames = include_str!("../command/frames.ll")
        .replace("preserve_allcc ", "")
        .replace("preserve_mostcc ", "")
        .replace("~{rbx}", "~{r6},~{d8}")
        .replace("~{rbp}", "~{r5},~{r9},~{q6}");
    let scratch = Scratch::new(&frames);
    scratch.write("unwind.c", include_str!("unwind.c"));
    for (flags, linker) in [
        ("-O0 -o in.o", LINKERS[0]),
        ("-O2 -o in.o -function-sections", LINKERS[1]),
        ("-O2 -o in.o -frame-pointer=all", LINKERS[0]),
        ("-O2 -o in.s", LINKERS[0]),
    ] {
        let output = if flags.contains("in.s") { "in.s" } else { "in.o" };
        scratch.run(&format!("{COMPILE} in.ll {flags}"));
        scratch.run(&format!("{GCC} {linker} -O1 -funwind-tables unwind.c {output} -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} program")), "13 55 99\n", "{flags}");
    }
}

#[test]
fn an_internal_variable_of_the_large_model_survives_gnu_as() {
    let scratch = Scratch::new(
        "@first = internal global i32 1\n@second = internal global i32 0
        define i32 @main() {\n%status = load i32, ptr @second\nret i32 %status\n}",
    );
    scratch.run(&format!("{COMPILE} -code-model=large in.ll -o in.s"));
    scratch.run(&format!("{GCC} in.s -o program"));
    scratch.run(&format!("{QEMU} program"));
}

#[test]
fn probes_hit_the_guard_page() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{COMPILE} probes.ll -o probes.o"));
    scratch.run(&format!("{GCC} probes.c probes.o -o program"));
    assert_eq!(scratch.run(&format!("{QEMU} program")), "hit\nhit\nhit\nmissed\n");
}

/// The library asks for Thumb, and gets A32.
#[test]
fn each_model_of_tls_links_in_each_way() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{GCC} -O1 -funwind-tables -c user.c"));
    for (model, output) in [
        ("global-dynamic", "library.o"),
        ("initial-exec", "library.s"),
        ("local-exec", "library.o"),
    ] {
        scratch.run(&format!(
            "{CLANG} -O1 -mthumb -funwind-tables -fPIC -ftls-model={model} library.c"
        ));
        scratch.run(&format!("lanewright library.bc -verify-machineinstrs -o {output}"));
        for linker in LINKERS {
            let mut ways = vec![output.to_owned()];
            ways.extend((linker == LINKERS[0]).then(|| format!("{output} -static")));
            if model != "local-exec" {
                scratch.run(&format!("{GCC} {linker} -shared {output} -o libshared.so"));
                ways.push("./libshared.so".into());
            }
            for way in ways {
                scratch.run(&format!("{GCC} {linker} user.o {way} -o program"));
                let printed = scratch.run(&format!("{QEMU} program"));
                assert_eq!(printed, "42 12 7 1\n", "{model} {linker} {way}");
            }
        }
    }
}

#[test]
fn atomics_of_every_width_agree_with_gcc() {
    let scratch = Scratch::new("");
    scratch.run(&format!("{GCC} -O0 -w atomics.c -latomic -o reference"));
    let expected = scratch.run(&format!("{QEMU} reference"));
    scratch.run(&format!("{CLANG} -O2 atomics.c"));
    for allocator in ["fast", "basic", "greedy", "pbqp"] {
        scratch.run(&format!("{COMPILE} -regalloc={allocator} atomics.bc -o atomics.o"));
        scratch.run(&format!("{GCC} atomics.o -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} program")), expected, "{allocator}");
    }
}

/// Each step loads the counter's address from a pool, and all of them take some 60 KiB.
#[test]
fn literal_pools_interrupt_a_long_function() {
    let step = |n| {
        format!(
            "%a{n} = load volatile i32, ptr @n\n%b{n} = add i32 %a{n}, 1\nstore volatile i32 %b{n}, ptr @n\n"
        )
    };
    let steps: String = (0..2000).map(step).collect();
    let check =
        "%wrong = icmp ne i32 %b1999, 2000\n%status = zext i1 %wrong to i32\nret i32 %status";
    let scratch =
        Scratch::new(&format!("@n = global i32 0\ndefine i32 @main() {{\n{steps}{check}\n}}"));
    for (output, model) in [("in.s", "pic"), ("in.o", "static"), ("in.o", "pic")] {
        scratch.run(&format!("{COMPILE} in.ll -O0 -relocation-model={model} -o {output}"));
        scratch.run(&format!("{GCC} -no-pie {output} -o program"));
        scratch.run(&format!("{QEMU} program"));
    }
    // The mapping symbols tell a disassembler which words are data.
    let listing = scratch.run("llvm-objdump-22 -dz in.o");
    assert_eq!(listing.matches(".word").count(), 4000);
    assert!(listing.matches("\tb\t").count() >= 10 && !listing.contains("unknown"));
}

#[test]
fn the_object_and_the_text_have_the_same_attributes() {
    let scratch =
        Scratch::new("define i32 @f(i32 %x, i32 %y) {\n%z = sdiv i32 %x, %y\nret i32 %z\n}");
    for (flags, unit, division) in [
        ("-mcpu=cortex-a15", "VFPv4\n", "sdiv"),
        ("-mcpu=cortex-a9", "VFPv3\n", "__aeabi_idiv"),
        ("-mattr=-d32", "VFPv3-D16\n", "__aeabi_idiv"),
    ] {
        scratch.run(&format!("{COMPILE} in.ll {flags} -o ours.o"));
        assert!(scratch.assembly(&format!("-march=arm {flags}")).contains(division));
        scratch.run(&format!("{COMPILE} in.ll {flags} -o in.s"));
        scratch.run("arm-linux-gnueabihf-as in.s -o theirs.o");
        let [ours, theirs] = ["ours.o", "theirs.o"]
            .map(|name| scratch.run(&format!("arm-linux-gnueabihf-readelf -A {name}")));
        assert!(ours.contains(unit) && ours.contains("VFP_args: VFP registers"), "{ours}");
        assert!(ours.lines().all(|line| theirs.contains(line)), "{ours}{theirs}");
    }
}

#[test]
fn what_cannot_be_compiled_is_refused() {
    let scratch = Scratch::new("define arm_apcscc void @f() {\nret void\n}");
    scratch.refuses("in.ll -march=arm", "arm_apcscc");
    scratch.refuses("greeting.ll -mtriple=armv7-linux-gnueabi", "the usual ABI");
    scratch.refuses("greeting.ll -march=arm -mattr=+soft-float", "+soft-float");
    scratch.refuses("greeting.ll -march=arm -mattr=-fp64", "without VFPv3");
}

#[test]
fn switching_vfp3_off_takes_neon_with_it() {
    let scratch = Scratch::new(
        "define void @f(ptr %p) {
          %x = load <4 x i32>, ptr %p
          %y = mul <4 x i32> %x, %x
          store <4 x i32> %y, ptr %p
          ret void
        }",
    );
    for (features, has_neon) in [("+neon", true), ("+neon,-vfp3", false)] {
        let assembly = scratch.run(&format!("{COMPILE} in.ll -mattr={features} -o -"));
        assert_eq!(assembly.contains("vmul.i32"), has_neon, "{assembly}");
    }
}
