//! `cargo xtask`: the tests and benchmarks that need outside tools. `docs/testing.md` is the manual.

mod abi;
mod allocators;
mod apt;
mod backend;
mod bench;
mod bless;
mod bochs;
mod cache;
mod cases;
mod conventions;
mod corpus;
mod coverage;
mod csmith;
mod debug;
mod drop_in;
mod fuzz;
mod growth;
mod intrinsics;
mod languages;
mod llvm_tests;
mod loops;
mod matrix;
mod options;
mod planted;
mod process;
mod programs;
mod qemu;
mod random_ir;
mod shapes;
mod simd;
mod suite;
mod target;
mod torture;
mod workloads;

use backend::Backend;
use options::Options;
use std::process::ExitCode;
use xtask::random;

type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Says whether everything passed.
type Task = fn(&Options, &Backend) -> Result<bool>;

const USAGE: &str = "\
usage: cargo xtask TASK [OPTION]... [FILTER]...

tasks:
  cases      the self-checking programs in tests/cases
  programs   SQLite, Lua, zstd and zlib, against gcc's build
  workloads  the programs that code is timed on, at -O1, at -O2 and from unoptimised IR
  torture    GCC's c-torture/execute and its vectoriser's tests  [--sample] [--prepare]
  csmith     random C programs, against gcc's build  [--sample] [--seed N] [--count N]
  random-ir  random programs in LLVM IR, against an interpreter  [--sample] [--seed N] [--count N] [--no-reduce]
  fuzz       damaged text, bitcode, machine IR and assembly  [--sample] [--seed N] [--count N]
  abi        calls to and from gcc over random signatures  [--seed N] [--count N]
  conventions  calls to and from llc-22's code under LLVM's own conventions
  matrix     operations by types by feature levels, against an oracle  [--sample] [--seed N]
  vector-calls  vectors passed to and from llc-22's code  [--sample] [--seed N]
  loops      vectorised C loops: results against gcc's, instructions against llc-22's  [--executed] [--timed]
  intrinsics  every target intrinsic, against llc-22's code [--sample] [--seed N]
  simd       Highway's tests, BLAKE3, zstd and ggml, with their intrinsics [--prepare]
  languages  C++, Zig, Fortran, D, Halide, MLIR and older clangs
  rust       the test suites of five crates
  debug      debug information under gdb and other readers  [--sample] [--seed N]
  allocators  cases, programs and matrix under each allocator, also with few registers  [--sample]
  budget     the instructions that compiling takes, against those recorded  [--record]
  ci         all of the above, with --sample and without the counts; a slice of other targets
  llvm-tests  LLVM's CodeGen tests as inputs: no crash and no hang  [--sample] [--seed N]
  fuzz-guided  each parser under libFuzzer, for some minutes of CPU time  [--minutes N] [--seed N] [--prepare]
  coverage   the rules that no executed test makes fire  [--sample] [--prepare]
  planted    random-ir catches each fault that is planted in a copy of the back end
  growth     ten times the input costs at most 15 times the time and 12 times the memory  [--runs N]
  bench      time, memory and size against llc-22  [--compile-only] [--runs N]
  bench-code  optimised code and its compile time against llc-22 -O2  [--compile-only] [--runs N]
  bench-allocators  the four allocators against each other and llc-22 -O2  [--runs N]
  bench-debug  time and memory on -O0 -g bitcode against llc-22  [--runs N]
  projects   xz by autoconf and Expat by CMake, with `lanewright cc`
  self-build  `lanewright cargo` builds a back end that writes the same bytes  [--sample]
  install    install from the packages and from git, and run the result  [--sample]
  bench-builds  whole C and cargo builds against clang's and rustc's  [--runs N]
  bless      rewrite the expected output of the file tests in tests/passes
  corpus     only make the bitcode of the programs, and print its paths

options:
  --backend PATH   test this compiler instead of building lanewright
  --flag FLAG      give the back end this flag too
  --level O0|O1|O2  only this level
  --target NAME    x86_64 (the default), aarch64, riscv64 or armv7
  --jobs N         tests at a time, 2 by default
  --exact          a filter is a whole name, not a part of one
  --resume         skip what this build of the back end has passed";

fn main() -> ExitCode {
    match dispatch() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn dispatch() -> Result<bool> {
    if std::env::args().skip(1).all(|word| word == "help")
        || std::env::args().any(|word| word == "--help" || word == "-h")
    {
        println!("{USAGE}");
        return Ok(true);
    }
    let mut words = std::env::args().skip(1);
    let name = words.next().unwrap_or_default();
    let options = Options::parse(words)?;
    qemu::fetch()?;
    let task: Task = match name.as_str() {
        "bless" => return bless::run(&options),
        "install" => return drop_in::install::run(&options),
        "coverage" => return coverage::run(&options),
        "planted" => return planted::run(&options),
        "corpus" => return corpus::run(&options),
        "torture" if options.prepare => return torture::prepare(&options),
        "simd" if options.prepare => return simd::prepare(&options),
        "intrinsics" => intrinsics::run,
        "simd" => simd::run,
        "cases" => cases::run,
        "programs" => programs::run,
        "workloads" => workloads::run,
        "torture" => torture::run,
        "csmith" => csmith::run,
        "llvm-tests" => llvm_tests::run,
        "random-ir" => random_ir::run,
        "fuzz" => fuzz::run,
        "fuzz-guided" => fuzz::guided::run,
        "growth" => growth::run,
        "abi" => abi::run,
        "conventions" => conventions::run,
        "languages" => languages::run,
        "rust" => languages::rust::run,
        "projects" => drop_in::projects::run,
        "self-build" => drop_in::self_build::run,
        "bench-builds" => drop_in::gain::run,
        "matrix" => matrix::run,
        "vector-calls" => matrix::run_calls,
        "loops" => loops::run,
        "bench" => bench::run,
        "budget" => bench::budget::run,
        "allocators" => allocators::run,
        "bench-allocators" => bench::allocators::run,
        "bench-code" => bench::code::run,
        "debug" => debug::run,
        "bench-debug" => debug::cost::run,
        "ci" => ci,
        _ => return Err(format!("unknown task {name}\n\n{USAGE}").into()),
    };
    task(&options, &Backend::find(options.backend.as_deref())?.with_flags(options.flags.clone()))
}

fn ci(options: &Options, backend: &Backend) -> Result<bool> {
    let options = Options { sample: true, ..options.clone() };
    let mut passed = true;
    for task in [
        cases::run,
        programs::run,
        torture::run,
        abi::run,
        conventions::run,
        matrix::run,
        matrix::run_calls,
        loops::check,
        allocators::run,
        intrinsics::run,
        debug::run,
        csmith::run,
        random_ir::run,
        fuzz::run,
        bench::budget::run,
    ] {
        passed &= task(&options, backend)?;
    }
    let filters = WORKLOADS.map(String::from).into();
    passed &= workloads::run(&Options { filters, ..options.clone() }, backend)?;
    for target in target::TARGETS.iter().filter(|each| options.target.is_host() && !each.is_host())
    {
        passed &= emulated_slice(&Options { target, ..options.clone() }, backend)?;
    }
    Ok(passed)
}

/// Those that are quick to build.
const WORKLOADS: [&str; 6] = ["lua/", "threaded", "hashing", "physics", "puzzles", "tracer"];

/// What CI can afford of a target whose tests all run under an emulator: tasks with their filters.
type Slice = &'static [(Task, &'static [&'static str])];

const RISCV_SLICE: Slice = &[
    (debug::run, &["calls/O2/dwarf5", "types/O0/dwarf4", "O2/greedy/all", "scalable/O0"]),
    (intrinsics::run, &[]),
    (csmith::run, &["0"]),
    (random_ir::run, &[]),
    (cases::run, &["/rv64gc", "O2/obj/", "O0/llvm-mc/vlen256"]),
    (programs::run, &["lua/O0/obj", "lua/O2/gnu-as", "zlib/O0/llvm-mc", "zlib/O2/text-lld"]),
    (programs::run, &["zlib/O2/scalable"]),
    (matrix::run, &["/vlen256", "i32/zve"]),
    (loops::check, &[]),
    (torture::run, &["pr"]),
    (conventions::run, &["27/O2", "8/O2"]),
    (abi::run, &["batch-0/", "batch-1/", "batch-2/", "batch-3/"]),
];

const AARCH64_SLICE: Slice = &[
    (debug::run, &["calls/O2/dwarf5", "types/O0/dwarf4", "O2/greedy/all", "scalable/O0"]),
    (intrinsics::run, &[]),
    (csmith::run, &["0"]),
    (random_ir::run, &[]),
    (cases::run, &["obj/armv8-a", "O2/gnu-as/neoverse-n1", "O0/llvm-mc/neoverse-n1"]),
    (programs::run, &["lua/O2/obj", "zlib/O0/llvm-mc"]),
    (matrix::run, &["i16/armv8-a", "half/neoverse-n1"]),
    (cases::run, &["O2/obj/sve512", "O0/llvm-mc/sve128", "scalable-"]),
    (matrix::run, &["i32/sve256", "i8/sve512", "float/sve128"]),
    (matrix::run_calls, &["/armv8-a", "/sve256"]),
    (loops::check, &["/armv8-a", "/sve512"]),
    (conventions::run, &["27/O2", "8/O2"]),
    (abi::run, &["batch-0/", "batch-1/", "batch-2/"]),
];

const ARMV7_SLICE: Slice = &[
    (debug::run, &["calls/O2/dwarf5", "types/O0/dwarf4", "O2/greedy/all"]),
    (intrinsics::run, &[]),
    (csmith::run, &["0"]),
    (random_ir::run, &[]),
    (cases::run, &["obj/neon", "O2/gnu-as/cortex-a15", "O0/llvm-mc/vfpv3-d16"]),
    (programs::run, &["lua/O2/obj", "zlib/O0/llvm-mc"]),
    (matrix::run, &["i16/neon", "i64/cortex-a15"]),
    (loops::check, &["/neon"]),
    (conventions::run, &["27/O2", "8/O2"]),
    (abi::run, &["batch-0/", "batch-1/", "batch-2/"]),
];

fn emulated_slice(options: &Options, backend: &Backend) -> Result<bool> {
    let slice = match options.target.name {
        "aarch64" => AARCH64_SLICE,
        "armv7" => ARMV7_SLICE,
        _ => RISCV_SLICE,
    };
    println!("== {}", options.target.name);
    let mut passed = true;
    for &(task, filters) in slice {
        let filters = filters.iter().map(|&filter| filter.into()).collect();
        passed &= task(&Options { filters, ..options.clone() }, backend)?;
    }
    Ok(passed)
}
