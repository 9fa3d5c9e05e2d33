//! The pages of an image. They start out writable, and none is ever executable at the same time.

use std::io;
use std::ops::Range;

use memmap2::MmapMut;

use crate::{Error, Result};

pub fn page_size() -> usize {
    // SAFETY: the call has no precondition.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Zeroed pages that are still being filled.
pub struct Draft {
    pages: MmapMut,
    used: Range<usize>,
}

/// Pages that the loaded code may use, and that Rust code holds no reference into.
pub struct Memory {
    _pages: MmapMut,
    range: Range<usize>,
}

impl Draft {
    /// `align` is at least a page.
    pub fn new(size: usize, align: usize) -> Result<Self> {
        let size = size.max(1);
        let pages =
            MmapMut::map_anon(size.saturating_add(align - page_size())).map_err(|error| {
                Error::System(format!("cannot map {size} bytes for the module: {error}"))
            })?;
        let start = pages.as_ptr().align_offset(align);
        Ok(Self { pages, used: start..start + size })
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.pages[self.used.clone()]
    }

    /// Makes the pages of the first `size` bytes executable, and no longer writable.
    pub fn seal(mut self, size: usize) -> Result<Memory> {
        let Range { start, end } = self.bytes().as_mut_ptr_range();
        // SAFETY: the pages are this mapping's own, and nothing writes to them from here on.
        if unsafe { libc::mprotect(start.cast(), size, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            let error = io::Error::last_os_error();
            return Err(Error::System(format!("cannot make the module executable: {error}")));
        }
        let range = start as usize..end as usize;
        show_to_processors(range.start..range.start + size);
        Ok(Memory { _pages: self.pages, range })
    }
}

impl Memory {
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}

/// Instruction caches are coherent here.
#[cfg(not(any(target_arch = "aarch64", target_arch = "arm", target_arch = "riscv64")))]
fn show_to_processors(_: Range<usize>) {}

#[cfg(target_arch = "riscv64")]
fn show_to_processors(code: Range<usize>) {
    unsafe extern "C" {
        fn __riscv_flush_icache(start: usize, end: usize, flags: usize) -> i32;
    }
    // SAFETY: the range is mapped. With no flags, the kernel acts for every thread.
    unsafe { __riscv_flush_icache(code.start, code.end, 0) };
}

#[cfg(any(target_arch = "aarch64", target_arch = "arm"))]
fn show_to_processors(code: Range<usize>) {
    unsafe extern "C" {
        fn __clear_cache(start: usize, end: usize);
    }
    let barrier = |command: libc::c_int| {
        // SAFETY: the call takes no pointer.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
    };
    // SAFETY: the range is mapped and readable.
    unsafe { __clear_cache(code.start, code.end) };
    // Another core may have fetched what lay at these addresses before. A kernel that is too old
    // for the barrier leaves nothing else to do about that.
    if !barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE)
        && barrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE)
    {
        barrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
    }
}
