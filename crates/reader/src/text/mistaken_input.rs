//! Names the kinds of file that are given to a back end by mistake.

use super::cursor::{Cursor, spelling};

/// What to say about an input whose first token, where `text` is, cannot start a module.
pub fn explain(text: Cursor) -> Option<String> {
    const MAKE_IR: &str = "; 'clang -S -emit-llvm' makes IR from source code";
    let (kind, advice) = match text.bytes {
        [0x7f, b'E', b'L', b'F', ..] => ("an ELF object or executable", MAKE_IR),
        [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => ("a Mach-O object or executable", MAKE_IR),
        [0, b'a', b's', b'm', ..] => ("a WebAssembly module", ""),
        [b'!', b'<', b'a', b'r', b'c', b'h', b'>', ..] => ("an archive", "; extract its members"),
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] | [0xfd, b'7', b'z', b'X', b'Z', ..] => {
            ("a compressed file", "; decompress it first")
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ("UTF-16 text", "; convert it to UTF-8"),
        [b'-', b'-', b'-', ..] => ("llc's machine IR", "; Lanewright has a format of its own"),
        _ if is_c(text) => ("C or C++ source", MAKE_IR),
        _ if is_assembly(text) => ("assembly text", ""),
        _ => return None,
    };
    Some(format!("this looks like {kind}, not LLVM IR{advice}"))
}

fn is_c(mut text: Cursor) -> bool {
    const DIRECTIVES: &str = "include define undef if ifdef ifndef pragma line";
    const KEYWORDS: &str = "int void char short long float double signed unsigned static extern \
        const inline typedef struct union enum class namespace template using";
    let words = if text.eat(b'#') { DIRECTIVES } else { KEYWORDS };
    text.rest().starts_with(b"//") || words.split(' ').any(|word| word == spelling(text.word()))
}

fn is_assembly(text: Cursor) -> bool {
    const DIRECTIVES: &str = ".file .text .data .section .globl .global .attribute .arch .syntax";
    DIRECTIVES.split(' ').any(|directive| text.is_at(directive))
}
