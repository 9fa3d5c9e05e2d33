//! A constants block, of the module or of a function.
//!
//! Each record adds exactly one constant to the pool, so a reference to a later constant is known
//! before that constant is read.

use lanewright_ir::{
    AsmFlags, BlockId, Constant, ConstantPool, FloatFormat, GlobalId, InlineAsm, TypeId, TypeKind,
    Types, Value,
};

use super::attributes::skip_range;
use super::operators::{self, Predicate};
use super::stream::{BlockHeader, Entry, Fields, Record, bytes, signed};
use super::{Index, Result, block_id};

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_GEP: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_INBOUNDS_GEP: u64 = 20;
const BLOCK_ADDRESS: u64 = 21;
const DATA: u64 = 22;
const OLD_INRANGE_GEP: u64 = 24;
const UNARY: u64 = 25;
const POISON: u64 = 26;
const DSO_LOCAL_EQUIVALENT: u64 = 27;
const NO_CFI: u64 = 29;
const INLINE_ASM: u64 = 30;
const INRANGE_GEP: u64 = 31;
const GEP: u64 = 32;
const OLD_PTR_AUTH: u64 = 33;
const PTR_AUTH: u64 = 34;

const WRONG_TYPE: &str = "a constant does not fit its type";
const MISSING: &str = "reference to a constant that does not exist";

/// What the numbers in a block refer to.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub index: &'s Index<'s>,
    pub types: &'s Types,
    /// The module's pool, if the block belongs to a function.
    pub module: Option<&'s ConstantPool>,
    /// The number of the block's first constant.
    pub first: usize,
}

#[derive(Default)]
pub struct ConstantReader {
    values: Vec<Value>,
    words: Vec<u64>,
    bytes: Vec<u8>,
    /// The words of wide integers in the pool.
    words_stored: usize,
    /// One more than the highest position in the pool that has been referred to.
    needed: u64,
    /// Vectors that were written as one number, with that number's words.
    splats: Vec<(Value, Vec<u64>)>,
}

impl ConstantReader {
    pub fn read(
        &mut self,
        scope: Scope,
        header: BlockHeader,
        record: &mut Record,
        pool: &mut ConstantPool,
    ) -> Result<()> {
        (self.needed, self.words_stored) = (0, 0);
        let (mut block, mut ty) = (scope.index.enter(header), TypeId::I32);
        loop {
            match block.next(record)? {
                Entry::Record(SET_TYPE) => ty = scope.index.ty(record.fields().next()?)?,
                Entry::Record(code) => {
                    let constant = self.constant(scope, pool, ty, code, record.fields())?;
                    pool.push(ty, constant);
                }
                Entry::Block(_) => {}
                Entry::End if self.needed > pool.len() as u64 => return Err(MISSING),
                Entry::End if pool.len() >= Value::LIMIT / 2 => return Err("too many constants"),
                Entry::End => return Ok(()),
            }
        }
    }

    /// Completes the vectors that were written as one number. Their scalars have no number, so
    /// they enter the pool after everything that has one.
    pub fn add_splat_scalars(&mut self, types: &Types, pool: &mut ConstantPool) {
        for (vector, words) in self.splats.drain(..) {
            let ty = pool.type_of(vector);
            let scalar = pool.push(types.scalar(ty), number(types, types.scalar(ty), &words));
            pool.set(vector, ty, Constant::Splat(scalar));
        }
    }

    /// Drops what is left of a block that had an error.
    pub fn reset(&mut self) {
        self.splats.clear();
    }

    #[inline(always)]
    fn constant(
        &mut self,
        scope: Scope,
        pool: &ConstantPool,
        ty: TypeId,
        code: u64,
        mut fields: Fields,
    ) -> Result<Constant<'_>> {
        let types = scope.types;
        Ok(match (code, types.kind(ty)) {
            (INTEGER, TypeKind::Int(bits @ ..=64)) => {
                Constant::Int(signed(fields.next()?) & u64::MAX >> (64 - bits))
            }
            (NULL, TypeKind::Int(..=64)) => Constant::Int(0),
            (INTEGER | WIDE_INTEGER | FLOAT, _) | (NULL, TypeKind::Int(_) | TypeKind::Float(_)) => {
                self.read_words(scope, types.scalar(ty), code, fields)?;
                if types.lanes(ty).is_none() {
                    return Ok(number(types, ty, &self.words));
                }
                self.splats.push((pool.value_at(pool.len()), self.words.clone()));
                Constant::Poison
            }
            (NULL, _) => Constant::Null,
            (UNDEF, _) => Constant::Undef,
            (POISON, _) => Constant::Poison,
            (STRING | C_STRING, _) => {
                self.bytes.clear();
                self.bytes.extend(bytes(fields.0).chain((code == C_STRING).then_some(0)));
                Constant::Data(&self.bytes)
            }
            (DATA, TypeKind::Array { element, .. } | TypeKind::Vector { element, .. }) => {
                let bits @ (8 | 16 | 32 | 64) = types.min_bits(element) as usize else {
                    return Err(WRONG_TYPE);
                };
                self.bytes.clear();
                for element in fields.0 {
                    self.bytes.extend_from_slice(&element.to_le_bytes()[..bits / 8]);
                }
                Constant::Data(&self.bytes)
            }
            (DATA, _) => return Err(WRONG_TYPE),
            (INLINE_ASM, _) => {
                let [_function_type, flags, len] = fields.array()?;
                let template = fields.take(len)?;
                let len = fields.next()?;
                self.bytes.clear();
                self.bytes.extend(bytes(template).chain(bytes(fields.take(len)?)));
                let (template, constraints) = self.bytes.split_at(template.len());
                let flags = AsmFlags::from_bits_truncate(flags as u8);
                Constant::InlineAsm(InlineAsm { template, constraints, flags })
            }
            _ => self.composite(scope, pool, ty, code, fields)?,
        })
    }

    /// Leaves the bits of a scalar number in `words`.
    fn read_words(
        &mut self,
        scope: Scope,
        ty: TypeId,
        code: u64,
        mut fields: Fields,
    ) -> Result<()> {
        let (words, bits) = (&mut self.words, scope.types.min_bits(ty));
        let mut fill = 0;
        words.clear();
        match (code, scope.types.kind(ty)) {
            (NULL, _) => {}
            (INTEGER, TypeKind::Int(_)) => {
                words.push(signed(fields.next()?));
                fill = (words[0] as i64 >> 63) as u64;
            }
            (WIDE_INTEGER, TypeKind::Int(_)) => words.extend(fields.0.iter().copied().map(signed)),
            // The top 64 bits come first, and then the low 16.
            (FLOAT, TypeKind::Float(FloatFormat::X87)) => {
                let [high, low] = fields.array()?;
                words.extend([high << 16 | low & 0xffff, high >> 48]);
            }
            (FLOAT, TypeKind::Float(_)) => words.extend(fields.take(bits.div_ceil(64))?),
            _ => return Err(WRONG_TYPE),
        }
        let count = bits.div_ceil(64) as usize;
        self.words_stored += count;
        if self.words_stored > scope.index.growth_limit() {
            return Err("too many very wide integers");
        }
        words.resize(count, fill);
        words[count - 1] &= u64::MAX >> (bits.wrapping_neg() % 64);
        Ok(())
    }

    /// A constant that refers to others.
    fn composite(
        &mut self,
        scope: Scope,
        pool: &ConstantPool,
        ty: TypeId,
        code: u64,
        mut fields: Fields,
    ) -> Result<Constant<'_>> {
        let needed = &mut self.needed;
        let mut value = |number: u64| {
            let position = match scope.module {
                None => number,
                Some(module) if number < scope.index.value_count as u64 => {
                    return Ok(module.value_at(number as usize));
                }
                Some(_) => number.checked_sub(scope.first as u64).ok_or(MISSING)?,
            };
            *needed = position.saturating_add(1).max(*needed);
            Ok(pool.value_at(position as usize))
        };
        let global = |number| global(scope.module.unwrap_or(pool), number);
        self.values.clear();
        Ok(match code {
            AGGREGATE => {
                for &member in fields.0 {
                    self.values.push(value(member)?);
                }
                Constant::Aggregate(&self.values)
            }
            OLD_GEP | OLD_INBOUNDS_GEP | OLD_INRANGE_GEP | INRANGE_GEP | GEP => {
                let source = scope.index.ty(fields.next()?)?;
                if !matches!(code, OLD_GEP | OLD_INBOUNDS_GEP) {
                    let _flags = fields.next()?;
                }
                if code == INRANGE_GEP {
                    let bits = fields.next()?;
                    skip_range(&mut fields, bits)?;
                }
                let base = value(fields.array::<2>()?[1])?;
                while !fields.is_empty() {
                    let [_type, index] = fields.array()?;
                    self.values.push(value(index)?);
                }
                Constant::Gep { source, base, indices: &self.values }
            }
            CAST => {
                let [op, _type, operand] = fields.array()?;
                Constant::Cast { op: operators::cast(op)?, value: value(operand)? }
            }
            BINARY => {
                let [op, lhs, rhs] = fields.array()?;
                let op = operators::binary(op, scope.types.is_float(scope.types.scalar(ty)))?;
                Constant::Binary { op, lhs: value(lhs)?, rhs: value(rhs)? }
            }
            UNARY => Constant::FNeg(value(fields.array::<2>()?[1])?),
            COMPARE => {
                let [_type, lhs, rhs, predicate] = fields.array()?;
                let (lhs, rhs) = (value(lhs)?, value(rhs)?);
                match operators::predicate(predicate)? {
                    Predicate::Int(predicate) => Constant::ICmp { predicate, lhs, rhs },
                    Predicate::Float(predicate) => Constant::FCmp { predicate, lhs, rhs },
                }
            }
            SELECT => {
                let [condition, if_true, if_false] = fields.array()?.map(value);
                Constant::Select { condition: condition?, if_true: if_true?, if_false: if_false? }
            }
            EXTRACT_ELEMENT => {
                let [_, vector, _, index] = fields.array()?;
                Constant::ExtractElement { vector: value(vector)?, index: value(index)? }
            }
            INSERT_ELEMENT => {
                let [vector, element, _, index] = fields.array()?;
                let (vector, element) = (value(vector)?, value(element)?);
                Constant::InsertElement { vector, element, index: value(index)? }
            }
            SHUFFLE | RESIZING_SHUFFLE => {
                fields.take((code == RESIZING_SHUFFLE).into())?;
                let [lhs, rhs, mask] = fields.array()?.map(value);
                Constant::ShuffleVector { lhs: lhs?, rhs: rhs?, mask: mask? }
            }
            BLOCK_ADDRESS => {
                let [_type, function, block] = fields.array()?;
                Constant::BlockAddress { function: global(function)?, block: block_number(block) }
            }
            DSO_LOCAL_EQUIVALENT => Constant::DsoLocalEquivalent(global(fields.array::<2>()?[1])?),
            NO_CFI => Constant::NoCfi(global(fields.array::<2>()?[1])?),
            OLD_PTR_AUTH | PTR_AUTH => return Err("ptrauth constants are not supported"),
            _ => return Err("unknown kind of constant"),
        })
    }
}

/// Adds to the module's pool each `blockaddress` that the function in `header` takes of another
/// function, since that other one is decoded without a look at this one.
pub fn hoist_block_addresses(
    index: &Index,
    (user, header): (GlobalId, BlockHeader),
    record: &mut Record,
    pool: &mut ConstantPool,
) -> Result<()> {
    // A body starts with the number of its blocks, and then has its constants.
    let mut block = index.enter(header);
    block.next(record)?;
    let Entry::Block(nested @ BlockHeader { id: block_id::CONSTANTS, .. }) = block.next(record)?
    else {
        return Ok(());
    };
    let mut block = index.enter(nested);
    while let Some(code) = block.next_record(record)? {
        if code == BLOCK_ADDRESS {
            let [_type, owner, block] = record.fields().array()?;
            let function = global(pool, owner)?;
            if function != user {
                let ty = pool.type_of(pool.value_at(owner as usize));
                pool.push(ty, Constant::BlockAddress { function, block: block_number(block) });
            }
        }
    }
    Ok(())
}

/// The global that a value of the module is.
fn global(module: &ConstantPool, number: u64) -> Result<GlobalId> {
    let known = (number < module.len() as u64).then(|| module.value_at(number as usize));
    known.and_then(|value| module.global(value)).ok_or("a constant needs a global")
}

/// Saturates, so that `Body::finish` sees an excess.
fn block_number(number: u64) -> BlockId {
    BlockId(number.try_into().unwrap_or(u32::MAX))
}

fn number<'w>(types: &Types, ty: TypeId, words: &'w [u64]) -> Constant<'w> {
    match words {
        _ if types.is_float(ty) => {
            Constant::Float(words.iter().rfold(0, |bits, &word| bits << 64 | u128::from(word)))
        }
        &[word] => Constant::Int(word),
        _ => Constant::WideInt(words),
    }
}
