//! `lanewright run`, which takes lli's flags: compiles modules into memory and calls `main`.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString, c_char, c_int, c_void};
use std::io::{self, Write as _};
use std::path::Path;
use std::process;
use std::ptr::NonNull;

use lanewright::Options;
use lanewright::command::loader::{self, Arguments, Image};
use lanewright::command::{self, Extras};

use crate::arguments;
use crate::diagnostics::fail;
use crate::source::Source;

const HELP: &str = "\
usage: lanewright run [FLAG]... [INPUT [ARGUMENT]...]

Compiles LLVM IR, from INPUT or standard input, into memory and calls its main.

  -O0, -O1, -O2, -O3     the optimisation level; 2 by default
  -extra-module=FILE     link this module too
  -load=LIBRARY          open a library other than libc, libm and libstdc++
  -entry-function=NAME   call this in place of main
  -fake-argv0=NAME       the program's name; by default INPUT
  -perf-map              name the functions for perf

-mcpu, -mattr, -regalloc, -frame-pointer, -j and the like act as in compiling.
";

/// The flags of compiling that make sense here, with a value and without one.
const SHARED_VALUES: [&str; 11] = [
    "O",
    "j",
    "mcpu",
    "mattr",
    "march",
    "mtriple",
    "target-abi",
    "regalloc",
    "frame-pointer",
    "code-model",
    "relocation-model",
];
const SHARED_SWITCHES: [&str; 3] = ["disable-verify", "verify-machineinstrs", "strict-subnormals"];
const OWN: [&str; 6] = ["extra-module", "load", "entry-function", "fake-argv0", "perf-map", "help"];

/// The frame between ours and the program's. It has no unwind table, so the stack ends there for
/// an exception that nothing catches and for `pthread_exit`, as it does in a linked program.
const START: &[u8] = b"
define i32 @start(ptr %main, i32 signext %count, ptr %values, ptr %environment) nounwind {
  %status = notail call i32 %main(i32 signext %count, ptr %values, ptr %environment)
  ret i32 %status
}";

type Start =
    unsafe extern "C" fn(NonNull<c_void>, c_int, *mut *mut c_char, *mut *mut c_char) -> i32;

#[derive(Default)]
struct Request {
    /// The input, and then the program's arguments.
    words: Vec<OsString>,
    modules: Vec<OsString>,
    libraries: Vec<OsString>,
    entry: Option<OsString>,
    name: Option<OsString>,
    perf_map: bool,
    help: bool,
    shared_flags: Vec<OsString>,
}

/// `arguments` are those after `run`, or after the name `lli`.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ! {
    let mut request = parse(arguments).unwrap_or_else(|message| fail(&message));
    if request.help {
        let _ = io::stdout().write_all(HELP.as_bytes());
        process::exit(0);
    }
    let shared =
        arguments::parse(std::mem::take(&mut request.shared_flags), arguments::Defaults::Own)
            .unwrap_or_else(|message| fail(&message));
    let options = command::for_this_process(shared.options);
    let extras = Extras { in_memory: true, ..shared.extras };
    let paths = request.words[..1].iter().chain(&request.modules);
    let objects = paths.map(|path| compile_file(path, &options, &extras)).collect();
    let start = command::compile(START, &options, &extras, |report| report.output);
    let start = start.unwrap_or_else(|error| fail(error.message()));
    let Err(error) = execute(request, objects, start);
    fail(&error.to_string())
}

/// Flags end at the input; what follows it is the program's.
fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Request, String> {
    let mut request = Request::default();
    while let Some(word) = words.next() {
        if !matches!(word.as_encoded_bytes(), [b'-', _, ..]) {
            request.words.push(word);
            break;
        }
        let (text, name, joined) = arguments::split(&word)?;
        let mut value = || {
            let value = joined.map(OsString::from).or_else(|| words.next());
            value.ok_or_else(|| format!("-{name} needs a value"))
        };
        match name {
            "" if joined.is_none() => break,
            "extra-module" => request.modules.push(value()?),
            "load" | "dlopen" => request.libraries.push(value()?),
            "entry-function" => request.entry = Some(value()?),
            "fake-argv0" => request.name = Some(value()?),
            "perf-map" if joined.is_none() => request.perf_map = true,
            "help" => request.help = true,
            // Which of LLVM's JITs to use says nothing about the program.
            "jit-kind" => drop(value()?),
            _ if SHARED_VALUES.contains(&name) => {
                request.shared_flags.extend([format!("-{name}").into(), value()?]);
            }
            _ if SHARED_SWITCHES.contains(&name) => request.shared_flags.push(word),
            _ => {
                let known = OWN.into_iter().chain(SHARED_VALUES).chain(SHARED_SWITCHES);
                return Err(arguments::unknown_flag(text, known));
            }
        }
    }
    request.words.extend(words);
    if request.words.is_empty() {
        request.words.push("-".into());
    }
    Ok(request)
}

fn compile_file(path: &OsStr, options: &Options, extras: &Extras) -> Vec<u8> {
    let source = Source::read(Some(Path::new(path)).filter(|_| path != "-"));
    command::compile(&source.bytes, options, extras, |report| {
        source.warn(&report.warnings);
        report.output.unwrap_or_else(|error| source.reject(&error))
    })
}

fn execute(
    mut request: Request,
    objects: Vec<Vec<u8>>,
    start: Vec<u8>,
) -> Result<std::convert::Infallible, loader::Error> {
    if let Some(name) = request.name {
        request.words[0] = name;
    }
    let arguments = loader::program_arguments(request.words)?;
    let loading = loader::Options { resolver: None, debugger: true, perf_map: request.perf_map };
    let entry = request.entry.unwrap_or_else(|| "main".into());
    // SAFETY: running these libraries and modules is what the user asked for, and `start` has the
    // type that its text gives it.
    unsafe {
        request.libraries.iter().try_for_each(|library| loader::open_library(library))?;
        let starter = Image::load(vec![start], &loader::Options::default(), None)?;
        let start = starter.address(b"start").expect("the module defines it");
        let start = std::mem::transmute::<NonNull<c_void>, Start>(start);
        let program = Image::load(objects, &loading, Some(arguments))?;
        let Some(main) = program.address(entry.as_encoded_bytes()) else {
            fail(&format!("no module defines the function '{}'", entry.display()))
        };
        let Arguments { count, values, environment } = arguments;
        // The C library runs the destructors. Other threads may use the code until the very end.
        process::exit(start(main, count, values, environment))
    }
}
