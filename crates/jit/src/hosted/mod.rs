//! The life of an image on Linux with glibc: link, announce, construct, destroy, unmap.

mod debugger;
mod exits;
mod input;
mod layout;
mod link;
mod machine;
mod memory;
mod perf;
mod process;
#[cfg(target_arch = "x86_64")]
mod processor;
mod resident;
mod structors;
mod thread_locals;
mod threads;
mod unwind;

use std::ffi::{c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Arguments, Error, Options, Result};
use input::Unit;
use link::{Export, Linked};
pub use process::{open_library, program_arguments};
use resident::Resident;

/// Loaded code. Dropping it runs its destructors and frees it.
pub struct Image {
    resident: Arc<Resident>,
    exports: FxHashMap<Box<[u8]>, Export>,
    /// Whether the C library may hold functions that are to run when this image goes.
    has_exits: bool,
}

impl Image {
    /// Links the objects with each other and with the process, and runs their constructors.
    ///
    /// # Safety
    ///
    /// The objects' code runs: resolvers and constructors now, and destructors when the image is
    /// dropped or the process exits.
    pub unsafe fn load(
        objects: Vec<Vec<u8>>,
        options: &Options,
        arguments: Option<Arguments>,
    ) -> Result<Self> {
        let machine = machine::host().ok_or_else(|| {
            Error::Unsupported(format!("code on the architecture {}", std::env::consts::ARCH))
        })?;
        let unit = Unit::read(&objects, machine)?;
        let Linked { memory, layout, exports, variables, ifuncs, structors, uses_exits } =
            link::link(&unit, machine, options)?;
        let start = memory.range().start;
        if options.perf_map {
            perf::list(&unit, &layout, start)?;
        }
        let has_exits = uses_exits || !structors.destructors.is_empty();
        // SAFETY: the tables are relocated, and `Resident` drops them before their memory.
        let tables = unsafe { unwind::Tables::register(&unit, &layout, start) };
        let debugger = options.debugger.then(|| debugger::placements(&unit, &layout, start));
        let debugger = debugger.map(|placements| debugger::announce(objects, &placements));
        let resident = Resident::new(debugger, tables, variables, memory, uses_exits);
        let image = Self { resident, exports, has_exits };

        for (slot, resolver) in ifuncs {
            // SAFETY: the caller vouches for the code, and the slot is a writable word of the image.
            unsafe { (slot as *mut usize).write(resolve(resolver)) };
        }
        // The last to be registered runs first, which is the order of `.fini_array` too.
        structors.destructors.iter().try_for_each(|&function| exits::add(function, start))?;
        let mut none = ptr::null_mut();
        let unnamed =
            Arguments { count: 0, values: &mut none, environment: process::environment() };
        for function in structors.constructors {
            // SAFETY: the caller vouches for the code.
            unsafe { construct(function, &arguments.unwrap_or(unnamed)) };
        }
        Ok(image)
    }

    /// Where a global symbol is; for a thread-local variable, the calling thread's copy.
    pub fn address(&self, name: &[u8]) -> Option<NonNull<c_void>> {
        NonNull::new(match self.exports.get(name)? {
            &Export::Fixed(address) => address,
            Export::ThreadLocal(variable) => variable.address(),
        } as *mut c_void)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if self.has_exits {
            exits::run(&self.resident);
        }
    }
}

/// Calls an ifunc's resolver as glibc does. An exception stops here and aborts.
unsafe extern "C" fn resolve(resolver: usize) -> usize {
    type Resolve = unsafe extern "C-unwind" fn(libc::c_ulong, usize, usize) -> usize;
    // SAFETY: the caller passes a resolver, which may ignore its arguments.
    unsafe { transmute::<usize, Resolve>(resolver)(libc::getauxval(libc::AT_HWCAP), 0, 0) }
}

/// The same for a constructor.
unsafe extern "C" fn construct(function: usize, arguments: &Arguments) {
    type Construct = unsafe extern "C-unwind" fn(c_int, *mut *mut c_char, *mut *mut c_char);
    let &Arguments { count, values, environment } = arguments;
    // SAFETY: the caller passes a constructor, which may ignore its arguments.
    unsafe { transmute::<usize, Construct>(function)(count, values, environment) }
}
