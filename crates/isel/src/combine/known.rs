//! What a value's definition says about its upper bits, in every lane.

use lanewright_mir::VirtReg;
use lanewright_mir::opcode::*;

use crate::Builder;

/// How many definitions deep to look.
const DEPTH: u32 = 5;

/// How many of the top bits are certainly zero, and how many certainly equal the sign, itself included.
#[derive(Clone, Copy)]
pub(super) struct TopBits {
    pub zeros: u32,
    pub signs: u32,
}

pub(super) fn top_bits(b: &Builder, value: VirtReg) -> TopBits {
    look(b, value, DEPTH)
}

fn look(b: &Builder, value: VirtReg, depth: u32) -> TopBits {
    let width = b.type_of(value).lane_bits();
    let (opcode, operands) = b.function.definition(value);
    let of = |position: usize| look(b, operands[position].virt(), depth - 1);
    let constant = |position: usize| b.uniform_value(operands[position].virt());
    let count =
        || constant(2).and_then(|count| u32::try_from(count).ok()).filter(|&count| count < width);
    let added = || width - b.type_of(operands[1].virt()).lane_bits();
    let least = |x: TopBits, y: TopBits| (x.zeros.min(y.zeros), x.signs.min(y.signs));
    let (zeros, signs) = match (b.uniform_value(value), opcode) {
        (Some(number), _) => {
            let signs = width + (number ^ number >> 63).leading_zeros() - 64;
            (if number < 0 { 0 } else { signs }, signs)
        }
        _ if depth == 0 => (0, 1),
        (_, G_SPLAT_VECTOR) => return of(1),
        (_, G_ZEXT) => (of(1).zeros + added(), 1),
        (_, G_SEXT) => (
            Some(of(1).zeros).filter(|&zeros| zeros > 0).map_or(0, |zeros| zeros + added()),
            of(1).signs + added(),
        ),
        (_, G_LSHR) => (of(1).zeros + count().unwrap_or(0), 1),
        (_, G_ASHR) => (0, of(1).signs + count().unwrap_or(0)),
        (_, G_AND | G_UMIN) => (of(1).zeros.max(of(2).zeros), least(of(1), of(2)).1),
        (_, G_SMAX) if constant(2).is_some_and(|bound| bound >= 0) => {
            let signs = least(of(1), of(2))
                .1
                .max(bounded_above(b, operands[1].virt(), depth).min(of(2).signs));
            (signs, signs)
        }
        (_, G_OR | G_XOR | G_SMIN | G_SMAX | G_UMAX) => least(of(1), of(2)),
        (_, G_SELECT) => least(of(2), of(3)),
        (_, G_ADD) => {
            let (zeros, signs) = least(of(1), of(2));
            (zeros.saturating_sub(1), signs - 1)
        }
        (_, G_SUB) => (0, least(of(1), of(2)).1 - 1),
        (_, G_MUL | G_UMUL_HALVES | G_SMUL_HALVES) => {
            let (x, y) = (of(1), of(2));
            (
                (x.zeros + y.zeros).saturating_sub(width),
                (x.signs + y.signs).saturating_sub(width + 1),
            )
        }
        _ => (0, 1),
    };
    TopBits { zeros: zeros.min(width), signs: signs.max(zeros).clamp(1, width) }
}

/// The sign bits of the bound, if `value` is the lesser of something and a bound that is not negative.
fn bounded_above(b: &Builder, value: VirtReg, depth: u32) -> u32 {
    match b.function.definition(value) {
        (G_SMIN, &[_, _, bound]) => look(b, bound.virt(), depth - 1).zeros,
        _ => 0,
    }
}
