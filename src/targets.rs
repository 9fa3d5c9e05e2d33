//! The targets that this build has, each a cargo feature, and how a triple picks one.

use lanewright_mir::{CodeModel, Features, Unsupported};

use crate::suggestion::unknown;
use crate::{Error, ErrorKind};

/// All that the shared crates ask of a target.
pub(crate) trait Hooks:
    lanewright_isel::Target
    + lanewright_regalloc::Target
    + lanewright_frame::Target
    + lanewright_opt::Target
    + lanewright_asm::Target
{
}

/// A feature's name, and whether it is switched on.
pub(crate) type Switch<'a> = (&'a str, bool);

pub(crate) struct Target {
    /// As `-march` spells it.
    pub name: &'static str,
    /// As triples spell it, the usual way first.
    architectures: &'static [&'static str],
    /// If the target has several ABIs, the last words of the triples for ours, the usual one first.
    environments: &'static [&'static str],
    pub data_layout: &'static str,
    pub code_models: &'static [CodeModel],
    pub abis: &'static [&'static str],
    pub default_cpu: &'static str,
    pub features_of: fn(&str) -> Option<Features>,
    pub switch_features: fn(Features, &[Switch]) -> Result<Features, Unsupported>,
    pub cpu_names: fn() -> Vec<&'static str>,
    pub feature_names: fn() -> Vec<&'static str>,
    pub hooks: &'static dyn Hooks,
    #[cfg(feature = "command")]
    pub rules: &'static str,
}

#[cfg(feature = "x86")]
impl Hooks for lanewright_x86::X86 {}

#[cfg(feature = "riscv")]
impl Hooks for lanewright_riscv::RiscV {}

#[cfg(feature = "aarch64")]
impl Hooks for lanewright_aarch64::AArch64 {}

#[cfg(feature = "arm")]
impl Hooks for lanewright_arm::Arm {}

pub(crate) const TARGETS: &[Target] = &[
    #[cfg(feature = "x86")]
    Target {
        name: "x86-64",
        architectures: &["x86_64", "amd64"],
        environments: &[],
        data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        code_models: &[CodeModel::Small, CodeModel::Medium, CodeModel::Large],
        abis: &["sysv"],
        default_cpu: "x86-64",
        features_of: lanewright_x86::cpu::features_of,
        switch_features: lanewright_x86::cpu::switch_features,
        cpu_names: lanewright_x86::cpu::cpu_names,
        feature_names: lanewright_x86::cpu::feature_names,
        hooks: &lanewright_x86::X86,
        #[cfg(feature = "command")]
        rules: lanewright_x86::SELECTION_RULES,
    },
    #[cfg(feature = "riscv")]
    Target {
        name: "riscv64",
        architectures: &["riscv64", "riscv64gc"],
        environments: &[],
        data_layout: "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128",
        code_models: &[CodeModel::Small, CodeModel::Medium, CodeModel::Large],
        abis: &["lp64", "lp64f", "lp64d"],
        default_cpu: lanewright_riscv::cpu::DEFAULT,
        features_of: |cpu| lanewright_riscv::cpu::PROCESSORS.features_of(cpu),
        switch_features: lanewright_riscv::cpu::switch_features,
        cpu_names: || lanewright_riscv::cpu::PROCESSORS.cpu_names(),
        feature_names: || lanewright_riscv::cpu::PROCESSORS.feature_names(),
        hooks: &lanewright_riscv::RiscV,
        #[cfg(feature = "command")]
        rules: lanewright_riscv::SELECTION_RULES,
    },
    #[cfg(feature = "aarch64")]
    Target {
        name: "aarch64",
        architectures: &["aarch64", "arm64"],
        environments: &[],
        data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
        code_models: &[CodeModel::Tiny, CodeModel::Small, CodeModel::Large],
        abis: &["aapcs"],
        default_cpu: "generic",
        features_of: |cpu| lanewright_aarch64::cpu::PROCESSORS.features_of(cpu),
        switch_features: lanewright_aarch64::cpu::switch_features,
        cpu_names: || lanewright_aarch64::cpu::PROCESSORS.cpu_names(),
        feature_names: || lanewright_aarch64::cpu::PROCESSORS.feature_names(),
        hooks: &lanewright_aarch64::AArch64,
        #[cfg(feature = "command")]
        rules: lanewright_aarch64::SELECTION_RULES,
    },
    #[cfg(feature = "arm")]
    Target {
        name: "arm",
        architectures: &[
            "armv7",
            "arm",
            "armv7a",
            "armv7l",
            "armv7ve",
            "armv8",
            "armv8a",
            "armv8.1a",
            "armv8.2a",
            "thumb",
            "thumbv7",
            "thumbv7a",
            "thumbv7neon",
        ],
        environments: &["gnueabihf", "musleabihf", "eabihf"],
        data_layout: "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
        code_models: &[CodeModel::Small, CodeModel::Large],
        abis: &["aapcs-linux", "aapcs"],
        default_cpu: "generic",
        features_of: |cpu| lanewright_arm::cpu::PROCESSORS.features_of(cpu),
        switch_features: lanewright_arm::cpu::switch_features,
        cpu_names: || lanewright_arm::cpu::PROCESSORS.cpu_names(),
        feature_names: || lanewright_arm::cpu::PROCESSORS.feature_names(),
        hooks: &lanewright_arm::Arm,
        #[cfg(feature = "command")]
        rules: lanewright_arm::SELECTION_RULES,
    },
];

/// The words that may follow the architecture in a triple for ELF with Linux's conventions.
const SYSTEM_WORDS: &[&str] = &["", "unknown", "none", "pc", "linux", "elf", "gnu", "musl"];

/// The target and its whole triple. `triple` may be empty; `architecture` overrides its first word.
pub(crate) fn find(
    triple: &str,
    architecture: Option<&str>,
) -> Result<(&'static Target, String), Error> {
    let (written, system) = triple.split_once('-').unwrap_or((triple, ""));
    let named = |name| {
        TARGETS.iter().find(|target| target.name == name || target.architectures.contains(&name))
    };
    let names = || TARGETS.iter().map(|target| target.name).collect::<Vec<_>>();
    let refuse = |reason: &str| {
        Error::new(ErrorKind::Unsupported, format_args!("unsupported target '{triple}': {reason}"))
    };
    let target = match (architecture, written) {
        (Some(name), _) => named(name).ok_or_else(|| {
            Error::new(ErrorKind::Options, unknown("architecture", name, &names()))
        })?,
        (None, "" | "unknown") => named(std::env::consts::ARCH).ok_or_else(|| {
            Error::new(ErrorKind::Options, "this build has no target for the host; name a triple")
        })?,
        (None, name) => named(name).ok_or_else(|| {
            let words: Vec<_> = TARGETS.iter().map(|target| target.architectures[0]).collect();
            refuse(&format!("this build compiles for {}", words.join(", ")))
        })?,
    };
    let usual = format!("unknown-linux-{}", target.environments.first().unwrap_or(&"gnu"));
    let is_foreign =
        !target.environments.is_empty() && named(written).is_none_or(|own| own.name != target.name);
    let system = if system.is_empty() || is_foreign { &usual } else { system };
    // Whatever stands before "linux" is the vendor, which changes nothing.
    let words = system.find("-linux").map_or(system, |end| &system[end..]).split('-');
    // So does a version, as in Zig's "linux5.10.0".
    let is_version = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut words: Vec<_> = words
        .map(|word| if word.contains('.') { word.trim_end_matches(is_version) } else { word })
        .collect();
    let has_abi = target.environments.is_empty()
        || words.pop().is_some_and(|last| target.environments.contains(&last));
    if !has_abi || !words.iter().all(|word| SYSTEM_WORDS.contains(word)) {
        let systems = "only Linux and bare ELF systems with the usual ABI are supported";
        return Err(refuse(&format!("{systems}, as in {}-{usual}", target.architectures[0])));
    }
    Ok((target, format!("{}-{system}", target.architectures[0])))
}
