//! Structures and arrays as values: each is the list of its *leaves*, the scalars and vectors in it.

use lanewright_ir::{Constant, Inst, LocalId, TypeId, TypeKind, Types, Value};
use lanewright_mir::{MemAccess, Type, Unsupported, VirtReg};
use lanewright_support::ByteSize;
use smallvec::SmallVec;

use super::Translation;
use crate::Result;

/// The most members, at any depth, of an aggregate that is used as a value.
const MAX_MEMBERS: u32 = 1 << 20;

/// The type of each leaf, with its offset in memory.
pub(super) type Shape = SmallVec<[(Type, ByteSize); 4]>;
pub(super) type Leaves = SmallVec<[VirtReg; 4]>;

fn leaf_count(types: &Types, ty: TypeId) -> usize {
    match types.kind(ty) {
        TypeKind::Struct { .. } => {
            types.fields(ty).iter().map(|&field| leaf_count(types, field)).sum()
        }
        TypeKind::Array { len, element } => len as usize * leaf_count(types, element),
        TypeKind::Void => 0,
        _ => types.tuple(ty).map_or(1, |(_, count, _)| count as usize),
    }
}

/// The position among the leaves of `ty` of the first leaf of the member that `indices` name.
fn leaf_position(types: &Types, mut ty: TypeId, indices: &[u32]) -> usize {
    let mut position = 0;
    for &index in indices {
        let member = types.member(ty, index.into()).expect("a verified index");
        position += match types.kind(ty) {
            TypeKind::Array { .. } => index as usize * leaf_count(types, member),
            _ => types.fields(ty)[..index as usize]
                .iter()
                .map(|&field| leaf_count(types, field))
                .sum(),
        };
        ty = member;
    }
    position
}

impl Translation<'_, '_> {
    /// The leaves of any type. A scalar or a vector is its own, and `void` has none.
    pub(super) fn shape(&mut self, ty: TypeId) -> Result<Shape> {
        if self.ir.types().parts(ty) > MAX_MEMBERS {
            return Err(Unsupported::new(format_args!(
                "a value with more than {MAX_MEMBERS} members"
            )));
        }
        let mut shape = Shape::new();
        self.add_to_shape(ty, ByteSize::ZERO, &mut shape)?;
        Ok(shape)
    }

    fn add_to_shape(&mut self, ty: TypeId, offset: ByteSize, shape: &mut Shape) -> Result<()> {
        let types = self.ir.types();
        match types.kind(ty) {
            TypeKind::Void => {}
            TypeKind::Struct { .. } => {
                for (index, &field) in types.fields(ty).iter().enumerate() {
                    self.add_to_shape(field, offset + types.field_offset(ty, index), shape)?;
                }
            }
            TypeKind::Array { len, element } => {
                for index in 0..len as i64 {
                    self.add_to_shape(element, offset + types.alloc_size(element) * index, shape)?;
                }
            }
            TypeKind::Target(_) => {
                let (field, count, bits) = types.tuple(ty).ok_or_else(|| self.refuse_type(ty))?;
                for index in 0..i64::from(count) {
                    let distance = ByteSize::scaled(index * bits as i64 / 8, true);
                    shape.push((self.ty(field)?, offset + distance));
                }
            }
            _ => shape.push((self.ty(ty)?, offset)),
        }
        Ok(())
    }

    /// The leaves of any value.
    pub(super) fn leaves(&mut self, value: Value) -> Result<Leaves> {
        let mut leaves = Leaves::new();
        self.add_leaves(value, &mut leaves)?;
        Ok(leaves)
    }

    fn add_leaves(&mut self, value: Value, leaves: &mut Leaves) -> Result<()> {
        let (types, ty) = (self.ir.types(), self.ir.type_of(value));
        if !types.has_leaves(ty) {
            leaves.push(self.value(value)?);
        } else if let Some(local) = value.as_local() {
            let start = self.tables.locals[local].index();
            leaves.extend_from_slice(&self.tables.leaves[start..][..leaf_count(types, ty)]);
        } else if let Some(Constant::Aggregate(members)) = self.ir.constant(value) {
            members.iter().try_for_each(|&member| self.add_leaves(member, leaves))?;
        } else {
            let constant = self.ir.constant(value).expect("not a local");
            for (index, (leaf, _)) in self.shape(ty)?.into_iter().enumerate() {
                leaves.push(match constant {
                    Constant::Null => self.b.constant(leaf, 0),
                    Constant::Undef | Constant::Poison => self.b.undefined(leaf),
                    Constant::Data(bytes) => self.data_element(leaf, bytes, index),
                    _ => return Err(Unsupported::new("a constant expression of aggregate type")),
                });
            }
        }
        Ok(())
    }

    /// Says that `local`, which may be `NONE` or of any type, has these leaves.
    pub(super) fn define(&mut self, local: LocalId, leaves: &[VirtReg]) {
        let Some(known) = self.ir.body.locals.get(local) else { return };
        self.tables.locals[local] = if self.ir.types().has_leaves(known.ty) {
            let start = VirtReg(self.tables.leaves.len() as u32);
            self.tables.leaves.extend_from_slice(leaves);
            start
        } else {
            leaves[0]
        };
    }

    pub(super) fn extract_value(
        &mut self,
        inst: &Inst,
        aggregate: Value,
        indices: &[u32],
    ) -> Result<()> {
        let types = self.ir.types();
        let leaves = self.leaves(aggregate)?;
        let start = leaf_position(types, self.ir.type_of(aggregate), indices);
        self.define(
            inst.result,
            &leaves[start..][..leaf_count(types, self.ir.body.result_type(inst))],
        );
        Ok(())
    }

    pub(super) fn insert_value(
        &mut self,
        inst: &Inst,
        aggregate: Value,
        member: Value,
        indices: &[u32],
    ) -> Result<()> {
        let (mut leaves, new) = (self.leaves(aggregate)?, self.leaves(member)?);
        let start = leaf_position(self.ir.types(), self.ir.type_of(aggregate), indices);
        leaves[start..][..new.len()].copy_from_slice(&new);
        self.define(inst.result, &leaves);
        Ok(())
    }

    pub(super) fn load_leaves(
        &mut self,
        ty: TypeId,
        base: VirtReg,
        memory: MemAccess,
    ) -> Result<Leaves> {
        let shape = self.shape(ty)?;
        let load = |(leaf, offset)| {
            let (address, memory) = self.leaf_place(leaf, base, offset, memory);
            self.b.load(address, memory)
        };
        Ok(shape.into_iter().map(load).collect())
    }

    pub(super) fn store_leaves(
        &mut self,
        value: Value,
        base: VirtReg,
        memory: MemAccess,
    ) -> Result<()> {
        let shape = self.shape(self.ir.type_of(value))?;
        for (value, (leaf, offset)) in self.leaves(value)?.into_iter().zip(shape) {
            let (address, memory) = self.leaf_place(leaf, base, offset, memory);
            self.b.store(value, address, memory);
        }
        Ok(())
    }

    fn leaf_place(
        &mut self,
        leaf: Type,
        base: VirtReg,
        offset: ByteSize,
        whole: MemAccess,
    ) -> (VirtReg, MemAccess) {
        (self.displace(base, offset), whole.part(leaf, offset.fixed | offset.scalable))
    }
}
