//! Checks a target's encoder against its printer, with `llvm-mc-22` as the judge.
//!
//! Internal to Lanewright, with no stable interface.

use std::path::Path;
use std::process::Command;

use lanewright_asm::Target;
use lanewright_emit::{Emitter, FileType, Options, merge};
use lanewright_mir::{
    BlockId, Features, Function, Global, GlobalId, GlobalKind, Location, Module, Opcode, Operand,
    Stage,
};

/// A function of empty blocks that is ready for emission.
pub fn function(features: Features, blocks: u32) -> Function {
    let mut function = Function::default();
    function.reset(GlobalId(0));
    (function.stage, function.features) = (Stage::Final, features);
    function.layout = (0..blocks).map(|_| function.add_block()).collect();
    function
}

pub fn add(function: &mut Function, block: u32, opcode: Opcode, operands: &[Operand]) {
    let inst = function.add_inst(opcode, Location::default(), operands);
    function.block_mut(BlockId(block)).insts.push(inst);
}

fn run(directory: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let program = words.next().unwrap();
    let output = Command::new(program).args(words).current_dir(directory).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let errors: String = String::from_utf8_lossy(&output.stderr).chars().take(2000).collect();
    assert!(output.status.success() && errors.is_empty(), "{command}: {errors}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// Compares the disassembly of our object with that of our text, assembled by either assembler.
pub fn assert_same_object(target: &dyn Target, triple: &str, function: &Function) {
    let global = Global { name: b"f".into(), kind: GlobalKind::Function, ..Global::default() };
    let module = Module { globals: [global].into_iter().collect(), ..Module::default() };
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path();
    for (name, file_type) in [("ours.o", FileType::Object), ("f.s", FileType::Assembly)] {
        let mut emitter = Emitter::new(target, &module, file_type);
        emitter.emit(function);
        let options = Options { file_type, ..Options::default() };
        let output = merge(target, &module, &options, &[emitter.finish()]).unwrap();
        std::fs::write(path.join(name), output).unwrap();
    }
    run(path, &format!("llvm-mc-22 -triple={triple} -filetype=obj f.s -o theirs.o"));
    let text = std::fs::read(path.join("f.s")).unwrap();
    std::fs::write(path.join("assembled.o"), assemble(target, &text, function.features)).unwrap();
    let [ours, assembled, theirs] = ["ours.o", "assembled.o", "theirs.o"].map(|name| {
        let listing = run(path, &format!("llvm-objdump-22 -drz {name}"));
        // Only code and relocations start with a space, and labels have names of either's choice.
        let lines = listing.lines().filter(|line| line.starts_with([' ', '\t']));
        let unnamed = lines.map(|line| line.split(['<']).next()?.split(".L").next());
        unnamed.flatten().map(String::from).collect::<Vec<_>>()
    });
    assert_same_lines(&ours, &theirs);
    assert_same_lines(&assembled, &theirs);
}

/// The object that our assembler makes of `text`.
pub fn assemble(target: &dyn Target, text: &[u8], features: Features) -> Vec<u8> {
    let options = lanewright_asm::Options { features, ..Default::default() };
    let output = lanewright_asm::assemble(target, text, options).unwrap_or_else(|error| {
        let start =
            text[..error.offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |at| at + 1);
        panic!(
            "{}: {}",
            error.message,
            String::from_utf8_lossy(&text[start..]).lines().next().unwrap()
        )
    });
    output.write_elf(target).unwrap()
}

fn assert_same_lines(ours: &[String], theirs: &[String]) {
    let differences = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs);
    let shown =
        differences.take(40).map(|(ours, theirs)| format!("  ours:{ours}\ntheirs:{theirs}\n"));
    let shown: String = shown.collect();
    assert!(shown.is_empty(), "\n{shown}");
    assert_eq!(ours.len(), theirs.len());
    assert!(!ours.is_empty());
}
