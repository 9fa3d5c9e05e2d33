//! The opcodes that all targets share: a few that outlive selection, and the generic ones.
//!
//! A generic opcode means what its namesake in LLVM IR means, lane by lane on vectors. Beside
//! each stands its shape: the definitions, `=`, and the other operands.
//!
//! | letter | operand |
//! |---|---|
//! | `a` to `d` | a register; those with one letter have one type |
//! | `p` | a register that holds a pointer |
//! | `i`, `B`, `S`, `G` | an immediate, a block, a slot, a symbol |
//! | `P`, `F` | an integer or a floating-point predicate |
//! | `+` | the letter before it, once or more |
//! | `*` | any further operands |
//!
//! The legalizer's rules are about the types of `a` and `b`.

/// A shared opcode or, from [`Opcode::FIRST_TARGET`] on, a target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(pub u16);

bitflags::bitflags! {
    /// What an instruction does besides computing its definitions.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u16 {
        const LOADS = 1;
        const STORES = 1 << 1;
        /// Has an effect that no other flag describes.
        const SIDE_EFFECTS = 1 << 2;
        const CALL = 1 << 3;
        /// Stands at the end of its block.
        const TERMINATOR = 1 << 4;
        /// Control never reaches the next instruction.
        const BARRIER = 1 << 5;
        /// Leaves the function, so the epilogue goes before it.
        const RETURN = 1 << 6;
        /// Its first two uses can be swapped.
        const COMMUTES = 1 << 7;
        /// Takes more operands than its row lists.
        const VARIADIC = 1 << 8;
        /// Cheap to compute again anywhere: it uses no virtual register and writes no flags.
        const REMATERIALIZABLE = 1 << 9;
        /// These three follow from what the row reads and writes without an operand: the flags,
        /// and any register that is not reserved.
        const READS_FLAGS = 1 << 10;
        const WRITES_FLAGS = 1 << 11;
        const HIDDEN_REGISTERS = 1 << 12;
        /// Has an operand that is not in the target's first bank.
        const OTHER_BANK = 1 << 13;
    }
}

impl Effects {
    /// The effects that keep an instruction whose results are not used.
    pub const OBSERVABLE: Self =
        Self::STORES.union(Self::SIDE_EFFECTS).union(Self::CALL).union(Self::TERMINATOR);
}

macro_rules! shared_opcodes {
    ($($(#[$doc:meta])* $name:ident $shape:literal $($effect:ident)*;)+) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($name),+ }

        $($(#[$doc])* pub const $name: Opcode = Opcode(Number::$name as u16);)+

        const NAMES: &[&str] = &[$(stringify!($name)),+];
        const SHAPES: &[&str] = &[$($shape),+];
        const EFFECTS: &[Effects] = &[$(Effects::empty()$(.union(Effects::$effect))*),+];
    };
}

shared_opcodes! {
    /// Copies a register, also between classes. Bits that the source lacks are undefined.
    COPY "*";
    /// A definition, then a value and a block for each predecessor.
    PHI "*";
    /// Defines a register with no particular value.
    IMPLICIT_DEF "*";
    /// The first instruction of a function or a landing pad: defines the pinned registers that it
    /// is entered with. In a pad, its [clauses](crate::Clause) follow.
    ARGUMENTS "*" SIDE_EFFECTS;
    /// Inline assembly: its constraints and, if it has instructions, a symbol whose name is its text.
    INLINEASM "*" SIDE_EFFECTS LOADS STORES;
    /// Unwind: the canonical frame address is this register plus this offset.
    CFI_DEF_CFA "*" SIDE_EFFECTS;
    /// Unwind: the caller's value of this register is at this offset from that address.
    CFI_OFFSET "*" SIDE_EFFECTS;
    /// Unwind: this register holds the caller's value again.
    CFI_RESTORE "*" SIDE_EFFECTS;
    /// Unwind: the return address is now signed, or no longer.
    CFI_TOGGLE_SIGNED "=" SIDE_EFFECTS;
    CFI_REMEMBER_STATE "=" SIDE_EFFECTS;
    CFI_RESTORE_STATE "=" SIDE_EFFECTS;
    /// A call that may unwind: the operands of the target's call, the landing pad, and that call's
    /// opcode. Frame lowering makes it the call, whose last operand is then the pad.
    INVOKE "*" CALL LOADS STORES TERMINATOR;
    /// Control never gets here. It emits nothing.
    UNREACHABLE "=" TERMINATOR BARRIER;

    G_IMPLICIT_DEF "a=";
    /// An integer or a pointer as 64-bit words, lowest first. The value is sign-extended from its
    /// width, and words that only repeat the sign are left out.
    G_CONSTANT "a=i+";
    /// The bits of a floating-point number, written as for `G_CONSTANT`.
    G_FCONSTANT "a=i+";
    /// The address of a slot, plus an offset.
    G_FRAME_INDEX "a=Si";
    /// The address of a symbol that is not thread-local.
    G_GLOBAL_VALUE "a=G";
    /// The address of this thread's instance of a symbol.
    G_THREAD_LOCAL "a=G";
    G_PHI "a=*";
    G_FREEZE "a=a";
    G_SELECT "a=baa";

    G_ADD "a=aa" COMMUTES;
    G_SUB "a=aa";
    G_MUL "a=aa" COMMUTES;
    G_SDIV "a=aa";
    G_UDIV "a=aa";
    G_SREM "a=aa";
    G_UREM "a=aa";
    G_AND "a=aa" COMMUTES;
    G_OR "a=aa" COMMUTES;
    G_XOR "a=aa" COMMUTES;
    G_SHL "a=aa";
    G_LSHR "a=aa";
    G_ASHR "a=aa";
    /// The high half of the full product.
    G_SMULH "a=aa" COMMUTES;
    G_UMULH "a=aa" COMMUTES;
    /// A product whose factors are known to fit in half their width, with or without a sign.
    G_SMUL_HALVES "a=aa" COMMUTES;
    G_UMUL_HALVES "a=aa" COMMUTES;
    /// Half the sum, rounded up.
    G_UAVGCEIL "a=aa" COMMUTES;
    G_SMIN "a=aa" COMMUTES;
    G_SMAX "a=aa" COMMUTES;
    G_UMIN "a=aa" COMMUTES;
    G_UMAX "a=aa" COMMUTES;
    G_ABS "a=a";
    G_SADDSAT "a=aa" COMMUTES;
    G_UADDSAT "a=aa" COMMUTES;
    G_SSUBSAT "a=aa";
    G_USUBSAT "a=aa";
    G_SSHLSAT "a=aa";
    G_USHLSAT "a=aa";
    /// The wrapped result, and whether it overflowed.
    G_SADDO "ab=aa";
    G_UADDO "ab=aa";
    G_SSUBO "ab=aa";
    G_USUBO "ab=aa";
    G_SMULO "ab=aa";
    G_UMULO "ab=aa";
    G_FSHL "a=aaa";
    G_FSHR "a=aaa";
    G_ROTL "a=aa";
    G_ROTR "a=aa";
    G_CTLZ "a=a";
    G_CTTZ "a=a";
    G_CTLZ_ZERO_UNDEF "a=a";
    G_CTTZ_ZERO_UNDEF "a=a";
    G_CTPOP "a=a";
    G_BSWAP "a=a";
    G_BITREVERSE "a=a";
    G_ICMP "a=Pbb";
    G_PTR_ADD "a=ab";

    G_FADD "a=aa" COMMUTES;
    G_FSUB "a=aa";
    G_FMUL "a=aa" COMMUTES;
    G_FDIV "a=aa";
    G_FREM "a=aa";
    G_FNEG "a=a";
    G_FABS "a=a";
    G_FCOPYSIGN "a=aa";
    G_FSQRT "a=a";
    G_FMA "a=aaa";
    /// Multiplies and adds, with one rounding or two.
    G_FMULADD "a=aaa";
    G_FMINNUM "a=aa";
    G_FMAXNUM "a=aa";
    G_FMINIMUM "a=aa";
    G_FMAXIMUM "a=aa";
    G_FMINIMUMNUM "a=aa";
    G_FMAXIMUMNUM "a=aa";
    G_FFLOOR "a=a";
    G_FCEIL "a=a";
    G_FTRUNC "a=a";
    G_FRINT "a=a";
    G_FNEARBYINT "a=a";
    G_FROUND "a=a";
    G_FROUNDEVEN "a=a";
    G_FCMP "a=Fbb";
    /// Whether the number is in one of the classes whose bits are set in the immediate.
    G_IS_FPCLASS "a=bi";

    G_TRUNC "a=b";
    /// Clamps a signed number to the signed or the unsigned range of the result.
    G_TRUNC_SSAT_S "a=b";
    G_TRUNC_SSAT_U "a=b";
    G_ZEXT "a=b";
    G_SEXT "a=b";
    /// Extends with undefined bits.
    G_ANYEXT "a=b";
    G_FPTRUNC "a=b";
    G_FPEXT "a=b";
    G_FPTOSI "a=b";
    G_FPTOUI "a=b";
    G_FPTOSI_SAT "a=b";
    G_FPTOUI_SAT "a=b";
    G_SITOFP "a=b";
    G_UITOFP "a=b";
    /// Between a pointer and the integer of its width.
    G_PTRTOINT "a=b";
    G_INTTOPTR "a=b";
    G_BITCAST "a=b";
    /// An integer or a vector from its two halves, the low one first.
    G_MERGE_VALUES "a=bb";
    /// The two halves of an integer or a vector, the low one first.
    G_UNMERGE_VALUES "aa=b";
    /// The first lanes of a vector, followed by undefined ones if it has too few.
    G_RESIZE_VECTOR "a=b";

    G_BUILD_VECTOR "a=b+";
    G_SPLAT_VECTOR "a=b";
    G_EXTRACT_VECTOR_ELT "a=bc";
    G_INSERT_VECTOR_ELT "a=abc";
    /// One immediate for each lane of the result; -1 leaves the lane undefined.
    G_SHUFFLE_VECTOR "a=bbi+";
    /// One bit for each lane, all of whose bits are the same. Bits beyond those are undefined.
    G_LANE_BITS "a=b";
    G_STEP_VECTOR "a=";
    G_VSCALE "a=";
    /// Adds to each lane the products of the four narrow lanes that lie within it.
    G_SDOT "a=abb";
    G_UDOT "a=abb";

    G_LOAD "a=p" LOADS;
    G_STORE "=ap" STORES;
    /// The old value, and whether it was the expected one. Uses: address, expected, new.
    G_ATOMIC_CMPXCHG "ab=paa" LOADS STORES;
    G_ATOMICRMW_XCHG "a=pa" LOADS STORES;
    G_ATOMICRMW_ADD "a=pa" LOADS STORES;
    G_ATOMICRMW_SUB "a=pa" LOADS STORES;
    G_ATOMICRMW_AND "a=pa" LOADS STORES;
    G_ATOMICRMW_OR "a=pa" LOADS STORES;
    G_ATOMICRMW_XOR "a=pa" LOADS STORES;
    /// These end with a mask and with the data, which a load gives in lanes that are off. Their
    /// memory access is that of one lane.
    G_MASKED_LOAD "a=pca" LOADS;
    G_MASKED_STORE "=pca" STORES;
    /// The lanes that are on lie next to each other in memory.
    G_EXPAND_LOAD "a=pca" LOADS;
    G_COMPRESS_STORE "=pca" STORES;
    /// Each lane's address is the base plus its signed index times 1, 2, 4 or 8.
    G_GATHER "a=pdica" LOADS;
    G_SCATTER "=pdica" STORES;

    /// `vscale` times the immediate.
    G_VSCALE_TIMES "a=i";
    /// How many of the remaining lanes one pass of a loop takes, if a vector has the immediate
    /// times `vscale`: at least one if any remain, and no more than either.
    G_VECTOR_LENGTH "a=ai";
    /// Sets each lane whose position, added to the first index without wrapping, is below the second.
    G_LANE_MASK "a=dd";
    G_REVERSE "a=a";
    /// A lane from each operand in turn.
    G_INTERLEAVE "a=b+";
    /// Each lane of the result is the one that its unsigned index names.
    G_PERMUTE "a=ab";
    /// The lanes whose bit in the mask is set, followed by undefined ones.
    G_COMPRESS "a=ac";
    /// For each lane, how many bits of the mask are set below it.
    G_COUNT_BEFORE "a=b";
    /// The lanes from a position on, followed by undefined ones.
    G_SLIDE_DOWN "a=ad";
    /// From here to `G_SEGMENT_STORE8`, the last operand is a *length*: an index that is at most
    /// the number of lanes, or the constant -1 for all of them. Only lanes below it take part, and
    /// where `c` stands before it, only those whose bit in that mask is set.
    ///
    /// The first vector, with the first lanes of the second in its lanes from a position on.
    G_SLIDE_UP "a=aadd";
    /// The first vector in the lanes that take part, and the second in all others.
    G_VP_MERGE "a=aacd";
    /// How many bits of a mask are set.
    G_COUNT_ACTIVE "a=bd";
    /// The position of the first, or -1.
    G_FIRST_ACTIVE "a=bd";
    /// A scalar combined with the lanes of a vector. Minima and maxima of floats ignore NaNs.
    G_REDUCE_ADD "a=abcd";
    G_REDUCE_AND "a=abcd";
    G_REDUCE_OR "a=abcd";
    G_REDUCE_XOR "a=abcd";
    G_REDUCE_SMIN "a=abcd";
    G_REDUCE_SMAX "a=abcd";
    G_REDUCE_UMIN "a=abcd";
    G_REDUCE_UMAX "a=abcd";
    G_REDUCE_FADD "a=abcd";
    G_REDUCE_FADD_ORDERED "a=abcd";
    G_REDUCE_FMIN "a=abcd";
    G_REDUCE_FMAX "a=abcd";
    /// The memory access of these is that of one lane. A load leaves the other lanes undefined.
    G_VP_LOAD "a=pcd" LOADS;
    G_VP_STORE "=apcd" STORES;
    /// The address is followed by the bytes from one lane to the next.
    G_VP_STRIDED_LOAD "a=pdcd" LOADS;
    G_VP_STRIDED_STORE "=apdcd" STORES;
    /// The address is followed by each lane's unsigned offset in bytes.
    G_VP_GATHER "a=pbcd" LOADS;
    G_VP_SCATTER "=apbcd" STORES;
    /// An array of structures, with a vector for each field.
    G_SEGMENT_LOAD2 "aa=pcd" LOADS;
    G_SEGMENT_LOAD3 "aaa=pcd" LOADS;
    G_SEGMENT_LOAD4 "aaaa=pcd" LOADS;
    G_SEGMENT_LOAD5 "aaaaa=pcd" LOADS;
    G_SEGMENT_LOAD6 "aaaaaa=pcd" LOADS;
    G_SEGMENT_LOAD7 "aaaaaaa=pcd" LOADS;
    G_SEGMENT_LOAD8 "aaaaaaaa=pcd" LOADS;
    G_SEGMENT_STORE2 "=aapcd" STORES;
    G_SEGMENT_STORE3 "=aaapcd" STORES;
    G_SEGMENT_STORE4 "=aaaapcd" STORES;
    G_SEGMENT_STORE5 "=aaaaapcd" STORES;
    G_SEGMENT_STORE6 "=aaaaaapcd" STORES;
    G_SEGMENT_STORE7 "=aaaaaaapcd" STORES;
    G_SEGMENT_STORE8 "=aaaaaaaapcd" STORES;

    /// Has the ordering and the scope of its memory access.
    G_FENCE "=" SIDE_EFFECTS;
    /// Uses: address, whether for writing, locality from 0 to 3, whether data.
    G_PREFETCH "=piii" SIDE_EFFECTS;
    /// Takes bytes off the stack and gives their address. The immediate is the alignment's log.
    G_DYN_STACKALLOC "a=bi" SIDE_EFFECTS;
    G_STACKSAVE "a=" SIDE_EFFECTS;
    G_STACKRESTORE "=a" SIDE_EFFECTS;
    /// The frame pointer of this function.
    G_FRAME_ADDRESS "a=";
    G_THREAD_POINTER "a=";
    /// The rounding mode, numbered as C's `FLT_ROUNDS` is.
    G_GET_ROUNDING "a=" SIDE_EFFECTS;
    G_SET_ROUNDING "=a" SIDE_EFFECTS;
    G_READCYCLECOUNTER "a=" SIDE_EFFECTS;
    G_TRAP "=" SIDE_EFFECTS;
    G_DEBUGTRAP "=" SIDE_EFFECTS;

    /// The callee (a symbol or a register), the clobbers, then pinned results and arguments. Where
    /// callees pop their arguments, calls and returns end with the bytes that the stack loses.
    G_CALL "*" CALL LOADS STORES;
    /// Like a call, then the block to return to and the landing pad. Its results are defined on
    /// the edge to the first of them, which has no other predecessor.
    G_INVOKE "*" CALL LOADS STORES TERMINATOR BARRIER;
    /// The callee, then pinned arguments.
    G_TAIL_CALL "*" TERMINATOR BARRIER RETURN;
    /// Pinned results.
    G_RETURN "*" TERMINATOR BARRIER RETURN;
    G_BR "=B" TERMINATOR BARRIER;
    /// Goes to the first block if the condition holds, otherwise to the second.
    G_BRCOND "=aBB" TERMINATOR BARRIER;
    /// Goes through a jump table. The index has the width of a pointer and is in range.
    G_BRJT "=aG" TERMINATOR BARRIER;
    /// Goes to the address, which is that of one of the blocks.
    G_BRINDIRECT "=aB+" TERMINATOR BARRIER;
}

impl Opcode {
    pub const FIRST_TARGET: u16 = 256;
    pub const SHARED_COUNT: usize = NAMES.len();

    pub fn shared() -> impl Iterator<Item = Self> {
        (0..Self::SHARED_COUNT as u16).map(Self)
    }

    /// The opcodes from this one to `last`, in the order above.
    pub fn through(self, last: Self) -> impl Iterator<Item = Self> {
        (self.0..=last.0).map(Self)
    }

    /// Whether this is one of `first.through(last)`.
    #[inline]
    pub const fn is_within(self, first: Self, last: Self) -> bool {
        self.0 >= first.0 && self.0 <= last.0
    }

    /// Whether the selector has yet to replace this opcode.
    #[inline]
    pub const fn is_generic(self) -> bool {
        self.0 >= G_IMPLICIT_DEF.0 && self.0 < Self::FIRST_TARGET
    }

    /// Whether each lane of the results depends only on the same lane of the vector operands.
    #[inline]
    pub const fn is_lanewise(self) -> bool {
        self.is_within(G_FREEZE, G_INTTOPTR)
    }

    /// Whether the results are the operands' bits or lanes in another arrangement.
    #[inline]
    pub const fn rearranges(self) -> bool {
        self.is_within(G_BITCAST, G_SHUFFLE_VECTOR)
    }

    #[inline]
    pub const fn is_masked_access(self) -> bool {
        self.is_within(G_MASKED_LOAD, G_SCATTER)
    }

    /// Whether this is one of the vector operations that need not know the number of lanes.
    #[inline]
    pub const fn is_length_agnostic(self) -> bool {
        self.is_within(G_VSCALE_TIMES, G_SEGMENT_STORE8)
    }

    /// Whether the last operand is a length.
    pub const fn has_length(self) -> bool {
        self.is_within(G_SLIDE_UP, G_SEGMENT_STORE8)
    }

    pub const fn is_reduction(self) -> bool {
        self.is_within(G_REDUCE_ADD, G_REDUCE_FMAX)
    }

    /// The operation that a reduction repeats.
    pub fn reduction_step(self) -> Option<Self> {
        let steps = [
            G_ADD, G_AND, G_OR, G_XOR, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_FADD, G_FADD, G_FMINNUM,
            G_FMAXNUM,
        ];
        steps.get(usize::from(self.0.checked_sub(G_REDUCE_ADD.0)?)).copied()
    }

    /// The number of fields, if this is an access to segments.
    pub fn segment_fields(self) -> Option<usize> {
        (2..=8).find(|&n| [Self::segment_load(n), Self::segment_store(n)].contains(&Some(self)))
    }

    pub fn segment_load(fields: usize) -> Option<Self> {
        (2..=8).contains(&fields).then(|| Self(G_SEGMENT_LOAD2.0 + fields as u16 - 2))
    }

    pub fn segment_store(fields: usize) -> Option<Self> {
        (2..=8).contains(&fields).then(|| Self(G_SEGMENT_STORE2.0 + fields as u16 - 2))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub const fn shared_name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// The operands of a shared opcode, in the notation above.
    pub const fn shape(self) -> &'static str {
        SHAPES[self.index()]
    }

    #[inline]
    pub const fn shared_effects(self) -> Effects {
        EFFECTS[self.index()]
    }

    /// Whether the two inputs of a shared opcode may be exchanged.
    #[inline]
    pub const fn commutes(self) -> bool {
        self.shared_effects().contains(Effects::COMMUTES)
    }
}

const _: () = assert!(Opcode::SHARED_COUNT <= Opcode::FIRST_TARGET as usize);
