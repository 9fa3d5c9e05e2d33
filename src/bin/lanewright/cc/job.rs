//! One command of those that clang's driver runs, as it prints them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use lanewright::FileType;

use crate::child;

/// The program and its arguments.
pub struct Job(Vec<OsString>);

/// Splits what the driver printed into its jobs and its other lines.
pub fn parse(mut text: &[u8]) -> (Vec<Job>, Vec<String>) {
    let (mut jobs, mut messages) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let mut words = Vec::new();
        while let Some(rest) = text.strip_prefix(b" \"") {
            let (mut word, mut bytes) = (Vec::new(), rest.iter());
            while let Some(byte) = bytes.next().filter(|&&byte| byte != b'"') {
                word.extend(if *byte == b'\\' { bytes.next() } else { Some(byte) });
            }
            words.push(OsString::from_vec(word));
            text = bytes.as_slice();
        }
        let end = text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len());
        if !words.is_empty() {
            jobs.push(Job(words));
        } else if &text[..end] != b" (in-process)" {
            messages.push(String::from_utf8_lossy(&text[..end]).into_owned());
        }
        text = text.get(end + 1..).unwrap_or_default();
    }
    (jobs, messages)
}

impl Job {
    pub fn program(&self) -> &OsStr {
        &self.0[0]
    }

    pub fn arguments(&self) -> &[OsString] {
        &self.0[1..]
    }

    pub fn with_arguments(&self, arguments: Vec<OsString>) -> Self {
        Self([self.program().into()].into_iter().chain(arguments).collect())
    }

    pub fn line(&self) -> Vec<u8> {
        [child::quoted(&self.0), b"\n".into()].concat()
    }

    pub fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.arguments().iter().any(|each| each == word.as_ref())
    }

    /// The rest of the last word that starts so.
    pub fn joined(&self, start: &str) -> Option<&[u8]> {
        self.arguments()
            .iter()
            .rev()
            .find_map(|word| word.as_bytes().strip_prefix(start.as_bytes()))
    }

    /// The word after the last `flag`.
    pub fn value(&self, flag: &str) -> Option<&OsStr> {
        self.0.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &*pair[1])
    }

    pub fn output(&self) -> Option<&OsStr> {
        self.value("-o")
    }

    pub fn source(&self) -> &OsStr {
        self.value("-main-file-name").unwrap_or_default()
    }

    /// clang's compiler proper.
    pub fn is_compiler(&self) -> bool {
        self.0.get(1).is_some_and(|mode| mode == "-cc1")
    }

    /// clang's own assembler.
    pub fn is_assembler(&self) -> bool {
        self.0.get(1).is_some_and(|mode| mode == "-cc1as")
    }

    pub fn is_for_lto(&self) -> bool {
        if self.is_compiler() {
            self.joined("-flto").is_some() && !self.has("-E")
        } else {
            self.joined("-plugin-opt=mcpu=").or(self.joined("-plugin-opt=O")).is_some()
                || self.value("-plugin").is_some()
        }
    }

    /// What LLVM's code generator would write in this job, if it would run.
    pub fn generated_code(&self) -> Option<FileType> {
        let wants_ir = self.has("-emit-llvm") || self.has("-emit-llvm-bc");
        match self.is_compiler() && !wants_ir {
            true if self.has("-emit-obj") => Some(FileType::Object),
            true if self.has("-S") => Some(FileType::Assembly),
            _ => None,
        }
    }

    pub fn writing_to(&self, path: &Path) -> Self {
        let mut words = self.0.clone();
        if let Some(flag) = words.windows(2).rposition(|pair| pair[0] == "-o") {
            words[flag + 1] = path.into();
        }
        Self(words)
    }

    /// Whether the compiler's input is a file, which a second run would find again.
    pub fn can_repeat(&self) -> bool {
        self.0.last().is_some_and(|input| input != "-" && Path::new(input).is_file())
    }

    /// The same job, stopped after the optimiser. `form` is the flag for bitcode or for text.
    pub fn writing_ir(&self, form: &str, path: &Path) -> Self {
        let (mut words, mut rest) = (Vec::new(), self.writing_to(path).0.into_iter());
        while let Some(word) = rest.next() {
            match word.as_bytes() {
                b"-emit-obj" | b"-S" => words.push(form.into()),
                // The IR would promise a `.dwo` file that nothing writes.
                b"-split-dwarf-file" | b"-split-dwarf-output" => drop(rest.next()),
                _ => words.push(word),
            }
        }
        Self(words)
    }
}
