//! The intrinsics of SVE and of RISC-V's vectors as older clangs write them, and as no clang does.

use super::Scratch;

fn prints_from_every_clang(architecture: &str, [march, cpu]: [&str; 2], source: &str, text: &str) {
    let (scratch, triple) = (Scratch::new(""), format!("{architecture}-linux-gnu"));
    scratch.write("in.c", source);
    for version in [14, 15, 16, 19, 22] {
        for level in ["-O0", "-O2"] {
            let flags = format!("--target={triple} -march={march} -ffreestanding -fPIC {level}");
            scratch.run(&format!("clang-{version} {flags} -w -c -emit-llvm in.c"));
            scratch.run(&format!("lanewright {level} -verify-machineinstrs in.bc -o in.o"));
            scratch.run(&format!("{triple}-gcc in.o -o program"));
            let qemu = format!("qemu-{architecture} -L /usr/{triple} -cpu {cpu} program");
            assert_eq!(scratch.run(&qemu), text, "clang-{version} {level}");
        }
    }
}

/// Each of `calls` is a result, a name, arguments, features and what the error says after the name.
fn refuses(architecture: &str, calls: &[[&str; 5]]) {
    for [result, name, arguments, features, reason] in calls {
        let call = format!("call {result} @llvm.{name}({arguments})").replace('<', "<vscale x ");
        let scratch = Scratch::new(&format!("define void @f() {{\n  {call}\n  ret void\n}}"));
        scratch.refuses(
            &format!("-mtriple={architecture}-linux-gnu -mattr={features} in.ll -o in.o"),
            &format!("the intrinsic llvm.{name}{reason}"),
        );
    }
}

#[cfg(feature = "aarch64")]
#[test]
fn sve_from_every_clang_runs() {
    let machine = ["armv9-a", "max,pauth-impdef=on"];
    prints_from_every_clang("aarch64", machine, include_str!("sve.c"), "2 1 4 7 5 14 ");
}

#[cfg(feature = "riscv")]
#[test]
fn rvv_from_every_clang_runs() {
    let machine = ["rv64gcv", "rv64,v=true,vext_spec=v1.0"];
    prints_from_every_clang("riscv64", machine, include_str!("rvv.c"), "462.5 1056.5\n");
}

#[cfg(feature = "riscv")]
#[test]
fn tuples_cross_calls_to_and_from_llc() {
    let scratch = Scratch::new("");
    scratch.write("in.c", include_str!("../cases/rvv-intrinsics.c"));
    scratch.run("clang-22 --target=riscv64-linux-gnu -march=rv64gcv -O1 -c -emit-llvm in.c");
    scratch.run("llvm-extract-22 in.bc -func=firsts -func=rotated -o callees.bc");
    scratch.run("llvm-extract-22 in.bc -func=firsts -func=rotated -delete -o caller.bc");
    for [ours, theirs] in [["caller", "callees"], ["callees", "caller"]] {
        let flags = "-O2 -mattr=+d -relocation-model=pic -filetype=obj";
        scratch.run(&format!("lanewright {flags} {ours}.bc -o ours.o"));
        scratch.run(&format!("llc-22 {flags} {theirs}.bc -o theirs.o"));
        scratch.run("riscv64-linux-gnu-gcc ours.o theirs.o -lm -o program");
        scratch
            .run("qemu-riscv64 -L /usr/riscv64-linux-gnu -cpu rv64,v=true,vext_spec=v1.0 program");
    }
}

#[cfg(feature = "aarch64")]
#[test]
#[rustfmt::skip]
fn mistaken_sve_is_refused() {
    refuses("aarch64", &[
        ["<4 x i32>", "aarch64.sve.sqdmulh", "<4 x i32> poison, <4 x i32> poison", "+sve", " without +sve2"],
        ["<4 x i32>", "aarch64.sve.sqdmulh", "<4 x i32> poison, <2 x i64> poison", "+sve2", " of type"],
        ["<4 x i32>", "aarch64.sve.sli", "<4 x i32> poison, <4 x i32> poison, i32 32", "+sve2", ", whose argument 3"],
        ["i64", "aarch64.sve.cntb", "i32 31", "+neon", " without +sve"],
        ["<4 x i32>", "aarch64.sve.tblq", "<4 x i32> poison, <4 x i32> poison", "+sve2p1", ""],
    ]);
}

#[cfg(feature = "riscv")]
#[test]
#[rustfmt::skip]
fn mistaken_rvv_is_refused() {
    refuses("riscv64", &[
        ["<1 x i8>", "riscv.vid", "<1 x i8> poison, i64 1", "+zve32x", " without +zve64x"],
        ["<128 x i8>", "riscv.vid", "<128 x i8> poison, i64 1", "+v", " of type"],
        ["<2 x half>", "riscv.vfrsqrt7", "<2 x half> poison, <2 x half> poison, i64 1", "+v,+zvfhmin", " without +zvfh"],
        ["<2 x float>", "riscv.vfsqrt", "<2 x float> poison, <2 x float> poison, i64 5, i64 1", "+v", ", whose argument 3"],
        ["i64", "riscv.vsetvli", "i64 1, i64 3, i64 5", "+v", " for e64, mf8"],
        ["i64", "riscv.vsetvlimax", "i64 0, i64 0", "+m", " without +zve32x"],
    ]);
}
