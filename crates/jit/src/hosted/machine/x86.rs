//! The relocations of the System V psABI for x86-64.

use object::elf::*;

use super::{Field, Machine, Need};

pub const MACHINE: Machine =
    Machine { elf_machine: EM_X86_64, need, addend: |_, _| 0, apply, write_stub };

fn need(kind: u32) -> Option<Need> {
    Some(match kind {
        R_X86_64_NONE => Need::Nothing,
        R_X86_64_64 | R_X86_64_32 | R_X86_64_32S => Need::Address,
        R_X86_64_PC64 | R_X86_64_PC32 | R_X86_64_PC16 | R_X86_64_PC8 => Need::Address,
        R_X86_64_PLT32 => Need::Call,
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => Need::Slot,
        R_X86_64_TLSGD => Need::Descriptor,
        _ => return None,
    })
}

fn apply(kind: u32, mut field: Field, value: i64) -> Option<()> {
    let distance = field.distance_to(value);
    match kind {
        R_X86_64_64 => field.data(8, value),
        R_X86_64_32 => field.unsigned_data(4, value),
        R_X86_64_32S => field.signed_data(4, value),
        R_X86_64_PC64 => field.data(8, distance),
        R_X86_64_PC16 => field.signed_data(2, distance),
        R_X86_64_PC8 => field.signed_data(1, distance),
        _ => field.signed_data(4, distance),
    }
}

fn write_stub(mut field: Field, slot: i64) -> Option<()> {
    let distance = i32::try_from(field.distance_to(slot) - 6).ok()?;
    field.bytes.fill(0xcc);
    field.data(6, 0x25ff | i64::from(distance) << 16) // jmp *slot(%rip)
}
