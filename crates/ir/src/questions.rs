//! `llvm.is.constant` and `llvm.objectsize`: questions that unoptimised IR leaves to the back end.
//!
//! The code that an answer rules out may be impossible to compile or to link, as under
//! `if (__builtin_constant_p(x))`, so its blocks must become unreachable at every level.

use rustc_hash::FxHashMap;

use crate::{BinaryOp, Body, Call, CastOp, Constant, InstKind, Intrinsic, Module, Value, View};

impl View<'_> {
    /// The result of `call`, if it asks one of these questions.
    pub fn answer(self, call: &Call) -> Option<i64> {
        match (self.intrinsic(call.callee)?, self.operands(call.args)) {
            (Intrinsic::IsConstant, &[value]) => Some(self.is_manifest(value).into()),
            (Intrinsic::ObjectSize, &[_, least, ..]) => Some(self.int(least)? as i64 - 1),
            _ => None,
        }
    }

    /// Whether `value` is a constant that depends on no address.
    fn is_manifest(self, value: Value) -> bool {
        use Constant::*;
        match self.constant(value) {
            None | Some(Global(_) | BlockAddress { .. } | DsoLocalEquivalent(_) | NoCfi(_)) => {
                false
            }
            Some(constant) => {
                let mut all = true;
                constant.for_each_operand(|operand| all &= self.is_manifest(operand));
                all
            }
        }
    }
}

/// The integers that follow from answers, zero-extended.
struct Answers<'v> {
    view: View<'v>,
    known: FxHashMap<Value, u64>,
}

impl Answers<'_> {
    fn unsigned(&self, value: Value) -> Option<u64> {
        self.view.int(value).or_else(|| self.known.get(&value).copied())
    }

    fn signed(&self, value: Value) -> Option<i64> {
        let unused = self.unused_bits(value)?;
        Some((self.unsigned(value)? << unused) as i64 >> unused)
    }

    fn unused_bits(&self, value: Value) -> Option<u32> {
        64u32.checked_sub(self.view.types().int_bits(self.view.type_of(value))?)
    }

    fn evaluate(&self, kind: InstKind) -> Option<u64> {
        match kind {
            InstKind::Call(call) => {
                let call = &self.view.body.calls[call];
                match self.view.intrinsic(call.callee)? {
                    Intrinsic::Expect | Intrinsic::ExpectWithProbability => {
                        self.unsigned(*self.view.operands(call.args).first()?)
                    }
                    _ => self.view.answer(call).map(i64::cast_unsigned),
                }
            }
            InstKind::Cast { op: CastOp::Trunc | CastOp::ZExt, value } => self.unsigned(value),
            InstKind::Cast { op: CastOp::SExt, value } => {
                self.signed(value).map(i64::cast_unsigned)
            }
            InstKind::Select { condition, if_true, if_false } => {
                self.unsigned(if self.unsigned(condition)? != 0 { if_true } else { if_false })
            }
            InstKind::ICmp { predicate, lhs, rhs } => {
                let order = match predicate.is_signed() {
                    true => self.signed(lhs)?.cmp(&self.signed(rhs)?),
                    false => self.unsigned(lhs)?.cmp(&self.unsigned(rhs)?),
                };
                Some(predicate.holds_for(order).into())
            }
            InstKind::Binary { op, lhs, rhs } => self.binary(op, [lhs, rhs]),
            _ => None,
        }
    }

    fn binary(&self, op: BinaryOp, operands: [Value; 2]) -> Option<u64> {
        let has = |number| operands.iter().any(|&it| self.signed(it) == Some(number));
        let [x, y] = operands.map(|it| self.unsigned(it));
        Some(match op {
            BinaryOp::And | BinaryOp::Mul if has(0) => 0,
            BinaryOp::Or if has(-1) => u64::MAX,
            BinaryOp::And => x? & y?,
            BinaryOp::Or => x? | y?,
            BinaryOp::Xor => x? ^ y?,
            BinaryOp::Add => x?.wrapping_add(y?),
            BinaryOp::Sub => x?.wrapping_sub(y?),
            BinaryOp::Mul => x?.wrapping_mul(y?),
            BinaryOp::UDiv => x?.checked_div(y?)?,
            _ => return None,
        })
    }
}

impl Body {
    /// Makes a jump of each branch that the answers decide. Phis keep the edges that this removes,
    /// so it comes after verification.
    #[cold]
    pub fn follow_answers(&mut self, module: &Module) {
        let view = self.view(module);
        if self.calls.values().iter().all(|call| view.answer(call).is_none()) {
            return;
        }
        let mut answers = Answers { view, known: FxHashMap::default() };
        let mut jumps = Vec::new();
        for &block in self.order() {
            for inst in self.block_insts(block) {
                if let Some(result) = inst.result.some().map(Value::local)
                    && let Some(unused) = answers.unused_bits(result)
                    && let Some(number) = answers.evaluate(inst.kind)
                {
                    answers.known.insert(result, number & u64::MAX >> unused);
                }
            }
            let target = match self.terminator(block).kind {
                InstKind::CondBr { condition, if_true, if_false } => {
                    answers.unsigned(condition).map(|it| if it != 0 { if_true } else { if_false })
                }
                InstKind::Switch { value, default, cases } => answers.unsigned(value).map(|it| {
                    let mut cases = cases.of(&self.edges).iter();
                    let found = cases.find(|case| answers.unsigned(case.value) == Some(it));
                    found.map_or(default, |case| case.block)
                }),
                _ => None,
            };
            jumps.extend(target.map(|target| (self.blocks[block].insts.range().end - 1, target)));
        }
        for &(terminator, target) in &jumps {
            self.insts.values_mut()[terminator].kind = InstKind::Br(target);
        }
        if !jumps.is_empty() {
            self.order_blocks().expect("these edges were there before");
        }
    }
}
