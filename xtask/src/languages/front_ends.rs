//! How each front end is made to write bitcode, and how its programs are linked.

use super::{Job, Program, sources};
use crate::process::Command;
use crate::target::Level;
use crate::{Result, cache};
use std::fs;
use std::path::{Path, PathBuf};

const fn cxx(name: &'static str, source: &'static str) -> Program {
    Program {
        name,
        source,
        host_only: false,
        translate: |job, module| {
            let clang = job.target.clang(job.level).args(cxx_flags()?);
            clang.arg(&job.source).output(module).run().map(drop)
        },
        linker: |job| Ok(job.target.gxx().arg("-pthread")),
        reference: Some(|job| {
            job.target.gxx().args(cxx_flags().unwrap_or_default()).arg(&job.source)
        }),
    }
}

/// A program as an older clang writes it.
const fn older_clang(name: &'static str) -> Program {
    Program {
        translate: |job, module| {
            let clang = Command::new(job.name).arg(format!("--target={}", job.target.triple));
            let clang = clang.args([&job.level.flag(), "-w", "-std=c++17", "-c", "-emit-llvm"]);
            clang.args(&cxx_flags()?[2..]).arg(&job.source).output(module).run().map(drop)
        },
        ..cxx(name, "containers.cpp")
    }
}

pub const PROGRAMS: &[Program] = &[
    cxx("json", "json.cpp"),
    cxx("eigen", "eigen.cpp"),
    older_clang("clang-14"),
    older_clang("clang-15"),
    older_clang("clang-16"),
    older_clang("clang-19"),
    Program {
        name: "zig",
        source: "words.zig",
        host_only: false,
        translate: zig,
        linker: |job| Ok(job.target.gcc()),
        reference: None,
    },
    Program {
        name: "flang",
        source: "heat.f90",
        host_only: true,
        translate: |job, module| {
            let flang = Command::new("flang-22").args([&job.level.flag(), "-c", "-emit-llvm"]);
            flang.arg(&job.source).output(module).directory(beside(module)).run().map(drop)
        },
        linker: |_| Ok(Command::new("flang-22")),
        reference: Some(|job| Command::new("flang-22").arg(&job.source)),
    },
    Program {
        name: "ldc",
        source: "ranges.d",
        host_only: true,
        translate: |job, module| {
            let ldc = Command::new("ldc2").args([&job.level.flag(), "-c", "--output-bc"]);
            ldc.arg(&job.source).arg("-of").arg(module).run().map(drop)
        },
        linker: |job| {
            Ok(job.target.gcc().args([
                "-Wl,--no-as-needed",
                "-lphobos2-ldc-shared",
                "-ldruntime-ldc-shared",
                "-lm",
            ]))
        },
        reference: None,
    },
    Program {
        name: "halide",
        source: "blur.cpp",
        host_only: false,
        translate: halide,
        linker: with_driver,
        reference: None,
    },
    Program {
        name: "mlir",
        source: "matmul.mlir",
        host_only: false,
        translate: mlir,
        linker: with_driver,
        reference: None,
    },
];

fn beside(path: &Path) -> &Path {
    path.parent().expect("an entry is in a directory")
}

/// The libraries' headers get a directory of their own, since a cross compiler must not see the
/// host's.
pub fn cxx_flags() -> Result<Vec<String>> {
    let headers = cache::entry("languages/include", (), |directory| {
        fs::create_dir(directory)?;
        for (name, source) in [("nlohmann", "nlohmann"), ("Eigen", "eigen3/Eigen")] {
            std::os::unix::fs::symlink(
                Path::new("/usr/include").join(source),
                directory.join(name),
            )?;
        }
        Ok(())
    })?;
    Ok(["-std=c++20", "-pthread", "-fPIC", &format!("-I{}", headers.display())]
        .map(String::from)
        .into())
}

fn with_driver(job: &Job) -> Result<Command> {
    let driver = sources().join(job.name).with_extension("c");
    Ok(job.target.gcc().arg(driver).args(["-pthread", "-Wl,--no-as-needed", "-lm", "-ldl"]))
}

/// The files of a package from Python's index.
fn wheel(package: &str, version: &str) -> Result<PathBuf> {
    let files = cache::entry(&format!("tools/{package}-{version}"), (), |directory| {
        let pip =
            Command::new("python3").args(["-m", "pip", "install", "--no-deps", "--no-compile"]);
        pip.arg(format!("{package}=={version}")).arg("--target").arg(directory).run().map(drop)
    })?;
    Ok(files.join(package))
}

fn zig(job: &Job, module: &Path) -> Result {
    let mode = if job.level == Level::O0 { "Debug" } else { "ReleaseSafe" };
    Command::new(wheel("ziglang", "0.17.1")?.join("zig"))
        .args(["build-obj", "-fllvm", "-fno-emit-bin", "-fPIC", "-lc", "-O", mode])
        .args(["-target", &job.target.triple.replace("armv7", "arm")])
        .arg("--global-cache-dir")
        .arg(cache::root().join("languages/zig"))
        .arg(format!("-femit-llvm-bc={}", module.display()))
        .arg(&job.source)
        .directory(beside(module))
        .run()
        .map(drop)
}

/// The source is a program that writes the pipeline, with Halide's runtime, for a target.
fn halide(job: &Job, module: &Path) -> Result {
    let halide = wheel("halide", "21.0.0")?;
    let generator = cache::entry("languages/halide-generator", fs::read(&job.source)?, |output| {
        let libraries = halide.join("lib64");
        let compiler = Command::new("g++").args(["-std=c++17", "-I"]).arg(halide.join("include"));
        let compiler = compiler.arg(&job.source).arg(libraries.join("libHalide.so"));
        compiler.arg(format!("-Wl,-rpath,{}", libraries.display())).output(output).run().map(drop)
    })?;
    let target = match (job.target.name, job.level) {
        ("x86_64", Level::O0) => "x86-64-linux",
        ("x86_64", Level::O2) => "x86-64-linux-avx2-avx-sse41",
        ("aarch64", _) => "arm-64-linux",
        ("armv7", _) => "arm-32-linux",
        _ => "riscv-64-linux",
    };
    Command::new(generator).arg(target).arg(module).run().map(drop)
}

fn mlir(job: &Job, module: &Path) -> Result {
    let [lowered, text] = ["mlir", "ll"].map(|extension| module.with_extension(extension));
    Command::new("mlir-opt-22")
        .args(["--convert-vector-to-scf", "--convert-scf-to-cf", "--convert-vector-to-llvm"])
        .args(["--convert-to-llvm", "--reconcile-unrealized-casts"])
        .arg(&job.source)
        .output(&lowered)
        .run()?;
    Command::new("mlir-translate-22").arg("--mlir-to-llvmir").arg(lowered).output(&text).run()?;
    Command::new("opt-22").arg(job.level.flag()).arg(text).output(module).run().map(drop)
}
