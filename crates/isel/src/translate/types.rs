//! IR types as machine types.

use lanewright_ir::{Access, SyncScope, TypeId, TypeKind, Value};
use lanewright_mir::{MemAccess, MemFlags, Type, Unsupported, VirtReg};

use super::Translation;
use crate::Result;

/// A misaligned access of this many bits can take a million instructions.
const MOST_BITS: u64 = 1 << 21;

impl Translation<'_, '_> {
    /// The machine type of a scalar or a vector.
    #[inline(always)]
    pub(super) fn ty(&mut self, ty: TypeId) -> Result<Type> {
        match self.tables.types.get(ty) {
            Some(&known) if known != Type::NONE => Ok(known),
            _ => self.convert_type(ty),
        }
    }

    #[cold]
    fn convert_type(&mut self, ty: TypeId) -> Result<Type> {
        let types = self.ir.types();
        let converted = match types.kind(ty) {
            TypeKind::Int(bits) => Some(Type::int(bits)),
            TypeKind::Float(format) => Type::float(format),
            TypeKind::Pointer(space) => {
                let pointer = self.b.pointer_type();
                let known = self.b.context.target.address_space(space).is_some();
                Some(pointer).filter(|_| known && types.min_bits(ty) == pointer.lane_bits().into())
            }
            TypeKind::Vector { count, element } => Type::try_vector(count, self.ty(element)?),
            _ => None,
        };
        let converted = converted.filter(|_| types.min_bits(ty) <= MOST_BITS);
        let converted = converted.ok_or_else(|| self.refuse_type(ty))?;
        self.b.context.legality.registers(converted)?;
        self.tables.types.grow(ty.index() + 1, Type::NONE);
        self.tables.types[ty] = converted;
        Ok(converted)
    }

    pub(super) fn refuse_type(&self, ty: TypeId) -> Unsupported {
        Unsupported::new(format_args!("the type {}", self.ir.types().display(ty)))
    }

    /// An access of `ty` through `address`.
    #[inline]
    pub(super) fn memory(&self, ty: Type, address: Value, access: Access) -> MemAccess {
        let mut flags = MemFlags::empty();
        flags.set(MemFlags::VOLATILE, access.volatile);
        flags.set(MemFlags::SINGLE_THREAD, access.scope == SyncScope::SingleThread);
        MemAccess {
            ty,
            align: access.align,
            ordering: access.ordering,
            flags,
            space: self.space_of(address),
        }
    }

    /// The target's number for the address space of a pointer whose type was accepted.
    #[inline]
    pub(super) fn space_of(&self, address: Value) -> u8 {
        let (types, ty) = (self.ir.types(), self.ir.type_of(address));
        if ty == TypeId::PTR {
            return 0;
        }
        match types.kind(types.scalar(ty)) {
            TypeKind::Pointer(space) => self.b.context.target.address_space(space).unwrap_or(0),
            _ => 0,
        }
    }

    /// The value of an address for `user`, which cannot reach other address spaces.
    pub(super) fn plain_address(&mut self, address: Value, user: &str) -> Result<VirtReg> {
        if self.space_of(address) != 0 {
            return Err(Unsupported::new(format_args!("{user} in another address space")));
        }
        self.value(address)
    }
}
