//! Shows that a variable may be lost but is never wrong. gdb steps through a random function by
//! instructions, and each value that it shows is compared with what gcc's build prints there.
//!
//! `promoted` IR has only had its variables turned into values. `salvaged` IR has also lost dead
//! instructions and stores, which leaves expressions and tracked assignments. The whole of LLVM's
//! -O2 would not do: some of the records that it leaves are themselves wrong.

use super::build::verify;
use super::{Bench, Test, gdb, statements, test};
use crate::options::Options;
use crate::process::Command;
use crate::target::{Level, TARGETS};
use crate::{Result, allocators};
use std::collections::{BTreeSet, HashMap};
use std::fs;

const STEPPER: &str = include_str!("probe.py");
const KINDS: [(&str, &str); 2] = [
    ("promoted", "sroa"),
    ("salvaged", "declare-to-assign,function(sroa,early-cse,instsimplify,dse,dce)"),
];

pub fn tests(options: &Options) -> Vec<Test> {
    let (mut tests, mut seed) = (Vec::new(), options.seed << 16);
    for (number, allocator) in allocators::NAMES.into_iter().enumerate() {
        for is_stressed in [false, true] {
            for (position, (kind, passes)) in KINDS.into_iter().enumerate() {
                seed += 1;
                let is_sampled = (number + position + usize::from(is_stressed)) % 2 == 1;
                if options.level == Some(Level::O0) || options.sample && !is_sampled {
                    continue;
                }
                let mut flags = vec![format!("-regalloc={allocator}")];
                flags.extend(is_stressed.then(|| "-stress-regalloc=3".into()));
                let registers = if is_stressed { "few" } else { "all" };
                let name = format!("probe/{kind}/O2/{allocator}/{registers}");
                tests.push(test(name, move |bench| check(bench, seed, passes, &flags)));
            }
        }
    }
    tests
}

fn check(bench: Bench, seed: u64, passes: &str, flags: &[String]) -> Result {
    let Bench { options: &Options { target, .. }, backend, work } = bench;
    let [source, module, oracle, executable, stepper] =
        ["probe.c", "probe.bc", "oracle", "program", "probe.py"].map(|name| work.join(name));
    fs::write(&source, statements::program(seed))?;
    let wide = (target.pointer_bits() == 64).then_some("-DWIDE");
    let gcc = TARGETS[0].gcc().arg("-DTRUTH").args(wide);
    gcc.arg(&source).output(&oracle).run()?;
    let printed = Command::new(&oracle).run()?.stdout;
    let truth: HashMap<_, _> = printed.lines().filter_map(|line| line.rsplit_once(' ')).collect();

    let clang = target.clang(Level::O0).args(["-g", "-Xclang", "-disable-O0-optnone"]).args(wide);
    clang.arg(&source).output(&module).run()?;
    Command::new("opt-22").arg(format!("-passes={passes}")).arg(&module).output(&module).run()?;
    let backend = backend.with_flags(flags.iter().filter(|_| !backend.is_llc()).cloned());
    let object = backend.object(target, None, Level::O2, None, &module, work)?;
    verify(&object)?;
    target.link(target.quickest_linker, &[&object], &executable).arg("-Wl,-z,now").run()?;

    let lines: BTreeSet<_> = truth.keys().filter_map(|key| key.split(' ').nth(1)).collect();
    fs::write(&stepper, format!("LINES = {{{}}}\n{STEPPER}", Vec::from_iter(lines).join(", ")))?;
    let shown = gdb::run(target, None, &executable, &[format!("source {}", stepper.display())])?;
    fs::write(work.join("shown.txt"), &shown[0])?;
    compare(&truth, &shown[0])
}

fn compare(truth: &HashMap<&str, &str>, shown: &str) -> Result {
    if !shown.contains("reached the end") {
        return Err(format!("gdb did not step to the end\n{shown}").into());
    }
    let (mut right, mut lost, mut wrong) = (0, 0, Vec::new());
    for line in shown.lines().filter_map(|line| line.strip_prefix("= ")) {
        let (rest, address) = line.rsplit_once(' ').ok_or("a line has no address")?;
        let (moment, value) = rest.rsplit_once(' ').ok_or("a line has no value")?;
        match truth.get(moment) {
            _ if value == "unreadable" => wrong.push(format!("{moment} is {value} at {address}")),
            None => {}
            Some(_) if value == "lost" => lost += 1,
            Some(&known) if known == value => right += 1,
            Some(known) => wrong.push(format!("{moment} is {known}, not {value}, at {address}")),
        }
    }
    if !wrong.is_empty() {
        let first = wrong[..wrong.len().min(6)].join("\n");
        return Err(format!("{} wrong values (epoch, line, name)\n{first}", wrong.len()).into());
    } else if right == 0 || right * 4 < lost {
        return Err(format!("gdb showed only {right} values, and {lost} were lost").into());
    }
    println!("probe: {right} values are right, {lost} are lost");
    Ok(())
}
