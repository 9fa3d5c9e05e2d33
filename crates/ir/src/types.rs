//! Interned types with their layouts.
//!
//! Two types are equal exactly when their ids are. Pointers are opaque and structs have no names,
//! so no type contains itself, and none nests deeper than [`MAX_TYPE_DEPTH`]: code may recurse
//! over a type.

use std::fmt;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use lanewright_support::{Align, ByteSize, ElementCount, IdVec, Span, define_id};
use rustc_hash::FxBuildHasher;

use crate::{DataLayout, FloatFormat};

pub const MAX_TYPE_DEPTH: u32 = 256;
pub const MAX_INT_BITS: u32 = 1 << 23;
/// Sizes stay below this, so that a size in bits fits in 64 bits.
const MAX_SIZE: u64 = 1 << 61;

define_id! {
    pub struct TypeId;
}

impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const TOKEN: Self = Self(3);
    pub const OPAQUE: Self = Self(4);
    pub const I1: Self = Self(5);
    pub const I8: Self = Self(6);
    pub const I16: Self = Self(7);
    pub const I32: Self = Self(8);
    pub const I64: Self = Self(9);
    pub const I128: Self = Self(10);
    /// A pointer in address space 0.
    pub const PTR: Self = Self(11);
    pub const X86_AMX: Self = Self(12);

    pub const fn float(format: FloatFormat) -> Self {
        Self(13 + format as u32)
    }

    /// Whether this is one of the fixed ids of integers, pointers and floats.
    #[inline]
    pub(crate) const fn is_common_scalar(self) -> bool {
        Self::I1.0 <= self.0 && self.0 <= Self::float(FloatFormat::DoubleDouble).0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Label,
    Metadata,
    Token,
    /// A struct with no body.
    Opaque,
    X86Amx,
    Int(u32),
    Float(FloatFormat),
    /// Holds the address space.
    Pointer(u32),
    Vector {
        count: ElementCount,
        element: TypeId,
    },
    Array {
        len: u64,
        element: TypeId,
    },
    /// See [`Types::fields`].
    Struct {
        fields: Span,
        packed: bool,
    },
    /// See [`Types::signature`].
    Function {
        ret: TypeId,
        params: Span,
        vararg: bool,
    },
    /// See [`Types::target_type`].
    Target(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Signature<'t> {
    pub ret: TypeId,
    pub params: &'t [TypeId],
    pub vararg: bool,
}

/// `target("name", types..., ints...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TargetType {
    pub name: String,
    pub types: Vec<TypeId>,
    pub ints: Vec<u32>,
}

/// Why a type cannot exist.
pub type TypeError = &'static str;

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    /// Times `vscale` if `scalable`, like `alloc_size`.
    bits: u64,
    alloc_size: u64,
    abi_align: Align,
    pref_align: Align,
    sized: bool,
    scalable: bool,
}

impl Layout {
    fn new(bits: u64, (abi_align, pref_align): (Align, Align), scalable: bool) -> Self {
        let alloc_size = abi_align.round_up(bits.div_ceil(8));
        Self { bits, alloc_size, abi_align, pref_align, sized: true, scalable }
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: TypeKind,
    layout: Layout,
    depth: u32,
    parts: u32,
}

#[derive(Clone, Debug)]
pub struct Types {
    data_layout: DataLayout,
    entries: IdVec<TypeId, Entry>,
    /// Fields and parameters.
    lists: Vec<TypeId>,
    /// Parallel to `lists`: the offset of each field.
    offsets: Vec<u64>,
    targets: Vec<TargetType>,
    /// Each type with its hash.
    index: HashTable<(u64, TypeId)>,
}

impl Types {
    pub fn new(data_layout: DataLayout) -> Self {
        use TypeKind::*;
        let mut types = Self {
            data_layout,
            entries: IdVec::default(),
            lists: Vec::new(),
            offsets: Vec::new(),
            targets: Vec::new(),
            index: HashTable::with_capacity(56),
        };
        types.entries.reserve(48);
        let ints = [1, 8, 16, 32, 64, 128].map(Int);
        let fixed = [Void, Label, Metadata, Token, Opaque].into_iter().chain(ints);
        let floats = FloatFormat::ALL.iter().map(|&format| Float(format));
        for kind in fixed.chain([Pointer(0), X86Amx]).chain(floats) {
            types.intern(kind, &[]).expect("a scalar type is valid");
        }
        types
    }

    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// The number of types. Ids are dense, so this sizes a table indexed by them.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn kind(&self, ty: TypeId) -> TypeKind {
        self.entries[ty].kind
    }

    /// The fields of a struct; none for any other type.
    #[inline]
    pub fn fields(&self, ty: TypeId) -> &[TypeId] {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => fields.of(&self.lists),
            _ => &[],
        }
    }

    /// The types behind the span of a `Struct` or a `Function`.
    #[inline]
    pub fn list(&self, span: Span) -> &[TypeId] {
        span.of(&self.lists)
    }

    /// Panics unless `ty` is a function type.
    #[inline]
    pub fn signature(&self, ty: TypeId) -> Signature<'_> {
        let TypeKind::Function { ret, params, vararg } = self.kind(ty) else {
            panic!("not a function type")
        };
        Signature { ret, params: self.list(params), vararg }
    }

    pub fn target_type(&self, ty: TypeId) -> Option<&TargetType> {
        let TypeKind::Target(index) = self.kind(ty) else { return None };
        Some(&self.targets[index as usize])
    }

    /// The type and the number of the fields of a `riscv.vector.tuple`, and the bits that each
    /// takes in memory: those of a whole register at least.
    pub fn tuple(&self, ty: TypeId) -> Option<(TypeId, u32, u64)> {
        self.fields_of_tuple(self.target_type(ty)?)
    }

    fn fields_of_tuple(&self, target: &TargetType) -> Option<(TypeId, u32, u64)> {
        match (target.name.as_str(), &target.types[..], &target.ints[..]) {
            ("riscv.vector.tuple", &[field], &[count @ 2..=8]) if self.lanes(field)?.scalable => {
                Some((field, count, self.min_bits(field).max(64)))
            }
            _ => None,
        }
    }

    /// Whether a value of `ty` may be made of several scalars or vectors.
    #[inline]
    pub fn has_leaves(&self, ty: TypeId) -> bool {
        self.is_aggregate(ty) || matches!(self.kind(ty), TypeKind::Target(_))
    }

    /// The element of a vector; any other type itself.
    #[inline]
    pub fn scalar(&self, ty: TypeId) -> TypeId {
        if let TypeKind::Vector { element, .. } = self.kind(ty) { element } else { ty }
    }

    #[inline]
    pub fn lanes(&self, ty: TypeId) -> Option<ElementCount> {
        if let TypeKind::Vector { count, .. } = self.kind(ty) { Some(count) } else { None }
    }

    #[inline]
    pub fn int_bits(&self, ty: TypeId) -> Option<u32> {
        if let TypeKind::Int(bits) = self.kind(ty) { Some(bits) } else { None }
    }

    #[inline]
    pub fn is_int(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Int(_))
    }

    #[inline]
    pub fn is_float(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Float(_))
    }

    #[inline]
    pub fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Pointer(_))
    }

    #[inline]
    pub fn is_function(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Function { .. })
    }

    /// Whether `ty` is a struct or an array.
    #[inline]
    pub fn is_aggregate(&self, ty: TypeId) -> bool {
        matches!(self.kind(ty), TypeKind::Struct { .. } | TypeKind::Array { .. })
    }

    /// The type of member `index` of a struct or an array, if it has one.
    #[inline]
    pub fn member(&self, ty: TypeId, index: u64) -> Option<TypeId> {
        match self.kind(ty) {
            TypeKind::Struct { fields, .. } => self.list(fields).get(index as usize).copied(),
            TypeKind::Array { len, element } => (index < len).then_some(element),
            _ => None,
        }
    }

    /// How many types a walk over every member of every member visits, at most `u32::MAX`.
    #[inline]
    pub fn parts(&self, ty: TypeId) -> u32 {
        self.entries[ty].parts
    }

    /// Whether `ty` has a layout. Other types answer with size zero and alignment one.
    #[inline]
    pub fn is_sized(&self, ty: TypeId) -> bool {
        self.entries[ty].layout.sized
    }

    /// Whether there are values of `ty`. A structure that mixes scalable members with others has
    /// values, but no size.
    #[inline]
    pub fn is_first_class(&self, ty: TypeId) -> bool {
        self.is_sized(ty) || self.is_scalable(ty)
    }

    #[inline]
    pub fn is_scalable(&self, ty: TypeId) -> bool {
        self.entries[ty].layout.scalable
    }

    /// The width in bits when `vscale` is one.
    #[inline]
    pub fn min_bits(&self, ty: TypeId) -> u64 {
        self.entries[ty].layout.bits
    }

    /// The bytes that a store writes.
    #[inline]
    pub fn store_size(&self, ty: TypeId) -> ByteSize {
        let layout = &self.entries[ty].layout;
        ByteSize::scaled(layout.bits.div_ceil(8) as i64, layout.scalable)
    }

    /// The distance between the elements of an array.
    #[inline]
    pub fn alloc_size(&self, ty: TypeId) -> ByteSize {
        let layout = &self.entries[ty].layout;
        ByteSize::scaled(layout.alloc_size as i64, layout.scalable)
    }

    /// The element of an array or a vector, and what `getelementptr` adds for each. Lanes are
    /// packed, so they lack the padding of an array's elements.
    #[inline]
    pub fn element_and_stride(&self, ty: TypeId) -> Option<(TypeId, ByteSize)> {
        match self.kind(ty) {
            TypeKind::Array { element, .. } => Some((element, self.alloc_size(element))),
            TypeKind::Vector { element, .. } => Some((element, self.store_size(element))),
            _ => None,
        }
    }

    #[inline]
    pub fn abi_align(&self, ty: TypeId) -> Align {
        self.entries[ty].layout.abi_align
    }

    #[inline]
    pub fn pref_align(&self, ty: TypeId) -> Align {
        self.entries[ty].layout.pref_align
    }

    /// Panics unless `ty` is a struct with that field.
    #[inline]
    pub fn field_offset(&self, ty: TypeId, field: usize) -> ByteSize {
        let TypeKind::Struct { fields, .. } = self.kind(ty) else { panic!("not a struct") };
        ByteSize::scaled(fields.of(&self.offsets)[field] as i64, self.is_scalable(ty))
    }

    /// `ty` as IR text, with deep or long parts elided.
    pub fn display(&self, ty: TypeId) -> impl fmt::Display + '_ {
        Shown { types: self, ty, depth: 0 }
    }
}

/// Construction.
impl Types {
    pub fn int(&mut self, bits: u64) -> Result<TypeId, TypeError> {
        match bits {
            1 => Ok(TypeId::I1),
            8 => Ok(TypeId::I8),
            32 => Ok(TypeId::I32),
            64 => Ok(TypeId::I64),
            _ if bits == 0 || bits > MAX_INT_BITS.into() => Err("integer width out of range"),
            _ => self.intern(TypeKind::Int(bits as u32), &[]),
        }
    }

    pub fn pointer(&mut self, address_space: u64) -> Result<TypeId, TypeError> {
        match address_space {
            0 => Ok(TypeId::PTR),
            1..0x100_0000 => self.intern(TypeKind::Pointer(address_space as u32), &[]),
            _ => Err("address space out of range"),
        }
    }

    pub fn vector(&mut self, count: ElementCount, element: TypeId) -> Result<TypeId, TypeError> {
        if count.min == 0 {
            return Err("a vector needs at least one element");
        }
        if !(self.is_int(element) || self.is_float(element) || self.is_pointer(element)) {
            return Err("the elements of a vector must be integers, floats or pointers");
        }
        self.intern(TypeKind::Vector { count, element }, &[])
    }

    /// A vector of `element` with the lanes of `shape`, or `element` if `shape` is no vector.
    #[inline]
    pub fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> Result<TypeId, TypeError> {
        self.lanes(shape).map_or(Ok(element), |count| self.vector(count, element))
    }

    pub fn array(&mut self, len: u64, element: TypeId) -> Result<TypeId, TypeError> {
        if !self.can_be_member(element) {
            return Err("invalid element type for an array");
        }
        self.intern(TypeKind::Array { len, element }, &[])
    }

    pub fn structure(&mut self, fields: &[TypeId], packed: bool) -> Result<TypeId, TypeError> {
        if !fields.iter().all(|&field| self.can_be_member(field)) {
            return Err("invalid field type for a struct");
        }
        self.intern(TypeKind::Struct { fields: Span::default(), packed }, fields)
    }

    pub fn function(
        &mut self,
        ret: TypeId,
        params: &[TypeId],
        vararg: bool,
    ) -> Result<TypeId, TypeError> {
        if self.is_function(ret) || ret == TypeId::LABEL || ret == TypeId::METADATA {
            return Err("invalid return type");
        }
        if params.iter().any(|&param| param == TypeId::VOID || self.is_function(param)) {
            return Err("invalid parameter type");
        }
        self.intern(TypeKind::Function { ret, params: Span::default(), vararg }, params)
    }

    pub fn target(&mut self, target: TargetType) -> Result<TypeId, TypeError> {
        let index = self.targets.iter().position(|known| *known == target).unwrap_or_else(|| {
            self.targets.push(target);
            self.targets.len() - 1
        });
        self.intern(TypeKind::Target(index as u32), &[])
    }

    fn can_be_member(&self, ty: TypeId) -> bool {
        use TypeKind::*;
        !matches!(self.kind(ty), Void | Label | Metadata | Token | Function { .. })
    }

    /// `key` has an empty span where the stored kind has the span of `list`.
    fn intern(&mut self, key: TypeKind, list: &[TypeId]) -> Result<TypeId, TypeError> {
        let hash = FxBuildHasher.hash_one((key, list));
        let same = |&(_, ty): &(u64, TypeId)| {
            let mut kind = self.kind(ty);
            let span = list_of(&mut kind).map(std::mem::take).unwrap_or_default();
            kind == key && self.list(span) == list
        };
        if let Some(&(_, ty)) = self.index.find(hash, same) {
            return Ok(ty);
        }

        let (inner, repeats) = match key {
            TypeKind::Array { len, element } => (Some(element), len),
            TypeKind::Vector { element: inner, .. } | TypeKind::Function { ret: inner, .. } => {
                (Some(inner), 0)
            }
            TypeKind::Target(index) => {
                let params = self.targets[index as usize].types.iter().copied();
                (params.max_by_key(|&param| self.entries[param].depth), 0)
            }
            _ => (None, 1),
        };
        let children = list.iter().chain(&inner).map(|&child| &self.entries[child]);
        let depth = children.clone().map(|child| child.depth + 1).max().unwrap_or(0);
        if depth > MAX_TYPE_DEPTH {
            return Err("type is nested too deeply");
        }
        let parts: u64 = children.map(|child| u64::from(child.parts)).sum();
        let parts = parts.saturating_mul(repeats).saturating_add(1).min(u32::MAX.into()) as u32;

        let mut kind = key;
        if let Some(span) = list_of(&mut kind) {
            *span = Span::push(&mut self.lists, list.iter().copied());
            self.offsets.resize(self.lists.len(), 0);
        }
        let layout = self.lay_out(kind).ok_or("type is too large")?;
        let ty = self.entries.push(Entry { kind, layout, depth, parts });
        self.index.insert_unique(hash, (hash, ty), |entry| entry.0);
        Ok(ty)
    }

    fn lay_out(&mut self, kind: TypeKind) -> Option<Layout> {
        let rules = &self.data_layout;
        let vector = |bits, scalable| Layout::new(bits, rules.vector_aligns(bits), scalable);
        Some(match kind {
            TypeKind::Int(bits) => Layout::new(bits.into(), rules.int_aligns(bits), false),
            TypeKind::Float(format) => {
                Layout::new(format.bits().into(), rules.float_aligns(format.bits()), false)
            }
            TypeKind::Pointer(address_space) => {
                let pointer = rules.pointer(address_space);
                Layout::new(pointer.bits.into(), (pointer.abi_align, pointer.pref_align), false)
            }
            TypeKind::X86Amx => {
                Layout::new(8192, (Align::covering(64), Align::covering(64)), false)
            }
            TypeKind::Vector { count, element } => {
                vector(self.min_bits(element) * u64::from(count.min), count.scalable)
            }
            TypeKind::Array { len, element } => {
                let element = self.entries[element].layout;
                let size = element.alloc_size.checked_mul(len).filter(|&size| size < MAX_SIZE)?;
                Layout { bits: size * 8, alloc_size: size, ..element }
            }
            TypeKind::Struct { fields, packed } => self.lay_out_struct(fields, packed)?,
            TypeKind::Target(index) => {
                let target = &self.targets[index as usize];
                match (target.name.as_str(), &target.types[..], &target.ints[..]) {
                    ("aarch64.svcount", [], []) => vector(16, true),
                    _ => match self.fields_of_tuple(target) {
                        Some((_, count, bits)) => vector(bits * u64::from(count), true),
                        None => Layout::default(),
                    },
                }
            }
            _ => Layout::default(),
        })
    }

    fn lay_out_struct(&mut self, fields: Span, packed: bool) -> Option<Layout> {
        let members = self.list(fields);
        if !members.iter().all(|&member| self.is_first_class(member)) {
            return Some(Layout::default());
        }
        let scalable = members.iter().any(|&member| self.is_scalable(member));
        let (mut size, mut align) = (0, Align::ONE);
        for position in fields.range() {
            let field = self.entries[self.lists[position]].layout;
            if !field.sized || field.scalable != scalable {
                return Some(Layout { scalable, ..Layout::default() });
            }
            if !packed {
                size = field.abi_align.round_up(size);
                align = align.max(field.abi_align);
            }
            self.offsets[position] = size;
            size = Some(size + field.alloc_size).filter(|&size| size < MAX_SIZE)?;
        }
        let (least, preferred) = self.data_layout.aggregate_aligns();
        let aligns = (if packed { align } else { align.max(least) }, align.max(preferred));
        Some(Layout::new(align.round_up(size).checked_mul(8)?, aligns, scalable))
    }
}

fn list_of(kind: &mut TypeKind) -> Option<&mut Span> {
    match kind {
        TypeKind::Struct { fields: list, .. } | TypeKind::Function { params: list, .. } => {
            Some(list)
        }
        _ => None,
    }
}

struct Shown<'t> {
    types: &'t Types,
    ty: TypeId,
    depth: u32,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let inner = |ty| Shown { types: self.types, ty, depth: self.depth + 1 };
        let list = |span: Span, open_ended: bool| {
            let all = self.types.list(span);
            let shown = if self.depth < 3 { all.len().min(12) } else { 0 };
            let items = all[..shown].iter().map(|&ty| inner(ty).to_string());
            let ellipsis = (open_ended || shown < all.len()).then(|| "...".to_string());
            items.chain(ellipsis).collect::<Vec<_>>().join(", ")
        };
        match self.types.kind(self.ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Label => f.write_str("label"),
            TypeKind::Metadata => f.write_str("metadata"),
            TypeKind::Token => f.write_str("token"),
            TypeKind::Opaque => f.write_str("opaque"),
            TypeKind::X86Amx => f.write_str("x86_amx"),
            TypeKind::Int(bits) => write!(f, "i{bits}"),
            TypeKind::Float(format) => f.write_str(format.name()),
            TypeKind::Pointer(0) => f.write_str("ptr"),
            TypeKind::Pointer(address_space) => write!(f, "ptr addrspace({address_space})"),
            TypeKind::Vector { count, element } => write!(f, "<{count} x {}>", inner(element)),
            TypeKind::Array { len, element } => write!(f, "[{len} x {}]", inner(element)),
            TypeKind::Struct { fields, packed: false } => {
                write!(f, "{{ {} }}", list(fields, false))
            }
            TypeKind::Struct { fields, .. } => write!(f, "<{{ {} }}>", list(fields, false)),
            TypeKind::Function { ret, params, vararg } => {
                write!(f, "{} ({})", inner(ret), list(params, vararg))
            }
            TypeKind::Target(index) => {
                write!(f, "target({:?})", self.types.targets[index as usize].name)
            }
        }
    }
}
