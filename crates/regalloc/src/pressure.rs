//! Register pressure: how much of each part of the register file the live values want.
//!
//! A *pressure set* is the units of a class. A value weighs on every set that its class lies
//! within, by the units of one of its registers, so a group of four weighs four and aliases weigh
//! alike. Units at which no register starts, such as the upper half of a wide vector, never run
//! out before the others and are not counted.

use std::fmt;

use lanewright_mir::opcode::PHI;
use lanewright_mir::{BlockId, Function, InstId, RegClass, RegisterFile, Role, UnitSet, VirtReg};
use lanewright_support::{IdVec, Lists};
use smallvec::{SmallVec, smallvec};

use crate::live_sets::LiveSets;

/// A number of units for each set.
pub type Pressure = SmallVec<[u32; 16]>;

#[derive(Clone, Debug)]
pub struct PressureSet {
    /// That of the first class with these units.
    pub name: &'static str,
    pub units: UnitSet,
    /// The weight of as many values as fit.
    pub limit: u32,
}

pub struct PressureSets {
    pub sets: Vec<PressureSet>,
    /// For each class, its weight and the sets that it lies within.
    classes: Vec<(u32, SmallVec<[usize; 4]>)>,
}

impl PressureSets {
    /// The sets that are left of `file` without its own reserved units and without `reserved`.
    pub fn new(file: &RegisterFile, reserved: UnitSet) -> Self {
        let open = |class: usize| {
            let all = file.registers_of(RegClass(class as u8)).iter().map(|&each| file.units(each));
            all.filter(move |units| !units.meets(reserved | file.reserved))
        };
        let starts = (0..file.classes.len()).flat_map(open);
        let counted = UnitSet(starts.fold(0, |all, units| all | 1 << units.0.trailing_zeros()));
        let size = |units: UnitSet| (units & counted).0.count_ones();
        let (mut sets, mut shapes) = (Vec::<PressureSet>::new(), Vec::new());
        for (class, info) in file.classes.iter().enumerate() {
            let units = open(class).fold(UnitSet::EMPTY, |all, units| all | units) & counted;
            let weight = open(class).map(size).max().unwrap_or(0);
            shapes.push((weight, units));
            // Sequences that overlap each other say nothing of how many values fit.
            if units.is_empty() || open(class).map(size).sum::<u32>() != size(units) {
                continue;
            }
            let limit = weight * open(class).count() as u32;
            match sets.iter_mut().find(|set| set.units == units) {
                Some(set) => set.limit = set.limit.max(limit),
                None => sets.push(PressureSet { name: file.text(info.name), units, limit }),
            }
        }
        let within = |units| (0..sets.len()).filter(|&at| sets[at].units.covers(units)).collect();
        let classes = shapes.into_iter().map(|(weight, units)| (weight, within(units))).collect();
        Self { sets, classes }
    }

    pub fn weight(&self, class: RegClass) -> u32 {
        self.classes[usize::from(class.0)].0
    }

    /// The positions in `sets` of those that a value of `class` weighs on.
    pub fn sets_of(&self, class: RegClass) -> &[usize] {
        &self.classes[usize::from(class.0)].1
    }

    /// Shows the sets that have any pressure, each against its limit.
    pub fn display(&self, pressure: &Pressure) -> impl fmt::Display {
        let used = self.sets.iter().zip(pressure).filter(|(_, units)| **units > 0);
        let words = used.map(|(set, units)| format!("{} {units}/{}", set.name, set.limit));
        words.collect::<Vec<_>>().join(", ")
    }
}

/// Follows the pressure up through a block of a selected function, an instruction at a time.
pub struct Tracker<'a> {
    sets: &'a PressureSets,
    function: &'a Function,
    live_out: Lists<BlockId, VirtReg>,
    /// For each value, the visit of a block in which it is live, or zero.
    live: IdVec<VirtReg, u32>,
    visit: u32,
    current: Pressure,
    peak: Pressure,
}

impl<'a> Tracker<'a> {
    pub fn new(sets: &'a PressureSets, function: &'a Function) -> Self {
        let mut births: IdVec<VirtReg, BlockId> = IdVec::default();
        births.reset(function.registers.len(), BlockId::NONE);
        let mut uses = Vec::new();
        for &block in &function.layout {
            for &inst in &function.block(block).insts {
                let (operands, is_phi) =
                    (function.operands_of(inst), function.insts[inst].opcode == PHI);
                for (at, operand) in operands.iter().enumerate() {
                    operand.as_def().into_iter().for_each(|value| births[value] = block);
                    let place =
                        || if is_phi { (operands[at + 1].block(), true) } else { (block, false) };
                    uses.extend(operand.as_use().map(|value| (value, place())));
                }
            }
        }
        uses.sort_unstable();
        let mut found = LiveSets::new(function);
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let (value, places) = (uses[0].0, uses.iter().map(|each| each.1));
            let predecessors = |block| &function.block(block).predecessors[..];
            found.add(predecessors, value, births[value], places, usize::MAX);
        }
        let live = function.registers.ids().map(|_| 0).collect();
        let none: Pressure = smallvec![0; sets.sets.len()];
        Self {
            sets,
            function,
            live_out: found.live_out(),
            live,
            visit: 0,
            current: none.clone(),
            peak: none,
        }
    }

    /// Goes to the end of `block`.
    pub fn enter(&mut self, block: BlockId) {
        self.visit += 1;
        self.current.fill(0);
        (0..self.live_out[block].len()).for_each(|at| self.mark(self.live_out[block][at], true));
        self.peak.clone_from(&self.current);
    }

    /// Steps up over `inst`. A pass that reorders a block may give its instructions in any order
    /// that keeps uses after definitions.
    pub fn recede(&mut self, inst: InstId) {
        let operands = self.function.operands_of(inst);
        let defs = operands.iter().filter(|operand| operand.as_def().is_some());
        defs.clone().for_each(|def| self.mark(def.virt(), true));
        self.note_peak();
        if self.function.insts[inst].opcode == PHI {
            return;
        }
        let is_early =
            |role: Role| role.contains(Role::EARLY_CLOBBER) && !role.contains(Role::TIED);
        defs.clone().for_each(|def| self.mark(def.virt(), is_early(def.role)));
        operands.iter().filter_map(|each| each.as_use()).for_each(|value| self.mark(value, true));
        self.note_peak();
        defs.for_each(|def| self.mark(def.virt(), false));
    }

    /// What [`current`](Self::current) would be after stepping up over `inst`.
    pub fn above(&self, inst: InstId) -> Pressure {
        let (mut pressure, operands) = (self.current.clone(), self.function.operands_of(inst));
        for (at, operand) in operands.iter().enumerate() {
            let Some(value) = operand.as_virt() else { continue };
            let is_first = !operands[..at].iter().any(|other| other.as_virt() == Some(value));
            if is_first
                && self.is_live(value) == operand.is_def()
                && self.function.insts[inst].opcode != PHI
            {
                self.weigh(&mut pressure, value, !operand.is_def());
            }
        }
        pressure
    }

    pub fn current(&self) -> &Pressure {
        &self.current
    }

    /// The most of each set since the block was entered.
    pub fn peak(&self) -> &Pressure {
        &self.peak
    }

    /// Forgets the peak so far, so that the next one is that of the instructions from here up.
    pub fn reset_peak(&mut self) {
        self.peak.clone_from(&self.current);
    }

    /// Goes through all of `block`, and gives the most of each set.
    pub fn peak_in(&mut self, block: BlockId) -> &Pressure {
        self.enter(block);
        self.function.block(block).insts.iter().rev().for_each(|&inst| self.recede(inst));
        &self.peak
    }

    fn is_live(&self, value: VirtReg) -> bool {
        self.live[value] == self.visit
    }

    fn mark(&mut self, value: VirtReg, is_live: bool) {
        if self.is_live(value) != is_live {
            self.live[value] = if is_live { self.visit } else { 0 };
            let mut current = std::mem::take(&mut self.current);
            self.weigh(&mut current, value, is_live);
            self.current = current;
        }
    }

    fn weigh(&self, pressure: &mut Pressure, value: VirtReg, adds: bool) {
        let class = self.function.registers[value].class;
        let weight = self.sets.weight(class);
        for &set in self.sets.sets_of(class) {
            pressure[set] = if adds { pressure[set] + weight } else { pressure[set] - weight };
        }
    }

    fn note_peak(&mut self) {
        self.peak.iter_mut().zip(&self.current).for_each(|(peak, &now)| *peak = now.max(*peak));
    }
}
