//! Real projects, configured with `CC=lanewright-cc`, pass their own tests.

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::suite::{Suite, Verdict};
use crate::target::Level;
use crate::{Result, apt, cache};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

struct Project {
    /// Debian's name for its source.
    package: &'static str,
    /// Configures, builds and tests, in an empty directory.
    script: &'static str,
    /// What the last step prints once for each test that passes.
    pass: &'static str,
}

const PROJECTS: [Project; 2] = [
    Project {
        package: "xz-utils",
        script: "\"$SOURCE\"/configure --disable-nls --disable-doc --disable-static; make; make check",
        pass: "\nPASS: ",
    },
    Project {
        package: "expat",
        script: "cmake \"$SOURCE\"/expat -DEXPAT_BUILD_DOCS=OFF; make; ctest",
        pass: " Passed ",
    },
];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let test = |level: Level| {
        PROJECTS.iter().map(move |it| (format!("{}/{level}", it.package), (it, level)))
    };
    let tests = options.levels().into_iter().flat_map(test).collect();
    let suite = Suite { task: "projects".into(), options, backend };
    suite.run(tests, |&(project, level), work| {
        let mut shell = Command::new("env").arg("LANEWRIGHT_VERIFY=1");
        for (variable, flags, name) in
            [("CC", "CFLAGS", "lanewright-cc"), ("CXX", "CXXFLAGS", "lanewright-c++")]
        {
            symlink(&backend.path, work.join(name))?;
            shell = shell.arg(format!("{variable}={}", work.join(name).display()));
            shell = shell.arg(format!("{flags}=-g {}", level.flag()));
        }
        let build = work.join("build");
        fs::create_dir(&build)?;
        let shell = shell.arg(format!("SOURCE={}", fetch(project.package)?.display()));
        let printed = shell.args(["sh", "-ec", project.script]).directory(&build).run()?.stdout;
        let passed = printed.matches(project.pass).count();
        println!("{}/{level}: {passed} of its test programs pass", project.package);
        if passed == 0 { Err("it ran no test".into()) } else { Ok(Verdict::Passed) }
    })
}

/// The release that Debian 12 has, without Debian's patches.
fn fetch(package: &str) -> Result<PathBuf> {
    cache::entry(&format!("sources/{package}"), (), |sources| {
        let scratch = sources.parent().expect("an entry is made in a directory");
        let apt = apt::private(scratch, "deb-src", "bookworm")?;
        apt.args(["source", "--download-only", package]).run()?;
        let tarballs = cache::files_in(scratch, &["gz", "xz"])?;
        let original = tarballs.iter().find(|path| cache::stem(path).ends_with(".orig.tar"));
        fs::create_dir(sources)?;
        let tar = Command::new("tar").args(["--strip-components=1", "--no-same-owner", "-xf"]);
        tar.arg(original.ok_or("apt fetched no tarball")?).directory(sources).run().map(drop)
    })
}
