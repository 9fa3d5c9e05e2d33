//! The records of a little-endian ELF file, in either class (System V ABI, chapter 4).

use crate::elf;

#[derive(Clone, Copy, Default)]
pub(super) struct SectionHeader {
    pub name: u32,
    pub kind: u32,
    pub flags: u32,
    pub offset: usize,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct SymbolRecord {
    pub name: u32,
    pub info: u8,
    pub other: u8,
    /// Zero if `special` says where it is.
    pub section: u32,
    /// One of the reserved `SHN_*`.
    pub special: u16,
    pub value: u64,
    pub size: u64,
}

impl SymbolRecord {
    /// Its entry in the table of the section indices that do not fit a symbol.
    pub fn extended_index(&self) -> u32 {
        if is_extended(self.section) { self.section } else { 0 }
    }
}

pub(super) struct FileHeader {
    pub os_abi: u8,
    pub machine: u16,
    pub flags: u32,
    pub headers_offset: usize,
    pub section_count: u32,
    /// The section with the names of sections.
    pub names: u32,
}

impl FileHeader {
    /// The first section header, which holds the numbers that are too large for this one.
    pub fn null_section(&self) -> SectionHeader {
        let overflow = |number| if is_extended(number) { number } else { 0 };
        let (size, link) = (overflow(self.section_count).into(), overflow(self.names));
        SectionHeader { size, link, ..SectionHeader::default() }
    }
}

pub(super) fn is_extended(index: u32) -> bool {
    index >= elf::SHN_LORESERVE.into()
}

fn short_index(index: u32) -> u16 {
    if is_extended(index) { elf::SHN_XINDEX } else { index as u16 }
}

/// The bytes of a file, which records are appended to.
pub(super) struct File {
    pub bytes: Vec<u8>,
    /// The size of an address: 4 or 8.
    pub word: usize,
}

impl File {
    pub fn header_size(&self) -> usize {
        40 + 3 * self.word
    }

    pub fn section_header_size(&self) -> usize {
        16 + 6 * self.word
    }

    pub fn symbol_size(&self) -> usize {
        8 + 2 * self.word
    }

    pub fn relocation_size(&self, has_addend: bool) -> usize {
        (2 + usize::from(has_addend)) * self.word
    }

    /// Pads with zeros to a multiple of `align`, and gives the offset there.
    pub fn align(&mut self, align: usize) -> usize {
        self.bytes.resize(self.bytes.len().next_multiple_of(align), 0);
        self.bytes.len()
    }

    #[inline]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes.extend_from_slice(&bytes);
    }

    #[inline]
    pub fn number(&mut self, number: u32) {
        self.put(number.to_le_bytes());
    }

    #[inline]
    fn address(&mut self, number: u64) {
        if self.word == 8 { self.put(number.to_le_bytes()) } else { self.number(number as u32) }
    }

    #[inline]
    pub fn relocation(&mut self, offset: u64, symbol: u32, kind: u32, addend: Option<i64>) {
        self.address(offset);
        self.address(u64::from(symbol) << if self.word == 8 { 32 } else { 8 } | u64::from(kind));
        if let Some(addend) = addend {
            self.address(addend as u64);
        }
    }

    pub fn symbol(&mut self, symbol: &SymbolRecord) {
        let [low, high] = (short_index(symbol.section) | symbol.special).to_le_bytes();
        let description = [symbol.info, symbol.other, low, high];
        self.number(symbol.name);
        if self.word == 8 {
            self.put(description);
        }
        self.address(symbol.value);
        self.address(symbol.size);
        if self.word == 4 {
            self.put(description);
        }
    }

    pub fn section_header(&mut self, header: &SectionHeader) {
        self.number(header.name);
        self.number(header.kind);
        for field in [header.flags.into(), 0, header.offset as u64, header.size] {
            self.address(field);
        }
        self.number(header.link);
        self.number(header.info);
        self.address(header.align);
        self.address(header.entry_size);
    }

    /// Writes over the start of the file.
    pub fn set_header(&mut self, header: &FileHeader) {
        let mut start = Self { bytes: Vec::with_capacity(self.header_size()), word: self.word };
        let class = if self.word == 8 { elf::ELFCLASS64 } else { elf::ELFCLASS32 };
        start.put(elf::ELFMAG);
        start.put([class, elf::ELFDATA2LSB, elf::EV_CURRENT, header.os_abi]);
        start.put([0; 8]);
        start.put(elf::ET_REL.to_le_bytes());
        start.put(header.machine.to_le_bytes());
        start.number(elf::EV_CURRENT.into());
        // There is no entry point, and there are no program headers.
        for field in [0, 0, header.headers_offset as u64] {
            start.address(field);
        }
        start.number(header.flags);
        let [own, each] = [self.header_size(), self.section_header_size()].map(|size| size as u16);
        let count = if is_extended(header.section_count) { 0 } else { header.section_count as u16 };
        for field in [own, 0, 0, each, count, short_index(header.names)] {
            start.put(field.to_le_bytes());
        }
        self.bytes[..start.bytes.len()].copy_from_slice(&start.bytes);
    }
}
