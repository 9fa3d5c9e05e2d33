//! The real programs: where their sources come from, their bitcode, and what gcc's build prints.
//!
//! Sources are the copies inside crates, so cargo fetches them from whatever registry it is set to.

use crate::cache::{self, files_in};
use crate::options::Options;
use crate::process::Command;
use crate::target::{Level, Target};
use crate::{Result, suite};
use std::fs;
use std::path::{Path, PathBuf};

#[derive(Hash)]
pub struct Program {
    /// Also the stem of its driver in `tests/programs`.
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    /// The directory of the package that holds the public headers.
    root: &'static str,
    /// Directories below `root`, all of whose C files are compiled.
    directories: &'static [&'static str],
    flags: &'static [&'static str],
    /// A file in `tests/programs` that the driver takes as its argument.
    script: Option<&'static str>,
}

pub const PROGRAMS: &[Program] = &[
    Program {
        name: "sqlite",
        package: "libsqlite3-sys",
        version: "0.30.1",
        root: "sqlite3",
        directories: &["."],
        flags: &["-DSQLITE_OMIT_LOAD_EXTENSION"],
        script: Some("workload.sql"),
    },
    Program {
        name: "lua",
        package: "lua-src",
        version: "547.0.0",
        root: "lua-5.4.7",
        directories: &["."],
        flags: &["-DLUA_USE_POSIX"],
        script: Some("workload.lua"),
    },
    Program {
        name: "zstd",
        package: "zstd-sys",
        version: "2.0.13",
        root: "zstd/lib",
        directories: &["common", "compress", "decompress", "dictBuilder"],
        flags: &[
            "-DZSTD_DISABLE_ASM",
            "-DZSTD_NO_INTRINSICS",
            "-DDYNAMIC_BMI2=0",
            "-DZSTD_TRACE=0",
            "-include",
            "zstd_portable.h",
        ],
        script: None,
    },
    Program {
        name: "zlib",
        package: "libz-sys",
        version: "1.1.20",
        root: "src/zlib",
        directories: &["."],
        flags: &["-DHAVE_UNISTD_H"],
        script: None,
    },
];

/// Shipped beside SQLite, but only for WebAssembly.
const FOREIGN_SOURCE: &str = "wasm32-wasi-vfs.c";

/// Fills the cache with the bitcode of the programs that the filter selects.
pub fn run(options: &Options) -> Result<bool> {
    let modules: Vec<_> = (options.levels().into_iter())
        .flat_map(|level| PROGRAMS.iter().map(move |program| (program, level)))
        .filter(|(program, _)| options.selects(program.name))
        .collect();
    if modules.is_empty() {
        return Err("no program matches the filter".into());
    }
    let built = suite::in_parallel(&modules, options.jobs, |(program, level)| {
        program.bitcode(options.target, *level).map(|path| println!("{}", path.display()))
    });
    built.into_iter().collect::<Result>().map(|()| true)
}

fn drivers() -> PathBuf {
    cache::repository().join("tests/programs")
}

impl Program {
    /// The whole program, driver included, as one module.
    pub fn bitcode(&self, target: &Target, level: Level) -> Result<PathBuf> {
        self.bitcode_with(target, level, &[])
    }

    /// The same with more flags for clang.
    pub fn bitcode_with(&self, target: &Target, level: Level, flags: &[&str]) -> Result<PathBuf> {
        let name = format!("corpus/{}/{}-{level}{}.bc", target.name, self.name, flags.concat());
        let clang = || target.clang(level).args(flags);
        cache::entry(&name, (self.recipe()?, clang().to_string()), |module| {
            let root = self.fetch()?;
            let mut link = Command::new("llvm-link-22").output(module);
            for (index, source) in self.sources(&root)?.iter().enumerate() {
                let part = module.with_extension(format!("{index}.bc"));
                self.configure(clang(), &root).arg(source).output(&part).run()?;
                link = link.arg(part);
            }
            link.run().map(drop)
        })
    }

    pub fn text(&self, target: &Target, level: Level) -> Result<PathBuf> {
        let bitcode = self.bitcode(target, level)?;
        let name = format!("corpus/{}/{}-{level}.ll", target.name, self.name);
        cache::entry(&name, fs::metadata(&bitcode)?.modified()?, |text| {
            Command::new("llvm-dis-22").arg(&bitcode).output(text).run().map(drop)
        })
    }

    /// A command that runs a build of this program on its workload.
    pub fn workload(&self, target: &Target, executable: &Path) -> Command {
        target.execute(executable).args(self.script())
    }

    pub fn script(&self) -> Option<PathBuf> {
        self.script.map(|script| drivers().join(script))
    }

    /// Fails unless `printed` is what gcc's build prints.
    pub fn check_output(&self, target: &Target, printed: &str) -> Result {
        let path = self.expected_output(target)?;
        let expected = fs::read_to_string(&path)?;
        if printed == expected {
            return Ok(());
        }
        let line = expected.lines().zip(printed.lines()).take_while(|(a, b)| a == b).count();
        let [expected, printed] =
            [&expected, printed].map(|text| text.lines().nth(line).unwrap_or("(the end)"));
        let place = format!("{}:{}", path.display(), line + 1);
        Err(format!("output differs from {place}\ngcc:  {expected}\nours: {printed}").into())
    }

    fn expected_output(&self, target: &Target) -> Result<PathBuf> {
        let name = format!("corpus/{}/{}", target.name, self.name);
        let executable = cache::entry(&format!("{name}-gcc"), self.recipe()?, |executable| {
            let root = self.fetch()?;
            let gcc = self.configure(target.gcc(), &root).args(self.sources(&root)?);
            gcc.arg("-lm").output(executable).run().map(drop)
        })?;
        let script = self.script.map(|script| fs::read(drivers().join(script))).transpose()?;
        cache::entry(&format!("{name}.expected"), (self.recipe()?, script), |output| {
            Ok(fs::write(output, self.workload(target, &executable).run()?.stdout)?)
        })
    }

    fn recipe(&self) -> Result<u64> {
        let mut files = files_in(&drivers(), &["h"])?;
        files.push(self.driver());
        let contents = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
        Ok(cache::fingerprint((self, contents)))
    }

    fn driver(&self) -> PathBuf {
        drivers().join(self.name).with_extension("c")
    }

    pub fn configure(&self, compiler: Command, root: &Path) -> Command {
        compiler.arg("-I").arg(root).arg("-I").arg(drivers()).args(self.flags)
    }

    pub fn sources(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let mut sources = vec![self.driver()];
        for directory in self.directories {
            sources.extend(files_in(&root.join(directory), &["c"])?);
        }
        sources.retain(|source| !source.ends_with(FOREIGN_SOURCE));
        Ok(sources)
    }

    pub fn fetch(&self) -> Result<PathBuf> {
        Ok(fetch_crate(self.package, self.version)?.join(self.root))
    }
}

/// The files of a crate.
pub fn fetch_crate(package: &str, version: &str) -> Result<PathBuf> {
    cache::entry(&format!("sources/{package}-{version}"), (), |sources| {
        let project = sources.with_file_name("project");
        fs::create_dir_all(project.join("src"))?;
        fs::write(project.join("src/lib.rs"), "")?;
        let manifest = format!(
            "[workspace]\n[package]\nname = 'sources'\nedition = '2021'\n[dependencies]\n\
                 {package} = {{ version = '={version}', default-features = false }}\n"
        );
        fs::write(project.join("Cargo.toml"), manifest)?;
        let vendor = ["vendor", "--quiet", "--respect-source-config"];
        Command::new("cargo").args(vendor).directory(&project).run()?;
        Ok(fs::rename(project.join("vendor").join(package), sources)?)
    })
}
