//! Files as people save and name them, and the spellings that LLVM's parser lets pass.

use super::{Scratch, TINY, text};

#[test]
fn encodings_and_line_ends_change_nothing() {
    let scratch = Scratch::new(TINY);
    let source = text(&scratch.read("greeting.ll")) + "; café\n";
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    let variants: [(&str, Vec<u8>); 7] = [
        ("UTF-8", source.clone().into()),
        ("CRLF", source.replace('\n', "\r\n").into()),
        ("a byte-order mark", windows.clone().into()),
        ("UTF-16LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Latin-1", source.chars().map(|letter| letter as u8).collect()),
        ("no final newline", source.trim_end().into()),
    ];
    scratch.run("lanewright greeting.ll -o expected.o");
    for (variant, bytes) in variants {
        scratch.write("mon résumé.ll", bytes);
        let status = scratch.command("lanewright -filetype=obj").arg("mon résumé.ll").status();
        assert!(status.unwrap().success(), "{variant}");
        assert!(scratch.read("mon résumé.o") == scratch.read("expected.o"), "{variant}");
    }
}

#[test]
fn line_ends_change_nothing_in_assembly() {
    let scratch = Scratch::new(TINY);
    let objects = ["\n", "\r\n", "\r"].map(|end| {
        scratch.write("in.s", ["# A table.", ".data", ".byte 1, 2", ""].join(end));
        scratch.run("lanewright as in.s -o in.o");
        scratch.read("in.o")
    });
    assert!(objects.iter().all(|object| *object == objects[0]));
}

#[test]
fn any_name_survives_in_objects_and_in_text() {
    let names = [
        "a b", "a\"b", "a\\b", "a,b", "a;b", "a#b", "a//b", "a:b", "a+1", "-a", "1", "1f", "é",
        "rax", "x0", "sp", "a0", "%rip", "$a", "a(b)", "'a", "a=b",
    ];
    let define = |name: &str| {
        let name: String = name.bytes().map(|byte| format!("\\{byte:02x}")).collect();
        format!(
            "@\"{name}\" = global ptr @\"{name}\", section \"s{name}\"\n\
             define ptr @\"{name}_\"() nounwind {{\n  call ptr @\"{name}_\"()\n  ret ptr @\"{name}\"\n}}\n"
        )
    };
    let scratch = Scratch::new(&names.map(define).concat());
    for target in lanewright::command::target_names() {
        scratch.run(&format!("lanewright -march={target} in.ll -o direct.o"));
        scratch.run(&format!("lanewright -march={target} in.ll -o out.s"));
        scratch.run(&format!("lanewright as -march={target} out.s -o assembled.o"));
        for object in ["direct.o", "assembled.o"] {
            let symbols = scratch.run(&format!("llvm-nm-22 -j --special-syms {object}"));
            let sections = scratch.run(&format!("llvm-objdump-22 -h {object}"));
            for name in names {
                assert!(symbols.lines().any(|it| it == name), "{target}, {object}: {name}");
                assert!(sections.contains(&format!(" s{name} ")), "{target}, {object}: s{name}");
            }
            assert_eq!(scratch.run(&format!("llvm-nm-22 -uj {object}")), "", "{target}, {object}");
        }
    }
}

#[test]
fn lengths_have_several_spellings() {
    let assembly = |vector: &str, array: &str| {
        Scratch::new(&format!("@v = global {vector} splat (i8 1)\n@a = global {array} undef\n"))
            .assembly("")
    };
    assert_eq!(assembly("<4x i8>", "[u0x10 x i8]"), assembly("<4 x i8>", "[16 x i8]"));
    Scratch::new("@a = global [18446744073709551616 x i8] undef").refuses("in.ll", "too large");
}
