//! Variable argument lists, as the appendix of the Procedure Call Standard lays them out.
//!
//! A variadic function saves the argument registers that its named arguments left. For each kind,
//! a `va_list` has the top of those and a negative offset from it, which counts up to zero.

use lanewright_isel::call::{Entry, Pinned, Usage};
use lanewright_isel::{Builder, Result};
use lanewright_mir::{IntPredicate, MemAccess, SlotKind, Type, Unsupported, VirtReg};
use lanewright_support::{Align, ByteSize};

use crate::abi::{REGISTERS, STACK, is_general, register};
use crate::reg::X8;

pub(crate) const LIST_SIZE: u64 = 32;

const LIST: MemAccess = MemAccess::new(Type::NONE, Align::covering(8));
/// The field of a `va_list` that points to the next argument on the stack.
const NEXT_ON_STACK: i64 = 0;

/// One kind of register: the type that fills one, its two fields, and its top in the save area.
struct Kind {
    ty: Type,
    top_field: i64,
    offset_field: i64,
    top: i64,
}

const GENERAL: Kind = Kind { ty: Type::I64, top_field: 8, offset_field: 24, top: 64 };
const VECTOR: Kind = Kind { ty: Type::F128, top_field: 16, offset_field: 28, top: 192 };

impl Kind {
    fn size(&self) -> i64 {
        self.ty.store_size().fixed
    }

    fn offset_of(&self, number: u8) -> i64 {
        (i64::from(number) - i64::from(REGISTERS)) * self.size()
    }
}

/// Each kind with the number of its first register that no named argument has.
fn kinds(usage: Usage) -> [(Kind, u8); 2] {
    [(GENERAL, usage.general_registers), (VECTOR, usage.float_registers)]
}

pub(crate) fn registers(b: &mut Builder, usage: Usage) -> Pinned {
    let mut unnamed = Pinned::new();
    for (Kind { ty, .. }, first) in kinds(usage) {
        unnamed.extend((first..REGISTERS).map(|number| (register(ty, number), b.register(ty))));
    }
    // A thunk does not know whether it forwards the address of a result.
    unnamed.push((X8, b.register(Type::I64)));
    unnamed
}

pub(crate) fn save_registers(b: &mut Builder, entry: &Entry) -> VirtReg {
    let area = b.stack_object(SlotKind::Local, ByteSize::of(VECTOR.top), STACK);
    let offsets = kinds(entry.usage).into_iter().flat_map(|(kind, first)| {
        (first..REGISTERS).map(move |number| kind.top + kind.offset_of(number))
    });
    for (offset, &(_, value)) in offsets.zip(&entry.variadic) {
        b.store_part(value, area, offset, MemAccess::new(Type::NONE, STACK));
    }
    area
}

pub(crate) fn start(b: &mut Builder, list: VirtReg, entry: &Entry) {
    let incoming = b.frame_area(SlotKind::Incoming);
    let on_stack = b.offset(incoming, entry.usage.stack_size.into());
    b.store_part(on_stack, list, NEXT_ON_STACK, LIST);
    for (kind, first) in kinds(entry.usage) {
        let top = b.offset(entry.save_area.expect("a variadic function"), kind.top);
        let offset = b.constant(Type::I32, kind.offset_of(first));
        b.store_part(top, list, kind.top_field, LIST);
        b.store_part(offset, list, kind.offset_field, LIST);
    }
}

pub(crate) fn next(b: &mut Builder, list: VirtReg, ty: Type) -> Result<VirtReg> {
    if !ty
        .bits()
        .is_some_and(|bits| if ty.is_vector() { bits == 64 || bits == 128 } else { bits <= 128 })
    {
        return Err(Unsupported::new(format_args!("va_arg of {ty}")));
    }
    let kind = if is_general(ty) { GENERAL } else { VECTOR };
    let size = ty.natural_align().bytes().max(8) as i64;
    let step = size.max(kind.size());
    let offset = b.load_part(Type::I32, list, kind.offset_field, LIST);
    let padded = b.add(offset, step - 1);
    let offset = b.and(padded, -step);
    let is_saved = b.icmp(IntPredicate::Slt, offset, 0);
    let address = b.choose(is_saved, |b, is_saved| {
        let advanced = if is_saved { b.add(offset, step) } else { offset };
        b.store_part(advanced, list, kind.offset_field, LIST);
        if !is_saved {
            return b.next_stack_argument(list, NEXT_ON_STACK, size);
        }
        let top = b.load_part(b.pointer_type(), list, kind.top_field, LIST);
        let offset = b.sext(Type::I64, offset);
        b.ptr_add(top, offset)
    });
    Ok(b.load_part(ty, address, 0, LIST))
}
