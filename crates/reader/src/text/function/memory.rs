//! The grammar of the instructions that allocate, address and access memory.

use lanewright_ir::{
    Access, AtomicOrdering, Constant, InstFlags, InstKind, RmwOp, SyncScope, TypeId,
};
use lanewright_support::{Align, Span};

use super::instructions::effect;
use super::{FunctionParser, Parsed};
use crate::text::{Locate, Result};

impl FunctionParser<'_, '_, '_> {
    #[inline(always)]
    pub(super) fn alloca(&mut self) -> Result<Parsed> {
        self.text.eat_keyword("inalloca");
        self.text.eat_keyword("swifterror");
        let (start, ty) = (self.text.position, self.ty()?);
        let (mut count, mut align, mut space) = (None, None, None);
        while self.text.eat_operand_comma() {
            if self.text.eat_keyword("align") {
                align = Some(self.alignment()?);
            } else if self.text.is_at("addrspace") {
                space = self.address_space()?;
            } else if count.is_none() {
                count = Some(self.typed_value()?.0);
            } else {
                return self.text.expected("'align' or 'addrspace'");
            }
        }
        let (body, one) = (&mut *self.scope.body, &mut self.scope.one);
        let count = count.unwrap_or_else(|| {
            *one.get_or_insert_with(|| body.constants.push(TypeId::I32, Constant::Int(1)))
        });
        let align = align.unwrap_or_else(|| body.types.pref_align(ty));
        let space = space.unwrap_or(body.types.data_layout().alloca_address_space);
        let pointer = body.types.pointer(space.into()).at(start)?;
        Ok((InstKind::Alloca { ty, count, align }, InstFlags::empty(), pointer))
    }

    #[inline(always)]
    pub(super) fn get_element_pointer(&mut self) -> Result<Parsed> {
        let start = self.text.position;
        const IN_BOUNDS: InstFlags = InstFlags::IN_BOUNDS.union(InstFlags::NSW);
        let mut flags = InstFlags::empty();
        if self.text.eat_printed(b"inbounds nuw ") {
            flags = IN_BOUNDS | InstFlags::NUW;
        } else if self.text.eat_printed(b"inbounds ") {
            flags = IN_BOUNDS;
        }
        flags |= self.flags(IN_BOUNDS | InstFlags::NUW)?;
        let (source, mut ty) = self.accessed_and_pointer_types()?;
        let (base, first) = (self.value(ty)?, self.scope.body.operands.len());
        while self.text.eat_operand_comma() {
            let (index, index_type) = self.typed_value()?;
            self.scope.body.operands.push(index);
            ty = self.indexed_pointer_type(ty, index_type).at(start)?;
        }
        let indices = Span::since(first, &self.scope.body.operands);
        Ok((InstKind::Gep { source, base, indices }, flags, ty))
    }

    #[inline(always)]
    pub(super) fn load(&mut self) -> Result<Parsed> {
        let (atomic, volatile) =
            (self.text.eat_keyword("atomic"), self.text.eat_keyword("volatile"));
        let (ty, pointer) = self.accessed_and_pointer_types()?;
        let address = self.value(pointer)?;
        let access = self.access(ty, atomic, volatile)?;
        Ok((InstKind::Load { address, access }, InstFlags::empty(), ty))
    }

    #[inline(always)]
    pub(super) fn store(&mut self) -> Result<Parsed> {
        let (atomic, volatile) =
            (self.text.eat_keyword("atomic"), self.text.eat_keyword("volatile"));
        let (value, ty) = self.typed_value()?;
        let (address, _) = self.next_typed_value()?;
        effect(InstKind::Store { value, address, access: self.access(ty, atomic, volatile)? })
    }

    pub(super) fn fence(&mut self) -> Result<Parsed> {
        let (scope, ordering) = (self.sync_scope()?, self.ordering()?);
        effect(InstKind::Fence { ordering, scope })
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Parsed> {
        let start = self.text.position;
        let (weak, volatile) = (self.text.eat_keyword("weak"), self.text.eat_keyword("volatile"));
        let (address, _) = self.typed_value()?;
        let (expected, ty) = self.next_typed_value()?;
        let (new, _) = self.next_typed_value()?;
        let (scope, ordering, failure) = (self.sync_scope()?, self.ordering()?, self.ordering()?);
        let access = Access { align: self.access_alignment(ty, true)?, volatile, ordering, scope };
        let pair = self.scope.body.types.structure(&[ty, TypeId::I1], false).at(start)?;
        let kind = InstKind::CmpXchg { address, expected, new, access, failure, weak };
        Ok((kind, InstFlags::empty(), pair))
    }

    pub(super) fn read_modify_write(&mut self) -> Result<Parsed> {
        let volatile = self.text.eat_keyword("volatile");
        let op =
            self.text.one_of(RmwOp::from_name, "an atomic operation such as 'xchg' or 'add'")?;
        let (address, _) = self.typed_value()?;
        let (value, ty) = self.next_typed_value()?;
        let access = self.access(ty, true, volatile)?;
        Ok((InstKind::AtomicRmw { op, address, value, access }, InstFlags::empty(), ty))
    }

    /// What follows the operands of an access of type `ty`.
    #[inline(always)]
    fn access(&mut self, ty: TypeId, atomic: bool, volatile: bool) -> Result<Access> {
        let (scope, ordering) = match atomic {
            true => (self.sync_scope()?, self.ordering()?),
            false => (SyncScope::System, AtomicOrdering::NotAtomic),
        };
        Ok(Access { align: self.access_alignment(ty, atomic)?, volatile, ordering, scope })
    }

    #[inline(always)]
    fn access_alignment(&mut self, ty: TypeId, atomic: bool) -> Result<Align> {
        if self.text.eat_printed(b", align ") {
            return self.alignment();
        }
        if self.text.eat_operand_comma() {
            self.text.expect_keyword("align")?;
            return self.alignment();
        }
        let types = &self.scope.body.types;
        Ok(if atomic {
            Align::covering(types.min_bits(ty).div_ceil(8))
        } else {
            types.abi_align(ty)
        })
    }

    fn sync_scope(&mut self) -> Result<SyncScope> {
        let mut is_single = self.text.eat_keyword("singlethread");
        if self.text.eat_keyword("syncscope") {
            self.text.expect(b'(')?;
            is_single = self.text.raw_string()? == b"singlethread";
            self.text.expect(b')')?;
        }
        Ok(if is_single { SyncScope::SingleThread } else { SyncScope::System })
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        let table = |word: &str| AtomicOrdering::from_name(word).filter(|order| order.is_atomic());
        self.text.one_of(table, "an atomic ordering such as 'monotonic' or 'seq_cst'")
    }
}
