//! What selection patterns, generated or written by hand, may ask and do.

use lanewright_mir::opcode::{COPY, G_CALL, G_FCMP, G_ICMP, G_LOAD, G_VP_LOAD, G_XOR};
use lanewright_mir::{
    Effects, Features, InstFlags, InstId, MemAccess, Note, Opcode, Operand, OperandKind, RegClass,
    Role, SlotId, SlotKind, Type, VirtReg,
};
use lanewright_support::{Align, ByteSize};

use super::Selector;

impl Selector<'_> {
    #[inline]
    pub fn has(&self, features: Features) -> bool {
        self.b.has(features)
    }

    /// The type of a register operand.
    #[inline]
    pub fn type_of(&self, operand: Operand) -> Type {
        self.b.type_of(operand.virt())
    }

    /// The type of a register operand as rules see it, packed.
    #[inline]
    pub fn raw_type(&self, operand: Operand) -> u32 {
        self.type_of(operand).without_pointers().raw()
    }

    #[inline]
    pub fn is_number(&self, operand: Operand, value: i64) -> bool {
        self.b.uniform_value(operand.virt()) == Some(value)
    }

    /// The value of a constant, as an extension of either kind to 64 bits makes it.
    #[inline]
    pub fn extended_value(&self, value: Operand, signed: bool) -> Option<i64> {
        let number = self.b.uniform_value(value.virt())?;
        let unused = 64u32.saturating_sub(self.type_of(value).lane_bits());
        Some(if signed { number } else { ((number as u64) << unused >> unused) as i64 })
    }

    /// What `truth` is the negation of and `true`, if that can be folded, or else itself.
    #[inline]
    pub fn without_negation(&self, truth: Operand) -> (Operand, bool) {
        let xor = self.foldable(truth.virt(), G_XOR);
        let negation = xor.filter(|&xor| self.is_number(self.operand(xor, 2), -1));
        (negation.map_or(truth, |xor| self.operand(xor, 1)), negation.is_some())
    }

    /// The comparison that defines `truth`, if it can be done again here.
    #[inline]
    pub fn nearby_comparison(&self, truth: Operand) -> Option<InstId> {
        self.nearby_definition(truth.virt()).filter(|&id| {
            let inst = &self.b.function.insts[id];
            matches!(inst.opcode, G_ICMP | G_FCMP) && !inst.flags.contains(InstFlags::STRICT)
        })
    }

    /// Selects a call or a tail call, given the rows for a symbol and for a register.
    pub fn call_by(&mut self, root: InstId, calls: [Opcode; 2], tail_calls: [Opcode; 2]) -> bool {
        let rows = if self.opcode(root) == G_CALL { calls } else { tail_calls };
        let is_indirect = self.operand(root, 0).kind != OperandKind::Symbol;
        self.b.emit_like(root, rows[usize::from(is_indirect)]);
        true
    }

    pub fn temporary(&mut self, raw_type: u32) -> Operand {
        self.b.register(Type::from_raw(raw_type)).into()
    }

    /// Appends a target instruction. If it touches memory, it takes over the root's access or the
    /// one last given to [`will_access`](Self::will_access).
    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.b.emit_target(opcode, operands);
        if self.memory.ty != Type::NONE
            && self.b.context.machine.effects(opcode).intersects(Effects::LOADS | Effects::STORES)
        {
            self.b.function.insts[inst].memory = self.memory;
        }
    }

    /// Makes the first `count` operands of the last instruction the members of a sequence.
    pub fn mark_members(&mut self, count: usize, class: RegClass) {
        let last = self.b.steps[self.b.steps.len() - 1].inst();
        for member in &mut self.b.function.operands_mut(last)[..count] {
            *member = member.with_role(member.role & Role::DEF).member_of(class);
        }
    }

    /// The instruction that defines `register`, if nothing but one other instruction reads it.
    pub fn sole_definition(&self, register: VirtReg) -> Option<InstId> {
        self.foldable(
            register,
            self.b.function.insts.get(self.b.function.registers[register].def)?.opcode,
        )
    }

    /// A new target instruction to stand where `inst` does.
    pub fn replace(
        &mut self,
        inst: InstId,
        opcode: Opcode,
        operands: &[Operand],
        memory: MemAccess,
    ) -> InstId {
        let (old, function) = (self.b.function.insts[inst], &mut *self.b.function);
        let new = function.add_target_inst(self.b.context.machine, opcode, old.location, operands);
        (function.insts[new].flags, function.insts[new].memory) = (old.flags, memory);
        if let Some(notes) = &mut function.notes {
            notes.push((new, Note::Replaces(inst)));
        }
        new
    }

    pub fn access(&self) -> MemAccess {
        self.memory
    }

    pub fn will_access(&mut self, memory: MemAccess) {
        self.memory = memory;
    }

    pub fn copy_to_result(&mut self, root: InstId, value: Operand) {
        self.b.emit(COPY, &[self.operand(root, 0), value.with_role(Role::empty())]);
    }

    /// Sixteen bytes of stack whose contents last only through the replacement of one instruction.
    pub fn scratch_slot(&mut self) -> SlotId {
        let frame = &mut self.b.function.frame;
        *self.scratch.get_or_insert_with(|| {
            frame.add(SlotKind::Local, ByteSize::of(16), Align::covering(16))
        })
    }

    /// Whether anything that is selected so far reads `register`.
    #[inline]
    pub fn is_needed(&self, register: VirtReg) -> bool {
        self.usage.get(register).is_some_and(|usage| usage.needed)
    }

    /// Whether `pointer` is a sum that a phi takes. It is then a better base than its operand,
    /// whose register it can take over.
    #[inline]
    pub fn is_stepped(&self, pointer: VirtReg) -> bool {
        self.b.context.optimize && self.usage.get(pointer).is_some_and(|usage| usage.feeds_phi)
    }

    /// Whether an instruction here must leave the flags alone.
    pub fn flags_are_live(&self) -> bool {
        self.flags_live
    }

    #[inline]
    pub fn opcode(&self, inst: InstId) -> Opcode {
        self.b.function.insts[inst].opcode
    }

    #[inline]
    pub fn operand(&self, inst: InstId, position: usize) -> Operand {
        self.b.function.operands[self.b.function.insts[inst].operands.start as usize + position]
    }

    /// The definition of `register` if it floats or is in the current block, where computing it
    /// again makes no operand live into another block.
    #[inline]
    pub fn nearby_definition(&self, register: VirtReg) -> Option<InstId> {
        let info = &self.b.function.registers[register];
        let here = self.usage.get(register).is_some_and(|usage| usage.epoch >= self.block_epoch);
        (info.floats || here).then_some(info.def)
    }

    /// The definition of `register`, if the instruction being selected may take over its work: it
    /// has that opcode, nothing else reads it, and if it loads, memory has not changed since.
    #[inline]
    pub fn foldable(&self, register: VirtReg, opcode: Opcode) -> Option<InstId> {
        let info = &self.b.function.registers[register];
        let inst = self.b.function.insts.get(info.def).filter(|inst| inst.opcode == opcode)?;
        if info.floats {
            return Some(info.def);
        }
        let usage = self.usage.get(register)?;
        let reaches = if opcode == G_LOAD || opcode == G_VP_LOAD {
            usage.epoch == self.epoch
        } else {
            usage.epoch >= self.block_epoch
        };
        (usage.uses == 1 && reaches && !inst.flags.contains(InstFlags::STRICT)).then_some(info.def)
    }
}
