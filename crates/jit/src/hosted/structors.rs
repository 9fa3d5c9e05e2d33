//! The constructors and destructors that an image lists.

use object::elf;

use super::input::Unit;
use super::layout::Layout;

#[derive(Default)]
pub struct Structors {
    pub constructors: Vec<usize>,
    pub destructors: Vec<usize>,
}

impl Structors {
    /// The lists of all objects, each ordered by the priority that ends a section's name. `bytes`
    /// is the relocated image.
    pub fn read(unit: &Unit, layout: &Layout, bytes: &[u8]) -> Self {
        let mut lists = Vec::new();
        for (section, &offset) in unit.sections.iter().zip(&layout.sections) {
            let priority = match section.kind {
                elf::SHT_PREINIT_ARRAY => None,
                elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY => {
                    let last = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
                    Some(String::from_utf8_lossy(last).parse().unwrap_or(u32::MAX))
                }
                _ => continue,
            };
            if let Some(offset) = offset.filter(|_| !section.is_duplicate) {
                lists.push((priority, section.kind, &bytes[offset..][..section.size]));
            }
        }
        lists.sort_by_key(|&(priority, ..)| priority);
        let mut structors = Self::default();
        for (_, kind, list) in lists {
            let functions = list.as_chunks().0.iter().map(|&word| usize::from_le_bytes(word));
            match kind {
                elf::SHT_FINI_ARRAY => &mut structors.destructors,
                _ => &mut structors.constructors,
            }
            .extend(functions.filter(|&function| function != 0));
        }
        structors
    }
}
