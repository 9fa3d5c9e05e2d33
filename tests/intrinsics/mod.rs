//! How target intrinsics are listed and refused. `cargo xtask intrinsics` checks what they compute.

use crate::Scratch;

const X86: &str = "-mtriple=x86_64-linux-gnu";

/// A function that returns what the intrinsic makes of `%x` and of `more` arguments.
fn calling(ty: &str, name: &str, more: &str, attributes: &str) -> Scratch {
    Scratch::new(&format!(
        "define {ty} @f({ty} %x, i32 %n) {attributes} {{
           %y = call {ty} @llvm.{name}({ty} %x{more})
           ret {ty} %y
         }}"
    ))
}

#[test]
fn the_listing_has_types_immediates_and_features() {
    let listing = Scratch::new("").run("lanewright targets --intrinsics x86_64-linux-gnu");
    let round = "llvm.x86.sse41.round.ps\t<4 x float>\t<4 x float>; i32=0..15\t+sse4.1";
    assert!(listing.lines().any(|line| line == round));
}

#[test]
fn a_refusal_says_what_is_wrong() {
    const RANGE: &str =
        "round.ps, whose argument 2 is not a constant in its range, in function 'f'";
    let (floats, sse41) = ("<4 x float>", r#""target-features"="+sse4.1""#);
    for (ty, name, more, attributes, message) in [
        (floats, "x86.sse41.round.ps", ", i32 1", "", "round.ps without +sse4.1 in function 'f'"),
        (floats, "x86.sse41.round.ps", ", i32 16", sse41, RANGE),
        (floats, "x86.sse41.round.ps", ", i32 %n", sse41, RANGE),
        (floats, "x86.sse41.round.ps", "", sse41, "round.ps of type"),
        ("<3 x float>", "x86.sse41.round.ps", ", i32 1", sse41, "round.ps of type"),
        (floats, "x86.sse41.round.ps.more", ", i32 1", sse41, "round.ps.more in function 'f'"),
        (floats, "aarch64.neon.frecpe.v4f32", "", "", "frecpe.v4f32 in function 'f' for x86-64"),
    ] {
        calling(ty, name, more, attributes).refuses(&format!("{X86} in.ll -o in.o"), message);
    }
}

#[test]
fn the_foundation_of_avx512_is_enough_for_its_intrinsics() {
    let foundation = r#""target-features"="+avx512f""#;
    let scratch = calling("<16 x float>", "x86.avx512.sqrt.ps.512", ", i32 9", foundation);
    assert!(scratch.assembly(X86).contains("vsqrtps\t{rd-sae}, %zmm0, %zmm0"));
}
