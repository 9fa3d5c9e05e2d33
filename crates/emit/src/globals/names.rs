//! The names of symbols. A name in the IR that starts with the byte 1 is to be taken as it stands.

use std::borrow::Cow;

use lanewright_ir::{self as ir, GlobalId};
use lanewright_mc::Name;
use lanewright_mir::{Global, GlobalKind, Linkage, Module, Unsupported};
use rustc_hash::FxHashMap;

fn numbered<'a>(id: GlobalId, prefix: &str) -> Cow<'a, [u8]> {
    format!("{prefix}__unnamed_{}", id.0).into_bytes().into()
}

pub(super) fn symbol_name<'a>(id: GlobalId, global: &'a ir::Global) -> Cow<'a, [u8]> {
    let private = global.linkage == ir::Linkage::Private;
    match &global.name[..] {
        [] | [1] => numbered(id, if private { ".L" } else { "" }),
        [1, exact @ ..] => exact.into(),
        // GNU as reads no escapes in the name of a symbol.
        name if private
            && (Name::looks_numbered(name) || name.iter().any(|it| b"\"\\\n".contains(it))) =>
        {
            numbered(id, ".L")
        }
        name if private => [b".L", name].concat().into(),
        name => name.into(),
    }
}

/// `@"\01f"` and `@f` are one symbol. No linker would take a declaration of one to a local
/// definition of the other, so that becomes an alias.
pub(super) fn join_spellings(source: &ir::Module, module: &mut Module) -> Result<(), Unsupported> {
    let exact = source.globals.iter().filter(|(_, global)| matches!(global.name[..], [1, _, ..]));
    let exact: FxHashMap<_, _> = exact.map(|(id, global)| (&global.name[1..], id)).collect();
    if exact.is_empty() {
        return Ok(());
    }
    for id in source.globals.ids() {
        let Some(&other) = exact.get(&module.globals[id].name[..]).filter(|&&it| it != id) else {
            continue;
        };
        let (target, user) = match [id, other].map(|it| module.globals[it].is_definition()) {
            [true, true] => {
                let name = String::from_utf8_lossy(&module.globals[id].name);
                return Err(Unsupported::new(format_args!("two definitions of the symbol {name}")));
            }
            [true, false] => (id, other),
            [false, true] => (other, id),
            [false, false] => continue,
        };
        let Global { linkage, local, large, tls, ref kind, .. } = module.globals[target];
        if matches!(linkage, Linkage::Internal | Linkage::Private) {
            let kind = match *kind {
                GlobalKind::Alias { target, offset, size } => {
                    GlobalKind::Alias { target, offset, size }
                }
                _ => GlobalKind::Alias { target, offset: 0, size: 0 },
            };
            let (name, linkage) = (numbered(user, ".L"), Linkage::Private);
            module.globals[user] =
                Global { name, linkage, local, large, tls, kind, ..Global::default() };
        }
    }
    Ok(())
}
