//! The first pass over a module: names every top-level entity and finds where it ends.
//!
//! What refers to nothing else (the target, comdats, module assembly) is read on the spot. Types,
//! attribute groups and globals are only skimmed, up to the token that starts the next entity.

use std::collections::hash_map::Entry;
use std::ops::Range;

use lanewright_ir::{BodyExtent, Comdat, ComdatKind, GlobalId, Module, Name};
use lanewright_support::IdVec;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Symbol};
use super::{Index, Result, fail, mistaken_input};

pub const ENTITY: &str = "a top-level entity such as 'define', 'declare' or '@name ='";

#[derive(Default)]
pub struct Outline<'a> {
    /// The string of `target datalayout`, and its offset.
    pub data_layout: (String, usize),
    /// Parallel to `Index::named_types`: the name, and what follows `type`.
    pub types: Vec<(Symbol<'a>, Range<usize>)>,
    /// The number, and what follows `=`.
    pub attribute_groups: Vec<(u32, Range<usize>)>,
    pub globals: IdVec<GlobalId, GlobalOutline>,
    /// What follows `!llvm.module.flags =`.
    pub module_flags: Vec<usize>,
}

pub struct GlobalOutline {
    pub range: Range<usize>,
    /// The last group in braces, which is the body if the entity is a valid `define`.
    pub braces: BodyExtent,
}

pub fn read<'a>(module: &mut Module<'a>, index: &mut Index<'a>) -> Result<Outline<'a>> {
    const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
    let input = index.input;
    let start = if input.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let text = Cursor::new(input, start..input.len());
    if !starts_entity(text)
        && let Some(message) = mistaken_input::explain(text)
    {
        return fail(text.position, message);
    }
    let mut outliner = Outliner { text, module, index, outline: Outline::default() };
    while !outliner.text.is_at_end() {
        outliner.entity()?;
    }
    let Outliner { index, outline, .. } = outliner;
    index.metadata.sort_unstable();
    if let Some(pair) = index.metadata.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return fail(pair[1].1 as usize, format!("redefinition of '!{}'", pair[1].0));
    }
    Ok(outline)
}

struct Outliner<'o, 'a> {
    text: Cursor<'a>,
    module: &'o mut Module<'a>,
    index: &'o mut Index<'a>,
    outline: Outline<'a>,
}

impl<'a> Outliner<'_, 'a> {
    fn entity(&mut self) -> Result<()> {
        let (start, text) = (self.text.position, &mut self.text);
        match text.peek() {
            b'!' => self.metadata(),
            b'@' => {
                let name = self.defined_symbol()?;
                self.global(name, start, start)
            }
            b'%' => self.named_type(),
            b'$' => self.comdat(),
            b'^' => self.summary_entry(),
            _ if text.eat_keyword("define") || text.eat_keyword("declare") => self.function(start),
            _ if text.eat_keyword("attributes") => {
                text.expect(b'#')?;
                let number = text.number()?;
                text.expect(b'=')?;
                self.outline.attribute_groups.push((number, text.position..text.skip_group()?));
                Ok(())
            }
            _ if text.eat_keyword("target") => self.target(),
            _ if text.eat_keyword("source_filename") => {
                text.expect(b'=')?;
                self.module.source_filename = text.string()?;
                Ok(())
            }
            _ if text.eat_keyword("module") => {
                text.expect_keyword("asm")?;
                let asm = &mut self.module.asm;
                asm.extend_from_slice(&text.string()?);
                if asm.last().is_some_and(|&last| last != b'\n') {
                    asm.push(b'\n');
                }
                Ok(())
            }
            _ if text.eat_keyword("deplibs") => {
                text.expect(b'=')?;
                text.skip_group().map(drop)
            }
            _ if text.eat_keyword("uselistorder") || text.eat_keyword("uselistorder_bb") => {
                text.skip_use_list_order()
            }
            _ => text.expected(ENTITY),
        }
    }

    fn defined_symbol(&mut self) -> Result<Symbol<'a>> {
        let name = self.text.symbol()?;
        self.text.expect(b'=')?;
        Ok(name)
    }

    fn target(&mut self) -> Result<()> {
        let text = &mut self.text;
        if text.eat_keyword("triple") {
            text.expect(b'=')?;
            self.module.triple = text.unicode_string()?;
        } else if text.eat_keyword("datalayout") {
            text.expect(b'=')?;
            let offset = text.position;
            self.outline.data_layout = (text.unicode_string()?, offset);
        } else {
            return text.expected("'triple' or 'datalayout'");
        }
        Ok(())
    }

    fn metadata(&mut self) -> Result<()> {
        let text = &mut self.text;
        if text.peek_second().is_ascii_digit() {
            text.advance(1);
            let number = text.number()?;
            text.expect(b'=')?;
            self.index.metadata.push((number, text.position as u32));
        } else {
            let name = text.metadata_name();
            let (is_flags, is_units) = (name == b"llvm.module.flags", name == b"llvm.dbg.cu");
            text.expect(b'=')?;
            self.index.unit_lists.extend(is_units.then_some(text.position));
            self.outline.module_flags.extend(is_flags.then_some(text.position));
        }
        text.skip_metadata()
    }

    /// `^1 = kind: (...)` or `^1 = kind: 2`.
    fn summary_entry(&mut self) -> Result<()> {
        self.defined_symbol()?;
        self.text.skip_token()?;
        self.text.expect(b':')?;
        self.text.skip_token()
    }

    fn comdat(&mut self) -> Result<()> {
        let start = self.text.position;
        let symbol = self.defined_symbol()?;
        self.text.expect_keyword("comdat")?;
        let kind = self.text.one_of(ComdatKind::from_name, "a comdat kind such as 'any'")?;
        let name = match &symbol {
            Symbol::Name(name) => name.clone(),
            Symbol::Number(number) => Name::Owned(number.to_string().into()),
        };
        let id = self.module.comdats.push(Comdat { name, kind });
        define(&mut self.index.comdats, ('$', symbol), id, start)
    }

    fn named_type(&mut self) -> Result<()> {
        let start = self.text.position;
        let name = self.defined_symbol()?;
        self.text.expect_keyword("type")?;
        define(&mut self.index.type_names, ('%', name.clone()), self.outline.types.len(), start)?;
        let definition = self.text.position;
        self.skip_to_next_entity()?;
        self.outline.types.push((name, definition..self.text.position));
        Ok(())
    }

    fn function(&mut self, start: usize) -> Result<()> {
        let mut last_group = None;
        while self.text.peek() != b'@' {
            if self.text.is_at_end() || starts_entity(self.text) {
                // A name without its '@' stands just before the parameters.
                return last_group.unwrap_or(self.text).expected("the function's name, with '@'");
            }
            let token = self.text;
            self.text.skip_token()?;
            last_group = last_group.or((self.text.peek() == b'(').then_some(token));
        }
        let name_offset = self.text.position;
        let name = self.text.symbol()?;
        self.global(name, name_offset, start)
    }

    fn global(&mut self, name: Symbol<'a>, name_offset: usize, start: usize) -> Result<()> {
        let braces = self.skip_to_next_entity()?;
        let range = start..self.text.position;
        let id = self.outline.globals.push(GlobalOutline { range, braces });
        define(&mut self.index.globals, ('@', name), id, name_offset)
    }

    /// Returns the last group in braces on the way.
    fn skip_to_next_entity(&mut self) -> Result<BodyExtent> {
        let (text, mut braces) = (&mut self.text, BodyExtent::default());
        while !text.is_at_end() && !starts_entity(*text) {
            if text.peek() == b'{' {
                let offset = text.position;
                braces = BodyExtent { offset, size: text.skip_group()? - offset };
            } else {
                text.skip_token()?;
            }
        }
        Ok(braces)
    }
}

fn starts_entity(mut text: Cursor) -> bool {
    match text.peek() {
        b'@' | b'%' | b'$' | b'^' => text.symbol().is_ok() && text.peek() == b'=',
        b'!' => !text.metadata_name().is_empty() && text.peek() == b'=',
        _ => match text.word() {
            b"define" | b"declare" | b"attributes" | b"module" | b"source_filename"
            | b"deplibs" | b"uselistorder" | b"uselistorder_bb" => true,
            // With a parenthesis it is a type.
            b"target" => text.eat_keyword("target") && text.peek() != b'(',
            _ => false,
        },
    }
}

fn define<'a, T>(
    table: &mut FxHashMap<Symbol<'a>, T>,
    (sigil, name): (char, Symbol<'a>),
    meaning: T,
    offset: usize,
) -> Result<()> {
    match table.entry(name) {
        Entry::Occupied(old) => fail(offset, format!("redefinition of '{sigil}{}'", old.key())),
        Entry::Vacant(free) => {
            free.insert(meaning);
            Ok(())
        }
    }
}
