//! The directory of things that are slow to make.
//!
//! An entry is made under a lock and stamped with a hash of its recipe once it is whole, so runs
//! may overlap or be interrupted, and a changed recipe remakes it.

use crate::Result;
use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the repository")
}

pub fn root() -> PathBuf {
    std::env::var_os("LANEWRIGHT_CACHE")
        .and_then(|path| std::path::absolute(path).ok())
        .unwrap_or_else(|| repository().join(".cache"))
}

/// The file or directory `name` in the cache. `make` creates it at the path that it is given.
pub fn entry(name: &str, recipe: impl Hash, make: impl FnOnce(&Path) -> Result) -> Result<PathBuf> {
    let path = root().join(name);
    let stamp = root().join("stamps").join(name.replace('/', "+"));
    let recipe = fingerprint(recipe).to_string();
    let is_fresh = || path.exists() && fs::read_to_string(&stamp).is_ok_and(|old| old == recipe);
    if is_fresh() {
        return Ok(path);
    }

    let parent = path.parent().expect("entries are below the root");
    fs::create_dir_all(parent)?;
    fs::create_dir_all(root().join("stamps"))?;
    let lock = File::options().create(true).append(true).open(&stamp)?;
    lock.lock()?;
    if !is_fresh() {
        let scratch = tempfile::tempdir_in(parent)?;
        let made = scratch.path().join(path.file_name().expect("entries have names"));
        make(&made)?;
        if path.is_dir() {
            fs::remove_dir_all(&path)?;
        }
        fs::rename(made, &path)?;
        fs::write(&stamp, &recipe)?;
    }
    Ok(path)
}

/// FNV-1a, because the standard hasher may change between releases of Rust.
pub fn fingerprint(value: impl Hash) -> u64 {
    struct Fnv(u64);
    impl Hasher for Fnv {
        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
            }
        }
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    value.hash(&mut hasher);
    hasher.finish()
}

/// The files of a directory that have one of these extensions, sorted.
pub fn files_in(directory: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(directory).map_err(|e| format!("{}: {e}", directory.display()))? {
        let path = entry?.path();
        if path.extension().is_some_and(|found| extensions.iter().any(|&wanted| found == wanted)) {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

pub fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
