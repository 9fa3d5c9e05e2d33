//! Parses an instruction with its operands, types and memory access.

use lanewright_support::{ElementCount, Span};

use super::function::FunctionParser;
use crate::opcode::{G_CONSTANT, G_FCONSTANT, G_LOAD, G_STORE};
use crate::text::scanner::{Result, error_at};
use crate::{
    Address, Bank, FloatFormat, FloatPredicate, InstId, IntPredicate, JumpTableId, Location,
    MemAccess, Modifier, Opcode, Operand, OperandKind, PhysReg, RegClass, Role, SlotId, Symbol,
    SymbolTarget, Type, UnitSetId, VirtReg,
};

/// LLVM's limit.
const MAX_INTEGER_BITS: u32 = 1 << 23;

impl FunctionParser<'_, '_> {
    pub(super) fn instruction(&mut self) -> Result<InstId> {
        let mut operands = Vec::new();
        let mut ahead = self.parser.scanner;
        let mut more = !ahead.flags::<Role>().is_empty() || ahead.sees("%") || ahead.sees("$");
        while more {
            operands.push(self.operand(Role::DEF)?);
            more = self.parser.scanner.eat(",");
            if !more {
                self.parser.scanner.expect("=")?;
            }
        }
        let parser = &mut *self.parser;
        let flags = parser.scanner.flags();
        let opcode = parser.scanner.named("an opcode", |name| parser.opcodes.get(name).copied())?;
        let scanner = &self.parser.scanner;
        more = !(scanner.at_line_end() || scanner.sees("::") || scanner.sees("!"));
        while more {
            operands.push(self.operand(Role::empty())?);
            more = self.parser.scanner.eat(",");
        }
        self.complete_operands(opcode, &mut operands);
        let memory = if self.parser.scanner.eat("::") { Some(self.memory()?) } else { None };
        let scanner = &mut self.parser.scanner;
        let location = Location(if scanner.eat("!") { scanner.number()? } else { 0 });

        let id = self.function.add_inst(opcode, location, &operands);
        let accessed = operands.first().and_then(|value| value.as_virt());
        let accessed = accessed.filter(|_| matches!(opcode, G_LOAD | G_STORE));
        let natural = accessed.map(|value| natural_access(self.function.type_of(value)));
        self.function.insts[id].memory = memory.or(natural).unwrap_or(MemAccess::NONE);
        self.function.insts[id].flags = flags;
        Ok(id)
    }

    /// Adds what the row implies, and lets a narrow constant be written without a sign.
    fn complete_operands(&mut self, opcode: Opcode, operands: &mut [Operand]) {
        let machine = self.parser.machine;
        let row = machine.info(opcode).map_or(&[][..], |info| machine.operands_of(info));
        for (operand, info) in operands.iter_mut().zip(row) {
            if operand.has_role() {
                operand.role |= info.role - Role::DEF;
            }
            let is_free = operand.pin().is_none() && operand.sequence_class().is_none();
            if operand.kind == OperandKind::Virt && is_free {
                *operand = operand.pinned_to(info.fixed);
            }
        }
        if let (G_CONSTANT | G_FCONSTANT, [result, word]) = (opcode, operands)
            && matches!(word.kind, OperandKind::Imm | OperandKind::WideImm)
            && let Some(bits @ 1..64) =
                result.as_virt().map(|r| self.function.type_of(r).lane_bits())
            && self.function.imm_value(*word) >> bits == 0
        {
            *word = self.function.imm(self.function.imm_value(*word) << (64 - bits) >> (64 - bits));
        }
    }

    fn memory(&mut self) -> Result<MemAccess> {
        let scanner = &mut self.parser.scanner;
        scanner.expect("(")?;
        let flags = scanner.flags();
        if !["load", "store", "access"].map(|verb| scanner.eat_word(verb)).contains(&true) {
            return scanner.expected("`load`, `store` or `access`");
        }
        let ty = if scanner.sees(",") || scanner.sees(")") { Type::NONE } else { self.ty()? };
        let mut memory = MemAccess { flags, ..natural_access(ty) };
        let scanner = &mut self.parser.scanner;
        while scanner.eat(",") {
            if scanner.eat_word("align") {
                memory.align = scanner.align()?;
            } else if scanner.eat_word("addrspace") {
                memory.space = scanner.number()?;
            } else {
                memory.ordering = scanner.keyword()?;
            }
        }
        scanner.expect(")")?;
        Ok(memory)
    }

    fn ty(&mut self) -> Result<Type> {
        let pointer = Type::pointer(self.parser.machine.pointer_bits);
        let scalar = |word: &str| match word.strip_prefix('i') {
            Some(bits) => {
                bits.parse().ok().filter(|n| (1..=MAX_INTEGER_BITS).contains(n)).map(Type::int)
            }
            None if word == "ptr" => Some(pointer),
            None => Type::float(FloatFormat::from_name(word)?),
        };
        let (offset, scanner) = (self.parser.scanner.offset, &mut self.parser.scanner);
        if !scanner.eat("<") {
            return scanner.named("a type", scalar);
        }
        let scalable = scanner.eat_word("vscale");
        if scalable {
            scanner.expect_word("x")?;
        }
        let count = ElementCount { min: scanner.number()?, scalable };
        scanner.expect_word("x")?;
        let element = scanner.named("a scalar type", scalar)?;
        scanner.expect(">")?;
        let vector = Type::try_vector(count, element);
        vector.map_or_else(|| error_at(offset, "this vector type is beyond the limits"), Ok)
    }

    pub(super) fn physical_register(&mut self) -> Result<PhysReg> {
        let parser = &mut *self.parser;
        parser.scanner.expect("$")?;
        parser.scanner.named("a register", |name| parser.registers.get(name).copied())
    }

    fn operand(&mut self, implied: Role) -> Result<Operand> {
        let role = implied | self.parser.scanner.flags();
        let (start, scanner) = (self.parser.scanner, &mut self.parser.scanner);
        let operand = match start.peek() {
            Some(b'$') => match self.physical_register()? {
                PhysReg::NONE => Operand::NONE,
                register => return Ok(Operand::phys(register).with_role(role)),
            },
            Some(b'%') if start.sees("%stack.") => {
                SlotId(scanner.reference("%stack.", self.function.frame.slots.len())?).into()
            }
            Some(b'%') if !start.sees("%jump-table.") => return self.virtual_register(role),
            Some(b'-' | b'0'..=b'9') => {
                // A number that only fits without a sign stands for its bits.
                let value = scanner.number::<i128>()?;
                if value < i64::MIN.into() {
                    return error_at(start.offset, "this number is out of range");
                }
                self.function.imm(value as i64)
            }
            _ if start.sees("bb.") => self.block()?.into(),
            _ if scanner.eat("intpred(") => {
                let predicate = scanner.keyword::<IntPredicate>()?;
                scanner.expect(")").map(|()| predicate.into())?
            }
            _ if scanner.eat("floatpred(") => {
                let predicate = scanner.keyword::<FloatPredicate>()?;
                scanner.expect(")").map(|()| predicate.into())?
            }
            _ if scanner.eat("opcode(") => {
                let opcodes = &self.parser.opcodes;
                let opcode = scanner.named("an opcode", |word| opcodes.get(word).copied())?;
                scanner.expect(")").map(|()| opcode.into())?
            }
            _ if scanner.eat("clobbers(") => self.clobbers()?,
            _ => self.symbol().map(|symbol| self.function.add_symbol(symbol).into())?,
        };
        let operand = operand.with_role(role);
        if !role.is_empty() && !operand.has_role() {
            return start.expected("a register");
        }
        Ok(operand)
    }

    fn clobbers(&mut self) -> Result<Operand> {
        let (file, scanner) = (&self.parser.machine.registers, &mut self.parser.scanner);
        let set = scanner.named("a set of registers", |word| {
            let named = || file.unit_sets.iter().position(|set| file.text(set.0) == word);
            let index = word.parse().ok().or_else(named);
            index.filter(|&index| index < file.unit_sets.len() && !word.is_empty())
        })?;
        scanner.expect(")")?;
        Ok(Operand::clobbers(UnitSetId(set as u8)))
    }

    fn class_named(&self, word: &str) -> Option<RegClass> {
        let file = &self.parser.machine.registers;
        let index = file.classes.iter().position(|class| file.text(class.name) == word)?;
        Some(RegClass(index as u8))
    }

    fn virtual_register(&mut self, role: Role) -> Result<Operand> {
        self.parser.scanner.expect("%")?;
        let name =
            self.parser.scanner.named("a name", |word| Some(word).filter(|w| !w.is_empty()))?;
        let entry = self.registers.entry(name);
        let register = *entry.or_insert_with(|| self.function.add_register(Type::NONE));
        if role.contains(Role::DEF) {
            self.annotations(register)?;
        }
        let operand = Operand::from(register).with_role(role);
        if role.contains(Role::MEMBER) {
            self.parser.scanner.expect_word("of")?;
            let class = self.class_named(self.parser.scanner.peek_word());
            Ok(operand.member_of(self.parser.scanner.named("a class", |_| class)?))
        } else if self.parser.scanner.eat_word("in") {
            Ok(operand.pinned_to(self.physical_register()?))
        } else {
            Ok(operand)
        }
    }

    fn annotations(&mut self, register: VirtReg) -> Result {
        let file = &self.parser.machine.registers;
        if !self.parser.scanner.sees("::") && self.parser.scanner.eat(":") {
            let class = self.class_named(self.parser.scanner.peek_word());
            let info = &mut self.function.registers[register];
            info.class = class.unwrap_or(RegClass::NONE);
            info.bank =
                self.parser.scanner.named("a class, a bank or `_`", |word| match class {
                    Some(class) => Some(file.class(class).bank),
                    None if word == "_" => Some(Bank::NONE),
                    None => {
                        file.banks.iter().position(|&b| file.text(b) == word).map(|b| Bank(b as u8))
                    }
                })?;
        }
        if self.parser.scanner.eat("(") {
            self.function.registers[register].ty = self.ty()?;
            self.parser.scanner.expect(")")?;
        }
        Ok(())
    }

    fn symbol(&mut self) -> Result<Symbol> {
        let (machine, scanner) = (self.parser.machine, &mut self.parser.scanner);
        let mut modifier = Modifier::NONE;
        if scanner.eat("target-flags(") {
            let index =
                |word| machine.modifiers.iter().position(|&name| machine.text(name) == word);
            modifier = Modifier(scanner.named("a modifier", index)? as u8);
            scanner.expect(")")?;
        }
        let target = if scanner.eat("&") {
            SymbolTarget::External(Span::push(
                &mut self.function.bytes,
                scanner.name()?.iter().copied(),
            ))
        } else if scanner.eat("constant(") {
            let bytes = scanner.string()?;
            scanner.expect(",")?;
            scanner.expect_word("align")?;
            let align = scanner.align()?;
            scanner.expect(")")?;
            self.function.constant_data(&bytes, align)
        } else if scanner.sees("%jump-table.") {
            let table = scanner.reference("%jump-table.", self.function.jump_tables.len())?;
            SymbolTarget::JumpTable(JumpTableId(table))
        } else if scanner.sees("@") || scanner.sees("label(") {
            match self.parser.address()? {
                Address::Global(global) => SymbolTarget::Global(global),
                Address::Label { function, label } => SymbolTarget::Label { function, label },
            }
        } else {
            return scanner.expected("an operand");
        };
        Ok(Symbol { target, offset: self.parser.scanner.addend()?, modifier })
    }
}

fn natural_access(ty: Type) -> MemAccess {
    MemAccess::new(ty, ty.natural_align())
}
