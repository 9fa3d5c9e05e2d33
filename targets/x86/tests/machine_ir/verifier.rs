//! One broken function for each rule of the machine verifier.

use crate::{EVERYTHING, read};

/// Each case replaces some text of the valid module and names the complaint that follows.
#[track_caller]
fn rejects(cases: &[(&str, &str, &str)]) {
    for (old, new, complaint) in cases {
        assert!(EVERYTHING.contains(old), "{old}");
        let text = EVERYTHING.replacen(old, new, 1);
        let error = read(text.as_bytes()).err().unwrap_or_else(|| panic!("accepted `{new}`"));
        assert!(error.message.contains(complaint), "{new}: {error}");
    }
}

#[test]
fn edges() {
    rejects(&[
        ("G_BRCOND %14, bb.1, bb.3", "G_BRCOND %14, bb.1, bb.2", "not among its successors"),
        ("G_BRCOND %14, bb.1, bb.3", "G_BR bb.1", "no terminator goes to"),
        ("bb.2, bb.3, bb.2", "bb.2, bb.3, bb.4", "not among its successors"),
        ("predecessors: bb.1, bb.0", "predecessors: bb.1", "not a predecessor"),
        ("%1, bb.0, %9, bb.1", "%1, bb.0, %9, bb.0", "each predecessor"),
        ("  jmp bb.2\n", "", "unconditional terminator"),
        ("  jmp bb.2\n", "  nop\n  jmp bb.2\n", "follows a terminator"),
        ("  %8:gr32 = PHI", "  nop\n  %8:gr32 = PHI", "no phi"),
    ]);
}

#[test]
fn generic_instructions() {
    rejects(&[
        ("G_ADD %6, %8", "G_ADD %6", "number or kinds"),
        ("G_ADD %6, %8", "G_FADD %6, %8", "these types"),
        ("G_ADD %6, %8", "G_ZEXT %7", "these types"),
        ("%14:_(i1)", "%14:_(i8)", "these types"),
        ("G_LOAD %0", "G_LOAD %7", "a pointer"),
        ("load i32", "load i64", "another size"),
        ("0, -1, 3", "0, -1, 4", "out of range"),
        ("0, 81985529216486895", "1, 0", "shortest form"),
        ("%9 in $edi", "%9", "number or kinds"),
    ]);
}

#[test]
fn target_instructions() {
    rejects(&[
        ("cmp32rr %12, %4", "cmp32rr %12", "takes 2 operands"),
        ("cmp32rr %12, %4", "cmp32rr %12, 4", "a register"),
        ("cmp32rr %12, %4", "cmp32rr %12, %2", "bank gprb"),
        ("shl64rcl %6, %1", "shl64rcl %6, %1 in $edx", "$ecx"),
        ("add32rr $eax", "add32rr $ecx", "tied"),
        ("  jcc bb.1", "  call @twin, clobbers(clobbered_c)\n  jcc bb.1", "flags"),
        ("COPY %6", "COPY %2", "between banks"),
    ]);
}

#[test]
fn values() {
    rejects(&[
        ("G_ADD %6, %8", "G_ADD %6, %99", "nothing defines"),
        ("G_ADD %6, %8", "G_ADD %6, %13", "before the definition"),
        ("%3:vr128 =", "%4:gr32 = mov32ri 6\n%3:vr128 =", "one definition"),
        ("G_RETURN %15", "G_RETURN %16", "dominate"),
        ("  UNREACHABLE", "  G_RETURN %15 in $eax", "dominate"),
        ("PHI %5, bb.0", "PHI %7, bb.0", "dominate"),
        ("G_SPLAT_VECTOR %1", "G_SPLAT_VECTOR %6", "floats"),
    ]);
}

#[test]
fn stages() {
    rejects(&[
        ("  convention: fastcc", "  stage: banked", "without a bank"),
        ("%10:gr32", "%10:gprb", "without a class"),
        ("cmp32rr %12, %4", "G_TRAP", "after selection"),
        ("stage: selected", "stage: allocated", "after allocation"),
        ("push64r $rbx", "$rax = COPY $rbx", "final code"),
    ]);
}
