//! Parses a function's properties and blocks, fills in the edges that are left out, and verifies it.

use lanewright_support::{Align, ByteSize, IdVec, Span};
use rustc_hash::FxHashMap;

use super::Parser;
use crate::opcode::{G_CONSTANT, G_FCONSTANT, G_FRAME_INDEX, G_GLOBAL_VALUE, G_IMPLICIT_DEF};
use crate::text::keywords::flag_named;
use crate::text::scanner::{Result, error_at};
use crate::{
    BlockId, Effects, Function, GlobalKind, InstId, OperandKind, Stage, SymbolTarget, UnitSet,
    VirtReg, verify,
};

#[derive(Default)]
struct BlockText {
    offset: usize,
    has_successors: bool,
    predecessors: Option<Vec<BlockId>>,
}

pub(super) struct FunctionParser<'p, 'a> {
    pub(super) parser: &'p mut Parser<'a>,
    pub(super) function: Function,
    pub(super) registers: FxHashMap<&'a str, VirtReg>,
    block_names: FxHashMap<&'a str, BlockId>,
    blocks: IdVec<BlockId, BlockText>,
    inst_offsets: IdVec<InstId, usize>,
}

/// Parses from after the word `function` to the closing brace.
pub(super) fn parse(parser: &mut Parser) -> Result<Function> {
    let offset = parser.scanner.offset;
    let global = parser.global()?;
    if !parser.bodies.insert(global) {
        return error_at(offset, "this function has a body already");
    }
    if global.index() >= parser.declared_count {
        parser.module.globals[global].kind = GlobalKind::Function;
    }
    parser.scanner.expect("{")?;
    parser.scanner.end_line()?;
    let mut this = FunctionParser {
        parser,
        function: Function::default(),
        registers: FxHashMap::default(),
        block_names: FxHashMap::default(),
        blocks: IdVec::default(),
        inst_offsets: IdVec::default(),
    };
    this.function.global = global;
    this.declare_blocks()?;
    while !["floating:", "bb.", "}"].iter().any(|start| this.parser.scanner.sees(start)) {
        this.property()?;
        this.parser.scanner.end_line()?;
    }
    this.body()?;
    this.connect_blocks();
    if let Err(error) = verify(&this.function, &this.parser.module, this.parser.machine) {
        let block = error.block.map(|block| this.blocks[block].offset);
        let inst = error.inst.map(|inst| this.inst_offsets[inst]);
        return error_at(inst.or(block).unwrap_or(offset), error.message);
    }
    Ok(this.function)
}

impl FunctionParser<'_, '_> {
    fn declare_blocks(&mut self) -> Result {
        let mut scanner = self.parser.scanner;
        while scanner.peek().is_some_and(|byte| byte != b'}') {
            if scanner.sees("bb.") {
                let block = self.function.add_block();
                self.function.layout.push(block);
                self.blocks.push(BlockText { offset: scanner.offset, ..BlockText::default() });
                if self.block_names.insert(scanner.peek_word(), block).is_some() {
                    return error_at(scanner.offset, "there is a block of this name already");
                }
            }
            scanner.skip_line();
        }
        Ok(())
    }

    pub(super) fn block(&mut self) -> Result<BlockId> {
        self.parser
            .scanner
            .named("a block of this function", |name| self.block_names.get(name).copied())
    }

    /// The rest of the line, as items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.parser.scanner.at_line_end() {
            if !items.is_empty() {
                self.parser.scanner.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn property(&mut self) -> Result {
        let (scanner, function) = (&mut self.parser.scanner, &mut self.function);
        if scanner.sees("%stack.") {
            return self.slot();
        } else if scanner.sees("%jump-table.") {
            scanner.declaration("%jump-table.", function.jump_tables.len())?;
            let targets = self.list(Self::block)?;
            self.function.jump_tables.push(Span::push(&mut self.function.jump_targets, targets));
            return Ok(());
        }
        let (start, frame) = (*scanner, &mut function.frame);
        let key = scanner.word();
        match if scanner.eat(":") { key } else { "" } {
            "stage" => function.stage = scanner.keyword()?,
            "convention" => function.convention = scanner.keyword()?,
            "frame-pointer" => frame.frame_pointer = scanner.keyword()?,
            "outgoing-size" => frame.outgoing_size = scanner.number()?,
            "tail-room" => frame.tail_room = scanner.number()?,
            "outgoing-align" => frame.outgoing_align = scanner.align()?,
            "dynamic-align" => frame.dynamic_align = Some(scanner.align()?),
            "forced-align" => frame.forced_align = Some(scanner.align()?),
            "probe-interval" => frame.probe_interval = Some(scanner.number()?),
            "flags" => {
                let flags = self.list(|this| this.parser.scanner.named("a flag", flag_named))?;
                self.function.flags = flags.into_iter().collect::<crate::FunctionFlags>();
            }
            "features" => {
                let machine = self.parser.machine;
                let bit =
                    |word: &str| machine.features.iter().position(|&f| machine.text(f) == word);
                for bit in self.list(|this| this.parser.scanner.named("a feature", bit))? {
                    self.function.features.0 |= 1 << bit;
                }
            }
            "personality" => self.function.personality = Some(self.parser.global()?),
            "caught-types" => {
                self.function.caught_types = self.list(|this| {
                    let is_null = this.parser.scanner.eat_word("null");
                    (!is_null).then(|| this.parser.global()).transpose()
                })?;
            }
            "written" => {
                for units in self.list(Self::units)? {
                    self.function.written_units |= units;
                }
            }
            _ => return start.expected("a property of the function, or a block"),
        }
        Ok(())
    }

    fn units(&mut self) -> Result<UnitSet> {
        if self.parser.scanner.sees("$") {
            return Ok(self.parser.machine.registers.units(self.physical_register()?));
        }
        let unit = |word: &str| 1u128.checked_shl(word.parse().ok()?).map(UnitSet);
        self.parser.scanner.named("a register or the number of a unit", unit)
    }

    fn slot(&mut self) -> Result {
        let parser = &mut *self.parser;
        parser.scanner.declaration("%stack.", self.function.frame.slots.len())?;
        let (kind, mut size, mut align) = (parser.scanner.keyword()?, ByteSize::ZERO, Align::ONE);
        while parser.scanner.eat(",") {
            if parser.scanner.eat_word("align") {
                align = parser.scanner.align()?;
                continue;
            }
            parser.scanner.expect_word("size")?;
            size = ByteSize::of(parser.size()? as i64);
            if parser.scanner.eat("+") {
                size.scalable = parser.size()? as i64;
                parser.scanner.expect_word("x")?;
            } else if parser.scanner.eat_word("x") {
                size = ByteSize::scaled(size.fixed, true);
            } else {
                continue;
            }
            parser.scanner.expect_word("vscale")?;
        }
        self.function.frame.add(kind, size, align);
        Ok(())
    }

    fn body(&mut self) -> Result {
        let mut current = None;
        if self.parser.scanner.eat("floating:") {
            self.parser.scanner.end_line()?;
        }
        while !self.parser.scanner.eat("}") {
            let start = self.parser.scanner;
            match current {
                _ if start.peek().is_none() => return start.expected("`}`"),
                _ if start.sees("bb.") => current = Some(self.block_header()?),
                Some(block) if self.parser.scanner.eat("successors:") => {
                    self.function.block_mut(block).successors = self.list(Self::block)?.into();
                    self.blocks[block].has_successors = true;
                }
                Some(block) if self.parser.scanner.eat("weights:") => {
                    self.function.block_mut(block).weights =
                        self.list(|this| this.parser.scanner.number())?;
                }
                Some(block) if self.parser.scanner.eat("predecessors:") => {
                    self.blocks[block].predecessors = Some(self.list(Self::block)?);
                }
                _ => {
                    let inst = self.instruction()?;
                    self.inst_offsets.push(start.offset);
                    self.place(inst, current);
                }
            }
            self.parser.scanner.end_line()?;
        }
        Ok(())
    }

    /// Constants float wherever they are written, since that is where passes look for them.
    fn place(&mut self, inst: InstId, block: Option<BlockId>) {
        let function = &mut self.function;
        let is_constant = matches!(
            function.insts[inst].opcode,
            G_CONSTANT | G_FCONSTANT | G_IMPLICIT_DEF | G_FRAME_INDEX | G_GLOBAL_VALUE
        );
        match block.filter(|_| !is_constant || function.stage >= Stage::Selected) {
            Some(block) => function.block_mut(block).insts.push(inst),
            None => {
                let operands = function.insts[inst].operands.of(&function.operands);
                for result in operands.iter().filter_map(|operand| operand.as_def()) {
                    function.registers[result].floats = true;
                }
            }
        }
    }

    fn block_header(&mut self) -> Result<BlockId> {
        let id = self.block()?;
        let (scanner, global) = (&mut self.parser.scanner, self.function.global);
        let block = self.function.block_mut(id);
        let mut more = scanner.eat("(");
        while more {
            if scanner.eat_word("label") {
                let (offset, label) = (scanner.offset, scanner.number()?);
                if block.label.replace(label).is_some()
                    || !self.parser.labels.insert((global, label))
                {
                    return error_at(offset, "a label belongs to one block, and a block has one");
                }
            } else {
                block.flags |= scanner.named("an attribute of a block", flag_named)?;
            }
            more = scanner.eat(",");
            if !more {
                scanner.expect(")")?;
            }
        }
        scanner.expect(":")?;
        Ok(id)
    }

    /// The blocks that `block` names or, once branches are folded, falls into.
    fn implied_successors(&self, block: BlockId) -> Vec<BlockId> {
        let function = &self.function;
        let mut successors = Vec::new();
        let mut falls_through = function.stage == Stage::Final;
        for &inst in &function.block(block).insts {
            let effects = self.parser.machine.effects(function.insts[inst].opcode);
            falls_through &= !effects.contains(Effects::BARRIER);
            for operand in function.operands_of(inst) {
                if operand.kind == OperandKind::Block && effects.contains(Effects::TERMINATOR) {
                    successors.push(operand.block());
                } else if operand.kind == OperandKind::Symbol
                    && let SymbolTarget::JumpTable(table) =
                        function.symbols[operand.symbol()].target
                {
                    successors.extend(function.jump_tables[table].of(&function.jump_targets));
                }
            }
        }
        successors.extend(function.layout.get(block.index() + 1).filter(|_| falls_through));
        successors
    }

    fn connect_blocks(&mut self) {
        for from in self.blocks.ids() {
            if self.blocks[from].has_successors {
                for to in self.function.block(from).successors.clone() {
                    self.function.block_mut(to).predecessors.push(from);
                }
            } else {
                for to in self.implied_successors(from) {
                    self.function.add_edge(from, to);
                }
            }
        }
        for block in self.blocks.ids() {
            if let Some(predecessors) = self.blocks[block].predecessors.take() {
                self.function.block_mut(block).predecessors = predecessors.into();
            }
        }
    }
}
