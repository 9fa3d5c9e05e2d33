//! Prints instructions in AT&T syntax, from the templates of their rows.

use lanewright_emit::Listing;
use lanewright_mc::text;
use lanewright_mir::{Modifier, Opcode, Operand, OperandInfo, RegClass, SymbolId};

use crate::operands::{Base, Immediate, Memory, Segment, register_number};
use crate::{MACHINE, class, inst};

include!(concat!(env!("OUT_DIR"), "/syntax.rs"));

const CONDITIONS: [&str; 16] =
    ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];

pub(crate) fn print(opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
    let row = MACHINE.operands_of(MACHINE.info(opcode).expect("a target instruction"));
    let syntax = SYNTAX[usize::from(opcode.0 - Opcode::FIRST_TARGET)];
    let mut template = syntax.of(SYNTAX_BYTES);
    listing.text.push(b'\t');
    // An assembler would shorten a jump to a function of the same section.
    if opcode == inst::TAILJMP && listing.is_private(operands[0].symbol()) {
        listing.put("{disp32} ");
    }
    if let [b'?', rest @ ..] = template {
        template = either_mnemonic(rest, operands, listing.text);
    }
    listing.row(template, |listing, position, ty| {
        operand(OperandType::ALL[ty], &row[position..], &operands[position..], listing);
    });
}

/// Prints an operand of inline assembly: a register of some size without its `%`, or an address.
pub(crate) fn view(view: &str, operands: &[Operand], listing: &mut Listing) {
    let bare = |number, class, out: &mut Vec<u8>| {
        let start = out.len();
        register(number, class, out);
        out.remove(start);
    };
    if let Some(size) = "bwkq".find(view) {
        let class = [class::GR8, class::GR16, class::GR32, class::GR64][size];
        return bare(register_number(operands[0]), class, listing.text);
    } else if view == "h" {
        // No assembler takes what this gives for a register without such a part.
        let word = WORD_REGISTERS.get(usize::from(register_number(operands[0])));
        return listing.put(
            &word.map_or("noh".into(), |word| word.replace('x', "h").replace(['p', 'i'], "noh")),
        );
    }
    let address = Memory::read(listing.function, operands);
    listing.put(match (address.segment, view.starts_with("intel")) {
        (Segment::None, false) => "",
        (Segment::None, true) => "[",
        (Segment::Fs, is_intel) => {
            if is_intel {
                "fs:["
            } else {
                "%fs:"
            }
        }
        (Segment::Gs, is_intel) => {
            if is_intel {
                "gs:["
            } else {
                "%gs:"
            }
        }
    });
    match address.displacement {
        Immediate::Number(0) if view == "memory" => {}
        Immediate::Number(number) => text::signed(listing.text, number),
        Immediate::Symbol(id) => symbol(id, listing),
    }
    listing.put(if view.ends_with("+8") { "+8" } else { "" });
    listing.put(if view.starts_with("intel") { "+" } else { "(%" });
    match address.base {
        Base::Register(base) => bare(base, class::GR64, listing.text),
        _ => listing.put("rip"),
    }
    listing.put(if view.starts_with("intel") { "]" } else { ")" });
}

/// Prints the EVEX mnemonic, which stands before the other, if a register needs EVEX. Returns what
/// is left to print.
fn either_mnemonic<'a>(template: &'a [u8], operands: &[Operand], out: &mut Vec<u8>) -> &'a [u8] {
    let word = |text: &[u8]| text.iter().take_while(|&&byte| byte != b' ').count();
    let (evex, rest) = (&template[..word(template)], &template[word(template) + 1..]);
    if !operands.iter().any(|&each| each.as_phys().is_some() && register_number(each) >= 16) {
        return rest;
    }
    out.extend(evex);
    &rest[word(rest)..]
}

/// Prints what starts at the first of `operands`.
fn operand(ty: OperandType, row: &[OperandInfo], operands: &[Operand], listing: &mut Listing) {
    let first = operands[0];
    match ty {
        OperandType::Register => register(register_number(first), row[0].class, listing.text),
        OperandType::Mem
        | OperandType::Vsib128
        | OperandType::Vsib256
        | OperandType::Vsib128x
        | OperandType::Vsib256x
        | OperandType::Vsib512 => {
            memory(Memory::read(listing.function, operands), row[1].class, listing)
        }
        OperandType::I8 => immediate(first, 1, -1, listing),
        OperandType::I16 => immediate(first, 2, -1, listing),
        OperandType::I32 => immediate(first, 4, -1, listing),
        OperandType::I64 => immediate(first, 8, -1, listing),
        OperandType::U8 => immediate(first, 1, 0xff, listing),
        OperandType::U16 => immediate(first, 2, 0xffff, listing),
        OperandType::Cc => {
            listing.text.extend(CONDITIONS[first.small_imm() as usize & 15].as_bytes());
        }
        OperandType::Rounding => {
            let mode = b"nduz"[listing.function.imm_value(first) as usize & 3];
            listing.text.extend([b'{', b'r', mode].iter().chain(b"-sae}"));
        }
        OperandType::Block => listing.block(first.block()),
        OperandType::Symbol => symbol(first.symbol(), listing),
        OperandType::BareSymbol => listing.symbol(first.symbol()),
    }
}

/// The register with this number, as `class` views it.
fn register(number: u8, class: RegClass, out: &mut Vec<u8>) {
    let (prefix, names, suffix) = match class {
        class::GR8 => ("%", ["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"], "b"),
        class::GR16 => ("%", WORD_REGISTERS, "w"),
        class::GR32 => ("%e", WORD_REGISTERS, "d"),
        class::GR64 => ("%r", WORD_REGISTERS, ""),
        _ => {
            out.extend_from_slice(match class {
                class::VK => b"%k",
                class::VR256 | class::VR256X => b"%ymm",
                class::VR512 => b"%zmm",
                _ => b"%xmm",
            });
            return text::unsigned(out, number.into());
        }
    };
    if let Some(name) = names.get(usize::from(number)) {
        out.extend(prefix.as_bytes());
        out.extend(name.as_bytes());
    } else {
        out.extend(b"%r");
        text::unsigned(out, number.into());
        out.extend(suffix.as_bytes());
    }
}

const WORD_REGISTERS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];

fn immediate(operand: Operand, size: u8, mask: i64, listing: &mut Listing) {
    listing.text.push(b'$');
    match Immediate::read(listing.function, operand, size) {
        Immediate::Number(number) => text::signed(listing.text, number & mask),
        Immediate::Symbol(id) => symbol(id, listing),
    }
}

fn symbol(id: SymbolId, listing: &mut Listing) {
    let symbol = listing.function.symbols[id];
    listing.symbol(id);
    if symbol.modifier != Modifier::NONE {
        let name = MACHINE.text(MACHINE.modifiers[usize::from(symbol.modifier.0)]);
        listing.text.push(b'@');
        listing.text.extend(name.bytes().map(|letter| letter.to_ascii_uppercase()));
    }
    text::addend(listing.text, symbol.offset);
}

fn memory(memory: Memory, index_class: RegClass, listing: &mut Listing) {
    match memory.segment {
        Segment::None => {}
        Segment::Fs => listing.text.extend(b"%fs:"),
        Segment::Gs => listing.text.extend(b"%gs:"),
    }
    let has_registers = memory.base != Base::None || memory.index.is_some();
    match memory.displacement {
        Immediate::Number(0) if has_registers => {}
        Immediate::Number(number) => text::signed(listing.text, number),
        Immediate::Symbol(id) => symbol(id, listing),
    }
    if !has_registers {
        return;
    }
    let out = &mut *listing.text;
    out.push(b'(');
    match memory.base {
        Base::None => {}
        Base::Rip => out.extend(b"%rip"),
        Base::Register(base) => register(base, class::GR64, out),
    }
    if let Some(index) = memory.index {
        out.push(b',');
        register(index, index_class, out);
        if memory.scale > 1 {
            out.extend([b',', b'0' + memory.scale]);
        }
    }
    out.push(b')');
}
