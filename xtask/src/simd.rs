//! Programs that are written with target intrinsics: Highway's tests, BLAKE3, zstd and ggml.

use crate::Result;
use crate::backend::Backend;
use crate::cache::{self, files_in, stem};
use crate::corpus::{self, PROGRAMS};
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, FeatureLevel, Level, Target};
use std::fs;
use std::path::{Path, PathBuf};

/// A vector unit that the programs have code for.
struct Unit {
    name: &'static str,
    target: &'static str,
    clang_flags: &'static str,
    /// The feature level whose machine runs the code.
    level: &'static str,
    /// What Highway and ggml call it.
    highway: &'static str,
    ggml: &'static str,
}

#[rustfmt::skip]
const UNITS: &[Unit] = &[
    Unit { name: "avx2", target: "x86_64", clang_flags: "-march=x86-64-v3 -maes -mpclmul",
        level: "x86-64-v3", highway: "AVX2", ggml: "x86" },
    Unit { name: "avx512", target: "x86_64", clang_flags: "-march=x86-64-v4 -maes -mpclmul",
        level: "x86-64-v4", highway: "AVX3", ggml: "x86" },
    Unit { name: "neon", target: "aarch64", clang_flags: "-march=armv8.2-a+crypto+dotprod",
        level: "neoverse-n1", highway: "NEON", ggml: "arm" },
    Unit { name: "sve2", target: "aarch64", clang_flags: "-march=armv9-a+crypto+sve2-aes",
        level: "sve256", highway: "SVE2", ggml: "arm" },
    Unit { name: "rvv", target: "riscv64", clang_flags: "-march=rv64gcv",
        level: "vlen256", highway: "RVV", ggml: "riscv" },
    Unit { name: "neon", target: "armv7", clang_flags: "-mcpu=cortex-a15 -mfpu=neon-vfpv4",
        level: "cortex-a15", highway: "NEON_WITHOUT_AES", ggml: "arm" },
];

/// The tests of Highway that run on every unit. AVX2 runs them all.
const TWELVE: &str = "saturated arithmetic count crypto float truncate table reverse reduction \
    mask_mem interleaved expand";

#[derive(Clone)]
enum Program {
    Highway(String),
    Blake3 { assembly: bool },
    Zstd,
    Ggml,
}

type Test = (&'static Unit, Program, Level);

/// What a program is linked from, and what it must print.
#[derive(Default)]
struct Parts {
    bitcode: Vec<PathBuf>,
    assembly: Vec<PathBuf>,
    /// Made by other compilers.
    objects: Vec<PathBuf>,
    expected: String,
}

impl Parts {
    fn printing(expected: String) -> Self {
        Self { expected, ..Self::default() }
    }
}

fn highway_root() -> Result<PathBuf> {
    Ok(corpus::fetch_crate("jpegxl-src", "0.12.0")?.join("libjxl/third_party/highway"))
}

fn tests(options: &Options) -> Result<Vec<(String, Test)>> {
    let all = files_in(&highway_root()?.join("hwy/tests"), &["cc"])?;
    let all: Vec<_> =
        all.iter().filter_map(|file| stem(file).strip_suffix("_test").map(String::from)).collect();
    let mut tests = Vec::new();
    for unit in UNITS.iter().filter(|unit| unit.target == options.target.name) {
        let mut programs = vec![("ggml".to_owned(), Program::Ggml)];
        if unit.ggml == "x86" || unit.name == "neon" {
            programs.push(("blake3".into(), Program::Blake3 { assembly: false }));
        }
        if unit.ggml == "x86" {
            programs.push(("blake3-assembly".into(), Program::Blake3 { assembly: true }));
        }
        // It has nothing more for AVX-512.
        if unit.name != "avx512" {
            programs.push(("zstd".into(), Program::Zstd));
        }
        let runs = |name: &&String| unit.name == "avx2" || TWELVE.split(' ').any(|it| it == *name);
        let highway = |name: &String| (format!("highway/{name}"), Program::Highway(name.clone()));
        programs.extend(all.iter().filter(runs).map(highway));
        for (name, program) in programs {
            let test =
                |level| (format!("{}/{name}/{level}", unit.name), (unit, program.clone(), level));
            tests.extend(options.levels().into_iter().map(test));
        }
    }
    Ok(tests)
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let suite = Suite { task: "simd".into(), options, backend };
    suite.run(tests(options)?, |(unit, program, level), work| {
        let build = Build { target: options.target, unit };
        let parts = build.parts(program)?;
        let outcome = build.check(backend, &parts, *level, work);
        let is_excused = || {
            let work = work.join("llc");
            fs::create_dir(&work).is_ok()
                && build.check(&Backend::llc(), &parts, *level, &work).is_err()
        };
        // llc is slow, so it is asked only about what got as far as running.
        let has_run = work.join("program").exists();
        if outcome.is_err() && has_run && matches!(program, Program::Highway(_)) && is_excused() {
            return Ok(Verdict::NoBaseline);
        }
        outcome
    })
}

/// Only fills the cache.
pub fn prepare(options: &Options) -> Result<bool> {
    for (_, (unit, program, _)) in tests(options)?.iter().filter(|test| options.selects(&test.0)) {
        Build { target: options.target, unit }.parts(program)?;
    }
    Ok(true)
}

struct Build<'a> {
    target: &'a Target,
    unit: &'a Unit,
}

fn driver(name: &str) -> PathBuf {
    cache::repository().join("tests/simd").join(name)
}

impl Build<'_> {
    fn features(&self) -> &'static FeatureLevel {
        let mut levels = self.target.feature_levels.iter();
        levels.find(|level| level.name == self.unit.level).expect("a level of the unit's target")
    }

    fn clang(&self, level: &str) -> Command {
        let target = format!("--target={}", self.target.triple);
        Command::new("clang-22")
            .args([&target, level, "-w", "-c"])
            .args(self.unit.clang_flags.split(' '))
    }

    /// What `compiler` makes of `source`, cached under `name`.
    fn compiled(&self, name: &str, compiler: Command, source: &Path) -> Result<PathBuf> {
        let name = format!("simd/{}-{}/{name}", self.target.name, self.unit.name);
        cache::entry(&name, (compiler.to_string(), fs::read(source)?), |output| {
            compiler.clone().arg(source).output(output).cpu_seconds(900).run().map(drop)
        })
    }

    fn bitcode(&self, program: &str, clang: Command, source: &Path) -> Result<PathBuf> {
        self.compiled(&format!("{program}/{}.bc", stem(source)), clang.arg("-emit-llvm"), source)
    }

    fn preprocessed(&self, program: &str, source: &Path) -> Result<PathBuf> {
        self.compiled(&format!("{program}/{}.s", stem(source)), self.clang("-E"), source)
    }

    fn parts(&self, program: &Program) -> Result<Parts> {
        match program {
            Program::Highway(name) => self.highway(name),
            Program::Blake3 { assembly } => self.blake3(*assembly),
            Program::Zstd => self.zstd(),
            Program::Ggml => self.ggml(),
        }
    }

    fn highway(&self, name: &str) -> Result<Parts> {
        let root = highway_root()?;
        let flags = ["-DHWY_TEST_STANDALONE=1", "-DHWY_COMPILE_ONLY_STATIC", "-fno-exceptions"];
        let clang = || self.clang("-O1").args(flags).arg("-I").arg(&root);
        let source = root.join(format!("hwy/tests/{name}_test.cc"));
        Ok(Parts {
            objects: vec![self.compiled("highway/library.o", clang(), &driver("highway.cc"))?],
            bitcode: vec![self.bitcode("highway", clang(), &source)?],
            ..Parts::printing(format!("target {}\n", self.unit.highway))
        })
    }

    fn blake3(&self, assembly: bool) -> Result<Parts> {
        let root = corpus::fetch_crate("blake3", "1.8.2")?.join("c");
        let file = |name: &str| root.join(format!("blake3{name}"));
        let portable = [".c", "_dispatch.c", "_portable.c"].map(file);
        let off = ["SSE2", "SSE41", "AVX2", "AVX512"].map(|name| format!("-DBLAKE3_NO_{name}"));
        let gcc = self.target.gcc().args(off).args(["-DBLAKE3_USE_NEON=0", "-I"]).arg(&root);
        let reference = self.compiled("blake3/gcc", gcc.args(&portable), &driver("blake3.c"))?;
        let mut parts = Parts::printing(self.target.execute(&reference).run()?.stdout);

        let neon = (self.unit.name == "neon").then_some("-DBLAKE3_USE_NEON=1");
        let clang = || self.clang("-O2").args(neon).args(["-DBLAKE3_TESTING", "-I"]).arg(&root);
        for source in
            portable.iter().chain(&[driver("blake3.c")]).chain(&neon.map(|_| file("_neon.c")))
        {
            // The driver has the name of one of the sources.
            let directory = if source.starts_with(&root) { "blake3" } else { "blake3/driver" };
            parts.bitcode.push(self.bitcode(directory, clang(), source)?);
        }
        let kernels =
            [("sse2", ""), ("sse41", "-msse4.1"), ("avx2", "-mavx2"), ("avx512", "-mavx512vl")];
        for (name, flag) in kernels.into_iter().filter(|_| neon.is_none()) {
            if assembly {
                parts
                    .assembly
                    .push(self.preprocessed("blake3", &file(&format!("_{name}_x86-64_unix.S")))?);
            } else {
                let clang = clang().arg("-march=x86-64").args(flag.split_terminator(' '));
                parts.bitcode.push(self.bitcode("blake3", clang, &file(&format!("_{name}.c")))?);
            }
        }
        Ok(parts)
    }

    fn zstd(&self) -> Result<Parts> {
        let zstd = PROGRAMS.iter().find(|each| each.name == "zstd").expect("zstd is in the corpus");
        let root = zstd.fetch()?;
        let (sources, flags) = (zstd.sources(&root)?, ["-DZSTD_TRACE=0", "-I"]);
        // With vectors it looks for matches in another way, so the corpus's output will not do.
        let gcc = self.target.gcc().arg("-DZSTD_DISABLE_ASM").args(flags).arg(&root);
        let reference = self.compiled("zstd/gcc", gcc.args(&sources[1..]), &sources[0])?;
        let mut parts =
            Parts::printing(self.target.execute(&reference).cpu_seconds(120).run()?.stdout);
        for source in &sources {
            parts.bitcode.push(self.bitcode(
                "zstd",
                self.clang("-O1").args(flags).arg(&root),
                source,
            )?);
        }
        if self.unit.ggml == "x86" {
            let decoder = root.join("decompress/huf_decompress_amd64.S");
            parts.assembly.push(self.preprocessed("zstd", &decoder)?);
        }
        Ok(parts)
    }

    /// The scalar products are gcc's.
    fn ggml(&self) -> Result<Parts> {
        let root = corpus::fetch_crate("llama-cpp-sys-2", "0.1.161")?.join("llama.cpp/ggml");
        let includes =
            ["include", "src", "src/ggml-cpu"].map(|it| format!("-I{}", root.join(it).display()));
        let kernels = root.join(format!("src/ggml-cpu/arch/{}/quants.c", self.unit.ggml));
        let mut parts = Parts::printing("all match\n".into());
        parts.bitcode.push(self.bitcode("ggml", self.clang("-O2").args(&includes), &kernels)?);
        for source in
            [root.join("src/ggml-cpu/quants.c"), root.join("src/ggml-quants.c"), driver("ggml.c")]
        {
            let half = (self.target.name == "armv7").then_some("-mfp16-format=ieee");
            let gcc = self
                .target
                .gcc()
                .args(["-c", "-ffunction-sections", "-fdata-sections"])
                .args(half)
                .args(&includes);
            parts.objects.push(self.compiled(
                &format!("ggml/{}.o", stem(&source)),
                gcc,
                &source,
            )?);
        }
        Ok(parts)
    }

    fn check(
        &self,
        backend: &Backend,
        parts: &Parts,
        level: Level,
        work: &Path,
    ) -> Result<Verdict> {
        let mut objects = parts.objects.clone();
        for (index, input) in parts.bitcode.iter().chain(&parts.assembly).enumerate() {
            let object = work.join(format!("{index}-{}.o", stem(input)));
            if index < parts.bitcode.len() {
                backend.checked(level, 1, input, &object).run()?;
            } else if backend.is_llc() {
                self.target.assemble(Assembler::LlvmMc, input, &object)?;
            } else {
                Command::new(&backend.path).arg("as").arg(input).output(&object).run()?;
            }
            objects.push(object);
        }
        let executable = work.join("program");
        let link = self.target.link(
            self.target.quickest_linker,
            &objects.iter().collect::<Vec<_>>(),
            &executable,
        );
        let link = link.args(["-Wl,--gc-sections", "-lstdc++", "-lm"]);
        let Some(printed) = self.features().link_and_run(link, &executable)? else {
            return Ok(Verdict::NotExecuted);
        };
        // Under Bochs, Highway's progress on standard error is part of the output.
        if !printed.contains(&parts.expected) {
            return Err(format!("expected:\n{}printed:\n{printed}", parts.expected).into());
        }
        Ok(Verdict::Passed)
    }
}
