//! The objects of one output's last build, so that the next compiles only the units that changed.
//!
//! It holds no more than one build: `prune` removes whatever this process did not ask for.

use std::cell::RefCell;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::SystemTime;
use std::{env, fs};

use crate::failure::Outcome;
use crate::files::{self, Destination};

pub struct ObjectCache {
    directory: PathBuf,
    /// When this program was built, since another build may write other code.
    compiler: SystemTime,
    used: RefCell<HashSet<PathBuf>>,
}

impl ObjectCache {
    /// `None` if the directory cannot be had, which only costs time.
    pub fn open(directory: PathBuf) -> Option<Self> {
        let compiler = env::current_exe().and_then(fs::metadata).ok()?.modified().ok()?;
        fs::create_dir_all(&directory).ok()?;
        Some(Self { directory, compiler, used: RefCell::default() })
    }

    pub fn get_or_make(
        &self,
        key: impl Hash,
        make: impl FnOnce() -> Outcome<Vec<u8>>,
    ) -> Outcome<Vec<u8>> {
        let mut hasher = DefaultHasher::new();
        (self.compiler, key).hash(&mut hasher);
        let path = self.directory.join(format!("{:016x}.o", hasher.finish()));
        self.used.borrow_mut().insert(path.clone());
        fs::read(&path).or_else(|_| {
            make().inspect(|object| {
                let _ = files::write(&Destination::File(path), object);
            })
        })
    }

    pub fn prune(&self) {
        for entry in fs::read_dir(&self.directory).into_iter().flatten().flatten() {
            if !self.used.borrow().contains(&entry.path()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
