//! The `llvm.arm.neon.*` intrinsics that work on sequences of registers.
//!
//! The verifier does not know their signatures, so a call that has another is declined here. Their
//! argument of alignment is only a promise, and is not used.

use lanewright_arm_family::neon::filling;
use lanewright_isel::{Builder, Results, TargetIntrinsic};
use lanewright_mir::{MemAccess, Operand, Type, VirtReg};
use lanewright_support::Align;
use smallvec::{SmallVec, smallvec};

use super::structures::{Access, emit_with_members};
use crate::feature;
use crate::inst::{VTBL1, VTBX1};
use crate::operands::sibling;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    Consecutive,
    Interleaved,
    AllLanes,
    OneLane(i32),
}

pub(crate) fn translate(b: &mut Builder, call: &TargetIntrinsic) -> Option<Results> {
    let name = call
        .name
        .strip_prefix("llvm.arm.neon.")
        .filter(|_| b.function.features.has(feature::NEON))?;
    let name = name.split('.').next()?;
    let (operation, rest) = name.split_at(name.find(|each: char| each.is_ascii_digit())?);
    let (count, form) = rest.split_at(1);
    let count = count.parse().ok().filter(|count| (1..=4).contains(count))?;
    match (operation, form) {
        ("vtbl" | "vtbx", "") => look_up(b, call, count, operation == "vtbx"),
        ("vld" | "vst", _) => access(b, call, operation == "vst", count, form),
        _ => None,
    }
}

/// With `keeps`, the first argument supplies the lanes whose index is beyond the table.
fn look_up(b: &mut Builder, call: &TargetIntrinsic, count: usize, keeps: bool) -> Option<Results> {
    let (bytes, first) = (Type::I8.times(8), 1 + usize::from(keeps));
    let is_valid = call.results == [bytes]
        && call.arguments.len() == first + count
        && call.arguments.iter().all(|&each| b.type_of(each) == bytes);
    let result = is_valid.then(|| b.register(bytes))?;
    let operands: SmallVec<[Operand; 7]> =
        [result].iter().chain(call.arguments).map(|&each| each.into()).collect();
    let row = sibling(if keeps { VTBX1 } else { VTBL1 }, count as u32 - 1);
    emit_with_members(b, row, &operands, first..first + count);
    Some(smallvec![result])
}

fn access(
    b: &mut Builder,
    call: &TargetIntrinsic,
    stores: bool,
    fields: usize,
    form: &str,
) -> Option<Results> {
    let (&address, rest) = call.arguments.split_first()?;
    let (count, layout, vectors) = match (fields, form, rest) {
        (1, "", [vectors @ .., _]) => (1, Layout::Consecutive, vectors),
        (1, "x2" | "x3" | "x4", _) => (form[1..].parse().ok()?, Layout::Consecutive, rest),
        (2.., "", [vectors @ .., _]) => (fields, Layout::Interleaved, vectors),
        (2.., "dup", [_]) if !stores => (fields, Layout::AllLanes, &[][..]),
        (2.., "lane", [vectors @ .., lane, _]) => {
            (fields, Layout::OneLane(b.function.constant_value(*lane)?.try_into().ok()?), vectors)
        }
        _ => return None,
    };
    let ty = call.results.first().copied().or(vectors.first().map(|&first| b.type_of(first)))?;
    let takes_vectors = stores || matches!(layout, Layout::OneLane(_));
    let mut types = vectors.iter().map(|&each| b.type_of(each)).chain(call.results.iter().copied());
    let is_valid = b.type_of(address) == b.pointer_type()
        && [vectors.len(), call.results.len()]
            == [takes_vectors, !stores].map(|has| count * usize::from(has))
        && types.all(|each| each == ty)
        && ty.is_vector()
        && matches!((ty.bits(), ty.lane_bits()), (Some(64 | 128), 8 | 16 | 32 | 64));
    let layout = match layout {
        _ if !is_valid => return None,
        Layout::Interleaved | Layout::AllLanes if ty.count().min == 1 => Layout::Consecutive,
        Layout::OneLane(lane) if !(0..ty.count().min as i32).contains(&lane) => return None,
        _ if layout != Layout::Consecutive && ty.lane_bits() == 64 => return None,
        _ => layout,
    };

    // Registers do not hold every such type, but they hold these integers.
    let held = filling(ty.min_bits(), Type::int(ty.lane_bits().min(32)));
    let vectors: Results = vectors.iter().map(|&each| b.bitcast(held, each)).collect();
    let access =
        Access { registers: &vectors, stores, address, memory: MemAccess::new(held, Align::ONE) };
    let loaded = emit(b, access, layout, held, call.results.len());
    Some(loaded.into_iter().map(|each| b.bitcast(ty, each)).collect())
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
