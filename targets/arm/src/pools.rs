//! Literal pools: the words that code loads from its own section, within 4 KiB after each load.
//!
//! Every A32 instruction has a known size, so this last pass writes exact distances. A pool stands
//! at the end of the function, and before that wherever its first load would lose sight of it.

use lanewright_mir::opcode::{INLINEASM, UNREACHABLE};
use lanewright_mir::{
    Effects, Function, InstId, Location, Opcode, Operand, OperandKind, Symbol, Unsupported,
};

use crate::elf::BRANCH_REACH;
use crate::{MACHINE, encode, inst};

/// How far a load reaches, less room for the terminators of a block, before which a pool must go.
const REACH: u32 = 4096 - 128;
/// No instruction takes more bytes than this, with its literal and its share of a pool.
const LONGEST_ROW: usize = 48;

fn loads_literal(opcode: Opcode) -> bool {
    matches!(opcode, inst::LITERAL_VALUE | inst::LITERAL_ADDRESS | inst::LITERAL_ENTRY)
}

/// The loads that wait for a pool, each with its offset in the function, and the next offset.
#[derive(Default)]
struct Pools {
    waiting: Vec<(InstId, u32)>,
    offset: u32,
}

impl Pools {
    fn is_due(&self, next: u32) -> bool {
        let end = self.offset + next + 4 * self.waiting.len() as u32;
        self.waiting.first().is_some_and(|first| end - first.1 > REACH)
    }

    fn place(&mut self, function: &mut Function, out: &mut Vec<InstId>) {
        out.push(function.add_inst(inst::MARK_DATA, Location::default(), &[]));
        for (load, at) in self.waiting.drain(..) {
            // The program counter reads eight bytes on, and the word after the load adds it.
            let distance = self.offset - at - 8;
            let is_relative = function.insts[load].opcode != inst::LITERAL_VALUE;
            let symbol = function.symbols[function.operands_of(load)[1].symbol()];
            let offset = symbol.offset + if is_relative { i64::from(distance) - 4 } else { 0 };
            let symbol = function.add_symbol(Symbol { offset, ..symbol }).into();
            function.operands_mut(load)[2] = Operand::imm(distance as i32);
            out.push(function.add_inst(inst::LITERAL, Location::default(), &[symbol]));
            self.offset += 4;
        }
        out.push(function.add_inst(inst::MARK_CODE, Location::default(), &[]));
    }
}

pub(crate) fn place(function: &mut Function) -> Result<(), Unsupported> {
    let may_be_huge = function.insts.len() * LONGEST_ROW >= BRANCH_REACH as usize;
    if !may_be_huge && !function.insts.values().iter().any(|inst| loads_literal(inst.opcode)) {
        return Ok(());
    }
    let (mut pools, mut out) = (Pools::default(), Vec::new());
    for position in 0..function.layout.len() {
        let (block, mut is_ended) = (function.layout[position], false);
        let insts = std::mem::take(&mut function.block_mut(block).insts);
        for &id in &insts {
            let opcode = function.insts[id].opcode;
            let size = encode::size(opcode, function.operands_of(id));
            // Nothing says yet how long inline assembly is, so no load may look across it.
            let has_text = opcode == INLINEASM
                && function.operands_of(id).last().is_some_and(|it| it.kind == OperandKind::Symbol);
            if !is_ended && pools.is_due(if has_text { REACH } else { size }) {
                let words = Operand::imm(pools.waiting.len() as i32 - 1);
                out.push(function.add_inst(inst::SKIP, Location::default(), &[words]));
                pools.offset += 4;
                pools.place(function, &mut out);
            }
            is_ended = MACHINE.effects(opcode).contains(Effects::TERMINATOR);
            pools.waiting.extend(loads_literal(opcode).then_some((id, pools.offset)));
            pools.offset += size;
            out.push(id);
        }
        function.block_mut(block).insts = std::mem::replace(&mut out, insts);
        out.clear();
    }
    if let Some(&(_, last)) = pools.waiting.last() {
        if pools.offset - last < 8 {
            // A load can only look forward from where the program counter reads.
            out.push(function.add_inst(inst::TRAP, Location::default(), &[]));
            pools.offset += 4;
        }
        pools.place(function, &mut out);
        out.push(function.add_inst(UNREACHABLE, Location::default(), &[]));
        let block = function.add_block();
        function.block_mut(block).insts = out;
        function.layout.push(block);
    }
    if i64::from(pools.offset) >= BRANCH_REACH {
        return Err(Unsupported::new("a body of 32 MiB or more"));
    }
    Ok(())
}
