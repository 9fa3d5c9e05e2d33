//! Reduces a constant expression to what a relocation can hold: `target - base + addend`.

use lanewright_ir::{BinaryOp, CastOp, Constant, IntPredicate, Module, TypeId, Value};
use lanewright_mir::Address;

/// What cannot be lowered, as a noun phrase.
pub type Refusal = &'static str;

pub const NO_RELOCATION: Refusal = "a constant expression that no relocation can express";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sum {
    pub target: Option<Address>,
    pub base: Option<Address>,
    /// Zero-extended from the width of the expression.
    pub addend: u128,
    /// Whether anything that acts like `target` when it is called will do.
    pub is_callee: bool,
}

impl Sum {
    fn of(addend: u128) -> Self {
        Self { addend, ..Self::default() }
    }

    fn address(address: Address) -> Self {
        Self { target: Some(address), ..Self::default() }
    }

    pub fn number(self) -> Result<u128, Refusal> {
        (self.target.is_none() && self.base.is_none()).then_some(self.addend).ok_or(NO_RELOCATION)
    }

    fn negated(self) -> Self {
        Self { target: self.base, base: self.target, ..Self::of(self.addend.wrapping_neg()) }
    }

    fn plus(mut self, mut other: Self) -> Result<Self, Refusal> {
        if self.target == other.base {
            (self.target, other.base) = (None, None);
        }
        if self.base == other.target {
            (self.base, other.target) = (None, None);
        }
        if self.target.and(other.target).or(self.base.and(other.base)).is_some() {
            return Err(NO_RELOCATION);
        }
        Ok(Self {
            target: self.target.or(other.target),
            base: self.base.or(other.base),
            addend: self.addend.wrapping_add(other.addend),
            is_callee: [self, other].iter().any(|sum| sum.target.is_some() && sum.is_callee),
        })
    }
}

pub fn sign_extend(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

/// The width of a scalar, or of each lane of a vector.
pub fn lane_bits(module: &Module, value: Value) -> u32 {
    module.types.min_bits(module.types.scalar(module.type_of(value))) as u32
}

fn lanes(module: &Module, value: Value) -> usize {
    module.types.lanes(module.type_of(value)).map_or(1, |count| count.min as usize)
}

/// One lane of a vector, or a scalar whatever the lane. An undefined result is zero.
pub fn evaluate(module: &Module, value: Value, lane: usize) -> Result<Sum, Refusal> {
    let bits = lane_bits(module, value);
    if !(1..=128).contains(&bits) || module.types.is_aggregate(module.type_of(value)) {
        return Err(NO_RELOCATION);
    }
    let operand = |value| evaluate(module, value, lane);
    let lane_of = |vector, lane: u128| match lane < lanes(module, vector) as u128 {
        true => evaluate(module, vector, lane as usize),
        false => Ok(Sum::default()),
    };
    let sum = match module.constant(value) {
        Constant::Null | Constant::Undef | Constant::Poison => Sum::default(),
        Constant::Int(number) => Sum::of(number.into()),
        Constant::WideInt(words) => Sum::of(u128::from(words[1]) << 64 | u128::from(words[0])),
        Constant::Float(number) => Sum::of(number),
        Constant::Global(global) | Constant::NoCfi(global) => Sum::address(Address::Global(global)),
        Constant::DsoLocalEquivalent(global) => {
            Sum { is_callee: true, ..Sum::address(Address::Global(global)) }
        }
        Constant::BlockAddress { function, block } if module.globals[function].is_emitted() => {
            Sum::address(Address::Label { function, label: block.0 })
        }
        Constant::Aggregate(members) => operand(members[lane])?,
        Constant::Data(bytes) => {
            let bytes = &bytes[lane * bits as usize / 8..][..bits as usize / 8];
            Sum::of(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u128::from(byte)))
        }
        Constant::Splat(element) => operand(element)?,
        Constant::Cast { op, value } => cast(op, operand(value)?, lane_bits(module, value), bits)?,
        Constant::Binary { op, lhs, rhs } => binary(op, operand(lhs)?, operand(rhs)?, bits)?,
        Constant::FNeg(value) => Sum::of(operand(value)?.number()? ^ 1 << (bits - 1)),
        Constant::Gep { source, base, indices } => {
            operand(base)?.plus(element_offset(module, source, indices, lane, bits)?)?
        }
        Constant::ICmp { predicate, lhs, rhs } => {
            let (left, right) = (operand(lhs)?.number()?, operand(rhs)?.number()?);
            Sum::of(compare(predicate, left, right, lane_bits(module, lhs)).into())
        }
        Constant::Select { condition, if_true, if_false } => {
            operand(if operand(condition)?.number()? != 0 { if_true } else { if_false })?
        }
        Constant::ExtractElement { vector, index } => lane_of(vector, operand(index)?.number()?)?,
        Constant::InsertElement { vector, element, index } => {
            operand(if operand(index)?.number()? == lane as u128 { element } else { vector })?
        }
        Constant::ShuffleVector { lhs, rhs, mask } => {
            let chosen = operand(mask)?.number()?;
            match chosen.checked_sub(lanes(module, lhs) as u128) {
                Some(chosen) => lane_of(rhs, chosen)?,
                None => lane_of(lhs, chosen)?,
            }
        }
        _ => return Err(NO_RELOCATION),
    };
    Ok(Sum { addend: sum.addend & u128::MAX >> (128 - bits), ..sum })
}

fn cast(op: CastOp, sum: Sum, from: u32, to: u32) -> Result<Sum, Refusal> {
    use CastOp::*;
    match op {
        Bitcast if from == to => Ok(sum),
        Trunc | PtrToInt | IntToPtr | AddrSpaceCast if to <= from => Ok(sum),
        // An address within an object does not wrap, so its offset keeps its sign.
        PtrToInt if sum.target.is_some() && sum.base.is_none() => {
            Ok(Sum { addend: sign_extend(sum.addend, from) as u128, ..sum })
        }
        ZExt | PtrToInt | IntToPtr | AddrSpaceCast => sum.number().map(Sum::of),
        SExt => Ok(Sum::of(sign_extend(sum.number()?, from) as u128)),
        _ => Err(NO_RELOCATION),
    }
}

fn binary(op: BinaryOp, lhs: Sum, rhs: Sum, bits: u32) -> Result<Sum, Refusal> {
    use BinaryOp::*;
    let (left, right) = match op {
        Add => return lhs.plus(rhs),
        Sub => return lhs.plus(rhs.negated()),
        _ => (lhs.number()?, rhs.number()?),
    };
    let (signed_left, signed_right) = (sign_extend(left, bits), sign_extend(right, bits));
    let shift = right.min(127) as u32;
    Ok(Sum::of(match op {
        Mul => left.wrapping_mul(right),
        UDiv => left.checked_div(right).unwrap_or(0),
        URem => left.checked_rem(right).unwrap_or(0),
        SDiv => signed_left.checked_div(signed_right).unwrap_or(0) as u128,
        SRem => signed_left.checked_rem(signed_right).unwrap_or(0) as u128,
        Shl => left << shift,
        LShr => left >> shift,
        AShr => (signed_left >> shift) as u128,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        _ => return Err(NO_RELOCATION),
    }))
}

fn compare(predicate: IntPredicate, left: u128, right: u128, bits: u32) -> bool {
    predicate.holds_for(match predicate.is_signed() {
        true => sign_extend(left, bits).cmp(&sign_extend(right, bits)),
        false => left.cmp(&right),
    })
}

/// What the indices of a `getelementptr` add to a pointer of this many `bits`.
fn element_offset(
    module: &Module,
    mut ty: TypeId,
    indices: &[Value],
    lane: usize,
    bits: u32,
) -> Result<Sum, Refusal> {
    let types = &module.types;
    let mut offset = Sum::default();
    for (position, &index) in indices.iter().enumerate() {
        let (count, width) = (evaluate(module, index, lane)?, lane_bits(module, index));
        let step = match position {
            0 => Some((ty, types.alloc_size(ty))),
            _ => types.element_and_stride(ty),
        };
        let Some((element, stride)) = step else {
            let number = count.number()? as usize;
            let field = *types.fields(ty).get(number).ok_or(NO_RELOCATION)?;
            let start = types.field_offset(std::mem::replace(&mut ty, field), number);
            offset = offset.plus(Sum::of(start.fixed().ok_or(NO_RELOCATION)? as u128))?;
            continue;
        };
        ty = element;
        // An address can be an index as long as it is neither scaled nor extended.
        offset = offset.plus(if stride.fixed() == Some(1) && width >= bits {
            count
        } else {
            let bytes = stride * sign_extend(count.number()?, width) as i64;
            Sum::of(bytes.fixed().ok_or(NO_RELOCATION)? as u128)
        })?;
    }
    Ok(offset)
}
