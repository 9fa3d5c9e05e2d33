//! The target-independent `llvm.*` functions, with the signatures that LLVM 14 to 22 give them.
//!
//! A signature is `result:parameters`, one letter for each type, with `|` between alternatives.
//!
//! | letter | type |
//! |---|---|
//! | `v` `m` `a` | void, metadata, anything |
//! | `b` `c` `w` `l` | `i1`, `i8`, `i32`, `i64` |
//! | `i` `f` `p` | any scalar integer, float, pointer |
//! | `I` `F` `P` `A` | an integer, float, pointer or any type, scalar or vector |
//! | `X` `Y` `V` | a vector of integers, of floats, of anything |
//! | `T` `e` | the leading type and its element |
//! | `=` | the type of the parameter before |
//! | `M` `q` | `i1` in each lane, a vector of pointers |
//! | `N` | any vector of `i1` |
//! | `U` | a vector with any number of lanes, of the leading type's element |
//! | `{..}` `#` `.` | a struct; the next argument is an integer constant; any further parameters |
//!
//! The leading type is the first of `IFPAXYV` among the parameters, or else in the result. Those
//! letters, `M` and `q` all have the same lanes.

/// Declares an enum of intrinsics from rows of `Variant = "name" | "older name": "signature"`.
macro_rules! intrinsics {
    ($(
        $(#[$meta:meta])*
        pub enum $name:ident {
            $($variant:ident = $text:literal $(| $alias:literal)*: $signature:literal,)+
            $(_ => { $($(#[$other_meta:meta])* $other:ident $(($family:ty))?,)+ })?
        }
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)+
            $($($(#[$other_meta])* $other $(($family))?,)+)?
        }

        impl $name {
            /// The name and the signature.
            fn row(self) -> Option<(&'static str, &'static str)> {
                match self {
                    $(Self::$variant => Some(($text, $signature)),)+
                    $($(Self::$other { .. })|+ => None,)?
                }
            }

            fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text $(| $alias)* => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }
    )+};
}

impl Intrinsic {
    /// The intrinsic that a function of this name is. `None` unless it starts with `llvm.`.
    pub fn of_function(name: &[u8]) -> Option<Self> {
        let name = str::from_utf8(name.strip_prefix(b"llvm.")?).unwrap_or_default();
        let unstable = name.strip_prefix("experimental.");
        let found = if let Some(op) = unstable.and_then(|name| name.strip_prefix("constrained.")) {
            stems(op).find_map(ConstrainedOp::from_name).map(Self::Constrained)
        } else if let Some(op) = unstable.unwrap_or(name).strip_prefix("vp.") {
            stems(op).find_map(VpOp::from_name).map(Self::Vp)
        } else {
            stems(name).find_map(Self::from_name)
        };
        Some(found.unwrap_or(Self::Unknown))
    }

    /// The name without `llvm.`, the prefix of its family, or type suffixes.
    pub fn name(self) -> &'static str {
        self.family_row().map_or("unknown", |row| row.0)
    }

    /// The signature, in the notation of this module.
    pub fn signature(self) -> Option<&'static str> {
        self.family_row().map(|row| row.1)
    }

    /// Whether the strings in its `metadata` arguments affect the code.
    pub fn reads_metadata(self) -> bool {
        use Intrinsic::*;
        matches!(self, ReadRegister | ReadVolatileRegister | WriteRegister | RelocNone)
            || matches!(self, FpTruncRound | Constrained(_) | Vp(_) | Unknown)
    }

    fn family_row(self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Constrained(op) => op.row(),
            Self::Vp(op) => op.row(),
            _ => self.row(),
        }
    }
}

/// `name`, and what is left as its dotted parts are dropped from the end.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0))
}

intrinsics! {
    pub enum Intrinsic {
        Memcpy = "memcpy": "v:ppi#b|v:ppi#w#b",
        Memmove = "memmove": "v:ppi#b|v:ppi#w#b",
        MemcpyInline = "memcpy.inline": "v:ppi#b",
        Memset = "memset": "v:pci#b|v:pci#w#b",
        MemsetInline = "memset.inline": "v:pci#b",
        MemsetPattern = "experimental.memset.pattern": "v:pai#b",
        MemcpyElementAtomic = "memcpy.element.unordered.atomic": "v:ppi#w",
        MemmoveElementAtomic = "memmove.element.unordered.atomic": "v:ppi#w",
        MemsetElementAtomic = "memset.element.unordered.atomic": "v:pci#w",
        VaStart = "va_start": "v:p",
        VaEnd = "va_end": "v:p",
        VaCopy = "va_copy": "v:pp",
        StackSave = "stacksave": "p:",
        StackRestore = "stackrestore": "v:p",
        GetDynamicAreaOffset = "get.dynamic.area.offset": "i:",
        ReturnAddress = "returnaddress": "p:#w",
        FrameAddress = "frameaddress": "p:#w",
        AddressOfReturnAddress = "addressofreturnaddress": "p:",
        SpOnEntry = "sponentry": "p:",
        StackAddress = "stackaddress": "p:",
        ThreadPointer = "thread.pointer": "p:",
        StackGuard = "stackguard": "p:",
        LocalAddress = "localaddress": "p:",
        SwiftAsyncContextAddr = "swift.async.context.addr": "p:",
        StackProtector = "stackprotector": "v:pp",
        LocalEscape = "localescape": "v:.",
        LocalRecover = "localrecover": "p:pp#w",
        ReadRegister = "read_register": "i:m",
        ReadVolatileRegister = "read_volatile_register": "i:m",
        WriteRegister = "write_register": "v:mi",
        Prefetch = "prefetch": "v:p#w#w#w",
        ClearCache = "clear_cache": "v:pp",
        ReadCycleCounter = "readcyclecounter": "l:",
        ReadSteadyCounter = "readsteadycounter": "l:",
        PcMarker = "pcmarker": "v:w",
        ThreadLocalAddress = "threadlocal.address": "p:p",
        LoadRelative = "load.relative": "p:pi",
        PtrMask = "ptrmask": "T:PI",
        InitTrampoline = "init.trampoline": "v:ppp",
        AdjustTrampoline = "adjust.trampoline": "p:p",
        Trap = "trap": "v:",
        DebugTrap = "debugtrap": "v:",
        UbsanTrap = "ubsantrap": "v:#c",
        LifetimeStart = "lifetime.start": "v:p|v:#lp",
        LifetimeEnd = "lifetime.end": "v:p|v:#lp",
        InvariantStart = "invariant.start": "a:#lp",
        InvariantEnd = "invariant.end": "v:a#lp",
        LaunderInvariantGroup = "launder.invariant.group": "T:P",
        StripInvariantGroup = "strip.invariant.group": "T:P",
        Assume = "assume": "v:b",
        Expect = "expect": "T:IT",
        ExpectWithProbability = "expect.with.probability": "T:ITf",
        SsaCopy = "ssa.copy": "T:A",
        ArithmeticFence = "arithmetic.fence": "T:F",
        IsConstant = "is.constant": "b:a",
        ObjectSize = "objectsize": "i:p#b#b#b|i:p#b#b|i:p#b",
        DoNothing = "donothing": "v:",
        SideEffect = "sideeffect": "v:",
        FakeUse = "fake.use": "v:.",
        PseudoProbe = "pseudoprobe": "v:.",
        NoAliasScopeDecl = "experimental.noalias.scope.decl": "v:m",
        DbgDeclare = "dbg.declare" | "dbg.addr": "v:.",
        DbgValue = "dbg.value": "v:.",
        DbgAssign = "dbg.assign": "v:.",
        DbgLabel = "dbg.label": "v:.",
        VarAnnotation = "var.annotation": "v:p.",
        PtrAnnotation = "ptr.annotation": "T:P.",
        Annotation = "annotation": "T:I.",
        CodeViewAnnotation = "codeview.annotation": "v:m",
        WidenableCondition = "experimental.widenable.condition": "b:",
        AllowRuntimeCheck = "allow.runtime.check": "b:m",
        AllowUbsanCheck = "allow.ubsan.check": "b:#c",
        TypeTest = "type.test": "b:pm",
        PublicTypeTest = "public.type.test": "b:pm",
        TypeCheckedLoad = "type.checked.load": "{pb}:pwm",
        TypeCheckedLoadRelative = "type.checked.load.relative": "{pb}:pwm",
        RelocNone = "reloc.none": "v:m",
        Abs = "abs": "T:I#b",
        Ctlz = "ctlz": "T:I#b",
        Cttz = "cttz": "T:I#b",
        Ctpop = "ctpop": "T:I",
        Bswap = "bswap": "T:I",
        BitReverse = "bitreverse": "T:I",
        SMax = "smax": "T:IT",
        SMin = "smin": "T:IT",
        UMax = "umax": "T:IT",
        UMin = "umin": "T:IT",
        Clmul = "clmul": "T:IT",
        SCmp = "scmp": "I:IT",
        UCmp = "ucmp": "I:IT",
        Fshl = "fshl": "T:ITT",
        Fshr = "fshr": "T:ITT",
        SAddWithOverflow = "sadd.with.overflow": "{TM}:IT",
        UAddWithOverflow = "uadd.with.overflow": "{TM}:IT",
        SSubWithOverflow = "ssub.with.overflow": "{TM}:IT",
        USubWithOverflow = "usub.with.overflow": "{TM}:IT",
        SMulWithOverflow = "smul.with.overflow": "{TM}:IT",
        UMulWithOverflow = "umul.with.overflow": "{TM}:IT",
        SAddSat = "sadd.sat": "T:IT",
        UAddSat = "uadd.sat": "T:IT",
        SSubSat = "ssub.sat": "T:IT",
        USubSat = "usub.sat": "T:IT",
        SShlSat = "sshl.sat": "T:IT",
        UShlSat = "ushl.sat": "T:IT",
        SMulFix = "smul.fix": "T:IT#w",
        UMulFix = "umul.fix": "T:IT#w",
        SMulFixSat = "smul.fix.sat": "T:IT#w",
        UMulFixSat = "umul.fix.sat": "T:IT#w",
        SDivFix = "sdiv.fix": "T:IT#w",
        UDivFix = "udiv.fix": "T:IT#w",
        SDivFixSat = "sdiv.fix.sat": "T:IT#w",
        UDivFixSat = "udiv.fix.sat": "T:IT#w",
        Sqrt = "sqrt": "T:F",
        Fabs = "fabs": "T:F",
        Sin = "sin": "T:F",
        Cos = "cos": "T:F",
        Tan = "tan": "T:F",
        Asin = "asin": "T:F",
        Acos = "acos": "T:F",
        Atan = "atan": "T:F",
        Sinh = "sinh": "T:F",
        Cosh = "cosh": "T:F",
        Tanh = "tanh": "T:F",
        Exp = "exp": "T:F",
        Exp2 = "exp2": "T:F",
        Exp10 = "exp10": "T:F",
        Log = "log": "T:F",
        Log2 = "log2": "T:F",
        Log10 = "log10": "T:F",
        Floor = "floor": "T:F",
        Ceil = "ceil": "T:F",
        Trunc = "trunc": "T:F",
        Rint = "rint": "T:F",
        NearbyInt = "nearbyint": "T:F",
        Round = "round": "T:F",
        RoundEven = "roundeven": "T:F",
        Canonicalize = "canonicalize": "T:F",
        Pow = "pow": "T:FT",
        Atan2 = "atan2": "T:FT",
        CopySign = "copysign": "T:FT",
        MinNum = "minnum": "T:FT",
        MaxNum = "maxnum": "T:FT",
        Minimum = "minimum": "T:FT",
        Maximum = "maximum": "T:FT",
        MinimumNum = "minimumnum": "T:FT",
        MaximumNum = "maximumnum": "T:FT",
        Fma = "fma": "T:FTT",
        FMulAdd = "fmuladd": "T:FTT",
        Powi = "powi": "T:Fi|T:FI",
        Ldexp = "ldexp": "T:FI",
        Frexp = "frexp": "{TI}:F",
        Modf = "modf": "{TT}:F",
        SinCos = "sincos": "{TT}:F",
        SinCosPi = "sincospi": "{TT}:F",
        LRound = "lround": "I:F",
        LLRound = "llround": "I:F",
        LRint = "lrint": "I:F",
        LLRint = "llrint": "I:F",
        FpToSiSat = "fptosi.sat": "I:F",
        FpToUiSat = "fptoui.sat": "I:F",
        FpTruncRound = "fptrunc.round": "F:Fm",
        IsFpClass = "is.fpclass": "M:F#w",
        ConvertToFp16 = "convert.to.fp16": "i:f",
        ConvertFromFp16 = "convert.from.fp16": "f:i",
        GetRounding = "get.rounding" | "flt.rounds": "w:",
        SetRounding = "set.rounding": "v:w",
        GetFpEnv = "get.fpenv": "i:",
        GetFpMode = "get.fpmode": "i:",
        SetFpEnv = "set.fpenv": "v:i",
        SetFpMode = "set.fpmode": "v:i",
        ResetFpEnv = "reset.fpenv": "v:",
        ResetFpMode = "reset.fpmode": "v:",
        EhTypeIdFor = "eh.typeid.for": "w:p",
        EhReturn = "eh.return": "v:ip",
        EhUnwindInit = "eh.unwind.init": "v:",
        EhDwarfCfa = "eh.dwarf.cfa": "p:w",
        EhSjLjSetJmp = "eh.sjlj.setjmp": "w:p",
        EhSjLjLongJmp = "eh.sjlj.longjmp": "v:p",
        EhSjLjFunctionContext = "eh.sjlj.functioncontext": "v:p",
        EhSjLjLsda = "eh.sjlj.lsda": "p:",
        EhSjLjCallSite = "eh.sjlj.callsite": "v:#w",
        EhSjLjSetupDispatch = "eh.sjlj.setup.dispatch": "v:",
        CallBrLandingPad = "callbr.landingpad": "T:A",
        StackMap = "experimental.stackmap": "v:#l#w.",
        PatchPoint = "experimental.patchpoint": "a:#l#wp#w.",
        GcStatepoint = "experimental.gc.statepoint": "a:.",
        GcResult = "experimental.gc.result": "a:.",
        GcRelocate = "experimental.gc.relocate": "a:.",
        Deoptimize = "experimental.deoptimize": "a:.",
        Guard = "experimental.guard": "a:.",
        GcRoot = "gcroot": "a:.",
        GcRead = "gcread": "a:.",
        GcWrite = "gcwrite": "a:.",
        Vscale = "vscale": "i:",
        StepVector = "stepvector" | "experimental.stepvector": "X:",
        GetActiveLaneMask = "get.active.lane.mask": "N:i=",
        GetVectorLength = "experimental.get.vector.length": "w:i#w#b",
        CttzElts = "experimental.cttz.elts": "i:X#b",
        VectorReduceAdd = "vector.reduce.add": "e:X",
        VectorReduceMul = "vector.reduce.mul": "e:X",
        VectorReduceAnd = "vector.reduce.and": "e:X",
        VectorReduceOr = "vector.reduce.or": "e:X",
        VectorReduceXor = "vector.reduce.xor": "e:X",
        VectorReduceSMax = "vector.reduce.smax": "e:X",
        VectorReduceSMin = "vector.reduce.smin": "e:X",
        VectorReduceUMax = "vector.reduce.umax": "e:X",
        VectorReduceUMin = "vector.reduce.umin": "e:X",
        VectorReduceFAdd = "vector.reduce.fadd": "e:eY",
        VectorReduceFMul = "vector.reduce.fmul": "e:eY",
        VectorReduceFMax = "vector.reduce.fmax": "e:Y",
        VectorReduceFMin = "vector.reduce.fmin": "e:Y",
        VectorReduceFMaximum = "vector.reduce.fmaximum": "e:Y",
        VectorReduceFMinimum = "vector.reduce.fminimum": "e:Y",
        VectorPartialReduceAdd = "vector.partial.reduce.add" | "experimental.vector.partial.reduce.add": "T:XU",
        VectorPartialReduceFAdd = "vector.partial.reduce.fadd": "T:YU",
        VectorInsert = "vector.insert" | "experimental.vector.insert": "T:VU#l",
        VectorExtract = "vector.extract" | "experimental.vector.extract": "U:V#l",
        VectorReverse = "vector.reverse" | "experimental.vector.reverse": "T:V",
        VectorSplice = "vector.splice" | "experimental.vector.splice": "T:VT#w",
        VectorSpliceLeft = "vector.splice.left": "T:VT#w",
        VectorSpliceRight = "vector.splice.right": "T:VT#w",
        VectorInterleave2 = "vector.interleave2" | "experimental.vector.interleave2": "U:VT",
        VectorInterleave3 = "vector.interleave3": "U:VTT",
        VectorInterleave4 = "vector.interleave4": "U:VTTT",
        VectorInterleave5 = "vector.interleave5": "U:VTTTT",
        VectorInterleave6 = "vector.interleave6": "U:VTTTTT",
        VectorInterleave7 = "vector.interleave7": "U:VTTTTTT",
        VectorInterleave8 = "vector.interleave8": "U:VTTTTTTT",
        VectorDeinterleave2 = "vector.deinterleave2" | "experimental.vector.deinterleave2": "{VT}:U",
        VectorDeinterleave3 = "vector.deinterleave3": "{VTT}:U",
        VectorDeinterleave4 = "vector.deinterleave4": "{VTTT}:U",
        VectorDeinterleave5 = "vector.deinterleave5": "{VTTTT}:U",
        VectorDeinterleave6 = "vector.deinterleave6": "{VTTTTT}:U",
        VectorDeinterleave7 = "vector.deinterleave7": "{VTTTTTT}:U",
        VectorDeinterleave8 = "vector.deinterleave8": "{VTTTTTTT}:U",
        VectorCompress = "experimental.vector.compress": "T:VMT",
        VectorMatch = "experimental.vector.match": "M:XUM",
        VectorExtractLastActive = "experimental.vector.extract.last.active": "e:VMe",
        VectorHistogramAdd = "experimental.vector.histogram.add": "v:qiM",
        LoopDependenceWarMask = "loop.dependence.war.mask": "N:pp#l",
        LoopDependenceRawMask = "loop.dependence.raw.mask": "N:pp#l",
        MaskedLoad = "masked.load": "T:pMV|T:p#wMV",
        MaskedStore = "masked.store": "v:VpM|v:Vp#wM",
        MaskedGather = "masked.gather": "T:qMV|T:q#wMV",
        MaskedScatter = "masked.scatter": "v:VqM|v:Vq#wM",
        MaskedExpandLoad = "masked.expandload": "T:pMV",
        MaskedCompressStore = "masked.compressstore": "v:VpM",
        MatrixMultiply = "matrix.multiply": "U:UU#w#w#w",
        MatrixTranspose = "matrix.transpose": "U:U#w#w",
        MatrixColumnMajorLoad = "matrix.column.major.load": "U:pi#b#w#w",
        MatrixColumnMajorStore = "matrix.column.major.store": "v:Upi#b#w#w",
        _ => {
            Constrained(ConstrainedOp),
            Vp(VpOp),
            /// A target's own intrinsic, or one that should not reach a back end.
            Unknown,
        }
    }

    /// The operations of `llvm.experimental.constrained.*`.
    pub enum ConstrainedOp {
        FAdd = "fadd": "T:FTmm",
        FSub = "fsub": "T:FTmm",
        FMul = "fmul": "T:FTmm",
        FDiv = "fdiv": "T:FTmm",
        FRem = "frem": "T:FTmm",
        Pow = "pow": "T:FTmm",
        Atan2 = "atan2": "T:FTmm",
        Fma = "fma": "T:FTTmm",
        FMulAdd = "fmuladd": "T:FTTmm",
        FpToSi = "fptosi": "I:Fm",
        FpToUi = "fptoui": "I:Fm",
        LRound = "lround": "I:Fm",
        LLRound = "llround": "I:Fm",
        SiToFp = "sitofp": "F:Imm",
        UiToFp = "uitofp": "F:Imm",
        FpTrunc = "fptrunc": "F:Fmm",
        FpExt = "fpext": "F:Fm",
        FCmp = "fcmp": "M:FTmm",
        FCmpSignaling = "fcmps": "M:FTmm",
        Sqrt = "sqrt": "T:Fmm",
        Sin = "sin": "T:Fmm",
        Cos = "cos": "T:Fmm",
        Tan = "tan": "T:Fmm",
        Asin = "asin": "T:Fmm",
        Acos = "acos": "T:Fmm",
        Atan = "atan": "T:Fmm",
        Sinh = "sinh": "T:Fmm",
        Cosh = "cosh": "T:Fmm",
        Tanh = "tanh": "T:Fmm",
        Exp = "exp": "T:Fmm",
        Exp2 = "exp2": "T:Fmm",
        Log = "log": "T:Fmm",
        Log2 = "log2": "T:Fmm",
        Log10 = "log10": "T:Fmm",
        Rint = "rint": "T:Fmm",
        NearbyInt = "nearbyint": "T:Fmm",
        Powi = "powi": "T:Fimm",
        Ldexp = "ldexp": "T:FImm",
        LRint = "lrint": "I:Fmm",
        LLRint = "llrint": "I:Fmm",
        MaxNum = "maxnum": "T:FTm",
        MinNum = "minnum": "T:FTm",
        Maximum = "maximum": "T:FTm",
        Minimum = "minimum": "T:FTm",
        Ceil = "ceil": "T:Fm",
        Floor = "floor": "T:Fm",
        Round = "round": "T:Fm",
        RoundEven = "roundeven": "T:Fm",
        Trunc = "trunc": "T:Fm",
    }

    /// The operations of `llvm.vp.*` and `llvm.experimental.vp.*`.
    pub enum VpOp {
        Add = "add": "T:XTMw",
        Sub = "sub": "T:XTMw",
        Mul = "mul": "T:XTMw",
        SDiv = "sdiv": "T:XTMw",
        UDiv = "udiv": "T:XTMw",
        SRem = "srem": "T:XTMw",
        URem = "urem": "T:XTMw",
        Shl = "shl": "T:XTMw",
        LShr = "lshr": "T:XTMw",
        AShr = "ashr": "T:XTMw",
        And = "and": "T:XTMw",
        Or = "or": "T:XTMw",
        Xor = "xor": "T:XTMw",
        SMax = "smax": "T:XTMw",
        SMin = "smin": "T:XTMw",
        UMax = "umax": "T:XTMw",
        UMin = "umin": "T:XTMw",
        SAddSat = "sadd.sat": "T:XTMw",
        UAddSat = "uadd.sat": "T:XTMw",
        SSubSat = "ssub.sat": "T:XTMw",
        USubSat = "usub.sat": "T:XTMw",
        Abs = "abs": "T:X#bMw",
        Ctlz = "ctlz": "T:X#bMw",
        Cttz = "cttz": "T:X#bMw",
        Ctpop = "ctpop": "T:XMw",
        Bswap = "bswap": "T:XMw",
        BitReverse = "bitreverse": "T:XMw",
        Fshl = "fshl": "T:XTTMw",
        Fshr = "fshr": "T:XTTMw",
        FAdd = "fadd": "T:YTMw",
        FSub = "fsub": "T:YTMw",
        FMul = "fmul": "T:YTMw",
        FDiv = "fdiv": "T:YTMw",
        FRem = "frem": "T:YTMw",
        CopySign = "copysign": "T:YTMw",
        MinNum = "minnum": "T:YTMw",
        MaxNum = "maxnum": "T:YTMw",
        Minimum = "minimum": "T:YTMw",
        Maximum = "maximum": "T:YTMw",
        FNeg = "fneg": "T:YMw",
        Fabs = "fabs": "T:YMw",
        Sqrt = "sqrt": "T:YMw",
        Ceil = "ceil": "T:YMw",
        Floor = "floor": "T:YMw",
        Round = "round": "T:YMw",
        RoundEven = "roundeven": "T:YMw",
        RoundToZero = "roundtozero": "T:YMw",
        Rint = "rint": "T:YMw",
        NearbyInt = "nearbyint": "T:YMw",
        Fma = "fma": "T:YTTMw",
        FMulAdd = "fmuladd": "T:YTTMw",
        Trunc = "trunc": "X:XMw",
        ZExt = "zext": "X:XMw",
        SExt = "sext": "X:XMw",
        FpTrunc = "fptrunc": "Y:YMw",
        FpExt = "fpext": "Y:YMw",
        FpToUi = "fptoui": "X:YMw",
        FpToSi = "fptosi": "X:YMw",
        LRint = "lrint": "X:YMw",
        LLRint = "llrint": "X:YMw",
        UiToFp = "uitofp": "Y:XMw",
        SiToFp = "sitofp": "Y:XMw",
        PtrToInt = "ptrtoint": "X:qMw",
        IntToPtr = "inttoptr": "q:XMw",
        ICmp = "icmp": "M:VTmMw",
        FCmp = "fcmp": "M:YTmMw",
        IsFpClass = "is.fpclass": "M:Y#wMw",
        Select = "select": "T:MVTw",
        Merge = "merge": "T:MVTw",
        Load = "load": "V:pMw",
        LoadFirstFault = "load.ff": "{Vw}:pMw",
        Store = "store": "v:VpMw",
        Gather = "gather": "V:qMw",
        Scatter = "scatter": "v:VqMw",
        StridedLoad = "strided.load": "V:piMw",
        StridedStore = "strided.store": "v:VpiMw",
        ReduceAdd = "reduce.add": "e:eXMw",
        ReduceMul = "reduce.mul": "e:eXMw",
        ReduceAnd = "reduce.and": "e:eXMw",
        ReduceOr = "reduce.or": "e:eXMw",
        ReduceXor = "reduce.xor": "e:eXMw",
        ReduceSMax = "reduce.smax": "e:eXMw",
        ReduceSMin = "reduce.smin": "e:eXMw",
        ReduceUMax = "reduce.umax": "e:eXMw",
        ReduceUMin = "reduce.umin": "e:eXMw",
        ReduceFAdd = "reduce.fadd": "e:eYMw",
        ReduceFMul = "reduce.fmul": "e:eYMw",
        ReduceFMax = "reduce.fmax": "e:eYMw",
        ReduceFMin = "reduce.fmin": "e:eYMw",
        ReduceFMaximum = "reduce.fmaximum": "e:eYMw",
        ReduceFMinimum = "reduce.fminimum": "e:eYMw",
        CttzElts = "cttz.elts": "i:X#bMw",
        Splice = "splice": "T:VT#wMww",
        Reverse = "reverse": "T:VMw",
        Splat = "splat": "V:eMw",
    }
}
