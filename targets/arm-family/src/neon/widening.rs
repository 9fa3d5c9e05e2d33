//! Recognises operations that extend their own operands, and shifts that narrow their result.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::*;
use lanewright_mir::{InstId, Operand, VirtReg};
use smallvec::{SmallVec, smallvec};

/// What an operand is the extension of.
#[derive(Clone, Copy)]
pub enum Narrow {
    Register(Operand),
    Constant(i64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Add,
    Subtract,
    /// These two extend only their second operand.
    AddToWide,
    SubtractFromWide,
    Multiply,
    MultiplyAdd,
    MultiplySubtract,
    AbsoluteDifference,
    ShiftLeft,
}

/// An instruction whose operands are `wide`, then `narrow`, then `count`.
pub struct Widening {
    pub kind: Kind,
    pub signed: bool,
    pub wide: Option<Operand>,
    pub narrow: SmallVec<[Narrow; 2]>,
    pub count: Option<Operand>,
}

pub fn optimizes(s: &Selector, _: InstId) -> bool {
    s.b.context.optimize
}

/// A count for a shift that is the same in all lanes, and is neither zero nor too large.
pub fn distance(s: &mut Selector, _: InstId, value: VirtReg) -> Option<[Operand; 1]> {
    let (count, bits) = (s.b.uniform_value(value)?, s.b.type_of(value).lane_bits());
    (1..bits.into()).contains(&count).then_some([Operand::imm(count as i32)])
}

/// Whether the shift that `root` truncates brings in only bits that are then dropped.
pub fn shifts_within_half(s: &Selector, root: InstId) -> bool {
    let shift = s.b.function.definition(s.operand(root, 1).virt()).1;
    let kept = s.type_of(s.operand(root, 0)).lane_bits();
    s.b.uniform_value(shift[2].virt()).is_some_and(|count| count <= kept.into())
}

/// With `fits`, `value` is known to be an extension of the wanted kind, so one of any kind will do.
fn narrow(s: &Selector, value: Operand, signed: bool, fits: bool) -> Option<Narrow> {
    if let Some(number) = s.b.uniform_value(value.virt()) {
        let range = 1_i64 << (s.type_of(value).lane_bits() / 2);
        let least = if signed { -range / 2 } else { 0 };
        return (least..least + range).contains(&number).then_some(Narrow::Constant(number));
    }
    let inst = s.nearby_definition(value.virt())?;
    let is_wanted = match s.opcode(inst) {
        G_SEXT => signed || fits,
        G_ZEXT => !signed || fits,
        _ => false,
    };
    is_wanted.then(|| Narrow::Register(s.operand(inst, 1)))
}

impl Widening {
    pub fn of(s: &mut Selector, root: InstId) -> Option<Self> {
        let first = s.operand(root, 1);
        match s.opcode(root) {
            G_ADD | G_SUB => Self::sum(s, root),
            G_ABS => Self::of_both(s, Kind::AbsoluteDifference, s.foldable(first.virt(), G_SUB)?),
            G_SHL => {
                let half_width = s.type_of(first).lane_bits() as i32 / 2;
                let [count] = distance(s, root, s.operand(root, 2).virt())
                    .filter(|[count]| count.small_imm() < half_width)?;
                Some(Self { count: Some(count), ..Self::of_one(s, Kind::ShiftLeft, first)? })
            }
            _ => Self::of_both(s, Kind::Multiply, root),
        }
    }

    fn of_one(s: &Selector, kind: Kind, value: Operand) -> Option<Self> {
        [false, true].into_iter().find_map(|signed| {
            let narrow = smallvec![narrow(s, value, signed, false)?];
            Some(Self { kind, signed, wide: None, narrow, count: None })
        })
    }

    /// If both operands of `inst` are extensions of one kind.
    fn of_both(s: &Selector, kind: Kind, inst: InstId) -> Option<Self> {
        let (signs, fits): (&[bool], _) = match s.opcode(inst) {
            G_SMUL_HALVES => (&[true], true),
            G_UMUL_HALVES => (&[false], true),
            _ => (&[false, true], false),
        };
        signs.iter().find_map(|&signed| {
            let [x, y] = [1, 2].map(|at| narrow(s, s.operand(inst, at), signed, fits));
            Some(Self { kind, signed, wide: None, narrow: smallvec![x?, y?], count: None })
        })
    }

    fn sum(s: &Selector, root: InstId) -> Option<Self> {
        let (x, y, adds) = (s.operand(root, 1), s.operand(root, 2), s.opcode(root) == G_ADD);
        let [accumulating, long, wide] = match adds {
            true => [Kind::MultiplyAdd, Kind::Add, Kind::AddToWide],
            false => [Kind::MultiplySubtract, Kind::Subtract, Kind::SubtractFromWide],
        };
        let orders = [(x, y), (y, x)].into_iter().take(1 + usize::from(adds));
        let with_product = orders.clone().find_map(|(total, term)| {
            let is_product =
                |&inst: &InstId| matches!(s.opcode(inst), G_MUL | G_SMUL_HALVES | G_UMUL_HALVES);
            let product = s.sole_definition(term.virt()).filter(is_product)?;
            Some(Self { wide: Some(total), ..Self::of_both(s, accumulating, product)? })
        });
        with_product.or_else(|| Self::of_both(s, long, root)).or_else(|| {
            orders.filter(|(_, term)| !s.b.floats(term.virt())).find_map(|(total, term)| {
                Some(Self { wide: Some(total), ..Self::of_one(s, wide, term)? })
            })
        })
    }
}
