//! Reads the command line by llc's conventions, which no common parser follows.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use lanewright::command::{choose, unknown};
use lanewright::{FileType, RelocationModel};

use crate::flags::{ADVICE, Effect, FLAGS, Flag};
use crate::invocation::{Action, Invocation, OutputKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defaults {
    /// Position-independent code, and an object if the output is named like one.
    Own,
    /// Static code and assembly text, on which a build that calls `llc` may rely.
    Llc,
}

/// The first words that choose a tool, here or in `main`.
const COMMANDS: [&str; 8] = ["run", "cc", "c++", "cargo", "as", "explain", "targets", "help"];

pub fn parse(words: Vec<OsString>, defaults: Defaults) -> Result<Invocation, String> {
    let (mut words, mut invocation) = (words.into_iter().peekable(), Invocation::default());
    if defaults == Defaults::Llc {
        invocation.options.relocation_model = RelocationModel::Static;
        invocation.output_kind = Some(OutputKind::File(FileType::Assembly));
    } else if words.next_if(|first| first == "help").is_some() {
        invocation.action = Action::Help;
    } else if words.next_if(|first| first == "targets").is_some() {
        invocation.action = Action::ListTargets;
    } else if words.next_if(|first| first == "explain").is_some() {
        invocation.action = Action::Explain;
    } else if words.next_if(|first| first == "as").is_some() {
        (invocation.action, invocation.output_kind) =
            (Action::Assemble, Some(OutputKind::File(FileType::Object)));
    }
    let mut inputs = Vec::new();
    while let Some(word) = words.next() {
        match word.as_encoded_bytes() {
            b"--" => inputs.extend(words.by_ref()),
            [b'-', _, ..] => invocation.apply(&word, &mut words)?,
            _ => inputs.push(word),
        }
    }
    match (invocation.action, inputs.first()) {
        (Action::Compile, Some(first)) if defaults == Defaults::Own => refuse_command(first)?,
        (Action::ListTargets, Some(first)) => {
            return Err(format!(
                "unexpected '{}'; `lanewright -mcpu=help -mtriple=TRIPLE` lists one target",
                first.display()
            ));
        }
        _ => {}
    }
    if let [first, second, ..] = &inputs[..] {
        return Err(format!(
            "more than one input: '{}' and '{}'",
            first.display(),
            second.display()
        ));
    }
    if !invocation.functions.is_empty()
        && matches!(invocation.action, Action::Compile | Action::Assemble)
    {
        return Err("-function is for `lanewright explain`".into());
    }
    invocation.input = inputs.pop().filter(|input| input != "-").map(PathBuf::from);

    let extension = invocation.output.as_ref().and_then(|path| path.extension());
    invocation.options.file_type = match invocation.output_kind {
        Some(OutputKind::File(file_type)) => file_type,
        None if extension != Some("o".as_ref()) => FileType::Assembly,
        _ => FileType::Object,
    };
    Ok(invocation)
}

/// A bare word that names no file is more likely a mistyped or misplaced command than an input.
fn refuse_command(input: &OsStr) -> Result<(), String> {
    match input.to_str() {
        Some(word) if word.contains(['.', '/']) || word == "-" || Path::new(word).exists() => {
            Ok(())
        }
        Some(word) if COMMANDS.contains(&word) => {
            Err(format!("the command '{word}' must come before the flags"))
        }
        Some(word) => Err(unknown("command or file", word, &COMMANDS)),
        None => Ok(()),
    }
}

impl Invocation {
    fn apply(
        &mut self,
        word: &OsStr,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<(), String> {
        let (word, name, value) = split(word)?;
        let Some(Flag(_, _, effect)) = FLAGS.iter().find(|flag| flag.0 == name) else {
            if let Some((_, advice)) = ADVICE.iter().find(|(flag, _)| *flag == name) {
                return Err(format!("unknown flag '-{name}'; {advice}"));
            }
            let known = FLAGS.iter().map(|flag| flag.0).filter(|name| name.len() > 1);
            return Err(unknown_flag(&format!("-{name}"), known));
        };
        if name == "show-encoding" && matches!(self.action, Action::Compile) {
            return Err("-show-encoding is for `lanewright as`".into());
        }
        let mut required = || {
            value
                .map(OsString::from)
                .or_else(|| rest.next())
                .ok_or_else(|| format!("-{name} needs a value"))
        };
        match effect {
            Effect::Output => self.output = Some(required()?.into()),
            Effect::Value(_, apply) => {
                let value = required()?;
                apply(self, &value.to_string_lossy())?;
                let joint = if name.len() == 1 { "" } else { "=" };
                self.note_flag(name, format_args!("-{name}{joint}{}", value.display()));
            }
            Effect::Switch(apply) => {
                self.note_flag(name, format_args!("{word}"));
                let choices = [("true", true), ("false", false), ("1", true), ("0", false)];
                apply(
                    self,
                    choose("truth value", &value.unwrap_or("true").to_ascii_lowercase(), &choices)?,
                );
            }
        }
        Ok(())
    }

    /// An explanation repeats the flags that bear on the code.
    fn note_flag(&mut self, name: &str, word: std::fmt::Arguments) {
        if matches!(self.action, Action::Explain) && name != "function" {
            self.compile_flags.push(word.to_string());
        }
    }
}

/// The names that are `known` have no dash.
pub fn unknown_flag<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.map(|name| format!("-{name}")).collect();
    unknown("flag", word, &known.iter().map(String::as_str).collect::<Vec<_>>())
}

/// A flag as text, its name, and the value that is joined to it, as in `-mcpu=native`, `-O2` and `-j8`.
pub fn split(word: &OsStr) -> Result<(&str, &str, Option<&str>), String> {
    let word =
        word.to_str().ok_or_else(|| format!("the flag '{}' is not Unicode", word.display()))?;
    let flag = word.strip_prefix("--").unwrap_or(&word[1..]);
    Ok(match (flag.split_once('='), flag.as_bytes()) {
        (Some((name, value)), _) => (word, name, Some(value)),
        (None, [b'O', _, ..] | [b'j', b'0'..=b'9', ..]) => (word, &flag[..1], Some(&flag[1..])),
        (None, b"h") => (word, "help", None),
        (None, _) => (word, flag, None),
    })
}
