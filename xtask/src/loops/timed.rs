//! Times a loop against llc's build of it, in one process on the host.

use crate::backend::Backend;
use crate::process::Command;
use crate::target::{Level, Target};
use crate::{Result, cache};
use std::path::Path;

/// The nanoseconds of our fastest burst of calls, and of llc's.
pub fn nanoseconds(
    target: &Target,
    ir: &Path,
    driver: &Path,
    ours: &Backend,
) -> Result<[usize; 2]> {
    let source = cache::repository().join("xtask/src/loops/timed.c");
    let timer = cache::entry("tools/timed.o", include_str!("timed.c"), |timer| {
        Command::new("cc").args(["-O2", "-c"]).arg(&source).output(timer).run().map(drop)
    })?;
    let work = tempfile::tempdir()?;
    let [own, rival, executable] = ["ours.o", "llc.o", "test"].map(|name| work.path().join(name));
    for (backend, object, name) in [(ours, &own, "ours"), (&Backend::llc(), &rival, "rival")] {
        backend.command(Level::O2, 1, ir, object).run()?;
        // Both start on a cache line, so that neither gains by where the linker puts it.
        let rename = Command::new("objcopy").arg(format!("--redefine-sym=loop={name}"));
        rename.arg("--set-section-alignment=.text=64").arg(object).run()?;
    }
    target
        .link(target.quickest_linker, &[&own, &rival, &timer, &driver.into()], &executable)
        .run()?;
    let printed = Command::new(&executable).cpu_seconds(20).run()?.stdout;
    let (own, rival) = printed.trim().split_once(' ').ok_or("the timer printed nothing")?;
    Ok([own.parse()?, rival.parse()?])
}
