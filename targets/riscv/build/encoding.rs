//! Turns the encoding column of a row into an `Encoding` for `src/encode/`.
//!
//! | word | meaning |
//! |---|---|
//! | `op 0 0x20` | a major opcode by its name in the ISA manual, then perhaps funct3 and funct7 |
//! | `rd=1`, `rs2=rs1` | a register field that holds a number, or another operand |
//! | `imm=0xc00` | a fixed 12-bit immediate |
//! | `f6=0x17` | funct6 of a vector instruction; `vm` is set unless there is a mask |
//! | `nf=3` | the fields of a segment, or the registers of a whole group |
//! | `call`, `select`, … alone | a sequence that the encoder knows by that name |
//!
//! Operands called `rd`, `rs1`, `rs2` and `rs3` go in those fields, and any other by its type.

use lanewright_gen::Row;
use lanewright_gen::words::number;

#[rustfmt::skip]
const MAJOR_OPCODES: [(&str, u32); 22] = [
    ("load", 0x03), ("load_fp", 0x07), ("misc_mem", 0x0f), ("op_imm", 0x13), ("auipc", 0x17),
    ("op_imm_32", 0x1b), ("store", 0x23), ("store_fp", 0x27), ("amo", 0x2f), ("op", 0x33),
    ("lui", 0x37), ("op_32", 0x3b), ("madd", 0x43), ("msub", 0x47), ("nmsub", 0x4b),
    ("nmadd", 0x4f), ("op_fp", 0x53), ("op_v", 0x57), ("branch", 0x63), ("jalr", 0x67),
    ("jal", 0x6f), ("system", 0x73),
];

const SEQUENCES: [(&str, &str); 7] = [
    ("call", "Call"),
    ("tail", "TailCall"),
    ("long_jump", "LongJump"),
    ("select", "Select"),
    ("compare_exchange", "CompareExchange"),
    ("masked_exchange", "MaskedExchange"),
    ("probe", "Probe"),
];

/// Each register field with its lowest bit.
const FIELDS: [(&str, u32); 4] = [("rd", 7), ("rs1", 15), ("rs2", 20), ("rs3", 27)];

pub fn compile(row: &Row) -> Result<String, String> {
    let mut words = row.encoding.split_whitespace();
    let major = words.next().unwrap_or_default();
    if let Some((_, form)) = SEQUENCES.iter().find(|(name, _)| *name == major) {
        return Ok(format!("Encoding {{ form: Form::{form}, ..Encoding::EMPTY }}"));
    }
    let known = MAJOR_OPCODES.iter().find(|(name, _)| *name == major);
    let mut bits = known.ok_or_else(|| format!("`{major}` is no major opcode"))?.1;
    let mut registers = FIELDS.map(|(name, _)| row.operand(name).ok().map(|found| found.index));
    let mut functions = [12, 25].into_iter();
    for word in words {
        let (key, value) = word.split_once('=').unwrap_or(("", word));
        match (key, FIELDS.iter().position(|(name, _)| *name == key)) {
            (_, Some(field)) => match row.operand(value) {
                Ok(operand) => registers[field] = Some(operand.index),
                Err(_) => bits |= number(value)? << FIELDS[field].1,
            },
            ("imm", _) => bits |= number(value)? << 20,
            ("f6", _) => {
                bits |= number(value)? << 26 | u32::from(row.operand("mask").is_err()) << 25
            }
            ("nf", _) => bits |= (number(value)? - 1) << 29,
            _ => {
                bits |= number(word)? << functions.next().ok_or("there are two function fields")?
            }
        }
    }

    let (mut form, mut other) = ("Registers", 0);
    for operand in row.operands.iter().filter(|operand| operand.class().is_none()) {
        if matches!(&*operand.kind, "setting" | "maskable") {
            continue;
        }
        other = operand.index;
        form = match (operand.kind.as_str(), major) {
            ("mem", _) => {
                (registers[1], other) = (Some(operand.index), operand.index + 1);
                if major.starts_with("store") { "Store" } else { "Immediate" }
            }
            ("simm12" | "shamt" | "shamtw", _) => "Immediate",
            ("upper", _) => "Upper",
            ("simm5" | "uimm5", _) => "Small",
            ("vtype", _) if form == "Small" => "SmallAndImmediate",
            ("vtype", _) => "Immediate",
            ("order", _) => "Ordered",
            ("block", "jal") => "Jump",
            ("block" | "cc", "branch") => "Branch",
            (kind, _) => {
                return Err(format!("`{major}` cannot encode an operand of type `{kind}`"));
            }
        };
    }
    if row.operands.iter().any(|operand| operand.kind == "maskable") {
        form = if form == "Small" { "MaskableSmall" } else { "Maskable" };
    }
    let registers = registers.map(|at| at.map_or("ABSENT".into(), |at| at.to_string())).join(", ");
    Ok(format!(
        "Encoding {{ form: Form::{form}, bits: {bits:#x}, registers: [{registers}], other: {other} }}"
    ))
}
