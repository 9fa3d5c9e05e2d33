//! Reads the command line that cargo gives rustc or rustdoc.

use std::ffi::OsString;
use std::fs;

/// Each flag with its value, which may be empty. `-C name=value` counts as the flag `-Cname`.
pub struct Flags(Vec<(String, String)>);

impl Flags {
    pub fn parse(words: &[OsString]) -> Self {
        let mut expanded = Vec::new();
        for word in words.iter().map(|word| word.to_string_lossy()) {
            match word.strip_prefix('@').and_then(|path| fs::read_to_string(path).ok()) {
                Some(lines) => expanded.extend(lines.lines().map(String::from)),
                None => expanded.push(word.into_owned()),
            }
        }
        let (mut flags, mut words) = (Vec::new(), expanded.into_iter().peekable());
        while let Some(mut word) = words.next() {
            if word == "-C" || word == "--codegen" {
                word = format!("-C{}", words.next().unwrap_or_default());
            } else if word == "-O" {
                word = "-Copt-level=3".into();
            }
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value.into())),
                None if word.starts_with("--") => {
                    (&*word, words.next_if(|it| !it.starts_with('-')))
                }
                None => (&*word, None),
            };
            flags.push((name.replace('_', "-"), value.unwrap_or_default()));
        }
        Self(flags)
    }

    /// The last value, which is the one that counts.
    pub fn get(&self, flag: &str) -> Option<&str> {
        self.0.iter().rfind(|(name, _)| name == flag).map(|(_, value)| value.as_str())
    }

    /// For a flag that adds up, and takes a list.
    pub fn includes(&self, flag: &str, item: &str) -> bool {
        self.0.iter().any(|(name, list)| name == flag && list.split(',').any(|each| each == item))
    }

    /// `None` if the switch is not given.
    pub fn is_on(&self, flag: &str) -> Option<bool> {
        self.get(flag).map(|value| !matches!(value, "n" | "no" | "off" | "false"))
    }
}
