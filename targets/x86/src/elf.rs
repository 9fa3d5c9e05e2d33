//! x86-64 in an object file: relocations, branch forms and the unwind convention, as the System V
//! psABI defines them.

use lanewright_emit::{Code, Emission, Listing};
use lanewright_mc::elf::*;
use lanewright_mc::unwind::{Convention, FrameAddress};
use lanewright_mc::{Architecture, Attributes, BranchForm, FixupKind, Format};
use lanewright_mir::{Features, Function, Machine, Modifier, Opcode, Operand};
use lanewright_support::Align;

use crate::{MACHINE, X86, encode, inst, modifier, print, protection};

/// The kinds of branch.
pub(crate) const JUMP: u8 = 0;
pub(crate) const CONDITIONAL_BRANCH: u8 = 1;

const SHF_X86_64_LARGE: u32 = 0x1000_0000;

const SHORT: BranchForm = BranchForm { size: 2, reach: (2 - 128, 2 + 127) };

const fn near(size: u8) -> BranchForm {
    BranchForm { size, reach: (i32::MIN as i64, i32::MAX as i64) }
}

static FORMAT: Format = Format {
    elf_machine: EM_X86_64,
    pointer_size: 8,
    function_align: Align::covering(16),
    code_fill: 0xcc,
    code_symbol: None,
    type_sigil: b'@',
    branches: &[&[SHORT, near(5)], &[SHORT, near(6)]],
    unwind: Convention {
        section_type: SHT_X86_64_UNWIND,
        code_factor: 1,
        data_factor: -8,
        frame_address: FrameAddress { register: 7, offset: 8 },
        return_register: 16,
        return_offset: Some(-8),
    },
};

/// The part of an instruction that holds a symbol.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    /// The target of a call or a jump.
    Branch,
    /// A displacement from `%rip`. If the instruction is `relaxable`, the linker may rewrite it so
    /// that it does without the GOT.
    Relative { relaxable: bool, rex: bool },
    /// Four bytes that are sign-extended.
    Signed,
    /// This many bytes.
    Absolute(u8),
}

pub(crate) fn fixup_kind(modifier: Modifier, field: Field) -> FixupKind {
    use Field::*;
    FixupKind(match (modifier, field) {
        (Modifier::NONE, Branch) | (modifier::PLT, Branch | Relative { .. }) => R_X86_64_PLT32,
        (Modifier::NONE, Relative { .. }) => R_X86_64_PC32,
        (Modifier::NONE, Signed) => R_X86_64_32S,
        (Modifier::NONE, Absolute(size)) => {
            return X86.data_fixup(size, false).expect("the size of an immediate");
        }
        (modifier::GOTPCREL, Relative { relaxable: false, .. }) => R_X86_64_GOTPCREL,
        (modifier::GOTPCREL, Relative { rex: false, .. }) => R_X86_64_GOTPCRELX,
        (modifier::GOTPCREL, Relative { .. }) => R_X86_64_REX_GOTPCRELX,
        (modifier::GOTTPOFF, Relative { .. }) => R_X86_64_GOTTPOFF,
        (modifier::TLSGD, Relative { .. }) => R_X86_64_TLSGD,
        (modifier::TLSLD, Relative { .. }) => R_X86_64_TLSLD,
        (modifier::TPOFF, Signed | Absolute(4)) => R_X86_64_TPOFF32,
        (modifier::TPOFF, Absolute(8)) => R_X86_64_TPOFF64,
        (modifier::DTPOFF, Signed | Absolute(4)) => R_X86_64_DTPOFF32,
        (modifier::DTPOFF, Absolute(8)) => R_X86_64_DTPOFF64,
        _ => unreachable!("no relocation has {modifier:?} in the field {field:?}"),
    })
}

impl Architecture for X86 {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn write_branch(&self, kind: u8, form: u8, condition: u32, distance: i64, out: &mut Vec<u8>) {
        let condition = condition as u8;
        let size = FORMAT.branches[usize::from(kind)][usize::from(form)].size;
        let [a, b, c, d] = ((distance - i64::from(size)) as i32).to_le_bytes();
        match (kind, form) {
            (JUMP, 0) => out.extend([0xeb, a]),
            (JUMP, _) => out.extend([0xe9, a, b, c, d]),
            (_, 0) => out.extend([0x70 + condition, a]),
            (_, _) => out.extend([0x0f, 0x80 + condition, a, b, c, d]),
        }
    }

    fn data_fixup(&self, size: u8, relative: bool) -> Option<FixupKind> {
        let (absolute, distance) = match size {
            1 => (R_X86_64_8, R_X86_64_PC8),
            2 => (R_X86_64_16, R_X86_64_PC16),
            4 => (R_X86_64_32, R_X86_64_PC32),
            8 => (R_X86_64_64, R_X86_64_PC64),
            _ => return None,
        };
        Some(FixupKind(if relative { distance } else { absolute }))
    }

    fn thread_offset(&self) -> Option<(FixupKind, &'static str)> {
        Some((FixupKind(R_X86_64_DTPOFF64), "@DTPOFF"))
    }

    fn callee_distance(&self) -> Option<(FixupKind, [&'static str; 3])> {
        Some((FixupKind(R_X86_64_PLT32), ["", "@PLT", ""]))
    }

    fn large_section_flag(&self) -> Option<(u32, &'static str)> {
        Some((SHF_X86_64_LARGE, "l"))
    }

    fn needs_symbol(&self, kind: FixupKind) -> bool {
        matches!(kind.0, R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX)
    }

    fn is_distance(&self, kind: FixupKind) -> bool {
        matches!(kind.0, R_X86_64_PC32 | R_X86_64_PLT32)
    }

    fn write_distance(&self, _: FixupKind, distance: i64, field: &mut [u8]) {
        field[..4].copy_from_slice(&(distance as i32).to_le_bytes());
    }
}

impl Emission for X86 {
    fn machine(&self) -> &'static Machine {
        &MACHINE
    }

    fn attributes(&self, features: Features) -> Attributes {
        protection::attributes(features)
    }

    fn trap(&self) -> Opcode {
        inst::UD2
    }

    fn encode(&self, function: &Function, opcode: Opcode, operands: &[Operand], code: &mut Code) {
        encode::encode(function, opcode, operands, code);
    }

    fn print(&self, opcode: Opcode, operands: &[Operand], listing: &mut Listing) {
        print::print(opcode, operands, listing);
    }

    fn print_view(&self, view: &str, operands: &[Operand], listing: &mut Listing) {
        print::view(view, operands, listing);
    }

    fn usual_dialect(&self) -> &'static str {
        "\t.att_syntax\n"
    }
}
