//! Operations that extend their own operands, from the lower or the upper half of a register.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand, Type};

use super::distance;
use crate::inst;
use crate::neon::{arranged, arranged_from_halves, filling};
use crate::operands::sibling;

/// The rows of one family: how far an unsigned one is from its signed twin.
const FAMILY: u32 = 6;

/// The half of a register that an instruction reads. A constant is in either.
#[derive(Clone, Copy)]
enum Half {
    Lower(Operand),
    /// The whole register, and a copy of that half.
    Upper(Operand, Operand),
    Constant(i64),
}

/// Where the 64 bits of `value` can be read without being moved.
fn half(s: &Selector, value: Operand) -> Half {
    let inst = s.nearby_definition(value.virt());
    match inst.map(|inst| (s.opcode(inst), s.b.function.operands_of(inst))) {
        Some((inst::LANE_D, &[_, whole, lane])) if lane == Operand::imm(1) => {
            Half::Upper(whole, value)
        }
        Some((G_RESIZE_VECTOR, &[_, whole])) if !s.b.type_of(whole.virt()).is_scalable() => {
            Half::Lower(whole)
        }
        _ => Half::Lower(value),
    }
}

/// What `value` is the extension of. With `fits`, it is known to be one of the wanted kind, so
/// one of any kind will do.
fn narrow(s: &Selector, value: Operand, signed: bool, fits: bool) -> Option<Half> {
    if let Some(number) = s.b.uniform_value(value.virt()) {
        let range = 1_i64 << (s.b.type_of(value.virt()).lane_bits() / 2);
        let least = if signed { -range / 2 } else { 0 };
        return (least..least + range).contains(&number).then_some(Half::Constant(number));
    }
    let inst = s.nearby_definition(value.virt())?;
    let is_wanted = match s.opcode(inst) {
        G_SEXT => signed || fits,
        G_ZEXT => !signed || fits,
        _ => false,
    };
    is_wanted.then(|| half(s, s.operand(inst, 1)))
}

/// Selects `root` as a row of the signed family `first` or of its twin, which takes `wide`
/// operands, then `halves`, then `more`.
fn emit(
    s: &mut Selector,
    root: InstId,
    (first, signed): (Opcode, bool),
    wide: Option<Operand>,
    halves: &[Half],
    more: Option<Operand>,
) -> bool {
    let result = s.operand(root, 0);
    let is_upper = halves.iter().all(|half| !matches!(half, Half::Lower(_)));
    let lane = Type::int(s.b.type_of(result.virt()).lane_bits() / 2);
    let ty = filling(if is_upper { 128 } else { 64 }, lane);
    let halves = halves.iter().map(|&half| match half {
        Half::Upper(whole, _) if is_upper => whole,
        Half::Lower(register) | Half::Upper(_, register) => register,
        Half::Constant(number) => s.b.constant(ty, number).into(),
    });
    let operands: smallvec::SmallVec<[Operand; 4]> =
        [result].into_iter().chain(wide).chain(halves).chain(more).collect();
    s.emit(arranged(sibling(first, if signed { 0 } else { FAMILY }), ty), &operands);
    true
}

pub(crate) fn lengthen(s: &mut Selector, root: InstId) -> bool {
    let (opcode, source) = (s.opcode(root), half(s, s.operand(root, 1)));
    if opcode != G_FPEXT {
        return emit(
            s,
            root,
            (inst::SSHLL_8B, opcode == G_SEXT),
            None,
            &[source],
            Some(Operand::imm(0)),
        );
    }
    let ty = s.b.type_of(s.operand(root, 1).virt());
    let (ty, source) = match source {
        Half::Upper(whole, _) => (filling(128, ty), whole),
        Half::Lower(register) => (ty, register),
        Half::Constant(_) => unreachable!("only an integer is narrowed"),
    };
    s.emit(arranged_from_halves(inst::FCVTL_4H, ty), &[s.operand(root, 0), source]);
    true
}

/// Both operands of `inst` as extensions of one kind, and whether that is by their signs.
fn both_narrow(s: &Selector, inst: InstId) -> Option<([Half; 2], bool)> {
    let (kinds, fits): (&[bool], _) = match s.opcode(inst) {
        G_SMUL_HALVES => (&[true], true),
        G_UMUL_HALVES => (&[false], true),
        _ => (&[false, true], false),
    };
    kinds.iter().find_map(|&signed| {
        let [x, y] = [1, 2].map(|at| narrow(s, s.operand(inst, at), signed, fits));
        Some(([x?, y?], signed))
    })
}

fn sum(s: &mut Selector, root: InstId) -> Option<bool> {
    let (x, y, adds) = (s.operand(root, 1), s.operand(root, 2), s.opcode(root) == G_ADD);
    let [accumulating, long, wide] = match adds {
        true => [inst::SMLAL_8B, inst::SADDL_8B, inst::SADDW_8B],
        false => [inst::SMLSL_8B, inst::SSUBL_8B, inst::SSUBW_8B],
    };
    let orders = &[(x, y), (y, x)][..1 + usize::from(adds)];
    for &(total, term) in orders {
        if let Some(product) = s.sole_definition(term.virt())
            && matches!(s.opcode(product), G_MUL | G_SMUL_HALVES | G_UMUL_HALVES)
            && let Some((factors, signed)) = both_narrow(s, product)
        {
            return Some(emit(s, root, (accumulating, signed), Some(total), &factors, None));
        }
    }
    if let Some((terms, signed)) = both_narrow(s, root) {
        return Some(emit(s, root, (long, signed), None, &terms, None));
    }
    let mut choices = orders.iter().filter(|(_, term)| !s.b.floats(term.virt()));
    let (total, term, signed) = choices.find_map(|&(total, term)| {
        [false, true]
            .into_iter()
            .find_map(|signed| Some((total, narrow(s, term, signed, false)?, signed)))
    })?;
    Some(emit(s, root, (wide, signed), Some(total), &[term], None))
}

pub(crate) fn widening(s: &mut Selector, root: InstId) -> bool {
    let first = s.operand(root, 1);
    let selected = match s.opcode(root) {
        G_ADD | G_SUB => sum(s, root),
        G_ABS => {
            (s.foldable(first.virt(), G_SUB).and_then(|difference| both_narrow(s, difference)))
                .map(|(terms, signed)| emit(s, root, (inst::SABDL_8B, signed), None, &terms, None))
        }
        G_SHL => {
            let half_width = s.b.type_of(first.virt()).lane_bits() as i32 / 2;
            let count = distance(s, root, s.operand(root, 2).virt())
                .filter(|[count]| count.small_imm() < half_width);
            let source = [false, true]
                .into_iter()
                .find_map(|signed| Some((narrow(s, first, signed, false)?, signed)));
            count.zip(source).map(|([count], (source, signed))| {
                emit(s, root, (inst::SSHLL_8B, signed), None, &[source], Some(count))
            })
        }
        _ => both_narrow(s, root)
            .map(|(factors, signed)| emit(s, root, (inst::SMULL_8B, signed), None, &factors, None)),
    };
    selected.is_some()
}
