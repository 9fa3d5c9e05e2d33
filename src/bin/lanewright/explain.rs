//! `lanewright explain`: writes the page, or with no `-o` prints the summary.

use std::io::{self, Write as _};
use std::process;

use lanewright::command::{self, Extras, Subjects};

use crate::cores;
use crate::diagnostics::fail;
use crate::invocation::Invocation;
use crate::source::Source;

pub fn main(invocation: &Invocation) -> ! {
    let Extras { start, stop, print_after, time, statistics, pressure, .. } = &invocation.extras;
    if start.or(*stop).is_some() || invocation.output_kind.is_some() {
        fail(
            "explain runs the whole pipeline to assembly, so it takes no -filetype, -run-pass, -start-* or -stop-*",
        );
    } else if *time || *statistics || *pressure || !print_after.is_empty() {
        fail(
            "explain shows passes, counts and times itself, so it takes no -print-*, -stats or -time-passes",
        );
    }
    let subjects = match (&invocation.functions[..], &invocation.output) {
        ([], Some(_)) => Subjects::Worst,
        ([], None) => Subjects::Sole,
        (names, _) => Subjects::Named(names),
    };
    let extras = Extras { cores: cores::source(), ..invocation.extras.clone() };
    let source = Source::read(invocation.input.as_deref());
    let outcome = command::explain(&source.bytes, &invocation.options, &extras, subjects);
    let (mut explanation, warnings) = outcome.unwrap_or_else(|error| source.reject(&error));
    source.warn(&warnings);
    (explanation.input, explanation.flags) =
        (source.name.into(), invocation.compile_flags.join(" "));
    if invocation.output.is_some() {
        invocation.finish(explanation.page().as_bytes())
    }
    // Whoever closed the pipe has read all that they wanted.
    let _ = io::stdout().write_all(explanation.summary().as_bytes());
    process::exit(0)
}
