//! Rewrites an instruction in Intel's syntax as one in AT&T's.

use lanewright_asm::{Assembler, Cursor, Fault, Result};
use lanewright_mir::PhysReg;

use super::operands::{general_size, named};
use crate::operands::vector_bits;
use crate::{MACHINE, reg};

const SIZES: [&str; 9] =
    ["byte", "word", "dword", "qword", "tbyte", "xmmword", "ymmword", "zmmword", "oword"];

#[derive(Default)]
struct Rewritten {
    text: String,
    /// Of a memory operand or a general register, as a position in `SIZES`.
    size: Option<usize>,
    is_memory: bool,
}

/// The line, and the suffixes that the size of its memory operand may call for.
pub(super) fn rewrite(
    a: &mut Assembler,
    mut cursor: Cursor,
) -> Result<(String, &'static [&'static str])> {
    let mut mnemonic = cursor.word().to_ascii_lowercase();
    let is_branch = mnemonic.starts_with('j') || mnemonic == "call" || mnemonic == "xbegin";
    let mut operands = Vec::new();
    a.each(&mut cursor, |a, cursor| {
        operand(a, cursor.until(b','), is_branch).map(|each| operands.push(each))
    })?;
    cursor.finish()?;
    let is_string = matches!(mnemonic.get(..4), Some("movs" | "cmps" | "stos" | "lods" | "scas"))
        && mnemonic.len() <= 5
        && !mnemonic.ends_with('x')
        && !operands.iter().any(|each| each.text.contains("%xmm"));
    match &*mnemonic {
        _ if is_string && mnemonic.ends_with('d') => mnemonic.replace_range(4.., "l"),
        "movzx" | "movsx" | "movsxd" => {
            let source =
                operands.last().and_then(|each| each.size).or((mnemonic == "movsxd").then_some(2));
            let letter = source.and_then(|size| "bwl".get(size..=size));
            mnemonic
                .replace_range(4.., letter.ok_or_else(|| Fault::new("the source has no size"))?);
        }
        // AT&T's syntax has these the other way round, unless the result goes to the top.
        "fsub" | "fsubr" | "fdiv" | "fdivr" | "fsubp" | "fsubrp" | "fdivp" | "fdivrp" => {
            let goes_below = operands.len() == 2 && !matches!(&*operands[0].text, "%st" | "%st(0)");
            if goes_below || mnemonic.ends_with('p') {
                match mnemonic[4..].starts_with('r') {
                    true => _ = mnemonic.remove(4),
                    false => mnemonic.insert(4, 'r'),
                }
            }
        }
        "enter" => operands.reverse(),
        _ => {}
    }
    let size = operands.iter().find(|each| each.is_memory).and_then(|each| each.size);
    let suffixes: &[&[&str]] = match mnemonic.as_bytes() {
        [b'm', b'o', b'v', b's' | b'z', b'b' | b'w' | b'l'] if !is_string => &[],
        [b'f', b'i', ..] => &[&[], &["s"], &["l"], &["ll"]],
        [b'f', ..] => &[&[], &[], &["s"], &["l"], &["t"]],
        _ => &[&["b"], &["w"], &["l"], &["q"], &[], &["x"], &["y"], &["z"], &["x"]],
    };
    let texts: Vec<&str> = operands.iter().rev().map(|each| &*each.text).collect();
    let suffixes = size.and_then(|size| suffixes.get(size)).copied().unwrap_or_default();
    Ok((format!("{mnemonic} {}", texts.join(", ")), suffixes))
}

fn operand(a: &mut Assembler, written: &str, is_branch: bool) -> Result<Rewritten> {
    let (core, braces) = written.split_at(written.find('{').unwrap_or(written.len()));
    let (mut cursor, braces) = (Cursor(core.trim_ascii()), braces.replace("{k", "{%k"));
    let size = cursor
        .attempt(|cursor| cursor.one_of(&SIZES).filter(|_| cursor.one_of(&["ptr"]).is_some()));
    let is_offset = cursor.one_of(&["offset"]).is_some();
    let _ = cursor.eat("flat:") || is_branch && cursor.one_of(&["short", "near"]).is_some();
    cursor.eat("%");
    let star = if is_branch { "*" } else { "" };
    let plain = |text: String| Ok(Rewritten { text, ..Rewritten::default() });
    if cursor.is_done() {
        return plain(braces);
    } else if let Some(register) = named(cursor.0).filter(|_| !is_offset) {
        let size = general_size(register).map(|size| size.ilog2() as usize);
        return Ok(Rewritten {
            text: format!("{star}%{}{braces}", cursor.0),
            size,
            is_memory: false,
        });
    } else if cursor.0.eq_ignore_ascii_case("st") || { cursor }.eat("st(") {
        return plain(format!("%{}", cursor.0.to_ascii_lowercase()));
    }
    let segment = cursor
        .attempt(|cursor| Some(cursor.word()).filter(|name| name.len() == 2 && cursor.eat(":")));
    let mut words =
        cursor.0.split(|letter: char| !letter.is_alphanumeric() && !"_.$@".contains(letter));
    if let Some(name) = words.find(|word| is_unknown_register(word)) {
        return Err(Fault::at(written, format!("the register '{name}' is not supported")));
    } else if !cursor.0.contains('[') && segment.is_none() {
        let is_number = |a: &mut Assembler| {
            a.expression(&mut { cursor })
                .is_ok_and(|value| value.as_number().is_some() || value.base.is_some())
        };
        if is_branch && size.is_none() {
            return plain(cursor.0.into());
        } else if is_offset || size.is_none() && is_number(a) {
            return plain(format!("${}", cursor.0));
        }
    }
    let segment = segment.map(|name| format!("%{name}:")).unwrap_or_default();
    let address = address(cursor.0).ok_or_else(|| Fault::at(written, "invalid address"))?;
    Ok(Rewritten { text: format!("{star}{segment}{address}{braces}"), size, is_memory: true })
}

/// Whether the name is that of a register which no row takes, and so is no symbol.
fn is_unknown_register(name: &str) -> bool {
    let numbered = |prefix: &&str| Cursor(name).numbered(prefix, 16).is_some();
    let extended = Cursor(name.trim_end_matches(['b', 'w', 'd'])).numbered("r", 32);
    Cursor(name).one_of(&["cs", "ds", "es", "fs", "gs", "ss", "eip", "eiz", "riz"]).is_some()
        || ["cr", "dr", "mm", "tmm", "bnd"].iter().any(numbered)
        || extended.is_some_and(|number| number >= 16)
}

/// Sorts the terms of a sum, in which brackets only add, into registers and a displacement.
fn address(written: &str) -> Option<String> {
    let (mut terms, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (at, byte) in written.bytes().enumerate() {
        let is_unary = || written[start..at].trim_ascii_end().ends_with(['*', '/', '-', '+']);
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'[' | b']' | b'+' | b'-' if depth == 0 && (byte > b'-' || !is_unary()) => {
                terms.push(&written[start..at]);
                start = at + usize::from(byte != b'-');
            }
            _ => {}
        }
    }
    terms.push(&written[start..]);
    let (mut base, mut index, mut displacement) = (None, None, String::new());
    let register = |name: &str| named(name.trim_ascii().trim_start_matches('%'));
    for term in terms.into_iter().map(str::trim_ascii).filter(|term| !matches!(*term, "" | "+")) {
        let first = term.split_once('*').and_then(|(name, scale)| Some((register(name)?, scale)));
        let scaled = first
            .or(term.rsplit_once('*').and_then(|(scale, name)| Some((register(name)?, scale))));
        match (register(term), scaled) {
            (Some(own), _) if base.is_none() && vector_bits(own) == 0 => base = Some(own),
            (Some(reg::RSP), _) if index.is_none() => index = Some((base.replace(reg::RSP)?, "1")),
            (Some(own), _) if index.is_none() => index = Some((own, "1")),
            (None, Some(_)) if index.is_none() => index = scaled,
            (None, None) => {
                displacement.extend([if displacement.is_empty() { "" } else { "+" }, term])
            }
            _ => return None,
        }
    }
    let name = |register: PhysReg| format!("%{}", MACHINE.registers.name_of(register));
    let index = index.map(|(index, scale)| format!(",{},{scale}", name(index))).unwrap_or_default();
    let registers = base.map(name).unwrap_or_default() + &index;
    Some(if registers.is_empty() { displacement } else { format!("{displacement}({registers})") })
}
