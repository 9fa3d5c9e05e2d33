//! Puts into words the steps that the legalizer took with each type and each operation.

use std::ops::Range;

use lanewright_isel::legalize::{Legality, TypeStep};
use lanewright_mir::opcode::*;
use lanewright_mir::{Function, InstId, Machine, Operand, OperandKind, SymbolTarget, Type};
use serde_json::{Value, json};

use crate::column::Place;
use crate::grouping::{grouped, tallied};
use crate::snapshot::Snapshot;

/// The most opcodes that a step names.
const LISTED_OPCODES: usize = 6;

/// A type or an operation that the target does not have.
pub(crate) struct Illegal {
    pub subject: String,
    pub steps: Vec<String>,
    pub places: Vec<Place>,
}

impl Illegal {
    pub fn json(&self) -> Value {
        json!({ "subject": self.subject, "steps": self.steps, "places": self.places })
    }
}

/// Those of the results of `input`, which is shown in `column`, that no register holds.
pub(crate) fn types(input: &Snapshot, column: usize, legality: &Legality) -> Vec<Illegal> {
    let function = &input.function;
    let results = input.insts.iter().flat_map(|&inst| {
        let values = function.operands_of(inst).iter().filter_map(|it| it.as_def());
        values.filter_map(move |it| Some((function.type_of(it), (column, input.row_of(inst)?))))
    });
    let illegal = results.filter(|&(ty, _)| ty != Type::NONE && !legality.holds(ty));
    let entry = |(ty, places): (Type, _)| Illegal {
        subject: ty.to_string(),
        steps: type_steps(ty, legality),
        places,
    };
    grouped(illegal).into_iter().map(entry).collect()
}

fn type_steps(mut ty: Type, legality: &Legality) -> Vec<String> {
    let mut steps = Vec::new();
    while let Ok(step) = legality.step(ty) {
        let (verb, next) = match step {
            TypeStep::Legal => break,
            TypeStep::Promote(wide) if ty.is_vector() => ("elements promoted to", wide),
            TypeStep::Promote(wide) => ("promoted to", wide),
            TypeStep::Widen(long) => ("widened to", long),
            TypeStep::Halve => ("split into two of", ty.halved()),
            TypeStep::Scalarize => ("scalarized to", ty.element()),
            TypeStep::Soften => ("softened to", ty.as_int()),
        };
        steps.push(format!("{verb} {next}"));
        ty = next;
    }
    steps
}

/// The function that the legalizer left, in which the instructions that it dropped can still be read.
pub(crate) struct Rewrites<'a> {
    pub function: &'a Function,
    pub machine: &'a Machine,
}

impl Rewrites<'_> {
    /// The type that says most about an instruction: its vector with the widest lanes, or else its
    /// widest number.
    fn type_of(&self, inst: InstId) -> Type {
        let values = self.function.operands_of(inst).iter().filter_map(|it| it.as_virt());
        let types = values.map(|value| self.function.type_of(value)).rev();
        let widest = types.max_by_key(|ty| (ty.is_vector(), !ty.is_pointer(), ty.lane_bits()));
        widest.unwrap_or(Type::NONE)
    }

    pub fn subject(&self, inst: InstId) -> String {
        let name = self.machine.name_of(self.function.insts[inst].opcode);
        let types = |operand: &Operand| Some(self.function.type_of(operand.as_virt()?));
        let ends = match self.function.operands_of(inst) {
            [to, from] if to.is_def() => types(from).zip(types(to)),
            _ => None,
        };
        match (self.type_of(inst), ends) {
            (Type::NONE, _) => name.into(),
            (_, Some((from, to))) if from != to && !from.is_pointer() => {
                format!("{name} from {from} to {to}")
            }
            (ty, _) => format!("{name} on {ty}"),
        }
    }

    /// What it amounts to that `made` stands in place of `inst`.
    pub fn step(&self, inst: InstId, made: Range<InstId>) -> String {
        let made: Vec<_> = (made.start.0..made.end.0).map(InstId).collect();
        let outcome = (self.accesses(inst, &made))
            .or_else(|| self.retyping(inst, &made))
            .or_else(|| self.call(&made))
            .unwrap_or_else(|| self.lowering(&made));
        format!("{}: {outcome}", self.subject(inst))
    }

    fn accesses(&self, inst: InstId, made: &[InstId]) -> Option<String> {
        let access = |inst: InstId| Some(self.function.insts[inst].memory.ty);
        let own = access(inst).filter(|&ty| ty != Type::NONE)?;
        let types = made.iter().filter_map(|&it| access(it)).filter(|&ty| ty != Type::NONE);
        let words: Vec<_> = (tallied(types).into_iter())
            .map(|(ty, count)| match count {
                1 if ty == own => String::new(),
                1 => ty.to_string(),
                count => format!("{count} of {ty}"),
            })
            .collect();
        (!words.concat().is_empty() && !words.contains(&String::new()))
            .then(|| format!("memory is accessed as {}", words.join(" and ")))
    }

    /// The same operation on another type.
    fn retyping(&self, inst: InstId, made: &[InstId]) -> Option<String> {
        let opcode = self.function.insts[inst].opcode;
        let twins: Vec<_> =
            made.iter().filter(|&&it| self.function.insts[it].opcode == opcode).collect();
        let (old, new, count) = (self.type_of(inst), self.type_of(**twins.first()?), twins.len());
        let lanes = |ty: Type| if ty.is_vector() { ty.count().min } else { 1 };
        Some(match () {
            () if old == Type::NONE || new == Type::NONE || opcode == G_BITCAST => return None,
            () if old.is_vector() && !new.is_vector() => format!("scalarized to {count} of {new}"),
            () if new.lane_bits() > old.lane_bits()
                && old.is_vector()
                && lanes(new) == lanes(old) =>
            {
                format!("elements promoted to {new}")
            }
            () if new.lane_bits() > old.lane_bits() && !old.is_vector() => {
                format!("promoted to {new}")
            }
            () if lanes(new) > lanes(old) && new.element() == old.element() => {
                format!("widened to {} lanes", new.count())
            }
            () if new.min_bits() < old.min_bits() && count > 1 => {
                format!("split into {count} of {new}")
            }
            () => return None,
        })
    }

    fn call(&self, made: &[InstId]) -> Option<String> {
        let function = self.function;
        let call = made.iter().find(|&&it| function.insts[it].opcode == G_CALL)?;
        let callee =
            function.operands_of(*call).iter().find(|it| it.kind == OperandKind::Symbol)?;
        let SymbolTarget::External(name) = function.symbols[callee.symbol()].target else {
            return None;
        };
        Some(format!("a call of {}", String::from_utf8_lossy(name.of(&function.bytes))))
    }

    fn lowering(&self, made: &[InstId]) -> String {
        let opcodes = made.iter().map(|&it| self.function.insts[it].opcode);
        let working =
            opcodes.filter(|&it| !matches!(it, G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF));
        let names = tallied(working.map(|opcode| self.machine.name_of(opcode)));
        let listed: Vec<_> = names.iter().take(LISTED_OPCODES).map(|entry| entry.0).collect();
        match names.len() {
            0 => "needs no instruction".into(),
            1..=LISTED_OPCODES => format!("lowered to {}", listed.join(", ")),
            _ => format!("lowered to {} and others", listed.join(", ")),
        }
    }
}

/// Each of `steps` once, with how often it was taken.
pub(crate) fn without_repeats(steps: Vec<String>) -> Vec<String> {
    let count = |(step, times): (String, usize)| match times {
        1 => step,
        times => format!("{step} ({times} times)"),
    };
    tallied(steps).into_iter().map(count).collect()
}
