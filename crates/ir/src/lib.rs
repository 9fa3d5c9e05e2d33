//! LLVM IR in memory, and its verifier.
//!
//! A [`Module`] is immutable and shared between threads. Function bodies are not part of it: each
//! worker decodes one at a time into its own reused [`Body`], and looks at both through a
//! [`View`]. Only what affects the generated code is kept.
//!
//! Internal to Lanewright, with no stable interface.

#[macro_use]
mod named_enum;

mod attributes;
mod body;
mod constant;
mod control_flow;
mod data_layout;
pub mod debug;
mod inst;
mod intrinsic;
mod module;
mod operators;
mod questions;
mod types;
pub mod verify;

pub use attributes::{
    Attributes, AttrsId, FunctionAttrs, FunctionFlags, ParamAttrs, ParamFlags, StringAttrs,
};
pub use body::{Block, BlockId, Body, InstId, Local, LocalId, View};
pub use constant::{
    AsmFlags, Constant, ConstantPool, InlineAsm, MAX_CONSTANT_DEPTH, MAX_EXPRESSION_SIZE, Value,
    ValueKind,
};
pub use control_flow::ControlFlow;
pub use data_layout::{DataLayout, Mangling, PointerLayout};
pub use inst::{Access, Bundle, Call, CallId, Edge, Inst, InstFlags, InstKind, TailKind};
pub use intrinsic::{ConstrainedOp, Intrinsic, VpOp};
pub use module::{
    BodyExtent, Comdat, ComdatId, ComdatKind, FlagValue, Function, Global, GlobalId, GlobalKind,
    Linkage, Module, Name, TlsModel, UnnamedAddr, Variable, Visibility,
};
pub use operators::{
    AtomicOrdering, BinaryOp, BundleTag, CallingConv, CastOp, FloatFormat, FloatPredicate,
    IntPredicate, RmwOp, SyncScope,
};
pub use types::{
    MAX_INT_BITS, MAX_TYPE_DEPTH, Signature, TargetType, TypeError, TypeId, TypeKind, Types,
};
