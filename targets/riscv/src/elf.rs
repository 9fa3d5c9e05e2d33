//! RISC-V in an object file: relocations, flags, attributes and the unwind convention, as the
//! psABI defines them.
//!
//! No relocation is marked as relaxable, and text says `.option norelax`. The linker then deletes
//! no byte of this code while it relaxes other objects, so distances within a section are final.

use lanewright_emit::{Code, Emission, Listing};
use lanewright_mc::elf::*;
use lanewright_mc::unwind::{Convention, FrameAddress};
use lanewright_mc::{Architecture, Attributes, FixupKind, Format, SectionSpec};
use lanewright_mir::{Features, Function, Machine, Opcode, Operand};
use lanewright_support::Align;

use crate::abi::STACK;
use crate::encode::{Encoder, branch};
use crate::{MACHINE, RiscV, XLEN_BYTES, cpu, feature, inst, print, vector};

static FORMAT: Format = Format {
    elf_machine: EM_RISCV,
    pointer_size: XLEN_BYTES as u8,
    function_align: Align::covering(4),
    code_fill: 0,
    code_symbol: None,
    type_sigil: b'@',
    branches: branch::KINDS,
    unwind: Convention {
        section_type: SHT_PROGBITS,
        code_factor: 1,
        data_factor: -(XLEN_BYTES as i64),
        frame_address: FrameAddress { register: 2, offset: 0 },
        return_register: 1,
        return_offset: None,
    },
};

const ATTRIBUTES: SectionSpec = SectionSpec::new(b".riscv.attributes", SHT_LOPROC + 3, 0);
const STO_RISCV_VARIANT_CC: u8 = 0x80;
const TAG_STACK_ALIGN: u8 = 4;
const TAG_ARCH: u8 = 5;
const TAG_UNALIGNED_ACCESS: u8 = 6;

impl Architecture for RiscV {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn write_branch(&self, kind: u8, form: u8, word: u32, distance: i64, out: &mut Vec<u8>) {
        branch::write(
            word,
            branch::KINDS[usize::from(kind)][usize::from(form)].size,
            distance,
            out,
        );
    }

    fn data_fixup(&self, size: u8, relative: bool) -> Option<FixupKind> {
        Some(FixupKind(match (size, relative) {
            (4, false) => R_RISCV_32,
            (4, true) => R_RISCV_32_PCREL,
            (8, false) => R_RISCV_64,
            _ => return None,
        }))
    }

    fn difference_fixups(&self, size: u8) -> Option<[FixupKind; 2]> {
        let kinds = match size {
            1 => [R_RISCV_ADD8, R_RISCV_SUB8],
            2 => [R_RISCV_ADD16, R_RISCV_SUB16],
            4 => [R_RISCV_ADD32, R_RISCV_SUB32],
            8 => [R_RISCV_ADD64, R_RISCV_SUB64],
            _ => return None,
        };
        Some(kinds.map(FixupKind))
    }

    fn callee_distance(&self) -> Option<(FixupKind, [&'static str; 3])> {
        Some((FixupKind(R_RISCV_PLT32), ["%pltpcrel(", "", ")"]))
    }

    fn variant_mark(&self) -> Option<(u8, &'static str)> {
        Some((STO_RISCV_VARIANT_CC, "\t.variant_cc\t"))
    }

    /// After a partial link with relaxable code, the linker moves symbols but corrects no addend.
    fn needs_symbol(&self, _: FixupKind) -> bool {
        true
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        kind.0 == R_RISCV_CALL_PLT
    }

    fn write_distance(&self, _: FixupKind, distance: i64, field: &mut [u8]) {
        branch::resolve_call(distance, &mut field[..8]);
    }
}

impl Emission for RiscV {
    fn machine(&self) -> &'static Machine {
        &MACHINE
    }

    fn attributes(&self, features: Features) -> Attributes {
        let flag = |wanted, flag| if features.has(wanted) { flag } else { 0 };
        let floats = flag(feature::ABI_DOUBLE, EF_RISCV_FLOAT_ABI_DOUBLE)
            .max(flag(feature::ABI_SINGLE, EF_RISCV_FLOAT_ABI_SINGLE));
        let (align, arch) = (STACK.bytes() as u8, cpu::isa_string(features));
        let unaligned = u8::from(features.has(feature::UNALIGNED_SCALAR_MEM));

        let tags = [
            &[TAG_STACK_ALIGN, align, TAG_ARCH],
            arch.as_bytes(),
            &[0, TAG_UNALIGNED_ACCESS, unaligned],
        ]
        .concat();
        let contents = Attributes::build_attributes("riscv", &tags);
        Attributes {
            elf_flags: flag(feature::ZCA, EF_RISCV_RVC) | floats,
            section: Some((ATTRIBUTES, contents)),
            directives: format!(
                "\t.attribute\tstack_align, {align}\n\t.attribute\tarch, \"{arch}\"\n\
                 \t.attribute\tunaligned_access, {unaligned}\n\t.option\tnorelax\n"
            ),
        }
    }

    fn feature_directives(&self, own: Features, whole: Features) -> Option<[String; 2]> {
        let isa = Some(cpu::isa_string(own)).filter(|isa| *isa != cpu::isa_string(whole))?;
        Some([format!("\t.option\tpush\n\t.option\tarch, {isa}\n"), "\t.option\tpop\n".into()])
    }

    fn has_variant_convention(&self, function: &Function) -> bool {
        function.features.has(feature::ZVE32X) && vector::abi::passes_vectors(function)
    }

    fn long_function(&self) -> usize {
        print::LONG_FUNCTION
    }

    fn trap(&self) -> Opcode {
        inst::UNIMP
    }

    fn encode(&self, function: &Function, opcode: Opcode, operands: &[Operand], code: &mut Code) {
        Encoder { function, code }.encode(opcode, operands);
    }

    fn print(&self, opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
        print::print(opcode, operands, listing);
    }
}
