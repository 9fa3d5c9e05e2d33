//! Notices when rewrites compute the same vector twice.
//!
//! Each rewrite sees one instruction, so two of them often extract the same half or convert the
//! same mask. Looking back over the last few results of the block finds nearly all of that.

use lanewright_mir::{Effects, Function, InstFlags, InstId, Machine, Operand};

const REMEMBERED: usize = 32;

#[derive(Default)]
pub(super) struct Repeats {
    recent: Vec<InstId>,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.recent.clear();
    }

    /// An earlier instruction whose results have the same values as those of `inst`.
    pub fn find(&mut self, function: &Function, machine: &Machine, inst: InstId) -> Option<InstId> {
        let (result, own) = (function.operands_of(inst).first()?.as_def()?, &function.insts[inst]);
        let is_pure = (machine.effects(own.opcode) - Effects::COMMUTES - Effects::OTHER_BANK)
            .is_empty()
            && !own.flags.contains(InstFlags::STRICT);
        if !is_pure || !function.type_of(result).is_vector() {
            return None;
        }
        let mut earlier = self.recent.iter().rev().take(REMEMBERED).copied();
        let same = earlier.find(|&other| {
            function.insts[other].flags == own.flags && computes_the_same(function, inst, other)
        });
        if same.is_none() {
            self.recent.push(inst);
        }
        same
    }
}

/// Recurses only into floating values, which are at most two deep.
fn computes_the_same(function: &Function, first: InstId, second: InstId) -> bool {
    if function.insts[first].opcode != function.insts[second].opcode {
        return false;
    }
    let (these, those) = (function.operands_of(first), function.operands_of(second));
    let floating = |operand: &Operand| {
        operand.as_virt().map(|value| function.registers[value]).filter(|info| info.floats)
    };
    let same = |(x, y): (&Operand, &Operand)| {
        if let Some((x, y)) = x.as_def().zip(y.as_def()) {
            return function.type_of(x) == function.type_of(y);
        }
        x == y
            || floating(x)
                .zip(floating(y))
                .is_some_and(|(x, y)| computes_the_same(function, x.def, y.def))
    };
    these.len() == those.len() && these.iter().zip(those).all(same)
}
