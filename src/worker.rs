//! One thread's state, and what happens around each pass: checks, dumps and timing.

use std::ops::Range;

use lanewright_dwarf::{Describer, Descriptions};
use lanewright_emit::{Blobs, Emitter};
use lanewright_ir::{FunctionFlags, StringAttrs, View};
use lanewright_isel::legalize::Legality;
use lanewright_isel::{Context, FunctionOptions, Requests};
use lanewright_mir::{Features, Function, Stage, Unsupported};
use lanewright_regalloc::Statistics;

use crate::job::Job;
use crate::pipeline::{PIPELINE, Passes, Task};
use crate::spares::{Spare, Spares};
use crate::threads::Failed;
use crate::timing::Stopwatch;
use crate::whereabouts::Visit;
use crate::{Error, ErrorKind, FramePointer, OptLevel, RegisterAllocator};

/// The name of a step in the table of times.
pub(crate) const DEBUG: &str = "debug information";

/// What a worker has made.
#[derive(Default)]
pub(crate) struct Products {
    pub blobs: Blobs,
    pub descriptions: Option<Descriptions>,
    /// The machine IR of each task, if the pipeline stops early.
    pub texts: Vec<(usize, String)>,
    pub dumps: Vec<(usize, String)>,
    pub remarks: Vec<(usize, Error)>,
    pub stopwatch: Stopwatch,
    pub statistics: Option<Statistics>,
    pub failed: Option<Failed>,
}

/// A function's `target-cpu` and `target-features`.
type FeatureNames = [Option<String>; 2];

pub(crate) struct Worker<'a> {
    job: &'a Job<'a>,
    pub function: Function,
    passes: Passes,
    emitter: Emitter<'a>,
    describer: Option<Describer<'a>>,
    /// A module has few distinct entries for any of these caches, so they are searched in order.
    legalities: Vec<(Features, Legality)>,
    function_options: Vec<(StringAttrs, FunctionOptions)>,
    features: Vec<(FeatureNames, Features)>,
    most_instructions: usize,
    pub products: Products,
}

impl<'a> Worker<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let spare = job.extras.spares.and_then(Spares::take);
        let Spare { function, mut passes, legalities } = spare.unwrap_or_default();
        passes.statistics = job.extras.statistics.then(Statistics::default);
        Self {
            job,
            function,
            passes,
            emitter: Emitter::new(
                job.settings.target.hooks,
                job.module,
                job.settings.options.file_type.internal(),
            )
            .with_positions(job.debug.is_some() || job.observer.is_some()),
            describer: job.debug.map(Describer::new),
            legalities,
            most_instructions: 0,
            function_options: Vec::new(),
            features: Vec::new(),
            products: Products {
                stopwatch: Stopwatch::new(job.extras.time),
                ..Products::default()
            },
        }
    }

    pub fn finish(self, failed: Option<Failed>) -> Products {
        let statistics = self.passes.statistics;
        let descriptions = self.describer.map(Describer::finish);
        if let Some(spares) = self.job.extras.spares.filter(|_| failed.is_none()) {
            // The optimiser's passes are free to remember things about their module.
            let is_plain = self.job.settings.options.level == OptLevel::None;
            let passes = if is_plain { self.passes } else { Passes::default() };
            let spare = Spare { function: self.function, passes, legalities: self.legalities };
            spares.keep(spare, self.most_instructions);
        }
        Products { blobs: self.emitter.finish(), descriptions, failed, statistics, ..self.products }
    }

    /// Runs `passes` on task `number`: the body in `ir` or, without one, the machine IR in `self.function`.
    pub fn compile(
        &mut self,
        number: usize,
        passes: Range<usize>,
        ir: Option<View>,
    ) -> Result<(), Error> {
        let (job, hooks) = (self.job, self.job.settings.target.hooks);
        let global = ir.map_or(self.function.global, |ir| ir.body.function);
        let visit = Visit::new(&job.module.globals[global].name);
        let unsupported =
            |construct| job.settings.unsupported(Some(&job.name_of(global)), construct);
        let widened;
        let source = match ir {
            Some(ir) => {
                let options = job.options_of(ir, &mut self.function_options, &mut self.features);
                let options = options.map_err(unsupported)?;
                widened = hooks.assembly_features(options.features, ir).map(|more| {
                    FunctionOptions { features: options.features.with(more), ..options.clone() }
                });
                Some((ir, widened.as_ref().unwrap_or(options)))
            }
            None => None,
        };
        let features = source.map_or(self.function.features, |(_, options)| options.features);
        let Ok(legality) = cached(&mut self.legalities, features, || {
            Ok::<_, std::convert::Infallible>(hooks.legality(features))
        });
        let task = job.task(legality, source);

        let Self { function, products, .. } = self;
        self.passes.analyses.clear();
        let mut watch = job.observer.map(|it| it.watch(job, number, &task, function));
        for index in passes {
            let pass = &PIPELINE[index];
            if !job.runs(index, task.level) {
                continue;
            }
            visit.enter(pass.name);
            let unallocated = (job.extras.verify && pass.takes == Some(Stage::Selected))
                .then(|| function.clone());
            if job.extras.pressure && pass.name == "regalloc" {
                products.dumps.push((number, job.pressure(function, &task)));
            }
            let mut watcher = self.describer.as_mut().zip(ir).filter(|_| pass.name == "regalloc");
            if let Some((describer, ir)) = &mut watcher {
                describer
                    .selected(*ir, function, &|it| self.passes.translator.register_of(*ir, it));
                products.stopwatch.lap(DEBUG);
            }
            let outcome = match &mut watch {
                None => (pass.run)(&mut self.passes, function, &task),
                Some(watch) => watch.run(index, &mut self.passes, function, &task),
            };
            outcome.map_err(unsupported)?;
            products.stopwatch.lap(pass.name);
            if let Some((describer, _)) = watcher {
                describer.allocated(function);
                products.stopwatch.lap(DEBUG);
            }
            if job.extras.print_after.contains(&index) {
                let heading = format!("; after {}", pass.name);
                products.dumps.push((number, job.print(heading, function) + "\n"));
                products.stopwatch.lap("print machine IR");
            }
            if job.extras.verify {
                verify(function, unallocated.as_ref(), &task)
                    .map_err(|message| bad_code(&job.name_of(global), pass.name, &message))?;
                products.stopwatch.lap("verify machine IR");
            }
        }
        self.most_instructions = self.most_instructions.max(function.insts.len());
        if job.extras.stop.is_some() {
            products.texts.push((number, job.print(String::new(), function)));
            products.stopwatch.lap("print machine IR");
        } else {
            visit.enter("emission");
            self.emitter.emit(function);
            products.stopwatch.lap("emit");
            if let Some((describer, ir)) = self.describer.as_mut().zip(ir) {
                visit.enter(DEBUG);
                let slots = |slot| self.passes.frame.address_of(function, hooks, slot);
                describer.emitted(ir, function, &mut self.emitter, &slots);
                products.stopwatch.lap(DEBUG);
            }
            if let Some(watch) = watch {
                watch.emitted(function, &self.emitter);
            }
        }
        Ok(())
    }
}

impl Job<'_> {
    fn task<'t>(
        &'t self,
        legality: &'t Legality,
        source: Option<(View<'t>, &'t FunctionOptions)>,
    ) -> Task<'t> {
        let (options, hooks) = (self.settings.options, self.settings.target.hooks);
        let is_exempt = source.is_some_and(|(ir, _)| {
            ir.attributes().flags(ir.function().attrs).contains(FunctionFlags::OPT_NONE)
        });
        let level = if is_exempt { OptLevel::None } else { options.level };
        let optimize = level > OptLevel::None;
        let context = Context {
            target: hooks,
            machine: hooks.machine(),
            module: self.module,
            legality,
            optimize,
            remarks: self.extras.remarks,
            debug: self.debug.is_some(),
        };
        let usual = if optimize { RegisterAllocator::Greedy } else { RegisterAllocator::Fast };
        let allocator = options.register_allocator.unwrap_or(usual).internal();
        let register_limit = self.extras.register_limit;
        Task { hooks, context, level, allocator, register_limit, source }
    }

    fn options_of<'c>(
        &self,
        ir: View,
        cache: &'c mut Vec<(StringAttrs, FunctionOptions)>,
        known_features: &mut Vec<(FeatureNames, Features)>,
    ) -> Result<&'c FunctionOptions, Unsupported> {
        let (attributes, attrs) = (&ir.module.attributes, ir.function().attrs);
        cached(cache, attributes.function(attrs).strings, || {
            let names = ["target-cpu", "target-features"].map(|key| attributes.string(attrs, key));
            let key = names.map(|name| name.map(String::from));
            let features =
                *cached(known_features, key, || self.settings.features(names[0], names[1]))?;
            let requests = Requests { features, module: ir.module, attributes: attrs };
            let features = features.with(self.settings.target.hooks.requested_features(requests)?);
            let frame_pointer = self.settings.options.frame_pointer.map(FramePointer::internal);
            FunctionOptions::new(ir, features, frame_pointer)
        })
    }
}

fn verify(function: &Function, unallocated: Option<&Function>, task: &Task) -> Result<(), String> {
    let Context { module, machine, .. } = task.context;
    lanewright_mir::verify(function, module, machine).map_err(|error| error.to_string())?;
    if let Some(before) = unallocated.filter(|_| function.stage == Stage::Allocated) {
        lanewright_regalloc::check(before, function, &task.registers(before))
            .map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn bad_code(function: &str, pass: &str, message: &str) -> Error {
    let message = format_args!("bad machine code in function '{function}' after {pass}: {message}");
    Error::new(ErrorKind::Internal, message)
}

fn cached<K: PartialEq, V, E>(
    cache: &mut Vec<(K, V)>,
    key: K,
    make: impl FnOnce() -> Result<V, E>,
) -> Result<&V, E> {
    let position = cache.iter().rposition(|(each, _)| *each == key).unwrap_or(cache.len());
    if position == cache.len() {
        cache.push((key, make()?));
    }
    Ok(&cache[position].1)
}
