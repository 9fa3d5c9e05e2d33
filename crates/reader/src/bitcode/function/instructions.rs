//! The record of each instruction other than calls.

use lanewright_ir::{
    Access, AtomicOrdering, BlockId, Edge, InstFlags, InstKind, SyncScope, TypeId,
};
use lanewright_support::{Align, Span};

use super::Decoder;
use super::debug::{FIRST_RECORD, LAST_RECORD, LOCATION, SAME_LOCATION};
use crate::bitcode::Result;
use crate::bitcode::operators::{self, Predicate, alignment, fast_math_flags};
use crate::bitcode::stream::{Fields, signed};

const DECLARE_BLOCKS: u64 = 1;
const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const RET: u64 = 10;
const BR: u64 = 11;
const SWITCH: u64 = 12;
const INVOKE: u64 = 13;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const VA_ARG: u64 = 23;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const INDIRECT_BR: u64 = 31;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const RESUME: u64 = 39;
const ATOMIC_LOAD: u64 = 41;
const GEP: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const CMPXCHG: u64 = 46;
const LANDING_PAD: u64 = 47;
const FIRST_FUNCLET: u64 = 48;
const LAST_FUNCLET: u64 = 52;
const OPERAND_BUNDLE: u64 = 55;
const UNARY: u64 = 56;
const CALL_BR: u64 = 57;
const FREEZE: u64 = 58;
const ATOMIC_RMW: u64 = 59;
const BLOCK_ADDRESS_USERS: u64 = 60;

const NO_FLAGS: InstFlags = InstFlags::empty();

impl Decoder<'_> {
    /// Handles the records that make up nearly all of any function.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let fields = &mut fields;
        match code {
            LOAD => {
                let (address, _) = self.typed_value(fields)?;
                let ty = self.ty(fields)?;
                let access = self.plain_access(fields, ty)?;
                self.define(InstKind::Load { address, access }, NO_FLAGS, ty);
            }
            STORE => {
                let (address, _) = self.typed_value(fields)?;
                let (value, ty) = self.typed_value(fields)?;
                let access = self.plain_access(fields, ty)?;
                self.perform(InstKind::Store { value, address, access });
            }
            GEP => self.gep(fields)?,
            BINARY => {
                let (lhs, ty) = self.typed_value(fields)?;
                let rhs = self.value(fields)?;
                let types = &self.body.types;
                let op = operators::binary(fields.next()?, types.is_float(types.scalar(ty)))?;
                let flags = operators::binary_flags(op, fields.optional());
                self.define(InstKind::Binary { op, lhs, rhs }, flags, ty);
            }
            CAST => {
                let (value, _) = self.typed_value(fields)?;
                let ty = self.ty(fields)?;
                let op = operators::cast(fields.next()?)?;
                let flags = operators::cast_flags(op, fields.optional());
                self.define(InstKind::Cast { op, value }, flags, ty);
            }
            COMPARE => {
                let (lhs, ty) = self.typed_value(fields)?;
                let rhs = self.value(fields)?;
                let (kind, flags) = match operators::predicate(fields.next()?)? {
                    Predicate::Int(predicate) => (
                        InstKind::ICmp { predicate, lhs, rhs },
                        operators::flag_if(fields.optional() & 1, InstFlags::SAME_SIGN),
                    ),
                    Predicate::Float(predicate) => {
                        (InstKind::FCmp { predicate, lhs, rhs }, fast_math_flags(fields.optional()))
                    }
                };
                let ty = self.body.types.shaped_like(ty, TypeId::I1)?;
                self.define(kind, flags, ty);
            }
            BR => {
                let if_true = self.block(fields.next()?)?;
                if let Ok(if_false) = fields.next() {
                    let (if_false, condition) = (self.block(if_false)?, self.value(fields)?);
                    self.perform(InstKind::CondBr { condition, if_true, if_false });
                } else {
                    self.perform(InstKind::Br(if_true));
                }
            }
            ALLOCA => self.alloca(fields)?,
            PHI => self.phi(fields)?,
            CALL => self.call(fields)?,
            LOCATION | SAME_LOCATION | FIRST_RECORD..=LAST_RECORD => {
                if self.body.debug.is_wanted {
                    self.debug_record(code, *fields);
                }
            }
            _ => self.rare_instruction(code, *fields)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn rare_instruction(&mut self, code: u64, mut fields: Fields) -> Result<()> {
        let fields = &mut fields;
        let (kind, ty) = match code {
            DECLARE_BLOCKS => {
                self.declared_blocks = fields.next()?.min(u32::MAX.into());
                return Ok(());
            }
            BLOCK_ADDRESS_USERS => return Ok(()),
            OPERAND_BUNDLE => return self.bundle(fields),
            INVOKE => return self.invoke(fields),
            CALL_BR => return self.call_br(fields),
            RET | SWITCH | INDIRECT_BR | RESUME | UNREACHABLE => {
                let kind = self.terminator(code, fields)?;
                self.perform(kind);
                return Ok(());
            }
            FENCE | ATOMIC_LOAD | ATOMIC_STORE | CMPXCHG | ATOMIC_RMW => {
                return self.atomic(code, fields);
            }
            SELECT => {
                let (if_true, ty) = self.typed_value(fields)?;
                let if_false = self.value(fields)?;
                let (condition, _) = self.typed_value(fields)?;
                (InstKind::Select { condition, if_true, if_false }, ty)
            }
            UNARY => {
                let (value, ty) = self.typed_value(fields)?;
                if fields.next()? != 0 {
                    return Err("unknown unary operator");
                }
                (InstKind::FNeg(value), ty)
            }
            FREEZE => {
                let (value, ty) = self.typed_value(fields)?;
                (InstKind::Freeze(value), ty)
            }
            EXTRACT_ELEMENT => {
                let (vector, ty) = self.typed_value(fields)?;
                let (index, _) = self.typed_value(fields)?;
                (InstKind::ExtractElement { vector, index }, self.body.types.scalar(ty))
            }
            INSERT_ELEMENT => {
                let (vector, ty) = self.typed_value(fields)?;
                let element = self.value(fields)?;
                let (index, _) = self.typed_value(fields)?;
                (InstKind::InsertElement { vector, element, index }, ty)
            }
            SHUFFLE => {
                let (lhs, ty) = self.typed_value(fields)?;
                let rhs = self.value(fields)?;
                let (mask, mask_type) = self.typed_value(fields)?;
                let types = &mut self.body.types;
                let ty = types.shaped_like(mask_type, types.scalar(ty))?;
                (InstKind::ShuffleVector { lhs, rhs, mask }, ty)
            }
            EXTRACT_VALUE => {
                let (aggregate, ty) = self.typed_value(fields)?;
                let (indices, member) = self.member_path(fields, ty)?;
                (InstKind::ExtractValue { aggregate, indices }, member)
            }
            INSERT_VALUE => {
                let (aggregate, ty) = self.typed_value(fields)?;
                let (value, _) = self.typed_value(fields)?;
                let (indices, _) = self.member_path(fields, ty)?;
                (InstKind::InsertValue { aggregate, value, indices }, ty)
            }
            VA_ARG => {
                let _list_type = fields.next()?;
                (InstKind::VaArg { list: self.value(fields)? }, self.ty(fields)?)
            }
            LANDING_PAD => {
                let ty = self.ty(fields)?;
                let [cleanup, count] = fields.array()?;
                let start = self.body.operands.len();
                for _ in 0..count {
                    let _is_filter = fields.next()?;
                    let (clause, _) = self.typed_value(fields)?;
                    self.body.operands.push(clause);
                }
                let clauses = Span::since(start, &self.body.operands);
                (InstKind::LandingPad { cleanup: cleanup != 0, clauses }, ty)
            }
            FIRST_FUNCLET..=LAST_FUNCLET => {
                return Err("funclet exception handling (catchpad, cleanuppad) is not supported");
            }
            _ => return Err("unknown kind of instruction"),
        };
        self.define(kind, fast_math_flags(fields.optional()), ty);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn block(&self, number: u64) -> Result<BlockId> {
        if number < self.declared_blocks {
            Ok(BlockId(number as u32))
        } else {
            Err("reference to a block that does not exist")
        }
    }

    pub(super) fn blocks(&mut self, numbers: &[u64]) -> Result<Span> {
        let start = self.body.targets.len();
        for &number in numbers {
            self.body.targets.push(self.block(number)?);
        }
        Ok(Span::since(start, &self.body.targets))
    }

    fn terminator(&mut self, code: u64, fields: &mut Fields) -> Result<InstKind> {
        Ok(match code {
            RET if fields.is_empty() => InstKind::Ret(None),
            RET => InstKind::Ret(Some(self.typed_value(fields)?.0)),
            RESUME => InstKind::Resume(self.typed_value(fields)?.0),
            SWITCH => {
                let _type = fields.next()?;
                let (value, default) = (self.value(fields)?, self.block(fields.next()?)?);
                let start = self.body.edges.len();
                while !fields.is_empty() {
                    let [case, block] = fields.array()?;
                    let value = self.numbered(case as u32 as usize)?;
                    self.body.edges.push(Edge { value, block: self.block(block)? });
                }
                InstKind::Switch { value, default, cases: Span::since(start, &self.body.edges) }
            }
            INDIRECT_BR => {
                let _type = fields.next()?;
                let address = self.value(fields)?;
                InstKind::IndirectBr { address, targets: self.blocks(fields.0)? }
            }
            _ => InstKind::Unreachable,
        })
    }

    #[inline(always)]
    fn gep(&mut self, fields: &mut Fields) -> Result<()> {
        let flags = operators::gep_flags(fields.next()?);
        let source = self.ty(fields)?;
        let (base, mut ty) = self.typed_value(fields)?;
        let start = self.body.operands.len();
        while !fields.is_empty() {
            let (index, index_type) = self.typed_value(fields)?;
            self.body.operands.push(index);
            let types = &mut self.body.types;
            if let Some(lanes) = types.lanes(index_type) {
                ty = types.vector(lanes, types.scalar(ty))?;
            }
        }
        let indices = Span::since(start, &self.body.operands);
        self.define(InstKind::Gep { source, base, indices }, flags, ty);
        Ok(())
    }

    #[inline]
    fn alloca(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.ty(fields)?;
        let [_count_type, count, packed] = fields.array()?;
        let count = self.numbered(count as u32 as usize)?;
        let types = &mut self.body.types;
        // Three flags lie between the low five bits of the alignment and its high three.
        let align = alignment(packed & 0x1f | packed >> 3 & 0xe0)?;
        let align = align.unwrap_or_else(|| types.pref_align(ty));
        let space = fields.next().unwrap_or(types.data_layout().alloca_address_space.into());
        let pointer = types.pointer(space)?;
        self.define(InstKind::Alloca { ty, count, align }, NO_FLAGS, pointer);
        Ok(())
    }

    #[inline]
    fn phi(&mut self, fields: &mut Fields) -> Result<()> {
        let ty = self.ty(fields)?;
        let start = self.body.edges.len();
        while let Ok([distance, block]) = fields.array() {
            let value = self.numbered(self.absolute(signed(distance)))?;
            self.body.edges.push(Edge { value, block: self.block(block)? });
        }
        let incoming = Span::since(start, &self.body.edges);
        self.define(InstKind::Phi { incoming }, fast_math_flags(fields.optional()), ty);
        Ok(())
    }

    /// Stores the indices of `extractvalue` or `insertvalue`, and finds the type that they lead to.
    fn member_path(&mut self, fields: &mut Fields, mut ty: TypeId) -> Result<(Span, TypeId)> {
        const OUT_OF_RANGE: &str = "an aggregate has no member with this index";
        let start = self.body.indices.len();
        while let Ok(index) = fields.next() {
            ty = self.body.types.member(ty, index).ok_or(OUT_OF_RANGE)?;
            self.body.indices.push(index.try_into().or(Err(OUT_OF_RANGE))?);
        }
        Ok((Span::since(start, &self.body.indices), ty))
    }

    #[inline(always)]
    fn plain_access(&self, fields: &mut Fields, ty: TypeId) -> Result<Access> {
        let [align, volatile] = fields.array()?;
        Ok(Access {
            align: alignment(align)?.unwrap_or_else(|| self.body.types.abi_align(ty)),
            volatile: volatile != 0,
            ordering: AtomicOrdering::NotAtomic,
            scope: SyncScope::System,
        })
    }

    fn atomic_access(&self, fields: [u64; 4], ty: TypeId) -> Result<Access> {
        let [align, volatile, ordering, scope] = fields;
        let natural = Align::covering(self.body.types.min_bits(ty).div_ceil(8));
        Ok(Access {
            align: alignment(align)?.unwrap_or(natural),
            volatile: volatile != 0,
            ordering: operators::ordering(ordering)?,
            scope: operators::scope(scope),
        })
    }

    fn atomic(&mut self, code: u64, fields: &mut Fields) -> Result<()> {
        if code == FENCE {
            let [ordering, scope] = fields.array()?;
            let (ordering, scope) = (operators::ordering(ordering)?, operators::scope(scope));
            self.perform(InstKind::Fence { ordering, scope });
            return Ok(());
        }
        let (address, _) = self.typed_value(fields)?;
        if code == ATOMIC_LOAD {
            let ty = self.ty(fields)?;
            let access = self.atomic_access(fields.array()?, ty)?;
            self.define(InstKind::Load { address, access }, NO_FLAGS, ty);
            return Ok(());
        }
        let (value, ty) = self.typed_value(fields)?;
        match code {
            ATOMIC_STORE => {
                let access = self.atomic_access(fields.array()?, ty)?;
                self.perform(InstKind::Store { value, address, access });
            }
            ATOMIC_RMW => {
                let [op, volatile, ordering, scope] = fields.array()?;
                let access =
                    self.atomic_access([fields.optional(), volatile, ordering, scope], ty)?;
                let op = operators::rmw(op)?;
                self.define(InstKind::AtomicRmw { op, address, value, access }, NO_FLAGS, ty);
            }
            _ => {
                let new = self.value(fields)?;
                let [volatile, success, scope, failure, weak] = fields.array()?;
                let access =
                    self.atomic_access([fields.optional(), volatile, success, scope], ty)?;
                let (failure, weak) = (operators::ordering(failure)?, weak != 0);
                let kind =
                    InstKind::CmpXchg { address, expected: value, new, access, failure, weak };
                let pair = self.body.types.structure(&[ty, TypeId::I1], false)?;
                self.define(kind, NO_FLAGS, pair);
            }
        }
        Ok(())
    }
}
