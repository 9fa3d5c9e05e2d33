//! Extensions for comparisons, of which neither instruction set has any narrower than 32 bits.

use lanewright_isel::select::Selector;
use lanewright_mir::{Operand, Type};

/// A register or a constant that holds `value` extended to at least 32 bits, given the target's
/// ways to extend a narrow register.
#[inline]
pub fn comparable(
    s: &mut Selector,
    value: Operand,
    signed: bool,
    zero_extended: impl FnOnce(&mut Selector, Operand) -> Operand,
    sign_extended: impl FnOnce(&mut Selector, Operand) -> Operand,
) -> Operand {
    match (s.type_of(value).lane_bits(), s.extended_value(value, signed)) {
        (32.., _) => value,
        (_, Some(number)) => s.b.constant(Type::I32, number).into(),
        _ if signed => sign_extended(s, value),
        _ => zero_extended(s, value),
    }
}
