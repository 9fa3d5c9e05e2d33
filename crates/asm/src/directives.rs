//! Directives about symbols, and those that are only accepted.

use lanewright_mc::{Binding, SymbolKind, elf};
use lanewright_support::Align;

use crate::symbols::{Definition, Symbol};
use crate::{Assembler, Cursor, Fault, Result, SymbolId, sections, source};

impl Assembler<'_> {
    pub(crate) fn symbol_directive(&mut self, name: &str, cursor: &mut Cursor) -> Result<bool> {
        let mut mark = |change: &dyn Fn(&mut Symbol)| {
            self.each(cursor, |a, cursor| a.symbol(cursor).map(|id| change(&mut a.symbols.all[id])))
        };
        match name {
            ".globl" | ".global" => mark(&|symbol| {
                let is_weak = symbol.binding == Some(Binding::Weak);
                symbol.binding = Some(if is_weak { Binding::Weak } else { Binding::Global });
            })?,
            ".weak" => mark(&|symbol| symbol.binding = Some(Binding::Weak))?,
            ".local" => mark(&|symbol| symbol.binding = Some(Binding::Local))?,
            ".hidden" => mark(&|symbol| symbol.visibility = elf::STV_HIDDEN)?,
            ".protected" => mark(&|symbol| symbol.visibility = elf::STV_PROTECTED)?,
            ".internal" => mark(&|symbol| symbol.visibility = elf::STV_INTERNAL)?,
            ".variant_pcs" | ".variant_cc" => mark(&|symbol| symbol.variant_convention = true)?,
            ".type" => self.symbol_type(cursor)?,
            ".size" => {
                let symbol = self.symbol(cursor)?;
                cursor.expect(",")?;
                self.symbols.all[symbol].size = Some((self.expression(cursor)?, self.origin));
            }
            ".set" | ".equ" | ".equiv" | ".weakref" => {
                let (target, _) = (cursor.name()?, cursor.expect(",")?);
                let symbol = self.symbols.named(&target);
                if name == ".equiv" {
                    self.give_meaning(symbol, Definition::Undefined)?;
                } else if name == ".weakref" {
                    self.symbols.all[symbol].is_weak_reference = true;
                }
                self.assign(&target, cursor)?;
            }
            ".comm" | ".common" | ".lcomm" => self.common(name == ".lcomm", cursor)?,
            ".symver" => {
                let (symbol, _) = (self.symbol(cursor)?, cursor.expect(",")?);
                let versioned = cursor.until(b',').trim_matches('"');
                if !versioned.contains('@') {
                    return Err(Fault::at(versioned, "expected a name with a version"));
                }
                let renames = versioned.contains("@@@") || cursor.eat(",") && cursor.eat("remove");
                self.output.add_version(symbol.0, &source::bytes(versioned), renames);
            }
            ".file" if cursor.peek() == Some(b'"') => self.output.source_name = cursor.string()?,
            ".loc" => {
                // No line table is made, but other sections may name the number of a view.
                if let Some((_, view)) = cursor.take_rest().split_once("view .") {
                    self.assign(&format!(".{}", Cursor(view).word()), &mut Cursor("0"))?;
                }
            }
            ".file" | ".ident" | ".extern" | ".addrsig" | ".addrsig_sym" | ".warning"
            | ".print" | ".noaltmacro" | ".func" | ".endfunc" | ".list" | ".nolist"
            | ".cg_profile" => {
                cursor.take_rest();
            }
            ".error" | ".err" | ".abort" => {
                let message = cursor.string().unwrap_or_else(|_| name.into());
                return Err(Fault::new(String::from_utf8_lossy(&message).into_owned()));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(crate) fn assign(&mut self, name: &str, cursor: &mut Cursor) -> Result {
        let value = self.expression(cursor)?;
        if name == "." {
            let distance = self.distance_to(value);
            return self.skip(distance, 0);
        }
        let mut symbol = self.symbols.named(name);
        if let Definition::Equal(_) = self.symbols.all[symbol].definition {
            symbol = self.symbols.renew(symbol);
        }
        self.give_meaning(symbol, Definition::Equal(value))
    }

    fn symbol_type(&mut self, cursor: &mut Cursor) -> Result {
        let id = self.symbol(cursor)?;
        cursor.eat(",");
        let _ = cursor.eat("@") || cursor.eat("%") || cursor.eat("#");
        let (start, symbol) = (*cursor, &mut self.symbols.all[id]);
        symbol.kind = match &*cursor.name()? {
            "function" | "STT_FUNC" => SymbolKind::Function,
            "gnu_indirect_function" | "STT_GNU_IFUNC" => SymbolKind::Ifunc,
            "object" | "common" | "STT_OBJECT" | "STT_COMMON" => SymbolKind::Object,
            "gnu_unique_object" => {
                symbol.binding = Some(Binding::Weak);
                SymbolKind::Object
            }
            "tls_object" | "STT_TLS" => SymbolKind::ThreadLocal,
            "notype" | "STT_NOTYPE" => SymbolKind::Unknown,
            other => return Err(start.fault(format!("unknown type of symbol '{other}'"))),
        };
        Ok(())
    }

    fn common(&mut self, is_local: bool, cursor: &mut Cursor) -> Result {
        let (id, _): (SymbolId, _) = (self.symbol(cursor)?, cursor.expect(",")?);
        let size = self.early_number(cursor)?;
        let align = match cursor.eat(",") {
            true => self.power_of_two(true, cursor)?,
            false => Align::covering((size.clamp(1, 16) as u64).next_power_of_two()),
        };
        let symbol = &mut self.symbols.all[id];
        (symbol.kind, symbol.size) = (SymbolKind::Object, Some((size.into(), self.origin)));
        if !is_local && symbol.binding != Some(Binding::Local) {
            symbol.binding = Some(Binding::Global);
            return self.give_meaning(id, Definition::Common(align));
        }
        let zeros = self.section(sections::header(".bss"), -1, 0);
        let current = std::mem::replace(&mut self.current, zeros);
        self.align(align);
        self.define(id)?;
        self.repeat(size, &[0])?;
        self.current = current;
        Ok(())
    }
}
