//! Conversions between vectors. An instruction keeps the width of the lanes, or else changes it by
//! a factor of two with 64 bits on the narrow side; everything here is a step towards that.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Type, VirtReg};

use super::{INTEGERS, Rows, filling, with_lane_bits};

/// Whether [`lower`] has a way with this conversion from `from` to `to`, given the `floats` that
/// vectors can be converted between and those that are `computable`.
pub fn is_known(
    opcode: Opcode,
    to: Type,
    from: Type,
    floats: &[Type],
    computable: &[Type],
) -> bool {
    let [result, source] = [to, from].map(Type::element);
    let (grows, computes) = (to.lane_bits() > from.lane_bits(), |ty| computable.contains(&ty));
    let is_known = match opcode {
        G_SEXT | G_ZEXT | G_ANYEXT | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U => {
            INTEGERS.contains(&result) && INTEGERS.contains(&source)
        }
        G_FPEXT => floats.contains(&result) && floats.contains(&source),
        // Two steps down would round twice, from an integer as from a float.
        G_FPTRUNC => floats.windows(2).any(|pair| pair == [result, source]),
        G_SITOFP | G_UITOFP => grows && computes(result) && INTEGERS.contains(&source),
        G_FPTOSI | G_FPTOUI if to.lane_bits() < from.lane_bits() => {
            computes(source) && INTEGERS.contains(&result)
        }
        _ => {
            let wider = with_lane_bits(source, to.lane_bits());
            grows
                && floats.contains(&source)
                && floats.contains(&wider)
                && INTEGERS.contains(&result)
        }
    };
    is_known && to.count().fixed().is_some_and(|lanes| lanes > 1 && lanes.is_power_of_two())
}

pub fn lower(b: &mut Builder, op: &Op, rows: &Rows) -> VirtReg {
    let (source, to, from) = (op.inputs[0], op.a.lane_bits(), op.b.lane_bits());
    let between = match op.opcode {
        G_SITOFP => b.sext(op.a.as_int(), source),
        G_UITOFP => b.zext(op.a.as_int(), source),
        G_FPTOSI | G_FPTOUI if to < from => {
            let whole = b.cast(op.opcode, op.b.as_int(), source);
            return b.trunc(op.a, whole);
        }
        G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT => {
            b.cast(G_FPEXT, with_lane_bits(op.b, to), source)
        }
        _ if to > 2 * from => b.cast(op.opcode, with_lane_bits(op.b, 2 * from), source),
        _ if to > from => return lengthen(b, op),
        _ if 2 * to < from => b.cast(G_TRUNC_SSAT_S, with_lane_bits(op.b, from / 2), source),
        _ => return shorten(b, op, rows),
    };
    b.cast(op.opcode, op.a, between)
}

fn by_halves(b: &mut Builder, op: &Op) -> VirtReg {
    let [low, high] = b.unmerge(op.inputs[0]).map(|half| b.cast(op.opcode, op.a.halved(), half));
    b.merge(low, high)
}

fn lengthen(b: &mut Builder, op: &Op) -> VirtReg {
    if op.b.min_bits() > 64 {
        return by_halves(b, op);
    }
    let wide = filling(128, op.a);
    let padded = b.resize(wide.count(), op.inputs[0]);
    let lengthened = b.cast(if op.opcode == G_ANYEXT { G_ZEXT } else { op.opcode }, wide, padded);
    b.resize(op.a.count(), lengthened)
}

/// A second instruction fills the upper half of the first one's result.
fn shorten(b: &mut Builder, op: &Op, rows: &Rows) -> VirtReg {
    let [lower, upper] = (rows.shorten)(op.opcode, op.a);
    match op.a.min_bits() {
        ..=64 => {
            let narrow = filling(64, op.a);
            let padded = b.resize(narrow.count(), op.inputs[0]);
            let shortened = b.value(lower, narrow, [padded.into()]);
            b.resize(op.a.count(), shortened)
        }
        128 => {
            let [low, high] = b.unmerge(op.inputs[0]);
            let started = b.value(lower, op.a, [low.into()]);
            b.value(upper, op.a, [started.into(), high.into()])
        }
        _ => by_halves(b, op),
    }
}
