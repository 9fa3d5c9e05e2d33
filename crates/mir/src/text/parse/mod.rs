//! Parses a module's header, and checks what `Module` promises and what refers across functions.

mod function;
mod instruction;

use std::borrow::Cow;

use lanewright_support::IdVec;
use rustc_hash::{FxHashMap, FxHashSet};

use super::keywords::Keyword;
use super::scanner::{Result, Scanner, error_at};
use super::{MAGIC, ParseError, VERSION};
use crate::{
    Address, Chunk, Comdat, ComdatId, DataRelocation, Function, Global, GlobalId, GlobalKind,
    Linkage, Machine, Merge, Module, Opcode, PhysReg, Structor, Variable, Visibility,
};

/// More than any address space holds, and little enough that sums of sizes do not overflow.
const MAX_SIZE: u64 = 1 << 48;

/// Parses and verifies `text`. The functions come in the order of their globals.
///
/// `machine_for` gets the triple, which is empty if the text has none.
pub fn parse<'a>(
    text: &'a [u8],
    machine_for: impl FnOnce(&str) -> Option<&'static Machine>,
) -> std::result::Result<(Module<'a>, Vec<Function>), ParseError> {
    let mut scanner = Scanner::new(text);
    scanner.skip_blank_lines();
    scanner.expect_word(MAGIC)?;
    let offset = scanner.offset;
    if scanner.number::<u32>()? != VERSION {
        return error_at(offset, format!("only version {VERSION} of machine IR can be read"));
    }
    scanner.end_line()?;
    let (mut module, offset) = (Module::default(), scanner.offset);
    if scanner.eat_word("triple") {
        module.triple = String::from_utf8_lossy(&scanner.string()?).into_owned().into();
        scanner.end_line()?;
    }
    let Some(machine) = machine_for(&module.triple) else {
        return error_at(offset, format!("there is no target for the triple `{}`", module.triple));
    };
    let mut parser = Parser::new(scanner, machine, module);
    parser.declare_globals()?;
    parser.items()?;
    parser.check_references()?;
    parser.functions.sort_by_key(|function| function.global);
    Ok((parser.module, parser.functions))
}

struct Parser<'a> {
    scanner: Scanner<'a>,
    machine: &'static Machine,
    opcodes: FxHashMap<&'static str, Opcode>,
    registers: FxHashMap<&'static str, PhysReg>,
    module: Module<'a>,
    functions: Vec<Function>,
    /// By name and by the number that tells namesakes apart.
    globals: FxHashMap<(Cow<'a, [u8]>, u32), GlobalId>,
    /// Where each global is declared or, failing that, first mentioned.
    offsets: IdVec<GlobalId, usize>,
    declared_count: usize,
    bodies: FxHashSet<GlobalId>,
    labels: FxHashSet<(GlobalId, u32)>,
    label_uses: Vec<(GlobalId, u32, usize)>,
}

impl<'a> Parser<'a> {
    fn new(scanner: Scanner<'a>, machine: &'static Machine, module: Module<'a>) -> Self {
        let targets = (Opcode::FIRST_TARGET..).take(machine.instructions.len()).map(Opcode);
        let opcodes = Opcode::shared().chain(targets).map(|each| (machine.name_of(each), each));
        let registers = (0..machine.registers.registers.len() as u16).map(PhysReg);
        Self {
            scanner,
            machine,
            opcodes: opcodes.collect(),
            registers: registers.map(|each| (machine.registers.name_of(each), each)).collect(),
            module,
            functions: Vec::new(),
            globals: FxHashMap::default(),
            offsets: IdVec::default(),
            declared_count: 0,
            bodies: FxHashSet::default(),
            labels: FxHashSet::default(),
            label_uses: Vec::new(),
        }
    }

    /// Numbers the globals that have a line of their own in the order of those lines.
    fn declare_globals(&mut self) -> Result {
        let start = self.scanner;
        while self.scanner.peek().is_some() {
            let offset = self.scanner.offset;
            if self.scanner.sees("@") {
                if self.global()?.index() != self.declared_count {
                    return error_at(offset, "this global is declared twice");
                }
                self.declared_count += 1;
            }
            self.scanner.skip_line();
        }
        self.scanner = start;
        Ok(())
    }

    /// A reference to a global, which declares it if nothing else does.
    fn global(&mut self) -> Result<GlobalId> {
        let offset = self.scanner.offset;
        self.scanner.expect("@")?;
        let name = self.scanner.name()?;
        let number = if self.scanner.eat("#") { self.scanner.number()? } else { 0 };
        Ok(*self.globals.entry((name.clone(), number)).or_insert_with(|| {
            self.offsets.push(offset);
            self.module.globals.push(Global { name, ..Global::default() })
        }))
    }

    fn address(&mut self) -> Result<Address> {
        let offset = self.scanner.offset;
        if !self.scanner.eat("label(") {
            return self.global().map(Address::Global);
        }
        let function = self.global()?;
        self.scanner.expect(",")?;
        let label = self.scanner.number()?;
        self.scanner.expect(")")?;
        self.label_uses.push((function, label, offset));
        Ok(Address::Label { function, label })
    }

    fn size(&mut self) -> Result<u64> {
        let offset = self.scanner.offset;
        match self.scanner.number()? {
            size @ ..=MAX_SIZE => Ok(size),
            _ => error_at(offset, "this size is too large"),
        }
    }

    fn comdat(&mut self) -> Result<ComdatId> {
        self.scanner.reference("%comdat.", self.module.comdats.len()).map(ComdatId)
    }

    fn items(&mut self) -> Result {
        while self.scanner.peek().is_some() {
            let start = self.scanner;
            match self.scanner.word() {
                "source" => self.module.source_file_name = self.scanner.string()?,
                "assembly" => self.module.assembly = self.scanner.string()?,
                "relocation-model" => self.module.relocation_model = self.scanner.keyword()?,
                "code-model" => self.module.code_model = self.scanner.keyword()?,
                "constructor" => self.structor().map(|each| self.module.constructors.push(each))?,
                "destructor" => self.structor().map(|each| self.module.destructors.push(each))?,
                "function" => function::parse(self).map(|each| self.functions.push(each))?,
                "" if start.sees("%") => {
                    self.scanner.declaration("%comdat.", self.module.comdats.len())?;
                    let name = self.scanner.string()?;
                    let deduplicate = !self.scanner.eat(",");
                    if !deduplicate {
                        self.scanner.expect_word("no-deduplicate")?;
                    }
                    self.module.comdats.push(Comdat { name, deduplicate });
                }
                "" if start.sees("@") => {
                    self.global_declaration()?;
                    continue;
                }
                _ => return start.expected("a global, a function or a setting of the module"),
            }
            self.scanner.end_line()?;
        }
        Ok(())
    }

    fn structor(&mut self) -> Result<Structor> {
        let function = self.global()?;
        let mut structor =
            Structor { priority: Structor::DEFAULT_PRIORITY, function, comdat: None };
        while self.scanner.eat(",") {
            if self.scanner.eat_word("priority") {
                structor.priority = self.scanner.number()?;
            } else {
                structor.comdat = Some(self.comdat()?);
            }
        }
        Ok(structor)
    }

    fn global_declaration(&mut self) -> Result {
        let id = self.global()?;
        self.scanner.expect("=")?;
        let start = self.scanner;
        let kind = match self.scanner.word() {
            "function" => GlobalKind::Function,
            "declaration" => GlobalKind::Declaration,
            "omitted" => GlobalKind::Omitted,
            "variable" => GlobalKind::Variable(Variable::default()),
            "constant" => GlobalKind::Variable(Variable { constant: true, ..Variable::default() }),
            "alias" => GlobalKind::Alias {
                target: self.global()?,
                offset: self.scanner.addend()?,
                size: 0,
            },
            "ifunc" => GlobalKind::Ifunc { resolver: self.global()? },
            _ => return start.expected("the kind of a global"),
        };
        let mut global = Global { kind, ..std::mem::take(&mut self.module.globals[id]) };
        while self.scanner.eat(",") {
            self.global_attribute(&mut global)?;
        }
        self.scanner.end_line()?;
        if let GlobalKind::Variable(variable) = &mut global.kind {
            self.data(variable)?;
        }
        self.module.globals[id] = global;
        Ok(())
    }

    fn global_attribute(&mut self, global: &mut Global<'a>) -> Result {
        let start = self.scanner;
        match (self.scanner.word(), &mut global.kind) {
            (
                "size",
                GlobalKind::Variable(Variable { size, .. }) | GlobalKind::Alias { size, .. },
            ) => {
                *size = self.size()?;
            }
            ("merge", GlobalKind::Variable(variable)) => variable.merge = Merge::Whole,
            ("merge-strings", GlobalKind::Variable(variable)) => {
                variable.merge = Merge::String(self.byte_width()?);
            }
            ("local", _) => global.local = true,
            ("large", _) => global.large = true,
            ("prefix", GlobalKind::Function) => global.prefix = Some(self.global()?),
            ("retained", _) => global.retained = true,
            ("thread-local", _) => global.tls = Some(self.scanner.keyword()?),
            ("section", _) => global.section = Some(self.scanner.string()?),
            ("zero-filled", GlobalKind::Variable(_)) => global.zero_filled = true,
            ("variant", _) => global.variant_convention = true,
            ("align", _) => global.align = self.scanner.align()?,
            ("", _) if start.sees("%") => global.comdat = Some(self.comdat()?),
            (word, _) => match (Linkage::from_keyword(word), Visibility::from_keyword(word)) {
                (Some(linkage), _) => global.linkage = linkage,
                (_, Some(visibility)) => global.visibility = visibility,
                _ => return start.expected("an attribute of this kind of global"),
            },
        }
        Ok(())
    }

    fn byte_width(&mut self) -> Result<u8> {
        let start = self.scanner;
        match self.scanner.number()? {
            width @ (1 | 2 | 4 | 8) => Ok(width),
            _ => start.expected("1, 2, 4 or 8"),
        }
    }

    fn data(&mut self, variable: &mut Variable<'a>) -> Result {
        let mut pieces = Vec::new();
        while self.scanner.eat_word("at") {
            let (place, offset) = (self.scanner.offset, self.size()?);
            self.scanner.expect(":")?;
            let length = if self.scanner.sees("\"") {
                let bytes = self.scanner.string()?;
                let length = bytes.len() as u64;
                variable.chunks.push(Chunk { offset, bytes });
                length
            } else {
                let relocation = self.relocation(offset)?;
                variable.relocations.push(relocation);
                relocation.size.into()
            };
            pieces.push((offset, offset + length, place));
            self.scanner.end_line()?;
        }
        variable.chunks.sort_by_key(|chunk| chunk.offset);
        variable.relocations.sort_by_key(|relocation| relocation.offset);
        pieces.sort_unstable();
        let mut covered = 0;
        for (start, end, place) in pieces {
            if start < covered || end > variable.size {
                return error_at(place, "this data overlaps other data or the variable's end");
            }
            covered = end;
        }
        Ok(())
    }

    fn relocation(&mut self, offset: u64) -> Result<DataRelocation> {
        let (target, addend) = (self.address()?, self.scanner.addend()?);
        let size = (self.machine.pointer_bits / 8) as u8;
        let mut relocation =
            DataRelocation { offset, size, target, base: None, addend, is_callee: false };
        while self.scanner.eat(",") {
            if self.scanner.eat_word("from") {
                relocation.base = Some(self.address()?);
            } else if self.scanner.eat_word("callee") {
                relocation.is_callee = true;
            } else {
                self.scanner.expect_word("size")?;
                relocation.size = self.byte_width()?;
            }
        }
        Ok(relocation)
    }

    fn check_references(&self) -> Result {
        let globals = &self.module.globals;
        for (id, global) in globals.iter() {
            let is_function = global.kind == GlobalKind::Function;
            let complaint = match global.kind {
                _ if is_function && !self.bodies.contains(&id) => "this function has no body",
                _ if !is_function && self.bodies.contains(&id) => "only a function can have a body",
                _ if global
                    .prefix
                    .is_some_and(|it| !matches!(globals[it].kind, GlobalKind::Variable(_))) =>
                {
                    "a prefix must be a variable of this module"
                }
                GlobalKind::Alias { target, .. }
                    if !matches!(
                        globals[target].kind,
                        GlobalKind::Function | GlobalKind::Variable(_)
                    ) =>
                {
                    "an alias must name a function or a variable of this module"
                }
                GlobalKind::Ifunc { resolver }
                    if globals[resolver].kind != GlobalKind::Function =>
                {
                    "a resolver must be a function of this module"
                }
                _ => continue,
            };
            return error_at(self.offsets[id], complaint);
        }
        let is_missing = |each: &&(GlobalId, u32, usize)| !self.labels.contains(&(each.0, each.1));
        match self.label_uses.iter().find(is_missing) {
            Some(&(.., offset)) => error_at(offset, "no block of that function has this label"),
            None => Ok(()),
        }
    }
}
