//! Reads `registers.def` and derives register units from it.
//!
//! A register without parts gets a unit of its own, and any other has the units of its parts. An
//! anonymous part, `_`, is a unit that no smaller register names.

use crate::lines::{Error, Line, number, range};

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub units: u128,
    /// The registers of a sequence, as indices into [`Registers::registers`].
    pub members: Vec<usize>,
    pub encoding: u8,
    pub dwarf: u16,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: String,
    /// An index into [`Registers::banks`].
    pub bank: usize,
    /// The bytes of a spill slot, times `vscale` if `scalable`.
    pub size: u32,
    pub scalable: bool,
    pub align: u32,
    /// Indices into [`Registers::registers`], in the order of preference.
    pub registers: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Registers {
    pub target: String,
    pub pointer_bits: u32,
    pub banks: Vec<String>,
    pub registers: Vec<Register>,
    pub classes: Vec<Class>,
    pub unit_sets: Vec<(String, u128)>,
    pub reserved: u128,
    pub flags: u128,
    unit_count: u32,
}

impl Registers {
    pub fn parse(lines: &[Line]) -> Result<Self, Error> {
        let mut file = Self::default();
        for line in lines {
            file.declare(&line.text).map_err(|message| line.error(message))?;
        }
        Ok(file)
    }

    pub fn register(&self, name: &str) -> Result<usize, String> {
        let found = self.registers.iter().position(|register| register.name == name);
        found.ok_or_else(|| format!("there is no register `{name}`"))
    }

    pub fn class(&self, name: &str) -> Option<usize> {
        self.classes.iter().position(|class| class.name == name)
    }

    pub fn units_of(&self, registers: &[usize]) -> u128 {
        registers.iter().fold(0, |units, &register| units | self.registers[register].units)
    }

    fn declare(&mut self, text: &str) -> Result<(), String> {
        let (head, list) = text.split_once('=').unwrap_or((text, ""));
        let words: Vec<&str> = head.split_whitespace().collect();
        match words[..] {
            ["target", name, "pointer", bits] => {
                (self.target, self.pointer_bits) = (name.to_owned(), number(bits)?);
            }
            ["bank", name] => self.banks.push(name.to_owned()),
            ["register", name, ref properties @ ..] => {
                self.declare_register(name, properties, list)?;
            }
            ["sequence", name] => {
                let members = self.list(list)?;
                let first = &self.registers[*members.first().ok_or("a sequence needs members")?];
                let (encoding, dwarf) = (first.encoding, first.dwarf);
                let units = self.units_of(&members);
                self.add(Register { name: name.to_owned(), units, members, encoding, dwarf })?;
            }
            ["class", name, "bank", bank, "size", size, "align", align] => {
                self.declare_class(name, bank, size, number(align)?, list)?;
            }
            ["set", name] => self.unit_sets.push((name.to_owned(), self.unit_set(list)?)),
            ["reserved"] => self.reserved |= self.unit_set(list)?,
            ["flags"] => self.flags |= self.unit_set(list)?,
            _ => return Err(format!("`{}` is not a declaration", head.trim())),
        }
        Ok(())
    }

    fn declare_register(
        &mut self,
        name: &str,
        properties: &[&str],
        parts: &str,
    ) -> Result<(), String> {
        let (mut encoding, mut dwarf, mut units) = (0, u16::MAX, 0);
        for property in properties.chunks(2) {
            match property {
                ["encoding", value] => encoding = number(value)?,
                ["dwarf", value] => dwarf = number(value)?,
                _ => return Err(format!("`{}` is not a property", property.join(" "))),
            }
        }
        for part in if parts.trim().is_empty() { "_" } else { parts }.split_whitespace() {
            let more = match part {
                "_" => self.new_unit()?,
                _ => self.registers[self.register(part)?].units,
            };
            if units & more != 0 {
                return Err(format!("the parts of `{name}` overlap"));
            }
            units |= more;
        }
        self.add(Register { name: name.to_owned(), units, members: Vec::new(), encoding, dwarf })
    }

    fn declare_class(
        &mut self,
        name: &str,
        bank: &str,
        size: &str,
        align: u32,
        list: &str,
    ) -> Result<(), String> {
        if self.class(name).is_some() {
            return Err(format!("the class `{name}` is declared twice"));
        }
        if !align.is_power_of_two() {
            return Err(format!("the alignment {align} is not a power of two"));
        }
        let found = self.banks.iter().position(|known| known == bank);
        self.classes.push(Class {
            name: name.to_owned(),
            bank: found.ok_or_else(|| format!("there is no bank `{bank}`"))?,
            size: number(size.trim_end_matches("*vscale"))?,
            scalable: size.ends_with("*vscale"),
            align,
            registers: self.list(list)?,
        });
        Ok(())
    }

    fn add(&mut self, register: Register) -> Result<(), String> {
        if self.register(&register.name).is_ok() {
            return Err(format!("the register `{}` is declared twice", register.name));
        }
        self.registers.push(register);
        Ok(())
    }

    fn new_unit(&mut self) -> Result<u128, String> {
        let unit = 1u128.checked_shl(self.unit_count).ok_or("there are more than 128 units")?;
        self.unit_count += 1;
        Ok(unit)
    }

    /// `first..last` stands for the names that differ in one number, or else for all that were
    /// declared from one to the other.
    fn list(&self, text: &str) -> Result<Vec<usize>, String> {
        let mut registers = Vec::new();
        for word in text.split_whitespace() {
            let (first, last) = word.split_once("..").unwrap_or((word, word));
            match range(word) {
                Some(names) => names
                    .iter()
                    .try_for_each(|name| self.register(name).map(|each| registers.push(each)))?,
                None => registers.extend(self.register(first)?..=self.register(last)?),
            }
        }
        Ok(registers)
    }

    fn unit_set(&self, text: &str) -> Result<u128, String> {
        Ok(match text.trim().strip_prefix("all but ") {
            Some(kept) => {
                let all = self.registers.iter().fold(0, |units, register| units | register.units);
                all & !self.units_of(&self.list(kept)?)
            }
            None => self.units_of(&self.list(text)?),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(source: &str) -> Result<Registers, Error> {
        Registers::parse(&crate::lines::parse("registers.def", source)?)
    }

    fn units(file: &Registers, name: &str) -> u128 {
        file.registers[file.register(name).unwrap()].units
    }

    #[test]
    fn a_register_has_the_units_of_its_parts() {
        let file = parse("register {al,ah}\nregister ax = al ah\nregister eax = ax").unwrap();
        assert_eq!(["al", "ah", "ax", "eax"].map(|name| units(&file, name)), [1, 2, 3, 3]);
    }

    #[test]
    fn a_call_can_keep_only_the_low_half() {
        let file = parse("register d8\nregister q8 = d8 _\nset clobbered = all but d8").unwrap();
        assert_eq!((units(&file, "q8"), file.unit_sets[0].1), (3, 2));
    }

    #[test]
    fn sequences_overlap_their_members_and_add_no_units() {
        let source = "register d{0..2} encoding {0..2}\nsequence d{0,1}_d{1,2} = d{0,1} d{1,2}";
        let file = parse(source).unwrap();
        assert_eq!((units(&file, "d0_d1"), units(&file, "d1_d2"), file.unit_count), (3, 6, 3));
        assert_eq!((&file.registers[4].members[..], file.registers[4].encoding), (&[1, 2][..], 1));
    }

    #[test]
    fn an_unknown_part_is_reported_with_its_line() {
        let error = parse("register al\nregister ax = al ah").unwrap_err();
        assert_eq!(error.0, "registers.def:2: there is no register `ah`");
    }
}
