//! Notices when rewrites compute the same vector twice.
//!
//! Each rewrite sees one instruction, so two of them often extract the same half or convert the
//! same mask. Looking back over the last few results of the block finds nearly all of that.

use lanewright_mir::{Effects, Function, InstFlags, InstId, Machine, Operand, VirtReg};

const REMEMBERED: usize = 32;

#[derive(Default)]
pub(super) struct Repeats {
    recent: Vec<InstId>,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.recent.clear();
    }

    /// The result of `inst` and an earlier register with the same value, if there is one.
    pub fn find(
        &mut self,
        function: &Function,
        machine: &Machine,
        inst: InstId,
    ) -> Option<[VirtReg; 2]> {
        let [first, uses @ ..] = function.operands_of(inst) else { return None };
        let (result, own) = (first.as_def()?, &function.insts[inst]);
        let is_pure = (machine.effects(own.opcode) - Effects::COMMUTES - Effects::OTHER_BANK)
            .is_empty()
            && !own.flags.contains(InstFlags::STRICT)
            && uses.iter().all(|operand| !operand.is_def());
        if !is_pure || !function.type_of(result).is_vector() {
            return None;
        }
        let mut earlier = self.recent.iter().rev().take(REMEMBERED);
        let same = earlier.find(|&&other| {
            function.insts[other].flags == own.flags && computes_the_same(function, inst, other)
        });
        let same = same.map(|&other| [result, function.operands_of(other)[0].virt()]);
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
        x == y
            || floating(x)
                .zip(floating(y))
                .is_some_and(|(x, y)| computes_the_same(function, x.def, y.def))
    };
    these.len() == those.len()
        && function.type_of(these[0].virt()) == function.type_of(those[0].virt())
        && these.iter().zip(those).skip(1).all(same)
}
