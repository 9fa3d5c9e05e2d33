//! How the registers of one class correspond to those of another.
//!
//! Registers that have the same lowest unit are *views* of each other: they agree on their low
//! bits. Classes whose registers have exactly the same units are one *family*, and a value in
//! one of them is already in all the others.

use lanewright_mir::{PhysReg, RegClass, RegisterFile, UnitSet};
use lanewright_support::Span;

pub(crate) struct Classes {
    pub(crate) file: RegisterFile,
    /// For each class and unit, the register that starts there. The last entry is for `NONE`.
    views: Vec<[PhysReg; UnitSet::CAPACITY + 1]>,
    families: Vec<u8>,
    disjoint: Vec<bool>,
    /// For each register, its units in `unit_numbers`.
    unit_lists: Vec<Span>,
    unit_numbers: Vec<u8>,
}

impl Default for Classes {
    fn default() -> Self {
        let file = RegisterFile {
            names: "",
            lists: &[],
            registers: &[],
            classes: &[],
            banks: &[],
            unit_sets: &[],
            reserved: UnitSet::EMPTY,
            flags: UnitSet::EMPTY,
        };
        Self {
            file,
            views: Vec::new(),
            families: Vec::new(),
            disjoint: Vec::new(),
            unit_lists: Vec::new(),
            unit_numbers: Vec::new(),
        }
    }
}

impl Classes {
    /// Builds the tables, unless they already are those of `file`.
    pub(crate) fn describe(&mut self, file: &RegisterFile) {
        if std::ptr::eq(self.file.classes, file.classes) {
            return;
        }
        self.file = *file;
        self.views.clear();
        self.families.clear();
        self.disjoint.clear();
        self.unit_lists.clear();
        for class in (0..file.classes.len() as u8).map(RegClass) {
            let registers = file.registers_of(class);
            let mut views = [PhysReg::NONE; UnitSet::CAPACITY + 1];
            for &register in registers {
                views[self.lowest_unit(register)] = register;
            }
            self.views.push(views);
            let same = |other: RegClass| {
                file.registers_of(other).len() == registers.len()
                    && file.class(other).bank == file.class(class).bank
                    && registers.iter().all(|&r| self.units(self.view(other, r)) == self.units(r))
            };
            let family = (0..class.0).find(|&other| same(RegClass(other))).unwrap_or(class.0);
            self.families.push(family);
            let units = registers.iter().map(|&register| self.units(register).0.count_ones());
            self.disjoint.push(units.sum::<u32>() == file.class(class).units.0.count_ones());
        }
    }

    /// Makes [`unit_list`](Self::unit_list) work, which only the global allocators need.
    pub(crate) fn list_units(&mut self) {
        for register in &self.file.registers[self.unit_lists.len()..] {
            let numbers = register.units.iter().map(|unit| unit.0);
            self.unit_lists.push(Span::push(&mut self.unit_numbers, numbers));
        }
    }

    #[inline]
    pub(crate) fn unit_list(&self, register: PhysReg) -> &[u8] {
        self.unit_lists[register.index()].of(&self.unit_numbers)
    }

    #[inline]
    pub(crate) fn units(&self, register: PhysReg) -> UnitSet {
        self.file.units(register)
    }

    #[inline]
    pub(crate) fn lowest_unit(&self, register: PhysReg) -> usize {
        self.units(register).0.trailing_zeros() as usize
    }

    /// The view of `register` in `class`, or `NONE`.
    #[inline]
    pub(crate) fn view(&self, class: RegClass, register: PhysReg) -> PhysReg {
        self.views[usize::from(class.0)][self.lowest_unit(register)]
    }

    /// The units that a value of `class` takes up if it is pinned to `pin`.
    #[inline]
    pub(crate) fn footprint(&self, class: RegClass, pin: PhysReg) -> UnitSet {
        self.units(pin) | self.units(self.view(class, pin))
    }

    #[inline]
    pub(crate) fn same_family(&self, a: RegClass, b: RegClass) -> bool {
        self.families[usize::from(a.0)] == self.families[usize::from(b.0)]
    }

    /// Whether no two registers of `class` overlap.
    pub(crate) fn is_disjoint(&self, class: RegClass) -> bool {
        self.disjoint[usize::from(class.0)]
    }

    /// The class with the smaller registers, then the other.
    pub(crate) fn by_width(&self, a: RegClass, b: RegClass) -> [RegClass; 2] {
        let width = |class| {
            let size = self.file.class(class).spill_size;
            (size.scalable, size.fixed)
        };
        if width(a) <= width(b) { [a, b] } else { [b, a] }
    }

    /// The most preferred register of `class` that has none of the `blocked` units.
    #[inline]
    pub(crate) fn first_outside(&self, class: RegClass, blocked: UnitSet) -> Option<PhysReg> {
        self.file.registers_of(class).iter().copied().find(|&r| !self.units(r).meets(blocked))
    }
}
