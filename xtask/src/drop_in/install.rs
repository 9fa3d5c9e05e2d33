//! The last commit installs away from the checkout, from its packages and from git, and then works.

use super::ONE_TARGET;
use crate::options::Options;
use crate::process::Command;
use crate::{Result, cache};
use std::fs;
use std::path::Path;

/// Gives the arguments of `cargo install`, from a clone and a directory to work in.
type Route = fn(&Path, &Path) -> Result<Vec<String>>;

const ROUTES: [(&str, Route); 2] = [("packages", from_packages), ("git", from_git)];
const UNOPTIMISED: [&str; 3] = ["--debug", "--config", "profile.dev.opt-level=0"];
const SOURCE: &str = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", 6 * 7); }\n";

pub fn run(options: &Options) -> Result<bool> {
    let routes: Vec<_> = ROUTES.iter().filter(|(name, _)| options.selects(name)).collect();
    if routes.is_empty() {
        return Err("no test matches the filter".into());
    }
    for (name, route) in routes {
        // Outside the cache, where cargo would find the checkout's workspace and configuration.
        let scratch = tempfile::tempdir()?;
        let [clone, build, root] = ["clone", "build", "root"].map(|it| scratch.path().join(it));
        fs::create_dir(&build)?;
        Command::new("git")
            .args(["clone", "--quiet"])
            .arg(cache::repository())
            .arg(&clone)
            .run()?;
        Command::new("cargo")
            .args(["install", "--quiet", "--root"])
            .arg(&root)
            .arg("--target-dir")
            .arg(build.join("target"))
            .args(route(&clone, &build)?)
            .args(ONE_TARGET.iter().chain(&UNOPTIMISED).filter(|_| options.sample))
            .directory(&build)
            .cpu_seconds(3000)
            .run()?;
        [clone, build].iter().try_for_each(fs::remove_dir_all)?;
        check(&root)?;
        println!("{name}: it installs and works");
    }
    Ok(true)
}

fn from_git(clone: &Path, _: &Path) -> Result<Vec<String>> {
    Ok(vec!["--git".into(), format!("file://{}", clone.display()), "lanewright".into()])
}

/// The unpacked packages stand in for the registry that they would be published to.
fn from_packages(clone: &Path, build: &Path) -> Result<Vec<String>> {
    let package = ["package", "--quiet", "--workspace", "--exclude", "xtask", "--no-verify"];
    Command::new("cargo").args(package).arg("--target-dir").arg(build).directory(clone).run()?;
    let mut arguments = Vec::new();
    for file in cache::files_in(&build.join("package"), &["crate"])? {
        Command::new("tar").arg("-xf").arg(&file).directory(build).run()?;
        let stem = cache::stem(&file);
        let directory = build.join(&stem).display().to_string();
        arguments.extend(match stem.rsplit_once('-').ok_or("a package has no version")?.0 {
            "lanewright" => ["--path".into(), directory],
            name => ["--config".into(), format!("patch.crates-io.{name}.path='{directory}'")],
        });
    }
    Ok(arguments)
}

fn check(root: &Path) -> Result {
    let at_root = |program: &Path| Command::new(program).directory(root);
    let lanewright = || at_root(&root.join("bin/lanewright"));
    fs::write(root.join("answer.c"), SOURCE)?;
    at_root(Path::new("clang-22")).args(["-O2", "-c", "-emit-llvm", "answer.c"]).run()?;
    lanewright().args(["answer.bc", "-o", "answer.o"]).run()?;
    for input in ["answer.o", "answer.c"] {
        lanewright().args(["cc", input, "-o", "answer"]).run()?;
        let printed = at_root(&root.join("answer")).run()?.stdout;
        if printed != "42\n" {
            return Err(format!("the program from {input} prints {printed}").into());
        }
    }
    Ok(())
}
