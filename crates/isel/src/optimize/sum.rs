//! Addresses and counters as sums of multiples, which is how strength reduction sees them.

use lanewright_mir::opcode::*;
use lanewright_mir::{Function, VirtReg};
use smallvec::{SmallVec, smallvec};

use crate::Builder;

const MOST_TERMS: usize = 4;
/// How far back the definitions of a multiple of `vscale` are followed.
const DEPTH: u8 = 3;

/// Values with their factors, in the order of the registers.
pub(super) type Terms = SmallVec<[(VirtReg, i64); MOST_TERMS]>;

/// The terms, plus a constant, plus a multiple of `vscale`.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub terms: Terms,
    pub constant: i64,
    pub scalable: i64,
}

impl Sum {
    pub fn of(value: VirtReg) -> Self {
        Self { terms: smallvec![(value, 1)], ..Self::default() }
    }

    /// Constants are taken out of a value, so that more addresses share what is left.
    pub fn of_invariant(function: &Function, value: VirtReg) -> Self {
        if let Some(constant) = function.constant_value(value) {
            return Self { constant, ..Self::default() };
        } else if let Some(scalable) = vscale_factor(function, value, DEPTH) {
            return Self { scalable, ..Self::default() };
        } else if let (G_PTR_ADD, &[_, base, offset]) = function.definition(value)
            && let Some(constant) = function.constant_value(offset.virt())
        {
            return Self { constant, ..Self::of(base.virt()) };
        }
        Self::of(value)
    }

    pub fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        self.scalable = self.scalable.checked_add(other.scalable.checked_mul(factor)?)?;
        for &(value, own) in &other.terms {
            let added = own.checked_mul(factor)?;
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.checked_add(added)?,
                Err(at) => self.terms.insert(at, (value, added)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        Some(self).filter(|sum| sum.terms.len() <= MOST_TERMS)
    }
}

fn vscale_factor(function: &Function, value: VirtReg, depth: u8) -> Option<i64> {
    let of = |value| vscale_factor(function, value, depth.checked_sub(1)?);
    match function.definition(value) {
        (G_VSCALE, _) => Some(1),
        (G_VSCALE_TIMES, &[_, factor]) => Some(factor.small_imm().into()),
        (G_MUL, &[_, x, y]) => function.constant_value(y.virt())?.checked_mul(of(x.virt())?),
        (G_SHL, &[_, x, y]) => {
            let count = function.constant_value(y.virt()).filter(|it| (0..31).contains(it))?;
            of(x.virt())?.checked_mul(1 << count)
        }
        (G_SUB, &[_, x, y]) if function.constant_value(x.virt()) == Some(0) => {
            of(y.virt())?.checked_neg()
        }
        _ => None,
    }
}

pub(super) fn multiple(b: &mut Builder, value: VirtReg, factor: i64) -> VirtReg {
    let value = b.as_int(value);
    b.times(value, factor)
}

pub(super) fn vscale_times(b: &mut Builder, factor: i64) -> VirtReg {
    let vscale = b.value(G_VSCALE, b.index_type(), []);
    multiple(b, vscale, factor)
}
