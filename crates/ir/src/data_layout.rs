//! The `target datalayout` string: byte order, pointer widths and the alignments of scalars.

use lanewright_support::Align;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mangling {
    None,
    Elf,
    MachO,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PointerLayout {
    pub address_space: u32,
    pub bits: u32,
    /// The width in which `getelementptr` computes.
    pub index_bits: u32,
    pub abi_align: Align,
    pub pref_align: Align,
}

/// The ABI alignment and the preferred one.
type Aligns = (Align, Align);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    pub big_endian: bool,
    pub mangling: Mangling,
    pub stack_align: Option<Align>,
    pub alloca_address_space: u32,
    pub program_address_space: u32,
    /// Address space 0 comes first.
    pointers: Vec<PointerLayout>,
    /// Sorted by width, like `floats` and `vectors`.
    ints: Vec<(u32, Aligns)>,
    floats: Vec<(u32, Aligns)>,
    vectors: Vec<(u32, Aligns)>,
    aggregate: Aligns,
}

impl Default for DataLayout {
    /// What the empty string means.
    fn default() -> Self {
        let natural = |bits: u32| (bits, natural_aligns(bits.into()));
        let (four, eight) = (Align::covering(4), Align::covering(8));
        Self {
            big_endian: false,
            mangling: Mangling::None,
            stack_align: None,
            alloca_address_space: 0,
            program_address_space: 0,
            pointers: vec![PointerLayout {
                address_space: 0,
                bits: 64,
                index_bits: 64,
                abi_align: eight,
                pref_align: eight,
            }],
            ints: vec![natural(8), natural(16), natural(32), (64, (four, eight))],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: (Align::ONE, eight),
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self::default();
        for item in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(item).ok_or_else(|| format!("'{item}' is not valid in a data layout"))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let (letter, rest) = item.split_at_checked(1)?;
        let mut fields = rest.split(':');
        let first = fields.next()?;
        match letter {
            "e" | "E" if rest.is_empty() => self.big_endian = letter == "E",
            "m" => {
                self.mangling = match fields.next()? {
                    "e" => Mangling::Elf,
                    "o" => Mangling::MachO,
                    _ => Mangling::Other,
                }
            }
            "S" => self.stack_align = if first == "0" { None } else { Some(alignment(first)?) },
            "A" => self.alloca_address_space = number(first)?,
            "P" => self.program_address_space = number(first)?,
            "p" => {
                let space = first.trim_start_matches(['u', 'e']);
                let address_space = if space.is_empty() { 0 } else { number(space)? };
                let bits = number(fields.next()?).filter(|bits| (1..=256).contains(bits))?;
                let (abi_align, pref_align) = aligns(&mut fields)?;
                let index_bits = fields.next().map_or(Some(bits), number)?;
                if !(1..=bits).contains(&index_bits) {
                    return None;
                }
                let new = PointerLayout { address_space, bits, index_bits, abi_align, pref_align };
                match self.pointers.iter_mut().find(|old| old.address_space == address_space) {
                    Some(old) => *old = new,
                    None => self.pointers.push(new),
                }
            }
            "i" | "f" | "v" => {
                let entry = (number(first).filter(|&bits| bits > 0)?, aligns(&mut fields)?);
                let table = match letter {
                    "i" => &mut self.ints,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                match table.binary_search_by_key(&entry.0, |old| old.0) {
                    Ok(index) => table[index] = entry,
                    Err(index) => table.insert(index, entry),
                }
            }
            "a" => self.aggregate = aligns(&mut fields)?,
            // Hints for the optimiser, and the stack object alignment of old releases.
            "n" | "F" | "G" | "s" => {}
            _ => return None,
        }
        Some(())
    }

    pub fn pointer(&self, address_space: u32) -> PointerLayout {
        let found = self.pointers.iter().find(|layout| layout.address_space == address_space);
        *found.unwrap_or(&self.pointers[0])
    }

    /// An unlisted width takes after the next wider one, or else the widest.
    pub(crate) fn int_aligns(&self, bits: u32) -> Aligns {
        let wider = self.ints.partition_point(|entry| entry.0 < bits);
        self.ints[wider.min(self.ints.len() - 1)].1
    }

    pub(crate) fn float_aligns(&self, bits: u32) -> Aligns {
        listed_or_natural(&self.floats, bits.into())
    }

    pub(crate) fn vector_aligns(&self, bits: u64) -> Aligns {
        listed_or_natural(&self.vectors, bits)
    }

    pub(crate) fn aggregate_aligns(&self) -> Aligns {
        self.aggregate
    }
}

fn natural_aligns(bits: u64) -> Aligns {
    let align = Align::covering(bits.div_ceil(8));
    (align, align)
}

fn listed_or_natural(table: &[(u32, Aligns)], bits: u64) -> Aligns {
    let listed = table.iter().find(|entry| u64::from(entry.0) == bits);
    listed.map_or_else(|| natural_aligns(bits), |entry| entry.1)
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24)
}

fn alignment(bits: &str) -> Option<Align> {
    let bits = number(bits).filter(|bits| bits % 8 == 0)?;
    Align::new(u64::from(bits / 8).max(1))
}

fn aligns<'t>(fields: &mut impl Iterator<Item = &'t str>) -> Option<Aligns> {
    let abi = alignment(fields.next()?)?;
    let preferred = fields.next().map_or(Some(abi), alignment)?;
    Some((abi, preferred.max(abi)))
}
