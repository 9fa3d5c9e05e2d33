//! The type table.
//!
//! With typed pointers a type may name a struct that comes later: `%s = { [2 x %s]* }` lists the
//! array first. Such a record waits for the end of the table. Erasing the pointee breaks the cycle.

use lanewright_ir::{FloatFormat, MAX_TYPE_DEPTH, TargetType, TypeId, Types};
use lanewright_support::ElementCount;
use rustc_hash::FxHashMap;

use super::Result;
use super::stream::{Block, Fields, Record, string};

const COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

/// Returns the type for each of the bitcode's numbers.
pub fn read(mut block: Block, record: &mut Record, types: &mut Types) -> Result<Vec<TypeId>> {
    let mut reader = TypeReader {
        types,
        table: Vec::new(),
        waiting: FxHashMap::default(),
        members: Vec::new(),
        name: Vec::new(),
    };
    while let Some(code) = block.next_record(record)? {
        match code {
            COUNT => {}
            NAME => record.operands().clone_into(&mut reader.name),
            _ => reader.define(code, record.operands())?,
        }
    }
    for number in 0..reader.table.len() {
        reader.resolve(number, 0)?;
    }
    Ok(reader.table)
}

struct TypeReader<'t> {
    types: &'t mut Types,
    /// `NONE` for a type that is waiting.
    table: Vec<TypeId>,
    /// The code and the operands of each waiting record.
    waiting: FxHashMap<usize, (u64, Vec<u64>)>,
    members: Vec<TypeId>,
    /// The name for the next struct or target type.
    name: Vec<u64>,
}

impl TypeReader<'_> {
    fn define(&mut self, code: u64, operands: &[u64]) -> Result<()> {
        let known =
            |&number: &u64| self.table.get(number as usize).is_some_and(|ty| ty.some().is_some());
        let ty = if members(code, operands).iter().all(known) {
            self.build(code, operands)?
        } else {
            self.waiting.insert(self.table.len(), (code, operands.to_vec()));
            TypeId::NONE
        };
        self.table.push(ty);
        Ok(())
    }

    fn resolve(&mut self, number: usize, depth: u32) -> Result<()> {
        if *self.table.get(number).ok_or("reference to a type that does not exist")? != TypeId::NONE
        {
            return Ok(());
        }
        if depth > MAX_TYPE_DEPTH {
            return Err("type is nested too deeply");
        }
        let (code, operands) = self.waiting.remove(&number).ok_or("a type contains itself")?;
        for &member in members(code, &operands) {
            self.resolve(member as usize, depth + 1)?;
        }
        self.table[number] = self.build(code, &operands)?;
        Ok(())
    }

    /// Every member must be known.
    fn build(&mut self, code: u64, operands: &[u64]) -> Result<TypeId> {
        self.members.clear();
        self.members.extend(members(code, operands).iter().map(|&ty| self.table[ty as usize]));
        let (types, members, mut fields) = (&mut *self.types, &self.members, Fields(operands));
        match code {
            VOID => Ok(TypeId::VOID),
            LABEL => Ok(TypeId::LABEL),
            METADATA => Ok(TypeId::METADATA),
            TOKEN => Ok(TypeId::TOKEN),
            OPAQUE => Ok(TypeId::OPAQUE),
            X86_AMX => Ok(TypeId::X86_AMX),
            HALF => Ok(TypeId::float(FloatFormat::Half)),
            BFLOAT => Ok(TypeId::float(FloatFormat::BFloat)),
            FLOAT => Ok(TypeId::float(FloatFormat::Single)),
            DOUBLE => Ok(TypeId::float(FloatFormat::Double)),
            X86_FP80 => Ok(TypeId::float(FloatFormat::X87)),
            FP128 => Ok(TypeId::float(FloatFormat::Quad)),
            PPC_FP128 => Ok(TypeId::float(FloatFormat::DoubleDouble)),
            // As LLVM 20 and later read it.
            X86_MMX => types.vector(ElementCount::of(1), TypeId::I64),
            INTEGER => types.int(fields.next()?),
            POINTER => types.pointer(fields.next()?),
            TYPED_POINTER => types.pointer(operands.get(1).copied().unwrap_or(0)),
            ARRAY => types.array(fields.array::<2>()?[0], members[0]),
            VECTOR => {
                let min = fields.array::<2>()?[0].try_into().or(Err("a vector is too long"))?;
                types.vector(ElementCount { min, scalable: fields.optional() != 0 }, members[0])
            }
            LITERAL_STRUCT | NAMED_STRUCT => types.structure(members, fields.next()? != 0),
            FUNCTION => {
                let vararg = fields.array::<2>()?[0] != 0;
                types.function(members[0], &members[1..], vararg)
            }
            TARGET => {
                let count = fields.next()?;
                fields.take(count)?;
                let ints = fields.0.iter().map(|&int| int as u32).collect();
                let name = string(&std::mem::take(&mut self.name));
                types.target(TargetType { name, types: members.clone(), ints })
            }
            _ => Err("unknown kind of type"),
        }
    }
}

/// The operands that are the numbers of contained types.
fn members(code: u64, operands: &[u64]) -> &[u64] {
    let members = match (code, operands) {
        (ARRAY | VECTOR, _) => operands.get(1..2),
        (LITERAL_STRUCT | NAMED_STRUCT | FUNCTION, _) => operands.get(1..),
        (TARGET, [count, rest @ ..]) => rest.get(..*count as usize),
        _ => None,
    };
    members.unwrap_or_default()
}
