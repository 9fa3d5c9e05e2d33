//! LLVM's expressions as DWARF's. One that DWARF cannot say gives no location at all.
#![allow(non_upper_case_globals, reason = "the constants have the names that DWARF gives them")]

use gimli::constants::*;
use lanewright_mc::unwind::{sleb128, uleb128};

const FRAGMENT: u64 = 0x1000;
const CONVERT: u64 = 0x1001;
const ARGUMENT: u64 = 0x1005;
const EXTRACT_SIGNED: u64 = 0x1006;
const EXTRACT_UNSIGNED: u64 = 0x1007;

/// Some of the bits of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Fragment {
    pub offset: u64,
    pub size: u64,
}

/// Each operation with its operands, or `None` for one that is cut short.
fn operations(mut all: &[u64]) -> impl Iterator<Item = Option<(u64, &[u64])>> {
    std::iter::from_fn(move || {
        let operation = *all.split_off_first()?;
        let count = match u8::try_from(operation).map(DwOp) {
            Ok(DW_OP_bregx) => 2,
            Ok(DW_OP_constu | DW_OP_consts | DW_OP_plus_uconst | DW_OP_deref_size | DW_OP_regx) => {
                1
            }
            Ok(DwOp(0x70..=0x8f)) => 1,
            Ok(_) => 0,
            Err(_)
                if matches!(operation, FRAGMENT | CONVERT | EXTRACT_SIGNED | EXTRACT_UNSIGNED) =>
            {
                2
            }
            Err(_) => 1,
        };
        Some(all.split_off(..count).map(|operands| (operation, operands)))
    })
}

pub(crate) fn split_fragment(all: &[u64]) -> (&[u64], Option<Fragment>) {
    match operations(all).last() {
        Some(Some((FRAGMENT, &[offset, size]))) => {
            let [offset, size] = [offset, size].map(|bits| bits & u64::from(u32::MAX));
            (&all[..all.len() - 3], Some(Fragment { offset, size }))
        }
        _ => (all, None),
    }
}

/// Ends a part of a variable, unless it has no bits.
pub(crate) fn piece(out: &mut Vec<u8>, bits: u64) {
    if bits > 0 && bits.is_multiple_of(8) {
        out.push(DW_OP_piece.0);
        uleb128(out, bits / 8);
    } else if bits > 0 {
        out.push(DW_OP_bit_piece.0);
        uleb128(out, bits);
        out.push(0);
    }
}

pub(crate) fn constant(out: &mut Vec<u8>, value: u64) {
    if value < 32 {
        out.push(DW_OP_lit0.0 + value as u8);
    } else {
        out.push(DW_OP_constu.0);
        uleb128(out, value);
    }
}

pub(crate) fn add(out: &mut Vec<u8>, value: i64) {
    if value > 0 {
        out.push(DW_OP_plus_uconst.0);
        uleb128(out, value as u64);
    } else if value < 0 {
        constant(out, value.unsigned_abs());
        out.push(DW_OP_minus.0);
    }
}

/// Extends the lowest `bits` of the top of the stack, whose entries have `width` bits.
pub(crate) fn extend(out: &mut Vec<u8>, bits: u64, width: u64, is_signed: bool) {
    if bits >= width {
    } else if is_signed {
        for shift in [DW_OP_shl, DW_OP_shra] {
            constant(out, width - bits);
            out.push(shift.0);
        }
    } else {
        constant(out, (1 << bits) - 1);
        out.push(DW_OP_and.0);
    }
}

fn copy_one(operation: u64, operands: &[u64], out: &mut Vec<u8>) -> Option<()> {
    let operation = DwOp(operation.try_into().ok()?);
    out.push(operation.0);
    match (operation, operands) {
        (DW_OP_bregx, &[register, offset]) => {
            uleb128(out, register);
            sleb128(out, offset as i64);
        }
        (DW_OP_deref_size, &[size]) => out.push(size as u8),
        (DW_OP_consts | DwOp(0x70..=0x8f), &[number]) => sleb128(out, number as i64),
        (_, &[number]) => uleb128(out, number),
        // Those that move the stack's entries or compute with them, the comparisons and literals.
        (DW_OP_deref | DW_OP_stack_value | DW_OP_push_object_address, _) => {}
        (DwOp(0x12..=0x14 | 0x16 | 0x17 | 0x19..=0x27 | 0x29..=0x2e | 0x30..=0x4f), _) => {}
        _ => return None,
    }
    Some(())
}

/// For an expression that has none of LLVM's own operations.
pub(crate) fn copy(all: &[u64], out: &mut Vec<u8>) -> Option<()> {
    operations(all).try_for_each(|each| each.and_then(|it| copy_one(it.0, it.1, out)))
}

/// Appends the location that `all` computes from its arguments, which `push` puts on the stack,
/// extended with or without their sign. `is_address` is for the operations of a declaration.
pub(crate) fn compute(
    all: &[u64],
    is_address: bool,
    width: u64,
    out: &mut Vec<u8>,
    mut push: impl FnMut(usize, bool, &mut Vec<u8>) -> Option<()>,
) -> Option<()> {
    let has = |wanted: &[DwOp]| {
        operations(all).flatten().any(|it| wanted.iter().any(|op| it.0 == op.0.into()))
    };
    let is_signed = has(&[DW_OP_shra, DW_OP_div, DW_OP_lt, DW_OP_le, DW_OP_gt, DW_OP_ge]);
    if is_signed && has(&[DW_OP_shr, DW_OP_mod]) {
        return None;
    }
    if !operations(all).flatten().any(|it| it.0 == ARGUMENT) {
        push(0, is_signed, out)?;
    }
    // A conversion takes two operations: what the value is, and what it becomes.
    let (mut source, mut last) = (None, (0, 0));
    for each in operations(all) {
        let (operation, operands) = each?;
        last = (operation, out.len());
        match (operation, operands) {
            (ARGUMENT, &[number]) => push(number as usize, is_signed, out)?,
            (CONVERT, &[bits @ 1..=64, encoding]) if bits <= width => match source.take() {
                Some((from, was_signed)) if from < bits => extend(out, from, width, was_signed),
                Some(_) => extend(out, bits, width, is_signed),
                None => source = Some((bits, encoding == DW_ATE_signed.0.into())),
            },
            (EXTRACT_SIGNED | EXTRACT_UNSIGNED, _) => return None,
            _ => copy_one(operation, operands, out)?,
        }
    }
    // What does not end as a value is a place in memory, and then a last load is implied.
    match u8::try_from(last.0).map(DwOp) {
        Ok(DW_OP_deref) if !is_address => out.truncate(last.1),
        Err(_) if !is_address => out.push(DW_OP_stack_value.0),
        _ => {}
    }
    Some(())
}
