//! Checks calls: their arguments, what intrinsics ask of them, and `musttail`.

use super::{Check, Context, ModuleSummary};
use crate::{
    Call, CallingConv, CastOp, Constant, ConstrainedOp, GlobalId, Inst, InstKind, Intrinsic,
    ParamAttrs, ParamFlags, TypeId, Value, View, VpOp,
};

impl Context<'_> {
    /// Checks the attributes of a parameter or an argument of type `ty`.
    #[inline]
    pub(super) fn parameter(&self, ty: TypeId, attrs: &ParamAttrs) -> Check {
        if attrs.flags.intersects(ParamFlags::TYPED) {
            let role = "a parameter that stands for memory";
            self.such_that(self.types.is_pointer(ty), ty, "a pointer", role)?;
        }
        if attrs.flags.contains(ParamFlags::BY_VAL) {
            require!(attrs.ty != TypeId::NONE, "byval needs a type");
            let holds = self.types.is_sized(attrs.ty) && !self.types.is_scalable(attrs.ty);
            self.such_that(holds, attrs.ty, "a type with a fixed size", "what byval copies")?;
        }
        let both = ParamFlags::ZERO_EXT | ParamFlags::SIGN_EXT;
        require!(!attrs.flags.contains(both), "a parameter cannot be both zeroext and signext");
        Ok(())
    }

    #[inline]
    pub(super) fn result(&self, attrs: ParamAttrs) -> Check {
        require!(!attrs.flags.intersects(ParamFlags::TYPED), "a result cannot stand for memory");
        Ok(())
    }

    pub(super) fn call(
        &self,
        view: View,
        summary: &ModuleSummary,
        inst: &Inst,
        call: &Call,
    ) -> Check {
        let ty = call.function_type;
        self.such_that(self.types.is_function(ty), ty, "a function type", "the call")?;
        self.expect_pointer(call.callee, "the callee")?;
        let (signature, args) = (self.types.signature(ty), view.operands(call.args));
        let wanted = signature.params.len();
        let enough = args.len() == wanted || signature.vararg && args.len() > wanted;
        require!(enough, "the call has {} arguments, but its type has {wanted}", args.len());
        self.same(view.body.result_type(inst), signature.ret, "the result")?;
        if signature.ret != TypeId::VOID {
            self.value_type(signature.ret, "the result")?;
        }

        let global = view.as_global(call.callee);
        let intrinsic = view.intrinsic(call.callee);
        self.result(view.attributes().ret(call.attrs))?;
        let attrs = view.attributes().params(call.attrs);
        for (position, &argument) in args.iter().enumerate() {
            let ty = self.type_of(argument);
            if let Some(&param) = signature.params.get(position) {
                self.same(ty, param, "an argument")?;
            }
            if ty != TypeId::METADATA || intrinsic.is_none() {
                self.value_type(ty, "an argument")?;
            }
            if let Some(attrs) = attrs.get(position) {
                self.parameter(ty, attrs)?;
            }
        }

        if let InstKind::CallBr { .. } = inst.kind {
            let is_asm = matches!(view.constant(call.callee), Some(Constant::InlineAsm(_)));
            require!(is_asm, "callbr can only call inline assembly");
        }
        match global.zip(intrinsic) {
            Some(callee) => self.intrinsic_call(view, summary, inst, call, callee),
            None => Ok(()),
        }
    }

    fn intrinsic_call(
        &self,
        view: View,
        summary: &ModuleSummary,
        inst: &Inst,
        call: &Call,
        (id, intrinsic): (GlobalId, Intrinsic),
    ) -> Check {
        use Intrinsic::*;
        let (global, args) = (&self.module.globals[id], view.operands(call.args));
        let name = || global.display_name();
        self.same(call.function_type, global.value_type, "the call of an intrinsic")?;
        let ty = self.show(global.value_type);
        require!(summary.immediates[id].is_some(), "@{} cannot have the type {ty}", name());
        let mut immediates = summary.immediates[id].unwrap_or(0);
        while immediates != 0 {
            let position = immediates.trailing_zeros() as usize;
            let is_constant = self.int(args[position]).is_some();
            require!(is_constant, "argument {} of @{} must be a constant", position + 1, name());
            immediates &= immediates - 1;
        }
        let may_unwind = matches!(intrinsic, DoNothing | PatchPoint | GcStatepoint | Unknown);
        require!(
            may_unwind || matches!(inst.kind, InstKind::Call(_)),
            "@{} cannot be invoked",
            name()
        );

        let (types, result) = (self.types, view.body.result_type(inst));
        let int = |position: usize| self.int(args[position]).unwrap_or(0);
        let is_alignment = |position| int(position) == 0 || int(position).is_power_of_two();
        let element_bits = || types.min_bits(types.scalar(result));
        let operand_bits = || types.min_bits(types.scalar(self.type_of(args[0])));
        let lanes = |ty| types.lanes(ty).map(|count| (u64::from(count.min), count.scalable));
        let is_multiple = |whole, part, factor: usize| {
            lanes(whole) == lanes(part).map(|(min, scalable)| (min * factor as u64, scalable))
        };
        let valid = match intrinsic {
            Prefetch => int(1) < 2 && int(2) < 4 && int(3) < 2,
            Bswap | Vp(VpOp::Bswap) => element_bits() % 16 == 0,
            SCmp | UCmp => element_bits() >= 2,
            SMulFix | SMulFixSat | SDivFix | SDivFixSat => int(2) < element_bits(),
            UMulFix | UMulFixSat | UDivFix | UDivFixSat => int(2) <= element_bits(),
            Constrained(ConstrainedOp::FpTrunc) | Vp(VpOp::Trunc | VpOp::FpTrunc) => {
                element_bits() < operand_bits()
            }
            Constrained(ConstrainedOp::FpExt) | Vp(VpOp::ZExt | VpOp::SExt | VpOp::FpExt) => {
                element_bits() > operand_bits()
            }
            IsFpClass | Vp(VpOp::IsFpClass) => int(1) < 1 << 10,
            Vp(VpOp::ICmp) => !types.is_float(types.scalar(self.type_of(args[0]))),
            ConvertToFp16 => operand_bits() > 16,
            ConvertFromFp16 => element_bits() > 16,
            MaskedLoad | MaskedGather if args.len() == 4 => is_alignment(1),
            MaskedStore | MaskedScatter if args.len() == 4 => is_alignment(2),
            VectorInsert => self.holds_subvector(result, self.type_of(args[1]), int(2)),
            VectorExtract => self.holds_subvector(self.type_of(args[0]), result, int(1)),
            VectorInterleave2 | VectorInterleave3 | VectorInterleave4 | VectorInterleave5
            | VectorInterleave6 | VectorInterleave7 | VectorInterleave8 => {
                is_multiple(result, self.type_of(args[0]), args.len())
            }
            VectorDeinterleave2 | VectorDeinterleave3 | VectorDeinterleave4
            | VectorDeinterleave5 | VectorDeinterleave6 | VectorDeinterleave7
            | VectorDeinterleave8 => {
                let parts = types.fields(result);
                is_multiple(self.type_of(args[0]), parts[0], parts.len())
            }
            VectorPartialReduceAdd | VectorPartialReduceFAdd => {
                let both = lanes(self.type_of(args[1])).zip(lanes(result));
                both.is_some_and(|(terms, sums)| {
                    terms.0.is_multiple_of(sums.0) && terms.1 == sums.1
                })
            }
            VectorMatch => !types.is_scalable(self.type_of(args[1])),
            VaStart => {
                let vararg = types.signature(view.global().value_type).vararg;
                require!(vararg, "va_start needs a function with variable arguments");
                true
            }
            _ => true,
        };
        require!(valid, "an argument or a type of @{} is out of range", name());
        Ok(())
    }

    /// Whether `part` can lie within `whole`, starting at lane `start`.
    fn holds_subvector(&self, whole: TypeId, part: TypeId, start: u64) -> bool {
        self.types.lanes(whole).zip(self.types.lanes(part)).is_some_and(|(whole, part)| {
            let inside = start.saturating_add(part.min.into()) <= whole.min.into();
            start.is_multiple_of(part.min.into())
                && if whole.scalable == part.scalable { inside } else { whole.scalable }
        })
    }

    /// `rest` is what follows the call in its block.
    pub(super) fn must_tail(
        &self,
        view: View,
        inst: &Inst,
        call: &Call,
        mut rest: &[Inst],
    ) -> Check {
        let mut result = inst.result.some().map(Value::local);
        if let [first, others @ ..] = rest
            && let InstKind::Cast { op: CastOp::Bitcast, value } = first.kind
            && Some(value) == result
        {
            (result, rest) = (Some(Value::local(first.result)), others);
        }
        let undefined =
            |value| matches!(self.constant(value), Some(Constant::Undef | Constant::Poison));
        let returns = matches!(rest, [Inst { kind: InstKind::Ret(value), .. }]
            if *value == result || value.is_none_or(undefined));
        require!(returns, "a musttail call must be followed by a ret of its result");

        let own_type = view.global().value_type;
        require!(call.conv == view.function().conv, "a musttail call must keep the convention");
        // These conventions pop their own arguments, and intrinsics have no convention.
        let any_signature = matches!(call.conv, CallingConv::Tail | CallingConv::SwiftTail)
            || view.intrinsic(call.callee).is_some();
        if any_signature {
            Ok(())
        } else {
            self.same(call.function_type, own_type, "a musttail call")
        }
    }
}
