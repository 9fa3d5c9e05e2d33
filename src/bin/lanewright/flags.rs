//! Every flag: its name, its line of help, and what it does.

use lanewright::command::{CODE_MODELS, choose, pass_names, unknown};
use lanewright::{FileType, FramePointer, OptLevel, RegisterAllocator, RelocationModel};

use crate::invocation::{Action, Invocation, OutputKind};

type Outcome = Result<(), String>;

pub enum Effect {
    /// Stands alone, or with `=true` or `=false`.
    Switch(fn(&mut Invocation, bool)),
    /// Takes a value, which the help shows as this text.
    Value(&'static str, fn(&mut Invocation, &str) -> Outcome),
    /// Takes the output's path, which need not be Unicode.
    Output,
}

use Effect::{Output, Switch, Value};

pub struct Flag(pub &'static str, pub &'static str, pub Effect);

const NOTHING: Effect = Switch(|_, _| {});

#[rustfmt::skip]
pub const FLAGS: &[Flag] = &[
    Flag("o", "the output, or - for standard output", Output),
    Flag("O", "the optimisation level; 2 by default", Value("0|1|2|3", level)),
    Flag("filetype", "asm by default, obj for -o FILE.o", Value("asm|obj|null", file_type)),
    Flag("j", "the most threads; by default the free cores", Value("N", threads)),
    Flag("mtriple", "the target; by default the module's or the host",
        Value("TRIPLE", |to, value| name(&mut to.options.triple, value))),
    Flag("march", "the architecture, in place of the triple's",
        Value("NAME", |to, value| name(&mut to.options.architecture, value))),
    Flag("mcpu", "the processor, or native; help lists them", Value("NAME", cpu)),
    Flag("mattr", "features to switch on and off", Value("+A,-B", features)),
    Flag("target-abi", "the ABI", Value("NAME", |to, value| name(&mut to.options.abi, value))),
    Flag("relocation-model", "pic by default", Value("static|pic", relocation_model)),
    Flag("code-model", "by default the module's, then small", Value("NAME", code_model)),
    Flag("frame-pointer", "all, non-leaf or none", Value("WHERE", frame_pointer)),
    Flag("regalloc", "the register allocator", Value("fast|basic|greedy|pbqp", allocator)),
    Flag("function-sections", "a section for each function",
        Switch(|to, on| to.options.function_sections = on)),
    Flag("data-sections", "a section for each variable",
        Switch(|to, on| to.options.data_sections = on)),
    Flag("strict-subnormals", "never flush subnormal lanes to zero",
        Switch(|to, on| to.options.strict_subnormals = on)),
    Flag("disable-verify", "trust the input", Switch(|to, on| to.options.disable_verify = on)),
    Flag("stats", "count spills, reloads, copies and splits", Switch(|to, on| to.extras.statistics = on)),
    Flag("print-pressure", "print the register pressure of each block",
        Switch(|to, on| to.extras.pressure = on)),
    Flag("stress-regalloc", "allocate with this few registers in each bank", Value("N", register_limit)),
    Flag("time-passes", "print the time of each step", Switch(|to, on| to.extras.time = on)),
    Flag("verify-machineinstrs", "check the machine IR after each pass",
        Switch(|to, on| to.extras.verify = on)),
    Flag("pass-remarks-missed", "say what was scalarized, and why", Value("legalizer", remarks)),
    Flag("stop-before", "write machine IR from before this pass",
        Value("PASS", |to, value| once(&mut to.extras.stop, pass(value)?))),
    Flag("stop-after", "write machine IR from after this pass",
        Value("PASS", |to, value| once(&mut to.extras.stop, pass(value)? + 1))),
    Flag("start-before", "start machine IR at this pass",
        Value("PASS", |to, value| once(&mut to.extras.start, pass(value)?))),
    Flag("start-after", "start machine IR after this pass",
        Value("PASS", |to, value| once(&mut to.extras.start, pass(value)? + 1))),
    Flag("run-pass", "run only these and write machine IR", Value("PASS,...", run_passes)),
    Flag("disable-pass", "leave out these optimisations", Value("PASS,...", disable_passes)),
    Flag("print-after", "print machine IR after these", Value("PASS,...", print_after)),
    Flag("print-after-all", "print machine IR after every pass",
        Switch(|to, on| to.extras.print_after.extend((0..pass_names().len()).filter(|_| on)))),
    // Scripts for llc pass these. Code that is made without them is still right.
    Flag("addrsig", "no effect", NOTHING),
    Flag("asm-verbose", "no effect", NOTHING),
    Flag("enable-tbaa", "no effect", NOTHING),
    Flag("enable-unsafe-fp-math", "no effect", NOTHING),
    Flag("fast-isel", "no effect", NOTHING),
    Flag("global-isel", "no effect", NOTHING),
    Flag("global-isel-abort", "no effect",
        Value("0|1|2", |_, value| only("global-isel-abort", value, &["0", "1", "2"]))),
    Flag("opaque-pointers", "no effect", NOTHING),
    Flag("float-abi", "no effect",
        Value("default|hard", |_, value| only("float-abi", value, &["default", "hard"]))),
    Flag("fp-contract", "no effect",
        Value("on|fast", |_, value| only("fp-contract", value, &["on", "fast"]))),
    Flag("x86-asm-syntax", "no effect",
        Value("att", |_, value| only("x86-asm-syntax", value, &["att"]))),
    Flag("function", "after `explain`: show this function; may be repeated", Value("NAME", function)),
    Flag("registers", "after `targets`: list the registers of this target", Value("TRIPLE", list_registers)),
    Flag("intrinsics", "after `targets`: list the intrinsics of this target", Value("TRIPLE", list_intrinsics)),
    Flag("triple", "the same as -mtriple", Value("TRIPLE", |to, value| name(&mut to.options.triple, value))),
    Flag("show-encoding", "after `as`: list each instruction with its bytes",
        Switch(|to, on| to.output_kind = on.then_some(OutputKind::File(FileType::Assembly)).or(to.output_kind))),
    Flag("version", "print the version and the targets",
        Switch(|to, _| to.action = Action::Version)),
    Flag("help", "print the main flags", Switch(|to, _| to.action = Action::Help)),
    Flag("help-hidden", "print every flag", Switch(|to, _| to.action = Action::HelpHidden)),
    Flag("manual", "print the manual page, for `man -l -`", Switch(|to, _| to.action = Action::Manual)),
];

/// Flags of llc and of clang that people try here, and what to do instead.
#[rustfmt::skip]
pub const ADVICE: &[(&str, &str)] = &[
    ("c", "-filetype=obj writes an object"),
    ("S", "-filetype=asm writes assembly"),
    ("g", "a module that has debug metadata gets DWARF without a flag"),
    ("fPIC", "use -relocation-model=pic"),
    ("target", "use -mtriple"),
    ("mabi", "use -target-abi"),
    ("disable-fp-elim", "use -frame-pointer=all"),
    ("dwarf-version", "the module flag \"Dwarf Version\" chooses it"),
    ("exception-model", "each target has one"),
    ("thread-model", "code is always fit for threads"),
    ("tailcallopt", "musttail guarantees a tail call"),
    ("print-before", "use -print-after or -stop-before"),
    ("debug-pass", "-help-hidden lists the passes"),
];

/// Checks the value of a flag whose other values would ask for different code.
fn only(flag: &str, value: &str, harmless: &[&str]) -> Outcome {
    if harmless.contains(&value) {
        return Ok(());
    }
    Err(format!("-{flag}={value} is not supported; the choices are: {}", harmless.join(", ")))
}

fn remarks(to: &mut Invocation, pass: &str) -> Outcome {
    to.extras.remarks = matches!(pass, "legalizer" | ".*");
    if to.extras.remarks {
        Ok(())
    } else {
        Err(format!("only the legalizer makes remarks, not '{pass}'"))
    }
}

fn name(field: &mut Option<String>, value: &str) -> Outcome {
    *field = Some(value.into());
    Ok(())
}

fn function(to: &mut Invocation, name: &str) -> Outcome {
    to.functions.push(name.into());
    Ok(())
}

fn level(to: &mut Invocation, value: &str) -> Outcome {
    to.options.level = match value {
        "0" => OptLevel::None,
        "1" => OptLevel::Less,
        "2" => OptLevel::Default,
        "3" => OptLevel::Aggressive,
        _ => return Err(format!("unknown level '-O{value}'; the choices are: -O0, -O1, -O2, -O3")),
    };
    Ok(())
}

fn file_type(to: &mut Invocation, value: &str) -> Outcome {
    let choices = [
        ("asm", OutputKind::File(FileType::Assembly)),
        ("obj", OutputKind::File(FileType::Object)),
        ("null", OutputKind::Null),
    ];
    to.output_kind = Some(choose("file type", value, &choices)?);
    Ok(())
}

fn threads(to: &mut Invocation, value: &str) -> Outcome {
    let count = value.parse().map_err(|_| format!("-j takes a number from 1 up, not '{value}'"))?;
    to.options.threads = Some(count);
    Ok(())
}

fn register_limit(to: &mut Invocation, value: &str) -> Outcome {
    let count = value.parse().ok().filter(|&count| count > 0);
    let refusal = || format!("-stress-regalloc takes a number from 1 up, not '{value}'");
    to.extras.register_limit = Some(count.ok_or_else(refusal)?);
    Ok(())
}

fn list_registers(to: &mut Invocation, triple: &str) -> Outcome {
    to.action = Action::ListRegisters;
    name(&mut to.options.triple, triple)
}

fn list_intrinsics(to: &mut Invocation, triple: &str) -> Outcome {
    to.action = Action::ListIntrinsics;
    name(&mut to.options.triple, triple)
}

fn cpu(to: &mut Invocation, value: &str) -> Outcome {
    if value == "help" {
        to.action = Action::ListCpus;
    }
    name(&mut to.options.cpu, value)
}

fn features(to: &mut Invocation, value: &str) -> Outcome {
    if value == "help" {
        to.action = Action::ListCpus;
    }
    to.options.features.extend([value, ","]);
    Ok(())
}

fn relocation_model(to: &mut Invocation, value: &str) -> Outcome {
    let choices = [("static", RelocationModel::Static), ("pic", RelocationModel::Pic)];
    to.options.relocation_model = match value {
        // GHC asks for this Mach-O model under `-dynamic -fno-PIC`. Any link takes `pic` for it.
        "dynamic-no-pic" => RelocationModel::Pic,
        _ => choose("relocation model", value, &choices)?,
    };
    Ok(())
}

fn code_model(to: &mut Invocation, value: &str) -> Outcome {
    to.options.code_model = Some(choose("code model", value, &CODE_MODELS)?);
    Ok(())
}

fn frame_pointer(to: &mut Invocation, value: &str) -> Outcome {
    let choices = [
        ("all", FramePointer::All),
        ("non-leaf", FramePointer::NonLeaf),
        ("none", FramePointer::None),
        // As for the attributes of these names.
        ("reserved", FramePointer::All),
        ("non-leaf-no-reserve", FramePointer::NonLeaf),
    ];
    to.options.frame_pointer = Some(choose("frame pointer policy", value, &choices)?);
    Ok(())
}

fn allocator(to: &mut Invocation, value: &str) -> Outcome {
    let choices = [
        ("default", None),
        ("fast", Some(RegisterAllocator::Fast)),
        ("basic", Some(RegisterAllocator::Basic)),
        ("greedy", Some(RegisterAllocator::Greedy)),
        ("pbqp", Some(RegisterAllocator::Pbqp)),
    ];
    to.options.register_allocator = choose("register allocator", value, &choices)?;
    Ok(())
}

fn pass(name: &str) -> Result<usize, String> {
    let names = pass_names();
    names.iter().position(|each| *each == name).ok_or_else(|| unknown("pass", name, &names))
}

fn once(bound: &mut Option<usize>, pass: usize) -> Outcome {
    match bound.replace(pass) {
        None => Ok(()),
        Some(_) => {
            Err("give one flag that starts the pipeline and one that stops it, or one -run-pass"
                .into())
        }
    }
}

fn run_passes(to: &mut Invocation, value: &str) -> Outcome {
    let passes = value.split(',').map(pass).collect::<Result<Vec<_>, _>>()?;
    if passes.windows(2).any(|pair| pair[1] != pair[0] + 1) {
        return Err(format!(
            "-run-pass takes neighbours in this order: {}",
            pass_names().join(", ")
        ));
    }
    once(&mut to.extras.start, passes[0])?;
    once(&mut to.extras.stop, passes[0] + passes.len())
}

fn disable_passes(to: &mut Invocation, names: &str) -> Outcome {
    for name in names.split(',') {
        let pass = Some(pass(name)?).filter(|&pass| lanewright::command::is_optional(pass));
        to.extras.disabled.push(pass.ok_or_else(|| format!("no code can be made without {name}"))?);
    }
    Ok(())
}

fn print_after(to: &mut Invocation, value: &str) -> Outcome {
    for name in value.split(',') {
        to.extras.print_after.push(pass(name)?);
    }
    Ok(())
}
