//! The targets under test, and the outside tools that compile, assemble, link and run for each.

use crate::loops::Measure;
use crate::process::Command;
use crate::{Result, bochs, qemu};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fmt, fs};

pub struct Target {
    /// As spelled by `--target`, in the cache and on the first line of a case.
    pub name: &'static str,
    /// How the first line of a case names its scalable vectors.
    pub scalable_name: Option<&'static str>,
    pub triple: &'static str,
    /// With the flags that make it agree with clang on the machine.
    gcc: &'static str,
    /// The compiler driver that links.
    cc: &'static str,
    gnu_as: &'static str,
    /// The linker that takes the least time over one small object.
    pub quickest_linker: Linker,
    /// The features that llc and llvm-mc need on top of the triple, where the input names none.
    pub llvm_features: Option<&'static str>,
    /// Whether gcc has `_Float16` and `__float128`.
    pub has_extra_floats: bool,
    pub loop_measure: Measure,
    /// qemu's name and its flags, unless the host runs the code.
    pub emulator: &'static [&'static str],
    /// The sets of instructions that vector code is tested with, the baseline first.
    pub feature_levels: &'static [FeatureLevel],
}

pub struct FeatureLevel {
    /// As spelled in the name of a test.
    pub name: &'static str,
    pub is_benchmarked: bool,
    /// For the back end and for llc.
    pub flags: &'static [&'static str],
    pub clang_flags: &'static [&'static str],
    /// The value of `vscale`, if the level has scalable vectors of every element.
    pub vscale: Option<usize>,
    machine: Machine,
}

/// What runs the code of a feature level.
enum Machine {
    /// A user-mode emulator of a processor that has nothing newer.
    Emulator(&'static [&'static str]),
    /// The host, if `/proc/cpuinfo` lists this flag.
    Host(&'static str),
    /// The same, or else this processor of Bochs.
    HostOrBochs(&'static str, &'static str),
}

const X86_LEVELS: &[FeatureLevel] = &[
    FeatureLevel {
        name: "sse2",
        is_benchmarked: true,
        flags: &["-mcpu=x86-64"],
        clang_flags: &["-march=x86-64"],
        vscale: None,
        machine: Machine::Emulator(&["qemu-x86_64", "-cpu", "qemu64,-pni"]),
    },
    FeatureLevel {
        name: "x86-64-v2",
        is_benchmarked: false,
        flags: &["-mcpu=x86-64-v2"],
        clang_flags: &["-march=x86-64-v2"],
        vscale: None,
        machine: Machine::Host("sse4_2"),
    },
    FeatureLevel {
        name: "sandybridge",
        is_benchmarked: false,
        flags: &["-mcpu=sandybridge"],
        clang_flags: &["-march=sandybridge"],
        vscale: None,
        machine: Machine::Host("avx"),
    },
    FeatureLevel {
        name: "x86-64-v3",
        is_benchmarked: true,
        flags: &["-mcpu=x86-64-v3"],
        clang_flags: &["-march=x86-64-v3"],
        vscale: None,
        machine: Machine::Host("avx2"),
    },
    FeatureLevel {
        name: "x86-64-v4",
        is_benchmarked: true,
        flags: &["-mcpu=x86-64-v4"],
        clang_flags: &["-march=x86-64-v4", "-mprefer-vector-width=512"],
        vscale: None,
        machine: Machine::HostOrBochs("avx512vl", "corei7_skylake_x"),
    },
];

const RISCV_LIBRARIES: &str = "/usr/riscv64-linux-gnu";

/// qemu with these extensions. It fills agnostic lanes with ones, so that reading one shows.
macro_rules! vector_unit {
    ($extensions:literal) => {
        Machine::Emulator(&[
            "qemu-riscv64",
            "-L",
            RISCV_LIBRARIES,
            "-cpu",
            concat!("rv64,", $extensions, ",rvv_ta_all_1s=true,rvv_ma_all_1s=true"),
        ])
    };
}

const RISCV_LEVELS: &[FeatureLevel] = &[
    FeatureLevel {
        name: "rv64gc",
        is_benchmarked: false,
        flags: &[],
        clang_flags: &["-march=rv64gc"],
        vscale: None,
        machine: Machine::Emulator(&["qemu-riscv64", "-L", RISCV_LIBRARIES, "-cpu", "sifive-u54"]),
    },
    FeatureLevel {
        name: "rv64gcb",
        is_benchmarked: false,
        flags: &["-mattr=+zba,+zbb,+zbs,+zicond,+zfhmin"],
        clang_flags: &["-march=rv64gc_zba_zbb_zbs_zicond_zfhmin"],
        vscale: None,
        machine: Machine::Emulator(&["qemu-riscv64", "-L", RISCV_LIBRARIES, "-cpu", "max"]),
    },
    FeatureLevel {
        name: "vlen128",
        is_benchmarked: true,
        flags: &["-mattr=+v"],
        clang_flags: &["-march=rv64gcv"],
        vscale: Some(2),
        machine: vector_unit!("v=true,vlen=128"),
    },
    FeatureLevel {
        name: "vlen256",
        is_benchmarked: false,
        flags: &["-mattr=+v,+zvfh"],
        clang_flags: &["-march=rv64gcv_zvfh"],
        vscale: Some(4),
        machine: vector_unit!("v=true,zfh=true,zvfh=true,vlen=256,rvv_vl_half_avl=true"),
    },
    FeatureLevel {
        name: "vlen1024",
        is_benchmarked: false,
        flags: &["-mattr=+v,+zvfhmin,+zvfbfmin"],
        clang_flags: &["-march=rv64gcv"],
        vscale: Some(16),
        machine: vector_unit!("v=true,zvfhmin=true,zvfbfmin=true,vlen=1024"),
    },
    FeatureLevel {
        name: "zve64d",
        is_benchmarked: false,
        flags: &["-mattr=+zve64d"],
        clang_flags: &["-march=rv64gc_zve64d"],
        vscale: Some(1),
        machine: vector_unit!("zve64d=true,vlen=64"),
    },
    FeatureLevel {
        name: "zve32f",
        is_benchmarked: false,
        flags: &["-mattr=+zve32f"],
        clang_flags: &["-march=rv64gc_zve32f"],
        vscale: None,
        machine: vector_unit!("zve32f=true,elen=32,vlen=64"),
    },
];

const AARCH64_LIBRARIES: &str = "/usr/aarch64-linux-gnu";

/// qemu with SVE2 and vectors of this many bytes.
macro_rules! sve_unit {
    ($bytes:literal) => {
        Machine::Emulator(&[
            "qemu-aarch64",
            "-L",
            AARCH64_LIBRARIES,
            "-cpu",
            concat!("max,pauth-impdef=on,sve-default-vector-length=", $bytes),
        ])
    };
}

const AARCH64_LEVELS: &[FeatureLevel] = &[
    FeatureLevel {
        name: "armv8-a",
        is_benchmarked: true,
        flags: &[],
        clang_flags: &["-march=armv8-a"],
        vscale: None,
        machine: Machine::Emulator(&[
            "qemu-aarch64",
            "-L",
            AARCH64_LIBRARIES,
            "-cpu",
            "cortex-a53",
        ]),
    },
    FeatureLevel {
        name: "neoverse-n1",
        is_benchmarked: true,
        flags: &["-mcpu=neoverse-n1"],
        clang_flags: &["-march=armv8.2-a+fp16+dotprod"],
        vscale: None,
        machine: Machine::Emulator(&[
            "qemu-aarch64",
            "-L",
            AARCH64_LIBRARIES,
            "-cpu",
            "neoverse-n1",
        ]),
    },
    FeatureLevel {
        name: "sve128",
        is_benchmarked: false,
        flags: &["-mattr=+sve"],
        clang_flags: &["-march=armv8-a+sve"],
        vscale: Some(1),
        machine: sve_unit!(16),
    },
    FeatureLevel {
        name: "sve256",
        is_benchmarked: true,
        flags: &["-mattr=+sve"],
        clang_flags: &["-march=armv8.2-a+sve"],
        vscale: Some(2),
        machine: sve_unit!(32),
    },
    FeatureLevel {
        name: "sve512",
        is_benchmarked: true,
        flags: &["-mattr=+sve2"],
        clang_flags: &["-march=armv9-a"],
        vscale: Some(4),
        machine: sve_unit!(64),
    },
    FeatureLevel {
        name: "sve2048",
        is_benchmarked: false,
        flags: &["-mattr=+sve2"],
        clang_flags: &["-march=armv9-a"],
        vscale: Some(16),
        machine: sve_unit!(256),
    },
];

/// Levels that run only the cases which name them, each with its target. At a VLEN of 32, qemu
/// writes beyond a register when it moves one or fills agnostic lanes.
pub const NAMED_LEVELS: &[(&str, FeatureLevel)] = &[(
    "riscv64",
    FeatureLevel {
        name: "vlen32",
        is_benchmarked: false,
        flags: &["-mattr=+zve32x"],
        clang_flags: &["-march=rv64gc_zve32x"],
        vscale: None,
        machine: Machine::Emulator(&[
            "qemu-riscv64",
            "-L",
            RISCV_LIBRARIES,
            "-cpu",
            "rv64,zve32x=true,elen=32,vlen=32",
        ]),
    },
)];

const fn arm_level(
    name: &'static str,
    flags: [&'static [&'static str]; 2],
    emulator: &'static [&'static str],
) -> FeatureLevel {
    let [flags, clang_flags] = flags;
    FeatureLevel {
        name,
        is_benchmarked: false,
        flags,
        clang_flags,
        vscale: None,
        machine: Machine::Emulator(emulator),
    }
}

const ARM_LIBRARIES: &str = "/usr/arm-linux-gnueabihf";
const CORTEX_A15: &[&str] = &["qemu-arm", "-L", ARM_LIBRARIES, "-cpu", "cortex-a15"];

/// llc has NEON only where it is named, whatever the processor.
const ARM_LEVELS: &[FeatureLevel] = &[
    FeatureLevel {
        is_benchmarked: true,
        ..arm_level(
            "neon",
            [&["-mattr=+neon"], &["-mfpu=neon"]],
            &["qemu-arm", "-L", ARM_LIBRARIES, "-cpu", "cortex-a8"],
        )
    },
    arm_level(
        "cortex-a15",
        [&["-mcpu=cortex-a15", "-mattr=+neon"], &["-mcpu=cortex-a15"]],
        CORTEX_A15,
    ),
    arm_level(
        "vfpv3-d16",
        [&["-mattr=-neon,-d32"], &["-mfpu=vfpv3-d16"]],
        &["qemu-arm", "-L", ARM_LIBRARIES, "-cpu", "cortex-a15,neon=off,vfp-d32=off"],
    ),
];

pub const TARGETS: &[Target] = &[
    Target {
        name: "x86_64",
        scalable_name: None,
        triple: "x86_64-linux-gnu",
        gcc: "gcc",
        cc: "cc",
        gnu_as: "as",
        quickest_linker: Linker::Gold,
        llvm_features: None,
        has_extra_floats: true,
        loop_measure: Measure::Bodies,
        emulator: &[],
        feature_levels: X86_LEVELS,
    },
    Target {
        name: "riscv64",
        scalable_name: Some("rvv"),
        triple: "riscv64-linux-gnu",
        gcc: "riscv64-linux-gnu-gcc",
        cc: "riscv64-linux-gnu-gcc",
        gnu_as: "riscv64-linux-gnu-as",
        quickest_linker: Linker::Gnu,
        llvm_features: Some("-mattr=+m,+a,+f,+d,+c"),
        has_extra_floats: false,
        loop_measure: Measure::Settings,
        emulator: &["qemu-riscv64", "-L", RISCV_LIBRARIES],
        feature_levels: RISCV_LEVELS,
    },
    Target {
        name: "aarch64",
        scalable_name: Some("sve"),
        triple: "aarch64-linux-gnu",
        gcc: "aarch64-linux-gnu-gcc",
        cc: "aarch64-linux-gnu-gcc",
        gnu_as: "aarch64-linux-gnu-as",
        quickest_linker: Linker::Gnu,
        llvm_features: None,
        has_extra_floats: false,
        loop_measure: Measure::Executed,
        emulator: &["qemu-aarch64", "-L", AARCH64_LIBRARIES, "-cpu", "cortex-a53"],
        feature_levels: AARCH64_LEVELS,
    },
    Target {
        name: "armv7",
        scalable_name: None,
        triple: "armv7-linux-gnueabihf",
        gcc: "arm-linux-gnueabihf-gcc -mfpu=neon",
        cc: "arm-linux-gnueabihf-gcc",
        gnu_as: "arm-linux-gnueabihf-as",
        quickest_linker: Linker::Gnu,
        llvm_features: None,
        has_extra_floats: false,
        loop_measure: Measure::Executed,
        emulator: CORTEX_A15,
        feature_levels: ARM_LEVELS,
    },
];

/// Where Debian keeps the `ld.lld` without a version suffix that gcc looks for.
const LLD_DIRECTORY: &str = "/usr/lib/llvm-22/bin";

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Level {
    O0,
    O1,
    O2,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Assembler {
    Gnu,
    LlvmMc,
    /// The back end's, which must give the code that the back end writes directly.
    Own,
}

#[derive(Clone, Copy)]
pub enum Linker {
    Gnu,
    Gold,
    Lld,
}

impl Level {
    /// What the suites run. `-O1` only leaves out passes.
    pub const ALL: [Self; 2] = [Self::O0, Self::O2];
    /// What the random campaigns run.
    pub const EVERY: [Self; 3] = [Self::O0, Self::O1, Self::O2];

    pub fn flag(self) -> String {
        format!("-{self}")
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Target {
    pub fn pointer_bits(&self) -> usize {
        if self.name == "armv7" { 32 } else { 64 }
    }

    /// Whether vectors of `float` lose their subnormals at this level, unless a function asks.
    pub fn flushes_subnormals(&self, features: &FeatureLevel) -> bool {
        self.name == "armv7" && !features.flags.concat().contains("-neon")
    }

    pub fn is_host(&self) -> bool {
        self.emulator.is_empty()
    }

    /// clang, set to write bitcode.
    pub fn clang(&self, level: Level) -> Command {
        Command::new("clang-22").arg(format!("--target={}", self.triple)).arg(level.flag()).args([
            "-w",
            "-c",
            "-emit-llvm",
        ])
    }

    pub fn gcc(&self) -> Command {
        let mut words = self.gcc.split(' ');
        Command::new(words.next().unwrap_or_default()).args(words).args(["-w", "-Wno-psabi"])
    }

    pub fn gxx(&self) -> Command {
        let mut words = self.gcc.split(' ');
        let name = words.next().unwrap_or_default().replace("gcc", "g++");
        Command::new(name).args(words).args(["-w", "-Wno-psabi"])
    }

    /// For code that must run at every feature level.
    pub fn baseline_gcc(&self) -> Command {
        self.gcc().args((self.name == "armv7").then_some("-mfpu=vfpv3-d16"))
    }

    pub fn assemble(&self, assembler: Assembler, text: &Path, object: &Path) -> Result {
        let command = match assembler {
            Assembler::Gnu => Command::new(self.gnu_as),
            Assembler::LlvmMc => Command::new("llvm-mc-22")
                .args(["-filetype=obj", "-triple", self.triple])
                .args(self.llvm_features),
            Assembler::Own => return Err("only the back end knows its assembler".into()),
        };
        command.arg(text).output(object).run().map(drop)
    }

    /// A command that links `inputs` into `executable`.
    pub fn link(&self, linker: Linker, inputs: &[&PathBuf], executable: &Path) -> Command {
        let choice: &[&str] = match linker {
            // GNU ld only warns of text relocations and of an executable stack.
            Linker::Gnu => &["-fuse-ld=bfd", "-Wl,--fatal-warnings"],
            Linker::Gold => &["-fuse-ld=gold", "-fno-use-linker-plugin"],
            Linker::Lld => &["-fuse-ld=lld", "-B", LLD_DIRECTORY],
        };
        let libraries = ["-lm", "-latomic"];
        Command::new(self.cc).args(choice).args(inputs).args(libraries).output(executable)
    }

    /// The flags that make clang use scalable vectors, and the levels that can run the result.
    pub fn vector_lengths(&self) -> Option<(&'static [&'static str], Vec<&'static FeatureLevel>)> {
        let levels: Vec<_> =
            self.feature_levels.iter().filter(|level| level.runs_scalable_programs()).collect();
        Some((levels.first()?.clang_flags, levels))
    }

    pub fn execute(&self, executable: &Path) -> Command {
        execute(self.emulator, executable)
    }
}

impl FeatureLevel {
    /// For a level of the host's architecture.
    pub fn is_on_host(&self) -> bool {
        match self.machine {
            Machine::Emulator(_) => true,
            Machine::Host(flag) | Machine::HostOrBochs(flag, _) => host_has(flag),
        }
    }

    /// Zve64d has a `vscale`, but less than all of V.
    fn runs_scalable_programs(&self) -> bool {
        self.vscale.is_some() && !self.name.starts_with("zve")
    }

    /// The floats of 16 bits that scalable vectors can hold.
    pub fn scalable_small_floats(&self) -> &'static [&'static str] {
        match self.flags.concat() {
            flags if flags.contains("+sve") || flags.contains("+zvfbfmin") => &["half", "bfloat"],
            flags if flags.contains("+zvfh") => &["half"],
            _ => &[],
        }
    }

    /// binutils 2.40 is older than some extensions.
    pub fn suits(&self, assembler: Option<Assembler>) -> bool {
        let is_recent = |flag: &&str| flag.contains("+zicond") || flag.contains("+zvfh");
        assembler != Some(Assembler::Gnu) || !self.flags.iter().any(is_recent)
    }

    /// qemu's name and its flags, if this level has an emulator of its own.
    pub fn emulator(&self) -> Option<&'static [&'static str]> {
        if let Machine::Emulator(emulator) = self.machine { Some(emulator) } else { None }
    }

    /// A command that runs `executable` at this level, which must have one.
    pub fn emulate(&self, executable: &Path) -> Command {
        execute(self.emulator().expect("the level has an emulator"), executable)
    }

    pub fn needs_bochs(&self) -> bool {
        matches!(self.machine, Machine::HostOrBochs(flag, _) if !host_has(flag))
    }

    /// Runs the program that the command `link` writes to `executable`, and returns what it
    /// prints, or `None` if nothing here can run this level.
    pub fn link_and_run(&self, link: Command, executable: &Path) -> Result<Option<String>> {
        let emulator = match self.machine {
            Machine::Emulator(emulator) => emulator,
            Machine::Host(flag) | Machine::HostOrBochs(flag, _) if host_has(flag) => &[],
            Machine::HostOrBochs(_, model) if cfg!(target_arch = "x86_64") => {
                link.arg("-static").run()?;
                return bochs::run(model, executable);
            }
            _ => return link.run().map(|_| None),
        };
        link.run()?;
        Ok(Some(execute(emulator, executable).run()?.stdout))
    }
}

/// A command that runs `executable` in its own directory, where stray files do no harm.
fn execute(emulator: &[&str], executable: &Path) -> Command {
    let command = match emulator {
        [] => Command::new(executable),
        [emulator, flags @ ..] => Command::new(qemu::path(emulator)).args(flags).arg(executable),
    };
    command.directory(executable.parent().expect("paths are absolute")).cpu_seconds(20)
}

fn host_has(flag: &str) -> bool {
    host_flags().any(|word| word == flag)
}

/// The words of `/proc/cpuinfo`.
pub fn host_flags() -> impl Iterator<Item = &'static str> {
    static CPUINFO: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/cpuinfo").unwrap_or_default());
    CPUINFO.split_whitespace()
}
