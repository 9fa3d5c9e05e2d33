//! Places variables, aliases and the lists of constructors and destructors.

use lanewright_mc::{SectionId, SectionSpec, Value, elf};
use lanewright_mir::{
    Address, DataRelocation, Global, GlobalId, GlobalKind, Structor, Unsupported, Variable,
};
use lanewright_support::Align;

use super::{Merger, symbol_of};
use crate::sections;

impl<'a> Merger<'a> {
    pub(super) fn global(&mut self, id: GlobalId, global: &'a Global) -> Result<(), Unsupported> {
        let symbol = symbol_of(id);
        match (&global.kind, self.homes[id]) {
            _ if self.object.symbols[symbol].is_defined() => {}
            (GlobalKind::Variable(variable), Some(section)) => {
                self.begin(id, section, global.align);
                self.contents(id, variable, section).map_err(|construct| {
                    let name = String::from_utf8_lossy(&global.name);
                    Unsupported::new(format_args!("{construct} in the initializer of @{name}"))
                })?;
                self.object.end(symbol);
            }
            (GlobalKind::Variable(variable), None) => {
                self.object.common(symbol, variable.size.max(1), global.align);
            }
            (&GlobalKind::Alias { target, offset, size }, _) => {
                self.object.equate(symbol, symbol_of(target), offset, size);
            }
            (&GlobalKind::Ifunc { resolver }, _) => {
                self.object.equate(symbol, symbol_of(resolver), 0, 0);
            }
            (GlobalKind::Function | GlobalKind::Declaration | GlobalKind::Omitted, _) => {}
        }
        Ok(())
    }

    fn contents(
        &mut self,
        id: GlobalId,
        variable: &'a Variable,
        section: SectionId,
    ) -> Result<(), &'static str> {
        if self.object.spec_of(section).kind == elf::SHT_NOBITS {
            self.object.zeros(variable.size);
            return if variable.is_zero() { Ok(()) } else { Err("data for a section of zeros") };
        }
        let mut chunks = variable.chunks.iter().peekable();
        let mut done = 0;
        for relocation in variable.relocations.iter().map(Some).chain([None]) {
            let next = relocation.map_or(variable.size, |relocation| relocation.offset);
            while let Some(chunk) = chunks.next_if(|chunk| chunk.offset < next) {
                self.object.zeros(chunk.offset - done);
                self.object.bytes(&chunk.bytes);
                done = chunk.offset + chunk.bytes.len() as u64;
            }
            self.object.zeros(next - done);
            if let Some(relocation) = relocation {
                self.relocation(id, relocation, section)?;
                done = next + u64::from(relocation.size);
            }
        }
        Ok(())
    }

    fn home_of(&self, address: Address) -> Option<SectionId> {
        let (Address::Global(global) | Address::Label { function: global, .. }) = address;
        match self.module.globals[global].kind {
            GlobalKind::Alias { target, .. } => self.homes[target],
            _ => self.homes[global],
        }
    }

    fn relocation(
        &mut self,
        variable: GlobalId,
        relocation: &DataRelocation,
        section: SectionId,
    ) -> Result<(), &'static str> {
        let DataRelocation { offset, size, target, base, addend, is_callee } = *relocation;
        if let (true, 4, Address::Global(function)) = (is_callee, size, target)
            && base == Some(Address::Global(variable))
            && !self.module.globals[function].local
            && self.target.callee_distance().is_some()
        {
            self.object.callee_distance(symbol_of(function), addend.wrapping_add(offset as i64));
            return Ok(());
        }
        let home = base.and_then(|base| self.home_of(base));
        // A distance within one section is known, and a pair of fixups can give any other.
        let is_difference = home.is_some()
            && (home == self.home_of(target) || self.target.difference_fixups(size).is_some());
        if !is_difference && base.is_some() && home != Some(section) {
            return Err("a difference of addresses in different sections");
        } else if !is_difference && self.target.data_fixup(size, base.is_some()).is_none() {
            return Err("an address of a width that has no relocation");
        }
        let mut symbol = |address| match address {
            Address::Global(global) if base.is_some() => self.near(global),
            Address::Global(global) => symbol_of(global),
            Address::Label { function, label } => self.label(function, label),
        };
        let value = Value { size, symbol: symbol(target), base: base.map(symbol), addend };
        self.object.value(value);
        Ok(())
    }

    pub(super) fn structors(&mut self, list: SectionSpec<'static>, structors: &[Structor]) {
        let size = self.target.format().pointer_size;
        for structor in structors {
            self.enter(sections::of_structor(list, structor), Align::covering(size.into()));
            let symbol = symbol_of(structor.function);
            self.object.value(Value { size, symbol, base: None, addend: 0 });
        }
    }
}
