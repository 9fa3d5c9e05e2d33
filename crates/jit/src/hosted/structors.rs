//! The constructors and destructors that an image lists.

use object::elf;

use super::input::{Section, Unit};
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
            if let Some(list) = List::of(section)
                && let Some(offset) = offset.filter(|_| !section.is_duplicate)
            {
                lists.push((list, &bytes[offset..][..section.size]));
            }
        }
        lists.sort_by_key(|(list, _)| list.priority);
        let mut structors = Self::default();
        for (list, words) in lists {
            let all = if list.destroys {
                &mut structors.destructors
            } else {
                &mut structors.constructors
            };
            let start = all.len();
            let functions = words.as_chunks().0.iter().map(|&word| usize::from_le_bytes(word));
            // These two mark the ends of a list.
            all.extend(functions.filter(|&function| function != 0 && function != usize::MAX));
            if list.is_backwards {
                all[start..].reverse();
            }
        }
        structors
    }
}

struct List {
    /// `None` comes before all others.
    priority: Option<u32>,
    destroys: bool,
    /// `.ctors` and `.dtors` run in the other direction than the arrays, and count priorities down.
    is_backwards: bool,
}

impl List {
    fn of(section: &Section) -> Option<Self> {
        let (destroys, is_backwards) = match (section.kind, section.name.split_at_checked(6)) {
            (elf::SHT_PREINIT_ARRAY, _) => {
                return Some(Self { priority: None, destroys: false, is_backwards: false });
            }
            (elf::SHT_INIT_ARRAY, _) => (false, false),
            (elf::SHT_FINI_ARRAY, _) => (true, false),
            (_, Some((b".ctors", [] | [b'.', ..]))) => (false, true),
            (_, Some((b".dtors", [] | [b'.', ..]))) => (true, true),
            _ => return None,
        };
        let last = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        let priority = match String::from_utf8_lossy(last).parse() {
            Ok(number) if is_backwards => u32::from(u16::MAX).saturating_sub(number),
            number => number.unwrap_or(u32::MAX),
        };
        Some(Self { priority: Some(priority), destroys, is_backwards })
    }
}
