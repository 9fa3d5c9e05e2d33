//! Sequences of registers, the intrinsics that need them, and subnormal lanes.

use super::{CLANG, COMPILE, GCC, QEMU, Scratch};

const ALLOCATORS: [&str; 4] = ["fast", "basic", "greedy", "pbqp"];

fn moves_or_spills(line: &&str) -> bool {
    let words: Vec<&str> = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["vorr", _, x, y] => x == y,
        [mnemonic, ..] => matches!(mnemonic, "vmov.f64" | "vldr" | "vstr"),
        [] => false,
    }
}

/// Every other d register holds a value too, so only a pair that is no q register is free.
#[test]
fn a_pair_fits_between_d0_and_d3() {
    let occupied = || (0..32).filter(|number| !matches!(number, 1 | 2));
    let list = |item: &dyn Fn(usize, usize) -> String, separator| {
        occupied()
            .enumerate()
            .map(|(at, number)| item(at, number))
            .collect::<Vec<_>>()
            .join(separator)
    };
    let doubles = list(&|_, _| "double".into(), ", ");
    let scratch = Scratch::new(&format!(
        r#"define void @f(ptr %p) {{
  %all = call {{ {doubles} }} asm sideeffect "", "{outputs},{ties}"({anything})
  {extractions}
  %pair = call {{ <8 x i8>, <8 x i8> }} @llvm.arm.neon.vld2.v8i8.p0(ptr %p, i32 1)
  %even = extractvalue {{ <8 x i8>, <8 x i8> }} %pair, 0
  %odd = extractvalue {{ <8 x i8>, <8 x i8> }} %pair, 1
  call {{ {doubles}, <8 x i8>, <8 x i8> }} asm sideeffect "", "{outputs},=w,=w,{ties},30,31"({values}, <8 x i8> %even, <8 x i8> %odd)
  ret void
}}
declare {{ <8 x i8>, <8 x i8> }} @llvm.arm.neon.vld2.v8i8.p0(ptr, i32)"#,
        outputs = list(&|_, number| format!("={{d{number}}}"), ","),
        extractions = list(
            &|at, number| format!("%d{number} = extractvalue {{ {doubles} }} %all, {at}"),
            "\n"
        ),
        ties = list(&|at, _| at.to_string(), ","),
        anything = list(&|_, _| "double poison".into(), ", "),
        values = list(&|_, number| format!("double %d{number}"), ", "),
    ));
    for allocator in ALLOCATORS {
        let text = scratch.run(&format!("{COMPILE} in.ll -regalloc={allocator} -o -"));
        assert!(text.contains("vld2.8\t{d1, d2}, [r0]"), "{allocator}:\n{text}");
        assert_eq!(text.lines().find(moves_or_spills), None, "{allocator}:\n{text}");
    }
}

#[test]
fn fields_are_loaded_and_stored_in_place() {
    let scratch = Scratch::new("");
    scratch.write("fields.c", include_str!("fields.c"));
    scratch.run(&format!("{CLANG} -O2 -mfpu=neon -fno-slp-vectorize fields.c"));
    for allocator in ["greedy", "pbqp"] {
        let text = scratch.run(&format!("{COMPILE} fields.bc -regalloc={allocator} -o -"));
        for fields in 2..=4 {
            for access in [8, 16, 32].map(|bits| format!("{fields}.{bits}\t")) {
                let has = |operation| text.contains(&format!("{operation}{access}"));
                assert!(has("vld") && has("vst"), "{access} under {allocator}:\n{text}");
            }
        }
        assert_eq!(text.lines().find(moves_or_spills), None, "{allocator}:\n{text}");
    }
}

#[test]
fn intrinsics_agree_with_a_model_in_memory() {
    let scratch = Scratch::new("");
    scratch.write("structures.c", include_str!("structures.c"));
    scratch.run(&format!("{CLANG} -O1 -mfpu=neon structures.c"));
    for (allocator, (level, output)) in ALLOCATORS
        .into_iter()
        .zip([("-O0", "out.o"), ("-O2", "out.s")].into_iter().cycle())
        .chain([("greedy", ("-O2", "out.o"))])
    {
        scratch.run(&format!("{COMPILE} structures.bc {level} -regalloc={allocator} -o {output}"));
        scratch.run(&format!("{GCC} {output} -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} program")), "done\n", "{allocator} {level}");
    }
}

#[test]
fn an_intrinsic_with_another_signature_is_refused() {
    let pair = "{ <2 x i32>, <2 x i32> }";
    for (result, name, arguments, flags, reason) in [
        (pair, "vld3.v2i32.p0", "ptr null, i32 1", "", " of type"),
        (pair, "vld2.v2i32.p0", "i32 0, i32 1", "", " of type"),
        (pair, "vld2.v2i32.p0", "ptr null, i32 1", "-mattr=-neon", " without +neon"),
        (
            pair,
            "vld2lane.v2i32.p0",
            "ptr null, <2 x i32> poison, <2 x i32> poison, i32 2, i32 1",
            "",
            ", whose argument 4 is not a constant in its range,",
        ),
        ("<3 x i32>", "vld1.v3i32.p0", "ptr null, i32 1", "", " of type"),
        ("<8 x i8>", "vtbl2", "<8 x i8> poison, <8 x i8> poison, i8 0", "", " of type"),
    ] {
        let types: Vec<_> =
            arguments.split(", ").map(|each| each.rsplit_once(' ').unwrap().0).collect();
        let (callee, types) = (format!("{result} @llvm.arm.neon.{name}"), types.join(", "));
        let scratch = Scratch::new(&format!(
            "declare {callee}({types})\ndefine void @f() {{\n  call {callee}({arguments})\n  ret void\n}}"
        ));
        scratch.refuses(
            &format!("-mtriple=armv7-linux-gnueabihf in.ll -o in.o {flags}"),
            &format!("the intrinsic llvm.arm.neon.{name}{reason}"),
        );
    }
}

#[test]
fn subnormal_lanes_are_flushed_unless_asked_for() {
    let scratch = Scratch::new(
        "define <4 x float> @twice(<4 x float> %x) {
           %sum = fadd <4 x float> %x, %x
           ret <4 x float> %sum
         }",
    );
    scratch.write(
        "main.c",
        r#"typedef float floats __attribute__((vector_size(16)));
           floats twice(floats);
           int main(void) {
             floats sum = twice((floats){0x1p-140f, 1, 2, -0x1p-127f});
             __builtin_printf("%a %a %a\n", sum[0], sum[1], sum[3]);
           }"#,
    );
    for (flag, expected) in
        [("", "0x0p+0 0x1p+1 -0x0p+0\n"), ("-strict-subnormals", "0x1p-139 0x1p+1 -0x1p-126\n")]
    {
        scratch.run(&format!("{COMPILE} in.ll {flag} -o in.o"));
        scratch.run(&format!("{GCC} -mfpu=neon main.c in.o -o program"));
        assert_eq!(scratch.run(&format!("{QEMU} program")), expected);
    }
}
