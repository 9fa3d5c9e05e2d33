//! Compiles the bitcode that a front end wrote in the middle of a build.

use std::path::PathBuf;

use lanewright::Options;
use lanewright::command::{self, CoreSource, Extras};

use crate::cores;
use crate::diagnostics::warn;
use crate::failure::Outcome;
use crate::object_cache::ObjectCache;

pub struct Backend {
    pub options: Options,
    pub include_directories: Vec<PathBuf>,
    pub cache: Option<ObjectCache>,
    cores: Option<CoreSource<'static>>,
}

impl Backend {
    /// Must come before any file is opened, for the sake of the jobserver.
    pub fn new() -> Self {
        Self {
            options: Options::default(),
            include_directories: Vec::new(),
            cache: None,
            cores: cores::source(),
        }
    }

    pub fn with(&self, options: Options) -> Self {
        Self { options, include_directories: Vec::new(), cache: None, cores: self.cores }
    }

    /// An error names the source, and no place in the bitcode, which the user never sees.
    pub fn compile(&self, source: &str, bitcode: &[u8]) -> Outcome<Vec<u8>> {
        // The command line is the front end's, and has no room for `-verify-machineinstrs`.
        let verify = std::env::var_os("LANEWRIGHT_VERIFY").is_some_and(|on| on == "1");
        let include_directories = &self.include_directories;
        let extras = Extras { cores: self.cores, verify, include_directories, ..Extras::default() };
        let compile = || {
            command::compile(bitcode, &self.options, &extras, |report| {
                report.warnings.iter().for_each(|warning| warn(&format!("{source}: {warning}")));
                report.output.map_err(|error| format!("{source}: {}", error.message()).into())
            })
        };
        match &self.cache {
            Some(cache) => cache.get_or_make((bitcode, format!("{:?}", self.options)), compile),
            None => compile(),
        }
    }
}
