//! apt with a private state, for what the system's own source list does not offer.

use crate::Result;
use crate::process::Command;
use std::fs;
use std::path::Path;

/// An `apt-get` that downloads into `scratch`, from a release on the machine's Debian mirror. `kind`
/// is `deb` or `deb-src`.
pub fn private(scratch: &Path, kind: &str, release: &str) -> Result<Command> {
    let query = ["indextargets", "--format", "$(REPO_URI)", "Release: bookworm", "Origin: Debian"];
    let mirrors = Command::new("apt-get").args(query).run()?.stdout;
    let mirror = mirrors.lines().next().ok_or("apt knows no mirror; run apt-get update")?;
    fs::write(scratch.join("sources.list"), format!("{kind} {mirror} {release} main\n"))?;
    fs::create_dir_all(scratch.join("lists/partial"))?;
    let private = [
        ("Dir::Etc::SourceList", "sources.list"),
        ("Dir::Etc::SourceParts", "none"),
        ("Dir::State::Lists", "lists"),
        ("Dir::Cache", "cache"),
    ];
    let private = private.map(|(key, name)| format!("-o{key}={}", scratch.join(name).display()));
    let apt = Command::new("apt-get").args(private).directory(scratch);
    apt.clone().arg("update").run()?;
    Ok(apt)
}
