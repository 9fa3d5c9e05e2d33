//! What the command says about itself.

use std::fmt::Write as _;

use lanewright::command::{pass_names, target_names};

use crate::flags::{Effect, FLAGS, Flag};

pub const MANUAL: &str = include_str!("../../../docs/lanewright.1");

const USAGE: &str = "\
usage: lanewright [FLAG]... [INPUT]      compile LLVM IR or bitcode, like llc
       lanewright run INPUT [ARG]...     compile it into memory and run it
       lanewright cc|c++ [ARG]...        compile C or C++, with clang's flags
       lanewright cargo [ARG]...         build, run or test Rust
       lanewright as [FLAG]... [INPUT]   assemble
       lanewright explain INPUT -o PAGE  show why the code came out as it did
       lanewright targets                list the processors and features

";

/// With the usage, these fill a screen of 24 lines.
const MAIN_FLAGS: &str = "o O filetype j mtriple mcpu mattr relocation-model function-sections \
    data-sections version help-hidden manual";

pub fn summary() -> String {
    table(|name| MAIN_FLAGS.split(' ').any(|main| main == name))
}

pub fn everything() -> String {
    table(|_| true) + "\npasses: " + &pass_names().join(" ") + "\n"
}

fn table(is_shown: impl Fn(&str) -> bool) -> String {
    let mut text = String::from(USAGE);
    for Flag(name, help, effect) in FLAGS.iter().filter(|flag| is_shown(flag.0)) {
        let usage = match effect {
            Effect::Output => format!("-{name} FILE"),
            Effect::Switch(_) => format!("-{name}"),
            Effect::Value(value, _) if name.len() == 1 => format!("-{name}{value}"),
            Effect::Value(value, _) => format!("-{name}={value}"),
        };
        let _ = writeln!(text, "  {usage:29} {help}");
    }
    text + "\nA flag takes one dash or two, and its value after '=' or a space.\n"
}

/// GHC takes the first number on the second line for the version of LLVM.
pub fn version() -> String {
    format!(
        "lanewright {}\nreads the IR of LLVM version 22.1.0 and older\ntargets: {}\n",
        env!("CARGO_PKG_VERSION"),
        target_names().join(", ")
    )
}
