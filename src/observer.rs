//! The seam at which the pipeline can be watched. What watches is not part of the library.

use lanewright_emit::Emitter;
use lanewright_mir::{Function, Unsupported};

use crate::job::Job;
use crate::pipeline::{Passes, Task};

pub(crate) trait Observer: Sync {
    /// Called before the first pass of task `number`. `function` means nothing yet if the task has a source.
    fn watch<'a>(
        &'a self,
        job: &'a Job,
        number: usize,
        task: &Task,
        function: &Function,
    ) -> Box<dyn Watch + 'a>;
}

/// Follows one function, and leaves its code as it would have been.
pub(crate) trait Watch {
    /// Runs the pass at `index` in the pipeline.
    fn run(
        &mut self,
        index: usize,
        passes: &mut Passes,
        function: &mut Function,
        task: &Task,
    ) -> Result<(), Unsupported>;

    fn emitted(self: Box<Self>, function: &Function, emitter: &Emitter);
}
