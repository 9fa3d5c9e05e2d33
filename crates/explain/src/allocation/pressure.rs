//! The pressure on each set at each instruction of the axis.

use lanewright_mir::{BlockId, Function, RegisterFile, UnitSet};
use lanewright_regalloc::{PressureSet, PressureSets, Tracker};
use serde_json::{Value, json};

use super::axis::Axis;

pub(crate) struct Curve {
    pub name: &'static str,
    /// The first and the last of its registers, if they are named alike.
    pub registers: Option<String>,
    pub limit: u32,
    pub peak: u32,
    /// Where the peak first is.
    pub peak_block: BlockId,
    levels: Vec<u32>,
}

impl Curve {
    pub(super) fn json(&self) -> Value {
        json!({ "name": self.name, "registers": self.registers, "limit": self.limit, "peak": self.peak, "levels": self.levels })
    }
}

fn span(file: &RegisterFile, set: &PressureSet) -> Option<String> {
    let class = file.classes.iter().find(|class| file.text(class.name) == set.name);
    let all = class.map_or(&[][..], |class| class.registers.of(file.lists)).iter().copied();
    let open = all.filter(|&register| file.units(register).meets(set.units));
    let position = |&register: &_| file.units(register).0.trailing_zeros();
    let ends = [open.clone().min_by_key(position)?, open.max_by_key(position)?];
    let [first, last] = ends.map(|register| file.name_of(register));
    let stem = |name: &'static str| name.split(|letter: char| letter.is_ascii_digit()).next();
    (first != last && stem(first) == stem(last)).then(|| format!("{first}–{last}"))
}

/// Leaves out a set that nothing weighs on, or that only repeats a tighter one.
pub(super) fn curves(
    selected: &Function,
    file: &RegisterFile,
    reserved: UnitSet,
    axis: &Axis,
) -> Vec<Curve> {
    let sets = PressureSets::new(file, reserved);
    let mut tracker = Tracker::new(&sets, selected);
    let mut curves: Vec<_> = (sets.sets.iter())
        .map(|set| Curve {
            name: set.name,
            registers: span(file, set),
            limit: set.limit,
            peak: 0,
            peak_block: BlockId::NONE,
            levels: Vec::new(),
        })
        .collect();
    for &block in axis.order.iter().rev() {
        tracker.enter(block);
        for &inst in selected.block(block).insts.iter().rev() {
            tracker.reset_peak();
            tracker.recede(inst);
            for (curve, &level) in curves.iter_mut().zip(tracker.peak()) {
                curve.levels.push(level);
                if level >= curve.peak {
                    (curve.peak, curve.peak_block) = (level, block);
                }
            }
        }
    }
    curves.sort_by_key(|curve| curve.limit);
    let mut kept = Vec::<Curve>::new();
    for mut curve in curves.into_iter().filter(|curve| curve.peak > 0) {
        curve.levels.reverse();
        if kept.iter().all(|tighter| tighter.levels != curve.levels) {
            kept.push(curve);
        }
    }
    kept
}
