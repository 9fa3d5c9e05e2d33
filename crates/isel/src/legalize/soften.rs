//! Operations on a float that no register holds, where the usual lowering is not the best.

use lanewright_mir::Type;
use lanewright_mir::opcode::*;
use smallvec::smallvec;

use super::libcall;
use crate::{Builder, Op, Result, Results};

/// `None` leaves the operation to be lowered, or else to the runtime library.
pub(super) fn rewrite(b: &mut Builder, op: &Op) -> Result<Option<Results>> {
    let bits = match op.opcode {
        G_FREEZE => {
            let bits = b.as_int(op.inputs[0]);
            b.unary(G_FREEZE, bits)
        }
        G_SELECT => {
            let (x, y) = (b.as_int(op.inputs[1]), b.as_int(op.inputs[2]));
            b.select(op.inputs[0], x, y)
        }
        // The lowering of these takes several other operations, each a call too.
        G_FPTOUI | G_UITOFP if op.a != Type::HALF && op.b != Type::HALF => {
            return libcall::call(b, op);
        }
        _ => return Ok(None),
    };
    Ok(Some(smallvec![b.bitcast(op.a, bits)]))
}
