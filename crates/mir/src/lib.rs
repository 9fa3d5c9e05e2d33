//! Machine IR: the one structure that every pass after the reader works on.
//!
//! A [`Function`] holds generic and target instructions alike and stays in SSA form until
//! registers are allocated. A [`Module`] holds what functions refer to: symbols and their data.
//! A [`Machine`] is the tables generated from a target's description.
//!
//! Internal to Lanewright, with no stable interface.

mod clause;
mod error;
pub mod flow;
mod frame;
mod function;
mod instruction;
mod machine;
mod module;
mod note;
pub mod opcode;
mod operand;
mod processors;
mod register;
mod symbol;
pub mod text;
mod types;
mod verify;

pub use clause::Clause;
pub use error::Unsupported;
pub use frame::{Frame, FramePointer, Slot, SlotId, SlotKind};
pub use function::{
    Block, BlockFlags, BlockId, Function, FunctionFlags, Stage, VirtReg, VirtRegInfo,
};
pub use instruction::{Inst, InstFlags, InstId, Location, MemAccess, MemFlags};
pub use lanewright_ir::{
    AtomicOrdering, CallingConv, FloatFormat, FloatPredicate, GlobalId, IntPredicate,
};
pub use machine::{Features, InstInfo, Machine, OperandInfo};
pub use module::*;
pub use note::Note;
pub use opcode::{Effects, Opcode};
pub use operand::{Operand, OperandKind, Role};
pub use processors::Processors;
pub use register::{
    Bank, ClassInfo, PhysReg, RegClass, RegInfo, RegUnit, RegisterFile, UnitSet, UnitSetId,
};
pub use symbol::{JumpTableId, Modifier, Symbol, SymbolId, SymbolTarget};
pub use types::{ScalarKind, Type};
pub use verify::{VerifyError, verify};
