//! What a user can choose.

use std::num::NonZeroUsize;

/// Defines a public twin of an internal enum, so that the internal one is free to change.
macro_rules! twin {
    ($(
        $(#[$about:meta])*
        pub enum $name:ident for $internal:ty { $($(#[$each:meta])* $variant:ident,)* }
    )*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$about])*
        pub enum $name { $($(#[$each])* $variant,)* }

        impl $name {
            pub(crate) fn internal(self) -> $internal {
                match self { $(Self::$variant => <$internal>::$variant,)* }
            }
        }
    )*};
}

twin! {
    /// What [`compile`](crate::compile) returns.
    #[derive(Default)]
    pub enum FileType for lanewright_emit::FileType {
        /// A relocatable ELF object.
        #[default]
        Object,
        /// Text for the GNU assembler.
        Assembly,
    }

    /// What the code will be linked into.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum RelocationModel for lanewright_mir::RelocationModel {
        /// An executable at a fixed address.
        Static,
        /// An executable at any address.
        Pie,
        /// Anything, a shared library included.
        #[default]
        Pic,
    }

    /// How far apart code and data may be, as the target's psABI defines it.
    #[non_exhaustive]
    pub enum CodeModel for lanewright_mir::CodeModel {
        /// `-code-model=tiny`
        Tiny,
        /// `-code-model=small`
        Small,
        /// `-code-model=kernel`
        Kernel,
        /// `-code-model=medium`
        Medium,
        /// `-code-model=large`
        Large,
    }

    /// Which functions keep a frame pointer.
    #[non_exhaustive]
    pub enum FramePointer for lanewright_mir::FramePointer {
        /// Only those that cannot do without.
        None,
        /// Those that make calls.
        NonLeaf,
        /// Every one.
        All,
    }

    /// How registers are allocated.
    #[non_exhaustive]
    pub enum RegisterAllocator for lanewright_regalloc::Algorithm {
        /// In one pass over the function.
        Fast,
        /// By priority, without splitting live ranges.
        Basic,
        /// By priority, with eviction and splitting.
        Greedy,
        /// By solving a partitioned quadratic problem.
        Pbqp,
    }
}

/// How much compile time to spend on better code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// `-O0`
    None,
    /// `-O1`
    Less,
    /// `-O2`
    #[default]
    Default,
    /// `-O3`
    Aggressive,
}

/// How to compile. Start from `Options::default()`, where each `None` leaves the choice to the
/// module and then to the host.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The optimisation level.
    pub level: OptLevel,
    /// The register allocator; `None` is the fast one at `-O0` and the greedy one above.
    pub register_allocator: Option<RegisterAllocator>,
    /// An object or assembly text.
    pub file_type: FileType,
    /// A target triple such as `x86_64-unknown-linux-gnu`.
    pub triple: Option<String>,
    /// An architecture such as `x86-64`, in place of the triple's.
    pub architecture: Option<String>,
    /// The processor for functions that have no `"target-cpu"`. `native` is the host's.
    pub cpu: Option<String>,
    /// Switches such as `+avx2,-fma`, applied after each function's `"target-features"`.
    pub features: String,
    /// The name of the target's ABI, where it has several.
    pub abi: Option<String>,
    /// `Pic` becomes `Pie` for a module that has a `PIE Level`.
    pub relocation_model: RelocationModel,
    /// How far apart code and data may be.
    pub code_model: Option<CodeModel>,
    /// The policy for functions that have no `"frame-pointer"`.
    pub frame_pointer: Option<FramePointer>,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,
    /// Keeps subnormal floats where a target's vector instructions would flush them to zero, as
    /// ARMv7's do, by computing such vectors lane by lane.
    pub strict_subnormals: bool,
    /// The most threads to use; `None` is one for each core. A small input uses fewer.
    pub threads: Option<NonZeroUsize>,
    /// Skips the verifier. Invalid input may then give a panic or wrong code.
    pub disable_verify: bool,
}
