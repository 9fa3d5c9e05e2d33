//! Compiles a module under observation, for `lanewright explain`.

mod encoding;
mod trials;
mod watch;

use lanewright_explain::Entry;
pub use lanewright_explain::Explanation;

use self::watch::{Onlooker, Wanted};
use crate::command::{Extras, unknown};
use crate::{Error, ErrorKind, FileType, Options, driver};

/// How many instructions of the input a page shows in full, unless its functions are named. The
/// first function is shown whatever its size.
const PAGE_INSTRUCTIONS: usize = 20_000;

/// The functions to record in full. All others get only their figures.
pub enum Subjects<'a> {
    /// Those with these names.
    Named(&'a [String]),
    /// Those that spill most, as far as a page has room.
    Worst,
    /// The module's only function, or else none.
    Sole,
}

/// Also gives the warnings about the input.
pub fn explain(
    input: &[u8],
    options: &Options,
    extras: &Extras,
    subjects: Subjects,
) -> Result<(Explanation, Vec<String>), Error> {
    let options = Options { file_type: FileType::Assembly, ..options.clone() };
    let extras = Extras { remarks: true, ..extras.clone() };
    let observe = |wanted| {
        let onlooker = Onlooker::new(input, wanted);
        let warnings =
            driver::compile_observed(input, &options, &extras, Some(&onlooker), |report| {
                report.output.map(|_| report.warnings)
            })?;
        Ok::<_, Error>((onlooker.finish(), warnings))
    };
    let names = if let Subjects::Named(names) = subjects { names } else { &[] };
    let ((triple, mut found), warnings) = observe(Wanted::Names(names))?;
    let known: Vec<_> = found.iter().map(|(_, entry)| &*entry.name).collect();
    if let Some(name) = names.iter().find(|name| !known.contains(&&***name)) {
        return Err(Error::new(ErrorKind::Options, unknown("function", name, &known)));
    }
    let chosen = match subjects {
        Subjects::Worst => worst(&found),
        Subjects::Sole if found.len() == 1 => vec![found[0].0],
        _ => Vec::new(),
    };
    if !chosen.is_empty() {
        let ((_, recorded), _) = observe(Wanted::Tasks(&chosen))?;
        // The first run keeps its times, which no recording has disturbed.
        found.iter_mut().zip(recorded).for_each(|(first, second)| first.1.detail = second.1.detail);
    }
    let functions = found.into_iter().map(|(_, entry)| entry).collect();
    Ok((Explanation { input: String::new(), triple, flags: String::new(), functions }, warnings))
}

fn worst(functions: &[(usize, Entry)]) -> Vec<usize> {
    let mut sorted: Vec<_> = functions.iter().map(|(task, entry)| (*task, entry.figures)).collect();
    sorted.sort_by_key(|(_, figures)| figures.worst_first());
    let (mut chosen, mut shown) = (Vec::new(), 0);
    for (task, figures) in sorted {
        if chosen.is_empty() || shown + figures.instructions <= PAGE_INSTRUCTIONS {
            chosen.push(task);
            shown += figures.instructions;
        }
    }
    chosen
}
