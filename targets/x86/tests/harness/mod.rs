//! Builds finished functions by hand, emits them, and runs the tools that judge the result.

use std::path::Path;
use std::process::Command;

use lanewright_emit::{Emitter, Options, merge};
use lanewright_mir::{
    BlockId, Function, FunctionFlags, GlobalId, Location, Modifier, Module, Opcode, Operand, Stage,
    Symbol, SymbolTarget,
};
use lanewright_x86::X86;

pub struct Builder(pub Function);

impl Builder {
    /// A function of `blocks` empty blocks.
    pub fn new(global: GlobalId, blocks: usize) -> Self {
        let mut function = Function::default();
        function.reset(global);
        function.stage = Stage::Final;
        function.flags = FunctionFlags::UNWIND_TABLE;
        function.layout = (0..blocks).map(|_| function.add_block()).collect();
        Self(function)
    }

    pub fn add(&mut self, block: u32, opcode: Opcode, operands: &[Operand]) {
        let inst = self.0.add_inst(opcode, Location::default(), operands);
        self.0.block_mut(BlockId(block)).insts.push(inst);
    }

    pub fn symbol(&mut self, target: SymbolTarget, modifier: Modifier, offset: i64) -> Operand {
        self.0.add_symbol(Symbol { target, offset, modifier }).into()
    }
}

/// The output file, with the functions dealt out to this many workers.
pub fn emit(module: &Module, functions: &[Function], options: Options, workers: usize) -> Vec<u8> {
    let work = |worker| {
        let mut emitter = Emitter::new(&X86, module, options.file_type);
        functions.iter().rev().skip(worker).step_by(workers).for_each(|each| emitter.emit(each));
        emitter.finish()
    };
    merge(&X86, module, &options, &(0..workers).map(work).collect::<Vec<_>>()).unwrap()
}

/// What a command prints. It must succeed without a warning.
pub fn run(directory: &Path, command: &str) -> String {
    let mut words = command.split_whitespace();
    let program = words.next().unwrap();
    let output = Command::new(program).args(words).current_dir(directory).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && errors.is_empty(), "{command}: {}\n{errors}", output.status);
    String::from_utf8_lossy(&output.stdout).into_owned()
}
