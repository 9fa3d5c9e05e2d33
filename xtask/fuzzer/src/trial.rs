//! Compiles one input, and keeps it if that shows a fault.
//!
//! A panic does not end the process, so one run finds many faults. The shortest input for each is
//! left in the working directory, beside the message.

use crate::watchdog;
use lanewright::command::{self, Extras};
use lanewright::{ErrorKind, FileType, OptLevel, Options};
use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::Once;
use std::{fs, panic};

thread_local! {
    static LAST_PANIC: Cell<Option<Fault>> = const { Cell::new(None) };
}

struct Fault {
    /// The same for inputs that fail in the same way.
    kind: String,
    message: String,
}

pub fn run(input: &[u8]) {
    static START: Once = Once::new();
    START.call_once(|| {
        panic::set_hook(Box::new(remember));
        watchdog::start();
    });
    let (arguments, file) = crate::split(input);
    let arguments = String::from_utf8_lossy(arguments);
    let outcome = watchdog::watch(|| panic::catch_unwind(|| compile(&arguments, file)));
    if let Some(fault) = outcome.unwrap_or_else(|_| LAST_PANIC.take()) {
        keep(&fault, input);
    }
}

fn remember(panic: &panic::PanicHookInfo) {
    let place = panic.location().map(|it| format!("{}-{}", it.file(), it.line()));
    let step = command::whereabouts().map_or("", |(_, step)| step);
    let kind = format!("{}-{step}", place.unwrap_or_default());
    LAST_PANIC.set(Some(Fault { kind, message: panic.to_string() }));
}

fn compile(arguments: &str, file: &[u8]) -> Option<Fault> {
    let pass = |flag: &str| {
        let name = arguments.split_whitespace().find_map(|word| word.strip_prefix(flag))?;
        command::pass_names().iter().position(|&pass| pass == name)
    };
    let (start, stop) = (pass("-start-before="), pass("-stop-before="));
    let (options, extras) =
        (options(arguments), Extras { start, stop, verify: true, ..Extras::default() });
    let output = match arguments.starts_with("as ") {
        true => command::assemble(file, &options),
        false => command::compile(file, &options, &extras, |report| report.output),
    };
    let error = output.err().filter(|error| error.kind() == ErrorKind::Internal)?;
    // Without the names and numbers, which differ from one input to the next.
    let (_, cause) = error.message().rsplit_once("' after ").unwrap_or_default();
    let words =
        cause.split([' ', ':']).filter(|word| word.bytes().all(|it| it.is_ascii_lowercase()));
    Some(Fault { kind: words.take(12).collect::<Vec<_>>().join("-"), message: error.to_string() })
}

fn options(arguments: &str) -> Options {
    let mut options = Options::default();
    options.threads = Some(NonZeroUsize::MIN);
    for argument in arguments.split_whitespace() {
        match argument.split_once('=').unwrap_or((argument, "")) {
            ("-O0", _) => options.level = OptLevel::None,
            ("-O1", _) => options.level = OptLevel::Less,
            ("-mtriple", triple) => options.triple = Some(triple.into()),
            ("-mcpu", cpu) => options.cpu = Some(cpu.into()),
            ("-mattr", features) => options.features += &format!("{features},"),
            ("-filetype", "asm") => options.file_type = FileType::Assembly,
            _ => {}
        }
    }
    options
}

fn keep(fault: &Fault, input: &[u8]) {
    let name = fault.kind.replace(|it: char| !it.is_ascii_alphanumeric(), "-");
    if !fs::metadata(&name).is_ok_and(|kept| kept.len() <= input.len() as u64) {
        fs::write(&name, input).expect("the working directory is writable");
        fs::write(name + ".txt", &fault.message).expect("the working directory is writable");
    }
}
