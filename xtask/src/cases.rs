//! Runs the self-checking programs in `tests/cases`, as objects and through assembly text, at
//! every feature level.

use crate::backend::Backend;
use crate::options::Options;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, Level, Linker, NAMED_LEVELS};
use crate::{Result, bochs, cache};
use std::fs;

const ROUTES: [(&str, Option<Assembler>); 4] = [
    ("obj", None),
    ("gnu-as", Some(Assembler::Gnu)),
    ("llvm-mc", Some(Assembler::LlvmMc)),
    ("own-as", Some(Assembler::Own)),
];

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let target = options.target;
    let mut tests = Vec::new();
    for path in cache::files_in(&cache::repository().join("tests/cases"), &["ll", "c", "cpp"])? {
        let source = fs::read_to_string(&path)?;
        let is_c = path.extension().is_some_and(|extension| extension != "ll");
        let clang_flags = is_c.then(|| header(&source, "flags:").unwrap_or_default());
        let targets = header(&source, "targets:").or(is_c.then(|| vec![target.name.into()]));
        let targets = targets
            .ok_or_else(|| format!("{}: the first line lists no targets", path.display()))?;
        let lists = |name: &str| targets.iter().any(|listed| listed == name);
        let is_scalable = target.scalable_name.is_some_and(lists);
        let levels = target
            .feature_levels
            .iter()
            .enumerate()
            .filter(|(_, level)| lists(target.name) || is_scalable && level.vscale.is_some());
        let named =
            NAMED_LEVELS.iter().filter(|(of, level)| *of == target.name && lists(level.name));
        for (rank, features) in levels.chain(named.map(|(_, level)| (0, level))) {
            for level in options.levels() {
                // Above the baseline, each assembler reads the text of one level only.
                let spared = if level == Level::O0 { Assembler::Gnu } else { Assembler::LlvmMc };
                for (route, assembler) in ROUTES {
                    let is_wanted = match assembler {
                        Some(Assembler::Own) => {
                            let is_extreme = rank == 0 || rank + 1 == target.feature_levels.len();
                            is_extreme && level == Level::O2 && !backend.is_llc()
                        }
                        _ => rank == 0 || assembler != Some(spared) && features.suits(assembler),
                    };
                    if is_wanted {
                        let name =
                            format!("{}/{level}/{route}/{}", cache::stem(&path), features.name);
                        tests.push((
                            name,
                            (path.clone(), clang_flags.clone(), features, level, assembler),
                        ));
                    }
                }
            }
        }
    }

    let suite = Suite { task: "cases".into(), options, backend };
    suite.run(tests, |(path, clang_flags, features, level, assembler), work| {
        let mut input = path.clone();
        if let Some(flags) = clang_flags {
            input = work.join("in.bc");
            target
                .clang(*level)
                .args(features.clang_flags)
                .args(flags)
                .arg(path)
                .output(&input)
                .run()?;
        }
        let object = backend.object(target, Some(features), *level, *assembler, &input, work)?;
        if *assembler == Some(Assembler::Own) && features.name != target.feature_levels[0].name {
            // It has the code that the first route runs.
            return Ok(Verdict::Passed);
        }
        let executable = work.join("test");
        let is_cxx = path.extension().is_some_and(|extension| extension == "cpp")
            || fs::read_to_string(path)?.contains("@__gxx_personality_v0");
        let link =
            target.link(Linker::Gnu, &[&object], &executable).args(is_cxx.then_some("-lstdc++"));
        if features.needs_bochs() && bochs::MISRUN_CASES.contains(&cache::stem(path).as_str()) {
            return link.run().map(|_| Verdict::NotExecuted);
        }
        Ok(features
            .link_and_run(link, &executable)?
            .map_or(Verdict::NotExecuted, |_| Verdict::Passed))
    })
}

/// The words after `key` in the comment on the first line.
pub fn header(source: &str, key: &str) -> Option<Vec<String>> {
    let comment = source.lines().next()?.trim_start_matches([';', '/', '*', ' ']);
    let words = comment.strip_prefix(key)?.trim_end().trim_end_matches("*/");
    Some(words.split_whitespace().map(String::from).collect())
}

#[test]
fn headers_are_read_from_any_kind_of_comment() {
    assert_eq!(header("; targets: sve rvv\n", "targets:").unwrap(), ["sve", "rvv"]);
    assert_eq!(header("/* flags: -fwrapv */\n", "flags:").unwrap(), ["-fwrapv"]);
    assert_eq!(header("// flags: -g\n", "flags:").unwrap(), ["-g"]);
    assert_eq!(header("int x;\n// flags: -g", "flags:"), None);
}
