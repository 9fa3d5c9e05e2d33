//! qemu 10, unpacked into the cache from Debian 13.
//!
//! Debian 12's own qemu aborts on some vector instructions, reads too much for others (`cvtdq2pd`)
//! and lacks recent extensions. Its backport of 10.0.2 misruns `bsl` with a constant operand on a
//! host with AVX-512. The package is linked statically, and apt gets a private state, so the system
//! does not change.

use crate::process::Command;
use crate::{Result, apt, cache};
use std::path::PathBuf;

const ENTRY: &str = "tools/qemu";
const RELEASE: &str = "trixie";

/// Where [`fetch`] puts the emulator of this name.
pub fn path(name: &str) -> PathBuf {
    cache::root().join(ENTRY).join("usr/bin").join(name)
}

pub fn fetch() -> Result {
    let unpack = |unpacked: &std::path::Path| {
        let scratch = unpacked.parent().expect("an entry is made in a directory");
        let apt = apt::private(scratch, "deb", RELEASE)?;
        apt.args(["download", &format!("qemu-user/{RELEASE}")]).run()?;
        let packages = cache::files_in(scratch, &["deb"])?;
        Command::new("dpkg-deb").arg("-x").args(packages).arg(unpacked).run().map(drop)
    };
    cache::entry(ENTRY, RELEASE, unpack).map(drop)
}
