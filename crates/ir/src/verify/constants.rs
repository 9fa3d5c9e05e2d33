//! Checks that constants fit their types, form no cycle, and are of bounded depth and size.

use super::{Check, Context};
use crate::{
    BlockId, Constant, ConstantPool, MAX_CONSTANT_DEPTH, MAX_EXPRESSION_SIZE, TypeId, TypeKind,
    Value, ValueKind,
};

/// The most constants in an aggregate, counting a shared one each time it is used.
const MAX_AGGREGATE_SIZE: u32 = 1 << 28;

/// What is known about one constant.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    /// Zero until the constant has passed.
    size: u32,
    depth: u16,
    in_progress: bool,
    /// An intrinsic or inline assembly, which has no address.
    pub only_callee: bool,
}

/// Checks the constants of one pool, each once.
pub(super) struct PoolChecker<'p> {
    pub context: Context<'p>,
    pub pool: &'p ConstantPool,
    /// Parallel to `pool`.
    pub facts: &'p mut [Facts],
    /// The facts about the module's pool, if `pool` is a body's.
    pub module_facts: &'p [Facts],
}

impl PoolChecker<'_> {
    pub fn check_all(&mut self) -> Check {
        (0..self.pool.len())
            .try_for_each(|index| self.check(self.pool.value_at(index), 0).map(drop))
    }

    /// `depth` counts the constants that are waiting for this one, which bounds the recursion.
    pub fn check(&mut self, value: Value, depth: u32) -> Check<Facts> {
        let Some(index) = self.pool.position(value) else {
            let outer = match value.kind() {
                ValueKind::ModuleConstant(index) => self.module_facts.get(index),
                _ => None,
            };
            return outer.copied().ok_or_else(|| "a constant uses a value that is not one".into());
        };
        if self.facts[index].size != 0 {
            return Ok(self.facts[index]);
        }
        require!(!self.facts[index].in_progress, "a constant contains itself");
        require!(depth <= MAX_CONSTANT_DEPTH, "a constant is nested too deeply");
        self.facts[index].in_progress = true;

        let constant = self.pool.get(value);
        let mut facts =
            Facts { size: 1, only_callee: self.only_callee(constant), ..Facts::default() };
        let mut outcome = Ok(());
        constant.for_each_operand(|operand| {
            if outcome.is_ok() {
                outcome = self.check(operand, depth + 1).and_then(|inner| {
                    require!(!inner.only_callee, "an intrinsic or inline assembly has no address");
                    facts.size = facts.size.saturating_add(inner.size);
                    facts.depth = facts.depth.max(inner.depth + 1);
                    Ok(())
                });
            }
        });
        outcome?;
        require!(u32::from(facts.depth) <= MAX_CONSTANT_DEPTH, "a constant is nested too deeply");
        let is_aggregate = matches!(constant, Constant::Aggregate(_));
        let limit = if is_aggregate { MAX_AGGREGATE_SIZE } else { MAX_EXPRESSION_SIZE };
        require!(facts.size <= limit, "a constant is too large once its shared parts are expanded");
        self.context.constant_type(constant, self.pool.type_of(value))?;
        self.facts[index] = facts;
        Ok(facts)
    }

    fn only_callee(&self, constant: Constant) -> bool {
        match constant {
            Constant::Global(global)
            | Constant::DsoLocalEquivalent(global)
            | Constant::NoCfi(global) => {
                let function = self.context.module.globals[global].function();
                function.is_some_and(|function| function.intrinsic.is_some())
            }
            Constant::InlineAsm(_) => true,
            _ => false,
        }
    }
}

impl Context<'_> {
    fn constant_type(&self, constant: Constant, ty: TypeId) -> Check {
        use Constant::*;
        let (types, kind) = (self.types, self.types.kind(ty));
        let sequence = match kind {
            TypeKind::Array { len, element } => Some((len, element)),
            TypeKind::Vector { count, element } => count.fixed().map(|len| (len.into(), element)),
            _ => None,
        };
        let fits = match constant {
            Int(number) => matches!(kind, TypeKind::Int(bits @ ..=64) if number >> (bits - 1) <= 1),
            WideInt(words) => {
                matches!(kind, TypeKind::Int(bits @ 65..) if words.len() == bits.div_ceil(64) as usize)
            }
            Float(_) => types.is_float(ty),
            Null | Undef | Poison => types.is_first_class(ty) || ty == TypeId::TOKEN,
            Global(global) | DsoLocalEquivalent(global) | NoCfi(global) => {
                kind == TypeKind::Pointer(self.module.globals[global].address_space)
            }
            BlockAddress { function, block } => {
                let defined = self.module.globals[function].body().is_some();
                require!(defined, "blockaddress needs a function that has a body");
                require!(block != BlockId::ENTRY, "blockaddress cannot name the entry block");
                types.is_pointer(ty)
            }
            InlineAsm(_) => types.is_pointer(ty),
            Metadata(_) => ty == TypeId::METADATA,
            Aggregate(members) => {
                let (len, element) =
                    sequence.unwrap_or((types.fields(ty).len() as u64, TypeId::NONE));
                let fits =
                    (sequence.is_some() || types.is_aggregate(ty)) && len == members.len() as u64;
                for (position, &member) in members.iter().enumerate().filter(|_| fits) {
                    let wanted = types.fields(ty).get(position).copied().unwrap_or(element);
                    self.expect(member, wanted, "a member of a constant")?;
                }
                fits
            }
            Data(bytes) => sequence.is_some_and(|(len, element)| {
                let bits = types.min_bits(element);
                (types.is_int(element) || types.is_float(element))
                    && matches!(bits, 8 | 16 | 32 | 64)
                    && len.checked_mul(bits / 8) == Some(bytes.len() as u64)
            }),
            Splat(scalar) => types.lanes(ty).is_some() && self.type_of(scalar) == types.scalar(ty),
            Cast { op, value } => return self.cast(op, value, ty),
            Binary { op, lhs, rhs } => return self.binary(op, lhs, rhs, ty),
            FNeg(value) => return self.negation(value, ty),
            Gep { source, base, indices } => return self.gep(source, base, indices, ty),
            ICmp { lhs, rhs, .. } => return self.compare(false, lhs, rhs, ty),
            FCmp { lhs, rhs, .. } => return self.compare(true, lhs, rhs, ty),
            Select { condition, if_true, if_false } => {
                return self.select([condition, if_true, if_false], ty);
            }
            ExtractElement { vector, index } => return self.extract_element(vector, index, ty),
            InsertElement { vector, element, index } => {
                return self.insert_element([vector, element, index], ty);
            }
            ShuffleVector { lhs, rhs, mask } => return self.shuffle([lhs, rhs, mask], ty),
        };
        require!(fits, "a constant does not fit its type {}", self.show(ty));
        Ok(())
    }
}
