//! What the process around an image offers: symbols, libraries, arguments and the environment.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::ptr;
use std::sync::OnceLock;

use crate::{Arguments, Error, Resolver, Result};

/// The libraries that a compiler's driver links unasked, with the starts of the names that each is
/// opened for.
const RUNTIME: [(&CStr, &[&str]); 4] = [
    (c"libstdc++.so.6", &["_Z", "__cxa_", "__gxx_", "__dynamic_cast", "__once_proxy"]),
    (c"libatomic.so.1", &["__atomic_"]),
    (c"libgcc_s.so.1", &["_"]),
    (c"libm.so.6", &[""]),
];

/// What `__builtin_cpu_supports` needs, which the shared libgcc has only under an old version.
const VERSIONED: [(&CStr, &CStr); 2] =
    [(c"__cpu_model", c"GCC_4.8.0"), (c"__cpu_indicator_init", c"GCC_4.8.0")];

/// The address of `name`: the resolver's, or else the process's, or else a runtime library's.
pub fn find(resolver: Option<&Resolver>, name: &CStr) -> Option<usize> {
    static OPENED: [OnceLock<usize>; RUNTIME.len()] = [const { OnceLock::new() }; RUNTIME.len()];
    if let Some(address) = resolver.and_then(|resolver| resolver(name)) {
        return Some(address.as_ptr() as usize);
    }
    #[cfg(target_arch = "x86_64")]
    if name == c"__cpu_features2" {
        return Some(ptr::from_ref(super::processor::features()) as usize);
    }
    let wanted = RUNTIME.iter().zip(&OPENED).filter(|((_, starts), _)| {
        starts.iter().any(|start| name.to_bytes().starts_with(start.as_bytes()))
    });
    let libraries = wanted.map(|((file, _), opened)| {
        // SAFETY: these are the system's own libraries, and they are never closed.
        *opened.get_or_init(|| unsafe { libc::dlopen(file.as_ptr(), libc::RTLD_LAZY) } as usize)
    });
    let libraries = libraries.filter(|&handle| handle != 0).map(|handle| handle as *mut c_void);
    let version = VERSIONED.iter().find(|(each, _)| *each == name);
    [libc::RTLD_DEFAULT].into_iter().chain(libraries).find_map(|library| {
        // SAFETY: the handle is open, and the strings end in a zero.
        let address = unsafe {
            match version {
                Some((_, version)) => libc::dlvsym(library, name.as_ptr(), version.as_ptr()),
                None => libc::dlsym(library, name.as_ptr()),
            }
        };
        (!address.is_null()).then_some(address as usize)
    })
}

fn c_string(text: &OsStr) -> Result<CString> {
    CString::new(text.as_bytes())
        .map_err(|_| Error::Unsupported(format!("'{}', which holds a zero byte", text.display())))
}

/// Adds a shared library's symbols to those of the process, for good.
///
/// # Safety
///
/// The library's constructors run.
pub unsafe fn open_library(path: &OsStr) -> Result<()> {
    let name = c_string(path)?;
    // SAFETY: the caller vouches for the library. After a failure `dlerror` gives a string.
    unsafe {
        if libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL).is_null() {
            let reason = CStr::from_ptr(libc::dlerror()).to_string_lossy();
            return Err(Error::Link(format!("cannot load the library {reason}")));
        }
    }
    Ok(())
}

pub fn environment() -> *mut *mut c_char {
    unsafe extern "C" {
        static mut environ: *mut *mut c_char;
    }
    // SAFETY: only `setenv` changes the pointer, and its caller must exclude other threads.
    unsafe { environ }
}

/// Readies the process to run a C program, and gives that program's arguments, which are never
/// freed.
pub fn program_arguments(words: Vec<OsString>) -> Result<Arguments> {
    // SAFETY: the default action needs no handler. Rust's runtime has set the signal to be ignored.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let values = words.iter().map(|word| c_string(word).map(CString::into_raw));
    let values = values.chain([Ok(ptr::null_mut())]).collect::<Result<Vec<_>>>()?;
    let (count, values) = (words.len() as _, values.leak().as_mut_ptr());
    Ok(Arguments { count, values, environment: environment() })
}
