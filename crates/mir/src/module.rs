//! What functions refer to: a module's symbols and their data, with nothing left of LLVM IR.
//!
//! Every decision that depends on linkage and the relocation model is already taken, so code
//! generation and emission agree on how each symbol is reached.

use std::borrow::Cow;

use lanewright_support::{Align, IdVec, define_id};

use crate::{Features, GlobalId, SymbolTarget};

define_id! {
    pub struct ComdatId;
}

/// What the code will be linked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    /// An executable at a fixed address.
    Static,
    /// An executable at any address.
    Pie,
    /// Anything, a shared library included.
    #[default]
    Pic,
}

/// How far apart code and data may be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CodeModel {
    Tiny,
    #[default]
    Small,
    Kernel,
    Medium,
    Large,
}

/// Linkage as an object file knows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    /// A definition that another may replace, or a declaration whose address may be null.
    Weak,
    /// A zeroed variable that the linker allocates.
    Common,
    Internal,
    /// Internal, and left out of the symbol table.
    Private,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// How a thread-local variable is reached, from the most general way to the fastest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// A group of sections that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comdat<'a> {
    pub name: Cow<'a, [u8]>,
    /// Whether the linker keeps only one of the groups that have this name.
    pub deduplicate: bool,
}

/// An address that data can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    Global(GlobalId),
    /// The block of `function` that has this [`label`](crate::Block::label).
    Label {
        function: GlobalId,
        label: u32,
    },
}

/// `size` bytes of a variable that hold `target - base + addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataRelocation {
    pub offset: u64,
    pub size: u8,
    pub target: Address,
    pub base: Option<Address>,
    pub addend: i64,
    /// Whether `target` is only called, so that its entry in the PLT may stand for it.
    pub is_callee: bool,
}

/// Some of a variable's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk<'a> {
    pub offset: u64,
    pub bytes: Cow<'a, [u8]>,
}

/// Whether the linker may share a variable's memory with an equal one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Merge {
    #[default]
    Never,
    Whole,
    /// A string of characters of this many bytes, whose only zero is its last.
    String(u8),
}

/// A variable's initial value. Whatever no chunk and no relocation covers is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variable<'a> {
    pub size: u64,
    pub constant: bool,
    pub merge: Merge,
    /// Both lists are in the order of their offsets, and nothing in them overlaps.
    pub chunks: Vec<Chunk<'a>>,
    pub relocations: Vec<DataRelocation>,
}

impl Variable<'_> {
    pub fn is_zero(&self) -> bool {
        self.relocations.is_empty()
            && self.chunks.iter().all(|chunk| chunk.bytes.iter().all(|&byte| byte == 0))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum GlobalKind<'a> {
    /// A function with a body.
    Function,
    Variable(Variable<'a>),
    /// Another name for a place in a function or a variable of this module.
    Alias {
        target: GlobalId,
        offset: i64,
        /// Zero at an offset of zero stands for the target's.
        size: u64,
    },
    /// A function whose address the loader gets by calling `resolver`.
    Ifunc {
        resolver: GlobalId,
    },
    #[default]
    Declaration,
    /// An intrinsic, an `llvm.*` list or an `available_externally` definition. Nothing is emitted
    /// for it, and a reference to it is a reference to another module.
    Omitted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Global<'a> {
    /// The symbol's name, exactly as the assembler sees it.
    pub name: Cow<'a, [u8]>,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Known to resolve inside this linkage unit, so that pc-relative addressing is right.
    pub local: bool,
    /// May be beyond the reach of such addressing, and is then not `local`.
    pub large: bool,
    /// Kept by the linker even if nothing refers to it.
    pub retained: bool,
    /// A function that takes or keeps registers which lazy binding would destroy.
    pub variant_convention: bool,
    pub tls: Option<TlsModel>,
    pub section: Option<Cow<'a, [u8]>>,
    /// Its `section` takes no room in the file, whatever the name suggests.
    pub zero_filled: bool,
    /// For a function, what it asks for beyond the target's own alignment.
    pub align: Align,
    pub comdat: Option<ComdatId>,
    /// For a function, a private variable that lies right before it and nowhere else.
    pub prefix: Option<GlobalId>,
    pub kind: GlobalKind<'a>,
}

impl Global<'_> {
    pub fn is_definition(&self) -> bool {
        !matches!(self.kind, GlobalKind::Declaration | GlobalKind::Omitted)
    }
}

/// A function that runs when the program starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Structor {
    pub priority: u16,
    pub function: GlobalId,
    /// The entry is dropped with this group.
    pub comdat: Option<ComdatId>,
}

impl Structor {
    pub const DEFAULT_PRIORITY: u16 = u16::MAX;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Module<'a> {
    pub triple: Cow<'a, str>,
    pub source_file_name: Cow<'a, [u8]>,
    pub relocation_model: RelocationModel,
    pub code_model: CodeModel,
    /// Those of a function that names none. They describe an object that has no code.
    pub features: Features,
    pub comdats: IdVec<ComdatId, Comdat<'a>>,
    /// Numbered as in the IR module.
    pub globals: IdVec<GlobalId, Global<'a>>,
    pub constructors: Vec<Structor>,
    pub destructors: Vec<Structor>,
    /// Lines for the assembler, which come before all else.
    pub assembly: Cow<'a, [u8]>,
}

/// Starts the comments around inline assembly, by which an error is traced to its template. The
/// numbers of a function and of its call follow the first.
pub const ASSEMBLY_MARK: &str = "# inline assembly";

impl Module<'_> {
    /// Whether a symbol is certain to be in the same executable or library as the code.
    #[inline]
    pub fn is_local(&self, target: SymbolTarget) -> bool {
        match target {
            SymbolTarget::Global(global) => self.globals[global].local,
            SymbolTarget::External(_) => false,
            _ => true,
        }
    }

    /// The same, and certain not to be at address zero, as a weak declaration may be.
    #[inline]
    pub fn is_local_and_present(&self, target: SymbolTarget) -> bool {
        let may_be_null = matches!(target, SymbolTarget::Global(id)
            if self.globals[id].linkage == Linkage::Weak && !self.globals[id].is_definition());
        self.is_local(target) && !may_be_null
    }

    /// Whether text can name the symbol's entry in the GOT. On both ARMs, GNU as turns that of a
    /// symbol which is not exported into that of its section.
    pub fn may_have_got_entry(&self, target: SymbolTarget) -> bool {
        let SymbolTarget::Global(global) = target else { return true };
        let Global { linkage, kind, .. } = &self.globals[global];
        !matches!(linkage, Linkage::Internal | Linkage::Private)
            || matches!(kind, GlobalKind::Ifunc { .. })
    }

    /// Whether code reaches `global` through a second, private symbol. A shared library exports
    /// the global, so the linker would refuse a pc-relative reference to its own symbol.
    #[inline]
    pub fn has_local_alias(&self, global: GlobalId) -> bool {
        let global = &self.globals[global];
        self.relocation_model == RelocationModel::Pic
            && global.local
            && global.linkage == Linkage::External
            && global.visibility == Visibility::Default
            && global.tls.is_none()
            && matches!(global.kind, GlobalKind::Function | GlobalKind::Variable(_))
    }
}
