//! Places a function's code, and the constants and tables that it refers to.

use lanewright_mc::{Binding, Fixup, Handler, Name, Symbol, SymbolId, Value};
use lanewright_mir::{GlobalId, Unsupported};
use lanewright_support::{Align, Span};

use super::{Merger, symbol_of};
use crate::blob::{Blob, HandlerTable, Reference, names};
use crate::{Blobs, FileType, sections};

impl<'a> Merger<'a> {
    pub(super) fn function(&mut self, worker: &'a Blobs, blob: &Blob) -> Result<(), Unsupported> {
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
            FileType::Assembly => {
                let [before, after] = self.scopes.around(blob.features);
                [before, code, after].into_iter().for_each(|lines| self.object.text(lines));
            }
        }
        self.object.end(symbol_of(id));
        let handler = blob.handlers.map(|table| self.handlers(worker, id, table));
        if let (Some(rows), Some(start)) = (blob.unwind, self.starts[id]) {
            self.object.unwind(start, code.len() as u32, rows.of(&recorder.data), handler);
        }
        Ok(())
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
