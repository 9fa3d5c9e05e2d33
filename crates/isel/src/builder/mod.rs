//! Writes machine IR as expressions.
//!
//! A [`Builder`] only collects steps: instructions and the starts of new blocks. The pass that
//! owns it decides where they go, which is how the legalizer gets to see what its own rewrites
//! produce.

mod arithmetic;
mod constants;
mod control;
mod lane_loops;
mod lengths;
mod memory;
mod op;
mod registers;
mod vectors;

pub use arithmetic::Input;
pub use constants::Bits;
pub(crate) use constants::low_bits_word;
pub(crate) use control::{connect_blocks, insert_before_terminator};
pub use lane_loops::LaneArray;
pub(crate) use lane_loops::addressable;
pub use lengths::Active;
pub(crate) use op::type_positions;
pub use op::{Op, Results};
pub(crate) use registers::Parts;

use lanewright_mir::{
    BlockId, Features, Function, InstFlags, InstId, Location, MemAccess, Opcode, Operand, Type,
    VirtReg,
};
use smallvec::SmallVec;

use crate::Context;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Inst(InstId),
    /// The steps that follow belong to this block.
    Block(BlockId),
}

impl Step {
    /// The instruction, in code that is known to start no block.
    pub fn inst(self) -> InstId {
        match self {
            Self::Inst(inst) => inst,
            Self::Block(_) => unreachable!("straight-line code"),
        }
    }
}

pub(crate) type Operands = SmallVec<[Operand; 16]>;

pub struct Builder<'a> {
    pub function: &'a mut Function,
    pub context: Context<'a>,
    pub(crate) steps: &'a mut Vec<Step>,
    /// What new instructions get.
    pub(crate) location: Location,
    pub(crate) flags: InstFlags,
}

impl<'a> Builder<'a> {
    pub(crate) fn new(
        function: &'a mut Function,
        context: Context<'a>,
        steps: &'a mut Vec<Step>,
    ) -> Self {
        steps.clear();
        Self { function, context, steps, location: Location::default(), flags: InstFlags::empty() }
    }

    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.function.features.has(features)
    }

    #[inline]
    pub fn type_of(&self, register: VirtReg) -> Type {
        self.function.type_of(register)
    }

    #[inline]
    pub fn pointer_type(&self) -> Type {
        Type::pointer(self.context.machine.pointer_bits)
    }

    /// The integer as wide as a pointer, which offsets and lane indices have.
    #[inline]
    pub fn index_type(&self) -> Type {
        Type::int(self.context.machine.pointer_bits)
    }

    #[inline]
    pub fn register(&mut self, ty: Type) -> VirtReg {
        self.function.add_register(ty)
    }

    /// Appends an instruction with a shared opcode.
    #[inline(never)]
    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> InstId {
        self.emit_inline(opcode, operands)
    }

    /// With a known number of operands, copying them needs no loop.
    #[inline(always)]
    pub(crate) fn emit_inline(&mut self, opcode: Opcode, operands: &[Operand]) -> InstId {
        let inst = self.function.add_inst(opcode, self.location, operands);
        self.append(inst)
    }

    /// Appends a target instruction, whose row gives the operands their roles.
    #[inline]
    pub fn emit_target(&mut self, opcode: Opcode, operands: &[Operand]) -> InstId {
        let machine = self.context.machine;
        let inst = self.function.add_target_inst(machine, opcode, self.location, operands);
        self.append(inst)
    }

    /// Appends `inst` itself, which must have left its block, with another opcode.
    pub fn emit_like(&mut self, inst: InstId, opcode: Opcode) {
        self.function.insts[inst].opcode = opcode;
        self.steps.push(Step::Inst(inst));
    }

    #[inline]
    fn append(&mut self, inst: InstId) -> InstId {
        self.function.insts[inst].flags = self.flags;
        self.steps.push(Step::Inst(inst));
        inst
    }

    /// Appends an instruction of either kind that defines one new register, and returns that.
    #[inline]
    pub fn value<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: Type,
        uses: [Operand; N],
    ) -> VirtReg {
        const { assert!(N < 8) };
        let result = self.register(ty);
        let mut operands = [Operand::def(result); 8];
        operands[1..=N].copy_from_slice(&uses);
        if opcode.0 < Opcode::FIRST_TARGET {
            self.emit_inline(opcode, &operands[..=N]);
        } else {
            self.emit_target(opcode, &operands[..=N]);
        }
        result
    }

    /// Says what memory the last instruction touches.
    #[inline]
    pub fn accessing(&mut self, memory: MemAccess) {
        let last = self.steps[self.steps.len() - 1].inst();
        self.function.insts[last].memory = memory;
    }

    /// Notes that `opcode` on `ty` is done lane by lane, and why.
    pub fn remark(&mut self, opcode: Opcode, ty: Type, reason: &str) {
        if self.context.remarks {
            let remark = (
                self.location,
                format!("{} on {ty} was scalarized: {reason}", opcode.shared_name()),
            );
            if self.function.remarks.last() != Some(&remark) {
                self.function.remarks.push(remark);
            }
        }
    }

    /// Defines a new register by an instruction that is in no block.
    #[inline(always)]
    fn floating(&mut self, opcode: Opcode, ty: Type, operands: &mut [Operand]) -> VirtReg {
        let result = self.register(ty);
        operands[0] = Operand::def(result);
        self.function.add_inst(opcode, Location::default(), operands);
        self.function.registers[result].floats = true;
        result
    }

    #[inline]
    pub fn floats(&self, register: VirtReg) -> bool {
        self.function.registers[register].floats
    }
}
