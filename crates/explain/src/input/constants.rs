//! Constants of bitcode in the syntax of LLVM IR, with long lists cut short.

use lanewright_ir::{Constant, FloatFormat, TypeId, TypeKind, Value, View};

const SHOWN_MEMBERS: usize = 64;
const SHOWN_DEPTH: u32 = 3;

pub(super) fn global_name(name: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte);
    match String::from_utf8_lossy(name) {
        plain if !name.is_empty() && name.iter().all(is_plain) => format!("@{plain}"),
        _ => format!("@{}", quoted(name)),
    }
}

fn quoted(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}

fn number(ir: View, ty: TypeId, bits: u128) -> String {
    match ir.types().kind(ty) {
        TypeKind::Int(1) => (bits != 0).to_string(),
        TypeKind::Int(width @ ..=128) => {
            ((bits << (128 - width)) as i128 >> (128 - width)).to_string()
        }
        TypeKind::Float(FloatFormat::Single) => format!("{:?}", f32::from_bits(bits as u32)),
        TypeKind::Float(FloatFormat::Double) => format!("{:?}", f64::from_bits(bits as u64)),
        _ => format!("{bits:#X}"),
    }
}

fn list(ir: View, ty: TypeId, members: impl ExactSizeIterator<Item = String>) -> String {
    let rest = (members.len() > SHOWN_MEMBERS).then(|| "...".into());
    let inside = members.take(SHOWN_MEMBERS).chain(rest).collect::<Vec<_>>().join(", ");
    match ir.types().kind(ty) {
        TypeKind::Vector { .. } => format!("<{inside}>"),
        TypeKind::Array { .. } => format!("[{inside}]"),
        _ => format!("{{ {inside} }}"),
    }
}

/// Without its type. `depth` is the number of constants around it.
pub(super) fn text(ir: View, value: Value, depth: u32) -> String {
    let (Some(constant), ..SHOWN_DEPTH) = (ir.constant(value), depth) else { return "...".into() };
    let (types, ty) = (ir.types(), ir.type_of(value));
    let typed =
        |it: Value| format!("{} {}", types.display(ir.type_of(it)), text(ir, it, depth + 1));
    let name = |global| global_name(&ir.module.globals[global].name);
    let expression = |keyword: &str| {
        let mut operands = Vec::new();
        constant.for_each_operand(|it| operands.push(typed(it)));
        format!("{keyword} ({})", operands.join(", "))
    };
    match constant {
        Constant::Int(bits) => number(ir, ty, bits.into()),
        Constant::Float(bits) => number(ir, ty, bits),
        Constant::WideInt(&[low, high]) => number(ir, ty, u128::from(high) << 64 | u128::from(low)),
        Constant::WideInt(words) => {
            words.iter().rev().fold("u0x".into(), |text, word| format!("{text}{word:016X}"))
        }
        Constant::Null if types.is_pointer(ty) => "null".into(),
        Constant::Null => "zeroinitializer".into(),
        Constant::Undef => "undef".into(),
        Constant::Poison => "poison".into(),
        Constant::Global(it) | Constant::DsoLocalEquivalent(it) | Constant::NoCfi(it) => name(it),
        Constant::Aggregate(members) => list(ir, ty, members.iter().map(|&it| typed(it))),
        Constant::Data(bytes) => {
            let element = types.member(ty, 0).unwrap_or(types.scalar(ty));
            let lanes = bytes.chunks((types.min_bits(element) as usize / 8).max(1)).map(|lane| {
                let bits = lane.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
                format!("{} {}", types.display(element), number(ir, element, bits))
            });
            list(ir, ty, lanes)
        }
        Constant::BlockAddress { function, .. } => format!("blockaddress({}, ...)", name(function)),
        Constant::InlineAsm(it) => {
            format!("asm {}, {}", quoted(it.template), quoted(it.constraints))
        }
        Constant::Metadata(string) => format!("!{}", quoted(string)),
        Constant::Cast { op, value } => {
            format!("{} ({} to {})", op.name(), typed(value), types.display(ty))
        }
        Constant::Splat(_) => expression("splat"),
        Constant::Binary { op, .. } => expression(op.name()),
        Constant::FNeg(_) => expression("fneg"),
        Constant::Gep { source, .. } => {
            expression("getelementptr").replacen('(', &format!("({}, ", types.display(source)), 1)
        }
        Constant::ICmp { predicate, .. } => expression(&format!("icmp {}", predicate.name())),
        Constant::FCmp { predicate, .. } => expression(&format!("fcmp {}", predicate.name())),
        Constant::Select { .. } => expression("select"),
        Constant::ExtractElement { .. } => expression("extractelement"),
        Constant::InsertElement { .. } => expression("insertelement"),
        Constant::ShuffleVector { .. } => expression("shufflevector"),
    }
}
