//! Builds the real programs with the back end and compares their output with gcc's build.

use crate::Result;
use crate::backend::Backend;
use crate::corpus::{PROGRAMS, Program};
use crate::options::Options;
use crate::suite::{Suite, Verdict};
use crate::target::Level::{self, O0, O2};
use crate::target::{Assembler, Linker, Target};
use std::fs;
use std::path::Path;

#[derive(Clone, Copy)]
enum Route {
    Bitcode,
    Text,
    Assembly(Assembler),
    /// From bitcode, and the object must not depend on the number of threads.
    Threads,
    /// From bitcode with scalable vectors, and one binary runs at several vector lengths.
    Scalable,
}

/// A name, clang's level, the back end's level, the route and the linker.
type Variant = (&'static str, Level, Level, Route, Linker);

/// Each route and each linker meets both kinds of IR, without the whole cross product.
const VARIANTS: &[Variant] = &[
    ("obj", O0, O0, Route::Bitcode, Linker::Gnu),
    ("obj", O2, O2, Route::Bitcode, Linker::Gnu),
    ("text-lld", O0, O0, Route::Text, Linker::Lld),
    ("text-lld", O2, O0, Route::Text, Linker::Lld),
    ("gnu-as", O0, O0, Route::Assembly(Assembler::Gnu), Linker::Lld),
    ("gnu-as", O2, O2, Route::Assembly(Assembler::Gnu), Linker::Gnu),
    ("llvm-mc", O0, O0, Route::Assembly(Assembler::LlvmMc), Linker::Gnu),
    ("llvm-mc", O2, O0, Route::Assembly(Assembler::LlvmMc), Linker::Lld),
    ("own-as", O2, O2, Route::Assembly(Assembler::Own), Linker::Gnu),
    ("threads", O0, O2, Route::Threads, Linker::Lld),
    ("threads", O2, O0, Route::Threads, Linker::Gnu),
    ("scalable", O2, O2, Route::Scalable, Linker::Gnu),
];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let mut tests = Vec::new();
    for variant @ (name, ir, _, route, _) in VARIANTS {
        let exists = match route {
            Route::Scalable => options.target.vector_lengths().is_some(),
            Route::Assembly(Assembler::Own) => !backend.is_llc(),
            _ => true,
        };
        if exists && options.levels().contains(ir) {
            let test = |p: &'static Program| (format!("{}/{ir}/{name}", p.name), (p, variant));
            tests.extend(PROGRAMS.iter().map(test));
        }
    }
    let suite = Suite { task: "programs".into(), options, backend };
    suite.run(tests, |(program, variant), work| {
        check(options.target, backend, program, variant, work).map(|()| Verdict::Passed)
    })
}

fn check(
    target: &Target,
    backend: &Backend,
    program: &Program,
    &(_, ir, level, route, linker): &Variant,
    work: &Path,
) -> Result {
    let (flags, lengths) =
        target.vector_lengths().filter(|_| matches!(route, Route::Scalable)).unwrap_or_default();
    let input = match route {
        Route::Text => program.text(target, ir)?,
        _ => program.bitcode_with(target, ir, flags)?,
    };
    let assembler = match route {
        Route::Assembly(assembler) => Some(assembler),
        _ => None,
    };
    let object = backend.object(target, None, level, assembler, &input, work)?;
    if let Route::Threads = route {
        let threaded = work.join("threaded.o");
        let command = backend.checked(level, 3, &input, &threaded);
        command.run()?;
        if fs::read(&object)? != fs::read(&threaded)? {
            let object = object.display();
            return Err(format!("-j3 gives other bytes than {object}\n$ {command}").into());
        }
    }
    let executable = work.join(program.name);
    target.link(linker, &[&object], &executable).run()?;
    let plain = lengths.is_empty().then(|| program.workload(target, &executable));
    let mut workloads =
        lengths.iter().map(|level| level.emulate(&executable).args(program.script())).chain(plain);
    workloads.try_for_each(|workload| {
        let printed = workload.run()?.stdout;
        program.check_output(target, &printed).map_err(|e| format!("{e}\n$ {workload}").into())
    })
}
