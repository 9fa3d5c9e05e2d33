//! The tool that takes llc's flags, and the commands that share them.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::process;
use std::time::Duration;

use lanewright::command::{self, Extras, Report};

use crate::arguments::{self, Action, Defaults, Invocation};
use crate::{complain, cores, diagnostics, explain, fail, files, help, listings};

pub fn main(words: Vec<OsString>, defaults: Defaults) {
    let invocation = arguments::parse(words, defaults).unwrap_or_else(|message| fail(&message));
    let text = match invocation.action {
        Action::Compile => compile(&invocation),
        Action::Assemble => assemble(&invocation),
        Action::Explain => explain::main(&invocation),
        Action::Help => help::summary(),
        Action::HelpHidden => help::everything(),
        Action::Manual => help::MANUAL.into(),
        Action::Version => help::version(),
        Action::ListCpus => listings::cpus(&invocation.options),
        Action::ListRegisters => listings::registers(&invocation.options),
        Action::ListIntrinsics => listings::intrinsics(&invocation.options),
        Action::ListTargets => listings::targets(),
    };
    // Whoever closed the pipe has read all that they wanted.
    let _ = io::stdout().write_all(text.as_bytes());
}

fn compile(invocation: &Invocation) -> ! {
    let extras = Extras { cores: cores::source(), ..invocation.extras.clone() };
    let (name, input) = read(invocation);
    // Exiting from inside leaves all the memory to the kernel, which is much the quickest.
    command::compile(
        &input,
        &invocation.options,
        &extras,
        |Report { output, dumps, remarks, warnings, times }| {
            complain(&dumps);
            remarks.iter().for_each(|remark| complain(&diagnostics::remark(remark, &name)));
            warnings.iter().for_each(|warning| complain(&format!("{name}: warning: {warning}\n")));
            let bytes = output.unwrap_or_else(|error| {
                complain(&diagnostics::render(&error, &name, &input));
                process::exit(1)
            });
            if extras.time {
                complain(&time_table(&times));
            }
            finish(invocation, &bytes)
        },
    )
}

fn assemble(invocation: &Invocation) -> ! {
    let (name, input) = read(invocation);
    let bytes = command::assemble(&input, &invocation.options).unwrap_or_else(|error| {
        complain(&diagnostics::render(&error, &name, &input));
        process::exit(1)
    });
    finish(invocation, &bytes)
}

/// The input's name and its bytes.
pub fn read(
    invocation: &Invocation,
) -> (std::borrow::Cow<'_, str>, impl std::ops::Deref<Target = [u8]>) {
    let name = invocation.input.as_ref().map_or("<stdin>".into(), |path| path.to_string_lossy());
    let input = files::read(invocation.input.as_deref())
        .unwrap_or_else(|error| fail(&format!("cannot read {name}: {error}")));
    (name, input)
}

pub fn finish(invocation: &Invocation, bytes: &[u8]) -> ! {
    if let Some(destination) = invocation.destination() {
        match files::write(&destination, bytes) {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => process::exit(1),
            Err(error) => fail(&format!("cannot write {destination}: {error}")),
        }
    }
    process::exit(0)
}

fn time_table(times: &[(&str, Duration)]) -> String {
    let total: Duration = times.iter().map(|&(_, time)| time).sum();
    let mut table = format!("{:>10}  {:>6}  step\n", "ms", "share");
    for (step, time) in times.iter().chain(&[("total, over all threads", total)]) {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        let _ = writeln!(table, "{:10.3}  {share:5.1}%  {step}", time.as_secs_f64() * 1e3);
    }
    table
}
