//! The table that is generated from `intrinsics.def`, and the Rust that it names.

use lanewright_ir::{Global, TypeId, TypeKind};
use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Requests, Result, Results};
use lanewright_mir::opcode::G_ZEXT;
use lanewright_mir::{Features, Operand, Type};
use smallvec::{SmallVec, smallvec};

use crate::cpu::AVX512;
use crate::{MACHINE, feature, forms, inst, unit_set};

include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));

/// `_MM_FROUND_CUR_DIRECTION`.
const CURRENT_ROUNDING: i64 = 4;
const CARRY: Operand = Operand::imm(2);

/// AVX-512 is used only as a whole. Code that asks for a part of it, and whose source has its
/// vectors or its intrinsics, gets the rest, which every processor but the Xeon Phi has.
pub(crate) fn implied_features(requests: Requests) -> Features {
    let is_wide = |name: &[u8]| {
        name.starts_with(b"llvm.x86.") && name.windows(3).any(|digits| digits == b"512")
    };
    let types = &requests.module.types;
    let is_long = |&ty: &TypeId| types.lanes(ty).is_some() && types.min_bits(ty) > 256;
    let passes_long_vector = |global: &Global| match types.kind(global.value_type) {
        // An intrinsic follows no convention, so its vectors can be halved.
        _ if global.name.starts_with(b"llvm.") => false,
        TypeKind::Function { ret, params, .. } => {
            is_long(&ret) || types.list(params).iter().any(is_long)
        }
        _ => false,
    };
    let is_partial = requests.features.has(feature::AVX512F) && !requests.features.has(AVX512);
    let is_used = || {
        let width = requests.attribute("min-legal-vector-width");
        let mut globals = requests.module.globals.iter().map(|(_, each)| each);
        width == Some("512") || globals.any(|each| is_wide(&each.name) || passes_long_vector(each))
    };
    match is_partial && is_used() {
        true => AVX512,
        false => Features::default(),
    }
}

/// Takes a new vector, an old one, and a bit for each lane that is new. Lanes beyond those of the
/// call's first argument are all new.
fn masked(b: &mut Builder, call: &Call) -> Result<Results> {
    let [new, old, mask] = [0, 1, 2].map(|index| call.register(index));
    if b.uniform_value(mask) == Some(-1) {
        return Ok(smallvec![new]);
    }
    let (count, given) = (b.type_of(new).count(), b.type_of(call.arguments[0]).count().min);
    let word = Type::int(count.min.max(8));
    let bits = b.bitcast(Type::int(b.type_of(mask).min_bits()), mask);
    let mut bits = b.fit(G_ZEXT, word, bits);
    if given < count.min {
        let beyond = b.constant(word, -1 << given);
        bits = b.or(bits, beyond);
    }
    let mask = b.bitcast(Type::I1.times(word.lane_bits()), bits);
    let mask = b.resize(count, mask);
    Ok(smallvec![b.select(mask, new, old)])
}

/// Takes a row, a rounding control, and the row's operands.
fn rounded(b: &mut Builder, call: &Call) -> Result<Results> {
    let (mut row, control) = (call.opcode(0), call.number(b, 1));
    let mut operands = SmallVec::<[Operand; 6]>::from_slice(&call.operands[2..]);
    if control != CURRENT_ROUNDING {
        row = forms::rounded_form(row).expect("a row with `rounding` or `sae`");
        // A row that only suppresses exceptions has no operand for the mode.
        let count = MACHINE.info(row).map_or(0, |info| info.operands.len as usize - 1);
        operands.resize(count, Operand::imm(control as i32 & 3));
    }
    Ok(smallvec![b.row(row, call.ty, &operands)?])
}

/// `insertps` from a lane that is not the first. Selection expects the first, as a load has it.
fn insert_other_lane(b: &mut Builder, call: &Call) -> Result<Results> {
    let control = call.number(b, 2) as i32 & 0xff;
    let source = b.permute(call.register(1), [control >> 6, -1, -1, -1]);
    let operands = [call.operands[0], source.into(), Operand::imm(control & 0x3f)];
    Ok(smallvec![b.row(inst::INSERTPSRRI, call.ty, &operands)?])
}

/// Takes the rows without and with a carry, and gives the new carry and the sum.
fn with_carry(b: &mut Builder, call: &Call) -> Result<Results> {
    let [carry, x, y] = [0, 1, 2].map(|index| call.arguments[index]);
    let has_carry = b.uniform_value(carry) != Some(0);
    if has_carry {
        b.value(inst::ADD8RI, Type::I8, [carry.into(), Operand::imm(-1)]);
    }
    let sum = b.value(call.opcode(has_carry.into()), call.results[1], [x.into(), y.into()]);
    Ok(smallvec![b.value(inst::SETCC, Type::I8, [CARRY]), sum])
}

/// Takes a row whose first two results are the halves of a number, and its operands.
fn joined(b: &mut Builder, call: &Call) -> Result<Results> {
    let types = [Type::I64, Type::I64, Type::I32];
    let values = b.instruction(call.opcode(0), &types, None, &call.operands[1..])?;
    let high = b.shl(values[1], 32);
    Ok([b.or(high, values[0])].into_iter().chain(values.get(2).copied()).collect())
}

fn destroying_vectors(b: &mut Builder, call: &Call) -> Result<Results> {
    b.emit_target(call.opcode(0), &[Operand::clobbers(unit_set::VEX_VECTORS)]);
    Ok(Results::new())
}
