//! Conventions in which the callee takes its arguments off the stack.
//!
//! A tail call may have more of them than its caller got. The prologue therefore first takes
//! `tail_room` bytes, and the frame is then built as if the arguments had been that much longer.
//! An exit's last operand says where the stack pointer must be, counted from the true frame address.

use lanewright_mir::{BlockId, Function, InstId, OperandKind, Unsupported};

use crate::{Layout, Result, Target, Writer};

/// Removes the last operand of a call or an exit, or the one before a landing pad, if that is a
/// number of bytes to pop.
pub(crate) fn take_popped_bytes(function: &mut Function, inst: InstId) -> Option<i64> {
    let operands = function.operands_mut(inst);
    let has_pad = operands.last()?.kind == OperandKind::Block;
    let at = operands.len().checked_sub(1 + usize::from(has_pad))?;
    let bytes = (operands[at].kind == OperandKind::Imm).then(|| operands[at].small_imm())?;
    operands[at..].rotate_left(1);
    function.insts[inst].operands.len -= 1;
    Some(bytes.into())
}

/// A call after which the outgoing arguments are gone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoppingCall {
    pub block: BlockId,
    pub call: InstId,
    pub bytes: i64,
    pub pad: Option<BlockId>,
}

impl PoppingCall {
    /// Makes room for the outgoing arguments again. After an exception, the stack pointer is that
    /// of whichever tail call came last.
    pub fn repair(
        self,
        function: &mut Function,
        layout: &Layout,
        target: &dyn Target,
    ) -> Result<()> {
        let (location, pointer) =
            (function.insts[self.call].location, target.stack().stack_pointer);
        let mut code = Vec::new();
        if self.bytes > 0 {
            let w = &mut Writer::in_body(target, function, layout, location, &mut code);
            target.offset(w, pointer, pointer, -self.bytes);
            let insts = &mut function.block_mut(self.block).insts;
            let after = insts.iter().rposition(|&inst| inst == self.call).map_or(0, |at| at + 1);
            insts.splice(after..after, code.drain(..));
        }
        let Some(pad) = self.pad else { return Ok(()) };
        if layout.shape.dynamic || layout.shape.realign.is_some() {
            return Err(Unsupported::new(
                "an invoke that pops arguments in a frame of varying size",
            ));
        }
        let w = &mut Writer::in_body(target, function, layout, location, &mut code);
        w.point_at_depth(pointer, w.depth);
        function.block_mut(pad).insts.splice(..0, code);
        Ok(())
    }
}
