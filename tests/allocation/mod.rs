//! What the command says about register allocation, and what steers it.

use super::{Scratch, text};

fn report(scratch: &Scratch, flags: &str) -> String {
    let output = scratch.output(&format!("lanewright in.ll -filetype=null {flags}"));
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stderr)
}

fn count(report: &str, label: &str) -> usize {
    let line = report.lines().find(|line| line.ends_with(&format!("- {label}"))).unwrap();
    line.split_whitespace().next().unwrap().parse().unwrap()
}

/// A function in which `count` loaded values are live at once.
fn live_at_once(count: usize) -> String {
    let each = |line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    let loads = each(|n| format!("%v{n} = load volatile i32, ptr @x\n"));
    let stores = each(|n| format!("store volatile i32 %v{n}, ptr @x\n"));
    format!("@x = internal global i32 0\ndefine void @f() {{\n{loads}{stores}ret void\n}}\n")
}

#[test]
fn every_allocator_spills_only_under_stress() {
    let scratch = Scratch::new(&live_at_once(6));
    assert!(report(&scratch, "-print-pressure").contains("bb.0: gr32 6/15\n"));
    for name in ["fast", "basic", "greedy", "pbqp"] {
        let flags = format!("-regalloc={name} -stats -verify-machineinstrs");
        assert_eq!(count(&report(&scratch, &flags), "spills"), 0, "{name}");
        let stressed = report(&scratch, &format!("{flags} -stress-regalloc=2"));
        assert!((4..=6).contains(&count(&stressed, "spills")), "{name}: {stressed}");
    }
}

#[test]
fn pbqp_says_when_a_function_is_too_large() {
    let report = report(&Scratch::new(&live_at_once(2100)), "-regalloc=pbqp -stats");
    assert!(report.contains("in function 'f': too large for the PBQP allocator"), "{report}");
    assert_eq!(count(&report, "functions handed to another allocator"), 1);
}

#[cfg(feature = "riscv")]
#[test]
fn a_group_of_four_weighs_four() {
    let ty = "<vscale x 8 x i32>";
    let source =
        format!("define {ty} @f({ty} %a, {ty} %b) {{\n%c = add {ty} %a, %b\nret {ty} %c\n}}");
    let report = report(&Scratch::new(&source), "-mtriple=riscv64 -mattr=+v -print-pressure");
    assert!(report.contains("vrm1 8/31"), "{report}");
}

#[test]
fn bitcode_has_the_weights_of_its_text() {
    let scratch = Scratch::new(include_str!("../passes/irtranslator/branch-weights.ll"));
    scratch.run("llvm-as-22 in.ll -o in.bc");
    let weights = |flags: &str| -> Vec<String> {
        let printed = scratch.run(&format!("lanewright {flags} -stop-before=regalloc -o -"));
        printed.lines().filter(|line| line.contains("weights:")).map(String::from).collect()
    };
    assert_eq!(weights("in.ll")[0], "  weights: 1, 4294967294");
    assert_eq!(weights("in.bc"), weights("in.ll"));
    assert!(weights("in.bc -O0").is_empty());
}

/// The quotient comes from SVE, and the phi joins it with a vector of NEON's across the call.
#[cfg(feature = "aarch64")]
#[test]
fn a_fixed_vector_may_share_a_scalable_slot() {
    let scratch = Scratch::new(
        "declare void @use(<4 x i32>)
        define <4 x i32> @f(i1 %divides, <4 x i32> %x) {
          br i1 %divides, label %divide, label %keep
        keep:
          br label %join
        divide:
          %quotient = sdiv <4 x i32> splat (i32 1), %x
          call void @use(<4 x i32> %quotient)
          br label %join
        join:
          %result = phi <4 x i32> [splat (i32 1), %keep], [%quotient, %divide]
          ret <4 x i32> %result
        }",
    );
    for name in ["basic", "greedy", "pbqp"] {
        let flags =
            format!("-march=aarch64 -mattr=+sve -regalloc={name} -stats -verify-machineinstrs");
        assert!(count(&report(&scratch, &flags), "spills") > 0, "{name}");
    }
}

/// With every `s` register taken, a move between two slots borrows `s0` and saves all of `q0`.
#[cfg(feature = "arm")]
#[test]
fn a_borrowed_register_comes_back_with_all_its_parts() {
    let scratch = Scratch::new(
        "define <8 x i16> @f(<8 x bfloat> %x, <8 x bfloat> %y, ptr %p) {
          %first = alloca i8, align 16
          %second = alloca i8, align 16
          br label %head
        exit:
          %last = load <8 x bfloat>, ptr %second
          %bits = bitcast <8 x bfloat> %last to <8 x i16>
          ret <8 x i16> %bits
        head:
          br i1 false, label %copy, label %exit
        copy:
          %value = load <8 x bfloat>, ptr %first
          store <8 x bfloat> %value, ptr %second, align 1
          br i1 false, label %add, label %again
        add:
          %sum = fadd <8 x bfloat> %y, %x
          store <8 x bfloat> %sum, ptr %p, align 1
          br label %again
        again:
          %unused = load <8 x bfloat>, ptr %second
          br i1 false, label %add, label %latch
        latch:
          br label %head
        }",
    );
    let flags = "-march=arm -mcpu=cortex-a15 -O1 -stats -verify-machineinstrs";
    assert!(count(&report(&scratch, flags), "spills") > 0);
}

/// Each lane adds blocks, and is live through all those before it.
#[test]
#[cfg(feature = "x86")]
fn the_checker_keeps_no_state_for_each_block() {
    let scratch = Scratch::new(
        "define fp128 @f(<2711 x fp128> %lanes) {
          %least = call fast fp128 @llvm.vector.reduce.fmin(<2711 x fp128> %lanes)
          ret fp128 %least
        }",
    );
    let flags = "-O1 -j1 -mcpu=sandybridge -verify-machineinstrs in.ll -o in.o";
    scratch.run(&format!("prlimit --data=300000000 {} {flags}", crate::LANEWRIGHT));
}
