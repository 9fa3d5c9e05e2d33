//! The table that is generated from `intrinsics.def`, and the Rust that it names.

mod memory;

use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::{Operand, Type};
use smallvec::smallvec;

include!(concat!(env!("OUT_DIR"), "/intrinsics.rs"));

/// Takes a row that adds products of the first two arguments to the halves of the third.
fn accumulating_pair(b: &mut Builder, call: &Call) -> Result<Results> {
    let [low, high] = b.unmerge(call.arguments[2]);
    let uses = [low, high, call.arguments[0], call.arguments[1]].map(Operand::from);
    let sum = b.instruction(call.opcode(0), &[Type::I32; 2], None, &uses)?;
    Ok(smallvec![b.merge(sum[0], sum[1])])
}
