//! The loads and stores of NEON, which work on sequences of registers.
//!
//! Their argument of alignment is only a promise, and is not used.

use lanewright_arm_family::neon::filling;
use lanewright_isel::intrinsics::Call;
use lanewright_isel::{Builder, Result, Results};
use lanewright_mir::{MemAccess, Type, VirtReg};
use lanewright_support::Align;
use smallvec::SmallVec;

use crate::neon::segments::Access;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Consecutive,
    Interleaved,
    AllLanes,
    OneLane(i32),
}

pub(super) fn consecutive(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(access(b, call, Layout::Consecutive))
}

pub(super) fn interleaved(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(access(b, call, Layout::Interleaved))
}

pub(super) fn all_lanes(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(access(b, call, Layout::AllLanes))
}

/// Takes the lane.
pub(super) fn one_lane(b: &mut Builder, call: &Call) -> Result<Results> {
    Ok(access(b, call, Layout::OneLane(call.number(b, 0) as i32)))
}

fn access(b: &mut Builder, call: &Call, layout: Layout) -> Results {
    let ty = call.results.first().copied().unwrap_or_else(|| b.type_of(call.arguments[1]));
    let layout = if ty.count().min == 1 { Layout::Consecutive } else { layout };
    // Registers do not hold every such type, but they hold these integers.
    let held = filling(ty.min_bits(), Type::int(ty.lane_bits().min(32)));
    let mut vectors = Results::from_slice(call.arguments);
    vectors.retain(|each| b.type_of(*each) == ty);
    vectors.iter_mut().for_each(|each| *each = b.bitcast(held, *each));
    let (stores, address) = (call.results.is_empty(), call.arguments[0]);
    let access =
        Access { registers: &vectors, stores, address, memory: MemAccess::new(held, Align::ONE) };
    let loaded = emit(b, access, layout, held, call.results.len());
    loaded.into_iter().map(|each| b.bitcast(ty, each)).collect()
}

/// Gives the `count` vectors of `ty` that are loaded. The registers of `given` are the arguments.
fn emit(b: &mut Builder, given: Access, layout: Layout, ty: Type, count: usize) -> Results {
    match layout {
        Layout::AllLanes if ty.min_bits() > 64 => {
            let halves = emit(b, given, layout, ty.halved(), count);
            return halves.into_iter().map(|half| b.merge(half, half)).collect();
        }
        Layout::OneLane(lane) if ty.min_bits() > 64 => {
            let per_half = ty.count().min as i32 / 2;
            let which = (lane / per_half) as usize;
            let pairs: SmallVec<[[VirtReg; 2]; 4]> =
                given.registers.iter().map(|&each| b.unmerge(each)).collect();
            let halves: Results = pairs.iter().map(|pair| pair[which]).collect();
            let given = Access { registers: &halves, ..given };
            let loaded = emit(b, given, Layout::OneLane(lane % per_half), ty.halved(), count);
            let replace = |(half, mut pair): (VirtReg, [VirtReg; 2])| {
                pair[which] = half;
                b.merge(pair[0], pair[1])
            };
            return loaded.into_iter().zip(pairs).map(replace).collect();
        }
        _ => {}
    }
    let loaded: Results = (0..count).map(|_| b.register(ty)).collect();
    let (access, kept) = match given.stores {
        true => (given, &[][..]),
        false => (Access { registers: &loaded, ..given }, given.registers),
    };
    match layout {
        Layout::Consecutive => access.consecutive(b),
        Layout::Interleaved => access.interleaved(b),
        Layout::AllLanes => access.to_all_lanes(b),
        Layout::OneLane(lane) => access.one_lane(b, lane, kept),
    }
    loaded
}
