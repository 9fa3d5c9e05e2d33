//! `lanewright run`: programs, flags, errors, gdb and perf.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output};

use crate::{HOST, bitcode, clang, source};

const LANEWRIGHT: &str = env!("CARGO_BIN_EXE_lanewright");

struct Scratch(tempfile::TempDir);

impl Scratch {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let directory = tempfile::tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, bytes)| fs::write(directory.path().join(name), bytes).unwrap());
        Self(directory)
    }

    fn command(&self) -> Command {
        let runner = std::env::var("LANEWRIGHT_RUNNER").unwrap_or_default();
        let mut words = runner.split_whitespace().chain([LANEWRIGHT]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command().arg("run").args(line.split_whitespace()).output().unwrap()
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[test]
fn every_case_for_the_host_passes() {
    let mut count = 0;
    for entry in fs::read_dir(source("cases")).unwrap() {
        let path = entry.unwrap().path();
        let contents = fs::read_to_string(&path).unwrap();
        let field = |name| contents.lines().take(2).find_map(|line| Some(line.split_once(name)?.1));
        if field(" targets:").is_some_and(|list| !list.split(' ').any(|target| target == HOST)) {
            continue;
        }
        let module = match path.extension().unwrap().to_str() {
            Some("ll") => contents.clone().into_bytes(),
            _ => bitcode(&path, &format!("-O1 {}", field(" flags:").unwrap_or_default())),
        };
        let scratch = Scratch::with(&[("case", &module)]);
        for level in ["-O0", "-O2"] {
            let output = scratch.run(&format!("{level} case"));
            assert!(output.status.success(), "{} {level}: {output:?}", path.display());
        }
        count += 1;
    }
    assert!(count >= 30, "only {count} cases ran");
}

#[test]
fn ctors_and_dtors_sections_run_as_in_a_linked_program() {
    let scratch = Scratch::with(&[("in.bc", &bitcode("jit/ctors.c", ""))]);
    assert_eq!(text(&scratch.run("in.bc").stdout), "abcde-fgh");
}

#[test]
fn a_cpp_program_of_two_modules_has_its_runtime() {
    let [main, other] =
        ["-O1 -DMAIN -fno-pic", "-O0"].map(|flags| bitcode("jit/program.cpp", flags));
    let scratch = Scratch::with(&[("main.bc", &main), ("other.bc", &other)]);
    let output = scratch.run("-extra-module other.bc main.bc -x 1.0");
    let expected = "shared starts\nmain.bc -x 1.0\ncaught stoi\ncaught 3 from main\nonce\n\
                    0.841471 14\nthread ends\nthread ends\nshared ends\n";
    assert_eq!(
        (text(&output.stdout), output.status.code()),
        (expected.into(), Some(3)),
        "{output:?}"
    );

    let output = scratch.run("--extra-module=other.bc -fake-argv0=name -- main.bc");
    assert!(text(&output.stderr).contains("what():  name is alone"), "{output:?}");
    assert_eq!(output.status.signal(), Some(6));
}

#[test]
fn a_loaded_library_gives_functions_and_thread_locals() {
    let library = b"_Thread_local int level = 40; int bonus(void) { return level++ - 38; }";
    let module = b"@level = external thread_local(initialexec) global i32
        declare i32 @bonus()
        declare void @exit(i32)
        define void @other() {
          %a = call i32 @bonus()
          %b = load i32, ptr @level
          %sum = add i32 %a, %b
          call void @exit(i32 %sum)
          unreachable
        }";
    let scratch = Scratch::with(&[("library.c", library), ("in.ll", module)]);
    let flags = ["-shared", "-fPIC", "-fuse-ld=lld", "library.c", "-o", "library.so"];
    assert!(clang().args(flags).current_dir(scratch.0.path()).status().unwrap().success());
    let output = scratch.run("-load=./library.so -entry-function other in.ll");
    assert_eq!(output.status.code(), Some(43), "{output:?}");

    for (line, expected) in [
        ("in.ll", "undefined symbols 'level', 'bonus'"),
        ("-load ./library.so in.ll", "no module defines the function 'main'"),
        ("-load=./absent.so in.ll", "cannot load the library ./absent.so"),
        ("-extra-module=library.c in.ll", "library.c"),
        ("absent.ll", "cannot read absent.ll"),
        ("-laod=x in.ll", "'-load'"),
        ("-O7 in.ll", "-O7"),
        ("-mcpu", "-mcpu needs a value"),
    ] {
        let output = scratch.run(line);
        assert!(text(&output.stderr).contains(expected), "{line}: {output:?}");
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn under_the_name_lli_it_runs_standard_input() {
    let (scratch, input) = (Scratch::with(&[]), fs::File::open(source("../examples/hello.ll")));
    // qemu takes the program's name from this variable.
    let output =
        scratch.command().arg0("bin/lli").env("QEMU_ARGV0", "lli").stdin(input.unwrap()).output();
    assert_eq!(text(&output.unwrap().stdout), "Hello from Lanewright: sum is 140\n");
}

#[test]
fn the_perf_map_has_each_function_where_it_is() {
    let module = br#"@format = private constant [7 x i8] c"%d %lx\00"
        declare i32 @printf(ptr, ...)
        declare i32 @getpid()
        define internal void @hot() { ret void }
        define i32 @main() {
          %process = call i32 @getpid()
          call i32 (ptr, ...) @printf(ptr @format, i32 %process, ptr @hot)
          ret i32 0
        }"#;
    let printed = text(&Scratch::with(&[("in.ll", module)]).run("-perf-map in.ll").stdout);
    let (process, address) = printed.split_once(' ').unwrap();
    let path = format!("/tmp/perf-{process}.map");
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let lists = |line: &str| line.starts_with(&format!("{address} ")) && line.ends_with(" hot");
    assert!(map.lines().any(lists) && map.contains(" main\n"), "{map}");
}

/// The machine's gdb debugs only its own kind.
#[test]
#[cfg(target_arch = "x86_64")]
fn gdb_stops_in_loaded_code_and_shows_its_source() {
    let scratch = Scratch::with(&[("in.bc", &bitcode("jit/debugged.c", "-g"))]);
    let mut gdb = Command::new("gdb");
    gdb.args(["-batch", "-nx"]).env("DEBUGINFOD_URLS", "");
    for command in
        ["set breakpoint pending on", "break scale", "run", "backtrace 2", "print factor"]
    {
        gdb.args(["-ex", command]);
    }
    gdb.args(["--args", LANEWRIGHT, "run", "-O0", "in.bc"]).current_dir(scratch.0.path());
    let output = gdb.output().expect("gdb is installed");
    for expected in ["scale (amount=6)", "debugged.c:4", "in main ()", "debugged.c:8", "$1 = 7"] {
        assert!(text(&output.stdout).contains(expected), "no {expected} in {output:?}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_resolver_can_ask_for_the_processors_features() {
    let scratch = Scratch::with(&[("in.bc", &bitcode("jit/clones.cpp", "-O1"))]);
    let expected = if is_x86_feature_detected!("avx2") { 2 } else { 1 };
    assert_eq!(scratch.run("in.bc").status.code(), Some(expected));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn code_can_ask_for_the_later_features_and_the_levels() {
    let code = crate::load(bitcode("jit/features.c", "-O1"));
    for (name, expected) in [
        ("baseline", true),
        ("v3", is_x86_feature_detected!("avx2") && is_x86_feature_detected!("movbe")),
        ("v4", is_x86_feature_detected!("avx512vl")),
        ("adx", is_x86_feature_detected!("adx")),
        ("gfni", is_x86_feature_detected!("gfni")),
        ("lzcnt", is_x86_feature_detected!("lzcnt")),
        ("sha", is_x86_feature_detected!("sha")),
        ("vaes", is_x86_feature_detected!("vaes")),
    ] {
        assert_eq!(crate::call(&code, name) != 0, expected, "{name}");
    }
}
