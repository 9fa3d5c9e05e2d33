//! ARM in an object file, as "ELF for the Arm Architecture" and its addenda define it.

use lanewright_asm::change_word;
use lanewright_emit::{Code, Emission, Listing};
use lanewright_mc::elf::*;
use lanewright_mc::unwind::{Convention, FrameAddress};
use lanewright_mc::{
    Architecture, Attributes, BranchForm, ExceptionIndex, FixupKind, Format, SectionSpec,
};
use lanewright_mir::{Features, Function, FunctionFlags, Machine, Opcode, Operand};
use lanewright_support::Align;

use crate::encode::Encoder;
use crate::{Arm, MACHINE, feature, inst, print, unwind};

/// How far a branch goes either way, counted from eight bytes after its start.
pub(crate) const BRANCH_REACH: i64 = 32 << 20;

static FORMAT: Format = Format {
    elf_machine: EM_ARM,
    pointer_size: 4,
    function_align: Align::covering(4),
    code_fill: 0,
    code_symbol: Some(b"$a"),
    type_sigil: b'%',
    branches: &[&[BranchForm { size: 4, reach: (8 - BRANCH_REACH, 4 + BRANCH_REACH) }]],
    unwind: Convention {
        section_type: SHT_PROGBITS,
        code_factor: 4,
        data_factor: -4,
        frame_address: FrameAddress { register: 13, offset: 0 },
        return_register: 14,
        return_offset: None,
    },
};

static EXCEPTION_INDEX: ExceptionIndex = ExceptionIndex {
    index: SectionSpec::new(b".ARM.exidx", SHT_ARM_EXIDX, SHF_ALLOC | SHF_LINK_ORDER),
    table: SectionSpec::new(b".ARM.extab", SHT_PROGBITS, SHF_ALLOC),
    distance: FixupKind(R_ARM_PREL31),
    dependency: FixupKind(R_ARM_NONE),
    routines: [b"__aeabi_unwind_cpp_pr0", b"__aeabi_unwind_cpp_pr1"],
    type_reference: (FixupKind(R_ARM_TARGET2), "(target2)"),
};

const ATTRIBUTES: SectionSpec = SectionSpec::new(b".ARM.attributes", SHT_ARM_ATTRIBUTES, 0);

impl Architecture for Arm {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn exception_index(&self) -> Option<&'static ExceptionIndex> {
        Some(&EXCEPTION_INDEX)
    }

    fn write_branch(&self, _: u8, _: u8, bits: u32, distance: i64, out: &mut Vec<u8>) {
        out.extend((bits | ((distance - 8) >> 2) as u32 & 0xff_ffff).to_le_bytes());
    }

    fn data_fixup(&self, size: u8, relative: bool) -> Option<FixupKind> {
        Some(FixupKind(match (size, relative) {
            (1, false) => R_ARM_ABS8,
            (2, false) => R_ARM_ABS16,
            (4, false) => R_ARM_ABS32,
            (4, true) => R_ARM_REL32,
            _ => return None,
        }))
    }

    /// Only a whole word has room for an offset in a section, and the linker makes veneers and
    /// changes to Thumb only for functions.
    fn needs_symbol(&self, kind: FixupKind) -> bool {
        !matches!(kind.0, R_ARM_ABS32 | R_ARM_REL32 | R_ARM_PREL31)
    }

    /// Even a call within a section may need a veneer, so all are left to the linker.
    fn is_distance(&self, _: FixupKind) -> bool {
        false
    }

    fn write_distance(&self, _: FixupKind, _: i64, _: &mut [u8]) {
        unreachable!("no fixup is a distance")
    }

    fn thread_offset(&self) -> Option<(FixupKind, &'static str)> {
        Some((FixupKind(R_ARM_TLS_LDO32), "(tlsldo)"))
    }

    fn has_addends_in_place(&self) -> bool {
        true
    }

    fn write_addend(&self, kind: FixupKind, addend: i64, field: &mut [u8]) {
        let addend = addend as u32;
        match kind.0 {
            R_ARM_NONE => {}
            R_ARM_ABS8 => field[0] = addend as u8,
            R_ARM_ABS16 => field[..2].copy_from_slice(&addend.to_le_bytes()[..2]),
            R_ARM_CALL | R_ARM_JUMP24 => change_word(field, |word| word | addend >> 2 & 0xff_ffff),
            R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS | R_ARM_MOVW_PREL_NC | R_ARM_MOVT_PREL => {
                change_word(field, |word| word | (addend & 0xf000) << 4 | addend & 0xfff);
            }
            R_ARM_PREL31 => change_word(field, |_| addend & 0x7fff_ffff),
            _ => change_word(field, |_| addend),
        }
    }
}

/// The name of the floating-point unit, and the tags and values of the build attributes.
fn build_attributes(features: Features) -> (&'static str, Vec<[u8; 2]>) {
    let [d32, neon, vfp4, divides] =
        [feature::D32, feature::NEON, feature::VFP4, feature::HWDIV_ARM]
            .map(|each| u8::from(features.has(each)));
    let units = [["vfpv3-d16", "vfpv3", "neon"], ["vfpv4-d16", "vfpv4", "neon-vfpv4"]];
    let tags = [
        [6, 10],                  // The architecture is v7,
        [7, b'A'],                // for applications,
        [8, 1],                   // with A32,
        [9, 2],                   // Thumb-2,
        [10, 4 + 2 * vfp4 - d32], // VFP
        [12, neon + neon * vfp4], // and NEON.
        [20, 1],                  // Floats may be subnormal,
        [21, 1],                  // may be checked for being inexact,
        [23, 3],                  // and may be any of IEEE 754's.
        [24, 1],                  // Data may need an alignment of eight bytes,
        [25, 1],                  // which the stack keeps.
        [28, 1],                  // Arguments are in VFP registers.
        [34, 1],                  // Accesses may be unaligned.
        [44, 2 * divides],        // Division instructions may be used.
    ];
    (
        units[usize::from(vfp4)][usize::from(d32 + neon)],
        tags.into_iter().filter(|tag| tag[1] != 0).collect(),
    )
}

impl Emission for Arm {
    fn machine(&self) -> &'static Machine {
        &MACHINE
    }

    fn attributes(&self, features: Features) -> Attributes {
        let (unit, tags) = build_attributes(features);
        let mut directives =
            format!("\t.syntax\tunified\n\t.arch\tarmv7-a\n\t.arm\n\t.fpu\t{unit}\n");
        if features.has(feature::HWDIV_ARM) {
            directives += "\t.arch_extension\tidiv\n";
        }
        directives += crate::cpu::later_directives(features);
        directives
            .extend(tags.iter().map(|[tag, value]| format!("\t.eabi_attribute\t{tag}, {value}\n")));
        let contents = Attributes::build_attributes("aeabi", tags.as_flattened());
        Attributes {
            elf_flags: EF_ARM_EABI_VER5,
            section: Some((ATTRIBUTES, contents)),
            directives,
        }
    }

    fn index_entry(&self, function: &Function, out: &mut Vec<u8>) {
        unwind::entry(function, out);
    }

    fn index_directives(&self, function: &Function) -> [&'static str; 2] {
        let unwinds = function.flags.contains(FunctionFlags::UNWIND_TABLE);
        ["\t.fnstart\n", if unwinds { "\t.fnend\n" } else { "\t.cantunwind\n\t.fnend\n" }]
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

    /// The only one is an s register as a lane.
    fn print_view(&self, _: &str, operands: &[Operand], listing: &mut Listing) {
        print::operand(print::OperandType::AsLane, operands, listing);
    }
}
