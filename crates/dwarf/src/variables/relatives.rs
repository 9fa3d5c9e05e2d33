//! The values that another can be recovered from once it is dead: itself plus a constant, or widened.
//!
//! The generic instructions that say so are still in the function's pool after selection. A value
//! dominates its relatives, so one that is held on all paths comes from its latest definition.

use lanewright_mir::opcode::{G_ADD, G_ANYEXT, G_PTR_ADD, G_SEXT, G_ZEXT};
use lanewright_mir::{Function, OperandKind, VirtReg};

use super::terms::root;

/// Each one that is followed slows the analysis of places.
const MOST_PER_VALUE: usize = 12;

/// The lowest `bits` of `value` are those of `base + distance`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Relative {
    base: VirtReg,
    pub value: VirtReg,
    pub distance: i64,
    pub bits: u32,
}

#[derive(Default)]
pub(super) struct Relatives {
    /// Of the values that are wanted, sorted.
    all: Vec<Relative>,
    /// Each one's value and base, sorted.
    bases: Vec<(VirtReg, VirtReg)>,
}

fn with_base(all: &[Relative], base: VirtReg) -> impl Iterator<Item = &Relative> {
    all[all.partition_point(|it| it.base < base)..].iter().take_while(move |it| it.base == base)
}

/// Those that are one instruction from their base, sorted.
fn direct(function: &Function) -> Vec<Relative> {
    let mut all = Vec::new();
    for inst in function.insts.values() {
        let (to, from, distance) = match (inst.opcode, inst.operands.of(&function.operands)) {
            (G_ANYEXT | G_SEXT | G_ZEXT, &[to, from]) => (to, from, Some(0)),
            (G_ADD | G_PTR_ADD, &[to, from, number]) if number.kind == OperandKind::Virt => {
                (to, from, function.constant_value(number.virt()))
            }
            _ => continue,
        };
        let (Some(to), Some(from), Some(distance)) = (to.as_virt(), from.as_virt(), distance)
        else {
            continue;
        };
        let (ty, [base, value]) = (function.type_of(from), [from, to].map(|it| root(function, it)));
        if !ty.is_vector() && base != value {
            all.push(Relative { base, value, distance, bits: ty.min_bits() });
        }
    }
    all.sort_unstable();
    all
}

impl Relatives {
    /// For a function whose instructions have just been selected. Returns the `wanted` values with
    /// their relatives.
    pub fn start(
        &mut self,
        function: &Function,
        wanted: impl Iterator<Item = VirtReg>,
    ) -> Vec<VirtReg> {
        let (direct, mut wanted) = (direct(function), Vec::from_iter(wanted));
        wanted.sort_unstable();
        wanted.dedup();
        self.all.clear();
        let is_selected = |it: &Relative| {
            let definition = function.insts.get(function.registers[it.value].def);
            definition.is_some_and(|inst| !inst.opcode.is_generic())
        };
        for &base in &wanted {
            let start = self.all.len();
            let near = with_base(&direct, base).filter(|it| is_selected(it)).take(MOST_PER_VALUE);
            self.all.extend(near);
            let far = with_base(&direct, base).flat_map(|near| {
                with_base(&direct, near.value).map(move |far| Relative {
                    base,
                    value: far.value,
                    distance: near.distance.wrapping_add(far.distance),
                    bits: near.bits.min(far.bits),
                })
            });
            self.all.extend(far.filter(is_selected).take(start + MOST_PER_VALUE - self.all.len()));
        }
        self.bases.clear();
        self.bases.extend(self.all.iter().map(|it| (it.value, it.base)));
        self.bases.sort_unstable();
        wanted.extend(self.all.iter().map(|it| it.value));
        wanted
    }

    pub fn of(&self, base: VirtReg) -> impl Iterator<Item = &Relative> {
        with_base(&self.all, base)
    }

    /// Appends those that any of `values` is a relative of.
    pub fn add_bases(&self, values: &mut Vec<VirtReg>) {
        for position in 0..values.len() {
            let value = values[position];
            let own = self.bases[self.bases.partition_point(|it| it.0 < value)..].iter();
            values.extend(own.take_while(|it| it.0 == value).map(|it| it.1));
        }
    }
}
