//! Runs the suites under each register allocator, with all registers and with very few.

use crate::backend::Backend;
use crate::options::Options;
use crate::{Result, Task, cases, matrix, programs};

pub const NAMES: [&str; 4] = ["fast", "basic", "greedy", "pbqp"];

/// The registers of each bank that a stressed allocator has.
const FEW: usize = 3;

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let mut passed = true;
    let settings = NAMES.into_iter().flat_map(|name| [(name, false), (name, true)]);
    for (number, (name, is_stressed)) in settings.enumerate() {
        let stress = is_stressed.then(|| format!("-stress-regalloc={FEW}"));
        let flags: Vec<_> = [format!("-regalloc={name}")].into_iter().chain(stress).collect();
        if !options.selects(&flags.join(" ")) {
            continue;
        }
        println!("== {}", flags.join(" "));
        // Each setting meets another feature level, and other functions of the matrix.
        let all = options.target.feature_levels.iter();
        let levels: Vec<_> = all.filter(|level| !(is_stressed && level.needs_bochs())).collect();
        let level = levels[(options.seed as usize + number) % levels.len()].name;
        let slice: [(Task, String); 3] = [
            (cases::run, format!("/O2/obj/{level}")),
            (programs::run, if options.sample { "zlib/O2/obj" } else { "/O2/obj" }.into()),
            (matrix::run, format!("{}/{level}", if options.sample { "i16" } else { "" })),
        ];
        let backend = backend.with_flags(flags);
        for (task, filter) in slice {
            let (filters, seed) = (vec![filter], options.seed + number as u64);
            passed &= task(&Options { filters, seed, exact: false, ..options.clone() }, &backend)?;
        }
    }
    Ok(passed)
}
