//! The command as a user meets it: flags, errors, files, threads, and programs that link and run.

#[cfg(feature = "aarch64")]
mod aarch64;
#[cfg(all(feature = "aarch64", feature = "arm", feature = "riscv", feature = "x86"))]
mod abi;
mod allocation;
#[cfg(feature = "arm")]
mod arm;
#[cfg(feature = "x86")]
mod attributes;
mod faults;
#[cfg(feature = "x86")]
mod intrinsics;
mod placement;
mod registers;
#[cfg(feature = "riscv")]
mod riscv;
mod saved_files;
#[cfg(any(feature = "aarch64", feature = "riscv"))]
mod scalable_intrinsics;
mod symbols;
mod trampolines;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

const LANEWRIGHT: &str = env!("CARGO_BIN_EXE_lanewright");
const TINY: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";

/// A triple, and how its programs run.
const SYSTEMS: &[(&str, &str)] = &[
    #[cfg(feature = "x86")]
    ("x86_64-linux-gnu", ""),
    #[cfg(feature = "aarch64")]
    ("aarch64-linux-gnu", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
    #[cfg(feature = "riscv")]
    ("riscv64-linux-gnu", "qemu-riscv64 -L /usr/riscv64-linux-gnu"),
    #[cfg(feature = "arm")]
    ("arm-linux-gnueabihf", "qemu-arm -L /usr/arm-linux-gnueabihf"),
];

/// A directory with `in.ll` and the files of `tests/command`.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new(source: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        for entry in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/command")).unwrap()
        {
            let entry = entry.unwrap();
            fs::copy(entry.path(), scratch.0.path().join(entry.file_name())).unwrap();
        }
        scratch.write("in.ll", source);
        scratch
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(match words.next().unwrap() {
            "lanewright" => LANEWRIGHT.into(),
            local if local.starts_with("./") => self.0.path().join(local),
            tool => tool.into(),
        });
        command.args(words).current_dir(self.0.path());
        for inherited in ["CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS"] {
            command.env_remove(inherited);
        }
        command
    }

    fn output(&self, line: &str) -> Output {
        self.command(line).output().unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    /// What a command prints. It must succeed without a warning.
    fn run(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.output(line);
        assert!(status.success() && stderr.is_empty(), "{line}: {status}\n{}", text(&stderr));
        text(&stdout)
    }

    fn assembly(&self, flags: &str) -> String {
        self.run(&format!("lanewright in.ll -o - {flags}"))
    }

    /// Checks that these arguments are refused, in words that include `expected`.
    fn refuses(&self, arguments: &str, expected: &str) {
        let Output { status, stdout, stderr } = self.output(&format!("lanewright {arguments}"));
        let error = text(&stderr);
        assert!(status.code() == Some(1) && stdout.is_empty(), "{arguments}: {status}\n{error}");
        assert!(error.starts_with("error: ") && error.contains(expected), "{arguments}:\n{error}");
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A module that is large enough for several threads. The functions in `refused` cannot be compiled.
fn many_functions(refused: &[usize]) -> String {
    let function = |number: usize| {
        let attribute = if refused.contains(&number) { "safestack" } else { "" };
        let steps: String = (0..20)
            .map(|step| format!("  %x{} = fadd double %x{step}, {}.5\n", step + 1, number % 50))
            .collect();
        format!(
            "define double @f{number}(double %x0) {attribute} {{\n{steps}  call double @f{}(double %x20)\n  ret double %x20\n}}\n",
            number / 2
        )
    };
    (0..800).map(function).collect()
}

#[test]
fn flags_take_one_dash_or_two_and_a_value_either_way() {
    let scratch = Scratch::new(TINY);
    let expected = scratch.assembly("-frame-pointer=all -O0");
    assert!(expected.contains("%rbp") && !scratch.assembly("").contains("%rbp"));
    for flags in [
        "--frame-pointer all --O0",
        "-frame-pointer all -O=0 -j 3 -global-isel -regalloc=fast -function-sections=false",
        "--frame-pointer=all -O0 -j2 -march=x86-64 -mcpu=native -mattr=+aes -code-model=small",
    ] {
        assert_eq!(scratch.assembly(flags), expected);
    }
    assert!(scratch.assembly("-function-sections").contains(".text.f"));
    assert!(scratch.run("lanewright -help").contains("-relocation-model=static|pic"));
    assert!(scratch.run("lanewright --version").contains("x86-64"));
    assert!(scratch.run("lanewright -mcpu=help").contains("znver3"));
}

#[test]
fn llcs_flags_that_need_no_other_code_are_taken() {
    let scratch = Scratch::new("@v = external global i32\ndefine ptr @f() {\n  ret ptr @v\n}\n");
    for (flags, same_as) in [
        ("-addrsig -asm-verbose=false -fast-isel -global-isel-abort=2 -opaque-pointers", ""),
        ("-enable-unsafe-fp-math -float-abi=hard -fp-contract=fast --x86-asm-syntax=att", ""),
        ("-relocation-model=static -relocation-model=dynamic-no-pic", "-relocation-model=pic"),
        ("-frame-pointer=reserved", "-frame-pointer=all"),
        ("-frame-pointer=non-leaf-no-reserve", "-frame-pointer=non-leaf"),
    ] {
        assert_eq!(scratch.assembly(flags), scratch.assembly(same_as), "{flags}");
    }
    for flag in ["-float-abi=soft", "-fp-contract=off", "-x86-asm-syntax=intel"] {
        scratch.refuses(&format!("in.ll {flag}"), &format!("{flag} is not supported"));
    }
}

#[test]
fn a_bare_word_is_a_command_unless_it_names_a_file() {
    let scratch = Scratch::new(TINY);
    assert_eq!(scratch.run("lanewright help"), scratch.run("lanewright -help"));
    scratch.refuses("explian in.ll", "did you mean 'explain'?");
    scratch.refuses("-O0 run in.ll", "'run' must come before the flags");
    scratch.refuses("targets aarch64", "-mcpu=help -mtriple=TRIPLE");
    scratch.write("explian", TINY);
    assert_eq!(scratch.run("lanewright explian -o -"), scratch.assembly(""));
}

#[test]
fn mistakes_get_suggestions() {
    let scratch = Scratch::new(TINY);
    for (flags, expected) in [
        ("-mtripel=x86_64", "did you mean '-mtriple'?"),
        ("-filetype=ojb", "did you mean 'obj'?"),
        ("-stop-after=legaliser", "did you mean 'legalizer'?"),
        ("-mcpu=skylak", "did you mean 'skylake'?"),
        ("-mattr=+sse42", "did you mean 'sse4.2'?"),
        ("-march=x86", "did you mean 'x86-64'?"),
        ("-relocation-model=ropi", "static, pic"),
        ("-Os", "-O0, -O1, -O2, -O3"),
        ("-c", "-filetype=obj"),
        ("-disable-fp-elim", "use -frame-pointer=all"),
        ("-show-encoding", "is for `lanewright as`"),
        ("-j0", "from 1 up"),
        ("-o", "needs a value"),
        ("other.ll", "more than one input"),
        ("-regalloc=linear", "unknown register allocator"),
        ("-target-abi=lp64d", "unknown ABI"),
        ("-code-model=kernel", "the kernel code model"),
        ("-mattr=-sse2", "without SSE2"),
        ("-mtriple=x86_64-apple-darwin", "only Linux"),
        ("-mtriple=x86_64-linux-gnux32", "only Linux"),
        ("-mtriple=mips-linux-gnu", "this build compiles for"),
        ("-mtriple=armv6-linux-gnueabihf", "armv7"),
        ("-mtriple=armv7-linux-gnueabi", "as in armv7-unknown-linux-gnueabihf"),
        ("-run-pass=regalloc", "takes selected machine IR, but the input is LLVM IR"),
        ("-stop-before=irtranslator", "no machine IR"),
    ] {
        scratch.refuses(&format!("in.ll {flags}"), expected);
    }
    scratch.refuses("missing.ll", "cannot read missing.ll");
    scratch.refuses("in.ll -o missing/out.o", "cannot write missing/out.o");
}

#[test]
fn bad_input_is_located() {
    let scratch = Scratch::new(&TINY.replace("ret i32 %y", "ret i32 %z"));
    scratch.refuses("in.ll", "in.ll:3:11");
    scratch.refuses("in.ll", "3 |   ret i32 %z");
    scratch.write("in.ll", "define void @f() safestack {\n  unreachable\n}\n");
    scratch.refuses("in.ll", "cannot compile a safe stack in function 'f' for x86-64");
    scratch.run("llvm-as-22 greeting.ll");
    scratch.write("cut.bc", &scratch.read("greeting.bc")[..400]);
    scratch.refuses("cut.bc", "byte");
    scratch.write("in.mir", "machine-ir 1\nfunction @f {\nbb.0:\n  G_NOTHING\n}\n");
    scratch.refuses("in.mir", "in.mir:4:3");
}

#[test]
fn attributes_and_flags_combine_as_in_llc() {
    let counts_bits = |attributes: &str, flags: &str| {
        let body = "{\n  %y = call i32 @llvm.ctpop.i32(i32 %x)\n  ret i32 %y\n}";
        let source =
            format!("declare i32 @llvm.ctpop.i32(i32)\ndefine i32 @f(i32 %x) {attributes} {body}");
        Scratch::new(&source).assembly(flags).contains("popcnt")
    };
    assert!(!counts_bits("", ""));
    assert!(counts_bits("", "-mcpu=x86-64-v2"));
    assert!(!counts_bits(r#""target-cpu"="x86-64""#, "-mcpu=x86-64-v2"));
    assert!(counts_bits(r#""target-cpu"="x86-64""#, "-mattr=+popcnt"));
    assert!(counts_bits(r#""target-cpu"="future" "target-features"="+future,+popcnt""#, ""));
    assert!(!counts_bits(r#""target-features"="+popcnt""#, "-mattr=-popcnt"));
}

#[test]
fn the_output_has_a_default_name_and_type() {
    let scratch = Scratch::new(TINY);
    for (flags, name, is_object) in [
        ("", "in.s", false),
        ("-filetype=obj", "in.o", true),
        ("-stop-after=regalloc", "in.mir", false),
        ("-o x.o", "x.o", true),
        ("-o y.o -filetype=asm", "y.o", false),
    ] {
        scratch.run(&format!("lanewright in.ll {flags}"));
        assert_eq!(scratch.read(name).starts_with(b"\x7fELF"), is_object, "{flags}");
    }
    let count = scratch.file_count();
    scratch.run("lanewright greeting.ll -filetype=null");
    assert_eq!(scratch.file_count(), count);
}

#[test]
fn output_is_replaced_whole_or_not_at_all() {
    let scratch = Scratch::new("define nonsense");
    scratch.write("out.o", "earlier");
    scratch.run("ln out.o twin.o");
    scratch.run("ln -s out.o link.o");
    let count = scratch.file_count();
    scratch.refuses("in.ll -o out.o", "in.ll:1:");
    assert_eq!(scratch.read("out.o"), b"earlier");
    scratch.run("lanewright greeting.ll -o link.o");
    assert!(scratch.read("out.o").starts_with(b"\x7fELF"));
    assert_eq!(scratch.read("twin.o"), b"earlier");
    assert_eq!(scratch.file_count(), count);
}

#[test]
fn a_pipe_is_written_in_place() {
    let scratch = Scratch::new(TINY);
    scratch.run("mkfifo pipe");
    let reader = scratch.command("cat pipe").stdout(Stdio::piped()).spawn().unwrap();
    scratch.run("lanewright in.ll -o pipe");
    scratch.run("test -p pipe");
    assert_eq!(text(&reader.wait_with_output().unwrap().stdout), scratch.assembly(""));
}

#[test]
fn standard_streams_work_and_may_close() {
    let scratch = Scratch::new(TINY);
    for closes in [false, true] {
        let mut command = scratch.command("lanewright");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        if closes {
            child.stdout = None;
        }
        // More than a pipe holds, in case another test's child has the other end for a moment.
        let source = if closes { many_functions(&[]) } else { TINY.into() };
        child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        assert_eq!((status.code(), text(&stderr)), (Some(closes.into()), String::new()));
        assert_eq!(text(&stdout).contains("retq"), !closes);
    }
}

#[test]
fn compiling_can_stop_and_resume_at_every_pass() {
    let scratch = Scratch::new("");
    for input in ["greeting.ll", "frames.ll"] {
        scratch.run(&format!("lanewright {input} -o whole.o"));
        for pass in lanewright::command::pass_names() {
            scratch.run(&format!("lanewright {input} -stop-after={pass} -o part.mir"));
            for start in [format!("-start-after={pass}"), String::new()] {
                scratch.run(&format!(
                    "lanewright part.mir {start} -verify-machineinstrs -o resumed.o"
                ));
                assert!(
                    scratch.read("resumed.o") == scratch.read("whole.o"),
                    "{input} {pass} {start}"
                );
            }
        }
    }
}

#[test]
fn dumps_and_times_go_to_standard_error() {
    let scratch = Scratch::new(TINY);
    let errors = |flags: &str| text(&scratch.output(&format!("lanewright in.ll {flags}")).stderr);
    let (all, times) = (errors("-print-after-all"), errors("-time-passes"));
    for pass in lanewright::command::pass_names() {
        assert!(all.contains(&format!("; after {pass}\n")) && times.contains(pass), "{pass}");
    }
    assert_eq!(errors("-print-after=legalizer").matches("function @f").count(), 1);
}

#[test]
fn threads_change_neither_the_bytes_nor_the_error() {
    let scratch = Scratch::new(&many_functions(&[]));
    for flags in ["-filetype=obj", "-filetype=asm", "-stop-after=regalloc"] {
        let with =
            |threads: usize| scratch.output(&format!("lanewright in.ll -o - {flags} -j{threads}"));
        let alone = with(1);
        assert!(alone.status.success() && alone == with(2) && alone == with(5), "{flags}");
    }
    scratch.write("in.ll", many_functions(&[400, 401, 402, 700]));
    for threads in [1, 2, 5] {
        scratch.refuses(&format!("in.ll -j{threads}"), "function 'f400'");
    }
}

#[test]
fn a_jobserver_gets_its_tokens_back() {
    let scratch = Scratch::new(&many_functions(&[]));
    scratch.run("lanewright in.ll -j1 -o alone.o");
    for tokens in [0, 3] {
        let server = jobserver::Client::new(tokens).unwrap();
        let mut command = scratch.command("lanewright in.ll -o shared.o");
        server.configure(&mut command);
        assert!(command.status().unwrap().success());
        assert_eq!(server.available().unwrap(), tokens);
        assert!(scratch.read("shared.o") == scratch.read("alone.o"));
    }
    // make leaves the variable set for a recipe to which it does not pass the pipe.
    let mut stale = scratch.command("lanewright in.ll -o shared.o");
    assert!(stale.env("MAKEFLAGS", "-j4 --jobserver-auth=200,201").status().unwrap().success());
}

#[test]
fn objects_link_in_every_way_with_both_linkers() {
    let scratch = Scratch::new("");
    let flag = "!llvm.module.flags = !{!0}\n!0 = !{i32 7, !\"PIE Level\", i32 2}\n";
    scratch.write("pie.ll", text(&scratch.read("greeting.ll")) + flag);
    scratch.run("lanewright greeting.ll -o pic.o");
    scratch.run("lanewright pie.ll -o pie.o");
    scratch.run("lanewright greeting.ll -relocation-model=static -o static.o");
    for linker in ["bfd", "lld-22"] {
        let link = format!("clang-22 -fuse-ld={linker}");
        scratch.run(&format!("{link} -shared pic.o -o libgreeting.so"));
        for inputs in [
            "-static static.o",
            "-no-pie static.o",
            "-pie pie.o",
            "-pie pic.o",
            "-static pic.o",
            "./libgreeting.so",
        ] {
            scratch.run(&format!("{link} {inputs} -o program"));
            assert_eq!(scratch.run("./program"), "hello 42\n", "{linker} {inputs}");
        }
    }
}

#[test]
fn the_name_of_a_section_implies_its_type_and_flags() {
    for (name, expected) in [
        (".sbss.a", "\"aw\",@nobits"),
        (".gnu.linkonce.b.a", "\"aw\",@nobits"),
        (".gnu.linkonce.tb.a", "\"awT\",@nobits"),
        (".sbssa", "\"aw\",@progbits"),
        (".llvmbc", "\"\",@progbits"),
        ("__llvm_covmap", "\"\",@progbits"),
    ] {
        let text = Scratch::new(&format!("@a = global i32 0, section \"{name}\"")).assembly("");
        assert!(text.contains(&format!("\t{name},{expected}\n")), "{text}");
    }
}

#[test]
fn every_instruction_of_every_kind_of_frame_unwinds() {
    let scratch = Scratch::new("");
    for (flags, output) in
        [("-O0", "frames.o"), ("-O2", "frames.s"), ("-frame-pointer=all", "frames.o")]
    {
        scratch.run(&format!("lanewright frames.ll -verify-machineinstrs {flags} -o {output}"));
        scratch.run(&format!("gcc frames.c {output} -o program"));
        assert_eq!(scratch.run("./program"), "stepped enough, lost 0, depth 12\n", "{flags}");
    }
}

#[test]
fn probes_hit_the_guard_page() {
    let scratch = Scratch::new("");
    scratch.run("lanewright probes.ll -verify-machineinstrs -o probes.o");
    scratch.run("gcc probes.c probes.o -o program");
    assert_eq!(scratch.run("./program"), "hit\nhit\nhit\nmissed\n");
}
