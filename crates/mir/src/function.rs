//! A function's instructions, blocks and virtual registers, in arrays that a worker reuses.
//!
//! Instructions are never removed from their array: a pass rewrites a block by giving it a new
//! list of ids. Constants and frame addresses *float*: their instruction is in no block, and the
//! selector materialises it wherever a register must hold the value.

use lanewright_support::{Align, IdVec, Span, define_id};
use smallvec::SmallVec;

use crate::opcode::{G_CONSTANT, G_PHI, PHI};
use crate::{
    Bank, CallingConv, Effects, Features, Frame, GlobalId, Inst, InstFlags, InstId, JumpTableId,
    Location, Machine, MemAccess, MemFlags, Note, Opcode, Operand, OperandKind, RegClass, SlotKind,
    Symbol, SymbolId, SymbolTarget, Type, UnitSet,
};

define_id! {
    pub struct VirtReg;
    pub struct BlockId;
}

#[derive(Clone, Copy, Debug)]
pub struct VirtRegInfo {
    pub ty: Type,
    /// The one instruction that defines the register.
    pub def: InstId,
    pub bank: Bank,
    pub class: RegClass,
    /// Whether `def` is in no block. A floating instruction uses only floating values.
    pub floats: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct BlockFlags: u8 {
        /// Entered by the unwinder: no register survives the edge, and nothing can be put on it.
        const LANDING_PAD = 1;
        /// Calls a function that is said to be called rarely.
        const COLD = 2;
    }
}

/// A basic block: phis, then other instructions, then terminators.
///
/// Until branches are folded, every edge is explicit and no block falls through.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<InstId>,
    /// Neither list repeats a block. A phi has one operand pair for each predecessor.
    pub successors: SmallVec<[BlockId; 4]>,
    pub predecessors: SmallVec<[BlockId; 4]>,
    /// How often each successor is taken, relative to the others. They count only while there are
    /// as many as successors.
    pub weights: Vec<u32>,
    pub flags: BlockFlags,
    /// The number by which the block's address is known, if it is taken. An indirect branch may
    /// lead here, and nothing can be put on that edge.
    pub label: Option<u32>,
}

impl Block {
    pub fn known_weights(&self) -> Option<&[u32]> {
        Some(&self.weights[..]).filter(|all| all.len() == self.successors.len() && all.len() > 1)
    }
}

/// What the passes so far have established.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Generic instructions on any types.
    #[default]
    Generic,
    /// Generic instructions that the target can select.
    Legal,
    /// Every virtual register has a bank.
    Banked,
    /// Target instructions, and every virtual register has a class. Nothing floats.
    Selected,
    /// No virtual registers and no phis.
    Allocated,
    /// No slots and no copies: everything can be encoded.
    Final,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FunctionFlags: u16 {
        /// Makes a call that returns here.
        const CALLS = 1;
        /// Calls something like `setjmp`, so no two values may share a stack slot.
        const RETURNS_TWICE = 1 << 1;
        /// May not keep data below the stack pointer.
        const NO_RED_ZONE = 1 << 2;
        const UNWIND_TABLE = 1 << 3;
        /// Reads its own frame address or changes the stack pointer, so it needs a frame pointer.
        const EXPOSES_FRAME = 1 << 4;
        /// Has slots of scalable size or may get some, so the registers to reach them are reserved.
        const SCALABLE = 1 << 5;
        /// Has, or calls with, a convention that pops arguments or passes them in the frame's
        /// own registers.
        const OTHER_CONVENTIONS = 1 << 6;
        /// Has operands that must be in the usual base pointer, so another register takes its place.
        const OTHER_BASE_POINTER = 1 << 7;
        /// Gets unwind rules for a debugger, which has no table to find them in.
        const DEBUG_FRAME = 1 << 8;
        /// Gives its objects a place even if no instruction names them, as a debugger may.
        const KEEPS_OBJECTS = 1 << 9;
        /// Prefers small code to fast code.
        const SMALL = 1 << 10;
        /// May look at the floating-point exceptions, so work on integers must raise none.
        const STRICT_FLOATS = 1 << 11;
        /// Copies and fills memory without the vector registers.
        const NO_IMPLICIT_FLOAT = 1 << 12;
        /// Writes a trampoline, so the program needs an executable stack.
        const WRITES_TRAMPOLINE = 1 << 13;
        /// Gets neither a prologue nor an epilogue.
        const NAKED = 1 << 14;
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub global: GlobalId,
    pub stage: Stage,
    pub flags: FunctionFlags,
    pub convention: CallingConv,
    pub features: Features,
    pub frame: Frame,
    /// The routine that the unwinder asks what to do in this function.
    pub personality: Option<GlobalId>,
    /// What the [clauses](crate::Clause) of landing pads refer to. `None` matches any exception.
    pub caught_types: Vec<Option<GlobalId>>,
    /// The blocks in the order of emission, the entry first. The entry has no predecessor.
    pub layout: Vec<BlockId>,
    /// Longer than `block_count`: the rest are kept for their memory.
    blocks: Vec<Block>,
    block_count: usize,
    pub insts: IdVec<InstId, Inst>,
    pub operands: Vec<Operand>,
    pub registers: IdVec<VirtReg, VirtRegInfo>,
    pub symbols: IdVec<SymbolId, Symbol>,
    /// Each table is a list in `jump_targets`.
    pub jump_tables: IdVec<JumpTableId, Span>,
    pub jump_targets: Vec<BlockId>,
    /// Constant data and the names of external symbols.
    pub bytes: Vec<u8>,
    wide_immediates: Vec<i64>,
    /// The units that allocated code writes, apart from calls' clobbers. The allocator sets it.
    pub written_units: UnitSet,
    /// If a debugger is to find values, each register that passes have replaced, with its
    /// replacement twice or with its low and high halves.
    pub replacements: Vec<(VirtReg, [VirtReg; 2])>,
    /// What passes have to say about the code, if they were asked.
    pub remarks: Vec<(Location, String)>,
    /// Present while someone watches a pass and wants its reasons.
    pub notes: Option<Vec<(InstId, Note)>>,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            global: GlobalId::NONE,
            stage: Stage::Generic,
            flags: FunctionFlags::empty(),
            convention: CallingConv::C,
            features: Features::default(),
            frame: Frame::default(),
            personality: None,
            caught_types: Vec::new(),
            layout: Vec::new(),
            blocks: Vec::new(),
            block_count: 0,
            insts: IdVec::default(),
            operands: Vec::new(),
            registers: IdVec::default(),
            symbols: IdVec::default(),
            jump_tables: IdVec::default(),
            jump_targets: Vec::new(),
            bytes: Vec::new(),
            wide_immediates: Vec::new(),
            written_units: UnitSet::EMPTY,
            replacements: Vec::new(),
            remarks: Vec::new(),
            notes: None,
        }
    }
}

impl Function {
    /// Makes this the empty body of `global` and keeps the memory.
    pub fn reset(&mut self, global: GlobalId) {
        self.global = global;
        self.stage = Stage::Generic;
        self.flags = FunctionFlags::empty();
        self.convention = CallingConv::C;
        self.features = Features::default();
        self.frame.clear();
        self.personality = None;
        self.caught_types.clear();
        self.layout.clear();
        self.block_count = 0;
        self.insts.clear();
        self.operands.clear();
        self.registers.clear();
        self.symbols.clear();
        self.jump_tables.clear();
        self.jump_targets.clear();
        self.bytes.clear();
        self.wide_immediates.clear();
        self.written_units = UnitSet::EMPTY;
        self.replacements.clear();
        self.remarks.clear();
    }

    /// A new, empty block, which is not yet in the layout.
    pub fn add_block(&mut self) -> BlockId {
        match self.blocks.get_mut(self.block_count) {
            Some(block) => {
                block.insts.clear();
                block.successors.clear();
                block.predecessors.clear();
                block.weights.clear();
                block.flags = BlockFlags::empty();
                block.label = None;
            }
            None => self.blocks.push(Block::default()),
        }
        self.block_count += 1;
        BlockId(self.block_count as u32 - 1)
    }

    /// A bound on block ids. Blocks outside the layout count too.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.block_count
    }

    #[inline]
    pub fn block(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }

    #[inline]
    pub fn block_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }

    /// Records an edge. All edges that leave one block must be added before any other edge into
    /// their targets, which is what makes finding a repeated one cheap.
    #[inline]
    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        if self.block(to).predecessors.last() != Some(&from) {
            self.block_mut(to).predecessors.push(from);
            self.block_mut(from).successors.push(to);
        }
    }

    /// Derives the predecessors of all blocks from their successors.
    pub fn find_predecessors(&mut self) {
        self.layout.iter().for_each(|block| self.blocks[block.index()].predecessors.clear());
        for &from in &self.layout {
            for index in 0..self.blocks[from.index()].successors.len() {
                let to = self.blocks[from.index()].successors[index];
                self.blocks[to.index()].predecessors.push(from);
            }
        }
    }

    /// Makes `block`, its phis included, see `new` where it saw the predecessor `old`.
    pub fn replace_predecessor(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        let block = &mut self.blocks[block.index()];
        block.predecessors.iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        let insts = block.insts.iter().map(|&id| &self.insts[id]);
        for phi in insts.take_while(|inst| matches!(inst.opcode, G_PHI | PHI)) {
            let operands = &mut self.operands[phi.operands.range()];
            operands.iter_mut().filter(|from| **from == old.into()).for_each(|from| {
                *from = new.into();
            });
        }
    }

    /// The position of the first terminator in `block`.
    pub fn first_terminator(&self, block: BlockId, machine: &Machine) -> usize {
        let ends =
            |id: &InstId| machine.effects(self.insts[*id].opcode).contains(Effects::TERMINATOR);
        self.block(block).insts.iter().rposition(|id| !ends(id)).map_or(0, |last| last + 1)
    }

    #[inline]
    pub fn add_register(&mut self, ty: Type) -> VirtReg {
        self.registers.push(VirtRegInfo {
            ty,
            def: InstId::NONE,
            bank: Bank::NONE,
            class: RegClass::NONE,
            floats: false,
        })
    }

    #[inline]
    pub fn type_of(&self, register: VirtReg) -> Type {
        self.registers[register].ty
    }

    /// A new instruction that is in no block yet. It becomes the definition of what it defines.
    #[inline(always)]
    pub fn add_inst(&mut self, opcode: Opcode, location: Location, operands: &[Operand]) -> InstId {
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        let id = self.insts.push(Inst {
            opcode,
            flags: InstFlags::empty(),
            location,
            operands: Span::since(start, &self.operands),
            memory: MemAccess::NONE,
        });
        for register in operands.iter().filter_map(|operand| operand.as_def()) {
            self.registers[register].def = id;
        }
        id
    }

    /// Like [`add_inst`](Self::add_inst) for a target instruction, whose row gives each register
    /// operand its role and constraint. Operands beyond the row's are kept as they are.
    #[inline]
    pub fn add_target_inst(
        &mut self,
        machine: &Machine,
        opcode: Opcode,
        location: Location,
        operands: &[Operand],
    ) -> InstId {
        let Some(info) = machine.info(opcode) else {
            return self.add_inst(opcode, location, operands);
        };
        let row = machine.operands_of(info);
        debug_assert!(operands.len() >= row.len(), "operands of {}", machine.name_of(opcode));
        let (id, start) = (self.insts.next_id(), self.operands.len());
        self.operands.extend_from_slice(operands);
        let constrained = row.iter().take(info.constrained.into());
        for (operand, info) in self.operands[start..].iter_mut().zip(constrained) {
            if let Some(register) = operand.as_virt() {
                *operand = operand.with_role(info.role).pinned_to(info.fixed);
                if operand.is_def() {
                    self.registers[register].def = id;
                }
            } else if operand.kind == OperandKind::Phys {
                operand.role = info.role;
            }
        }
        for register in operands[row.len()..].iter().filter_map(|operand| operand.as_def()) {
            self.registers[register].def = id;
        }
        self.insts.push(Inst {
            opcode,
            flags: InstFlags::empty(),
            location,
            operands: Span::since(start, &self.operands),
            memory: MemAccess::NONE,
        })
    }

    #[inline]
    pub fn operands_of(&self, inst: InstId) -> &[Operand] {
        self.insts[inst].operands.of(&self.operands)
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Operand] {
        &mut self.operands[self.insts[inst].operands.range()]
    }

    /// The opcode and operands of the instruction that defines `register`.
    #[inline]
    pub fn definition(&self, register: VirtReg) -> (Opcode, &[Operand]) {
        let inst = &self.insts[self.registers[register].def];
        (inst.opcode, inst.operands.of(&self.operands))
    }

    /// Another instruction with the operands of `inst`, in no block yet.
    pub fn duplicate(&mut self, inst: InstId) -> InstId {
        let (mut copy, start) = (self.insts[inst], self.operands.len());
        self.operands.extend_from_within(copy.operands.range());
        copy.operands.start = start as u32;
        self.insts.push(copy)
    }

    /// A new instruction, in no block yet, that computes `value` again, and its result.
    pub fn recompute(&mut self, value: VirtReg) -> (InstId, VirtReg) {
        let info = self.registers[value];
        let def = self.duplicate(info.def);
        let result = self.registers.push(VirtRegInfo { def, floats: false, ..info });
        self.operands_mut(def)[0] = Operand::def(result);
        (def, result)
    }

    /// Whether a selected instruction gives the same one result wherever it stands, and does
    /// nothing else: its row says so, or it computes an address or loads a constant.
    pub fn is_rematerializable(&self, inst: InstId, machine: &Machine) -> bool {
        let (inst, operands) = (&self.insts[inst], self.operands_of(inst));
        let (Some(info), [def, uses @ ..]) = (machine.info(inst.opcode), operands) else {
            return false;
        };
        let is_invariant = inst.memory.flags.contains(MemFlags::INVARIANT);
        let harmless =
            Effects::OTHER_BANK | if is_invariant { Effects::LOADS } else { Effects::empty() };
        let mut is_constant = info.effects.contains(Effects::REMATERIALIZABLE);
        if !is_constant && !harmless.contains(info.effects) || !def.is_plain_def() {
            return false;
        }
        for operand in uses {
            is_constant |= match operand.kind {
                OperandKind::Virt => return false,
                OperandKind::Slot if self.frame.slots[operand.slot()].kind == SlotKind::Dynamic => {
                    return false;
                }
                OperandKind::Slot => !is_invariant,
                // The block that names a table is the one that jumps through it.
                OperandKind::Symbol => {
                    !matches!(self.symbols[operand.symbol()].target, SymbolTarget::JumpTable(_))
                }
                _ => false,
            };
        }
        is_constant
    }

    /// An operand for any 64-bit immediate.
    #[inline]
    pub fn imm(&mut self, value: i64) -> Operand {
        i32::try_from(value).map(Operand::imm).unwrap_or_else(|_| {
            self.wide_immediates.push(value);
            Operand::new(OperandKind::WideImm, self.wide_immediates.len() as u32 - 1)
        })
    }

    /// The value of an immediate operand of either width.
    #[inline]
    pub fn imm_value(&self, operand: Operand) -> i64 {
        match operand.kind {
            OperandKind::WideImm => self.wide_immediates[operand.wide_index()],
            _ => operand.small_imm().into(),
        }
    }

    /// Whether a wide immediate is one of this function's.
    pub(crate) fn has_immediate(&self, operand: Operand) -> bool {
        operand.wide_index() < self.wide_immediates.len()
    }

    /// The value of a scalar integer or pointer constant, sign-extended, if that fits.
    #[inline]
    pub fn constant_value(&self, register: VirtReg) -> Option<i64> {
        match self.insts.get(self.registers[register].def) {
            Some(inst) if inst.opcode == G_CONSTANT && inst.operands.len == 2 => {
                Some(self.imm_value(self.operands[inst.operands.start as usize + 1]))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn add_symbol(&mut self, symbol: impl Into<Symbol>) -> SymbolId {
        self.symbols.push(symbol.into())
    }

    /// Names something in the runtime library.
    pub fn external(&mut self, name: &str) -> SymbolTarget {
        SymbolTarget::External(Span::push(&mut self.bytes, name.bytes()))
    }

    /// Puts `bytes` in read-only memory.
    pub fn constant_data(&mut self, bytes: &[u8], align: Align) -> SymbolTarget {
        SymbolTarget::Constant(Span::push(&mut self.bytes, bytes.iter().copied()), align)
    }
}
