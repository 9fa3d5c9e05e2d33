//! Takes the figures of every function, and has a recorder follow those that are wanted in full.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use lanewright_emit::Emitter;
use lanewright_explain::{Allocation, Code, Entry, Figures, Input, Recorder, Trial};
use lanewright_mir::{Function, Unsupported};
use lanewright_regalloc::{Algorithm, Statistics, Trace};

use super::{encoding, trials};
use crate::job::Job;
use crate::observer::{Observer, Watch};
use crate::pipeline::{PIPELINE, Passes, Task};

pub(super) enum Wanted<'a> {
    Names(&'a [String]),
    Tasks(&'a [usize]),
}

pub(super) struct Onlooker<'a> {
    input: &'a [u8],
    wanted: Wanted<'a>,
    triple: OnceLock<String>,
    found: Mutex<Vec<(usize, Entry)>>,
}

impl<'a> Onlooker<'a> {
    pub fn new(input: &'a [u8], wanted: Wanted<'a>) -> Self {
        Self { input, wanted, triple: OnceLock::new(), found: Mutex::default() }
    }

    /// The triple, and each function with its task's number, in the module's order.
    pub fn finish(self) -> (String, Vec<(usize, Entry)>) {
        let mut found = self.found.into_inner().unwrap_or_else(PoisonError::into_inner);
        found.sort_by_key(|&(number, _)| number);
        (self.triple.into_inner().unwrap_or_default(), found)
    }
}

impl Observer for Onlooker<'_> {
    fn watch<'a>(
        &'a self,
        job: &'a Job,
        number: usize,
        task: &Task,
        function: &Function,
    ) -> Box<dyn Watch + 'a> {
        self.triple.get_or_init(|| job.settings.triple.clone());
        let ir = task.source.map(|(ir, _)| ir);
        let name = job.name_of(ir.map_or(function.global, |ir| ir.body.function)).into_owned();
        let is_wanted = match self.wanted {
            Wanted::Names(names) => names.contains(&name),
            Wanted::Tasks(tasks) => tasks.contains(&number),
        };
        let recorder = job.printer.as_ref().filter(|_| is_wanted).map(|printer| {
            let text = Some(self.input).filter(|input| !lanewright_reader::is_bitcode(input));
            let input = ir.map(|ir| Input { ir, text, metadata: job.debug.map(|it| it.metadata) });
            Recorder::new(task.context.machine, job.settings.target.rules, printer, input, function)
        });
        let instructions = ir.map_or(function.insts.len(), |ir| ir.body.insts.len());
        let figures = Figures { instructions, ..Figures::default() };
        Box::new(Follower {
            found: &self.found,
            job,
            number,
            name,
            figures,
            recorder,
            trials: Vec::new(),
        })
    }
}

struct Follower<'a> {
    found: &'a Mutex<Vec<(usize, Entry)>>,
    job: &'a Job<'a>,
    number: usize,
    name: String,
    figures: Figures,
    recorder: Option<Recorder<'a>>,
    trials: Vec<Trial>,
}

impl Watch for Follower<'_> {
    fn run(
        &mut self,
        index: usize,
        passes: &mut Passes,
        function: &mut Function,
        task: &Task,
    ) -> Result<(), Unsupported> {
        let pass = &PIPELINE[index];
        let reserved = (pass.name == "regalloc").then(|| task.registers(function).reserved);
        passes.statistics = reserved.map(|_| Statistics::default());
        if let Some(recorder) = &mut self.recorder {
            if reserved.is_some() {
                self.trials = trials::run(self.job, index, function, task);
                passes.allocator.trace = Some(Trace::default());
            }
            recorder.before(function);
        }
        // A failure takes its remarks with it, since their locations are still the recorder's.
        let (start, remarks) = (Instant::now(), function.remarks.len());
        (pass.run)(passes, function, task).inspect_err(|_| function.remarks.clear())?;
        self.figures.time += start.elapsed();

        let trace = passes.allocator.trace.take();
        match passes.statistics.take() {
            Some(counts) => self.figures.count(function, task.context.machine, counts),
            None => self.figures.scalarized += function.remarks.len().saturating_sub(remarks),
        }
        if let Some(recorder) = &mut self.recorder {
            // Of the allocators that take over from another, only PBQP's successor says so.
            let is_handed_on = self.figures.statistics.handed_on > 0;
            let is_fast = task.allocator == Algorithm::Fast
                || is_handed_on && function.remarks.len() == remarks;
            let allocation =
                reserved.map(|reserved| Allocation { trace: trace.filter(|_| !is_fast), reserved });
            recorder.after(function, pass.name, task.context.legality, allocation);
        }
        Ok(())
    }

    fn emitted(self: Box<Self>, function: &Function, emitter: &Emitter) {
        let Self { found, job, number, name, mut figures, recorder, trials } = *self;
        let detail = encoding::with(job, function, |encoding| {
            figures.bytes = encoding.size();
            let (text, starts) = emitter.last_code().expect("an observed emitter keeps positions");
            let mut detail = recorder?.finish(Code(text, starts), encoding);
            detail.trials = trials;
            Some(detail)
        });
        let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
        found.push((number, Entry { name, figures, detail }));
    }
}
