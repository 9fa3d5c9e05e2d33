//! Attribute groups, each for one position in a signature, and the lists that combine them.

use lanewright_ir::{Attributes, AttrsId, FunctionAttrs, FunctionFlags, ParamAttrs, ParamFlags};
use lanewright_support::Align;
use rustc_hash::FxHashMap;

use super::stream::{BlockHeader, Fields, Record, string};
use super::{Index, Result};

const ALIGN: u64 = 1;
const ALIGN_STACK: u64 = 25;
const VSCALE_RANGE: u64 = 74;

#[derive(Clone, Copy)]
enum Group {
    Function(FunctionAttrs),
    Return(ParamAttrs),
    Param(usize, ParamAttrs),
}

/// Returns the attributes for each of the bitcode's list numbers.
pub fn read(
    index: &Index,
    groups_header: BlockHeader,
    lists_header: BlockHeader,
    record: &mut Record,
    attributes: &mut Attributes,
) -> Result<Vec<AttrsId>> {
    let mut groups = FxHashMap::default();
    let mut block = index.enter(groups_header);
    while block.next_record(record)?.is_some() {
        let mut fields = record.fields();
        groups.insert(fields.next()?, group(fields, index, attributes)?);
    }

    let (mut lists, mut params) = (vec![AttrsId::EMPTY], Vec::new());
    let mut room = index.growth_limit();
    let mut block = index.enter(lists_header);
    while block.next_record(record)?.is_some() {
        let (mut function, mut ret) = Default::default();
        params.clear();
        for number in record.operands() {
            match *groups.get(number).ok_or("reference to attributes that do not exist")? {
                Group::Function(attrs) => function = attrs,
                Group::Return(attrs) => ret = attrs,
                Group::Param(position, attrs) => {
                    let growth = (position + 1).saturating_sub(params.len());
                    room = room.checked_sub(growth).ok_or("attributes of too many parameters")?;
                    params.resize(params.len() + growth, ParamAttrs::EMPTY);
                    params[position] = attrs;
                }
            }
        }
        lists.push(attributes.intern(function, ret, &params));
    }
    Ok(lists)
}

fn group(mut fields: Fields, index: &Index, attributes: &mut Attributes) -> Result<Group> {
    let position = fields.next()? as u32;
    let (mut function, mut param) = (FunctionAttrs::default(), ParamAttrs::EMPTY);
    let mut strings = Vec::new();
    while let Ok(form) = fields.next() {
        if let 3 | 4 = form {
            let key = terminated_string(&mut fields)?;
            let value = if form == 4 { terminated_string(&mut fields)? } else { String::new() };
            function.flags |= FunctionFlags::of_key(&key);
            strings.push((key, value));
            continue;
        }
        let kind = fields.next()?;
        function.flags |= function_flag(kind);
        param.flags |= param_flag(kind);
        match form {
            // No value, or a type that is left out.
            0 | 5 => {}
            1 => match (kind, fields.next()?) {
                (ALIGN, bytes) => param.align = Some(alignment(bytes)?),
                (ALIGN_STACK, bytes) => param.align_stack = Some(alignment(bytes)?),
                (VSCALE_RANGE, both) => {
                    function.vscale_range = Some(((both >> 32) as u32, both as u32));
                }
                _ => {}
            },
            6 => param.ty = index.ty(fields.next()?)?,
            7 => {
                let bits = fields.next()?;
                skip_range(&mut fields, bits)?;
            }
            8 => {
                let [count, bits] = fields.array()?;
                (0..count).try_for_each(|_| skip_range(&mut fields, bits))?;
            }
            _ => return Err("unknown form of attribute"),
        }
    }
    Ok(match position {
        u32::MAX => {
            let pairs = strings.iter().map(|(key, value)| (key.as_str(), value.as_str()));
            let strings = attributes.add_strings(pairs);
            Group::Function(FunctionAttrs { strings, align_stack: param.align_stack, ..function })
        }
        0 => Group::Return(param),
        _ => Group::Param(position as usize - 1, param),
    })
}

fn terminated_string(fields: &mut Fields) -> Result<String> {
    let len = fields.0.iter().take_while(|&&byte| byte != 0).count();
    Ok(string(&fields.take(len as u64 + 1)?[..len]))
}

fn alignment(bytes: u64) -> Result<Align> {
    Align::new(bytes).filter(|align| align.log2() <= 32).ok_or("invalid alignment in an attribute")
}

/// Skips the bounds of a range of integers. Wide ones start with the word count of each.
pub fn skip_range(fields: &mut Fields, bits: u64) -> Result<()> {
    let counts = if bits > 64 { fields.next()? } else { 1 << 32 | 1 };
    fields.take((counts >> 32) + (counts & 0xffff_ffff)).map(drop)
}

fn function_flag(kind: u64) -> FunctionFlags {
    match kind {
        6 => FunctionFlags::MIN_SIZE,
        7 => FunctionFlags::NAKED,
        10 => FunctionFlags::NO_BUILTIN,
        12 => FunctionFlags::NO_DUPLICATE,
        13 => FunctionFlags::NO_IMPLICIT_FLOAT,
        15 => FunctionFlags::NON_LAZY_BIND,
        16 => FunctionFlags::NO_RED_ZONE,
        17 => FunctionFlags::NO_RETURN,
        18 => FunctionFlags::NO_UNWIND,
        19 => FunctionFlags::OPT_SIZE,
        23 => FunctionFlags::RETURNS_TWICE,
        26 => FunctionFlags::SSP,
        27 => FunctionFlags::SSP_REQ,
        28 => FunctionFlags::SSP_STRONG,
        33 => FunctionFlags::UW_TABLE,
        35 => FunctionFlags::BUILTIN,
        36 => FunctionFlags::COLD,
        37 => FunctionFlags::OPT_NONE,
        43 => FunctionFlags::CONVERGENT,
        44 => FunctionFlags::SAFE_STACK,
        54 => FunctionFlags::STRICT_FP,
        56 => FunctionFlags::NO_CF_CHECK,
        58 => FunctionFlags::SHADOW_CALL_STACK,
        59 => FunctionFlags::SPECULATIVE_LOAD_HARDENING,
        64 => FunctionFlags::SANITIZE_MEMTAG,
        66 => FunctionFlags::NO_MERGE,
        67 => FunctionFlags::NULL_POINTER_IS_VALID,
        72 => FunctionFlags::HOT,
        84 => FunctionFlags::RETURN_THUNK_EXTERN,
        _ => FunctionFlags::empty(),
    }
}

fn param_flag(kind: u64) -> ParamFlags {
    match kind {
        3 => ParamFlags::BY_VAL,
        5 => ParamFlags::IN_REG,
        8 => ParamFlags::NEST,
        9 => ParamFlags::NO_ALIAS,
        22 => ParamFlags::RETURNED,
        24 => ParamFlags::SIGN_EXT,
        29 => ParamFlags::STRUCT_RET,
        34 => ParamFlags::ZERO_EXT,
        38 => ParamFlags::IN_ALLOCA,
        46 => ParamFlags::SWIFT_SELF,
        47 => ParamFlags::SWIFT_ERROR,
        60 => ParamFlags::IMM_ARG,
        65 => ParamFlags::PREALLOCATED,
        69 => ParamFlags::BY_REF,
        75 => ParamFlags::SWIFT_ASYNC,
        77 => ParamFlags::ELEMENT_TYPE,
        _ => ParamFlags::empty(),
    }
}
