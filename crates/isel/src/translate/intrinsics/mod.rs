//! Calls of `llvm.*` functions. Most are one generic opcode, or nothing at all.

mod declared;
mod frame;
mod integer;
mod lengthwise;
mod math;
mod memory;
mod predicated;
mod scalable;
mod vector;

pub(super) use lengthwise::store_interleaved;
pub(super) use scalable::computed_length;

use lanewright_ir::{self as ir, Constant, Inst, Intrinsic, Value};
use lanewright_mir::opcode::*;
use lanewright_mir::{InstFlags, Opcode, Operand, Type, Unsupported, VirtReg};
use smallvec::smallvec;

use super::Translation;
use super::aggregates::{Leaves, Shape};
use super::instructions::machine_flags;
use crate::Result;
use crate::builder::Operands;

/// A call whose arguments the verifier has checked against the intrinsic's signature.
struct IntrinsicCall<'c> {
    intrinsic: Intrinsic,
    call: &'c ir::Call,
    arguments: &'c [Value],
    results: Shape,
}

/// What a family of intrinsics makes of a call: its results, or `None` if it is not one of them.
type Translated = Result<Option<Leaves>>;

fn one(result: VirtReg) -> Translated {
    Ok(Some(smallvec![result]))
}

fn nothing() -> Translated {
    Ok(Some(Leaves::new()))
}

/// The opcode that takes the intrinsic's leading arguments and gives its results.
fn direct_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    use Intrinsic::*;
    Some(match intrinsic {
        Abs => G_ABS,
        Ctpop => G_CTPOP,
        Bswap => G_BSWAP,
        BitReverse => G_BITREVERSE,
        SMax => G_SMAX,
        SMin => G_SMIN,
        UMax => G_UMAX,
        UMin => G_UMIN,
        SAddWithOverflow => G_SADDO,
        UAddWithOverflow => G_UADDO,
        SSubWithOverflow => G_SSUBO,
        USubWithOverflow => G_USUBO,
        SMulWithOverflow => G_SMULO,
        UMulWithOverflow => G_UMULO,
        SAddSat => G_SADDSAT,
        UAddSat => G_UADDSAT,
        SSubSat => G_SSUBSAT,
        USubSat => G_USUBSAT,
        SShlSat => G_SSHLSAT,
        UShlSat => G_USHLSAT,
        Sqrt => G_FSQRT,
        Fabs => G_FABS,
        Floor => G_FFLOOR,
        Ceil => G_FCEIL,
        Trunc => G_FTRUNC,
        Rint => G_FRINT,
        NearbyInt => G_FNEARBYINT,
        Round => G_FROUND,
        RoundEven => G_FROUNDEVEN,
        CopySign => G_FCOPYSIGN,
        MinNum => G_FMINNUM,
        MaxNum => G_FMAXNUM,
        Minimum => G_FMINIMUM,
        Maximum => G_FMAXIMUM,
        MinimumNum => G_FMINIMUMNUM,
        MaximumNum => G_FMAXIMUMNUM,
        Fma => G_FMA,
        FMulAdd => G_FMULADD,
        FpToSiSat => G_FPTOSI_SAT,
        FpToUiSat => G_FPTOUI_SAT,
        ArithmeticFence => G_FREEZE,
        GetRounding => G_GET_ROUNDING,
        SetRounding => G_SET_ROUNDING,
        ThreadPointer => G_THREAD_POINTER,
        ReadCycleCounter => G_READCYCLECOUNTER,
        Vscale => G_VSCALE,
        _ => return None,
    })
}

impl Translation<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        inst: &Inst,
        call: &ir::Call,
    ) -> Result<()> {
        use Intrinsic::*;
        if matches!(
            intrinsic,
            LifetimeStart
                | LifetimeEnd
                | InvariantEnd
                | Assume
                | DoNothing
                | SideEffect
                | FakeUse
                | PseudoProbe
                | NoAliasScopeDecl
                | DbgDeclare
                | DbgValue
                | DbgAssign
                | DbgLabel
                | VarAnnotation
                | CodeViewAnnotation
                | PcMarker
                | VaEnd
        ) {
            return Ok(());
        }
        let results = self.shape(self.ir.body.result_type(inst))?;
        let call =
            IntrinsicCall { intrinsic, call, arguments: self.ir.operands(call.args), results };
        self.b.flags = machine_flags(inst.flags);
        let results = self.known_intrinsic(&call)?.ok_or_else(|| {
            let callee =
                self.ir.as_global(call.call.callee).expect("an intrinsic is called directly");
            Unsupported::new(format_args!(
                "the intrinsic {}",
                self.ir.module.globals[callee].display_name()
            ))
        })?;
        self.b.flags = InstFlags::empty();
        self.define(inst.result, &results);
        Ok(())
    }

    fn known_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        if let Some(opcode) = direct_opcode(call.intrinsic) {
            return self.direct(opcode, call);
        } else if call.intrinsic == Intrinsic::Unknown {
            return self.declared_intrinsic(call);
        }
        let families = [
            Self::memory_intrinsic,
            Self::hint,
            Self::trap,
            Self::integer_intrinsic,
            Self::math_intrinsic,
            Self::frame_intrinsic,
            Self::vector_intrinsic,
        ];
        families.into_iter().find_map(|family| family(self, call).transpose()).transpose()
    }

    /// Gives `opcode` as many of the call's arguments as its shape has uses.
    fn direct(&mut self, opcode: Opcode, call: &IntrinsicCall) -> Translated {
        let results: Leaves = call.results.iter().map(|&(ty, _)| self.b.register(ty)).collect();
        let mut operands: Operands = results.iter().map(|&result| Operand::def(result)).collect();
        for &argument in &call.arguments[..opcode.shape().len() - results.len() - 1] {
            operands.push(self.value(argument)?.into());
        }
        self.b.emit(opcode, &operands);
        Ok(Some(results))
    }

    /// An instruction, or a call of the function that `-ftrap-function` names.
    fn trap(&mut self, call: &IntrinsicCall) -> Translated {
        let opcode = match call.intrinsic {
            Intrinsic::Trap | Intrinsic::UbsanTrap => G_TRAP,
            Intrinsic::DebugTrap => G_DEBUGTRAP,
            _ => return Ok(None),
        };
        let Some(name) =
            self.ir.call_string(call.call, "trap-func-name").filter(|it| !it.is_empty())
        else {
            return self.direct(opcode, call);
        };
        let kind = call.arguments.first().and_then(|&kind| self.ir.int(kind));
        let kind = kind.map(|kind| self.b.constant(Type::I32, kind as i64));
        self.b.runtime_procedure(name, kind.as_slice())?;
        nothing()
    }

    /// Intrinsics that only inform the optimiser, and questions that it left unanswered.
    fn hint(&mut self, call: &IntrinsicCall) -> Translated {
        use Intrinsic::*;
        let answer = match call.intrinsic {
            Expect
            | ExpectWithProbability
            | SsaCopy
            | LaunderInvariantGroup
            | StripInvariantGroup
            | PtrAnnotation
            | Annotation
            | ThreadLocalAddress
            | CallBrLandingPad => {
                return self.leaves(call.arguments[0]).map(Some);
            }
            InvariantStart => 0,
            WidenableCondition | AllowRuntimeCheck | AllowUbsanCheck => 1,
            IsConstant | ObjectSize => self.ir.answer(call.call).expect("a verified question"),
            _ => return Ok(None),
        };
        Ok(Some(call.results.iter().map(|&(ty, _)| self.b.constant(ty, answer)).collect()))
    }

    /// An argument that the signature makes an integer constant.
    fn immediate(&self, call: &IntrinsicCall, position: usize) -> i64 {
        self.ir.signed_int(call.arguments[position]).expect("a verified immediate")
    }

    /// The string in a `metadata` argument.
    fn metadata(&self, call: &IntrinsicCall, position: usize) -> String {
        match self.ir.constant(call.arguments[position]) {
            Some(Constant::Metadata(text)) => String::from_utf8_lossy(text).into_owned(),
            _ => String::new(),
        }
    }
}
