//! Target instructions against their rows, and the flags that pass between them.

use super::{Complaint, Result, Verifier, require};
use crate::{
    BlockId, Effects, InstId, InstInfo, Operand, OperandInfo, OperandKind, PhysReg, RegClass, Role,
    UnitSet,
};

impl Verifier<'_> {
    pub(super) fn check_row(&self, id: InstId, info: &InstInfo) -> Complaint {
        let (operands, row) = (self.function.operands_of(id), self.machine.operands_of(info));
        let is_variadic = info.effects.contains(Effects::VARIADIC);
        if operands.len() < row.len() || operands.len() > row.len() && !is_variadic {
            return Err(format!("takes {} operands, not {}", row.len(), operands.len()).into());
        }
        for (index, (&operand, expected)) in operands.iter().zip(row).enumerate() {
            let outcome = self.check_row_operand(operand, expected);
            outcome.map_err(|complaint| format!("needs {complaint} as operand {index}"))?;
        }
        let computes_alone = operands.iter().all(|operand| operand.as_use().is_none());
        let is_rematerializable = info.effects.contains(Effects::REMATERIALIZABLE);
        require(computes_alone || !is_rematerializable, "cannot use a virtual register")
    }

    fn check_row_operand(&self, operand: Operand, expected: &OperandInfo) -> Complaint {
        let file = &self.machine.registers;
        let is_register = operand.has_role();
        if expected.class == RegClass::NONE {
            use OperandKind::{Block, Imm, Symbol, WideImm};
            return match expected.kind {
                Block => require(operand.kind == Block, "a block"),
                Symbol => require(operand.kind == Symbol, "a symbol"),
                _ => require(matches!(operand.kind, Imm | WideImm | Symbol), "an immediate"),
            };
        }
        if !is_register {
            // A row does not tell the parts of an address from other plain uses.
            let in_address = matches!(operand.kind, OperandKind::None | OperandKind::Slot);
            let is_plain = expected.role.is_empty() && expected.fixed == PhysReg::NONE;
            return require(in_address && is_plain, "a register");
        }
        let is_def = expected.role.contains(Role::DEF);
        require(operand.is_def() == is_def, if is_def { "a definition" } else { "a use" })?;
        let (bank, fixed) = (file.class(expected.class).bank, file.units(expected.fixed));
        let (in_bank, register) = match operand.as_phys() {
            Some(register) => {
                let units = file.units(register);
                let classes = file.classes.iter().filter(|class| class.bank == bank);
                let known = classes.fold(file.reserved, |all, class| all | class.units);
                (known.meets(units), register)
            }
            None if operand.as_spilled().is_some() => (true, PhysReg::NONE),
            None => {
                require(operand.role.contains(expected.role), "the role of its row")?;
                let in_bank = self.bank_of(operand.virt()).is_none_or(|own| own == bank);
                (in_bank, operand.pin().unwrap_or(PhysReg::NONE))
            }
        };
        if !in_bank {
            let name = file.text(file.banks[usize::from(bank.0)]);
            return Err(format!("a register of the bank {name}").into());
        } else if !fixed.is_empty() && !fixed.meets(file.units(register)) {
            return Err(format!("${}", file.name_of(expected.fixed)).into());
        }
        Ok(())
    }

    /// Flags are read only after a write in the same block, with no clobber in between.
    pub(super) fn check_flags(&self, block: BlockId) -> Result {
        let file = &self.machine.registers;
        let mut valid = UnitSet::EMPTY;
        for &inst in &self.function.block(block).insts {
            let info = self.machine.info(self.function.insts[inst].opcode);
            let implicit = info.map(|info| (file.unit_set(info.reads), file.unit_set(info.writes)));
            let (mut reads, mut writes) = implicit.unwrap_or_default();
            let mut clobbered = UnitSet::EMPTY;
            for operand in self.function.operands_of(inst) {
                if let Some(register) = operand.as_phys() {
                    *if operand.is_def() { &mut writes } else { &mut reads } |=
                        file.units(register);
                } else if operand.kind == OperandKind::Clobbers {
                    clobbered |= file.unit_set(operand.unit_set());
                }
            }
            let outcome =
                require(valid.covers(reads & file.flags), "reads flags that its block has not set");
            self.at_inst(inst, outcome)?;
            valid = valid & !clobbered | writes;
        }
        Ok(())
    }
}
