//! Thread-local variables, which the dynamic loader cannot provide for code that it did not load.
//!
//! A thread gets its instance of an area when it first asks. The instance is freed when the thread
//! ends or the image goes, whichever comes first.

use std::alloc::{self, Layout};
use std::ffi::CString;
use std::io::Write as _;
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashSet;

use super::{process, threads};
use crate::{Error, Resolver, Result};

pub enum Source {
    /// A section of the image, with the address of its contents unless they are zeros.
    Section { template: Option<usize>, layout: Layout },
    /// A variable that something else provides.
    Outside { name: CString, resolver: Option<Resolver>, is_weak: bool },
}

pub struct Area {
    /// Small, and unique among the areas that are alive.
    number: usize,
    source: Source,
    allocations: Mutex<FxHashSet<usize>>,
}

/// One thread's copy of an area.
pub struct Instance {
    /// Also keeps a later area of the same number from having the same address.
    area: Weak<Area>,
    address: usize,
}

pub struct Variable {
    area: Arc<Area>,
    offset: usize,
}

/// How many numbers have been given out, and those that have come back.
static NUMBERS: Mutex<(usize, Vec<usize>)> = Mutex::new((0, Vec::new()));

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Code that asks for a variable has no way to hear of a failure.
fn give_up(reason: impl std::fmt::Display) -> ! {
    let _ = writeln!(std::io::stderr(), "lanewright: {reason}");
    std::process::abort()
}

impl Source {
    pub fn section(template: Option<usize>, size: usize, align: usize) -> Result<Self> {
        let layout = Layout::from_size_align(size.max(1), align)
            .map_err(|_| Error::Unsupported(format!("{size} bytes of thread-local variables")))?;
        Ok(Self::Section { template: template.filter(|_| size > 0), layout })
    }
}

impl Area {
    pub fn new(source: Source) -> Result<Arc<Self>> {
        threads::key()?;
        let (count, free) = &mut *lock(&NUMBERS);
        let number = free.pop().unwrap_or_else(|| std::mem::replace(count, *count + 1));
        Ok(Arc::new(Self { number, source, allocations: Mutex::default() }))
    }

    #[cold]
    fn instantiate(self: &Arc<Self>, thread: &threads::Thread) -> usize {
        let address = match &self.source {
            Source::Outside { name, resolver, is_weak } => {
                process::find(resolver.as_ref(), name).or(is_weak.then_some(0)).unwrap_or_else(
                    || give_up(format_args!("the thread-local {name:?} is missing on this thread")),
                )
            }
            // SAFETY: the layout is not empty, and the template has its size and is mapped for
            // as long as anything can ask for a variable.
            &Source::Section { template, layout } => unsafe {
                let block = alloc::alloc_zeroed(layout);
                if block.is_null() {
                    alloc::handle_alloc_error(layout);
                }
                if let Some(template) = template {
                    block.copy_from_nonoverlapping(template as *const u8, layout.size());
                }
                lock(&self.allocations).insert(block as usize);
                block as usize
            },
        };
        let mut instances = thread.instances.borrow_mut();
        if instances.len() <= self.number {
            instances.resize_with(self.number + 1, || None);
        }
        instances[self.number] = Some(Instance { area: Arc::downgrade(self), address });
        address
    }

    /// `block` must have just been taken out of the allocations.
    unsafe fn free(&self, block: usize) {
        if let Source::Section { layout, .. } = self.source {
            // SAFETY: it was allocated with this layout, and nothing else will free it.
            unsafe { alloc::dealloc(block as *mut u8, layout) };
        }
    }
}

impl Drop for Area {
    fn drop(&mut self) {
        // SAFETY: `drain` takes each block out.
        lock(&self.allocations).drain().for_each(|block| unsafe { self.free(block) });
        lock(&NUMBERS).1.push(self.number);
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Some(area) = self.area.upgrade()
            && lock(&area.allocations).remove(&self.address)
        {
            // SAFETY: it has just been removed.
            unsafe { area.free(self.address) };
        }
    }
}

impl Variable {
    pub fn new(area: Arc<Area>, offset: usize) -> Arc<Self> {
        Arc::new(Self { area, offset })
    }

    /// Where the calling thread's copy is.
    #[inline]
    pub fn address(&self) -> usize {
        let area = &self.area;
        let found = threads::with(|thread| {
            let known = match thread.instances.borrow().get(area.number) {
                Some(Some(it)) if ptr::eq(it.area.as_ptr(), &**area) => Some(it.address),
                _ => None,
            };
            known.unwrap_or_else(|| area.instantiate(thread))
        });
        found.unwrap_or_else(|error| give_up(error)).wrapping_add(self.offset)
    }

    /// The two words that code passes to [`get_address`] or, on AArch64, calls the first of.
    pub fn descriptor(self: &Arc<Self>) -> [usize; 2] {
        #[cfg(target_arch = "aarch64")]
        let routine = get_offset as *const () as usize;
        #[cfg(not(target_arch = "aarch64"))]
        let routine = 0;
        [routine, Arc::as_ptr(self) as usize]
    }
}

/// Stands in for `__tls_get_addr`.
pub unsafe extern "C" fn get_address(descriptor: &[usize; 2]) -> usize {
    // SAFETY: the image that holds the descriptor keeps its variable alive.
    unsafe { &*(descriptor[1] as *const Variable) }.address()
}

/// The routine of a descriptor gives the distance from the thread pointer, and keeps every other
/// register. A caller that has SVE saves its own.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
unsafe extern "C" fn get_offset() {
    std::arch::naked_asm!(
        "hint #34", // bti c
        "stp x29, x30, [sp, #-16]!",
        "mov x29, sp",
        ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18",
        r"str x\n, [sp, #-16]!",
        ".endr",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
        r"str q\n, [sp, #-16]!",
        ".endr",
        "bl {get_address}",
        "mrs x1, tpidr_el0",
        "sub x0, x0, x1",
        ".irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0",
        r"ldr q\n, [sp], #16",
        ".endr",
        ".irp n, 18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1",
        r"ldr x\n, [sp], #16",
        ".endr",
        "ldp x29, x30, [sp], #16",
        "ret",
        get_address = sym get_address,
    )
}
