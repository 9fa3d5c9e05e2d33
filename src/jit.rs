//! Compiles modules into the running process, which must be on Linux with glibc.
//!
//! ```
//! use lanewright::{Options, jit::Jit};
//!
//! let module = b"define i64 @twice(i64 %x) {\n  %y = shl i64 %x, 1\n  ret i64 %y\n}";
//! let jit = Jit::new(Options::default());
//! // SAFETY: the module has no constructors, and the function has this type.
//! unsafe {
//!     let code = jit.load(module)?;
//!     let twice = code.function::<extern "C" fn(i64) -> i64>("twice")?;
//!     assert_eq!(twice(21), 42);
//! }
//! # Ok::<(), lanewright::Error>(())
//! ```

#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

use lanewright_jit::{self as loader, Image};

use crate::command::{self, Extras, Spares};
use crate::{Error, ErrorKind, Options};

/// Turns modules into [`Code`]. Any number of threads may use one at once.
#[derive(Clone)]
pub struct Jit {
    options: Options,
    loading: loader::Options,
    spares: Arc<Spares>,
}

impl Jit {
    /// The file type and the relocation model in `options` are ignored. On x86-64, the processor
    /// is the host's unless they name one.
    pub fn new(options: Options) -> Self {
        let loading = loader::Options { debugger: true, ..loader::Options::default() };
        Self { options: command::for_this_process(options), loading, spares: Arc::default() }
    }

    /// Has `resolver` asked for each symbol that a module uses and does not define. If it gives
    /// `None`, the symbol is looked for in the process, and then in libm and the runtime libraries
    /// of C++ and GCC.
    ///
    /// For a thread-local variable it is asked again on each thread that uses the variable, and
    /// must give that thread's copy, as [`Code::address`] does.
    #[must_use]
    pub fn with_resolver(
        mut self,
        resolver: impl Fn(&CStr) -> Option<NonNull<c_void>> + Send + Sync + 'static,
    ) -> Self {
        self.loading.resolver = Some(Arc::new(resolver));
        self
    }

    /// Whether gdb can see the code, as it does by default. That keeps each object in memory.
    #[must_use]
    pub fn with_debugger(mut self, wanted: bool) -> Self {
        self.loading.debugger = wanted;
        self
    }

    /// Whether to list functions in `/tmp/perf-PID.map`, where perf looks for their names.
    #[must_use]
    pub fn with_perf_map(mut self, wanted: bool) -> Self {
        self.loading.perf_map = wanted;
        self
    }

    /// Compiles a module, text or bitcode, and runs its constructors.
    ///
    /// # Safety
    ///
    /// This is as unsafe as opening a shared library. The module's ifunc resolvers and
    /// constructors run now, and its destructors when the code is dropped or the process exits.
    /// What the resolver gives must fit the module's declarations, and outlive the code.
    pub unsafe fn load(&self, module: &[u8]) -> Result<Code, Error> {
        // SAFETY: the conditions are the same.
        unsafe { self.load_all(&[module]) }
    }

    /// The same for modules that refer to each other. They are linked as one, and freed as one.
    ///
    /// # Safety
    ///
    /// As for [`load`](Self::load).
    pub unsafe fn load_all(&self, modules: &[&[u8]]) -> Result<Code, Error> {
        let extras = Extras { in_memory: true, spares: Some(&self.spares), ..Extras::default() };
        let compile = |(number, module): (usize, &&[u8])| {
            command::compile(module, &self.options, &extras, |report| report.output)
                .map_err(|error| error.in_module(number))
        };
        let objects = modules.iter().enumerate().map(compile).collect::<Result<_, _>>()?;
        // SAFETY: the caller vouches for the modules.
        let image = unsafe { Image::load(objects, &self.loading, None) };
        image.map(Code).map_err(|error| {
            let kind = match error {
                loader::Error::Link(_) => ErrorKind::Link,
                loader::Error::Unsupported(_) => ErrorKind::Unsupported,
                loader::Error::System(_) => ErrorKind::System,
                loader::Error::Damaged(_) => ErrorKind::Internal,
            };
            Error::new(kind, error)
        })
    }
}

/// Loaded modules. Dropping this runs their destructors and frees their memory, so by then no
/// thread may be in their code.
pub struct Code(Image);

impl Code {
    /// Where a function or a variable is, unless it is missing, internal or private. For a
    /// thread-local variable this is the calling thread's copy.
    pub fn address(&self, name: impl AsRef<[u8]>) -> Option<NonNull<c_void>> {
        self.0.address(name.as_ref())
    }

    /// A function to call.
    ///
    /// # Safety
    ///
    /// `F` must be an `extern "C"` or `extern "C-unwind"` function pointer of the function's type.
    /// No copy of the pointer may be called after the code is dropped.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<Function<'_, F>, Error> {
        const { assert!(size_of::<F>() == size_of::<usize>(), "F must be a function pointer") };
        let missing = || Error::new(ErrorKind::Link, format_args!("undefined symbol '{name}'"));
        let address = self.address(name).ok_or_else(missing)?;
        // SAFETY: the caller says that `F` is a function pointer, and the sizes agree.
        Ok(Function { pointer: unsafe { std::mem::transmute_copy(&address) }, code: PhantomData })
    }
}

/// A function pointer that borrows its [`Code`].
#[derive(Clone, Copy, Debug)]
pub struct Function<'code, F> {
    pointer: F,
    code: PhantomData<&'code Code>,
}

impl<F> Deref for Function<'_, F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.pointer
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Jit").field("options", &self.options).finish_non_exhaustive()
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Code").finish_non_exhaustive()
    }
}
