//! Turns what is laid out into bytes, relocations and the symbols of an object.

use lanewright_mc::assembled::{self, Meaning, Unwinding};
use lanewright_mc::{Binding, Fixup, FixupKind, SymbolKind, elf};

use crate::data::{TOO_MUCH_FILLER, fits_data};
use crate::sections::{Field, Pending, SectionId, Shape};
use crate::symbols::Definition;
use crate::{Assembler, Dialect, Error, Output, SymbolId, Value, source};

type Result<T> = std::result::Result<T, Error>;

const NO_RELOCATION: &str = "no relocation can express this value";

impl Assembler<'_> {
    /// Adds an entry to the target's exception index for the code at `start`.
    pub fn index_entry(&mut self, start: SymbolId, words: Vec<u8>, table: Option<SymbolId>) {
        self.output.index.push(Unwinding {
            start: start.0,
            words,
            table: table.map(|label| label.0),
        });
    }

    pub(crate) fn finish(mut self, dialect: &dyn Dialect) -> Result<Output> {
        self.write_frames();
        for section in self.sections.ids() {
            // The compiler's own code follows, and has no mapping symbol of its own.
            if self.options.is_part && self.sections[section].in_code == Some(false) {
                self.current = section;
                self.map(true);
            }
            let written = self.write_section(dialect, section)?;
            self.output.sections.push(written);
        }
        for pending in std::mem::take(&mut self.pending) {
            let offset = self.offset_of(pending.place);
            self.resolve(dialect, pending, offset)
                .map_err(|message| Error { offset: pending.origin, message })?;
        }
        self.output.symbols =
            self.symbols.all.ids().map(|id| self.describe(id)).collect::<Result<_>>()?;
        let listing = self.listing();
        Ok(Output { assembled: self.output, features: self.options.features, listing })
    }

    fn write_section(
        &mut self,
        dialect: &dyn Dialect,
        id: SectionId,
    ) -> Result<assembled::Section> {
        let section = &self.sections[id];
        let size = section.offset(section.bytes.len(), section.parts.len());
        let (header, order) = (section.header.clone(), section.subsection);
        let mut written =
            assembled::Section { header, order, size, bytes: Vec::new(), fixups: Vec::new() };
        let refuse = |offset, message: &str| Err(Error { offset, message: message.into() });
        for part in &section.parts {
            let Shape::Fill { count, byte } = part.shape else { continue };
            let message = match self.evaluate(count).and_then(Value::as_number) {
                None => "expected a constant",
                Some(..=-1) => "the size is negative",
                Some(count) if count as u64 != part.size => "a section is too large",
                Some(1..) if byte != 0 && !section.has_contents() => {
                    "there is data in a section without contents"
                }
                Some(_) => continue,
            };
            return refuse(part.origin, message);
        }
        if !section.has_contents() {
            return match section.bytes.iter().all(|&byte| byte == 0) {
                true => Ok(written),
                false => refuse(self.origin, "there is data in a section without contents"),
            };
        } else if size > u32::MAX.into() {
            return refuse(self.origin, "a section is too large");
        } else if !self.affords_filler(size - section.bytes.len() as u64) {
            return refuse(self.origin, TOO_MUCH_FILLER);
        }
        let section = &self.sections[id];
        let (out, mut done) = (&mut written.bytes, 0);
        for (parts, part) in section.parts.iter().enumerate() {
            out.extend_from_slice(&section.bytes[std::mem::replace(&mut done, part.at)..part.at]);
            let (start, end) = (out.len() as i64, out.len() + part.size as usize);
            match part.shape {
                Shape::Align { fill: None, .. } if section.is_code() => {
                    dialect.pad(self, part.size as usize, out);
                }
                Shape::Align { fill, .. } => out.resize(end, fill.unwrap_or(0)),
                Shape::Fill { byte, .. } => out.resize(end, byte),
                Shape::Gap => out.resize(end, 0),
                Shape::Leb { value, signed } => {
                    out.extend(self.leb(value, signed, part.size).unwrap_or_default())
                }
                Shape::Branch { kind, form, bits, target } => {
                    let (forms, far) = (
                        self.target.format().branches[usize::from(kind)],
                        dialect.far_branch(kind),
                    );
                    let (least, greatest) = forms[usize::from(form)].reach;
                    let distance = self.offset_in(id, target).map(|end| end.wrapping_sub(start));
                    let unit =
                        if forms[0].size == 4 && greatest % 4 == 0 { 4 } else { 2 - greatest % 2 };
                    if distance.is_some_and(|distance| {
                        !(least..=greatest).contains(&distance) || distance % unit != 0
                    }) {
                        return refuse(part.origin, "the branch cannot reach its target");
                    }
                    self.target.write_branch(
                        kind,
                        form,
                        bits,
                        distance.unwrap_or(far.distance),
                        out,
                    );
                    if distance.is_none() {
                        let place = crate::sections::Place {
                            section: id,
                            bytes: part.at + usize::from(far.offset),
                            parts,
                        };
                        let (field, value) =
                            (Field::Instruction(far.kind), target.plus(far.addend));
                        self.pending.push(Pending { place, field, value, origin: part.origin });
                    }
                }
            }
        }
        out.extend_from_slice(&section.bytes[done..]);
        Ok(written)
    }

    /// Fills in the field at `offset` in its section, or leaves a relocation for it.
    fn resolve(
        &mut self,
        dialect: &dyn Dialect,
        pending: Pending,
        offset: u64,
    ) -> std::result::Result<(), String> {
        let Pending { place, field, value: written, .. } = pending;
        let meant = self.evaluate(written).ok_or(NO_RELOCATION)?;
        let mut value = self.by_alias(written, meant).unwrap_or(meant);
        let is_distance = matches!(field, Field::Instruction(kind) if dialect.is_distance(kind));
        // What has no relocation takes the definition at hand, even if that is global.
        let is_narrow = matches!(field, Field::Instruction(kind) if !dialect.can_relocate(kind, 0));
        let known = match is_distance {
            true if is_narrow => self.offset_here(place.section, value),
            true => self.offset_in(place.section, value),
            false => value.as_number(),
        };
        let known = known.map(|it| if is_distance { it.wrapping_sub(offset as i64) } else { it });
        let bytes = &mut self.output.sections[place.section.index()].bytes;
        let bytes = bytes.get_mut(offset as usize..).filter(|rest| !rest.is_empty());
        let bytes = bytes.ok_or("there is data in a section without contents")?;
        if let Some(number) = known {
            let filled = match field {
                Field::Data(size) => fits_data(number, size).then(|| {
                    bytes[..size.into()].copy_from_slice(&number.to_le_bytes()[..size.into()])
                }),
                Field::Instruction(kind) => dialect.fill(kind, number, bytes),
            };
            return filled.ok_or_else(|| format!("the value {number} does not fit its field"));
        }
        // Only the linker knows how far away a fixed address is.
        let symbol =
            value.symbol.unwrap_or_else(|| self.symbols.add(".L", Definition::Equal(0.into())));
        let original = meant.symbol.unwrap_or(symbol);
        self.check_linkable(original)?;
        if let Some(base) = value.base {
            let near = self.label_place(base).filter(|base| base.section == place.section);
            if let (Field::Data(size), 0) = (field, value.modifier)
                && near.and(self.target.data_fixup(size, true)).is_none()
                && let Some([add, subtract]) = self.target.difference_fixups(size)
            {
                self.check_linkable(base)?;
                let offset = offset as u32;
                self.output.sections[place.section.index()].fixups.extend([
                    Fixup { offset, kind: add, symbol: symbol.0, addend: value.addend },
                    Fixup { offset, kind: subtract, symbol: base.0, addend: 0 },
                ]);
                return Ok(());
            }
            value =
                value.plus(offset.wrapping_sub(self.offset_of(near.ok_or(NO_RELOCATION)?)) as i64);
        }
        let kind = self.relocation(dialect, field, value).ok_or(NO_RELOCATION)?;
        if dialect.is_thread_local(kind) {
            self.symbols.all[symbol].kind = SymbolKind::ThreadLocal;
            self.symbols.all[original].kind = SymbolKind::ThreadLocal;
        }
        let fixup = Fixup { offset: offset as u32, kind, symbol: symbol.0, addend: value.addend };
        self.output.sections[place.section.index()].fixups.push(fixup);
        Ok(())
    }

    /// `meant` in terms of the alias that it was `written` with. The binding of the alias, and not
    /// that of its original, says whether another definition may take its place.
    fn by_alias(&self, written: Value, meant: Value) -> Option<Value> {
        let (alias, original) = written.symbol.zip(meant.symbol)?;
        let Definition::Equal(_) = self.symbols.all[alias].definition else { return None };
        let own = self.evaluate(alias.into())?;
        let is_plain = own == Value::from(original).plus(own.addend);
        // For an original with no place here, the offset may end up in a narrow field.
        let can_stand_in = match self.symbols.all[original].definition {
            Definition::Label(_) => true,
            Definition::Undefined => own.addend == 0 || !self.symbols.all[alias].is_fixed(),
            _ => false,
        };
        (is_plain && can_stand_in)
            .then(|| Value { symbol: Some(alias), ..meant.plus(own.addend.wrapping_neg()) })
    }

    /// Refuses a label that neither this text nor another can define.
    fn check_linkable(&self, symbol: SymbolId) -> std::result::Result<(), String> {
        let named = &self.symbols.all[symbol];
        let may_be_elsewhere =
            named.is_named && (self.options.is_part || !named.name.starts_with(".L"));
        if !named.is_defined() && !may_be_elsewhere {
            let name = if named.is_named { &named.name } else { &named.name[2..] };
            return Err(format!("the label '{name}' is not defined"));
        }
        Ok(())
    }

    fn relocation(&self, dialect: &dyn Dialect, field: Field, value: Value) -> Option<FixupKind> {
        let is_relative = value.base.is_some();
        let kind = match field {
            Field::Data(size) if value.modifier == 0 => self.target.data_fixup(size, is_relative),
            Field::Data(size) => dialect.modified_data(size, self.modifier(value), is_relative),
            Field::Instruction(kind) if is_relative => dialect.relative_twin(kind),
            Field::Instruction(kind) => Some(kind),
        };
        kind.filter(|&kind| dialect.can_relocate(kind, value.addend))
    }

    fn describe(&self, id: SymbolId) -> Result<assembled::Symbol> {
        let symbol = &self.symbols.all[id];
        let value = self.evaluate(id.into()).filter(|value| value.base.is_none());
        let original =
            value.and_then(|value| value.symbol).map_or(symbol, |id| &self.symbols.all[id]);
        let mut kind = if symbol.kind == SymbolKind::Unknown { original.kind } else { symbol.kind };
        let meaning = match (value, original.definition) {
            (Some(Value { symbol: None, addend, .. }), _) => Meaning::Absolute(addend),
            (Some(value), Definition::Label(place)) => {
                if self.sections[place.section].header.flags & elf::SHF_TLS != 0 {
                    kind = SymbolKind::ThreadLocal;
                }
                Meaning::At(
                    place.section.0,
                    self.offset_of(place).wrapping_add_signed(value.addend),
                )
            }
            (Some(Value { symbol: Some(other), addend, .. }), _) if other != id => {
                Meaning::Equal(other.0, addend)
            }
            (_, Definition::Common(align)) => Meaning::Common(align),
            (None, _) if symbol.is_named && !symbol.is_fixed() => {
                return Err(Error {
                    offset: self.origin,
                    message: format!("'{}' has no value", symbol.name),
                });
            }
            _ => Meaning::Undefined,
        };
        let size = symbol.size.or(original.size);
        let size = size.map(|(size, offset)| {
            let size = self.evaluate(size).and_then(Value::as_number);
            size.map(|size| size as u64)
                .ok_or_else(|| Error { offset, message: "expected a constant".into() })
        });
        let usual = if symbol.name.starts_with(".L") { Binding::Temporary } else { Binding::Local };
        Ok(assembled::Symbol {
            name: source::bytes(&symbol.name),
            is_named: symbol.is_named,
            binding: symbol.binding.or((meaning != Meaning::Undefined).then_some(usual)),
            kind,
            visibility: symbol.visibility,
            variant_convention: symbol.variant_convention,
            is_weak_reference: symbol.is_weak_reference,
            size: size.transpose()?,
            meaning,
        })
    }
}
