//! What the bits of a register above a narrow value hold, so that it need not be extended again.
//!
//! A target says what each instruction leaves there, given its operands. Above `-O0` that is solved
//! for the whole function before selection, which sees through loops; otherwise, and for values
//! made during selection, a short search answers.

use lanewright_mir::opcode::G_PHI;
use lanewright_mir::{Function, Operand, VirtReg};
use lanewright_support::IdVec;

use super::Selector;

/// A set of facts in the target's own terms, from those of the operands. More of those never give fewer.
pub type UpperBits = fn(&Function, VirtReg, &dyn Fn(&Operand) -> u8) -> u8;

/// How many definitions deep the search goes, and through phis of how many values.
const DEPTH: u8 = 3;
const PHI_VALUES: usize = 4;
/// After this many sweeps, nothing is believed of a phi.
const MOST_SWEEPS: usize = 6;

fn inputs(function: &Function, phi: VirtReg) -> impl ExactSizeIterator<Item = &Operand> {
    function.definition(phi).1[1..].iter().step_by(2)
}

pub(super) fn solve(function: &Function, rule: UpperBits, facts: &mut IdVec<VirtReg, u8>) {
    facts.reset(function.registers.len(), u8::MAX);
    let narrow = function
        .registers
        .iter()
        .filter(|(_, info)| info.ty.is_int() && !info.ty.is_vector() && info.ty.lane_bits() <= 32);
    narrow
        .filter(|it| it.1.floats)
        .for_each(|(value, _)| facts[value] = rule(function, value, &|_| 0));
    let insts = function.layout.iter().flat_map(|&block| &function.block(block).insts);
    let results = insts.flat_map(|&inst| function.operands_of(inst)).filter_map(|it| it.as_def());
    let values: Vec<VirtReg> =
        results.filter(|&it| function.type_of(it).min_bits() <= 32).collect();
    for sweep in 1.. {
        let mut is_settled = true;
        for &value in &values {
            let of = |operand: &Operand| facts[operand.virt()];
            let is_phi = function.definition(value).0 == G_PHI;
            let found = match is_phi {
                true if sweep >= MOST_SWEEPS => 0,
                true => inputs(function, value).map(of).fold(u8::MAX, |all, each| all & each),
                false => rule(function, value, &of),
            };
            let is_same = std::mem::replace(&mut facts[value], found) == found;
            is_settled &= is_same || !is_phi;
        }
        // In the first sweep, a phi has not seen what comes round a loop.
        if is_settled && sweep > 1 {
            break;
        }
    }
}

impl Selector<'_> {
    /// For a value of at most 32 bits.
    pub fn upper_bits(&self, rule: UpperBits, value: VirtReg) -> u8 {
        self.search(rule, value, DEPTH)
    }

    fn search(&self, rule: UpperBits, value: VirtReg, depth: u8) -> u8 {
        let function = &*self.b.function;
        let of = |operand: &Operand| {
            if depth == 0 { 0 } else { self.search(rule, operand.virt(), depth - 1) }
        };
        match self.upper_bits.get(value) {
            Some(&known) => known,
            None if function.definition(value).0 != G_PHI => rule(function, value, &of),
            None if inputs(function, value).len() > PHI_VALUES => 0,
            None => inputs(function, value)
                .fold(u8::MAX, |all, each| if all == 0 { 0 } else { all & of(each) }),
        }
    }
}
