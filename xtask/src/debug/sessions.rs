//! The programs in `tests/debug` that have a script, each built in many ways and put under gdb.

use super::build::Recipe;
use super::script::Script;
use super::{Bench, Test, fixtures, gdb, test};
use crate::options::Options;
use crate::target::{Assembler, Level};
use crate::{Result, cache};
use std::fs;
use std::path::Path;

/// Each with the last part of its name.
fn recipes(options: &Options, source: &Path) -> Vec<(String, Recipe)> {
    let (target, mut all) = (options.target, Vec::new());
    for level in options.levels() {
        let [fourth, fifth] = [4, 5].map(|dwarf| Recipe::new(level, dwarf));
        if cache::stem(source) == "scalable" {
            let lengths = target.vector_lengths().into_iter().flat_map(|it| it.1);
            let lengths = lengths.skip(options.sample.into());
            for features in lengths.take(if options.sample { 1 } else { 3 }) {
                let recipe = Recipe { features: Some(features), ..fifth };
                all.push((format!("{level}/dwarf5/{}", features.name), recipe));
            }
            continue;
        }
        for base in [fourth, fifth] {
            let through = |assembler| Recipe { assembler: Some(assembler), ..base };
            let mut routes = vec![
                ("obj", base),
                ("gnu-as", through(Assembler::Gnu)),
                ("llvm-mc", through(Assembler::LlvmMc)),
                ("own-as", through(Assembler::Own)),
                ("text", Recipe { is_text: true, ..base }),
            ];
            if source.extension().is_some_and(|it| it != "rs") {
                routes.push(("clang-14", Recipe { version: 14, ..base }));
                routes.push(("clang-14-text", Recipe { version: 14, is_text: true, ..base }));
            }
            let sampled: &[&str] = match (level, base.dwarf) {
                (Level::O0, 4) => &["gnu-as"],
                (Level::O0, _) => &["clang-14"],
                (Level::O2, 4) => &["clang-14-text"],
                _ => &["obj"],
            };
            routes.retain(|(name, _)| !options.sample || sampled.contains(name));
            let named = |(name, recipe)| (format!("{level}/dwarf{}/{name}", base.dwarf), recipe);
            all.extend(routes.into_iter().map(named));
        }
    }
    all
}

pub fn tests(options: &Options) -> Result<Vec<Test>> {
    let mut tests = Vec::new();
    for source in cache::files_in(&fixtures(), &["c", "cpp", "rs"])? {
        if !source.with_extension("gdb").exists() {
            continue;
        }
        for (name, recipe) in recipes(options, &source) {
            let (name, source) = (format!("gdb/{}/{name}", cache::stem(&source)), source.clone());
            tests.push(test(name, move |bench| check(bench, &source, recipe)));
        }
    }
    Ok(tests)
}

fn check(bench: Bench, source: &Path, recipe: Recipe) -> Result {
    let (target, executable) = (bench.options.target, recipe.build(bench, source)?);
    let text = fs::read_to_string(source.with_extension("gdb"))?;
    let script = Script::parse(&text, &fs::read_to_string(source)?, target, recipe.level);
    script.check(&gdb::run(target, recipe.features, &executable, &script.commands)?)
}
