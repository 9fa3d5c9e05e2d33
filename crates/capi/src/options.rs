//! Options by name, so that adding one changes nothing in the binary interface.

use std::ffi::c_char;

use lanewright::command::{self, CODE_MODELS};
use lanewright::{FileType, FramePointer, OptLevel, RegisterAllocator, RelocationModel};

use crate::arguments::{free, required, text};
use crate::error::{Error, Outcome, guard};

/// How to compile. Where options are read, NULL stands for the defaults.
#[derive(Clone)]
pub struct Options {
    pub(crate) compiling: lanewright::Options,
    pub(crate) debugger: bool,
    pub(crate) perf_map: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { compiling: lanewright::Options::default(), debugger: true, perf_map: false }
    }
}

fn choose<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Outcome<T> {
    command::choose(&format!("value of {name}"), value, choices).map_err(Error::misuse)
}

impl Options {
    fn set(&mut self, name: &str, value: &str) -> Outcome<()> {
        let to = &mut self.compiling;
        let truth = || choose(name, value, &[("true", true), ("false", false)]);
        match name {
            "O" => {
                use OptLevel::*;
                let levels = [("0", None), ("1", Less), ("2", Default), ("3", Aggressive)];
                to.level = choose(name, value, &levels)?;
            }
            "filetype" => {
                let kinds = [("obj", FileType::Object), ("asm", FileType::Assembly)];
                to.file_type = choose(name, value, &kinds)?;
            }
            "relocation-model" => {
                use RelocationModel::*;
                let models = [("static", Static), ("pie", Pie), ("pic", Pic)];
                to.relocation_model = choose(name, value, &models)?;
            }
            "frame-pointer" => {
                use FramePointer::*;
                let policies = [("none", None), ("non-leaf", NonLeaf), ("all", All)];
                to.frame_pointer = Some(choose(name, value, &policies)?);
            }
            "regalloc" => {
                use RegisterAllocator::*;
                let all = [("fast", Fast), ("basic", Basic), ("greedy", Greedy), ("pbqp", Pbqp)];
                to.register_allocator = Some(choose(name, value, &all)?);
            }
            "j" => {
                let refuse =
                    |_| Error::misuse(format_args!("j takes a number from 1 up, not '{value}'"));
                to.threads = Some(value.parse().map_err(refuse)?);
            }
            "code-model" => to.code_model = Some(choose(name, value, &CODE_MODELS)?),
            "mtriple" => to.triple = Some(value.into()),
            "march" => to.architecture = Some(value.into()),
            "mcpu" => to.cpu = Some(value.into()),
            "mattr" => to.features = value.into(),
            "target-abi" => to.abi = Some(value.into()),
            "function-sections" => to.function_sections = truth()?,
            "data-sections" => to.data_sections = truth()?,
            "strict-subnormals" => to.strict_subnormals = truth()?,
            "disable-verify" => to.disable_verify = truth()?,
            "debugger" => self.debugger = truth()?,
            "perf-map" => self.perf_map = truth()?,
            _ => return Err(Error::misuse(format_args!("unknown option '{name}'"))),
        }
        Ok(())
    }
}

/// The defaults: an object at level 2, for the module's target or else the host.
#[unsafe(no_mangle)]
pub extern "C" fn lanewright_options_new() -> *mut Options {
    Box::into_raw(Box::default())
}

/// Sets an option. The names are those of the command's flags, without the dash:
///
///   O                   0, 1, 2, 3
///   filetype            obj, asm
///   relocation-model    static, pie, pic
///   code-model          tiny, small, kernel, medium, large
///   frame-pointer       none, non-leaf, all
///   regalloc            fast, basic, greedy, pbqp
///   j                   the most threads
///   mtriple, march, mcpu, mattr, target-abi                  checked when a module is compiled
///   function-sections, data-sections, strict-subnormals, disable-verify             true, false
///   debugger (on by default), perf-map                                 true, false; for the JIT
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_options_set(
    options: Option<&mut Options>,
    name: *const c_char,
    value: *const c_char,
) -> *mut Error {
    // SAFETY: the caller passes strings.
    guard(|| unsafe {
        required(options, "options")?.set(text(name, "name")?, text(value, "value")?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanewright_options_free(options: *mut Options) {
    // SAFETY: the caller gives back its own options.
    unsafe { free(options) }
}
