//! What the assembler layer needs to know about a target.

use lanewright_support::Align;

use crate::{SectionSpec, elf, unwind};

/// How a field is filled in once a symbol has an address: the target's ELF relocation type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixupKind(pub u32);

/// One way to encode a branch.
#[derive(Clone, Copy, Debug)]
pub struct BranchForm {
    pub size: u8,
    /// The least and the greatest distance from the branch's first byte to its target.
    pub reach: (i64, i64),
}

#[derive(Debug)]
pub struct Format {
    pub elf_machine: u16,
    pub pointer_size: u8,
    pub function_align: Align,
    /// What lies between functions. It is never executed.
    pub code_fill: u8,
    /// The mapping symbol that tells tools where instructions start, if the psABI has one.
    pub code_symbol: Option<&'static [u8]>,
    /// What starts the type in a `.section` or `.type` directive.
    pub type_sigil: u8,
    /// For each kind of branch, its forms from the shortest on. The last reaches everywhere.
    pub branches: &'static [&'static [BranchForm]],
    pub unwind: unwind::Convention,
}

/// What one object file says about the processor and the ABI that it is for.
#[derive(Clone, Debug, Default)]
pub struct Attributes {
    pub elf_flags: u32,
    /// A section of build attributes or a note, with its contents.
    pub section: Option<(SectionSpec<'static>, Vec<u8>)>,
    /// The lines that start assembly text in their place.
    pub directives: String,
}

impl Attributes {
    /// A section of build attributes in the format that Arm defined and RISC-V took over: a
    /// version, one vendor's part, and in that the part with the `tags` of the whole file.
    pub fn build_attributes(vendor: &str, tags: &[u8]) -> Vec<u8> {
        const TAG_FILE: u8 = 1;
        // Each length counts itself and, for the inner one, the tag before it.
        let file = [&[TAG_FILE][..], &(tags.len() as u32 + 5).to_le_bytes(), tags].concat();
        let part = [vendor.as_bytes(), &[0], &file].concat();
        [&b"A"[..], &(part.len() as u32 + 4).to_le_bytes(), &part].concat()
    }

    /// With a note for 64-bit ELF that gives a GNU property these `bits`, unless there are none.
    pub fn with_property(mut self, property: u32, bits: u32) -> Self {
        if bits != 0 {
            let spec = SectionSpec::new(b".note.gnu.property", elf::SHT_NOTE, elf::SHF_ALLOC);
            let owner = u32::from_le_bytes(*b"GNU\0");
            let note = [4, 16, elf::NT_GNU_PROPERTY_TYPE_0, owner, property, 4, bits, 0];
            self.section = Some((spec, note.map(u32::to_le_bytes).concat()));
            self.directives += &format!(
                "\t.pushsection\t.note.gnu.property,\"a\",@note\n\t.p2align\t3\n\t.long\t{}\n\t.popsection\n",
                note.map(|word| format!("{word:#x}")).join(", ")
            );
        }
        self
    }
}

/// How functions are unwound where a sorted index takes the place of `.eh_frame`.
///
/// An entry is the distance to a function, and then either the one word that says how to unwind it
/// or the distance to several in the table. If the top bit of the first is set, the rest of its top
/// byte numbers the routine that reads them.
#[derive(Debug)]
pub struct ExceptionIndex {
    pub index: SectionSpec<'static>,
    pub table: SectionSpec<'static>,
    pub distance: FixupKind,
    /// Changes nothing, and makes the linker include its symbol.
    pub dependency: FixupKind,
    pub routines: [&'static [u8]; 2],
    /// How the table refers to a type that is caught, and what follows its name in text.
    pub type_reference: (FixupKind, &'static str),
}

pub trait Architecture: Sync {
    fn format(&self) -> &'static Format;

    fn exception_index(&self) -> Option<&'static ExceptionIndex> {
        None
    }

    /// The fixup for an address's worth of bytes that say where a thread-local variable is in its
    /// module's block, and what follows its name in text.
    fn thread_offset(&self) -> Option<(FixupKind, &'static str)> {
        None
    }

    /// The fixup for four bytes that hold the distance to a function or to its entry in the PLT,
    /// and what text has before the name, between that and the addend, and after.
    fn callee_distance(&self) -> Option<(FixupKind, [&'static str; 3])> {
        None
    }

    /// The flag, and its letter in text, of sections that the linker keeps away from the code.
    fn large_section_flag(&self) -> Option<(u32, &'static str)> {
        None
    }

    /// Whether a relocation's addend is kept in the field that it is for.
    fn has_addends_in_place(&self) -> bool {
        false
    }

    /// Puts it there. The field is at the start of `field`, and is zero so far.
    fn write_addend(&self, _kind: FixupKind, _addend: i64, _field: &mut [u8]) {}

    /// Appends a branch in one of the forms of its kind. `bits` is the target's own, and
    /// `distance` is counted from the branch's first byte.
    fn write_branch(&self, kind: u8, form: u8, bits: u32, distance: i64, out: &mut Vec<u8>);

    /// The fixup for `size` bytes of data that hold an address or, if `relative`, its distance.
    fn data_fixup(&self, size: u8, relative: bool) -> Option<FixupKind>;

    /// The two fixups that add one address to `size` bytes of data and subtract another.
    fn difference_fixups(&self, _size: u8) -> Option<[FixupKind; 2]> {
        None
    }

    /// The bits of `st_other`, and the directive, that keep the loader from binding a function
    /// lazily because of its calling convention.
    fn variant_mark(&self) -> Option<(u8, &'static str)> {
        None
    }

    /// Whether the relocation must name the symbol itself, and not a place in its section.
    fn needs_symbol(&self, kind: FixupKind) -> bool;

    /// Whether the distance to the symbol is all that the fixup needs, so that the linker need
    /// not see one that stays within its section.
    fn is_distance(&self, kind: FixupKind) -> bool;

    /// Fills in such a fixup, whose field is at the start of `field`.
    fn write_distance(&self, kind: FixupKind, distance: i64, field: &mut [u8]);
}
