//! Reads the declarations and the rules of `select.rules`.

use std::collections::HashMap;

use lanewright_mir::{Opcode, Type};
use lanewright_support::ElementCount;

use super::{Expression, Extractor, Matcher, Pattern, Replacement, Rule, Types};
use crate::lines::number;
use crate::{Error, Instructions, Line};

struct Parser<'a> {
    instructions: &'a Instructions,
    type_sets: HashMap<String, Types>,
    extractors: HashMap<String, Extractor>,
    /// What is left of the current line, the next token last.
    tokens: Vec<String>,
    /// What the rows of the current rule need.
    features: u128,
}

pub(super) fn matchers(lines: &[Line], instructions: &Instructions) -> Result<Vec<Matcher>, Error> {
    let mut parser = Parser {
        instructions,
        type_sets: HashMap::new(),
        extractors: HashMap::new(),
        tokens: Vec::new(),
        features: 0,
    };
    let mut matchers = Vec::new();
    for line in lines {
        parser.line(line, &mut matchers).map_err(|message| line.error(message))?;
    }
    Ok(matchers)
}

/// `i32`, `f64`, `bf16`, `v4i32` or `nxv2f64`.
pub(crate) fn simple_type(name: &str) -> Option<Type> {
    if let Some(rest) = name.strip_prefix("nxv").or(name.strip_prefix('v')) {
        let (lanes, element) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let count = ElementCount { min: lanes.parse().ok()?, scalable: name.starts_with("nx") };
        return Type::try_vector(count, simple_type(element)?);
    }
    Some(match name {
        "f16" => Type::HALF,
        "bf16" => Type::BFLOAT,
        "f32" => Type::F32,
        "f64" => Type::F64,
        "f80" => Type::F80,
        "f128" => Type::F128,
        _ => Type::int(name.strip_prefix('i')?.parse().ok()?),
    })
}

impl Parser<'_> {
    fn line(&mut self, line: &Line, matchers: &mut Vec<Matcher>) -> Result<(), String> {
        match line.text.split_whitespace().collect::<Vec<_>>()[..] {
            ["matcher", name] => matchers.push(Matcher { name: name.into(), rules: Vec::new() }),
            ["types", name, "=", ref members @ ..] => {
                let members: Result<Vec<Types>, _> =
                    members.iter().map(|member| self.types(member)).collect();
                self.type_sets.insert(name.into(), members?.concat());
            }
            ["extractor", name, "operands", operands, "weight", weight] => {
                let extractor = Extractor {
                    name: name.into(),
                    operands: number(operands)?,
                    weight: number(weight)?,
                };
                self.extractors.insert(name.into(), extractor);
            }
            _ => {
                let rules =
                    &mut matchers.last_mut().ok_or("a rule needs a `matcher` line above it")?.rules;
                rules.push(self.rule(line)?);
            }
        }
        Ok(())
    }

    fn types(&self, name: &str) -> Result<Types, String> {
        let known = self.type_sets.get(name).cloned().or_else(|| Some(vec![simple_type(name)?]));
        known.ok_or_else(|| format!("there is no type or extractor `{name}`"))
    }

    fn next(&mut self) -> Result<String, String> {
        self.tokens.pop().ok_or_else(|| "the rule ends too early".into())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| next == token).is_some()
    }

    fn until_closed<T>(
        &mut self,
        item: fn(&mut Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn rule(&mut self, line: &Line) -> Result<Rule, String> {
        let spaced = line.text.replace('(', " ( ").replace(')', " ) ");
        self.tokens = spaced.split_whitespace().rev().map(String::from).collect();
        self.features = 0;
        let pattern = self.pattern()?;
        if !matches!(pattern, Pattern::Node { .. }) {
            return Err("a rule starts with an instruction in parentheses".into());
        }
        let mut guards = Vec::new();
        while self.eat("if") {
            let condition = self.next()?;
            match self.instructions.feature(&condition) {
                Ok(feature) => self.features |= feature,
                Err(_) => guards.push(condition),
            }
        }
        if !self.eat("=>") {
            return Err("`=>` must follow the pattern".into());
        }
        let replacement = match &self.tokens[..] {
            [only] if only.starts_with('@') => Replacement::Function(only[1..].into()),
            _ => {
                let mut expressions = Vec::new();
                while !self.tokens.is_empty() {
                    expressions.push(self.expression()?);
                }
                Replacement::Expressions(expressions)
            }
        };
        Ok(Rule {
            line: line.clone(),
            variant: 0,
            pattern,
            guards,
            features: self.features,
            replacement,
        })
    }

    fn pattern(&mut self) -> Result<Pattern, String> {
        let is_node = self.eat("(");
        let word = self.next()?;
        if let Ok(value) = word.parse() {
            return Ok(Pattern::Number(value));
        }
        let mut parts = word.split(':');
        let name = parts.next().unwrap_or_default();
        let (mut types, mut extractor) = (Types::new(), None);
        for part in parts {
            match self.extractors.get(part) {
                Some(known) if !is_node => extractor = Some(known.clone()),
                _ => types = self.types(part)?,
            }
        }
        if !is_node {
            return Ok(Pattern::Name { name: name.into(), types, extractor });
        }
        let wanted = format!("G_{}", name.to_ascii_uppercase());
        let opcode = Opcode::shared().find(|opcode| opcode.shared_name() == wanted);
        let opcode = opcode.ok_or_else(|| format!("there is no opcode `{name}`"))?;
        let operands = self.until_closed(Self::pattern)?;
        let uses = opcode.shape().rsplit('=').next().unwrap_or_default();
        if !operands.is_empty() && !uses.contains(['*', '+']) && operands.len() != uses.len() {
            return Err(format!("{wanted} has {} operands, not {}", uses.len(), operands.len()));
        }
        Ok(Pattern::Node { opcode, types, operands })
    }

    fn expression(&mut self) -> Result<Expression, String> {
        let is_call = self.eat("(");
        let word = self.next()?;
        if !is_call {
            return Ok(word.parse().map_or(Expression::Name(word), Expression::Number));
        }
        let operands = self.until_closed(Self::expression)?;
        if let Some(name) = word.strip_prefix('@') {
            return Ok(Expression::Call { name: name.into(), operands });
        }
        let (name, ty) = match word.split_once(':') {
            Some((name, ty)) => (name, Some(self.types(ty)?[0])),
            None => (&word[..], None),
        };
        let (name, result) = match name.rsplit_once('/') {
            Some((name, result)) => (name, number(result)?),
            None => (name, 0),
        };
        self.features |= self
            .instructions
            .row(name)
            .ok_or_else(|| format!("there is no row `{name}`"))?
            .features;
        Ok(Expression::Row { name: name.into(), result, ty, operands })
    }
}
