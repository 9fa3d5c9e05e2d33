//! Inline assembly that has no instructions, of which only the constraints are left: the barrier
//! that it is, the registers that it destroys, and inputs that come back as outputs.

use lanewright_ir::{self as ir, Constant, Inst};
use lanewright_mir::opcode::{G_ANYEXT, INLINEASM};
use lanewright_mir::{Operand, Role, Type, Unsupported, VirtReg};
use smallvec::SmallVec;

use super::Translation;
use super::aggregates::Leaves;
use crate::Result;
use crate::builder::Operands;

/// Whether a template is nothing but white space and comments.
fn is_blank(template: &str) -> bool {
    let mut rest = template.trim_start();
    loop {
        let comment = match rest.strip_prefix("/*") {
            Some(inside) => inside.split_once("*/"),
            None => rest.strip_prefix('#').map(|line| line.split_once('\n').unwrap_or_default()),
        };
        match comment {
            Some((_, after)) => rest = after.trim_start(),
            None => return rest.is_empty(),
        }
    }
}

/// The codes in a constraint, such as `r`, `m` and `{ax}` in `rm|{ax}`.
fn codes(mut constraint: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match constraint.chars().next()? {
            '{' => constraint.find('}').map_or(constraint.len(), |end| end + 1),
            '0'..='9' => constraint.find(|c: char| !c.is_ascii_digit()).unwrap_or(constraint.len()),
            other => other.len_utf8(),
        };
        let code;
        (code, constraint) = constraint.split_at(length);
        Some(code)
    })
}

impl Translation<'_, '_> {
    pub(super) fn inline_assembly(&mut self, inst: &Inst, call: &ir::Call) -> Result<()> {
        let Some(Constant::InlineAsm(assembly)) = self.ir.constant(call.callee) else {
            return Err(Unsupported::new("callbr of anything but inline assembly"));
        };
        if !is_blank(&String::from_utf8_lossy(assembly.template)) {
            return Err(Unsupported::new("inline assembly with instructions"));
        }
        let constraints = String::from_utf8_lossy(assembly.constraints);
        let refuse =
            || Unsupported::new(format_args!("the inline assembly constraints \"{constraints}\""));
        let shape = self.shape(self.ir.body.result_type(inst))?;
        let mut results: Leaves = shape.iter().map(|&(ty, _)| self.b.undefined(ty)).collect();
        let mut arguments = self.ir.operands(call.args).iter();
        // For each output, its constraint and the result that it is, unless it is in memory.
        let mut outputs = SmallVec::<[(&str, Option<usize>); 4]>::new();
        let (mut definitions, mut uses) = (Operands::new(), Operands::new());
        let mut passed = SmallVec::<[(usize, VirtReg); 4]>::new();

        for constraint in
            constraints.split(',').filter(|code| !code.is_empty() && !code.starts_with('!'))
        {
            if let Some(name) = constraint.strip_prefix("~{") {
                uses.extend(self.b.context.target.clobber_constraint(name.trim_end_matches('}')));
            } else if let Some(output) = constraint.strip_prefix('=') {
                let direct = outputs.iter().filter(|output| output.1.is_some()).count();
                outputs.push((output, (!output.contains('*')).then_some(direct)));
                if output.contains('*') {
                    arguments.next();
                }
            } else {
                let argument = *arguments.next().ok_or_else(refuse)?;
                let tie = codes(constraint).find_map(|code| code.parse::<usize>().ok());
                // Nothing reads an input that is not tied.
                let Some(&(output, result)) = tie.and_then(|tie| outputs.get(tie)) else {
                    continue;
                };
                let Some(result) = result.filter(|&result| result < results.len()) else {
                    continue;
                };
                let input = self.value(argument)?;
                let ty = self.b.type_of(input);
                let pin = codes(output)
                    .find_map(|code| self.b.context.target.register_constraint(code, ty));
                let Some(pin) = pin.filter(|_| self.b.context.legality.holds(ty)) else {
                    passed.push((result, input));
                    continue;
                };
                let copy = self.b.register(ty);
                definitions
                    .push(Operand::def(copy).with_role(Role::DEF | Role::TIED).pinned_to(pin));
                uses.push(Operand::from(input).with_role(Role::TIED).pinned_to(pin));
                passed.push((result, copy));
            }
        }
        definitions.extend(uses);
        self.b.emit(INLINEASM, &definitions);
        for (result, value) in passed {
            let (from, to) = (self.b.type_of(value), shape[result].0);
            results[result] = if from == to {
                value
            } else {
                let [from, wanted] = [from, to].map(|ty| ty.bits().map(Type::int));
                let bits = self.b.bitcast(from.ok_or_else(refuse)?, value);
                let bits = self.b.fit(G_ANYEXT, wanted.ok_or_else(refuse)?, bits);
                self.b.bitcast(to, bits)
            };
        }
        self.define(inst.result, &results);
        Ok(())
    }
}
