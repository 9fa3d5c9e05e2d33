//! Joins the workers' blobs and the module's data into one file.
//!
//! Everything is visited in module order. A global has the symbol of its own number.

mod data;
mod features;
mod functions;
mod symbols;

use lanewright_mc::assembled::{Assembled, Inclusion};
use lanewright_mc::{
    Attributes, Binding, Group, Name, Object, SectionId, SectionSpec, Symbol, SymbolId,
};
use lanewright_mir::{ASSEMBLY_MARK, Features, Global, GlobalId, GlobalKind, Module, Unsupported};
use lanewright_support::{Align, IdVec};
use rustc_hash::{FxHashMap, FxHashSet};

use self::features::Scopes;
use self::symbols::describe;
use crate::blob::{Blob, Reference, names};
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
    let scopes = Scopes::new(target, module, workers);
    let mut merger = Merger::new(target, &attributes, &scopes, module, &options);
    merger.module_assembly();
    for (worker, blob) in in_order(workers).into_iter().take_while(|(_, blob)| blob.has_assembly) {
        merger.function(worker, blob)?;
    }
    Ok(Some((merger.object.write_assembly(false), features::of_file(module, workers))))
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
    let attributes = target.attributes(features::of_file(module, workers));
    let scopes = match options.file_type {
        FileType::Object => Scopes::default(),
        FileType::Assembly => Scopes::new(target, module, workers),
    };
    let mut merger = Merger::new(target, &attributes, &scopes, module, options);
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
    scopes: &'a Scopes,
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

impl<'a> Merger<'a> {
    fn new(
        target: &'a dyn Emission,
        attributes: &'a Attributes,
        scopes: &'a Scopes,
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
            scopes,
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
            let [before, after] = self.scopes.around_module_assembly();
            let marked = [mark, b" of the module\n", text, b"\n", mark, b" ends\n"];
            for piece in [b"\t.text\n", before].into_iter().chain(marked).chain([after]) {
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
        let with_prefix = |id| [Some(id), self.module.globals[id].prefix].into_iter().flatten();
        let expected: FxHashSet<GlobalId> =
            functions.iter().flat_map(|(_, blob)| with_prefix(blob.global)).collect();
        let mut globals = self.module.globals.iter().filter(|(_, global)| global.is_definition());
        match globals.find(|&(id, _)| {
            self.object.symbols[symbol_of(id)].is_defined() && !expected.contains(&id)
        }) {
            Some((_, global)) => {
                let name = String::from_utf8_lossy(&global.name);
                Err(Unsupported::new(format_args!("assembly that defines @{name} again")))
            }
            None => Ok(inclusion),
        }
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
}
