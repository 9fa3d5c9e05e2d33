//! Products that are added, with the negations that the instruction does itself.

use lanewright_arm_family::sized;
use lanewright_isel::select::Selector;
use lanewright_mir::InstId;
use lanewright_mir::opcode::{G_FMA, G_FNEG};

use crate::inst::*;

pub(super) fn multiply_add(s: &mut Selector, root: InstId) -> bool {
    let [(x, minus_x), (y, minus_y), (sum, minus_sum)] = [1, 2, 3].map(|at| {
        let operand = s.operand(root, at);
        s.foldable(operand.virt(), G_FNEG).map_or((operand, false), |it| (s.operand(it, 1), true))
    });
    let rows = match s.opcode(root) {
        G_FMA => [[VFMA_S, VFMS_S], [VFNMS_S, VFNMA_S]],
        _ => [[VMLA_S, VMLS_S], [VNMLS_S, VNMLA_S]],
    };
    let (row, result) =
        (rows[usize::from(minus_sum)][usize::from(minus_x != minus_y)], s.operand(root, 0));
    s.emit(sized(row, s.type_of(result)), &[result, sum, x, y]);
    true
}
