//! Installs the libraries, and uses them as a C or a Python programmer would.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const PACKAGES: [&str; 3] = ["llvmlite==0.50.0", "mypy==2.5.0", "ruff==0.17.8"];

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A prefix with Lanewright in it.
struct Installation(tempfile::TempDir);

impl Installation {
    fn new() -> Self {
        let (installation, test) =
            (Self(tempfile::tempdir().unwrap()), env::current_exe().unwrap());
        let mut install = Command::new(repository().join("crates/capi/install"));
        succeed(install.arg(installation.0.path()).arg(test.parent().unwrap()));
        installation
    }

    /// Runs a script in the prefix, where `$SOURCE` is the repository.
    fn shell(&self, script: &str, variables: &[(&str, &Path)]) -> String {
        let libraries = self.0.path().join("lib");
        let mut shell = Command::new("sh");
        shell.args(["-euc", script]).current_dir(self.0.path()).env("SOURCE", repository());
        shell.env("PKG_CONFIG_PATH", libraries.join("pkgconfig")).env("LD_LIBRARY_PATH", libraries);
        succeed(shell.envs(variables.iter().copied()))
    }
}

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [printed, errors] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(output.status.success(), "{command:?}: {}\n{printed}{errors}", output.status);
    printed.into_owned()
}

/// The directory in the cache that holds `PACKAGES`.
fn python_packages() -> PathBuf {
    let cache = env::var_os("LANEWRIGHT_CACHE").map_or(repository().join(".cache"), PathBuf::from);
    let tools = std::path::absolute(cache.join("tools")).unwrap();
    let directory = tools.join(PACKAGES.join("+").replace("==", "-"));
    if !directory.exists() {
        fs::create_dir_all(&tools).unwrap();
        let scratch = tempfile::tempdir_in(&tools).unwrap();
        let made = scratch.path().join("packages");
        let mut pip = Command::new("python3");
        succeed(
            pip.args(["-m", "pip", "install", "--no-compile", "--target"])
                .arg(&made)
                .args(PACKAGES),
        );
        // Another run may have been quicker.
        assert!(fs::rename(made, &directory).is_ok() || directory.exists());
    }
    directory
}

#[test]
fn c_programs_link_with_either_library() {
    let installation = Installation::new();
    let run = |source: &str, compiler: &str, libraries: &str| {
        let script = format!(
            "{compiler} -Wall -Wextra -Werror $(pkg-config --cflags lanewright) \"$SOURCE/{source}\" \
                 -x none {libraries} -o program
             ./program
             readelf -d program | grep -c liblanewright.so.0 || true"
        );
        installation.shell(&script, &[])
    };
    let (shared, expected) = ("$(pkg-config --libs lanewright)", "step 3\nstep 2\nstep 1\nsum 6\n");
    let archive = "-Wl,-S,--as-needed -l:liblanewright.a $(pkg-config --static --libs lanewright)";
    assert_eq!(run("examples/embed.c", "cc -std=c99", shared), format!("{expected}1\n"));
    assert_eq!(run("examples/embed.c", "cc -std=c99", archive), format!("{expected}0\n"));
    assert_eq!(run("crates/capi/tests/misuse.c", "c++ -x c++", shared), "all refused\n1\n");
    let version = installation.shell("pkg-config --modversion lanewright", &[]);
    assert_eq!(version.trim(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn llvmlite_runs_our_object() {
    let (installation, packages) = (Installation::new(), python_packages());
    let script = r#"export PYTHONDONTWRITEBYTECODE=1
        examples=$SOURCE/examples/python
        "$PYTHONPATH/bin/ruff" check --quiet --no-cache "$examples"
        "$PYTHONPATH/bin/ruff" format --quiet --no-cache --check "$examples"
        python3 -m mypy --no-error-summary --config-file "$examples/pyproject.toml" "$examples"
        python3 "$examples/object_cache.py"
        python3 "$examples/latency.py" --rounds 1 --cycles 200"#;
    let printed = installation.shell(script, &[("PYTHONPATH", &packages)]);
    assert!(printed.starts_with("dot = 32.0, from Lanewright's object\n"), "{printed}");
    assert_eq!(printed.matches(" us for 100 instructions").count(), 4, "{printed}");
}
