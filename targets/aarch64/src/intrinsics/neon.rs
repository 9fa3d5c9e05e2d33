//! The intrinsics of Advanced SIMD that take more than a row.

use lanewright_arm_family::neon::filling;
use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::{Operand, Type};
use smallvec::SmallVec;

use crate::neon::segments::CLASSES;

/// Takes a row that has the call's own operands. Its vectors are sequences of whole registers.
pub(super) fn structures(b: &mut Builder, call: &Call) -> Result<Results> {
    let vectors = call.arguments.iter().take_while(|&&each| b.type_of(each) == call.ty).count();
    let count = vectors.max(call.results.len());
    let (words, class) = (filling(call.ty.min_bits(), Type::I32), CLASSES[count - 2]);
    let member = Type::I32.times(4);
    let mut uses: SmallVec<[Operand; 6]> = call.arguments.iter().map(|&each| each.into()).collect();
    for operand in &mut uses[..vectors] {
        let value = b.bitcast(words, operand.virt());
        *operand = Operand::from(b.resize(member.count(), value)).member_of(class);
    }
    let loaded = b.instruction(call.opcode(0), &[member; 4][..count], Some(class), &uses)?;
    Ok(loaded.into_iter().map(|each| b.resize(words.count(), each)).collect())
}
