//! Turns the encoding column of a row into an `Encoding` for `src/encode/mod.rs`.
//!
//! | word | meaning |
//! |---|---|
//! | `f3 0f b8` | a mandatory prefix, an escape, the opcode, and perhaps a fixed byte after it |
//! | `o8`, `o16`, `o32`, `o64` | the operand size, which gives the prefix 66 or REX.W |
//! | `88+w` | an opcode whose low bit is set unless the size is `o8` |
//! | `reg=a`, `/4`, `rm=b` | the fields of the ModR/M byte |
//! | `plus=a`, `cc=c` | a register or a condition that is added to the opcode |
//! | `imm=i` | an immediate, as wide as its type; `signed` if it extends to 64 bits without `o64` |
//! | `byte=83`, `one=d1` | the opcode for an immediate that fits a signed byte, or that is 1 |
//! | `accumulator=05` | the opcode without ModR/M for when `rm` is the accumulator |
//! | `exchange` | has the one-byte form of `xchg` |
//! | `lock`, `relax` | the prefix; the linker may replace a load from the GOT |
//! | `branch=t`, `relative=f`, `tlsgd=s`, `tlsld=s` | a block, a symbol, or a sequence for a symbol |

use lanewright_gen::Row;

pub fn compile(row: &Row) -> Result<String, String> {
    let words: Vec<&str> = row.encoding.split_whitespace().collect();
    let opcode = |word: &str| {
        let digits = word.trim_end_matches("+w");
        let byte = u8::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 2);
        let wide = digits != word && !words.contains(&"o8");
        byte.map(|byte| byte | u8::from(wide)).ok_or(format!("`{word}` is not part of an encoding"))
    };
    let (mut bytes, mut fields, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    let mut form = "Plain";
    for &word in &words {
        match word.split_once('=') {
            Some((key @ ("byte" | "one" | "accumulator"), value)) => {
                fields.push(format!("{key}_opcode: {}", opcode(value)?));
            }
            Some((key, name)) => {
                let operand = row.operand(name)?;
                let kind = operand.kind.as_str();
                let field;
                (field, form) = match (key, kind) {
                    ("reg", _) if operand.class().is_some() => ("reg", form),
                    ("rm", "mem") => ("rm", "Memory"),
                    ("rm", _) if operand.class().is_some() => ("rm", "Register"),
                    ("plus", _) if operand.class().is_some() => ("rm", "InOpcode"),
                    ("cc", "cc") => ("condition", form),
                    ("imm", "i8" | "i16" | "i32" | "i64" | "u8" | "u16") => {
                        let bits: u8 = kind[1..].parse().expect("a width follows the letter");
                        fields.push(format!("immediate_size: {}", bits / 8));
                        ("immediate", form)
                    }
                    ("branch", "block") => ("rm", "Branch"),
                    ("relative", "symbol") => ("rm", "Relative"),
                    ("tlsgd", "bare_symbol") => ("rm", "GeneralDynamic"),
                    ("tlsld", "bare_symbol") => ("rm", "LocalDynamic"),
                    _ => return Err(format!("`{key}` cannot encode an operand of type `{kind}`")),
                };
                fields.push(format!("{field}: {}", operand.index));
                if kind == "gr8" {
                    flags.push(if field == "reg" { "BYTE_REG" } else { "BYTE_RM" });
                }
            }
            None => match word {
                "o8" | "o32" => {}
                "o16" => flags.push("WORD"),
                "o64" => flags.extend(["QUAD", "SIGNED"]),
                "signed" => flags.push("SIGNED"),
                "lock" => flags.push("LOCK"),
                "relax" => flags.push("RELAX"),
                "exchange" => flags.push("EXCHANGE"),
                _ => match word.as_bytes() {
                    [b'/', digit @ b'0'..=b'7'] => fields.push(format!("digit: {}", digit - b'0')),
                    _ => bytes.push(opcode(word)?),
                },
            },
        }
    }
    if !matches!(form, "Branch" | "GeneralDynamic" | "LocalDynamic") {
        fields.push(opcode_fields(&bytes)?);
    }
    if !flags.is_empty() {
        fields.push(format!("flags: {}", flags.join(" | ")));
    }
    Ok(format!("Encoding {{ form: Form::{form}, {}, ..Encoding::EMPTY }}", fields.join(", ")))
}

fn opcode_fields(bytes: &[u8]) -> Result<String, String> {
    let (prefix, bytes) = match bytes {
        [prefix @ (0x66 | 0xf2 | 0xf3), rest @ ..] => (*prefix, rest),
        _ => (0, bytes),
    };
    let (map, bytes) = match bytes {
        [0x0f, 0x38, rest @ ..] => ("Escape38", rest),
        [0x0f, 0x3a, rest @ ..] => ("Escape3A", rest),
        [0x0f, rest @ ..] => ("Escape", rest),
        _ => ("Primary", bytes),
    };
    let (opcode, suffix) = match *bytes {
        [opcode] => (opcode, 0),
        [opcode, suffix @ 0xc0..=0xff] => (opcode, suffix),
        _ => return Err("an encoding has one opcode, and at most a ModR/M byte after it".into()),
    };
    Ok(format!("prefix: {prefix}, map: Map::{map}, opcode: {opcode}, suffix: {suffix}"))
}
