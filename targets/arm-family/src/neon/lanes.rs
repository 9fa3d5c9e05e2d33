//! What selecting an insertion or an extraction asks about its lane.

use lanewright_isel::select::Selector;
use lanewright_mir::InstId;

/// The lane that the last operand of an insertion or an extraction names.
pub fn lane(s: &Selector, inst: InstId) -> i32 {
    let index =
        s.b.function.operands_of(inst).last().and_then(|index| s.b.uniform_value(index.virt()));
    index.expect("the legalizer leaves only constant lanes") as i32
}
