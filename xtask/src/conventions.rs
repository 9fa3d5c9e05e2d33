//! Calls between our code and llc's under LLVM's own calling conventions.
//!
//! The caller keeps many values across the call, and the callee keeps its arguments across a call
//! of its own, so a register that either side is wrong about shows. Where tail calls are
//! guaranteed, the two modules then call each other more often than a stack has room for.

use crate::Result;
use crate::backend::Backend;
use crate::options::Options;
use crate::suite::{Suite, Verdict};
use crate::target::{Level, Linker, Target};
use std::fmt::Write;
use std::fs;

/// Each with the targets on which llc-22 lacks it.
const CONVENTIONS: [(&str, &[&str]); 10] = [
    ("fastcc", &[]),
    ("coldcc", &["aarch64", "riscv64", "armv7"]),
    ("preserve_mostcc", &[]),
    ("preserve_allcc", &["riscv64"]),
    ("preserve_nonecc", &["riscv64", "armv7"]),
    ("tailcc", &["riscv64"]),
    ("swiftcc", &["riscv64"]),
    ("swifttailcc", &["riscv64"]),
    ("ghccc", &[]),
    ("aarch64_vector_pcs", &["x86_64", "riscv64", "armv7"]),
];

/// llc-22 miscompiles one side of these by itself, so the back end compiles both.
const LLC_FAILS: [(&str, &str); 3] = [
    ("aarch64", "preserve_allcc/27/callee"),
    ("armv7", "tailcc/27/caller"),
    ("armv7", "swifttailcc/27/caller"),
];

const SIDES: [&str; 2] = ["caller", "callee"];
const KEPT_VALUES: usize = 14;
const ROUNDS: u32 = 1_000_000;

/// The arguments of the callee: this many `i32`, and then `double`.
#[derive(Clone, Copy)]
struct Case {
    convention: &'static str,
    integers: usize,
    floats: usize,
    /// Whether the callee goes round through the caller's module by tail calls.
    jumps: bool,
}

pub fn run(options: &Options, backend: &Backend) -> Result<bool> {
    let (target, mut tests) = (options.target, Vec::new());
    for (convention, _) in CONVENTIONS.iter().filter(|it| !it.1.contains(&target.name)) {
        let counts: &[_] = match (*convention, target.name) {
            ("ghccc", _) => &[(2, 0), (8, 4)],
            // llc has more registers for it there, which the language reference allows.
            ("fastcc", "riscv64") => &[(2, 1), (8, 8)],
            _ => &[(2, 1), (27, 11)],
        };
        // On AArch64, llc calls where Haskell's code means to jump, since that never returns.
        let jumps =
            convention.contains("tail") || *convention == "ghccc" && target.name != "aarch64";
        for &(integers, floats) in counts {
            for (level, ours) in options.levels().into_iter().flat_map(|it| [(it, 0), (it, 1)]) {
                let name = format!("{convention}/{integers}/{level}/{}", SIDES[ours]);
                tests.push((name, (Case { convention, integers, floats, jumps }, level, ours)));
            }
        }
    }
    let suite = Suite { task: "conventions".into(), options, backend };
    suite.run(tests, |&(case, level, ours), work| {
        let (features, mut objects) = (&target.feature_levels[0], Vec::new());
        for (side, text) in [case.caller(target)?, case.callee()?].into_iter().enumerate() {
            let directory = work.join(SIDES[side]);
            let input = directory.join("in.ll");
            fs::create_dir_all(&directory)?;
            fs::write(&input, text)?;
            let llc = Backend::llc();
            let name = format!("{}/{}/{}", case.convention, case.integers, SIDES[side]);
            let is_ours = side == ours || LLC_FAILS.contains(&(target.name, &name));
            let (compiler, level) = if is_ours { (backend, level) } else { (&llc, Level::O2) };
            objects.push(compiler.object(
                target,
                Some(features),
                level,
                None,
                &input,
                &directory,
            )?);
        }
        let executable = work.join("test");
        target.link(Linker::Gnu, &[&objects[0], &objects[1]], &executable).run()?;
        target.execute(&executable).run().map(|_| Verdict::Passed)
    })
}

/// Lines that fold the values into `%NAME`, in an order that matters.
fn fold(out: &mut String, name: &str, values: &[(&str, String)]) -> Result {
    let mut hash = "0".to_string();
    for (index, (ty, value)) in values.iter().enumerate() {
        let this = format!("%{name}{index}");
        match *ty {
            "i32" => writeln!(out, "  {this}.v = add i32 {value}, 0")?,
            "double" => writeln!(out, "  {this}.v = fptosi double {value} to i32")?,
            _ => writeln!(out, "  {this}.v = extractelement {ty} {value}, i32 3")?,
        }
        writeln!(out, "  {this}.m = mul i32 {hash}, 31\n  {this} = add i32 {this}.m, {this}.v")?;
        hash = this;
    }
    Ok(writeln!(out, "  %{name} = add i32 {hash}, 0")?)
}

fn hash(values: impl Iterator<Item = usize>) -> i32 {
    values.fold(0, |hash: i32, value| hash.wrapping_mul(31).wrapping_add(value as i32))
}

fn list(values: &[(&str, String)]) -> String {
    values.iter().map(|(ty, value)| format!("{ty} {value}")).collect::<Vec<_>>().join(", ")
}

impl Case {
    fn arguments(self, spell: impl Fn(&str, usize) -> String) -> Vec<(&'static str, String)> {
        let ty = |index| if index < self.integers { "i32" } else { "double" };
        (0..self.integers + self.floats).map(|index| (ty(index), spell(ty(index), index))).collect()
    }

    /// What goes before the other parameters.
    fn swift(self, context: &str, error: &str) -> String {
        match self.convention {
            "swiftcc" => format!("ptr swiftself {context}, ptr swifterror {error}, "),
            _ => String::new(),
        }
    }

    fn result(self) -> &'static str {
        if self.convention == "swiftcc" { "{ i32, i32, i32, i32 }" } else { "void" }
    }

    fn caller(self, target: &Target) -> Result<String> {
        let (convention, result) = (self.convention, self.result());
        let literal =
            |ty: &str, index| format!("{}{}", 100 + index, if ty == "i32" { "" } else { ".0" });
        let arguments = list(&self.arguments(literal));
        let types = list(&self.arguments(|_, _| String::new()));
        let call = format!(
            "call {convention} {result} @callee({}{arguments})",
            self.swift("@hash", "%error")
        );
        let mut out = format!(
            "@hash = global i32 0\n@rounds = global i32 {ROUNDS}\n\
             declare {convention} {result} @callee({}{types})\n",
            self.swift("", "")
        );
        let kinds = if target.name == "riscv64" { 2 } else { 3 };
        let types = ["i32", "double", "<4 x i32>"].into_iter().take(kinds).cycle();
        let kept: Vec<_> =
            types.zip(0..kinds * KEPT_VALUES).map(|(ty, n)| (ty, format!("%k{n}"))).collect();
        let mut body = String::new();
        for (index, (ty, value)) in kept.iter().enumerate() {
            let number = match *ty {
                "i32" => format!("{index}"),
                "double" => format!("{index}.0"),
                _ => format!("splat (i32 {index})"),
            };
            writeln!(out, "@k{index} = global {ty} {number}")?;
            writeln!(body, "  {value} = load volatile {ty}, ptr @k{index}")?;
        }
        if self.jumps {
            writeln!(
                out,
                "define {convention} void @again(i32 %unused) {{\n  tail {call}\n  ret void\n}}"
            )?;
        }
        writeln!(
            out,
            "define i32 @main() {{\n  %error = alloca swifterror ptr\n  store ptr null, ptr %error"
        )?;
        if convention == "swiftcc" {
            writeln!(
                out,
                "{body}  %results = {call}\n  %last = extractvalue {result} %results, 3\n  \
                 %thrown = load ptr, ptr %error\n  %is_thrown = icmp eq ptr %thrown, @hash\n  \
                 %hash = select i1 %is_thrown, i32 %last, i32 0"
            )?;
        } else {
            writeln!(out, "{body}  {call}\n  %hash = load i32, ptr @hash")?;
        }
        fold(&mut out, "kept", &kept)?;
        writeln!(
            out,
            "  %lost = icmp ne i32 %kept, {}\n  %wrong = icmp ne i32 %hash, {}\n  \
             %other = zext i1 %wrong to i32\n  %status = select i1 %lost, i32 2, i32 %other\n  \
             ret i32 %status\n}}",
            hash(0..kept.len()),
            hash(100..100 + self.integers + self.floats)
        )?;
        Ok(out)
    }

    fn callee(self) -> Result<String> {
        let (convention, result) = (self.convention, self.result());
        let parameters = self.arguments(|_, index| format!("%p{index}"));
        let mut out = format!(
            "@hash = external global i32\n@rounds = external global i32\n\
             @format = constant [6 x i8] c\"%f %f\\00\"\n\
             declare i32 @snprintf(ptr, ptr, ptr, ...)\ndeclare {convention} void @again(i32)\n\
             define {convention} {result} @callee({}{}) {{\n",
            self.swift("%context", "%error"),
            list(&parameters)
        );
        if self.jumps {
            out += &format!(
                "  %left = load i32, ptr @rounds\n  %fewer = sub i32 %left, 1\n  \
                 store i32 %fewer, ptr @rounds\n  %more = icmp ne i32 %fewer, 0\n  \
                 br i1 %more, label %jump, label %done\n\
                 jump:\n  tail call {convention} void @again(i32 0)\n  ret void\ndone:\n"
            );
        }
        // llc gives a Haskell function no frame to make a call from.
        if convention != "ghccc" {
            out += "  call i32 (ptr, ptr, ptr, ...) @snprintf(ptr null, ptr null, ptr @format, \
                    double 1.5, double 2.5)\n";
        }
        fold(&mut out, "sum", &parameters)?;
        if convention == "swiftcc" {
            out += &format!(
                "  store ptr %context, ptr %error\n  \
                 %all = insertvalue {result} zeroinitializer, i32 %sum, 3\n  ret {result} %all\n}}\n"
            );
        } else {
            out += "  store i32 %sum, ptr @hash\n  ret void\n}\n";
        }
        Ok(out)
    }
}
