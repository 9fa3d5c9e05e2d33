//! Shows objects to gdb, by the "JIT Compilation Interface" of its manual.
//!
//! gdb stops in a function of a known name, and reads a list of ELF files from a variable of
//! another. It applies the relocations of a file itself, once each section header has an address.

use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use object::read::elf::FileHeader;

use super::input::{Header, Unit};
use super::layout::Layout;

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

static mut DESCRIPTOR: Descriptor =
    Descriptor { version: 1, action: 0, relevant: ptr::null_mut(), first: ptr::null_mut() };

/// Guards the descriptor and all entries.
static LOCK: Mutex<()> = Mutex::new(());

// The names are local, so that a program can also link another JIT that defines them.
#[cfg(any(
    target_arch = "aarch64",
    target_arch = "arm",
    target_arch = "riscv64",
    target_arch = "x86_64"
))]
std::arch::global_asm!(
    ".set __jit_debug_descriptor, {descriptor}",
    ".set __jit_debug_register_code, {notify}",
    descriptor = sym DESCRIPTOR,
    notify = sym notify,
);

#[inline(never)]
extern "C" fn notify() {
    std::hint::black_box(&raw const DESCRIPTOR);
}

/// One object that gdb knows of, until this is dropped.
pub struct Announcement {
    entry: NonNull<Entry>,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Announcement {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Announcement {}

/// The address that belongs in the header of a loaded section.
pub struct Placement {
    object: usize,
    /// The offset of the header's field in the object.
    field: usize,
    address: usize,
}

pub fn placements(unit: &Unit, layout: &Layout, start: usize) -> Vec<Placement> {
    let field = std::mem::offset_of!(<Header as FileHeader>::SectionHeader, sh_addr);
    let sections = unit.sections.iter().zip(&layout.sections);
    let placed = sections.filter_map(|(section, &offset)| section.header.zip(offset));
    placed
        .map(|((object, header), offset)| Placement {
            object,
            field: header + field,
            address: start + offset,
        })
        .collect()
}

pub fn announce(mut objects: Vec<Vec<u8>>, placements: &[Placement]) -> Vec<Announcement> {
    for &Placement { object, field, address } in placements {
        objects[object][field..][..size_of::<usize>()].copy_from_slice(&address.to_le_bytes());
    }
    objects.into_iter().map(Announcement::new).collect()
}

impl Announcement {
    fn new(file: Vec<u8>) -> Self {
        let (none, size) = (ptr::null_mut(), file.len() as u64);
        let entry = Entry { next: none, previous: none, file: file.as_ptr(), size };
        let entry = NonNull::from(Box::leak(Box::new(entry)));
        let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and every entry of the list is alive.
        unsafe {
            let (entry, next) = (entry.as_ptr(), DESCRIPTOR.first);
            (*entry).next = next;
            if !next.is_null() {
                (*next).previous = entry;
            }
            (DESCRIPTOR.first, DESCRIPTOR.relevant, DESCRIPTOR.action) = (entry, entry, REGISTER);
        }
        notify();
        Self { entry, _file: file }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _guard = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and the entry came from a box and leaves the list first.
        unsafe {
            let entry = self.entry.as_ptr();
            let Entry { next, previous, .. } = *entry;
            if previous.is_null() {
                DESCRIPTOR.first = next;
            } else {
                (*previous).next = next;
            }
            if !next.is_null() {
                (*next).previous = previous;
            }
            (DESCRIPTOR.relevant, DESCRIPTOR.action) = (entry, UNREGISTER);
            notify();
            drop(Box::from_raw(entry));
        }
    }
}
