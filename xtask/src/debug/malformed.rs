//! Damaged debug metadata costs the debug information and nothing else.

use super::build::Recipe;
use super::{Bench, Test, fixtures, test};
use crate::Result;
use crate::options::Options;
use crate::process::Command;
use crate::random::Random;
use crate::target::Level;
use std::fs;
use std::path::Path;

const WARNING: &str = "warning: the debug information is dropped, because ";

/// What is replaced, by what, and the reason that the warning gives.
const DAMAGE: [(&str, &str, &str); 7] = [
    ("Version\", i32 3}", "Version\", i32 2}", "the module does not have"),
    ("!DICompileUnit(", "!DIModule(", "a unit is not a DICompileUnit"),
    ("!DILocation(", "!DILabel(", "a location is not a DILocation"),
    ("!DILocalVariable(", "!DIObjCProperty(", "a node is missing"),
    ("!DISubroutineType(", "!DINamespace(", "a function's type is none"),
    ("!DIFile(", "!DIMacroFile(", "a unit has no file"),
    ("tag: DW_TAG_member", "tag: DW_TAG_unheard_of", "a node has an unknown word"),
];

pub fn tests(options: &Options) -> Vec<Test> {
    let mut tests = Vec::new();
    for level in options.levels() {
        tests.push(test(format!("malformed/known/{level}"), move |bench| known(bench, level)));
        for source in ["calls.c", "classes.cpp", "enums.rs"] {
            let name = format!("malformed/{source}/{level}");
            tests.push(test(name, move |bench| at_random(bench, source, level)));
        }
    }
    tests
}

fn module(bench: Bench, source: &str, level: Level) -> Result<String> {
    let recipe = Recipe { is_text: true, ..Recipe::new(level, 5) };
    Ok(fs::read_to_string(recipe.translate(bench.options.target, &fixtures().join(source))?)?)
}

/// The warnings, and the object's code.
fn compile(bench: Bench, level: Level, text: &str) -> Result<(String, Vec<u8>)> {
    let [input, object, code] = ["in.ll", "out.o", "out.bin"].map(|name| bench.work.join(name));
    fs::write(&input, text)?;
    let warnings = bench.backend.command(level, 1, &input, &object).cpu_seconds(10).run()?.stderr;
    Command::new("llvm-objcopy-22")
        .args(["-Obinary", "-j.text*", "-w"])
        .args([&object, &code])
        .run()?;
    Ok((warnings, fs::read(code)?))
}

fn has_debug_sections(object: &Path) -> Result<bool> {
    Ok(fs::read(object)?.windows(7).any(|bytes| bytes == b".debug_"))
}

fn known(bench: Bench, level: Level) -> Result {
    let text = module(bench, "types.c", level)?;
    let (_, code) = compile(bench, level, &text)?;
    for (old, new, reason) in DAMAGE {
        let (warnings, damaged) = compile(bench, level, &text.replace(old, new))?;
        if !warnings.contains(&format!("{WARNING}{reason}")) || warnings.lines().count() != 1 {
            return Err(format!("{new} should warn that {reason}\n{warnings}").into());
        } else if damaged != code || has_debug_sections(&bench.work.join("out.o"))? {
            return Err(format!("{new} changes the code, or leaves debug sections").into());
        }
    }
    Ok(())
}

/// Points references at other nodes, which makes cycles too, and makes numbers extreme.
fn at_random(bench: Bench, source: &str, level: Level) -> Result {
    let text = module(bench, source, level)?;
    let (_, code) = compile(bench, level, &text)?;
    let lines: Vec<&str> = text.lines().collect();
    let nodes: Vec<usize> = (0..lines.len())
        .filter(|&at| lines[at].starts_with('!') && lines[at].contains("!DI"))
        .collect();
    let name = |line: usize| lines[line].split(' ').next().unwrap_or_default();
    let (mut random, mut dropped) = (Random::new(bench.options.seed), 0);
    for _ in 0..if bench.options.sample { 8 } else { 100 } {
        let mut damaged: Vec<String> = lines.iter().map(|&line| line.into()).collect();
        for _ in 0..1 + random.below(8) {
            let line = random.pick(&nodes);
            let is_value = |word: &&str| {
                word.trim_start_matches('!').trim_end_matches([',', ')']).parse::<u64>().is_ok()
            };
            let words: Vec<_> = lines[line].split(' ').skip(1).filter(is_value).collect();
            let Some(&old) = words.get(random.below(words.len().max(1))) else { continue };
            let choices = match old.starts_with('!') {
                true => [name(line), name(random.pick(&nodes)), name(random.pick(&nodes)), "null"],
                false => ["0", "1", "4294967295", "18446744073709551615"],
            };
            let new = format!(" {}{}", random.pick(&choices), &old[old.len() - 1..]);
            damaged[line] = lines[line].replacen(&format!(" {old}"), &new, 1);
        }
        let (warnings, damaged) = compile(bench, level, &damaged.join("\n"))?;
        if damaged != code || !warnings.is_empty() && !warnings.contains(WARNING) {
            return Err(format!("the code has changed, or the warning is odd\n{warnings}").into());
        }
        dropped += usize::from(!warnings.is_empty());
    }
    if dropped == 0 { Err("no damage was noticed".into()) } else { Ok(()) }
}
