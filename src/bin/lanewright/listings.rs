//! What `lanewright targets` and `-mcpu=help` print.

use std::fmt::Write as _;

use lanewright::{Options, command};

use crate::diagnostics::fail;

pub fn targets() -> String {
    let list = |name: &&str| {
        let mut options = Options::default();
        options.architecture = Some((*name).into());
        format!("{name}\n{}", cpus(&options))
    };
    command::target_names().iter().map(list).collect::<Vec<_>>().join("\n")
}

pub fn cpus(options: &Options) -> String {
    let lists =
        command::cpu_and_feature_names(options).unwrap_or_else(|error| fail(error.message()));
    let mut text = String::new();
    for (title, names) in ["CPUs", "features"].into_iter().zip(lists) {
        let _ = writeln!(text, "  {title}:");
        for line in names.chunks(6) {
            let _ = writeln!(text, "    {}", line.join(" "));
        }
    }
    text
}

pub fn registers(options: &Options) -> String {
    command::register_listing(options).unwrap_or_else(|error| fail(error.message()))
}

pub fn intrinsics(options: &Options) -> String {
    command::intrinsic_listing(options).unwrap_or_else(|error| fail(error.message()))
}
