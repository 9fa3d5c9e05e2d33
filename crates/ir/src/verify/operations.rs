//! The typing rules of operations. Those that compute a value also serve constant expressions.

use lanewright_support::ElementCount;

use super::{Check, Context, MAX_VALUE_PARTS};
use crate::{Access, AtomicOrdering, BinaryOp, CastOp, Constant, RmwOp, TypeId, TypeKind, Value};

const RESULT: &str = "the result";

impl Context<'_> {
    /// Checks that a value can have the type `ty`.
    #[inline(always)]
    pub(super) fn value_type(&self, ty: TypeId, role: &str) -> Check {
        if ty.is_common_scalar() { Ok(()) } else { self.uncommon_value_type(ty, role) }
    }

    fn uncommon_value_type(&self, ty: TypeId, role: &str) -> Check {
        let first_class = self.types.is_first_class(ty) || ty == TypeId::TOKEN;
        self.such_that(first_class, ty, "a first-class type", role)?;
        self.such_that(self.types.parts(ty) <= MAX_VALUE_PARTS, ty, "a smaller aggregate", role)
    }

    #[inline(always)]
    pub(super) fn sized(&self, ty: TypeId, role: &str) -> Check {
        self.such_that(self.types.is_sized(ty), ty, "a type with a size", role)
    }

    #[inline(always)]
    pub(super) fn integer(&self, value: Value, role: &str) -> Check {
        let ty = self.type_of(value);
        self.such_that(self.types.is_int(ty), ty, "an integer", role)
    }

    #[inline(always)]
    fn floats(&self, ty: TypeId) -> Check {
        let holds = self.types.is_float(self.types.scalar(ty));
        self.such_that(holds, ty, "floating-point", "the operand")
    }

    #[inline(always)]
    pub(super) fn binary(&self, op: BinaryOp, lhs: Value, rhs: Value, result: TypeId) -> Check {
        self.expect(lhs, result, "the first operand")?;
        self.expect(rhs, result, "the second operand")?;
        if op.is_float() {
            return self.floats(result);
        }
        let holds = self.types.is_int(self.types.scalar(result));
        self.such_that(holds, result, "an integer or a vector of integers", "the operand")
    }

    pub(super) fn negation(&self, value: Value, result: TypeId) -> Check {
        self.expect(value, result, "the operand")?;
        self.floats(result)
    }

    #[inline(always)]
    pub(super) fn compare(&self, on_floats: bool, lhs: Value, rhs: Value, result: TypeId) -> Check {
        let (types, ty) = (self.types, self.type_of(lhs));
        self.expect(rhs, ty, "the second operand")?;
        if on_floats {
            self.floats(ty)?;
        } else {
            let holds =
                matches!(types.kind(types.scalar(ty)), TypeKind::Int(_) | TypeKind::Pointer(_));
            self.such_that(holds, ty, "made of integers or pointers", "the operand")?;
        }
        let holds = types.scalar(result) == TypeId::I1 && types.lanes(result) == types.lanes(ty);
        self.such_that(holds, result, "an i1 for each lane", RESULT)
    }

    #[inline]
    pub(super) fn cast(&self, op: CastOp, value: Value, to: TypeId) -> Check {
        use CastOp::*;
        use TypeKind::{Float, Int, Pointer, X86Amx};
        let (types, from) = (self.types, self.type_of(value));
        let (from_lanes, to_lanes) = (types.lanes(from), types.lanes(to));
        let valid = match (op, types.kind(types.scalar(from)), types.kind(types.scalar(to))) {
            (Bitcast, Pointer(from), Pointer(to)) => {
                let one = ElementCount::of(1);
                from == to && from_lanes.unwrap_or(one) == to_lanes.unwrap_or(one)
            }
            (Bitcast, Int(_) | Float(_) | X86Amx, Int(_) | Float(_) | X86Amx) => {
                types.min_bits(from) == types.min_bits(to)
                    && types.is_scalable(from) == types.is_scalable(to)
            }
            (Bitcast, TypeKind::Target(_), _) => from == to,
            _ if from_lanes != to_lanes => false,
            (Trunc, Int(from), Int(to)) => from > to,
            (ZExt | SExt, Int(from), Int(to)) => from < to,
            (FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (AddrSpaceCast, Pointer(from), Pointer(to)) => from != to,
            (FpToUi | FpToSi, Float(_), Int(_))
            | (UiToFp | SiToFp, Int(_), Float(_))
            | (PtrToInt, Pointer(_), Int(_))
            | (IntToPtr, Int(_), Pointer(_)) => true,
            _ => false,
        };
        require!(valid, "{} cannot convert {} to {}", op.name(), self.show(from), self.show(to));
        Ok(())
    }

    pub(super) fn select(
        &self,
        [condition, if_true, if_false]: [Value; 3],
        result: TypeId,
    ) -> Check {
        let (types, ty) = (self.types, self.type_of(condition));
        let holds = ty == TypeId::I1
            || types.scalar(ty) == TypeId::I1 && types.lanes(ty) == types.lanes(result);
        self.such_that(holds, ty, "i1, or an i1 for each lane", "the condition")?;
        self.expect(if_true, result, "the first choice")?;
        self.expect(if_false, result, "the second choice")
    }

    #[inline(always)]
    pub(super) fn gep(
        &self,
        source: TypeId,
        base: Value,
        indices: &[Value],
        result: TypeId,
    ) -> Check {
        let (types, base_type) = (self.types, self.type_of(base));
        let pointer = types.scalar(base_type);
        self.such_that(types.is_pointer(pointer), base_type, "a pointer", "the base")?;
        if !indices.is_empty() {
            self.sized(source, "the indexed element")?;
        }
        let (mut lanes, mut current) = (types.lanes(base_type), source);
        for (position, &index) in indices.iter().enumerate() {
            let ty = self.type_of(index);
            if !types.is_int(ty) {
                self.such_that(types.is_int(types.scalar(ty)), ty, "an integer", "an index")?;
                let agree = lanes.is_none() || lanes == types.lanes(ty);
                require!(agree, "the vectors of a getelementptr differ in length");
                lanes = types.lanes(ty);
            }
            if position == 0 {
                continue;
            }
            current = match types.kind(current) {
                TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => element,
                TypeKind::Struct { fields, .. } => {
                    let number = self.int(index).or_else(|| self.uniform_int(index));
                    let number = number.filter(|_| types.scalar(ty) == TypeId::I32);
                    require!(number.is_some(), "an index into a struct must be a constant i32");
                    let field = number.and_then(|number| types.list(fields).get(number as usize));
                    require!(
                        field.is_some(),
                        "{} has no field with this index",
                        self.show(current)
                    );
                    field.copied().unwrap_or(current)
                }
                _ => return Err(self.mismatch(current, &"an aggregate", "the indexed element")),
            };
        }
        let holds = types.scalar(result) == pointer && types.lanes(result) == lanes;
        self.such_that(holds, result, "a pointer for each lane", RESULT)
    }

    /// The number in every lane of a constant vector of `i32`.
    fn uniform_int(&self, vector: Value) -> Option<u64> {
        match self.constant(vector)? {
            Constant::Null => Some(0),
            Constant::Splat(scalar) => self.int(scalar),
            Constant::Aggregate(lanes) => {
                let first = self.int(*lanes.first()?);
                first.filter(|_| lanes.iter().all(|&lane| self.int(lane) == first))
            }
            Constant::Data(bytes) => {
                let first = bytes.first_chunk()?;
                bytes.chunks(4).all(|lane| lane == first).then(|| u32::from_le_bytes(*first).into())
            }
            _ => None,
        }
    }

    /// Checks the vector and the index of `extractelement` or `insertelement`.
    fn element_type(&self, vector: Value, index: Value) -> Check<TypeId> {
        let ty = self.type_of(vector);
        self.such_that(self.types.lanes(ty).is_some(), ty, "a vector", "the first operand")?;
        self.integer(index, "the index")?;
        Ok(self.types.scalar(ty))
    }

    pub(super) fn extract_element(&self, vector: Value, index: Value, result: TypeId) -> Check {
        self.same(result, self.element_type(vector, index)?, RESULT)
    }

    pub(super) fn insert_element(
        &self,
        [vector, element, index]: [Value; 3],
        result: TypeId,
    ) -> Check {
        self.expect(element, self.element_type(vector, index)?, "the element")?;
        self.expect(vector, result, "the vector")
    }

    pub(super) fn shuffle(&self, [lhs, rhs, mask]: [Value; 3], result: TypeId) -> Check {
        let (types, ty, mask_type) = (self.types, self.type_of(lhs), self.type_of(mask));
        let Some(lanes) = types.lanes(ty) else {
            return Err(self.mismatch(ty, &"a vector", "the first operand"));
        };
        self.expect(rhs, ty, "the second operand")?;
        let holds = types.scalar(mask_type) == TypeId::I32
            && types.lanes(mask_type).is_some_and(|count| count.scalable == lanes.scalable);
        self.such_that(
            holds,
            mask_type,
            "a vector of i32 that scales as the operands do",
            "the mask",
        )?;
        let holds = types.scalar(result) == types.scalar(ty)
            && types.lanes(result) == types.lanes(mask_type);
        self.such_that(holds, result, "an element for each lane of the mask", RESULT)?;

        let bound = if lanes.scalable { 1 } else { 2 * u64::from(lanes.min) };
        let in_range = |lane: Value| match self.constant(lane) {
            Some(Constant::Int(number)) => number < bound,
            other => matches!(other, Some(Constant::Undef | Constant::Poison)),
        };
        let valid = match self.constant(mask) {
            Some(Constant::Null | Constant::Undef | Constant::Poison) => true,
            Some(Constant::Splat(lane)) => in_range(lane),
            Some(Constant::Aggregate(lanes)) => lanes.iter().copied().all(in_range),
            Some(Constant::Data(bytes)) => {
                bytes.as_chunks().0.iter().all(|&lane| u64::from(u32::from_le_bytes(lane)) < bound)
            }
            _ => false,
        };
        require!(valid, "a shuffle mask must be a constant that names lanes of the operands");
        Ok(())
    }

    /// The type that the indices of `extractvalue` or `insertvalue` lead to.
    pub(super) fn member(&self, aggregate: Value, indices: &[u32]) -> Check<TypeId> {
        let whole = self.type_of(aggregate);
        self.value_type(whole, "the aggregate")?;
        let member =
            indices.iter().try_fold(whole, |ty, &index| self.types.member(ty, index.into()));
        let member = member.filter(|_| !indices.is_empty());
        require!(member.is_some(), "{} has no member with these indices", self.show(whole));
        Ok(member.unwrap_or(whole))
    }

    /// Checks a load or a store. `forbidden` is the ordering that only the other one may have.
    #[inline(always)]
    pub(super) fn transfer(
        &self,
        address: Value,
        ty: TypeId,
        access: Access,
        forbidden: AtomicOrdering,
    ) -> Check {
        self.expect_pointer(address, "the address")?;
        if !ty.is_common_scalar() {
            self.sized(ty, "the value")?;
            self.value_type(ty, "the value")?;
        }
        if access.ordering.is_atomic() {
            let ordering = access.ordering;
            let valid = ordering != forbidden && ordering != AtomicOrdering::AcqRel;
            require!(valid, "this access cannot have the ordering {}", ordering.name());
            self.atomic_type(ty)?;
        }
        Ok(())
    }

    fn atomic_type(&self, ty: TypeId) -> Check {
        let (types, bits) = (self.types, self.types.min_bits(ty));
        let plain = !types.is_aggregate(ty) && !types.is_scalable(ty);
        let holds = plain && bits >= 8 && bits.is_power_of_two();
        self.such_that(holds, ty, "a scalar or vector of 2^n bytes", "an atomic value")
    }

    pub(super) fn read_modify_write(&self, op: RmwOp, value: Value, result: TypeId) -> Check {
        self.expect(value, result, "the operand")?;
        self.atomic_type(result)?;
        match op {
            RmwOp::Xchg => Ok(()),
            _ if op.is_float() => self.floats(result),
            _ => self.integer(value, "the operand"),
        }
    }

    pub(super) fn compare_exchange(&self, expected: Value, new: Value, result: TypeId) -> Check {
        let (types, ty) = (self.types, self.type_of(expected));
        let holds = types.is_int(ty) || types.is_pointer(ty);
        self.such_that(holds, ty, "an integer or a pointer", "the expected value")?;
        self.atomic_type(ty)?;
        self.expect(new, ty, "the new value")?;
        self.such_that(
            types.fields(result) == [ty, TypeId::I1],
            result,
            "a value and an i1",
            RESULT,
        )
    }
}
