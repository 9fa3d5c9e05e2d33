//! Reports a fault of Lanewright's own, with what someone needs to repeat it.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::{env, panic};

use lanewright::command::whereabouts;

use crate::child;
use crate::diagnostics::{self, complain};

pub fn report_panics() {
    panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let reason = payload.downcast_ref::<String>().map(String::as_str);
        let reason = reason.or_else(|| payload.downcast_ref().copied()).unwrap_or("a panic");
        let place =
            whereabouts().map(|(name, step)| format!(" in function '{name}' during {step}"));
        let source = panic.location().map(|it| format!(" ({}:{})", it.file(), it.line()));
        let [place, source] = [place, source].map(Option::unwrap_or_default);
        let report = diagnostics::plain(&format!("internal error{place}: {reason}{source}"));
        complain(&report);
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            complain(&backtrace.to_string());
        }
        complain(&how_to_repeat());
    }));
}

pub fn how_to_repeat() -> String {
    let directory = env::current_dir().unwrap_or_else(|_| ".".into());
    let quoted = |words: &[_]| String::from_utf8_lossy(&child::quoted(words)).into_owned();
    format!(
        "note: this is a fault in Lanewright {}; to repeat it:\n  cd{} &&{}\n",
        env!("CARGO_PKG_VERSION"),
        quoted(&[directory.into()]),
        quoted(&env::args_os().collect::<Vec<_>>()),
    )
}
