//! Conversions between vectors. An instruction keeps the width of the lanes, or else changes it by
//! a factor of two with 64 bits on the narrow side; everything here is a step towards that.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{Features, Type, VirtReg};

use super::{filling, with_lane_bits};
use crate::inst;
use crate::legalize::{BYTES, FLOATS, computable};
use crate::operands::{lane_scale, sibling};

/// Whether [`lower`] has a way with this conversion from `from` to `to`.
pub(super) fn is_known(opcode: Opcode, to: Type, from: Type, features: Features) -> bool {
    let [result, source] = [to, from].map(Type::element);
    let (grows, computes) =
        (to.lane_bits() > from.lane_bits(), |ty| computable(features).contains(&ty));
    let is_known = match opcode {
        G_SEXT | G_ZEXT | G_ANYEXT | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U => {
            BYTES.contains(&result) && BYTES.contains(&source)
        }
        G_FPEXT => FLOATS.contains(&result) && FLOATS.contains(&source),
        // Two steps down would round twice, from an integer as from a float.
        G_FPTRUNC => FLOATS.windows(2).any(|pair| pair == [result, source]),
        G_SITOFP | G_UITOFP => grows && computes(result) && BYTES.contains(&source),
        G_FPTOSI | G_FPTOUI if to.lane_bits() < from.lane_bits() => {
            computes(source) && BYTES.contains(&result)
        }
        _ => grows && FLOATS.contains(&source) && BYTES.contains(&result),
    };
    is_known && to.count().fixed().is_some_and(|lanes| lanes > 1 && lanes.is_power_of_two())
}

pub(super) fn lower(b: &mut Builder, op: &Op) -> VirtReg {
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
        _ => return shorten(b, op),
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
    let lengthened = b.cast(op.opcode, wide, padded);
    b.resize(op.a.count(), lengthened)
}

/// A second instruction fills the upper half of the first one's result.
fn shorten(b: &mut Builder, op: &Op) -> VirtReg {
    let (rows, first_scale) = match op.opcode {
        G_FPTRUNC => ([inst::FCVTN_4H, inst::FCVTN2_8H], 1),
        G_TRUNC_SSAT_S => ([inst::SQXTN_8B, inst::SQXTN2_16B], 0),
        _ => ([inst::SQXTUN_8B, inst::SQXTUN2_16B], 0),
    };
    let [lower, upper] = rows.map(|row| sibling(row, lane_scale(op.a) - first_scale));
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
