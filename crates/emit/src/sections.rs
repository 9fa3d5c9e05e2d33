//! Which section each function, variable, constant and table goes to.

use lanewright_mc::elf::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_GNU_RETAIN, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE,
    SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS, SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
};
use lanewright_mc::{GroupId, SectionName, SectionSpec};
use lanewright_mir::{
    Address, CodeModel, ComdatId, DataRelocation, Global, GlobalKind, Linkage, Merge, Module,
    RelocationModel, Structor, Variable,
};
use lanewright_support::Align;

use crate::Options;

const WRITABLE: u32 = SHF_ALLOC | SHF_WRITE;
const TEXT: SectionSpec = SectionSpec::new(b".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR);
const DATA: SectionSpec = SectionSpec::new(b".data", SHT_PROGBITS, WRITABLE);
const BSS: SectionSpec = SectionSpec::new(b".bss", SHT_NOBITS, WRITABLE);
const SBSS: SectionSpec = SectionSpec::new(b".sbss", SHT_NOBITS, WRITABLE);
pub const RODATA: SectionSpec = SectionSpec::new(b".rodata", SHT_PROGBITS, SHF_ALLOC);
pub const HANDLERS: SectionSpec = SectionSpec::new(b".gcc_except_table", SHT_PROGBITS, SHF_ALLOC);
pub const RELRO: SectionSpec = SectionSpec::new(b".data.rel.ro", SHT_PROGBITS, WRITABLE);
const TDATA: SectionSpec = SectionSpec::new(b".tdata", SHT_PROGBITS, WRITABLE | SHF_TLS);
const TBSS: SectionSpec = SectionSpec::new(b".tbss", SHT_NOBITS, WRITABLE | SHF_TLS);
const LDATA: SectionSpec = SectionSpec::new(b".ldata", SHT_PROGBITS, WRITABLE);
const LBSS: SectionSpec = SectionSpec::new(b".lbss", SHT_NOBITS, WRITABLE);
const LRODATA: SectionSpec = SectionSpec::new(b".lrodata", SHT_PROGBITS, SHF_ALLOC);
const PREINIT: SectionSpec = SectionSpec::new(b".preinit_array", SHT_PREINIT_ARRAY, WRITABLE);
const NOTE: SectionSpec = SectionSpec::new(b".note", SHT_NOTE, SHF_ALLOC);
pub const CONSTRUCTORS: SectionSpec = SectionSpec::new(b".init_array", SHT_INIT_ARRAY, WRITABLE);
pub const DESTRUCTORS: SectionSpec = SectionSpec::new(b".fini_array", SHT_FINI_ARRAY, WRITABLE);

/// Embedded bitcode and maps of coverage are read from the file, and so are not loaded.
const FOR_TOOLS: [&[u8]; 6] = [
    b".llvmbc",
    b".llvmcmd",
    b"__llvm_covmap",
    b"__llvm_covfun",
    b"__llvm_covdata",
    b"__llvm_covnames",
];

/// Tells the linker whether the stack must be executable.
pub fn stack_note(is_executable: bool) -> SectionSpec<'static> {
    SectionSpec::new(
        b".note.GNU-stack",
        SHT_PROGBITS,
        if is_executable { SHF_EXECINSTR } else { 0 },
    )
}

/// Groups are numbered like comdats.
fn group(comdat: Option<ComdatId>) -> Option<GroupId> {
    comdat.map(|comdat| GroupId(comdat.0))
}

/// The section of a global, unless it takes no room in any.
pub fn of_global<'a>(
    module: &Module,
    options: &Options,
    large_flag: Option<u32>,
    global: &'a Global,
) -> Option<SectionSpec<'a>> {
    let (usual, separate) = match &global.kind {
        GlobalKind::Function => (TEXT, options.function_sections),
        GlobalKind::Variable(variable) if global.linkage != Linkage::Common => {
            let usual = of_variable(module, global, variable);
            // Objects of the other models may add to a named section, and must still reach it.
            let stays_near = module.code_model == CodeModel::Large
                && global.section.as_deref().is_some_and(|name| !is_far(name));
            let large_flag = large_flag.filter(|_| global.large && !stays_near);
            let usual = large_flag.map_or(usual, |flag| far(usual, flag));
            (usual, options.data_sections && usual.flags & SHF_MERGE == 0)
        }
        _ => return None,
    };
    let mut spec = match &global.section {
        Some(name) => explicit(name, usual.flags & !(SHF_MERGE | SHF_STRINGS)),
        None if separate || global.retained => own(usual, global),
        None if global.comdat.is_some() => own(usual, global),
        None => usual,
    };
    spec.kind = if global.zero_filled { SHT_NOBITS } else { spec.kind };
    spec.flags |= if global.retained { SHF_GNU_RETAIN } else { 0 };
    Some(SectionSpec { group: group(global.comdat), ..spec })
}

/// The section like `usual` that the linker puts beyond all that must be near the code.
fn far(usual: SectionSpec<'static>, flag: u32) -> SectionSpec<'static> {
    let name: &[u8] = match usual {
        BSS => LBSS.name.base,
        DATA => LDATA.name.base,
        RELRO => b".ldata.rel.ro",
        _ => LRODATA.name.base,
    };
    SectionSpec::new(name, usual.kind, usual.flags & WRITABLE | flag)
}

/// Whether linkers put a section of this name there, whatever its flags.
pub fn is_far(name: &[u8]) -> bool {
    [LBSS, LDATA, LRODATA].iter().any(|spec| is_part_of(name, spec))
}

fn is_part_of(name: &[u8], spec: &SectionSpec) -> bool {
    matches!(name.strip_prefix(spec.name.base), Some([] | [b'.', ..]))
}

fn own<'a>(usual: SectionSpec<'a>, global: &'a Global) -> SectionSpec<'a> {
    SectionSpec { name: SectionName { symbol: Some(&global.name), ..usual.name }, ..usual }
}

fn of_variable(module: &Module, global: &Global, variable: &Variable) -> SectionSpec<'static> {
    let is_local = |address| match address {
        Address::Global(global) => module.globals[global].local,
        Address::Label { .. } => true,
    };
    let needs_loader = |each: &DataRelocation| each.base.is_none() || !is_local(each.target);
    if global.tls.is_some() {
        if variable.is_zero() { TBSS } else { TDATA }
    } else if !variable.constant {
        if variable.is_zero() { BSS } else { DATA }
    } else if variable.relocations.is_empty() {
        match variable.merge {
            Merge::Never => RODATA,
            Merge::Whole => of_constant(variable.size, global.align),
            Merge::String(width) => of_string(width, global.align),
        }
    } else if module.relocation_model != RelocationModel::Static
        && variable.relocations.iter().any(needs_loader)
    {
        RELRO
    } else {
        RODATA
    }
}

/// The section of read-only bytes whose address does not matter.
pub fn of_constant(size: u64, align: Align) -> SectionSpec<'static> {
    let name: &[u8] = match size {
        _ if align.bytes() > size => return RODATA,
        4 => b".rodata.cst4",
        8 => b".rodata.cst8",
        16 => b".rodata.cst16",
        32 => b".rodata.cst32",
        _ => return RODATA,
    };
    let spec = SectionSpec::new(name, SHT_PROGBITS, SHF_ALLOC | SHF_MERGE);
    SectionSpec { entry_size: size as u32, ..spec }
}

fn of_string(width: u8, align: Align) -> SectionSpec<'static> {
    let base: &[u8] = match width {
        1 => b".rodata.str1",
        2 => b".rodata.str2",
        4 => b".rodata.str4",
        _ => return RODATA,
    };
    SectionSpec {
        name: SectionName { base, number: Some(align.bytes()), symbol: None },
        flags: SHF_ALLOC | SHF_MERGE | SHF_STRINGS,
        entry_size: width.into(),
        ..RODATA
    }
}

/// A section that the program names. A name that linkers know implies a type and flags.
fn explicit(name: &[u8], flags: u32) -> SectionSpec<'_> {
    if FOR_TOOLS.contains(&name) {
        return SectionSpec::new(name, SHT_PROGBITS, 0);
    }
    let known =
        [TEXT, DATA, BSS, SBSS, LDATA, LBSS, TDATA, TBSS, CONSTRUCTORS, DESTRUCTORS, PREINIT, NOTE];
    let once = name.strip_prefix(b".gnu.linkonce.").or(name.strip_prefix(b".llvm.linkonce."));
    let found = match once {
        Some([b'b', b'.', ..] | [b's', b'b', b'.', ..]) => Some(&BSS),
        Some([b't', b'd', b'.', ..]) => Some(&TDATA),
        Some([b't', b'b', b'.', ..]) => Some(&TBSS),
        _ => known.iter().find(|spec| is_part_of(name, spec)),
    };
    let (kind, implied) = found.map_or((SHT_PROGBITS, 0), |spec| (spec.kind, spec.flags));
    SectionSpec::new(name, kind, flags | implied)
}

/// The section like `usual` for a function's tables, which the linker must be able to drop with it.
pub fn beside<'a>(
    options: &Options,
    function: &'a Global,
    usual: SectionSpec<'a>,
) -> SectionSpec<'a> {
    if options.function_sections || function.comdat.is_some() {
        SectionSpec { group: group(function.comdat), ..own(usual, function) }
    } else {
        usual
    }
}

/// The part of `list` that holds the entry for `structor`.
pub fn of_structor(list: SectionSpec<'static>, structor: &Structor) -> SectionSpec<'static> {
    let number =
        (structor.priority != Structor::DEFAULT_PRIORITY).then_some(structor.priority.into());
    SectionSpec { name: SectionName { number, ..list.name }, group: group(structor.comdat), ..list }
}
