//! The relocations of "ELF for the Arm 64-bit Architecture".

use object::elf::*;

use super::{Field, Machine, Need, signed};

const R_AARCH64_PLT32: u32 = 314;

pub const MACHINE: Machine =
    Machine { elf_machine: EM_AARCH64, need, addend: |_, _| 0, apply, write_stub };

fn need(kind: u32) -> Option<Need> {
    Some(match kind {
        R_AARCH64_NONE | R_AARCH64_TLSDESC_CALL => Need::Nothing,
        R_AARCH64_ABS64 | R_AARCH64_ABS32 => Need::Address,
        R_AARCH64_PREL64 | R_AARCH64_PREL32 | R_AARCH64_PREL16 => Need::Address,
        R_AARCH64_MOVW_UABS_G0..=R_AARCH64_MOVW_UABS_G3 => Need::Address,
        R_AARCH64_LD_PREL_LO19 | R_AARCH64_ADR_PREL_LO21 | R_AARCH64_ADR_PREL_PG_HI21 => {
            Need::Address
        }
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 | R_AARCH64_CONDBR19 | R_AARCH64_TSTBR14 => Need::Call,
        R_AARCH64_PLT32 => Need::Call,
        R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC => Need::Slot,
        R_AARCH64_TLSDESC_ADR_PAGE21 | R_AARCH64_TLSDESC_LD64_LO12 | R_AARCH64_TLSDESC_ADD_LO12 => {
            Need::Descriptor
        }
        _ => return low_scale(kind).map(|_| Need::Address),
    })
}

/// For the offset in a page: how many of its low bits the instruction leaves out.
fn low_scale(kind: u32) -> Option<u32> {
    Some(match kind {
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC | R_AARCH64_TLSDESC_ADD_LO12 => 0,
        R_AARCH64_LDST16_ABS_LO12_NC => 1,
        R_AARCH64_LDST32_ABS_LO12_NC => 2,
        R_AARCH64_LDST64_ABS_LO12_NC | R_AARCH64_LD64_GOT_LO12_NC => 3,
        R_AARCH64_TLSDESC_LD64_LO12 => 3,
        R_AARCH64_LDST128_ABS_LO12_NC => 4,
        _ => return None,
    })
}

fn apply(kind: u32, mut field: Field, value: i64) -> Option<()> {
    let distance = field.distance_to(value);
    let split = |mut field: Field, number| {
        field.bits(29, 2, signed(number, 21)?)?;
        field.bits(5, 19, number >> 2)
    };
    match kind {
        R_AARCH64_ABS64 => field.data(8, value),
        R_AARCH64_ABS32 => field.unsigned_data(4, value),
        R_AARCH64_PREL64 => field.data(8, distance),
        R_AARCH64_PREL32 | R_AARCH64_PLT32 => field.signed_data(4, distance),
        R_AARCH64_PREL16 => field.signed_data(2, distance),
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => field.bits(0, 26, signed(distance >> 2, 26)?),
        R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 => {
            field.bits(5, 19, signed(distance >> 2, 19)?)
        }
        R_AARCH64_TSTBR14 => field.bits(5, 14, signed(distance >> 2, 14)?),
        R_AARCH64_ADR_PREL_LO21 => split(field, distance),
        R_AARCH64_ADR_PREL_PG_HI21 | R_AARCH64_ADR_GOT_PAGE | R_AARCH64_TLSDESC_ADR_PAGE21 => {
            let pages = (value >> 12) - (field.place >> 12);
            split(field, pages)
        }
        // Each group has a checked number and then an unchecked one.
        R_AARCH64_MOVW_UABS_G0..=R_AARCH64_MOVW_UABS_G3 => {
            let step = kind - R_AARCH64_MOVW_UABS_G0;
            let group = value as u64 >> (16 * (step / 2));
            field.bits(5, 16, (step % 2 == 1 || group >> 16 == 0).then_some(group as i64)?)
        }
        _ => {
            let scale = low_scale(kind).filter(|&scale| value.trailing_zeros() >= scale)?;
            field.bits(10, 12, (value & 0xfff) >> scale)
        }
    }
}

fn write_stub(mut field: Field, slot: i64) -> Option<()> {
    field.words(&[0x9000_0010, 0xf940_0210, 0xd61f_0200])?; // adrp x16; ldr x16, [x16]; br x16
    apply(R_AARCH64_ADR_GOT_PAGE, field.later(0)?, slot)?;
    apply(R_AARCH64_LD64_GOT_LO12_NC, field.later(1)?, slot)
}
