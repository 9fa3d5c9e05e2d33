//! What selecting an insertion, an extraction or a splat asks about its scalar and its lane.

use lanewright_isel::select::Selector;
use lanewright_mir::opcode::G_LOAD;
use lanewright_mir::{InstId, Operand};

/// The lane that the last operand of an insertion or an extraction names.
pub fn lane(s: &Selector, inst: InstId) -> i32 {
    let index =
        s.b.function.operands_of(inst).last().and_then(|index| s.b.uniform_value(index.virt()));
    index.expect("the legalizer leaves only constant lanes") as i32
}

/// The load that gives `scalar`, if the instruction being selected can do it.
pub fn folded_load(s: &mut Selector, scalar: Operand) -> Option<InstId> {
    let load = s.foldable(scalar.virt(), G_LOAD)?;
    let memory = Some(s.b.function.insts[load].memory).filter(|memory| memory.is_plain())?;
    s.will_access(memory);
    Some(load)
}
