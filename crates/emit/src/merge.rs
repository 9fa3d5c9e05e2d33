//! Joins the workers' blobs and the module's data into one file.
//!
//! Everything is visited in module order. A global has the symbol of its own number.

use lanewright_mc::assembled::{Assembled, Inclusion};
use lanewright_mc::{
    Attributes, Binding, Fixup, Group, Handler, Name, Object, SectionId, SectionSpec, Symbol,
    SymbolId, SymbolKind, Value, elf,
};
use lanewright_mir::{
    ASSEMBLY_MARK, Address, DataRelocation, Features, Global, GlobalId, GlobalKind, Linkage,
    Module, Structor, Unsupported, Variable, Visibility,
};
use lanewright_support::{Align, IdVec, Span};
use rustc_hash::FxHashMap;

use crate::blob::{Blob, HandlerTable, Reference, names};
use crate::tables::{Table, add_tables, declare_marks};
use crate::{Blobs, Emission, FileType, Options, sections};

/// The functions in the order of the output. Those with inline assembly come first, since in an
/// object they are assembled together.
fn in_order(workers: &[Blobs]) -> Vec<(&Blobs, &Blob)> {
    let mut functions: Vec<(&Blobs, &Blob)> = (workers.iter())
        .flat_map(|worker| worker.functions.iter().map(move |blob| (worker, blob)))
        .collect();
    functions.sort_by_key(|(_, blob)| (!blob.has_assembly, blob.global));
    functions
}

fn features(module: &Module, workers: &[Blobs]) -> Features {
    let busy = workers.iter().filter(|worker| !worker.functions.is_empty());
    busy.map(|worker| worker.features).reduce(Features::with).unwrap_or(module.features)
}

/// What an object needs the assembler for, if anything, and the features to assemble it with.
pub fn assembly_part(
    target: &dyn Emission,
    module: &Module,
    options: &Options,
    workers: &[Blobs],
) -> Result<Option<(Vec<u8>, Features)>, Unsupported> {
    let mut functions = workers.iter().flat_map(|worker| &worker.functions);
    if options.file_type != FileType::Object
        || module.assembly.is_empty() && !functions.any(|blob| blob.has_assembly)
    {
        return Ok(None);
    }
    let (attributes, options) =
        (Attributes::default(), Options { file_type: FileType::Assembly, ..*options });
    let mut merger = Merger::new(target, &attributes, module, &options);
    merger.module_assembly();
    for (worker, blob) in in_order(workers).into_iter().take_while(|(_, blob)| blob.has_assembly) {
        merger.function(worker, blob)?;
    }
    Ok(Some((merger.object.write_assembly(false), features(module, workers))))
}

/// The contents of the output file. `workers` must hold each of the module's functions once,
/// emitted for `options.file_type`.
pub fn merge(
    target: &dyn Emission,
    module: &Module,
    options: &Options,
    workers: &[Blobs],
) -> Result<Vec<u8>, Unsupported> {
    merge_with(target, module, options, workers, None, &[])
}

/// The same, given what the assembler has made of the [`assembly_part`], and further `tables`.
pub fn merge_with(
    target: &dyn Emission,
    module: &Module,
    options: &Options,
    workers: &[Blobs],
    assembled: Option<&Assembled>,
    tables: &[(SectionSpec, Table)],
) -> Result<Vec<u8>, Unsupported> {
    let attributes = target.attributes(features(module, workers));
    let mut merger = Merger::new(target, &attributes, module, options);
    let fixups: usize = workers.iter().map(|worker| worker.fixups.len()).sum();
    merger.object.reserve(5 * module.globals.len(), fixups + module.globals.len());
    let marks = declare_marks(&mut merger.object, tables);
    let functions = in_order(workers);
    let done = assembled.map_or(0, |_| functions.partition_point(|(_, blob)| blob.has_assembly));
    let inclusion = assembled.map(|part| merger.include(part, &functions[..done])).transpose()?;
    if options.file_type == FileType::Assembly {
        merger.module_assembly();
    }
    for (worker, blob) in &functions[done..] {
        merger.function(worker, blob)?;
    }
    for (id, global) in module.globals.iter() {
        merger.global(id, global)?;
    }
    merger.structors(sections::CONSTRUCTORS, &module.constructors);
    merger.structors(sections::DESTRUCTORS, &module.destructors);
    merger.place_lost_labels();
    let start_of = |function| merger.starts[function].unwrap_or(symbol_of(function));
    add_tables(&mut merger.object, tables, &marks, start_of);
    inclusion.map(|part| merger.object.complete(part)).transpose().map_err(Unsupported::new)?;
    merger.object.section(sections::stack_note(workers.iter().any(|it| it.has_trampolines)));
    match options.file_type {
        FileType::Object => merger.object.write_elf().map_err(Unsupported::new),
        FileType::Assembly => Ok(merger.object.write_assembly(true)),
    }
}

struct Merger<'a> {
    target: &'a dyn Emission,
    module: &'a Module<'a>,
    options: &'a Options,
    object: Object<'a>,
    homes: IdVec<GlobalId, Option<SectionId>>,
    /// The private symbol at the start of each global that needs one.
    starts: IdVec<GlobalId, Option<SymbolId>>,
    externals: FxHashMap<&'a [u8], SymbolId>,
    pointers: FxHashMap<GlobalId, SymbolId>,
    labels: FxHashMap<(GlobalId, u32), SymbolId>,
    constants: FxHashMap<(&'a [u8], Align), SymbolId>,
    /// The symbol for each reference of the current function.
    resolved: Vec<SymbolId>,
    /// Those of them that are offsets in its code.
    places: Vec<(SymbolId, u32)>,
}

fn symbol_of(global: GlobalId) -> SymbolId {
    SymbolId(global.0)
}

fn resolve(
    worker: &Blobs,
    fixups: Span,
    symbols: &[SymbolId],
) -> impl Iterator<Item = Fixup<SymbolId>> {
    fixups.of(&worker.fixups).iter().map(|&Fixup { offset, kind, symbol, addend }| Fixup {
        offset,
        kind,
        symbol: symbols[symbol as usize],
        addend,
    })
}

fn describe<'a>(module: &Module, global: &'a Global) -> Symbol<'a> {
    let binding = match global.linkage {
        Linkage::Weak => Binding::Weak,
        Linkage::Internal if global.is_definition() => Binding::Local,
        Linkage::Private if global.is_definition() => Binding::Temporary,
        _ => Binding::Global,
    };
    let mut symbol = Symbol::new(Name::Given(&global.name), binding);
    symbol.visibility = match global.visibility {
        Visibility::Default => elf::STV_DEFAULT,
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
    };
    let original = match global.kind {
        GlobalKind::Alias { target, .. } => &module.globals[target],
        _ => global,
    };
    symbol.variant_convention = original.variant_convention;
    symbol.kind = match original.kind {
        _ if global.tls.is_some() => SymbolKind::ThreadLocal,
        GlobalKind::Function => SymbolKind::Function,
        GlobalKind::Variable(_) => SymbolKind::Object,
        GlobalKind::Ifunc { .. } => SymbolKind::Ifunc,
        _ => SymbolKind::Unknown,
    };
    symbol
}

impl<'a> Merger<'a> {
    fn new(
        target: &'a dyn Emission,
        attributes: &'a Attributes,
        module: &'a Module<'a>,
        options: &'a Options,
    ) -> Self {
        let globals = &module.globals;
        // No prefix map reaches this name, so its directory would spoil a reproducible build.
        let source = module.source_file_name.rsplit(|&byte| byte == b'/').next();
        let mut object = Object::new(target, attributes, source.unwrap_or_default());
        object.symbols.reserve(2 * globals.len());
        for global in globals.values() {
            object.symbols.push(describe(module, global));
        }
        let mut signatures = vec![None; module.comdats.len()];
        for (id, global) in globals.iter().filter(|(_, global)| global.is_definition()) {
            if let Some(comdat) = global.comdat.filter(|&c| module.comdats[c].name == global.name) {
                signatures[comdat.index()] = Some(symbol_of(id));
            }
        }
        for (comdat, signature) in module.comdats.values().iter().zip(signatures) {
            let own = Symbol::new(Name::Given(&comdat.name), Binding::Temporary);
            let signature = signature.unwrap_or_else(|| object.symbols.push(own));
            object.groups.push(Group { signature, deduplicate: comdat.deduplicate });
        }
        let large_flag = target.large_section_flag().map(|(flag, _)| flag);
        let mut homes = IdVec::default();
        homes.reset(globals.len(), None);
        for (id, global) in globals.iter() {
            // A prefix has its function's already.
            if homes[id].is_none() {
                let spec = sections::of_global(module, options, large_flag, global);
                homes[id] = spec.map(|spec| object.section(spec));
            }
            if let Some(prefix) = global.prefix {
                homes[prefix] = homes[id];
            }
        }
        let start = |(id, global): (GlobalId, &Global)| {
            // Jump tables and unwind entries count from the start of their own function, whichever
            // definition its symbol ends up naming.
            let anchors = options.file_type == FileType::Object
                && matches!(global.kind, GlobalKind::Function);
            (anchors || module.has_local_alias(id))
                .then(|| object.symbols.push(Symbol::new(names::start(id), Binding::Temporary)))
        };
        let starts = globals.iter().map(start).collect();
        Self {
            target,
            module,
            options,
            object,
            homes,
            starts,
            externals: FxHashMap::default(),
            pointers: FxHashMap::default(),
            labels: FxHashMap::default(),
            constants: FxHashMap::default(),
            resolved: Vec::new(),
            places: Vec::new(),
        }
    }

    fn module_assembly(&mut self) {
        if !self.module.assembly.is_empty() {
            let (mark, text) = (ASSEMBLY_MARK.as_bytes(), &self.module.assembly[..]);
            for piece in [b"\t.text\n", mark, b" of the module\n", text, b"\n", mark, b" ends\n"] {
                self.object.text(piece);
            }
            self.object.text(self.target.usual_dialect().as_bytes());
        }
    }

    /// Adds what the assembler has made of `functions` and of the module's own assembly.
    fn include(
        &mut self,
        assembled: &'a Assembled,
        functions: &[(&Blobs, &Blob)],
    ) -> Result<Inclusion<'a>, Unsupported> {
        for (worker, blob) in functions {
            for &(label, _) in blob.labels.of(&worker.labels) {
                self.label(blob.global, label);
            }
            for &reference in blob.references.of(&worker.recorder.references) {
                if let Reference::Label { function, label } = reference {
                    self.label(function, label);
                }
            }
        }
        let inclusion = self.object.include(assembled);
        self.externals.extend(inclusion.added.iter().copied());
        let is_assembled =
            |id| functions.binary_search_by_key(&id, |(_, blob)| blob.global).is_ok();
        let mut globals = self.module.globals.iter().filter(|(_, global)| global.is_definition());
        match globals
            .find(|&(id, _)| self.object.symbols[symbol_of(id)].is_defined() && !is_assembled(id))
        {
            Some((_, global)) => {
                let name = String::from_utf8_lossy(&global.name);
                Err(Unsupported::new(format_args!("assembly that defines @{name} again")))
            }
            None => Ok(inclusion),
        }
    }

    fn temporary(&mut self, name: Name<'a>) -> SymbolId {
        self.object.symbols.push(Symbol::new(name, Binding::Temporary))
    }

    /// The symbol by which a pc-relative reference reaches `global`.
    fn near(&self, global: GlobalId) -> SymbolId {
        let alias = self.starts[global].filter(|_| self.module.has_local_alias(global));
        alias.unwrap_or(symbol_of(global))
    }

    fn label(&mut self, function: GlobalId, label: u32) -> SymbolId {
        *self.labels.entry((function, label)).or_insert_with(|| {
            self.object.symbols.push(Symbol::new(names::label(function, label), Binding::Temporary))
        })
    }

    /// The runtime library has few names, so each can afford a search.
    fn external(&mut self, name: &'a [u8]) -> SymbolId {
        *self.externals.entry(name).or_insert_with(|| {
            match self.module.globals.iter().find(|(_, global)| *global.name == *name) {
                Some((global, _)) => symbol_of(global),
                None => self.object.symbols.push(Symbol::new(Name::Given(name), Binding::Global)),
            }
        })
    }

    fn constant(&mut self, name: Name<'a>, bytes: &'a [u8], align: Align) -> SymbolId {
        let shared = self.constants.get(&(bytes, align)).copied();
        if let (Some(shared), FileType::Object) = (shared, self.options.file_type) {
            return shared;
        }
        let symbol = self.temporary(name);
        if let Some(shared) = shared {
            self.object.equate(symbol, shared, 0, 0);
        } else {
            self.constants.insert((bytes, align), symbol);
            self.enter(sections::of_constant(bytes.len() as u64, align), align);
            self.object.define(symbol);
            self.object.bytes(bytes);
        }
        symbol
    }

    fn pointer(&mut self, global: GlobalId) -> SymbolId {
        if let Some(&known) = self.pointers.get(&global) {
            return known;
        }
        let (pointer, size) =
            (self.temporary(names::pointer(global)), self.target.format().pointer_size);
        self.pointers.insert(global, pointer);
        self.enter(sections::RELRO, Align::covering(size.into()));
        self.object.define(pointer);
        self.object.value(Value { size, symbol: symbol_of(global), base: None, addend: 0 });
        pointer
    }

    fn handlers(&mut self, worker: &'a Blobs, function: GlobalId, table: HandlerTable) -> Handler {
        let usual = self.target.exception_index().map_or(sections::HANDLERS, |format| format.table);
        let spec = sections::beside(self.options, &self.module.globals[function], usual);
        let symbol = self.temporary(names::handlers(function));
        self.enter(spec, Align::covering(4));
        self.object.define(symbol);
        let contents = table.contents.of(&worker.recorder.data);
        match self.options.file_type {
            FileType::Object => {
                self.object.data(contents, resolve(worker, table.fixups, &self.resolved))
            }
            FileType::Assembly => self.object.text(contents),
        }
        Handler { personality: self.resolved[table.personality as usize], table: symbol }
    }

    fn jump_table(&mut self, name: Name<'a>, function: GlobalId, targets: &[u32]) -> SymbolId {
        let table = self.temporary(name);
        let spec = sections::beside(self.options, &self.module.globals[function], sections::RODATA);
        self.enter(spec, Align::covering(4));
        self.object.define(table);
        for &target in targets {
            let (symbol, addend) = match (self.options.file_type, self.starts[function]) {
                (FileType::Object, Some(start)) => (start, target.into()),
                _ => (self.temporary(names::block(function, target)), 0),
            };
            self.object.value(Value { size: 4, symbol, base: Some(table), addend });
        }
        table
    }

    fn enter(&mut self, spec: SectionSpec<'a>, align: Align) {
        let section = self.object.section(spec);
        self.object.switch_to(section);
        self.object.align(align);
    }

    fn begin(&mut self, global: GlobalId, section: SectionId, align: Align) {
        self.object.switch_to(section);
        self.object.align(align);
        self.object.define(symbol_of(global));
        if let Some(start) = self.starts[global] {
            self.object.define(start);
        }
    }

    fn function(&mut self, worker: &'a Blobs, blob: &Blob) -> Result<(), Unsupported> {
        let (id, recorder) = (blob.global, &worker.recorder);
        self.resolved.clear();
        for (number, &reference) in (0..).zip(blob.references.of(&recorder.references)) {
            let symbol = match reference {
                Reference::Global(global) => self.near(global),
                Reference::Exact(global) => symbol_of(global),
                Reference::Pointer(global) => self.pointer(global),
                Reference::External(name) => self.external(name.of(&recorder.data)),
                Reference::Label { function, label } => self.label(function, label),
                Reference::Constant(bytes, align) => {
                    self.constant(names::constant(id, number), bytes.of(&recorder.data), align)
                }
                Reference::Place(offset) => {
                    let symbol = self.temporary(names::place(id, number));
                    self.places.push((symbol, offset));
                    symbol
                }
                Reference::Mark(name, offset) => {
                    let symbol =
                        self.object.symbols.push(Symbol::new(Name::Given(name), Binding::Local));
                    self.places.push((symbol, offset));
                    symbol
                }
                Reference::JumpTable(targets) => {
                    let targets = targets.of(&recorder.jump_targets);
                    self.jump_table(names::jump_table(id, number), id, targets)
                }
            };
            self.object.refer_to(symbol);
            self.resolved.push(symbol);
        }

        let function = &self.module.globals[id];
        let mut align = function.align.max(self.target.format().function_align);
        let section = self.homes[id].expect("only a function definition has code");
        if let Some(prefix) = function.prefix {
            // It is the prefix that is aligned.
            self.object.switch_to(section);
            self.object.align(std::mem::replace(&mut align, Align::ONE));
            self.global(prefix, &self.module.globals[prefix])?;
        }
        self.object.symbols[symbol_of(id)].variant_convention |= blob.has_variant_convention;
        self.begin(id, section, align);
        for &(label, offset) in blob.labels.of(&worker.labels) {
            let symbol = self.label(id, label);
            self.object.define_inside(symbol, offset);
        }
        for (symbol, offset) in self.places.drain(..) {
            self.object.define_inside(symbol, offset);
        }
        let code = &worker.code[blob.code.clone()];
        match self.options.file_type {
            FileType::Object => {
                self.object.code(code, resolve(worker, blob.fixups, &self.resolved))
            }
            FileType::Assembly => self.object.text(code),
        }
        self.object.end(symbol_of(id));
        let handler = blob.handlers.map(|table| self.handlers(worker, id, table));
        if let (Some(rows), Some(start)) = (blob.unwind, self.starts[id]) {
            self.object.unwind(start, code.len() as u32, rows.of(&recorder.data), handler);
        }
        Ok(())
    }

    fn global(&mut self, id: GlobalId, global: &'a Global) -> Result<(), Unsupported> {
        let symbol = symbol_of(id);
        match (&global.kind, self.homes[id]) {
            _ if self.object.symbols[symbol].is_defined() => {}
            (GlobalKind::Variable(variable), Some(section)) => {
                self.begin(id, section, global.align);
                self.contents(id, variable, section).map_err(|construct| {
                    let name = String::from_utf8_lossy(&global.name);
                    Unsupported::new(format_args!("{construct} in the initializer of @{name}"))
                })?;
                self.object.end(symbol);
            }
            (GlobalKind::Variable(variable), None) => {
                self.object.common(symbol, variable.size.max(1), global.align);
            }
            (&GlobalKind::Alias { target, offset, size }, _) => {
                self.object.equate(symbol, symbol_of(target), offset, size);
            }
            (&GlobalKind::Ifunc { resolver }, _) => {
                self.object.equate(symbol, symbol_of(resolver), 0, 0);
            }
            (GlobalKind::Function | GlobalKind::Declaration | GlobalKind::Omitted, _) => {}
        }
        Ok(())
    }

    fn contents(
        &mut self,
        id: GlobalId,
        variable: &'a Variable,
        section: SectionId,
    ) -> Result<(), &'static str> {
        if self.object.spec_of(section).kind == elf::SHT_NOBITS {
            self.object.zeros(variable.size);
            return if variable.is_zero() { Ok(()) } else { Err("data for a section of zeros") };
        }
        let mut chunks = variable.chunks.iter().peekable();
        let mut done = 0;
        for relocation in variable.relocations.iter().map(Some).chain([None]) {
            let next = relocation.map_or(variable.size, |relocation| relocation.offset);
            while let Some(chunk) = chunks.next_if(|chunk| chunk.offset < next) {
                self.object.zeros(chunk.offset - done);
                self.object.bytes(&chunk.bytes);
                done = chunk.offset + chunk.bytes.len() as u64;
            }
            self.object.zeros(next - done);
            if let Some(relocation) = relocation {
                self.relocation(id, relocation, section)?;
                done = next + u64::from(relocation.size);
            }
        }
        Ok(())
    }

    fn home_of(&self, address: Address) -> Option<SectionId> {
        let (Address::Global(global) | Address::Label { function: global, .. }) = address;
        match self.module.globals[global].kind {
            GlobalKind::Alias { target, .. } => self.homes[target],
            _ => self.homes[global],
        }
    }

    fn relocation(
        &mut self,
        variable: GlobalId,
        relocation: &DataRelocation,
        section: SectionId,
    ) -> Result<(), &'static str> {
        let DataRelocation { offset, size, target, base, addend, is_callee } = *relocation;
        if let (true, 4, Address::Global(function)) = (is_callee, size, target)
            && base == Some(Address::Global(variable))
            && !self.module.globals[function].local
            && self.target.callee_distance().is_some()
        {
            self.object.callee_distance(symbol_of(function), addend.wrapping_add(offset as i64));
            return Ok(());
        }
        let home = base.and_then(|base| self.home_of(base));
        // A distance within one section is known, and a pair of fixups can give any other.
        let is_difference = home.is_some()
            && (home == self.home_of(target) || self.target.difference_fixups(size).is_some());
        if !is_difference && base.is_some() && home != Some(section) {
            return Err("a difference of addresses in different sections");
        } else if !is_difference && self.target.data_fixup(size, base.is_some()).is_none() {
            return Err("an address of a width that has no relocation");
        }
        let mut symbol = |address| match address {
            Address::Global(global) if base.is_some() => self.near(global),
            Address::Global(global) => symbol_of(global),
            Address::Label { function, label } => self.label(function, label),
        };
        let value = Value { size, symbol: symbol(target), base: base.map(symbol), addend };
        self.object.value(value);
        Ok(())
    }

    fn structors(&mut self, list: SectionSpec<'static>, structors: &[Structor]) {
        let size = self.target.format().pointer_size;
        for structor in structors {
            self.enter(sections::of_structor(list, structor), Align::covering(size.into()));
            let symbol = symbol_of(structor.function);
            self.object.value(Value { size, symbol, base: None, addend: 0 });
        }
    }

    /// Gives an address to the labels of blocks that were removed as unreachable.
    fn place_lost_labels(&mut self) {
        // Only definitions change here, so the order of the map does not show in the output.
        for (&(function, _), &label) in &self.labels {
            if !self.object.symbols[label].is_defined() {
                let start = self.starts[function].unwrap_or(symbol_of(function));
                self.object.equate(label, start, 0, 0);
            }
        }
    }
}
