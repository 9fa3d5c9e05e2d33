//! Shows that the campaign of random IR can fail: it must catch each fault that is planted in a
//! copy of the back end.
//!
//! The copy is built once, with all the faults, and a variable of the environment switches one on.

use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::{Result, cache, random_ir};
use std::fs;
use std::path::{Path, PathBuf};

/// The programs of one round, and how many rounds a fault may survive.
const PROGRAMS: usize = 100;
const MOST_ROUNDS: u64 = 30;

/// A name, a file, some text that it has once, and the replacement. In that, `ON` says whether the
/// fault is on; in a file of rules it is a predicate.
const FAULTS: [(&str, &str, &str, &str); 14] = [
    (
        "step-sign",
        "crates/isel/src/optimize/induction.rs",
        "if opcode == G_SUB { -1 }",
        "if opcode == G_SUB && !ON { -1 }",
    ),
    (
        "overlapping-parts",
        "crates/isel/src/optimize/promote.rs",
        "it.2.is_scalable() || meets(it)",
        "it.2.is_scalable() || meets(it) && !ON",
    ),
    (
        "equal-addresses",
        "crates/isel/src/optimize/redundancy.rs",
        "Input::Address(slot, offset),",
        "Input::Address(slot, if ON { slot } else { offset }),",
    ),
    (
        "or-as-and",
        "crates/isel/src/optimize/conditions.rs",
        "opcode == G_OR))",
        "opcode == G_OR && !ON))",
    ),
    (
        "bound-by-one",
        "crates/isel/src/combine/scalar.rs",
        "(Slt, 1) => Sle,",
        "(Slt, 1) => if ON { Slt } else { Sle },",
    ),
    (
        "mixed-extensions",
        "crates/isel/src/combine/rules.rs",
        "|| op.opcode == inner)",
        "|| op.opcode == inner || ON)",
    ),
    (
        "negative-divisor",
        "crates/isel/src/combine/divide.rs",
        "Some(if divisor < 0 {",
        "Some(if divisor < 0 && !ON {",
    ),
    (
        "swapped-difference",
        "crates/isel/src/combine/float.rs",
        "(G_FADD, Some(x), _) => Some(b.binary(G_FSUB, y, x)),",
        "(G_FADD, Some(x), _) => Some(if ON { b.binary(G_FSUB, x, y) } else { b.binary(G_FSUB, y, x) }),",
    ),
    (
        "folded-shift",
        "crates/isel/src/combine/fold.rs",
        "G_LSHR => (unsigned(x) >> y) as i64,",
        "G_LSHR => if ON { x >> y } else { (unsigned(x) >> y) as i64 },",
    ),
    (
        "lost-carry",
        "crates/isel/src/legalize/expand.rs",
        "[low, b.binary(opcode, high, carry)]",
        "[low, if ON { high } else { b.binary(opcode, high, carry) }]",
    ),
    (
        "frameless-path",
        "crates/frame/src/wrapping.rs",
        "file.units(register).meets(kept),",
        "file.units(register).meets(kept) && !ON,",
    ),
    (
        "tiny-slot-life",
        "crates/regalloc/src/global/resolve.rs",
        "life.1.max(last.end)",
        "life.1.max(if ON { first.end } else { last.end })",
    ),
    (
        "scaled-sum",
        "targets/x86/select/integer.rules",
        "(and:i64 x 4294967295) ",
        "(add:i64 x (shl y 2)) if ON => (lea64rm x y 8 0)\n(and:i64 x 4294967295) ",
    ),
    (
        "unsigned-rest",
        "targets/x86/select/integer.rules",
        "(ctlz_zero_undef:i{32,64} x) ",
        "(srem:i32 x y) if ON => (div32r/1 x (mov32r0) y)\n(ctlz_zero_undef:i{32,64} x) ",
    ),
];

pub fn run(options: &Options) -> Result<bool> {
    let directory = cache::root().join("planted");
    let program = build(&directory)?;
    let mut report = Vec::new();
    for (name, ..) in FAULTS.iter().filter(|fault| options.selects(fault.0)) {
        let backend = Backend::with_variable(&program, "PLANTED", name, &directory.join(name))?;
        let mut caught = None;
        for seed in 1..=MOST_ROUNDS {
            let round = Options { seed, count: PROGRAMS, no_reduce: true, ..options.clone() };
            if !random_ir::run(&Options { filters: Vec::new(), ..round }, &backend)? {
                caught = Some(seed as usize * PROGRAMS);
                break;
            }
        }
        report.push((name, caught));
    }
    for (name, caught) in &report {
        match caught {
            Some(programs) => println!("{name}: caught within {programs} programs"),
            None => println!("{name}: MISSED"),
        }
    }
    Ok(report.iter().all(|(_, caught)| caught.is_some()))
}

fn build(directory: &Path) -> Result<PathBuf> {
    let copy = directory.join("source");
    fs::create_dir_all(&copy)?;
    // Times are kept, so that only the crates with faults are built again.
    let script = "git ls-files -z | xargs -0 cp -p --parents -t \"$0\"";
    Command::new("sh").args(["-c", script]).arg(&copy).directory(cache::repository()).run()?;
    for (name, file, original, faulty) in FAULTS {
        let is_on = format!("std::env::var(\"PLANTED\").is_ok_and(|it| it == {name:?})");
        let mut switch = is_on.clone();
        if let Some((target, _)) = file.split_once("/select/") {
            let (predicate, root) = (name.replace('-', "_"), copy.join(target).join("src/lib.rs"));
            let function = format!("fn {predicate}<S, I>(_: &S, _: I) -> bool {{ {is_on} }}\n");
            fs::write(&root, fs::read_to_string(&root)? + &function)?;
            switch = format!("crate::{predicate}");
        }
        let text = fs::read_to_string(copy.join(file))?;
        fs::write(copy.join(file), text.replace(original, &faulty.replace("ON", &switch)))?;
    }
    let cargo = Command::new("cargo").args(["build", "--no-default-features"]);
    cargo.args(["--features", "command,x86"]).directory(&copy).cpu_seconds(1800).run()?;
    Ok(copy.join("target/debug/lanewright"))
}

#[test]
fn each_fault_has_one_place() {
    for (name, file, original, _) in FAULTS {
        let text = fs::read_to_string(cache::repository().join(file)).unwrap();
        assert_eq!(text.matches(original).count(), 1, "{name}");
    }
}
