//! Reads LLVM IR bitcode.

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
    Err(ReadError::in_text(0, "bitcode cannot be read yet"))
}

/// One worker's reused state.
#[derive(Default)]
pub struct BodyDecoder(());

impl BodyDecoder {
    /// Fills `body`, between the caller's `Body::start` and `Body::finish`.
    pub fn read(
        &mut self,
        _index: &Index,
        _module: &Module,
        extent: BodyExtent,
        _body: &mut Body,
    ) -> Result<(), ReadError> {
        Err(ReadError::in_text(extent.offset, "bitcode cannot be read yet"))
    }
}
