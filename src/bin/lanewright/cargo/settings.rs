//! What rustc was told and does not put in the IR. It reaches the linker through the environment.

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use lanewright::{FileType, OptLevel, Options, RelocationModel};

use super::flags::Flags;
use crate::backend::Backend;
use crate::failure::Outcome;
use crate::object_cache::ObjectCache;

const VARIABLES: [&str; 4] = [
    "LANEWRIGHT_LINK_DRIVER",
    "LANEWRIGHT_LINK_LEVEL",
    "LANEWRIGHT_LINK_RELOCATION",
    "LANEWRIGHT_LINK_CACHE",
];

pub struct Settings {
    pub driver: OsString,
    level: OsString,
    relocation_model: OsString,
    /// Empty unless the build is incremental.
    cache: OsString,
}

impl Settings {
    pub fn new(flags: &Flags, cache: Option<PathBuf>) -> Self {
        Self {
            driver: flags.get("-Clinker").unwrap_or("cc").into(),
            level: flags.get("-Copt-level").unwrap_or("0").into(),
            relocation_model: flags.get("-Crelocation-model").unwrap_or("pic").into(),
            cache: cache.unwrap_or_default().into(),
        }
    }

    pub fn export(&self, rustc: &mut Command) {
        let Self { driver, level, relocation_model, cache } = self;
        rustc.envs(VARIABLES.into_iter().zip([driver, level, relocation_model, cache]));
    }

    pub fn import() -> Option<Self> {
        let [driver, level, relocation_model, cache] = VARIABLES.map(env::var_os);
        let (driver, level, relocation_model, cache) = (driver?, level?, relocation_model?, cache?);
        Some(Self { driver, level, relocation_model, cache })
    }

    pub fn backend(&self, plain: &Backend) -> Outcome<Backend> {
        let mut options = Options::default();
        options.file_type = FileType::Object;
        // rustc counts on the linker to drop what is not used.
        (options.function_sections, options.data_sections) = (true, true);
        options.level = match self.level.as_bytes() {
            b"0" => OptLevel::None,
            b"1" => OptLevel::Less,
            b"3" => OptLevel::Aggressive,
            _ => OptLevel::Default,
        };
        options.relocation_model = match &*self.relocation_model.to_string_lossy() {
            "static" => RelocationModel::Static,
            "pic" | "pie" | "default" | "dynamic-no-pic" => RelocationModel::Pic,
            model => return Err(format!("cannot compile for the relocation model {model}").into()),
        };
        let mut backend = plain.with(options);
        if !self.cache.is_empty() {
            backend.cache = ObjectCache::open(self.cache.clone().into());
        }
        Ok(backend)
    }
}
