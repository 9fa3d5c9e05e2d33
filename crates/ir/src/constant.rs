//! Operands, and the pools that hold constants.
//!
//! The module has one pool and each body another. A constant's operands are constants; those of a
//! module constant are in the module's pool. Constants are not interned, so two different values
//! may be the same constant. Once verified they form no cycle and stay within
//! [`MAX_CONSTANT_DEPTH`] and [`MAX_EXPRESSION_SIZE`]: code may recurse over a constant.

use std::fmt;

use bitflags::bitflags;
use lanewright_support::Span;

use crate::{BinaryOp, BlockId, CastOp, FloatPredicate, GlobalId, IntPredicate, LocalId, TypeId};

pub const MAX_CONSTANT_DEPTH: u32 = 512;
/// The most operators in a constant expression, counting a shared one each time it is used.
pub const MAX_EXPRESSION_SIZE: u32 = 1 << 16;

/// An operand: a local, a constant of the module, or a constant of the body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Local(LocalId),
    /// A position in the module's pool.
    ModuleConstant(usize),
    /// A position in the body's pool.
    BodyConstant(usize),
}

impl Value {
    /// Locals, and the constants of a pool, number fewer than this.
    pub const LIMIT: usize = 1 << 30;
    const CONSTANT: u32 = 1 << 31;
    const IN_BODY: u32 = 1 << 30;

    #[inline]
    pub const fn local(local: LocalId) -> Self {
        Self(local.0)
    }

    #[inline]
    pub const fn module_constant(index: usize) -> Self {
        Self(Self::CONSTANT | index as u32)
    }

    #[inline]
    pub const fn body_constant(index: usize) -> Self {
        Self(Self::CONSTANT | Self::IN_BODY | index as u32)
    }

    #[inline]
    pub const fn kind(self) -> ValueKind {
        if !self.is_constant() {
            ValueKind::Local(LocalId(self.0))
        } else if self.0 & Self::IN_BODY == 0 {
            ValueKind::ModuleConstant(self.index())
        } else {
            ValueKind::BodyConstant(self.index())
        }
    }

    #[inline]
    pub const fn as_local(self) -> Option<LocalId> {
        if self.is_constant() { None } else { Some(LocalId(self.0)) }
    }

    #[inline]
    pub const fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    #[inline]
    const fn index(self) -> usize {
        self.0 as usize & (Self::LIMIT - 1)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kind().fmt(f)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AsmFlags: u8 {
        const SIDE_EFFECT = 1 << 0;
        const ALIGN_STACK = 1 << 1;
        const INTEL_DIALECT = 1 << 2;
        const UNWIND = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlineAsm<'p> {
    pub template: &'p [u8],
    pub constraints: &'p [u8],
    pub flags: AsmFlags,
}

/// A constant, with its lists borrowed from its pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant<'p> {
    /// A scalar of at most 64 bits, zero-extended.
    Int(u64),
    /// A wider scalar: exactly `bits.div_ceil(64)` words, lowest first, zero-extended.
    WideInt(&'p [u64]),
    /// The bits of a scalar, as a `bitcast` to an integer gives them.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`. A scalar number is an `Int`, `WideInt` or `Float`.
    Null,
    Undef,
    Poison,
    Global(GlobalId),
    /// Every member of a struct, an array or a fixed vector.
    Aggregate(&'p [Value]),
    /// Every element of an array or a fixed vector of 8, 16, 32 or 64-bit numbers, little-endian.
    Data(&'p [u8]),
    /// A vector with this scalar in every lane.
    Splat(Value),
    BlockAddress {
        function: GlobalId,
        block: BlockId,
    },
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    InlineAsm(InlineAsm<'p>),
    /// A `metadata` argument. It holds the string of `!"string"` or `!{!"string"}` where an
    /// intrinsic's meaning depends on it ([`Intrinsic::reads_metadata`](crate::Intrinsic)), and
    /// may be empty elsewhere.
    Metadata(&'p [u8]),
    Cast {
        op: CastOp,
        value: Value,
    },
    Binary {
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
    },
    FNeg(Value),
    Gep {
        source: TypeId,
        base: Value,
        indices: &'p [Value],
    },
    ICmp {
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    },
    FCmp {
        predicate: FloatPredicate,
        lhs: Value,
        rhs: Value,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    ShuffleVector {
        lhs: Value,
        rhs: Value,
        mask: Value,
    },
}

impl Constant<'_> {
    pub fn for_each_operand(self, mut visit: impl FnMut(Value)) {
        use Constant::*;
        match self {
            Aggregate(members) => members.iter().copied().for_each(visit),
            Splat(value) | Cast { value, .. } | FNeg(value) => visit(value),
            Gep { base, indices, .. } => [base].iter().chain(indices).copied().for_each(visit),
            Binary { lhs, rhs, .. }
            | ICmp { lhs, rhs, .. }
            | FCmp { lhs, rhs, .. }
            | ExtractElement { vector: lhs, index: rhs } => [lhs, rhs].into_iter().for_each(visit),
            Select { condition: first, if_true: second, if_false: third }
            | InsertElement { vector: first, element: second, index: third }
            | ShuffleVector { lhs: first, rhs: second, mask: third } => {
                [first, second, third].into_iter().for_each(visit)
            }
            _ => {}
        }
    }
}

/// A [`Constant`] with spans for its lists.
#[derive(Clone, Copy, Debug)]
enum Stored {
    Int(u64),
    WideInt(Span),
    Float([u64; 2]),
    Null,
    Undef,
    Poison,
    Global(GlobalId),
    Aggregate(Span),
    Data(Span),
    Splat(Value),
    BlockAddress(GlobalId, BlockId),
    DsoLocalEquivalent(GlobalId),
    NoCfi(GlobalId),
    InlineAsm(Span, Span, AsmFlags),
    Metadata(Span),
    Cast(CastOp, Value),
    Binary(BinaryOp, Value, Value),
    FNeg(Value),
    Gep(TypeId, Value, Span),
    ICmp(IntPredicate, Value, Value),
    FCmp(FloatPredicate, Value, Value),
    Select(Value, Value, Value),
    ExtractElement(Value, Value),
    InsertElement(Value, Value, Value),
    ShuffleVector(Value, Value, Value),
}

#[derive(Clone, Debug)]
pub struct ConstantPool {
    /// The value of position zero.
    first: Value,
    types: Vec<TypeId>,
    constants: Vec<Stored>,
    values: Vec<Value>,
    words: Vec<u64>,
    bytes: Vec<u8>,
}

impl ConstantPool {
    pub(crate) fn starting_at(first: Value) -> Self {
        Self {
            first,
            types: Vec::new(),
            constants: Vec::new(),
            values: Vec::new(),
            words: Vec::new(),
            bytes: Vec::new(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.types.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.types.is_empty()
    }

    /// The value of the constant at `index`, which need not exist yet.
    #[inline]
    pub fn value_at(&self, index: usize) -> Value {
        Value(self.first.0 | index as u32)
    }

    /// The position of `value`, if it is this pool's kind of constant.
    #[inline]
    pub fn position(&self, value: Value) -> Option<usize> {
        (value.0 & (Value::CONSTANT | Value::IN_BODY) == self.first.0).then_some(value.index())
    }

    /// `value` must belong to this pool.
    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        debug_assert!(self.position(value).is_some());
        self.types[value.index()]
    }

    /// `value` must belong to this pool.
    #[inline(always)]
    pub fn get(&self, value: Value) -> Constant<'_> {
        use Constant::*;
        debug_assert!(self.position(value).is_some());
        match self.constants[value.index()] {
            Stored::Int(bits) => Int(bits),
            Stored::WideInt(words) => WideInt(words.of(&self.words)),
            Stored::Float([low, high]) => Float(u128::from(high) << 64 | u128::from(low)),
            Stored::Null => Null,
            Stored::Undef => Undef,
            Stored::Poison => Poison,
            Stored::Global(global) => Global(global),
            Stored::Aggregate(members) => Aggregate(members.of(&self.values)),
            Stored::Data(bytes) => Data(bytes.of(&self.bytes)),
            Stored::Splat(value) => Splat(value),
            Stored::BlockAddress(function, block) => BlockAddress { function, block },
            Stored::DsoLocalEquivalent(global) => DsoLocalEquivalent(global),
            Stored::NoCfi(global) => NoCfi(global),
            Stored::InlineAsm(template, constraints, flags) => InlineAsm(self::InlineAsm {
                template: template.of(&self.bytes),
                constraints: constraints.of(&self.bytes),
                flags,
            }),
            Stored::Metadata(string) => Metadata(string.of(&self.bytes)),
            Stored::Cast(op, value) => Cast { op, value },
            Stored::Binary(op, lhs, rhs) => Binary { op, lhs, rhs },
            Stored::FNeg(value) => FNeg(value),
            Stored::Gep(source, base, list) => Gep { source, base, indices: list.of(&self.values) },
            Stored::ICmp(predicate, lhs, rhs) => ICmp { predicate, lhs, rhs },
            Stored::FCmp(predicate, lhs, rhs) => FCmp { predicate, lhs, rhs },
            Stored::Select(condition, if_true, if_false) => Select { condition, if_true, if_false },
            Stored::ExtractElement(vector, index) => ExtractElement { vector, index },
            Stored::InsertElement(vector, element, index) => {
                InsertElement { vector, element, index }
            }
            Stored::ShuffleVector(lhs, rhs, mask) => ShuffleVector { lhs, rhs, mask },
        }
    }

    /// The bits of `value`, if it is an [`Constant::Int`].
    #[inline]
    pub fn int(&self, value: Value) -> Option<u64> {
        if let Stored::Int(bits) = self.constants[value.index()] { Some(bits) } else { None }
    }

    /// The global that `value` is, if it is a [`Constant::Global`].
    #[inline]
    pub fn global(&self, value: Value) -> Option<GlobalId> {
        if let Stored::Global(global) = self.constants[value.index()] { Some(global) } else { None }
    }

    /// Appends a constant, copying its lists.
    #[inline(always)]
    pub fn push(&mut self, ty: TypeId, constant: Constant) -> Value {
        let (value, stored) = (self.value_at(self.len()), self.store(constant));
        self.types.push(ty);
        self.constants.push(stored);
        value
    }

    /// Replaces a constant that stood in for one not yet known.
    pub fn set(&mut self, value: Value, ty: TypeId, constant: Constant) {
        self.constants[value.index()] = self.store(constant);
        self.types[value.index()] = ty;
    }

    pub(crate) fn clear(&mut self) {
        self.types.clear();
        self.constants.clear();
        self.values.clear();
        self.words.clear();
        self.bytes.clear();
    }

    /// Makes a `Splat` of each `shufflevector (insertelement (_, x, 0), _, zeroinitializer)`, which
    /// is how bitcode and older text write one. `module` is the module's pool, if this is a body's.
    pub(crate) fn recognize_splats(&mut self, module: Option<&Self>) {
        for position in 0..self.len() {
            let Stored::ShuffleVector(lhs, _, mask) = self.constants[position] else { continue };
            let find = |value: Value| {
                let mut pools = [Some(&*self), module].into_iter().flatten();
                pools.find_map(|pool| pool.constants.get(pool.position(value)?))
            };
            if let Some(&Stored::InsertElement(_, scalar, lane)) = find(lhs)
                && let (Some(Stored::Int(0)), Some(Stored::Null)) = (find(lane), find(mask))
            {
                self.constants[position] = Stored::Splat(scalar);
            }
        }
    }

    /// The function and the block of every [`Constant::BlockAddress`].
    pub(crate) fn block_addresses(&self) -> impl Iterator<Item = (GlobalId, BlockId)> {
        self.constants.iter().filter_map(|constant| match *constant {
            Stored::BlockAddress(function, block) => Some((function, block)),
            _ => None,
        })
    }

    #[inline(always)]
    fn store(&mut self, constant: Constant) -> Stored {
        use Constant::*;
        let mut bytes = |bytes: &[u8]| Span::push(&mut self.bytes, bytes.iter().copied());
        let mut values = |values: &[Value]| Span::push(&mut self.values, values.iter().copied());
        match constant {
            Int(bits) => Stored::Int(bits),
            WideInt(words) => Stored::WideInt(Span::push(&mut self.words, words.iter().copied())),
            Float(bits) => Stored::Float([bits as u64, (bits >> 64) as u64]),
            Null => Stored::Null,
            Undef => Stored::Undef,
            Poison => Stored::Poison,
            Global(global) => Stored::Global(global),
            Aggregate(members) => Stored::Aggregate(values(members)),
            Data(data) => Stored::Data(bytes(data)),
            Splat(value) => Stored::Splat(value),
            BlockAddress { function, block } => Stored::BlockAddress(function, block),
            DsoLocalEquivalent(global) => Stored::DsoLocalEquivalent(global),
            NoCfi(global) => Stored::NoCfi(global),
            InlineAsm(asm) => {
                Stored::InlineAsm(bytes(asm.template), bytes(asm.constraints), asm.flags)
            }
            Metadata(string) => Stored::Metadata(bytes(string)),
            Cast { op, value } => Stored::Cast(op, value),
            Binary { op, lhs, rhs } => Stored::Binary(op, lhs, rhs),
            FNeg(value) => Stored::FNeg(value),
            Gep { source, base, indices } => Stored::Gep(source, base, values(indices)),
            ICmp { predicate, lhs, rhs } => Stored::ICmp(predicate, lhs, rhs),
            FCmp { predicate, lhs, rhs } => Stored::FCmp(predicate, lhs, rhs),
            Select { condition, if_true, if_false } => Stored::Select(condition, if_true, if_false),
            ExtractElement { vector, index } => Stored::ExtractElement(vector, index),
            InsertElement { vector, element, index } => {
                Stored::InsertElement(vector, element, index)
            }
            ShuffleVector { lhs, rhs, mask } => Stored::ShuffleVector(lhs, rhs, mask),
        }
    }
}
