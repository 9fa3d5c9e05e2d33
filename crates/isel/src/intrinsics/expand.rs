//! Runs the steps of a declaration, which write the instructions for one call.

use lanewright_mir::{Opcode, Operand, OperandKind, RegClass, Type, VirtReg};
use smallvec::SmallVec;

use super::{Declaration, Intrinsics, Step, Values, run};
use crate::builder::Operands;
use crate::{Builder, Result};

/// What an `@function` of a description gets. The call has its declared signature.
pub struct Call<'a> {
    /// Without `llvm.` and without types.
    pub name: &'static str,
    /// The leaves of an aggregate stand for it, here and among the results.
    pub arguments: &'a [VirtReg],
    pub results: &'a [Type],
    /// What the description gives the function.
    pub operands: &'a [Operand],
    /// The type that the description gives it, or else that of the call's result.
    pub ty: Type,
}

impl Call<'_> {
    pub fn register(&self, index: usize) -> VirtReg {
        self.operands[index].virt()
    }

    /// An operand that is the name of a row or of a generic opcode.
    pub fn opcode(&self, index: usize) -> Opcode {
        Opcode(self.operands[index].small_imm() as u16)
    }

    /// An operand that is a number, or an argument that the signature makes a constant.
    pub fn number(&self, b: &Builder, index: usize) -> i64 {
        match self.operands[index].as_virt() {
            Some(register) => b.immediate_value(register).expect("a declared immediate"),
            None => b.function.imm_value(self.operands[index]),
        }
    }
}

impl Intrinsics {
    pub(super) fn expand(
        &self,
        b: &mut Builder,
        declaration: &Declaration,
        arguments: &[VirtReg],
        results: &[Type],
    ) -> Result<Values> {
        let (mut stack, mut starts) = (Operands::new(), SmallVec::<[usize; 8]>::new());
        let usual = results.first().copied().or(arguments.first().map(|&first| b.type_of(first)));
        let or_usual = |ty| if ty == 0 { usual.unwrap_or(Type::NONE) } else { Type::from_raw(ty) };
        for &step in &self.steps[run(declaration.steps)] {
            let last = stack.len().wrapping_sub(1);
            match step {
                Step::Argument(index) => stack.push(arguments[usize::from(index)].into()),
                Step::Negated(index) => {
                    let value = b.immediate_value(arguments[usize::from(index)]);
                    stack.push(b.function.imm(-value.expect("a declared immediate")));
                }
                Step::Number(number) => stack.push(Operand::imm(number)),
                Step::Absent => stack.push(Operand::NONE),
                Step::Typed(ty) => stack[last] = typed(b, stack[last], Type::from_raw(ty)).into(),
                Step::Member(class) => stack[last] = stack[last].member_of(RegClass(class)),
                Step::Open => starts.push(stack.len()),
                Step::Emit { opcode, first, members, ty } => {
                    let start = starts.pop().expect("an open expression");
                    let wanted = if starts.is_empty() && ty == 0 { &results[start..] } else { &[] };
                    let mut types: SmallVec<[Type; 4]> = SmallVec::from_slice(wanted);
                    types.insert_many(0, (0..first).map(|_| or_usual(ty)));
                    types.extend(wanted.is_empty().then(|| or_usual(ty)));
                    let members = members.map(RegClass);
                    let values = b.instruction(Opcode(opcode), &types, members, &stack[start..])?;
                    let values = values.into_iter().take(types.len()).skip(first.into());
                    stack.truncate(start);
                    stack.extend(values.map(Operand::from));
                }
                Step::Call { function, ty } => {
                    let start = starts.pop().expect("an open expression");
                    let (name, operands) = (self.name(declaration), &stack[start..]);
                    let call = Call { name, arguments, results, operands, ty: or_usual(ty) };
                    let values = (self.function)(function, b, &call)?;
                    stack.truncate(start);
                    stack.extend(values.into_iter().map(Operand::from));
                }
            }
        }
        debug_assert!(stack.len() >= results.len(), "results of {}", self.name(declaration));
        Ok(stack.iter().zip(results).map(|(&value, &ty)| typed(b, value, ty)).collect())
    }
}

pub(super) fn typed(b: &mut Builder, operand: Operand, ty: Type) -> VirtReg {
    match operand.kind {
        OperandKind::None => b.undefined(ty),
        OperandKind::Virt if b.type_of(operand.virt()) == ty => operand.virt(),
        OperandKind::Virt => b.bitcast(ty, operand.virt()),
        _ => b.constant(ty, b.function.imm_value(operand)),
    }
}
