//! Reads the command line by llc's conventions, which no common parser follows.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use lanewright::command::{Extras, unknown};
use lanewright::{FileType, Options, RelocationModel};

use crate::files::Destination;
use crate::flags::{Effect, FLAGS, Flag, choose};

#[derive(Clone, Copy, Default)]
pub enum Action {
    #[default]
    Compile,
    Assemble,
    Explain,
    Help,
    HelpHidden,
    Manual,
    Version,
    ListCpus,
    /// The processors and features of every target.
    ListTargets,
    ListRegisters,
    ListIntrinsics,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OutputKind {
    File(FileType),
    /// An object that is not written.
    Null,
}

#[derive(Default)]
pub struct Invocation {
    pub action: Action,
    /// `None` is standard input.
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub output_kind: Option<OutputKind>,
    pub options: Options,
    pub extras: Extras<'static>,
    /// Those to explain.
    pub functions: Vec<String>,
    /// The flags that bear on the code, each as one word, for an explanation to repeat.
    pub compile_flags: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defaults {
    /// Position-independent code, and an object if the output is named like one.
    Own,
    /// Static code and assembly text, on which a build that calls `llc` may rely.
    Llc,
}

pub fn parse(words: Vec<OsString>, defaults: Defaults) -> Result<Invocation, String> {
    let (mut words, mut invocation) = (words.into_iter().peekable(), Invocation::default());
    if defaults == Defaults::Llc {
        invocation.options.relocation_model = RelocationModel::Static;
        invocation.output_kind = Some(OutputKind::File(FileType::Assembly));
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

impl Invocation {
    fn apply(
        &mut self,
        word: &OsStr,
        rest: &mut impl Iterator<Item = OsString>,
    ) -> Result<(), String> {
        let (word, name, value) = split(word)?;
        let Some(Flag(_, _, effect)) = FLAGS.iter().find(|flag| flag.0 == name) else {
            let known: Vec<_> = FLAGS
                .iter()
                .filter(|flag| flag.0.len() > 1)
                .map(|flag| format!("-{}", flag.0))
                .collect();
            return Err(unknown(
                "flag",
                &format!("-{name}"),
                &known.iter().map(String::as_str).collect::<Vec<_>>(),
            ));
        };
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
                self.repeat(name, format_args!("-{name}{joint}{}", value.display()));
            }
            Effect::Switch(apply) => {
                self.repeat(name, format_args!("{word}"));
                let choices = [("true", true), ("false", false), ("1", true), ("0", false)];
                apply(
                    self,
                    choose("truth value", &value.unwrap_or("true").to_ascii_lowercase(), &choices)?,
                );
            }
        }
        Ok(())
    }

    fn repeat(&mut self, name: &str, word: std::fmt::Arguments) {
        if matches!(self.action, Action::Explain) && name != "function" {
            self.compile_flags.push(word.to_string());
        }
    }

    fn lists_encodings(&self) -> bool {
        matches!(self.action, Action::Assemble) && self.options.file_type == FileType::Assembly
    }

    /// Where the output goes, if anywhere. By default that is beside the input.
    pub fn destination(&self) -> Option<Destination> {
        if self.output_kind == Some(OutputKind::Null) {
            return None;
        }
        Some(match (&self.output, &self.input) {
            (Some(path), _) if path.as_os_str() != "-" => Destination::File(path.clone()),
            (None, _) if self.lists_encodings() => Destination::StandardOutput,
            (None, Some(input)) => {
                let extension = match self.options.file_type {
                    _ if self.extras.stop.is_some() => "mir",
                    FileType::Assembly => "s",
                    FileType::Object => "o",
                };
                let known = input.extension().is_some_and(|old| {
                    old != extension && (old == "ll" || old == "bc" || old == "mir" || old == "s")
                });
                let mut name =
                    if known { input.with_extension("") } else { input.clone() }.into_os_string();
                name.extend([".".as_ref(), OsStr::new(extension)]);
                Destination::File(name.into())
            }
            _ => Destination::StandardOutput,
        })
    }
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
