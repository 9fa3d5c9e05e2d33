//! AArch64 in an object file, as "ELF for the Arm 64-bit Architecture" defines it.

use lanewright_emit::{Code, Emission, Listing};
use lanewright_mc::elf::*;
use lanewright_mc::unwind::{Convention, FrameAddress};
use lanewright_mc::{Architecture, Attributes, FixupKind, Format};
use lanewright_mir::{Features, Function, Machine, Opcode, Operand};
use lanewright_support::Align;

use crate::encode::{Encoder, branch};
use crate::{AArch64, MACHINE, cpu, inst, print, protection};

static FORMAT: Format = Format {
    elf_machine: EM_AARCH64,
    pointer_size: 8,
    function_align: Align::covering(4),
    code_fill: 0,
    code_symbol: Some(b"$x"),
    type_sigil: b'@',
    branches: branch::KINDS,
    unwind: Convention {
        section_type: SHT_PROGBITS,
        code_factor: 4,
        data_factor: -8,
        frame_address: FrameAddress { register: 31, offset: 0 },
        return_register: 30,
        return_offset: None,
    },
};

const STO_AARCH64_VARIANT_PCS: u8 = 0x80;

impl Architecture for AArch64 {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn write_branch(&self, kind: u8, form: u8, bits: u32, distance: i64, out: &mut Vec<u8>) {
        branch::write(kind, form, bits, distance, out);
    }

    fn data_fixup(&self, size: u8, relative: bool) -> Option<FixupKind> {
        Some(FixupKind(match (size, relative) {
            (2, false) => R_AARCH64_ABS16,
            (2, true) => R_AARCH64_PREL16,
            (4, false) => R_AARCH64_ABS32,
            (4, true) => R_AARCH64_PREL32,
            (8, false) => R_AARCH64_ABS64,
            (8, true) => R_AARCH64_PREL64,
            _ => return None,
        }))
    }

    fn callee_distance(&self) -> Option<(FixupKind, [&'static str; 3])> {
        Some((FixupKind(R_AARCH64_PLT32), ["", "@PLT", "-."]))
    }

    fn variant_mark(&self) -> Option<(u8, &'static str)> {
        Some((STO_AARCH64_VARIANT_PCS, "\t.variant_pcs\t"))
    }

    /// An entry of the GOT is a symbol's, and the linker makes veneers only for functions.
    fn needs_symbol(&self, kind: FixupKind) -> bool {
        matches!(
            kind.0,
            R_AARCH64_ADR_GOT_PAGE
                | R_AARCH64_LD64_GOT_LO12_NC
                | R_AARCH64_CALL26
                | R_AARCH64_JUMP26
        )
    }

    /// Even a call within a section may need a veneer, so all are left to the linker.
    fn is_distance(&self, _: FixupKind) -> bool {
        false
    }

    fn write_distance(&self, _: FixupKind, _: i64, _: &mut [u8]) {
        unreachable!("no fixup is a distance")
    }
}

impl Emission for AArch64 {
    fn machine(&self) -> &'static Machine {
        &MACHINE
    }

    fn attributes(&self, features: Features) -> Attributes {
        let directives = format!("\t.arch\t{}\n", cpu::architecture(features));
        Attributes { directives, ..Attributes::default() }
            .with_property(GNU_PROPERTY_AARCH64_FEATURE_1_AND, protection::marks(features))
    }

    /// `tbz` reaches 32 KiB.
    fn long_function(&self) -> usize {
        (1 << 15) / print::LONGEST_ROW
    }

    fn trap(&self) -> Opcode {
        inst::TRAP
    }

    fn encode(&self, function: &Function, opcode: Opcode, operands: &[Operand], code: &mut Code) {
        Encoder { function, code }.encode(opcode, operands);
    }

    fn print(&self, opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
        print::print(opcode, operands, listing);
    }
}
