//! Turns the encoding column of a VEX or EVEX row into an `Encoding` for `src/encode/vex.rs`.
//!
//! Prefixes, escapes, the opcode, `reg=`, `/4`, `rm=` and `imm=` are as in `encoding.rs`.
//!
//! | word | meaning |
//! |---|---|
//! | `vex`, `evex` | VEX unless a register needs EVEX; always EVEX |
//! | `l128`, `l256`, `l512` | the vector length |
//! | `w1` or `o64`, `ew1` | W is set; W is set only in EVEX |
//! | `vvvv=a`, `is4=a` | a register in the prefix, or in the upper half of an immediate |
//! | `mask=k`, `zeroing` | the write mask, and what becomes of the other lanes |
//! | `sae`, `round=r` | exceptions are suppressed; the rounding mode takes the place of the length |
//! | `n=16` | the unit of a one-byte displacement in EVEX |
//! | `then=ff` | a fixed immediate |
//! | `reverse=29` | the opcode with `reg` and `rm` exchanged, which may allow the short prefix |
//! | `predicate` | commutes if its immediate is a symmetric comparison |

use lanewright_gen::Row;

pub fn compile(row: &Row) -> Result<String, String> {
    let byte = |word: &str| {
        let byte = u8::from_str_radix(word, 16).ok().filter(|_| word.len() == 2);
        byte.ok_or(format!("`{word}` is not part of an encoding"))
    };
    let (mut bytes, mut fields, mut flags) = (Vec::new(), Vec::new(), Vec::new());
    for word in row.encoding.split_whitespace() {
        match word.split_once('=').unwrap_or((word, "")) {
            ("vex" | "l128" | "o32", _) => {}
            ("evex", _) => flags.push("EVEX"),
            ("l256", _) => fields.push("length: 1".to_owned()),
            ("l512", _) => fields.push("length: 2".to_owned()),
            ("w1" | "o64", _) => flags.extend(["VEX_W", "EVEX_W"]),
            ("ew1", _) => flags.push("EVEX_W"),
            ("zeroing", _) => flags.push("ZEROING"),
            ("sae", _) => flags.push("SUPPRESSES"),
            ("round", name) => fields.push(format!("round: {}", row.operand(name)?.index)),
            ("predicate", _) => flags.push("PREDICATE"),
            ("n", unit) => {
                let unit: u8 = unit.parse().map_err(|_| format!("`{unit}` is not a number"))?;
                fields.push(format!("shift: {}", unit.trailing_zeros()));
            }
            (key @ ("then" | "reverse"), value) => fields.push(format!("{key}: {}", byte(value)?)),
            (key @ ("reg" | "rm" | "vvvv" | "is4" | "mask" | "imm"), name) => {
                let operand = row.operand(name)?;
                match (key, operand.class()) {
                    ("rm", None) if operand.parts.len() == 4 => flags.push("MEMORY"),
                    ("imm", None) if operand.kind == "u8" => {}
                    (_, Some(_)) if key != "imm" => {}
                    _ => return Err(format!("`{key}` cannot encode a `{}`", operand.kind)),
                }
                fields.push(format!("{key}: {}", operand.index));
            }
            _ => match word.as_bytes() {
                [b'/', digit @ b'0'..=b'7'] => fields.push(format!("digit: {}", digit - b'0')),
                _ => bytes.push(byte(word)?),
            },
        }
    }
    // A scalar instruction takes its other lanes from the first source, and assemblers keep that.
    if row.has("commutes") && row.operands.len() == 3 && row.operands[0].kind.starts_with("vr") {
        flags.push("COMMUTES");
    }
    let (prefix, bytes) = match &bytes[..] {
        [0x66, rest @ ..] => (1, rest),
        [0xf3, rest @ ..] => (2, rest),
        [0xf2, rest @ ..] => (3, rest),
        rest => (0, rest),
    };
    let (map, opcode) = match *bytes {
        [0x0f, opcode] => (1, opcode),
        [0x0f, 0x38, opcode] => (2, opcode),
        [0x0f, 0x3a, opcode] => (3, opcode),
        _ => return Err("a VEX encoding has an escape and one opcode".into()),
    };
    fields.push(format!("prefix: {prefix}, map: {map}, opcode: {opcode}"));
    if !flags.is_empty() {
        fields.push(format!("flags: {}", flags.join(" | ")));
    }
    Ok(format!("Encoding {{ {}, ..EMPTY }}", fields.join(", ")))
}
