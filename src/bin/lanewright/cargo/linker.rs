//! Stands between rustc and the linker, and compiles the bitcode that the link would read.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::settings::Settings;
use crate::backend::Backend;
use crate::failure::{Outcome, cannot};
use crate::object_cache::ObjectCache;
use crate::{child, link_inputs};

pub fn main(words: Vec<OsString>) -> Outcome {
    let backend = Backend::new();
    let settings = Settings::import()
        .ok_or_else(|| "this name is for rustc to call; run `lanewright cargo build`".to_owned())?;
    let backend = settings.backend(&backend)?;
    let mut words = expand(words)?;
    words.retain(|word| !word.as_bytes().starts_with(b"-Wl,-plugin-opt"));
    let scratch = child::scratch_directory()?;
    let words = link_inputs::compile(&backend, &words, scratch.path())?;
    backend.cache.iter().for_each(ObjectCache::prune);
    child::run_tool(&settings.driver, &words)
}

/// rustc puts a long command in a file: a word on each line, with `\` before a space or a `\`.
fn expand(words: Vec<OsString>) -> Outcome<Vec<OsString>> {
    let [word] = &words[..] else { return Ok(words) };
    let Some(path) = word.to_str().and_then(|word| word.strip_prefix('@')) else {
        return Ok(words);
    };
    let text = fs::read(path).map_err(cannot("read", path))?;
    let unescape = |line: &[u8]| {
        let (mut word, mut bytes) = (Vec::new(), line.iter());
        while let Some(byte) = bytes.next() {
            word.extend(if *byte == b'\\' { bytes.next() } else { Some(byte) });
        }
        OsString::from_vec(word)
    };
    Ok(text.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()).map(unescape).collect())
}
