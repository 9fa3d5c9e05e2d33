//! Lets the system's unwinder pass through an image.
//!
//! libgcc takes `.eh_frame` sections by a call. For Arm's exception index it has no such call, and
//! asks the C library where the index for an address is; so on Arm this crate answers first.

use std::ops::Range;

use super::input::Unit;
use super::layout::{Layout, is_frame_table};

const ENTRY_SIZE: usize = 8;
const CANNOT_UNWIND: u32 = 1;
/// Set in the second word of an entry that holds its instructions itself.
const INLINE: u32 = 1 << 31;

pub struct Tables {
    frames: Vec<usize>,
    pub index: Range<usize>,
}

impl Tables {
    /// # Safety
    ///
    /// The image at `start` must be relocated, and must outlive the result.
    pub unsafe fn register(unit: &Unit, layout: &Layout, start: usize) -> Self {
        let sections = unit.sections.iter().zip(&layout.sections);
        let frames = sections.filter(|(section, _)| is_frame_table(section) && section.size > 0);
        let frames: Vec<_> = frames.filter_map(|(_, &offset)| Some(start + offset?)).collect();
        // SAFETY: the layout ends each table with a zero, and `drop` takes it back.
        frames.iter().for_each(|&table| unsafe { system::__register_frame(table) });
        Self {
            frames,
            index: start + layout.exception_index.start..start + layout.exception_index.end,
        }
    }
}

impl Drop for Tables {
    fn drop(&mut self) {
        // SAFETY: each was registered once, and is still mapped.
        self.frames.iter().for_each(|&table| unsafe { system::__deregister_frame(table) });
    }
}

/// Orders the entries of an exception index by their functions, since it is searched by halving.
pub fn sort_index(index: &mut [u8]) {
    let (words, _) = index.as_chunks_mut::<4>();
    // Distances count from their own word, so they change when an entry moves.
    let moved = |[function, data]: [u32; 2], by: i32| {
        let shift = |word: u32| word.wrapping_add_signed(by) & !INLINE;
        [
            shift(function),
            if data == CANNOT_UNWIND || data & INLINE != 0 { data } else { shift(data) },
        ]
    };
    let mut entries = Vec::with_capacity(words.len() / 2);
    for (pair, offset) in words.as_chunks::<2>().0.iter().zip((0..).step_by(ENTRY_SIZE)) {
        let pair = pair.map(u32::from_le_bytes);
        entries.push((((pair[0] << 1) as i32 >> 1) + offset, offset, pair));
    }
    entries.sort_unstable();
    let places = words.as_chunks_mut::<2>().0.iter_mut().zip((0..).step_by(ENTRY_SIZE));
    for ((place, to), (_, from, pair)) in places.zip(entries) {
        *place = moved(pair, from - to).map(u32::to_le_bytes);
    }
}

#[cfg(not(target_arch = "arm"))]
mod system {
    unsafe extern "C" {
        pub fn __register_frame(table: usize);
        pub fn __deregister_frame(table: usize);
    }
}

#[cfg(target_arch = "arm")]
mod system {
    use std::ffi::c_int;
    use std::sync::OnceLock;

    use super::super::resident::Resident;

    /// Only debuggers read frame tables here.
    pub unsafe fn __register_frame(_: usize) {}
    pub unsafe fn __deregister_frame(_: usize) {}

    type Find = unsafe extern "C" fn(usize, &mut c_int) -> usize;

    /// Takes the place of glibc's function, and passes on what lies in no image.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __gnu_Unwind_Find_exidx(address: usize, count: &mut c_int) -> usize {
        static NEXT: OnceLock<Option<Find>> = OnceLock::new();
        if let Some(resident) = Resident::around(address) {
            *count = (resident.tables.index.len() / super::ENTRY_SIZE) as c_int;
            return resident.tables.index.start;
        }
        // SAFETY: the function of this name has this type, and null becomes `None`.
        unsafe {
            let name = c"__gnu_Unwind_Find_exidx".as_ptr();
            let next = NEXT.get_or_init(|| std::mem::transmute(libc::dlsym(libc::RTLD_NEXT, name)));
            next.map_or(0, |next| next(address, count))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sorted_index_refers_to_the_same_places() {
        let distance = |from: i32, to: i32| (to - from) as u32 & !INLINE;
        let index = |words: [u32; 6]| words.map(u32::to_le_bytes).concat();
        let [first, second, third, table, inline] = [-300, -200, -100, 400, 0x00b0_b0b0];
        let inline = inline as u32 | INLINE;
        let mut unsorted = index([
            distance(0, third),
            distance(4, table),
            distance(8, first),
            inline,
            distance(16, second),
            CANNOT_UNWIND,
        ]);
        sort_index(&mut unsorted);
        let sorted = [
            distance(0, first),
            inline,
            distance(8, second),
            CANNOT_UNWIND,
            distance(16, third),
            distance(20, table),
        ];
        assert_eq!(unsorted, index(sorted));
    }
}
