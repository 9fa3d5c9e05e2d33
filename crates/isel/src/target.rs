//! What the passes of this crate need from a target.

use lanewright_ir::View;
use lanewright_mir::{Features, InstId, Machine, Module, Type, VirtReg};

use crate::call::Abi;
use crate::inline::Inline;
use crate::intrinsics::Intrinsics;
use crate::legalize::Legality;
use crate::optimize::Costs;
use crate::select::{Selector, UpperBits};
use crate::{Builder, Op, Requests, Result, Results};

pub trait Target: Abi + Sync {
    /// Which types registers hold and which operations on them can be selected.
    fn legality(&self, features: Features) -> Legality;

    /// The processor that a module's flags describe, which takes the place of the default one.
    fn module_processor(&self, _: &lanewright_ir::Module) -> Option<Features> {
        None
    }

    /// The features that the IR asks for by other means than `target-features`.
    fn requested_features(&self, _: Requests) -> Result<Features> {
        Ok(Features::default())
    }

    /// The further features that a body needs for the operands of its inline assembly.
    fn assembly_features(&self, _: Features, _: View) -> Option<Features> {
        None
    }

    /// The `llvm.*` functions that no other target has.
    fn intrinsics(&self) -> &'static Intrinsics;

    /// Rewrites an operation for which the rules say "custom", into generic or target
    /// instructions. `None` leaves it to the generic lowering, and its own outputs keep it.
    fn legalize_custom(&self, b: &mut Builder, op: &Op) -> Result<Option<Results>>;

    /// Replaces a legal generic instruction and says whether it could. Any generic instruction
    /// that it emits is selected in turn.
    fn select(&self, selector: &mut Selector, inst: InstId) -> bool;

    /// A last look at a selected instruction with an operand outside the first bank, which it may
    /// change or replace by a new one: to fold a load, or to choose among encodings.
    fn refine(&self, _: &mut Selector, inst: InstId) -> InstId {
        inst
    }

    /// The rule for [`Selector::upper_bits`], if the target's patterns ask that.
    fn upper_bits(&self) -> Option<UpperBits> {
        None
    }

    /// What addresses and branches cost.
    fn costs(&self) -> Costs;

    /// The number that memory accesses carry for an address space of the IR.
    fn address_space(&self, number: u32) -> Option<u8>;

    fn inline(&self) -> &'static dyn Inline;

    /// The value of a register that `llvm.read_register` names.
    fn read_register(&self, b: &mut Builder, name: &str) -> Option<VirtReg>;

    /// A count of 64 bits that rises at a fixed rate, or zero where the machine has none.
    fn steady_counter(&self, b: &mut Builder) -> VirtReg {
        b.constant(Type::I64, 0)
    }

    /// Makes the instructions that were stored between two addresses fit to run.
    fn clear_cache(&self, b: &mut Builder, range: [VirtReg; 2]) -> Result<()> {
        b.runtime_procedure("__clear_cache", &range)
    }

    /// What `llvm.init.trampoline` writes. Front ends leave as much room as LLVM's takes.
    fn trampoline(&self) -> Trampoline;
}

/// Code that loads the register of a `nest` parameter and jumps to a function.
pub struct Trampoline {
    /// Little-endian instructions or parts of them, each with its offset and its width in bytes.
    pub code: &'static [(i64, u32, u32)],
    /// The offsets of the two pointers that it loads.
    pub chain: i64,
    pub function: i64,
}

/// What stays the same while one function is compiled.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub target: &'a dyn Target,
    pub machine: &'static Machine,
    pub module: &'a Module<'a>,
    /// For the function's features.
    pub legality: &'a Legality,
    /// Whether the level is above `-O0`.
    pub optimize: bool,
    /// Whether to say what was scalarized. An instruction's location is then one more than the
    /// number of the IR instruction that it comes from.
    pub remarks: bool,
    /// Whether the module has debug information. Locations are then numbered in the same way.
    pub debug: bool,
}
