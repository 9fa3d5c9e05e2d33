//! Prints a function. What an instruction's row says about an operand is not repeated.

use std::fmt::{self, Write};

use lanewright_support::{Align, Id, IdVec};

use super::{Printer, write_addend, write_name, write_setting, write_string};
use crate::text::keywords::{Keyword, flag_words};
use crate::{
    Address, AtomicOrdering, BlockId, Effects, Function, GlobalId, Inst, InstId, JumpTableId,
    Machine, MemAccess, Modifier, Operand, OperandInfo, OperandKind, PhysReg, RegisterFile, Role,
    Symbol, SymbolTarget, Type, UnitSet, VirtReg,
};

/// Numbers things in the order in which they are first asked for.
struct Numbering<I> {
    numbers: IdVec<I, Option<u32>>,
    order: Vec<I>,
    /// Whether each thing keeps its id instead.
    is_verbatim: bool,
}

impl<I: Id> Numbering<I> {
    fn new(is_verbatim: bool) -> Self {
        Self { numbers: IdVec::default(), order: Vec::new(), is_verbatim }
    }

    fn of(&mut self, id: I) -> u32 {
        if self.is_verbatim {
            return id.index() as u32;
        }
        self.numbers.grow(id.index() + 1, None);
        *self.numbers[id].get_or_insert_with(|| {
            self.order.push(id);
            self.order.len() as u32 - 1
        })
    }
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    machine: &'a Machine,
    file: &'a RegisterFile,
    function: &'a Function,
    registers: Numbering<VirtReg>,
    blocks: Numbering<BlockId>,
    tables: Numbering<JumpTableId>,
}

pub(super) fn write(printer: &Printer, out: &mut String, function: &Function) -> fmt::Result {
    let mut writer = Writer::new(printer, function, false);
    for &block in &function.layout {
        writer.blocks.of(block);
    }
    // The body decides which jump tables are in use, and they stand before it.
    let mut body = String::new();
    writer.body(&mut body)?;

    out.push_str("\nfunction ");
    printer.write_reference(out, function.global)?;
    out.push_str(" {\n");
    writer.properties(out)?;
    writer.frame(out)?;
    for (number, table) in std::mem::take(&mut writer.tables.order).into_iter().enumerate() {
        write!(out, "  %jump-table.{number} =")?;
        writer.block_list(out, function.jump_tables[table].of(&function.jump_targets))?;
    }
    writeln!(out, "{body}}}")
}

pub(super) fn write_alone(
    printer: &Printer,
    out: &mut String,
    function: &Function,
    inst: InstId,
) -> fmt::Result {
    Writer::new(printer, function, true).operation(out, inst)
}

fn write_list(out: &mut String, key: &str, words: Vec<String>) -> fmt::Result {
    if words.is_empty() { Ok(()) } else { writeln!(out, "  {key}: {}", words.join(", ")) }
}

/// The floating instructions that the blocks use, each after those that it uses itself.
pub fn floating_in_use(function: &Function) -> Vec<InstId> {
    let (mut order, mut pending) = (Vec::new(), Vec::new());
    let mut seen = vec![false; function.insts.len()];
    let uses = |inst: InstId| {
        let registers = function.operands_of(inst).iter().filter_map(|operand| operand.as_use());
        registers
            .map(|each| function.registers[each])
            .filter(|info| info.floats)
            .map(|info| info.def)
    };
    for &user in function.layout.iter().flat_map(|&block| &function.block(block).insts) {
        pending.extend(uses(user).rev().map(|inst| (inst, false)));
        while let Some((inst, ready)) = pending.pop() {
            if ready {
                order.push(inst);
            } else if !std::mem::replace(&mut seen[inst.index()], true) {
                pending.push((inst, true));
                pending.extend(uses(inst).rev().map(|inst| (inst, false)));
            }
        }
    }
    order
}

impl<'a> Writer<'a> {
    fn new(printer: &'a Printer, function: &'a Function, is_verbatim: bool) -> Self {
        Self {
            printer,
            machine: printer.machine,
            file: &printer.machine.registers,
            function,
            registers: Numbering::new(is_verbatim),
            blocks: Numbering::new(is_verbatim),
            tables: Numbering::new(is_verbatim),
        }
    }

    fn properties(&self, out: &mut String) -> fmt::Result {
        let function = self.function;
        write_setting(out, "  stage: ", function.stage, "\n");
        write_setting(out, "  convention: ", function.convention, "\n");
        write_list(out, "flags", flag_words(&function.flags).collect())?;
        let features = self.machine.features.iter().enumerate();
        let enabled = features.filter(|(bit, _)| function.features.0 >> bit & 1 != 0);
        write_list(
            out,
            "features",
            enabled.map(|(_, &name)| self.machine.text(name).into()).collect(),
        )?;
        write_list(
            out,
            "personality",
            function.personality.map(|it| self.name(it)).into_iter().collect(),
        )?;
        let caught = function.caught_types.iter();
        let caught = caught.map(|each| each.map_or_else(|| "null".into(), |it| self.name(it)));
        write_list(out, "caught-types", caught.collect())?;
        write_list(out, "written", self.cover(function.written_units))
    }

    fn name(&self, global: GlobalId) -> String {
        let mut name = String::new();
        self.printer.write_reference(&mut name, global).expect("a string has room");
        name
    }

    /// The widest registers that make up `units`, and any unit that is left over.
    fn cover(&self, mut units: UnitSet) -> Vec<String> {
        let mut names = Vec::new();
        while let Some(unit) = units.iter().next() {
            let lowest = UnitSet(1 << unit.0);
            let plain = self.file.registers.iter().filter(|each| each.members.len == 0);
            let inside = plain.filter(|each| each.units.covers(lowest) && units.covers(each.units));
            // Among aliases with the same units, one that a class has is the familiar one.
            let best = inside.max_by_key(|each| {
                let listed =
                    self.file.lists.iter().any(|&r| self.file.register(r).name == each.name);
                (each.units.0.count_ones(), listed)
            });
            names.push(
                best.map_or_else(|| unit.0.to_string(), |r| format!("${}", self.file.text(r.name))),
            );
            units &= !best.map_or(lowest, |register| register.units);
        }
        names
    }

    fn frame(&self, out: &mut String) -> fmt::Result {
        let frame = &self.function.frame;
        write_setting(out, "  frame-pointer: ", frame.frame_pointer, "\n");
        let numbers = [
            ("outgoing-size", Some(frame.outgoing_size.into()).filter(|&size| size != 0)),
            ("outgoing-align", Some(frame.outgoing_align.bytes()).filter(|&bytes| bytes != 1)),
            ("tail-room", Some(frame.tail_room.into()).filter(|&size| size != 0)),
            ("dynamic-align", frame.dynamic_align.map(Align::bytes)),
            ("forced-align", frame.forced_align.map(Align::bytes)),
            ("probe-interval", frame.probe_interval.map(u64::from)),
        ];
        for (key, number) in numbers {
            number.map_or(Ok(()), |number| writeln!(out, "  {key}: {number}"))?;
        }
        for (id, slot) in frame.slots.iter() {
            let (kind, align) = (slot.kind.keyword(), slot.align.bytes());
            writeln!(out, "  %stack.{} = {kind}, size {}, align {align}", id.0, slot.size)?;
        }
        Ok(())
    }

    fn block_list(&mut self, out: &mut String, blocks: &[BlockId]) -> fmt::Result {
        for (index, &block) in blocks.iter().enumerate() {
            write!(out, "{} bb.{}", if index == 0 { "" } else { "," }, self.blocks.of(block))?;
        }
        out.write_char('\n')
    }

    fn body(&mut self, out: &mut String) -> fmt::Result {
        let floating = floating_in_use(self.function);
        out.push_str(if floating.is_empty() { "" } else { "floating:\n" });
        floating.into_iter().try_for_each(|inst| self.instruction(out, inst))?;
        for (number, &id) in self.function.layout.iter().enumerate() {
            let block = self.function.block(id);
            let label = block.label.map(|label| format!("label {label}"));
            match flag_words(&block.flags).chain(label).collect::<Vec<_>>().join(", ").as_str() {
                "" => writeln!(out, "bb.{number}:")?,
                attributes => writeln!(out, "bb.{number} ({attributes}):")?,
            }
            let numbers: Vec<u32> = block.predecessors.iter().map(|&p| self.blocks.of(p)).collect();
            if !numbers.is_sorted() {
                out.push_str("  predecessors:");
                self.block_list(out, &block.predecessors)?;
            }
            if !block.successors.is_empty() {
                out.push_str("  successors:");
                self.block_list(out, &block.successors)?;
            }
            let weights = block.known_weights().unwrap_or_default();
            write_list(out, "weights", weights.iter().map(u32::to_string).collect())?;
            block.insts.iter().try_for_each(|&inst| self.instruction(out, inst))?;
        }
        Ok(())
    }

    fn instruction(&mut self, out: &mut String, id: InstId) -> fmt::Result {
        out.push_str("  ");
        self.operation(out, id)?;
        match self.function.insts[id].location.0 {
            0 => out.write_char('\n'),
            location => writeln!(out, " !{location}"),
        }
    }

    fn operation(&mut self, out: &mut String, id: InstId) -> fmt::Result {
        let (inst, operands) = (&self.function.insts[id], self.function.operands_of(id));
        let row =
            self.machine.info(inst.opcode).map_or(&[][..], |info| self.machine.operands_of(info));
        let results = operands.iter().take_while(|operand| operand.is_def()).count();
        for (index, &operand) in operands[..results].iter().enumerate() {
            self.operand(out, operand, row.get(index), Role::DEF)?;
            out.push_str(if index + 1 == results { " = " } else { ", " });
        }
        flag_words(&inst.flags).try_for_each(|word| write!(out, "{word} "))?;
        out.push_str(self.machine.name_of(inst.opcode));
        for (index, &operand) in operands.iter().enumerate().skip(results) {
            out.push_str(if index == results { " " } else { ", " });
            self.operand(out, operand, row.get(index), Role::empty())?;
        }
        if inst.memory != MemAccess::NONE {
            self.memory(out, inst)?;
        }
        Ok(())
    }

    fn memory(&self, out: &mut String, inst: &Inst) -> fmt::Result {
        let (memory, effects) = (inst.memory, self.machine.effects(inst.opcode));
        out.push_str(" :: (");
        flag_words(&memory.flags).try_for_each(|word| write!(out, "{word} "))?;
        out.push_str(match (effects.contains(Effects::LOADS), effects.contains(Effects::STORES)) {
            (true, true) => "load store",
            (true, false) => "load",
            (false, true) => "store",
            (false, false) => "access",
        });
        if memory.ty != Type::NONE {
            write!(out, " {}", memory.ty)?;
        }
        write!(out, ", align {}", memory.align.bytes())?;
        if memory.ordering != AtomicOrdering::NotAtomic {
            write!(out, ", {}", memory.ordering.keyword())?;
        }
        if memory.space != 0 {
            write!(out, ", addrspace {}", memory.space)?;
        }
        out.write_char(')')
    }

    fn operand(
        &mut self,
        out: &mut String,
        operand: Operand,
        row: Option<&OperandInfo>,
        implied: Role,
    ) -> fmt::Result {
        let implied = implied | row.map_or(Role::empty(), |info| info.role - Role::DEF);
        flag_words(&(operand.role - implied)).try_for_each(|word| write!(out, "{word} "))?;
        match operand.kind {
            OperandKind::None => out.write_str("$noreg"),
            OperandKind::Virt => self.virtual_register(out, operand, row.map(|info| info.fixed)),
            OperandKind::Phys => {
                write!(out, "${}", self.file.name_of(operand.as_phys().unwrap_or(PhysReg::NONE)))
            }
            OperandKind::Imm | OperandKind::WideImm => {
                write!(out, "{}", self.function.imm_value(operand))
            }
            OperandKind::Block => write!(out, "bb.{}", self.blocks.of(operand.block())),
            OperandKind::Slot => write!(out, "%stack.{}", operand.slot().0),
            OperandKind::Symbol => self.symbol(out, self.function.symbols[operand.symbol()]),
            OperandKind::IntPredicate => write!(out, "intpred({})", operand.int_predicate().name()),
            OperandKind::FloatPredicate => {
                write!(out, "floatpred({})", operand.float_predicate().name())
            }
            OperandKind::Opcode => {
                write!(out, "opcode({})", self.machine.name_of(operand.opcode()))
            }
            OperandKind::Clobbers => {
                let set = operand.unit_set().0;
                match self.file.text(self.file.unit_sets[usize::from(set)].0) {
                    "" => write!(out, "clobbers({set})"),
                    name => write!(out, "clobbers({name})"),
                }
            }
        }
    }

    fn virtual_register(
        &mut self,
        out: &mut String,
        operand: Operand,
        fixed: Option<PhysReg>,
    ) -> fmt::Result {
        write!(out, "%{}", self.registers.of(operand.virt()))?;
        if operand.is_def() {
            let info = self.function.registers[operand.virt()];
            let class = self.file.classes.get(usize::from(info.class.0)).map(|class| class.name);
            let name = class.or(self.file.banks.get(usize::from(info.bank.0)).copied());
            write!(out, ":{}", name.map_or("_", |name| self.file.text(name)))?;
            if info.ty != Type::NONE {
                write!(out, "({})", info.ty)?;
            }
        }
        if let Some(class) = operand.sequence_class() {
            write!(out, " of {}", self.file.text(self.file.class(class).name))?;
        }
        match operand.pin().filter(|&pin| Some(pin) != fixed) {
            Some(pin) => write!(out, " in ${}", self.file.name_of(pin)),
            None => Ok(()),
        }
    }

    fn symbol(&mut self, out: &mut String, symbol: Symbol) -> fmt::Result {
        if symbol.modifier != Modifier::NONE {
            let name = self.machine.modifiers[usize::from(symbol.modifier.0)];
            write!(out, "target-flags({}) ", self.machine.text(name))?;
        }
        match symbol.target {
            SymbolTarget::Global(global) => self.printer.write_reference(out, global)?,
            SymbolTarget::External(name) => write_name(out, '&', name.of(&self.function.bytes))?,
            SymbolTarget::Label { function, label } => {
                self.printer.write_address(out, Address::Label { function, label })?;
            }
            SymbolTarget::Constant(bytes, align) => {
                out.push_str("constant(");
                write_string(out, bytes.of(&self.function.bytes))?;
                write!(out, ", align {})", align.bytes())?;
            }
            SymbolTarget::JumpTable(table) => write!(out, "%jump-table.{}", self.tables.of(table))?,
        }
        write_addend(out, symbol.offset)
    }
}
