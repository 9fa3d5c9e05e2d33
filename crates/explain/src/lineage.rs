//! Finds what each instruction came from, with no help from the pass that made it.
//!
//! A pass gives a new instruction the location of the one that it works on, and never looks at a
//! location. So while a pass runs, each instruction's location is a *tag* that names the
//! instruction itself. Afterwards every location becomes what it would have been unobserved.

use lanewright_mir::{Function, InstId, Location, Stage, VirtReg};
use lanewright_support::IdVec;

use crate::column::Row;
use crate::snapshot::Snapshot;

/// The true locations of a tagged function.
pub(crate) struct Tags(IdVec<InstId, Location>);

/// For each instruction, the one whose tag it bore.
pub(crate) type Parents = IdVec<InstId, Option<InstId>>;

pub(crate) fn tagged(location: Location) -> Option<InstId> {
    location.0.checked_sub(1).map(InstId)
}

impl Tags {
    pub fn put_on(function: &mut Function) -> Self {
        let insts = function.insts.values_mut().iter_mut().zip(1..);
        Self(
            insts.map(|(inst, tag)| std::mem::replace(&mut inst.location, Location(tag))).collect(),
        )
    }

    /// Also restores the locations of the remarks from `first_remark` on.
    pub fn take_off(self, function: &mut Function, first_remark: usize) -> Parents {
        let restore = |location: &mut Location| {
            let parent = tagged(*location);
            *location = parent.map_or(Location::default(), |parent| self.0[parent]);
            parent
        };
        for (location, _) in &mut function.remarks[first_remark..] {
            restore(location);
        }
        function.insts.values_mut().iter_mut().map(|inst| restore(&mut inst.location)).collect()
    }
}

/// The rows of a function before and after a pass.
pub(crate) struct Change<'a> {
    pub before: &'a Snapshot,
    pub after: &'a Snapshot,
    pub old_rows: &'a mut [Row],
    pub new_rows: &'a mut [Row],
}

impl Change<'_> {
    /// Gives each new row that has no origin yet the old ones that it came from.
    pub fn link(&mut self, parents: &Parents) {
        let Self { before, after, .. } = *self;
        for &block in &after.function.layout {
            let row = after.row_of_block(block).expect("it is laid out");
            self.new_rows[row as usize].from.extend(before.row_of_block(block));
        }
        for &inst in &after.insts {
            let row = &mut self.new_rows[after.row_of(inst).expect("it is listed") as usize];
            if let Some(same) = before.row_of(inst) {
                row.comes_from(same);
            } else if row.from.is_empty() {
                let results = after.function.operands_of(inst).iter().filter_map(|it| it.as_def());
                let definitions = results.filter_map(|it| before.function.registers.get(it));
                let origins = parents[inst].into_iter().chain(definitions.map(|it| it.def));
                origins.filter_map(|it| before.row_of(it)).for_each(|it| row.comes_from(it));
            }
        }
        self.follow_vanished();
    }

    /// An instruction that nothing was made from lives on in what took over its result.
    fn follow_vanished(&mut self) {
        let Self { before, after, .. } = *self;
        let mut heirs = vec![Vec::new(); self.old_rows.len()];
        for (row, new) in (0..).zip(self.new_rows.iter()) {
            new.from.iter().for_each(|&old| heirs[old as usize].push(row));
        }
        let mut users: IdVec<VirtReg, Vec<(InstId, usize)>> =
            before.function.registers.ids().map(|_| Vec::new()).collect();
        // Allocation drops instructions, but gives their work to no other.
        for &inst in before.insts.iter().filter(|_| after.function.stage < Stage::Allocated) {
            for (position, operand) in before.function.operands_of(inst).iter().enumerate() {
                operand.as_use().into_iter().for_each(|it| users[it].push((inst, position)));
            }
        }
        let row_of = |inst| before.row_of(inst).expect("it is listed");
        for inst in before.users_first() {
            let row = row_of(inst);
            if !heirs[row as usize].is_empty() {
                continue;
            }
            let (mut found, mut is_folded) = (Vec::new(), false);
            let results = before.function.operands_of(inst).iter().filter_map(|it| it.as_def());
            for &(user, position) in results.flat_map(|result| &users[result]) {
                if let Some(substitute) = self.substitute(user, position) {
                    found.push(substitute);
                } else {
                    is_folded |= !heirs[row_of(user) as usize].is_empty();
                    found.extend(self.readers(inst, &heirs[row_of(user) as usize]));
                }
            }
            found.sort_unstable();
            found.dedup();
            found.iter().for_each(|&heir| self.new_rows[heir as usize].comes_from(row));
            self.old_rows[row as usize].fate.push(String::from(match &found[..] {
                [] => "Needs no instruction.",
                _ if is_folded => "Folded into what uses it.",
                _ => "Replaced by another value.",
            }));
            heirs[row as usize] = found;
        }
    }

    /// Those of `rows` that read an input of the vanished `inst`, or all of them if none does.
    fn readers(&self, inst: InstId, rows: &[u32]) -> Vec<u32> {
        let inputs = self.before.function.operands_of(inst).iter().filter_map(|it| it.as_use());
        let reads = |&row: &u32| {
            let operands =
                self.after.inst_at(row).map_or(&[][..], |it| self.after.function.operands_of(it));
            inputs.clone().any(|input| operands.iter().any(|it| it.as_use() == Some(input)))
        };
        let readers: Vec<_> = rows.iter().copied().filter(reads).collect();
        if readers.is_empty() { rows.to_vec() } else { readers }
    }

    /// The new row of what `user` now reads at `position`, if only that has changed in it.
    fn substitute(&self, user: InstId, position: usize) -> Option<u32> {
        let (old, new) = (&self.before.function, &self.after.function);
        self.after.row_of(user).filter(|_| old.insts[user].opcode == new.insts[user].opcode)?;
        let value = new.operands_of(user).get(position)?.as_use()?;
        self.after.row_of(new.registers[value].def)
    }
}
