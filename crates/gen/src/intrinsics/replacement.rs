//! Turns what replaces a call into steps for the stack machine of `lanewright_isel::intrinsics`.

use lanewright_mir::{Opcode, Type};

use super::Pool;
use super::signature::Bindings;
use crate::Description;
use crate::lines::number;

pub(super) struct Steps<'a> {
    /// Each is the source of a `Step`.
    pub steps: Vec<String>,
    /// What the rows need.
    pub features: u128,
    /// The next one last.
    tokens: Vec<&'a str>,
    arguments: usize,
    bindings: Bindings,
    description: &'a Description,
}

/// `word` before and after `mark`.
fn split(word: &str, mark: char) -> (&str, Option<&str>) {
    word.split_once(mark).map_or((word, None), |(before, after)| (before, Some(after)))
}

impl<'a> Steps<'a> {
    pub fn compile(
        text: &'a str,
        arguments: usize,
        bindings: Bindings,
        description: &'a Description,
        functions: &mut Pool<String>,
    ) -> Result<Self, String> {
        let mut tokens = Vec::new();
        for word in text.split_whitespace() {
            let core = word.trim_end_matches(')');
            tokens.extend(Some(core).filter(|core| !core.is_empty()));
            tokens.extend(vec![")"; word.len() - core.len()]);
        }
        tokens.reverse();
        let mut own =
            Self { steps: Vec::new(), features: 0, tokens, arguments, bindings, description };
        while !own.tokens.is_empty() {
            own.expression(functions)?;
        }
        Ok(own)
    }

    fn push(&mut self, step: std::fmt::Arguments) {
        self.steps.push(format!("Step::{step}"));
    }

    fn ty(&self, text: Option<&str>) -> Result<u32, String> {
        Ok(text.map_or(Ok(Type::NONE), |text| self.bindings.ty(text))?.raw())
    }

    fn class(&self, name: &str) -> Result<usize, String> {
        self.description.registers.class(name).ok_or(format!("there is no class `{name}`"))
    }

    /// The opcode, and for a row how many machine operands it takes besides its definitions.
    fn opcode(&mut self, name: &str) -> Result<(usize, Option<usize>), String> {
        if name.starts_with("G_") {
            let found = Opcode::shared().find(|opcode| opcode.shared_name() == name);
            return Ok((found.ok_or(format!("there is no opcode `{name}`"))?.index(), None));
        }
        let instructions = &self.description.instructions;
        let index = instructions.position(name).ok_or(format!("there is no row `{name}`"))?;
        let row = &instructions.rows[index];
        self.features |= row.features;
        let uses = row.operands.iter().filter(|each| !each.def).map(|each| each.parts.len());
        Ok((usize::from(Opcode::FIRST_TARGET) + index, Some(uses.sum())))
    }

    /// Says whether it is known to give one value.
    fn expression(&mut self, functions: &mut Pool<String>) -> Result<bool, String> {
        let token = self.tokens.pop().ok_or("`(` is not closed")?;
        let Some(head) = token.strip_prefix('(') else { return self.atom(token).map(|()| true) };
        self.push(format_args!("Open"));
        let (mut count, mut is_counted) = (0, true);
        while self.tokens.pop_if(|next| *next == ")").is_none() {
            is_counted &= self.expression(functions)?;
            count += 1;
        }
        if let Some(head) = head.strip_prefix('@') {
            let path_end = head.rfind("::").map_or(0, |at| at + 2);
            let (name, ty) = split(&head[path_end..], ':');
            let function = functions.add(&[format!("{}{name}", &head[..path_end])]);
            let ty = self.ty(ty)?;
            self.push(format_args!("Call {{ function: {function}, ty: {ty} }}"));
            return Ok(false);
        }
        let (head, ty) = split(head, ':');
        let (head, class) = split(head, '@');
        let (name, first) = split(head, '/');
        let (opcode, uses) = self.opcode(name)?;
        if let Some(uses) = uses.filter(|&uses| is_counted && uses != count) {
            return Err(format!("`{name}` takes {uses} operands, not {count}"));
        }
        let (first, ty) = (number::<u8>(first.unwrap_or("0"))?, self.ty(ty)?);
        let class = class.map(|name| self.class(name)).transpose()?;
        self.push(format_args!(
            "Emit {{ opcode: {opcode}, first: {first}, members: {class:?}, ty: {ty} }}"
        ));
        Ok(true)
    }

    fn atom(&mut self, token: &str) -> Result<(), String> {
        let (word, ty) = split(token, ':');
        let (word, class) = split(word, '@');
        match word.as_bytes() {
            [letter @ b'a'..=b'z'] | [b'-', letter @ b'a'..=b'z'] => {
                let index = usize::from(letter - b'a');
                if index >= self.arguments {
                    return Err(format!("there is no argument `{word}`"));
                }
                let step = if word.len() == 1 { "Argument" } else { "Negated" };
                self.push(format_args!("{step}({index})"));
            }
            b"_" => self.push(format_args!("Absent")),
            [b'-' | b'0'..=b'9', ..] => self.push(format_args!("Number({})", number::<i32>(word)?)),
            _ => {
                let (opcode, _) = self.opcode(word)?;
                self.push(format_args!("Number({opcode})"));
            }
        }
        if ty.is_some() {
            let ty = self.ty(ty)?;
            self.push(format_args!("Typed({ty})"));
        }
        if let Some(class) = class {
            let class = self.class(class)?;
            self.push(format_args!("Member({class})"));
        }
        Ok(())
    }
}
