//! Conversions as chains of those that at most double or halve an element, and rounding.

use lanewright_isel::{Builder, Op};
use lanewright_mir::opcode::*;
use lanewright_mir::{FloatPredicate, InstFlags, Opcode, Operand, Type, VirtReg};

use super::setting::{Setting, is_only_stored};
use crate::inst;

pub(super) fn lower(b: &mut Builder, op: &Op) -> Option<VirtReg> {
    let (x, to, from) = (op.inputs[0], op.a.lane_bits(), op.b.lane_bits());
    let features = b.function.features;
    let lanes = |element: Type| op.a.with_element(element);
    let (first, middle, second) = match op.opcode {
        G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT if to.min(from) == 1 => return None,
        _ if [op.a, op.b].iter().any(|ty| ty.element() == Type::BFLOAT) => return None,
        G_SITOFP | G_UITOFP if is_only_stored(features, op.a) => (op.opcode, Type::F32, G_FPTRUNC),
        G_FPTOSI | G_FPTOUI if is_only_stored(features, op.b) => (G_FPEXT, Type::F32, op.opcode),
        G_TRUNC => (G_TRUNC, Type::int(from / 2), G_TRUNC),
        G_FPEXT => (G_FPEXT, Type::F32, G_FPEXT),
        // Rounding to odd first keeps the second rounding exact.
        G_FPTRUNC => {
            let single = b.register(lanes(Type::F32));
            let setting = Setting::of(features, lanes(Type::F32)).operands();
            let operands = [&[Operand::def(single), x.into()][..], &setting].concat();
            b.emit_target(inst::VFNCVT_ROD_F_F_W, &operands);
            return Some(b.cast(G_FPTRUNC, op.a, single));
        }
        // An integer that a `float` would round is beyond the range of a `half`.
        G_SITOFP | G_UITOFP if from > to => (op.opcode, Type::F32, G_FPTRUNC),
        G_SITOFP => (G_SEXT, Type::int(to / 2), G_SITOFP),
        G_UITOFP => (G_ZEXT, Type::int(to / 2), G_UITOFP),
        G_FPTOSI | G_FPTOUI if to > from => (G_FPEXT, Type::F32, op.opcode),
        G_FPTOSI | G_FPTOUI => (op.opcode, Type::int(from / 2), G_TRUNC),
        G_SELECT => return None,
        _ if op.flags.contains(InstFlags::STRICT) => return None,
        _ => return round(b, op.opcode, x),
    };
    let middle = b.cast(first, lanes(middle), x);
    Some(b.cast(second, op.a, middle))
}

/// Rounds the magnitude, which from two to the power of the precision on is whole already.
fn round(b: &mut Builder, opcode: Opcode, x: VirtReg) -> Option<VirtReg> {
    let ty = b.type_of(x);
    b.context.legality.holds(ty.as_int()).then_some(())?;
    let (fraction, bias) = match ty.lane_bits() {
        16 => (10, 15),
        32 => (23, 127),
        _ => (52, 1023_i64),
    };
    let [whole, one] = [bias + fraction, bias].map(|exponent| b.constant(ty, exponent << fraction));
    let truncate = |b: &mut Builder, value| {
        let integer = b.cast(G_FPTOSI, ty.as_int(), value);
        b.cast(G_SITOFP, ty, integer)
    };
    let magnitude = b.unary(G_FABS, x);
    let rounded = match opcode {
        G_FTRUNC => truncate(b, x),
        G_FFLOOR | G_FCEIL => {
            let (overshoots, correction) = match opcode {
                G_FFLOOR => (FloatPredicate::Ogt, G_FSUB),
                _ => (FloatPredicate::Olt, G_FADD),
            };
            let near = truncate(b, x);
            let (is_wrong, far) = (b.fcmp(overshoots, near, x), b.binary(correction, near, one));
            b.select(is_wrong, far, near)
        }
        G_FROUND => {
            let below_half = b.constant(ty, ((bias - 1) << fraction) - 1);
            let raised = b.binary(G_FADD, magnitude, below_half);
            truncate(b, raised)
        }
        // Adding that power, with the number's sign, rounds by the current mode.
        _ => {
            let offset = b.binary(G_FCOPYSIGN, whole, x);
            let raised = b.binary(G_FADD, x, offset);
            b.binary(G_FSUB, raised, offset)
        }
    };
    let signed = b.binary(G_FCOPYSIGN, rounded, x);
    let has_fraction = b.fcmp(FloatPredicate::Olt, magnitude, whole);
    Some(b.select(has_fraction, signed, x))
}
