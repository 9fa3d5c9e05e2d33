//! What the command leaves and says when its surroundings fail, or it does itself.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use super::{LANEWRIGHT, Scratch, TINY, many_functions, text};

#[test]
fn a_full_disk_is_an_error() {
    Scratch::new(TINY).refuses("in.ll -o /dev/full", "cannot write /dev/full: No space left");
}

/// The limit on a file's size sends a fatal signal in the midst of the write, as an interrupt may.
#[test]
fn a_write_that_is_cut_short_leaves_nothing() {
    let scratch = Scratch::new(&many_functions(&[]));
    scratch.write("out.o", "earlier");
    let count = scratch.file_count();
    let script = "ulimit -c 0; ulimit -f 8; exec \"$0\" -O0 in.ll -o out.o";
    let output = scratch.command("sh -c").args([script, LANEWRIGHT]).output().unwrap();
    assert_eq!(output.status.signal(), Some(libc::SIGXFSZ), "{}", text(&output.stderr));
    assert_eq!(scratch.read("out.o"), b"earlier");
    assert_eq!(scratch.file_count(), count);
}

/// Invalid IR that is not verified breaks the passes' invariants.
#[test]
fn an_internal_error_says_where_it_was_and_how_to_repeat_it() {
    let scratch = Scratch::new(
        "define i128 @broken() {\n  %x = add i128 %y, 1\n  %y = add i128 %x, 1\n  ret i128 %x\n}\n",
    );
    let report_of =
        |command: &mut Command| text(&command.env("RUST_BACKTRACE", "0").output().unwrap().stderr);
    let report = report_of(&mut scratch.command("lanewright -O0 -disable-verify in.ll"));
    assert!(
        report.starts_with("error: internal error in function 'broken' during legalizer: "),
        "{report}"
    );
    assert_eq!(report_of(Command::new("sh").args(["-c", report.lines().last().unwrap()])), report);
}

#[cfg(feature = "x86")]
#[test]
fn the_data_layout_of_another_machine_is_refused() {
    for (layout, refusal) in [
        ("E", "big-endian byte order for x86-64"),
        ("e-p:32:32", "pointers of 32 bits for x86-64"),
        ("e-p:64:64:64:32", "indices of 32 bits for x86-64"),
    ] {
        Scratch::new(&format!("target datalayout = \"{layout}\"\n{TINY}"))
            .refuses("in.ll -march=x86-64", refusal);
    }
}

#[test]
fn a_short_input_cannot_ask_for_gigabytes() {
    let wide = "define void @f(ptr %p) { store i8388608 1, ptr %p\nret void }";
    Scratch::new(wide).refuses("in.ll", "cannot compile the type i8388608 in function 'f'");
    for text in [".rept 3\n.zero 100000000\n.endr\n", ".byte 1\n.p2align 30\n.byte 1\n"] {
        let scratch = Scratch::new("");
        scratch.write("in.s", text);
        scratch.refuses("as in.s -o in.o", "more than 256 MiB of fill and padding");
    }
}

#[test]
fn the_longest_vector_can_change_the_width_of_its_lanes() {
    let scratch = Scratch::new(
        "define void @f(ptr %p) {
           %wide = load <32768 x i16>, ptr %p
           %narrow = trunc <32768 x i16> %wide to <32768 x i8>
           store <32768 x i8> %narrow, ptr %p
           ret void
         }",
    );
    assert!(scratch.assembly("-O0 -mtriple=aarch64-linux-gnu").contains("uzp1"));
}

#[test]
fn what_an_object_cannot_hold_is_refused() {
    let scratch = Scratch::new("");
    scratch.write("name.s", ".section .a\0b,\"a\"\n");
    scratch.refuses("as name.s -o name.o", "a name with a zero byte");
    for addend in ["-9223372036854775808", "+0x4000000"] {
        scratch.write("far.s", format!("bl f{addend}\n"));
        scratch.refuses("as -triple armv7-linux-gnueabihf far.s -o far.o", "no relocation can");
    }
    scratch.write("lanes.s", "ld1 {v0.4611686018427387920b}, [x0], #16\n");
    scratch.refuses("as -triple aarch64-linux-gnu lanes.s -o lanes.o", "ld1");
    scratch.write("pad.s", ".fnstart\n.pad #-9223372036854775808\n.fnend\n");
    scratch
        .refuses("as -triple armv7-linux-gnueabihf pad.s -o pad.o", "invalid operands for '.pad'");
}

#[test]
fn only_data_in_the_section_for_metadata_is_left_out() {
    let scratch = Scratch::new(
        "@note = global i8 1, section \"llvm.metadata\"
         define void @kept() section \"llvm.metadata\" { ret void }",
    );
    let assembly = scratch.assembly("");
    assert!(assembly.contains("kept:") && !assembly.contains("note:"), "{assembly}");
}

#[test]
fn an_object_can_have_more_sections_than_its_header_can_count() {
    let variables: String = (0..66_000).map(|it| format!("@v{it} = global i32 {it}\n")).collect();
    let main =
        "define i32 @main() { %x = load i32, ptr @v65999\n%r = sub i32 %x, 65999\nret i32 %r }";
    let scratch = Scratch::new(&(variables + main));
    scratch.run("lanewright in.ll -data-sections -o in.o");
    for linker in ["-fuse-ld=bfd", "-fuse-ld=lld"] {
        scratch.run(&format!("clang-22 {linker} in.o -o program"));
        scratch.run("./program");
    }
}
