//! Calls every intrinsic that the back end lists, and compares the results with those of llc-22's
//! code for the same IR.

mod calls;
mod scalable;

use self::calls::Signature;
use crate::backend::Backend;
use crate::options::Options;
use crate::process::Command;
use crate::random::Random;
use crate::suite::{Suite, Verdict};
use crate::target::{Assembler, Level, Target, host_flags};
use crate::{Result, bochs, cache, qemu};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

const DRIVER: &str = include_str!("driver.c");
const BATCH: usize = 400;

/// Parts of the names of what is privileged, changes the mode, or has no repeatable result. These
/// are only compiled.
const UNREPEATABLE: &str = "rdtsc rdrand rdseed rdpid rdpmc monitor mwait xsetbv xgetbv sbase save \
    rstor ldmxcsr pkru tpause .set.fp .get.fp .hint .break .sel";

/// What Bochs's Tiger Lake lacks.
const BEYOND_BOCHS: [&str; 6] =
    ["+avx512bf16", "+avxvnni", "+avxifma", "+serialize", "+sse4a", "+movdiri"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Machine {
    Host,
    Qemu,
    /// qemu, at two lengths of vectors.
    Scalable,
    Bochs,
    None,
}

struct Test {
    machine: Machine,
    level: Level,
    declaration: Option<String>,
    is_beyond_binutils: bool,
    /// The shape and the text of each function.
    functions: Vec<(String, String)>,
}

impl Test {
    /// What the tests of a batch have in common.
    fn kind(&self) -> (Machine, bool, bool, bool) {
        (self.machine, self.level == Level::O2, self.declaration.is_some(), self.is_beyond_binutils)
    }
}

fn machine(target: &Target, name: &str, features: &str) -> Machine {
    let is_present = |feature: &str| {
        let flag = match feature {
            "+sse3" => "pni",
            "+crc32" => "sse42",
            // Older processors take it for a `nop`.
            "+cldemote" => "sse2",
            "+bmi" => "bmi1",
            "+sha" => "shani",
            "+pclmul" => "pclmulqdq",
            other => &other[1..].replace('.', ""),
        };
        host_flags().any(|known| known.replace('_', "") == flag)
    };
    match () {
        _ if UNREPEATABLE.split(' ').any(|part| name.contains(part)) => Machine::None,
        _ if !target.is_host() => Machine::Qemu,
        _ if features.split(',').filter(|it| !it.is_empty()).all(is_present) => Machine::Host,
        _ if BEYOND_BOCHS.iter().any(|feature| features.contains(feature)) => Machine::None,
        _ => Machine::Bochs,
    }
}

/// The features to add to a signature's own, each with a name. They change x86's encodings.
fn surroundings(target: &Target, signature: &Signature) -> &'static [(&'static str, &'static str)] {
    const AVX512: &str = "+fxsr,+avx512f,+avx512vl,+avx512bw,+avx512dq";
    match target.is_host() && !signature.features.contains("avx512") {
        true => &[("", "+fxsr"), ("/avx2", "+fxsr,+avx2"), ("/avx512", AVX512)],
        // llc has small floats and the instructions of ARMv8 only where they are named.
        false if target.name == "armv7" && signature.shape().contains(['H', 'B']) => {
            &[("", "+v8,+fullfp16,+bf16")]
        }
        false if target.name == "armv7" && !signature.features.ends_with("+neon") => &[("", "+v8")],
        // llc takes the hint only with its extension.
        false if signature.name == "llvm.riscv.pause" => &[("", "+zihintpause")],
        false => &[("", "")],
    }
}

/// binutils 2.40 is older than some extensions.
fn is_beyond_binutils(signature: &Signature) -> bool {
    ["+avxvnniint16", "+zvb", "+zvf", "+zvk"].iter().any(|it| signature.features.contains(it))
}

fn tests(options: &Options, backend: &Backend) -> Result<Vec<(String, Test)>> {
    let target = options.target;
    let listing =
        Command::new(&backend.path).args(["targets", "--intrinsics", target.triple]).run()?;
    let (mut tests, mut counts) = (Vec::new(), HashMap::new());
    for line in listing.stdout.lines().filter(|line| !scalable::is_scalable(line)) {
        let signature = Signature::parse(line).ok_or_else(|| format!("cannot read `{line}`"))?;
        let number = counts.entry(signature.name.clone()).and_modify(|it| *it += 1).or_insert(0);
        for (suffix, more) in surroundings(target, &signature) {
            let mut random = Random::new(cache::fingerprint((options.seed, line, suffix)));
            if options.sample && !random.one_in(3) {
                continue;
            }
            let level = options.level.unwrap_or(random.pick(&Level::ALL));
            let function =
                |variant| (signature.shape(), signature.function(variant, more, &mut random));
            let functions = (0..signature.variants()).map(function).collect();
            let machine =
                machine(target, &signature.name, &format!("{},{more}", signature.features));
            let name = format!("{}/{number}{suffix}", &signature.name["llvm.".len()..]);
            tests.push((
                name,
                Test {
                    machine,
                    level,
                    declaration: signature.declaration(),
                    is_beyond_binutils: is_beyond_binutils(&signature),
                    functions,
                },
            ));
        }
    }
    let (most, mut random) = (if options.sample { 1 } else { 8 }, Random::new(options.seed));
    for (number, line) in scalable::choose(&listing.stdout, most, &mut random) {
        let signature = Signature::parse(line).ok_or_else(|| format!("cannot read `{line}`"))?;
        let mut random = Random::new(cache::fingerprint((options.seed, line)));
        let functions = scalable::functions(&signature, &mut random).into_iter();
        let functions = functions.map(|function| (signature.shape(), function)).collect();
        let level = options.level.unwrap_or(random.pick(&Level::ALL));
        let test = Test {
            machine: Machine::Scalable,
            level,
            declaration: None,
            is_beyond_binutils: is_beyond_binutils(&signature),
            functions,
        };
        tests.push((format!("{}/{number}", &signature.name["llvm.".len()..]), test));
    }
    tests.sort_by_key(|(_, test)| test.kind());
    Ok(tests)
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let suite = Suite { task: format!("intrinsics --seed {}", options.seed), options, backend };
    let joins =
        |batch: &[&Test], test: &Test| batch.len() < BATCH && batch[0].kind() == test.kind();
    let check = |batch: &[&Test], work: &Path| check_halving(options.target, backend, batch, work);
    suite.run_batched(tests(options, backend)?, joins, check)
}

/// A batch that fails as a whole is halved until the tests that cause that are alone.
fn check_halving(
    target: &Target,
    backend: &Backend,
    batch: &[&Test],
    work: &Path,
) -> Vec<Result<Verdict>> {
    match check(target, backend, batch, work) {
        Ok(verdicts) => verdicts,
        Err(error) if batch.len() == 1 => vec![Err(error)],
        Err(_) => (batch.chunks(batch.len().div_ceil(2)).zip(["0", "1"]))
            .flat_map(|(half, name)| check_halving(target, backend, half, &work.join(name)))
            .collect(),
    }
}

fn check(
    target: &Target,
    backend: &Backend,
    batch: &[&Test],
    work: &Path,
) -> Result<Vec<Result<Verdict>>> {
    let owners: Vec<_> =
        (0..batch.len()).flat_map(|at| vec![at; batch[at].functions.len()]).collect();
    let functions: Vec<_> = batch.iter().flat_map(|test| &test.functions).collect();
    let (source, Test { machine, level, .. }) = (work.join("calls.ll"), batch[0]);
    fs::create_dir_all(work)?;
    let declarations: BTreeSet<_> = batch.iter().flat_map(|it| it.declaration.as_deref()).collect();
    let module = |side| calls::module(side, &functions) + &String::from_iter(declarations.clone());
    fs::write(&source, module("ours"))?;
    // One level goes through text, which also tests the directives that allow the instructions.
    let assembler = (*level == Level::O0).then_some(Assembler::LlvmMc);
    let ours = backend.object(target, None, *level, assembler, &source, work)?;
    if assembler.is_some() && !batch[0].is_beyond_binutils {
        target.assemble(Assembler::Gnu, &work.join("out.s"), &ours)?;
    }

    let text = module("llc");
    let name = format!("intrinsics/{}/{:016x}.o", target.name, cache::fingerprint(&text));
    let theirs = cache::entry(&name, (), |object| {
        let source = work.join("llc.ll");
        fs::write(&source, text)?;
        let llc = Backend::llc().command(Level::O2, 1, &source, object);
        llc.arg(format!("-mtriple={}", target.triple)).args(target.llvm_features).run().map(drop)
    })?;
    let sizes = if *machine == Machine::Scalable { "-DSCALABLE" } else { "-DFIXED" };
    let name = format!("intrinsics/{}/driver{sizes}.o", target.name);
    let driver = cache::entry(&name, DRIVER, |object| {
        let source = object.with_extension("c");
        fs::write(&source, DRIVER)?;
        target.gcc().args(["-O2", "-c", sizes]).arg(&source).output(object).run().map(drop)
    })?;

    let executable = work.join("calls");
    let link = target.link(target.quickest_linker, &[&driver, &ours, &theirs], &executable);
    link.args((*machine != Machine::Host).then_some("-static")).run()?;
    let emulate = |cpu: &str| -> Result<String> {
        let emulator = qemu::path(&format!("qemu-{}", target.name.trim_end_matches("v7")));
        Ok(Command::new(emulator).args(["-cpu", cpu]).arg(&executable).run()?.stdout)
    };
    let printed = match machine {
        Machine::None => return Ok(batch.iter().map(|_| Ok(Verdict::NotExecuted)).collect()),
        Machine::Host => target.execute(&executable).run()?.stdout,
        Machine::Bochs => bochs::run("tigerlake", &executable)?.unwrap_or_default(),
        Machine::Qemu => emulate("max")?,
        Machine::Scalable => {
            let [short, long] = scalable::processors(target.name).map(|cpu| emulate(&cpu));
            short?.strip_suffix("done\n").ok_or("the driver did not finish")?.to_owned() + &long?
        }
    };
    let mut verdicts: Vec<_> = batch.iter().map(|_| Ok(Verdict::Passed)).collect();
    for line in printed.strip_suffix("done\n").ok_or("the driver did not finish")?.lines() {
        let (index, values) = line.split_once('|').ok_or("the driver printed something else")?;
        let index: usize = index.parse()?;
        let call =
            functions[index].1.lines().find(|line| line.contains("call ")).unwrap_or_default();
        let place = format!("@f{index} in {}", source.display());
        verdicts[owners[index]] =
            Err(format!("{place}\n{}\n{}", call.trim(), values.replace('|', "\n")).into());
    }
    Ok(verdicts)
}
