//! Instructions. Their lists are spans of the pools in [`Body`](crate::Body).

use bitflags::bitflags;
use lanewright_support::{Align, Span, define_id};

use crate::{
    AtomicOrdering, AttrsId, BinaryOp, BlockId, BundleTag, CallingConv, CastOp, FloatPredicate,
    IntPredicate, LocalId, RmwOp, SyncScope, TypeId, Value,
};

define_id! {
    pub struct CallId;
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub kind: InstKind,
    /// `NONE` if the instruction's type is void.
    pub result: LocalId,
    /// The index of a debug location; zero for none.
    pub location: u32,
    pub flags: InstFlags,
}

const _: () = assert!(size_of::<Inst>() == 32);

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u16 {
        const REASSOC = 1 << 0;
        const NO_NANS = 1 << 1;
        const NO_INFS = 1 << 2;
        const NO_SIGNED_ZEROS = 1 << 3;
        const RECIPROCAL = 1 << 4;
        const CONTRACT = 1 << 5;
        const APPROX_FUNC = 1 << 6;
        const FAST = 0x7f;
        const NUW = 1 << 8;
        /// Also `nusw` on a `getelementptr`.
        const NSW = 1 << 9;
        const EXACT = 1 << 10;
        const NON_NEGATIVE = 1 << 11;
        const DISJOINT = 1 << 12;
        const IN_BOUNDS = 1 << 13;
        const SAME_SIGN = 1 << 14;
    }
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub ordering: AtomicOrdering,
    pub scope: SyncScope,
}

/// An incoming value of a phi with its predecessor, or a case of a switch with its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub value: Value,
    pub block: BlockId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TailKind {
    #[default]
    None,
    Tail,
    MustTail,
    NoTail,
}

#[derive(Clone, Copy, Debug)]
pub struct Bundle {
    pub tag: BundleTag,
    /// In `Body::operands`.
    pub operands: Span,
}

/// What `call`, `invoke` and `callbr` have in common.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub callee: Value,
    /// A function type. It is the callee's own only if the callee is an intrinsic.
    pub function_type: TypeId,
    /// In `Body::operands`.
    pub args: Span,
    /// In `Body::bundles`.
    pub bundles: Span,
    /// Those written at the call; a direct callee may have more.
    pub attrs: AttrsId,
    pub conv: CallingConv,
    pub tail: TailKind,
}

/// The type of a cast, a load, a phi and the like is that of the instruction's result.
#[derive(Clone, Copy, Debug)]
pub enum InstKind {
    Binary {
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
    },
    FNeg(Value),
    Freeze(Value),
    Cast {
        op: CastOp,
        value: Value,
    },
    ICmp {
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    },
    FCmp {
        predicate: FloatPredicate,
        lhs: Value,
        rhs: Value,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    /// `incoming` is in `Body::edges`: one entry for each edge, so a predecessor may repeat.
    Phi {
        incoming: Span,
    },

    Alloca {
        ty: TypeId,
        count: Value,
        align: Align,
    },
    Load {
        address: Value,
        access: Access,
    },
    Store {
        value: Value,
        address: Value,
        access: Access,
    },
    /// `indices` is in `Body::operands`.
    Gep {
        source: TypeId,
        base: Value,
        indices: Span,
    },
    Fence {
        ordering: AtomicOrdering,
        scope: SyncScope,
    },
    /// `access` has the ordering on success.
    CmpXchg {
        address: Value,
        expected: Value,
        new: Value,
        access: Access,
        failure: AtomicOrdering,
        weak: bool,
    },
    AtomicRmw {
        op: RmwOp,
        address: Value,
        value: Value,
        access: Access,
    },

    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    /// `mask` is a constant vector of `i32`; see [`View::lane`](crate::View::lane).
    ShuffleVector {
        lhs: Value,
        rhs: Value,
        mask: Value,
    },
    /// `indices` is in `Body::indices`.
    ExtractValue {
        aggregate: Value,
        indices: Span,
    },
    /// `indices` is in `Body::indices`.
    InsertValue {
        aggregate: Value,
        value: Value,
        indices: Span,
    },

    Call(CallId),
    VaArg {
        list: Value,
    },
    /// `clauses` is in `Body::operands`. An array is a filter; anything else is a catch.
    LandingPad {
        cleanup: bool,
        clauses: Span,
    },

    Ret(Option<Value>),
    Br(BlockId),
    CondBr {
        condition: Value,
        if_true: BlockId,
        if_false: BlockId,
    },
    /// `cases` is in `Body::edges`.
    Switch {
        value: Value,
        default: BlockId,
        cases: Span,
    },
    /// `targets` is in `Body::targets`.
    IndirectBr {
        address: Value,
        targets: Span,
    },
    Invoke {
        call: CallId,
        normal: BlockId,
        unwind: BlockId,
    },
    /// `indirect` is in `Body::targets`.
    CallBr {
        call: CallId,
        default: BlockId,
        indirect: Span,
    },
    Resume(Value),
    Unreachable,
}

impl InstKind {
    #[inline]
    pub fn is_terminator(&self) -> bool {
        use InstKind::*;
        matches!(
            self,
            Ret(_)
                | Br(_)
                | CondBr { .. }
                | Switch { .. }
                | IndirectBr { .. }
                | Invoke { .. }
                | CallBr { .. }
                | Resume(_)
                | Unreachable
        )
    }

    /// The call of a `call`, an `invoke` or a `callbr`.
    #[inline]
    pub fn call(&self) -> Option<CallId> {
        match *self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The keyword in IR text.
    pub fn name(&self) -> &'static str {
        use InstKind::*;
        match self {
            Binary { op, .. } => op.name(),
            FNeg(_) => "fneg",
            Freeze(_) => "freeze",
            Cast { op, .. } => op.name(),
            ICmp { .. } => "icmp",
            FCmp { .. } => "fcmp",
            Select { .. } => "select",
            Phi { .. } => "phi",
            Alloca { .. } => "alloca",
            Load { .. } => "load",
            Store { .. } => "store",
            Gep { .. } => "getelementptr",
            Fence { .. } => "fence",
            CmpXchg { .. } => "cmpxchg",
            AtomicRmw { .. } => "atomicrmw",
            ExtractElement { .. } => "extractelement",
            InsertElement { .. } => "insertelement",
            ShuffleVector { .. } => "shufflevector",
            ExtractValue { .. } => "extractvalue",
            InsertValue { .. } => "insertvalue",
            Call(_) => "call",
            VaArg { .. } => "va_arg",
            LandingPad { .. } => "landingpad",
            Ret(_) => "ret",
            Br(_) | CondBr { .. } => "br",
            Switch { .. } => "switch",
            IndirectBr { .. } => "indirectbr",
            Invoke { .. } => "invoke",
            CallBr { .. } => "callbr",
            Resume(_) => "resume",
            Unreachable => "unreachable",
        }
    }
}
