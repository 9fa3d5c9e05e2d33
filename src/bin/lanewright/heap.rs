//! Has the C library's heap use huge pages.
//!
//! A compilation touches most of its memory for the first time, and with pages of 4 KiB the faults
//! are a tenth of the time at `-O0`.

#![allow(unsafe_code)]

/// With less input, clearing one huge page costs more than the faults that it saves.
const LEAST_INPUT: usize = 64 << 10;

/// To be called before the first thread starts.
pub fn expect(input_size: usize) {
    if input_size >= LEAST_INPUT {
        reserve_huge_pages();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn reserve_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Addresses only: what is never touched takes no memory.
    const RESERVE: i32 = 64 << 20;
    /// A larger block gets a mapping of its own, which can grow without a copy.
    const LARGEST_BLOCK: i32 = 4 << 20;

    // SAFETY: these calls change where blocks are put and how pages are backed, but no contents.
    // The block is never used, and whichever call fails leaves the heap as it was.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, RESERVE);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        // A block that outgrows the heap makes it take the reserve. It is then cut back to end
        // where a huge page starts, so that all later blocks lie in those.
        let block = libc::malloc(HUGE_PAGE);
        let start = (block.addr() + 1).next_multiple_of(HUGE_PAGE);
        let end = libc::sbrk(0).addr();
        if !block.is_null() && start < end {
            libc::madvise(block.with_addr(start), end - start, libc::MADV_HUGEPAGE);
            std::hint::black_box(libc::realloc(block, start - block.addr()));
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn reserve_huge_pages() {}
