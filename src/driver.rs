//! Compiles a whole module: reads it, deals its functions out to workers, and merges their work.

use lanewright_emit::{Blobs, Table};
use lanewright_ir::verify::Place;
use lanewright_ir::{AttrsId, GlobalId, InstId};
use lanewright_isel::Requests;
use lanewright_mc::SectionSpec;
use lanewright_mir::text;
use lanewright_reader::{self as reader, ReadError};

use crate::assembly::{Culprit, assemble_part};
use crate::command::{Extras, Report};
use crate::job::Job;
use crate::observer::Observer;
use crate::settings::{Settings, find_target};
use crate::threads::{self, Queue};
use crate::timing::Stopwatch;
use crate::worker::{DEBUG, Products, Worker};
use crate::{Error, ErrorKind, OptLevel, Options};

/// The bytes of function bodies that take about as long as a thread needs to start and warm up.
const BITCODE_PER_THREAD: usize = 16 << 10;
const TEXT_PER_THREAD: usize = 96 << 10;

const DEBUG_INFO_VERSION: u64 = 3;

/// Hands the report to `finish` before anything is freed, so that a command can exit from there.
pub fn compile<T>(
    input: &[u8],
    options: &Options,
    extras: &Extras,
    finish: impl FnOnce(Report) -> T,
) -> T {
    compile_observed(input, options, extras, None, finish)
}

pub(crate) fn compile_observed<T>(
    input: &[u8],
    options: &Options,
    extras: &Extras,
    observer: Option<&dyn Observer>,
    finish: impl FnOnce(Report) -> T,
) -> T {
    let driver = Driver {
        observer,
        input,
        options,
        extras,
        stopwatch: Stopwatch::new(extras.time),
        warnings: Vec::new(),
    };
    let mut finish = Some(finish);
    let mut finish = |report| finish.take().expect("there is one report")(report);
    let outcome = if text::is_machine_ir(input) {
        driver.compile_machine_ir(&mut finish)
    } else {
        driver.compile_ir(&mut finish)
    };
    outcome.unwrap_or_else(|error| {
        finish(Report {
            output: Err(error),
            dumps: String::new(),
            remarks: Vec::new(),
            warnings: Vec::new(),
            times: Vec::new(),
        })
    })
}

struct Driver<'a> {
    input: &'a [u8],
    options: &'a Options,
    extras: &'a Extras<'a>,
    observer: Option<&'a dyn Observer>,
    stopwatch: Stopwatch,
    warnings: Vec<String>,
}

impl Driver<'_> {
    fn warn(&mut self, damage: &str) {
        self.warnings.push(format!("the debug information is dropped, because {damage}"));
    }

    fn compile_ir<T>(mut self, finish: impl FnOnce(Report) -> T) -> Result<T, Error> {
        let Self { input, options, extras, .. } = self;
        let passes =
            extras.passes(None).map_err(|message| Error::new(ErrorKind::Options, message))?;
        let default_data_layout = &|triple: &str| {
            find_target(options, triple)
                .map(|(target, _)| target.data_layout.into())
                .unwrap_or_default()
        };
        let reading = reader::Options { verify: !options.disable_verify, default_data_layout };
        let program = reader::read(input, reading).map_err(|error| Error::reading(input, error))?;
        self.stopwatch.lap("read module");

        let source = program.module();
        if extras.in_memory {
            crate::in_memory::require_host(options, &source.triple)?;
        }
        let mut settings = Settings::new(options, &source.triple)?;
        settings.check_data_layout(source.types.data_layout())?;
        settings.adopt_flags(source)?;
        let (relocation_model, code_model) =
            (settings.relocation_model(source), settings.code_model(source)?);
        let mut module = lanewright_emit::lower_module(source, relocation_model, code_model)
            .map_err(|construct| settings.unsupported(None, construct))?;
        if extras.in_memory {
            crate::in_memory::adapt(&mut module);
        }
        module.triple = settings.triple.as_str().into();
        let features = settings.default_features();
        let requests = Requests { features, module: source, attributes: AttrsId::EMPTY };
        let requested = settings.target.hooks.requested_features(requests).unwrap_or_default();
        module.features = features.with(requested);
        let functions: Vec<GlobalId> = source.definitions().collect();
        let size: usize = functions
            .iter()
            .filter_map(|&id| source.globals[id].body())
            .map(|body| body.size)
            .sum();
        let per_thread =
            if reader::is_bitcode(input) { BITCODE_PER_THREAD } else { TEXT_PER_THREAD };
        self.stopwatch.lap("lower globals");

        let metadata = program.metadata().filter(|_| extras.stop.is_none());
        let is_current = source.int_flag("Debug Info Version") == Some(DEBUG_INFO_VERSION);
        if metadata.is_some() && !is_current {
            self.warn("the module does not have a \"Debug Info Version\" of 3");
        }
        let mut job = Job::new(&settings, extras, &module, self.observer);
        job.debug =
            metadata.as_deref().filter(|_| is_current).map(|metadata| lanewright_dwarf::Context {
                metadata,
                module: &module,
                target: settings.target.hooks,
                is_version_5: source.int_flag("Dwarf Version") >= Some(5),
            });
        let queue = Queue::new(functions.len());
        let useful = functions.len().min(size / per_thread);
        let products = threads::run(useful, options.threads, extras.cores, || {
            let mut worker = Worker::new(&job);
            let mut bodies = program
                .body_reader()
                .with_branch_weights(options.level > OptLevel::None)
                .with_debug(job.debug.is_some());
            let failed = queue.drain(|number| {
                let function = functions[number];
                let body = bodies.read(function).map_err(|error| Error::reading(input, error))?;
                worker.products.stopwatch.lap("read functions");
                if !source.globals[function].is_emitted() {
                    return Ok(());
                }
                let outcome = worker.compile(number, passes.clone(), Some(body.view(source)));
                for (location, text) in std::mem::take(&mut worker.function.remarks) {
                    let place = location
                        .0
                        .checked_sub(1)
                        .map_or(Place::Global(function), |inst| Place::Inst(InstId(inst)));
                    let message = format_args!("in function '{}': {text}", job.name_of(function));
                    let remark = Error::new(ErrorKind::Unsupported, message)
                        .at(input, program.position(place, Some(body)));
                    worker.products.remarks.push((number, remark));
                }
                outcome.map_err(|error| {
                    error.at(input, program.position(Place::Global(function), None))
                })
            });
            worker.finish(failed)
        });
        let locate = |(function, inst): Culprit| {
            let mut bodies = program.body_reader();
            let body = bodies.read(source.definitions().find(|&each| each == function)?).ok()?;
            body.insts.get(inst).map(|_| program.position(Place::Inst(inst), Some(body)))
        };
        Ok(self.gather(&job, products, &locate, finish))
    }

    /// The text has already settled the relocation model and each function's features.
    fn compile_machine_ir<T>(mut self, finish: impl FnOnce(Report) -> T) -> Result<T, Error> {
        let Self { input, options, extras, .. } = self;
        if extras.in_memory {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "the JIT takes LLVM IR, not machine IR",
            ));
        }
        let mut settings = None;
        let parsed = text::parse(input, |triple| {
            let found = settings.insert(Settings::new(options, triple));
            Some(found.as_ref().ok()?.target.hooks.machine())
        });
        let settings = settings.transpose()?;
        let (mut module, functions) = parsed.map_err(|error| {
            Error::reading(input, ReadError::in_text(error.offset, error.message))
        })?;
        let settings = settings.expect("the parser has asked for the target");
        module.code_model = settings.code_model_or(module.code_model)?;
        module.triple = settings.triple.as_str().into();
        module.features = settings.default_features();
        self.stopwatch.lap("read module");

        let job = Job::new(&settings, extras, &module, self.observer);
        let queue = Queue::new(functions.len());
        let useful = functions.len().min(input.len() / TEXT_PER_THREAD);
        let products = threads::run(useful, options.threads, extras.cores, || {
            let mut worker = Worker::new(&job);
            let failed = queue.drain(|number| {
                let function = &functions[number];
                let passes = extras.passes(Some(function.stage)).map_err(|message| {
                    let name = job.name_of(function.global);
                    Error::new(ErrorKind::Options, format_args!("in function '{name}': {message}"))
                })?;
                worker.function.clone_from(function);
                worker.compile(number, passes, None)
            });
            worker.finish(failed)
        });
        Ok(self.gather(&job, products, &|_| None, finish))
    }

    fn merge(
        &self,
        job: &Job,
        options: &lanewright_emit::Options,
        blobs: &[Blobs],
        tables: &[(SectionSpec, Table)],
        locate: &dyn Fn(Culprit) -> Option<reader::Position>,
    ) -> Result<Vec<u8>, Error> {
        let describe = |culprit: Culprit, message| match locate(culprit) {
            Some(position) => {
                let name = job.name_of(culprit.0);
                Error::new(
                    ErrorKind::Input,
                    format_args!("in the inline assembly of function '{name}': {message}"),
                )
                .at(self.input, position)
            }
            None => Error::new(ErrorKind::Input, format_args!("in inline assembly: {message}")),
        };
        let hooks = job.settings.target.hooks;
        let part = lanewright_emit::assembly_part(hooks, job.module, options, blobs)
            .map_err(|construct| job.settings.unsupported(None, construct))?;
        let part = part.map(|(text, features)| {
            assemble_part(job.settings, &text, features, job.extras.include_directories, &describe)
        });
        let assembled = part.transpose()?.map(|output| output.assembled);
        lanewright_emit::merge_with(hooks, job.module, options, blobs, assembled.as_ref(), tables)
            .map_err(|construct| job.settings.unsupported(None, construct))
    }

    fn gather<T>(
        mut self,
        job: &Job,
        products: Vec<Products>,
        locate: &dyn Fn(Culprit) -> Option<reader::Position>,
        finish: impl FnOnce(Report) -> T,
    ) -> T {
        self.stopwatch.skip();
        let (mut blobs, mut texts, mut dumps, mut failures) = (vec![], vec![], vec![], vec![]);
        let (mut remarks, mut descriptions) = (Vec::new(), Vec::new());
        let mut statistics = None::<lanewright_regalloc::Statistics>;
        for each in products {
            if let Some(more) = each.statistics {
                *statistics.get_or_insert_default() += more;
            }
            remarks.extend(each.remarks);
            blobs.push(each.blobs);
            descriptions.extend(each.descriptions);
            texts.extend(each.texts);
            dumps.extend(each.dumps);
            failures.extend(each.failed);
            each.stopwatch
                .times
                .into_iter()
                .for_each(|(step, time)| self.stopwatch.add(step, time));
        }
        let failed = failures.into_iter().min_by_key(|&(number, _)| number);
        dumps.retain(|(number, _)| failed.as_ref().is_none_or(|(first, _)| number <= first));
        dumps.extend(statistics.map(|total| (usize::MAX, total.to_string())));
        let Options { file_type, function_sections, data_sections, .. } = *self.options;
        let output = match failed {
            Some((_, error)) => Err(error),
            None if self.extras.stop.is_some() => {
                Ok((job.header() + &in_order(texts)).into_bytes())
            }
            None => {
                let file_type = file_type.internal();
                let options =
                    lanewright_emit::Options { file_type, function_sections, data_sections };
                let tables = job.debug.map(|it| lanewright_dwarf::sections(it, &descriptions));
                let tables = tables.transpose().inspect_err(|damage| self.warn(damage));
                job.debug.inspect(|_| self.stopwatch.lap(DEBUG));
                self.merge(
                    job,
                    &options,
                    &blobs,
                    &tables.ok().flatten().unwrap_or_default(),
                    locate,
                )
            }
        };
        self.stopwatch.lap("merge");
        remarks.sort_by_key(|&(number, _)| number);
        let remarks = remarks.into_iter().map(|(_, remark)| remark).collect();
        finish(Report {
            output,
            dumps: in_order(dumps),
            remarks,
            warnings: self.warnings,
            times: self.stopwatch.times,
        })
    }
}

fn in_order(mut texts: Vec<(usize, String)>) -> String {
    texts.sort_by_key(|&(number, _)| number);
    texts.into_iter().map(|(_, text)| text).collect()
}
