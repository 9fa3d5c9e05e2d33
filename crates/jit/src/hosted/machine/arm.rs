//! The relocations of "ELF for the Arm Architecture", for A32 code on Linux.

use object::elf::*;

use super::{Field, Machine, Need, sign_extend, signed};

pub const MACHINE: Machine = Machine { elf_machine: EM_ARM, need, addend, apply, write_stub };

fn need(kind: u32) -> Option<Need> {
    Some(match kind {
        R_ARM_NONE | R_ARM_V4BX => Need::Nothing,
        R_ARM_ABS32 | R_ARM_TARGET1 | R_ARM_REL32 => Need::Address,
        R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS | R_ARM_MOVW_PREL_NC | R_ARM_MOVT_PREL => Need::Address,
        // An exception table names its personality routine by 31 bits.
        R_ARM_CALL | R_ARM_JUMP24 | R_ARM_PREL31 => Need::Call,
        R_ARM_GOT_PREL | R_ARM_TARGET2 => Need::Slot,
        R_ARM_TLS_GD32 => Need::Descriptor,
        _ => return None,
    })
}

fn addend(kind: u32, field: &[u8]) -> i64 {
    let word = field.first_chunk().map_or(0, |&word| i32::from_le_bytes(word).into());
    match kind {
        R_ARM_CALL | R_ARM_JUMP24 => sign_extend(word, 24) << 2,
        R_ARM_PREL31 => sign_extend(word, 31),
        R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS | R_ARM_MOVW_PREL_NC | R_ARM_MOVT_PREL => {
            sign_extend(word >> 4 & 0xf000 | word & 0xfff, 16)
        }
        _ => word,
    }
}

fn apply(kind: u32, mut field: Field, value: i64) -> Option<()> {
    let distance = sign_extend(field.distance_to(value), 32);
    let half = |mut field: Field, half| field.bits(0, 12, half).and(field.bits(16, 4, half >> 12));
    match kind {
        R_ARM_ABS32 | R_ARM_TARGET1 => field.data(4, value),
        R_ARM_CALL | R_ARM_JUMP24 => field.bits(0, 24, signed(distance >> 2, 24)?),
        R_ARM_PREL31 => field.bits(0, 31, signed(distance, 31)?),
        R_ARM_MOVW_ABS_NC => half(field, value),
        R_ARM_MOVT_ABS => half(field, value >> 16),
        R_ARM_MOVW_PREL_NC => half(field, distance),
        R_ARM_MOVT_PREL => half(field, distance >> 16),
        _ => field.data(4, distance),
    }
}

/// A load into `pc` switches to Thumb where the address asks for it.
fn write_stub(mut field: Field, slot: i64) -> Option<()> {
    let distance = (field.distance_to(slot) - 12) as u32;
    field.words(&[0xe59f_c000, 0xe79f_f00c, distance]) // ldr ip, [pc]; ldr pc, [pc, ip]
}
