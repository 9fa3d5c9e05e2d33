//! The passes that reshape generic machine IR above `-O0`, between the combiner and the legalizer.
//!
//! The selector sees one block at a time, so most of what they do is to put each computation
//! where it is cheapest: out of loops, or beside the instruction that can take it in.

mod census;
mod conditions;
mod induction;
mod promote;
mod redundancy;
mod sink;
mod sum;

pub use conditions::shape_branches;
pub use induction::reduce_strength;
pub use promote::promote_slots;
pub use redundancy::remove_redundancy;
pub use sink::sink;

use std::ops::RangeInclusive;

use lanewright_mir::opcode::*;
use lanewright_mir::{Function, Inst, InstFlags, InstId, Type};

use crate::Context;

/// What these passes need to know of a target.
#[derive(Clone)]
pub struct Costs {
    /// The constants that an access can add to its base.
    pub offsets: RangeInclusive<i64>,
    /// Whether an access to a type can add an index that is multiplied by a number of bytes.
    pub scales: fn(Type, i64) -> bool,
    /// Whether it can add both.
    pub index_and_offset: bool,
    /// Whether a scalar access can step its base.
    pub steps_base: bool,
    /// Whether a shift and a sum of vectors beat a product of wide lanes.
    pub has_slow_products: bool,
    /// Whether two comparisons and one branch beat two of each.
    pub joins_comparisons: bool,
}

/// Whether `inst` only computes one result from its operands. It may still trap.
#[inline]
fn is_pure(inst: &Inst) -> bool {
    (inst.opcode.is_lanewise() || inst.opcode.rearranges())
        && !inst.opcode.is_within(G_SADDO, G_UMULO)
        && inst.opcode != G_UNMERGE_VALUES
        && !inst.flags.contains(InstFlags::STRICT)
}

/// What may become a library call must not come between the stores of another call's arguments
/// and that call.
fn may_move(function: &Function, context: Context, inst: InstId) -> bool {
    let mut types = function
        .operands_of(inst)
        .iter()
        .filter_map(|it| it.as_virt())
        .map(|it| function.type_of(it));
    context.legality.accepts(function, inst)
        || !matches!(function.insts[inst].opcode, G_SDIV | G_UDIV | G_SREM | G_UREM)
            && !types.any(Type::is_float)
}
