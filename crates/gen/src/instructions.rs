//! Reads `instructions.def`: features, symbol modifiers, operand types and instruction rows.
//!
//! A row's encoding is kept as text, because only its target knows the notation.

use std::collections::HashMap;

use crate::Registers;
use crate::lines::{Error, Line, number};

/// The words for effects. In upper case they are the names of the flags of `Effects`.
const EFFECTS: [&str; 10] = [
    "loads",
    "stores",
    "side_effects",
    "call",
    "terminator",
    "barrier",
    "return",
    "commutes",
    "variadic",
    "rematerializable",
];

/// What one machine operand holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A register, seen as one of this class: an index into [`Registers::classes`].
    Register(usize),
    /// An immediate, or a symbol in its place.
    Immediate,
    Block,
    Symbol,
}

/// An operand as a row writes it, which is one machine operand or, like an address, several.
#[derive(Clone, Debug)]
pub struct RowOperand {
    pub name: String,
    /// The name of its register class or operand type.
    pub kind: String,
    pub parts: Vec<Part>,
    /// The position of its first part among the machine operands.
    pub index: usize,
    pub def: bool,
    pub tied: bool,
    pub early_clobber: bool,
    /// An index into [`Registers::registers`].
    pub fixed: Option<usize>,
}

impl RowOperand {
    /// The class of an operand that is just a register.
    pub fn class(&self) -> Option<usize> {
        match self.parts[..] {
            [Part::Register(class)] => Some(class),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum SyntaxPiece {
    Text(String),
    /// An index into [`Row::operands`].
    Operand(usize),
}

#[derive(Clone, Debug)]
pub struct Row {
    pub line: Line,
    pub name: String,
    /// Definitions first.
    pub operands: Vec<RowOperand>,
    pub syntax: Vec<SyntaxPiece>,
    pub encoding: String,
    /// In lower case, as written.
    pub effects: Vec<&'static str>,
    /// One bit for each of [`Instructions::features`].
    pub features: u128,
    /// The units that it reads and writes without an operand.
    pub reads: u128,
    pub writes: u128,
    pub latency: u8,
}

impl Row {
    pub fn has(&self, effect: &str) -> bool {
        self.effects.contains(&effect)
    }

    pub fn operand(&self, name: &str) -> Result<&RowOperand, String> {
        Ok(&self.operands[position(&self.operands, name)?])
    }
}

#[derive(Clone, Debug, Default)]
pub struct Instructions {
    pub features: Vec<String>,
    /// Numbered from one.
    pub modifiers: Vec<String>,
    pub operand_types: Vec<(String, Vec<Part>)>,
    /// In the order of their opcodes.
    pub rows: Vec<Row>,
    by_name: HashMap<String, usize>,
}

impl Instructions {
    pub fn parse(lines: &[Line], registers: &Registers) -> Result<Self, Error> {
        let mut set = Self::default();
        for line in lines {
            let result = match line.text.contains('|') {
                true => set.add_row(line, registers),
                false => set.declare(&line.text, registers),
            };
            result.map_err(|message| line.error(message))?;
        }
        Ok(set)
    }

    pub fn row(&self, name: &str) -> Option<&Row> {
        self.position(name).map(|index| &self.rows[index])
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The bit of a feature.
    pub fn feature(&self, name: &str) -> Result<u128, String> {
        let found = self.features.iter().position(|feature| feature == name);
        found.map(|bit| 1 << bit).ok_or_else(|| format!("there is no feature `{name}`"))
    }

    fn declare(&mut self, text: &str, registers: &Registers) -> Result<(), String> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["feature", _] if self.features.len() == 128 => {
                return Err("there are more than 128 features".to_owned());
            }
            ["feature", name] => self.features.push(name.to_owned()),
            ["modifier", name] => self.modifiers.push(name.to_owned()),
            ["operand", name, "=", ref parts @ ..] => {
                let part = |word: &&str| match *word {
                    "immediate" => Ok(Part::Immediate),
                    "block" => Ok(Part::Block),
                    "symbol" => Ok(Part::Symbol),
                    class => (registers.class(class).map(Part::Register))
                        .ok_or_else(|| format!("there is no class `{class}`")),
                };
                let parts = parts.iter().map(part).collect::<Result<_, _>>()?;
                self.operand_types.push((name.to_owned(), parts));
            }
            _ => return Err(format!("`{text}` is neither a declaration nor a row")),
        }
        Ok(())
    }

    fn add_row(&mut self, line: &Line, registers: &Registers) -> Result<(), String> {
        let columns: Vec<&str> = line.text.split('|').map(str::trim).collect();
        let (name, operands, syntax, encoding, attributes) = match columns[..] {
            [name, operands, syntax, encoding] => (name, operands, syntax, encoding, ""),
            [name, operands, syntax, encoding, rest] => (name, operands, syntax, encoding, rest),
            _ => return Err("a row is `name | operands | syntax | encoding | attributes`".into()),
        };
        let operands = self.parse_operands(operands, registers)?;
        let mut row = Row {
            line: line.clone(),
            name: name.to_owned(),
            syntax: parse_syntax(syntax, &operands)?,
            operands,
            encoding: encoding.to_owned(),
            effects: Vec::new(),
            features: 0,
            reads: 0,
            writes: 0,
            latency: 1,
        };
        for word in attributes.split_whitespace() {
            let units = |name| registers.register(name).map(|found| registers.units_of(&[found]));
            match word.split_once('=') {
                Some(("needs", name)) => row.features |= self.feature(name)?,
                Some(("reads", name)) => row.reads |= units(name)?,
                Some(("writes", name)) => row.writes |= units(name)?,
                Some(("latency", cycles)) => row.latency = number(cycles)?,
                _ => match EFFECTS.iter().find(|&&effect| effect == word) {
                    Some(effect) => row.effects.push(effect),
                    None => return Err(format!("`{word}` is not an attribute")),
                },
            }
        }
        if self.by_name.insert(name.to_owned(), self.rows.len()).is_some() {
            return Err(format!("there are two rows called `{name}`"));
        }
        self.rows.push(row);
        Ok(())
    }

    fn parse_operands(&self, text: &str, registers: &Registers) -> Result<Vec<RowOperand>, String> {
        let mut operands: Vec<RowOperand> = Vec::new();
        for text in text.split(',').filter(|text| !text.trim().is_empty()).flat_map(repeated) {
            let index = operands.last().map_or(0, |last| last.index + last.parts.len());
            let operand = self.parse_operand(text.trim(), index, registers)?;
            if operand.def && operands.last().is_some_and(|last| !last.def) {
                return Err(format!("the definition `{}` stands after a use", operand.name));
            }
            if position(&operands, &operand.name).is_ok() {
                return Err(format!("there are two operands called `{}`", operand.name));
            }
            operands.push(operand);
        }
        let tied = |def| operands.iter().filter(|each| each.tied && each.def == def).count();
        if tied(true) != tied(false) {
            return Err("tied definitions and tied uses do not pair up".to_owned());
        }
        Ok(operands)
    }

    fn parse_operand(
        &self,
        text: &str,
        index: usize,
        registers: &Registers,
    ) -> Result<RowOperand, String> {
        let mut words: Vec<&str> = text.split_whitespace().collect();
        let mut take = |word| words.extract_if(.., |each| *each == word).count() > 0;
        let (def, tied, early_clobber) = (take("def"), take("tied"), take("early"));
        let [word] = words[..] else { return Err(format!("`{text}` is not an operand")) };
        let (name, kind) = word.split_once(':').ok_or_else(|| format!("`{word}` has no type"))?;
        let (kind, fixed) = match kind.split_once('=') {
            Some((kind, register)) => (kind, Some(registers.register(register)?)),
            None => (kind, None),
        };
        let declared = self.operand_types.iter().find(|(known, _)| known == kind);
        let parts = match (registers.class(kind), declared) {
            (Some(class), _) => vec![Part::Register(class)],
            (None, Some(_)) if def || fixed.is_some() => {
                return Err(format!("`{name}` is not a register, so it has no role"));
            }
            (None, Some((_, parts))) => parts.clone(),
            (None, None) => return Err(format!("there is no class or operand type `{kind}`")),
        };
        if early_clobber && !def {
            return Err(format!("`{name}` is not a definition, so it cannot be early"));
        }
        let (name, kind) = (name.to_owned(), kind.to_owned());
        Ok(RowOperand { name, kind, parts, index, def, tied, early_clobber, fixed })
    }
}

/// `t:vr*3` stands for `t:vr`, `t2:vr` and `t3:vr`.
fn repeated(text: &str) -> Vec<String> {
    let split = text.rsplit_once('*').and_then(|(one, count)| Some((one, count.parse().ok()?)));
    let (one, count) = split.unwrap_or((text, 1));
    let others = (2..=count).map(|number: u32| one.replacen(':', &format!("{number}:"), 1));
    std::iter::once(one.to_owned()).chain(others).collect()
}

fn position(operands: &[RowOperand], name: &str) -> Result<usize, String> {
    let found = operands.iter().position(|operand| operand.name == name);
    found.ok_or_else(|| format!("there is no operand `{name}`"))
}

fn parse_syntax(mut text: &str, operands: &[RowOperand]) -> Result<Vec<SyntaxPiece>, String> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once('<') {
        let (name, rest) = rest.split_once('>').ok_or("`<` is not closed")?;
        pieces.push(SyntaxPiece::Text(before.to_owned()));
        pieces.push(SyntaxPiece::Operand(position(operands, name)?));
        text = rest;
    }
    pieces.push(SyntaxPiece::Text(text.to_owned()));
    Ok(pieces)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lines;

    fn parse(rows: &str) -> Result<Instructions, Error> {
        let registers = "bank b\nregister r{0,1}\nclass r bank b size 4 align 4 = r0..r1";
        let registers = Registers::parse(&lines::parse("registers.def", registers)?)?;
        Instructions::parse(&lines::parse("instructions.def", rows)?, &registers)
    }

    #[test]
    fn an_address_is_several_machine_operands() {
        let set = parse("operand mem = r immediate\nst | m:mem, v:r=r1 | st <v>, <m> | | stores");
        let row = &set.unwrap().rows[0];
        assert_eq!((row.operands[1].index, row.operands[1].fixed), (2, Some(1)));
        assert!(row.has("stores"));
    }

    #[test]
    fn mistakes_are_reported_with_their_line() {
        for (row, message) in [
            ("x | a:r, def d:r | x | ", "the definition `d` stands after a use"),
            ("x | def d:r tied | x | ", "tied definitions and tied uses do not pair up"),
            ("x | a:r | x <b> | ", "there is no operand `b`"),
            ("x | | x | | needs=y", "there is no feature `y`"),
            ("{x,x} | | x | ", "there are two rows called `x`"),
        ] {
            assert_eq!(parse(row).unwrap_err().0, format!("instructions.def:1: {message}"));
        }
    }
}
