//! Where the time of a compilation goes, as `-time-passes` reports it.

use crate::Result;
use crate::process::Command;

const READING: [&str; 2] = ["read module", "read functions"];
/// What one thread does while the others wait.
const SERIAL: [&str; 3] = ["read module", "lower globals", "merge"];

/// Milliseconds.
pub struct Steps {
    pub total: f64,
    pub reading: f64,
    pub parallel: f64,
}

/// The steps of the quickest of `runs` runs.
pub fn measure(command: Command, runs: usize) -> Result<Steps> {
    let command = command.arg("-time-passes");
    let all = (0..runs).map(|_| Ok(parse(&command.run()?.stderr))).collect::<Result<Vec<_>>>()?;
    let best = all.into_iter().min_by(|a, b| a.total.total_cmp(&b.total));
    Ok(best.expect("there is a run"))
}

fn parse(table: &str) -> Steps {
    let rows = table.lines().filter_map(|line| {
        let (milliseconds, rest) = line.trim().split_once(' ')?;
        Some((milliseconds.parse::<f64>().ok()?, rest.split_once('%')?.1.trim()))
    });
    let rows = rows.filter(|(_, step)| !step.starts_with("total"));
    let sum = |counts: &dyn Fn(&str) -> bool| -> f64 {
        rows.clone().filter(|(_, step)| counts(step)).map(|(milliseconds, _)| milliseconds).sum()
    };
    Steps {
        total: sum(&|_| true),
        reading: sum(&|step| READING.contains(&step)),
        parallel: sum(&|step| !SERIAL.contains(&step)),
    }
}

#[test]
fn steps_are_summed_by_kind() {
    let table = "        ms   share  step\n     1.000   12.5%  read module\n     \
        2.000   25.0%  read functions\n     5.000   62.5%  regalloc\n     \
        8.000  100.0%  total, over all threads\n";
    let Steps { total, reading, parallel } = parse(table);
    assert_eq!([total, reading, parallel], [8.0, 3.0, 7.0]);
}
