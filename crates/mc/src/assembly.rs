//! Writes an object as text that both GNU as and LLVM's assembler accept.

use crate::object_file::Item;
use crate::symbol::Definition;
use crate::{Binding, Object, SectionId, SymbolId, SymbolKind, Value, elf, text};

impl Object<'_> {
    /// Empty sections are left out unless this `is_whole` of its object.
    pub fn write_assembly(&self, is_whole: bool) -> Vec<u8> {
        let size = |item: &Item| if let Item::Text(lines) = item { lines.len() } else { 32 };
        let out = Vec::with_capacity(self.items.iter().map(size).sum());
        let mut writer =
            Writer { object: self, out, entered: vec![!is_whole; self.sections.all.len()] };
        writer.file();
        writer.out
    }
}

struct Writer<'a> {
    object: &'a Object<'a>,
    out: Vec<u8>,
    entered: Vec<bool>,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) -> &mut Self {
        self.out.extend_from_slice(text.as_bytes());
        self
    }

    fn number(&mut self, number: u64) -> &mut Self {
        text::unsigned(&mut self.out, number);
        self
    }

    fn name(&mut self, symbol: SymbolId) -> &mut Self {
        self.object.symbols[symbol].name.print(&mut self.out);
        self
    }

    fn type_name(&mut self, name: &str) -> &mut Self {
        self.out.extend([b',', self.object.architecture.format().type_sigil]);
        self.put(name)
    }

    fn file(&mut self) {
        let object = self.object;
        if !object.source_name.is_empty() {
            text::string(&mut self.put("\t.file\t").out, object.source_name);
            self.put("\n");
        }
        self.put(&object.attributes.directives);
        let mut flags = 0;
        for &item in &object.items {
            if let Item::Switch(section) = item {
                flags = object.spec_of(section).flags;
            }
            self.item(item, flags & elf::SHF_EXECINSTR != 0);
        }
        object.symbols.ids().for_each(|symbol| self.unplaced(symbol));
        for section in object.sections.all.ids() {
            if !self.entered[section.index()] {
                self.section(section);
            }
        }
    }

    fn item(&mut self, item: Item, in_code: bool) {
        match item {
            Item::Switch(section) => self.section(section),
            Item::Align(_, align) => {
                self.put("\t.p2align\t").number(align.log2().into());
                if in_code {
                    let fill = self.object.architecture.format().code_fill;
                    self.put(", ").number(fill.into());
                }
                self.put("\n");
            }
            Item::Define(symbol) => {
                self.attributes(symbol).name(symbol).put(":\n");
            }
            Item::End(symbol) => {
                self.put("\t.size\t").name(symbol).put(", .-").name(symbol).put("\n\n");
            }
            Item::Bytes(_, bytes) => text::bytes(&mut self.out, bytes),
            Item::Zeros(size) => {
                self.put("\t.zero\t").number(size).put("\n");
            }
            Item::Value(_, value) => self.value(value),
            Item::ThreadOffset(symbol) => {
                let architecture = self.object.architecture;
                let suffix = architecture.thread_offset().map_or("", |(_, suffix)| suffix);
                let is_long = architecture.format().pointer_size == 8;
                self.put(if is_long { "\t.quad\t" } else { "\t.long\t" })
                    .name(symbol)
                    .put(suffix)
                    .put("\n");
            }
            Item::CalleeDistance(symbol, addend) => {
                let spelling = self.object.architecture.callee_distance();
                let [before, between, after] = spelling.map(|it| it.1).unwrap_or_default();
                self.put("\t.long\t").put(before).name(symbol).put(between);
                text::addend(&mut self.out, addend);
                self.put(after).put("\n");
            }
            Item::Text(lines) => self.out.extend_from_slice(lines),
        }
    }

    fn value(&mut self, value: Value) {
        let directive = match value.size {
            1 => "\t.byte\t",
            2 => "\t.short\t",
            4 => "\t.long\t",
            _ => "\t.quad\t",
        };
        self.put(directive).name(value.symbol);
        if let Some(base) = value.base {
            self.put("-").name(base);
        }
        text::addend(&mut self.out, value.addend);
        self.put("\n");
    }

    /// Says what there is to say about a symbol that no label defines.
    fn unplaced(&mut self, id: SymbolId) {
        let symbol = &self.object.symbols[id];
        match symbol.definition {
            Definition::Undefined if symbol.referenced => {
                self.attributes(id);
            }
            Definition::Undefined | Definition::At(..) | Definition::Absolute(_) => {}
            Definition::Equated(target, offset) => {
                self.attributes(id).put("\t.set\t").name(id).put(", ").name(target);
                text::addend(&mut self.out, offset);
                self.put("\n");
                if symbol.size > 0 {
                    self.put("\t.size\t").name(id).put(", ").number(symbol.size).put("\n");
                }
            }
            Definition::Common(align) => {
                self.attributes(id).put("\t.comm\t").name(id).put(",").number(symbol.size);
                self.put(",").number(align.bytes()).put("\n");
            }
        }
    }

    fn attributes(&mut self, id: SymbolId) -> &mut Self {
        let symbol = &self.object.symbols[id];
        let binding = match symbol.binding {
            Binding::Global if symbol.is_defined() => Some("\t.globl\t"),
            Binding::Weak => Some("\t.weak\t"),
            _ => None,
        };
        let visibility = match symbol.visibility {
            elf::STV_HIDDEN => Some("\t.hidden\t"),
            elf::STV_PROTECTED => Some("\t.protected\t"),
            _ => None,
        };
        let variant = self.object.architecture.variant_mark().filter(|_| symbol.variant_convention);
        for directive in binding.into_iter().chain(visibility).chain(variant.map(|mark| mark.1)) {
            self.put(directive).name(id).put("\n");
        }
        let kind = match symbol.kind {
            SymbolKind::Unknown => return self,
            SymbolKind::Function => "function",
            SymbolKind::Ifunc => "gnu_indirect_function",
            SymbolKind::Object => "object",
            SymbolKind::ThreadLocal => "tls_object",
        };
        self.put("\t.type\t").name(id).type_name(kind).put("\n")
    }

    fn section(&mut self, id: SectionId) {
        const LETTERS: [(u32, &str); 7] = [
            (elf::SHF_ALLOC, "a"),
            (elf::SHF_WRITE, "w"),
            (elf::SHF_EXECINSTR, "x"),
            (elf::SHF_MERGE, "M"),
            (elf::SHF_STRINGS, "S"),
            (elf::SHF_TLS, "T"),
            (elf::SHF_GNU_RETAIN, "R"),
        ];
        self.entered[id.index()] = true;
        let section = &self.object.sections.all[id];
        let spec = &section.spec;
        let start = self.put("\t.section\t").out.len();
        spec.name.spell(&mut self.out);
        let name = self.out.split_off(start);
        text::name(&mut self.out, &name);
        self.put(",\"");
        for (_, letter) in LETTERS
            .into_iter()
            .chain(self.object.architecture.large_section_flag())
            .filter(|(flag, _)| spec.flags & flag != 0)
        {
            self.put(letter);
        }
        self.put(if spec.group.is_some() { "G\"" } else { "\"" }).type_name(match spec.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        });
        if spec.flags & elf::SHF_MERGE != 0 {
            self.put(",").number(spec.entry_size.into());
        }
        if let Some(group) = spec.group.map(|group| self.object.groups[group]) {
            self.put(",").name(group.signature).put(if group.deduplicate { ",comdat" } else { "" });
        }
        if section.unique {
            self.put(",unique,").number(id.0.into());
        }
        self.put("\n");
    }
}
