//! Symbols: their names, their attributes and where they are.

use lanewright_support::{Align, define_id};

use crate::{SectionId, text};

define_id! {
    pub struct SymbolId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// Any bytes but zero.
    Given(&'a [u8]),
    /// A label of the compiler's, such as `.LBB3_7`, which is only spelled out in text.
    Numbered(&'static str, u32, u32),
}

impl Name<'_> {
    pub fn print(self, out: &mut Vec<u8>) {
        match self {
            Self::Given(name) => text::name(out, name),
            Self::Numbered(prefix, major, minor) => {
                out.extend(b".L");
                out.extend(prefix.as_bytes());
                text::unsigned(out, major.into());
                out.push(b'_');
                text::unsigned(out, minor.into());
            }
        }
    }

    /// Whether `.L` before `name` could spell a numbered name.
    pub fn looks_numbered(name: &[u8]) -> bool {
        let letters = name.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let numbers = &name[letters..];
        letters > 0
            && numbers.first().is_some_and(u8::is_ascii_digit)
            && numbers.iter().filter(|byte| !byte.is_ascii_digit()).eq(b"_")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Local, and in the symbol table only if a relocation needs it there.
    Temporary,
    Local,
    Global,
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Unknown,
    Function,
    Ifunc,
    Object,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Undefined,
    At(SectionId, u64),
    /// An offset from another symbol.
    Equated(SymbolId, i64),
    Common(Align),
    Absolute(i64),
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    pub name: Name<'a>,
    pub binding: Binding,
    pub kind: SymbolKind,
    /// One of ELF's `STV_*`.
    pub visibility: u8,
    /// See [`Architecture::variant_mark`](crate::Architecture::variant_mark).
    pub variant_convention: bool,
    /// An undefined symbol is left out unless something refers to it.
    pub(crate) referenced: bool,
    pub(crate) definition: Definition,
    pub(crate) size: u64,
}

impl<'a> Symbol<'a> {
    pub fn new(name: Name<'a>, binding: Binding) -> Self {
        Self {
            name,
            binding,
            kind: SymbolKind::Unknown,
            visibility: crate::elf::STV_DEFAULT,
            variant_convention: false,
            referenced: false,
            definition: Definition::Undefined,
            size: 0,
        }
    }

    pub fn is_defined(&self) -> bool {
        self.definition != Definition::Undefined
    }

    pub(crate) fn is_local(&self) -> bool {
        matches!(self.binding, Binding::Temporary | Binding::Local)
    }

    /// The name for a message.
    pub(crate) fn display_name(&self) -> String {
        let mut name = Vec::new();
        self.name.print(&mut name);
        String::from_utf8_lossy(&name).into_owned()
    }
}
