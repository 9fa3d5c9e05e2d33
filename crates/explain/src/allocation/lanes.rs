//! The vertical axis of the chart: the register units that the function uses.
//!
//! Units that it only ever uses together, such as the two bytes of `ax`, share a lane. The members
//! of a sequence never do.

use lanewright_mir::{PhysReg, RegisterFile, UnitSet};

pub(super) struct Lanes<'a> {
    file: &'a RegisterFile,
    pub all: Vec<(UnitSet, &'static str)>,
}

impl<'a> Lanes<'a> {
    pub fn new(file: &'a RegisterFile, used: impl Iterator<Item = PhysReg>) -> Self {
        let (mut pending, mut plain) = (used.collect::<Vec<_>>(), Vec::new());
        while let Some(register) = pending.pop() {
            pending.extend(file.members_of(register));
            if file.members_of(register).is_empty() && !plain.contains(&register) {
                plain.push(register);
            }
        }
        let mut parts = vec![plain.iter().fold(UnitSet::EMPTY, |all, &it| all | file.units(it))];
        for units in plain.iter().map(|&register| file.units(register)) {
            let halves = parts.iter().flat_map(|&part| [part & units, part & !units]);
            parts = halves.filter(|part| !part.is_empty()).collect();
        }
        parts.retain(|part| !part.is_empty());
        parts.sort_by_key(|part| part.0.trailing_zeros());
        let width = |register| {
            let classes =
                file.classes.iter().filter(|it| it.registers.of(file.lists).contains(&register));
            classes.map(|class| class.spill_size.fixed).max()
        };
        let name = |part: UnitSet| {
            let around = plain.iter().copied().filter(|&it| file.units(it).covers(part));
            let tightest =
                |&it: &PhysReg| (file.units(it).0.count_ones(), std::cmp::Reverse(width(it)));
            file.name_of(around.min_by_key(tightest).expect("a register has the part"))
        };
        Self { file, all: parts.into_iter().map(|part| (part, name(part))).collect() }
    }

    pub fn of(&self, register: PhysReg) -> Vec<usize> {
        let units = self.file.units(register);
        (0..self.all.len()).filter(|&lane| self.all[lane].0.meets(units)).collect()
    }
}
