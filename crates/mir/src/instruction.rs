//! An instruction, generic or of a target, and what it knows about the memory that it touches.

use lanewright_support::{Align, Span, define_id};

use crate::{AtomicOrdering, Opcode, Type};

define_id! {
    pub struct InstId;
}

/// A source location, as the reader numbers them. Zero is "unknown".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location(pub u32);

bitflags::bitflags! {
    /// What the IR promises about an operation. Dropping a flag is always right, except the last two.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct InstFlags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const NNAN = 1 << 3;
        const NINF = 1 << 4;
        const NSZ = 1 << 5;
        const ARCP = 1 << 6;
        const CONTRACT = 1 << 7;
        const AFN = 1 << 8;
        const REASSOC = 1 << 9;
        /// Reads the rounding mode and raises exceptions, so it is neither dropped nor moved.
        const STRICT = 1 << 10;
        /// A strict comparison that raises "invalid" for a quiet NaN too.
        const SIGNALING = 1 << 11;
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct MemFlags: u8 {
        const VOLATILE = 1;
        /// Atomic only with respect to signal handlers of the same thread.
        const SINGLE_THREAD = 2;
        /// Nothing writes the memory while the function runs.
        const INVARIANT = 4;
        /// The compiler made the memory, so no pointer of the program aliases it.
        const PRIVATE = 8;
    }
}

/// The memory that an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemAccess {
    /// The type in memory, which gives the size; `Type::NONE` if there is no known access.
    pub ty: Type,
    pub align: Align,
    pub ordering: AtomicOrdering,
    pub flags: MemFlags,
    /// The target's number for the address space; zero is ordinary memory.
    pub space: u8,
}

impl MemAccess {
    pub const NONE: Self = Self::new(Type::NONE, Align::ONE);

    pub const fn new(ty: Type, align: Align) -> Self {
        Self { ty, align, ordering: AtomicOrdering::NotAtomic, flags: MemFlags::empty(), space: 0 }
    }

    /// A read of something that the linker or the loader has filled in.
    pub const fn table_entry(ty: Type) -> Self {
        Self { flags: MemFlags::INVARIANT, ..Self::new(ty, ty.natural_align()) }
    }

    /// Whether the access may be dropped, split, widened or moved past other reads.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.ordering == AtomicOrdering::NotAtomic && !self.flags.contains(MemFlags::VOLATILE)
    }

    /// The part of this access that has type `ty` and starts `offset` bytes in.
    pub fn part(self, ty: Type, offset: i64) -> Self {
        Self { ty, align: self.align.at_offset(offset), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: InstFlags,
    pub location: Location,
    /// In the function's operand pool.
    pub operands: Span,
    pub memory: MemAccess,
}

const _: () = assert!(size_of::<Inst>() == 24);
