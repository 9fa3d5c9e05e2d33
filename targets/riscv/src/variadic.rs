//! Variable argument lists.
//!
//! A variadic function stores the argument registers that its named arguments left just below the
//! arguments on the stack, so a `va_list` is one pointer that runs through both.

use lanewright_isel::call::{Entry, Pinned, Usage};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{MemAccess, SlotKind, Type, Unsupported, VirtReg};
use lanewright_support::{Align, ByteSize};

use crate::abi::GENERAL_ARGUMENTS;
use crate::{XLEN, XLEN_BYTES, XLEN_INT};

const SLOT: i64 = XLEN_BYTES as i64;
const SLOTS: MemAccess = MemAccess::new(Type::NONE, XLEN_INT.natural_align());

pub(crate) fn registers(b: &mut Builder, usage: Usage) -> Pinned {
    let unnamed = &GENERAL_ARGUMENTS[usage.general_registers.into()..];
    unnamed.iter().map(|&register| (register, b.register(XLEN_INT))).collect()
}

/// Returns the address of the first unnamed argument.
pub(crate) fn save_registers(b: &mut Builder, entry: &Entry) -> VirtReg {
    let size = entry.variadic.len() as i64 * SLOT;
    let incoming = b.stack_object(SlotKind::Incoming, ByteSize::of(size), Align::ONE);
    for (offset, &(_, value)) in (-size..).step_by(SLOT as usize).zip(&entry.variadic) {
        b.store_part(value, incoming, offset, SLOTS);
    }
    b.offset(incoming, if size > 0 { -size } else { entry.usage.stack_size.into() })
}

pub(crate) fn start(b: &mut Builder, list: VirtReg, entry: &Entry) {
    b.store_part(entry.save_area.expect("a variadic function"), list, 0, SLOTS);
}

pub(crate) fn next(b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
    if ty.is_vector() || ty.lane_bits() > 2 * XLEN {
        return Err(Unsupported::new(format_args!("va_arg of {ty}")));
    }
    let size = SLOT.max(ty.natural_align().bytes() as i64);
    let address = b.next_stack_argument(list, 0, size);
    Ok(b.load_part(ty, address, 0, SLOTS))
}
