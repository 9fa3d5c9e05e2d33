//! The tool that takes llc's flags, and the commands that share them.

use std::ffi::OsString;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::time::Duration;

use lanewright::command::{self, Extras, Report};

use crate::arguments::{self, Defaults};
use crate::diagnostics::{self, complain, fail};
use crate::invocation::{Action, Invocation};
use crate::source::Source;
use crate::{cores, explain, help, listings};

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
    let source = Source::read(invocation.input.as_deref());
    // Exiting from inside leaves all the memory to the kernel, which is much the quickest.
    command::compile(&source.bytes, &invocation.options, &extras, |report| {
        let Report { output, dumps, remarks, warnings, times } = report;
        complain(&dumps);
        remarks.iter().for_each(|remark| complain(&diagnostics::remark(remark, &source.name)));
        source.warn(&warnings);
        let bytes = output.unwrap_or_else(|error| source.reject(&error));
        if extras.time {
            complain(&time_table(&times));
        }
        invocation.finish(&bytes)
    })
}

fn assemble(invocation: &Invocation) -> ! {
    let source = Source::read(invocation.input.as_deref());
    let output = command::assemble(&source.bytes, &invocation.options);
    invocation.finish(&output.unwrap_or_else(|error| source.reject(&error)))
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
