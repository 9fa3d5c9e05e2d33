//! The small enums of the IR, which machine IR shares: operators, predicates and conventions.

named_enum! {
    pub enum FloatFormat {
        Half = "half",
        BFloat = "bfloat",
        Single = "float",
        Double = "double",
        X87 = "x86_fp80",
        Quad = "fp128",
        DoubleDouble = "ppc_fp128",
    }

    pub enum BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
    }

    /// In the order of the bitcode's numbers.
    pub enum CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FpToUi = "fptoui",
        FpToSi = "fptosi",
        UiToFp = "uitofp",
        SiToFp = "sitofp",
        FpTrunc = "fptrunc",
        FpExt = "fpext",
        PtrToInt = "ptrtoint" | "ptrtoaddr",
        IntToPtr = "inttoptr",
        Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }

    /// In the order of the bitcode's numbers.
    pub enum IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }

    /// The discriminant is the set of outcomes that give true: equal 1, greater 2, less 4,
    /// unordered 8.
    pub enum FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }

    /// In the order of the bitcode's numbers.
    #[derive(Default)]
    pub enum AtomicOrdering {
        #[default]
        NotAtomic = "notatomic",
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }

    /// A target's own scopes are read as `System`, which is at least as strong.
    #[derive(Default)]
    pub enum SyncScope {
        SingleThread = "singlethread",
        #[default]
        System = "system",
    }

    /// In the order of the bitcode's numbers.
    pub enum RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
    }

    #[derive(Default)]
    pub enum CallingConv {
        #[default]
        C = "ccc",
        Fast = "fastcc",
        Cold = "coldcc",
        Ghc = "ghccc",
        HiPe = "hipecc",
        AnyReg = "anyregcc",
        PreserveMost = "preserve_mostcc",
        PreserveAll = "preserve_allcc",
        Swift = "swiftcc",
        CxxFastTls = "cxx_fast_tlscc",
        Tail = "tailcc",
        CfGuardCheck = "cfguard_checkcc",
        SwiftTail = "swifttailcc",
        PreserveNone = "preserve_nonecc",
        X86StdCall = "x86_stdcallcc",
        X86FastCall = "x86_fastcallcc",
        ArmApcs = "arm_apcscc",
        ArmAapcs = "arm_aapcscc",
        ArmAapcsVfp = "arm_aapcs_vfpcc",
        X86ThisCall = "x86_thiscallcc",
        IntelOclBi = "intel_ocl_bicc",
        X86_64SysV = "x86_64_sysvcc",
        Win64 = "win64cc" | "x86_64_win64cc",
        X86VectorCall = "x86_vectorcallcc",
        X86Interrupt = "x86_intrcc",
        X86RegCall = "x86_regcallcc",
        AArch64Vector = "aarch64_vector_pcs",
        AArch64SveVector = "aarch64_sve_vector_pcs",
        RiscvVector = "riscv_vector_cc",
        /// Any other convention. It can be read, and no target lowers it.
        Unknown = "unknowncc",
    }

    pub enum BundleTag {
        Deopt = "deopt",
        Funclet = "funclet",
        GcTransition = "gc-transition",
        CfGuardTarget = "cfguardtarget",
        Preallocated = "preallocated",
        GcLive = "gc-live",
        ArcAttachedCall = "clang.arc.attachedcall",
        PtrAuth = "ptrauth",
        Kcfi = "kcfi",
        ConvergenceControl = "convergencectrl",
        DeactivationSymbol = "deactivation-symbol",
        /// Any other tag, such as those of `llvm.assume`.
        Other = "other",
    }
}

impl FloatFormat {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::DoubleDouble => 128,
        }
    }
}

impl BinaryOp {
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::FAdd as u8
    }
}

impl IntPredicate {
    pub const fn is_signed(self) -> bool {
        self as u8 >= Self::Sgt as u8
    }

    /// The same order, of numbers without a sign.
    pub const fn unsigned(self) -> Self {
        match self {
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            other => other,
        }
    }

    /// Whether it holds for operands that are in this order, as numbers of its signedness.
    pub const fn holds_for(self, order: std::cmp::Ordering) -> bool {
        use IntPredicate::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
        }
    }

    /// The predicate that holds exactly when this one does not.
    pub const fn inverted(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub const fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not.
    pub const fn inverted(self) -> Self {
        Self::ALL[self as usize ^ 15]
    }

    /// The predicate that gives the same answer with the operands exchanged.
    pub const fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::ALL[outcomes & 9 | (outcomes & 2) << 1 | (outcomes & 4) >> 1]
    }
}

impl AtomicOrdering {
    pub const fn is_atomic(self) -> bool {
        !matches!(self, Self::NotAtomic)
    }

    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

impl RmwOp {
    pub const fn is_float(self) -> bool {
        use RmwOp::*;
        matches!(self, FAdd | FSub | FMax | FMin | FMaximum | FMinimum)
    }
}

impl CallingConv {
    /// The convention that bitcode, and `cc N` in text, give this number.
    pub const fn from_number(number: u64) -> Self {
        match number {
            0 => Self::C,
            8 => Self::Fast,
            9 => Self::Cold,
            10 => Self::Ghc,
            11 => Self::HiPe,
            13 => Self::AnyReg,
            14 => Self::PreserveMost,
            15 => Self::PreserveAll,
            16 => Self::Swift,
            17 => Self::CxxFastTls,
            18 => Self::Tail,
            19 => Self::CfGuardCheck,
            20 => Self::SwiftTail,
            21 => Self::PreserveNone,
            64 => Self::X86StdCall,
            65 => Self::X86FastCall,
            66 => Self::ArmApcs,
            67 => Self::ArmAapcs,
            68 => Self::ArmAapcsVfp,
            70 => Self::X86ThisCall,
            77 => Self::IntelOclBi,
            78 => Self::X86_64SysV,
            79 => Self::Win64,
            80 => Self::X86VectorCall,
            83 => Self::X86Interrupt,
            92 => Self::X86RegCall,
            97 => Self::AArch64Vector,
            98 => Self::AArch64SveVector,
            110 => Self::RiscvVector,
            _ => Self::Unknown,
        }
    }
}

impl CallingConv {
    /// Whether a callee keeps more of the vector registers than it does under C's convention.
    pub fn keeps_vectors(self) -> bool {
        matches!(self, Self::AArch64Vector | Self::AArch64SveVector | Self::RiscvVector)
    }
}
