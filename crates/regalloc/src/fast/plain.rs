//! The short way for most instructions: every use is already in a register, and nothing is pinned
//! or destroyed. It decides exactly as the general way would.

use lanewright_mir::{
    Effects, Function, InstId, Machine, Operand, OperandKind, PhysReg, Role, UnitSet, VirtReg,
};

use super::{Allocator, Result, Step};

impl Allocator {
    /// Allocates `id` and says so, or changes nothing.
    #[inline(always)]
    pub(super) fn allocate_plain(
        &mut self,
        function: &mut Function,
        machine: &Machine,
        id: InstId,
    ) -> Result<bool> {
        let inst = &function.insts[id];
        let special = Effects::CALL | Effects::RETURN | Effects::HIDDEN_REGISTERS;
        let Some(info) = machine.info(inst.opcode).filter(|info| !info.effects.intersects(special))
        else {
            return Ok(false);
        };
        let start = inst.operands.start as usize;
        let operands = &mut function.operands[inst.operands.range()];
        if info.effects.contains(Effects::TERMINATOR) {
            return Ok(operands
                .iter()
                .all(|each| matches!(each.kind, OperandKind::Block | OperandKind::Imm)));
        }
        let result =
            operands.first().filter(|first| first.pin().is_none()).and_then(|first| first.as_def());
        let first_use = usize::from(result.is_some());
        let mut tied = PhysReg::NONE;
        if let Some(result) = result.filter(|_| operands[0].role != Role::DEF) {
            tied = self.dying_tie(operands, start, result);
            if tied == PhysReg::NONE {
                return Ok(false);
            }
        }
        let first_free = first_use + usize::from(tied != PhysReg::NONE);
        for &operand in &operands[first_free..] {
            if !self.is_ready(operand) {
                return Ok(false);
            }
        }

        for (operand, at) in operands[first_use..].iter_mut().zip(start + first_use..) {
            let Some(own) = operand.as_virt().map(|register| &self.values[register]) else {
                continue;
            };
            let (class, root) = (own.class, own.root);
            let value = &mut self.values[root];
            value.next_use = self.next_uses[at];
            let register = if value.class == class {
                value.register
            } else {
                self.classes.view(class, value.register)
            };
            *operand = operand.assigned(register);
            self.release_unless_wanted(root);
        }
        self.steps.push(Step::Inst(id));
        if let Some(result) = result {
            let register = match tied {
                PhysReg::NONE => self.pick(result, self.values[result].class, UnitSet::EMPTY)?,
                _ => tied,
            };
            operands[0] = operands[0].assigned(register);
            if self.values[result].is_used() {
                self.define(result, register);
                self.release_unless_wanted(result);
            } else {
                self.written |= self.classes.units(register);
            }
        }
        Ok(true)
    }

    /// Whether an operand is no register, a reserved one that is read, or a plain use of a value
    /// that is in one.
    #[inline(always)]
    fn is_ready(&self, operand: Operand) -> bool {
        match operand.kind {
            OperandKind::Virt => {
                let value = self.values[operand.virt()].root;
                operand.is_plain_use() && self.values[value].register != PhysReg::NONE
            }
            OperandKind::Phys => operand.as_phys().is_some_and(|register| {
                !operand.is_def() && self.reserved.covers(self.classes.units(register))
            }),
            OperandKind::Clobbers => false,
            _ => true,
        }
    }

    /// The register that a tied `result` can simply take over from its use, or `NONE`.
    #[inline(always)]
    fn dying_tie(&self, operands: &[Operand], start: usize, result: VirtReg) -> PhysReg {
        let &[def, source, ..] = operands else { return PhysReg::NONE };
        if def.role != Role::DEF | Role::TIED || source.role != Role::TIED || source.pin().is_some()
        {
            return PhysReg::NONE;
        }
        let Some(source) = source.as_virt() else { return PhysReg::NONE };
        let (value, class) = (&self.values[self.values[source].root], self.values[result].class);
        if self.next_uses[start + 1] < self.block.horizon
            || !self.classes.same_family(value.class, class)
        {
            return PhysReg::NONE;
        }
        // With a hint for another register, commuting may be better.
        let (own, hint) = (self.classes.view(class, value.register), self.hint(result));
        if hint == PhysReg::NONE || self.classes.view(class, hint) == own {
            own
        } else {
            PhysReg::NONE
        }
    }
}
