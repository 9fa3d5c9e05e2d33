//! Prints a module's header. Whatever has its default value is left out.

mod function;

pub use function::floating_in_use;

use std::fmt::{self, Write};

use lanewright_support::{Align, IdVec};
use rustc_hash::FxHashMap;

use super::keywords::Keyword;
use super::scanner::is_word_byte;
use super::{MAGIC, VERSION};
use crate::{
    Address, ComdatId, Function, Global, GlobalId, GlobalKind, InstId, Machine, Merge, Module,
    Structor, Variable,
};

/// Prints one module. The header and then every function, in order, make a text that parses.
pub struct Printer<'a> {
    module: &'a Module<'a>,
    machine: &'a Machine,
    /// For each global, how many earlier ones have the same name.
    namesakes: IdVec<GlobalId, u32>,
}

fn write_string(out: &mut String, bytes: &[u8]) -> fmt::Result {
    out.push('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => out.push(byte.into()),
            _ => write!(out, "\\{byte:02X}")?,
        }
    }
    out.write_char('"')
}

fn write_name(out: &mut String, sigil: char, name: &[u8]) -> fmt::Result {
    out.push(sigil);
    if name.is_empty() || !name.iter().copied().all(is_word_byte) {
        return write_string(out, name);
    }
    out.extend(name.iter().copied().map(char::from));
    Ok(())
}

fn write_addend(out: &mut String, addend: i64) -> fmt::Result {
    match addend {
        0 => Ok(()),
        1.. => write!(out, " + {addend}"),
        _ => write!(out, " - {}", addend.unsigned_abs()),
    }
}

fn write_comdat(out: &mut String, comdat: Option<ComdatId>) -> fmt::Result {
    comdat.map_or(Ok(()), |comdat| write!(out, ", %comdat.{}", comdat.0))
}

/// Writes `value` between two texts, unless it is the default.
fn write_setting<K>(out: &mut String, before: &str, value: K, after: &str)
where
    K: Keyword + Default + PartialEq,
{
    if value != K::default() {
        out.extend([before, value.keyword(), after]);
    }
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module<'a>, machine: &'a Machine) -> Self {
        let mut seen = FxHashMap::<&[u8], u32>::default();
        let namesakes = module.globals.values().iter().map(|global| {
            let count = seen.entry(&global.name).or_default();
            std::mem::replace(count, *count + 1)
        });
        Self { module, machine, namesakes: namesakes.collect() }
    }

    /// Appends the version line and all of the module but the bodies of its functions.
    pub fn header(&self, out: &mut String) {
        self.write_header(out).expect("writing to a string succeeds");
    }

    /// Appends a blank line and `function`.
    pub fn function(&self, out: &mut String, function: &Function) {
        function::write(self, out, function).expect("writing to a string succeeds");
    }

    /// One instruction with no location. Registers and blocks have their ids for numbers, so
    /// they are called the same after every pass.
    pub fn instruction(&self, function: &Function, inst: InstId) -> String {
        let mut out = String::new();
        function::write_alone(self, &mut out, function, inst).expect("a string has room");
        out
    }

    fn write_header(&self, out: &mut String) -> fmt::Result {
        let module = self.module;
        write!(out, "{MAGIC} {VERSION}\ntriple ")?;
        write_string(out, module.triple.as_bytes())?;
        if !module.source_file_name.is_empty() {
            out.push_str("\nsource ");
            write_string(out, &module.source_file_name)?;
        }
        if !module.assembly.is_empty() {
            out.push_str("\nassembly ");
            write_string(out, &module.assembly)?;
        }
        write_setting(out, "\nrelocation-model ", module.relocation_model, "");
        write_setting(out, "\ncode-model ", module.code_model, "");
        out.push_str(if module.globals.is_empty() { "\n" } else { "\n\n" });
        for (id, comdat) in module.comdats.iter() {
            write!(out, "%comdat.{} = ", id.0)?;
            write_string(out, &comdat.name)?;
            out.push_str(if comdat.deduplicate { "\n" } else { ", no-deduplicate\n" });
        }
        for (id, global) in module.globals.iter() {
            self.write_global(out, id, global)?;
        }
        let lists = [("constructor", &module.constructors), ("destructor", &module.destructors)];
        for (word, structors) in lists {
            for structor in structors {
                write!(out, "{word} ")?;
                self.write_reference(out, structor.function)?;
                if structor.priority != Structor::DEFAULT_PRIORITY {
                    write!(out, ", priority {}", structor.priority)?;
                }
                write_comdat(out, structor.comdat)?;
                out.push('\n');
            }
        }
        Ok(())
    }

    fn write_reference(&self, out: &mut String, global: GlobalId) -> fmt::Result {
        write_name(out, '@', &self.module.globals[global].name)?;
        match self.namesakes[global] {
            0 => Ok(()),
            earlier => write!(out, "#{earlier}"),
        }
    }

    fn write_address(&self, out: &mut String, address: Address) -> fmt::Result {
        match address {
            Address::Global(global) => self.write_reference(out, global),
            Address::Label { function, label } => {
                out.push_str("label(");
                self.write_reference(out, function)?;
                write!(out, ", {label})")
            }
        }
    }

    fn write_global(&self, out: &mut String, id: GlobalId, global: &Global) -> fmt::Result {
        self.write_reference(out, id)?;
        match &global.kind {
            GlobalKind::Function => out.push_str(" = function"),
            GlobalKind::Declaration => out.push_str(" = declaration"),
            GlobalKind::Omitted => out.push_str(" = omitted"),
            GlobalKind::Variable(variable) => {
                let word = if variable.constant { "constant" } else { "variable" };
                write!(out, " = {word}, size {}", variable.size)?;
                match variable.merge {
                    Merge::Never => {}
                    Merge::Whole => out.push_str(", merge"),
                    Merge::String(width) => write!(out, ", merge-strings {width}")?,
                }
            }
            &GlobalKind::Alias { target, offset, size } => {
                out.push_str(" = alias ");
                self.write_reference(out, target)?;
                write_addend(out, offset)?;
                write!(out, ", size {size}")?;
            }
            &GlobalKind::Ifunc { resolver } => {
                out.push_str(" = ifunc ");
                self.write_reference(out, resolver)?;
            }
        }
        write_setting(out, ", ", global.linkage, "");
        write_setting(out, ", ", global.visibility, "");
        out.push_str(if global.local { ", local" } else { "" });
        out.push_str(if global.retained { ", retained" } else { "" });
        out.push_str(if global.variant_convention { ", variant" } else { "" });
        out.push_str(if global.zero_filled { ", zero-filled" } else { "" });
        out.push_str(if global.large { ", large" } else { "" });
        if let Some(prefix) = global.prefix {
            out.push_str(", prefix ");
            self.write_reference(out, prefix)?;
        }
        if let Some(model) = global.tls {
            write!(out, ", thread-local {}", model.keyword())?;
        }
        if let Some(section) = &global.section {
            out.push_str(", section ");
            write_string(out, section)?;
        }
        if global.align != Align::ONE {
            write!(out, ", align {}", global.align.bytes())?;
        }
        write_comdat(out, global.comdat)?;
        out.push('\n');
        match &global.kind {
            GlobalKind::Variable(variable) => self.write_data(out, variable),
            _ => Ok(()),
        }
    }

    fn write_data(&self, out: &mut String, variable: &Variable) -> fmt::Result {
        for chunk in &variable.chunks {
            write!(out, "  at {}: ", chunk.offset)?;
            write_string(out, &chunk.bytes)?;
            out.push('\n');
        }
        for relocation in &variable.relocations {
            write!(out, "  at {}: ", relocation.offset)?;
            self.write_address(out, relocation.target)?;
            write_addend(out, relocation.addend)?;
            if let Some(base) = relocation.base {
                out.push_str(", from ");
                self.write_address(out, base)?;
            }
            if u32::from(relocation.size) * 8 != self.machine.pointer_bits {
                write!(out, ", size {}", relocation.size)?;
            }
            out.push_str(if relocation.is_callee { ", callee\n" } else { "\n" });
        }
        Ok(())
    }
}
