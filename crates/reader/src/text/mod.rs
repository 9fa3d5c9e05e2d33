//! Reads LLVM IR text.

use lanewright_ir::{Body, BodyExtent, Module};

use crate::{Options, ReadError};

/// What reading a body needs beyond the module. Shared between threads.
pub struct Index<'a>(std::marker::PhantomData<&'a [u8]>);

/// Reads everything but the bodies. The caller runs `Module::finish` and the verifier.
pub fn read_module<'a>(
    _input: &'a [u8],
    options: &Options,
) -> Result<(Module<'a>, Index<'a>), ReadError> {
    let _ = options.data_layout("", "");
    Err(ReadError::in_text(0, "text cannot be read yet"))
}

/// One worker's reused state.
#[derive(Default)]
pub struct BodyParser<'a>(std::marker::PhantomData<&'a [u8]>);

impl<'a> BodyParser<'a> {
    /// Fills `body`, between the caller's `Body::start` and `Body::finish`.
    pub fn read(
        &mut self,
        _index: &Index<'a>,
        _module: &Module<'a>,
        extent: BodyExtent,
        _body: &mut Body,
    ) -> Result<(), ReadError> {
        Err(ReadError::in_text(extent.offset, "text cannot be read yet"))
    }
}
