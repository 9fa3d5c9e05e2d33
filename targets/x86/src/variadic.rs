//! Variable argument lists (psABI section 3.5.7).
//!
//! A variadic function saves the argument registers that its named arguments left. A `va_list`
//! counts through the general ones, through the vector ones and through the stack.

use lanewright_isel::call::{Entry, Pinned, Usage};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{IntPredicate, MemAccess, SlotKind, Type, Unsupported, VirtReg};
use lanewright_support::{Align, ByteSize};

use crate::abi::{FLOAT_ARGUMENTS, GENERAL_ARGUMENTS, is_general};
use crate::reg::EAX;

pub(crate) const LIST_SIZE: u64 = 24;

/// The fields of a `va_list`.
const GENERAL_OFFSET: i64 = 0;
const FLOAT_OFFSET: i64 = 4;
const OVERFLOW_AREA: i64 = 8;
const SAVE_AREA: i64 = 16;
const LIST: MemAccess = MemAccess::new(Type::NONE, Align::covering(8));

/// Where each kind of register ends in the save area.
const GENERAL_END: i64 = 48;
const FLOAT_END: i64 = 176;

/// The general registers, the vector registers, and last the caller's count of those.
pub(crate) fn registers(b: &mut Builder, usage: Usage) -> Pinned {
    let general = GENERAL_ARGUMENTS[usage.general_registers.into()..]
        .iter()
        .map(|&register| (register, Type::I64));
    let float = FLOAT_ARGUMENTS[usage.float_registers.into()..]
        .iter()
        .map(|&register| (register, Type::I64.times(2)));
    general
        .chain(float)
        .chain([(EAX, Type::I32)])
        .map(|(register, ty)| (register, b.register(ty)))
        .collect()
}

fn first_offsets(usage: Usage) -> [i64; 2] {
    [i64::from(usage.general_registers) * 8, GENERAL_END + i64::from(usage.float_registers) * 16]
}

pub(crate) fn save_registers(b: &mut Builder, entry: &Entry) -> VirtReg {
    let memory = MemAccess::new(Type::NONE, Align::covering(16));
    let area = b.stack_object(SlotKind::Local, ByteSize::of(FLOAT_END), memory.align);
    let [general, float] = first_offsets(entry.usage);
    let offsets = (general..GENERAL_END).step_by(8).chain((float..FLOAT_END).step_by(16));
    for (offset, &(_, value)) in offsets.zip(&entry.variadic) {
        b.store_part(value, area, offset, memory);
    }
    area
}

pub(crate) fn start(b: &mut Builder, list: VirtReg, entry: &Entry) {
    let [general, float] = first_offsets(entry.usage).map(|offset| b.constant(Type::I32, offset));
    let incoming = b.frame_area(SlotKind::Incoming);
    let overflow = b.offset(incoming, entry.usage.stack_size.into());
    let saved = entry.save_area.expect("a variadic function");
    for (value, field) in [
        (general, GENERAL_OFFSET),
        (float, FLOAT_OFFSET),
        (overflow, OVERFLOW_AREA),
        (saved, SAVE_AREA),
    ] {
        b.store_part(value, list, field, LIST);
    }
}

pub(crate) fn next(b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
    if ty.bits().is_none_or(|bits| bits > 128 && !b.context.legality.holds(ty)) {
        return Err(Unsupported::new(format_args!("va_arg of {ty}")));
    }
    let size = ty.natural_align().bytes().max(8) as i64;
    let address = if ty == Type::F80 || size > 16 {
        b.next_stack_argument(list, OVERFLOW_AREA, size)
    } else {
        let (field, end, step) = if is_general(ty) {
            (GENERAL_OFFSET, GENERAL_END, size)
        } else {
            (FLOAT_OFFSET, FLOAT_END, 16)
        };
        let offset = b.load_part(Type::I32, list, field, LIST);
        let is_saved = b.icmp(IntPredicate::Ule, offset, end - step);
        b.choose(is_saved, |b, is_saved| {
            if !is_saved {
                return b.next_stack_argument(list, OVERFLOW_AREA, size);
            }
            let advanced = b.add(offset, step);
            b.store_part(advanced, list, field, LIST);
            let (area, offset) =
                (b.load_part(b.pointer_type(), list, SAVE_AREA, LIST), b.zext(Type::I64, offset));
            b.ptr_add(area, offset)
        })
    };
    Ok(b.load_part(ty, address, 0, LIST))
}
