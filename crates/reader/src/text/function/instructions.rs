//! The grammar of instructions, other than calls and those that touch memory.

use lanewright_ir::{BinaryOp, CastOp, Edge, InstFlags, InstKind, TailKind, TypeId, Value};
use lanewright_support::Span;

use super::{FunctionParser, Parsed};
use crate::text::constants::is_operator;
use crate::text::cursor::{Cursor, spelling};
use crate::text::{Locate, Result, fail};

const NO_FLAGS: InstFlags = InstFlags::empty();
const WRAP: InstFlags = InstFlags::NUW.union(InstFlags::NSW);

/// Whether `word` starts an instruction.
pub fn is_instruction_keyword(word: &[u8]) -> bool {
    matches!(word, b"store" | b"br" | b"call" | b"ret" | b"unreachable" | b"switch" | b"invoke")
        || matches!(word, b"tail" | b"musttail" | b"notail" | b"callbr" | b"indirectbr" | b"resume")
        || matches!(word, b"load" | b"alloca" | b"fence" | b"cmpxchg" | b"atomicrmw" | b"va_arg")
        || matches!(word, b"phi" | b"freeze" | b"landingpad")
        || is_funclet_keyword(word)
        || is_operator(word)
}

fn is_funclet_keyword(word: &[u8]) -> bool {
    matches!(word, b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret")
}

/// An instruction without a result.
#[inline(always)]
pub fn effect(kind: InstKind) -> Result<Parsed> {
    Ok((kind, NO_FLAGS, TypeId::VOID))
}

impl<'a> FunctionParser<'_, '_, 'a> {
    /// Handles the instructions that make up nearly all of any function. Their parsers are inlined,
    /// because a result that is stored by fields and loaded by words stalls the processor.
    #[inline(always)]
    pub(super) fn instruction(&mut self, is_named: bool) -> Result<Parsed> {
        let start = self.text.position;
        let word = match self.text.peek() {
            b'l' if self.text.eat_keyword("load") => return self.load(),
            b's' if self.text.eat_keyword("store") => return self.store(),
            b'g' if self.text.eat_keyword("getelementptr") => return self.get_element_pointer(),
            b'a' if self.text.eat_keyword("alloca") => return self.alloca(),
            b'b' if self.text.eat_keyword("br") => return self.branch(),
            b'c' if self.text.eat_keyword("call") => return self.call(TailKind::None, is_named),
            b'p' if self.text.eat_keyword("phi") => return self.phi(),
            b'i' if self.text.eat_keyword("icmp") => return self.compare_integers(start),
            _ => self.text.word(),
        };
        if self.text.byte_at(start + word.len()) == b':' {
            return not_an_instruction(self.text, is_named);
        }
        self.text.advance(word.len());
        let word = spelling(word);
        if let Some(op) = CastOp::from_name(word) {
            self.cast(op)
        } else if let Some(op) = BinaryOp::from_name(word) {
            self.binary(op)
        } else {
            self.other_instruction(word, start, is_named)
        }
    }

    #[inline(always)]
    fn compare_integers(&mut self, start: usize) -> Result<Parsed> {
        let has_flag = self.text.eat_keyword("samesign");
        let flags = if has_flag { InstFlags::SAME_SIGN } else { NO_FLAGS };
        let predicate = self.int_predicate()?;
        let (lhs, rhs, ty) = self.operand_pair()?;
        let ty = self.scope.body.types.shaped_like(ty, TypeId::I1).at(start)?;
        Ok((InstKind::ICmp { predicate, lhs, rhs }, flags, ty))
    }

    #[inline(never)]
    fn other_instruction(&mut self, word: &str, start: usize, is_named: bool) -> Result<Parsed> {
        match word {
            "ret" => {
                let ty = self.ty()?;
                effect(InstKind::Ret((ty != TypeId::VOID).then(|| self.value(ty)).transpose()?))
            }
            "unreachable" => effect(InstKind::Unreachable),
            "resume" => effect(InstKind::Resume(self.typed_value()?.0)),
            "switch" => self.switch(),
            "indirectbr" => {
                let (address, _) = self.typed_value()?;
                self.text.expect(b',')?;
                effect(InstKind::IndirectBr { address, targets: self.targets()? })
            }
            "tail" => self.marked_call(TailKind::Tail, is_named),
            "musttail" => self.marked_call(TailKind::MustTail, is_named),
            "notail" => self.marked_call(TailKind::NoTail, is_named),
            "invoke" => self.invoke(is_named),
            "callbr" => self.call_branch(is_named),
            "landingpad" => self.landing_pad(),
            "fence" => self.fence(),
            "cmpxchg" => self.compare_exchange(),
            "atomicrmw" => self.read_modify_write(),
            "fcmp" | "fneg" | "select" => self.float_capable(word, start),
            _ if is_funclet_keyword(word.as_bytes()) => {
                fail(start, "funclet exception handling (catchpad, cleanuppad) is not supported")
            }
            _ => {
                let (kind, ty) = self.flagless(word, start, is_named)?;
                Ok((kind, NO_FLAGS, ty))
            }
        }
    }

    /// The instructions that can have fast-math flags and have no function of their own.
    fn float_capable(&mut self, word: &str, start: usize) -> Result<Parsed> {
        let flags = self.flags(InstFlags::FAST)?;
        let (kind, ty) = match word {
            "fcmp" => {
                let predicate = self.float_predicate()?;
                let (lhs, rhs, ty) = self.operand_pair()?;
                let ty = self.scope.body.types.shaped_like(ty, TypeId::I1).at(start)?;
                (InstKind::FCmp { predicate, lhs, rhs }, ty)
            }
            "fneg" => {
                let (value, ty) = self.typed_value()?;
                (InstKind::FNeg(value), ty)
            }
            _ => {
                let (condition, _) = self.typed_value()?;
                let (if_true, ty) = self.next_typed_value()?;
                let (if_false, _) = self.next_typed_value()?;
                (InstKind::Select { condition, if_true, if_false }, ty)
            }
        };
        Ok((kind, flags, ty))
    }

    fn flagless(&mut self, word: &str, start: usize, is_named: bool) -> Result<(InstKind, TypeId)> {
        Ok(match word {
            "freeze" => {
                let (value, ty) = self.typed_value()?;
                (InstKind::Freeze(value), ty)
            }
            "extractelement" => {
                let (vector, ty) = self.typed_value()?;
                let (index, _) = self.next_typed_value()?;
                (InstKind::ExtractElement { vector, index }, self.scope.body.types.scalar(ty))
            }
            "insertelement" => {
                let (vector, ty) = self.typed_value()?;
                let (element, _) = self.next_typed_value()?;
                let (index, _) = self.next_typed_value()?;
                (InstKind::InsertElement { vector, element, index }, ty)
            }
            "shufflevector" => {
                let (lhs, ty) = self.typed_value()?;
                let (rhs, _) = self.next_typed_value()?;
                let (mask, shape) = self.next_typed_value()?;
                let types = &mut self.scope.body.types;
                let ty = types.shaped_like(shape, types.scalar(ty)).at(start)?;
                (InstKind::ShuffleVector { lhs, rhs, mask }, ty)
            }
            "extractvalue" => {
                let (aggregate, ty) = self.typed_value()?;
                let (indices, member) = self.member_path(ty)?;
                (InstKind::ExtractValue { aggregate, indices }, member)
            }
            "insertvalue" => {
                let (aggregate, ty) = self.typed_value()?;
                let (value, _) = self.next_typed_value()?;
                let (indices, _) = self.member_path(ty)?;
                (InstKind::InsertValue { aggregate, value, indices }, ty)
            }
            "va_arg" => {
                let (list, _) = self.typed_value()?;
                self.text.expect(b',')?;
                (InstKind::VaArg { list }, self.ty()?)
            }
            _ => return not_an_instruction(self.text.moved_to(start), is_named),
        })
    }

    /// `type lhs, rhs`.
    fn operand_pair(&mut self) -> Result<(Value, Value, TypeId)> {
        let (lhs, ty) = self.typed_value()?;
        self.text.expect(b',')?;
        Ok((lhs, self.value(ty)?, ty))
    }

    #[inline(always)]
    fn binary(&mut self, op: BinaryOp) -> Result<Parsed> {
        use BinaryOp::*;
        let flags = self.flags(match op {
            Add | Sub | Mul | Shl => WRAP,
            UDiv | SDiv | LShr | AShr => InstFlags::EXACT,
            Or => InstFlags::DISJOINT,
            URem | SRem | And | Xor => NO_FLAGS,
            FAdd | FSub | FMul | FDiv | FRem => InstFlags::FAST,
        })?;
        let (lhs, rhs, ty) = self.operand_pair()?;
        Ok((InstKind::Binary { op, lhs, rhs }, flags, ty))
    }

    #[inline(always)]
    fn cast(&mut self, op: CastOp) -> Result<Parsed> {
        let flags = self.flags(match op {
            CastOp::Trunc => WRAP,
            CastOp::ZExt | CastOp::UiToFp => InstFlags::NON_NEGATIVE,
            CastOp::FpTrunc | CastOp::FpExt => InstFlags::FAST,
            _ => NO_FLAGS,
        })?;
        let (value, _) = self.typed_value()?;
        self.text.expect_keyword("to")?;
        Ok((InstKind::Cast { op, value }, flags, self.ty()?))
    }

    #[inline(always)]
    fn phi(&mut self) -> Result<Parsed> {
        let (flags, ty) = (self.flags(InstFlags::FAST)?, self.ty()?);
        let first = self.scope.body.edges.len();
        // In a block without predecessors the list is empty.
        let mut continues = self.text.peek() == b'[';
        while continues {
            self.text.expect(b'[')?;
            let value = self.value(ty)?;
            self.text.expect(b',')?;
            let block = self.label()?;
            self.text.expect(b']')?;
            self.scope.body.edges.push(Edge { value, block });
            continues = self.text.eat_operand_comma();
        }
        Ok((InstKind::Phi { incoming: Span::since(first, &self.scope.body.edges) }, flags, ty))
    }

    #[inline(always)]
    fn branch(&mut self) -> Result<Parsed> {
        if self.text.eat_keyword("label") {
            return effect(InstKind::Br(self.label()?));
        }
        let (condition, _) = self.typed_value()?;
        self.text.expect(b',')?;
        let if_true = self.target()?;
        self.text.expect(b',')?;
        effect(InstKind::CondBr { condition, if_true, if_false: self.target()? })
    }

    fn switch(&mut self) -> Result<Parsed> {
        let (value, _) = self.typed_value()?;
        self.text.expect(b',')?;
        let (default, first) = (self.target()?, self.scope.body.edges.len());
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            let (value, _) = self.typed_constant(0)?;
            self.text.expect(b',')?;
            let block = self.target()?;
            self.scope.body.edges.push(Edge { value, block });
        }
        let cases = Span::since(first, &self.scope.body.edges);
        effect(InstKind::Switch { value, default, cases })
    }

    /// `[label %a, label %b]`.
    pub(super) fn targets(&mut self) -> Result<Span> {
        let first = self.scope.body.targets.len();
        self.text.expect(b'[')?;
        while self.text.list_continues(b']', self.scope.body.targets.len() == first)? {
            let target = self.target()?;
            self.scope.body.targets.push(target);
        }
        Ok(Span::since(first, &self.scope.body.targets))
    }

    fn landing_pad(&mut self) -> Result<Parsed> {
        let (ty, first) = (self.ty()?, self.scope.body.operands.len());
        let cleanup = self.text.eat_keyword("cleanup");
        while self.text.eat_keyword("catch") || self.text.eat_keyword("filter") {
            let (clause, _) = self.typed_constant(0)?;
            self.scope.body.operands.push(clause);
        }
        let clauses = Span::since(first, &self.scope.body.operands);
        Ok((InstKind::LandingPad { cleanup, clauses }, NO_FLAGS, ty))
    }

    /// Stores the indices of `extractvalue` or `insertvalue`, and finds the type that they lead to.
    fn member_path(&mut self, mut ty: TypeId) -> Result<(Span, TypeId)> {
        let first = self.scope.body.indices.len();
        self.text.expect(b',')?;
        loop {
            let (offset, index) = (self.text.position, self.text.number::<u32>()?);
            let Some(member) = self.scope.body.types.member(ty, index.into()) else {
                return fail(offset, format!("'{}' has no member {index}", self.show(ty)));
            };
            ty = member;
            self.scope.body.indices.push(index);
            if !self.text.eat_operand_comma() {
                return Ok((Span::since(first, &self.scope.body.indices), ty));
            }
        }
    }
}

#[cold]
fn not_an_instruction<T>(text: Cursor, is_named: bool) -> Result<T> {
    let is_label = text.peek() == b'"' || text.byte_at(text.position + text.word().len()) == b':';
    if !is_named && (is_label || text.peek() == b'}') {
        text.expected("a terminator such as 'ret' or 'br' to end the block")
    } else {
        text.expected("an instruction")
    }
}
