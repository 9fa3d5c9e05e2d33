//! Parses, ahead of time, the few bodies that the module is not complete without.
//!
//! A body that calls an intrinsic with no declaration adds a global, and a `blockaddress` outside
//! its function needs the number of a label. A search for the words finds the candidates; a match
//! in a comment or a string costs only time.

use std::collections::hash_map::Entry;

use lanewright_ir::{
    Body, Constant, Function, Global, GlobalId, GlobalKind, Module, Name, TypeId, Value,
};
use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::cursor::{Cursor, Symbol};
use super::function::BodyParser;
use super::{BlockReference, Index, Result, address_of, fail};

/// What bodies were found to need.
#[derive(Default)]
pub struct Needs<'a> {
    pub intrinsics: Vec<UndeclaredIntrinsic<'a>>,
    /// The blocks of other functions.
    pub blocks: Vec<BlockReference<'a>>,
}

pub struct UndeclaredIntrinsic<'a> {
    pub name: Name<'a>,
    pub ty: TypeId,
    pub offset: usize,
}

/// `blocks` are the module's own block addresses, each with the constant that stands in for it.
pub fn run<'a>(
    module: &mut Module<'a>,
    index: &mut Index<'a>,
    mut blocks: Vec<(BlockReference<'a>, Option<Value>)>,
) -> Result<()> {
    let candidates = candidates(module, index);
    if candidates.is_empty() && blocks.is_empty() {
        return Ok(());
    }
    let (mut parser, mut body) = (BodyParser::default(), Body::new(module));
    let mut needs = Needs::default();
    for function in candidates {
        parser.survey(index, module, function, &mut body, &mut needs)?;
    }

    blocks.extend(needs.blocks.drain(..).map(|reference| (reference, None)));
    blocks.sort_by_key(|(reference, _)| reference.function);
    let mut parsed = GlobalId::NONE;
    for (BlockReference { function, label, offset }, stand_in) in blocks {
        if function != parsed && module.globals[function].body().is_some() {
            parser.survey(index, module, function, &mut body, &mut Needs::default())?;
            parsed = function;
        }
        let Some(block) = parser.block_named(&label).filter(|_| function == parsed) else {
            let name = module.globals[function].display_name();
            return fail(offset, format!("'@{name}' has no block named '%{label}'"));
        };
        let (pool, constant) = (&mut module.constants, Constant::BlockAddress { function, block });
        match stand_in {
            Some(value) => pool.set(value, pool.type_of(value), constant),
            None => _ = pool.push(pool.type_of(address_of(function)), constant),
        }
        index.exported_blocks.insert((function, label), block);
    }

    // The body's table extends the module's, and has the types of the intrinsics.
    module.types = body.types;
    declare(module, index, needs.intrinsics);
    Ok(())
}

fn candidates(module: &Module, index: &Index) -> Vec<GlobalId> {
    let (intrinsic, block_address) = (Finder::new("llvm."), Finder::new("blockaddress"));
    let is_candidate = |&function: &GlobalId| {
        let extent = module.globals[function].body().unwrap_or_default();
        let range = extent.offset..extent.offset + extent.size;
        let (bytes, text) = (&index.input[range.clone()], Cursor::new(index.input, range));
        // `None` if no name of a global is there, and then `None` if it names nothing.
        let global = |mut text: Cursor| {
            let name = (text.peek() == b'@').then(|| text.symbol().ok())??;
            Some(index.globals.get(&name).copied())
        };
        let is_undeclared = |found: usize| {
            let sigil = found - if bytes[found - 1] == b'"' { 2 } else { 1 };
            bytes[sigil] == b'@' && global(text.moved_to(extent.offset + sigil)) == Some(None)
        };
        let is_foreign = |found: usize| {
            let mut text = text.moved_to(extent.offset + found + block_address.needle().len());
            text.eat(b'(') && global(text).is_some_and(|owner| owner != Some(function))
        };
        intrinsic.find_iter(bytes).any(is_undeclared)
            || block_address.find_iter(bytes).any(is_foreign)
    };
    module.definitions().filter(is_candidate).collect()
}

/// A name without type suffixes can be called with many types. Each is a global of its own, and
/// those after the first get a numeric suffix.
fn declare<'a>(
    module: &mut Module<'a>,
    index: &mut Index<'a>,
    calls: Vec<UndeclaredIntrinsic<'a>>,
) {
    let (mut taken, mut suffix) = (FxHashSet::default(), 0);
    for UndeclaredIntrinsic { name: written, ty, offset } in calls {
        let Entry::Vacant(entry) = index.undeclared_intrinsics.entry((written.clone(), ty)) else {
            continue;
        };
        let mut name = written.clone();
        while index.globals.contains_key(&Symbol::Name(name.clone())) || !taken.insert(name.clone())
        {
            suffix += 1;
            name = [&*written, format!(".{suffix}").as_bytes()].concat().into();
        }
        let global = Global::new(name, ty, GlobalKind::Function(Function::default()));
        let id = module.globals.push(Global { offset, ..global });
        entry.insert(module.constants.push(TypeId::PTR, Constant::Global(id)));
    }
}
