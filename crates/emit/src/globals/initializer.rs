//! Lays out a variable's initial value as little-endian bytes and relocations.
//!
//! Zeros are never stored, so the work is bounded by what the input spells out.

use std::borrow::Cow;

use lanewright_ir::{self as ir, CastOp, Constant, TypeId, TypeKind, UnnamedAddr, Value};
use lanewright_mir::{Chunk, DataRelocation, Merge, Variable};

use super::expression::{NO_RELOCATION, Refusal, Sum, evaluate, lane_bits, sign_extend};

/// A shorter run of zeros is cheaper to store than to end a chunk at.
const LONG_GAP: u64 = 64;

pub fn lower<'a>(
    module: &'a ir::Module,
    global: &ir::Global,
    declared: &ir::Variable,
    value: Value,
) -> Result<Variable<'a>, Refusal> {
    let mut variable = Variable { constant: declared.constant, ..constant(module, value)? };
    if declared.constant && global.unnamed_addr == UnnamedAddr::Global {
        variable.merge = string_width(module, value).map_or(Merge::Whole, Merge::String);
    }
    Ok(variable)
}

pub fn constant<'a>(module: &'a ir::Module, value: Value) -> Result<Variable<'a>, Refusal> {
    let size = module.types.alloc_size(module.type_of(value)).fixed().ok_or("a scalable type")?;
    let variable = Variable { size: size as u64, constant: true, ..Variable::default() };
    let mut writer = Writer { module, variable };
    writer.value(value, 0)?;
    Ok(writer.variable)
}

/// The bytes of each character, if `value` is an array of them whose only zero is the last.
fn string_width(module: &ir::Module, value: Value) -> Option<u8> {
    let TypeKind::Array { len, element } = module.types.kind(module.type_of(value)) else {
        return None;
    };
    let width = module.types.int_bits(element).filter(|bits| matches!(bits, 8 | 16 | 32))? / 8;
    let first_zero = match module.constant(value) {
        Constant::Null => 0,
        Constant::Data(bytes) if width == 1 => bytes.iter().position(|&byte| byte == 0)?,
        Constant::Data(bytes) => {
            bytes.chunks(width as usize).position(|unit| unit.iter().all(|&byte| byte == 0))?
        }
        _ => return None,
    };
    (first_zero as u64 + 1 == len).then_some(width as u8)
}

struct Writer<'a, 'input> {
    module: &'a ir::Module<'input>,
    variable: Variable<'a>,
}

impl<'a> Writer<'a, '_> {
    fn value(&mut self, value: Value, offset: u64) -> Result<(), Refusal> {
        let (module, types) = (self.module, &self.module.types);
        let ty = module.type_of(value);
        match (module.constant(value), types.kind(ty)) {
            (Constant::Null | Constant::Undef | Constant::Poison, _) => {}
            _ if types.min_bits(ty) == 0 => {}
            (Constant::Data(bytes), _) => {
                self.variable.chunks.push(Chunk { offset, bytes: bytes.into() });
            }
            (Constant::WideInt(words), _) => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                self.bytes(&bytes[..types.min_bits(ty).div_ceil(8) as usize], offset);
            }
            (Constant::Aggregate(members), TypeKind::Struct { .. }) => {
                for (field, &member) in members.iter().enumerate() {
                    self.value(member, offset + types.field_offset(ty, field).fixed as u64)?;
                }
            }
            (Constant::Aggregate(members), TypeKind::Array { element, .. }) => {
                let stride = types.alloc_size(element).fixed as u64;
                for (index, &member) in (0..).zip(members) {
                    self.value(member, offset + index * stride)?;
                }
            }
            // In memory these only append zeros to their operand.
            (Constant::Cast { op: CastOp::Bitcast, value }, _) => self.value(value, offset)?,
            (
                Constant::Cast { op: CastOp::ZExt | CastOp::PtrToInt, value },
                TypeKind::Int(bits),
            ) if bits > lane_bits(module, value) => {
                self.value(value, offset)?;
            }
            (_, TypeKind::Vector { count, element }) => {
                self.vector(value, count.min as usize, element, offset)?;
            }
            _ => self.scalar(evaluate(module, value, 0)?, lane_bits(module, value), offset)?,
        }
        Ok(())
    }

    /// Lanes are packed without padding, even where they end inside a byte.
    fn vector(
        &mut self,
        vector: Value,
        lanes: usize,
        element: TypeId,
        offset: u64,
    ) -> Result<(), Refusal> {
        let module = self.module;
        let bits = module.types.min_bits(element) as usize;
        let member = |lane: usize| match module.constant(vector) {
            Constant::Aggregate(members) => Some(members[lane]),
            Constant::Splat(member) => Some(member),
            _ => None,
        };
        if bits.is_multiple_of(8) {
            for lane in 0..lanes {
                let offset = offset + (lane * bits / 8) as u64;
                match member(lane) {
                    Some(member) => self.value(member, offset)?,
                    None => self.scalar(evaluate(module, vector, lane)?, bits as u32, offset)?,
                }
            }
            return Ok(());
        }
        let mut packed = vec![0; (lanes * bits).div_ceil(8)];
        for lane in 0..lanes {
            let narrow;
            let words = match member(lane).map(|member| module.constant(member)) {
                Some(Constant::WideInt(words)) => words,
                Some(Constant::Undef | Constant::Poison) => continue,
                _ => {
                    let number = evaluate(module, vector, lane)?.number()?;
                    narrow = [number as u64, (number >> 64) as u64];
                    &narrow
                }
            };
            for (bit, position) in (0..bits).zip(lane * bits..) {
                packed[position / 8] |=
                    ((words[bit / 64] >> (bit % 64) & 1) as u8) << (position % 8);
            }
        }
        self.bytes(&packed, offset);
        Ok(())
    }

    fn scalar(&mut self, sum: Sum, bits: u32, offset: u64) -> Result<(), Refusal> {
        match sum {
            Sum { target: Some(target), base, addend, is_callee }
                if matches!(bits, 8 | 16 | 32 | 64) =>
            {
                let (size, addend) = ((bits / 8) as u8, sign_extend(addend, bits) as i64);
                self.variable.relocations.push(DataRelocation {
                    offset,
                    size,
                    target,
                    base,
                    addend,
                    is_callee,
                });
            }
            Sum { target: None, base: None, addend, .. } => {
                self.bytes(&addend.to_le_bytes()[..bits.div_ceil(8) as usize], offset);
            }
            _ => return Err(NO_RELOCATION),
        }
        Ok(())
    }

    fn bytes(&mut self, bytes: &[u8], offset: u64) {
        if bytes.iter().all(|&byte| byte == 0) {
            return;
        }
        let Variable { chunks, relocations, .. } = &mut self.variable;
        if let Some(Chunk { offset: start, bytes: Cow::Owned(last) }) = chunks.last_mut()
            && offset - *start < last.len() as u64 + LONG_GAP
            && relocations.last().is_none_or(|relocation| relocation.offset < *start)
        {
            last.resize((offset - *start) as usize, 0);
            last.extend_from_slice(bytes);
        } else {
            chunks.push(Chunk { offset, bytes: bytes.to_vec().into() });
        }
    }
}
