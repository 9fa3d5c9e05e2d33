//! The readers of LLVM IR text and bitcode.
//!
//! [`read`] decodes everything but the function bodies, which stay positions in the input until a
//! [`BodyReader`] is asked for one. Damaged input gives a [`ReadError`], never a panic.
//!
//! Internal to Lanewright, with no stable interface.

mod bitcode;
mod error;
mod text;

use lanewright_ir::debug::Metadata;
use lanewright_ir::verify::{BodyVerifier, ModuleSummary, Place, VerifyError, verify_module};
use lanewright_ir::{Body, DataLayout, GlobalId, Module};

pub use error::{Position, ReadError};

#[derive(Clone, Copy)]
pub struct Options<'o> {
    pub verify: bool,
    /// Gives the data layout for a module that has none, from its triple, which may be empty.
    pub default_data_layout: &'o dyn Fn(&str) -> String,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { verify: true, default_data_layout: &|_| String::new() }
    }
}

impl Options<'_> {
    /// The layout of a module with this triple and this `target datalayout`; either may be empty.
    fn data_layout(&self, triple: &str, written: &str) -> Result<DataLayout, String> {
        if written.is_empty() {
            DataLayout::parse(&(self.default_data_layout)(triple))
        } else {
            DataLayout::parse(written)
        }
    }
}

/// Whether `input` starts like bitcode, bare or wrapped.
pub fn is_bitcode(input: &[u8]) -> bool {
    input.starts_with(b"BC\xc0\xde") || input.starts_with(b"\xde\xc0\x17\x0b")
}

/// Reads a module from text or bitcode.
pub fn read<'a>(input: &'a [u8], options: Options) -> Result<Program<'a>, ReadError> {
    let (mut module, format) = if is_bitcode(input) {
        let (module, index) = bitcode::read_module(input, &options)?;
        (module, Format::Bitcode(Box::new(index)))
    } else {
        let (module, index) = text::read_module(input, &options)?;
        (module, Format::Text(Box::new(index)))
    };
    module.finish();
    let mut program = Program { module, format, summary: None };
    if options.verify {
        let summary =
            verify_module(&program.module).map_err(|error| program.locate(error, None))?;
        program.summary = Some(summary);
    }
    Ok(program)
}

/// What a reader keeps of the module in order to decode bodies later.
enum Format<'a> {
    Text(Box<text::Index<'a>>),
    Bitcode(Box<bitcode::Index<'a>>),
}

/// A module whose function bodies can be read, by any number of threads.
pub struct Program<'a> {
    module: Module<'a>,
    format: Format<'a>,
    /// `None` if verification is off.
    summary: Option<ModuleSummary>,
}

impl<'a> Program<'a> {
    pub fn module(&self) -> &Module<'a> {
        &self.module
    }

    /// The debug metadata, if the module has any.
    pub fn metadata(&self) -> Option<Box<dyn Metadata + '_>> {
        match &self.format {
            Format::Text(index) if index.has_debug_units() => Some(Box::new(&**index)),
            Format::Bitcode(index) if index.has_debug_units() => {
                Some(Box::new(bitcode::MetadataDecoder { index, module: &self.module }))
            }
            _ => None,
        }
    }

    /// Makes the state of one worker.
    pub fn body_reader(&self) -> BodyReader<'_, 'a> {
        BodyReader {
            program: self,
            body: Body::new(&self.module),
            text: text::BodyParser::default(),
            bitcode: bitcode::BodyDecoder::default(),
            verifier: BodyVerifier::default(),
        }
    }

    /// Where a global, or an instruction of `body`, is in the input.
    pub fn position(&self, place: Place, body: Option<&Body>) -> Position {
        let function = body.map(|body| &self.module.globals[body.function]);
        let offset = match place {
            Place::Module => 0,
            Place::Global(global) => self.module.globals[global].offset,
            Place::Inst(inst) => {
                let start = function.and_then(|function| function.body()).unwrap_or_default();
                start.offset + body.map_or(0, |body| body.offsets[inst] as usize)
            }
        };
        match self.format {
            Format::Text(_) => Position::Text { offset },
            Format::Bitcode(_) => {
                let function = function.map(|function| function.display_name().into_owned());
                Position::Bitcode { function, offset }
            }
        }
    }

    fn locate(&self, error: VerifyError, body: Option<&Body>) -> ReadError {
        ReadError { message: error.message, position: self.position(error.place, body) }
    }
}

/// Decodes one function at a time into the same arrays.
pub struct BodyReader<'p, 'a> {
    program: &'p Program<'a>,
    body: Body,
    text: text::BodyParser<'a>,
    bitcode: bitcode::BodyDecoder,
    verifier: BodyVerifier,
}

impl BodyReader<'_, '_> {
    /// Whether to decode the `!prof` weights of branches, which by default are read past.
    pub fn with_branch_weights(mut self, wanted: bool) -> Self {
        self.body.wants_weights = wanted;
        self
    }

    /// The same for locations and debug records, of a module that has [metadata](Program::metadata).
    pub fn with_debug(mut self, wanted: bool) -> Self {
        self.body.debug.is_wanted = wanted;
        self
    }

    /// Decodes `function`, which must have a body, and verifies it unless that is switched off.
    pub fn read(&mut self, function: GlobalId) -> Result<&Body, ReadError> {
        let Self { program, body, .. } = self;
        let module = &program.module;
        let extent = module.globals[function].body().expect("the function has a body");
        body.start(module, function);
        match &program.format {
            Format::Text(index) => self.text.read(index, module, extent, body)?,
            Format::Bitcode(index) => self.bitcode.read(index, module, extent, body)?,
        }
        body.finish(module).map_err(|error| program.locate(error, Some(body)))?;
        if let Some(summary) = &program.summary {
            let outcome = self.verifier.verify(body.view(module), summary);
            outcome.map_err(|error| program.locate(error, Some(body)))?;
        }
        if module.has_questions {
            body.follow_answers(module);
        }
        Ok(body)
    }
}
