//! What the `lanewright` command needs beyond the public API. None of it is stable.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use lanewright_mir::Stage;

pub use crate::assembly::assemble;
pub use crate::driver::compile;
#[cfg(feature = "command")]
pub use crate::explain::{Explanation, Subjects, explain};
pub use crate::in_memory::for_this_process;
use crate::pipeline::PIPELINE;
pub use crate::settings::CODE_MODELS;
pub use crate::spares::Spares;
pub use crate::suggestion::{choose, unknown};
use crate::targets::TARGETS;
pub use crate::whereabouts::whereabouts;
use crate::{Error, Options};
#[cfg(feature = "jit")]
pub use lanewright_jit as loader;

/// Gives leave to use one more core, which lasts until it is dropped.
pub type CoreSource<'a> = &'a (dyn Fn() -> Option<Box<dyn Send>> + Sync);

/// Passes are known by their positions in [`pass_names`].
#[derive(Clone, Default)]
pub struct Extras<'a> {
    /// The first pass to run. By default it is the one that the input is ready for.
    pub start: Option<usize>,
    /// The first pass not to run. If it is given, the output is machine IR.
    pub stop: Option<usize>,
    pub print_after: Vec<usize>,
    /// Optimisations that are left out.
    pub disabled: Vec<usize>,
    /// Runs the machine verifier after each pass, and the checker after allocation.
    pub verify: bool,
    pub time: bool,
    /// Counts what the register allocator added.
    pub statistics: bool,
    /// Prints the register pressure of each block before allocation.
    pub pressure: bool,
    /// Leaves the allocator about this many registers in each bank, to test it.
    pub register_limit: Option<usize>,
    /// Says where and why the legalizer scalarized an operation.
    pub remarks: bool,
    pub cores: Option<CoreSource<'a>>,
    /// Makes an object for the JIT's loader. The options must come from [`for_this_process`].
    pub in_memory: bool,
    pub spares: Option<&'a Spares>,
    /// Where inline assembly's `.include` and `.incbin` look after the working directory.
    pub include_directories: &'a [PathBuf],
}

impl Extras<'_> {
    /// The passes to run on machine IR at `stage` or, without one, on LLVM IR.
    pub(crate) fn passes(&self, stage: Option<Stage>) -> Result<Range<usize>, String> {
        let ready =
            PIPELINE.iter().position(|pass| pass.takes == stage).expect("every stage has a pass");
        let passes = self.start.unwrap_or(ready)..self.stop.unwrap_or(PIPELINE.len());
        let (name, takes) = match PIPELINE.get(passes.start) {
            Some(pass) => (pass.name, pass.takes),
            None => ("emission", Some(Stage::Final)),
        };
        let describe = |stage: Option<Stage>| match stage {
            Some(stage) => format!("{} machine IR", format!("{stage:?}").to_lowercase()),
            None => "LLVM IR".into(),
        };
        if takes != stage {
            Err(format!("{name} takes {}, but the input is {}", describe(takes), describe(stage)))
        } else if passes.start > passes.end {
            Err(format!("the pipeline would stop before it starts at {name}"))
        } else if passes.end == 0 {
            Err(format!("there is no machine IR before {name}"))
        } else {
            Ok(passes)
        }
    }
}

pub struct Report {
    pub output: Result<Vec<u8>, Error>,
    /// What `print_after` asked for, in the module's order and up to the first error, and
    /// then the statistics.
    pub dumps: String,
    /// What was scalarized, if asked for, and what PBQP left to another allocator.
    /// These are not failures, but have a place like them.
    pub remarks: Vec<Error>,
    /// What was wrong with the input, and did not stop it from being compiled.
    pub warnings: Vec<String>,
    /// If asked for, the time of each step, summed over the threads.
    pub times: Vec<(&'static str, Duration)>,
}

pub fn pass_names() -> Vec<&'static str> {
    PIPELINE.iter().map(|pass| pass.name).collect()
}

/// Whether a pass only makes the code better.
pub fn is_optional(pass: usize) -> bool {
    PIPELINE[pass].from > crate::OptLevel::None
}

pub fn target_names() -> Vec<&'static str> {
    TARGETS.iter().map(|target| target.name).collect()
}

/// The processors and the features of the target that `options` name.
pub fn cpu_and_feature_names(options: &Options) -> Result<[Vec<&'static str>; 2], Error> {
    let (target, _) = crate::settings::find_target(options, "")?;
    Ok([(target.cpu_names)(), (target.feature_names)()])
}

/// The registers, units, classes and pressure sets of the target that `options` name.
pub fn register_listing(options: &Options) -> Result<String, Error> {
    let (target, _) = crate::settings::find_target(options, "")?;
    Ok(crate::register_listing::list(&target.hooks.machine().registers))
}

/// The intrinsics of the target that `options` name, with a line for each signature.
pub fn intrinsic_listing(options: &Options) -> Result<String, Error> {
    let (target, _) = crate::settings::find_target(options, "")?;
    Ok(target.hooks.intrinsics().listing(target.hooks.machine()))
}
