//! The spellings that the printer and the parser share.

use crate::{
    AtomicOrdering, CallingConv, CodeModel, FloatPredicate, FramePointer, IntPredicate, Linkage,
    RelocationModel, SlotKind, Stage, TlsModel, Visibility,
};

/// An enum whose variants are each one word.
pub(super) trait Keyword: Copy + 'static {
    const ALL: &[Self];

    fn keyword(self) -> &'static str;

    fn from_keyword(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.keyword() == word)
    }
}

macro_rules! keywords {
    ($($ty:ident { $($variant:ident $word:literal),+ })+) => {$(
        impl Keyword for $ty {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }
    )+};
    ($($ty:ident),+) => {$(
        impl Keyword for $ty {
            const ALL: &[Self] = $ty::ALL;

            fn keyword(self) -> &'static str {
                self.name()
            }
        }
    )+};
}

keywords!(AtomicOrdering, CallingConv, FloatPredicate, IntPredicate);

keywords! {
    RelocationModel { Static "static", Pie "pie", Pic "pic" }
    CodeModel { Tiny "tiny", Small "small", Kernel "kernel", Medium "medium", Large "large" }
    Linkage {
        External "external", Weak "weak", Common "common", Internal "internal", Private "private"
    }
    Visibility { Default "default", Hidden "hidden", Protected "protected" }
    TlsModel {
        GeneralDynamic "general-dynamic", LocalDynamic "local-dynamic",
        InitialExec "initial-exec", LocalExec "local-exec"
    }
    Stage {
        Generic "generic", Legal "legal", Banked "banked", Selected "selected",
        Allocated "allocated", Final "final"
    }
    FramePointer { None "none", NonLeaf "non-leaf", All "all" }
    SlotKind {
        Local "local", Buffer "buffer", Guard "guard", Spill "spill", Incoming "incoming",
        Outgoing "outgoing", Dynamic "dynamic"
    }
}

fn spelled(constant: &str) -> impl Iterator<Item = char> {
    constant.chars().map(|c| if c == '_' { '-' } else { c.to_ascii_lowercase() })
}

/// The words for `flags`: the names of their constants, in lower case and with hyphens.
pub(super) fn flag_words<F: bitflags::Flags>(flags: &F) -> impl Iterator<Item = String> {
    flags.iter_names().map(|(name, _)| spelled(name).collect())
}

pub(super) fn flag_named<F: bitflags::Flags + Copy>(word: &str) -> Option<F> {
    F::FLAGS.iter().find(|flag| spelled(flag.name()).eq(word.chars())).map(|flag| *flag.value())
}
