//! Modules to functions in the calling process.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};

use crate::arguments::{bytes, free, produce, required, slice};
use crate::error::{Error, Outcome};
use crate::options::Options;

/// Turns modules into code in this process.
pub struct Jit {
    inner: lanewright::jit::Jit,
}

/// Loaded modules. They do not need the JIT that loaded them.
pub struct Code {
    inner: lanewright::jit::Code,
}

/// `size` bytes of LLVM IR, text or bitcode.
#[repr(C)]
pub struct Module {
    pub data: *const c_void,
    pub size: usize,
}

/// Gives the address of a symbol that a module uses and does not define. After NULL, the symbol is
/// looked for in the process, and then in libm and the runtime libraries of C++ and GCC.
///
/// It may be called on any thread, until the JIT and all its code are freed: for a thread-local
/// variable it is asked on each thread that uses the variable, for that thread's copy.
pub type Resolver =
    Option<unsafe extern "C" fn(context: *mut c_void, name: *const c_char) -> *mut c_void>;

/// Makes a JIT with a copy of the options. `resolver` may be NULL; `context` is passed to it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_jit_new(
    options: Option<&Options>,
    resolver: Resolver,
    context: *mut c_void,
    result: *mut *mut Jit,
) -> *mut Error {
    let make = || {
        let Options { compiling, debugger, perf_map } = options.cloned().unwrap_or_default();
        let jit = lanewright::jit::Jit::new(compiling);
        let (jit, context) =
            (jit.with_debugger(debugger).with_perf_map(perf_map), context as usize);
        let Some(resolver) = resolver else { return Ok(Jit { inner: jit }) };
        // SAFETY: the caller keeps the resolver and its context usable, on any thread.
        let ask = move |name: &CStr| NonNull::new(unsafe { resolver(context as _, name.as_ptr()) });
        Ok(Jit { inner: jit.with_resolver(ask) })
    };
    // SAFETY: the caller passes room for the result.
    unsafe { produce(result, make) }
}

/// Compiles `size` bytes of LLVM IR, text or bitcode, into memory, and runs its constructors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_jit_load(
    jit: Option<&Jit>,
    module: *const c_void,
    size: usize,
    result: *mut *mut Code,
) -> *mut Error {
    // SAFETY: the conditions are the same.
    unsafe { lanewright_jit_load_all(jit, &Module { data: module, size }, 1, result) }
}

/// The same for `count` modules that refer to each other. They are linked as one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_jit_load_all(
    jit: Option<&Jit>,
    modules: *const Module,
    count: usize,
    result: *mut *mut Code,
) -> *mut Error {
    // SAFETY: the caller passes the modules and room for the result, and vouches for their code.
    unsafe {
        produce(result, || {
            let modules = slice(modules, count, "modules")?.iter();
            let modules = modules.map(|module| bytes(module.data, module.size, "module"));
            let modules = modules.collect::<Outcome<Vec<_>>>()?;
            Ok(Code { inner: required(jit, "jit")?.inner.load_all(&modules)? })
        })
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_jit_free(jit: *mut Jit) {
    // SAFETY: the caller gives back its own JIT.
    unsafe { free(jit) }
}

/// Where a function or a variable is, or NULL if it is missing, internal or private. For a
/// thread-local variable this is the calling thread's copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_code_address(
    code: Option<&Code>,
    name: *const c_char,
) -> *mut c_void {
    let Some(code) = code.filter(|_| !name.is_null()) else { return ptr::null_mut() };
    // SAFETY: the caller passes a string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let found = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| code.inner.address(name)));
    found.ok().flatten().map_or(ptr::null_mut(), NonNull::as_ptr)
}

/// Runs the modules' destructors and frees their memory. No thread may be in their code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_code_free(code: *mut Code) {
    // SAFETY: the caller gives back its own code.
    unsafe { free(code) }
}
