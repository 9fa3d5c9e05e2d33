//! Lowers everything in an IR module but its function bodies to the machine-level module.

mod expression;
mod initializer;
mod names;

use std::borrow::Cow;

use lanewright_ir::{self as ir, Constant, GlobalId, Value};
use lanewright_mir::{
    Address, CodeModel, Comdat, ComdatId, Global, GlobalKind, Linkage, Module, RelocationModel,
    Structor, TlsModel, Unsupported, Visibility,
};
use lanewright_support::Align;

use crate::sections;
use expression::{Refusal, Sum, evaluate};

/// The machine-level module for a verified `source`. Its triple is the source's.
pub fn lower_module<'a>(
    source: &'a ir::Module,
    relocation_model: RelocationModel,
    code_model: CodeModel,
) -> Result<Module<'a>, Unsupported> {
    for comdat in source.comdats.values() {
        if comdat.name.contains(&0) {
            return Err(Unsupported::new("a zero byte in the name of a comdat"));
        } else if comdat.kind == ir::ComdatKind::Largest {
            let name = String::from_utf8_lossy(&comdat.name);
            return Err(Unsupported::new(format_args!("the selection kind 'largest' of ${name}")));
        }
    }
    let comdat = |comdat: &'a ir::Comdat| Comdat {
        name: comdat.name.strip_prefix(b"\x01").unwrap_or(&comdat.name).into(),
        deduplicate: comdat.kind != ir::ComdatKind::NoDeduplicate,
    };
    let mut module = Module {
        triple: source.triple.as_str().into(),
        source_file_name: source.source_filename[..].into(),
        relocation_model,
        code_model,
        assembly: source.asm.trim_ascii_end().into(),
        comdats: source.comdats.values().iter().map(comdat).collect(),
        ..Module::default()
    };
    let refuse = |global: &ir::Global, construct: Refusal| {
        Unsupported::new(format_args!("{construct} in @{}", global.display_name()))
    };
    module.globals.reserve(source.globals.len());
    for (id, global) in source.globals.iter() {
        let lowered = lower_global(source, id, relocation_model);
        let mut lowered = lowered.map_err(|construct| refuse(global, construct))?;
        lowered.large = lowered.tls.is_none()
            && !matches!(lowered.kind, GlobalKind::Alias { .. })
            && is_large(source, global, lowered.section.as_deref(), code_model);
        lowered.local &= !lowered.large;
        module.globals.push(lowered);
    }
    for (id, global) in source.globals.iter() {
        if let GlobalKind::Alias { target, .. } = module.globals[id].kind {
            let Global { large, ref kind, .. } = module.globals[target];
            let is_indirect = large || matches!(kind, GlobalKind::Ifunc { .. });
            module.globals[id].large = large;
            module.globals[id].local &= !is_indirect;
        }
        if let Some(value) = global.function().and_then(|function| function.prefix)
            && global.is_emitted()
        {
            let prefix = lower_prefix(source, id, value).map_err(|it| refuse(global, it))?;
            module.globals[id].prefix = Some(module.globals.push(prefix));
        }
        if global.linkage == ir::Linkage::Appending {
            lower_list(source, global, &mut module)
                .map_err(|construct| refuse(global, construct))?;
        }
    }
    names::join_spellings(source, &mut module)?;
    Ok(module)
}

fn lower_global<'a>(
    source: &'a ir::Module,
    id: GlobalId,
    model: RelocationModel,
) -> Result<Global<'a>, Refusal> {
    let global = &source.globals[id];
    let kind = lower_kind(source, global)?;
    let section = global.section.as_deref().filter(|name| !name.is_empty());
    let by_pragma =
        section.is_none().then(|| pragma_section(source, global, &kind, model)).flatten();
    let section = section.or(by_pragma);
    if global.name.contains(&0) || section.is_some_and(|name| name.contains(&0)) {
        return Err("a zero byte in the name of a symbol or a section");
    }
    let linkage = match global.linkage {
        ir::Linkage::Internal => Linkage::Internal,
        ir::Linkage::Private => Linkage::Private,
        ir::Linkage::External | ir::Linkage::AvailableExternally | ir::Linkage::Appending => {
            Linkage::External
        }
        ir::Linkage::Common if global.thread_local.is_none() && section.is_none() => {
            Linkage::Common
        }
        _ => Linkage::Weak,
    };
    let mut lowered = Global {
        name: names::symbol_name(id, global),
        linkage,
        visibility: match global.visibility {
            ir::Visibility::Default => Visibility::Default,
            ir::Visibility::Hidden => Visibility::Hidden,
            ir::Visibility::Protected => Visibility::Protected,
        },
        section: section.map(Cow::Borrowed),
        zero_filled: by_pragma.is_some()
            && matches!(&kind, GlobalKind::Variable(it) if !it.constant && it.is_zero()),
        variant_convention: has_variant_convention(source, global),
        align: alignment(source, global),
        comdat: global.comdat.map(|comdat| ComdatId(comdat.0)),
        kind,
        ..Global::default()
    };
    lowered.local = is_local(global, &lowered, model);
    lowered.tls = global.thread_local.map(|asked| tls_model(asked, lowered.local, model));
    Ok(lowered)
}

/// The medium model has a limit on what lies near the code. An array of unknown size may exceed it.
/// A section that the program names is all near or all far, so there the name decides.
#[inline]
fn is_large(
    source: &ir::Module,
    global: &ir::Global,
    section: Option<&[u8]>,
    model: CodeModel,
) -> bool {
    match (global.variable().and_then(|variable| variable.code_model), model) {
        (Some(own), _) => own == "large",
        _ if section.is_some_and(sections::is_far) => true,
        (None, CodeModel::Medium) if global.function().is_none() && section.is_none() => {
            let limit = source.int_flag("Large Data Threshold").unwrap_or(1 << 16);
            let size = source.types.alloc_size(global.value_type).fixed as u64;
            size > limit || size == 0 && global.is_declaration()
        }
        (None, model) => model == CodeModel::Large,
    }
}

fn lower_prefix<'a>(
    source: &'a ir::Module,
    function: GlobalId,
    value: Value,
) -> Result<Global<'a>, Refusal> {
    Ok(Global {
        name: format!(".L__prefix_{}", function.0).into_bytes().into(),
        linkage: Linkage::Private,
        kind: GlobalKind::Variable(initializer::constant(source, value)?),
        ..Global::default()
    })
}

fn has_variant_convention(source: &ir::Module, global: &ir::Global) -> bool {
    let Some(function) = global.function().filter(|it| it.intrinsic.is_none()) else {
        return false;
    };
    let signature = source.types.signature(global.value_type);
    use ir::CallingConv::{PreserveAll, PreserveMost, PreserveNone};
    function.conv.keeps_vectors()
        || matches!(function.conv, PreserveMost | PreserveAll | PreserveNone)
        || signature.params.iter().chain([&signature.ret]).any(|&ty| source.types.is_scalable(ty))
}

/// The section that `#pragma clang section` asks for.
fn pragma_section<'a>(
    source: &'a ir::Module,
    global: &ir::Global,
    kind: &GlobalKind,
    model: RelocationModel,
) -> Option<&'a [u8]> {
    if let Some(function) = global.function() {
        let name = source.attributes.rare_string(function.attrs, "implicit-section-name");
        return name.map(str::as_bytes);
    }
    let is_placed = global.thread_local.is_none() && global.linkage != ir::Linkage::Common;
    let attributes = global.variable()?.attrs.filter(|_| is_placed)?;
    let GlobalKind::Variable(variable) = kind else { return None };
    let relocated = !variable.relocations.is_empty() && model != RelocationModel::Static;
    let key = match variable.constant {
        true if relocated => "relro-section",
        true => "rodata-section",
        false if variable.is_zero() => "bss-section",
        false => "data-section",
    };
    source.attributes.string(attributes, key).map(str::as_bytes)
}

fn lower_kind<'a>(source: &'a ir::Module, global: &ir::Global) -> Result<GlobalKind<'a>, Refusal> {
    if global.linkage == ir::Linkage::AvailableExternally
        || global.linkage == ir::Linkage::Appending
        || global.section.as_deref() == Some(b"llvm.metadata") && global.function().is_none()
    {
        return Ok(GlobalKind::Omitted);
    }
    Ok(match &global.kind {
        ir::GlobalKind::Function(function) => match function.body {
            None if function.intrinsic.is_some() => GlobalKind::Omitted,
            None => GlobalKind::Declaration,
            Some(_) if function.prologue.is_some() => return Err("prologue data"),
            Some(_) => GlobalKind::Function,
        },
        ir::GlobalKind::Variable(variable) => match variable.initializer {
            Some(value) => {
                GlobalKind::Variable(initializer::lower(source, global, variable, value)?)
            }
            None => GlobalKind::Declaration,
        },
        ir::GlobalKind::Alias { aliasee } => {
            let (target, offset) = definition_at(source, *aliasee)?;
            // A copy relocation against a second name of a variable must move all of it.
            let inherits = offset == 0 && source.globals[target].linkage != ir::Linkage::Private;
            let size = source.types.alloc_size(global.value_type).fixed().filter(|_| !inherits);
            GlobalKind::Alias { target, offset, size: size.unwrap_or(0) as u64 }
        }
        ir::GlobalKind::IFunc { resolver } => match definition_at(source, *resolver)? {
            (resolver, 0) => GlobalKind::Ifunc { resolver },
            _ => return Err("a resolver at an offset"),
        },
    })
}

/// The definition that `value` points into, through any aliases, and the offset there.
fn definition_at(source: &ir::Module, mut value: Value) -> Result<(GlobalId, i64), Refusal> {
    let mut offset = 0i64;
    for _ in 0..source.globals.len() {
        let Sum { target: Some(Address::Global(id)), base: None, addend, .. } =
            evaluate(source, value, 0)?
        else {
            break;
        };
        offset = offset.wrapping_add(addend as i64);
        let global = &source.globals[id];
        match global.kind {
            ir::GlobalKind::Alias { aliasee } => value = aliasee,
            _ if global.is_emitted() && global.linkage != ir::Linkage::Common => {
                return Ok((id, offset));
            }
            _ => break,
        }
    }
    Err("an address outside the module's own definitions")
}

/// The alignment that LLVM gives a global, on which code in other modules may rely.
fn alignment(source: &ir::Module, global: &ir::Global) -> Align {
    const LARGE: Align = Align::covering(16);
    let (types, ty) = (&source.types, global.value_type);
    match global.align {
        Some(align) if global.section.is_some() || global.variable().is_none() => align,
        Some(align) => align.max(types.abi_align(ty)),
        None if global.variable().is_none() => Align::ONE,
        None if global.is_emitted() && types.min_bits(ty) > 128 => types.pref_align(ty).max(LARGE),
        None => types.pref_align(ty),
    }
}

fn is_local(global: &ir::Global, lowered: &Global, model: RelocationModel) -> bool {
    let bound = global.linkage.is_local() || global.visibility != ir::Visibility::Default;
    match (&lowered.kind, model) {
        // Only the GOT holds the address that the resolver chose.
        (GlobalKind::Ifunc { .. }, _) => false,
        // Null is out of reach of code that may be loaded anywhere.
        _ if global.linkage == ir::Linkage::ExternWeak => {
            model == RelocationModel::Static && (bound || global.dso_local)
        }
        _ if bound => true,
        (GlobalKind::Declaration | GlobalKind::Omitted, _) => global.dso_local,
        // Nothing takes the place of an executable's own definitions.
        (_, RelocationModel::Static | RelocationModel::Pie) => true,
        // A private alias must not stay behind when the linker picks another definition.
        (GlobalKind::Function | GlobalKind::Variable(_), RelocationModel::Pic) => {
            global.dso_local && lowered.linkage == Linkage::External && global.comdat.is_none()
        }
        (GlobalKind::Alias { .. }, RelocationModel::Pic) => false,
    }
}

fn tls_model(asked: ir::TlsModel, local: bool, model: RelocationModel) -> TlsModel {
    let possible = match (model == RelocationModel::Pic, local) {
        (true, false) => TlsModel::GeneralDynamic,
        (true, true) => TlsModel::LocalDynamic,
        (false, false) => TlsModel::InitialExec,
        (false, true) => TlsModel::LocalExec,
    };
    possible.max(match asked {
        ir::TlsModel::GeneralDynamic => TlsModel::GeneralDynamic,
        ir::TlsModel::LocalDynamic => TlsModel::LocalDynamic,
        ir::TlsModel::InitialExec => TlsModel::InitialExec,
        ir::TlsModel::LocalExec => TlsModel::LocalExec,
    })
}

fn members<'a>(source: &'a ir::Module, value: Value) -> &'a [Value] {
    if let Constant::Aggregate(members) = source.constant(value) { members } else { &[] }
}

fn global_at(source: &ir::Module, value: Value) -> Result<Option<GlobalId>, Refusal> {
    Ok(match evaluate(source, value, 0)?.target {
        Some(Address::Global(global)) => Some(global),
        _ => None,
    })
}

/// Applies one of the arrays with appending linkage, which are instructions to the back end.
fn lower_list(source: &ir::Module, list: &ir::Global, module: &mut Module) -> Result<(), Refusal> {
    let initializer = list.variable().and_then(|variable| variable.initializer);
    let entries = initializer.map_or(&[][..], |value| members(source, value));
    match &list.name[..] {
        b"llvm.global_ctors" => module.constructors = structors(source, entries, module)?,
        b"llvm.global_dtors" => module.destructors = structors(source, entries, module)?,
        b"llvm.used" => {
            for &entry in entries {
                if let Some(global) = global_at(source, entry)? {
                    module.globals[global].retained = true;
                }
            }
        }
        name if name.starts_with(b"llvm.") => {}
        _ => return Err("appending linkage"),
    }
    Ok(())
}

fn structors(
    source: &ir::Module,
    entries: &[Value],
    module: &Module,
) -> Result<Vec<Structor>, Refusal> {
    let mut structors = Vec::new();
    for &entry in entries {
        // A null function ends the list.
        let [priority, function, ref key @ ..] = *members(source, entry) else { break };
        let Some(function) = global_at(source, function)? else { break };
        let key = key.first().map(|&key| global_at(source, key)).transpose()?.flatten();
        let key = key.map(|key| &module.globals[key]);
        // The module that defines the key has the entry too.
        if key.is_none_or(Global::is_definition) {
            let priority = evaluate(source, priority, 0)?.addend;
            let priority = priority.try_into().unwrap_or(Structor::DEFAULT_PRIORITY);
            structors.push(Structor { priority, function, comdat: key.and_then(|key| key.comdat) });
        }
    }
    structors.sort_by_key(|structor| structor.priority);
    Ok(structors)
}
