//! Prints inline assembly, whose text the translator has left open only where an operand goes.

use lanewright_mc::text;
use lanewright_mir::opcode::INLINEASM;
use lanewright_mir::{Function, Operand, OperandKind, SymbolTarget};

use crate::{Emission, Listing};

/// The text of an `INLINEASM` with these operands, if it has any.
fn text_of<'f>(function: &'f Function, operands: &[Operand]) -> Option<&'f [u8]> {
    let last = operands.last().filter(|last| last.kind == OperandKind::Symbol)?;
    match function.symbols[last.symbol()].target {
        SymbolTarget::External(name) => Some(name.of(&function.bytes)),
        _ => None,
    }
}

/// No target takes an instruction for fewer bytes than this when it judges the reach of a branch.
const STATEMENT_BYTES: usize = 16;

/// How many statements `text` is worth, with the repetitions and the gaps that it gives as numbers.
fn weight(text: &[u8]) -> usize {
    let (mut total, mut rounds) = (0_usize, Vec::<usize>::new());
    for statement in text.split_inclusive(|byte| matches!(byte, b'\n' | b';')) {
        let after_label = statement.rsplit(|&byte| byte == b':').next().unwrap_or_default();
        let words = after_label.split(|byte| byte.is_ascii_whitespace() || b",;".contains(byte));
        let mut words = words.filter(|word| !word.is_empty());
        let (name, times) = (words.next().unwrap_or_default(), rounds.last().copied().unwrap_or(1));
        let mut number = || {
            let word = std::str::from_utf8(words.next()?).ok()?;
            word.strip_prefix("0x").map_or(word.parse(), |hex| usize::from_str_radix(hex, 16)).ok()
        };
        let mut bytes = 0;
        match name {
            b".rept" => rounds.push(times.saturating_mul(number().unwrap_or(1))),
            b".irp" | b".irpc" => rounds.push(times.saturating_mul(statement.len())),
            b".endr" => _ = rounds.pop(),
            b".space" | b".skip" | b".zero" | b".balign" => bytes = number().unwrap_or(0),
            b".fill" => bytes = number().unwrap_or(0).saturating_mul(8),
            b".p2align" | b".align" => bytes = 1 << number().unwrap_or(0).min(30),
            _ => {}
        }
        total = total.saturating_add(times.max(1).saturating_mul(1 + bytes / STATEMENT_BYTES));
    }
    // More than this is beyond every reach.
    total.min(1 << 24)
}

/// How many statements the function's inline assembly is worth.
pub(crate) fn statements(function: &Function) -> usize {
    // The text is among these, and few functions have a newline there for another reason.
    if !function.bytes.contains(&b'\n') {
        return 0;
    }
    let insts = function.insts.iter().filter(|(_, inst)| inst.opcode == INLINEASM);
    let texts = insts.filter_map(|(id, _)| text_of(function, function.operands_of(id)));
    texts.map(weight).sum()
}

pub(crate) fn print(target: &dyn Emission, operands: &[Operand], listing: &mut Listing) {
    let mut rest = text_of(listing.function, operands).unwrap_or_default();
    while let Some(dollar) = rest.iter().position(|&byte| byte == b'$') {
        listing.text.extend_from_slice(&rest[..dollar]);
        rest = &rest[dollar + 1..];
        let end = rest.iter().position(|&byte| byte == b'}').filter(|_| rest.starts_with(b"{"));
        let hole = end.and_then(|end| std::str::from_utf8(&rest[1..end]).ok()?.split_once(':'));
        let hole =
            hole.and_then(|(position, view)| Some((operands.get(position.parse().ok()?..)?, view)));
        match hole {
            Some((operands @ [_, ..], view)) => operand(target, operands, view, listing),
            _ => listing.put("$"),
        }
        rest = rest.get(end.unwrap_or(0) + 1..).unwrap_or_default();
    }
    listing.text.extend_from_slice(rest);
}

fn operand(target: &dyn Emission, operands: &[Operand], view: &str, listing: &mut Listing) {
    let file = &target.machine().registers;
    match (view, operands[0].as_phys()) {
        ("name", Some(mut register)) => {
            while let &[first, ..] = file.members_of(register) {
                register = first;
            }
            listing.put(file.name_of(register));
        }
        ("number" | "next", Some(register)) => {
            let number = file.register(register).encoding + u8::from(view == "next");
            text::unsigned(listing.text, number.into());
        }
        ("symbol", None) if operands[0].kind == OperandKind::Symbol => {
            listing.symbol(operands[0].symbol());
            text::addend(listing.text, listing.function.symbols[operands[0].symbol()].offset);
        }
        _ => target.print_view(view, operands, listing),
    }
}
