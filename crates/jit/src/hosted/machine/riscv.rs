//! The relocations of the RISC-V psABI, for code that is not relaxed.

use object::elf::*;

use super::{Field, Machine, Need, signed};

pub const MACHINE: Machine =
    Machine { elf_machine: EM_RISCV, need, addend: |_, _| 0, apply, write_stub };

fn need(kind: u32) -> Option<Need> {
    Some(match kind {
        R_RISCV_NONE | R_RISCV_RELAX => Need::Nothing,
        R_RISCV_64 | R_RISCV_32 | R_RISCV_32_PCREL | R_RISCV_PCREL_HI20 => Need::Address,
        R_RISCV_ADD8..=R_RISCV_SUB64 => Need::Address,
        R_RISCV_CALL | R_RISCV_CALL_PLT | R_RISCV_JAL | R_RISCV_PLT32 => Need::Call,
        R_RISCV_GOT_HI20 => Need::Slot,
        R_RISCV_TLS_GD_HI20 => Need::Descriptor,
        R_RISCV_PCREL_LO12_I | R_RISCV_PCREL_LO12_S => Need::LowPart,
        _ => return None,
    })
}

fn apply(kind: u32, mut field: Field, value: i64) -> Option<()> {
    let distance = field.distance_to(value);
    // The low part is signed, so the high part is rounded.
    let high = signed(distance.wrapping_add(0x800) >> 12, 20);
    match kind {
        R_RISCV_64 => field.data(8, value),
        R_RISCV_32 => field.unsigned_data(4, value),
        R_RISCV_32_PCREL | R_RISCV_PLT32 => field.signed_data(4, distance),
        R_RISCV_ADD8..=R_RISCV_ADD64 => field.add(1 << (kind - R_RISCV_ADD8), value),
        R_RISCV_SUB8..=R_RISCV_SUB64 => field.add(1 << (kind - R_RISCV_SUB8), value.wrapping_neg()),
        R_RISCV_PCREL_LO12_I => field.bits(20, 12, value),
        R_RISCV_PCREL_LO12_S => field.bits(7, 5, value).and(field.bits(25, 7, value >> 5)),
        R_RISCV_CALL | R_RISCV_CALL_PLT => {
            field.bits(12, 20, high?)?;
            field.later(1)?.bits(20, 12, distance)
        }
        R_RISCV_JAL => {
            let distance = signed(distance, 21)?;
            let pieces = [(21, 10, 1), (20, 1, 11), (12, 8, 12), (31, 1, 20)];
            pieces.iter().try_for_each(|&(at, width, from)| field.bits(at, width, distance >> from))
        }
        _ => field.bits(12, 20, high?),
    }
}

fn write_stub(mut field: Field, slot: i64) -> Option<()> {
    field.words(&[0x0000_0317, 0x0003_3303, 0x0003_0067])?; // auipc t1; ld t1, (t1); jr t1
    apply(R_RISCV_CALL_PLT, field, slot)
}
