//! Finds the stack objects that can share memory, from `llvm.lifetime.start` and `.end`.
//!
//! An object is live from a start along every path up to its next marker. Objects get *colours*,
//! the largest first, and those of one colour get one slot. A small object that no call sees is
//! left alone, since `promote-slots` may keep it in registers.

use std::collections::BTreeMap;
use std::ops::Range;

use lanewright_ir::{BlockId, FunctionFlags, InstKind, Intrinsic, LocalId, View};
use rustc_hash::FxHashMap;

/// The largest object that promotion is likely to take.
const SMALL: i64 = 128;
/// The steps of the whole search. Once they are spent, each object keeps a slot of its own.
const STEPS_PER_INSTRUCTION: usize = 32;
const FREE_STEPS: usize = 1 << 16;

/// The colour of each `alloca` that has one.
pub(super) type Colours = FxHashMap<LocalId, usize>;

#[derive(Default)]
struct Object {
    /// Negative if it is not fixed, which keeps the object out.
    size: i64,
    is_passed: bool,
    /// Each with the number of its instruction, its block, and whether it is a start.
    markers: Vec<(u32, BlockId, bool)>,
}

pub(super) fn colours(ir: View) -> Colours {
    let mut objects: Vec<_> = find_objects(ir).into_iter().flatten().collect();
    objects.retain(|(_, it)| (it.is_passed || it.size > SMALL) && it.markers.iter().any(|it| it.2));
    objects.sort_unstable_by_key(|(local, object)| (-object.size, *local));
    let mut colours = Colours::default();
    if objects.len() < 2 {
        return colours;
    }
    let mut budget = FREE_STEPS + STEPS_PER_INSTRUCTION * ir.body.insts.len();
    let (mut lives, mut visits) = (Vec::new(), vec![LocalId::NONE; ir.body.blocks.len()]);
    for (local, mut object) in objects {
        object.markers.sort_unstable_by_key(|marker| marker.0);
        let ranges = live_ranges(ir, &object, |block| {
            std::mem::replace(&mut visits[block.index()], local) != local
        });
        let mut steps = ranges.len();
        let free = lives.iter().position(|life: &BTreeMap<u32, u32>| {
            ranges.iter().all(|range| {
                steps += 1;
                life.range(..range.end).next_back().is_none_or(|(_, &end)| end <= range.start)
            })
        });
        let colour = free.unwrap_or_else(|| {
            lives.push(BTreeMap::new());
            lives.len() - 1
        });
        lives[colour].extend(ranges.iter().map(|range| (range.start, range.end)));
        colours.insert(local, colour);
        let Some(left) = budget.checked_sub(steps) else { break };
        budget = left;
    }
    colours
}

/// `None` if no two objects may share: a marker that names its object indirectly could be for any,
/// and a call that returns twice comes back to lives that have ended.
fn find_objects(ir: View) -> Option<FxHashMap<LocalId, Object>> {
    let (body, mut objects) = (ir.body, FxHashMap::default());
    for inst in body.block_insts(BlockId::ENTRY) {
        if let InstKind::Alloca { ty, count, .. } = inst.kind {
            let size = ir.types().alloc_size(ty).fixed().filter(|_| ir.int(count) == Some(1));
            objects.insert(inst.result, Object { size: size.unwrap_or(-1), ..Object::default() });
        }
    }
    if objects.len() < 2 {
        return None;
    }
    for &block in body.order() {
        for (number, inst) in (body.blocks[block].insts.start..).zip(body.block_insts(block)) {
            let Some(call) = inst.kind.call().map(|call| &body.calls[call]) else { continue };
            let arguments = ir.operands(call.args);
            match ir.intrinsic(call.callee) {
                Some(marker @ (Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                    let Some(local) = arguments.last()?.as_local() else { continue };
                    let is_start = marker == Intrinsic::LifetimeStart;
                    objects.get_mut(&local)?.markers.push((number, block, is_start));
                }
                Some(Intrinsic::EhSjLjSetJmp) => return None,
                _ if ir.call_flags(call).contains(FunctionFlags::RETURNS_TWICE) => return None,
                _ => {
                    for local in arguments.iter().filter_map(|it| it.as_local()) {
                        objects
                            .get_mut(&local)
                            .into_iter()
                            .for_each(|it| it.is_passed = it.size >= 0);
                    }
                }
            }
        }
    }
    Some(objects)
}

/// The disjoint runs of instructions in which `object` is live. `is_new` says whether a block is
/// entered for the first time.
fn live_ranges(
    ir: View,
    object: &Object,
    mut is_new: impl FnMut(BlockId) -> bool,
) -> Vec<Range<u32>> {
    let (body, markers, mut ranges) = (ir.body, &object.markers, Vec::new());
    let mut pending: Vec<_> = markers.iter().filter(|it| it.2).map(|it| (it.1, it.0 + 1)).collect();
    while let Some((block, start)) = pending.pop() {
        let end = body.blocks[block].insts.range().end as u32;
        match markers.get(markers.partition_point(|it| it.0 < start)).filter(|it| it.0 < end) {
            Some(next) => ranges.push(start..next.0 + 1),
            None => {
                ranges.push(start..end);
                let successors =
                    body.control_flow.successors(block).iter().filter(|&&to| is_new(to));
                pending.extend(successors.map(|&to| (to, body.blocks[to].insts.start)));
            }
        }
    }
    ranges
}
