//! The chart of an allocation: bars on register units, what was done to them, and the pressure.

mod axis;
mod history;
mod lanes;
mod pressure;
mod tenancy;

use lanewright_mir::{InstId, PhysReg, RegisterFile, UnitSet, VirtReg};
use lanewright_regalloc::Trace;
use lanewright_support::IdVec;
use serde_json::{Value, json};

use self::axis::{Axis, TICKS, Tick};
use self::history::History;
use self::lanes::Lanes;
pub(crate) use self::pressure::Curve;
use self::tenancy::Tenancy;
use crate::column::RowKind;
use crate::grouping::grouped;
use crate::lineage::{Change, Parents};

/// What the allocator knew and did.
pub struct Allocation {
    /// `None` if the fast allocator did the work.
    pub trace: Option<Trace>,
    pub reserved: UnitSet,
}

#[derive(Clone, Copy)]
struct Stretch {
    start: Tick,
    end: Tick,
    value: VirtReg,
}

struct Bar {
    /// The bars that were one live range before any split have the same number.
    family: usize,
    /// `NONE` if the value is on the stack or `is_recomputed`.
    register: PhysReg,
    stretches: Vec<Stretch>,
    is_piece: bool,
    is_recomputed: bool,
}

/// One of the allocator's decisions.
struct Episode {
    kind: &'static str,
    text: String,
    family: usize,
    value: VirtReg,
    tick: Tick,
    /// The one that was lost, if any.
    register: PhysReg,
}

pub(crate) struct Chart {
    pub curves: Vec<Curve>,
    pub json: Value,
}

/// Draws the allocation that `change` shows, whose old rows are in `column`. Links each move that
/// was added to the definition of the value that it carries.
pub(crate) fn chart(
    change: &mut Change,
    parents: &Parents,
    Allocation { trace, reserved }: &Allocation,
    file: &RegisterFile,
    column: usize,
) -> Chart {
    let axis = Axis::new(change.before, trace.as_ref().map(|it| &it.order[..]));
    let stays = tenancy::find(&change.after.function, file, *reserved);
    let ticks = ticks(change, parents, &axis);
    let history = trace.as_ref().map(|trace| History::new(trace, &axis));
    let bars = history.as_ref().map_or_else(|| bars_of(&stays, &axis, &ticks), History::bars);
    let episodes = history.map(|it| it.episodes(file)).unwrap_or_default();
    let used = bars.iter().map(|bar| bar.register).chain(episodes.iter().map(|it| it.register));
    let lanes = Lanes::new(file, used.filter(|&register| register != PhysReg::NONE));
    let curves = pressure::curves(&change.before.function, file, *reserved, &axis);
    name_moves(change, &stays);

    let bar = |bar: &Bar| {
        let stretches = bar.stretches.iter().map(|it| json!([it.start, it.end, number(it.value)]));
        json!({
            "family": bar.family,
            "register": (bar.register != PhysReg::NONE).then(|| file.name_of(bar.register)),
            "lanes": lanes.of(bar.register),
            "stretches": stretches.collect::<Value>(),
            "piece": bar.is_piece,
            "recomputed": bar.is_recomputed,
        })
    };
    let episode = |it: &Episode| {
        json!({
            "kind": it.kind,
            "text": it.text,
            "family": it.family,
            "value": it.value.0,
            "tick": it.tick,
            "lanes": lanes.of(it.register),
        })
    };
    let access = |&inst: &InstId| {
        let row = change.after.row_of(inst)?;
        let kind = match change.new_rows[row as usize].kind {
            RowKind::Spill => "spill",
            RowKind::Reload => "reload",
            _ => return None,
        };
        let registers =
            change.after.function.operands_of(inst).iter().filter_map(|it| it.as_phys());
        let lane = registers.flat_map(|register| lanes.of(register)).next();
        Some(json!({ "kind": kind, "row": row, "tick": ticks[inst], "lane": lane }))
    };
    let json = json!({
        "column": column,
        "ticks": TICKS,
        "traced": trace.is_some(),
        "rows": axis.rows(),
        "blocks": axis.blocks(),
        "lanes": lanes.all.iter().map(|lane| lane.1).collect::<Value>(),
        "bars": bars.iter().map(bar).collect::<Value>(),
        "episodes": episodes.iter().map(episode).collect::<Value>(),
        "accesses": change.after.insts.iter().filter_map(access).collect::<Value>(),
        "pressure": curves.iter().map(Curve::json).collect::<Value>(),
    });
    Chart { curves, json }
}

fn number(value: VirtReg) -> Option<u32> {
    value.some().map(|value| value.0)
}

/// An instruction that allocation added stands with the next old one, or on an edge with its branch.
fn ticks(change: &Change, parents: &Parents, axis: &Axis) -> IdVec<InstId, Tick> {
    let function = &change.after.function;
    let mut ticks: IdVec<InstId, Tick> = function.insts.ids().map(|_| 0).collect();
    for &block in &function.layout {
        let mut next = None;
        for &inst in function.block(block).insts.iter().rev() {
            next = axis.of_inst(inst).or(next);
            ticks[inst] = next.or_else(|| axis.of_inst(parents[inst]?)).unwrap_or_default();
        }
    }
    ticks
}

fn bars_of(stays: &[Tenancy], axis: &Axis, ticks: &IdVec<InstId, Tick>) -> Vec<Bar> {
    let stretches = stays.iter().filter_map(|stay| {
        let [first, last] = axis.of_block(stay.block)?;
        let at = |inst, tick| ticks[inst] + if axis.of_inst(inst).is_some() { tick } else { 0 };
        let start = stay.first.map_or(first, |inst| at(inst, TICKS - 1));
        let end = stay.last.map_or(last, |inst| at(inst, TICKS / 2)).max(start + 1);
        Some(((stay.value, stay.register), Stretch { start, end, value: stay.value }))
    });
    let bar = |((value, register), mut stretches): ((VirtReg, _), Vec<Stretch>)| {
        stretches.sort_by_key(|stretch| stretch.start);
        Bar { family: value.index(), register, stretches, is_piece: false, is_recomputed: false }
    };
    grouped(stretches).into_iter().map(bar).collect()
}

fn name_moves(change: &mut Change, stays: &[Tenancy]) {
    let Change { before, after, .. } = *change;
    let named = stays.iter().filter(|stay| stay.value != VirtReg::NONE);
    let moves = named.flat_map(|stay| stay.moves.iter().map(|&inst| (inst, stay.value)));
    for (inst, values) in grouped(moves.filter(|it| before.row_of(it.0).is_none())) {
        let row = &mut change.new_rows[after.row_of(inst).expect("it is laid out") as usize];
        let value = values[0];
        row.notes.push(match row.kind {
            RowKind::Spill => format!("Spills %{} to the stack.", value.0),
            RowKind::Reload => format!("Reloads %{} from the stack.", value.0),
            RowKind::Copy => format!("Moves %{} to another register.", value.0),
            _ => format!("Computes %{} again, which is cheaper than keeping it.", value.0),
        });
        row.values.fill(value.0.into());
        row.from.extend(before.row_of(before.function.registers[value].def));
    }
}
