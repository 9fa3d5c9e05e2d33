//! What holds for the operands of any instruction: ids in range, roles that make sense, and
//! kinds that the stage allows.

use lanewright_support::Span;

use super::{Complaint, Verifier, require};
use crate::{
    Bank, InstId, Opcode, Operand, OperandKind, PhysReg, RegClass, Role, Stage, Symbol,
    SymbolTarget, VirtReg,
};

fn fits<T>(span: Span, pool: &[T]) -> bool {
    span.range().end <= pool.len()
}

impl Verifier<'_> {
    pub(super) fn is_known(&self, opcode: Opcode) -> bool {
        opcode.index() < Opcode::SHARED_COUNT || self.machine.info(opcode).is_some()
    }

    pub(super) fn check_ids(&self, id: InstId) -> Complaint {
        let (function, file) = (self.function, &self.machine.registers);
        require(self.is_known(function.insts[id].opcode), "has an opcode that does not exist")?;
        require(fits(function.insts[id].operands, &function.operands), "has no operands to read")?;
        let is_register = |register: PhysReg| (1..file.registers.len()).contains(&register.index());
        let is_class = |class: RegClass| usize::from(class.0) < file.classes.len();
        for &operand in function.operands_of(id) {
            let exists = match operand.kind {
                OperandKind::Virt => function.registers.get(operand.virt()).is_some_and(|info| {
                    (info.class == RegClass::NONE || is_class(info.class))
                        && (info.bank == Bank::NONE || usize::from(info.bank.0) < file.banks.len())
                        && operand.pin().is_none_or(is_register)
                        && operand.sequence_class().is_none_or(is_class)
                }),
                OperandKind::Phys => operand.as_phys().is_some_and(is_register),
                OperandKind::WideImm => function.has_immediate(operand),
                OperandKind::Block => self.is_placed(operand.block()),
                OperandKind::Slot => function.frame.slots.get(operand.slot()).is_some(),
                OperandKind::Symbol => {
                    function.symbols.get(operand.symbol()).is_some_and(|each| self.is_symbol(each))
                }
                OperandKind::Clobbers => usize::from(operand.unit_set().0) < file.unit_sets.len(),
                _ => true,
            };
            require(exists, "refers to something that does not exist")?;
            let is_defined = |each| function.insts.get(function.registers[each].def).is_some();
            require(
                operand.as_use().is_none_or(is_defined),
                "uses a register that nothing defines",
            )?;
        }
        Ok(())
    }

    fn is_symbol(&self, symbol: &Symbol) -> bool {
        let function = self.function;
        let exists = match symbol.target {
            SymbolTarget::Global(global) | SymbolTarget::Label { function: global, .. } => {
                self.module.globals.get(global).is_some()
            }
            SymbolTarget::External(bytes) | SymbolTarget::Constant(bytes, _) => {
                fits(bytes, &function.bytes)
            }
            SymbolTarget::JumpTable(table) => {
                let span = function.jump_tables.get(table);
                let targets = span.and_then(|span| function.jump_targets.get(span.range()));
                targets.is_some_and(|targets| targets.iter().all(|&block| self.is_placed(block)))
            }
        };
        exists && usize::from(symbol.modifier.0) < self.machine.modifiers.len().max(1)
    }

    /// The bank that a virtual register has, itself or through its class.
    pub(super) fn bank_of(&self, register: VirtReg) -> Option<Bank> {
        let info = self.function.registers[register];
        let class = self.machine.registers.classes.get(usize::from(info.class.0));
        Some(class.map_or(info.bank, |class| class.bank)).filter(|&bank| bank != Bank::NONE)
    }

    pub(super) fn check_operands(&self, id: InstId) -> Complaint {
        let (function, stage) = (self.function, self.function.stage);
        let operands = function.operands_of(id);
        for &operand in operands {
            let is_plain = operand.role.is_empty();
            require(operand.has_role() || is_plain, "gives a role to what is no register")?;
            let may_be_spilled = stage == Stage::Allocated && operand.as_spilled().is_some();
            let is_spilled = operand.role.contains(Role::SPILLED);
            require(may_be_spilled || !is_spilled, "has a spilled operand that cannot be one")?;
            let is_early = operand.role.contains(Role::EARLY_CLOBBER);
            require(!is_early || operand.is_def(), "has a use that clobbers early")?;
            let is_slot = operand.kind == OperandKind::Slot;
            require(!is_slot || stage < Stage::Final, "has a slot in final code")?;
            let Some(register) = operand.as_virt() else { continue };
            let info = function.registers[register];
            require(stage < Stage::Allocated, "has a virtual register after allocation")?;
            if stage >= Stage::Selected {
                require(info.class != RegClass::NONE, "has a register without a class")?;
                require(!info.floats, "has a floating value after selection")?;
            } else if stage == Stage::Banked {
                require(self.bank_of(register).is_some(), "has a register without a bank")?;
            }
        }
        self.check_ties(operands)?;
        self.check_members(operands)
    }

    fn check_ties(&self, operands: &[Operand]) -> Complaint {
        let tied = operands.iter().filter(|operand| operand.role.contains(Role::TIED));
        let (defs, uses) = (tied.clone().filter(|o| o.is_def()), tied.filter(|o| !o.is_def()));
        require(defs.clone().count() == uses.clone().count(), "has a tie with only one end")?;
        let file = &self.machine.registers;
        for (def, tied) in defs.zip(uses) {
            let joined = match (def.as_phys(), tied.as_phys()) {
                (Some(a), Some(b)) => file.units(a).meets(file.units(b)),
                (a, b) => a == b && def.as_spilled() == tied.as_spilled(),
            };
            require(joined, "has tied operands that cannot be one register")?;
        }
        Ok(())
    }

    fn check_members(&self, mut rest: &[Operand]) -> Complaint {
        let file = &self.machine.registers;
        while let Some(first) = rest.first() {
            let mut length = 1;
            if let Some(class) = first.sequence_class() {
                length = file.registers_of(class).first().map_or(0, |&r| file.members_of(r).len());
                let alike =
                    |o: &Operand| o.sequence_class() == Some(class) && o.is_def() == first.is_def();
                let complete =
                    length > 0 && rest.get(..length).is_some_and(|run| run.iter().all(alike));
                require(complete, "has members that are not those of one sequence")?;
            }
            rest = &rest[length..];
        }
        Ok(())
    }
}
