//! Floating-point immediates, after the Arm ARM's `VFPExpandImm`, and the rounding mode.

use lanewright_isel::Builder;
use lanewright_mir::{Operand, Type, VirtReg};

/// The eight bits from which a move makes the float of type `ty` that has these `bits`.
pub fn float_immediate(bits: u64, ty: Type) -> Option<Operand> {
    let (width, fraction) = match ty {
        Type::HALF => (16, 10),
        Type::F32 => (32, 23),
        Type::F64 => (64, 52),
        _ => return None,
    };
    // All but the two lowest bits of the exponent are 011…1 or 100…0.
    let upper_bits = width - 3 - fraction;
    let (upper, middle) = (bits >> (fraction + 2) & ((1 << upper_bits) - 1), 1 << (upper_bits - 1));
    let fits = bits.trailing_zeros() >= fraction - 4 && (upper == middle || upper == middle - 1);
    fits.then(|| {
        Operand::imm(((bits >> (width - 1) & 1) << 7 | bits >> (fraction - 4) & 127) as i32)
    })
}

pub fn float_immediate_value(operand: Operand) -> f64 {
    let bits = operand.small_imm();
    let magnitude = f64::from((16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4)) / 128.0;
    if bits & 128 == 0 { magnitude } else { -magnitude }
}

/// C's `FLT_ROUNDS` for this `control` register. The hardware numbers nearest, up, down and zero
/// 0 to 3, and C numbers them 1, 2, 3, 0.
pub fn rounding_mode(b: &mut Builder, control: VirtReg) -> VirtReg {
    let mode = b.lshr(control, 22);
    let next = b.add(mode, 1);
    b.and(next, 3)
}

/// `control` with the rounding mode that C numbers `mode`.
pub fn with_rounding_mode(b: &mut Builder, control: VirtReg, mode: VirtReg) -> VirtReg {
    let previous = b.sub(mode, 1);
    let field = b.and(previous, 3);
    let (rest, field) = (b.and(control, !(3 << 22)), b.shl(field, 22));
    b.or(rest, field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_immediates_survive_a_round_trip() {
        for operand in (0..256).map(Operand::imm) {
            let value = float_immediate_value(operand);
            assert_eq!(float_immediate(value.to_bits(), Type::F64), Some(operand));
            assert_eq!(float_immediate((value as f32).to_bits().into(), Type::F32), Some(operand));
        }
        for value in [0.0, 0.1, 0.0625, 32.0, f64::INFINITY] {
            assert_eq!(float_immediate(value.to_bits(), Type::F64), None);
        }
    }
}
