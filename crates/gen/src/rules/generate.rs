//! Writes a matcher as Rust: one function for each rule, and a decision tree that calls them.
//!
//! The code expects `Selector`, the opcodes, the module `inst` and every function that the rules
//! name to be in scope where it is included.

use std::collections::{BTreeMap, HashMap};

use lanewright_mir::{Opcode, Type};

use super::order::types_of;
use super::{Expression, Matcher, Pattern, Replacement, Rule};
use crate::instructions::Part;
use crate::lines::constant_name;
use crate::{Error, Instructions, Line};

/// The position of an opcode's first operand that is no definition.
fn first_use(opcode: Opcode) -> usize {
    opcode.shape().find('=').unwrap_or(0)
}

fn root(rule: &Rule) -> (Opcode, &[Pattern]) {
    match &rule.pattern {
        Pattern::Node { opcode, operands, .. } => (*opcode, operands),
        _ => unreachable!("the parser accepts only instructions as roots"),
    }
}

/// The types that `rule` wants of its root's operand `position`.
fn types_at(rule: &Rule, position: usize) -> &[Type] {
    let (opcode, operands) = root(rule);
    match position.checked_sub(first_use(opcode)) {
        Some(index) => operands.get(index).map_or(&[], types_of),
        None if position == 0 => types_of(&rule.pattern),
        None => &[],
    }
}

/// A rule is numbered by its position in `lines`.
pub(super) fn matcher(
    matcher: &Matcher,
    lines: &[Line],
    instructions: &Instructions,
) -> Result<String, Error> {
    let name = &matcher.name;
    let mut by_opcode: BTreeMap<u16, Vec<(usize, &Rule)>> = BTreeMap::new();
    for (index, rule) in matcher.rules.iter().enumerate() {
        by_opcode.entry(root(rule).0.0).or_default().push((index, rule));
    }
    let (mut arms, mut functions) = (String::new(), String::new());
    for (opcode, rules) in by_opcode {
        let key = (0..4)
            .find(|&position| rules.iter().all(|(_, rule)| !types_at(rule, position).is_empty()));
        let calls = |ty: Option<Type>| {
            let applies =
                |rule: &Rule| key.zip(ty).is_none_or(|(key, ty)| types_at(rule, key).contains(&ty));
            let calls = rules
                .iter()
                .filter(|(_, rule)| applies(rule))
                .map(|(index, _)| format!("{name}_{index}(s, root)"));
            calls.collect::<Vec<_>>().join(" || ")
        };
        arms += &format!("{} => ", Opcode(opcode).shared_name());
        if let Some(key) = key {
            let types = rules.iter().flat_map(|(_, rule)| types_at(rule, key));
            let mut cases: BTreeMap<String, Vec<String>> = BTreeMap::new();
            for (raw, ty) in types.map(|&ty| (ty.raw(), ty)).collect::<BTreeMap<_, _>>() {
                cases.entry(calls(Some(ty))).or_default().push(format!("{raw:#x}"));
            }
            arms += &format!("match s.raw_type(s.operand(root, {key})) {{\n");
            arms.extend(
                cases.iter().map(|(calls, types)| format!("{} => {calls},\n", types.join(" | "))),
            );
            arms += "_ => false,\n},\n";
        } else {
            arms += &format!("{},\n", calls(None));
        }
        for (index, rule) in rules {
            let number = lines.iter().position(|line| *line == rule.line).expect("it was read");
            let body = Writer::new(instructions, key).rule(rule, number, name == "select");
            let body = body.map_err(|message| rule.line.error(message))?;
            functions += &format!(
                "// {}\nfn {name}_{index}(s: &mut Selector, root: InstId) -> bool {{\n{body}}}\n",
                rule.line.text
            );
        }
    }
    let tree = format!("match s.opcode(root) {{\n{arms}_ => false,\n}}");
    let body = if name == "select" { tree } else { format!("s.nested(|s| {tree})") };
    Ok(format!("{functions}pub fn {name}(s: &mut Selector, root: InstId) -> bool {{\n{body}\n}}\n"))
}

/// Writes one rule.
struct Writer<'a> {
    instructions: &'a Instructions,
    /// The root's operand whose type the decision tree has tested.
    key: Option<usize>,
    conditions: Vec<String>,
    /// Extractors may be costly, so they run after everything else has matched.
    extractions: Vec<String>,
    statements: String,
    /// For each name, the code of the matched operand and that of the operands that it stands for.
    names: HashMap<String, (String, Vec<String>)>,
    variables: usize,
}

impl<'a> Writer<'a> {
    fn new(instructions: &'a Instructions, key: Option<usize>) -> Self {
        let (conditions, extractions) = (Vec::new(), Vec::new());
        Self {
            instructions,
            key,
            conditions,
            extractions,
            statements: String::new(),
            names: HashMap::new(),
            variables: 0,
        }
    }

    fn variable(&mut self) -> String {
        self.variables += 1;
        format!("_{}", self.variables)
    }

    fn rule(mut self, rule: &Rule, number: usize, defines: bool) -> Result<String, String> {
        let (opcode, operands) = root(rule);
        self.statements = format!("s.by_rule({number});\n");
        if rule.features != 0 {
            self.conditions.push(format!("s.has(Features({:#x}))", rule.features));
        }
        if self.key != Some(0) {
            self.test_type("s.operand(root, 0)", types_of(&rule.pattern));
        }
        self.operands("root", opcode, operands);
        self.conditions.extend(rule.guards.iter().map(|guard| format!("{guard}(s, root)")));
        let outcome = match &rule.replacement {
            Replacement::Function(name) => format!("{name}(s, root)"),
            Replacement::Expressions(expressions) => {
                for (position, expression) in expressions.iter().enumerate() {
                    let is_result =
                        defines && first_use(opcode) > 0 && position + 1 == expressions.len();
                    let value = self.expression(expression, is_result)?;
                    if is_result && !matches!(expression, Expression::Row { .. }) {
                        self.statements += &format!("s.copy_to_result(root, {});\n", value[0]);
                    }
                }
                "true".into()
            }
        };
        let (conditions, statements) =
            ([self.conditions, self.extractions].concat().join(" && "), self.statements);
        Ok(match conditions.is_empty() {
            true => format!("let _ = root;\n{statements}{outcome}\n"),
            false => format!("if {conditions} {{\n{statements}return {outcome};\n}}\nfalse\n"),
        })
    }

    fn test_type(&mut self, operand: &str, types: &[Type]) {
        if !types.is_empty() {
            let types: Vec<String> = types.iter().map(|ty| format!("{:#x}", ty.raw())).collect();
            self.conditions.push(format!("matches!(s.raw_type({operand}), {})", types.join(" | ")));
        }
    }

    fn operands(&mut self, inst: &str, opcode: Opcode, patterns: &[Pattern]) {
        for (pattern, position) in patterns.iter().zip(first_use(opcode)..) {
            let operand = format!("s.operand({inst}, {position})");
            if inst != "root" || self.key != Some(position) {
                self.test_type(&operand, types_of(pattern));
            }
            match pattern {
                Pattern::Number(value) => {
                    self.conditions.push(format!("s.is_number({operand}, {value})"))
                }
                Pattern::Node { opcode, operands, .. } => {
                    let inner = self.variable();
                    self.conditions.push(format!(
                        "let Some({inner}) = s.foldable({operand}.virt(), {})",
                        opcode.shared_name()
                    ));
                    self.operands(&inner, *opcode, operands);
                }
                Pattern::Name { name, .. } if name == "_" => {}
                Pattern::Name { name, .. } if self.names.contains_key(name) => {
                    self.conditions.push(format!("{operand} == {}", self.names[name].0));
                }
                Pattern::Name { name, extractor: Some(extractor), .. } => {
                    let found = self.variable();
                    self.extractions.push(format!(
                        "let Some({found}) = {}(s, {inst}, {operand}.virt())",
                        extractor.name
                    ));
                    let parts = (0..extractor.operands).map(|part| format!("{found}[{part}]"));
                    self.names.insert(name.clone(), (operand, parts.collect()));
                }
                Pattern::Name { name, extractor: None, .. } => {
                    let found = self.variable();
                    self.statements += &format!("let {found} = {operand};\n");
                    self.names.insert(name.clone(), (operand, vec![found]));
                }
            }
        }
    }

    fn expressions(&mut self, expressions: &[Expression]) -> Result<Vec<String>, String> {
        let values: Result<Vec<_>, _> =
            expressions.iter().map(|operand| self.expression(operand, false)).collect();
        Ok(values?.concat())
    }

    /// Writes the statements that compute `expression`, and returns the code of its operands.
    fn expression(
        &mut self,
        expression: &Expression,
        is_result: bool,
    ) -> Result<Vec<String>, String> {
        match expression {
            Expression::Number(value) => Ok(vec![format!("Operand::imm({value})")]),
            Expression::Name(name) => self
                .names
                .get(name)
                .map(|found| found.1.clone())
                .ok_or_else(|| format!("the pattern has no `{name}`")),
            Expression::Call { name, operands } => {
                let (operands, value) = (self.expressions(operands)?, self.variable());
                self.statements += &format!("let {value} = {name}(s, {});\n", operands.join(", "));
                Ok(vec![value])
            }
            Expression::Row { name, result, ty, operands } => {
                let row = self.instructions.row(name).expect("the parser has found the row");
                let uses = self.expressions(operands)?;
                let wanted: Vec<Part> = row
                    .operands
                    .iter()
                    .filter(|operand| !operand.def)
                    .flat_map(|operand| operand.parts.clone())
                    .collect();
                if uses.len() != wanted.len() {
                    return Err(format!(
                        "`{name}` takes {} operands, not {}",
                        wanted.len(),
                        uses.len()
                    ));
                }
                if uses
                    .iter()
                    .zip(wanted)
                    .any(|(code, part)| code.starts_with("Operand::imm") && part != Part::Immediate)
                {
                    return Err(format!("`{name}` wants a register where the rule has a number"));
                }
                let mut definitions = Vec::new();
                for position in 0..row.operands.iter().filter(|operand| operand.def).count() {
                    let register = match ty {
                        _ if is_result && position == *result => "s.operand(root, 0)".into(),
                        Some(ty) => format!("s.temporary({:#x})", ty.raw()),
                        None => "s.temporary(s.raw_type(s.operand(root, 0)))".into(),
                    };
                    definitions.push(self.variable());
                    self.statements += &format!("let {} = {register};\n", definitions[position]);
                }
                let operands = [&definitions[..], &uses].concat().join(", ");
                self.statements +=
                    &format!("s.emit(inst::{}, &[{operands}]);\n", constant_name(name));
                Ok(definitions.into_iter().skip(*result).take(1).collect())
            }
        }
    }
}
