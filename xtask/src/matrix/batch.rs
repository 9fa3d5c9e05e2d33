//! Compiles and runs many functions as one program, and finds the ones to blame when that fails.

use super::function::{Function, Side};
use super::report;
use super::types::pack;
use crate::backend::Backend;
use crate::process::Command;
use crate::suite::Verdict;
use crate::target::{Assembler, FeatureLevel, Level, Target};
use crate::{Result, cache};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const DRIVER: &str = include_str!("driver.c");
const NAMED_FAILURES: usize = 12;

/// How a module becomes an object.
#[derive(Clone, Copy, PartialEq)]
pub struct Route {
    /// The index of the feature level.
    pub rank: usize,
    pub level: Level,
    pub assembler: Option<Assembler>,
}

pub struct Batch<'a> {
    pub target: &'a Target,
    pub backend: &'a Backend,
    pub route: Route,
    pub work: &'a Path,
}

/// For each function, what is wrong with it; or `None` if the program could not be executed.
type Faults = Option<Vec<Option<String>>>;

impl Batch<'_> {
    /// Gives a result for each test, which is a list of functions.
    pub fn check(&self, tests: &[Vec<Function>]) -> Vec<Result<Verdict>> {
        let functions: Vec<_> = tests.iter().flatten().collect();
        match (self.execute(&functions, self.work), tests) {
            (Ok(None), _) => tests.iter().map(|_| Ok(Verdict::NotExecuted)).collect(),
            (Ok(Some(faults)), _) => {
                let mut faults = faults.into_iter();
                tests.iter().map(|test| self.judge(test, &mut faults)).collect()
            }
            (Err(error), [_]) => vec![self.blame(&functions).and(Err(error))],
            (Err(error), _) => {
                let (left, right) = tests.split_at(tests.len() / 2);
                let mut results: Vec<_> =
                    [left, right].iter().flat_map(|half| self.check(half)).collect();
                if results.iter().all(Result::is_ok) {
                    // Running it again puts the files of the whole batch back.
                    let _ = self.execute(&functions, self.work);
                    results[0] = Err(format!("fails only in its batch: {error}").into());
                }
                results
            }
        }
    }

    fn judge(
        &self,
        test: &[Function],
        faults: &mut impl Iterator<Item = Option<String>>,
    ) -> Result<Verdict> {
        let failed: Vec<_> =
            test.iter().zip(faults).filter_map(|(f, fault)| Some((f, fault?))).collect();
        let Some(((first, fault), others)) = failed.split_first() else {
            return Ok(Verdict::Passed);
        };
        let mut message = self.describe(first, fault)?;
        for (other, fault) in others.iter().take(NAMED_FAILURES) {
            self.describe(other, fault)?;
            message += &format!("\nalso {}", other.name);
        }
        Err(format!("{} of {} functions\n{message}", failed.len(), test.len()).into())
    }

    /// Fails with the first function that cannot be built or run by itself.
    fn blame(&self, mut functions: &[&Function]) -> Result {
        while functions.len() > 1 {
            let (left, right) = functions.split_at(functions.len() / 2);
            functions = if self.execute(left, self.work).is_err() { left } else { right };
        }
        let Some(function) = functions.first() else { return Ok(()) };
        match self.execute(functions, &self.work.join(&function.name)) {
            Ok(_) => Ok(()),
            Err(error) => Err(self.describe(function, &error.to_string())?.into()),
        }
    }

    /// Keeps the function and its fault in files, and returns both as text.
    fn describe(&self, function: &Function, fault: &str) -> Result<String> {
        let path = self.work.join(&function.name).with_extension("ll");
        fs::write(&path, module(&[function], false))?;
        fs::write(path.with_extension("txt"), fault)?;
        let flags = self.features().flags.join(" ");
        let text = report::abridged(&(function.text() + &function.callee));
        Ok(format!("{} with {} {flags}\n{text}\n{fault}", path.display(), self.route.level.flag()))
    }

    fn features(&self) -> &FeatureLevel {
        &self.target.feature_levels[self.route.rank]
    }

    fn execute(&self, functions: &[&Function], work: &Path) -> Result<Faults> {
        let Self { target, backend, route, .. } = *self;
        let compile = |backend: &Backend, is_peer, assembler, work: &Path| {
            fs::create_dir_all(work)?;
            let source = work.join("in.ll");
            fs::write(&source, module(functions, is_peer))?;
            backend.object(target, Some(self.features()), route.level, assembler, &source, work)
        };
        let mut inputs = vec![compile(backend, false, route.assembler, work)?, driver(target)?];
        let has_peer = functions.iter().any(|function| function.peer.is_some());
        if has_peer {
            inputs.push(compile(&Backend::llc(), true, None, &work.join("llc"))?);
        }
        inputs.push(tables(functions, work)?);
        // Debian has this library only for the host.
        if target.is_host() && (has_peer || backend.is_llc()) {
            inputs.push(llc_runtime(target)?);
        }

        let executable = work.join("test");
        let link = target.link(target.quickest_linker, &Vec::from_iter(&inputs), &executable);
        let output = self.features().link_and_run(link, &executable)?;
        output.map(|output| report::faults(functions, &output)).transpose()
    }
}

/// The text that the back end compiles, or that which its peer does.
fn module(functions: &[&Function], is_peer: bool) -> String {
    let mut text = String::new();
    let mut declarations = BTreeSet::new();
    for function in functions {
        if (function.peer == Some(Side::Caller)) == is_peer {
            text += &function.text();
            declarations.extend(&function.declarations);
        }
        let has_callee = (function.peer == Some(Side::Callee)) == is_peer;
        text += if has_callee { &function.callee } else { &function.callee_declaration };
    }
    text.extend(declarations.into_iter().map(String::as_str));
    text
}

/// Writes the list of functions and their data, in the form that the driver describes.
fn tables(functions: &[&Function], work: &Path) -> Result<PathBuf> {
    let mut text = String::from(".section .note.GNU-stack,\"\",%progbits\n.data\n.balign 8\n");
    text += ".globl functions, script\nfunctions:\n";
    let mut data = Vec::new();
    let number = |number: usize| u16::try_from(number).expect("buffers are small").to_le_bytes();
    for function in functions {
        text += &format!(".dc.a {}\n", function.name);
        data.extend([function.trials, function.buffers.len()].into_iter().flat_map(number));
        for trial in 0..function.trials {
            for buffer in &function.buffers {
                let size = buffer.ty.bytes();
                let head = [size, buffer.slack, buffer.after.is_some().into()];
                data.extend(head.into_iter().flat_map(number));
                data.extend(&buffer.before[trial * size..][..size]);
                if let Some(after) = &buffer.after {
                    data.extend(pack(after.trial(trial), buffer.ty.width()));
                }
            }
        }
    }
    let (source, script) = (work.join("tables.s"), work.join("script"));
    fs::write(&script, data)?;
    fs::write(&source, format!("{text}.dc.a 0\nscript:\n.incbin {script:?}\n"))?;
    Ok(source)
}

fn driver(target: &Target) -> Result<PathBuf> {
    let gcc = target.baseline_gcc().args(["-O2", "-c"]);
    let name = format!("matrix/{}/{:016x}.o", target.name, cache::fingerprint(DRIVER));
    cache::entry(&name, gcc.to_string(), |object| {
        let source = object.with_extension("c");
        fs::write(&source, DRIVER)?;
        gcc.arg(source).output(object).run().map(drop)
    })
}

/// llc calls helpers for bfloat that libgcc lacks.
fn llc_runtime(target: &Target) -> Result<PathBuf> {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    if let Some(path) = PATH.get() {
        return Ok(path.clone());
    }
    let clang = Command::new("clang-22").arg(format!("--target={}", target.triple));
    let found = clang.args(["--rtlib=compiler-rt", "-print-libgcc-file-name"]).run()?;
    Ok(PATH.get_or_init(|| found.stdout.trim().into()).clone())
}
