//! The types of a module under construction. Equal types are one handle.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Builder, FOREIGN, Handle};

/// A type. The constants belong to every builder, and the rest to the one that made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(Handle);

const SHARED: [&str; 10] =
    ["void", "i1", "i8", "i16", "i32", "i64", "i128", "float", "double", "ptr"];

impl Type {
    /// The result of a function that has none.
    pub const VOID: Self = Self::shared(0);
    /// A truth value.
    pub const I1: Self = Self::shared(1);
    /// An integer of 8 bits. Operations, not types, say whether it has a sign.
    pub const I8: Self = Self::shared(2);
    /// An integer of 16 bits.
    pub const I16: Self = Self::shared(3);
    /// An integer of 32 bits.
    pub const I32: Self = Self::shared(4);
    /// An integer of 64 bits.
    pub const I64: Self = Self::shared(5);
    /// An integer of 128 bits.
    pub const I128: Self = Self::shared(6);
    /// IEEE 754's binary32.
    pub const FLOAT: Self = Self::shared(7);
    /// IEEE 754's binary64.
    pub const DOUBLE: Self = Self::shared(8);
    /// An address.
    pub const POINTER: Self = Self::shared(9);

    const fn shared(index: u32) -> Self {
        Self(Handle { builder: 0, index })
    }

    /// The attribute that C would pass it with. RISC-V extends even an unsigned `i32` by its sign,
    /// and no other target extends it at all.
    pub(super) fn extension(self, is_c: bool) -> &'static str {
        match self {
            Self::I1 if is_c => "zeroext ",
            Self::I32 if is_c => "signext ",
            _ => "",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Scalar,
    Vector { lanes: u32, is_scalable: bool, element: Type },
    Array(Type),
    Struct(Vec<Type>),
}

#[derive(Debug)]
pub(super) struct Types {
    all: Vec<(Cow<'static, str>, Shape)>,
    by_name: HashMap<String, Type>,
}

impl Types {
    pub fn new() -> Self {
        let all = SHARED.map(|name| (name.into(), Shape::Scalar)).into();
        Self { all, by_name: HashMap::new() }
    }
}

impl Builder {
    /// An integer of any width.
    pub fn int_type(&mut self, bits: u32) -> Type {
        self.intern(format!("i{bits}"), Shape::Scalar)
    }

    /// A vector of any number of integers, floats or pointers.
    pub fn vector_type(&mut self, element: Type, lanes: u32) -> Type {
        self.vector(element, lanes, false)
    }

    /// A vector of `vscale` times this many lanes, for SVE and RISC-V.
    pub fn scalable_vector_type(&mut self, element: Type, lanes: u32) -> Type {
        self.vector(element, lanes, true)
    }

    /// An array.
    pub fn array_type(&mut self, element: Type, length: u64) -> Type {
        self.check_type(element);
        self.intern(format!("[{length} x {}]", self.name_of(element)), Shape::Array(element))
    }

    /// A structure, laid out as in C.
    pub fn struct_type(&mut self, fields: &[Type]) -> Type {
        fields.iter().for_each(|&field| self.check_type(field));
        let names: Vec<_> = fields.iter().map(|&field| self.name_of(field)).collect();
        self.intern(format!("{{ {} }}", names.join(", ")), Shape::Struct(fields.into()))
    }

    pub(super) fn vector(&mut self, element: Type, lanes: u32, is_scalable: bool) -> Type {
        self.check_type(element);
        let scale = if is_scalable { "vscale x " } else { "" };
        let name = format!("<{scale}{lanes} x {}>", self.name_of(element));
        self.intern(name, Shape::Vector { lanes, is_scalable, element })
    }

    /// `element`, in a vector if `like` is one.
    pub(super) fn lanewise(&mut self, like: Type, element: Type) -> Type {
        match *self.shape(like) {
            Shape::Vector { lanes, is_scalable, .. } => self.vector(element, lanes, is_scalable),
            _ => element,
        }
    }

    /// The type of a lane, or `ty` itself if it is no vector.
    pub(super) fn lane_type(&self, ty: Type) -> Type {
        if let Shape::Vector { element, .. } = *self.shape(ty) { element } else { ty }
    }

    fn intern(&mut self, name: String, shape: Shape) -> Type {
        if let Some(index) = SHARED.iter().position(|&each| each == name) {
            return Type::shared(index as u32);
        }
        let (next, Types { all, by_name }) = (self.handle(self.types.all.len()), &mut self.types);
        *by_name.entry(name).or_insert_with_key(|name| {
            all.push((name.clone().into(), shape));
            Type(next)
        })
    }

    fn owns(&self, Type(handle): Type) -> bool {
        handle.builder == 0 || handle.builder == self.number
    }

    pub(super) fn check_type(&mut self, ty: Type) {
        self.require(self.owns(ty), FOREIGN);
    }

    fn entry(&self, ty: Type) -> &(Cow<'static, str>, Shape) {
        let all = &self.types.all;
        all.get(ty.0.index as usize).filter(|_| self.owns(ty)).unwrap_or(&all[0])
    }

    pub(super) fn name_of(&self, ty: Type) -> &str {
        &self.entry(ty).0
    }

    pub(super) fn shape(&self, ty: Type) -> &Shape {
        &self.entry(ty).1
    }
}
