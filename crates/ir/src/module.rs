//! A module: its globals, and everything else that function bodies share.

use std::borrow::Cow;

use lanewright_support::{Align, IdVec, define_id};

use crate::{
    Attributes, AttrsId, BlockId, CallingConv, Constant, ConstantPool, DataLayout, Intrinsic,
    TypeId, Types, Value,
};

define_id! {
    /// Globals are numbered in input order.
    pub struct GlobalId;
    pub struct ComdatId;
}

/// Any bytes, borrowed from the input where they stand there unescaped.
pub type Name<'a> = Cow<'a, [u8]>;

named_enum! {
    pub enum Linkage {
        External = "external",
        ExternWeak = "extern_weak",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
    }

    pub enum Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }

    /// From the most general model to the most constrained.
    #[derive(PartialOrd, Ord)]
    pub enum TlsModel {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }

    pub enum ComdatKind {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate" | "noduplicates",
        SameSize = "samesize",
    }
}

impl Linkage {
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnnamedAddr {
    None,
    Local,
    Global,
}

#[derive(Clone, Debug)]
pub struct Comdat<'a> {
    pub name: Name<'a>,
    pub kind: ComdatKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagValue {
    /// Zero-extended.
    Int(u64),
    /// Also the first of a list of strings.
    String(String),
}

#[derive(Clone, Debug)]
pub struct Global<'a> {
    /// Empty if the global has only a number.
    pub name: Name<'a>,
    pub kind: GlobalKind<'a>,
    /// The type of what is at the address; for a function always a function type.
    pub value_type: TypeId,
    pub address_space: u32,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Written in the input, or implied by the linkage or the visibility.
    pub dso_local: bool,
    pub unnamed_addr: UnnamedAddr,
    pub thread_local: Option<TlsModel>,
    pub section: Option<Name<'a>>,
    pub align: Option<Align>,
    pub comdat: Option<ComdatId>,
    /// Where the input declares it, in bytes.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub enum GlobalKind<'a> {
    Function(Function<'a>),
    Variable(Variable),
    Alias { aliasee: Value },
    IFunc { resolver: Value },
}

#[derive(Clone, Debug)]
pub struct Function<'a> {
    pub conv: CallingConv,
    pub attrs: AttrsId,
    /// Set by [`Module::finish`] for every name that starts with `llvm.`.
    pub intrinsic: Option<Intrinsic>,
    pub personality: Option<Value>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
    pub gc: Option<Name<'a>>,
    /// `None` for a declaration.
    pub body: Option<BodyExtent>,
}

impl Default for Function<'_> {
    fn default() -> Self {
        Self {
            conv: CallingConv::C,
            attrs: AttrsId::EMPTY,
            intrinsic: None,
            personality: None,
            prefix: None,
            prologue: None,
            gc: None,
            body: None,
        }
    }
}

/// The bytes of the input that hold a function's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BodyExtent {
    pub offset: usize,
    pub size: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// `None` for a declaration.
    pub initializer: Option<Value>,
    pub constant: bool,
    pub externally_initialized: bool,
    /// String attributes such as `"bss-section"`.
    pub attrs: Option<AttrsId>,
    /// The variable's own `code_model`: "tiny", "small", "kernel", "medium" or "large".
    pub code_model: Option<&'static str>,
}

impl<'a> Global<'a> {
    /// An external global with nothing else said about it.
    pub fn new(name: Name<'a>, value_type: TypeId, kind: GlobalKind<'a>) -> Self {
        Self {
            name,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dso_local: false,
            unnamed_addr: UnnamedAddr::None,
            thread_local: None,
            section: None,
            align: None,
            comdat: None,
            offset: 0,
        }
    }

    #[inline]
    pub fn function(&self) -> Option<&Function<'a>> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    #[inline]
    pub fn body(&self) -> Option<BodyExtent> {
        self.function()?.body
    }

    /// Whether it has neither a body nor an initializer.
    #[inline]
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(function) => function.body.is_none(),
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// Whether this module's object file defines it.
    #[inline]
    pub fn is_emitted(&self) -> bool {
        !self.is_declaration() && self.linkage != Linkage::AvailableExternally
    }

    /// The name for a message.
    pub fn display_name(&self) -> Cow<'_, str> {
        if self.name.is_empty() { "<unnamed>".into() } else { String::from_utf8_lossy(&self.name) }
    }
}

#[derive(Clone, Debug)]
pub struct Module<'a> {
    /// Empty if the input names none.
    pub triple: String,
    pub source_filename: Name<'a>,
    /// The lines of `module asm`, each with its newline.
    pub asm: Vec<u8>,
    /// The entries of `!llvm.module.flags` whose value is an integer or a string.
    pub flags: Vec<(String, FlagValue)>,
    pub types: Types,
    pub attributes: Attributes,
    pub constants: ConstantPool,
    pub comdats: IdVec<ComdatId, Comdat<'a>>,
    pub globals: IdVec<GlobalId, Global<'a>>,
    /// Whether a body may need [`Body::follow_answers`](crate::Body::follow_answers).
    pub has_questions: bool,
    /// Sorted.
    address_taken: Vec<(GlobalId, BlockId)>,
}

impl Module<'_> {
    pub fn new(data_layout: DataLayout) -> Self {
        Self {
            triple: String::new(),
            source_filename: Name::default(),
            asm: Vec::new(),
            flags: Vec::new(),
            types: Types::new(data_layout),
            attributes: Attributes::default(),
            constants: ConstantPool::starting_at(Value::module_constant(0)),
            comdats: IdVec::default(),
            globals: IdVec::default(),
            has_questions: false,
            address_taken: Vec::new(),
        }
    }

    /// Derives what the input only implies. The last step of building a module.
    pub fn finish(&mut self) {
        for global in self.globals.values_mut() {
            let hidden = global.visibility != Visibility::Default;
            global.dso_local |=
                global.linkage.is_local() || hidden && global.linkage != Linkage::ExternWeak;
            if let GlobalKind::Function(function) = &mut global.kind {
                function.intrinsic = Intrinsic::of_function(&global.name);
                self.has_questions |= matches!(
                    function.intrinsic,
                    Some(Intrinsic::IsConstant | Intrinsic::ObjectSize)
                );
            }
        }
        self.constants.recognize_splats(None);
        self.address_taken = self.constants.block_addresses().collect();
        self.address_taken.sort_unstable();
        self.address_taken.dedup();
    }

    pub fn data_layout(&self) -> &DataLayout {
        self.types.data_layout()
    }

    /// `value` must be a constant of the module.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> Constant<'_> {
        self.constants.get(value)
    }

    /// `value` must be a constant of the module.
    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        self.constants.type_of(value)
    }

    pub fn flag(&self, name: &str) -> Option<&FlagValue> {
        self.flags.iter().find(|flag| flag.0 == name).map(|flag| &flag.1)
    }

    pub fn int_flag(&self, name: &str) -> Option<u64> {
        if let FlagValue::Int(value) = self.flag(name)? { Some(*value) } else { None }
    }

    pub fn string_flag(&self, name: &str) -> Option<&str> {
        if let FlagValue::String(value) = self.flag(name)? { Some(value) } else { None }
    }

    /// A linear search.
    pub fn find_global(&self, name: &[u8]) -> Option<GlobalId> {
        self.globals.iter().find(|(_, global)| *global.name == *name).map(|(id, _)| id)
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> impl Iterator<Item = GlobalId> {
        self.globals.iter().filter(|(_, global)| global.body().is_some()).map(|(id, _)| id)
    }

    /// The blocks of `function` that the module's constants take the address of, in order.
    /// A reader copies into the module's pool each `blockaddress` that one body takes of another.
    pub fn address_taken_blocks(&self, function: GlobalId) -> impl Iterator<Item = BlockId> {
        let first = self.address_taken.partition_point(|taken| taken.0 < function);
        let rest = self.address_taken[first..].iter();
        rest.take_while(move |taken| taken.0 == function).map(|taken| taken.1)
    }
}
