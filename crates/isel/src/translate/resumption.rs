//! Values that must outlast the second return of a call such as `setjmp`.
//!
//! That return is an edge which the graph lacks. If the call is in a loop, a later round can change
//! the operands of a value without computing the value again, so no pass may put the operands in
//! its place. A `G_FREEZE` hides them.

use lanewright_ir::{self as ir, BlockId, Inst, InstKind, LocalId, Value, View};
use lanewright_mir::opcode::G_FREEZE;
use rustc_hash::FxHashSet;

use super::Translation;
use super::aggregates::Leaves;
use crate::Result;

pub(super) fn returns_twice(ir: View, call: &ir::Call) -> bool {
    ir.call_flags(call).contains(ir::FunctionFlags::RETURNS_TWICE)
        || ir.intrinsic(call.callee) == Some(ir::Intrinsic::EhSjLjSetJmp)
}

/// The values that may be live across such a call and whose operands may change after it.
#[cold]
pub(super) fn endangered_values(ir: View) -> FxHashSet<LocalId> {
    let (body, flow) = (ir.body, &ir.body.control_flow);
    let resumes =
        |inst: &Inst| inst.kind.call().is_some_and(|it| returns_twice(ir, &body.calls[it]));
    let mut callers = body.order().to_vec();
    callers.retain(|&block| body.block_insts(block).iter().any(resumes));

    let (mut later, mut pending) = (FxHashSet::<BlockId>::default(), callers.clone());
    while let Some(block) = pending.pop() {
        pending.extend(flow.successors(block).iter().filter(|&&next| later.insert(next)));
    }
    let mut earlier = FxHashSet::default();
    for caller in callers {
        let mut next = Some(caller);
        while let Some(block) = next.filter(|&block| earlier.insert(block)) {
            next = flow.immediate_dominator(block);
        }
    }

    // A value that is read only in its own stretch of code between such calls crosses none.
    let (mut endangered, mut ended, mut stretch) =
        (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for &block in body.order() {
        let is_repeated = earlier.contains(&block) && later.contains(&block);
        for inst in body.block_insts(block) {
            let is_phi = matches!(inst.kind, InstKind::Phi { .. });
            body.for_each_operand(&inst.kind, |operand| {
                endangered.extend(operand.as_local().filter(|local| ended.contains(local)));
            });
            if resumes(inst) || inst.kind.is_terminator() {
                ended.extend(stretch.drain(..));
            } else if is_repeated && !is_phi {
                stretch.extend(inst.result.some());
            }
        }
    }
    // A phi may come before the value that it reads.
    for inst in body.order().iter().flat_map(|&block| body.block_insts(block)) {
        if let InstKind::Phi { incoming } = inst.kind {
            let inputs = ir.edges(incoming).iter().filter_map(|edge| edge.value.as_local());
            endangered.extend(inputs.filter(|local| ended.contains(local)));
        }
    }
    endangered
}

impl Translation<'_, '_> {
    #[cold]
    pub(super) fn hide_operands(&mut self, local: LocalId) -> Result<()> {
        if self.tables.endangered.contains(&local) && self.tables.locals[local].some().is_some() {
            let leaves = self.leaves(Value::local(local))?.into_iter();
            let leaves: Leaves = leaves.map(|leaf| self.b.unary(G_FREEZE, leaf)).collect();
            self.define(local, &leaves);
        }
        Ok(())
    }
}
