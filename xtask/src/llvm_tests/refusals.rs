//! Sorts the files that are refused into those that use what the manual rules out, and the rest.

use crate::options::Options;
use crate::{Result, cache};
use std::collections::BTreeMap;
use std::fs;

/// The share that must compile, of the files that use nothing that is ruled out.
const GOAL: f64 = 0.98;

/// Each group of things that the manual rules out, with parts of the errors that name them.
const RULED_OUT: [(&str, &[&str]); 7] = [
    (
        "processors and features",
        &[
            "unknown feature",
            "unknown CPU",
            "the feature ",
            "code without ",
            "soft floating point",
            "pointers of 32 bits",
            "the type x86_amx",
            "the type target(",
            "Thumb code",
        ],
    ),
    ("calling conventions", &["the calling convention", "variable arguments with"]),
    (
        "garbage collection and stack maps",
        &["garbage collection", "\"deopt\"", ".stackmap", ".patchpoint"],
    ),
    (
        "hardening and instrumentation",
        &[
            "hardening",
            "a safe stack",
            "a shadow call stack",
            "signed with the B key",
            "pointer authentication",
            "ptrauth",
            "\"kcfi\"",
            "KCFI",
            "memory tags",
            "a return through a thunk",
            "prologue data",
            "branch tracking",
            "the attribute ",
            "llvm.xray.",
        ],
    ),
    ("other ways to unwind", &["does not unwind by DWARF", "inline assembly that unwinds"]),
    ("frames of 2 GiB", &["a stack frame of 2 GiB"]),
    ("the floating-point environment", &["llvm.get.fp", "llvm.set.fp"]),
];

const UNLISTED: &str = "target intrinsics that are not listed";
const REST: &str = "the rest";

fn group(refusal: &str) -> &'static str {
    let listed = RULED_OUT.iter().find(|(_, parts)| parts.iter().any(|it| refusal.contains(it)));
    // Any more words after the name say that it is known, and what is wrong with the call.
    let intrinsic = refusal.split_once("the intrinsic llvm.").map(|(_, rest)| rest);
    let unknown = intrinsic.and_then(|it| it.split_once(" in function")).map(|(name, _)| name);
    let is_of_target =
        |name: &str| ["x86.", "aarch64.", "riscv.", "arm."].iter().any(|it| name.starts_with(it));
    match listed {
        Some((group, _)) => group,
        None if unknown.is_some_and(|name| is_of_target(name) && !name.contains(' ')) => UNLISTED,
        None => REST,
    }
}

/// Prints the counts, keeps a list of the refusals, and says whether the goal is met.
pub fn summarise(options: &Options, outcomes: &[(String, Option<String>)]) -> Result<bool> {
    let (mut counts, mut lines) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (name, refusal) in outcomes.iter().filter_map(|(name, it)| Some((name, it.as_ref()?))) {
        *counts.entry(group(refusal)).or_default() += 1;
        lines.push(format!("{}\t{name}\t{refusal}\n", group(refusal)));
    }
    lines.sort();
    let path = cache::root().join(format!("llvm-tests/{}.tsv", options.target.name));
    fs::create_dir_all(cache::root().join("llvm-tests"))?;
    fs::write(&path, lines.concat())?;

    let compiled = outcomes.len() - lines.len();
    println!("{compiled} of {} compile; {} lists the others", outcomes.len(), path.display());
    counts.iter().for_each(|(group, count)| println!("{count:6}  {group}"));
    let share = compiled as f64 / (compiled + counts.get(REST).unwrap_or(&0)).max(1) as f64;
    println!("{:.1}% of those that use nothing that is ruled out", 100.0 * share);
    // In a part of the files, a few refusals can be any share.
    Ok(share >= GOAL || options.sample || !options.filters.is_empty())
}

#[test]
fn a_known_intrinsic_with_another_type_is_not_excused() {
    let refusal =
        |what| format!("cannot compile the intrinsic llvm.{what} in function 'f' for arm");
    assert_eq!(group(&refusal("arm.mrc")), UNLISTED);
    assert_eq!(group(&refusal("arm.neon.vbsl.v4i16 of type <4 x i16> ()")), REST);
    assert_eq!(group(&refusal("init.trampoline")), REST);
}
